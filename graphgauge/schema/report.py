"""A result in words, rounded to the precision that it really has."""

import math
from collections.abc import Mapping
from html import escape
from urllib.parse import urlsplit

from pydantic import JsonValue

from graphgauge.schema.findings import AttributeReport, Forecast, Interval, Measurement, Skipped, Starts

_QUANTITIES = {
    "vertices": "Vertices",
    "edges": "Edges",
    "mean_degree": "Mean degree",
    "mixing_time": "Mixing time",
    "mean_out_degree": "Out-degree",
    "reciprocity": "Reciprocity",
    "clustering": "Clustering",
}
_SKIPPED = {
    "private": "private",
    "missing": "deleted or missing",
    "hidden": "hidden as empty",
    "too_long": "with over-long lists",
    "broken": "that kept failing",
}
_STOPS = {
    "precision": "the asked precision was reached",
    "exhausted": "every reachable vertex had been read",
    "finished": "the method had run to its end",
    "budget": "the request budget was spent",
    "steps": "the walks had stopped finding new vertices",
    "memory": "the job had reached its memory limit",
    "one_way": "too many edges were listed from one end only",
    "deadline": "the deadline passed",
    "cancelled": "it was cancelled",
    "error": "an error occurred",
}
_UNNAMED = {"function": "a function", "memory": "a graph", "networkx": "a graph", "matrix": "a matrix"}
_PAPER = "Ben-Hamou, Oliveira and Peres (2018)"
_REFERENCE = (
    "Reference: A. Ben-Hamou, R. I. Oliveira and Y. Peres, “Estimating graph parameters with random walks”, "
    "Mathematical Statistics and Learning 1(3/4), 375\N{EN DASH}399, 2018, doi:10.4171/MSL/9."
)
_IN_THE_PAPER = {
    "regular-vertices": "formula (4.1)",
    "edges": "formula (5.1)",
    "edges-after-burn-in": "formula (5.2)",
    "vertices": "the estimator of section 5.3",
    "self-stopping-edges": "Algorithm 1",
    "mixing-time": "Algorithm 2",
    "edges-and-mixing-time": "Corollary 12",
}


def rounded(interval: Interval) -> tuple[str, str, str | None]:
    """Estimate, low and high to the digit that the interval supports. Bounds round outward, so they still hold."""
    estimate, low, high = interval.figure, interval.low, interval.high
    whole = all(float(value).is_integer() for value in (estimate, low, high or 0))
    if high == low:
        text = f"{estimate:,.{0 if whole else 2}f}" if whole or abs(estimate) >= 1 else f"{estimate:.3g}"
        return text, text, text
    spread = low / 10 if high is None else min((high - low) / 4, low / 10 if low > 0 else math.inf)
    digit = math.floor(math.log10(spread)) if spread > 0 else 0
    digit = max(digit, 0) if whole else digit
    unit = 10.0**digit

    def show(units: int) -> str:
        return f"{units * unit:,.{max(0, -digit)}f}"

    # Rounding the quotient first keeps 0.3 / 0.1 from flooring to 2.
    top = None if high is None else show(math.ceil(round(high / unit, 9)))
    return show(round(estimate / unit)), show(math.floor(round(low / unit, 9))), top


def in_words(interval: Interval) -> str:
    estimate, low, high = rounded(interval)
    if high is None:
        return f"at least {low}"
    return estimate if low == high else f"{estimate} ({low} to {high})"


def skipped_in_words(skipped: Skipped) -> str:
    """A clause for the end of the population, or nothing."""
    met = [f"{count:,} {words}" for kind, words in _SKIPPED.items() if (count := getattr(skipped, kind))]
    words = f"; met and left out: {', '.join(met)}" if met else ""
    if cut := skipped.behind_cut:
        words += f"; the over-long lists hold {cut.edges:,} edges, and hide at most {cut.most_vertices:,} vertices"
    elif skipped.too_long:
        words += "; the source does not say how much the over-long lists hide"
    return words


def fenced_in(result: Measurement) -> list[str]:
    """A warning that an exact count may be of a small pocket of the network, or nothing."""
    unreadable = result.skipped.vertices
    if result.verdict != "exact" or not unreadable:
        return []
    return [
        f"The count is exact for what readable lists reach. {unreadable:,} of the vertices met could not be read; "
        "neither they nor anything behind them is counted, so the whole network may be much larger."
    ]


def quantities(result: Measurement) -> list[tuple[str, str]]:
    units = {"mixing_time": f" steps {_from_where(result.record.start)}"}
    found = [(label, getattr(result, name), units.get(name, "")) for name, label in _QUANTITIES.items()]
    found.sort(key=lambda row: not row[2])  # a method that gives the mixing time was run for that
    return [(label, in_words(interval) + unit) for label, interval, unit in found if interval]


