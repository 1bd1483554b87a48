"""Which of a table's first rows are titles, and which is its header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphgauge.files.columns import header_pair, is_unnamed, looks_like_ends
from graphgauge.files.table import BLANKS, MAX_TITLE_LINES, Table
from graphgauge.files.text import is_number

# A number, a date or a gap.
_no_word = re.compile(r"(?i)[\W\d]*(\d[et][\W\d]+z?)?|n/?a|nan|null|none|inf|true|false|#.*").fullmatch


def find_header(whole: Table, names: Sequence[str] = (), *, required: bool = False) -> Table:
    """The table below its titles and header. A row that holds all of `names` is the header."""
    if whole.file.origin == "frame":
        return whole.from_row(0, header=True)
    left = next((at for at in range(whole.width - 1) if any(whole.column(at, body=True))), 0)  # past empty columns
    table = replace(whole, top=[row[left:] or [""] for row in whole.top], width=whole.width - left)
    start = _count_misfits(table)
    full = [at for at in range(start + 1) if _is_full(table, table.top[at])]
    familiar = [at for at in full if is_familiar_row(table, at)]
    if required:
        return whole.from_row([*familiar, *full, start][0], header=True)
    leading = enumerate(table.top[: MAX_TITLE_LINES + 1])
    asked = [at for at, row in leading if names and {*map(str.casefold, names)} <= {*map(str.casefold, row)}]
    above = [at for at in full[::-1] if at == start - 1 or not table.top[at][0]]  # a matrix has an empty corner
    headers = [*asked, *_named_rows(table), *({start} & {*familiar}), *above]
    return whole.from_row(headers[0] if headers else start, header=bool(headers))


def _named_rows(table: Table) -> list[int]:
    """The rows above the first plain edge that name a pair, as "from" and "to", or label the rows below them."""
    found = list[int]()
    for at, row in enumerate(table.top[: MAX_TITLE_LINES + 1]):
        may_be_header = len(row) == table.width and row != table.top[-1]
        if may_be_header and is_unnamed(row) and (row[4:] or not row[0] or not _are_ids(table, at, row)):
            return [*found, at]
        if row[1:] and all(map(is_number, row[:2])):
            break
        pair = header_pair(row[:2] if table.separator == BLANKS and len(row) != table.width else row)
        if pair and ([*map(str.lower, pair)] == ["source", "target"] or not _are_ids(table, at, pair)):
            found.append(at)
        elif len({*row[:3]}) == 3 and table.column(0)[at + 1 : at + 4] in (row[:3], row[1:4]):
            found += [at] if all(map(_no_word, table.top[at + 1][1:4])) else []
        elif row[0] and row[0] in table.column(1):
            break
    return found


def is_familiar_row(table: Table, at: int) -> bool:
    return looks_like_ends(table.top[at]) and not _are_ids(table, at, table.top[at][:2])


def _are_ids(table: Table, at: int, cells: list[str]) -> bool:
    """Whether any of `cells` is an id in another row, or is numbered as one is: "user1" beside "user3"."""
    ids = {re.sub(r"\d+", "0", cell) for row in table.top if row != table.top[at] for cell in row[:2]}
    return any(re.sub(r"\d+", "0", cell) in ids for cell in cells)


def _count_misfits(table: Table) -> int:
    """The rows at the top that are unlike those further down, and have none of their ids."""
    columns = [[*filter(None, table.column(at, body=True))] for at in range(min(table.width, 20))]
    numeric = [at for at, cells in enumerate(columns) if sum(not _no_word(cell) for cell in cells) < len(cells) / 10]

    def is_caption(row: list[str]) -> bool:
        lacks_id = any(cells and not cell for cells, cell in zip(columns[:2], [*row, ""], strict=False))
        return lacks_id or (row[0].endswith(":") and not table.column(0)[-1].endswith(":"))

    def fits(row: list[str]) -> bool:
        if row[1:] and all(map(is_number, row[:2])):
            return True
        if is_caption(row) or len(row) < table.width:
            return False
        spare = row[table.width :] if table.separator == BLANKS else []
        return all(map(_no_word, [*spare, *(row[at] for at in numeric)]))

    ids = {cell for row in table.top if fits(row) for cell in row[:2]}
    for at, row in enumerate(table.top[: MAX_TITLE_LINES + 2]):
        ends = [cell for cell in row[:2] if len(row) == table.width or not _no_word(cell)]
        if fits(row) or (ids.intersection(ends) and not is_caption(row)):
            return at
    return 0


def _is_full(table: Table, row: list[str]) -> bool:
    """Whether a row has a name for each column, but perhaps for a first one of row labels."""
    wide_enough = len(row) == table.width or (len(row) > table.width and table.separator != BLANKS)
    return wide_enough and all(row[1:2]) and not row[0].endswith(":") and not (row[0] and any(map(_no_word, row[:2])))
