"""Looking for a part of the network that hangs by a few edges, which walks seldom cross.

It would not change the overlap, but it adds to m, and so can make the mixing time a thousand times longer. It shows
only once the far end of a bridge is read. The lists behind that then keep apart from the others, so whatever keeps
apart is followed until it joins the rest, is read out, or proves large.

A small network is also combed for such far ends. Once much of a community is read, its unread vertices are named by
many lists, and the far end of a bridge by one. So the least named are read first.
"""

import math
from typing import Self

import numpy as np
from pydantic import BaseModel

from graphgauge.methods.mixing.branches import Branch, keeping_apart
from graphgauge.schema.findings import Interval
from graphgauge.walks.known_graph import IntArray, KnownGraph

COMBED_SHARE, MOST_COMBED = 0.5, 8_000
"""Of the readable lists, with those that were read before."""
LEAST_COMBED = 0.25
"""Of that number, read anew however many were read before: walks seldom reach the least named."""
LARGEST_COMBED = 20_000
"""Vertices. On a larger network `MOST_COMBED` lists are too small a share to make a far end stand out."""
BATCH = 192
GLANCES, ROUNDS = 0.06, 3
"""Of the lists read: what is spent on branches that may keep apart by chance, and in how many turns."""
STRIKING = 20
"""A branch that lacks so many links is followed even after that."""
GROWTH = 2
"""New lists in a turn, for each that a branch has."""
LARGE, FEWEST_LISTS = 0.15, 400
"""A branch that still keeps apart with this share of the lists read, and so many, is behind a bridge."""
MISSED_CROSSINGS = 2
"""A run reads k lists, each at the end of an edge. If a share b of the edges are bridges, it crosses none with chance
about e^(−bk). But its draws are not independent, and a late crossing can go unnoticed: so only k / this count."""


class Search(BaseModel):
    """One search. Its limits are in lists read, but for `large`, which is in the lists of one branch."""

    comb_until: int
    glance_until: int
    glance: int
    large: int
    least_edges: float
    """A hidden part with fewer would hardly change the time."""
    most_vertices: float
    reads: int
    members: int
    """These two as they were when it began."""
    found: bool = False

    @classmethod
    def begun(cls, known: KnownGraph, searched: int, vertices: Interval, least_edges: float) -> Self:
        reads, combed = known.reads, 0
        if not searched and vertices.low <= LARGEST_COMBED:
            lists = min(int(COMBED_SHARE * vertices.figure), MOST_COMBED) * reads // known.members
            combed = max(lists, reads + int(LEAST_COMBED * lists))
        glances = math.ceil(GLANCES * (reads - searched))
        return cls(
            comb_until=combed,
            glance_until=max(reads, combed) + glances,
            glance=math.ceil(glances / ROUNDS),
            large=max(int(LARGE * reads), FEWEST_LISTS),
            least_edges=least_edges,
            most_vertices=vertices.high or vertices.figure,
            reads=reads,
            members=known.members,
        )

    def next_batch(self, known: KnownGraph) -> list[int]:
        """Empty once the search is over."""
        branches = keeping_apart(known, self.glance)
        self.found = any(each.lists >= self.large and each.edges >= self.least_edges for each in branches)
        self.found |= self._names_too_many(known)
        if self.found:
            return []
        least = STRIKING if known.reads >= self.glance_until or known.reads < self.comb_until else 0
        batch: list[int] = []
        for branch in branches:
            if branch.lists < self.large and branch.missing_links > least and len(batch) < self.glance:
                batch += self._further(branch)
        return batch or (_least_named(known) if known.reads < self.comb_until else [])

    def _names_too_many(self, known: KnownGraph) -> bool:
        """A comb that crosses several bridges makes branches that link to one another, so that none keeps apart.

        They name more vertices than the network was thought to have. Of those, as many count as were readable among
        the least named.
        """
        if not self.comb_until or known.reads - self.reads < BATCH:
            return False
        readable = min(1, (known.members - self.members) / (known.reads - self.reads))
        return known.members + readable * known.frontier_size > self.most_vertices

    def _further(self, branch: Branch) -> list[int]:
        count = min(GROWTH * branch.lists, self.large - branch.lists, len(branch.unread))
        further: list[int] = branch.unread[::-1][np.arange(count) * len(branch.unread) // count].tolist()
        return further


def bridges_ruled_out(lists: int, confidence: float) -> float:
    """The share of edge ends from which a way out would have been found, by a search over so many lists."""
    return min(1, -math.log(1 - confidence) * MISSED_CROSSINGS / lists)


def _least_named(known: KnownGraph) -> list[int]:
    named = known.targets[known.arcs(known.order[known.member[known.order]])]
    named = named[~known.read[named]]
    times = np.minimum(np.bincount(named)[named], 255).astype(np.uint8)
    ranked: IntArray = named[np.argsort(times, kind="stable")[: 8 * BATCH]]
    return list(dict.fromkeys(ranked.tolist()))[:BATCH]
