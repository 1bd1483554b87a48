"""A durable Redis, worker processes and the job store, as the benchmarks use them."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.support.paged_server import PagedProcess
from tests.support.processes import STOPPED, Service, WorkerProcess
from tests.support.redis_server import RedisServer, wait_for
from tests.workers_.networks import random_graph, write_edges

ENDLESS = {"start": "0", "precision": None, "max_requests": 10**7}


class Rig(ExitStack):
    def __init__(self, **settings):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.redis = self.enter_context(RedisServer(self.folder / "redis", durable=True))
        self.service = self.enter_context(Service(self.redis.url))
        self.workers, self._settings = [], settings

    def server(self, vertices, **options):
        """A paged API, in its own process, over a random graph of mean degree 10."""
        path = write_edges(random_graph(vertices), self.folder / f"{vertices}.txt")
        return self.enter_context(PagedProcess(path, **options))

    def set_workers(self, count):
        while len(self.workers) > count:
            self.workers[-1].process.terminate()
            self.workers.pop().process.wait()
        while len(self.workers) < count:
            worker = WorkerProcess(self.redis.url, self.folder / "workers.log", **self._settings)
            self.workers.append(self.enter_context(worker))
        wait_for(lambda: self.service.health().workers == count, 60, "the workers")

    def run(self, source, **plan):
        """The stopped job, and the seconds from its submission."""
        began = time.time()
        job = self.service.submit(source, **plan)
        while job.status not in STOPPED:
            time.sleep(0.2)
            job = self.service.get(job.id)
        assert job.status == "done", job.error
        return job, job.updated_at.timestamp() - began

    def delete_jobs(self):
        while jobs := self.service.list().jobs:
            for job in jobs:
                self.service.delete(job.id)

    def cpu_seconds(self):
        """Of the workers and Redis."""
        return sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in [*self.workers, self.redis])


def requests_a_second(server, seconds):
    before, began = server.requests, time.monotonic()
    time.sleep(seconds)
    return (server.requests - before) / (time.monotonic() - began)
