"""Reads one page of a list by its number."""

from functools import partial
from itertools import count

from graphgauge.oracles.base import Listing, Meter
from graphgauge.oracles.http.endpoint import Endpoint, Question
from graphgauge.oracles.http.entries import EntryParser, size_of
from graphgauge.oracles.http.later_pages import LaterPages
from graphgauge.oracles.http.misfit import Misfit
from graphgauge.oracles.http.paging import Pager, not_advancing
from graphgauge.oracles.http.spec import ListSpec
from graphgauge.oracles.http.stored import Page, refusal
from graphgauge.oracles.http.transport import Reply, Request

MOST_EQUALLY_SHORT = 8
"""Pages that should be full and all have one smaller length. Filtering would make their lengths differ."""
_SMALLEST_CLAMP = 10
"""Filtering often leaves short lists with equal lengths, and no server has pages that small."""


class PageReader:
    def __init__(
        self, spec: ListSpec, endpoint: Endpoint, later_pages: LaterPages, most: int | None, at: str, size: int
    ) -> None:
        self._spec, self._endpoint, self._later_pages, self._most, self._at = spec, endpoint, later_pages, most, at
        self._size, self._entries, self._pager = size, EntryParser(spec), Pager(spec, endpoint)
        self._lengths_before_more: list[int] = []
        """Of the first few pages after which their lists are said to go on."""
        self._first_pages: dict[str, list[str]] = {}
        """Of long lists, until a later page has differed from its first."""
        self._has_advanced = False
        self.hidden: set[str] = set()
        """The vertices whose entries said that they hide their own lists."""

    async def read(self, vertex: str, number: int, meter: Meter) -> Listing:
        paging, place = self._spec.paging, self._spec.paging.first_place
        if place is not None:
            place += number * (self._size if paging.kind == "offset" else 1)
        later_pages = self._later_pages if number else None
        on_refusal = later_pages.note_failure if later_pages else None
        question = Question(vertex, partial(self._parse, vertex, number), "list", self._at, later_pages, on_refusal)
        page = await self._endpoint.get(question, self._pager.request(vertex, place), meter)
        if "unreadable" in page:
            # An error for a later page, as at a limit on depth, does not make the vertex one that fails.
            return refusal(page | {"unreadable": "private"} if number and page["unreadable"] == "broken" else page)
        self.hidden.update(page.get("hidden", ()))
        total = page.get("total", page.get("slots"))
        if self._most and total and total - ("slots" in page) * (self._size - 1) > self._most:
            return Listing(unreadable="too_long", total=total)
        return Listing(
            page["ids"], page.get("hints"), ends_empty=not size_of(page), total=total, values=page.get("values")
        )

    def _parse(self, vertex: str, number: int, reply: Reply, request: Request, empty: bool) -> Page:
        page: Page = {"ids": []} if empty else self._entries.page(reply.document, self._endpoint.fields)
        paging = self._spec.paging
        if paging.kind == "none":
            return self._slice(page, number)
        if (paging.total_header or "").lower() == "link":
            page |= self._length_from_links(reply, number, size_of(page))
        elif (total := self._pager.stated_total(reply)) is not None:
            page["total"] = total
        elif size_of(page):
            raise Misfit(f"`{paging.total or paging.total_header}` finds no length", "paging", "Correct it")
        elif not number:
            page["total"] = 0
        is_inner = page.get("total", page.get("slots", 0)) > (number + 1) * self._size
        self._check_size(size_of(page), page.get("total", 0) - number * self._size, is_inner)
        self._check_advance(vertex, number, page["ids"], is_inner)
        return page

    def _slice(self, whole: Page, number: int) -> Page:
        """One direction may come in a single reply though the other is paged."""
        places = list(dict(zip(whole["ids"], count())).values())
        own = places[number * self._size : (number + 1) * self._size]
        page: Page = {"ids": [whole["ids"][place] for place in own], "total": len(places)}
        if "hints" in whole:
            page["hints"] = [whole["hints"][place] for place in own]
        if "values" in whole:
            page["values"] = {name: [values[place] for place in own] for name, values in whole["values"].items()}
        return page

    def _length_from_links(self, reply: Reply, number: int, size: int) -> Page:
        """The same on every page of a list, so the last page's exact length goes unused."""
        if pages := self._pager.stated_pages(reply):
            return {"slots": pages * self._size}
        if reply.link("next") or (number and not size):
            return {}
        return {"slots": (number + 1) * self._size} if number else {"total": size}

    def _check_size(self, size: int, stated: int, is_inner: bool) -> None:
        """With a wrong size, part of every long list would never be drawn. `stated` entries remain from here on."""
        lengths = self._lengths_before_more
        if (is_inner and size) or stated > size >= _SMALLEST_CLAMP:
            lengths += [size][: MOST_EQUALLY_SHORT - len(lengths)]
        if size > self._size or (size < self._size and lengths == [size] * MOST_EQUALLY_SHORT):
            advice = f"Set `paging.size` (for Gitea, `page_size`) to {size}"
            raise Misfit(
                f"the source gives {size} entries a page, not {self._size}", "paging.size", advice, certain=True
            )

    def _check_advance(self, vertex: str, number: int, ids: list[str], is_inner: bool) -> None:
        if not number:
            self._later_pages.note_first_page()
        if self._has_advanced:
            self._first_pages.clear()
        elif not number and is_inner:
            self._first_pages[vertex] = ids
        elif number and ids and vertex in self._first_pages:
            paging = self._spec.paging
            if ids == self._first_pages[vertex]:
                raise not_advancing(f"paging does not advance: page {number + 1} repeats the first", paging, number + 1)
            self._later_pages.have_worked = True
            # Where 0 is answered as 1, only the second page repeats the first.
            self._has_advanced = number == 1 or (paging.kind, paging.first) != ("page", 0)
