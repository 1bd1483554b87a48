"""Takes a job in. Its start is tried first, as the job's own first requests, so that a bad job is refused.

The answer tells what will happen: a job that is refused is removed, and one that stays stored is accepted, even if
its check was cut short.
"""

import asyncio
import hashlib
import json
import secrets
import time
from contextlib import AsyncExitStack, suppress
from datetime import UTC, datetime

from graphgauge.crawl.limiter import BudgetSpent, Wait
from graphgauge.errors import InputError
from graphgauge.oracles.base import Oracle, Source
from graphgauge.oracles.local import GraphSource, LocalOracle
from graphgauge.schema.choices import UNFINISHED
from graphgauge.schema.findings import Progress
from graphgauge.schema.job import Job, JobSpec, JobUpdate
from graphgauge.schema.labels import source_label
from workers.errors import Conflict, NotFound, QueueFull, StoreFull, StoreUnavailable
from workers.runner.working_copy import Work, patience
from workers.store import keys
from workers.store.lease import Fenced, Lease
from workers.store.search import name_fields, searchable_source
from workers.store.shared_state import Store


def secret_source(source: Source) -> str:
    return json.dumps(source.model_dump(mode="json", context={"reveal": True}))


def shown_spec(spec: JobSpec) -> bytes:
    """Without what can be changed later, which the record holds apart."""
    return json.dumps(spec.model_dump(mode="json", exclude=set(JobUpdate.model_fields))).encode()


async def check_queue(store: Store) -> None:
    if sum((await store.records.count(UNFINISHED)).values()) >= store.settings.max_jobs:
        raise QueueFull(
            f"{store.settings.max_jobs:,} jobs are unfinished, which is the limit. Try again later, cancel some, "
            "or raise GRAPHGAUGE_MAX_JOBS."
        )


async def wake(store: Store, job_id: str) -> None:
    with suppress(StoreUnavailable):  # the job is stored, so a sweep will find it
        await store.tasks.wake(job_id)


