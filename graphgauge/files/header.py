"""Which of a table's first rows are titles, and which is its header."""

import re
from collections import Counter
from collections.abc import Sequence

from graphgauge.files.columns import ATTRIBUTE, VERTEX, named_pairs, words
from graphgauge.files.table import BLANKS, MAX_TITLES, Table, below_titles
from graphgauge.files.text import is_number

_FAMILIAR = f"{VERTEX}|{ATTRIBUTE}|username|screen|character|row|friend|follower|contact|neighbou?r|airport|country"
# A number, a date, a flag or a gap.
_is_figure = re.compile(r"(?i)[\W\d]*(\d[et][\W\d]+z?)?|n/?a|nan|null|none|inf|true|false|#.*").fullmatch


def find_header(table: Table, names: Sequence[str] = ()) -> tuple[int, bool]:
    """The number of titles, and whether a header follows them. A row that holds all of `names` is one."""
    if table.file.origin == "frame":
        return 0, True
    for at, row in enumerate(table.top[: MAX_TITLES + 1]):
        if _names_the_edge(table, row, names or ("source", "target")) or _heads_a_matrix(table, at):
            return at, True
        if _begins_with_numbers(row) or (row[1:] and row[0] and row[0] in table.column(1)[at + 1 :]):
            break  # an edge, so no header is further down
    start = count_misfits(table)
    if is_familiar(table.top[start]) and _is_apart(table, table.top[start]):
        return start, True
    # The last of the rows that do not fit is a header if it has a name for each column.
    above = table.top[start - 1] if start else []
    is_full = len(above) == table.width > 1 and above[1] and not above[0].endswith(":")
    return (start - 1, True) if is_full and not (above[0] and any(map(_is_figure, above[:2]))) else (start, False)


def _names_the_edge(table: Table, row: list[str], names: Sequence[str]) -> bool:
    cells = row[:2] if table.separator == BLANKS and len(row) > table.width else row  # it may be a sentence
    has_pair = any(named_pairs(cells).values()) or bool(named_pairs(cells[:3]) and is_familiar(cells))
    return {*map(str.casefold, names)} <= {*map(str.casefold, cells)} or (has_pair and _is_apart(table, row))


def _heads_a_matrix(table: Table, at: int) -> bool:
    """Whether the row counts the columns, or has the labels of the rows below it."""
    row, labels = table.top[at], table.column(0)[at + 1 : at + 5]
    return row[:5] in ([*"01234"], [*"12345"]) or (len(row) > 4 and not _is_figure(row[0]) and row[1:5] == labels)


def _begins_with_numbers(row: list[str]) -> bool:
    return len(row) > 1 and all(map(is_number, row[:2]))


def is_familiar(row: list[str]) -> bool:
    """Whether a row begins like "actor,partner", "team1,team2" or "from_a,to_b"; not like "CDK1,CDK2"."""
    is_paired = any(re.search("(?i:from|source|column)|^[a-z]{3}", row[a]) for a, _ in named_pairs(row[:3]))
    return is_paired or any(words(name) == words(name, _FAMILIAR) != set() for name in row[:2])


def _is_apart(table: Table, row: list[str]) -> bool:
    """Whether its first two cells are no ids of other rows, nor numbered as they are: "user1" above "user3"."""
    others = {re.sub(r"\d+", "0", cell) for other in table.top if other != row for cell in other[:2] if cell}
    return others.isdisjoint(re.sub(r"\d+", "0", cell) for cell in row[:2])


def count_misfits(table: Table) -> int:
    """The rows at the top that lack the shape of those further down, and have none of their ids."""
    body = [[*filter(None, below_titles(table.column(at)))] for at in range(min(table.width, 20))]
    figures = [at for at, cells in enumerate(body) if sum(not _is_figure(one) for one in cells) < len(cells) / 10]
    figures += range(table.width, table.width + 20) if table.separator == BLANKS else []  # a sentence's spare words
    # A stray is a word where other rows have figures. A row has none if each of its ids is in another edge too.
    degree = Counter(one for edge in {frozenset(row[:2]) for row in table.top} for one in edge)
    suspects = [row if any(degree[one] == 1 for one in row[:2]) else [] for row in table.top]
    strays = [sum(not _is_figure(row[at]) for at in figures if at < len(row)) for row in suspects]
    ids = {one for at, row in enumerate(table.top) if len(row) >= table.width and not strays[at] for one in row[:2]}
    for at, row in enumerate(table.top[: MAX_TITLES + 2]):
        is_caption = row[0].endswith(":") or not any(row[1:]) or (body[0] and not row[0])
        has_an_id = any(one in ids for one in row[:2] if one and (len(row) == table.width or not is_number(one)))
        # Two strays mark a header. Where ids are numbers, all that stands above it is a title.
        has_names = max(strays[at : MAX_TITLES + 2 if 0 in figures else at + 1]) > 1
        if _begins_with_numbers(row) or (has_an_id and not is_caption and not has_names):
            return at
    return 0
