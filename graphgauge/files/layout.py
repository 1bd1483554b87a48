"""How an edge list is laid out, told from its first lines: titles, header, columns, comments."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from graphgauge.errors import InputError
from graphgauge.files import text
from graphgauge.files.columns import BLANKS
from graphgauge.files.headers import end_columns, is_vertex_name, named_ends
from graphgauge.files.rows import COMMENTS, Row, find_separator, is_number, split_rows
from graphgauge.files.text import Line, LineError, quote

MAX_TITLE_LINES = 30
MAX_COLUMNS = 1000

_WHAT_AN_EDGE_IS = "An edge is two ids, separated by a comma, tab, space, semicolon or bar."

HASHTAG = re.compile(r"#[^\s#]")
_PERCENT_ENCODED = re.compile(r"%(?:[C-F][0-9A-F]%|2[0-9A-F][A-Za-z%])")
_RULE = re.compile(r"[-=_+]{3,}")
_ARROW = re.compile(r"<?[-=]+>?|[→↔–—]")
_ZERO = re.compile(r"0(\.0*)?(e\+0+)?")
_NO_VALUE = re.compile(r"(?i)|-|n/?a|nan|null|none|#.*")


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    """Fields in a usual row, without empty ones at its end."""
    room: int
    """Fields in a usual row, with them."""
    columns: tuple[int, int]
    first_line: int
    """Where the edges begin."""
    title_lines: int
    header: list[str] | None
    numeric: bool
    """Whether the ids are numbers."""
    spare_words: bool
    """Whether there is text after the second field."""
    hashtags: bool
    """Whether ids begin with "#", so that "#word" starts an edge and not a comment."""


def find_layout(path: Path) -> Layout:
    lines = text.sample(line for line in _lines(path) if not is_comment(line[1], hashtags=True))
    plain = [line for line in lines if not is_comment(line[1], hashtags=False)]
    separator = find_separator(plain or lines)
    hashtags = any(
        HASHTAG.match(row[1]) and not row[1].endswith(("!", "?", "N/A"))  # not a spreadsheet error
        for _, row in _rows([line for line in lines if '"' not in line[1]], separator)
        if len(row) > 1
    )
    rows = _rows(lines if hashtags else plain, separator)
    if not rows:
        raise InputError("The file has no edges: it is empty, or holds only comments.")

    if all(len(row) < 2 for _, row in rows):
        raise LineError.at(rows[0][0], f"{quote(rows[0][1][0])} is not an edge. {_WHAT_AN_EDGE_IS}")

    check_columns(*max(rows, key=lambda row: len(row[1])))

    top = _Top([row for _, row in rows], separator)
    at = top.find_header()
    header = None if at is None else top.rows[at]
    titles = top.count_titles() if at is None else at
    body = rows[titles + (header is not None) :]
    if body and all(map(_RULE.fullmatch, body[0][1])):
        del body[0]
    if not body:
        raise LineError.at(
            rows[-1][0],
            f"the file has no edges after {quote(separator.join(top.rows[-1]))}. {_WHAT_AN_EDGE_IS}",
        )
    _refuse_matrix(body, header)
    _refuse_brackets(body)
    if header is None and not hashtags:
        names = {field for _, row in body for field in row[:2] if not is_number(field)}
        for line in lines:
            fields = line[1].split(None if separator == BLANKS else separator)
            if line[0] < body[0][0] and HASHTAG.match(line[1]) and len(fields) == top.width and fields[1] in names:
                raise comment_or_edge(line)
    columns = _unnamed_columns(body) if header is None else end_columns(header)
    if columns is None:
        raise LineError.at(
            rows[titles][0],
            f"the header {quote(separator.join(top.rows[titles]))} does not name two columns of "
            "vertices. Name them source and target.",
        )
    padded = min(line.count(separator) + 1 for number, line in (lines if hashtags else plain) if number >= body[0][0])
    return Layout(
        separator=separator,
        width=top.width,
        room=top.width if separator == BLANKS else max(top.width, padded),
        columns=columns,
        first_line=body[0][0],
        title_lines=titles,
        header=header,
        numeric=all(is_number(row[c]) for _, row in body for c in columns if c < len(row)),
        spare_words=not all(is_number(field) for _, row in body for field in row[2:]),
        hashtags=hashtags,
    )


def _lines(path: Path) -> Iterator[Line]:
    """Unstripped, because a tab at the start of a line is an empty first field."""
    return (line for line in text.lines_of(text.blocks(path)) if line[1].strip())


def is_comment(line: str, *, hashtags: bool) -> bool:
    line = line.lstrip()
    return line.startswith(COMMENTS) and not (hashtags and HASHTAG.match(line)) and not _PERCENT_ENCODED.match(line)


def comment_or_edge(line: Line) -> LineError:
    return LineError.at(
        line[0],
        f"{quote(line[1])} could be a comment or an edge. For a comment, put a space after its first character; "
        "for an edge, put its first id in double quotes.",
    )


def check_columns(number: int, row: list[str]) -> None:
    if len(row) > MAX_COLUMNS:
        raise LineError.at(
            number,
            f"it has {len(row):,} fields, and an edge list at most {MAX_COLUMNS:,}. "
            "If the file lists each vertex with its neighbors, set format to 'adjlist'.",
        )


def _rows(lines: list[Line], separator: str) -> list[Row]:
    rows: list[Row] = []
    try:
        for number, row in split_rows(lines, separator):
            rows.append((number, [field.strip() for field in row]))
    except LineError:
        # The sample may end inside a quoted field. A real fault is met again when reading.
        if len(rows) < 2:
            raise
    return rows


class _Top:
    """The first rows of a file, in which titles and a header are told from edges."""

    def __init__(self, rows: list[list[str]], separator: str) -> None:
        self.rows = rows
        self._separator = separator
        lower = rows[len(rows) // 2 :]
        widths = Counter(len(row) for row in reversed(lower) if len(row) > 1)
        self.width = widths.most_common(1)[0][0] if widths else 2
        self._numeric = all(is_number(field) for row in lower[-200:] for field in row[:2])
        # Each distinct row counts once: joined files repeat their header.
        self._counts = Counter(field for row in set(map(tuple, rows)) for field in set(row))

    def _recurs(self, fields: list[str]) -> bool:
        """A word that is also in another row is an id, and not a title or a column's name."""
        return any(self._counts[field] > 1 for field in fields if field and not is_number(field))

    def _fits(self, row: list[str]) -> bool:
        """Whether a header could be this wide. Its last columns may be empty all the way down."""
        if self._separator == BLANKS:
            return len(row) == self.width or (len(row) > 1 and named_ends(row[:2]) is not None)
        return len(row) > 1 and (len(row) >= self.width or named_ends(row) is not None)

    def find_header(self) -> int | None:
        first_fitting = True
        for at, row in enumerate(self.rows[:MAX_TITLE_LINES]):
            if len(row) > 1 and is_number(row[0]) and is_number(row[1]):
                break
            if self._fits(row):
                if self._is_header(at, first_fitting=first_fitting):
                    return at
                first_fitting = False
        return None

    def _is_header(self, at: int, *, first_fitting: bool) -> bool:
        row, below = self.rows[at], self.rows[at + 1 :]
        if ends := named_ends(row):
            names = [row[column] for column in ends]
            if first_fitting and [name.lower() for name in names] == ["source", "target"]:
                return True
            # "from_7,to_9" is an edge when the rows below look the same.
            return not self._recurs(names) and not any(named_ends(r) for r in below[:3] if r != row)
        if first_fitting and not row[0] and len(row) > 2 and len({r[0] for r in below}) == len(below):
            return True  # above a column of row labels, as a data frame is saved
        if self._recurs(row[:2]) or any(map(is_number, row[:2])):
            return False
        worded = [
            column
            for column, name in enumerate(row)
            if not is_number(name) and not _NO_VALUE.fullmatch(name) and self._numbers_below(below, column)
        ]
        if {0, 1} <= set(worded):
            return True
        # Weaker signs must not turn the edges above them into titles.
        return first_fitting and (bool(worded) or self._names_vertices(row, below))

    @staticmethod
    def _numbers_below(below: list[list[str]], column: int) -> bool:
        numbers = [is_number(row[column]) for row in below if column < len(row)]
        return bool(numbers) and numbers[0] and sum(numbers) >= 0.9 * len(numbers)

    @staticmethod
    def _names_vertices(row: list[str], below: list[list[str]]) -> bool:
        """Like "user1,user2", unless the ids below are like "user3"."""
        names = {re.sub(r"\d+", "", name) for name in row if is_vertex_name(name)}
        if sum(map(is_vertex_name, row)) < 2:
            return False
        return not any(re.sub(r"\d+", "", field) in names for r in below[:20] for field in r[:2])

    def count_titles(self) -> int:
        """How many rows come before the first edge, in a file with no header."""
        top = self.rows[:MAX_TITLE_LINES]
        return next((at for at, row in enumerate(top) if not self._is_title(row)), len(top))

    def _is_title(self, row: list[str]) -> bool:
        if row[0].endswith(":") and not is_number(row[0][:-1]):
            return True
        if len(row) == 1:
            # "1;2" above "2,3" is an edge with the wrong separator.
            return self._counts[row[0]] == 1 and not re.fullmatch(r"\d+\W+\d+", row[0])
        if self._recurs(row[:2]) or not row[0]:
            return False
        if self._separator == BLANKS and len(row) > self.width and not all(map(is_number, row[:2])):
            return self._numeric or not all(map(is_number, row[self.width :]))
        return self._numeric and not is_number(row[0]) and (" " in row[0] or not is_number(row[1]))


