"""The edges of a whole block of lines at once. Only a short cut: what it declines is read row by row."""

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
    if table.separator == BLANKS:
        text = (TAIL.sub("", text) if "{" in text or "#" in text else text).replace("\t", " ")
    data = np.frombuffer(text.encode() + bytes(_LONGEST_ID), np.uint8)
    ends: np.ndarray = np.flatnonzero((data == ord(table.separator)) | (data == ord("\n")))
    starts: np.ndarray = np.append(0, ends[:-1] + 1)
    line_ends = ends[data[ends] == ord("\n")]
    if table.separator == BLANKS:
        starts, ends = starts[starts < ends], ends[starts < ends]
    width, lines = len(ends) // len(line_ends), len(line_ends)
    if len(ends) != width * lines or not max(pair) < width <= table.width:
        return None
    starts, ends = starts.reshape(lines, width), ends.reshape(lines, width)
    uneven = (ends[:, -1] > line_ends).any() or (starts[1:, 0] <= line_ends[:-1]).any()
    if uneven or np.isin(data[starts[:, 0]], list(b"#%/` ")).any():  # how a comment may begin
        return None
    if '"' in text:
        quoted = (data[starts] == ord('"')) & (data[ends - 1] == ord('"')) & (ends - starts > 1)
        if 2 * quoted.sum() != text.count('"'):
            return None
        starts, ends = np.where(quoted, starts + 1, starts), np.where(quoted, ends - 1, ends)
    starts, lengths = starts.take(pair, axis=1).ravel(), (ends - starts).take(pair, axis=1).ravel()
    if not 0 < lengths.min() <= lengths.max() <= _LONGEST_ID:
        return None
    from_each_byte = np.ndarray(len(data) - _LONGEST_ID, f"S{lengths.max()}", data, strides=1)
    return np.strings.slice(from_each_byte[starts], lengths)
