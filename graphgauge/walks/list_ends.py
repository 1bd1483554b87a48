"""Where a list of numbered pages ends. Its stated length may count hidden entries, or be missing, capped or wrong.

A list has so many *slots*: a page's size on each page but the last. The entries of a page fill its first slots, and a
filtered page leaves the others empty. A walk needs every entry to have a slot, and not too many slots to be empty.
"""

import math
from collections.abc import Callable

import numpy as np

from graphgauge.errors import SourceError
from graphgauge.oracles.base import Listing

MOST_SLOTS = 2**31
ROUND = 1_000
"""A stated length that is a multiple of this may be a cap."""


def slots_of(page: Callable[[int], Listing], size: int, *, trusting: bool) -> int:
    """Reads pages by number, one after another. If `trusting`, only the first, unless that belies the stated length."""
    count, total = len(page(0).neighbors), page(0).total
    if not count and not (_goes_on(page(0), size) and len(page(1).neighbors)):
        return 0
    if not trusting or total is None or total < count or total == count == size or total % ROUND == 0:
        return _searched(page, size)
    return count if total <= size else min(total, MOST_SLOTS)


def is_last(page: Listing, number: int, size: int, *, after_an_empty_one: bool) -> bool:
    """For reading a list from its start. Unlike `slots_of`, it takes no stated length on trust."""
    if len(page.neighbors):
        return _agrees(page, number, size)
    if not number:
        return not _goes_on(page, size)
    return after_an_empty_one or number * size >= (page.total or 0) or bool(page.unreadable)


def refusal_in(lists: list[list[Listing]], size: int) -> Listing | None:
    """Why a vertex cannot be read, from each side's pages up to its last. Some sources refuse a page past the end."""
    lists = [pages for pages in lists if pages]
    if refused := [pages[0] for pages in lists if pages[0].unreadable]:
        return refused[0]
    stated = [pages[0].total or math.inf for pages in lists]
    for pages, total in zip(lists, stated, strict=True):
        if pages[-1].unreadable and (len(pages) - 1) * size < total:
            served = sum(len(page.neighbors) for each in lists for page in each)
            return Listing.cut_short(served, None if math.inf in stated else sum(stated), pages[-1].cause)
    return None


def refuse_a_repeat(page: Listing, earlier: Listing) -> None:
    one, other = page.neighbors, earlier.neighbors
    if len(one) == len(other) > 0 and one[0] == other[0] and np.array_equal(one, other):
        raise SourceError(
            "Two pages of one list are the same, so the source does not heed the page's number, or answers a number "
            "past the end with its last page. Check how the number is sent: the first page is 0, and one past the "
            "end must be empty.",
            field="source",
        )


def _goes_on(first_page: Listing, size: int) -> bool:
    """An empty first page may be a hidden list, or may have had all its entries filtered out."""
    return not first_page.unreadable and (first_page.total or 0) > size


def _agrees(page: Listing, number: int, size: int) -> bool:
    """Whether the page is short, and ends just where the source says that the list does."""
    return len(page.neighbors) < size and number * size + len(page.neighbors) == page.total


def _searched(page: Callable[[int], Listing], size: int) -> int:
    """Tries the pages around the stated end, then doubles and halves."""
    stated = ((page(0).total or 1) - 1) // size
    guesses = iter([int(len(page(0).neighbors) < size), stated, stated + 1, stated - 1])
    filled, empty = 0, MOST_SLOTS // size
    while empty - filled > 1 and not _agrees(page(filled), filled, size):
        number = next((each for each in guesses if filled < each < empty), min(2 * filled + 1, (filled + empty) // 2))
        refuse_a_repeat(page(number), page(filled))
        filled, empty = (number, empty) if len(page(number).neighbors) else (filled, number)
    return filled * size + len(page(filled).neighbors)
