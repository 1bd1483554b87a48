// Numbers and times in words.

export const MIXING_ASSUMES = "If no large part hangs by few edges";

export const QUANTITIES = { vertices: "Vertices", edges: "Edges", mean_degree: "Mean degree", mixing_time: "Mixing time" };

const NAMES = { github: "GitHub", mediawiki: "MediaWiki", openalex: "OpenAlex", url: "URL", api: "API" };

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

/** Estimate, low and high as `graphgauge.schema.report.rounded` writes them. A lower bound has no estimate. */
export function rounded({ estimate, low, high }) {
  estimate ??= low;
  const whole = [estimate, low, high ?? 0].every(Number.isInteger);
  const fixed = (value, places) =>
    written(value, { minimumFractionDigits: places, maximumFractionDigits: places, roundingMode: "halfEven" });
  if (high === low) return Array(3).fill(whole || Math.abs(estimate) >= 1 ? fixed(estimate, whole ? 0 : 2) : significant(estimate));
  const spread = high === null ? low / 10 : Math.min((high - low) / 4, low > 0 ? low / 10 : Infinity);
  const digit = Math.max(spread > 0 ? Math.floor(Math.log10(spread)) : 0, whole ? 0 : -Infinity);
  const unit = 10 ** digit;
  const show = (units) => fixed(units * unit, Math.max(0, -digit));
  const units = (value) => Number((value / unit).toFixed(9));
  const nearest = Number(fixed(estimate / unit, 0).replaceAll(",", ""));
  const floor = show(Math.floor(units(low)));
  return high === null ? [null, floor, null] : [show(nearest), floor, show(Math.ceil(units(high)))];
}

export function inWords(interval) {
  const [estimate, low, high] = rounded(interval);
  if (high === null) return `at least ${low}`;
  return low === high ? estimate : `${estimate} (${low} to ${high})`;
}

/** As `graphgauge.schema.report.share_in_words` writes it. */
export function shareInWords({ estimate, low, high }) {
  if (low === high) return percent(estimate, 4);
  const digits = Math.max(0, -Math.floor(Math.log10(10 * (high - low))));
  const units = (share) => Number((100 * share * 10 ** digits).toFixed(6));
  const show = (whole) => `${(whole / 10 ** digits).toFixed(digits)}%`;
  return `${show(units(estimate))} (${show(Math.floor(units(low)))} to ${show(Math.ceil(units(high)))})`;
}

export function duration(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([size]) => seconds >= 1.5 * size) ?? [1, "second"];
  return counted(Math.max(1, Math.round(seconds / size)), unit);
}

/** The time for today, and the date for any other day. `precise` always gives the time, and `dated` the date. */
export function moment(text, { precise = false, dated = false } = {}) {
  const date = new Date(text);
  const today = !dated && date.toDateString() === new Date().toDateString();
  const options = { timeStyle: today || precise ? "short" : undefined, dateStyle: today ? undefined : "medium" };
  return date.toLocaleString(undefined, options);
}

/** A quantity in a few words, as a list shows it. */
export function briefly(name, interval) {
  const [estimate, low, high] = rounded(interval);
  return `${high === null ? `≥ ${low}` : estimate} ${name === "mixing_time" ? "steps to mix" : name}`;
}

export const sizeOf = ({ vertices, edges }) => `${counted(vertices, "vertex", "vertices")} and ${counted(edges, "edge")}`;
