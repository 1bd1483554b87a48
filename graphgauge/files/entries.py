"""The edges as a file lists them, and the simple graph that they make."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice
from typing import Any
from unicodedata import normalize

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.summary import GraphFile, GraphSummary
from graphgauge.files.text import line_error, quote
from graphgauge.graphs.graph import Graph, Names
from graphgauge.model import MAX_ID_LENGTH
from graphgauge.schema.choices import Direction


class Entries:
    def __init__(self) -> None:
        self.ids: dict[str, int] = defaultdict(count().__next__)  # numbered by first appearance
        self.names: Iterable[str] = self.ids
        self.ends = array("i")  # source, target, source, target..., with loops and repeats
        self.undirected, self.both_ways = False, array("i")  # the file as a whole, or else these entries
        self.facts: dict[str, Any] = {}  # fields of the summary

    def number(self, line: int, spelling: str) -> int:
        name = normalize("NFC", spelling.strip())  # an accent may be stored with its letter or after it
        if not 0 < len(name) <= MAX_ID_LENGTH:
            raise line_error(line, f"an id is empty or missing, or over {MAX_ID_LENGTH:,} characters. Correct it.")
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

    def build(self, direction: Direction, facts: dict[str, Any]) -> GraphFile:
        if not self.ends:
            raise InputError("The file has no edges. Give the one that lists them.")
        pairs, names, spelt = self.pairs, Names.pack(self.names), dict[str, str]()
        twins = [name for name in islice(self.ids, 10_000) if spelt.setdefault(name.casefold(), name) != name]
        self.ids.clear()  # the graph needs their memory
        graph = either = Graph.from_edges(pairs[:, 0], pairs[:, 1], names)
        if direction != "either":
            arcs = np.concatenate([pairs, pairs[slice(None) if self.undirected else self.both_ways, ::-1]])
            graph = Graph.from_edges(arcs[:, 0], arcs[:, 1], names, direction=direction)
            if not graph.edges:
                raise InputError("No edge is listed both ways. If the file is undirected, use direction 'either'.")
        loops = int(np.sum(pairs[:, 0] == pairs[:, 1]))
        facts = facts | self.facts | {"vertices": graph.vertices, "edges": graph.edges, "components": graph.components}
        facts["component_vertices"], facts["component_edges"] = graph.component(graph.largest_component_start())
        facts.update(loops=loops, duplicates=len(pairs) - loops - either.edges, one_way=either.edges - graph.edges)
        summary = GraphSummary(direction=direction, **facts)
        ignored, largest = summary.ignored_columns, f"{summary.component_vertices:,} of its {graph.vertices:,} vertices"
        notes = [
            (twins, f"Ids that differ from another only in letter case were kept apart: {quote(*twins)}."),
            (summary.sheet, f"Read the sheet {summary.sheet!r}."),
            (summary.encoding not in (None, "utf-8"), f"Read the text as {summary.encoding}."),
            (summary.header or ignored, f"Read edges from the columns {quote(*summary.columns or [])}."),
            (summary.title_lines, f"Title lines skipped: {summary.title_lines}."),
            (ignored, f"Columns ignored: {quote(*ignored)}."),
            (summary.loops, f"Loops dropped: {summary.loops:,}."),
            (summary.duplicates, f"Repeats of an edge dropped, in either direction: {summary.duplicates:,}."),
            (summary.one_way, f"Edges dropped as listed one way only: {summary.one_way:,}."),
            (summary.components > 1, f"The graph has {graph.components:,} components. The largest holds {largest}."),
        ]
        summary.notes.extend(note for holds, note in notes if holds)
        return GraphFile(graph, summary)
