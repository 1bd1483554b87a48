"""Two columns of a whole block at once, for the blocks that are a plain table.

This is only a short cut. Whatever it declines, by returning None, is read line by line.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLANKS = " "
"""As a separator: any run of spaces and tabs."""

_NEWLINE, _TAB, _SPACE, _ZERO, _QUOTE = b'\n\t 0"'
_MAX_DIGITS = len(str(2**63))


@dataclass(frozen=True)
class Table:
    """Where each field of a block lies in its bytes: a row for each line."""

    data: NDArray[np.uint8]
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]

    @classmethod
    def find(cls, text: str, separator: str, width: int) -> "Table | None":
        """The table, if every line has exactly `width` fields, and quotes only ever enclose a whole one."""
        data = np.frombuffer(text.encode(errors="surrogateescape"), np.uint8)
        newline = data == _NEWLINE
        if separator == BLANKS:
            blank = newline | (data == _SPACE) | (data == _TAB)
            changes = np.flatnonzero(np.diff(blank, prepend=True))
            starts, ends = changes[::2], changes[1::2]
        else:
            ends = np.flatnonzero(newline | (data == ord(separator)))
            starts = np.concatenate(([0], ends[:-1] + 1))
        line_ends = np.flatnonzero(newline)
        if len(starts) != width * len(line_ends):
            return None
        starts, ends = starts.reshape(-1, width), ends.reshape(-1, width)
        if (ends[:, -1] > line_ends).any() or (starts[1:, 0] <= line_ends[:-1]).any():
            return None
        if quotes := text.count('"'):
            quoted = (data[starts] == _QUOTE) & (data[ends - 1] == _QUOTE) & (ends - starts > 1)
            if 2 * np.count_nonzero(quoted) != quotes:
                return None
            starts, ends = starts + quoted, ends - quoted
        return cls(data, starts, ends)

    def fields(self, columns: tuple[int, int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The starts and ends of two columns, interleaved."""
        return self.starts[:, columns].ravel(), self.ends[:, columns].ravel()

    def begins_with(self, characters: bytes) -> NDArray[np.bool_]:
        """For each line, whether its first field begins with one of `characters`."""
        return np.isin(self.data[self.starts[:, 0]], list(characters))

    def integers(self, columns: tuple[int, int]) -> NDArray[np.int64] | None:
        """The two columns, interleaved, if each field is the one plain spelling of an int64.

        A number parser would also take "007", "+7" and "7.0", which are other ids than "7".
        """
        starts, ends = self.fields(columns)
        lengths = ends - starts
        if lengths.min() < 1 or lengths.max() > _MAX_DIGITS:
            return None
        if ((self.data[starts] == _ZERO) & (lengths > 1)).any():
            return None
        values = np.zeros(len(ends), np.uint64)
        for place in range(lengths.max(), 0, -1):
            digits = self.data.take(ends - place, mode="clip") - np.uint8(_ZERO)
            digits *= lengths >= place
            if digits.max() > 9:
                return None
            values *= np.uint64(10)
            values += digits
        return None if int(values.max()) >= 2**63 else values.view(np.int64)
