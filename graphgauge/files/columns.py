"""The one rule for which two columns of a table hold the edge. docs/files.md states it for users."""

import re
from collections.abc import Sequence

from graphgauge.errors import InputError
from graphgauge.files.table import Pair, Table
from graphgauge.files.text import quote_all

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


def looks_like_ends(row: list[str]) -> bool:
    """Whether a row begins like "actor,partner", "team1,team2" or "from_a,to_b"; not like "CDK1,CDK2"."""
    is_ordered = re.match("[a-z]{3}", row[0]) and any(_named_pairs(row[:2], _ORDERS).values())
    return bool(is_ordered or any(map(is_familiar, row[:2])) or _named_pairs(row[:3], _DIRECTIONS, alike=False))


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
