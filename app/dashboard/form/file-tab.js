// The graph to measure: a file to upload, or one that is stored.

import { checkUnchanged, get } from "../api.js";
import { element, fill, notice } from "../dom.js";
import { describeUpload, readingOf, uploadName } from "../uploads.js";
import { moment } from "../words.js";
import { allowed, valuesOf } from "./controls.js";

const optionText = (upload) => [uploadName(upload), ...readingOf(upload), moment(upload.created_at)].join(" · ");

function bodyOf(file, table) {
  if (!table) return { body: file, headers: { "Content-Type": "application/octet-stream" } };
  const body = new FormData();
  body.append("file", file);
  body.append("table", table);
  return { body };
}

export class FileTab {
  #part;
  #service;
  #file = null;
  #upload = null;
  #sending = new AbortController();

  constructor(tab, service, storedId) {
    const part = (this.#part = (id) => tab.querySelector(`#${id}`));
    this.#service = service;
    part("file-format").append(...allowed(service.schemas.StoredGraph.properties.format).map((format) => new Option(format, format)));
    part("stored").append(...service.uploads.map((one) => element("option", { value: one.id }, optionText(one))));
    part("stored").closest("label").hidden = !service.uploads.length;
    part("stored").value = service.uploads.some((one) => one.id === storedId) ? storedId : "";
    part("file").onchange = ({ target }) => {
      part("stored").value = "";
      if (target.files[0].name !== this.#file?.name) this.#forgetHowToRead();
      this.#choose(target.files[0]);
      // A browser reports no change when the same path is chosen twice, however the file has been edited.
      target.value = "";
    };
    part("stored").onchange = () => this.#choose(null);
    // Choosing the same table again, edited or not, is reported as a cancelled choice.
    part("file-options").oninput = part("table").oncancel = () => this.#choose(this.#file);
    this.#choose(null);
  }

  #choose(file) {
    this.stop();
    this.#file = file;
    this.#upload = this.#service.uploads.find((one) => one.id === this.#part("stored").value) ?? null;
    this.#part("file-options").hidden = this.#upload !== null;
    fill(this.#part("file-name"), file?.name ?? "Choose a file, or drop it here");
    this.#summarise();
  }

  /** Columns, an encoding and a table that suited one file could misread the next. */
  #forgetHowToRead() {
    if (this.#file) for (const control of this.#part("file-reading").querySelectorAll("[name]")) control.value = "";
    if (this.#file) this.#part("table").value = "";
  }

  #summarise() {
    notice(this.#part("file-summary"), this.#upload && describeUpload(this.#upload));
  }

  /** Give up an upload that is under way; whoever waits for it gets an AbortError. */
  stop() {
    this.#sending.abort();
    this.#sending = new AbortController();
  }

  get source() {
    return { kind: "graph", id: this.#upload?.id ?? "" };
  }

  /** The chosen file's name, if the same content is stored under another. */
  get newName() {
    return this.#file && this.#file.name !== this.#upload?.name ? this.#file.name.slice(0, 200) : undefined;
  }

  /** Send the chosen file, once however often the rest of the form is corrected. */
  async store() {
    const [file, table, { signal }] = [this.#file, this.#part("table").files[0], this.#sending];
    if (!file && !this.#upload) throw new Error("Choose a graph file first.");
    if (file) await Promise.all([file, table].filter(Boolean).map(checkUnchanged));
    signal.throwIfAborted();
    if (this.#upload) return;
    const options = Object.entries({ name: file.name, ...valuesOf(this.#part("file-options")) });
    const query = new URLSearchParams(options.flatMap(([name, value]) => [value].flat().map((one) => [name, one])));
    notice(this.#part("file-summary"), { tone: "info", heading: "Uploading and reading the file…" });
    try {
      this.#upload = await get(`graphs?${query}`, { method: "POST", ...bodyOf(file, table), signal });
    } finally {
      this.#summarise();
    }
  }
}
