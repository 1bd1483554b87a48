"""Which row of a table names its columns, and the one rule for which two hold the edge, as docs/files.md states it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from graphgauge.errors import InputError
from graphgauge.files.table import BLANKS, MAX_TITLE_LINES, Pair, Table
from graphgauge.files.text import is_number, quote_all

ADJLIST = "If each line is a vertex and its neighbors, set format to 'adjlist'."
TWO_MODE = f"Save a two-mode matrix with one edge a line, and other ids for its rows than for its columns. {ADJLIST}"

_DIRECTIONS = (
    "source|src|from|origin target|tgt|dst|dest|destination|to, sender receiver|recipient, citing cited, parent child, "
    "follower followee|followed|following, head tail, subject object, ego alter, left right, row col"
)
_ORDERS = "start end, 1 2, a b, first second"
_VERTEX = re.compile(
    "node|vertex|user|account|person|friend|follower|author|coauthor|actor|character|member|contact|neighbou?r|gene|"
    "protein|page|item|city|airport|country|word|entity|u|v|(node|user)?(id|name)"
)
_ATTRIBUTE = re.compile(
    "weights?|value|count|score|rating|cost|distance|length|time|timestamp|date|datetime|year|type|kind|sign|"
    "relation|relationship|interaction|degree|age|gender"
)
_THING = re.compile("item|movie|product|book|song|artist|group|community|cluster|event|paper|page|tag|topic|class")
_DATE = r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d)([T ].*)?"
_DATE_OR_YEAR = rf"{_DATE}|(19|20)\d\d"
_UNIX_TIME = r"1\d{9}(\d{3}|\.\d+)?"
# A number, a date or a gap.
_no_word = re.compile(r"(?i)[\W\d]*(\d[et][\W\d]+z?)?|n/?a|nan|null|none|inf|true|false|#.*").fullmatch


def refusal(cause: str) -> InputError:
    return InputError(f"{cause} Set columns to the two that hold the edge, by name or position.", field="columns")


def label(header: list[str], at: int) -> str:
    """A column's name, or its position from 1 if it has none of its own."""
    return header[at] if at < len(header) and header[at] and header.count(header[at]) == 1 else str(at + 1)


def unclear(header: list[str], readings: list[Pair]) -> InputError:
    listed = ", or ".join(quote_all([label(header, a), label(header, b)]) for a, b in readings[:6])
    return refusal(f"It is unclear which two columns make an edge: {listed}.")


def _words(name: str) -> set[str]:
    """The words of "FromNodeId", "from_node_id" or "node1"."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name[:100])}


def is_familiar(name: str) -> bool:
    return bool(_words(name)) and all(_VERTEX.fullmatch(word) or _ATTRIBUTE.fullmatch(word) for word in _words(name))


def is_unnamed(row: list[str]) -> bool:
    """Whether `row` only counts the columns, as pandas, polars, R and Excel do for want of names."""
    cells = [cell for cell in row if cell]
    first = re.fullmatch(r"(V|X|(?i:var|col|column)|(?=0))[ _]?([01])", "".join(cells[:1]))
    return bool(first and cells[1:] and cells == [f"{first[0][:-1]}{int(first[2]) + at}" for at in range(len(cells))])


def two_kinds(one: str, other: str) -> bool:
    """Whether two columns name different things, as "userId" and "movieId" do, and "page" and "linked_page" do not."""
    is_of_thing = (is_familiar(a) and any(map(_THING.fullmatch, _words(b))) for a, b in ((one, other), (other, one)))
    return _words(one) & _words(other) <= {"id"} and any(is_of_thing)


def _named_pairs(header: list[str], roles: str, *, alike: bool = True) -> dict[Pair, str]:
    """The columns whose names have opposite roles and are otherwise `alike`, with the first one's other words."""
    names, pairs = [*map(_words, header[:1000])], dict[Pair, set[str]]()
    for family in roles.split(", "):
        sides = [{*side.split("|")} for side in family.split()]
        tails, heads = ([(at, name - side) for at, name in enumerate(names) if name & side][:20] for side in sides)
        pairs |= {(a, b): rest for a, rest in tails for b, same in heads if (rest == same or not alike) and a != b}
    return {pair: " ".join(rest) for pair, rest in sorted(pairs.items()) if not any(map(_ATTRIBUTE.fullmatch, rest))}


def _plain_pairs(header: list[str]) -> list[Pair]:
    """Such as "from" and "to", or "node1" and "node2". Beside "source", "source_name" only describes the vertex."""
    directed, ordered = _named_pairs(header, _DIRECTIONS), _named_pairs(header, _ORDERS)
    plain = [pair for pair, rest in directed.items() if not rest] or [p for p in directed if is_familiar(directed[p])]
    return sorted(plain + [pair for pair, rest in ordered.items() if is_familiar(rest)])


