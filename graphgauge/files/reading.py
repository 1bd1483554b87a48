"""From a source to a graph. The format is told by the content, and by the name only where that is not enough."""

import re
from contextlib import suppress
from typing import Any, get_args

from graphgauge.errors import InputError
from graphgauge.files.summary import Columns, Format, GraphFile
from graphgauge.files.text import TextFile
from graphgauge.files.unpacking import MAX_BYTES, Source
from graphgauge.schema.choices import Direction
lazy from graphgauge.files import adjacency, declared, vertices
lazy from graphgauge.files.edgelist import read_edgelist
lazy from graphgauge.files.entries import Entries
lazy from graphgauge.files.header import find_header
lazy from graphgauge.files.table import Table

_SIGNATURES = {  # how a line near the top begins; the lines above it are titles
    "graphml": r"(.*>[ \t]*)?<(\w+:)?graphml[\s>]",
    "gexf": r"(.*>[ \t]*)?<(\w+:)?gexf[\s>]|<\?xml",
    "mtx": r"%+ ?MatrixMarket\b",
    "pajek": r"\*vertices[ \t,;|]+\d",
    "gml": r"(creator .*)?graph\s*\[\s*[a-z#\]]",
    "dimacs": r"p[ \t,;|]+(sp|edges?|col|max|min|asn|tw|td|ds|cep)([ \t,;|]+\d+){2}\W*$",
    "nodelink": r'\A\s*[\[{]\s*[\[{"\n]|\{\s*"(nodes|links|edges|directed)"\s*:',
}
_NAMED = {"adj": "adjlist", "graph": "metis", "edges": "edgelist", "el": "edgelist"}
_NAMED |= {format: format for format in get_args(Format) if format != "matrix"}  # lists of entries are named so too
_REFUSED = {
    r"(?im)^%+ ?MatrixMarket\W+matrix\W+array": "This matrix is dense. Save it in 'coordinate' form, or as CSV.",
    r"(?im)^% *bip\b": "This KONECT network is bipartite. Give one side's ids a prefix, and remove the line '% bip'.",
    r"(?i)\A\s*(<!doctype html|<html|version https://git-lfs)": "This is a web page or a link. Fetch the file itself.",
    r"(?im)^\s?((strict )?(di)?graph\b.*\n?\{\s|dl\s+n\s*=|nodedef>)": "This is Graphviz, DL or GDF. Save it as CSV.",
    r"\A(# \S+\n([^#\s]+( [\d.]+)?\n)+){9}": "This seems to be LGL. Save it as NCOL, or remove the comments.",
    r"\A(\d+( [^\d\s].*)?\n)+#\n": "This seems to be TGF. Remove all down to its line '#'.",
    r"\A([(\[][^][(),\n]*,[^][()\n]*[)\]](,?| \(.*)\n){2}": "Pairs stand in brackets. Write two plain ids a line.",
}


def read_graph(
    source: Any,
    *,
    name: str | None = None,
    format: Format | None = None,
    direction: Direction = "either",
    columns: Columns | None = None,
    encoding: str | None = None,
    table: Any = None,
    max_bytes: int = MAX_BYTES,
) -> GraphFile:
    """Read a graph file or a frame. `name` is the file's own, if `source` is a copy. docs/files.md has the rest."""
    if format is not None and format not in get_args(Format):
        raise InputError(f"Unknown format {format!r}. Use one of: {', '.join(get_args(Format))}.", field="format")
    wanted = [columns] if isinstance(columns, str | int) else list(columns or ())
    wanted = [*str(wanted[0]).split(",")] if len(wanted) == 1 else wanted
    with Source(max_bytes, name) as opened:
        text = opened.text(source, "Edges", encoding)
        found = _find_format(text, format, opened.name)
        found, entries = _read(text, found, [str(column).strip() for column in wanted], literal=bool(format))
    entries.undirected |= bool(re.search(r"(?im)^% *sym\b|^%+ ?MatrixMarket.*(symmetric|hermitian)", text.start))
    file = entries.build(direction, opened.facts | {"format": found})
    return file if table is None else vertices.add_table(file, table, max_bytes)


def _find_format(file: TextFile, format: str | None, name: str) -> str | None:
    for pattern, cause in _REFUSED.items():
        if re.search(pattern, file.start.partition("<graph")[0]):  # the labels in XML may hold any text
            raise InputError(cause)
    for candidate, pattern in _SIGNATURES.items():
        if format in (None, candidate) and (match := re.search(rf"(?im)^[ \t]*+(?:{pattern})", file.start)):
            format, file.skipped = candidate, file.start.count("\n", 0, match.start())
    format = format or _NAMED.get(name.rpartition(".")[2].lower() if "." in name else "")
    return "edgelist" if format == "mtx" and not declared.has_size_line(file) else format


def _read(file: TextFile, format: str | None, columns: list[str], *, literal: bool) -> tuple[str, Entries]:
    if columns and (format := format or "edgelist") != "edgelist":
        raise InputError(f"A file read as {format!r} has no columns to choose. Leave columns out.", field="columns")
    if format in declared.READERS:
        return format, declared.READERS[format](file)
    is_open = not format and file.origin != "frame"
    if is_open:
        with suppress(InputError):  # METIS checks itself, so any file may be tried as it
            return "metis", declared.read_metis(file)
    table = Table(file)
    if format == "adjlist" or (is_open and adjacency.is_adjlist(table)):
        return "adjlist", adjacency.read_adjlist(table)
    table.skip(*find_header(table, [name for name in columns if not name.isdecimal()]))
    format = format or ("matrix" if adjacency.is_matrix(table) else "edgelist")
    entries = adjacency.read_matrix(table) if format == "matrix" else read_edgelist(table, columns, literal=literal)
    entries.facts["title_lines"] = table.titles
    return format, entries
