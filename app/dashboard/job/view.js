// The view of one job, kept current by its event stream.

import { follow, hasStopped } from "../api.js";
import { byId, fill, notice, say, visible } from "../dom.js";
import { count, inWords, moment } from "../words.js";
import { clearActions, listenForActions, offerActions } from "./actions.js";
import { addCards, fillCards } from "./cards.js";
import { Chart } from "./chart.js";
import { Pace } from "./pace.js";
import { holdup, verdict } from "./panels/notices.js";
import { quantities } from "./panels/quantities.js";
import { historyOf, level, origin, pill, stateOf, title } from "./reading.js";
import { nearestComparison, otherMeasurements } from "./series.js";

export class JobView {
  id = null;
  job = null;
  #service;
  #onChange;
  #watching = new AbortController();
  #chart = new Chart(byId("chart"), byId("chart-key"));
  #pace;
  #others = [];
  #comparison = null;

  /** `onChange(job)` hears of every new state, and of null when the job is gone. `go(address)` leaves the view. */
  constructor(service, { onChange, go }) {
    this.#service = service;
    this.#onChange = onChange;
    addCards();
    listenForActions(() => this.job, { update: (job) => job.id === this.id && this.#restart(job), go });
    byId("chart-choice").addEventListener("change", () => this.render());
    // A browser has six connections to a host, and tabs in the background must not hold them all.
    document.addEventListener("visibilitychange", () => this.watch());
    setInterval(() => this.job?.status === "waiting" && this.render(), 1000);
  }

  /** Follow this job; null follows none. */
  open(id) {
    Object.assign(this, { id, job: null });
    this.#pace = new Pace();
    this.#others = [];
    this.#comparison = null;
    clearActions();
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
      if (signal.aborted) return;
      clearActions();
      this.#onChange((this.job = null));
    }
  }

  #restart(job) {
    this.#take(job);
    this.watch();
  }

  #take(job) {
    if (!this.job || hasStopped(job) !== hasStopped(this.job)) this.#findOthers(job);
    this.#pace.note(job);
    this.job = job;
    this.#onChange(job);
    this.render();
  }

  async #findOthers(job) {
    const others = await otherMeasurements(job).catch(() => null); // the regular refresh reports a lost connection
    const comparison = others && hasStopped(job) ? await nearestComparison(job, others) : null;
    if (!others || job.id !== this.id) return;
    [this.#others, this.#comparison] = [others, comparison];
    this.render();
  }

  render() {
    const { job } = this;
    if (!job) return;
    const service = this.#service;
    const { textContent: state, className } = pill(stateOf(job));
    fill(byId("job-title"), title(job, service));
    fill(Object.assign(byId("job-status"), { className }), state);
    document.title = visible(`${state} · ${title(job, service)} · graphgauge`);
    fill(byId("job-facts"), this.#facts(job));
    offerActions(job);
    notice(byId("holdup"), holdup(job, service.workers));
    notice(byId("verdict"), verdict(job));
    fill(byId("quantities"), ...quantities(job));
    this.#renderChart(job);
    fillCards(job, { service, pace: this.#pace.of(job), others: this.#others, comparison: this.#comparison });
    fill(byId("job-spec"), JSON.stringify(job.spec, null, 2));
  }

  #facts(job) {
    const { method, seed } = job.spec;
    const started = `started ${moment(job.created_at, { precise: true })}`;
    return [origin(job, this.#service), `method ${method.name}`, `seed ${seed}`, started].filter(Boolean).join(" · ");
  }

  #renderChart(job) {
    const choices = [...byId("chart-choice").elements];
    const charted = choices.filter((choice) => historyOf(job, choice.value).length > 1);
    const name = (charted.find((choice) => choice.checked) ?? charted[0])?.value;
    const coming = !hasStopped(job) && job.spec.method.name === "auto";
    byId("chart-card").hidden = !name && !coming;
    byId("chart-choice").hidden = charted.length < 2;
    byId("chart").hidden = byId("chart-key").hidden = !name;
    fill(byId("chart-title"), charted.length === 1 ? `Estimate of ${name} against requests` : "Estimate against requests");
    say(byId("chart-empty"), !name && "The first estimate appears when the walks begin to meet.");
    if (!name) return;
    const points = historyOf(job, name);
    const last = points.at(-1);
    byId("chart").ariaLabel = `Chart of ${name} against requests. After ${count(last.requests)} requests: ${inWords(last)}.`;
    this.#chart.show(points, level(job.spec.confidence), this.#service.trueSize(job)?.[name]);
  }
}