def _from_where(start: str | list[str] | None) -> str:
    return (
        f"from the slowest of the starts {', '.join(start)}" if isinstance(start, list) else f"from the start {start}"
    )


def _each_time(result: Measurement) -> str:
    return "; ".join(f"{in_words(own.mixing_time)} steps from {own.start}" for own in result.mixing_times)


def start_not_chosen(result: Measurement) -> list[str]:
    """For a run that was given no start: a warning that the mixing time depends on it, or nothing."""
    if not result.mixing_time:
        return []
    return [
        "No start was given, so the mixing time is from the source's default: in a file, the largest hub. "
        "From other starts it can be many times longer."
    ]


def share_in_words(share: Interval) -> str:
    assert share.estimate is not None and share.high is not None
    percent = Interval(estimate=100 * share.estimate, low=100 * share.low, high=100 * share.high)
    if share.low == share.high:
        return f"{percent.low:.4g}%"
    digits = max(0, -math.floor(math.log10(100 * (share.high - share.low) / 10)))
    unit = 10**digits
    low, high = math.floor(round(percent.low * unit, 6)) / unit, math.ceil(round(100 * share.high * unit, 6)) / unit
    return f"{percent.estimate:.{digits}f}% ({low:.{digits}f}% to {high:.{digits}f}%)"


def attribute_rows(name: str, report: AttributeReport) -> list[tuple[str, str]]:
    texts = [f"mean {in_words(report.mean)}"] if report.mean else []
    texts += [
        f"{label}: {share_in_words(group.share)}, {in_words(group.vertices)} vertices"
        for label, group in report.groups.items()
    ]
    return [(name, text) for text in texts]


def _agreement(starts: Starts) -> str:
    return "met and agree" if starts.agree else "met, but were not shown to agree" if starts.met else "did not meet"


def _forecast_in_words(forecast: Forecast) -> str:
    hours = forecast.hours or 0
    time = f", {hours:,.1f} h" if hours >= 1 else f", {math.ceil(hours * 60)} min" if hours else ""
    return f"±{forecast.precision * 100:g}% at {forecast.requests:,} requests{time}{' (exact)' * forecast.exact}"


def network_in_words(source: Mapping[str, JsonValue]) -> str:
    """Which network a recorded source is, and which of its links counted as edges."""
    kind, url = str(source.get("kind")), source.get("url")
    if name := source.get("name"):
        network = f"the network {name}"
    elif kind == "generated":
        network = f"a generated network of the family {source.get('family')}"
    elif kind in _UNNAMED:
        network = f"a network given as {_UNNAMED[kind]}"
    else:
        network = "the network" if kind == "http" else f"the {kind} network"
        network += f" at {urlsplit(url).netloc.rpartition('@')[2]}" if isinstance(url, str) else ""
    if source.get("direction") == "mutual":
        return f"{network}, taking only mutual links as edges,"
    return f"{network}, taking a link in either direction as an edge,"


def _rows(result: Measurement) -> list[tuple[str, str]]:
    record = result.record
    verdict = result.verdict.replace("_", " ")
    if result.verdict in ("converged", "imprecise"):
        verdict += f", with {record.confidence * 100:g}% intervals"
    rows = [*quantities(result), *(row for each in result.attributes.items() for row in attribute_rows(*each))]
    if result.sample:
        rows.append(("Sample", f"{len(result.sample):,} vertices, effective size {result.sample_effective_size:,.0f}"))
    rows += [("Verdict", f"{verdict}; stopped because {_STOPS[result.stop_reason]}")]
    rows += [("Note", reason) for reason in result.reasons]
    if result.paper:
        rows += [("Guarantee", result.paper.guarantee), ("Assumes", result.paper.assumption)]
    rows.append(("Measured", result.population))
    if broken := result.skipped.broken_vertices:
        rows.append(("Set aside", ", ".join(broken[:10]) + (", …" if len(broken) > 10 else "")))
    if result.starts:
        each = "; ".join(f"from {own.start}, {in_words(own.vertices)} vertices" for own in result.starts.each)
        rows.append(("Starts", f"{_agreement(result.starts)}: {each}"))
    if len(result.mixing_times) > 1:
        rows.append(("Each start", _each_time(result)))
    if isinstance(columns := record.source.get("columns"), list):
        rows.append(("Columns", " and ".join(map(str, columns))))
    rows.append(("Cost", f"{result.requests:,} requests, {result.steps:,} steps, seed {result.seed}"))
    if result.forecast:
        rows.append(("Forecast", "; ".join(map(_forecast_in_words, result.forecast))))
    if record.reused_requests and record.oldest_list_at:
        oldest = f"{record.oldest_list_at:%Y-%m-%d %H:%M} UTC"
        rows.append(("Cache", f"{record.reused_requests:,} replies reused, the oldest fetched {oldest}"))
    return rows


