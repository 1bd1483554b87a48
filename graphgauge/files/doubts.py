"""Refusals, once all rows are read, of a list of edges that is damaged or may be something else."""

import re
from itertools import combinations, islice, zip_longest

import numpy as np

from graphgauge.errors import InputError
from graphgauge.files.columns import ADJLIST, MATRIX, Pair, named_pairs, refusal, words
from graphgauge.files.entries import Entries
from graphgauge.files.table import BLANKS, Table
from graphgauge.files.text import NUMBER, is_number, line_error, quote

_LITERALLY = "To read the file as it stands, set format to 'edgelist'."
_MISSING = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "<NA>", "\\N", "N/A", "NaN", "NULL"}
_SPOILT_NUMBER = r"(?i)-|\?|n/?a|nan|null|none|-?inf(inity)?|#.*|\d+\s\d.*|\d[.,]?\d*e\+(1[1-9]|[2-9]\d)"
_THING = "item|movie|product|book|song|artist|group|community|cluster|event|tag|topic"


def check_ids(table: Table, pair: Pair, entries: Entries) -> None:
    def fault(name: str, cause: str) -> InputError:
        line = next((line for line, row in table.rows() if name in (row[pair[0]], row[pair[1]])), 1)
        return line_error(line, f"{quote(name)} {cause}. Correct or remove the line. {_LITERALLY}")

    ids, (sources, targets) = entries.ids, map(table.column, pair)
    missing = _MISSING | {"NA"} if max(map(len, targets)) > 2 else _MISSING  # among codes, NA is Namibia
    is_numeric = sum(bool(is_number(cell)) for cell in sources + targets) > len(sources) / 2
    for name in [name for name in ids if not name.isdecimal()] if is_numeric else sorted(missing & ids.keys()):
        if name in missing or re.fullmatch(_SPOILT_NUMBER, name):
            raise fault(name, "is not an id, but a missing value or a rounded number")
        spellings = {f"{float(name.replace(',', '.')):.17g}", name.replace(",", "")} if is_number(name) else set()
        if twins := [one for one in spellings - {name, name.lstrip("+")} if one in ids and "." not in one]:
            raise fault(name, f"and {quote(*twins)} would be two vertices")
        if not spellings:
            entries.facts["notes"] = [f"{quote(name)} was read as an id, though most ids are numbers."]
    for ends in zip(sources, targets, strict=True) if is_numeric else ():
        if all(not is_number(one) and (sources + targets).count(one) == 1 for one in ends):
            raise fault(ends[0], "seems to begin a header, below lines that look like edges")
    last, figure = (next(islice(ids, end, None)) for end in entries.ends[-2:])
    is_unlike = all(is_number(a) or not is_number(b) for a, b in zip(sources, targets, strict=True) if a != last)
    if len(ids) > 4 and is_unlike and last[0].isalpha() and is_number(figure) and entries.ends.count(ids[last]) == 1:
        raise fault(last, "is not an id, but seems to begin a total")


def check_rows(table: Table, entries: Entries) -> None:
    """Without a header, the rows may be an adjacency list, and the first may be no edge."""
    line, rest, names = table.lines[0], entries.pairs[1:], [*islice(entries.ids, 1000)]
    lengths = {len(row) - row.count("") for row in table.top}
    has_spaced_ids = table.separator == BLANKS and not all(is_number(cell) for row in table.top for cell in row[2:])
    if len(lengths) > 2 or (len(lengths) == 2 and (has_spaced_ids or np.bincount(entries.pairs[:, 0]).max() == 1)):
        raise line_error(line, f"the rows from here differ in length. {ADJLIST} {_LITERALLY}")
    if {str(len(rest)), f"{len(rest) / 2:.15g}"} & {*table.top[0][1:3]} and all(map(str.isdecimal, entries.ids)):
        values = np.array([*map(float, entries.ids)])
        if len(rest) > 2 and values[0] - values[rest].max() in (0, 1 - values.min()):  # ids count from 1, or from 0
            raise line_error(line, f"this may be the numbers of vertices and edges. If so, remove it. {_LITERALLY}")
    if rest.size and rest.min() > 1 and (names[:2] == ["0", "1"] or not all(map(is_number, names[:2]))):
        looks = [[bool(re.search(kind, name)) for kind in ("[A-Z]", "[a-z]", r"\d", r"\s", "_")] for name in names]
        if looks[0] not in looks[2:] or looks[1] not in looks[2:]:
            raise line_error(line, f"this may not be an edge, but a header or a title. If so, remove it. {_LITERALLY}")
        entries.facts["notes"] = [f"Line {line} was read as an edge, though its ids appear nowhere else."]


