"""The lists over which probability is spread exactly, numbered in the order that they were added."""

import numpy as np
from numpy.typing import NDArray

from graphgauge.methods.mixing.kernel import Masses, spread
from graphgauge.walks.ids import with_room
from graphgauge.walks.known_graph import IntArray, KnownGraph


class Region:
    """An arc is *open* until it is known to lead into the region, or to be refused."""

    def __init__(self, known: KnownGraph, vertices: IntArray) -> None:
        self._known = known
        self._places: IntArray = np.zeros(0, np.int32)
        """Per vertex of the known graph, its place here plus one; outside, -1 if its list may be looked at, or 0."""
        self._shut = np.zeros(0, np.bool_)
        """Per arc of the known graph, whether it is known to be refused."""
        self._tails: IntArray = np.zeros(0, np.int32)
        self._heads: IntArray = np.zeros(0, np.int32)
        self._arcs = 0
        self.vertices: IntArray = np.zeros(0, np.int64)
        self.degree: Masses = np.zeros(0, np.float32)
        self.open: Masses = np.zeros(0, np.float32)
        self.shut: Masses = np.zeros(0, np.float32)
        self._note_read(vertices)
        self.add(vertices[known.degree[vertices] > 0])

    def __len__(self) -> int:
        return len(self.vertices)

    def place(self, vertices: IntArray) -> IntArray:
        """Negative outside."""
        self._places = with_room(self._places, self._known.size)
        places: IntArray = self._places[vertices] - 1
        return places

    def add(self, vertices: IntArray) -> tuple[IntArray, IntArray]:
        """Take in distinct readable vertices. Gives the edges from them to the earlier ones, as places."""
        known, before = self._known, len(self)
        self.place(vertices)
        self._places[vertices] = before + 1 + np.arange(len(vertices))
        arcs, degrees = known.arcs(vertices), known.degree[vertices]
        tails, heads = np.repeat(before + np.arange(len(vertices)), degrees), self.place(known.targets[arcs])
        crossed = (heads >= 0) & ~known.refused[arcs]
        shut = (heads != -1) & known.refused[arcs]
        arcs, origins, tails, heads = arcs[shut], tails[shut], tails[crossed], heads[crossed]
        back = heads < before
        new, old = tails[back], heads[back]
        tails, heads = np.concatenate([tails, old]), np.concatenate([heads, new])

        self.vertices = np.concatenate([self.vertices, vertices])
        self.degree = np.concatenate([self.degree, degrees], dtype=np.float32)
        self.open = np.concatenate([self.open, degrees], dtype=np.float32)
        self.open -= np.bincount(tails, minlength=len(self))
        self.shut = np.concatenate([self.shut, np.zeros(len(vertices), np.float32)])
        self.refuse(origins, arcs)
        begin, self._arcs = self._arcs, self._arcs + len(tails)
        self._tails, self._heads = with_room(self._tails, self._arcs), with_room(self._heads, self._arcs)
        self._tails[begin : self._arcs], self._heads[begin : self._arcs] = tails, heads
        return new.astype(np.int32), old

    def refuse(self, places: IntArray, arcs: IntArray) -> None:
        """Take in that these open arcs, from these places, are refused. An arc may be given twice."""
        self._shut = with_room(self._shut, len(self._known.targets))
        self._shut[arcs] = True
        self._note_read(self._known.targets[arcs])
        distinct = places[np.unique(arcs, return_index=True)[1]]
        np.add.at(self.shut, distinct, 1)
        np.subtract.at(self.open, distinct, 1)

    def _note_read(self, vertices: IntArray) -> None:
        outside = vertices[self.place(vertices) < 0]
        self._places[outside] = -1

    def spread(self, per_arc: Masses, onto: Masses) -> None:
        """Along the arcs that lead into the region."""
        spread(self._tails[: self._arcs], self._heads[: self._arcs], per_arc, onto)

    def open_arcs(self, places: IntArray, shares: NDArray[np.float64]) -> IntArray:
        """For each place, the arc that lies this share of the way through its open arcs."""
        distinct, which = np.unique(places, return_inverse=True)
        arcs = self._known.arcs(self.vertices[distinct])
        arcs = arcs[((self.place(self._known.targets[arcs]) < 0) | self._known.refused[arcs]) & ~self._shut[arcs]]
        counts = self.open[distinct].astype(np.int64)
        within = np.minimum((shares * counts[which]).astype(np.int64), counts[which] - 1)
        picked: IntArray = arcs[(counts.cumsum() - counts)[which] + within]
        return picked
