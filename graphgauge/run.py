"""The one driver: feeds a method from an oracle, for the library call, a worker and the benchmarks alike."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import cast

import numpy as np
from pydantic import JsonValue

from graphgauge.crawl.crawler import Crawler
from graphgauge.crawl.fetcher import Fetcher
from graphgauge.crawl.freshness import Recheck
from graphgauge.crawl.limiter import BudgetSpent, Limiter, Wait
from graphgauge.errors import InputError, SourceError
from graphgauge.evidence.checkpoint import RunState, Saved
from graphgauge.evidence.replies import CountsOf, Need, PageOf
from graphgauge.evidence.values import Values
from graphgauge.evidence.walks import joined
from graphgauge.methods.base import Goal, Method
from graphgauge.methods.build import build_method
from graphgauge.oracles.base import Access, FreeOracle, Listing, Oracle
from graphgauge.oracles.local import LocalOracle
from graphgauge.results import History, assembled
from graphgauge.schema.attributes import USUAL
from graphgauge.schema.findings import Outlook, Progress, Seen, StopReason, Waiting
from graphgauge.schema.plan import Plan
from graphgauge.schema.result import Result
from graphgauge.walks.crawled import CrawledGraph
from graphgauge.walks.known_graph import IntArray, KnownGraph, LocalGraph
from graphgauge.walks.paged_graph import PagedGraph

MEMORY_LIMIT = 4 * 2**30
ANY_INTERVAL = 0.5
"""The precision of the size, for a job that asks only for that of its shares."""
LATENCY = 0.64
"""Seconds. A job has the walkers that fill its rate limit at this latency, whatever the latency turns out to be."""

FRESH_FOR = timedelta(minutes=10)
"""A job that has stood still for longer sees whether the network has changed before it goes on."""

_CHANGED = (
    "The network has changed too much since this job stopped to mix its lists with today's. Its result stands for "
    "that date; repeat the job to measure today's network."
)
_UNREADABLE_START = {
    "missing": "does not exist. Check the id and the source's URL",
    "private": "has a private list. Start from a public account",
    "hidden": "hides its list. Start from a public account",
    "too_long": "has a list too long to read. Start from a smaller account",
    "broken": "is answered with an error. Check the source, or start from another account",
    None: "lists no neighbors, so no walk can leave it. Start from a connected, public account, "
    "and check that the source finds the neighbors in the reply",
}


def walkers_for(oracle: Oracle) -> int:
    return max(2, min(oracle.concurrency, math.ceil(oracle.limit.per_second * LATENCY) if oracle.limit else 0))


def empty_graph(plan: Plan, access: Access, *starts: str, integer_ids: bool) -> CrawledGraph:
    """`auto` jumps into lists where it can. To tell a mutual pair from out-lists alone takes whole lists."""
    by_page = access.page_size and plan.method.name == "auto" and not access.mutual_only
    return (PagedGraph if by_page else CrawledGraph)(*starts, access=access, integer_ids=integer_ids)


def _chosen_values(plan: Plan, oracle: Oracle) -> Values:
    asked = plan.attributes if plan.method.name == "auto" else {}
    if asked and USUAL in asked:
        usual = oracle.choose_attributes(None) or Values()
        asked = {**usual.asked, **{name: each for name, each in asked.items() if name != USUAL}}
    return oracle.choose_attributes(asked) or Values()


class Run:
    """Call `advance` until `stopped`, then `result`. No two of its methods may run at the same time."""

    def __init__(
        self,
        plan: Plan,
        oracle: Oracle,
        limiter: Limiter,
        *,
        source: dict[str, JsonValue],
        saving: bool = False,
        memory_limit: int = MEMORY_LIMIT,
    ) -> None:
        """`plan` is settled; `source` is the input to record; `saving` keeps replies for `save`."""
        assert plan.seed is not None
        self.plan, self.oracle, self.source = plan, oracle, source | oracle.facts()
        self.free = isinstance(oracle, FreeOracle)
        self.state = RunState(started_at=datetime.now(UTC))
        self.known: KnownGraph | None = None
        self.method: Method | None = None
        self.stopped: StopReason | None = None
        self.waiting: Waiting | None = None
        """Set when `advance` returned because nothing may be sent until then."""
        self._goal = Goal(
            seed=plan.seed,
            precision=plan.precision or (plan.share_precision and ANY_INTERVAL),
            share_precision=plan.share_precision,
            shares_alone=bool(plan.share_precision and not plan.precision),
            sample=plan.sample,
            confidence=plan.confidence,
            max_requests=plan.max_requests,
            walkers=walkers_for(oracle),
        )
        self.crawler = Crawler(Fetcher(oracle, limiter), plan.max_requests, self._goal.reserve, saving=saving)
        self._values = _chosen_values(plan, oracle)
        if plan.share_precision and not self._values.asked:
            raise InputError("share_precision: there is no share to be precise. Name `attributes`.", field="attributes")
        self._memory_limit = memory_limit
        self._needed: Sequence[Need] | IntArray = []
        self._history = History()
        self._recheck: Recheck | None = None
        self._saved_reads = self._saved_parts = 0

    @property
    def requests(self) -> int:
        if self.free:
            return self.known.cost if self.known else 0
        return self.crawler.fetcher.limiter.requests

    @property
    def is_checking(self) -> bool:
        """Whether a run that is loaded from this one would have to begin a check of the source again."""
        return self._recheck is not None or self.crawler.is_checking

    async def begin(self, seconds: float) -> bool:
        """Resolve the starts and read their lists, which shows most faults of a job. False if time ran out first.

        Raises `Wait` and `BudgetSpent`; `advance` calls this and handles both.
        """
        if self._recheck:
            if (changed := await self._recheck.has_changed(seconds)) is None:
                return False
            if changed:
                raise SourceError(_CHANGED, field="source")
            self._recheck = None
        self.state.stopped_at = None
        for written in self.plan.starts[len(self.state.starts) :]:
            if (start := await self.crawler.fetcher.resolve(written, seconds)) is None:
                return False
            self.state.starts.append(start)
        known = self.known or self._open()
        if self.method is None:
            if not self.free:
                if (refused := await self.crawler.read_starts(seconds)) is None:
                    return False
                if refused:
                    raise _unreadable_start(*next(iter(refused.items())))
            if not known.reads and not isinstance(known, PagedGraph):
                self._enter(known.starts)
            self.method = await asyncio.to_thread(self._new_method, known)
        return True

    async def advance(self, seconds: float) -> None:
        """Work for about this long, or until stopped or waiting. Requests may stay in flight between calls."""
        deadline = time.monotonic() + seconds
        self.waiting = None
        try:
            if await self.begin(seconds):
                await (asyncio.to_thread(self._compute, deadline) if self.free else self._crawl(deadline))
        except BudgetSpent:
            self.stopped = "budget"
        except Wait as wait:
            self.waiting = Waiting(reason=str(wait), until=datetime.fromtimestamp(wait.until, UTC))

    async def drain(self) -> None:
        """Wait for the requests in flight, so that the next `save` holds everything that was paid for."""
        await self.crawler.fetcher.drain()

    async def abandon(self) -> None:
        """Drop the requests in flight."""
        await self.crawler.fetcher.abandon()
        if self._recheck:
            await self._recheck.fetcher.abandon()

    def progress(self) -> Progress:
        return Progress(
            **dict(self.method.outlook() if self.method else Outlook(stage="reading the start")),
            requests=self.requests,
            max_requests=self.plan.max_requests,
            steps=self.method.steps if self.method else 0,
            intersections=self.method.intersections if self.method else 0,
            target_precision=self.plan.precision,
            seen=self.known.seen() if self.known else Seen(),
            waiting=self.waiting,
            unanswered_since=None if self.stopped else self.crawler.fetcher.unanswered_since,
            history=self.state.history,
        )

    def result(self, reason: StopReason) -> Result:
        """What the run shows now. It takes arithmetic, so keep it off an event loop; the run can go on after."""
        return assembled(self.plan, self.oracle, self.source, self.state, self.method, reason, self.requests)

    def save(self) -> Saved:
        """What changed since the last call. If storing it fails, store it again or discard this run."""
        if resolved := self.crawler.fetcher.resolved:  # a look-up may end after `begin` gave up on it
            self.state.starts.append(resolved)
            self.crawler.fetcher.resolved = None
        saved, known = self.crawler.save(self.state), self.known
        saved.state.starts, saved.state.history = list(self.state.starts), list(self.state.history)
        if not (known and self.method):
            return saved
        saved.evidence.order, self._saved_reads = known.order[self._saved_reads :].copy(), known.reads
        saved.evidence.parts = [(after, part) for part, after in list(known.parts.items())[self._saved_parts :]]
        saved.evidence.walks, self._saved_parts = self.method.new_walks(), len(known.parts)
        saved.state.method, visits = self.method.save()
        return replace(saved, visits=visits)

    def load(self, saved: Saved, known: CrawledGraph | None = None) -> None:
        """Take over from an earlier run of this job. It takes arithmetic, so keep it off an event loop.

        `known` is an empty graph to use, where the vertices' numbers are not those of first appearance.
        """
        self.state, evidence = saved.state.model_copy(deep=True), saved.evidence
        self.crawler.load(saved)
        if self.state.stopped_at and datetime.now(UTC) - self.state.stopped_at > FRESH_FOR and not self.free:
            fetcher = Fetcher(self.oracle, self.crawler.fetcher.limiter)
            self._recheck = Recheck(fetcher, saved, self.plan.max_requests)
        self._saved_reads, self._saved_parts = len(evidence.order), len(evidence.parts)
        if saved.state.method is None:
            return
        if len(evidence.order) and not any(isinstance(part, PageOf) for _, part in evidence.parts):
            self.oracle.access = replace(self.oracle.access, page_size=None)  # it began on whole lists, and so goes on
        opened = self._open(known)
        if not isinstance(opened, PagedGraph):
            self._enter(evidence.order[: len(opened.starts)])
        self.method = self._new_method(opened)
        for after, part in evidence.parts:
            self._enter([*evidence.order[opened.reads : after].tolist(), part])
        self._enter(evidence.order[opened.reads :])
        self.method.load(saved.state.method, saved.visits.rows, joined(evidence.walks))

    def _open(self, crawled: CrawledGraph | None = None) -> KnownGraph:
        oracle, starts = self.oracle, dict.fromkeys(self.state.starts)
        if isinstance(oracle, LocalOracle):
            graph, budget = oracle.graph, self.plan.max_requests
            open_book = budget is None or budget >= graph.vertices
            self.known = LocalGraph(graph, *map(graph.number, starts), open_book=open_book)
        else:
            self.known = crawled or empty_graph(self.plan, oracle.access, *starts, integer_ids=oracle.integer_ids)
            self.crawler.open(self.known)
        self.known.values, self._values.now = self._values, self.state.started_at.timestamp()
        return self.known

    def _new_method(self, known: KnownGraph) -> Method:
        method = build_method(self.plan.method, known, self._goal)
        self.crawler.on_withdrawal = method.rewind
        return method

    def _compute(self, deadline: float) -> None:
        while self._next_batch():
            self._take_batch()
            if time.monotonic() >= deadline:
                return

    async def _crawl(self, deadline: float) -> None:
        method, known = self.method, self.known
        assert method and known
        while await asyncio.to_thread(self._next_batch) if method.busy else self._next_batch():
            needs = self._needed.tolist() if isinstance(self._needed, np.ndarray) else self._needed
            if not needs:
                await asyncio.sleep(0)
            elif not await self.crawler.gather(needs, method, deadline - time.monotonic()):
                return
            self._take_batch()
            if known.exhausted and known.members == 1:
                raise SourceError(
                    "None of the start's neighbors could be read. Start elsewhere; for a directed network, give "
                    "both the out-list and the in-list.",
                    field="start",
                )
            if time.monotonic() >= deadline:
                return

    def _next_batch(self) -> bool:
        """Have the method name its next batch, unless the last is still unread. False once the run has stopped."""
        method, known = self.method, self.known
        assert method and known
        if not len(self._needed) and not method.stopped:
            self._needed = method.advance()
            self._history.note(self.state.history, method)
        if not len(self._needed):
            self.stopped = method.stopped
        elif len(self._needed) > self._goal.room(known):
            self.stopped = "budget"
        elif known.memory > self._memory_limit:
            self.stopped = "memory"
        return not self.stopped

    def _take_batch(self) -> None:
        if not self.free:
            known = self.crawler.known
            room = self._goal.room(known, with_checks=any(map(known.looks_like_a_ban, self._needed)))
            if sum(known.replies[need].pages for need in self._needed) > room:
                raise BudgetSpent
        self._enter(self._needed)
        self._needed = []

    def _enter(self, needs: Sequence[Need] | IntArray) -> None:
        known = self.known
        if isinstance(known, LocalGraph) and len(needs):
            known.enter(cast(IntArray, needs))
        elif isinstance(known, CrawledGraph):
            for need in needs.tolist() if isinstance(needs, np.ndarray) else needs:
                if isinstance(self.oracle, FreeOracle) and isinstance(need, PageOf):
                    known.store(need, self.oracle.listing_page(known.name(need.vertex), need.side, need.number))
                elif isinstance(self.oracle, FreeOracle) and isinstance(need, CountsOf):
                    names = [known.name(vertex) for vertex in need.vertices]
                    known.store(need, Listing(names, self.oracle.listing_counts(names)))
                elif isinstance(self.oracle, FreeOracle) and not isinstance(known, PagedGraph):
                    known.store(need, self.oracle.listing(known.name(cast(int, need))))
                known.enter([need])


def _unreadable_start(name: str, listing: Listing) -> InputError:
    cause = f" ({listing.cause})" if listing.cause else ""
    return InputError(f"The start {name!r} {_UNREADABLE_START[listing.unreadable]}{cause}.", field="start")
