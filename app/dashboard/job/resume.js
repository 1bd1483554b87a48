// The dialog that resumes a job. It proposes what lets the job go further than it did.

import { get, jobPath, post } from "../api.js";
import { ask, byId, fill } from "../dom.js";
import { listPrecisions, precisionOf } from "../form/controls.js";
import { count } from "../words.js";
import { askForCredentials, credentialsIn } from "./credentials.js";

export function resume(job, page) {
  const dialog = byId("resume-dialog");
  askForCredentials(dialog, job);
  let proposing = null;
  const { precision, max_requests: budget } = ask(dialog, async () => {
    await proposing;
    const limits = { precision: precisionOf(precision), max_requests: budget.valueAsNumber || null };
    page.update(await post(`${jobPath(job.id)}/resume`, { ...limits, ...credentialsIn(dialog) }));
  });
  const asked = job.spec.precision;
  listPrecisions(precision, job.result?.stop_reason === "precision" ? Math.max(asked / 2, 0.001) : asked);
  const required = job.spec.source.kind !== "graph";
  Object.assign(budget, { required, placeholder: required ? "" : "No limit" });
  budget.value = job.spec.max_requests ?? "";
  precision.onchange = () => {
    const query = precision.value ? `?precision=${precisionOf(precision)}` : "";
    // Without an answer the field keeps its value, and resuming shows what is wrong.
    const latest = (proposing = get(`${jobPath(job.id)}/budget${query}`).then(
      ({ max_requests: proposed }) => proposing === latest && dialog.open && (budget.value = proposed ?? ""),
      () => {},
    ));
  };
  precision.onchange();
  budget.oninput = () => (proposing = precision.onchange = null); // a budget that the user typed is theirs
  fill(byId("resume-spent"), `In all, counting the ${count(job.progress.requests)} already made.`);
}
