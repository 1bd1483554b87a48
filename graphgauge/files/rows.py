"""Lines into fields: which separator a file uses, and splitting by it."""

import csv
import re
from collections.abc import Iterable, Iterator

from graphgauge.files.columns import BLANKS
from graphgauge.files.text import Line, LineError, quote

Row = tuple[int, list[str]]
"""The line a row starts on, and its fields."""

COMMENTS = ("#", "%", "// ", "```")

# Rarest in ordinary text first: it decides ties.
_SEPARATORS = "\t;|,"
_QUOTED = re.compile(r'"[^"]*"')
# The attributes that networkx writes after an edge, or a comment at the end of a line.
_TAIL = re.compile(r"""[ \t](?:\{['"}]|#[ \t]).*""")
# Marks of a field cut at the wrong separator. "Doe, J" is a name, but "a,b" and "1 2" are not.
_MISCUT = re.compile(r"[\t;|]|,(?! )|^\d+ +[\d.]+(?: |$)")
_DECIMAL_COMMA = re.compile(r"^([^\s,]+ +[^\s,]+ +-?\d+),(\d+)$")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def without_tails(text: str) -> str:
    """Blank-separated lines without what follows their fields."""
    return _TAIL.sub("", text) if "{" in text or "#" in text else text


def find_separator(sample: list[Line]) -> str:
    """The separator that cuts most lines into two believable ids."""
    lines = [without_tails(_QUOTED.sub("q", line[:2000].replace('{"', "{}"))) for _, line in sample[-200:]]
    lines = [_DECIMAL_COMMA.sub(r"\1.\2", line) for line in lines]

    def score(separator: str | None) -> tuple[int, int]:
        rows = [row for line in lines if len(row := line.split(separator, 2)[:2]) == 2]
        return sum(not any(_MISCUT.search(f.strip(" ")) for f in row) for row in rows), len(rows)

    best = max(_SEPARATORS, key=score)
    (clean, split), (clean_by_blanks, _) = score(best), score(None)
    # Titles and names hold spaces too, so blanks must win by a wide margin.
    if not split or 2 * clean < clean_by_blanks + bool(clean_by_blanks):
        return BLANKS
    return BLANKS if best != "\t" and _is_part_of_ids(best, lines, sample[-1]) else best


def _is_part_of_ids(mark: str, lines: list[str], example: Line) -> bool:
    """As in "en|Ada de|Bo". Read rightly, the ids of the first column come up in the second too."""
    by_blanks = [row for line in lines if len(row := line.split()[:2]) == 2]
    by_mark = [[field.strip() for field in row] for line in lines if len(row := line.split(mark)[:2]) == 2]
    if len(by_blanks) < 0.9 * len(lines) or _recurring(by_mark) > _recurring(by_blanks):
        return False
    if _recurring(by_blanks) > max(_recurring(by_mark), len(lines) / 50):
        return True
    within_both = sum(all(field.strip(mark).count(mark) == 1 for field in row) for row in by_blanks)
    if len(lines) > 2 and within_both >= 0.9 * len(lines):
        raise LineError.at(
            example[0],
            f"the ids in {quote(example[1])} could be separated by the space or by {mark!r}. "
            "Put each id in double quotes, or separate them with tabs.",
        )
    return False


def _recurring(rows: list[list[str]]) -> int:
    return len({first for first, _ in rows} & {second for _, second in rows})


def split_rows(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    """The rows of `lines`, without empty fields at their ends. Empty rows are left out."""
    start = 0

    def feed() -> Iterator[str]:
        nonlocal start
        for number, line in lines:
            start = start or number
            if separator == BLANKS:
                yield without_tails(line).replace("\t", BLANKS).strip() + "\n"
            else:
                yield line.rstrip(" ") + "\n"

    try:
        for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
            while row and not row[-1].strip():
                row.pop()
            if row:
                yield start, row
            start = 0
    except csv.Error as error:
        raise LineError.at(
            start,
            f"a field is too long or its quotes do not close ({error}). Write a quote inside "
            'an id twice, and put the whole id in quotes: "Al ""Weird"" Young".',
        ) from None
