"""Finds where a list goes on after each reply, and notices paging that is described wrongly."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from graphgauge.oracles.http import paging_clues
from graphgauge.oracles.http.endpoint import Endpoint
from graphgauge.oracles.http.entries import are_ids, size_of
from graphgauge.oracles.http.misfit import Misfit
from graphgauge.oracles.http.paths import finder
from graphgauge.oracles.http.spec import ListSpec, Paging
from graphgauge.oracles.http.stored import Page
from graphgauge.oracles.http.templates import Template
from graphgauge.oracles.http.transport import Reply, Request

MOST_IDLE_PAGES = 100
"""Pages in a row with nothing new. Some are normal where entries are filtered after they are paged."""
FEW_IDLE_PAGES = 3
"""The same, where they are more likely a wrong parameter or a stale total than filtering."""


def not_advancing(fault: str, paging: Paging, page: int) -> Misfit:
    """`page` is counted from 1. A source that counts from 1 often answers 0 with its first page."""
    advice = "`paging.param` is spelt as the API wants it; an unknown parameter is often ignored"
    if (paging.kind, paging.first, page) == ("page", 0, 2):
        advice = f"The source seems to count its pages from 1: set `paging.first` to 1. Or check that {advice}"
        return Misfit(fault, "paging.first", advice, certain=True)
    return Misfit(fault, "paging", f"Check that {advice}", certain=True)


@dataclass(slots=True)
class Reading:
    """One list so far. It follows from the stored pages alone, so it is the same after a crash."""

    place: Any = None
    """The cursor, URL, page or offset to ask for next."""
    found: dict[str, float | None] = field(default_factory=dict)
    """Each neighbor's hint, in the source's order."""
    pages: int = 0
    entries: int = 0
    filtered_out: int = 0
    longest_page: int = 0
    idle_pages: int = 0
    places: set[str] = field(default_factory=set)
    contents: set[tuple[str, ...]] = field(default_factory=set)

    def take(self, page: Page) -> None:
        ids, size, known = page["ids"], size_of(page), len(self.found)
        self.found.update(zip(ids, page["hints"], strict=True) if "hints" in page else dict.fromkeys(ids))
        self.pages += 1
        self.entries += size
        self.filtered_out += size - len(ids)
        if "next" in page:
            self.longest_page = max(self.longest_page, size)
            self.idle_pages = 0 if len(self.found) > known or size > len(ids) else self.idle_pages + 1
            self.places.add(str(self.place))
            self.contents.add(tuple(ids))
            self.place = page["next"]

    def has_seen(self, page: Page) -> bool:
        return len(page["ids"]) == size_of(page) > 0 and tuple(page["ids"]) in self.contents


class Pager:
    def __init__(self, spec: ListSpec, endpoint: Endpoint) -> None:
        self._spec, self._paging, self._endpoint = spec, spec.paging, endpoint
        self._template = Template(spec)
        self._next, self._more, self._total = (
            finder(path) if path else None for path in (spec.paging.next, spec.paging.more, spec.paging.total)
        )
        self._counts_pages = (spec.paging.total_header or "").lower() == "link"
        self._has_found_a_next = False
        self._longest_page = 0
        self._first_pages = paging_clues.OnePageLists(self._template.page_size, paged=spec.paging.kind != "none")

    def request(self, vertex: str, place: Any) -> Request:
        paging = self._paging
        if place is None:
            return self._template.request(vertex)
        if paging.kind == "link":
            return Request(place, self._template.request(vertex).body)
        place = self._endpoint.credentials.unseal(place)
        return self._template.request(vertex, place if paging.param == "*" else {paging.param or paging.kind: place})

    def stated_total(self, reply: Reply) -> int | None:
        if self._paging.total_header:
            return paging_clues.whole_number(reply.headers.get(self._paging.total_header))
        return paging_clues.whole_number(self._total(reply.document)) if self._total else None

    def stated_pages(self, reply: Reply) -> int | None:
        """From the number of the last page, where the Link header names it."""
        param = re.escape(self._paging.param or "page")
        last = re.search(rf"[?&]{param}=([0-9]{{1,9}})(&|$)", reply.link("last") or "")
        return int(last[1]) + (self._paging.first == 0) if last else None

    def follow(self, reading: Reading, page: Page, reply: Reply, request: Request, *, has_advanced: bool) -> Page:
        """The page with its total and the next place; or a refusal, for a list that cannot be paged further."""
        total, size = self.stated_total(reply), size_of(page)
        self._longest_page = max(self._longest_page, size)
        place = self._next_place(reading, page, reply, request, total)
        if place == reading.place and size <= 1 and size < max(reading.longest_page, self._template.page_size or 1):
            place = None  # some APIs end a list with a cursor that points at itself
        elif fault := self._stall(reading, page, place, has_advanced):
            if has_advanced:
                return {"unreadable": "broken", "cause": f"Its {fault}"}
            raise not_advancing(fault, self._paging, reading.pages + 1)
        if place is not None:
            page["next"] = place
            self._has_found_a_next = True
            if not reading.pages and total is None and (pages := self.stated_pages(reply)):
                total = (pages - 1) * size + 1
        if total is not None:
            page["total"] = total
        return page

    def _next_place(self, reading: Reading, page: Page, reply: Reply, request: Request, total: int | None) -> Any:
        """None at the end. A short page is never the end: servers clamp and filter."""
        paging, size, fields = self._paging, size_of(page), paging_clues.outline(reply.document)
        flag = self._more_flag(reply, fields, size)
        if self._more and flag and not flag[1]:
            return None
        if paging.is_numbered:
            if not (flag[1] if flag else self._goes_on(reading, page, total)):
                return None
            return reading.place + (1 if paging.kind == "page" else size or self._full_page)
        found = self._next(reply.document) if self._next else reply.link("next") if paging.kind == "link" else None
        if paging_clues.is_cursor(found):
            return self._storable(found, request)
        if flag and flag[1]:
            raise self._cut_short(f"`{flag[0]}` = true")
        # A `next` that has matched, or that stands in the reply as null, is right, and so is the end that it shows.
        end_is_shown = flag or reading.pages or self._has_found_a_next or paging.next in fields or total == size
        if paging.check and not end_is_shown and (sign := self._first_pages.sign_of_more(request, reply, fields, size)):
            raise self._cut_short(sign)
        return None

    def _more_flag(self, reply: Reply, fields: dict[str, Any], size: int) -> tuple[str, bool] | None:
        if self._counts_pages:
            return "Link", bool(reply.link("next"))
        if not self._more:
            return paging_clues.more_flag(fields) if self._paging.check else None
        more = self._more(reply.document)
        if type(more) is not bool and size:
            raise Misfit(f"`{self._paging.more}` finds no true or false", "paging.more", "Correct it")
        return (str(self._paging.more), more) if type(more) is bool else None

    @property
    def _full_page(self) -> int:
        return self._longest_page or self._template.page_size or 1

    def _goes_on(self, reading: Reading, page: Page, total: int | None) -> bool:
        """For pages and offsets, where no flag tells."""
        size, paging = size_of(page), self._paging
        if total is None or reading.has_seen(page):
            return size > 0
        passed: int = reading.place - (paging.first_place or 0)
        if size:
            return (passed if paging.kind == "offset" else reading.entries) + size < total
        # Filtering can empty a page in the middle of a list.
        slots = passed + self._full_page if paging.kind == "offset" else (passed + 1) * self._full_page
        return slots < total and reading.idle_pages < FEW_IDLE_PAGES

    def _stall(self, reading: Reading, page: Page, place: Any, has_advanced: bool) -> str | None:
        """How the paging goes round or nowhere, if it does."""
        repeats = f"paging does not advance: page {reading.pages + 1} repeats an earlier one"
        if reading.has_seen(page):
            if self._paging.kind == "offset":
                # A new entry, or entries filtered after the page was cut, bring the same ones at the next offset.
                most = max(FEW_IDLE_PAGES, self._full_page // size_of(page) if has_advanced else 0)
                return repeats if reading.idle_pages >= most else None
            if self._paging.kind == "page" and size_of(page) == 1:  # a new entry pushed the last one on
                return repeats if reading.idle_pages else None
            return repeats if place is not None or self._paging.is_numbered else None
        if place is None:
            return None
        if place == reading.place or str(place) in reading.places:
            return repeats
        if reading.idle_pages >= MOST_IDLE_PAGES:
            return f"paging does not advance: {MOST_IDLE_PAGES} pages in a row held nothing new"
        return None

    def _storable(self, found: Any, request: Request) -> Any:
        paging = self._paging
        if paging.kind == "link" and type(found) is str:
            return self._endpoint.link(request, found)
        if paging.kind == "link":
            advice = 'It is no URL; use paging of kind "cursor"'
        elif type(found) is str and found.startswith(("http://", "https://")):
            advice = 'It is a URL; use paging of kind "link" with the same `next`'
        elif (paging.param == "*") != (type(found) is dict) and (paging.param == "*" or self._spec.body is None):
            advice = 'Set `param` to "*" for a cursor that is an object, and to a name for any other'
        elif not are_ids([json.dumps(found, ensure_ascii=False)], longest=65_536):
            advice = "It is too long, or not valid text"
        else:
            return self._endpoint.credentials.seal(found)
        raise Misfit(f"`{paging.next}` finds a value that cannot be sent back", "paging.next", advice)

    def _cut_short(self, sign: str) -> Misfit:
        paging = self._paging
        if paging.kind == "none":
            fault, advice = "no paging is set", "Set `paging`"
        else:
            fault, advice = f"`{paging.next or 'the Link header'}` gives no next page", "Correct `paging`"
        fault += f", but the list seems to go on: the reply has {self._endpoint.shown(sign)}"
        advice += "; or, if this reply is the whole list, set `paging.check` to false"
        return Misfit(fault, "paging.next" if paging.next else "paging", advice, certain=True)
