"""Asks questions of an oracle that charges for them: side by side, with retries, and never paying twice."""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any, cast

from graphgauge.crawl.limiter import SHORT_WAIT, BudgetSpent, Limiter, Wait
from graphgauge.errors import SourceError
from graphgauge.evidence.replies import CountsOf, PageOf, ProfilesOf, Question
from graphgauge.oracles.base import Listing, Oracle, Throttled, TryAgain

RESOLVING = ""
"""Stands for the look-up of a start; no vertex has an empty id."""
CONTROL = "\0control"
"""Stands for a question that was answered before, and is asked again to see whether the source works."""
FIRST_BACKOFF = 0.1
LONGEST_BACKOFF = 900.0
MOST_THROTTLES = 20
"""Refusals in a row of one request, each after the wait it asked for, before the job stops."""
FEWEST_TRIES, MOST_TRIES, BAD_LUCK = 5, 16, 0.001
"""A vertex is called broken after so many failures that a sound one would have them with a chance of `BAD_LUCK`."""
TRIES_A_CONTROL = 3
"""Failures in a row after which an unfinished control gives way to another question."""
QUEUED_SECONDS = 0.02
"""Of the rate limit, how much may be spoken for. A longer queue would hold up whatever becomes urgent next."""


def key_of(question: Question) -> str:
    return question if isinstance(question, str) else "\0" + json.dumps(question)


@dataclass(slots=True)
class Passage:
    """How a reply came. Times are ticks of `Fetcher.tick`, and 0 for a request that was answered from the store."""

    pages: list[Any]
    sent: list[int] = field(default_factory=list)
    """For each of the last pages: those that this process asked for."""
    began: int = 0
    first_sent: int = 0
    last_sent: int = 0
    answered: int = 0
    gave_up_at: float | None = None
    """By the clock, where requests kept failing in a way that may pass."""

    def pages_before(self, tick: int) -> list[Any]:
        return self.pages[: len(self.pages) - sum(sent >= tick for sent in self.sent)]


class _Paused(Exception):
    """Ends a question between two requests; its pages are kept."""


class _KeepsFailing(Exception):
    pass


