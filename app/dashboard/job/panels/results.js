// The panels that set several results side by side: repeated jobs, a job's earlier stops, and its starts.

import { jobLink } from "../../api.js";
import { element, table } from "../../dom.js";
import { MIXING_ASSUMES, QUANTITIES, count, inWords, moment } from "../../words.js";
import { level, mainQuantity, outcome, pill, resultOf } from "../reading.js";

const note = (text) => element("p", { className: "muted" }, text);
const finished = (result) => moment(result.record.finished_at, { precise: true, dated: true });
const figure = (interval) => (interval ? inWords(interval) : "–");

/** Each interval as a strip on one scale. A lower bound gets none. */
function strips(intervals) {
  const ends = intervals.filter((interval) => interval?.high).flatMap(({ low, high }) => [low, high]);
  const [least, most] = [0.98 * Math.min(...ends), 1.02 * Math.max(...ends)];
  const place = (value) => `${((100 * (value - least)) / (most - least)).toFixed(1)}%`;
  return intervals.map((interval) => {
    if (!interval?.high) return "";
    const [band, dot] = ["band", "dot"].map((className) => element("div", { className }));
    Object.assign(band.style, { left: place(interval.low), right: `calc(100% - ${place(interval.high)})` });
    dot.style.left = place(interval.estimate);
    return element("div", { className: "strip" }, band, dot);
  });
}

/** `rows` are `[first cell, result]`; the quantity compared is the one that `job` was run for. */
function resultTable(title, job, rows) {
  const found = rows.map(([, result]) => mainQuantity(job, result));
  const [name] = found.find(Boolean) ?? ["vertices"];
  const intervals = found.map((quantity) => (quantity?.[0] === name ? quantity[1] : null));
  const drawn = strips(intervals);
  const ranged = intervals.map((interval) => interval?.high > interval?.low);
  const cells = rows.map(([first, result], at) => [
    first,
    element("div", {}, figure(intervals[at]), drawn[at], name === "mixing_time" && ranged[at] && element("small", {}, MIXING_ASSUMES)),
    ranged[at] ? level(result.record.confidence) : "",
    element("span", pill(outcome(result))),
    count(result.requests),
  ]);
  return table(title, ["Finished", QUANTITIES[name], "Level", "Verdict", "Requests"], cells);
}

export function series(job, { others, comparison }) {
  const jobs = [job, ...others].filter(resultOf).sort((a, b) => Date.parse(a.created_at) - Date.parse(b.created_at));
  if (!others.some(resultOf)) return null;
  const title = "Measurements of this network";
  const rows = jobs.map(({ id, name, result }) => {
    const when = id === job.id ? element("strong", {}, finished(result)) : element("a", { href: jobLink(id) }, finished(result));
    return [element("div", {}, when, element("small", {}, [name, id === job.id && "this job"].filter(Boolean).join(", "))), result];
  });
  const caution = "Jobs with the same source and start, oldest first. Estimates also differ by chance, so a difference need not be a change.";
  return { title, body: [note(caution), resultTable(title, job, rows), comparison && compared(comparison)] };
}

function compared({ a, b, conclusion }) {
  const pair = element("strong", {}, `From ${finished(a.result)} to ${finished(b.result)}.`);
  return element("p", { id: "comparison" }, pair, " ", conclusion);
}

export function earlier(job) {
  const title = "Earlier results of this job";
  const rows = job.earlier_results.map((result) => [finished(result), result]);
  return rows.length && { title, body: [note("As it stood before each resume. The exported result holds them in full."), resultTable(title, job, rows)] };
}

export function starts(job) {
  const { met, agree, each } = resultOf(job)?.starts ?? {};
  if (!each) return null;
  const title = "From each start";
  const finding = agree
    ? "The walks from these starts met, and no start's own figures contradict the joint estimate."
    : `The walks from these starts ${met ? "met, but their estimates disagree" : "did not meet"}, so they may lie in separate parts of the network.`;
  const rows = each.map(({ start, vertices, edges }) => [start, figure(vertices), figure(edges)]);
  return { title, body: [note(finding), table(title, ["Start", "Vertices", "Edges"], rows)] };
}
