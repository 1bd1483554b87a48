"""A known graph that is read a numbered page at a time. Once all pages of a list are read, they can be joined."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from graphgauge.evidence.replies import Need, PageOf
from graphgauge.oracles.base import Access, Listing
from graphgauge.schema.findings import Seen
from graphgauge.walks.crawled import BYTES_AN_ARC, CrawledGraph
from graphgauge.walks.ids import with_room
from graphgauge.walks.known_graph import IntArray
from graphgauge.walks.list_ends import is_last, refusal_in, slots_of

Page = PageOf[int]

JOINED_AT_ONCE = 500
"""The first lists are joined as soon as they can be, which shows whether edges are listed from both ends."""
BYTES_A_PAGE = 1_500
FEWEST_LIES, OVERFULL_SHARE, EMPTY_SHARE = 3, 0.05, 0.02
"""Stated lengths are not trusted once so many of the last pages hold more than stated, or of the inner ones nothing."""
TOLERATED_EXCESS = 0.1
"""A page is an inner one if at least this share of the stated length lies on or after it."""


class Unanswered(Exception):
    """The page that was asked for last is not at hand."""


class PagedGraph(CrawledGraph):
    def __init__(self, *starts: str, access: Access, integer_ids: bool = False) -> None:
        assert access.page_size
        self.page_size = access.page_size
        self.trusting = True
        """Whether a list is taken to have the length that its first page states."""
        self._slots: IntArray = np.zeros(0, np.int64)
        self._extents: dict[int, tuple[list[int], list[Page]]] = {}
        self._first_unread: dict[tuple[int, int], int] = {}
        self._on_a_page = np.zeros(0, np.bool_)
        self._on_pages = self._entries = self._readable = 0
        super().__init__(*starts, access=access, integer_ids=integer_ids)

    @property
    def opened(self) -> IntArray:
        return np.fromiter(dict.fromkeys(part.vertex for part in self.parts if isinstance(part, PageOf)), np.int32)

    @property
    def slots(self) -> IntArray:
        return self._slots

    @property
    def replies_read(self) -> int:
        return len(self.parts) - self.lookups

    @property
    def memory(self) -> int:
        return super().memory + self._entries * BYTES_AN_ARC + len(self.parts) * BYTES_A_PAGE

    def numbers(self, ids: Any) -> IntArray:
        numbers = super().numbers(ids)
        self._slots, self._on_a_page = with_room(self._slots, self.size), with_room(self._on_a_page, self.size)
        return numbers

    def first_needs(self, vertex: int) -> list[Need]:
        return [PageOf(vertex, side, 0) for side in range(self.access.sides)]

    def page(self, asked: list[Page], vertex: int, side: int, number: int) -> Listing:
        """Adds the page to `asked`, also where it raises `Unanswered`."""
        asked.append(need := PageOf(vertex, side, number))
        if (listing := self.replies.get(need)) is None:
            raise Unanswered
        return listing

    def slots_by_side(self, asked: list[Page], vertex: int) -> list[int]:
        """All are 0 for a vertex that cannot be read. The pages that tell are added to `asked`, as by `page`."""
        if extent := self._extents.get(vertex):
            asked += extent[1]
            return extent[0]
        before, sides = len(asked), range(self.access.sides)
        if any(self.page(asked, vertex, side, 0).unreadable for side in sides):
            slots = [0 for _ in sides]
        else:
            pages = [partial(self.page, asked, vertex, side) for side in sides]
            slots = [slots_of(page, self.page_size, trusting=self.trusting) for page in pages]
        self._extents[vertex] = slots, list(dict.fromkeys(asked[before:]))
        self._slots[vertex] = sum(slots)
        return slots

    def list_lengths(self, vertices: IntArray) -> IntArray:
        if self.access.sides == 1:
            return self._slots[vertices]
        # A neighbor that is on both sides is known to be so only where both first pages have it.
        firsts = (
            [np.asarray(self.replies[need].neighbors).tolist() for need in self.first_needs(each)]
            for each in vertices.tolist()
        )
        lengths: IntArray = self._slots[vertices] - np.fromiter((len({*one} & {*other}) for one, other in firsts), int)
        return lengths

    def lengths_are_belied(self) -> bool:
        """Whether the pages read show that stated lengths leave entries without a slot, or far exceed the lists."""
        last = overfull = inner = empty = 0
        short: Counter[int] = Counter()  # first pages that do not end their list, by their entries
        for page in self.parts:
            listing = self.replies[page]
            if not isinstance(page, PageOf) or listing.total is None or listing.unreadable:
                continue
            stated, count = listing.total - page.number * self.page_size, len(listing.neighbors)
            overfull += count > max(stated, 0)
            last += count > max(stated, 0) or (page.number > 0 and 0 < stated < self.page_size)
            if not page.number and count < stated:
                short[count] += 1
            if page.number and stated >= max(self.page_size, TOLERATED_EXCESS * listing.total):
                inner, empty = inner + 1, empty + (not count)
        # Filtering leaves pages of any length. If they all stop at one, the pages are smaller than was said.
        if (most := max(short, default=0)) < self.page_size and short[most] >= max(10, 0.9 * short.total()):
            return True
        return overfull >= max(FEWEST_LIES, OVERFULL_SHARE * last) or empty >= max(FEWEST_LIES, EMPTY_SHARE * inner)

    def distrust(self) -> None:
        """From now on, search for each list's end. Walks that were taken before do not hold."""
        self.trusting = False
        self._extents.clear()

    def store(self, need: Need, listing: Listing) -> None:
        if not isinstance(need, int):  # a trace has the joined lists too
            super().store(need, listing)

    def discard(self, need: Need) -> None:
        super().discard(need)
        if isinstance(need, PageOf):
            self._extents.pop(need.vertex, None)

    def enter(self, needs: Sequence[Need]) -> None:
        for need in needs:
            if isinstance(need, int):
                self.join(need)
                continue
            super().enter([need])
            if not isinstance(need, PageOf):
                continue
            listing = self.replies[need]
            named = np.asarray(listing.neighbors, np.int32)
            self._note_hints(named, listing)
            self._on_pages += len(named) - int(np.count_nonzero(self._on_a_page[named]))
            self._on_a_page[named] = True
            self._entries += len(named)
            self._readable += bool(len(named)) and need.number == 0 and need.side == self.access.sides - 1
            if self.reads < JOINED_AT_ONCE or (not len(named) and need.number <= 1):
                self.join(need.vertex)

    def pages_due(self, vertex: int) -> list[Page]:
        """The next pages that joining this list needs; none if it can be joined."""
        due: list[Page] = []
        for side in range(self.access.sides):
            if (number := self._next_number(vertex, side)) is not None:
                # A stated length is believed for as many pages again as have borne it out.
                stated = -(-(self.replies[PageOf(vertex, side, 0)].total or 0) // self.page_size) if number else 0
                pages = (PageOf(vertex, side, each) for each in range(number, max(number + 1, min(2 * number, stated))))
                due += [page for page in pages if page not in self.parts]
            elif self.replies[PageOf(vertex, side, 0)].unreadable:
                return []
        return due

    def join(self, vertex: int) -> bool:
        """Make a whole list of the vertex's pages, if they are all read. It costs no request."""
        if self.read.item(vertex) or self.pages_due(vertex):
            return bool(self.read[vertex])
        lists = [
            [self.replies[PageOf(vertex, side, number)] for number in range(self._first_unread.pop((vertex, side), 0))]
            for side in range(self.access.sides)
        ]
        pages, refusal = [page for each in lists for page in each], refusal_in(lists, self.page_size)
        named = np.concatenate([np.asarray(page.neighbors, np.int32) for page in pages])
        _, firsts, sides = np.unique(named[:0] if refusal else named, return_index=True, return_counts=True)
        named, both_ways = named[np.sort(firsts)], sides[firsts.argsort()] > 1 if self.access.sides == 2 else None
        self.replies[vertex] = replace(refusal or Listing(), pages=0, both_ways=cast(Any, both_ways))
        self._store_list(vertex, named, 0)
        self._enter_list(vertex, self.replies[vertex])
        return True

    def seen(self) -> Seen:
        whole = super().seen()
        if self.exhausted:
            return whole
        if self.refusals:  # an entry that is not read may be outside the population
            return Seen(vertices=max(whole.vertices, self._readable), edges=max(whole.edges, self._readable - 1))
        edges = max(whole.edges, self._entries // (2 * self.access.sides), self._on_pages - len(self.starts))
        return Seen(vertices=max(whole.vertices, self._on_pages), edges=edges)

    def replies_to_count(self, vertices: float, edges: float) -> float:
        return max(vertices * self.access.sides + 2 * edges / self.page_size - self.replies_read, self.frontier_size)

    def _next_number(self, vertex: int, side: int) -> int | None:
        """The first page of this side that is not read, or None if the pages before it end the list."""
        number = self._first_unread.get((vertex, side), 0)
        while not (number and self._ends_with(PageOf(vertex, side, number - 1))):
            if PageOf(vertex, side, number) not in self.parts:
                return number
            number = self._first_unread[vertex, side] = number + 1
        return None

    def _ends_with(self, page: Page) -> bool:
        before = self.replies.get(page._replace(number=page.number - 1))
        gap = before is not None and not len(before.neighbors)
        return is_last(self.replies[page], page.number, self.page_size, after_an_empty_one=gap)
