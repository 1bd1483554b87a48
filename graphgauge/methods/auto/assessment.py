"""Whether the walks so far can be believed, and what they say."""

import math
from dataclasses import dataclass, replace

import numpy as np

from graphgauge.methods.auto.blocks import Floats
from graphgauge.methods.auto.fit import Fit, fit
from graphgauge.methods.auto.margin import widened
from graphgauge.methods.auto.mixing import Mixing, mixing
from graphgauge.methods.auto.mutual_survey import MutualSurvey
from graphgauge.methods.auto.page_survey import PageSurvey
from graphgauge.methods.auto.survey import Survey
from graphgauge.methods.one_way import failed_audits, gaps_counted, gaps_of, mostly_one_way, too_one_way
from graphgauge.schema.findings import Interval, Quantities, Seen
from graphgauge.walks import audits
from graphgauge.walks.known_graph import KnownGraph
from graphgauge.walks.nonbacktracking import Steps
from graphgauge.walks.page_faults import PageFaults
from graphgauge.walks.page_walker import PageSteps
from graphgauge.walks.paged_graph import PagedGraph

FEWEST_STEPS = 100
FEWEST_FOR_INTERVAL = 250
FEWEST_MEETINGS = 5
WIDEST_INTERVAL = 3
"""High over low. Past it, the error is too large to be estimated well."""
LEAST_UNSEEN = 0.12
FEW_HUBS = 8
ENOUGH_TO_GIVE_UP = 500
"""Vertices visited, from which the share of one-way edges is known well enough to end the run."""

TOO_FEW = "The walks met too seldom to bound the size from above."
UNMIXED = (
    "The walks have not mixed: they linger in one part of the network after another, "
    "so it may be much larger than it looks."
)
ENCLOSED = (
    "The walks stopped finding new vertices. Either few are left or the walks are trapped in one tight "
    "community; only reading every listed vertex can tell."
)
AROUND_FEW_HUBS = (
    "The walks go back and forth between a few hubs and their neighbors. Either that is the whole network, or the "
    "walks are trapped there; only reading every listed vertex can tell."
)


@dataclass(frozen=True, slots=True)
class Basis:
    """What the walks gave before any check, and the margin and burn-in behind it, in blocks."""

    fit: Fit
    margin: int
    burn_in: int


@dataclass(frozen=True, slots=True)
class Assessment:
    quantities: Quantities
    objection: str | None
    """Why only a lower bound can be given."""
    precision: float | None = None
    """The larger relative half-width of vertices and edges, if there is no objection."""
    reducible: float = 0.0
    """The same without the allowance for one-way edges, which no further step makes smaller."""
    hopeless: bool = False
    """Whether the objection would stand however long the walks went on."""
    basis: Basis | None = None


def assess(known: KnownGraph, steps: Steps, confidence: float, believed: int, floor: Seen) -> Assessment:
    """`believed` is the most vertices that an earlier interval allowed, or 0; `floor` is what was counted."""
    seen = np.array([floor.vertices, floor.edges], float)
    if mostly_one_way(known):
        return replace(_lower_bound(seen, seen, too_one_way(known)), hopeless=True)
    if len(steps.at) < FEWEST_STEPS:
        return _lower_bound(seen, seen, TOO_FEW)
    survey = surveyed(known, steps)
    walks = mixing(survey)
    margin = widened(survey, walks.margin)
    found = fit(survey.evidence(margin.blocks, walks.margin), confidence, margin.excess)
    checked = _checked(survey, walks, found, believed, seen)
    return replace(checked, basis=Basis(found, margin.blocks, walks.margin))


