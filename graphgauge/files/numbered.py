"""Formats that declare n vertices and call them 1 to n: Matrix Market, DIMACS, METIS, Pajek."""

import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile, islice

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.entries import Entries
from graphgauge.files.table import Row
from graphgauge.files.text import TextFile, is_number, is_zero, line_error, lines_of, quote
from graphgauge.graphs.graph import MAX_VERTICES

# A vertex with an edge takes up bytes of the file. This many more may be declared without any,
# so that a header of a few bytes cannot claim gigabytes of memory.
MAX_UNLISTED_VERTICES = 1_000_000

_TO_SPACES = str.maketrans(",;|", "   ")
_TO_PLAIN = str.maketrans(",;|cCnN#", "   %%%%%")  # in DIMACS, "c" begins a comment and "n" describes a vertex
_PAJEK_SECTION = r"\*((arcs|edges)(list)?|matrix|vertices|partition|vector|permutation|cluster|hierarchy)"


class _Declared(Entries):
    """The entries of a file that declares `count` vertices on `line`."""

    def __init__(self, count: int, line: int, file: TextFile) -> None:
        super().__init__()
        limit = min(MAX_UNLISTED_VERTICES + file.size, MAX_VERTICES)
        if count > limit:
            cause = f"it declares {count:,} vertices; a file of this size may have {limit:,}. Save it as an edge list."
            raise line_error(line, cause)
        self.count, self.line = count, line

    def number(self, line: int, spelling: str) -> int:
        if spelling.isdecimal() and len(spelling) < 20 and 1 <= int(spelling) <= self.count:
            return int(spelling) - 1
        cause = f"{quote(spelling)} is not a vertex; line {self.line} declares 1 to {self.count}."
        raise line_error(line, f"{cause} Correct either.")

    def names(self) -> Iterable[str]:
        return map(str, range(1, self.count + 1))

    def add_lines(self, file: TextFile, left: int) -> None:
        """Two numbers of each line below the declaration, after `left` other fields."""
        for first, block in file.below(self.line).blocks():
            lines = block.translate(_TO_PLAIN).split("\n")
            with suppress(ValueError):  # the line in front keeps numpy from warning of a block of comments
                pairs = np.loadtxt(["1 1 1", *lines], np.int32, comments="%", usecols=(left, left + 1), ndmin=2)
                if pairs.min() >= 1 and pairs.max() <= self.count:
                    self.ends.frombytes((pairs[1:] - 1).tobytes())
                    continue
            for number, line in enumerate(lines, first):  # to name the line at fault
                if row := line.partition("%")[0].split()[left:]:
                    self.add(number, row[0], row[1:2] or [""])

    def expect(self, declared: int, things: str, found: int, *also_right: float) -> None:
        if declared not in (found, *also_right):
            remedy = "Fetch the file again, since it may be cut short, or correct the line."
            raise line_error(self.line, f"it declares {declared:,} {things}, but the file has {found:,}. {remedy}")


def _rows(file: TextFile, comments: str = "%") -> Iterator[Row]:
    rows = ((number, line.translate(_TO_SPACES).split()) for number, line in file.lines() if line[0] not in comments)
    return (row for row in rows if row[1])


def _below_titles(file: TextFile) -> list[Row]:
    return list(dropwhile(lambda row: not row[1][0].isdecimal(), islice(_rows(file), 100))) or [(1, [])]


def _counts(fields: list[str]) -> list[int]:
    """None at all, unless each field is one."""
    return list(map(int, fields)) if all(field.isdecimal() and len(field) < 19 for field in fields) else []


def has_size_line(file: TextFile) -> bool:
    """Whether a Matrix Market file opens with "rows columns entries" and not with a weighted edge."""
    first, *rows = (row for _, row in _below_titles(file))
    if len(_counts(first)) != 3:
        return False
    height, width, count = _counts(first)
    within = all(len(pair) == 2 and pair[0] <= height and pair[1] <= width for pair in (_counts(r[:2]) for r in rows))
    return all(len(row) == 2 for row in rows) or sum([within, height == width, count >= len(rows) > 1]) > 1


