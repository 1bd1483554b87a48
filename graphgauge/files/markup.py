"""Formats that declare vertices and edges as nested records: GraphML, GEXF and GML.

Only ids are read, as the file streams by. Attributes, which are where real files most often
break their specification, are never interpreted.
"""

import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files import text
from graphgauge.files.listing import Ids, Listing
from graphgauge.files.text import LineError, quote

MAX_DEPTH = 100

_DIRECTED = ("true", "1", "directed")
_GML_TOKEN = re.compile(r'"[^"]*"?|#.*|[\[\]]|[^\s\[\]"]+')
_GML_KEY = re.compile(r"[^\W\d][^\s\"]*")


class _Records:
    """Collects the vertices and edges of one graph."""

    def __init__(self) -> None:
        self._ids = Ids()
        self._vertices = array("q")
        self._ends = array("q")
        self._directed = array("b")
        self._graphs = 0

    def graph(self, line: int) -> None:
        self._graphs += 1
        if self._graphs > 1:
            raise LineError.at(line, "a second graph begins. Save each in its own file.")

    def vertex(self, fields: dict[str, str], line: int) -> None:
        if "id" not in fields:
            raise LineError.at(line, "a node has no id.")
        self._vertices.append(self._ids.key(fields["id"], line))

    def edge(self, fields: dict[str, str], line: int, directed: bool | None = None) -> None:
        for end in ("source", "target"):
            if end not in fields:
                raise LineError.at(line, f"an edge has no {end}.")
            self._ends.append(self._ids.key(fields[end], line))
        self._directed.append(-1 if directed is None else directed)

    def listing(self, *, directed: bool) -> Listing:
        """`directed` holds for the edges that do not say."""
        declared = len(self._vertices)
        numbers, names = self._ids.number(np.asarray(self._vertices + self._ends))
        said = np.asarray(self._directed)
        listing = Listing(numbers[declared:], names, np.where(said < 0, not directed, said == 0))
        if undeclared := len(names) - int(numbers[:declared].max(initial=-1)) - 1:
            listing.notes.append(f"Counted {undeclared:,} ids that edges use but no node declares.")
        return listing


def _check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise LineError.at(line, f"records are nested over {MAX_DEPTH} deep.")


def read_xml(path: Path) -> Listing:
    """GraphML and GEXF, which agree on <graph>, <node id> and <edge source target>."""
    parser = expat.ParserCreate()
    records = _Records()
    stack: list[str] = []
    directed = False

    def start(tag: str, fields: dict[str, str]) -> None:
        nonlocal directed
        tag, line = tag.rpartition(":")[2], parser.CurrentLineNumber
        parent = stack[-1] if stack else None
        if parent is None and tag not in ("graphml", "gexf"):
            raise LineError.at(line, f"this XML is {quote(tag)}, and not GraphML or GEXF.")
        # Whatever is inside <data> belongs to some other program, even if it is called "node".
        stack.append("data" if parent == "data" else tag)
        _check_depth(len(stack), line)
        if parent == "data":
            return
        if tag == "node":
            records.vertex(fields, line)
        elif tag == "edge":
            kind = fields.get("directed", fields.get("type"))
            records.edge(fields, line, kind.lower() in _DIRECTED if kind else None)
        elif tag == "graph" and len(stack) == 2:
            records.graph(line)
            default = fields.get("edgedefault", fields.get("defaultedgetype", ""))
            directed = default.lower() == "directed"
        elif tag == "hyperedge":
            raise LineError.at(line, "a hyperedge is not an edge between two vertices.")

    def refuse_entity(*_: object) -> None:
        raise LineError.at(
            parser.CurrentLineNumber,
            "the file defines XML entities, which can expand without limit. Remove its DOCTYPE.",
        )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.EntityDeclHandler = refuse_entity
    try:
        with path.open("rb") as file:
            # Large pieces, because older versions of expat rescan a long token for every piece.
            while piece := file.read(2**24):
                parser.Parse(piece)
            parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise LineError.at(error.lineno, f"the XML is broken or cut short ({cause}).") from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise LineError.at(1, f"cannot read its encoding ({error}). Save it as UTF-8.") from None
    return records.listing(directed=directed)


def _gml_tokens(path: Path) -> Iterator[tuple[int, str]]:
    opened = 0
    for number, line in text.lines(path):
        if opened:
            # Only labels run over several lines, so their text is of no use.
            _, closed, line = line.partition('"')
            opened = 0 if closed else opened
        for token in _GML_TOKEN.findall(line):
            if token[0] == '"' and (len(token) == 1 or token[-1] != '"'):
                opened = number
            if token[0] != "#":
                yield number, token
    if opened:
        raise LineError.at(opened, "a quote opens and never closes.")


def read_gml(path: Path) -> Listing:
    records = _Records()
    # Each open record: its key, its line and its plain fields.
    stack: list[tuple[str, int, dict[str, str]]] = [("", 0, {})]
    directed = False
    tokens = _gml_tokens(path)
    for number, token in tokens:
        if token == "]" and len(stack) > 1:
            key, line, fields = stack.pop()
            if len(stack) == 1 and key == "graph":
                records.graph(line)
                directed = fields.get("directed") == "1"
            elif len(stack) == 2 and key == "node":
                records.vertex(fields, line)
            elif len(stack) == 2 and key == "edge":
                records.edge(fields, line)
            continue
        value = next(tokens, (number, "]"))[1]
        if value == "]" or not _GML_KEY.fullmatch(token):
            raise LineError.at(number, f"expected a GML key and its value at {quote(token)}.")
        if value == "[":
            stack.append((token.lower(), number, {}))
            _check_depth(len(stack), number)
        else:
            stack[-1][2][token.lower()] = value.strip('"')
    if len(stack) > 1:
        key, line, _ = stack[-1]
        raise LineError.at(line, f"{quote(key)} opens and never closes. The file may be cut short.")
    return records.listing(directed=directed)
