"""A simple undirected graph held in memory as compressed sparse rows."""

import struct
import unicodedata
from collections import Counter
from collections.abc import Iterable
from copy import copy
from functools import cached_property
from itertools import batched, chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from graphgauge.errors import InputError
from graphgauge.schema.choices import Direction

MAX_VERTICES = 2**31 - 1

_BATCH = 2**16
_MAGIC = b"ggraph"
_VERSION, _VERSION_WITH_TABLE = 1, 2
# Magic, version, vertices, arcs, bytes of names. The arrays follow, little-endian, then the names and any table.
_HEADER = struct.Struct("<6sHqqq")


class Names:
    """Vertex ids in one buffer: a million names cost their bytes, not a million objects."""

    # UTF-8 never contains this byte, so any name can be stored without escaping.
    TERMINATOR = b"\xff"

    def __init__(self, packed: bytes) -> None:
        """`packed` is each name in UTF-8, followed by `TERMINATOR`."""
        self.packed = packed
        self._ends = np.flatnonzero(np.frombuffer(packed, np.uint8) == self.TERMINATOR[0])

    @classmethod
    def of(cls, names: Iterable[str]) -> Names:
        """Pack `names`, which must all differ."""
        listed = list(names)
        if len(set(listed)) < len(listed):
            repeated = Counter(listed).most_common(1)[0][0]
            raise InputError(f"Two vertices are both named {repeated!r} when written as text. Rename one of them.")
        return cls.pack(listed)

    @classmethod
    def pack(cls, names: Iterable[str]) -> Names:
        """Pack names that are already known to differ."""
        batches = batched(names, _BATCH, strict=False)
        return cls(b"".join(cls.TERMINATOR.join([*map(_encode, batch), b""]) for batch in batches))

    def __len__(self) -> int:
        return len(self._ends)

    def name(self, number: int) -> str:
        start = self._ends[number - 1] + 1 if number else 0
        return self.packed[start : self._ends[number]].decode(errors="surrogatepass")

    def number(self, name: str) -> int:
        # Files are read with each accent joined to its letter; a keyboard may send it apart.
        for spelling in (name, unicodedata.normalize("NFC", name)):
            if (number := self._numbers.get(_encode(spelling))) is not None:
                return number
        raise KeyError(name)

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        return dict(zip(self.packed.split(self.TERMINATOR), range(len(self)), strict=False))


