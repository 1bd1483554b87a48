"""The edges of a whole block of lines at once. Only a short cut: what it declines is read row by row."""

import re
from unicodedata import normalize

import numpy as np

from graphgauge.files.entries import Entries
from graphgauge.files.table import BLANKS, TAIL, Pair, Table

_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=8, dtype=np.uint64) | 1
_LONGEST_ID = 256


class BlockReader:
    """numpy splits the lines, and a table of the ids met so far stands in front of the dictionary.

    A dictionary of a million ids waits for memory several times a lookup. Here the waits overlap, and no string is
    made for a known id. Slots are compared byte for byte, so a collision of hashes is only a miss.
    """

    def __init__(self, table: Table, pair: Pair, entries: Entries) -> None:
        self._table, self._pair, self._entries = table, pair, entries
        self._heading = "".join(table.header[pair[1] :][:1]).lstrip("0123456789")  # joined files repeat the header
        longest = max(len(cell.encode()) for column in pair for cell in table.column(column))
        self._bytes = 8 * min(longest // 8 + 1, len(_MULTIPLIERS))
        slots = min(table.file.size, 2**27) // (self._bytes + 4) | 1
        self._known = np.zeros(slots, [("id", f"S{self._bytes}"), ("number", np.int32)])

    def add(self, text: str) -> bool:
        """Add the block's edges, unless some line needs a decision or a message of its own."""
        spellings = _split(text, self._table, self._pair)
        if spellings is None:
            return False
        keys = spellings.astype(f"S{self._bytes}")
        hashes = keys.view(np.uint64).reshape(len(keys), -1) @ _MULTIPLIERS[: self._bytes // 8]
        hashes = (hashes ^ hashes >> 32) * _MULTIPLIERS[0] >> 8  # or ids that count up would fall on few slots
        slots = (hashes % len(self._known)).view(np.int64)
        found = self._known.take(slots)
        missed = np.flatnonzero(found["id"] != spellings)
        names = [normalize("NFC", spelling.decode().strip()) for spelling in spellings[missed].tolist()]
        if "" in names or self._heading in names:
            return False
        found["id"][missed], found["number"][missed] = keys[missed], [*map(self._entries.ids.__getitem__, names)]
        fitting = missed[keys[missed] == spellings[missed]]
        self._known[slots[fitting]] = found[fitting]
        self._entries.ends.frombytes(found["number"].tobytes())
        return True


def _split(text: str, table: Table, pair: Pair) -> np.ndarray | None:
    """The two ids of each line as bytes, if all lines have the usual fields and quotes only enclose whole ones."""
    if (mark := table.separator) == BLANKS:
        text = (TAIL.sub("", text) if "{" in text or "#" in text else text).replace("\t", " ")
    if text.isspace() or ('"' in text and not re.fullmatch(rf'(?:(?:"[^"\n]*+"|[^"{mark}\n]*+)[{mark}\n])*+', text)):
        return None
    lines = text.encode().decode("latin-1").split("\n")  # a character for each byte, which numpy turns back
    size = min(max(map(len, lines)), _LONGEST_ID)
    delimiter = None if mark == BLANKS and text.isascii() else mark
    try:
        cells = np.loadtxt(lines, f"S{size}", comments=None, delimiter=delimiter, quotechar='"', ndmin=2)
        ids = cells.take(pair, axis=1).ravel()
    except ValueError, IndexError:
        return None
    has_comments = np.isin(cells.view(np.uint8)[:, 0], list(b"#%/` \t")).any()
    lengths = np.strings.str_len(ids)  # an id that fills its room may have been cut short
    is_regular = cells.shape[1] <= table.width and 0 < lengths.min() <= lengths.max() < size
    return ids if is_regular and not has_comments else None
