"""A known graph that grows reply by reply, and notes which edges are listed from one end only."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from graphgauge.evidence.replies import CountsOf, Need, PageOf, ProfilesOf, Question
from graphgauge.oracles.base import Access, Listing
from graphgauge.walks.ids import IntegerIds, TextIds, with_room
from graphgauge.walks.known_graph import IntArray, KnownGraph

MOST_NAMED = 100
"""Broken vertices that a result names."""

BYTES_AN_ARC, BYTES_A_VERTEX, BYTES_A_TEXT_ID = 24, 150, 130
"""What a run holds at its peak, while the estimator is at work."""
_VERTEX_COLUMNS = ("first", "degree", "pages", "rank", "at_hand", "read", "listed", "member", "_listers", "_last_in")


class CrawledGraph(KnownGraph):
    def __init__(self, *starts: str, access: Access = KnownGraph.access, integer_ids: bool = False) -> None:
        super().__init__()
        self.access, self.refusals = access, access.mutual_only
        self._ids = IntegerIds() if integer_ids else TextIds()
        self.first = np.zeros(0, np.int64)
        self.degree, self.pages, self.targets, self._listers, self.rank = np.zeros((5, 0), np.int32)
        self._ranked = 0
        self.at_hand, self.read, self.listed, self.member, self.refused = np.zeros((5, 0), np.bool_)
        self.hint = self._hints = np.zeros(0, np.float32)
        # The arcs into each vertex form a chain, newest first, of arc + 1; 0 ends it.
        self._last_in: IntArray = np.zeros(0, np.int32)
        self._earlier_in: IntArray = np.zeros(0, np.int32)
        self._list_ends: list[int] = [0]  # in the order of arrival
        self._list_owners: list[int | None] = [None]  # None for a list that was withdrawn
        self._note_starts(self.numbers(starts).tolist())

    def name(self, vertex: int) -> str:
        return self._ids.name(vertex)

    def numbers(self, ids: Any) -> IntArray:
        """Of distinct ids. One that is new gets the next number."""
        numbers = self._ids.numbers(ids)
        if len(self._ids) > len(self.read):
            for column in _VERTEX_COLUMNS:
                setattr(self, column, with_room(getattr(self, column), len(self._ids)))
            if not len(self._hints):  # most sources give none, so take no room for them
                self.hint = np.broadcast_to(np.float32("nan"), len(self.read))
        self.size = len(self._ids)
        if len(self._hints):
            self.hint = self._hints = with_room(self._hints, self.size, np.nan)
        return numbers

    def first_needs(self, vertex: int) -> list[Need]:
        """What shows whether a vertex can be read."""
        return [vertex]

    def question(self, need: Need) -> Question:
        if isinstance(need, PageOf):
            return PageOf(self.name(need.vertex), need.side, need.number)
        if isinstance(need, ProfilesOf):
            return ProfilesOf(tuple(map(self.name, need.vertices)), need.kind)
        return CountsOf(tuple(map(self.name, need.vertices))) if isinstance(need, CountsOf) else self.name(need)

    def need(self, question: Question) -> Need:
        if isinstance(question, ProfilesOf):
            return ProfilesOf(tuple(self.numbers(question.vertices).tolist()), question.kind)
        if isinstance(question, CountsOf):
            return CountsOf(tuple(self.numbers(question.vertices).tolist()))
        vertex: int = self.numbers([question.vertex if isinstance(question, PageOf) else question]).item()
        return PageOf(vertex, question.side, question.number) if isinstance(question, PageOf) else vertex

    @property
    def memory(self) -> int:
        a_vertex = BYTES_A_VERTEX + BYTES_A_TEXT_ID * isinstance(self._ids, TextIds)
        return self._list_ends[-1] * BYTES_AN_ARC + self.size * a_vertex

    def store(self, need: Need, listing: Listing) -> None:
        """Put a reply at hand. The listing is clean: see `Listing.cleaned`."""
        named = self.numbers(listing.neighbors)
        hints: Any = None if listing.hints is None else np.array(listing.hints, np.float32)
        if listing.both_ways is not None:
            listing = replace(listing, both_ways=np.array(listing.both_ways, np.bool_))  # type: ignore[arg-type]
        self.replies[need] = replace(listing, neighbors=() if isinstance(need, int) else named, hints=hints)  # type: ignore[arg-type]
        if isinstance(need, int):
            self._store_list(need, named.astype(np.intp), listing.pages)

    def _store_list(self, vertex: int, named: IntArray, pages: int) -> None:
        arcs = slice(self._list_ends[-1], self._list_ends[-1] + len(named))
        if arcs.stop > len(self.targets):
            for column in ("targets", "refused", "_earlier_in"):
                setattr(self, column, with_room(getattr(self, column), arcs.stop))
        self.first[vertex], self.degree[vertex], self.pages[vertex] = arcs.start, len(named), pages
        self.targets[arcs], self.at_hand[vertex] = named, True
        if len(named):
            self._list_ends.append(arcs.stop)
            self._list_owners.append(vertex)
        self._earlier_in[arcs] = self._last_in[named]
        self._last_in[named] = np.arange(arcs.start + 1, arcs.stop + 1)
        self._refuse_unanswered(vertex, arcs)

    def discard(self, need: Need) -> None:
        """Take back a reply that is at hand and not read."""
        del self.replies[need]
        if isinstance(need, int):
            if self.degree[need]:
                self._list_owners[bisect_left(self._list_ends, self.first.item(need) + 1)] = None
            self.at_hand[need], self.degree[need] = False, 0

    def looks_like_a_ban(self, need: Need) -> bool:
        listing = self.replies[need]
        return listing.ends_empty or not (self.degree.item(need) if isinstance(need, int) else len(listing.neighbors))

    def enter(self, needs: Sequence[Need]) -> None:
        """Read replies that are at hand, and unread."""
        for need in needs:
            listing = self.replies[need]
            self.cost += listing.pages
            self.most_pages = max(self.most_pages, listing.pages)
            if isinstance(need, ProfilesOf):
                given = np.asarray(listing.neighbors, np.int32)
                self.values.note_profiles(need.kind, need.vertices, given, listing.values or {}, self.size)
                self.lookups += 1
            elif self.values.asked and not isinstance(need, CountsOf):
                named = self.neighbors(need) if isinstance(need, int) else np.asarray(listing.neighbors, np.int32)
                self.values.note(named, listing.values or {}, self.size)
                self.replies[need] = replace(listing, values=None)
            self.needs_checks |= self.looks_like_a_ban(need)
            if isinstance(need, int):
                self._enter_list(need, listing)
            else:
                self.parts[need] = self.reads
            if isinstance(need, CountsOf):  # a request that kept failing has none
                counts = (
                    [math.nan] * len(need.vertices) if listing.hints is None else np.asarray(listing.hints).tolist()
                )
                self.counts.update(zip(need.vertices, counts, strict=True))

    def _enter_list(self, vertex: int, listing: Listing) -> None:
        self._note_read([vertex])
        arcs = slice(self.first.item(vertex), self.first.item(vertex) + self.degree.item(vertex))
        named = self.targets[arcs].astype(np.intp)  # or numpy converts it at each use as an index
        if not len(named) and vertex not in self.starts:
            self._note_unreadable(vertex, listing)
            return
        self._note_hints(named, listing)
        read = self.read[named]
        answering = named[read & ~self.refused[arcs]]
        listed_by_it = np.count_nonzero(self.degree[named[read]])
        one_way = int(listed_by_it + self._listers.item(vertex) - 2 * len(answering))
        if self.access.counts_per_call:
            new = named[self._listers[named] == 0]
            self.rank[new] = np.arange(self._ranked, self._ranked + len(new))
            self._ranked += len(new)
        self._listers[named] += 1
        self.refusals |= one_way > 0
        if not self.access.mutual_only:
            self.inner_edges += one_way
            self.skipped.one_way_edges += one_way
        elif vertex not in self.starts and not self.member[answering].any():
            return
        joining: IntArray = np.array([vertex])
        while len(joining := self._note_members(joining)):
            joining = np.unique(joining)

    def _note_hints(self, named: IntArray, listing: Listing) -> None:
        if listing.hints is not None:
            self.hint = self._hints = with_room(self._hints, self.size, np.nan)
            earlier = self.hint[named]
            self.hint[named] = np.where(np.isnan(earlier), np.asarray(listing.hints), earlier)

    def _note_unreadable(self, vertex: int, listing: Listing) -> None:
        self.refusals, kind = True, listing.unreadable or "hidden"
        if listing.unreadable or not self.access.mutual_only:  # following no one is no refusal
            setattr(self.skipped, kind, getattr(self.skipped, kind) + 1)
        if kind == "broken" and len(self.skipped.broken_vertices) < MOST_NAMED:
            self.skipped.broken_vertices.append(self.name(vertex))

    def _refuse_unanswered(self, vertex: int, arcs: slice) -> None:
        """Of the arcs between this vertex and the others at hand, refuse those that have no reverse."""
        incoming: dict[int, int] = {}
        link = self._last_in.item(vertex)
        while link:
            if (owner := self._list_owners[bisect_left(self._list_ends, link)]) is not None:
                incoming[owner] = link - 1
            link = self._earlier_in.item(link - 1)
        named = self.targets[arcs]
        positions = self.at_hand.take(named).nonzero()[0]
        outgoing = dict(zip(named[positions].tolist(), (positions + arcs.start).tolist(), strict=True))
        for own, reverse in ((incoming, outgoing), (outgoing, incoming)):
            for other, arc in own.items():
                self.refused[arc] = other not in reverse