def header_pair(row: list[str]) -> list[str]:
    """Two cells that mark `row` as a header, or none. "CDK1" and "CDK2" may well be an edge."""
    return next(([row[a], row[b]] for a, b in [*_plain_pairs(row), *_named_pairs(row, _DIRECTIONS)]), [])


def given_columns(wanted: Sequence[str], header: list[str], width: int) -> Pair:
    """A name as written goes first, then a name in another letter case, then a position."""
    found = []
    for name in wanted:
        matches = [at for at, cell in enumerate(header) if cell == name]
        matches = matches or [at for at, cell in enumerate(header) if cell.casefold() == name.casefold()]
        found += matches or [at for at in range(width) if name == str(at + 1)]
    if not len(wanted) == len(found) == len({*found}) == 2:
        has = quote_all([label(header, at) for at in range(width)])
        raise refusal(f"{quote_all(wanted)} do not pick two of the table's columns, which are {has}.")
    return found[0], found[1]


def choose_columns(table: Table, *, literal: bool) -> Pair:
    """With `literal`, the first two columns are a candidate whatever they seem to hold."""
    header = [] if is_unnamed(table.header) else table.header
    if not header and table.width > 2 and _holds(table, 1, r"<?[-=]+>?|[→↔–—]"):
        return 0, 2
    first = (0, 1)
    while first[1] + 1 < table.width and _is_margin(table, first[0]):
        first = first[1], first[1] + 1
    found = [pair for pair in _plain_pairs(header) if pair == first or not _holds(table, pair[0], _DATE_OR_YEAR)]
    if not found:
        found = [pair for pair in _named_pairs(header, f"{_DIRECTIONS}, {_ORDERS}") if not _describes(table, pair[0])]
        may_be_ids = literal or not any(_describes(table, at) for at in first)
        if may_be_ids and not any({*pair} & {*first} for pair in found):
            unlike = [pair for pair in _named_pairs(header, _DIRECTIONS, alike=False) if not _describes(table, pair[0])]
            found = [first, *(found or ([] if first in unlike else unlike))]
    if not found:
        names = quote_all(table.header or table.top[0])
        raise refusal(f"The table lists vertices, not edges, or its first two columns are not the edge: {names}.")
    series = [label(header, found[0][1]).replace("2", digit) for digit in "123"]
    nominates = found[0] == (1, 2) != first and re.match("(?i)friend|choice|contact|neighbo|nomin", series[0])
    if nominates or len({*series} & {*header}) == 3:
        raise refusal(f"The columns {quote_all(header)} may be those of a matrix, or list neighbors. {TWO_MODE}")
    if len(found) > 1:
        raise unclear(header, found)
    return found[0]


def _holds(table: Table, at: int, pattern: str) -> bool:
    return any(table.column(at)) and all(re.fullmatch(pattern, cell) for cell in table.column(at) if cell)


def _is_margin(table: Table, at: int) -> bool:
    """Whether a column is empty, or holds the row numbers that pandas and R write."""
    has_no_name = table.header[at:][:1] in ([""], ["Unnamed: 0"])
    return not any(table.column(at)) or (has_no_name and _holds(table, at, r"\d+"))


def _describes(table: Table, at: int) -> bool:
    """Whether a column holds dates, or is named as an attribute is."""
    name = _words(label(table.header, at))
    if at == 0 and table.width > 2:
        is_key = name - {"edge"} == {"id"} and not is_familiar(table.header[1])
        if is_key or (_holds(table, 0, _UNIX_TIME) and not any(len(cell) > 8 for cell in table.column(1))):
            return True
    dates = _DATE_OR_YEAR if name in ({"start"}, {"end"}) else _DATE
    is_label = name in ({"label"}, {"index"}) or (at, name) in ((0, {"row"}), (1, {"name"}))
    return is_label or _holds(table, at, dates) or any(map(_ATTRIBUTE.fullmatch, name))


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
    """Whether a row begins like "actor,partner", "team1,team2" or "from_a,to_b"; not like "CDK1,CDK2"."""
    cells = table.top[at][:2]
    is_ordered = re.match("[a-z]{3}", cells[0]) and any(_named_pairs(cells, _ORDERS).values())
    known = is_ordered or any(map(is_familiar, cells)) or _named_pairs(table.top[at][:3], _DIRECTIONS, alike=False)
    return bool(known) and not _are_ids(table, at, cells)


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
