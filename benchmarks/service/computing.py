"""Algorithm 1 through the service, against the library call and against more workers."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import graphgauge
from benchmarks.service.rig import ENDLESS, Rig, requests_a_second
from graphgauge.files import read_graph
from tests.workers_.networks import findings, random_graph, write_edges

GITHUB = Path(__file__).parents[3] / "shared" / "graphs" / "github.txt.gz"


def _plan(bound):
    return {"method": {"name": "self-stopping-edges", "relaxation_time_bound": bound}, "seed": 1}


def _upload(rig):
    path = GITHUB if GITHUB.exists() else write_edges(random_graph(40_000), rig.folder / "random.txt")
    file = read_graph(path)
    return path.name, file.graph, {"kind": "graph", "id": rig.service.put_graph(file).id}


def through_the_service():
    """From submission to the stored result, with the graph and the compiled code already loaded on both sides."""
    with Rig() as rig:
        name, graph, source = _upload(rig)
        rig.set_workers(1)
        library, service = [], []
        for _ in range(4):
            began = time.perf_counter()
            result = graphgauge.estimate(graph, **_plan(28))
            library.append(time.perf_counter() - began)
            job, seconds = rig.run(source, **_plan(28))
            service.append(seconds)
            assert findings(job.result) == findings(result)
    ours, plain = median(service[1:]), median(library[1:])
    yield (
        f"{name}, {result.steps:,} steps: library {plain:.2f} s, service {ours:.2f} s: {ours / plain:.2f}x "
        f"(goal: at most 1.5); the first job on a new worker took {service[0]:.2f} s"
    )


def algorithm_1_on_two_workers():
    """The same job on one worker and on two. It needs two free cores."""
    with Rig() as rig:
        name, graph, source = _upload(rig)
        seconds, results = {1: [], 2: []}, []
        for count in (2, 1, 2, 1):
            rig.set_workers(count)
            rig.run(source, **_plan(28))
            job, taken = rig.run(source, **_plan(150))
            seconds[count].append(taken)
            results.append(findings(job.result))
    assert all(result == results[0] for result in results)
    one, two = min(seconds[1]), min(seconds[2])
    yield (
        f"{name}, {job.result.steps:,} steps: one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x "
        "(goal: at least 1.6)"
    )
    _, alone, together = (_side_by_side(graph, calls) for calls in (1, 1, 2))
    yield f"two independent library calls side by side, which is this machine's ceiling: {2 * alone / together:.2f}x"


def _side_by_side(graph, calls):
    began = time.perf_counter()
    with ThreadPoolExecutor(calls) as threads:
        list(threads.map(lambda _: graphgauge.estimate(graph, **_plan(28)), range(calls)))
    return time.perf_counter() - began


def crawl_beside_computing():
    """A crawl at 20 ms of latency, alone on its worker and beside long local jobs."""
    with Rig() as rig:
        server = rig.server(300_000, latency=0.02)
        rig.set_workers(1)
        crawl = rig.service.submit(server.source(), **ENDLESS)
        rig.service.until(crawl.id, lambda job: job.progress.requests > 100)
        alone = requests_a_second(server, 3)
        huge = {"kind": "generated", "family": "even", "vertices": 10**12}
        for name, source, plan in [("Algorithm 1", _upload(rig)[2], _plan(10**6)), ("auto", huge, ENDLESS)]:
            jobs = [rig.service.submit(source, **plan) for _ in range(4)]
            rig.service.until(jobs[-1].id, lambda job: job.progress.steps)
            share = requests_a_second(server, 3) / alone
            yield f"beside four jobs of {name}: {share:.0%} of its {alone:.0f} requests/s"
            for job in jobs:
                rig.service.delete(job.id)
