"""Edge lists: one edge a row. Once all are read, the outcome is tested for signs that the table meant otherwise."""

import re
from collections.abc import Iterator
from itertools import chain, combinations, filterfalse, islice, zip_longest

import numpy as np

from graphgauge.files.columns import ADJLIST, MATRIX, Pair, choose_columns, given_columns, named_pairs, refusal, words
from graphgauge.files.entries import Blocks, Entries
from graphgauge.files.table import BLANKS, Table
from graphgauge.files.text import NUMBER, is_number, line_error, quote

_LITERALLY = "To read the file as it stands, set format to 'edgelist'."
_MISSING = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "<NA>", "\\N", "N/A", "NaN", "NULL"}
_SPOILT_NUMBER = r"(?i)-|\?|n/?a|nan|null|none|-?inf(inity)?|#.*|\d+\s\d.*|\d[.,]?\d*e\+(1[1-9]|[2-9]\d)"
_THING = "item|movie|product|book|song|artist|group|community|cluster|event|tag|topic"


def read_edgelist(table: Table, columns: list[str], *, literal: bool) -> Entries:
    """With `literal`, the user has named the format, and a file that could mean something else is read as it stands."""
    if (width := max(table.width, *map(len, table.top))) > 1000:
        raise line_error(table.lines[0], f"it has {width:,} fields, and an edge list at most 1,000. {ADJLIST}")
    pair = given_columns(table, columns, width) if columns else choose_columns(table, literal=literal)
    entries, blocks, room = Entries(), table.file.blocks(), max(table.width, max(pair) + 1)
    for block in filterfalse(Blocks(table, pair, entries).add, blocks):
        for line, row in table.rows(chain([block], blocks if '"' in block[1] else [])):  # a quote may run on
            # Spare numbers are weights. Spare words are likely the rest of an id that was cut at a separator.
            is_long = any(row[room:]) and not literal and (table.header or not all(map(is_number, row[2:])))
            if is_long or len(row) <= max(pair):
                cause = f"{quote(table.separator.join(row))} should have {room} fields, not {len(row)}."
                raise line_error(line, f"{cause} Correct it, quote its ids, or set columns. {ADJLIST}")
            entries.add(line, row[pair[0]], [row[pair[1]]])
    literal = literal or not entries.ends  # a header that is only repeated leaves nothing to doubt
    for name, cause in () if literal else _bad_ids(table, pair, entries):
        line = next((line for line, row in table.rows() if name in (row[pair[0]], row[pair[1]])), 1)
        raise line_error(line, f"{quote(name)} {cause}. Correct or remove the line. {_LITERALLY}")
    for cause in () if literal or table.header else _bad_start(table, entries):
        raise line_error(table.lines[0], f"{cause} {_LITERALLY}")
    if not (literal or columns):
        _check_choice(table, pair, entries)
    ignored = [table.label(at) for at in range(width) if at not in pair and any(table.column(at))]
    entries.facts.update(title_lines=table.titles)
    entries.facts.update(columns=[*map(table.label, pair)], ignored_columns=ignored, header=table.header or None)
    return entries


def _bad_ids(table: Table, pair: Pair, entries: Entries) -> Iterator[tuple[str, str]]:
    ids, (sources, targets) = entries.ids, map(table.column, pair)
    missing = _MISSING | {"NA"} if max(map(len, targets)) > 2 else _MISSING  # among codes, NA is Namibia
    is_numeric = 2 * sum(bool(is_number(cell)) for cell in sources + targets) > len(sources)
    for name in [name for name in ids if not name.isdecimal()] if is_numeric else sorted(missing & ids.keys()):
        if name in missing or re.fullmatch(_SPOILT_NUMBER, name):
            yield name, "is not an id, but a missing value or a rounded number"
        plain = {f"{float(name.replace(',', '.')):.17g}", name.replace(",", "")} if is_number(name) else set()
        for twin in ids.keys() & plain - {name, name.lstrip("+")}:
            yield name, f"and {quote(twin)} would be two vertices"
    for line in [] if is_numeric else [line for name, line in table.marked.items() if name in ids]:
        raise line_error(line, "this may be a comment or an edge. Put a space after its mark, or quote its first id.")
    last, figure = (next(islice(ids, end, None)) for end in entries.ends[-2:])
    is_unlike = all(is_number(a) or not is_number(b) for a, b in zip(sources, targets, strict=True) if a != last)
    if is_unlike and is_number(figure) and last[0].isalpha() and np.sum(entries.pairs == ids[last]) == 1 < len(ids) - 3:
        yield last, "is not an id, but seems to begin a total"


