"""Edge lists: one edge a line, in any table that people save or type."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphgauge.files import text
from graphgauge.files.columns import BLANKS, Table
from graphgauge.files.doubts import damaged_number, notes_on_ids, opens_out_of_style, opens_with_sizes
from graphgauge.files.layout import HASHTAG, Layout, check_columns, comment_or_edge, find_layout, is_comment
from graphgauge.files.listing import BadIdError, Ids, Listing
from graphgauge.files.recall import Recall
from graphgauge.files.rows import COMMENTS, Row, is_number, split_rows, without_tails
from graphgauge.files.text import Block, Line, LineError, quote

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_COMMENT_STARTS = "".join(comment[0] for comment in COMMENTS).encode()
_MARKED_WORD = re.compile(r"[#%][^\s#%]")
_LITERALLY = "To read the file as it stands, set format to 'edgelist'."


def read_edgelist(path: Path, *, literal: bool = False) -> Listing:
    """With `literal`, the user has named the format, and doubts about the file are dropped."""
    number, first_line = next(text.lines(path), (0, ""))
    konect = match[1] if (match := _KONECT.match(first_line)) else None
    if konect == "bip":
        raise LineError.at(
            number,
            "this KONECT network is bipartite, so 1 on the left and 1 on the right are different "
            "vertices. Give one side a prefix, and remove this line.",
        )
    reader = _Reader(path, find_layout(path), literal=literal)
    listing = reader.read()
    listing.undirected = konect == "sym"
    return listing


class _Reader:
    def __init__(self, path: Path, layout: Layout, *, literal: bool) -> None:
        self._path = path
        self._layout = layout
        self._literal = literal
        self._ids = Ids()
        self._recall = Recall(path.stat().st_size)
        self._hashtag: Line | None = None
        """The first comment that would be an edge if ids could begin with "#"."""
        self._widths: dict[int, int] = {}
        """Each unusual number of fields, and the first line that has it."""

    def read(self) -> Listing:
        layout = self._layout
        keys = self._keys()
        if not self._literal:
            self._refuse_doubtful(keys)
        ends, names = self._ids.number(keys)
        del keys
        if self._widths and layout.header is None and not self._literal:
            self._refuse_adjacency_list(ends)

        labels = layout.header or []
        labels = [*labels, *[""] * (max([layout.width, *self._widths]) - len(labels))]
        ignored = [name or str(c + 1) for c, name in enumerate(labels) if c not in layout.columns]
        notes = notes_on_ids(self._ids.words, len(names))
        if layout.header is not None:
            source, target = (quote(layout.header[column]) for column in layout.columns)
            notes.append(f"Read edges from the columns {source} and {target}.")
        elif not layout.numeric and len(ends) > 2 and ends[2:].min() > 1:
            doubt = "its ids appear nowhere else. If it is a header or a title, put '# ' before it."
            if not self._literal and opens_out_of_style(names):
                raise LineError.at(layout.first_line, f"this may not be an edge: {doubt} {_LITERALLY}")
            notes.append(f"Line {layout.first_line} was read as an edge, though {doubt}")
        return Listing(ends, names, False, layout.title_lines, layout.header, ignored, notes)

    def _blocks(self) -> Iterator[Block]:
        return text.blocks(self._path, after=self._layout.first_line - 1)

    def _keys(self) -> NDArray[np.int64]:
        keys = array("q")
        blocks = self._blocks()
        for block in blocks:
            if (at_once := self._keys_at_once(block[1])) is not None:
                keys.frombytes(at_once.tobytes())
            elif '"' in block[1]:
                # A quoted field may run on into the next block, so the rest is read as one.
                self._add_rows(keys, chain([block], blocks))
            else:
                self._add_rows(keys, [block])
        return np.asarray(keys)

    def _keys_at_once(self, block: str) -> NDArray[np.int64] | None:
        """The keys of a block in which no line needs a decision of its own."""
        layout = self._layout
        if layout.separator == BLANKS:
            block = without_tails(block)
        width = len(layout.header) if layout.header else layout.width
        if not (table := Table.find(block, layout.separator, width)):
            return None
        if table.begins_with(_COMMENT_STARTS + b" \t").any():
            return None
        keys = table.integers(layout.columns)
        return self._recall.keys(table, layout.columns, self._look_up) if keys is None else keys

    def _look_up(self, fields: list[str]) -> NDArray[np.int64] | None:
        """Declines a bad id and a header met again, both of which need their line."""
        header = self._layout.header
        if header and header[self._layout.columns[1]] in map(str.strip, fields):
            return None
        try:
            return np.fromiter(map(self._ids.__getitem__, fields), np.int64, len(fields))
        except BadIdError:
            return None

    def _add_rows(self, keys: "array[int]", blocks: Iterable[Block]) -> None:
        ids, (source, target) = self._ids, self._layout.columns
        for number, row in self._rows(blocks):
            try:
                keys.append(ids[row[source]])
                keys.append(ids[row[target]])
            except BadIdError as error:
                raise LineError.at(number, str(error)) from None

    def _rows(self, blocks: Iterable[Block]) -> Iterator[Row]:
        """The rows that are edges."""
        layout = self._layout
        header, width, last = layout.header, layout.width, max(layout.columns)
        lines = filter(self._holds_fields, text.lines_of(blocks))
        for number, row in split_rows(lines, layout.separator):
            if header and header[0] == row[0].strip() and [*map(str.strip, row)] == header:
                continue  # files joined end to end repeat it
            if len(row) != width or width <= last or (header and width > len(header)):
                self._check_width(number, row)
            yield number, row

    def _holds_fields(self, line: Line) -> bool:
        layout, content = self._layout, line[1].lstrip()
        if not content.startswith(COMMENTS) or not is_comment(content, hashtags=layout.hashtags):
            return True
        if layout.separator == BLANKS:
            if HASHTAG.match(content) and len(content.split()) == layout.width:
                self._hashtag = self._hashtag or line
        elif _MARKED_WORD.match(content) and content.count(layout.separator) == layout.room - 1 and not layout.numeric:
            raise comment_or_edge(line)
        return False

    def _check_width(self, number: int, row: list[str]) -> None:
        layout = self._layout
        check_columns(number, row)
        shown = quote(layout.separator.join(row))
        if len(row) <= max(layout.columns):
            raise LineError.at(
                number,
                f"{shown} lacks one of the two ids of an edge. Complete or remove the line, or, if "
                "the file lists each vertex with its neighbors, set format to 'adjlist'.",
            )
        usual = layout.room if layout.header is None else len(layout.header)
        # Spare numbers are weights. Spare words are likely the rest of an id cut at a separator.
        cut = len(row) > usual and (layout.header is not None or not all(map(is_number, row[2:])))
        if layout.separator == BLANKS and len(row) < usual and layout.header is None:
            cut = not layout.numeric and layout.spare_words
        if cut and not self._literal:
            raise LineError.at(
                number,
                f"{shown} has {len(row)} fields, where {usual} were expected. Put an id that holds "
                "the separator in double quotes. To ignore the spare fields, set format to "
                "'edgelist'; if they are more neighbors, set it to 'adjlist'.",
            )
        self._widths.setdefault(len(row), number)

    def _refuse_adjacency_list(self, ends: NDArray[np.int32]) -> None:
        """Rows of two lengths are edges with an optional weight, if some vertex begins two rows."""
        widths = {self._layout.width, *self._widths}
        if len(widths) > 2 or np.bincount(ends[::2]).max() == 1:
            width, number = next(iter(self._widths.items()))
            raise LineError.at(
                number,
                f"it has {width} fields, where others have {self._layout.width}. Set format to "
                "'edgelist' if only the first two are ids, to 'adjlist' if each line is a vertex "
                "and its neighbors, or to 'metis'.",
            )

    def _refuse_doubtful(self, keys: NDArray[np.int64]) -> None:
        if self._hashtag and any(map(HASHTAG.match, self._ids.words)):
            raise comment_or_edge(self._hashtag)
        if damage := damaged_number(self._ids.words, keys):
            word, cause = damage
            key, columns = self._ids[word], self._layout.columns
            number = next(n for n, row in self._rows(self._blocks()) if any(self._ids[row[c]] == key for c in columns))
            raise LineError.at(number, f"{quote(word)} {cause}. Correct the line. {_LITERALLY}")
        if self._layout.header is None and opens_with_sizes(keys):
            raise LineError.at(
                self._layout.first_line,
                "this could be an edge, or the numbers of vertices and edges. "
                f"If it is not an edge, put '# ' before it. {_LITERALLY}",
            )
