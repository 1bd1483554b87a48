"""A file's bytes as text: whole, as blocks of whole lines, or as numbered lines."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, Literal

from graphgauge.errors import InputError

MAX_LINE_LENGTH = 2**24
_BLOCK_LENGTH = 2**18  # small enough that a block's working arrays stay in the processor's cache

Content = Literal["text", "workbook", "frame"]
Line = tuple[int, str]
"""A line's number, from 1, and its text. A block is the same for several lines that each end in a line feed."""

is_number = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII).fullmatch
is_zero = re.compile(r"(?i)|-|false|[-+]?0*+[.,]?0*(e[-+]?\d+)?").fullmatch


def line_error(line: int, cause: str) -> InputError:
    return InputError(f"Line {line}: {cause}")


def quote(text: str) -> str:
    """A piece of the file, made short and printable for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_all(texts: Sequence[str]) -> str:
    shown = [text if text.isdecimal() else quote(text) for text in texts[:12]]
    if len(texts) > 12:
        shown.append(f"{len(texts) - 12:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def find_encoding(file: IO[bytes]) -> str:
    """What a byte order mark says, or else the first of UTF-8, XML's declaration and Western text that fits."""
    start = file.read(200)
    file.seek(0)
    sample = next((piece for piece in iter(lambda: file.read(2**20), b"") if not piece.isascii()), b"")
    if b"\0" not in sample:  # a piece of UTF-8 may end inside a character; one of UTF-16 must stay even
        sample += file.readline(MAX_LINE_LENGTH)
    if not sample:
        return "utf-8"
    from bs4.dammit import EncodingDetector, UnicodeDammit

    choices = ["utf-8", EncodingDetector.find_declared_encoding(start) or "cp1252", "latin-1"]
    found = UnicodeDammit(sample, user_encodings=choices).original_encoding or "utf-8"
    # Joined files may be UTF-8 in part. As Western text they would have two spellings of a name, so let them fail.
    return "utf-8" if found in ("cp1252", "latin-1") and not sample.decode(errors="ignore").isascii() else found


@dataclass(frozen=True)
class TextFile:
    raw: IO[bytes]
    origin: Content  # what is not text at first has been written out as CSV
    name: str = ""
    encoding: str = "utf-8"
    skipped: int = 0  # lines at the top that are passed over

    @property
    def size(self) -> int:
        return os.fstat(self.raw.fileno()).st_size

    def below(self, line: int) -> TextFile:
        return replace(self, skipped=line)

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Whatever was opened before shares its position, and must not be used again."""
        os.lseek(self.raw.fileno(), 0, os.SEEK_SET)
        try:
            with open(self.raw.fileno(), encoding=self.encoding, closefd=False) as file:
                next(islice(file, self.skipped, self.skipped), None)
                yield file
        except UnicodeError, LookupError:  # the second is for a name that is no encoding
            remedy = "Set encoding to the one it was saved in, such as cp1252 or shift_jis; latin-1 reads any bytes."
            raise InputError(f"The file is not {self.encoding} text throughout. {remedy}", field="encoding") from None

    def read(self, length: int = -1) -> str:
        with self.open() as file:
            return file.read(length).removeprefix("\ufeff")

    def blocks(self) -> Iterator[Line]:
        with self.open() as file:
            number = self.skipped + 1
            while text := file.read(_BLOCK_LENGTH):
                rest = file.readline(MAX_LINE_LENGTH)
                if len(rest) == MAX_LINE_LENGTH:
                    cause = f"it is longer than the limit of {MAX_LINE_LENGTH:,} characters. Put one edge on each line."
                    raise line_error(number + text.count("\n"), cause)
                text = (text + rest).replace("\ufeff", "").removesuffix("\n") + "\n"
                if "\0" in text:
                    raise InputError("The file is not text. Unpack it, or save it as CSV. For UTF-16, set encoding.")
                yield number, text
                number += text.count("\n")

    def lines(self) -> Iterator[Line]:
        """The lines that are not blank, stripped."""
        lines = lines_of(block for block in self.blocks() if not block[1].isspace())
        return ((number, line.strip()) for number, line in lines if line.strip())


def lines_of(blocks: Iterable[Line]) -> Iterator[Line]:
    for number, text in blocks:
        yield from enumerate(text[:-1].split("\n"), number)