def _unnamed_columns(body: list[Row]) -> tuple[int, int]:
    rows = [row for _, row in body if len(row) > 2]
    if len(rows) < len(body):
        return 0, 1
    first, second, third = ({row[column] for row in rows} for column in range(3))
    if all(map(_ARROW.fullmatch, second)):
        return 0, 2
    if first & third and not (first | third) & second and not any(map(is_number, third)):
        raise LineError.at(
            body[0][0],
            "the third column holds ids and the second does not, so it is unclear which two "
            "make an edge. Add a header that names them source and target.",
        )
    return 0, 1


def _refuse_brackets(body: list[Row]) -> None:
    """Read as they stand, "(1" and "1)" would be two vertices."""
    if all(row[0][:1] in ("(", "[", "{") and not re.search(r"[)\]}]", row[0]) for _, row in body):
        raise LineError.at(body[0][0], "the edges are in brackets. Remove them, leaving two ids on each line.")


def _refuse_matrix(body: list[Row], header: list[str] | None) -> None:
    """Its first two columns would pass for an edge list on the vertices 0 and 1."""
    rows = [row for _, row in body]
    if not 3 <= len(rows) <= min(map(len, rows)):
        return
    labelled = header is not None and header[1 : len(rows) + 1] == [row[0] for row in rows]
    if labelled or all(_ZERO.fullmatch(row[at]) for at, row in enumerate(rows)):
        raise LineError.at(
            body[0][0],
            "this looks like an adjacency matrix. Save the graph with one edge a line, "
            "or as a sparse Matrix Market file.",
        )
