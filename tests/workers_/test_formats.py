"""What each release stored opens whole: see `format_fixture`."""

import json

import networkx as nx
import pytest

from graphgauge import recompute
from graphgauge.crawl.ban_check import CONTROLS_KEPT
from graphgauge.crawl.freshness import FEWEST, SHARE
from graphgauge.evidence.trace import Trace
from graphgauge.schema.findings import Quantities
from tests.support.paged_server import PagedServer
from tests.workers_.format_fixture import FOLDER, PRIVATE, UNFINISHED, lists, restore
from workers.store.evidence import RECORD_FIELDS, Crawl
from workers.store.keys import FORMAT, JobKeys


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, redis, stack):
    server = stack.enter_context(PagedServer(lists(), private=PRIVATE))
    return server, restore(redis, FOLDER / f"{request.param}.json.gz", server.url)


def trace_of(service, job_id):
    return Trace.model_validate_json("".join(service.trace(job_id)))


def test_results_are_unchanged_and_their_traces_are_exported_and_estimated_again(service, redis, stored):
    _, jobs = stored
    assert {job.id for job in service.list().jobs} == set(jobs.values())
    for job_id in set(jobs.values()) - {jobs["running"]}:
        written = json.loads(redis.client.hget(JobKeys(job_id).record, "result"))
        result = service.get(job_id).result
        shown = result.model_dump(mode="json")
        for name in Quantities.model_fields.keys() & written.keys():
            if written[name] and written[name]["high"] is None and "guess" not in written[name]:
                written[name] |= {"estimate": None, "guess": written[name]["estimate"]}
        assert contains(shown, written)
        again = recompute(trace_of(service, job_id))
        assert (again.seen, again.skipped) == (result.seen, result.skipped)
        assert again.edges.figure == pytest.approx(result.edges.figure, rel=0.05)


def contains(shown, written):
    """Later releases may add fields."""
    if isinstance(written, dict):
        return all(contains(shown[name], value) for name, value in written.items())
    if isinstance(written, list):
        return len(shown) == len(written) and all(map(contains, shown, written, strict=True))
    return shown == written


def test_an_upload_and_its_idempotency_key_still_work(service, stored):
    _, jobs = stored
    service.cancel(jobs["running"])
    service.add_worker()
    (graph,) = service.list_graphs()
    source = {"kind": "graph", "id": graph.id}
    assert service.submit(source, seed=1, key="key").id == jobs["upload"]
    assert service.finished(service.submit(source).id).result.vertices.estimate == 30


async def lists_stored(store, job_id):
    saved = await Crawl(await store.records.fields(job_id, *RECORD_FIELDS)).read(store.connection, JobKeys(job_id))
    return {vertex for vertex, listing in dict(saved.evidence.replies).items() if listing and listing.neighbors}


def test_unfinished_jobs_go_on_without_paying_again_for_a_list(service, stored):
    server, jobs = stored
    graph = nx.Graph(lists())
    graph.remove_nodes_from(map(int, PRIVATE))
    edges = graph.subgraph(nx.node_connected_component(graph, 0)).size()
    before = {name: service.get(jobs[name]) for name in UNFINISHED}
    paid_for = {name: service.run(lists_stored(service.store, jobs[name])) for name in UNFINISHED}
    service.add_worker()
    for name in sorted(UNFINISHED, key=lambda name: name != "running"):
        if name != "running":
            server.log.clear()
            service.resume(jobs[name], max_requests=50_000)
        job = service.finished(jobs[name], 120)
        assert job.result.requests >= before[name].progress.requests + server.requests
        assert job.result.edges.low <= edges <= job.result.edges.high, name
        assert recompute(trace_of(service, job.id)).edges == job.result.edges  # now from entries of two formats
        # A few are asked for again to see that the network is the same, and as controls that the source works.
        asked_again = paid_for[name] & {request.path.split("/")[2] for request in server.log}
        assert len(asked_again) <= max(FEWEST, SHARE * len(paid_for[name])) + CONTROLS_KEPT < len(paid_for[name]), name

    service.resume(jobs["generated"], max_requests=50_000)
    assert service.finished(jobs["generated"]).result.vertices.estimate == pytest.approx(100_000, rel=0.2)
