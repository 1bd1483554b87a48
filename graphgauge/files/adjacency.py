"""Tables with a row for each vertex: adjacency lists and adjacency matrices."""

import re
from collections import Counter
from collections.abc import Iterator

from graphgauge.files.columns import TWO_MODE, header_pair, refusal
from graphgauge.files.entries import Entries
from graphgauge.files.header import is_familiar_row
from graphgauge.files.table import Table
from graphgauge.files.text import is_number, is_zero, line_error, quote


def _lists(table: Table) -> Iterator[tuple[int, str, list[str]]]:
    """Each line, vertex and neighbors below a header, and below titles, which can be told only above numbers."""
    worded = [at for at, row in enumerate(table.top) if any(map(str.isalpha, "".join(row)))]
    has_titles = worded == [*range(len(worded))] and 0 < 2 * len(worded) < len(table.top)
    table = table.from_row(len(worded) if has_titles else int(is_familiar_row(table, 0)), header=False)
    has_colons = all(re.match(r"\S+:( |$)", row[0]) for row in table.top)  # as in "ann: bob, cy"
    for line, row in table.rows():
        vertex, *neighbors = re.split(r"[:,]?(?: |$)", " ".join(row)) if has_colons else row
        yield line, vertex, [*filter(None, neighbors)]


def read_adjlist(table: Table) -> Entries:
    entries = Entries()
    for line, vertex, neighbors in _lists(table):
        entries.add(line, vertex, neighbors)
    return entries


def is_adjlist(table: Table) -> bool:
    """Whether every vertex begins exactly one line, and the lines cannot be weighted edges."""
    lists, lengths = dict[str, set[str]](), Counter[int]()
    for _, vertex, neighbors in _lists(table):
        if vertex in lists or (len(lists) == 1000 and len(lengths) == 1):
            return False
        lists[vertex] = {*neighbors}
        lengths[len(neighbors)] += 1
    if max(lengths) < 2 or not all(other in lists for listed in lists.values() for other in listed):
        return False
    return len(lengths) > 2 or lengths[0] > 1 or all(v != w and v in lists[w] for v in lists for w in lists[v])


def _is_value(cell: str) -> bool:
    return bool(is_number(cell) or is_zero(cell) or cell.lower() == "true")


def _matrix_columns(table: Table) -> tuple[list[str], int]:
    """The names of a matrix's columns, and where they begin: 1 if the rows have labels, else 0."""
    header, width = table.header, len(table.top[0])
    has_corner = header and not is_number(header[0]) and (not header[0] or all(map(is_number, header[1:4])))
    left = 1 if has_corner or not all(map(_is_value, table.column(0)[:3])) else 0
    if not header:
        return [str(at + 1) for at in range(width - left)], left
    if left and table.top[0][0].isdecimal():  # R puts a letter before a column's number
        header = [re.sub(r"^[VX](?=\d+$)", "", name) for name in header]
    return [*filter(None, header[left:] if len(header) >= width else header)], left  # R writes no corner


def is_matrix(table: Table) -> bool:
    """Whether the rows have the columns' labels, or are numbers in a block that no list of edges would make."""
    names, left = _matrix_columns(table)
    rows = [row[left:] for row in table.top]
    if len(names) < 3 or not 1 < len(rows) <= len(names):
        return False
    if left and table.header and len({*table.column(0)} & {*names}) == len(rows):
        return True
    if not all(len(row) == len(rows[0]) >= len(names) and all(map(_is_value, row[:100])) for row in rows):
        return False
    has_no_loop = len(rows) == len(names) and all(is_zero(row[at]) for at, row in enumerate(rows))
    is_symmetric = len(rows) > 3 and rows == [*map(list, zip(*rows, strict=True))]
    stems = [name.rstrip("0123456789") for name in names]
    return (has_no_loop or is_symmetric or len(names) > 5) and not header_pair(stems)


def read_matrix(table: Table) -> Entries:
    """Every cell that is not zero or empty is an arc from its row to its column."""
    names, left = _matrix_columns(table)
    entries, sources = Entries(), list[int]()
    not_square = refusal(f"This looks like a matrix, but its rows and columns differ in number or labels. {TWO_MODE}")
    for name in names:
        entries.add(table.lines[0] - 1, name)
    for at, (line, row) in enumerate(table.rows()):
        if at == len(names) or any(row[left + len(names) :]):
            raise not_square
        arcs = {name: cell for name, cell in zip(names, row[left:], strict=False) if cell != "0" and not is_zero(cell)}
        if slips := [cell for cell in arcs.values() if not _is_value(cell)]:
            raise line_error(line, f"{quote(slips[0])} is not a number. Write 0 where there is no edge.")
        source = row[0] if left and table.header else names[at]
        entries.add(line, source, arcs)
        sources.append(entries.number(line, source))
    if sorted(sources) != [*range(len(names))]:
        raise not_square
    return entries
