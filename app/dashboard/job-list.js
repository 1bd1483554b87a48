// The list of jobs, with its search and filter.

import { get, jobLink } from "./api.js";
import { byId, element, fill, say, visible } from "./dom.js";
import { latestOf, mainQuantity, origin, pill, stateOf, title } from "./job/reading.js";
import { briefly, counted, moment } from "./words.js";

const PAGE = 20;
const LONGEST = 1000;
const TYPING_MS = 200;

function headline(job) {
  const quantity = mainQuantity(job);
  return quantity ? briefly(...quantity) : counted(latestOf(job).requests, "request");
}

export class JobList {
  jobs = [];
  #service;
  #limit = PAGE;
  #selected = null;
  #asked = 0;
  #shown = 0;

  constructor(service) {
    this.#service = service;
    const refreshWith = (limit) => {
      this.#limit = limit;
      this.refresh().catch(() => {}); // the regular refresh reports a lost connection
    };
    let typing;
    byId("job-filter").oninput = () => {
      clearTimeout(typing);
      typing = setTimeout(() => refreshWith(PAGE), TYPING_MS);
    };
    byId("more-jobs").onclick = () => refreshWith(Math.min(2 * this.#limit, LONGEST));
  }

  async refresh() {
    const statuses = byId("job-statuses").value.split(" ").map((status) => ["status", status]);
    const filters = [["search", byId("job-search").value.trim()], ...statuses].filter(([, value]) => value);
    const turn = ++this.#asked;
    const page = await get(`jobs?${new URLSearchParams([["limit", this.#limit], ...filters])}`, { signal: AbortSignal.timeout(10_000) });
    if (turn < this.#shown) return; // the answer to a later search came first
    this.#shown = turn;
    this.jobs = page.jobs;
    byId("more-jobs").hidden = !page.next_cursor || this.#limit === LONGEST;
    say(byId("no-jobs"), !page.jobs.length && (filters.length ? "No job matches." : "None yet."));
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
        const item = element("li", { dataset: { id: job.id } }, element("a", { href: jobLink(job.id) }));
        list.insertBefore(item, list.children[at] ?? null);
      }
      const link = list.children[at].firstChild;
      link.ariaCurrent = job.id === this.#selected ? "page" : null;
      fill(link, ...this.#row(job));
    });
  }

  #row(job) {
    const name = title(job, this.#service);
    return [
      element("strong", { title: visible(name) }, name),
      element("span", pill(stateOf(job))),
      element("small", { className: "full" }, origin(job, this.#service)),
      element("small", {}, headline(job)),
      element("small", { className: "when" }, moment(job.created_at)),
    ];
  }
}
