"""Tries a source with a few requests: what was parsed, and what looks wrong."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import Any

from graphgauge.crawl.limiter import BudgetSpent, Limiter, LocalLimiter, Wait
from graphgauge.errors import GaugeError, InputError, SourceError
from graphgauge.oracles.base import Environment, FreeOracle, Oracle, RateLimit, Source, Throttled, TryAgain
from graphgauge.oracles.http.source import HttpSource, RemoteSource
from graphgauge.schema.check import CheckedList, Finding, SourceCheck
lazy from graphgauge.oracles.http import proposal
lazy from graphgauge.oracles.http.oracle import HttpOracle

MAX_REQUESTS = 16
REQUESTS_A_LIST = 6
SECONDS = 30.0
LONGEST_PAUSE = 5.0
_SAMPLE = 5

MakeLimiter = Callable[[int, RateLimit | None], Limiter]
"""From a budget and the source's limit, as `LocalLimiter` is made."""


async def check_source(
    source: Source, start: str | None, environment: Environment, make_limiter: MakeLimiter | None = None
) -> SourceCheck:
    """Faults of the source are reported in the answer, not raised."""
    check = _Check(start, environment, make_limiter or LocalLimiter)
    if not isinstance(source, HttpSource):
        return await check.run(source)
    # A path that matches nothing makes the first reply a misfit, from which the real one is proposed.
    tried = source if source.neighbors else source.with_description({"neighbors": "`null`"})
    left_out = set() if source.neighbors else {"neighbors", *(["paging"] if source.paging.kind == "none" else [])}
    proposed: dict[str, Any] = {}
    while True:
        report = await check.run(tried)
        changes = _proposed_changes(check, tried, report)
        adopted = {name: value for name, value in changes.items() if name in left_out}
        if not adopted or proposed | adopted == proposed:
            break
        proposed |= adopted
        tried = source.with_description(proposed)
    if proposed or changes:
        report.proposal_checked, proposed = bool(proposed), proposed or changes
        written = source.with_description(proposed).model_dump(mode="json", exclude_unset=True, exclude={"token"})
        report.proposal = written | proposed
        checked = "The check was made with this proposal" if report.proposal_checked else "The reply suggests"
        report.notes.insert(0, f"{checked}: {json.dumps(proposed)}")
    elif left_out and report.problems and report.problems[0].field == "source.neighbors":
        keys = report.problems[0].detail.partition("The reply's keys are: ")[2].partition(". ")[0]
        report.problems[0].detail = (
            f"No list of neighbors was found in the start's reply, whose keys are: {keys}. Start from a vertex that "
            "has neighbors, or write their path."
        )
    return report


def _proposed_changes(check: _Check, tried: HttpSource, report: SourceCheck) -> dict[str, Any]:
    oracle = check.oracle
    if not (isinstance(oracle, HttpOracle) and (reply := oracle.endpoint.unfitting) and report.problems):
        return {}
    changes = proposal.changes(tried, reply, report.start or "", report.problems[0].field or "")
    written = json.dumps(changes)
    return changes if oracle.endpoint.credentials.hide(written) == written else {}


class _Meter:
    """Lets one list take only its share of the requests, so that a hub leaves some for the others."""

    def __init__(self, limiter: Limiter, proven: str | None) -> None:
        self._limiter, self.proven = limiter, proven
        self._left = REQUESTS_A_LIST
        self.pages: list[Any] = []

    async def request[Page](self, send: Callable[[], Awaitable[Page]]) -> Page:
        failures = 0
        while True:
            await self._admit()
            try:
                page = await send()
            except Throttled as refusal:
                await self.hold(refusal.seconds or refusal.floor, str(refusal))
            except TryAgain as failure:
                if (failures := failures + 1) >= min(failure.attempts, REQUESTS_A_LIST - 1):
                    raise SourceError(f"{str(failure).rstrip('.')}. Tried {failures} times.", field="source") from None
                await asyncio.sleep(0.1 * failures)
            else:
                self.pages.append(page)
                return page

    async def hold(self, seconds: float, reason: str) -> None:
        await self._limiter.hold(seconds, reason)

    async def _admit(self) -> None:
        if not self._left:
            raise BudgetSpent
        self._left -= 1
        while True:
            try:
                return await self._limiter.admit()
            except Wait as wait:  # a slow pace is no fault, but a long pause is not worth sitting out
                if (seconds := wait.until - time.time()) > LONGEST_PAUSE:
                    raise
                await asyncio.sleep(seconds)


class _Check:
    """One allowance of requests and time, for a source and for what is proposed in its place."""

    def __init__(self, start: str | None, environment: Environment, make_limiter: MakeLimiter) -> None:
        self._start, self._environment, self._make_limiter = start, environment, make_limiter
        self._deadline = asyncio.get_running_loop().time() + SECONDS
        self._limiter: Limiter | None = None
        self.oracle: Oracle | None = None

    async def run(self, source: Source) -> SourceCheck:
        report = SourceCheck()
        # Only a single list whose API the user described can be an out-list that passes for all neighbors.
        may_be_one_way = not isinstance(source, RemoteSource) or (
            isinstance(source, HttpSource) and not source.in_list and source.direction != "mutual"
        )
        try:
            async with aclosing(await source.open(self._environment)) as oracle:
                self.oracle, self._limiter = oracle, self._limiter or self._make_limiter(MAX_REQUESTS, oracle.limit)
                try:
                    async with asyncio.timeout_at(self._deadline):
                        await _explore(oracle, self._limiter, self._start, report, 12 if may_be_one_way else 3)
                finally:
                    report.requests = len(report.lists) if isinstance(oracle, FreeOracle) else self._limiter.requests
        except GaugeError as error:
            report.problems.append(Finding(detail=str(error), field=error.field))
        except (Wait, TimeoutError, BudgetSpent) as pause:
            why = (
                f"it would have to wait ({pause})"
                if isinstance(pause, Wait)
                else "the source is slow or keeps refusing"
            )
            told = f"The check stopped early: {why}. Try again later."
            if report.lists:
                report.notes.append(told)
            else:
                report.problems.append(Finding(detail=told, field="source"))
        if not report.problems:
            _judge_neighbors(report, may_be_one_way, mutual=getattr(source, "direction", None) == "mutual")
        report.ok = not report.problems
        return report


