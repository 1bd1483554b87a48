"""The edges as a file lists them, taken in one by one or a block at once, and the simple graph that they make."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any
from unicodedata import normalize

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.summary import GraphFile, GraphSummary
from graphgauge.files.table import BLANKS, TAIL, Table
from graphgauge.files.text import Line, line_error, quote
from graphgauge.graphs.graph import Graph, Names
from graphgauge.model import MAX_ID_LENGTH
from graphgauge.schema.choices import Direction

_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=8, dtype=np.uint64) | 1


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
        pairs, names = self.pairs, Names.pack(self.names)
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


class Blocks:
    """A dictionary of a million ids waits for memory at each lookup. In this cache before it, the waits overlap."""

    def __init__(self, table: Table, pair: tuple[int, int], entries: Entries) -> None:
        self.table, self.pair, self.entries = table, pair, entries
        size = 8 * min(max(len(cell.encode()) for at in pair for cell in table.column(at)) // 8 + 1, len(_MULTIPLIERS))
        self.known = np.zeros(min(table.file.size, 2**27) // (size + 4) | 1, [("id", f"S{size}"), ("number", np.int32)])

    def add(self, block: Line) -> bool:
        """Add a whole block of lines, unless one of them needs a decision or a message of its own."""
        if (spellings := self._split(block[1])) is None:
            return False
        keys = spellings.astype(self.known.dtype["id"])
        hashes = keys.view(np.uint64).reshape(len(keys), -1) @ _MULTIPLIERS[: keys.itemsize // 8]
        hashes = (hashes ^ hashes >> 32) * _MULTIPLIERS[0] >> 8  # or ids that count up would fall on few slots
        found = self.known.take(slots := (hashes % len(self.known)).view(np.int64))
        missed = np.flatnonzero((found["id"] != spellings) | (np.strings.str_len(spellings) >= keys.itemsize))
        names = [normalize("NFC", spelling.decode().strip()) for spelling in spellings[missed].tolist()]
        if "" in names or self.table.label(self.pair[1]).lstrip("0123456789") in names:  # the header, repeated
            return False
        found["id"][missed], found["number"][missed] = keys[missed], [*map(self.entries.ids.__getitem__, names)]
        self.known[slots[missed]] = found[missed]  # a collision of hashes, or an id too long to fit, is only a miss
        self.entries.ends.frombytes(found["number"].tobytes())
        return True

    def _split(self, text: str) -> np.ndarray | None:
        if (mark := self.table.separator) == BLANKS:
            text = (TAIL.sub("", text) if "{" in text or "#" in text else text).replace("\t", " ")
        if not text.strip() or ('"' in text and not re.fullmatch(rf'(("[^"\n]*+"|[^"{mark}\n]*+)[{mark}\n])*+', text)):
            return None  # quotes may only enclose whole fields
        lines = text.encode().decode("latin-1").split("\n")  # a character for each byte, which numpy turns back
        size, delimiter = min(max(map(len, lines)), 256), None if mark == BLANKS and text.isascii() else mark
        try:
            cells = np.loadtxt(lines, f"S{size}", comments=None, delimiter=delimiter, quotechar='"', ndmin=2)
            lengths = np.strings.str_len(ids := cells.take(self.pair, axis=1).ravel())
        except ValueError, IndexError:
            return None
        has_comments = np.isin(cells.view(np.uint8)[:, 0], list(b"#%/` \t")).any()
        is_whole = 0 < lengths.min() <= lengths.max() < size  # an id that fills its room may have been cut short
        return ids if is_whole and cells.shape[1] <= self.table.width and not has_comments else None
