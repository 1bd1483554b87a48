"""A table of vertices beside a graph: one column of ids, and any others as attributes."""

import hashlib
import io
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from graphgauge.errors import InputError
from graphgauge.evidence.values import Column, Value, is_a_word, missing_words, number_in, plain_values
from graphgauge.files.header import count_misfits, is_familiar
from graphgauge.files.summary import GraphFile
from graphgauge.files.table import Table
from graphgauge.files.text import is_number, line_error, quote
from graphgauge.files.unpacking import MAX_BYTES, Source
from graphgauge.graphs.graph import Graph
from graphgauge.schema.attributes import MOST_ATTRIBUTES, Attribute

MOST_COLUMNS = 500

_NAMES_AN_ID = re.compile(r"(?i)(.*[_ .])?id|vertex|node|name|user")
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d{1,2}|\d{4,})")


def read_table(source: Any, *, max_bytes: int = MAX_BYTES) -> tuple[list[str], list[list[str]]]:
    """The header and the columns, as text, of any table that may hold edges. Of several sheets, "Vertices" is read."""
    with Source(max_bytes) as opened:
        table = Table(opened.text(source, "Vertices"), comment=r"[#%][ \t]")
        table.skip(0 if table.file.origin == "frame" else _header_row(table), header=True)
        columns: list[list[str]] = [[] for _ in table.header]
        for line, row in table.rows():
            if any(row[table.width :]):
                cause = f"it has {len(row)} fields, and the header {table.width}."
                raise line_error(line, f"{cause} Name each column, and put a cell that holds the separator in quotes.")
            for column, cell in zip(columns, row + [""] * table.width, strict=False):
                column.append(cell)
    return table.header, columns


def _header_row(table: Table) -> int:
    """Of the rows down to the first that fits the table, one that names every column; familiar names go first."""
    start = count_misfits(table)
    full = [at for at, row in enumerate(table.top[: start + 1]) if len(row) >= table.width and all(row[1:2])]
    full = [at for at in full if not table.top[at][0].endswith(":")]
    familiar = [at for at in full if is_familiar(table.top[at])]
    exact = [at for at in full if len(table.top[at]) == table.width and not is_number(table.top[at][:2][-1])]
    return [*familiar, *exact, *full, start][0]


def read_vertices(table: Any, max_bytes: int = MAX_BYTES) -> tuple[list[str], list[list[str]]]:
    """As `read_table`, with errors that say which of the two files is at fault."""
    try:
        return read_table(table, max_bytes=max_bytes)
    except InputError as error:
        raise InputError(f"The table of vertices: {error}", field="table") from None


def add_table(file: GraphFile, table: Any, max_bytes: int) -> GraphFile:
    graph, names, notes = with_table(file.graph, *read_vertices(table, max_bytes))
    found = {"attributes": names, "table_sha256": hashlib.sha256(graph.table).hexdigest()}
    return GraphFile(graph, file.summary.model_copy(update=found | {"notes": file.summary.notes + notes}))


def typed(cells: Sequence[str]) -> list[Value]:
    """A column's cells as flags if all are, numbers if most are, else text."""
    given = set(cells) - missing_words(filter(None, cells)) - {""}
    value_of: Mapping[str, Value]
    if given and {cell.lower() for cell in given} <= {"true", "false"}:
        value_of = {cell: cell.lower() for cell in given}
    else:
        comma = "," if any(map(_DECIMAL_COMMA.fullmatch, given)) else "."
        value_of = {cell: number_in(cell.replace(comma, ".")) for cell in given}
        words = {cell for cell, number in value_of.items() if number is None}
        if (
            words
            and all(map(is_a_word, words))
            and 2 * sum(cell in words for cell in cells) < sum(map(given.__contains__, cells))
        ):
            value_of = {**value_of, **dict(zip(words, plain_values(list(words)), strict=True))}
        elif words:
            value_of = dict(zip(given, plain_values(list(given)), strict=True))
    return list(map(value_of.get, cells))


