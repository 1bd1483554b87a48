// The view of one job, kept current by its event stream.

import { Actions } from "./actions.js";
import { follow, hasStopped } from "./api.js";
import { Chart } from "./chart.js";
import { byId, fill, notice, say } from "./dom.js";
import * as panels from "./panels.js";
import { count, inWords, status, title } from "./words.js";

const PACE_WINDOW_MS = 30_000;

export class JobView {
  id = null;
  job = null;
  #known;
  #onChange;
  #watching = new AbortController();
  #chart = new Chart(byId("chart"), byId("chart-key"));
  #actions;
  #samples = [];

  /** `onChange(job)` hears of every new state, and of null when the job is gone. */
  constructor(known, { onChange, onDelete }) {
    this.#known = known;
    this.#onChange = onChange;
    const onUpdate = (job) => job.id === this.id && this.#restart(job);
    this.#actions = new Actions(() => this.job, { onUpdate, onDelete });
    byId("chart-choice").addEventListener("change", () => this.render());
    // A browser has six connections to a host, and tabs in the background must not hold them all.
    document.addEventListener("visibilitychange", () => this.watch());
    setInterval(() => this.job?.status === "waiting" && this.render(), 1000);
  }

  /** Follow this job; null follows none. */
  open(id) {
    Object.assign(this, { id, job: null });
    this.#samples = [];
    this.#actions.reset();
    this.watch();
  }

  async watch() {
    this.#watching.abort();
    if (this.id === null || (document.hidden && this.job)) return;
    const { signal } = (this.#watching = new AbortController());
    try {
      for await (const job of follow(this.id, signal)) this.#take(job);
    } catch (error) {
      if (error.status !== 404) throw error;
      if (!signal.aborted) this.#onChange((this.job = null));
    }
  }

  #restart(job) {
    this.#take(job);
    this.watch();
  }

  #take(job) {
    const sample = { time: Date.parse(job.updated_at), requests: job.progress.requests };
    const recent = this.#samples.filter((old, at, all) => at >= all.length - 2 || sample.time - old.time < PACE_WINDOW_MS);
    this.#samples = job.status === "running" ? [...recent, sample] : [];
    this.job = job;
    this.#onChange(job);
    this.render();
  }

  /** Requests a second: as measured, else as allowed. */
  #pace() {
    const [first, last] = [this.#samples[0], this.#samples.at(-1)];
    const measured = first && last.time > first.time && (1000 * (last.requests - first.requests)) / (last.time - first.time);
    return measured || this.job.spec.source.requests_per_second;
  }

  render() {
    const { job } = this;
    if (!job) return;
    const { text, className } = status(job);
    fill(byId("job-title"), title(job, this.#known));
    fill(Object.assign(byId("job-status"), { className }), text);
    document.title = `${text} · ${title(job, this.#known)} · graphgauge`;
    fill(byId("job-facts"), panels.facts(job));
    this.#actions.render(job);
    notice(byId("holdup"), panels.holdup(job, this.#known.workers));
    notice(byId("verdict"), panels.verdict(job));
    fill(byId("quantities"), ...panels.quantities(job));
    this.#renderChart(job);
    fill(byId("progress-title"), hasStopped(job) ? "Cost" : "Progress");
    fill(byId("meters"), ...panels.meters(job));
    fill(byId("counts"), ...panels.counts(job, this.#pace()));
    const paragraph = panels.resultOf(job)?.methods_paragraph;
    const cards = { rounds: panels.rounds(job), degrees: panels.degrees(job), methods: paragraph ? [paragraph] : [] };
    for (const [id, content] of Object.entries(cards)) {
      byId(`${id}-card`).hidden = !content.length;
      fill(byId(id), ...content);
    }
    notice(byId("file-notes"), panels.file(this.#known.graphs.get(job.spec.source.id)));
    fill(byId("job-spec"), JSON.stringify(job.spec, null, 2));
  }

  #renderChart(job) {
    const choices = [...byId("chart-choice").elements];
    const charted = choices.filter((choice) => panels.points(job, choice.value).length > 1);
    const name = (charted.find((choice) => choice.checked) ?? charted[0])?.value;
    const coming = !hasStopped(job) && job.spec.method.name === "auto";
    byId("chart-card").hidden = !name && !coming;
    byId("chart-choice").hidden = charted.length < 2;
    byId("chart").hidden = byId("chart-key").hidden = !name;
    fill(byId("chart-title"), charted.length === 1 ? `Estimate of ${name} against requests` : "Estimate against requests");
    say(byId("chart-empty"), !name && "The first estimate appears when the walks begin to meet.");
    if (!name) return;
    const points = panels.points(job, name);
    const last = points.at(-1);
    byId("chart").ariaLabel = `Chart of ${name} against requests. After ${count(last.requests)} requests: ${inWords(last)}.`;
    this.#chart.show(points, panels.level(job), this.#known.truth(job)?.[name]);
  }
}