class Graph:
    """An immutable graph with no loops and no repeated edges.

    Vertices are numbered from 0. The neighbors of `v`, in rising order, are
    `targets[offsets[v]:offsets[v + 1]]`, and every edge is listed from both ends.
    A graph built without names calls each vertex by its number.
    """

    def __init__(self, offsets: NDArray[np.int64], targets: NDArray[np.int32], names: Names | None = None) -> None:
        """Take over arrays that already have the form above; `from_edges` makes them."""
        offsets.flags.writeable = targets.flags.writeable = False
        self._offsets = offsets
        self._targets = targets
        self._names = names
        self.table = b""
        """Its vertices' attributes, as `files.vertices` packs them."""

    def with_table(self, table: bytes) -> Graph:
        graph = copy(self)
        graph.table = table
        return graph

    @property
    def offsets(self) -> NDArray[np.int64]:
        return self._offsets

    @property
    def targets(self) -> NDArray[np.int32]:
        return self._targets

    @property
    def vertices(self) -> int:
        return len(self._offsets) - 1

    @property
    def edges(self) -> int:
        return len(self._targets) // 2

    @property
    def components(self) -> int:
        """How many connected components there are, isolated vertices included."""
        return len(self._components[1])

    def __repr__(self) -> str:
        return f"Graph(vertices={self.vertices}, edges={self.edges})"

    def neighbors(self, number: int) -> NDArray[np.int32]:
        return self._targets[self._offsets[number] : self._offsets[number + 1]]

    def name(self, number: int) -> str:
        """The id that vertex `number` had in the input."""
        if not 0 <= number < self.vertices:
            raise IndexError(f"no vertex number {number} in {self}")
        return str(number) if self._names is None else self._names.name(number)

    def number(self, name: str) -> int:
        """The number of the vertex with this id; KeyError if there is none."""
        if self._names is not None:
            return self._names.number(name)
        if name.isdecimal() and len(name) <= len(str(MAX_VERTICES)):
            number = int(name)
            if number < self.vertices and str(number) == name:
                return number
        raise KeyError(name)

    def component(self, number: int) -> tuple[int, int]:
        """The vertices and edges of the component that holds vertex `number`."""
        labels, vertices, edges = self._components
        return int(vertices[labels[number]]), int(edges[labels[number]])

    def largest_component_start(self) -> int:
        """The best-connected vertex of the component with most vertices, then most edges.

        Ties go to the lowest number, so the choice never depends on a name.
        """
        if not self.vertices:
            raise InputError("The graph has no vertices.")
        labels, vertices, edges = self._components
        largest = vertices == vertices.max()
        largest &= edges == edges[largest].max()
        return int(np.argmax(np.where(largest[labels], np.diff(self._offsets), -1)))

    @cached_property
    def _components(self) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.int64]]:
        """Each vertex's component, and each component's vertices and edges."""
        index_type = np.int32 if len(self._targets) <= MAX_VERTICES else np.int64
        weights = np.broadcast_to(1.0, len(self._targets))
        matrix = csr_array(
            (weights, self._targets, self._offsets.astype(index_type)),
            shape=(self.vertices, self.vertices),
        )
        # On a symmetric matrix the strong components are the components, and need no transpose.
        _, labels = connected_components(matrix, connection="strong")
        arcs = np.bincount(labels, weights=np.diff(self._offsets))
        return labels, np.bincount(labels), arcs.astype(np.int64) // 2

    @classmethod
    def from_edges(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        names: Iterable[str] | Names | None = None,
        *,
        vertices: int | None = None,
        direction: Direction = "either",
    ) -> Graph:
        """Join `sources[i]` to `targets[i]`, dropping loops and repeats.

        There is one vertex for each name; without names there are `vertices` of them, by default
        just enough for the highest number. With `direction="mutual"` a pair is an edge only if
        it is listed both ways.
        """
        if direction not in ("either", "mutual"):
            raise InputError(f"direction must be 'either' or 'mutual', not {direction!r}.")
        tails, heads = _vertex_numbers(sources), _vertex_numbers(targets)
        if len(tails) != len(heads):
            raise InputError(f"There are {len(tails)} sources but {len(heads)} targets.")
        table = names if names is None or isinstance(names, Names) else Names.of(names)
        needed = int(max(tails.max(), heads.max())) + 1 if len(tails) else 0
        if table is not None:
            vertices = len(table)
        elif vertices is None:
            vertices = needed
        if needed > vertices:
            raise InputError(f"An edge uses number {needed - 1}, but there are {vertices} vertices.")
        if vertices > MAX_VERTICES:
            raise InputError(f"A graph in memory can have at most {MAX_VERTICES:,} vertices.")

        arcs = _symmetric_arcs(tails, heads, direction)
        offsets = np.searchsorted(arcs, np.arange(vertices + 1, dtype=np.int64) << 32)
        return cls(offsets.astype(np.int64, copy=False), arcs.astype(np.int32), table)

    @classmethod
    def from_networkx(cls, graph: Any, *, direction: Direction = "either") -> Graph:
        """Copy any networkx graph. Vertices keep their order and are named by `str()`."""
        numbers = {node: number for number, node in enumerate(graph)}
        lists = dict(graph.adjacency())
        heads = np.fromiter(map(numbers.__getitem__, chain.from_iterable(lists.values())), np.int32)
        tails = np.repeat(
            np.fromiter(map(numbers.__getitem__, lists), np.int32),
            np.fromiter(map(len, lists.values()), np.int64),
        )
        return cls.from_edges(tails, heads, map(str, numbers), direction=direction)

    @classmethod
    def from_sparse(cls, matrix: Any, *, direction: Direction = "either") -> Graph:
        """Read a square scipy sparse matrix, in which every nonzero entry is an arc."""
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"An adjacency matrix must be square; this one is {matrix.shape}.")
        rows, columns = matrix.nonzero()
        return cls.from_edges(rows, columns, vertices=matrix.shape[0], direction=direction)

    def to_bytes(self) -> bytes:
        """The graph as a versioned header and plain arrays."""
        packed = b"" if self._names is None else self._names.packed
        version = _VERSION_WITH_TABLE if self.table else _VERSION
        header = _HEADER.pack(_MAGIC, version, self.vertices, len(self._targets), len(packed))
        offsets = np.ascontiguousarray(self._offsets, "<i8")
        targets = np.ascontiguousarray(self._targets, "<i4")
        return b"".join([header, offsets.data, targets.data, packed, self.table])

    @classmethod
    def from_bytes(cls, data: bytes) -> Graph:
        """Open what `to_bytes` wrote. The arrays are views of `data`, not copies."""
        if len(data) < _HEADER.size or not data.startswith(_MAGIC):
            raise InputError("This is not a stored graph.")
        _, version, vertices, arcs, name_bytes = _HEADER.unpack_from(data)
        if version not in (_VERSION, _VERSION_WITH_TABLE):
            raise InputError(f"The stored graph has format version {version}. Upgrade graphgauge to open it.")
        targets_at = _HEADER.size + 8 * (vertices + 1)
        names_at = targets_at + 4 * arcs
        table_at = names_at + name_bytes
        if min(vertices, arcs, name_bytes, len(data) - table_at) < 0 or (table_at == len(data)) != (
            version == _VERSION
        ):
            raise InputError("The stored graph is cut short or damaged. Upload it again.")
        return cls(
            np.frombuffer(data, "<i8", vertices + 1, _HEADER.size),
            np.frombuffer(data, "<i4", arcs, targets_at),
            Names(data[names_at:table_at]) if name_bytes else None,
        ).with_table(data[table_at:])