def as_text(result: Measurement) -> str:
    return as_lines(_rows(result))


def as_lines(rows: list[tuple[str, str]]) -> str:
    return "\n".join(f"{printable(label):<12} {printable(text)}" for label, text in rows)


def as_html(result: Measurement) -> str:
    cell = '<{0} style="text-align:left">{1}</{0}>'.format
    shown = ([escape(printable(each)) for each in row] for row in _rows(result))
    rows = (f"<tr>{cell('th', label)}{cell('td', text)}</tr>" for label, text in shown)
    return f"<table>{''.join(rows)}</table>"


def printable(text: str) -> str:
    """Remote text with its control characters spelt out, so that it cannot drive a terminal or reverse a line."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _refined_edges(result: Measurement, method: str, level: str) -> list[str]:
    """Only Algorithm 1 reports a bracket in place of this interval."""
    if not result.paper or method != "self-stopping-edges" or result.verdict == "lower_bound":
        return []
    estimate, low, high = (result.paper.values.get(f"refined_{name}") for name in ("edges", "low", "high"))
    if estimate is None or low is None or high is None:
        return []
    refined = Interval(estimate=round(estimate), low=math.floor(low), high=math.ceil(high))
    return [
        f"Further walks refined the edges to {in_words(refined)}; this {level} interval is approximate, and not part "
        "of Algorithm 1's guarantee."
    ]


def methods_paragraph(result: Measurement) -> str:
    """A paragraph for the methods section of a publication."""
    record = result.record
    method = dict(record.method)
    name = str(method.pop("name"))
    if name == "auto":
        how = f"by counting intersections of random walks and of their neighbor lists, building on {_PAPER}"
    elif name == "auto-mixing-time":
        how = (
            "by following the lazy random walk's law over sampled neighbor lists until its squared ℓ² distance from "
            f"the stationary law was at most {method['delta']}, the mixing time of {_PAPER}"
        )
    else:
        settings = ", ".join(f"{key} = {value}" for key, value in method.items() if value is not None)
        how = f"with {_IN_THE_PAPER[name]} of {_PAPER} ({settings})"
    first, last = (record.oldest_list_at or record.started_at).date(), record.finished_at.date()
    when = f"On {last}" if first == last else f"From {first} to {last}"
    found = "; ".join(f"{label.lower()} {text}" for label, text in quantities(result)) or "no estimate"
    level = f"{record.confidence * 100:g}%"
    too_wide = "wider than was asked for" if record.precision else "wide"
    reused = f", {record.reused_requests:,} of them answered from an earlier run" if record.reused_requests else ""
    verdict = {
        "exact": f"The counts are exact: {found}.",
        "converged": f"The estimates, with {level} intervals, are: {found}.",
        "imprecise": f"The estimates, with {level} intervals that are {too_wide}, are: {found}.",
        "lower_bound": f"The run supports lower bounds only: {found}.",
    }[result.verdict]
    sentences = [
        f"{when} we measured {network_in_words(record.source)} with graphgauge {record.version} "
        f"(method {name}, seed {result.seed}), {how}.",
        f"The population was the {result.population}.",
        f"The walks took {result.steps:,} steps and {result.requests + record.reused_requests:,} requests{reused}, "
        f"and the run stopped because {_STOPS[result.stop_reason]}.",
        verdict,
        *result.reasons,
    ]
    if result.attributes and result.verdict != "exact":
        sentences.append(
            f"Shares and means of {', '.join(result.attributes)} combine the vertices that lists named with the "
            "walks' steps, weighted by inverse degree; their intervals allow for dependence along the walks."
        )
    if result.starts:
        sentences.append(f"The walks from the {len(result.starts.each)} starts {_agreement(result.starts)}.")
    if len(result.mixing_times) > 1:
        sentences.append(f"The mixing times were {_each_time(result)}.")
    if result.paper:
        sentences += [*_refined_edges(result, name, level), result.paper.assumption]
    elif result.verdict != "exact" and not (result.mixing_time and result.mixing_time.high):  # that has its own reason
        sentences.append("A part of the network joined to the rest by very few edges may have been missed.")
    return printable(" ".join([*sentences, _REFERENCE]))
