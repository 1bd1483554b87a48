"""Routes that submit, show and steer jobs."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, Path, Query, Response
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse

from app.api.context import Service
from app.api.description import JOB_EXAMPLES, RESUME_EXAMPLES
from app.api.problems import documented
from graphgauge.schema.choices import Status
from graphgauge.schema.job import Job, JobPage, JobSpec, JobUpdate, Repeat, Resume
from graphgauge.schema.plan import Precision
from workers.errors import NotFound, StoreUnavailable
from workers.service.resuming import proposed_budget
from workers.views import ProposedBudget, VertexVisits

router = APIRouter(prefix="/jobs", tags=["Jobs"])

JobId = Annotated[str, Path(alias="id", description="The job's id.")]
IdempotencyKey = Annotated[
    str | None, Header(alias="Idempotency-Key", max_length=255, description="Sent again, it replays the first answer.")
]

_MISSING = {404: "There is no such job."}
_FULL = {429: "Too many jobs are unfinished. Try again later."}
_LOCATION = {"headers": {"Location": {"description": "The job's path.", "schema": {"type": "string"}}}}


@router.post(
    "",
    status_code=202,
    response_description="The job, stored and queued.",
    responses={202: _LOCATION}
    | documented(
        {
            409: "The first request with this Idempotency-Key is still being answered.",
            422: "The job is wrong, its source cannot be read, or the Idempotency-Key came with another body.",
        }
        | _FULL
    ),
)
async def submit_job(
    service: Service,
    response: Response,
    spec: Annotated[JobSpec, Body(openapi_examples=JOB_EXAMPLES)],
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Start estimating a network. Only `source` is always required; a remote source needs `start` too."""
    job = await service.jobs.submit(spec, idempotency_key or None)
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@router.get("", responses=documented({422: "A parameter is wrong."}))
async def list_jobs(
    service: Service,
    status: Annotated[tuple[Status, ...], Query(description="Only jobs with one of these statuses.")] = (),
    search: Annotated[
        str, Query(max_length=500, description="Only jobs with each of these words in their name, source or start.")
    ] = "",
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    cursor: Annotated[str | None, Query(description="`next_cursor` from the page before.")] = None,
) -> JobPage:
    """Jobs, newest first, without `progress.history`."""
    return await service.jobs.list(cursor=cursor or None, limit=limit, status=status, search=search)


@router.get("/{id}", responses=documented(_MISSING))
async def get_job(service: Service, job_id: JobId) -> Job:
    """The job's status and progress, and its result once there is one."""
    return await service.jobs.get(job_id)


@router.patch(
    "/{id}", responses=documented(_MISSING | {409: "The evidence to keep has expired.", 422: "A change is wrong."})
)
async def update_job(service: Service, job_id: JobId, update: JobUpdate) -> Job:
    """Name the job, or keep its evidence from expiring."""
    return await service.jobs.update(job_id, update)


@router.get(
    "/{id}/events",
    response_class=EventSourceResponse,
    response_description="Server-sent events, each with the whole job as JSON.",
    responses=documented(_MISSING),
    dependencies=[Depends(get_job)],  # a 404 must come before the stream's 200
)
async def watch_job(service: Service, job_id: JobId) -> AsyncIterator[Job]:
    """The job now and after each change. The stream ends when the job stops; if it ends earlier, connect again."""
    with suppress(NotFound, StoreUnavailable):  # the 200 is sent already; the client learns why on reconnecting
        async for job in service.jobs.watch(job_id, service.stopping):
            yield job


@router.get(
    "/{id}/visits/{vertex:path}",
    responses=documented({404: "There is no such job.", 409: "The job's crawl has expired."}),
)
async def get_visits(
    service: Service, job_id: JobId, vertex: Annotated[str, Path(description="The vertex's id, percent-encoded.")]
) -> VertexVisits:
    """Which walkers visited one vertex, and when."""
    return await service.jobs.visits(job_id, vertex)


@router.get(
    "/{id}/trace",
    response_class=StreamingResponse,
    responses={200: {"description": "The trace.", "content": {"application/json": {"schema": {"type": "object"}}}}}
    | documented(_MISSING | {409: "The job has not stopped, or its crawl has expired."}),
)
async def export_trace(service: Service, job_id: JobId) -> StreamingResponse:
    """The lists read and the visits made, with ids replaced by numbers. `graphgauge recompute` reads it."""
    pieces = await service.jobs.trace(job_id)  # past this line the id is one of ours, and safe in a header
    headers = {"Content-Disposition": f'attachment; filename="graphgauge-{job_id}.json"'}
    return StreamingResponse(pieces, headers=headers, media_type="application/json")


@router.post("/{id}/cancel", responses=documented(_MISSING))
async def cancel_job(service: Service, job_id: JobId) -> Job:
    """Stop the job, keeping its work and its result so far. A job that has stopped stays as it is."""
    return await service.jobs.cancel(job_id)


@router.get("/{id}/budget", responses=documented(_MISSING | {422: "The precision is wrong."}))
async def propose_budget(
    service: Service, job_id: JobId, precision: Annotated[Precision, Query()] = None
) -> ProposedBudget:
    """A budget to resume the job with: enough for this precision, and at least twice one that was spent."""
    return proposed_budget(await service.jobs.get(job_id), precision)


@router.post(
    "/{id}/resume",
    status_code=202,
    response_description="The job, queued again.",
    responses=documented(
        _MISSING | _FULL | {409: "The job is exact or has expired, or must stop first.", 422: "A change is wrong."}
    ),
)
async def resume_job(
    service: Service, job_id: JobId, changes: Annotated[Resume | None, Body(openapi_examples=RESUME_EXAMPLES)] = None
) -> Job:
    """Go on with a stopped job, reusing everything that it fetched; its result so far joins `earlier_results`.

    A job that has not stopped takes a new credential or rules, and nothing else. If it was waiting, it tries at once.
    """
    return await service.jobs.resume(job_id, changes or Resume())


@router.post(
    "/{id}/repeat",
    status_code=202,
    response_description="The new job, stored and queued.",
    responses={202: _LOCATION}
    | documented(
        _MISSING
        | _FULL
        | {409: "A later release stored the job.", 422: "The source cannot be read, or its credential has expired."}
    ),
)
async def repeat_job(
    service: Service,
    response: Response,
    job_id: JobId,
    changes: Repeat | None = None,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Measure the same network again: a new job with the same spec and a new seed, which reuses no reply."""
    job = await service.jobs.repeat(job_id, changes or Repeat(), idempotency_key or None)
    response.headers["Location"] = f"/jobs/{job.id}"
    return job


@router.delete("/{id}", status_code=204, responses=documented(_MISSING))
async def delete_job(service: Service, job_id: JobId) -> None:
    """Stop the job and remove it, with its result and everything that it fetched."""
    await service.jobs.delete(job_id)