async def _explore(oracle: Oracle, limiter: Limiter, typed: str | None, report: SourceCheck, most_lists: int) -> None:
    report.start = start = await oracle.resolve(typed, _Meter(limiter, None))
    report.population = oracle.population(start)
    first, neighbors = await _read(oracle, _Meter(limiter, None), start)
    report.lists.append(first)
    if first.status == "unfinished":
        report.notes.append(f"The start's list is longer than the {first.pages} pages that a check reads.")
    elif not neighbors:
        fault = "empty" if first.status == "read" else first.status.replace("_", " ")
        raise InputError(
            f"The list of the start {start!r} is {fault}. Check the id and the source, or start from a connected, "
            "public account.",
            field="start",
        )
    if first.hints and all(hint is None for hint in first.hints):
        report.notes.append("No hint was found for these neighbors. Jobs work without; check the `hints` path.")
    await _try_access(oracle, _Meter(limiter, None), start, report)
    # Beyond the start's own neighbors too, since users tend to start from an account whose links are returned.
    arcs, seen = deque(_spread(start, neighbors, {start})), {start}
    while arcs and len(report.lists) <= most_lists and limiter.requests < MAX_REQUESTS:
        listed_by, vertex = arcs.popleft()
        if vertex not in seen:
            seen.add(vertex)
            checked, theirs = await _read(oracle, _Meter(limiter, start), vertex)
            checked.lists_back = listed_by in theirs if checked.status == "read" else None
            report.lists.append(checked)
            arcs.extend(_spread(vertex, theirs, seen))


async def _try_access(oracle: Oracle, meter: _Meter, start: str, report: SourceCheck) -> None:
    access = oracle.access
    if access.counts_per_call and (await oracle.counts([start], meter))[0] is None:
        report.notes.append("No count was found for the start. Jobs work without, at more cost; check `counts`.")
    if access.page_size:
        page = await oracle.page(start, access.sides - 1, 0, meter)
        if len(page.neighbors) < access.page_size < (page.total or 0):
            report.notes.append(
                f"The first page of a long list holds {len(page.neighbors)} entries, not {access.page_size}. Unless "
                "the source filters its pages, correct the page size."
            )


def _spread(vertex: str, neighbors: list[str], seen: set[str]) -> list[tuple[str, str]]:
    """A few from across the list, since its first entries are often alike."""
    new = [other for other in neighbors if other not in seen]
    return [(vertex, other) for other in new[:: max(1, len(new) // 4)][:4]]


async def _read(oracle: Oracle, meter: _Meter, vertex: str) -> tuple[CheckedList, list[str]]:
    try:
        listing = (await oracle.neighbors(vertex, meter)).cleaned(vertex)
    except BudgetSpent:
        if not meter.pages and meter.proven is None:
            raise
        ids = list({each: None for page in meter.pages if isinstance(page, dict) for each in page.get("ids", ())})
        checked = CheckedList(
            vertex=vertex, status="unfinished", neighbors=len(ids), sample=ids[:_SAMPLE], pages=len(meter.pages)
        )
        return checked, ids if oracle.access.sides == 1 else []  # of two lists, these may be one direction only
    ids = list(map(str, listing.neighbors))
    checked = CheckedList(
        vertex=vertex,
        status=listing.unreadable or "read",
        cause=listing.cause or None,
        neighbors=len(ids),
        sample=ids[:_SAMPLE],
        hints=None if listing.hints is None else list(listing.hints[:_SAMPLE]),
        pages=len(meter.pages),
    )
    return checked, ids


def _judge_neighbors(report: SourceCheck, may_be_one_way: bool, *, mutual: bool) -> None:
    others = report.lists[1:]
    read = [each for each in others if each.status == "read"]
    # An empty list is a hidden one or, among out-lists, that of an account that follows nobody.
    empty = sum(not each.neighbors for each in read)
    one_way = sum(not each.lists_back for each in read) - empty
    problem = None
    if others and all(each.status == "missing" for each in others):
        problem = "None of the neighbors tried exists. Check that the listed ids are of the kind that the URL takes."
    elif others and all(each.status == "broken" for each in others):
        problem = f"None of the neighbors tried could be read: {others[0].cause}. Check the listed ids and the token."
    elif mutual:
        return
    elif (one_way or 2 * empty > len(read)) if may_be_one_way else 2 * one_way > len(read):
        problem = (
            f"The source looks one-way: {one_way + empty} of {len(read)} neighbors tried do not list the vertex that "
            "lists them. For a directed network give `in_list` too, or set `direction` to mutual; and write the start "
            "as lists write it."
        )
    elif one_way:
        report.notes.append(f"{one_way} of {len(read)} edges tried are listed from one end only.")
    elif len(read) == empty:
        report.notes.append("No neighbor's whole list was read, so it is open whether edges are listed from both ends.")
    if problem:
        report.problems.append(Finding(detail=problem, field="source"))