def _bad_start(table: Table, entries: Entries) -> Iterator[str]:
    """Without a header, the rows may be an adjacency list, and the first may be no edge."""
    rest, names = entries.pairs[1:], [*islice(entries.ids, 1000)]
    lengths = {len(row) - row.count("") for row in table.top}
    has_spaced_ids = table.separator == BLANKS and not all(is_number(cell) for row in table.top for cell in row[2:])
    if len(lengths) > 2 or (len(lengths) == 2 and (has_spaced_ids or np.bincount(entries.pairs[:, 0]).max() == 1)):
        yield f"the rows from here differ in length. {ADJLIST}"
    if {str(len(rest)), f"{len(rest) / 2:.15g}"} & {*table.top[0][1:3]} and all(map(str.isdecimal, entries.ids)):
        values = np.array([*map(float, entries.ids)])
        if len(rest) > 2 and values[0] - values[rest].max() in (0, 1 - values.min()):  # ids count from 1, or from 0
            yield "this may be the numbers of vertices and edges. If so, remove it."
    if rest.size and rest.min() > 1 and (names[:2] == ["0", "1"] or not all(map(is_number, names[:2]))):
        entries.facts["notes"] = [f"Line {table.lines[0]} was read as an edge, though its ids appear nowhere else."]
        looks = [[bool(re.search(kind, name)) for kind in ("[A-Z]", "[a-z]", r"\d", r"\s")] for name in names]
        if looks[0] not in looks[2:] or looks[1] not in looks[2:]:
            yield "this may not be an edge: its ids look unlike all others. If it is a header or a title, remove it."


def _check_choice(table: Table, pair: Pair, entries: Entries) -> None:
    """Columns that were read only because they come first must look like the two ends of edges."""
    (key, other), (sources, targets) = map(table.label, pair), map(table.column, pair)
    as_source, as_target = (np.bincount(ends, minlength=len(entries.ids)) for ends in entries.pairs.T)
    in_both, row_each = np.mean(as_source * as_target > 0), len(sources) > 2 and as_source.max() == 1
    if row_each and sum(len({*re.split(r"[][,;| ']+", cell)} & entries.ids.keys()) > 1 for cell in targets) > 1:
        raise refusal(f"The column {quote(other)} seems to hold lists. If so, put one edge on each line.")
    if pair in named_pairs(table.header) and (pair[0] < pair[1] or in_both):
        return  # but in "gene,target,source", the source is a database
    # With a row for each vertex, edges would make a tree, of which only the root has no row.
    is_no_tree = np.count_nonzero(as_target) > 1 and (not in_both or (as_source.all() and not as_target.all()))
    is_keyed = table.header and (is_no_tree or "id" in words(key) - words(other))
    has_figures = all(map(is_number, filter(None, targets))) and not any(map(is_number, sources))
    is_series = "1" in words(other) and "0" not in words(key)  # as in "name,friend1,friend2,friend3"
    if (row_each and (is_keyed or has_figures)) or is_series or _is_block_of_numbers(table, pair[0]):
        raise refusal(f"The table may list vertices, not edges, or be a matrix. {MATRIX} {ADJLIST}")
    rows = islice(table.rows(), 200_000 if table.width > 2 and (row_each or in_both < 1 / 4) else 0)
    for (a, one), (b, two) in combinations(enumerate(zip_longest(*(row[: pair[0] + 4] for _, row in rows))), 2):
        if {a, b} != {*pair} and _make_a_graph(one, two):
            raise refusal(f"The edge may be in {quote(key, other)}, or in {quote(table.label(a), table.label(b))}.")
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