def _checked(survey: Survey, walks: Mixing, found: Fit, believed: int, seen: Floats) -> Assessment:
    known, steps = survey.known, survey.steps
    low, middle, high = np.exp(np.minimum([found.low, found.middle, found.high], 40))
    # A lower bound still carries a best guess, unless next to nothing stands behind it.
    roaming = walks.mixed and len(steps.at) <= 2 * len(survey.visited)
    baseless = found.meetings < (0.1 if roaming else FEWEST_MEETINGS) or high[0] > 100 * low[0]
    counts = seen if baseless else np.maximum(middle[:2], seen)

    if isinstance(steps, PageSteps) and isinstance(known, PagedGraph):
        if objection := PageFaults(known, steps).objection():
            return replace(_lower_bound(counts, seen, objection), hopeless=len(survey.visited) >= ENOUGH_TO_GIVE_UP)
        failed = steps.audited & (steps.edge_ends == 2)
        if (share := audits.unanswered_share(steps.audit_chance, steps.audited, failed)) > audits.MOST_UNANSWERED:
            hopeless = bool(failed.sum() >= audits.FAILURES_TO_GIVE_UP and share > 2 * audits.MOST_UNANSWERED)
            objection = failed_audits(int(failed.sum()), int(steps.audited.sum()))
            return replace(_lower_bound(counts, seen, objection), hopeless=hopeless)
    degrees = known.slots[steps.at]
    gaps = gaps_of(degrees, steps.edge_ends, 1 / degrees)
    if gaps.too_large:
        hopeless = len(survey.visited) >= ENOUGH_TO_GIVE_UP
        return replace(_lower_bound(counts, seen, too_one_way(known)), hopeless=hopeless)
    # Walks that have come to see nearly all of a size that they gave earlier are thorough, not trapped.
    if found.unseen_share < (0.001 if counts[0] <= believed else LEAST_UNSEEN):
        return _lower_bound(counts, seen, ENCLOSED)
    if isinstance(steps, PageSteps) and _share_apart_from_few_hubs(steps) < LEAST_UNSEEN:
        return _lower_bound(counts, seen, AROUND_FEW_HUBS)
    if len(steps.at) < FEWEST_FOR_INTERVAL or found.meetings < FEWEST_MEETINGS:
        return _lower_bound(counts, seen, TOO_FEW)
    if not walks.mixed or (seen > high[:2]).any():
        return _lower_bound(counts, seen, UNMIXED)
    if (high > WIDEST_INTERVAL * low).any():
        return _lower_bound(counts, seen, TOO_FEW)
    vertices, edges = (
        Interval(estimate=round(middle[i]), low=math.floor(low[i]), high=math.ceil(high[i])).at_least(int(seen[i]))
        for i in range(2)
    )
    mean_degree = Interval(
        estimate=round(middle[2], 3), low=math.floor(1e3 * low[2]) / 1e3, high=math.ceil(1e3 * high[2]) / 1e3
    )
    quantities = Quantities(vertices=vertices, edges=edges, mean_degree=mean_degree)
    precision = float(((high - low) / middle)[:2].max() / 2)
    if not gaps.unanswered:
        return Assessment(quantities, None, precision, precision)
    quantities = gaps.allowed_for(quantities)
    return Assessment(quantities, None, _half_width(quantities), precision)


def _share_apart_from_few_hubs(steps: PageSteps) -> float:
    """Of the moves, those that touch none of the most visited vertices.

    Whole lists would name all neighbors of those at once, and show that the walks find nothing else. Single pages keep
    naming new ones, so a hub with its leaves looks like a network in which the walks mix well.
    """
    vertices, firsts, visits = np.unique(steps.at, return_index=True, return_counts=True)
    hubs = vertices[np.lexsort([firsts, -visits])[:FEW_HUBS]]
    apart = steps.moved & ~np.isin(steps.at, hubs) & ~np.isin(steps.tried, hubs)
    return float(apart.sum() / max(1, int(steps.moved.sum())))


def surveyed(known: KnownGraph, steps: Steps) -> Survey:
    return (
        PageSurvey(known, steps)
        if isinstance(steps, PageSteps)
        else (MutualSurvey if known.access.mutual_only else Survey)(known, steps)
    )


def counted(known: KnownGraph) -> Assessment:
    """Of a population that has been read in full."""
    seen, gaps = known.seen(), gaps_counted(known)
    if gaps.too_large:
        counts = np.array([seen.vertices, seen.edges], float)
        return _lower_bound(counts, counts, too_one_way(known))
    quantities = Quantities(
        vertices=Interval.exactly(seen.vertices),
        edges=Interval.exactly(seen.edges),
        mean_degree=Interval.exactly(2 * seen.edges / seen.vertices),
    )
    if gaps.unanswered:
        quantities = gaps.allowed_for(quantities, counted=True)
    return Assessment(quantities, None, _half_width(quantities))


def withdrawn(assessment: Assessment, known: KnownGraph, objection: str) -> Assessment:
    found, seen = assessment.quantities, known.seen()
    assert found.vertices and found.edges
    quantities = Quantities(vertices=found.vertices.withdrawn(seen.vertices), edges=found.edges.withdrawn(seen.edges))
    return Assessment(quantities, objection)


def _half_width(found: Quantities) -> float:
    return max(each.precision for each in (found.vertices, found.edges) if each)


def _lower_bound(counts: Floats, seen: Floats, objection: str) -> Assessment:
    vertices, edges = (Interval(estimate=round(counts[i].item()), low=int(seen[i]), high=None) for i in range(2))
    return Assessment(Quantities(vertices=vertices, edges=edges), objection)
