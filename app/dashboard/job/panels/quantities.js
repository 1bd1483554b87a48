// The large figures: one card for each quantity.

import { hasStopped } from "../../api.js";
import { element } from "../../dom.js";
import { MIXING_ASSUMES, QUANTITIES, rounded } from "../../words.js";
import { latestOf, level, refinedEdges, resultOf } from "../reading.js";

export function quantities(job) {
  const found = latestOf(job);
  const expected = job.spec.method.name === "auto" && !hasStopped(job) ? ["vertices", "edges", "mean_degree"] : [];
  return Object.entries(QUANTITIES)
    .filter(([name]) => found[name] || expected.includes(name))
    .sort(([one], [other]) => (other === "mixing_time") - (one === "mixing_time")) // a job that gives it was run for it
    .map(([name, heading]) => {
      const refined = name === "edges" && refinedEdges(found);
      const [figure, ...lines] = refined ? refinedAndBracket(refined, found.edges, job) : figureAndRange(found[name], job);
      const unit = name === "mixing_time" && element("small", {}, " steps");
      if (unit) lines.push(fromWhere(job));
      if (unit && found[name].high > found[name].low) lines.push(MIXING_ASSUMES);
      return element(
        "section",
        { className: "card", id: `quantity-${name}` },
        element("h2", {}, heading),
        element("p", { className: "figure" }, ...figure, unit),
        ...lines.map((line) => element("p", { className: "muted" }, line)),
      );
    });
}

function fromWhere(job) {
  const start = resultOf(job)?.record.start ?? job.spec.start;
  if (Array.isArray(start)) return start.length > 1 ? `From the slowest of ${start.length} starts` : `From the start ${start[0]}`;
  return start === null ? "From the default start" : `From the start ${start}`;
}

function figureAndRange(interval, job) {
  if (!interval) return [["–"], "No estimate yet"];
  const [estimate, low, high] = rounded(interval);
  if (high === null) return [[element("small", {}, "at least "), low], hasStopped(job) ? "No upper bound" : "No upper bound yet"];
  // Only the verdict vouches for an interval; one on the way may yet be withdrawn.
  const standing = resultOf(job) ? level(job.spec.confidence) : "so far";
  return [[estimate], interval.low === interval.high ? "Exact" : `${low} to ${high} (${standing})`];
}

function refinedAndBracket(refined, bracket, job) {
  const [figure, range] = figureAndRange(refined, job);
  return [figure, `Refined: ${range}`, `Guaranteed: ${figureAndRange(bracket, job)[1]}`];
}
