"""Which two columns of a table hold the edge. docs/files.md states the rule."""

import re
from itertools import product

from graphgauge.errors import InputError
from graphgauge.files.table import Table
from graphgauge.files.text import quote

type Pair = tuple[int, int]
ADJLIST = "If each line is a vertex and its neighbors, set format to 'adjlist'."
MATRIX = "For a square matrix, set format to 'matrix'. Save a two-mode matrix with one edge a line, on distinct ids."
_COUNTING = ("1 2", "a b", "first second")
_OPPOSITES = """source|src|from|origin target|tgt|dst|dest|destination|to, sender receiver|recipient, citing cited,
follower followee|followed|following, parent child, head tail, subject object, ego alter, left right, start end"""
VERTEX = "node|vertex|user|account|person|author|actor|member|gene|protein|page|item|city|word|u|v|(user)?id|name"
ATTRIBUTE = "weights?|value|count|score|rating|cost|distance|length|time(stamp)?|date|year|type|interaction|age|degree"
_DATE = r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d)([T ].*)?"


def refusal(cause: str) -> InputError:
    return InputError(f"{cause} Set columns to the two that hold the edge, by name or position.", field="columns")


def words(name: str, among: str = ".*") -> set[str]:
    found = map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name[:100]))  # as in "FromNode_1"
    return {word for word in found if re.fullmatch(among, word)}


def named_pairs(header: list[str]) -> dict[Pair, bool]:
    """The columns whose names are opposites. A pair is plain if any other words in its names mean a vertex."""
    names, pairs = {at: words(name) for at, name in enumerate(header[:1000]) if not words(name, ATTRIBUTE)}, {}
    for opposites in (*re.split(r",\s", _OPPOSITES), *_COUNTING):
        sides = [[at for at in names if names[at] & {*side.split("|")}][:20] for side in opposites.split()]
        # Beside a bare "source", "source_name" only describes the vertex.
        for a, b in product(*([at for at in side if len(names[at]) == 1] or side for side in sides)):
            is_alike, rest = len(names[a] ^ names[b]) == 2, names[a] & names[b]
            is_series = rest | {"0"} in names.values() or rest | {"3"} in names.values()
            if a != b and (is_alike or opposites not in _COUNTING) and not is_series:
                pairs[a, b] = is_alike and rest <= words(header[a], VERTEX) and not names[a] <= {"start", "1", "a"}
    return pairs


def given_columns(table: Table, wanted: list[str], width: int) -> Pair:
    labels, found = [*map(table.label, range(width))], []
    for name in wanted:  # a name in any letter case goes before a position
        matches = [at for at, label in enumerate(labels) if label.casefold() == name.casefold()]
        found += matches or [at for at in range(width) if name == str(at + 1)]
    if not len(wanted) == len(found) == len({*found}) == 2:
        raise refusal(f"{quote(*wanted)} are not two of the table's columns, which are {quote(*labels)}.")
    return found[0], found[1]


def choose_columns(table: Table, *, literal: bool) -> Pair:
    """With `literal`, the first two columns are a candidate whatever they seem to hold."""
    named, first = named_pairs(table.header), _first_two(table)
    spans = {(a, b) for a, b in named if words(table.header[a], "from|start") and table.holds(a, r"(19|20)\d\d")}
    undated = {pair for pair in named if pair not in spans and not table.holds(pair[0], _DATE)}
    # "trip,from_stop,to_stop" leaves one reading, but "name,friend1,friend2" leaves two.
    is_taken = any({a, b} & {*first} for a, b in named if not words(table.header[a], "1|a"))
    loose = {first, *undated} if not is_taken and (literal or _may_be_ids(table, first)) else undated
    plain = [pair for pair, is_plain in named.items() if is_plain and pair in {first, *undated}]
    by_id = [(a, b) for a, b in plain if "name" not in words(table.header[a])]  # "from_id" goes before "from_name"
    if len(found := sorted(by_id or plain or loose)) == 1:
        return found[0]
    if listed := ", or ".join(quote(*map(table.label, pair)) for pair in found[:6]):
        raise refusal(f"It is unclear which two columns make an edge: {listed}.")
    raise refusal(f"The table lists vertices, not edges, or its first two columns are not the edge. {MATRIX}")


def _first_two(table: Table) -> Pair:
    """Past empty columns, the row numbers of pandas and R, and an arrow between the two."""
    counters = {at for at, name in enumerate(table.header) if name in ("", "Unnamed: 0") and table.holds(at, r"\d+")}
    left = next((at for at in range(table.width - 1) if any(table.column(at)) and at not in counters), 0)
    return left, left + (2 if table.holds(left + 1, "<?[-=]+>?|[→↔–—]") else 1)


def _may_be_ids(table: Table, pair: Pair) -> bool:
    is_unix_time = table.width > 2 and table.holds(pair[0], r"1\d{9}\S*") and table.holds(pair[1], ".{,8}")
    is_other = any(table.holds(at, _DATE) or words(table.label(at), f"{ATTRIBUTE}|label") for at in pair)
    return not (is_unix_time or is_other)