def with_table(graph: Graph, header: list[str], columns: list[list[str]]) -> tuple[Graph, list[str], list[str]]:
    """The graph with this table, the names of the attributes that are reported by default, and notes."""
    if len(header) > MOST_COLUMNS:
        raise InputError(f"The table has over {MOST_COLUMNS} columns. Keep those that you need.", field="table")
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"The table has two columns named {quote(repeated[0])}. Rename one.", field="table")
    key, numbers = _id_column(graph, header, columns)
    rows = np.flatnonzero(numbers >= 0)
    values = {name: typed(cells) for name, cells in zip(header, columns, strict=True) if name and cells is not key}
    usual = [name for name, cells in values.items() if not _identifies(name, cells)]
    notes = [
        f"{count:,} {words}."
        for count, words in (
            (len(numbers) - len(rows), "rows of the table name no vertex of the graph"),
            (graph.vertices - len(rows), "vertices have no row in the table, so their values are missing"),
            (len(values) - len(usual), "columns of the table name each vertex, and are reported only if asked for"),
            (len(usual[MOST_ATTRIBUTES:]), f"columns past the first {MOST_ATTRIBUTES} are reported only if asked for"),
        )
        if count
    ]
    kept = {name: list(map(cells.__getitem__, rows.tolist())) for name, cells in values.items()}
    return attached(graph, numbers[rows], kept, usual[:MOST_ATTRIBUTES]), usual[:MOST_ATTRIBUTES], notes


def attached(graph: Graph, vertices: Any, values: Mapping[str, list[Value]], usual: list[str]) -> Graph:
    """`values` has a value for each of `vertices`, by number."""
    arrays: dict[str, Any] = {}
    texts = {}
    for place, (name, cells) in enumerate(values.items()):
        column = Column()
        column.note(vertices, cells, graph.vertices)
        column.close(graph.vertices)
        arrays[f"codes{place}"], arrays[f"numbers{place}"], texts[name] = column.codes, column.numbers, column.texts
    about = np.frombuffer(json.dumps({"texts": texts, "usual": usual}).encode(), np.uint8)
    np.savez(packed := io.BytesIO(), about=about, **arrays)
    return graph.with_table(packed.getvalue())


def chosen(graph: Graph, asked: Mapping[str, Attribute] | None) -> tuple[dict[str, Attribute], dict[str, Column]]:
    """The attributes to report, and their values. None asks for the usual ones."""
    if not graph.table:
        raise InputError("The graph has no table of vertices to take attributes from. Give one.", field="attributes")
    with np.load(io.BytesIO(graph.table)) as arrays:
        about = json.loads(arrays["about"].tobytes())
        if asked is None:
            asked = {name[:100]: Attribute(path=name) for name in about["usual"]}
        names, columns = list(about["texts"]), dict[str, Column]()
        for name, attribute in asked.items():
            if attribute.path not in names:
                cause = f"The table has no column {quote(attribute.path)}. It has {', '.join(map(quote, names[:30]))}."
                raise InputError(cause, field="attributes")
            place, column = names.index(attribute.path), columns.setdefault(name, Column())
            column.codes, column.numbers = arrays[f"codes{place}"], arrays[f"numbers{place}"]
            column.texts = about["texts"][attribute.path]
    return {name: attribute.model_copy(update={"lookup": None}) for name, attribute in asked.items()}, columns


def _id_column(graph: Graph, header: list[str], columns: list[list[str]]) -> tuple[list[str], Any]:
    """The column that names vertices, and each row's vertex number or -1."""

    def number(cell: str) -> int:
        try:
            return graph.number(cell)
        except KeyError:
            return number(cell[:-2]) if re.fullmatch(r"\d+\.0", cell) else -1

    likely = sorted(
        range(len(header)),
        key=lambda at: (header[at].lower() != "id", not _NAMES_AN_ID.fullmatch(header[at]), not header[at]),
    )
    for at in likely:
        numbers = np.fromiter(map(number, columns[at]), np.int64)
        times = np.bincount(numbers[numbers >= 0], minlength=1)
        if 2 * np.count_nonzero(times) < max(1, min(len(numbers), graph.vertices)):
            continue
        if times.max() > 1:
            twice = quote(graph.name(int(times.argmax())))
            raise InputError(f"The table has more than one row for the vertex {twice}. Keep one.", field="table")
        return columns[at], numbers
    raise InputError(
        f"No column of the table names the graph's vertices, such as {quote(graph.name(0))}. "
        "Give it a column `id`, written as in the graph's file.",
        field="table",
    )


def _identifies(name: str, cells: list[Value]) -> bool:
    given = [cell for cell in cells if cell is not None]
    if len(given) < 3 or len(set(given)) < 0.9 * len(given):
        return False
    is_text = isinstance(given[0], str) and not re.match(r"\d{4}-\d\d-\d\d", given[0])
    return is_text or bool(_NAMES_AN_ID.fullmatch(name))
