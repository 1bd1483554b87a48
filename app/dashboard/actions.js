// What can be done to a job: cancel, resume, export, delete.

import { hasStopped, jobPath, post, send } from "./api.js";
import { acting, byId, download, fill, say } from "./dom.js";
import { listPrecisions, precisionOf } from "./fields.js";
import { count } from "./words.js";

const alertIn = (dialog) => dialog.querySelector("[role=alert]");

function openDialog(dialog) {
  say(alertIn(dialog), "");
  dialog.showModal();
}

function historyAsCsv(job) {
  const names = ["vertices", "edges"];
  const parts = ["estimate", "low", "high"];
  const rows = [
    ["requests", ...names.flatMap((name) => parts.map((part) => `${name}_${part}`))],
    ...[...job.progress.history, job.result].map((point) => [
      point.requests,
      ...names.flatMap((name) => parts.map((part) => point[name]?.[part] ?? "")),
    ]),
  ];
  return new Blob(rows.map((row) => `${row.join(",")}\n`), { type: "text/csv" });
}

// The server's own bytes where it has them, so that no long number is rounded on the way.
const EXPORTS = {
  result: async (job) => [await (await send(jobPath(job.id))).blob(), "result.json"],
  history: async (job) => [historyAsCsv(job), "history.csv"],
  trace: async (job) => [await (await send(`${jobPath(job.id)}/trace`)).blob(), "trace.json"],
};

export class Actions {
  /** `current()` gives the job on view. */
  constructor(current, { onUpdate, onDelete }) {
    const [resuming, exporting, deleting] = ["resume", "export", "delete"].map((name) => byId(`${name}-dialog`));
    const form = resuming.querySelector("form");

    byId("cancel").onclick = () =>
      acting(byId("cancel"), byId("action-error"), async () => onUpdate(await post(`${jobPath(current().id)}/cancel`)));

    byId("resume").onclick = () => {
      this.#propose(form.elements, current());
      openDialog(resuming);
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      const { precision, max_requests: budget, token } = form.elements;
      const changes = {
        precision: precisionOf(precision),
        max_requests: budget.value ? budget.valueAsNumber : undefined,
        token: token.value || undefined,
      };
      acting(form.querySelector(".primary"), alertIn(resuming), async () => {
        const job = await post(`${jobPath(current().id)}/resume`, changes);
        token.value = "";
        resuming.close();
        onUpdate(job);
      });
    };

    byId("export").onclick = () => openDialog(exporting);
    for (const button of exporting.querySelectorAll("[data-export]")) {
      button.onclick = () =>
        acting(button, alertIn(exporting), async () => {
          const job = current();
          const [blob, name] = await EXPORTS[button.dataset.export](job);
          download(blob, `graphgauge-${job.id}-${name}`);
        });
    }

    byId("delete").onclick = () => openDialog(deleting);
    byId("confirm-delete").onclick = () =>
      acting(byId("confirm-delete"), alertIn(deleting), async () => {
        await send(jobPath(current().id), { method: "DELETE" });
        deleting.close();
        onDelete();
      });

    for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();

    byId("copy").onclick = async () => {
      // The clipboard is closed to pages served over plain HTTP; there the selection is the help.
      getSelection().selectAllChildren(byId("methods"));
      const copied = await navigator.clipboard?.writeText(byId("methods").textContent).then(() => true, () => false);
      fill(byId("copy"), copied ? "Copied" : "Selected");
      setTimeout(() => fill(byId("copy"), "Copy"), 2000);
    };
  }

  /** Fill the resume form with what lets the job go further than it did. */
  #propose(fields, job) {
    const { precision, max_requests: budget, source } = job.spec;
    const reason = job.result?.stop_reason;
    listPrecisions(fields.precision, reason === "precision" ? Math.max(precision / 2, 0.001) : precision);
    fields.max_requests.value = reason === "budget" ? 2 * budget : (budget ?? "");
    fields.token.value = "";
    fill(byId("resume-spent"), `In all, counting the ${count(job.progress.requests)} already made.`);
    byId("resume-token").hidden = ["graph", "generated"].includes(source.kind);
  }

  reset() {
    say(byId("action-error"), "");
    for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  }

  render(job) {
    const stopped = hasStopped(job);
    const complete = job.result?.verdict === "exact" || job.result?.stop_reason === "finished";
    const focused = document.activeElement;
    byId("cancel").hidden = stopped;
    byId("resume").hidden = !stopped || complete;
    byId("export").hidden = !stopped || !job.result;
    // A keyboard user whose button has gone keeps their place, on something that Enter cannot set off.
    if (focused.hidden) byId("job-title").focus({ preventScroll: true });
  }
}
