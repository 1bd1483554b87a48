"""A Python user's own client for an API whose pages are numbered."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from numbers import Integral
from typing import Any

from graphgauge.errors import InputError
from graphgauge.oracles.base import Access, Listing, Meter
from graphgauge.oracles.fields import joined
from graphgauge.oracles.function import Entries, FunctionOracle, listing_of
from graphgauge.walks.list_ends import is_last, refusal_in, refuse_a_repeat


@dataclass(frozen=True, slots=True)
class NumberedPages:
    """A source for `estimate`. ``page(vertex, number)``, plain or async, makes one request.

    It returns ``(entries, total)``, or None for a list that cannot be read. Pages are counted from 0, a full one has
    `size` entries, and one past the end has none. `total` is the list's stated length, or None.
    """

    page: Callable[[Any, int], Any]
    size: int

    def __post_init__(self) -> None:
        if not callable(self.page):
            raise InputError("Give NumberedPages a function from a vertex and a page's number.", field="page")
        if not isinstance(self.size, Integral) or self.size < 1:
            raise InputError("The size is the number of entries on a full page, such as 100.", field="size")


class NumberedPagesOracle(FunctionOracle):
    def __init__(self, pages: NumberedPages, starts: Sequence[object]) -> None:
        super().__init__(pages.page, starts)
        self._size = int(pages.size)
        self.access = Access(page_size=self._size)

    async def page(self, vertex: str, side: int, number: int, meter: Meter) -> Listing:
        if (reply := await meter.request(lambda: self._call_for(vertex, number))) is None:
            return Listing(unreadable="private")
        return listing_of(reply[0], total=reply[1])

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        pages: list[Listing] = []
        before = Listing()
        for number in count():
            if (page := await self.page(vertex, 0, number, meter)).unreadable:
                return refusal_in([[*pages, page]], self._size) or joined(pages, ends_empty=True)
            refuse_a_repeat(page, before)
            pages.append(page)
            if is_last(page, number, self._size, after_an_empty_one=not len(before.neighbors)):
                break
            before = page
        return joined(pages, ends_empty=not len(page.neighbors))

    async def _call_for(self, vertex: str, number: int) -> tuple[Entries, int | None] | None:
        if (answer := await self._caller.call(self._function, self._ids.given(vertex), number)) is None:
            return None
        where = f"For page {number} of vertex {vertex!r} the function returned"
        if not isinstance(answer, tuple | list) or len(answer) != 2 or isinstance(answer[0], str | Integral):
            raise InputError(f"{where} no pair. It must return (entries, total), or None if private.", field="source")
        if answer[0] is None:
            return None
        entries = self._ids.entries(answer[0], vertex)
        if len(names := entries if isinstance(entries, list) else entries["ids"]) > self._size:
            raise InputError(f"{where} {len(names):,} entries, but the size is {self._size:,}.", field="source")
        try:
            return entries, None if answer[1] is None else max(0, int(answer[1]))
        except TypeError, ValueError, OverflowError:
            raise InputError(f"{where} the total {answer[1]!r}. Give a number, or None.", field="source") from None
