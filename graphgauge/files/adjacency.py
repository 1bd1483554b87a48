"""Tables with a row for each vertex: adjacency lists and adjacency matrices."""

import re
from collections.abc import Iterator
from itertools import islice

from graphgauge.files.columns import MATRIX, refusal
from graphgauge.files.entries import Entries
from graphgauge.files.header import is_familiar
from graphgauge.files.table import Table
from graphgauge.files.text import is_number, line_error, quote

_is_worded = re.compile(r"(?!\S+( \d+){2,}$).*[^\W\d_]").match  # but "root 1 2" is a vertex and its neighbors
_is_zero = re.compile(r"(?i)|-|false|[-+]?0*+[.,]?0*(e[-+]?\d+)?").fullmatch


def _count_titles(table: Table) -> int:
    """A header, or titles, which can be told only above numbers."""
    top, worded = table.top, [at for at, row in enumerate(table.top) if _is_worded(" ".join(row))]
    if worded == [*range(len(worded))] and 0 < 2 * len(worded) < len(top):
        return len(worded)
    return int(is_familiar(top[0]) and not any({*top[0]} & {*row} for row in top[1:]))


def _lists(table: Table) -> Iterator[tuple[int, str, list[str]]]:
    for line, row in islice(table.rows(), _count_titles(table), None):
        is_punctuated = re.match(r"\S+:(\s|$)|\d+\s(->)?[][\d, ]*$", text := " ".join(row))  # "a: b, c" or "1 -> [2,3]"
        vertex, *neighbors = re.split(r":(?!\S)| ->|[][,\s]", text) if is_punctuated else row
        yield line, vertex, [*filter(None, neighbors)]


def read_adjlist(table: Table) -> Entries:
    entries = Entries()
    entries.facts["title_lines"] = _count_titles(table)
    for line, vertex, neighbors in _lists(table):
        entries.add(line, vertex, neighbors)
    return entries


def is_adjlist(table: Table) -> bool:
    """Whether every vertex begins exactly one line, and the lines cannot be weighted edges."""
    lists, lengths = dict[str, list[str]](), set[int]()
    for _, vertex, neighbors in _lists(table):
        if vertex in lists or (len(lists) == 1000 and len(lengths) == 1):
            return False
        lists[vertex], lengths = neighbors, lengths | {len(neighbors)}
    if max(lengths, default=0) < 2 or any(other not in lists for listed in lists.values() for other in listed):
        return False
    return len(lengths) > 2 or 0 in lengths or all(v != w and v in lists[w] for v in lists for w in lists[v])


def is_arc(line: int, cell: str) -> bool:
    if not (cell == "0" or is_number(cell) or _is_zero(cell) or cell.lower() == "true"):
        raise line_error(line, f"{quote(cell)} is not a number. Write 0 where there is no edge.")
    return cell != "0" and not _is_zero(cell)


def is_matrix(table: Table) -> bool:
    """Whether the rows have the columns' labels, or are a square that is symmetric or has zeros down its diagonal."""
    size, top = sum(1 for _ in islice(table.rows(), table.width + 1)), table.top
    is_labelled = len(top[0]) > size and len({*table.column(0)} & {*table.header[1:]}) == len(top)
    is_hollow = all(len(row) == size and _is_zero(row[at]) for at, row in enumerate(top))
    return size > 2 and (is_labelled or is_hollow or (size > 3 and top == [*map(list, zip(*top, strict=False))]))


def read_matrix(table: Table) -> Entries:
    """Every cell that is not zero or empty is an arc from its row to its column."""
    entries, labels = Entries(), [row[0] for _, row in table.rows()]
    left = int(any(table.column(size := len(labels)) + table.header[size:]))  # 1 if the rows have labels
    names = [*filter(None, table.header)][-size:] or (labels if left else [str(at + 1) for at in range(size)])
    if len(table.top[0]) < size or any(table.column(size + 1)) or len({*names}) != size:
        raise refusal(f"The rows and the columns of the matrix differ in number or labels. {MATRIX}")
    for name in names:  # so that vertices are numbered in the order of the header
        entries.add(table.lines[0], name)
    for source, (line, row) in zip(labels if left and {*labels} == {*names} else names, table.rows(), strict=True):
        entries.add(line, source, [to for to, cell in zip(names, row[left:], strict=False) if is_arc(line, cell)])
    return entries
