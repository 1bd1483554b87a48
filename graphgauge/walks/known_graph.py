"""The known part of a graph, as arrays that walks and estimators index directly.

Vertices are dense numbers. The list of a vertex v is ``targets[first[v] : first[v] + degree[v]]``, and a position in
`targets` is an *arc*. A list is *at hand* once its reply has come, and *read* once the method has taken it in. Replies
come in any order, but a method reads them in its own, so that nothing it concludes depends on their timing.

A step along an arc goes like this, for every method:

- the target is not read: name it to the driver and wait;
- the arc is refused (the target is unreadable or does not list us back): stay, and count the step;
- otherwise move.

Staying keeps the walk reversible with stationary weight `degree`, the *listed* degree. The population is the
readable vertices that can be reached from the starts, so estimates must discount the unreadable share of each list.
Arrays may be longer than `size` and are replaced as they grow: look them up again after each batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphgauge.evidence.replies import Need, Part
from graphgauge.evidence.values import Values
from graphgauge.graphs.graph import Graph
from graphgauge.oracles.base import Access, Listing
from graphgauge.schema.findings import Seen, Skipped
from graphgauge.walks.ids import with_room

IntArray = NDArray[np.integer[Any]]


class KnownGraph(ABC):
    starts: list[int]
    size: int
    """Vertex numbers in use. Not the graph's size: no estimate may depend on it, nor on the numbers' order."""
    first: IntArray
    degree: IntArray
    """Listed degree of a read vertex; 0 if unreadable. Only for lists at hand."""
    targets: IntArray
    refused: NDArray[np.bool_]
    """Per arc; meaningful once both ends are at hand."""
    at_hand: NDArray[np.bool_]
    read: NDArray[np.bool_]
    listed: NDArray[np.bool_]
    """The starts, and every vertex in the list of a read vertex of the population."""
    member: NDArray[np.bool_]
    """Read, and in the population."""
    hint: NDArray[np.float32]
    """The degree that a neighbor's list claimed for a vertex, or NaN. It can be wrong."""
    pages: IntArray
    """Requests that a read vertex's list took, retries aside."""
    rank: IntArray
    """Where counts can be looked up: the order in which the lists read first named the vertices."""
    access = Access()
    open_book = False
    """Every list is already in the arrays and no budget binds: a method may walk first and name the
    vertices that it visited afterwards."""

    def __init__(self) -> None:
        self.cost = 0
        """Requests behind the lists read, retries aside. Unlike the requests sent, it is reproducible."""
        self.most_pages = 0
        """Of any one reply that was read."""
        self.reads = 0
        self.skipped = Skipped()
        self.refusals = False
        """Whether any arc between read vertices is refused."""
        self.needs_checks = False
        """Whether any reply that was read looked like a ban, so that a part of the budget goes to ruling that out."""
        self.members = 0
        self.inner_edges = 0
        """Edges between two members."""
        self.volume = 0
        """The members' listed degrees, summed."""
        self.frontier_size = 0
        """Vertices listed and not read."""
        self.replies: dict[Need, Listing] = {}
        """Those of a crawl that are at hand. A whole list's entries are in the arrays; a part's are vertex numbers."""
        self.parts: dict[Part, int] = {}
        """The pages and counts that are read, in that order, each with the number of lists read before it."""
        self.counts: dict[int, float] = {}
        """The stated length of each vertex in those counts, or NaN."""
        self.values = Values()
        self.lookups = 0
        """The parts that are profiles."""
        self._order: IntArray = np.zeros(0, np.int32)

    @abstractmethod
    def name(self, vertex: int) -> str: ...

    @property
    def start(self) -> int:
        return self.starts[0]

    @property
    def order(self) -> IntArray:
        """The read vertices, in the order they were read."""
        return self._order[: self.reads]

    @property
    def opened(self) -> IntArray:
        """The vertices whose lists were read, if only in part, in that order."""
        return self.order

    @property
    def slots(self) -> IntArray:
        """What a walk's visits to a vertex are in proportion to; 0 if it is unreadable."""
        return self.degree

    @property
    def replies_read(self) -> int:
        """In what a walk reads at a time: lists, or pages."""
        return self.reads

    def is_read(self, need: Need) -> bool:
        return bool(self.read[need]) if isinstance(need, int) else need in self.parts

    def list_lengths(self, vertices: IntArray) -> IntArray:
        return self.degree[vertices]

    def replies_to_count(self, vertices: float, edges: float) -> float:
        """What reading all the rest would take, if the population has this size."""
        return max(vertices - self.members, self.frontier_size) * self.reads / self.members

    @property
    def exhausted(self) -> bool:
        """Whether the whole population is read, so that `seen` is its exact size."""
        return self.frontier_size == 0

    @property
    def memory(self) -> int:
        """The bytes that grow with the run, roughly."""
        return 0

    def read_needs(self) -> list[Need]:
        """The keys of `replies` that are read."""
        return [*self.order.tolist(), *self.parts] if self.replies else []

    def neighbors(self, vertex: int) -> IntArray:
        first = self.first[vertex]
        return self.targets[first : first + self.degree[vertex]]

    def arcs(self, vertices: IntArray) -> IntArray:
        """The arcs of these vertices, list after list."""
        degrees = self.degree[vertices].astype(np.int64)
        ends = degrees.cumsum()
        arcs: IntArray = (self.first[vertices] - ends + degrees).repeat(degrees)
        return arcs + np.arange(len(arcs))

    def entries(self, vertices: IntArray) -> IntArray:
        """The targets of `arcs`. Long lists are copied whole, which is several times faster."""
        firsts, degrees = self.first[vertices], self.degree[vertices]
        if degrees.sum() > 100 * len(vertices):
            lists = map(slice, firsts.tolist(), (firsts + degrees).tolist(), strict=True)
            return np.concatenate([self.targets[each] for each in lists])
        parts = np.array_split(vertices, degrees.sum() // 2**18 + 1)  # arcs take more room than their targets
        return np.concatenate([self.targets[self.arcs(part)] for part in parts])

    def frontier(self) -> IntArray:
        """The listed, unread vertices, in the order that the lists read first name them."""
        named = self.targets[self.arcs(self.order[self.member[self.order]])]
        named = named[~self.read[named]]
        unread: IntArray = named[np.sort(np.unique(named, return_index=True)[1])]
        return unread

    def seen(self) -> Seen:
        if self.refusals:  # an unread neighbor may be outside the population too, so it is no floor
            return Seen(vertices=self.members, edges=self.inner_edges)
        return Seen(vertices=self.members + self.frontier_size, edges=self.volume - self.inner_edges)

    def _note_starts(self, starts: list[int]) -> None:
        self.starts, self.frontier_size = starts, len(starts)
        self.listed[starts] = True

    def _note_read(self, vertices: Sequence[int] | IntArray) -> None:
        self._order = with_room(self._order, self.reads + len(vertices))
        self._order[self.reads : self.reads + len(vertices)] = vertices
        self.reads += len(vertices)
        self.frontier_size -= int(np.count_nonzero(self.listed[vertices]))
        self.read[vertices] = True

    def _note_members(self, vertices: IntArray) -> IntArray:
        """Count these read vertices in, and return the read vertices that they join to the population."""
        arcs = self.arcs(vertices)
        named = self.targets[arcs].astype(np.intp)
        joined = named[self.read[named] & ~self.refused[arcs]]
        to_earlier = np.count_nonzero(self.member[joined])
        self.member[vertices] = self.listed[vertices] = True
        inside = self.member[joined]
        self.inner_edges += int(to_earlier + np.count_nonzero(inside)) // 2
        self.members += len(vertices)
        self.volume += len(arcs)
        new = named[~self.listed[named]]
        self.listed[new] = True
        new = new[~self.read[new]]
        self.frontier_size += len(new) if len(vertices) == 1 else len(np.unique(new))
        outside: IntArray = joined[~inside]
        return outside


class LocalGraph(KnownGraph):
    """Shares a local graph's arrays; reading a list only marks it."""

    def __init__(self, graph: Graph, *starts: int, open_book: bool = False) -> None:
        super().__init__()
        self._graph = graph
        self.size, self.open_book = graph.vertices, open_book
        self.first, self.degree, self.targets = graph.offsets, np.diff(graph.offsets), graph.targets
        self.refused = np.zeros(len(graph.targets), np.bool_)
        self.read, self.listed, self.member = np.zeros((3, self.size), np.bool_)
        self.hint = np.broadcast_to(np.float32("nan"), self.size)
        self.pages = np.broadcast_to(np.int32(1), self.size)
        self.at_hand = np.broadcast_to(np.True_, self.size)
        self._note_starts(list(starts))

    def name(self, vertex: int) -> str:
        return self._graph.name(vertex)

    def enter(self, vertices: Sequence[int] | IntArray) -> None:
        """Read distinct unread vertices that walks from the start have reached."""
        batch = np.asarray(vertices, np.intp)
        self.cost += int(self.pages[batch].sum())
        self._note_read(batch)
        self._note_members(batch)


def first_places(vertices: IntArray, size: int) -> NDArray[np.bool_]:
    """True where a vertex first appears."""
    lateness = np.arange(len(vertices), 0, -1, dtype=np.int32)
    earliest = np.zeros(size, np.int32)
    np.maximum.at(earliest, vertices, lateness)
    first: NDArray[np.bool_] = earliest[vertices] == lateness
    return first
