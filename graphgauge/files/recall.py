"""A cache in front of the dictionary of ids, consulted for a whole block at once.

With a million names, each dictionary lookup waits for memory several times. Here the lookups overlap, and no string
is made for a name that was met before. Entries are compared byte for byte, so a hash collision is only a miss.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from graphgauge.files.columns import Table
from graphgauge.files.listing import hashed

_MAX_WORDS = 8
_MAX_BYTES = 2**27
_LINE_FEEDS = np.uint64(0x0A0A0A0A0A0A0A0A)
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


class Recall:
    def __init__(self, file_size: int) -> None:
        self._file_size = file_size
        self._entries: NDArray[np.uint64] | None = None
        """A row for each slot: a field's bytes as 64-bit words, then its key."""

    def keys(
        self, table: Table, columns: tuple[int, int], look_up: Callable[[list[str]], NDArray[np.int64] | None]
    ) -> NDArray[np.int64] | None:
        """The keys of two columns, interleaved. `look_up` is asked for those not remembered, and may decline."""
        starts, ends = table.fields(columns)
        lengths = ends - starts
        if not lengths.all():
            return None
        entries = self._entries = self._allocate(int(lengths.max())) if self._entries is None else self._entries
        width = entries.shape[1] - 1
        data = table.data.tobytes()
        word_at = np.ndarray(len(data) + 8 * width - 7, "<u8", data + bytes(8 * width), strides=(1,))

        wanted = np.empty((len(starts), width + 1), np.uint64)
        mixed: NDArray[np.uint64] = np.zeros(len(starts), np.uint64)
        for word in range(width):
            # No field holds a line feed, so after this a zero byte is padding and nothing else.
            filled = _FIRST_BYTES.take(lengths - 8 * word, mode="clip")
            wanted[:, word] = (word_at[starts + 8 * word] ^ _LINE_FEEDS) & filled
            mixed ^= wanted[:, word]
            mixed = hashed(mixed, 64).view(np.uint64)
            mixed ^= mixed >> np.uint64(32)
        slots = hashed(mixed, len(entries).bit_length() - 1)
        found = entries.take(slots, axis=0)
        missed = too_long = lengths > 8 * width
        for word in range(width):
            missed = missed | (found[:, word] != wanted[:, word])

        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        if (fresh := look_up([data[start:end].decode(errors="surrogateescape") for start, end in spans])) is None:
            return None
        keys = found[:, width].view(np.int64)
        keys[missed] = fresh
        wanted[:, width] = found[:, width]
        # One field for each slot, so that no entry is written from two.
        new = np.flatnonzero(missed & ~too_long)
        taken, first = np.unique(slots[new], return_index=True)
        entries[taken] = wanted[new[first]]
        return keys

    def _allocate(self, longest: int) -> NDArray[np.uint64]:
        columns = min(longest // 8 + 1, _MAX_WORDS) + 1
        slots = max(2, min(2 * self._file_size, _MAX_BYTES) // (8 * columns))
        return np.zeros((2 ** (slots.bit_length() - 1), columns), np.uint64)
