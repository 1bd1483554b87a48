"""Which row of a table is its header, and which two columns hold the edge. docs/files.md states the rule."""

import re
from collections.abc import Sequence
from itertools import product

from graphgauge.errors import InputError
from graphgauge.files.table import BLANKS, Table, below_titles
from graphgauge.files.text import is_number, quote

type Pair = tuple[int, int]
ADJLIST = "If each line is a vertex and its neighbors, set format to 'adjlist'."
MATRIX = "For a square matrix, set format to 'matrix'. Save a two-mode matrix with one edge a line, on distinct ids."
_COUNTING = ("1 2", "a b", "first second")
_OPPOSITES = """source|src|from|origin target|tgt|dst|dest|destination|to, sender receiver|recipient, citing cited,
follower followee|followed|following, parent child, head tail, subject object, ego alter, left right, start end"""
_VERTEX = "node|vertex|user|account|person|author|actor|member|gene|protein|page|item|city|word|u|v|(user)?id|name"
_ATTRIBUTE = "weights?|value|count|score|rating|cost|distance|length|time(stamp)?|date|year|type|interaction|age|degree"
_FAMILIAR = f"{_VERTEX}|{_ATTRIBUTE}|username|screen|character|row|friend|follower|contact|neighbou?r|airport|country"
_DATE = r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?/\d\d?/\d\d)([T ].*)?"
_is_figure = re.compile(r"(?i)[\W\d]*(\d[et][\W\d]+z?)?|n/?a|nan|null|none|inf|true|false|#.*").fullmatch  # or a gap


def refusal(cause: str) -> InputError:
    return InputError(f"{cause} Set columns to the two that hold the edge, by name or position.", field="columns")


def words(name: str, among: str = ".*") -> set[str]:
    found = map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name[:100]))  # as in "FromNode_1"
    return {word for word in found if re.fullmatch(among, word)}


def named_pairs(header: list[str]) -> dict[Pair, bool]:
    """The columns whose names are opposites. A pair is plain if any other words in its names mean a vertex."""
    names, pairs = {at: words(name) for at, name in enumerate(header[:1000]) if not words(name, _ATTRIBUTE)}, {}
    for opposites in (*re.split(r",\s", _OPPOSITES), *_COUNTING):
        sides = [[at for at in names if names[at] & {*side.split("|")}][:20] for side in opposites.split()]
        # Beside a bare "source", "source_name" only describes the vertex.
        for a, b in product(*([at for at in side if len(names[at]) == 1] or side for side in sides)):
            is_alike, rest = len(names[a] ^ names[b]) == 2, names[a] & names[b]
            is_series = rest | {"0"} in names.values() or rest | {"3"} in names.values()
            if a != b and (is_alike or opposites not in _COUNTING) and not is_series:
                pairs[a, b] = is_alike and rest <= words(header[a], _VERTEX) and not names[a] <= {"start", "1", "a"}
    return pairs


def find_header(table: Table, names: Sequence[str] = ()) -> tuple[int, bool]:
    """The number of titles, and whether a header follows them. A frame's first row is one, as is any with `names`."""
    top, keys, start = table.top, table.column(0), count_misfits(table)
    wanted = set() if table.file.origin == "frame" else {*map(str.casefold, names)} or {"source", "target"}
    for at, row in enumerate(top[:31]):
        cells = row[:2] if table.separator == BLANKS and len(row) > table.width else row  # it may be a sentence
        is_named = any(named_pairs(cells).values()) or (named_pairs(cells[:3]) and is_familiar(cells))
        labels_rows = len(row) > 4 and not _is_figure(row[0]) and row[1:5] == keys[at + 1 : at + 5]
        heads_matrix = labels_rows or row[:5] in ([*"01234"], [*"12345"])
        if wanted <= {*map(str.casefold, cells)} or (is_named and _is_apart(top, row)) or heads_matrix:
            return at, True
        if row[1:] and row[0] and (all(map(is_number, row[:2])) or row[0] in table.column(1)[at + 1 :]):
            break  # an edge, so no header is further down
    if is_familiar(top[start]) and _is_apart(top, top[start]):
        return start, True
    above = top[start - 1] if start else []
    is_full = len(above) == table.width > 1 and above[1] and not above[0].endswith(":")
    return (start - 1, True) if is_full and not (above[0] and any(map(_is_figure, above[:2]))) else (start, False)


