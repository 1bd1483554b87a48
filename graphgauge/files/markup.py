"""Formats that declare vertices and edges as records: GraphML, GEXF, GML and node-link JSON.

Only ids are read. Attributes, which are where real files most often break their specification, are never interpreted.
"""

import re
from collections.abc import Iterator
from xml.parsers import expat

from pydantic_core import from_json

from graphgauge.errors import InputError
from graphgauge.files.entries import Entries
from graphgauge.files.text import Line, TextFile, line_error, quote

MAX_DEPTH = 100

_GML_TOKEN = re.compile(r'"[^"]*"?|#.*|[\[\]]|[^\s\[\]"]+')
_TOO_DEEP = f"records are nested over {MAX_DEPTH} deep. Save the graph without its attributes."


class _Records(Entries):
    """The vertices and edges of one graph."""

    has_graph = False

    def record(self, kind: str, fields: dict[str, str], line: int, *, both_ways: bool = False) -> None:
        if kind == "node":
            self.add(line, fields.get("id", ""))
        elif kind == "edge":
            self.add(line, fields.get("source", ""), [fields.get("target", "")], both_ways=both_ways)
        elif kind == "hyperedge":
            raise line_error(line, "a hyperedge is no pair. Remove it.")
        elif kind == "graph" and self.has_graph:
            raise line_error(line, "a second graph begins. Save each in its own file.")
        self.has_graph |= kind == "graph"


def read_xml(file: TextFile) -> Entries:
    """GraphML and GEXF, which agree on <graph>, <node id> and <edge source target>."""
    parser, records, stack, default = expat.ParserCreate(), _Records(), list[str](), ""

    def start(tag: str, fields: dict[str, str]) -> None:
        nonlocal default
        tag, line = tag.rpartition(":")[2], file.skipped + parser.CurrentLineNumber
        if not stack and tag not in ("graphml", "gexf"):
            raise line_error(line, f"this XML is {quote(tag)}. Save the graph as GraphML or GEXF.")
        # Whatever is inside <data> belongs to some other program, even if it is called "node".
        tag = "data" if stack[-1:] == ["data"] else tag
        stack.append(tag)
        if len(stack) > MAX_DEPTH:
            raise line_error(line, _TOO_DEEP)
        if tag == "graph" and len(stack) == 2:
            default = fields.get("edgedefault", fields.get("defaultedgetype", ""))
        if tag != "graph" or len(stack) == 2:
            kind = fields.get("directed") or fields.get("type") or default
            records.record(tag, fields, line, both_ways=kind.lower() not in ("true", "1", "directed"))

    def refuse_entity(*_: object) -> None:
        cause = "the file defines XML entities, which can expand without limit. Remove its DOCTYPE."
        raise line_error(file.skipped + parser.CurrentLineNumber, cause)

    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    parser.EndElementHandler = lambda _: stack.pop()
    try:
        with file.open() as text:
            # Large pieces, because older versions of expat rescan a long token for every piece.
            while piece := text.read(2**24):
                parser.Parse(piece)
        parser.Parse("", True)
    except expat.ExpatError as error:
        cause = f"the XML is broken or cut short ({expat.ErrorString(error.code)}). Fetch or export it again."
        raise line_error(file.skipped + error.lineno, cause) from None
    return records


def _gml_tokens(file: TextFile) -> Iterator[Line]:
    in_quotes = False
    for number, line in file.lines():
        if in_quotes:  # only labels run over several lines, so their text is of no use
            _, closed, line = line.partition('"')
            in_quotes = not closed
        for token in _GML_TOKEN.findall(line):
            in_quotes = token[0] == '"' and not token[1:].endswith('"')
            if token[0] != "#":
                yield number, token


def read_gml(file: TextFile) -> Entries:
    records, tokens = _Records(), _gml_tokens(file)
    stack: list[tuple[str, int, dict[str, str]]] = [("", 0, {})]  # each open record's key, line and plain fields
    for number, token in tokens:
        if token == "]" and len(stack) > 1:
            key, line, fields = stack.pop()
            if len(stack) == (1 if key == "graph" else 2):
                records.record(key, fields, line)
                records.undirected |= key == "graph" and fields.get("directed") != "1"
            continue
        _, value = next(tokens, (number, "]"))
        if value == "]" or not token[0].isidentifier():
            raise line_error(number, f"expected a GML key and its value at {quote(token)}. Correct the line.")
        if value != "[":  # an integer is the same however it is written
            whole = value[0] in "+-0" and re.fullmatch(r"[-+]?[0-9]{1,99}", value)
            stack[-1][2][token.lower()] = str(int(value)) if whole else value.strip('"')
        elif len(stack) < MAX_DEPTH:
            stack.append((token.lower(), number, {}))
        else:
            raise line_error(number, _TOO_DEEP)
    if len(stack) > 1:
        raise line_error(stack[-1][1], f"{quote(stack[-1][0])} opens and never closes. Fetch or export the file again.")
    return records


def read_node_link(file: TextFile) -> Entries:
    """As networkx and D3 write it. Links that use no node's id give positions in the list of nodes."""
    text = file.read()
    try:
        graph = from_json(text)
        ids = [str(node.get("id", node.get("key", node.get("name", at)))) for at, node in enumerate(graph["nodes"])]
        ends = [link[end] for link in graph["links" if "links" in graph else "edges"] for end in ("source", "target")]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"The file is JSON, but not node-link JSON (at {quote(str(error))})."
        raise InputError(f"{cause} It needs a list of nodes, and one of links with a source and a target.") from None
    if all(type(end) is int and 0 <= end < len(ids) for end in ends) and {*map(str, ends)}.isdisjoint(ids):
        ids = ids if len({*ids}) == len(ids) else [*map(str, range(len(ids)))]
        ends = [ids[end] for end in ends]
    if unknown := {*map(str, ends)} - {*ids}:
        raise InputError(f"Links use {quote(min(unknown))}, which is no node's id. List every node, and link ids.")
    entries = Entries()
    entries.undirected = graph.get("directed") is False
    for vertex in ids:
        entries.add(1, vertex)
    entries.ends.extend(entries.number(1, str(end)) for end in ends)
    return entries
