// What the view of a job says, panel by panel. These functions only describe; job.js puts them on the page.

import { hasStopped } from "./api.js";
import { bar, element } from "./dom.js";
import { QUANTITIES, count, counted, duration, label, moment, percent, rounded, significant } from "./words.js";

const STOPS = {
  budget: "The request budget is spent; resume with a larger one to go on.",
  steps: "The walks stopped finding new vertices.",
  deadline: "The deadline passed; resume to go on.",
  cancelled: "The job was cancelled; resume to go on.",
};

/** A resumed job may still carry the result of its earlier stop. */
export const resultOf = (job) => (hasStopped(job) ? job.result : null);
export const level = (job) => percent(job.spec.confidence, 4);

export function facts(job) {
  const { start, method, seed } = job.spec;
  const from = start ?? job.result?.record.start;
  const parts = [from && `From ${from}`, `method ${method.name}`, `seed ${seed}`];
  const text = [...parts, `started ${moment(job.created_at, { precise: true })}`].filter(Boolean).join(" · ");
  return text[0].toUpperCase() + text.slice(1);
}

/** Why the job is not moving. */
export function holdup(job, workers) {
  const { waiting } = job.progress;
  if (job.status === "failed") return { tone: "bad", heading: "The job failed.", text: job.error?.detail };
  if (job.status === "waiting" && waiting) {
    const seconds = (new Date(waiting.until) - Date.now()) / 1000;
    const heading = seconds > 0 ? `Waiting ${duration(seconds)}, until ${moment(waiting.until, { precise: true })}.` : "About to go on.";
    return { tone: "warn", heading, text: waiting.reason };
  }
  if (!hasStopped(job) && workers === 0) {
    return { tone: "warn", heading: "No worker is running.", text: "The job goes on once you start one with “graphgauge worker”." };
  }
  return null;
}

export function verdict(job) {
  const result = resultOf(job);
  if (!result) return null;
  const reached = result.stop_reason === "precision" ? "The precision that you asked for was reached" : "The method ran to its end";
  const [tone, heading, text] = {
    exact: ["good", "Exact.", "Every reachable vertex was read."],
    converged: ["good", "Converged.", `${reached}, and the checks passed.`],
    imprecise: ["warn", "Imprecise.", "The intervals hold, but are wider than you asked for."],
    lower_bound: ["warn", "Lower bound only.", "The network may be much larger."],
  }[result.verdict];
  const stop = result.verdict !== "exact" && STOPS[result.stop_reason];
  const paper = result.paper ? [result.paper.guarantee, result.paper.assumption] : [];
  return {
    tone,
    heading,
    text: stop ? `${text} ${stop}` : text,
    points: [...result.reasons, ...paper],
    footnote: result.record.start !== null && `Measured: ${result.population}.`,
  };
}

/** What an uploaded file held. */
export function file(graph) {
  if (!graph) return null;
  const text = `It holds exactly ${counted(graph.vertices, "vertex", "vertices")} and ${counted(graph.edges, "edge")}.`;
  return { heading: "About the file.", text, points: graph.notes };
}

export function quantities(job) {
  const found = resultOf(job) ?? job.progress;
  const expected = job.spec.method.name === "auto" && !hasStopped(job) ? ["vertices", "edges", "mean_degree"] : [];
  return Object.entries(QUANTITIES)
    .filter(([name]) => found[name] || expected.includes(name))
    .map(([name, heading]) => {
      const [figure, range] = quantity(found[name], job);
      const unit = name === "mixing_time" && element("small", {}, " steps");
      return element(
        "section",
        { className: "card", id: `quantity-${name}` },
        element("h2", {}, heading),
        element("p", { className: "figure" }, ...figure, unit),
        element("p", { className: "muted" }, range),
      );
    });
}

function quantity(interval, job) {
  if (!interval) return [["–"], "No estimate yet"];
  const [estimate, low, high] = rounded(interval);
  if (high === null) return [[element("small", {}, "at least "), low], hasStopped(job) ? "No upper bound" : "No upper bound yet"];
  // Only the verdict vouches for an interval; one on the way may yet be withdrawn.
  const standing = resultOf(job) ? level(job) : "so far";
  return [[estimate], interval.low === interval.high ? "Exact" : `${low} to ${high} (${standing})`];
}

