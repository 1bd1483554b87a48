// Numbers, times and jobs in words.

export const QUANTITIES = { vertices: "Vertices", edges: "Edges", mean_degree: "Mean degree", mixing_time: "Mixing time" };

const NAMES = { github: "GitHub", mediawiki: "MediaWiki", openalex: "OpenAlex", url: "URL", api: "API" };
const STATUSES = {
  queued: ["Queued", ""],
  running: ["Running", "info"],
  waiting: ["Waiting", "warn"],
  cancelled: ["Cancelled", ""],
  failed: ["Failed", "bad"],
  exact: ["Exact", "good"],
  converged: ["Converged", "good"],
  imprecise: ["Imprecise", "warn"],
  lower_bound: ["Lower bound", "warn"],
};

// One locale, so that a number here reads the same as in the methods paragraph beside it.
const written = (value, options) => value.toLocaleString("en-US", options);

export const count = (value) => written(value, { maximumFractionDigits: 0 });
export const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
export const compact = (value) => written(value, { notation: "compact", maximumSignificantDigits: 4 });
export const significant = (value, digits = 3) => written(value, { maximumSignificantDigits: digits });
export const percent = (share, digits = 2) => `${significant(100 * share, digits)}%`;

/** "heavy-tailed" or "max_requests" as a label. */
export function label(name) {
  const text = name.split("_").map((word) => NAMES[word] ?? word).join(" ");
  return text[0].toUpperCase() + text.slice(1);
}

/** Estimate, low and high as `graphgauge.report.rounded` writes them. */
export function rounded({ estimate, low, high }) {
  const whole = [estimate, low, high ?? 0].every(Number.isInteger);
  const fixed = (value, places) =>
    written(value, { minimumFractionDigits: places, maximumFractionDigits: places, roundingMode: "halfEven" });
  if (high === low) return Array(3).fill(fixed(estimate, whole ? 0 : 2));
  const spread = high === null ? low / 10 : Math.min((high - low) / 4, low / 10 || Infinity);
  const digit = Math.max(spread > 0 ? Math.floor(Math.log10(spread)) : 0, whole ? 0 : -Infinity);
  const unit = 10 ** digit;
  const show = (units) => fixed(units * unit, Math.max(0, -digit));
  const units = (value) => Number((value / unit).toFixed(9));
  const nearest = Number(fixed(estimate / unit, 0).replaceAll(",", ""));
  return [show(nearest), show(Math.floor(units(low))), high === null ? null : show(Math.ceil(units(high)))];
}

export function inWords(interval) {
  const [estimate, low, high] = rounded(interval);
  if (high === null) return `at least ${low}`;
  return low === high ? estimate : `${estimate} (${low} to ${high})`;
}

export function duration(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([size]) => seconds >= 1.5 * size) ?? [1, "second"];
  return counted(Math.max(1, Math.round(seconds / size)), unit);
}

/** The time for today, and the date for any other day. */
export function moment(text, { precise = false } = {}) {
  const date = new Date(text);
  const today = date.toDateString() === new Date().toDateString();
  const options = { timeStyle: today || precise ? "short" : undefined, dateStyle: today ? undefined : "medium" };
  return date.toLocaleString(undefined, options);
}

/** A finished job is known by its verdict. */
export function status(job) {
  const [text, tone] = STATUSES[job.status === "done" ? job.result.verdict : job.status];
  return { text, className: `pill ${tone}` };
}

/** `known` holds the demo network and the uploaded graphs. */
export function title(job, known) {
  const { source } = job.spec;
  if (source.kind === "generated") return `${label(source.family)} network`;
  if (source.kind === "graph") return known.graphs.get(source.id)?.name ?? "Uploaded graph";
  if (known.isDemo(job)) return "Demo network";
  if (source.kind === "http") return /\/\/([^/?]+)/.exec(source.url)?.[1] ?? "HTTP API";
  return label(source.kind);
}
