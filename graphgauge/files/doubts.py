"""The refusals, once all rows are read, of a list of edges that is damaged or may be something else."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, zip_longest
from operator import eq

import numpy as np

from graphgauge.files.columns import (
    ADJLIST,
    TWO_MODE,
    header_pair,
    is_familiar,
    is_unnamed,
    label,
    refusal,
    two_kinds,
    unclear,
)
from graphgauge.files.entries import Entries
from graphgauge.files.table import BLANKS, Pair, Table
from graphgauge.files.text import is_number, line_error, quote

LITERALLY = "To read the file as it stands, set format to 'edgelist'."

_TOTAL = r"(grand )?totals?\b.*|sum|summe|gesamt|count|edges|rows"
_NOT_A_NUMBER = re.compile(rf"(?i)-|\?|n/?a|<na>|nan|null|none|\\n|-?inf(inity)?|#.*|\d+\s.*|{_TOTAL}")
_MISSING = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "<NA>", "\\N", "N/A", "NaN", "NULL")
_KINDS_OF_CHARACTER = (str.isupper, str.islower, str.isdigit, str.isspace)


def check_ids(table: Table, pair: Pair, entries: Entries) -> None:
    for name, cause in _bad_ids(entries):
        line = next((line for line, row in table.rows() if name in (row[pair[0]], row[pair[1]])), 1)
        raise line_error(line, f"{quote(name)} {cause}. Correct or remove the line. {LITERALLY}")
    for line, comment in [] if all(map(is_number, table.column(pair[0]))) else table.marked:
        cells = comment.split(table.separator)
        among_rows = table.separator != BLANKS and line > table.lines[0]
        if 1 < len(cells) <= table.width and (among_rows or cells[1].strip() in entries.ids):
            remedy = "For a comment, put a space after the mark; for an edge, put its first id in quotes."
            raise line_error(line, f"{quote(comment)} could be a comment or an edge. {remedy}")


def _bad_ids(entries: Entries) -> Iterator[tuple[str, str]]:
    """Among numeric ids, "NaN" would be a hub, and "7.0" a second vertex 7."""
    ids = entries.ids
    odd = [name for name in ids if not name.isdecimal() and name[0] != "+"]
    numeric = all(is_number(name) or _NOT_A_NUMBER.fullmatch(name) for name in odd) and any(map(is_number, ids))
    are_codes = np.median([*map(len, islice(ids, 99))]) <= 2  # among which NA is Namibia
    for name in odd if numeric else filter(ids.__contains__, _MISSING if are_codes else (*_MISSING, "NA")):
        if not is_number(name):
            yield name, "is not an id, but a missing value or a slip"
        if re.fullmatch(r"\d([.,]\d*)?[eE]\+(1[1-9]|[2-9]\d)", name):
            yield name, "is a rounded number, which may stand for several ids"
        for twin in (f"{float(name.replace(',', '.')):.17g}", re.sub(r",(\d{3})$", r"\1", name)):
            if twin.isdecimal() and twin in ids:
                yield name, f"and '{twin}' would be two vertices"
    last, figure = (next(islice(ids, end, None)) for end in entries.ends[-2:])
    counts_rows = last.istitle() and figure == str(len(entries.pairs) - 1) and len(figure) > 1
    if (counts_rows or re.fullmatch(_TOTAL, last.lower())) and is_number(figure) and entries.ends.count(ids[last]) == 1:
        yield last, "seems to begin a total of the rows above, not an edge"


def check_rows(table: Table, entries: Entries) -> None:
    """Without a header, the rows may be an adjacency list, and the first may be no edge."""
    line, pairs, names = table.lines[0], entries.pairs, [*islice(entries.ids, 1000)]
    lengths = {len(row) - row.count("") for row in table.top}
    has_spaced_ids = table.separator == BLANKS and not all(is_number(cell) for row in table.top for cell in row[2:])
    if len(lengths) > 2 or (len(lengths) == 2 and (has_spaced_ids or np.bincount(pairs[:, 0]).max() == 1)):
        raise line_error(line, f"the rows from here differ in length. {LITERALLY} {ADJLIST}")
    remedy, others = "If it is a header or a title, remove it.", len(pairs) - 1
    counts_rows = others > 2 and {str(others), f"{others / 2:.15g}"} & {*table.top[0][1:3]}
    if counts_rows and all(map(str.isdecimal, entries.ids)):
        values = np.array([*map(float, entries.ids)])
        highest = (values[0], values[0] - 1 - values.min())  # where ids count from 1, or from 0
        if values[0] >= len(values) - 2 and values[pairs[1:]].max() in highest:
            raise line_error(line, f"this may be the numbers of vertices and edges. {remedy} {LITERALLY}")
    if others and pairs[1:].min() > 1 and (table.top[0][:2] == ["0", "1"] or not all(map(is_number, names[:2]))):
        looks = [[any(map(kind, name)) for kind in _KINDS_OF_CHARACTER] for name in names]
        if looks[0] not in looks[2:] or looks[1] not in looks[2:]:
            raise line_error(line, f"this may not be an edge: its ids look unlike all others. {remedy} {LITERALLY}")
        entries.facts["notes"] = [f"Line {line} was read as an edge, though its ids appear nowhere else. {remedy}"]


def check_choice(table: Table, pair: Pair, entries: Entries) -> None:
    """Columns that were read only because they come first must look like the ends of edges."""
    key, other = (label(table.header, at) for at in pair)
    as_source, as_target = (np.bincount(ends, minlength=len(entries.ids)) for ends in entries.pairs.T)
    in_both, row_each = np.mean(as_source * as_target > 0), len(table.top) > 2 and as_source.max() == 1
    lists = (re.findall(r"[^][\s'\",;|]+", cell) for cell in table.column(pair[1]) if re.search("[,;|]", cell))
    if row_each and sum(len(listed) > 1 and entries.ids.keys() >= {*listed} for listed in lists) > 1:
        raise refusal(f"The column {quote(other)} seems to hold lists. If so, put one edge on each line.")
    if pair[0] > pair[1] > 0 and not in_both and len(table.top) > 5:  # in "tf,target,source", the last is a database
        raise unclear(table.header, [pair, (0, pair[1])])
    if header_pair([key, other]) and not is_unnamed(table.header):
        return
    if _may_be_matrix(table, pair[0], row_each):
        raise refusal(f"The table may be a matrix, or list vertices. If square, set format to 'matrix'. {TWO_MODE}")
    if table.width > 2 and (row_each or in_both < 1 / 4):
        cells = [*zip_longest(*(row[pair[0] :][:4] for _, row in islice(table.rows(), 200_000)), fillvalue="")]
        for a, b in combinations(range(len(cells)), 2):
            if (a, b) != (0, 1) and _make_a_graph(cells[a], cells[b]):
                raise unclear(table.header, [pair, (pair[0] + a, pair[0] + b)])
    is_no_tree = np.count_nonzero(as_target) > 1 and (as_source.all() or not in_both)
    if row_each and is_no_tree and is_familiar(key) and not is_familiar(other):
        raise refusal(f"The table seems to list vertices, not edges: each {quote(key)} has one {quote(other)}.")
    if in_both and two_kinds(key, other) and is_number(table.column(pair[1])[0]):
        cause = f"{quote(key)} and {quote(other)} seem to number different things, which would be merged."
        raise refusal(f"{cause} Give one column's ids a prefix. Or are they the same vertices?")


def _may_be_matrix(table: Table, first: int, row_each: bool) -> bool:
    """Whether the second column is one of several columns of numbers, and no more like ids than they are."""
    keys, *rest = (table.column(at) for at in range(first, first + 20))
    rest = [[cell or "0" for cell in column] for column in rest if any(column)]
    if len(keys) < 3 or not all(is_number(cell) for column in rest[:4] for cell in column):
        return False
    if not any(map(is_number, keys)):
        return row_each and (len(rest) > 1 or bool(table.header))
    cells = np.array([[float(c.replace(",", ".")) for c in one] for one in (keys, *rest) if all(map(is_number, one))])
    if len(cells) < 3:
        return False
    least, most = cells.min(axis=1), cells[1:].max(axis=1)
    often_loops = np.sum(cells[0] == cells[1]) > max(1, len(keys) / 10) and least.min() == least.max() and most[1] > 1
    is_wide = len(cells) > 4 or (len(cells) == 4 and not 1 < most.max() <= 20)  # a few small numbers may be weights
    return bool(often_loops or (is_wide and most.min() >= most.max() / 2) or cells[:2, 1:].max() <= 1)


def _make_a_graph(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two columns have words in common, or more numbers than ids and weights share by chance."""
    shared, vertices = ({*one} & {*other}) - {""}, len({*one, *other})
    if not all(map(is_number, shared)):
        return vertices > min(len(one) / 2, 10)  # more than a few categories
    has_loops = any(map(eq, one, other, strict=True))
    return len(shared) > max(10, vertices / 4) and len(one) >= 1.5 * vertices and not has_loops
