"""Formats that declare their vertices: as the numbers 1 to n, or as records, of which only the ids are read."""

import json
import re
from array import array
from contextlib import suppress
from itertools import chain, dropwhile
from xml.parsers import expat

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.adjacency import is_arc
from graphgauge.files.entries import Entries
from graphgauge.files.text import TextFile, line_error, quote
from graphgauge.graphs.graph import MAX_VERTICES

_TO_SPACES = str.maketrans(",;|", "   ")
_TO_PLAIN = str.maketrans(",;|cCnN#", "   %%%%%")  # in DIMACS, "c" begins a comment and "n" describes a vertex
_GML_ITEM = re.compile(r'(?:\s|#.*)*+(?:(?P<key>[^\W\d][^\s\["]*+)\s*(?P<value>"[^"]*"|\[|[^\s\]"]+)|(?P<sign>\S|\Z))')


class _Numbered(Entries):
    """The rows below a declaration: the first near the top that begins like `opening`. It must match `form`."""

    def __init__(self, file: TextFile, opening: str, form: str, example: str) -> None:
        super().__init__()
        rows = ((at, line.translate(_TO_SPACES).split()) for at, line in file.lines() if line[:1] not in ("%", "#"))
        self.rows = dropwhile(lambda row: row[0] < 9999 and not re.match(opening, " ".join(row[1])), rows)
        self.line, self.fields = next(self.rows, (1, []))
        if not (match := re.fullmatch(form, " ".join(self.fields))):
            raise line_error(self.line, f"expected {example}. Add that line, or set another format.")
        self.count = int(match[1])
        if self.count > min(1_000_000 + file.size, MAX_VERTICES):  # or a few bytes could claim gigabytes of memory
            raise line_error(self.line, "it declares too many vertices for the file's size. Save it as an edge list.")
        self.names = map(str, range(1, self.count + 1))

    def number(self, line: int, spelling: str) -> int:
        if spelling.isdecimal() and len(spelling) < 20 and 1 <= int(spelling) <= self.count:
            return int(spelling) - 1
        raise line_error(line, f"{quote(spelling)} is not a vertex from 1 to {self.count}. Fix it, or set format.")

    def add_pairs(self, file: TextFile) -> None:
        """The first two numbers of each further line. numpy reads a block, unless a line of it needs a message."""
        file.skipped = self.line
        for first, block in file.blocks():
            text = re.sub(r"\n *[aAeE]", "\n", "\n" + block.translate(_TO_PLAIN))  # DIMACS marks an arc or an edge
            with suppress(ValueError):  # the line in front keeps numpy from warning of a block of comments
                pairs = np.loadtxt(f"1 1{text}".split("\n"), np.int32, comments="%", usecols=(0, 1), ndmin=2)
                if pairs.min() >= 1 and pairs.max() <= self.count:
                    self.ends.frombytes((pairs[1:] - 1).tobytes())
                    continue
            for line, content in file.lines([(first - 1, text)]):
                if row := content.partition("%")[0].split():
                    self.add(line, row[0], row[1:2] or [""])

    def expect(self, declared: int | str, things: str, *found: float) -> None:
        if float(declared) not in found:
            raise line_error(self.line, f"it declares {declared} {things}, but has {found[0]}. Fix it, or set format.")


def has_size_line(file: TextFile) -> bool:
    """Whether Matrix Market opens with "rows columns entries", which no row exceeds, or with a weighted edge."""
    rows = (line.translate(_TO_SPACES).split() for _, line in file.lines() if line.lstrip()[:1].isdecimal())
    first = next(rows, [])
    bounds = (pair for count, row in enumerate(rows, 1) for pair in zip([*row[:2], str(count)], first, strict=False))
    return len(first) == 3 and (first[0] == first[1] != "1" or all(a.zfill(20) <= b.zfill(20) for a, b in bounds))


def read_mtx(file: TextFile) -> Entries:
    entries = _Numbered(file, r"\d", r"(\d{1,18}) \1 \d+", "the size of a square matrix, such as '9 9 20'")
    entries.add_pairs(file)
    entries.expect(entries.fields[2], "entries", len(entries.pairs))
    return entries


def read_dimacs(file: TextFile) -> Entries:
    entries = _Numbered(file, "[pP] ", r"[pP] \S+ (\d{1,18}) \d+", "'p problem vertices edges'")
    entries.add_pairs(file)
    entries.undirected, found = entries.fields[1].lower() not in ("sp", "max", "min", "asn"), len(entries.pairs)
    # Published undirected files disagree on whether an edge counts once or from both ends.
    entries.expect(entries.fields[3], "edges", found, *([2 * found, found / 2] if entries.undirected else []))
    return entries


