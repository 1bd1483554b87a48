"""Which reader a file needs: told by its content, and by its name only where that is not enough."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import get_args

from graphgauge.errors import InputError
from graphgauge.files import adjacency, markup, numbered
from graphgauge.files.edgelist import read_edgelist
from graphgauge.files.entries import Entries
from graphgauge.files.header import find_header
from graphgauge.files.summary import Format
from graphgauge.files.table import open_table
from graphgauge.files.text import TextFile

_READERS = {
    "mtx": numbered.read_matrix_market,
    "dimacs": numbered.read_dimacs,
    "pajek": numbered.read_pajek,
    "gml": markup.read_gml,
    "graphml": markup.read_xml,
    "gexf": markup.read_xml,
    "nodelink": markup.read_node_link,
}
# Each matches from the start of a line near the top. The lines above it are titles.
_SIGNATURES: dict[Format, str] = {
    "graphml": r"(<[?!][^>]*>\s*)*(<.*)?<(\w+:)?graphml[\s>]",
    "gexf": r"(<[?!][^>]*>\s*)*(<.*)?<(\w+:)?gexf[\s>]",
    "mtx": r"%+ ?MatrixMarket\b",
    "pajek": r"\*vertices[ \t,;|]+\d",
    "gml": r"(creator .*)?graph\s*\[\s*[a-z#\]]",
    "dimacs": r"p[ \t,;|]+(sp|edges?|col|max|min|asn|tw|td|ds|cep)([ \t,;|]+\d+){2}[ \t,;|]*$",
    "nodelink": r'\A\s*(\[\s*[\[{"]|\{\s*"|[\[{]\s*\n)|\{\s*"(nodes|links|edges|directed)"\s*:',
}
_SUFFIXES: dict[str, Format] = {"adj": "adjlist", "graph": "metis", "edges": "edgelist", "el": "edgelist"}
_SUFFIXES |= {format: format for format in get_args(Format)}
_OTHER_FILES = {
    r"(?i)\A\s*<(!doctype html|html)": "This is a web page, as a failed download leaves. Download the file itself.",
    r"\Aversion https://git-lfs": "This is a Git LFS pointer. Fetch the real file with 'git lfs pull'.",
    r"(?im)^\s?((strict )?(di)?graph\b.*\n?\{\s|dl\s+n\s*=|nodedef>)": "This is Graphviz, DL or GDF. Save it as CSV.",
    r"\A(# \S+\n([^#\s]+( [\d.]+)?\n)+){9}": "This seems to be LGL. Save it as NCOL, or set format to 'edgelist'.",
    # A line "#" above an edge whose two ids have each begun a line.
    r"(?m)\A(?=[^#]*^#\n(\S+) (\S+))(?=[^#]*^\1\s)[^#]*^\2\s": "This seems to be TGF. Remove all down to its line '#'.",
    r"\A([(\[][^][(),\n]*,[^][()\n]*[)\]](,?| \(.*)\n){2}": "Pairs stand in brackets. Write two plain ids a line.",
}
_NEVER_READ = {
    r"(?im)^%+ ?MatrixMarket\W+matrix\W+array": "This matrix is dense. Save it in 'coordinate' form, or as CSV.",
    r"(?im)^% *bip[ \t,;|]+\w*(weighted|positive|signed|dynamic)|\A% *bip\b": "This KONECT network is bipartite: "
    "1 on the left is not 1 on the right. Give one side's ids a prefix, and remove the line '% bip'.",
}
_UNDIRECTED = r"(?im)\A% *sym\b|^%+ ?MatrixMarket.*(symmetric|hermitian)|^% *sym[ \t,;|]+\w*(weighted|positive|signed)"


def read_entries(file: TextFile, chosen: Format | None, columns: Sequence[str]) -> Entries:
    """Read a text file as the format `chosen`, or as what it is found to be."""
    start = file.read(2**16) if file.origin == "text" else ""
    for pattern, cause in (_NEVER_READ if chosen else _NEVER_READ | _OTHER_FILES).items():
        if re.search(pattern, start):
            raise InputError(cause)
    named = "graphml" if start.lstrip().startswith("<?xml") else _SUFFIXES.get(PurePath(file.name).suffix[1:].lower())
    format = chosen or named
    for candidate, pattern in _SIGNATURES.items():
        match = chosen in (None, candidate) and re.search(rf"^[ \t]*(?:{pattern})", start, re.I | re.M)
        if match:
            format, file = candidate, file.below(start.count("\n", 0, match.start()))
            break
    if (format == "mtx" and not numbered.has_size_line(file)) or (columns and not format):
        format = "edgelist"
    if columns and format != "edgelist":
        raise InputError(f"A file read as {format!r} has no columns to choose. Leave columns out.", field="columns")
    format, entries = _read(file, format, columns, literal=chosen is not None)
    entries.facts["format"] = format
    entries.undirected |= bool(re.search(_UNDIRECTED, start))
    return entries


def _read(file: TextFile, format: Format | None, columns: Sequence[str], *, literal: bool) -> tuple[Format, Entries]:
    if format in _READERS:
        return format, _READERS[format](file)
    unknown = not format and file.origin != "frame"
    try:
        if unknown or format == "metis":  # METIS checks itself, so any file may be tried as it
            return "metis", numbered.read_metis(file)
    except InputError as error:
        if not unknown:  # ".graph" is also a name for lists of edges
            raise InputError(f"{error} If it is not METIS, set format.") from None
    table = open_table(file)
    if format == "adjlist" or (unknown and adjacency.is_adjlist(table)):
        return "adjlist", adjacency.read_adjlist(table)
    table = find_header(table, [name for name in columns if not name.isdecimal()])
    format = format or ("matrix" if adjacency.is_matrix(table) else "edgelist")
    entries = adjacency.read_matrix(table) if format == "matrix" else read_edgelist(table, columns, literal=literal)
    entries.facts["title_lines"] = table.titles
    return format, entries
