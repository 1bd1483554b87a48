// The list of jobs.

import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { resultOf } from "./panels.js";
import { counted, moment, rounded, status, title } from "./words.js";

const PAGE = 20;
const LONGEST = 1000;

function headline(job) {
  const found = resultOf(job) ?? job.progress;
  const name = ["vertices", "edges"].find((name) => found[name]);
  if (!name) return counted(found.requests, "request");
  const [estimate, low, high] = rounded(found[name]);
  return `${high === null ? `≥ ${low}` : estimate} ${name}`;
}

export class JobList {
  jobs = [];
  #known;
  #limit = PAGE;
  #selected = null;

  constructor(known) {
    this.#known = known;
    byId("more-jobs").onclick = () => {
      this.#limit = Math.min(2 * this.#limit, LONGEST);
      this.refresh().catch(() => {}); // the regular refresh reports a lost connection
    };
  }

  async refresh() {
    const page = await get(`jobs?limit=${this.#limit}`, { signal: AbortSignal.timeout(10_000) });
    await this.#known.learnGraphs(page.jobs);
    this.jobs = page.jobs;
    byId("more-jobs").hidden = !page.next_cursor || this.#limit === LONGEST;
    byId("no-jobs").hidden = page.jobs.length > 0;
    this.#render();
  }

  select(id) {
    this.#selected = id;
    this.#render();
  }

  /** Take a state that is newer than the last refresh. */
  update(job) {
    this.jobs = this.jobs.map((old) => (old.id === job.id ? job : old));
    this.#render();
  }

  /** Links are kept and never moved, so that the one with the focus keeps it. */
  #render() {
    const list = byId("job-list");
    const ids = new Set(this.jobs.map((job) => job.id));
    for (const item of [...list.children]) if (!ids.has(item.dataset.id)) item.remove();
    this.jobs.forEach((job, at) => {
      if (list.children[at]?.dataset.id !== job.id) {
        const item = element("li", {}, element("a", { href: `#/jobs/${encodeURIComponent(job.id)}` }));
        item.dataset.id = job.id;
        list.insertBefore(item, list.children[at] ?? null);
      }
      const link = list.children[at].firstChild;
      const { text, className } = status(job);
      link.ariaCurrent = job.id === this.#selected ? "page" : null;
      fill(
        link,
        element("strong", {}, title(job, this.#known)),
        element("span", { className }, text),
        element("small", {}, headline(job)),
        element("small", {}, moment(job.created_at)),
      );
    });
  }
}