def check_choice(table: Table, pair: Pair, entries: Entries) -> None:
    """Columns that were read only because they come first must look like the two ends of edges."""
    (key, other), (sources, targets) = map(table.label, pair), map(table.column, pair)
    as_source, as_target = (np.bincount(ends, minlength=len(entries.ids)) for ends in entries.pairs.T)
    in_both, row_each = np.mean(as_source * as_target > 0), len(sources) > 2 and as_source.max() == 1
    if row_each and sum(len({*re.split(r"[][,;| ']+", cell)} & entries.ids.keys()) > 1 for cell in targets) > 1:
        raise refusal(f"The column {quote(other)} seems to hold lists. If so, put one edge on each line.")
    if pair in named_pairs(table.header) and (pair[0] < pair[1] or in_both):
        return  # but in "gene,target,source", the source is a database
    if table.width > 2 and (row_each or in_both < 1 / 4):
        columns = zip_longest(*(row[: pair[0] + 4] for _, row in islice(table.rows(), 200_000)), fillvalue="")
        for (a, one), (b, two) in combinations(enumerate(columns), 2):
            if {a, b} != {*pair} and _make_a_graph(one, two):
                raise refusal(f"The edge may be in {quote(key, other)}, or in {quote(*map(table.label, (a, b)))}.")
    # With a row for each vertex, edges would make a tree, of which only the root has no row.
    is_no_tree = np.count_nonzero(as_target) > 1 and (not in_both or (as_source.all() and not as_target.all()))
    is_keyed = "id" in words(key) - words(other) or (is_no_tree and (table.header or 2 < table.width < len(sources)))
    has_figures = table.holds(pair[1], NUMBER) and not any(map(is_number, sources))
    lists_neighbors = "1" in words(other) and other.replace("1", "2") in table.header and "0" not in words(key)
    if (row_each and (is_keyed or has_figures)) or lists_neighbors or _is_block_of_numbers(table, pair[0]):
        raise refusal(f"The table may list vertices, not edges, or be a matrix. {MATRIX} {ADJLIST}")
    if in_both and words(key, "user.*|person|actor|node") and words(other, _THING) and is_number(targets[0]):
        raise refusal(f"{quote(key, other)} may number different things. If so, give one column's ids a prefix.")


def _is_block_of_numbers(table: Table, left: int) -> bool:
    """Whether the first two columns are no more like ids than the columns of numbers beside them."""
    columns = [table.column(at) for at in range(left, left + 20) if table.holds(at, NUMBER)]
    if len(columns) < 3 or len(table.top) < 2 or columns[:2] != [table.column(left), table.column(left + 1)]:
        return False
    cells = np.array([[float(cell.replace(",", ".") or 0) for cell in one] for one in columns])
    most, has_loops = cells[1:].max(axis=1), np.sum(cells[0] == cells[1]) > max(1, len(table.top) / 10)
    is_wide = len(cells) > 4 or (len(cells) == 4 and most.max() > 20)  # a few small numbers may be weights
    is_alike = most.min() >= most.max() / 2 and (is_wide or (has_loops and most[1] > 1))
    return bool(is_alike or (len(cells) > 4 and (has_loops or table.width >= len(table.top))) or cells[:2].max() <= 1)


def _make_a_graph(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two columns have words in common, or more numbers than ids and weights share by chance."""
    shared, vertices = [*filter(None, {*one} & {*other})], len({*one, *other})
    if not all(map(is_number, shared)):
        return vertices > min(len(one) / 2, 10)  # more than a few categories
    return max(10, vertices / 4) < len(shared) <= vertices <= len(one) / 1.5 and not any(np.equal(one, other))
