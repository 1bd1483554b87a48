"""Reads one list to its end, page by page; or shows that it cannot be read, or that it is too long."""

from dataclasses import replace
from functools import partial

from graphgauge.errors import SourceError
from graphgauge.oracles.base import Listing, Meter
from graphgauge.oracles.fields import joined
from graphgauge.oracles.http.endpoint import Endpoint, Question
from graphgauge.oracles.http.entries import EntryParser, size_of
from graphgauge.oracles.http.later_pages import LaterPages
from graphgauge.oracles.http.lookups import ValueReader
from graphgauge.oracles.http.paging import Pager, Reading
from graphgauge.oracles.http.paging_clues import whole_number
from graphgauge.oracles.http.spec import ListSpec
from graphgauge.oracles.http.stored import Page, refusal
from graphgauge.oracles.http.transport import Reply, Request

PAGES_BEFORE_COUNT = 3
"""A list that runs past these is worth one request for its length."""


class ListReader:
    def __init__(self, spec: ListSpec, endpoint: Endpoint, later_pages: LaterPages, most: int | None, at: str) -> None:
        """`most` is the longest list to read; `at` starts the names of this list's fields in the source."""
        self._spec, self._endpoint, self._later_pages, self._most, self._at = spec, endpoint, later_pages, most, at
        self._entries, self._pager = EntryParser(spec), Pager(spec, endpoint)
        self._count = spec.count and ValueReader(spec.count, endpoint, f"{at}count", required=False)
        self.hidden: set[str] = set()
        """The vertices whose entries said that they hide their own lists."""

    async def read(self, vertex: str, meter: Meter) -> Listing:
        """A list that is too long comes with the entries that were read."""
        reading, stated, pages = Reading(self._spec.paging.first_place), None, []
        while True:
            page = await self._page(vertex, reading, meter)
            if "unreadable" in page and not reading.pages:
                return refusal(page)
            if "unreadable" in page:
                if isinstance(second_try := await self._after_refusal(vertex, reading, page, stated, meter), Listing):
                    return second_try
                page = second_try
            self._note(reading, page)
            reading.take(page)
            pages.append(Listing(page["ids"], values=page.get("values")))
            stated = page.get("total", stated)
            if self._most and self._count and "next" in page and reading.pages == PAGES_BEFORE_COUNT:
                stated = whole_number(await self._count.read(vertex, meter)) or stated
            too_long = self._most and max(len(reading.found) + reading.filtered_out, stated or 0) > self._most
            if too_long or "next" not in page:
                break
        if self._spec.paging.kind == "link" and not (self._spec.paging.total or self._spec.paging.total_header):
            stated = stated if too_long else None  # it is only the least length that the number of pages allows
        ids = list(reading.found)
        if too_long:
            return Listing(ids, unreadable="too_long", total=stated if "next" in page else stated or len(ids))
        hints = list(reading.found.values()) if self._spec.hints else None
        values = joined(pages).cleaned("").values if self._endpoint.fields else None
        return Listing(ids, hints, ends_empty=not size_of(page), total=stated if ids else None, values=values)

    def _note(self, reading: Reading, page: Page) -> None:
        self.hidden.update(page.get("hidden", ()))
        if not reading.pages:
            self._later_pages.note_first_page()
        elif reading.entries and not reading.has_seen(page) and (size_of(page) or self._spec.paging.is_numbered):
            self._later_pages.have_worked = True

    async def _page(self, vertex: str, reading: Reading, meter: Meter, *, last_try: bool = False) -> Page:
        question = Question(vertex, partial(self._parse, reading), "list", at=self._at)
        if reading.pages:
            on_refusal = partial(self._blame_paging, vertex, reading) if last_try else None
            question = replace(question, later_pages=self._later_pages, on_refusal=on_refusal)
        return await self._endpoint.get(question, self._pager.request(vertex, reading.place), meter)

    async def _after_refusal(
        self, vertex: str, reading: Reading, page: Page, stated: int | None, meter: Meter
    ) -> Page | Listing:
        """The later page after all, or why there is no list. The first page shows whether all of it is refused now."""
        paging = self._spec.paging
        open_ended = paging.is_numbered and not (paging.total or paging.total_header or paging.more)
        if open_ended and page["unreadable"] == "missing":
            return {"ids": []}  # some APIs answer 404 for the page after the last
        if "unreadable" in (first := await self._page(vertex, Reading(paging.first_place), meter)):
            return refusal(first)
        if "unreadable" not in (page := await self._page(vertex, reading, meter, last_try=True)):
            return page
        if self._count and not stated:
            stated = whole_number(await self._count.read(vertex, meter))
        return Listing.cut_short(reading.entries, stated, page.get("cause", ""))

    def _blame_paging(self, vertex: str, reading: Reading, cause: str) -> None:
        if not self._later_pages.have_worked:
            raise SourceError(
                f"The source gives the first page of {self._endpoint.shown(vertex)!r} but refuses page "
                f"{reading.pages + 1}: {cause}. Check `paging`; if it serves only {reading.entries:,} entries of a "
                "list, set `max_neighbors` below that.",
                field=f"source.{self._at}paging",
            )

    def _parse(self, reading: Reading, reply: Reply, request: Request, empty: bool) -> Page:
        page: Page = {"ids": []} if empty else self._entries.page(reply.document, self._endpoint.fields)
        return self._pager.follow(reading, page, reply, request, has_advanced=self._later_pages.have_worked)
