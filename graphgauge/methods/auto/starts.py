"""Whether the walks from several starts tell of one network.

Walks that are trapped in one community look just like walks that have seen the whole network. Walks from a start
outside that community show the difference: they do not meet the others, or their own estimate is far from
the joint one.
"""

import numpy as np
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from graphgauge.methods.auto.assessment import Assessment, assess, withdrawn
from graphgauge.schema.findings import FromOneStart, Interval, Seen, Starts
from graphgauge.walks.known_graph import IntArray, KnownGraph
from graphgauge.walks.nonbacktracking import Steps
from graphgauge.walks.team import Team

NOT_MET = (
    "The walks from different starts have not met, so the starts may lie in separate parts, and there may be more "
    "such parts."
)
DISAGREE = (
    "The walks from different starts disagree: they seem to stay in parts of the network that are joined by few edges."
)
LEAST_CROSSING = 0.6
"""Walks from different starts must meet at least this often, against what one well-mixed network would give."""


def compared(
    known: KnownGraph, team: Team, joint: Assessment, confidence: float, believed: int
) -> tuple[Assessment, Starts]:
    """The joint assessment, withdrawn unless the starts agree; and what each start gives alone."""
    if known.exhausted:
        return _counted(known, joint)
    walks = [team.taken(start) for start in known.starts]
    visited = [np.unique(steps.at) for steps in walks]
    listed = [np.unique(steps.listings(known)[0]) for steps in walks]
    # Each start's own interval is wide, and made wider so that chance alone seldom parts one of several.
    level = 1 - (1 - confidence) / len(walks)
    each = []
    for start, steps, vertices in zip(known.starts, walks, visited, strict=True):
        floor = Seen(vertices=max(1, len(vertices)), edges=max(0, len(vertices) - 1))
        own = assess(known, steps, level, believed, floor).quantities
        assert own.vertices and own.edges
        each.append(FromOneStart(start=known.name(start), vertices=own.vertices, edges=own.edges))
    met = _all_joined(np.array([[np.isin(one, other).any() for other in listed] for one in visited]))
    found = joint.quantities
    apart = any(_apart(own.vertices, found.vertices) or _apart(own.edges, found.edges) for own in each)
    conflict = apart or not _cross_freely(known, walks, visited, found.edges)
    starts = Starts(met=met, agree=met and not conflict and not joint.objection, each=each)
    if (met and not conflict) or joint.hopeless:
        return joint, starts
    return withdrawn(joint, known, DISAGREE if met else NOT_MET), starts


def _counted(known: KnownGraph, joint: Assessment) -> tuple[Assessment, Starts]:
    members = known.order[known.member[known.order]]
    arcs = known.arcs(members)
    ends = np.array([np.repeat(members, known.degree[members]), known.targets[arcs]])
    ends = ends[:, known.member[ends[1]] & ~(known.refused[arcs] & known.access.mutual_only)]
    _, component = connected_components(coo_array((np.ones(ends.shape[1]), ends), (known.size,) * 2), directed=False)
    met = len(set(component[known.starts].tolist())) == 1
    pairs = np.unique(np.sort(ends, axis=0), axis=1)
    each = [
        FromOneStart(
            start=known.name(start),
            vertices=Interval.exactly(int(np.sum(component[members] == component[start]))),
            edges=Interval.exactly(int(np.sum(component[pairs[0]] == component[start]))),
        )
        for start in known.starts
    ]
    return joint if met else withdrawn(joint, known, NOT_MET), Starts(met=met, agree=met, each=each)


def _cross_freely(known: KnownGraph, steps: list[Steps], visited: list[IntArray], edges: Interval | None) -> bool:
    """A step lands among the other starts' visited vertices with chance (their degrees) / 2m, if the walks mix."""
    if not edges or edges.figure == edges.low:  # nothing to hold the meetings against
        return True
    for place, own in enumerate(steps):
        others = np.unique(np.concatenate(visited[:place] + visited[place + 1 :]))
        # Through the lists, a step counts by the share of its vertex's entries that the others visited.
        entries, shares = own.listings(known)
        landed = np.isin(entries, others) @ shares
        expected = own.ends.sum() * own.moved.sum() / max(1, len(own.at)) * known.slots[others].sum()
        expected /= 2 * (edges.high or edges.figure)
        if landed < LEAST_CROSSING * expected - 2 * np.sqrt(expected):
            return False
    return True


def _apart(own: Interval, joint: Interval | None) -> bool:
    return bool(joint and joint.high and own.high and (own.high < joint.low or joint.high < own.low))


def _all_joined(met: NDArray[np.bool_]) -> bool:
    return bool(np.linalg.matrix_power(met | met.T | np.eye(len(met), dtype=bool), len(met)).all())
