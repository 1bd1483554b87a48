"""Faults that one drawn page a step would not show: a cap on lengths or on lists, and entries that are listed twice.

A page past the end of the longest lists shows whether they go on. If their length is round, as a cap is, one of them is
read whole, which shows whether it lacks the vertices that name it.
"""

import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from graphgauge.evidence.replies import PageOf
from graphgauge.walks.audits import LONGEST
from graphgauge.walks.known_graph import IntArray
from graphgauge.walks.page_walker import PageSteps
from graphgauge.walks.paged_graph import Page, PagedGraph

ROUND_IF_SHARED, ROUND_IF_ALONE = 50, 500
ROUND_IN_PAGES = 100
ENDS_CHECKED, GROWTH = 3, 1.05
"""A list may have grown by this factor since it stated its length."""
FEWEST_MISSING, MISSING_SHARE = 2, 0.1
MOST_BEHIND_REFUSALS = 0.02
"""Of the vertices, if each entry on a refused or withheld page were one that no other list has."""
LISTS_COMPARED, FEWEST_REPEATING, REPEATING_SHARE = 300, 5, 0.1
"""A list that changes between two requests repeats an entry too, so a few may."""

_WHOLE_LISTS = "Read whole lists instead: give no page size, or in Python use CursorPages."


class PageFaults:
    def __init__(self, known: PagedGraph, steps: PageSteps) -> None:
        self._known, self._steps = known, steps

    def pages_due(self) -> list[Page]:
        """What is yet to be read to rule out a cap."""
        return [page for page in (*self._past_the_ends(), *self._whole_list()) if page not in self._known.parts]

    def lengths_are_capped(self) -> bool:
        return any(page in self._known.parts and len(self._entries(page)) for page in self._past_the_ends())

    def objection(self) -> str | None:
        return self._refused_pages() or self._cut_lists() or self._unserved_entries() or self._repeated_entries()

    @cached_property
    def _lengths(self) -> tuple[IntArray, IntArray, IntArray]:
        """The visited vertices, their visits, and for each side a row of their slots."""
        known, (visited, visits) = self._known, np.unique(self._steps.at, return_counts=True)
        slots = np.array([known.slots_by_side([], each) for each in visited.tolist()], int)
        return visited, visits, slots.reshape(len(visited), known.access.sides).T

    @cached_property
    def _longest(self) -> list[tuple[int, list[int]]]:
        """For each side: the greatest length, and the visited vertices that have it, in the order of reading."""
        known, found, (visited, _, sides) = self._known, [], self._lengths
        for lengths in sides:
            length = int(lengths.max(initial=0))
            tied = set(visited[lengths == length].tolist()) if length > 2 * known.page_size else set()
            found.append((length, [each for each in known.opened.tolist() if each in tied]))
        return found

    def _past_the_ends(self) -> list[Page]:
        return [
            PageOf(vertex, side, math.ceil(GROWTH * length / self._known.page_size))
            for side, (length, vertices) in enumerate(self._longest)
            for vertex in vertices[:ENDS_CHECKED]
            if self._known.trusting
        ]

    def _whole_list(self, only_side: int | None = None) -> list[Page]:
        return [
            PageOf(vertices[0], side, number)
            for side, (length, vertices) in enumerate(self._longest)
            if vertices and only_side in (None, side)
            if _is_round(length, len(vertices))
            if (pages := math.ceil(length / self._known.page_size)) <= LONGEST
            for number in range(pages)
        ]

    def _refused_pages(self) -> str | None:
        known, steps = self._known, self._steps
        pages = (page for page in self._pages_read if page.number and known.replies[page].unreadable)
        refused = {(page.vertex, page.number) for page in pages}
        draws = sum(draw in refused for draw in zip(steps.at.tolist(), steps.number.tolist(), strict=True))
        if draws < FEWEST_MISSING or draws <= MOST_BEHIND_REFUSALS * (1 / known.slots[steps.at]).sum():
            return None
        return (
            f"The source refused later pages of lists that it began to give, in {draws:,} of {len(steps.at):,} steps. "
            "It may limit how deep a list can be read, and any number of vertices may be on those pages alone."
        )

    def _cut_lists(self) -> str | None:
        known = self._known
        for side, (length, vertices) in enumerate(self._longest):
            if not (whole := self._whole_list(side)) or not all(page in known.parts for page in whole):
                continue
            others = [page for page in self._pages_read if page.side == known.access.sides - 1 - side]
            entries = [self._entries(page) for page in others]
            owners = np.repeat([page.vertex for page in others], [len(each) for each in entries])
            namers = np.unique(owners[np.concatenate(entries) == vertices[0]])
            missing = len(np.setdiff1d(namers, np.concatenate([self._entries(page) for page in whole])))
            if missing >= max(FEWEST_MISSING, MISSING_SHARE * len(namers)):
                return (
                    f"The source seems to cap its lists at {length:,} entries: one of that length lacks {missing:,} of "
                    f"the {len(namers):,} vertices seen to list it. A walk that reads single pages cannot allow for "
                    f"such one-way edges. {_WHOLE_LISTS}"
                )
        return None

    def _unserved_entries(self) -> str | None:
        """The search for a list's end takes a limit on depth for that end, if the pages past it are empty."""
        known, steps, (visited, visits, sides) = self._known, self._steps, self._lengths
        for side, (lengths, (length, tied)) in enumerate(zip(sides, self._longest, strict=True)):
            # Filtering shortens the last page that is served, so lists at the limit may agree only in their pages.
            pages = np.ceil(lengths / known.page_size)
            deepest = pages == (depth := pages.max(initial=0))
            ends_alike = depth > LONGEST and (deepest.sum() > 1 or depth % ROUND_IN_PAGES == 0)
            if not (tied and (ends_alike or _is_round(length, len(tied)))):
                continue
            stated = np.array([known.replies[PageOf(each, side, 0)].total or 0 for each in visited.tolist()])
            excess = stated / np.maximum(lengths, 1)
            usual = excess[(pages > 1) & ~deepest]
            excess /= max(1.0, float(np.median(usual))) if len(usual) else 1
            cut = deepest & (excess > GROWTH)
            draws = (visits * (excess - 1) * lengths / known.slots[visited])[cut].sum()
            if draws > MOST_BEHIND_REFUSALS * (1 / known.slots[steps.at]).sum():
                return (
                    f"The source serves at most {length:,} entries of a list, and states up to {stated[cut].max():,}. "
                    "It may limit how deep a list can be read, and any number of vertices may lie past that depth "
                    "alone. To measure the network without its hubs, set `max_neighbors` below it."
                )
        return None

    def _repeated_entries(self) -> str | None:
        by_list = defaultdict[tuple[int, int], list[IntArray]](list)
        for page in self._pages_read:
            if len(entries := self._entries(page)):
                by_list[page.vertex, page.side].append(entries)
        compared = [np.concatenate(pages) for pages in by_list.values() if len(pages) > 1][:LISTS_COMPARED]
        repeating = sum(len(np.unique(entries)) < len(entries) for entries in compared)
        if repeating < max(FEWEST_REPEATING, REPEATING_SHARE * len(compared)):
            return None
        return (
            f"{repeating:,} of {len(compared):,} lists have the same entry on two pages, as when following and "
            "followers are served as one list, or the order shifts. A walk that reads single pages cannot allow for "
            f"that. {_WHOLE_LISTS}"
        )

    @cached_property
    def _pages_read(self) -> list[Page]:
        return [part for part in self._known.parts if isinstance(part, PageOf)]

    def _entries(self, page: Page) -> IntArray:
        return np.asarray(self._known.replies[page].neighbors, np.int32)


def _is_round(length: int, lists: int) -> bool:
    return length % (ROUND_IF_SHARED if lists > 1 else ROUND_IF_ALONE) == 0
