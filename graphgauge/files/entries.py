"""The edges as a file lists them, and the simple graph that they make."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import Any
from unicodedata import normalize

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.summary import GraphSummary, notes_on
from graphgauge.files.text import line_error
from graphgauge.graphs.graph import Graph, Names
from graphgauge.model import MAX_ID_LENGTH
from graphgauge.schema.choices import Direction


class Entries:
    """What every reader fills. Vertices are numbered by first appearance."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = defaultdict(count().__next__)
        self.ends = array("i")  # source, target, source, target..., with loops and repeats
        self.undirected = False
        self.both_ways = array("i")  # where the file is not `undirected` as a whole, the entries that are
        self.facts: dict[str, Any] = {}  # fields of the summary

    def number(self, line: int, spelling: str) -> int:
        name = normalize("NFC", spelling.strip())  # an accent may be stored with its letter or after it
        if not 0 < len(name) <= MAX_ID_LENGTH:
            fault = f"over {MAX_ID_LENGTH:,} characters long" if name else "empty or missing"
            raise line_error(line, f"an id is {fault}. Correct or remove the line.")
        return self.ids[name]

    def add(self, line: int, vertex: str, neighbors: Iterable[str] = (), *, both_ways: bool = False) -> None:
        source = self.number(line, vertex)
        for neighbor in neighbors:
            if both_ways:
                self.both_ways.append(len(self.ends) // 2)
            self.ends.extend((source, self.number(line, neighbor)))

    @property
    def pairs(self) -> np.ndarray:
        return np.asarray(self.ends).reshape(-1, 2)

    def names(self) -> Iterable[str]:
        return self.ids


def build(entries: Entries, direction: Direction) -> tuple[Graph, GraphSummary]:
    if not entries.ends:
        raise InputError("The file has no edges. Give the one that lists them.")
    pairs, names, first_ids = entries.pairs, Names.pack(entries.names()), [*islice(entries.ids, 10_000)]
    entries.ids.clear()  # the graph needs their memory
    graph = either = Graph.from_edges(pairs[:, 0], pairs[:, 1], names)
    if direction != "either":
        undirected = pairs if entries.undirected else pairs[np.asarray(entries.both_ways)]
        arcs = np.concatenate([pairs, undirected[:, ::-1]])
        graph = Graph.from_edges(arcs[:, 0], arcs[:, 1], names, direction=direction)
        if not graph.edges:
            raise InputError("No edge is listed both ways. If the file is undirected, use direction 'either'.")
    loops, largest = int(np.sum(pairs[:, 0] == pairs[:, 1])), graph.component(graph.largest_component_start())
    summary = GraphSummary(
        vertices=graph.vertices,
        edges=graph.edges,
        components=graph.components,
        component_vertices=largest[0],
        component_edges=largest[1],
        direction=direction,
        loops=loops,
        duplicates=len(pairs) - loops - either.edges,
        one_way=either.edges - graph.edges,
        **entries.facts,
    )
    summary.notes.extend(notes_on(summary, first_ids))
    return graph, summary
