"""Edge lists: one edge a row. Blocks of regular rows are taken in at once, and all others row by row."""

import re
from itertools import chain, filterfalse
from unicodedata import normalize

import numpy as np

from graphgauge.files import doubts
from graphgauge.files.columns import ADJLIST, Pair, choose_columns, given_columns
from graphgauge.files.entries import Entries
from graphgauge.files.table import BLANKS, TAIL, Table
from graphgauge.files.text import NUMBER, Line, is_number, line_error, quote

_MULTIPLIERS = np.random.default_rng(0).integers(2**64, size=8, dtype=np.uint64) | 1
_MOST_ROOM = 256


def read_edgelist(table: Table, columns: list[str], *, literal: bool) -> Entries:
    """With `literal`, the user has named the format, and a file that could mean something else is read as it stands."""
    if (width := max(table.width, *map(len, table.top))) > 1000:
        raise line_error(table.lines[0], f"it has {width:,} fields, and an edge list at most 1,000. {ADJLIST}")
    pair = given_columns(table, columns, width) if columns else choose_columns(table, literal=literal)
    entries, blocks, room = Entries(), table.file.blocks(), max(table.width, max(pair) + 1)
    for block in filterfalse(Blocks(table, pair, entries).add, blocks):
        for line, row in table.rows(chain([block], blocks if '"' in block[1] else [])):  # a quote may run on
            # Spare numbers are weights. Spare words are likely the rest of an id that was cut at a separator.
            is_long = any(row[room:]) and not literal and (table.header or not all(map(is_number, row[2:])))
            if is_long or len(row) <= max(pair):
                cause = f"{quote(table.separator.join(row))} should have {room} fields, not {len(row)}."
                raise line_error(line, f"{cause} Correct it or the header, quote its ids, or set columns. {ADJLIST}")
            entries.add(line, row[pair[0]], [row[pair[1]]])
    for name, line in () if table.holds(pair[0], NUMBER) else table.marked.items():
        if name in entries.ids or (table.separator != BLANKS and line > table.lines[0]):
            raise line_error(line, "this may be a comment or an edge. Put a space after its mark, or quote its ids.")
    if entries.ends and not literal:
        doubts.check_ids(table, pair, entries)
        if not table.header:
            doubts.check_rows(table, entries)
        if not columns:
            doubts.check_choice(table, pair, entries)
    ignored = [table.label(at) for at in range(width) if at not in pair and any(table.column(at))]
    entries.facts.update(columns=[*map(table.label, pair)], ignored_columns=ignored, header=table.header or None)
    return entries


class Blocks:
    """A dictionary of a million ids waits for memory at each lookup. In this cache before it, the waits overlap."""

    def __init__(self, table: Table, pair: Pair, entries: Entries) -> None:
        self.table, self.pair, self.entries = table, pair, entries
        longest = max(len(cell.encode()) for at in pair for cell in table.column(at))
        self.room = size = 8 * min(longest // 8 + 1, len(_MULTIPLIERS))  # in bytes, for an id as it is split off
        self.known = np.zeros(min(table.file.size, 2**27) // (size + 4) | 1, [("id", f"S{size}"), ("number", np.int32)])

    def add(self, block: Line) -> bool:
        """Add a whole block of lines, unless one of them needs a decision or a message of its own."""
        if (spellings := self._split(block[1])) is None:
            return False
        keys = spellings.astype(self.known.dtype["id"])
        hashes = keys.view(np.uint64).reshape(len(keys), -1) @ _MULTIPLIERS[: keys.itemsize // 8]
        hashes = (hashes ^ hashes >> 32) * _MULTIPLIERS[0] >> 8  # or ids that count up would fall on few slots
        found = self.known.take(slots := (hashes % len(self.known)).view(np.int64))
        missed = np.flatnonzero((found["id"] != spellings) | _fills_its_room(keys))
        names = [normalize("NFC", spelling.decode().strip()) for spelling in spellings[missed].tolist()]
        if self.table.label(self.pair[1]).lstrip("0123456789") in names or not all(one.strip("-:+") for one in names):
            return False  # the header repeated, a rule of dashes, or a missing id
        found["id"][missed], found["number"][missed] = keys[missed], [*map(self.entries.ids.__getitem__, names)]
        self.known[slots[missed]] = found[missed]  # a collision of hashes, or an id too long to fit, is only a miss
        self.entries.ends.frombytes(found["number"].tobytes())
        return True

    def _split(self, text: str) -> np.ndarray | None:
        if (mark := self.table.separator) == BLANKS:
            text = (TAIL.sub("", text) if "{" in text or "#" in text else text).replace("\t", " ")
        if not text.strip() or ('"' in text and not re.fullmatch(rf'(("[^"\n]*+"|[^"{mark}\n]*+)[{mark}\n])*+', text)):
            return None  # quotes may only enclose whole fields
        lines = text.encode().decode("latin-1").split("\n")  # a character for each byte, which numpy turns back
        delimiter = None if mark == BLANKS and text.isascii() else mark
        try:
            cells = np.loadtxt(lines, f"S{self.room}", comments=None, delimiter=delimiter, quotechar='"', ndmin=2)
            ids = cells.take(self.pair, axis=1).ravel()
        except ValueError, IndexError:
            return None
        if _fills_its_room(ids).any():
            self.room = min(2 * self.room, _MOST_ROOM)
            return self._split(text) if ids.itemsize < _MOST_ROOM else None
        has_comments = np.isin(cells.view(np.uint8)[:, 0], list(b"#%/` \t")).any()
        return None if has_comments or cells.shape[1] > self.table.width or (ids == b"").any() else ids


def _fills_its_room(ids: np.ndarray) -> np.ndarray:
    """Such an id may have been cut short."""
    return ids.view(np.uint8)[ids.itemsize - 1 :: ids.itemsize] > 0
