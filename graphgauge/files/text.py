"""A text file as numbered lines, or as blocks of whole lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from graphgauge.errors import InputError

MAX_LINE_LENGTH = 2**24
# Small enough that a block's working arrays stay in the processor's cache.
_BLOCK_LENGTH = 2**18

Line = tuple[int, str]
"""A line's number, from 1, and its text."""
Block = tuple[int, str]
"""The number of its first line, and lines that each end in a line feed."""


class LineError(InputError):
    """A fault at a known line of a file."""

    @classmethod
    def at(cls, line: int, cause: str) -> "LineError":
        return cls(f"Line {line}: {cause}")


def quote(text: str) -> str:
    """A piece of the file, made short and printable for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def blocks(path: Path, after: int = 0) -> Iterator[Block]:
    """The file without its first `after` lines."""
    # A byte that is not UTF-8 does harm only inside an id, and is refused there.
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        number = 1
        while text := file.read(_BLOCK_LENGTH):
            rest = file.readline(MAX_LINE_LENGTH)
            if len(rest) == MAX_LINE_LENGTH:
                raise LineError.at(
                    number + text.count("\n"),
                    f"it is longer than the limit of {MAX_LINE_LENGTH:,} characters.",
                )
            text += rest
            if not text.endswith("\n"):
                text += "\n"
            following = number + text.count("\n")
            if number > after:
                yield number, text
            elif following > after + 1:
                yield after + 1, text.split("\n", after + 1 - number)[-1]
            number = following


def lines_of(pieces: Iterable[Block]) -> Iterator[Line]:
    for number, text in pieces:
        yield from enumerate(text[:-1].split("\n"), number)


def lines(path: Path, comments: tuple[str, ...] = ()) -> Iterator[Line]:
    """The lines that are neither blank nor comments, stripped."""
    for number, line in lines_of(block for block in blocks(path) if not block[1].isspace()):
        if (stripped := line.strip()) and not stripped.startswith(comments):
            yield number, stripped


def sample(numbered: Iterable[Line]) -> list[Line]:
    """The first lines: enough to tell a file's layout, and cheap whatever the file holds."""
    taken, length = [], 0
    for line in numbered:
        taken.append(line)
        length += len(line[1])
        if len(taken) == 1000 or length > 2**18:
            break
    return taken
