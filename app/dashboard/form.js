// The form that starts a job.

import { get, post } from "./api.js";
import { acting, byId, element, fill, notice, say } from "./dom.js";
import { allowed, choice, field, listPrecisions, optionsOf, precisionOf, valuesOf } from "./fields.js";
import { count, counted } from "./words.js";

const PRESET_FIELDS = ["url", "token", "direction", "requests_per_second", "contact"];
const START_HINTS = {
  preset: "A public, well-connected account or page.",
  http: "An id, as it goes into the URL.",
  file: "By default, in the largest component.",
  generated: "By default, vertex 0.",
};

const freshKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A preset needs only a start, so whatever is optional is folded away. */
function presetOptions(schemas) {
  return optionsOf(schemas, "source", "kind", (name) => PRESET_FIELDS.includes(name)).map((option) => ({
    ...option,
    fields() {
      const all = option.fields();
      const optional = element("div", { className: "fields" }, ...all.filter((one) => !one.control.required));
      const folded = element("details", { className: "full" }, element("summary", {}, "Token, rate and more"), optional);
      return [...all.filter((one) => one.control.required), folded];
    },
  }));
}

function pagingOptions({ properties }) {
  const param = (hint, required) => field("source.paging.param", properties.param, { title: "Query parameter", hint, required });
  const next = () =>
    field("source.paging.next", properties.next, { title: "Path to the next cursor", hint: "Such as next_cursor.", required: true });
  return [
    { value: "none", text: "None: one reply holds the list", fields: () => [] },
    { value: "cursor", text: "Cursor", fields: () => [param("It takes the cursor, as in &cursor=…", true), next()] },
    { value: "link", text: "Link header", fields: () => [] },
    { value: "page", text: "Page number", fields: () => [param("If it is not “page”.")] },
    { value: "offset", text: "Offset", fields: () => [param("If it is not “offset”.")] },
  ];
}

function describeList({ vertex, status, neighbors, sample, pages }) {
  if (status !== "read" && status !== "unfinished") return `${vertex}: ${status.replaceAll("_", " ")}`;
  const found = `${status === "read" ? "" : "over "}${counted(neighbors, "neighbor")} in ${counted(pages, "page")}`;
  return `${vertex}: ${found}${sample.length ? `, such as ${sample.slice(0, 3).join(", ")}` : ""}`;
}

export class JobForm {
  #form = byId("job-form");
  #known;
  #onStarted;
  #built = false;
  #upload = null;
  /** Stays the same while a submission is repeated unchanged, so that a lost answer starts no second job. */
  #attempt = null;

  constructor(known, onStarted) {
    this.#known = known;
    this.#onStarted = onStarted;
    const form = this.#form;
    listPrecisions(form.elements.precision, 0.1);
    form.addEventListener("input", ({ target }) => {
      for (const marked of form.querySelectorAll("[aria-invalid]")) marked.ariaInvalid = null;
      say(byId("form-error"), "");
      notice(byId("check-report"), null);
      if (target.name === "tab") this.#showTab();
    });
    // A browser cannot point at a bad field inside a closed <details>.
    form.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
    form.onsubmit = (event) => {
      event.preventDefault();
      notice(byId("check-report"), null);
      this.#act(byId("submit"), async () => this.#start(await this.#job()));
    };
    byId("check").onclick = () => form.reportValidity() && this.#act(byId("check"), () => this.#check());
    byId("run-demo").onclick = () => this.#act(byId("run-demo"), () => this.#start(known.demo.job));
    for (const id of ["file", "file-format", "file-direction"]) {
      byId(id).onchange = () => {
        this.#upload = null;
        notice(byId("file-summary"), null);
      };
    }
    this.#showTab();
  }

