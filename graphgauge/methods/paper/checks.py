"""Signs that walks were too short for their estimate. No sign can be sure to show: see section 6 of the paper."""

import math

from graphgauge.methods.paper.sample import LATE, Sample
from graphgauge.walks.atlas import Atlas

FEWEST_PAIRS = 4
FEWEST_MEETINGS = 4
FALSE_ALARM = 1e-4
"""The chance that noise alone sets off a check."""
MOST_INFLATION = 5 / 3
"""At the length that the paper asks for, the common start inflates the intersections by at most this factor."""


def thin_evidence(sample: Sample) -> str | None:
    if sample.meetings(LATE) < FEWEST_MEETINGS:
        return "The walks met too seldom, away from their start, to bound the size from above."
    if sample.pairs < FEWEST_PAIRS:
        return f"Fewer than {FEWEST_PAIRS} pairs of walks are too few to show how far the estimate can be off."
    return None


def unmixed(sample: Sample, atlas: Atlas, *, detour: float) -> str | None:
    """For a sample whose evidence is not thin.

    A mixed walk crosses a given edge once in 2m steps on average. `detour` bounds how many times longer it may
    take to do so first, because crossings come in runs.
    """
    whole, late, seen = sample.edges(), sample.edges(LATE), atlas.seen().edges
    if late.value > MOST_INFLATION * whole.value:
        return "The intersections are dominated by the common start, so the walks have not mixed."
    if late.high(FALSE_ALARM) < seen or MOST_INFLATION * whole.value < seen:
        return (
            f"The intersections suggest {whole.value:,.0f} edges, but {seen:,} were seen, so the walks have not mixed."
        )
    edges = max(late.value, seen) / sample.accepted_share
    crossings = sample.pairs * sample.steps / edges
    if not atlas.exhausted and crossings > detour * math.log(edges / FALSE_ALARM):
        return (
            "The walks were long enough to cover a network of the estimated size many times, yet some vertices were "
            "listed and never reached: there is a bottleneck, and more may lie behind it."
        )
    return None
