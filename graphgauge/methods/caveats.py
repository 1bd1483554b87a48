"""What the replies show against any method's findings: that lists are cut or failed, or that refusals may be false."""

import math
from itertools import groupby

from graphgauge.methods.left_out import Allowance, for_cut_hubs, for_failures
from graphgauge.methods.one_way import NEGLIGIBLE, too_one_way
from graphgauge.schema.findings import Findings, Interval, Quantities
from graphgauge.walks.crawled import CrawledGraph
from graphgauge.walks.known_graph import KnownGraph

LONGEST_STREAK = 500
"""Refusals in a row. Controls cannot tell so many from a ban behind a cache, or from a quota on new accounts."""
ROUND = 50
"""A source that caps its lists does so at a multiple of this."""


def with_caveats(findings: Findings, known: KnownGraph, precision: float) -> Findings:
    hubs = for_cut_hubs(findings, known)
    objection = _objection(findings, known) or (hubs and _too_much(hubs, findings, precision))
    if findings.verdict == "lower_bound":
        if findings.attributes and (doubt := objection or _cut_too_short(known, precision)):
            return findings.model_copy(update={"reasons": [doubt, findings.reasons[0]], "attributes": {}})
        return findings.model_copy(update={"reasons": [objection, *findings.reasons]}) if objection else findings
    if objection:
        return _as_lower_bound(findings, known, objection)
    caps = _for_caps(findings, known)
    if caps and (known.exhausted or _outweighs(caps, findings, precision)):
        return _as_lower_bound(findings, known, f"{caps.cause}.")
    for allowance in filter(None, (caps, hubs, for_failures(findings, known))):
        findings = _widened(findings, allowance, precision)
    return findings


def _for_caps(findings: Findings, known: KnownGraph) -> Allowance | None:
    cap, unserved = _cut_off(known)
    if not (unserved and findings.edges and findings.edges.high):
        return None
    # An entry that is cut off is found from its other end once that is read, and is then counted already.
    share_read = 1 if known.exhausted else min(1, known.volume / (2 * findings.edges.figure))
    if (unknown := round(unserved - known.skipped.one_way_edges / share_read)) <= 0:
        return None
    cause = (
        f"The source serves at most {cap:,} entries of a list, and states {unserved:,} more. Up to {unknown:,} of "
        "those may be vertices and edges that no other list shows"
    )
    return Allowance(unknown, unknown, cause)


def _sizes(findings: Findings, allowance: Allowance) -> dict[str, tuple[Interval, float]]:
    names = ("vertices", "edges")
    return {name: (found, getattr(allowance, name)) for name in names if (found := getattr(findings, name))}


def _outweighs(allowance: Allowance, findings: Findings, precision: float) -> bool:
    sizes = _sizes(findings, allowance).values()
    return not sizes or any(more > precision * found.figure for found, more in sizes)


def _too_much(hubs: Allowance, findings: Findings, precision: float) -> str | None:
    if not _outweighs(hubs, findings, precision):
        return None
    return (
        f"{hubs.cause}, and a large part of the network may lie behind them. To measure it without its hubs, set "
        "`max_neighbors` below the depth that the source serves."
    )


def _widened(findings: Findings, allowance: Allowance, precision: float) -> Findings:
    sizes = {name: each for name, each in _sizes(findings, allowance).items() if each[0].high is not None}
    wider = {
        name: found.model_copy(update={"high": math.ceil((found.high or 0) + more)})
        for name, (found, more) in sizes.items()
    }
    met = all(found.precision <= precision for found in wider.values())
    if len(sizes) == 2 and (mean := findings.mean_degree) and mean.high:
        fewer, greater = (1 + more / max(found.figure, 1) for found, more in sizes.values())
        ends = {"low": math.floor(1e3 * mean.low / fewer) / 1e3, "high": math.ceil(1e3 * mean.high * greater) / 1e3}
        wider["mean_degree"] = mean.model_copy(update=ends)
    verdict = "converged" if met and findings.verdict != "imprecise" else "imprecise"
    reasons = [*findings.reasons, f"{allowance.cause}; the upper ends allow for that."]
    return findings.model_copy(update=wider | {"reasons": reasons, "verdict": verdict})


def _objection(findings: Findings, known: KnownGraph) -> str | None:
    if findings.paper and known.skipped.one_way_edges > NEGLIGIBLE * known.inner_edges:
        return too_one_way(known)  # the paper's formulas take no account of them
    if not known.refusals:
        return None
    opened = known.opened
    are_refused = known.read[opened] & (known.degree[opened] == 0)
    streaks = [len(list(run)) for refused, run in groupby(are_refused.tolist()) if refused]
    if max(streaks, default=0) >= LONGEST_STREAK:
        return (
            f"The source refused {max(streaks):,} new accounts in a row while it still answered for old ones. They may "
            "be closed, or this may be a ban behind a cache or a quota on new accounts: measure again later."
        )
    believed = max((known.replies[need].wavered or 0 for need in known.read_needs()), default=0)
    if believed and (findings.verdict == "exact" or believed > NEGLIGIBLE * len(opened)):
        return (
            f"The source refuses at random some lists that it gives a moment later, and {believed:,} refusals had "
            "been believed before that showed. One of its servers, or of your tokens, may be bad: measure again."
        )
    return None


def _cut_too_short(known: KnownGraph, precision: float) -> str | None:
    cap, unserved = _cut_off(known)
    if unserved <= precision * known.seen().vertices:
        return None
    return f"The source serves at most {cap:,} entries of a list, and states {unserved:,} more, so no share is given."


def _cut_off(known: KnownGraph) -> tuple[int, int]:
    """The length at which lists are cut, and the entries stated beyond it. Filtered lists are short by any amount."""
    if not isinstance(known, CrawledGraph) or not known.reads:
        return 0, 0
    degrees = known.degree[known.order]
    cap = int(degrees.max())

    def stated(vertex: int) -> int:
        return sum(known.replies[need].total or 0 for need in known.first_needs(vertex))

    # Lengths that are far off for lists which no cap cut are no sign of one.
    shorter = known.order[(degrees > 0) & (degrees < cap)][:200].tolist()
    if sum(stated(vertex) > 4 * known.degree[vertex] for vertex in shorter) > len(shorter) / 10:
        return cap, 0
    beyond = [total - cap for total in map(stated, known.order[degrees == cap].tolist()) if total > cap]
    return cap, sum(beyond) if cap >= ROUND and (cap % ROUND == 0 or len(beyond) > 2) else 0


def _as_lower_bound(findings: Findings, known: KnownGraph, objection: str) -> Findings:
    floors = dict(known.seen())
    bounds = {
        name: found.withdrawn(floors.get(name, 1))
        for name in Quantities.model_fields.keys() - {"mean_degree"}
        if (found := getattr(findings, name))
    }
    return Findings(**bounds, verdict="lower_bound", reasons=[objection], paper=findings.paper, starts=findings.starts)
