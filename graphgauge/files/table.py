"""Lines into rows of fields: a table's separator, its comments and its first rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import mode
from typing import Any

from graphgauge.errors import InputError
from graphgauge.files.text import Line, TextFile, line_error, lines_of, quote

Row = tuple[int, list[str]]  # the line a row starts on, and its fields
Pair = tuple[int, int]  # two columns

MAX_TITLE_LINES = 30
BLANKS = " "  # as a separator: any run of spaces and tabs
TAIL = re.compile(r"""[ \t](?:\{['"}]|#[ \t]).*""")  # networkx's attributes, or a comment, after an edge

# "#N/A" is a spreadsheet's error, and "%C3%81" begins a percent-encoded id. Dashes underline a header.
_COMMENT = r"#(?!DIV/0!|N/A|REF!|VALUE!|NUM!|NAME\?)|%(?![C-F][0-9A-F]%|2[0-9A-F][A-Za-z%])|// |```|[|: ]*--[-+|: ]*$"
# Marks of a field cut at the wrong separator. "Doe, J" is a name, but "a,b" and "1 2" are not.
_MISCUT = re.compile(r"[\t;|]|,(?! )|^\d+ +[\d.]+(?: |$)")


@dataclass
class Table:
    file: TextFile
    separator: str
    comment: str  # how a line begins that is no row
    top: list[list[str]] = field(default_factory=list)  # the first rows of `file`
    lines: list[int] = field(default_factory=list)  # on which these begin
    titles: int = 0  # rows that were skipped above them
    width: int = 0  # fields in the header, or else in a usual row
    header: list[str] = field(default_factory=list)
    marked: list[Line] = field(default_factory=list)  # comments met so far that might be rows, as "#ai,ann"

    def rows(self, blocks: Iterable[Line] | None = None) -> Iterator[Row]:
        """Comments, empty rows and repeats of the header, as joined files have them, are left out."""
        start, is_comment = 0, re.compile(rf"[ \t]*+(?:{self.comment})").match

        def lines() -> Iterator[str]:
            nonlocal start
            for number, line in lines_of(blocks or self.file.blocks()):
                if not line and not start:
                    continue
                if self.separator == BLANKS:
                    line = TAIL.sub("", line).replace("\t", " ")
                if start or not is_comment(line):  # a line inside a quoted field is never a comment
                    start = start or number
                    yield line.strip(" ") + "\n"
                elif len(self.marked) < 1000 and re.match(r"[#%]\w", line):
                    self.marked.append((number, line))

        try:
            for fields in csv.reader(lines(), delimiter=self.separator, skipinitialspace=True, strict=True):
                row = [*map(str.strip, fields)]
                if any(row) and (row != self.header or self.file.origin == "frame"):
                    yield start, row
                start = 0
        except csv.Error as error:
            remedy = 'Shorten it, or put it all in quotes and write a quote inside it twice: "Al ""Weird"" Young".'
            raise line_error(start, f"a field is too long or its quotes do not close ({error}). {remedy}") from None

    def column(self, at: int, *, body: bool = False) -> list[str]:
        """A column's cells in the first rows; with `body`, only in those that cannot be titles."""
        return [row[at] if at < len(row) else "" for row in (_past_titles(self.top) if body else self.top)]

    def from_row(self, at: int, *, header: bool) -> Table:
        """The table whose header, or else whose first row of data, is row `at`."""
        start = at + 1 if header else at
        if start == len(self.top):
            raise InputError("The file has no edges or other rows below its header. Add them.")
        file = self.file.below(self.lines[start] - 1)
        table = replace(self, file=file, top=self.top[start:], lines=self.lines[start:], titles=at)
        return replace(table, header=self.top[at], width=len(self.top[at]), marked=[]) if header else table


def _past_titles(rows: list[Any]) -> list[Any]:
    """The rows below those that may be titles; of a short file, the last few."""
    return rows[min(MAX_TITLE_LINES + 1, max(len(rows) // 2, len(rows) - 3)) :]


def open_table(file: TextFile, comment: str = _COMMENT) -> Table:
    """The file as rows, none of them yet taken for a title or a header."""
    table, cells = Table(file, ",", comment="(?!)"), 0
    if file.origin == "text":
        lines = [line[:2000] for _, line in islice(file.lines(), 1000)]
        mark = _find_separator([line for line in lines if not re.match(comment, line)][:200] or lines)
        hashtag = re.compile(rf"#?[^\s#%{mark}][^{mark}]*[{mark}]\s*#\w+([{mark}]|$)")
        if any(hashtag.match(line.replace("\t", " ") if mark == BLANKS else line) for line in lines):
            comment = rf"(?!#\w)(?:{comment})"  # the second id is a hashtag, so the first may be one too
        table = Table(file, mark, comment)
    for line, row in islice(table.rows(), 1000):
        table.top.append(row)
        table.lines.append(line)
        cells += len(row)
        if cells > (30_000 if len(table.top) > 100 else 10**7):
            break
    if not table.top:
        raise InputError("The file has no edges or other rows: it is empty, or holds only comments.")
    table.width = mode(map(len, _past_titles(table.top)))
    if len(table.top[0]) == table.width - 1 and re.match(r'".*"\n"\d+"', file.read(2**16)):
        table.top[0].insert(0, "")  # R's write.table has no name above its row numbers
    return table


def _find_separator(sample: list[str]) -> str:
    """The separator that cuts most lines into two believable ids."""
    text = TAIL.sub("", re.sub(r'"[^"]*"', "q", "\n".join(sample).replace('{"', "{}")))
    lines = [line for line in text.split("\n") if re.search("[\t;|, ]", line)] or [""]
    marks, body = [mark for mark in "\t;|, " if mark in lines[0]], _past_titles(lines)
    if len(marks) == 1 and marks != [BLANKS] and len({line.count(marks[0]) for line in lines}) == 1:
        return marks[0]  # the first line leaves no choice, and all others agree
    cuts = {mark: [line.split(mark, 2)[:2] for line in body if mark in line] for mark in "\t;|,"}
    cuts[BLANKS] = [line.split()[:2] for line in body if len(line.split()) > 1]
    clean = {mark: sum(not any(_MISCUT.search(one.strip()) for one in cut) for cut in cuts[mark]) for mark in cuts}
    best = max("\t;|,", key=lambda mark: (clean[mark], len(cuts[mark])))
    if 2 * len(cuts[best]) < len(body) or 2 * clean[best] < clean[BLANKS]:  # names hold spaces too
        return BLANKS
    if best == "\t" or len(cuts[BLANKS]) < len(body):
        return best
    # In "en|Ada de|Bo" either could separate. Read rightly, the ids of one column come up in the next too.
    by_best, by_blanks = (_recurring(lines, mark) for mark in (best, None))
    if by_blanks > max(by_best, len(lines) / 50):
        return BLANKS
    if not by_best and len(body) > 1 and all(one.strip(best).count(best) == 1 for cut in cuts[BLANKS] for one in cut):
        cause = f"The ids in {quote(body[-1])} could be separated by the space or by {best!r}."
        raise InputError(f"{cause} Put each id in double quotes, or separate them with tabs.")
    return best


def _recurring(lines: list[str], mark: str | None) -> int:
    first, second, third = ({one.strip() for line in lines for one in line.split(mark)[at:][:1]} for at in range(3))
    return len(second & (first | third if mark else first))
