"""The oracle behind the http source and every preset."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from aiohttp.abc import AbstractResolver

from graphgauge.errors import InputError
from graphgauge.evidence.values import Values
from graphgauge.oracles.base import Access, Environment, Listing, Meter, Oracle, RateLimit
from graphgauge.oracles.fields import Fields, joined, placed
from graphgauge.oracles.http.addresses import AddressGuard
from graphgauge.oracles.http.api import Api
from graphgauge.oracles.http.caller import Caller
from graphgauge.oracles.http.credentials import Credentials
from graphgauge.oracles.http.endpoint import Endpoint
from graphgauge.oracles.http.first_page import FirstPageCheck
from graphgauge.oracles.http.jumps import PageReader
from graphgauge.oracles.http.later_pages import LaterPages
from graphgauge.oracles.http.lists import ListReader
from graphgauge.oracles.http.lookups import CountReader, ProfileReader, ValueReader
from graphgauge.oracles.http.spec import MAX_NEIGHBORS, NO_CUT, ListSpec, Usage
from graphgauge.oracles.http.transport import Transport, encoded
from graphgauge.schema.attributes import Attribute

REPLY_SECONDS = 2 / 3
"""By default a job keeps enough requests in flight to use its whole rate with replies this slow."""
_FIELD_PREFIXES = ("", "in_list.")


class HttpOracle(Oracle):
    def __init__(
        self, api: Api, usage: Usage, environment: Environment, resolver: AbstractResolver | None = None
    ) -> None:
        self._api, rate = api, usage.requests_per_second
        credentials = Credentials(api, usage.token)
        try:
            home = encoded(api.lists[0].url)
        except ValueError:
            raise InputError("The URL's host is malformed. Check its spelling.", field="source.url") from None
        trusted = {urlsplit(home).hostname or ""} if environment.trust_source_host else set()
        self._transport = Transport(home, credentials, AddressGuard(environment.allow_hosts | trusted, resolver))
        self.endpoint = endpoint = Endpoint(api, Caller(self._transport, credentials, api.manners, rate))
        key = f"{api.limit_shared_by or self._transport.host}/{credentials.fingerprint or 'anonymous'}"
        self.limit = RateLimit(key, rate)
        needed = min(max(8, math.ceil(rate * REPLY_SECONDS)), 32)
        self.concurrency = api.manners.most_at_once or usage.concurrency or needed
        self.access = _access(api)
        self._most = _longest_list(api, usage)
        self._later_pages = LaterPages()
        self._lists, self._pages = self._list_readers(api.lists), self._page_readers(api.numbered)
        described = zip([] if api.preset else api.lists, _FIELD_PREFIXES, strict=False)
        self._first_pages = [FirstPageCheck(each, endpoint, at) for each, at in described]
        self._resolve = api.resolve and ValueReader(api.resolve, endpoint, "resolve")
        self._counts = api.counts and CountReader(api.counts, endpoint, api.lists[0].id_prefix)
        self._name = api.by_name and ValueReader(api.by_name.name, endpoint, "resolve")
        self._lists_by_name = self._list_readers(api.by_name.lists if api.by_name else [])
        self._pages_by_name = self._page_readers(api.by_name.numbered if api.by_name else [])

    async def resolve(self, start: str | None, meter: Meter) -> str:
        name, is_id = self._api.read_start(await super().resolve(start, meter))
        prefix = self._api.lists[0].id_prefix
        name = name.removeprefix(prefix)
        if name and (is_id or not self._resolve):
            return name
        if not (name and self._resolve and (vertex := await self._resolve.read(name, meter, of_a_start=True))):
            raise InputError(
                f"{self._transport.host} does not know {name!r}, or does not show it. Check the name and the URL.",
                field="start",
            )
        return vertex.removeprefix(prefix)

    async def neighbors(self, vertex: str, meter: Meter) -> Listing:
        if self._is_hidden(vertex, meter):
            return Listing(unreadable="hidden")
        listing = await self._read(self._lists, vertex, meter)
        if name := await self._other_name(vertex, listing, meter):
            listing = await self._read(self._lists_by_name, name, meter)
        if listing.cut_after is not None and not listing.total and self._counts and meter.proven:
            listing = replace(listing, total=round((await self.counts([vertex], meter))[0] or 0) or None)
        for check in self._first_pages:
            await check.check(vertex, listing, meter)
        return self._reported(listing, meter)

    async def page(self, vertex: str, side: int, number: int, meter: Meter) -> Listing:
        if self._is_hidden(vertex, meter):
            return Listing(unreadable="hidden")
        listing = await self._pages[side].read(vertex, number, meter)
        if name := await self._other_name(vertex, listing, meter):
            listing = await self._pages_by_name[side].read(name, number, meter)
        if self._first_pages and not number:
            await self._first_pages[side].check(vertex, listing, meter)
        return self._reported(listing, meter)

    async def counts(self, vertices: Sequence[str], meter: Meter) -> Sequence[float | None]:
        assert self._counts, "`access` offers no counts"
        return await self._counts.read(vertices, meter)

    def choose_attributes(self, asked: Mapping[str, Attribute] | None) -> Values:
        api, hide = self._api, self.endpoint.credentials.hide
        per_lookup = api.profiles.per_call if api.profiles else 0
        values = placed(
            api.usual_attributes if asked is None else asked, per_lookup, api.in_entries, by_default=asked is None
        )
        self.endpoint.fields = Fields(values.asked, hide=hide)
        self._profiles = ProfileReader(api, self.endpoint, values.asked) if values.per_lookup else None
        return values

    async def profiles(self, vertices: Sequence[str], meter: Meter) -> Listing:
        assert self._profiles, "no attribute needs a profile"
        return await self._profiles.read(vertices, meter)

    def population(self, start: str) -> str:
        api, by = self._api, ""
        if api.direction == "mutual":
            by = f" by mutual {api.edges}"
        elif len(api.lists) > 1:
            by = f" by {api.edges} in either direction"
        cut = f" of at most {self._most:,} entries" if self._most else ""
        return f"{api.members} reachable from {api.id_label}{start}{by} through readable lists{cut}"

    async def aclose(self) -> None:
        await self._transport.aclose()

    def _list_readers(self, lists: list[ListSpec]) -> list[ListReader]:
        sides = zip(lists, _FIELD_PREFIXES, strict=False)
        return [ListReader(each, self.endpoint, self._later_pages, self._most, at) for each, at in sides]

    def _page_readers(self, lists: list[ListSpec]) -> list[PageReader]:
        sides, size = zip(lists, _FIELD_PREFIXES, strict=False), self.access.page_size or 0
        return [PageReader(each, self.endpoint, self._later_pages, self._most, at, size) for each, at in sides]

    def _is_hidden(self, vertex: str, meter: Meter) -> bool:
        """The start may be the token's own account, which sees its hidden lists."""
        readers: list[ListReader | PageReader] = [*self._lists, *self._pages]
        return vertex != meter.proven and any(vertex in reader.hidden for reader in readers)

    async def _other_name(self, vertex: str, listing: Listing, meter: Meter) -> str | None:
        return await self._name.read(vertex, meter) if self._name and listing.unreadable == "missing" else None

    def _reported(self, listing: Listing, meter: Meter) -> Listing:
        """A list that cannot be read to its end is an error if it is the start's."""
        if (listing.unreadable == "broken" or listing.cut_after is not None) and meter.proven is None:
            raise InputError(
                f"The start cannot be read. {listing.cause}. Check `paging`, or start from a shorter list.",
                field="start",
            )
        if listing.unreadable != "too_long":
            return listing
        if meter.proven is None:
            others = ", ".join(self.endpoint.shown(str(each), 80) for each in listing.neighbors[:3])
            raise InputError(
                f"The start is a hub: its list has more than {self._most:,} entries, and such vertices are left "
                f"out. Start from an ordinary one{f' (it lists {others})' if others else ''}, or raise max_neighbors.",
                field="start",
            )
        return replace(listing, neighbors=())

    async def _read(self, lists: list[ListReader], vertex: str, meter: Meter) -> Listing:
        """A vertex is readable only if all of its lists are."""
        mutual = self._api.direction == "mutual"
        outgoing = await lists[0].read(vertex, meter)
        if len(lists) > 1 and outgoing.cut_after is not None:
            return replace(outgoing, total=None)  # the other list's length is not known
        if len(lists) == 1 or outgoing.unreadable or (mutual and not len(outgoing.neighbors)):
            return outgoing
        incoming = await lists[1].read(vertex, meter)
        total = None
        if incoming.total is not None:
            total = incoming.total + (len(outgoing.neighbors) if outgoing.total is None else outgoing.total)
        if incoming.unreadable:
            served = None if incoming.cut_after is None else incoming.cut_after + len(outgoing.neighbors)
            return replace(incoming, total=total, cut_after=served)
        return _of_both(outgoing, incoming, mutual=mutual)


