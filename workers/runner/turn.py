"""One stay of a job on a worker: slices of work, each ending in a commit, until the job stops or gives way."""

import asyncio
import json
import logging
import time
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime, timedelta

from graphgauge.errors import GaugeError
from graphgauge.graphs.graph import Graph
from graphgauge.library import estimate
from graphgauge.schema.findings import StopReason, Waiting
from graphgauge.schema.job import Problem
from graphgauge.schema.result import Result
from workers.errors import StoreFull, StoreUnavailable
from workers.runner.parts import Sharing
from workers.runner.working_copy import Work, stop_unloaded, working_copy
from workers.store.lease import Fenced
from workers.store.shared_state import Store

log = logging.getLogger(__name__)

SLICE = 0.5
"""Seconds between commits of a crawl, and so about what a crash makes it fetch again."""
COMPUTING_SLICE = 0.25
OVERHEAD = 10
"""A job works this many times as long as it took to load, or a local one to commit, before doing that again."""
SUSPECT = 2
"""Workers lost in a row after which a job starts alone, so that it cannot take the blame for another."""


class Host:
    """What the jobs on one worker share."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.stopping = asyncio.Event()
        self.computing = asyncio.Lock()
        """Held for a slice of local computation. More threads would only fight the crawls for the interpreter."""
        self.probation = asyncio.Lock()
        self.has_helpers = False
        """Whether some other worker has nothing of its own to compute."""
        self._loaded: dict[bool, asyncio.Task[Result]] = {}

    async def load_code(self, method: str) -> None:
        """Run a method of this family once. That can take seconds, which should not count as a job's loading time."""
        auto = method == "auto"
        if auto not in self._loaded:
            trial: dict[str, object] = {"name": "auto"} if auto else {"name": "edges", "steps": 4, "pairs": 2}
            triangle = Graph.from_edges([0, 1, 2], [1, 2, 0])
            self._loaded[auto] = asyncio.create_task(asyncio.to_thread(estimate, triangle, method=trial))
        await asyncio.wait([self._loaded[auto]])


