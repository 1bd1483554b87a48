"""Everything that the API does with the store. Any method may raise `StoreUnavailable`."""

from collections.abc import AsyncIterator, Sequence
from typing import Self

from graphgauge.files import GraphFile
from graphgauge.gate import Gate
from graphgauge.job import Job, JobPage, JobSpec, Resume, Status
from graphgauge.oracles.base import Environment, RateLimit
from workers.settings import Settings
from workers.views import Health, StoredGraph, VertexVisits


class Jobs:
    environment: Environment
    """For opening a source as a job would."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    async def __aenter__(self) -> Self:
        """Succeeds while Redis is down."""
        return self

    async def __aexit__(self, *_: object) -> None: ...

    async def submit(self, spec: JobSpec, idempotency_key: str | None = None) -> Job:
        """Raises `InputError` (also for a key used with another body), `SourceError`, `QueueFull` or `Conflict`."""
        raise NotImplementedError

    async def get(self, job_id: str) -> Job:
        raise NotImplementedError

    async def list(self, *, cursor: str | None = None, limit: int = 50, status: Sequence[Status] = ()) -> JobPage:
        """Newest first, without `progress.history`. A bad cursor is an `InputError`."""
        raise NotImplementedError

    def watch(self, job_id: str) -> AsyncIterator[Job]:
        """The job now and after each change, until it has stopped or is deleted."""
        raise NotImplementedError

    async def cancel(self, job_id: str) -> Job:
        raise NotImplementedError

    async def resume(self, job_id: str, changes: Resume) -> Job:
        raise NotImplementedError

    async def delete(self, job_id: str) -> None:
        raise NotImplementedError

    async def visits(self, job_id: str, vertex: str) -> VertexVisits:
        raise NotImplementedError

    async def trace(self, job_id: str) -> AsyncIterator[str]:
        """Await it first, which raises any error; then stream the pieces of JSON."""
        raise NotImplementedError

    async def put_graph(self, file: GraphFile, name: str | None = None) -> StoredGraph:
        raise NotImplementedError

    async def get_graph(self, graph_id: str) -> StoredGraph:
        raise NotImplementedError

    async def list_graphs(self) -> Sequence[StoredGraph]:
        raise NotImplementedError

    async def delete_graph(self, graph_id: str) -> None:
        raise NotImplementedError

    def gate(self, limit: RateLimit | None, max_requests: int) -> Gate:
        """For requests outside any job, which still pass the shared limit."""
        raise NotImplementedError

    async def health(self) -> Health:
        """Never raises."""
        raise NotImplementedError

    async def metrics(self) -> str:
        """Prometheus text for the whole service."""
        raise NotImplementedError
