"""A Python user's own client for an API whose lists can only be read from their start."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

from graphgauge.errors import InputError, SourceError
from graphgauge.oracles.base import Access, Listing, Meter
from graphgauge.oracles.fields import joined
from graphgauge.oracles.function import Entries, FunctionOracle, listing_of

MOST_EMPTY_PAGES = 100
"""In a row. A filtered page may be empty, but a list that goes on so has no end."""


@dataclass(frozen=True, slots=True)
class CursorPages:
    """A source for `estimate`. Each call of either function, plain or async, makes one request.

    ``page(vertex, cursor)`` returns ``(entries, next_cursor)``, or None for a list that cannot be read. The cursor is
    None for the first page and after the last. ``counts(vertices)`` gets at most `counts_per_call` vertices, and
    returns the stated lengths of their lists: in that order, or as a mapping. A length may be a little off, or None.
    """

    page: Callable[[Any, Any], Any]
    counts: Callable[[list[Any]], Any] | None = None
    counts_per_call: int = 1

    def __post_init__(self) -> None:
        if not callable(self.page):
            raise InputError("Give CursorPages a function from a vertex and a cursor.", field="page")
        if self.counts is not None and not callable(self.counts):
            raise InputError("counts is a function from a list of vertices to their lengths.", field="counts")
        if not isinstance(self.counts_per_call, Integral) or self.counts_per_call < 1:
            raise InputError("counts_per_call is a whole number from 1 up, such as 25.", field="counts_per_call")


class CursorPagesOracle(FunctionOracle):
    def __init__(self, pages: CursorPages, starts: Sequence[object]) -> None:
        super().__init__(pages.page, starts)
        self._counts = pages.counts
        self.access = Access(counts_per_call=int(pages.counts_per_call) if pages.counts else 0)
        self._cursors: dict[str, object] = {}
        """Those that are no plain data, and so cannot be stored with their page, under their text."""

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        pages = []
        cursor, used, empty = None, set(), 0
        while (reply := await meter.request(partial(self._call_for, vertex, cursor))) is not None:
            pages.append(listing_of(reply[0]))
            entries, cursor = pages[-1].neighbors, reply[1]
            if cursor is None:
                return joined(pages, ends_empty=not len(entries))
            empty = 0 if len(entries) else empty + 1
            if cursor in used or empty >= MOST_EMPTY_PAGES:
                raise SourceError(
                    f"The list of {vertex!r} does not end: the cursor {cursor!r} "
                    f"{'came a second time' if cursor in used else 'follows many empty pages'}. "
                    "Check that the function sends the cursor, and returns None for it after the last page.",
                    field="source",
                )
            used.add(cursor)
        if not pages:
            return Listing(unreadable="private")
        stated = (await self.counts([vertex], meter))[0] if self._counts else None
        return Listing.cut_short(sum(len(page.neighbors) for page in pages), stated)

    async def counts(self, vertices: Sequence[str], meter: Meter) -> Sequence[float | None]:
        return await meter.request(partial(self._look_up, vertices))

    async def _call_for(self, vertex: str, cursor: str | int | None) -> tuple[Entries, str | int | None] | None:
        given = self._cursors.get(cursor, cursor) if isinstance(cursor, str) else cursor
        if (answer := await self._caller.call(self._function, self._ids.given(vertex), given)) is None:
            return None
        if not isinstance(answer, tuple | list) or len(answer) != 2 or isinstance(answer[0], str | Integral):
            raise InputError(
                f"For vertex {vertex!r} the function returned no pair. "
                "It must return (entries, next_cursor), or None if private.",
                field="source",
            )
        entries, following = answer
        if entries is None:
            return None
        if not isinstance(following, str | int | None):
            self._cursors[repr(following)], following = following, repr(following)
        # No API can be asked for an empty cursor, and many end their lists with one.
        return self._ids.entries(entries, vertex), None if following == "" else following

    async def _look_up(self, vertices: Sequence[str]) -> list[float | None]:
        assert self._counts
        given = [self._ids.given(vertex) for vertex in vertices]
        answer = await self._caller.call(self._counts, list(given))
        if isinstance(answer, Mapping):
            answer = [answer.get(vertex) for vertex in given]
        elif answer is None:
            answer = [None] * len(given)
        if isinstance(answer, str) or not isinstance(answer, Iterable) or len(answer := list(answer)) != len(given):
            raise InputError(
                f"counts was given a list of {len(given)}, and must return a list as long, with None for a vertex "
                "that has no count; or a mapping from vertices to counts.",
                field="counts",
            )
        return list(map(_count, answer))


def _count(stated: Any) -> float | None:
    try:
        count = math.nan if stated is None else float(stated)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"counts returned {stated!r:.80}. Give a number, or None.", field="counts") from None
    return count if 0 <= count < math.inf else None
