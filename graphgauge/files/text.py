"""A file's bytes as text, and pieces of that text in messages."""

import re
from collections.abc import Iterable, Iterator
from io import SEEK_END, BufferedReader
from itertools import islice
from typing import IO

lazy from bs4.dammit import EncodingDetector, UnicodeDammit

from graphgauge.errors import InputError

MAX_LINE_LENGTH = 2**24
_BLOCK_LENGTH = 2**18  # small enough that a block's working arrays stay in the processor's cache
type Line = tuple[int, str]  # a line, or a block of lines, and the number from 1 at which it begins
NUMBER = r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
is_number = re.compile(NUMBER).fullmatch


def line_error(line: int, cause: str) -> InputError:
    return InputError(f"Line {line}: {cause}")


def quote(*texts: str) -> str:
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:12]] + ["more"] * (len(texts) > 12)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown) or "none"


def find_encoding(file: BufferedReader) -> str:
    """What a byte order mark says, or else the first of UTF-8, XML's declaration and Western text that fits."""
    start = file.peek()[:200]
    if not (sample := next((piece for piece in iter(lambda: file.read(2**20), b"") if not piece.isascii()), b"")):
        return "utf-8"
    choices = ["utf-8", EncodingDetector.find_declared_encoding(start) or "cp1252", "latin-1"]
    sample += b"" if b"\0" in sample else file.readline(MAX_LINE_LENGTH)  # so that no character of UTF-8 is cut
    found = UnicodeDammit(sample, user_encodings=choices).original_encoding or "utf-8"
    # Joined files may be UTF-8 in part. As Western text they would have two spellings of a name, so let them fail.
    return "utf-8" if found in ("cp1252", "latin-1") and not sample.decode(errors="ignore").isascii() else found


class TextFile:
    def __init__(self, raw: IO[bytes], origin: str, encoding: str = "utf-8") -> None:
        self.raw, self.encoding, self.size = raw, encoding, raw.seek(0, SEEK_END)
        self.origin, self.skipped = origin, 0  # "text", or a "workbook" or "frame" as CSV; and lines to pass over
        self.start = next(self.blocks(whole_lines=False), (1, ""))[1][: 2**16] if origin == "text" else ""

    def blocks(self, *, whole_lines: bool = True) -> Iterator[Line]:
        try:
            with open(self.raw.fileno(), encoding=self.encoding, closefd=False) as file:
                file.seek(0)  # all passes share this position, so none may be resumed
                number = 1 + sum(1 for _ in islice(file, self.skipped))
                while text := file.read(_BLOCK_LENGTH):
                    rest = file.readline(MAX_LINE_LENGTH)
                    if whole_lines and len(rest) == MAX_LINE_LENGTH:
                        raise line_error(number + text.count("\n"), "it is longer than the limit. Put one edge a line.")
                    if b"\0" in (text := text + rest).encode():  # which fails on half a character, as UTF-7 can hold
                        raise InputError("The file is not text. Unpack it or save it as CSV. For UTF-16, set encoding.")
                    yield number, text.replace("\ufeff", "")
                    number += text.count("\n")
        except UnicodeError, LookupError:  # the second is for a name that is no encoding
            remedy = "Set encoding to the one it was saved in, such as cp1252 or shift_jis; latin-1 reads any bytes."
            raise InputError(f"The file is not {self.encoding} text throughout. {remedy}", field="encoding") from None

    def lines(self, blocks: Iterable[Line] = ()) -> Iterator[Line]:
        for number, text in blocks or self.blocks():
            yield from enumerate(text.removesuffix("\n").split("\n"), number)
