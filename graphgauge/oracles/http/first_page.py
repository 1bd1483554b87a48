"""Notices that pages are counted from 0 where the source counts from 1, or the reverse.

Either way first pages come back without entries that another number would give. So do those of hidden lists, and
all under some bans, so the other number is tried before the description is blamed.
"""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from graphgauge.errors import GaugeError, InputError, SourceError
from graphgauge.oracles.base import Listing, Meter, TryAgain
from graphgauge.oracles.http.endpoint import Endpoint, Question
from graphgauge.oracles.http.entries import EntryParser
from graphgauge.oracles.http.paging import Pager
from graphgauge.oracles.http.spec import ListSpec
from graphgauge.oracles.http.stored import Page
from graphgauge.oracles.http.transport import Reply, Request

FEWEST_LACKING, TRIES = 8, 3
"""Past the start, the other number is tried for a few lists, and only while most lists lack entries."""


class _OneTry:
    """Many sources fail on a page before the first. That must not count against the vertex, or be tried again."""

    def __init__(self, meter: Meter) -> None:
        self._meter, self.proven = meter, meter.proven

    async def request(self, send: Callable[[], Awaitable[Any]]) -> Any:
        async def once() -> Any:
            with suppress(TryAgain):
                return await send()
            return {}

        return await self._meter.request(once)

    async def hold(self, seconds: float, reason: str) -> None:
        await self._meter.hold(seconds, reason)


class FirstPageCheck:
    def __init__(self, spec: ListSpec, endpoint: Endpoint, at: str) -> None:
        self._paging, self._endpoint, self._field = spec.paging, endpoint, f"source.{at}paging.first"
        self._entries, self._pager = EntryParser(spec), Pager(spec, endpoint)
        self._lists = self._lacking = self._tries = 0

    async def check(self, vertex: str, listing: Listing, meter: Meter) -> None:
        """Of a whole list or its first page. Call it last, since a second pass may not make the same requests."""
        first = self._paging.first_place
        if first is None or (listing.unreadable and not (listing.unreadable == "missing" and meter.proven is None)):
            return
        by_offset = self._paging.kind == "offset"
        lacking = not len(listing.neighbors) or (by_offset and len(listing.neighbors) + 1 == listing.total)
        self._lists, self._lacking = self._lists + 1, self._lacking + lacking
        common = self._lacking >= FEWEST_LACKING and 2 * self._lacking > self._lists and self._tries < TRIES
        # The second page of a long list has entries though the first may have been filtered out, so it shows nothing.
        telling = first == 1 or (listing.total or 0) <= (self._paging.size or math.inf)
        doubted = (common and telling) or (meter.proven is None and not len(listing.neighbors))
        if not (lacking and doubted) or (by_offset and first == 0):
            return
        self._tries += 1
        is_wrong = False
        with suppress(GaugeError):  # the source may take the other number for an error
            if others := await self._ids(vertex, 1 - first, meter):
                own = await self._ids(vertex, first, meter)
                is_wrong = own is not None and others[0] not in own
        if is_wrong:
            raise (InputError if meter.proven is None else SourceError)(
                f"The source seems to count its {self._paging.kind}s from {1 - first}, not from {first}: that number "
                f"gives entries of {self._endpoint.shown(vertex, 80)!r} which {first} does not. "
                f"Set `paging.first` to {1 - first}.",
                field=self._field,
            )

    async def _ids(self, vertex: str, place: int, meter: Meter) -> list[str] | None:
        """None for a reply that shows nothing."""
        page = await self._endpoint.get(
            Question(vertex, self._parse, "list"), self._pager.request(vertex, place), _OneTry(meter)
        )
        return [] if page.get("unreadable") == "missing" else page.get("ids")

    def _parse(self, reply: Reply, request: Request, empty: bool) -> Page:
        return {"ids": [] if empty else self._entries.page(reply.document, self._endpoint.fields)["ids"]}