/** The history of one quantity, ending at its present value. */
export function points(job, name) {
  const latest = resultOf(job) ?? job.progress;
  return [...job.progress.history.filter((point) => point.requests < latest.requests), latest]
    .filter((point) => point[name])
    .map((point) => ({ requests: point.requests, ...point[name] }));
}

/** The larger relative half-width of vertices and edges. The result is fresher than the last progress. */
function halfWidth({ vertices, edges }) {
  const both = [vertices, edges];
  return both.every((one) => one?.high) ? Math.max(...both.map(({ estimate, low, high }) => (high - low) / 2 / estimate)) : null;
}

export function meters(job) {
  const { target_precision: target, max_requests: budget } = job.progress;
  const result = resultOf(job);
  const precision = result ? halfWidth(result) : job.progress.precision;
  const { requests } = result ?? job.progress;
  const meter = (name, value, share, note) =>
    element(
      "div",
      { className: "meter" },
      element("p", {}, element("span", {}, name), element("strong", {}, value)),
      share !== null && bar(share),
      note && element("small", {}, note),
    );
  const known = precision !== null;
  const asked = job.spec.method.name === "auto" && result?.verdict !== "exact";
  return [
    asked &&
      meter(
        "Precision",
        known ? `±${(100 * precision).toFixed(1)}%` : "–",
        target && (known ? target / precision : 0),
        target ? `Target ±${percent(target, 3)}` : "No target: the whole budget is spent",
      ),
    meter(
      "Requests",
      count(requests),
      budget && requests / budget,
      budget && `${count(Math.max(0, budget - requests))} left of a budget of ${count(budget)}`,
    ),
  ];
}

/** `pace` is the requests a second seen lately, if known. */
function forecast(job, pace) {
  const { requests, requests_left: wanted, max_requests: budget, target_precision: target, waiting } = job.progress;
  const affordable = budget === null ? Infinity : budget - requests;
  const left = wanted ?? (target === null && job.spec.method.name === "auto" ? affordable : null);
  if (left === null || left === Infinity) return [["Time left", "not known yet"]];
  const pause = waiting ? Math.max(0, new Date(waiting.until) - Date.now()) / 1000 : 0;
  const needed = left > affordable ? `about ${significant(left, 2)}, over budget` : `about ${significant(left, 2)}`;
  return [
    ["Requests to go", needed],
    ["Time left", pace ? `about ${duration(pause + Math.min(left, affordable) / pace)}` : "not known yet"],
  ];
}

export function counts(job, pace) {
  const { steps, intersections, seen } = resultOf(job) ?? job.progress;
  const rows = [
    ...(job.status === "running" ? [["Stage", label(job.progress.stage)]] : []),
    ...(hasStopped(job) ? [] : forecast(job, pace)),
    ["Steps", count(steps)],
    ["Intersections", count(intersections)],
    ["Vertices seen", count(seen.vertices)],
    ["Edges seen", count(seen.edges)],
  ];
  return rows.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
}

export function rounds(job) {
  return (resultOf(job)?.paper?.rounds ?? job.progress.rounds).toReversed().map((round) => {
    const cells = [
      count(round.q),
      round.algorithm === 1 ? counted(round.guess, "edge") : counted(round.guess, "step"),
      `${round.successes} of ${round.experiments}`,
      round.statistic === null ? "–" : significant(round.statistic),
      significant(round.threshold),
      `${round.finished} of ${round.experiments}`,
      count(round.walk_length),
      count(round.algorithm),
    ];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
}

export function degrees(job) {
  const bins = resultOf(job)?.degree_distribution ?? [];
  const largest = Math.max(...bins.map((bin) => bin.share));
  return bins.flatMap(({ low, high, share }) => [
    element("dt", {}, low === high ? count(low) : `${count(low)}–${count(high)}`),
    element("dd", {}, share > 0 && bar(share / largest)),
    element("dd", {}, share > 0 && share < 1e-5 ? "<0.001%" : percent(share)),
  ]);
}