class Submission:
    def __init__(self, store: Store, spec: JobSpec, idempotency_key: str | None) -> None:
        self.answer: asyncio.Future[Job] = asyncio.get_running_loop().create_future()
        """With a slow source the answer is given first, and `run` goes on to store the replies that it paid for."""
        self._store, self._spec, self._keyed = store, spec, idempotency_key is not None
        # A key decides the id, so that creating the job is also what claims the key.
        self._id = keys.id_for(json.dumps(idempotency_key).encode() if self._keyed else secrets.token_bytes(32))
        written = spec.model_dump(mode="json", context={"reveal": True}, exclude_defaults=True)
        body = json.dumps([self._id, written], sort_keys=True)
        self._fingerprint = hashlib.sha256(body.encode()).hexdigest().encode()

    async def run(self) -> None:
        try:
            while not self.answer.done():
                if self._keyed and (job := await self._replay()):
                    self.answer.set_result(job)
                else:
                    await self._create()
        except Exception as error:
            if not self.answer.done():
                self.answer.set_exception(error)
        finally:
            self.answer.cancel()

    async def _replay(self) -> Job | None:
        """The first answer, once there is one; None if the key is unused or its job was refused."""
        until = time.monotonic() + self._store.settings.check_seconds + 1
        with suppress(NotFound):
            while True:
                record = await self._store.records.fields(self._id, "fingerprint", "answer", "status")
                if record["fingerprint"] != self._fingerprint:
                    message = "This Idempotency-Key was used for a different job. Send a new key."
                    raise InputError(message, field="Idempotency-Key")
                if "answer" in record:
                    return Job.model_validate_json(record["answer"])
                if record["status"] != b"queued" or time.monotonic() > until:  # its submitter died
                    return await self._store.records.job(self._id)
                await asyncio.sleep(0.05)
        return None

    async def _create(self) -> None:
        store, lease = self._store, self._store.lease(self._id)
        await check_queue(store)
        async with store.sources.opened(self._spec.source) as oracle:
            spec = self._spec.settled(oracle.default_budget)
            job = await self._new_job(spec)
            try:
                if not await lease.create(secret_source(spec.source), spec.deadline_seconds, self._record(job, spec)):
                    return
            except StoreFull:
                raise
            except StoreUnavailable as error:  # Redis may have stored the job without saying so
                await self._refuse(lease, error)
                return
            try:
                await self._check(lease, spec, oracle, job)
            except Fenced:  # the check outlasted its lease, and a worker has taken the job
                with suppress(StoreUnavailable):
                    await lease.retract_crash()
            except StoreUnavailable:  # a worker takes the job when the lease has run out
                pass
            except Exception as error:
                if not self.answer.done():
                    await self._refuse(lease, error)
                    return
        await self._accept(job, then_wake=True)

    async def _new_job(self, spec: JobSpec) -> Job:
        shown, now = json.loads(shown_spec(spec)), datetime.now(UTC)
        uploaded = await self._store.graphs.get(spec.source.id) if isinstance(spec.source, GraphSource) else None
        return Job(
            id=self._id,
            status="queued",
            name=spec.name,
            keep=spec.keep,
            source_label=source_label(shown, uploaded.name if uploaded else None),
            spec=shown,
            created_at=now,
            updated_at=now,
            progress=Progress(stage="queued", max_requests=spec.max_requests, target_precision=spec.precision),
        )

    def _record(self, job: Job, spec: JobSpec) -> dict[str, bytes]:
        texts = name_fields(job.name) | {
            "progress": job.progress.model_dump_json(),
            "label": job.source_label,
            "search_source": searchable_source(job.spec, job.source_label),
        }
        fields = {name: text.encode() for name, text in texts.items()} | {"spec": shown_spec(spec)}
        fields |= {"keep": b"1"} if job.keep else {}
        return fields | ({"fingerprint": self._fingerprint} if self._keyed else {})

    async def _check(self, lease: Lease, spec: JobSpec, oracle: Oracle, job: Job) -> None:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(lease.kept())
            work = Work(lease, spec, oracle, patience(self._store.settings.lease_seconds))
            stack.push_async_callback(work.run.abandon)
            if not await self._try_start(work, local=isinstance(oracle, LocalOracle)):
                await work.commit("queued")
                await self._accept(job)
            await work.quiet(None)
            await work.release()

    async def _try_start(self, work: Work, *, local: bool) -> bool:
        """False if replies are still on their way."""
        seconds = self._store.settings.check_seconds
        try:
            if local:  # nothing to wait for, but arrays to set up in proportion to the graph
                return await asyncio.to_thread(asyncio.run, work.run.begin(max(seconds, 60)))
            # It waits up to this long twice: for the look-up, then for the list.
            return not seconds or await work.run.begin(seconds / 2)
        except Wait, BudgetSpent:
            return True

    async def _refuse(self, lease: Lease, error: Exception) -> None:
        """Remove the job and answer with the error. If Redis is away, answer first, and remove it when it is back."""
        removed = False
        while not removed:
            with suppress(StoreUnavailable):
                await lease.discard()
                await self._store.tasks.forget(self._id)  # a sweep may have queued it
                removed = True
            if not self.answer.done():
                self.answer.set_exception(error)
            await asyncio.sleep(0 if removed else 0.2)

    async def _accept(self, job: Job, *, then_wake: bool = False) -> None:
        """`job` is the job as it was created, which is the answer if Redis cannot say how it stands."""
        try:
            job = await self._store.records.job(self._id)
            if self._keyed and not self.answer.done():
                await self._store.connection.script("answer", [keys.JobKeys(self._id).record], job.model_dump_json())
            if then_wake:
                await wake(self._store, self._id)
        except NotFound:
            raise Conflict("The job was deleted while it was being checked. Submit it again.") from None
        except StoreUnavailable:
            pass
        if not self.answer.done():
            self.answer.set_result(job)