def read_matrix_market(file: TextFile) -> Entries:
    line, fields = _below_titles(file)[0]
    rows, columns, count = _counts(fields)
    if rows != columns:
        remedy = "Save it as edges whose sides have different ids. If the line is an edge, set format to 'edgelist'."
        raise line_error(line, f"the matrix is {rows} by {columns}, but must be square. {remedy}")
    entries = _Declared(rows, line, file)
    entries.add_lines(file, 0)
    entries.expect(count, "entries", len(entries.pairs))
    return entries


def read_dimacs(file: TextFile) -> Entries:
    line, fields = next(_rows(file, "cC"), (1, [""]))
    sizes = _counts(fields[2:])
    if fields[0].lower() != "p" or len(sizes) != 2:
        raise line_error(line, "DIMACS begins with 'p problem vertices edges'. Add that line, or set another format.")
    entries = _Declared(sizes[0], line, file)
    _, first_edge = next(_rows(file.below(line), "cCnN%"), (0, [""]))
    entries.add_lines(file, 0 if first_edge[0].isdecimal() else 1)
    entries.undirected, found = fields[1].lower() not in ("sp", "max", "min", "asn"), len(entries.pairs)
    # Published undirected files disagree on whether an edge counts once or from both ends.
    entries.expect(sizes[1], "edges", found, *([2 * found, found / 2] if entries.undirected else []))
    return entries


def read_metis(file: TextFile) -> Entries:
    """Line i lists the neighbors of vertex i. Every count and list is cross-checked, so no other file passes."""
    line, fields = _below_titles(file)[0]
    sizes = _counts(fields)
    if not re.fullmatch(r"\d+ [1-9]\d*( [01]{1,3}( \d+)?)?", " ".join(map(str, sizes))):
        raise line_error(line, "METIS begins with 'vertices edges' and perhaps a code such as 11. Add that line.")
    count, edges, code, constraints = sizes + [0, 1][len(sizes) - 2 :]
    size_fields, weight_fields, edge_weight_fields = map(int, f"{code:03}")
    listed = slice(size_fields + weight_fields * constraints, None, 1 + edge_weight_fields)
    entries, lines = _Declared(count, line, file), lines_of(file.below(line).blocks())
    for vertex, (number, text) in enumerate((one for one in lines if not one[1].startswith("%")), 1):
        if neighbors := text.translate(_TO_SPACES).split()[listed]:
            entries.add(number, str(vertex), neighbors)
    entries.expect(edges, "edges", len(entries.pairs) // 2)
    tails, heads = entries.pairs.astype(np.int64).T
    if (tails == heads).any() or (np.sort(tails << 32 | heads) != np.sort(heads << 32 | tails)).any():
        cause = "Some vertex lists itself, or one that does not list it back. In METIS line i belongs to vertex i"
        raise InputError(f"{cause}, so restore or remove any blank line that shifts the rest.")
    entries.ends, entries.undirected = array("i", entries.pairs[tails < heads].tobytes()), True
    return entries


def read_pajek(file: TextFile) -> Entries:
    rows = dropwhile(lambda row: row[1][0].lower() != "*vertices", _rows(file))
    line, fields = next(rows, (1, []))
    if not _counts(fields[1:2]):
        raise line_error(line, "Pajek begins with '*Vertices count'. Add that line, or set another format.")
    entries, section, at = _Declared(int(fields[1]), line, file), "", 0
    for number, row in chain(rows, [(0, ["*vertices"])]):  # one more heading closes the last section
        if row[0].startswith("*"):
            if section == "*matrix":
                entries.expect(entries.count, "rows of a matrix", at)
            section, at = row[0].lower(), 0
            if not re.fullmatch(_PAJEK_SECTION, section):
                raise line_error(number, f"{quote(row[0])} is no part of this network. Remove it and what follows.")
        elif section == "*matrix":
            if len(row) != entries.count or not all(map(is_number, row)):
                raise line_error(number, f"a row of the matrix needs {entries.count} numbers. Save it as *Edges.")
            at += 1
            entries.add(number, str(at), [str(column) for column, cell in enumerate(row, 1) if not is_zero(cell)])
        elif section.startswith(("*arcs", "*edges")):
            neighbors = row[1:] if section.endswith("list") else row[1:2] or [""]
            entries.add(number, row[0], neighbors, both_ways=section.startswith("*edges"))
    return entries
