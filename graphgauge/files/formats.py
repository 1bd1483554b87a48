"""Which reader a file needs: told by its content, and by its name only where that is not enough."""

import re
from pathlib import Path, PurePath
from typing import assert_never

from graphgauge.errors import InputError
from graphgauge.files.adjlist import is_adjlist, read_adjlist
from graphgauge.files.edgelist import read_edgelist
from graphgauge.files.listing import Listing
from graphgauge.files.markup import read_gml, read_xml
from graphgauge.files.numbered import (
    begins_like_metis,
    read_dimacs,
    read_matrix_market,
    read_metis,
    read_pajek,
)
from graphgauge.files.summary import Format

# Searched for in the start of the file, so that one with a title above is still recognised,
# and gets its own reader's error instead of passing for an edge list.
_SIGNATURES: tuple[tuple[Format, str], ...] = (
    ("graphml", r"^[ \t]*(<.*)?<(\w+:)?graphml[\s>]"),
    ("gexf", r"^[ \t]*(<.*)?<(\w+:)?gexf[\s>]"),
    ("mtx", r"^[ \t]*%+ ?MatrixMarket\b"),
    ("pajek", r"^[ \t]*\*vertices[ \t]+\d"),
    ("gml", r"^[ \t]*(creator .*)?graph\s*\[\s*[a-z#\]]"),
    ("dimacs", r"^[ \t]*p[ \t]+(sp|edges?|col|max|min|asn|tw|td|ds|cep)[ \t]+\d+[ \t]+\d+[ \t]*$"),
)
_SUFFIXES: tuple[tuple[Format, tuple[str, ...]], ...] = (
    ("adjlist", (".adjlist", ".adj")),
    ("metis", (".metis",)),
    ("mtx", (".mtx",)),
    ("gml", (".gml",)),
    ("graphml", (".graphml",)),
    ("gexf", (".gexf",)),
    ("edgelist", (".edges", ".edgelist", ".el")),
)
_OTHER_FILES = (
    (r"\x28\xb5\x2f\xfd", "is compressed with zstd. Decompress it, or use gzip, bzip2 or xz"),
    (r"PAR1[\x00-\x1f]", "is a Parquet table. Save the edges as CSV"),
    (r"\xff\xfe|\xfe\xff", "is UTF-16 text. Save it as UTF-8"),
    (r"(?s).{0,1000}\x00\x00|[^\n]*\x00|\x80", "is not text. Save the edges as CSV"),
    (r"(?i)\s*<(!doctype html|html)", "is a web page, as a failed download leaves"),
    (r'\s*(\[\s*[\[{"]|\{\s*"|[\[{]\s*\n)', "is JSON. Save the edges as CSV or GraphML"),
    (r"\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{\s", "is Graphviz DOT. Save it as GraphML or GML"),
    (r"(?i)\s*dl\s+n\s*=", "is UCINET DL. Save it as Pajek or CSV"),
    (r"nodedef>", "is GDF. Save it as GEXF or CSV"),
    (r"version https://git-lfs", "is a Git LFS pointer. Fetch the real file with 'git lfs pull'"),
)


def read_listing(path: Path, name: str, format: Format | None) -> tuple[Format, Listing]:
    """Read a plain file as `format`, or as what it is found to be."""
    if format is not None:
        return format, _read(path, format, literal=True)
    suffix = PurePath(name).suffix.lower()
    format = _by_signature(path) or next((f for f, known in _SUFFIXES if suffix in known), None)
    if format is None and (suffix == ".graph" or begins_like_metis(path)):
        # All of METIS is cross-checked, so no other kind of file passes for it.
        try:
            return "metis", read_metis(path)
        except InputError as error:
            if suffix == ".graph":
                raise InputError(f"{error} If the file is not METIS, set its format.") from None
    format = format or ("adjlist" if is_adjlist(path) else "edgelist")
    return format, _read(path, format, literal=False)


def _by_signature(path: Path) -> Format | None:
    with path.open("rb") as file:
        # The marks looked for are bytes, and Latin-1 maps each byte to one character.
        start = file.read(2**16).removeprefix(b"\xef\xbb\xbf").decode("latin-1").replace("\r", "\n")
    for pattern, what in _OTHER_FILES:
        if re.match(pattern, start[:2000]):
            raise InputError(f"The file {what}.")
    for format, pattern in _SIGNATURES:
        if re.search(pattern, start, re.IGNORECASE | re.MULTILINE):
            return format
    return "graphml" if start.lstrip().startswith("<?xml") else None


def _read(path: Path, format: Format, *, literal: bool) -> Listing:
    match format:
        case "edgelist":
            return read_edgelist(path, literal=literal)
        case "adjlist":
            return read_adjlist(path)
        case "mtx":
            return read_matrix_market(path)
        case "metis":
            return read_metis(path)
        case "dimacs":
            return read_dimacs(path)
        case "pajek":
            return read_pajek(path)
        case "gml":
            return read_gml(path)
        case "graphml" | "gexf":
            return read_xml(path)
        case _:
            assert_never(format)
