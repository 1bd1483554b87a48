// The panel of `auto-mixing-time`: from each start, the distance from the stationary law against the steps.

import { element, visible } from "../../dom.js";
import { compact, inWords } from "../../words.js";
import { level, resultOf } from "../reading.js";

const HEIGHT = 240;
const DECADES = 4;

function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean).map(visible));
  return made;
}

/** Places are in percent, so that the lines stretch with the card and the labels keep their size. */
function plot({ start, mixing_time: time, curve }, delta) {
  const last = Math.max(curve.at(-1).steps, time.high ?? time.low);
  const least = delta / 5;
  const most = Math.max(10 * delta, Math.min(curve[0].distance.low, least * 10 ** DECADES));
  const x = (steps) => (100 * steps) / last;
  const y = (distance) => (100 * Math.log(most / Math.max(distance, least))) / Math.log(most / least);
  const line = (end) => curve.map(({ steps, distance }) => `${x(steps).toFixed(2)},${y(distance[end]).toFixed(2)}`);
  const bounded = curve[0].distance.high !== null;
  const levels = [0.01, 0.1, 1, 10, 100].filter((value) => value >= least && value < most);
  const spacing = [1, 2, 5, 10].map((each) => each * 10 ** Math.max(0, Math.floor(Math.log10(last / 5)))).find((each) => last / each <= 5);
  const ticks = Array.from({ length: Math.floor(last / spacing) + 1 }, (_, at) => at * spacing);
  const across = (value, kind) => drawn("line", { class: kind, x1: 0, x2: 100, y1: y(value), y2: y(value) });
  const label = `Distance against steps from ${start}. It is within ${delta} after ${inWords(time)} steps.`;
  return drawn(
    "svg",
    { class: "decay", height: HEIGHT, role: "img", "aria-label": label },
    drawn(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      ...levels.map((value) => across(value, "grid")),
      bounded && drawn("polygon", { class: "band", points: [...line("low"), ...line("high").reverse()].join(" ") }),
      across(delta, "truth"),
      drawn("polyline", { class: bounded ? "estimate" : "floor", points: line(bounded ? "estimate" : "low").join(" ") }),
    ),
    ...levels.map((value) => drawn("text", { x: -6, y: `${y(value)}%`, dy: 4, "text-anchor": "end" }, compact(value))),
    ...ticks.map((steps) => drawn("text", { x: `${x(steps)}%`, y: "100%", dy: 16, "text-anchor": "middle" }, compact(steps))),
  );
}

function key({ curve: [{ distance }], mixing_time: time }, job) {
  const entries = [
    distance.high === null ? ["floor", "Lower bound"] : ["estimate", "Distance"],
    distance.high !== null && time.low !== time.high && ["band", `${level(job.spec.confidence)} interval`],
    ["truth", `δ = ${job.spec.method.delta}`],
  ];
  return element("p", { className: "key" }, ...entries.filter(Boolean).map(([className, text]) => element("span", { className }, text)));
}

export function mixing(job) {
  const each = resultOf(job)?.mixing_times ?? [];
  const body = each.flatMap((own) => [
    element("p", {}, `From ${own.start}: `, element("strong", {}, `${inWords(own.mixing_time)} steps`)),
    ...(own.curve.length ? [plot(own, job.spec.method.delta), key(own, job)] : []),
  ]);
  return each.length && { title: "Distance from the stationary law against steps", body };
}
