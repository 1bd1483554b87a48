"""A run from beginning to end in this process, with its disk cache and its trace. A fault loses nothing."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

from pydantic import JsonValue

from graphgauge.crawl.cache import DiskCache
from graphgauge.crawl.fetcher import Fetcher, key_of
from graphgauge.crawl.freshness import Recheck
from graphgauge.crawl.limiter import BudgetSpent, LocalLimiter, Wait
from graphgauge.errors import InputError
from graphgauge.evidence.checkpoint import Saved
from graphgauge.evidence.trace import trace_text
from graphgauge.oracles.base import FreeOracle, Oracle
from graphgauge.run import MEMORY_LIMIT, Run
from graphgauge.schema.findings import Progress, StopReason, Waiting
from graphgauge.schema.plan import Plan
from graphgauge.schema.report import methods_paragraph
from graphgauge.schema.result import Result

TICK = 0.2
"""Seconds between two progress calls, and between two writes to the cache."""
UNWATCHED_TICK = 10.0
"""Seconds between two looks at the clock in a wait that no one follows or can stop. It jumps when a laptop wakes."""
FINISHED: tuple[StopReason, ...] = ("precision", "exhausted", "finished", "one_way")
"""After these the same call measures afresh. After any other it goes on."""


class RunOptions(TypedDict, total=False):
    progress: Callable[[Progress], object] | None
    """Called a few times a second, and once at the end."""
    cache: str | os.PathLike[str] | None
    """A folder that keeps a remote source's replies, so that a run which did not finish goes on when called again."""
    reuse: bool
    """Take the replies of the last run on this source from the cache as they are, finished or not."""
    trace: str | os.PathLike[str] | None
    """Where to write the trace that `recompute` reads."""
    stop: threading.Event | None
    """Set it, from any thread, to end the run with the result so far."""
    max_memory_mb: int
    """About where a crawl stops with its result."""


class LocalRun:
    def __init__(self, plan: Plan, oracle: Oracle, source: dict[str, JsonValue], options: RunOptions) -> None:
        self._plan, self._oracle, self._source, self._options = plan, oracle, source, options
        if (path := options.get("trace")) and (
            Path(path).is_dir() or not os.access(Path(path).absolute().parent, os.W_OK)
        ):
            raise InputError(f"Cannot write the trace to {path}: its folder is missing or read-only.", field="trace")
        folder = options.get("cache")
        if options.get("reuse") and not folder:
            raise InputError("There is no cache to reuse. Name its folder too.", field="reuse")
        if folder and not oracle.ids_are_plain:
            raise InputError("A cache can keep only vertices that are text or whole numbers.", field="cache")
        self._limiter = LocalLimiter(plan.max_requests or oracle.default_budget, oracle.limit)
        # Replies hold only the fields that were asked for, so those are part of what the cache knows them by.
        fields: JsonValue = {name: [each.path, each.lookup] for name, each in (plan.attributes or {}).items()}
        asked = source if plan.attributes is None else source | {"attributes": fields}
        self._cache = DiskCache(Path(folder), asked) if folder and not isinstance(oracle, FreeOracle) else None
        self._reused: dict[str, int] = {}
        """The requests that the cache holds for each question, by its key. A list may have been read only in part."""
        self._began_afresh = False

    async def finish(self) -> Result:
        try:
            run = await self._opened()
            try:
                await self._drive(run)
            except Exception as error:
                await self._put_result_on(error, run)
                raise
            finally:
                await run.abandon()
                self._keep(run)
            return await self._result(run, run.stopped or "cancelled")
        finally:
            if self._cache:
                self._cache.close()

    async def _opened(self) -> Run:
        plan, cache, reuse = self._plan, self._cache, self._options.get("reuse", False)
        seed, earlier = (cache and cache.earlier(plan, any_run=reuse)) or (plan.seed, None)
        if cache and earlier and not reuse and await self._has_changed(earlier):
            cache.drop_earlier()
            seed, earlier, self._began_afresh = plan.seed, None, True
        plan = plan.model_copy(update={"seed": seed if plan.seed is None else plan.seed})
        memory = self._options.get("max_memory_mb", 0) * 2**20 or MEMORY_LIMIT
        plan = plan.settled(self._oracle.default_budget)
        run = Run(plan, self._oracle, self._limiter, source=self._source, saving=bool(cache), memory_limit=memory)
        if earlier:
            earlier.state.started_at = run.state.started_at
            self._reused = {key: len(pages) for key, pages in earlier.pages.items()} | {
                key_of(question): listing.pages
                for question, listing in dict(earlier.evidence.replies).items()
                if listing
            }
            run.load(earlier)
        return run

    async def _has_changed(self, earlier: Saved) -> bool:
        fetcher = Fetcher(self._oracle, self._limiter)
        recheck = Recheck(fetcher, earlier, self._plan.max_requests)
        try:
            while not self._is_stopped():
                progress = Progress(stage="checking the replies that are kept", requests=self._limiter.requests)
                try:
                    if (changed := await recheck.has_changed(TICK)) is not None:
                        return changed
                except Wait as wait:
                    progress.waiting = Waiting(reason=str(wait), until=datetime.fromtimestamp(wait.until, UTC))
                    await asyncio.sleep(TICK)
                self._report(progress)
        except BudgetSpent:
            raise InputError(
                "The budget is too small to check the replies in the cache.", field="max_requests"
            ) from None
        finally:
            await fetcher.abandon()
        return False

    async def _drive(self, run: Run) -> None:
        rest = TICK if self._options.get("progress") or self._options.get("stop") else UNWATCHED_TICK
        while not run.stopped and not self._is_stopped():
            left = run.waiting.until.timestamp() - time.time() if run.waiting else 0
            if left > 0:
                await asyncio.sleep(min(left, rest))
            else:
                await run.advance(TICK)
                self._keep(run)
            if self._options.get("progress"):
                self._report(run.progress())
        if run.stopped not in FINISHED:
            await run.drain()

    async def _put_result_on(self, error: Exception, run: Run) -> None:
        # An error from the method, or a start with no readable neighbor, leaves nothing to stand on.
        if run.method and run.known and not run.known.exhausted and not isinstance(error, InputError):
            result = await self._result(run, "error")
            with suppress(AttributeError):  # the user's own exception may take no attribute
                error.result = result  # type: ignore[attr-defined]

    async def _result(self, run: Run, reason: StopReason) -> Result:
        result = await asyncio.to_thread(run.result, reason)
        if self._reused and (known := run.known):
            read = map(run.crawler.known.question, known.read_needs())
            result.record.reused_requests = sum(self._reused.get(key_of(question), 0) for question in read)
            result.methods_paragraph = methods_paragraph(result)
        if self._began_afresh:
            result.reasons.append("The network had changed since an unfinished run, so its replies were not used.")
        if path := self._options.get("trace"):
            self._keep(run)
            pieces = trace_text(self._oracle, run.known, run.save(), result)
            with Path(path).open("w", encoding="utf-8") as file:
                await asyncio.to_thread(file.writelines, pieces)
        return result

    def _keep(self, run: Run) -> None:
        if self._cache:
            self._cache.keep(run.plan, run.crawler.save(run.state), finished=run.stopped in FINISHED)

    def _is_stopped(self) -> bool:
        return bool((stop := self._options.get("stop")) and stop.is_set())

    def _report(self, progress: Progress) -> None:
        if report := self._options.get("progress"):
            report(progress)
