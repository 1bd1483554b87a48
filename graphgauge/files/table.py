"""Lines into rows of fields: a table's separator, its comments and its first rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode

from graphgauge.errors import InputError
from graphgauge.files.text import Line, TextFile, line_error, quote

MAX_TITLES = 30
BLANKS = " "  # as a separator: any run of spaces and tabs
TAIL = re.compile(r"""[ \t](?:\{['"}]|#[ \t]).*""")  # networkx's attributes, or a comment, after an edge
# "#N/A" is a spreadsheet's error, and "%C3%81" begins a percent-encoded id. Dashes underline a header.
_COMMENT = r"#(?!N/A|[A-Z/0]+[!?])|%(?![C-F][0-9A-F]%|2[0-9A-F][A-Za-z%])|// |```|[|: ]*--[-+|: ]*$"
_MISCUT = re.compile(r"(?m)[\t;|]|,(?! )|^\d+ +[\d.]+( |$)")  # "Doe, J" may be an id, but "a,b" and "1 2" are two


class Table:
    def __init__(self, file: TextFile, comment: str = _COMMENT) -> None:
        self.file, self.header, self.titles = file, list[str](), 0
        self.marked: dict[str, int] = {}  # the second field and the line of comments that may be rows, as "#ai,ann"
        self._comment, self.separator = "(?!)", ","  # as a workbook or a frame is written out
        if file.origin == "text":
            has_hashtags = re.search(r"(?m)^#?\w[^\s,;|]*[\t,;| ] ?#\w", file.start)  # as second ids, so as first too
            self._comment = rf"[ \t]*+(?!#\w)(?:{comment})" if has_hashtags else rf"[ \t]*+(?:{comment})"
            masked = (re.sub(rf'(?m)^{self._comment}.*|(?<!\{{)"[^"]*"', "q", text) for _, text in file.blocks())
            sample = next((text for text in masked if text.strip("q\n")), "")  # the first block with more than comments
            self.separator = _find_separator(sample)
        first = {line: row[:50_000] for line, row in islice(self.rows(), 300)}  # a wider matrix exceeds MAX_BYTES
        self.lines, self.top = [*first], [*first.values()]
        self.skip(0, header=False)
        self.width = mode(map(len, below_titles(self.top)))  # of the header, once that is known
        heads_matrix = self.width > 3 and self.top[0][:3] == self.column(0)[1:4]
        if len(self.top[0]) == self.width - 1 and (heads_matrix or re.match(r'".*"\n"1"', file.start)):
            self.top[0].insert(0, "")  # R's write.table has no name above its row labels

    def rows(self, blocks: Iterable[Line] = ()) -> Iterator[tuple[int, list[str]]]:
        """Comments, empty rows and repeats of the header, as joined files have them, are left out."""
        lines = self.file.lines(blocks)
        for number, line in lines:
            if not line or re.match(self._comment, line):
                if re.match(r"[#%]\w", line) and len(cells := line.split(self.separator.strip(" ") or None)) > 1:
                    self.marked.setdefault(cells[1].strip(), number)
                continue
            line = TAIL.sub("", line).replace("\t", " ") if self.separator == BLANKS else line
            try:  # further lines are drawn only to close a quote
                more = (text + "\n" for _, text in chain([(number, line.strip(" "))], lines))
                fields = next(csv.reader(more, delimiter=self.separator, skipinitialspace=True, strict=True))
            except csv.Error:
                raise line_error(number, 'its quotes do not close, or a field is too long. Write " as "".') from None
            if any(row := [*map(str.strip, fields)]) and (row != self.header or self.file.origin == "frame"):
                yield number, row

    def column(self, at: int) -> list[str]:
        return [row[at] if at < len(row) else "" for row in self.top]

    def holds(self, at: int, pattern: str) -> bool:
        return any(self.column(at)) and all(re.fullmatch(pattern, cell) for cell in self.column(at) if cell)

    def label(self, at: int) -> str:
        name = "".join(self.header[at : at + 1])
        return name if name and self.header.count(name) == 1 else str(at + 1)

    def skip(self, titles: int, header: bool) -> None:
        if len(self.top) <= titles + header:
            raise InputError("The file has no edges or other rows: it is empty, or has nothing below its header.")
        if header:
            self.header, self.width = self.top[titles], len(self.top[titles])
        self.titles, self.top, self.lines = titles, self.top[titles + header :], self.lines[titles + header :]
        self.file.skipped = self.lines[0] - 1


def below_titles[T](rows: list[T]) -> list[T]:
    """The rows below any titles and a header; of a short file, the last few."""
    return rows[min(MAX_TITLES + 1, max(len(rows) // 2, len(rows) - 3)) :]


def _find_separator(text: str) -> str:
    """The one that cuts most lines into two believable ids. Spaces are the last resort, since names hold them too."""
    lines = [line for line in TAIL.sub("", text).split("\n") if re.search("[\t;|, ]", line.strip())][:300] or [""]
    marks, body = {*lines[0]} & {*"\t;|, "}, below_titles(lines)
    if len(marks) == 1 and marks != {BLANKS} and all(marks <= {*line} for line in lines):
        return str(marks.pop())  # the first line leaves no choice, and all others agree
    cuts = {mark: [[*map(str.strip, line.split(mark.strip(" ") or None))] for line in lines] for mark in "\t;|, "}
    ends = {mark: ["\n".join(cut[:2]) for cut in below_titles(cuts[mark]) if cut[1:]] for mark in cuts}
    clean = {mark: sum(not _MISCUT.search(two) for two in ends[mark]) for mark in cuts}
    best = max("\t;|,", key=lambda mark: (clean[mark], sum(mark in line for line in lines)))
    if 2 * clean[best] < clean[BLANKS] or 2 * sum(best in line for line in body) < len(body):
        return BLANKS
    # In "en|Ada de|Bo" either could separate. Read rightly, the second ids come up in a column beside them too.
    by_best, by_blanks = _recurring(cuts[best]), _recurring([cut[:2] for cut in cuts[BLANKS]])
    is_twofold = all([one.strip(best).count(best) for one in cut] == [1, 1] for cut in below_titles(cuts[BLANKS]))
    if is_twofold and not by_best + by_blanks:
        raise InputError(f"{quote(body[0])} could be separated by the space or by {best!r}. Put each id in quotes.")
    return BLANKS if best != "\t" and by_blanks > max(by_best, len(lines) / 50) else best


def _recurring(cuts: list[list[str]]) -> int:
    return len({one for cut in cuts for one in cut[1:2]} & {one for cut in cuts for one in cut[:3:2]})