def _encode(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def _vertex_numbers(values: ArrayLike) -> NDArray[np.integer[Any]]:
    numbers = np.asarray(values)
    if not numbers.size:
        return np.empty(0, np.int32)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or numbers.min() < 0:
        raise InputError("Vertex numbers must be a flat array of integers, none of them negative.")
    return numbers


def _symmetric_arcs(
    tails: NDArray[np.integer[Any]], heads: NDArray[np.integer[Any]], direction: Direction
) -> NDArray[np.int64]:
    """Both arcs of every edge as `tail << 32 | head`, sorted, each once."""
    arcs = np.empty(2 * len(tails), np.int64)
    forward, backward = np.split(arcs, 2)
    for half, first, second in ((forward, tails, heads), (backward, heads, tails)):
        half[:] = first
        half <<= 32
        np.bitwise_or(half, second, out=half, dtype=np.int64, casting="unsafe")
        half[first == second] = -1  # loops sort to the front, where they are cut off
    if direction == "either":
        arcs = sorted_distinct(arcs)
    else:
        arcs = np.intersect1d(sorted_distinct(forward), sorted_distinct(backward), assume_unique=True)
    return arcs[np.searchsorted(arcs, 0) :]


def sorted_distinct(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """Like `np.unique`, but within the memory of `values`, which it overwrites."""
    values.sort()
    fresh = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=fresh[1:])
    kept = 0
    for start in range(0, len(values), _BATCH):
        piece = values[start : start + _BATCH][fresh[start : start + _BATCH]]
        values[kept : kept + len(piece)] = piece
        kept += len(piece)
    return values[:kept]