class Turn:
    def __init__(self, host: Host, job_id: str) -> None:
        self.job_id = job_id
        self.dismissed = False
        """Set to have the job give its place up after this slice."""
        self.sharing: Sharing | None = None
        self._host, self._settings = host, host.store.settings
        self._lease = host.store.lease(job_id)
        self._work: Work | None = None
        self._began, self._loading = time.monotonic(), 0.0
        self._full = False
        self._probation = AsyncExitStack()

    @property
    def age(self) -> float:
        return time.monotonic() - self._began

    def movable(self, quantum: float) -> bool:
        """Whether the job has had a fair turn. While Redis is full it could not be queued again."""
        if not self._work or self._full:
            return False
        return self.age >= max(OVERHEAD * self._loading, 0 if self._work.run.waiting else quantum)

    async def take(self) -> float | None:
        """The seconds until the job should be looked at again; None if it has stopped."""
        claimed = False
        while not self._host.stopping.is_set():
            try:
                async with self._probation:
                    await self._prepare()
                    if self._host.stopping.is_set():
                        break
                    if (later := await self._lease.claim()) == 0:
                        claimed = True
                        return await self._hold()
                    if claimed:
                        raise Fenced
                    return later
            except Fenced:
                log.warning("job is no longer ours", extra={"job": self.job_id})
                with suppress(StoreUnavailable):
                    await self._lease.retract_crash()
                break
            except StoreUnavailable:  # the lease may still be ours when Redis is back
                await asyncio.sleep(SLICE)
        return 0

    async def _prepare(self) -> None:
        record = self._lease.keys.record
        spec, crashes, owner = await self._lease.connection.command("HMGET", record, "spec", "crashes", "owner")
        if spec:
            await self._host.load_code(json.loads(spec)["method"]["name"])
        if int(crashes or 0) + bool(owner) >= SUSPECT:
            await self._probation.enter_async_context(self._host.probation)

    async def _hold(self) -> float | None:
        crashes = int(self._lease.record.get("crashes", 0))
        log.info("job taken", extra={"job": self.job_id, "crashes": crashes})
        if crashes >= self._settings.max_crashes:
            detail = (
                f"{crashes} workers in a row died or hung while they ran this job, most likely for lack of memory. "
                "Its work is kept: give the workers more, and resume it."
            )
            return await self._fail(Problem(title="The job keeps crashing workers", detail=detail))
        self._began, self._work, self.sharing = time.monotonic(), None, None
        try:
            async with working_copy(self._host.store, self._lease, self._patient) as work:
                self._work, self._loading = work, self.age
                return await self._run(work)
        except Fenced, StoreUnavailable:
            raise
        except GaugeError as error:
            return await self._fail(Problem(title="The job cannot be opened", detail=str(error), field=error.field))
        except Exception as error:
            log.exception("job broke", extra={"job": self.job_id})
            detail = (
                f"A worker met an unexpected {type(error).__name__}; its log tells where. "
                "The job's work is kept up to its last commit, and it can be resumed."
            )
            return await self._fail(Problem(title="Internal error", detail=detail))

    async def _run(self, work: Work) -> float | None:
        next_commit = 0.0
        while not (reason := self._reason_to_stop(work)):
            wait = self._wait(work)
            long_wait = wait > max(self._settings.quantum_seconds, OVERHEAD * self._loading)
            # Under a limit so slow that every request is followed by a long wait, a check would never end.
            if self._must_leave() or (long_wait and not work.run.is_checking):
                return await self._leave(work)
            if wait > 0:
                await self._rest(min(wait, SLICE))
                continue
            if work.free and self._full:
                await self._check_room(work)
                if self._full:
                    continue
            try:
                await (self._compute(work) if work.free else work.run.advance(min(SLICE, self._time_left())))
            except StoreUnavailable:
                raise
            except GaugeError as error:
                return await self._stop(work, "error", error)
            if not work.run.stopped and (work.run.waiting or time.monotonic() >= next_commit):
                began = time.monotonic()
                await work.commit("waiting" if work.run.waiting else "running")
                await self._check_room(work)
                await self._probation.aclose()
                if work.free:
                    next_commit = time.monotonic() + max(SLICE, OVERHEAD * (time.monotonic() - began))
        return await self._stop(work, reason)

    async def _compute(self, work: Work) -> None:
        self.sharing = self.sharing or Sharing(work)
        async with self._host.computing:
            if not self._must_leave():
                await self.sharing.advance(min(COMPUTING_SLICE, self._time_left()), helpers=self._host.has_helpers)

    async def _check_room(self, work: Work) -> None:
        """Commits go through when Redis is full, so that nothing paid for is lost; the job must then pause."""
        if not work.free and not work.run.waiting:  # its limiter finds out before the next request
            self._full = False
            return
        was_full, self._full = self._full, False
        with suppress(StoreUnavailable):
            try:
                await self._lease.charge(0)
            except StoreFull as error:
                self._full = True
                if work.free:
                    until = datetime.now(UTC) + timedelta(seconds=2)
                    work.run.waiting = Waiting(reason=str(error).rstrip("."), until=until)
                    await work.commit("waiting")
        if self._full and not was_full:
            log.error("job paused: Redis is full", extra={"job": self.job_id})

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._host.stopping.wait(), seconds)
        if seconds >= SLICE:
            with suppress(StoreUnavailable):
                await self._lease.renew()  # brings news of a cancel

    async def _leave(self, work: Work) -> float:
        while not (self._host.stopping.is_set() or self._lease.cancelled or await work.drain(SLICE)):
            await work.commit("running")
        await work.quiet()
        pause = self._wait(work)
        await work.release(pause)
        log.info("job released", extra={"job": self.job_id, "seconds": round(self.age, 3), "pause": round(pause, 3)})
        return 0 if self._lease.cancelled or self._lease.source_replaced else min(pause, self._time_left())

    async def _stop(self, work: Work, reason: StopReason, error: GaugeError | None = None) -> float | None:
        status = await work.stop(reason, error)
        extra = {"job": self.job_id, "status": status, "reason": reason, "requests": work.run.requests}
        log.info("job stopped", extra=extra)
        return None

    async def _fail(self, problem: Problem) -> float | None:
        await stop_unloaded(self._lease, problem)
        log.error("job stopped", extra={"job": self.job_id, "status": "failed", "reason": problem.title})
        return None

    def _reason_to_stop(self, work: Work) -> StopReason | None:
        if work.run.stopped:
            return work.run.stopped
        return "cancelled" if self._lease.cancelled else None if self._time_left() else "deadline"

    def _must_leave(self) -> bool:
        return self.dismissed or self._lease.source_replaced or self._host.stopping.is_set()

    def _patient(self) -> bool:
        return not self._host.stopping.is_set()

    def _time_left(self) -> float:
        return max(0.0, self._lease.deadline - time.monotonic())

    @staticmethod
    def _wait(work: Work) -> float:
        waiting = work.run.waiting
        return max(0.0, (waiting.until - datetime.now(UTC)).total_seconds()) if waiting else 0.0