def is_familiar(row: list[str]) -> bool:
    """Whether a row begins like "actor,partner", "team1,team2" or "from_a,to_b"; not like "CDK1,CDK2"."""
    is_paired = any(re.search("(?i:from|source|column)|^[a-z]{3}", row[a]) for a, _ in named_pairs(row[:3]))
    return is_paired or any(words(name) == words(name, _FAMILIAR) != set() for name in row[:2])


def _is_apart(rows: list[list[str]], row: list[str]) -> bool:
    others = {re.sub(r"\d+", "0", cell) for other in rows if other != row for cell in other[:2] if cell}
    return others.isdisjoint(re.sub(r"\d+", "0", cell) for cell in row[:2])  # "user1" is not, above "user3"


def count_misfits(table: Table) -> int:
    """The rows at the top that lack the shape of those further down, and have none of their ids."""
    body = [[*filter(None, below_titles(table.column(at)))] for at in range(min(table.width, 20))]
    figures = [at for at, cells in enumerate(body) if sum(not _is_figure(one) for one in cells) < len(cells) / 10]
    figures += range(table.width, table.width + 20) if table.separator == BLANKS else []  # a sentence's spare words
    ends = [one for pair in {frozenset(row[:2]) for row in table.top} for one in pair]
    suspects = [row if 1 in map(ends.count, row[:2]) else [] for row in table.top]  # not if other rows have both ids
    strays = [sum(not _is_figure(row[at]) for at in figures if at < len(row)) for row in suspects]
    ids = {one for at, row in enumerate(table.top) if len(row) >= table.width and not strays[at] for one in row[:2]}
    for at, row in enumerate(table.top[:32]):
        is_caption = row[0].endswith(":") or not any(row[1:]) or (body[0] and not row[0])
        recurs = any(one in ids for one in row[:2] if one and (len(row) == table.width or not is_number(one)))
        has_names = max(strays[at : 32 if 0 in figures else at + 1]) > 1  # in this row, or above numbers further down
        if (row[1:] and all(map(is_number, row[:2]))) or (recurs and not is_caption and not has_names):
            return at
    return 0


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
    named = named_pairs(table.header)
    counters = {at for at, name in enumerate(table.header) if name in ("", "Unnamed: 0") and table.holds(at, r"\d+")}
    left = next((at for at in range(table.width - 1) if any(table.column(at)) and at not in counters), 0)
    first = left, left + (2 if table.holds(left + 1, "<?[-=]+>?|[→↔–—]") else 1)
    spans = {(a, b) for a, b in named if words(table.header[a], "from|start") and table.holds(a, r"(19|20)\d\d")}
    undated = {pair for pair in named if pair not in spans and not table.holds(pair[0], _DATE)}
    # "trip,from_stop,to_stop" leaves one reading, but "name,friend1,friend2" leaves two.
    is_taken = any({a, b} & {*first} for a, b in named if not words(table.header[a], "1|a"))
    is_time = table.holds(left, r"1\d{9}\S*") and table.holds(left + 1, ".{,8}") and table.width > 2
    is_other = any(table.holds(at, _DATE) or words(table.label(at), f"{_ATTRIBUTE}|label") for at in first)
    loose = undated if is_taken or ((is_time or is_other) and not literal) else {first, *undated}
    plain = [pair for pair in named if named[pair] and pair in {first, *undated}]
    by_id = [(a, b) for a, b in plain if "name" not in words(table.header[a])]  # "from_id" goes before "from_name"
    if len(found := sorted(by_id or plain or loose)) == 1:
        return found[0]
    if listed := ", or ".join(quote(*map(table.label, pair)) for pair in found[:6]):
        raise refusal(f"It is unclear which two columns make an edge: {listed}.")
    raise refusal(f"The table lists vertices, not edges, or its first two columns are not the edge. {MATRIX}")
