"""What edges that are listed from one end only say about vertices and edges that no list shows.

Such an edge is counted. But a source that drops entries (a capped list, pages whose order shifts, an edge hidden at one
end, lists read on different days) also drops some edges at both ends, and some vertices from every list that should
name them. If a vertex is left out of each neighbor's list with chance q, one of degree d is named nowhere with chance
q^d. So each vertex of degree d that was found stands for q^d / (1 - q^d) that were not.

Lists are not cut at random, so that figure is added to the estimate once and to the upper end twice. Where it is
large, nothing bounds the size from above.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from graphgauge.schema.findings import Interval, Quantities
from graphgauge.walks.known_graph import IntArray, KnownGraph

MOST_UNLISTED, MOST_UNANSWERED = 0.08, 0.35
"""Shares of the vertices, and of a vertex's entries, past which only a lower bound is given."""
DROPPED_TOGETHER = 0.25
"""For the upper end, the least chance that an edge which one end drops is dropped by the other too. Where pages shift,
the same few entries, those at a page's edge, are at risk at both ends."""
NEGLIGIBLE = 0.02
"""The share of one-way edges that a method which does not count them can bear."""

_CAUSES = (
    "The source may cap long lists, shift their order between pages, hide edges at one end or have changed meanwhile"
)
_REMEDY = (
    "For a directed network give both the out-list and the in-list, and check that paging begins with each list's "
    "first entry and reaches its last."
)


@dataclass(frozen=True, slots=True)
class Gaps:
    unanswered: float = 0.0
    """q: of a vertex's entries, on average, those whose own list lacks the vertex."""
    unlisted: float = 0.0
    """The vertices that no list names, as a share of those found."""

    @property
    def too_large(self) -> bool:
        return self.unlisted > MOST_UNLISTED or self.unanswered > MOST_UNANSWERED

    def allowed_for(self, found: Quantities, *, counted: bool = False) -> Quantities:
        """If the figures were `counted`, chance alone moves the few that are missing, and is allowed for too."""
        assert found.vertices and found.edges and found.mean_degree
        vertices = self.unlisted * found.vertices.figure
        edges, most_edges = (
            vertices + self.unanswered * chance * found.edges.figure
            for chance in (self.unanswered, max(self.unanswered, DROPPED_TOGETHER))
        )
        mean = found.mean_degree
        return Quantities(
            vertices=_raised(found.vertices, vertices, vertices, counted),
            edges=_raised(found.edges, edges, most_edges, counted),
            mean_degree=Interval(
                estimate=round(mean.figure * (1 + edges / found.edges.figure) / (1 + self.unlisted), 3),
                low=math.floor(1e3 * mean.low / (1 + 2 * self.unlisted)) / 1e3,
                high=math.ceil(1e3 * (mean.high or 0) * (1 + 2 * most_edges / found.edges.figure)) / 1e3,
            ),
        )


def gaps_of(degrees: IntArray, edge_ends: IntArray, weights: NDArray[np.float64]) -> Gaps:
    """From entries of lists, each with its list's length, weighted so that every vertex counts alike.

    An entry stands for 1 end of an edge, or for 2 if the edge is one-way, or for none if it cannot be read.
    """
    # A vertex of degree 1 is found only if its one neighbor lists it, so it shows the share only if no other does.
    telling = weights * (degrees > 1) if ((degrees > 1) & (edge_ends == 2)).any() else weights
    if not (unanswered := float(telling @ (edge_ends == 2))):
        return Gaps()
    share = min(unanswered / float(telling @ (edge_ends > 0)), 0.99)
    return Gaps(share, float(weights @ (share**degrees / (1 - share**degrees)) / weights.sum()))


def gaps_counted(known: KnownGraph) -> Gaps:
    """Of a population that has been read in full."""
    if not known.skipped.one_way_edges:
        return Gaps()
    members = known.order[known.member[known.order]]
    arcs, degrees = known.arcs(members), known.degree[members].repeat(known.degree[members])
    return gaps_of(degrees, (known.degree[known.targets[arcs]] > 0) * (1 + known.refused[arcs]), 1 / degrees)


def mostly_one_way(known: KnownGraph) -> bool:
    """Whether the lists read leave no doubt of it. Walks can hardly move on such lists, so they cannot tell."""
    return known.skipped.one_way_edges > 50 + 2 * MOST_UNANSWERED * known.inner_edges


def too_one_way(known: KnownGraph) -> str:
    return f"{_share(known)}, so any number of vertices may be in no list. {_CAUSES}. {_REMEDY}"


def failed_audits(failed: int, audits: int) -> str:
    return (
        f"Of {audits:,} edges that were looked up in the other end's long list, {failed:,} are one-way, which a walk "
        f"that reads single pages cannot allow for. {_CAUSES}. {_REMEDY}"
    )


def allowed_for_one_way(known: KnownGraph) -> str:
    return f"{_share(known)}. They are counted, and the intervals allow for what no list shows. {_CAUSES}."


def _share(known: KnownGraph) -> str:
    one_way, edges = known.skipped.one_way_edges, known.inner_edges
    if not one_way:  # they were met on pages of lists that are not read whole
        return "Some of the edges that the walks tried are one-way, listed from one end only"
    return f"{one_way:,} of the {edges:,} edges between the vertices read are one-way, listed from one end only"


def _raised(found: Interval, missing: float, most: float, counted: bool) -> Interval:
    by_chance = 3 * math.sqrt(most) + 1 if counted else 0
    return Interval(
        estimate=round(found.figure + missing),
        low=found.low,
        high=math.ceil((found.high or 0) + 2 * most + by_chance),
    )