def _of_both(outgoing: Listing, incoming: Listing, *, mutual: bool) -> Listing:
    sides, on_both = (outgoing, incoming), set(outgoing.neighbors).intersection(incoming.neighbors)
    listing = joined(sides, ends_empty=outgoing.ends_empty or incoming.ends_empty)
    if outgoing.hints is not None or incoming.hints is not None:
        hints = [hint for side in sides for hint in side.hints or [None] * len(side.neighbors)]
        listing = replace(listing, hints=hints)
    if mutual:
        return listing.only([place for place, other in enumerate(outgoing.neighbors) if other in on_both])
    return replace(listing, both_ways=[other in on_both for other in listing.neighbors]).cleaned("")


def _access(api: Api) -> Access:
    if api.direction == "mutual" and len(api.lists) == 2:
        return Access(sides=2)  # the two lists are read whole, to find what they have in common
    return Access(
        page_size=next(filter(None, (each.paging.size for each in api.numbered)), None),
        sides=2 if len(api.lists) == 2 else 1,
        mutual_only=api.direction == "mutual",
        counts_per_call=api.counts.per_call if api.counts else 0,
    )


def _longest_list(api: Api, usage: Usage) -> int | None:
    if usage.max_neighbors:
        return None if usage.max_neighbors == NO_CUT else usage.max_neighbors
    # A list that comes in one reply is paid for already, and one that can be jumped into need not be read whole.
    # For a preset, null is what stored jobs say, and they keep their cut.
    needs_no_cut = all(each.paging.kind == "none" for each in api.lists) or (_access(api).page_size and not api.preset)
    return None if needs_no_cut else MAX_NEIGHBORS