class Fetcher:
    def __init__(self, oracle: Oracle, limiter: Limiter) -> None:
        self.oracle, self.limiter = oracle, limiter
        self.lists: dict[Question, Listing] = {}
        """Replies that have come, in that order, until someone takes them."""
        self.passages: dict[Question, Passage] = {}
        self.pages: dict[str, list[Any]] = {}
        """What the requests for unfinished questions have returned so far, by key."""
        self.failures: dict[str, int] = {}
        """Failures in a row, by key."""
        self.failures_in_a_row = 0
        """Of any requests."""
        self.resolved: str | None = None
        self.proven: str | None = None
        self.only: Container[Question] | None = None
        """While set, every other question but the control ends before its next request."""
        self.unanswered_since: datetime | None = None
        self.tick = count(1).__next__
        self._tasks: dict[Question, asyncio.Task[None]] = {}
        self._unfinished: dict[str, Passage] = {}
        self._control: Question | None = None
        self._doubted: dict[Question, int] = {}
        self._unsent: set[Question] = set()
        self._news = asyncio.Event()
        self._trouble: BaseException | None = None
        self._pausing = False
        self._successes = self._passing_failures = 0

    @property
    def idle(self) -> bool:
        return not self._tasks and not self._trouble

    @property
    def has_room(self) -> bool:
        limit = self.oracle.limit
        queued = limit and len(self._unsent) >= 2 + limit.per_second * QUEUED_SECONDS
        return not (self._trouble or queued) and len(self._tasks) < self.oracle.concurrency

    def is_asking(self, question: Question) -> bool:
        return question in self._tasks or question in self.lists

    def ask(self, question: Question) -> None:
        self._start(question, self._read(question, question))

    def ask_control(self, choose: Callable[[], Question]) -> None:
        """Its reply comes under `CONTROL`. An outage is waited out, for as long as the oracle allows.

        Under a slow limit each of its requests ends in a `Wait`, so one that is unfinished goes on where it was.
        """
        if self._control is None or CONTROL not in self._unfinished or self.failures.get(CONTROL, 0) >= TRIES_A_CONTROL:
            self.keep_pages(CONTROL, [])
            self._control = choose()
        self._start(CONTROL, self._read(CONTROL, self._control))

    async def wait(self, seconds: float) -> bool:
        """Until a request is sent or ends; False if time ran out first. A fault is raised once all replies are in."""
        if self._trouble and not self._tasks:
            trouble, self._trouble, self._pausing = self._trouble, None, False
            raise trouble
        self._news = asyncio.Event()
        with suppress(TimeoutError):
            async with asyncio.timeout(max(seconds, 0)):
                await self._news.wait()
        return self._news.is_set()

    async def resolve(self, start: str | None, seconds: float) -> str | None:
        """The start's stable id, or None if time ran out first: then call again with the same start."""

        async def look_up() -> None:
            self.resolved = await self.oracle.resolve(start, _Meter(self, RESOLVING))
            self.pages.pop(RESOLVING, None)

        deadline = time.monotonic() + seconds
        while self.resolved is None:
            if self.idle:
                self._start(RESOLVING, look_up())
            if not await self.wait(deadline - time.monotonic()):
                break
        resolved, self.resolved = self.resolved, None
        return resolved

    async def fetch(self, questions: Iterable[Question], seconds: float) -> bool:
        """Whether all these replies have come. If time ran out first, requests stay in flight: call again."""
        deadline, missing = time.monotonic() + seconds, list(questions)
        while missing := [question for question in missing if question not in self.lists]:
            for question in missing:
                if self.has_room and not self.is_asking(question):
                    self.ask(question)
            if not await self.wait(deadline - time.monotonic()):
                return False
        return True

    async def drain(self) -> None:
        """Send no more, and wait for the replies that are paid for."""
        self._pausing = True
        if self._tasks:
            await asyncio.wait(self._tasks.values())
        self._pausing = False

    async def abandon(self) -> None:
        """Drop the requests in flight."""
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def forget_pages(self, since: int) -> None:
        """Of unfinished questions, drop what was sent from this tick on; of those being asked, once they pause."""
        self._doubted |= {name: min(since, self._doubted.get(name, since)) for name in self._tasks}
        for key in self._unfinished.keys() - set(map(key_of, self._tasks)):
            self.keep_pages(key, self._unfinished[key].pages_before(since))

    def keep_pages(self, key: str, pages: list[Any]) -> None:
        """In place of those that the question has."""
        if pages and key in self.pages and len(pages) == len(self.pages[key]):
            return
        self.pages.pop(key, None)
        self._unfinished.pop(key, None)
        if pages:
            self.pages[key] = pages

    def backoff(self, key: str, most: int, first: float) -> float | None:
        """Count a failure, and give the seconds to wait; or None, and a fresh count, after the most in a row."""
        failures = self.failures[key] = self.failures.get(key, 0) + 1
        if failures >= most:
            del self.failures[key]
            return None
        return min(first * 2.0 ** (failures - 1), LONGEST_BACKOFF)

    def _start(self, name: Question, work: Awaitable[None]) -> None:
        task = self._tasks[name] = asyncio.ensure_future(work)
        self._unsent.add(name)
        task.add_done_callback(lambda _: self._end(name))

    def _end(self, name: Question) -> None:
        task = self._tasks.pop(name)
        self._unsent.discard(name)
        self._news.set()
        if (since := self._doubted.pop(name, None)) is not None and (passage := self._unfinished.get(key_of(name))):
            self.keep_pages(key_of(name), passage.pages_before(since))
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, _Paused):
            # A spent budget or a wait pauses nobody: the limiter stops the others when they need it.
            passing = isinstance(error, BudgetSpent | Wait)
            self._pausing |= not passing
            if not self._trouble or (not passing and isinstance(self._trouble, BudgetSpent | Wait)):
                self._trouble = error

    async def _read(self, name: Question, question: Question) -> None:
        meter = _Meter(self, name)
        if meter.passage.pages and (earlier := self._unfinished.get(meter.key)):
            meter.passage.sent, meter.passage.first_sent = earlier.sent, earlier.first_sent
        self._unfinished[meter.key] = meter.passage
        try:
            if isinstance(question, CountsOf):
                counts = await self.oracle.counts(question.vertices, meter)
                listing = Listing(question.vertices, list(counts))
            elif isinstance(question, ProfilesOf):
                listing = await self.oracle.profiles(question.vertices, meter)
            elif isinstance(question, PageOf):
                listing = (await self.oracle.page(*question, meter)).cleaned(question.vertex)
            else:
                listing = (await self.oracle.neighbors(question, meter)).cleaned(question)
        except _KeepsFailing as failure:
            # One reply may have been a redirect, or the out-list.
            part_way = len(meter.passage.pages) > 1
            listing = Listing(unreadable="broken", cause=str(failure), cut_after=0 if part_way else None)
            meter.passage.gave_up_at = time.monotonic()
        self.keep_pages(meter.key, [])
        meter.passage.answered = self.tick()
        self.passages[name] = meter.passage
        self.lists[name] = replace(listing, pages=max(1, len(meter.passage.pages)), fetched_at=int(time.time()))

    async def send[Page](self, meter: _Meter, send: Callable[[], Awaitable[Page]]) -> Page:
        key = meter.key
        while True:
            if self._pausing or (self.only is not None and key != CONTROL and meter.name not in self.only):
                raise _Paused
            await self.limiter.admit()
            self._unsent.discard(meter.name)
            self._news.set()
            self.unanswered_since = self.unanswered_since or datetime.now(UTC)
            meter.passage.last_sent = self.tick()
            try:
                page = await send()
            except Throttled as refusal:
                self.unanswered_since = None
                await self._obey(key, refusal)
            except TryAgain as failure:
                await self._bear(key, failure)
            else:
                self._successes += 1
                self._passing_failures += self.failures.pop(key, 0) * (key != CONTROL)
                self.failures_in_a_row, self.unanswered_since = 0, None
                return page

    def _tries(self, key: str, patient: int) -> int:
        """A start and a control get all the patience. Any other vertex is set aside sooner, and a control is sent."""
        if self.proven is None or key == CONTROL:
            return patient
        chance = (self._passing_failures + 1) / (self._passing_failures + self._successes + 6)
        return min(max(math.ceil(math.log(BAD_LUCK, chance)), FEWEST_TRIES), MOST_TRIES)

    def _out_of_tries(self, key: str, cause: Exception, tries: int) -> Exception:
        if self.proven is None or key == CONTROL:
            return SourceError(
                f"{str(cause).rstrip('.')}. Gave up after {tries} tries in a row; what was fetched is kept. "
                "Check the source, then run or resume the job again.",
                field="source",
            )
        return _KeepsFailing(str(cause).rstrip("."))

    async def _obey(self, key: str, refusal: Throttled) -> None:
        backoff = self.backoff(key, tries := self._tries(key, MOST_THROTTLES), refusal.floor)
        obeyed = refusal.seconds is not None and self.failures.get(key, 0) <= 8  # then outlast an outage
        await self.limiter.hold(max(refusal.seconds or 0, 0 if obeyed else backoff or 0), str(refusal))
        if backoff is None:
            raise self._out_of_tries(key, refusal, tries) from None

    async def _bear(self, key: str, failure: TryAgain) -> None:
        self.failures_in_a_row += 1
        self._news.set()
        if (backoff := self.backoff(key, tries := self._tries(key, failure.attempts), FIRST_BACKOFF)) is None:
            raise self._out_of_tries(key, failure, tries) from None
        if backoff > SHORT_WAIT and (self.proven is None or key == CONTROL):
            raise Wait(backoff, f"{failure}; trying again") from None
        await asyncio.sleep(min(backoff, 8 * FIRST_BACKOFF))


class _Meter:
    """One pass over one question's requests."""

    def __init__(self, fetcher: Fetcher, name: Question) -> None:
        self.name, self.key, self.proven = name, key_of(name), fetcher.proven
        self.passage = Passage(fetcher.pages.get(self.key, []), began=fetcher.tick())
        self._fetcher, self._position = fetcher, -1

    async def request[Page](self, send: Callable[[], Awaitable[Page]]) -> Page:
        self._position += 1
        passage = self.passage
        if self._position == len(passage.pages):
            passage.pages.append(await self._fetcher.send(self, send))
            passage.sent.append(passage.last_sent)
            self._fetcher.pages[self.key] = passage.pages
            passage.first_sent = passage.first_sent if self._position else passage.last_sent
        return cast(Page, passage.pages[self._position])

    async def hold(self, seconds: float, reason: str) -> None:
        await self._fetcher.limiter.hold(seconds, reason)
