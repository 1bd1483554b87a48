"""`auto-mixing-time` through the command line and the service, and across a crash."""

import json
import signal

import numpy as np

import graphgauge
from app.cli.display import result_line, status_line
from benchmarks.paper.exact import Spectrum
from graphgauge.graphs import families
from graphgauge.graphs.graph import Graph
from graphgauge.schema.findings import Progress
from tests.cli.running import run
from tests.support.paged_server import PagedServer, example_source
from tests.support.service import Service

METHOD = "auto-mixing-time"
FINDINGS = ("edges", "mixing_time", "mixing_times", "verdict", "steps")


def findings(result):
    return [result[field] for field in FINDINGS]


def test_a_crawl_that_is_killed_while_it_follows_the_law_ends_as_in_the_library(tmp_path):
    graph, plan = families.random_regular(8_000, 8), {"start": "0", "method": METHOD, "seed": 1}
    with PagedServer(graph) as server, Service(tmp_path, lease_seconds=3, allow_hosts="127.0.0.1") as service:
        direct = json.loads(graphgauge.estimate(example_source(server.url), **plan).model_dump_json())
        # The first stage is `auto`. Soon after it the server falls silent, so the job stays where it is until killed.
        silent_from = server.requests + graphgauge.estimate(graph, "0", seed=1).requests + 200
        server.intercept = lambda _: (lambda transport: None) if server.requests > silent_from else None
        job = service.submit({"source": example_source(server.url), **plan})
        assert (job["spec"]["precision"], job["warnings"]) == (0.25, [])
        service.wait(job["id"], lambda job: job["progress"]["stage"].startswith("following"))
        (worker,) = service.children("workers")
        worker.send_signal(signal.SIGKILL)
        server.intercept = None
        assert findings(service.wait(job["id"], seconds=240)["result"]) == findings(direct)


def test_the_command_line_gives_each_start_s_time(tmp_path):
    path = tmp_path / "path.txt"
    path.write_text("a b\nb c\nc d\nd e\ne f\n")
    out, _ = run("estimate", path, "--method", METHOD, "--start", "a", "--start", "c")
    exact = Spectrum(Graph.from_edges(np.arange(5), np.arange(1, 6))).mixing_time
    assert f"{exact(0, 0.5)} steps from a; {exact(2, 0.5)} steps from c" in out


def test_a_line_with_an_interval_has_its_assumption_and_one_with_an_exact_time_has_none():
    graphs = families.random_regular(40_000, 12), families.cycle(9)
    for graph, assumed in zip(graphs, (True, False), strict=True):
        result = graphgauge.estimate(graph, 0, METHOD, seed=1)
        for line in (result_line(result), status_line(Progress(mixing_time=result.mixing_time))):
            assert ("if no large part hangs by few edges" in line) == assumed


def test_the_command_line_warns_before_a_method_of_the_paper_reads_a_remote_source():
    with PagedServer({"0": ["1"], "1": ["0"]}) as server:
        source = json.dumps(example_source(server.url))
        _, err = run("estimate", source, "--start", "0", "--method", "mixing-time", "--no-cache")
    assert err.startswith("Warning: The method mixing-time")
    assert "use auto-mixing-time" in err
