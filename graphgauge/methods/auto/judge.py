"""Whether the walks so far can be believed, and what they say."""

from dataclasses import dataclass

import numpy as np

from graphgauge.methods.auto.evidence import Survey
from graphgauge.methods.auto.fit import fit
from graphgauge.result import Interval, Quantities
from graphgauge.walks.atlas import Atlas
from graphgauge.walks.nonbacktracking import Steps

FEWEST_STEPS = 64

TOO_FEW = "The walks have met too seldom to bound the size from above. Allow more requests."
UNMIXED = (
    "The walks have not mixed: they keep to their own parts of the network, so it may be much larger than it looks."
)
ENCLOSED = (
    "The walks have stopped finding new vertices. Either few are left or the walks are trapped in one tight "
    "community; only reading every listed vertex can tell."
)


@dataclass(frozen=True, slots=True)
class Judgement:
    quantities: Quantities
    doubts: list[str]
    """Why only a lower bound can be given; empty if the intervals can be believed."""
    precision: float | None = None
    """The larger relative half-width of vertices and edges."""


def judge(atlas: Atlas, steps: Steps, confidence: float) -> Judgement:
    from scipy.special import stdtrit

    seen = atlas.seen()
    floors = (seen.vertices, seen.edges)
    if len(steps.at) < FEWEST_STEPS:
        vertices, edges = (Interval(estimate=floor, low=floor, high=None) for floor in floors)
        return Judgement(Quantities(vertices=vertices, edges=edges), [TOO_FEW])
    survey = Survey(atlas, steps)
    found, wide = fit(survey.evidence(1, 1)), fit(survey.evidence(10, 1))
    reach = stdtrit(found.freedom, (1 + confidence) / 2) * found.errors
    low, middle, high = np.exp(found.logs + np.outer([-1, 0, 1], np.minimum(reach, 10)))
    doubts = []
    if found.unseen_share < 0.05:
        doubts.append(ENCLOSED)
    elif reach.max() > 0.7:
        doubts.append(TOO_FEW)
    elif (wide.logs - found.logs > reach)[:2].any() or len(steps.at) > 4 * len(survey.visited):
        doubts.append(UNMIXED)
    vertices, edges = (
        Interval(
            estimate=round(middle[i]), low=0 if doubts else int(low[i]), high=None if doubts else int(high[i]) + 1
        ).at_least(floor)
        for i, floor in enumerate(floors)
    )
    if doubts:
        return Judgement(Quantities(vertices=vertices, edges=edges), doubts)
    mean_degree = Interval(estimate=round(middle[2], 4), low=round(low[2], 4), high=round(high[2], 4))
    precision = float(np.sinh(reach[:2].max()))
    return Judgement(Quantities(vertices=vertices, edges=edges, mean_degree=mean_degree), [], precision)
