"""Going on with a job: a stopped one with new limits, or an unfinished one with a new credential."""

import json
import math
import secrets
from collections.abc import Mapping

from graphgauge.errors import InputError
from graphgauge.schema.choices import UNFINISHED
from graphgauge.schema.findings import Progress
from graphgauge.schema.job import Job, JobSpec, Resume, SourceChanges
from graphgauge.schema.result import Result
from workers.errors import Conflict
from workers.service.source_changes import with_source_changes
from workers.service.submission import check_queue, secret_source, shown_spec, wake
from workers.store import keys
from workers.store.lease import milliseconds
from workers.store.records import expired
from workers.store.shared_state import Store
from workers.views import ProposedBudget

BUDGET_MARGIN = 1.5
"""The precision reached so far is itself an estimate."""
LARGEST_BUDGET = 10**9

_LIMITS = Resume.model_fields.keys() - SourceChanges.model_fields.keys()


async def resume(store: Store, job_id: str, changes: Resume) -> Job:
    """A deadline, changed or not, counts from now."""
    record = await store.records.fields(job_id, "status", "sequence", "spec", "progress", "result")
    status = record["status"].decode()
    changes_source = any(getattr(changes, name) for name in SourceChanges.model_fields)
    if status in UNFINISHED and (changes.model_fields_set & _LIMITS or not changes_source):
        raise Conflict(
            f"The job is {status}, and can only be given a new credential or rules. "
            "To change anything else, cancel it first."
        )
    if json.loads(record.get("result", b"{}")).get("verdict") == "exact":
        raise Conflict("The job has counted its network exactly, so nothing is left to do.")
    spec = with_source_changes(await store.records.spec(job_id, record), changes)
    async with store.sources.reopened(spec.source, changed=changes_source) as oracle:
        needs_budget = oracle.default_budget is not None
    if status not in UNFINISHED:
        await _queue_again(store, job_id, record, _with_limits(spec, changes, record, needs_budget=needs_budget))
    elif not await _replace_source(store, job_id, spec):
        return await resume(store, job_id, changes)  # it stopped just now
    job = await store.records.job(job_id)
    await wake(store, job_id)
    return job


def budget_for(precision: float, progress: Progress, result: Result | None) -> int | None:
    """Requests in all to reach this precision, if an interval narrows only with their square root.

    It narrows faster while intersections are few, so this is generous. None if there is no interval yet.
    """
    if not (reached := _precision_of(result) if result else progress.precision):
        return None
    needed = BUDGET_MARGIN * progress.requests * max(1, reached / precision) ** 2
    unit = 10 ** max(0, len(str(int(needed))) - 2)
    return int(min(math.ceil(needed / unit) * unit, LARGEST_BUDGET))


def proposed_budget(job: Job, precision: float | None) -> ProposedBudget:
    """What lets the job go further than it did. One that has no budget is given none."""
    if not isinstance(budget := job.spec["max_requests"], int):
        return ProposedBudget(max_requests=None)
    least = 2 * budget if job.result and job.result.stop_reason == "budget" else budget
    needed = budget_for(precision, job.progress, job.result) if precision else None
    return ProposedBudget(max_requests=min(max(least, needed or 0), LARGEST_BUDGET))


def _precision_of(result: Result) -> float | None:
    """Of what the job was run for. It is fresher than the last progress."""
    found = [own.mixing_time for own in result.mixing_times] or [
        each for each in (result.vertices, result.edges) if each
    ]
    if not all(each.high for each in found):
        return None
    return max((each.precision for each in found), default=None)


def _with_limits(spec: JobSpec, changes: Resume, record: Mapping[str, bytes], *, needs_budget: bool) -> JobSpec:
    progress = Progress.model_validate_json(record["progress"])
    result = Result.model_validate_json(record["result"]) if "result" in record else None
    limits = changes.model_dump(exclude_unset=True, include=_LIMITS)
    if needs_budget and limits.get("max_requests", 0) is None:
        raise InputError(
            "A job on this source must have a budget. Give max_requests as a number, or leave it out.",
            field="max_requests",
        )
    if spec.max_requests and changes.precision and changes.precision < (spec.precision or 1):
        limits.setdefault("max_requests", max(spec.max_requests, budget_for(changes.precision, progress, result) or 0))
    spec = spec.model_copy(update=limits)
    out_of_budget = result and result.stop_reason == "budget"
    spent = max(progress.requests, (progress.max_requests or 0) if out_of_budget else 0)
    if spec.max_requests is not None and spec.max_requests <= spent:
        enough = spec.precision and budget_for(spec.precision, progress, result)
        raise InputError(
            f"The job has spent a budget of {spent:,} requests. Give a larger max_requests, which is the "
            f"total for the job{f'; {enough:,} should be enough for its precision' if enough else ''}.",
            field="max_requests",
        )
    return spec


async def _queue_again(store: Store, job_id: str, record: Mapping[str, bytes], spec: JobSpec) -> None:
    await check_queue(store)
    progress = json.loads(record["progress"]) | {"max_requests": spec.max_requests, "target_precision": spec.precision}
    answer = await store.connection.script(
        "resume",
        keys.JobKeys(job_id).all,
        *(secrets.token_hex(12), record["sequence"], secret_source(spec.source)),
        milliseconds(spec.deadline_seconds) if spec.deadline_seconds else "",
        *("spec", shown_spec(spec), "progress", json.dumps(progress)),
    )
    if answer != b"ok":
        raise expired() if answer == b"expired" else Conflict("The job was resumed or deleted just now.")


async def _replace_source(store: Store, job_id: str, spec: JobSpec) -> bool:
    arguments = (secret_source(spec.source), shown_spec(spec))
    return bool(await store.connection.script("replace_source", keys.JobKeys(job_id).all, *arguments) == b"ok")