  /** Fill in what comes from the service: `schemas` are those of its OpenAPI description. */
  build(schemas) {
    const { demo } = this.#known;
    byId("demo").hidden = !demo;
    if (demo) fill(byId("demo-size"), `A made-up social network of ${count(demo.vertices)} accounts, behind a paged API.`);
    if (this.#built) return;
    this.#built = true;

    const all = Object.values(schemas).filter((schema) => schema.properties);
    const presets = all.filter(({ properties }) => allowed(properties.kind) && properties.contact);
    const families = all.filter(({ properties }) => allowed(properties.family));
    const methods = all.filter(({ properties }) => properties.name?.const);
    const rank = ({ properties }) => properties.name.const !== "auto";
    methods.sort((a, b) => rank(a) - rank(b));
    families.sort((a, b) => allowed(b.properties.family).includes("even") - allowed(a.properties.family).includes("even"));
    choice(byId("preset-fields"), "source.kind", "Network", presetOptions(presets));
    choice(byId("generated-fields"), "source.family", "Family", optionsOf(families, "source", "family", (name) => name !== "seed"));
    choice(byId("method-fields"), "method.name", "Method", optionsOf(methods, "method", "name", () => true));
    choice(byId("paging-fields"), "source.paging.kind", "Paging", pagingOptions(schemas.Paging));
    byId("file-format").append(...allowed(schemas.StoredGraph.properties.format).map((format) => new Option(format, format)));
  }

  get #tab() {
    return this.#form.elements.tab.value;
  }

  #showTab() {
    const { start, max_requests: budget } = this.#form.elements;
    for (const part of this.#form.querySelectorAll("[data-tab]")) {
      part.hidden = part.disabled = !part.dataset.tab.split(" ").includes(this.#tab);
    }
    start.value = "";
    start.required = ["preset", "http"].includes(this.#tab);
    start.placeholder = start.required ? "" : "Optional";
    budget.placeholder = start.required ? "50,000" : "Optional";
    fill(byId("start-hint"), START_HINTS[this.#tab]);
  }

  /** Like `acting`, and points at the field that the service found fault with. */
  #act(button, action) {
    return acting(button, byId("form-error"), () =>
      action().catch((error) => {
        const control = [...this.#form.elements].find((one) => `${one.name}.`.startsWith(`${error.field}.`) && one.matches(":enabled"));
        if (control) {
          control.closest("details")?.setAttribute("open", "");
          control.ariaInvalid = "true";
          control.focus();
        }
        throw error;
      }),
    );
  }

  async #job() {
    if (this.#tab === "json") return byId("job-json").value;
    const values = valuesOf(this.#form);
    const source = this.#tab === "file" ? { kind: "graph", id: await this.#uploaded() } : { kind: this.#tab, ...values.source };
    return { ...values, source, precision: precisionOf(this.#form.elements.precision), confidence: Number(values.confidence) };
  }

  /** The id of the chosen file, which is sent once however often the rest of the form is corrected. */
  async #uploaded() {
    const [file] = byId("file").files;
    if (this.#upload) return this.#upload.id;
    const query = new URLSearchParams({ name: file.name, direction: byId("file-direction").value });
    if (byId("file-format").value) query.set("format", byId("file-format").value);
    notice(byId("file-summary"), { tone: "info", heading: "Uploading and reading the file…" });
    try {
      this.#upload = await get(`graphs?${query}`, { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } });
    } finally {
      notice(byId("file-summary"), null);
    }
    this.#known.graphs.set(this.#upload.id, this.#upload);
    return this.#upload.id;
  }

  async #start(job) {
    const body = typeof job === "string" ? job : JSON.stringify(job);
    if (this.#attempt?.body !== body) this.#attempt = { body, key: freshKey() };
    const started = await post("jobs", body, { "Idempotency-Key": this.#attempt.key });
    this.#attempt = null;
    this.#onStarted(started);
  }

  async #check() {
    const { source, start } = await this.#job();
    const place = byId("check-report");
    notice(place, { tone: "info", heading: "Trying the source with a few requests…" });
    const check = await post("sources/check", { source, start }).finally(() => notice(place, null));
    notice(place, {
      tone: check.ok ? "good" : "bad",
      heading: check.ok ? "The source works." : "The source does not work yet.",
      text: `The check made ${counted(check.requests, "request")}.`,
      points: [...check.problems.map((problem) => problem.detail), ...check.lists.map(describeList), ...check.notes],
    });
  }
}
