"""Edge lists: one edge a row, in any table that people save or type."""

from collections.abc import Sequence
from itertools import chain

from graphgauge.files.blocks import BlockReader
from graphgauge.files.columns import ADJLIST, choose_columns, given_columns, label
from graphgauge.files.doubts import LITERALLY, check_choice, check_ids, check_rows
from graphgauge.files.entries import Entries
from graphgauge.files.table import Pair, Table
from graphgauge.files.text import is_number, line_error, quote

MAX_COLUMNS = 1000


def read_edgelist(table: Table, columns: Sequence[str], *, literal: bool) -> Entries:
    """With `literal`, the user has named the format, and a file that could mean something else is read as it stands."""
    header, width = table.header, max(table.width, *map(len, table.top))
    if width > MAX_COLUMNS:
        raise line_error(table.lines[0], f"it has {width:,} fields, and an edge list {MAX_COLUMNS:,}. {ADJLIST}")
    pair = given_columns(columns, header, width) if columns else choose_columns(table, literal=literal)
    entries = _read_rows(table, pair, literal)
    read = [label(header, at) for at in pair]
    ignored = [label(header, at) for at in range(width) if at not in pair and any(table.column(at))]
    entries.facts.update(header=header or None, columns=read, ignored_columns=ignored)
    if not literal:
        check_ids(table, pair, entries)
        if not header:
            check_rows(table, entries)
        if not columns:
            check_choice(table, pair, entries)
    return entries


def _read_rows(table: Table, pair: Pair, literal: bool) -> Entries:
    entries, blocks, room = Entries(), table.file.blocks(), max(table.width, max(pair) + 1)
    at_once = BlockReader(table, pair, entries)
    for block in blocks:
        if at_once.add(block[1]):
            continue
        # A quoted field may run on into the next block, so the rest is then read as one.
        for line, row in table.rows(chain([block], blocks if '"' in block[1] else [])):
            if len(row) <= max(pair):
                cause = f"{quote(table.separator.join(row))} lacks one of the two ids of an edge."
                raise line_error(line, f"{cause} Complete or remove the line. {ADJLIST}")
            # Spare numbers are weights. Spare words are likely the rest of an id that was cut at a separator.
            if any(row[room:]) and not literal and (table.header or not all(map(is_number, row[2:]))):
                cause = f"{quote(table.separator.join(row))} has {len(row)} fields, where {room} were expected."
                remedy = "Put an id that holds the separator in quotes. If rows begin with a label, set columns to 2,3."
                raise line_error(line, f"{cause} {remedy} {LITERALLY} {ADJLIST}")
            entries.add(line, row[pair[0]], [row[pair[1]]])
    return entries
