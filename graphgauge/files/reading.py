"""From a path or a data frame to a graph and its summary, or to a table's columns."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from graphgauge.errors import InputError
from graphgauge.files import sheets
from graphgauge.files.header import find_header
from graphgauge.files.summary import Columns, Format, GraphSummary
from graphgauge.files.table import open_table
from graphgauge.files.text import TextFile, find_encoding, line_error
from graphgauge.files.unpacking import Scratch, unpack
from graphgauge.schema.choices import Direction

if TYPE_CHECKING:
    from graphgauge.graphs.graph import Graph

MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class GraphFile:
    graph: Graph
    summary: GraphSummary


def is_frame(source: object) -> bool:
    return type(source).__module__.split(".")[0] in ("pandas", "polars") and type(source).__name__ == "DataFrame"


def _as_text(
    source: Any, scratch: Scratch, sheet: str, name: str | None = None, encoding: str | None = None
) -> tuple[TextFile, dict[str, str]]:
    """The content as a text file, and what the summary says of it."""
    framed = is_frame(source)
    file: Any = sheets.write_csv(sheets.frame_rows(source), scratch) if framed else scratch.open(source)
    file.seek(0)
    facts = {"sha256": hashlib.file_digest(file, "sha256").hexdigest()}
    if framed:
        return TextFile(file, "frame"), facts
    file, name, content = unpack(file, name or Path(source).name, scratch)
    if content == "text":
        facts["encoding"] = encoding.replace("\0", "") if encoding else find_encoding(file)
        return TextFile(file, content, name, facts["encoding"]), facts
    if content == "workbook":
        facts["sheet"], rows = sheets.sheet_rows(file, sheet)
    else:
        rows = sheets.parquet_rows(file)
    return TextFile(sheets.write_csv(rows, scratch), content), facts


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
    """Read a graph file, compressed or not, or a pandas or polars frame of edges, and count it exactly.

    `name` is the file's original name, when `source` is a copy. `format`, `columns` and `encoding` are needed only
    where the file leaves them open. `table` has the vertices' attributes. `max_bytes` caps the unpacked size.
    Raises `InputError`, naming the cause and a remedy, for a broken or ambiguous file.
    """
    # Imported here, so that the summary's model can be used without loading numpy.
    from graphgauge.files.entries import build
    from graphgauge.files.formats import read_entries

    if format is not None and format not in get_args(Format):
        raise InputError(f"Unknown format {format!r}. Use one of: {', '.join(get_args(Format))}.", field="format")
    wanted = [columns] if isinstance(columns, str | int) else list(columns or ())
    wanted = [*str(wanted[0]).split(",")] if len(wanted) == 1 else wanted
    with Scratch(max_bytes) as scratch:
        file, facts = _as_text(source, scratch, "Edges", name, encoding)
        entries = read_entries(file, format, [str(column).strip() for column in wanted])
    entries.facts |= facts
    graph, summary = build(entries, direction)
    if table is None:
        return GraphFile(graph, summary)
    from graphgauge.files.vertices import with_table

    graph, names, notes = with_table(graph, *read_vertices(table, max_bytes))
    found = {"attributes": names, "table_sha256": hashlib.sha256(graph.table).hexdigest()}
    return GraphFile(graph, summary.model_copy(update=found | {"notes": summary.notes + notes}))


def read_vertices(table: Any, max_bytes: int = MAX_BYTES) -> tuple[list[str], list[list[str]]]:
    """As `read_table`, with errors that say which of the two files is at fault."""
    try:
        return read_table(table, max_bytes=max_bytes)
    except InputError as error:
        raise InputError(f"The table of vertices: {error}", field="table") from None


def read_table(source: Any, *, max_bytes: int = MAX_BYTES) -> tuple[list[str], list[list[str]]]:
    """The header and the columns, as text, of any table that may hold edges. Of several sheets, "Vertices" is read."""
    with Scratch(max_bytes) as scratch:
        file, _ = _as_text(source, scratch, "Vertices")
        table = find_header(open_table(file, comment=r"[#%][ \t]"), required=True)
        columns: list[list[str]] = [[] for _ in table.header]
        for line, row in table.rows():
            if any(row[table.width :]):
                cause = f"it has {len(row)} fields, and the header {table.width}."
                raise line_error(line, f"{cause} Name each column, and put a cell that holds the separator in quotes.")
            for column, cell in zip(columns, row + [""] * table.width, strict=False):
                column.append(cell)
    return table.header, columns