def read_metis(file: TextFile) -> Entries:
    """Line i lists the neighbors of vertex i. Every count and list is cross-checked, so no other file passes."""
    entries = _Numbered(file, r"\d+ \d", r"(\d{1,18}) [1-9]\d*( [01]{1,3}( \d{1,9})?)?", "'vertices edges'")
    _, edges, code, constraints = entries.fields + ["0", "1"][len(entries.fields) - 2 :]
    has_size, has_weights, has_edge_weights = map(int, code.zfill(3))
    for vertex, (line, row) in enumerate(entries.rows, 1):
        if neighbors := row[has_size + has_weights * int(constraints) :: 1 + has_edge_weights]:
            entries.add(line, str(vertex), neighbors)
    entries.expect(edges, "edges", len(entries.pairs) // 2)
    tails, heads = entries.pairs.astype(np.int64).T
    if (tails == heads).any() or (np.sort(tails << 32 | heads) != np.sort(heads << 32 | tails)).any():
        raise line_error(entries.line, "a vertex below lists one that does not list it back. Check for stray lines.")
    entries.ends, entries.undirected = array("i", entries.pairs[tails < heads].tobytes()), True
    return entries


def read_pajek(file: TextFile) -> Entries:
    entries, section, at = _Numbered(file, r"(?i)\*vertices", r"\S+ (\d{1,18})( .*)?", "'*Vertices count'"), "", 0
    for line, row in chain((one for one in entries.rows if one[1]), [(0, ["*vertices"])]):  # to close the last section
        if row[0].startswith("*"):
            if section == "matrix":
                entries.expect(entries.count, "rows of a matrix", at)
            section, at = row[0][1:].lower(), 0
            if not re.fullmatch("(arcs|edges)(list)?|matrix|vertices|partition|vector|permutation|cluster", section):
                raise line_error(line, f"{quote(row[0])} is no part of this network. Remove it and what follows.")
        elif section == "matrix":
            entries.expect(entries.count, "columns of a matrix", len(row))
            entries.add(line, str(at := at + 1), [str(to) for to, cell in enumerate(row, 1) if is_arc(line, cell)])
        elif section.startswith(("arcs", "edges")):
            neighbors = row[1:] if section.endswith("list") else row[1:2] or [""]
            entries.add(line, row[0], neighbors, both_ways=section.startswith("edges"))
    return entries


def _record(entries: Entries, line: int, depth: int, kind: str, fields: dict[str, str], one_way: bool = True) -> None:
    if depth > 100:
        raise line_error(line, "records are nested over 100 deep. Save the graph without its attributes.")
    if kind == "hyperedge" or (kind == "graph" and entries.ids):
        raise line_error(line, f"a {'second graph' if kind == 'graph' else kind} cannot be read. Remove it.")
    if kind == "node":
        entries.add(line, fields.get("id", ""))
    elif kind == "edge":
        entries.add(line, fields.get("source", ""), [fields.get("target", "")], both_ways=not one_way)


def read_xml(file: TextFile) -> Entries:
    parser, entries, stack = expat.ParserCreate(), Entries(), [("", "")]  # each open tag, and its kind of edge
    file.skipped = re.split(r"(?m)^[ \t]*<", file.start)[0].count("\n")  # only titles, and not a DOCTYPE

    def start(tag: str, fields: dict[str, str]) -> None:
        (outer, default), tag = stack[-1], tag.rpartition(":")[2]
        kind = next(filter(None, map(fields.get, ("directed", "type", "edgedefault", "defaultedgetype"))), default)
        # What is inside <data> is another program's, even a "node". A graph inside a node is part of the whole.
        tag = "data" if outer == "data" else "part" if tag == "graph" and len(stack) > 2 else tag
        line, one_way = file.skipped + parser.CurrentLineNumber, kind.lower() in ("true", "1", "directed")
        _record(entries, line, len(stack), tag, fields, one_way)
        stack.append((tag, kind))

    def refuse_entity(*_: object) -> None:
        raise line_error(parser.CurrentLineNumber, "the file defines XML entities. Remove its DOCTYPE.")

    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    parser.EndElementHandler = lambda _: stack.pop()
    try:
        for _, piece in file.blocks(whole_lines=False):
            parser.Parse(piece)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise line_error(file.skipped + error.lineno, "the XML is broken or cut short. Export it again.") from None
    return entries


def read_gml(file: TextFile) -> Entries:
    entries, line, stack = Entries(), file.skipped + 1, [("", dict[str, str]())]  # each open record and its fields
    for item in _GML_ITEM.finditer("".join(text for _, text in file.blocks())):
        (key, value, sign), line = item.groups(), line + item[0].count("\n")
        if value == "[":
            _record(entries, line, len(stack), "graph" if len(stack) == 1 and key.lower() == "graph" else "", {})
            stack.append((key.lower(), {}))
        elif value:  # an integer is the same however it is written
            stack[-1][1][key.lower()] = str(int(value)) if re.fullmatch(r"[-+]?\d{1,99}", value) else value.strip('"')
        elif sign == "]" and len(stack) > 1:
            kind, fields = stack.pop()
            _record(entries, line, len(stack), kind if len(stack) == 2 else "", fields)
            entries.undirected = fields.get("directed") != "1" if kind == "graph" else entries.undirected
        elif sign or len(stack) > 1:
            raise line_error(line, "the GML is broken or cut short. Export it again.")
    return entries


def read_json(file: TextFile) -> Entries:
    entries, text = Entries(), "".join(text for _, text in file.blocks(whole_lines=False))
    try:
        graph = json.loads(text)
        ends = [str(link[end]) for link in graph.get("links") or graph["edges"] for end in ("source", "target")]
        keys = "id", "key", "name", "position"  # whichever the links use; a node that lacks it has its position
        namings = ([str(node.get(key, at)) for at, node in enumerate(graph["nodes"])] for key in keys)
        ids = next(ids for ids in namings if {*ends} <= {*ids})
    except ValueError, LookupError, TypeError, AttributeError, RecursionError, StopIteration:
        raise InputError("The file is JSON. It must list nodes, and links whose source and target are nodes.") from None
    for vertex in ids:
        entries.add(1, vertex)
    entries.ends.extend(entries.number(1, end) for end in ends)
    entries.undirected = graph.get("directed") is False
    return entries


READERS = {"mtx": read_mtx, "dimacs": read_dimacs, "metis": read_metis, "pajek": read_pajek}
READERS |= {"graphml": read_xml, "gexf": read_xml, "gml": read_gml, "nodelink": read_json}
