"""A study through a real service: by HTTP, the client and the command line."""

import json

import pytest

from graphgauge import Client, recompute
from graphgauge.schema.result import Result
from tests.attributes.test_remote import GRAPH, THIRD, Labelled
from tests.cli.running import run, run_json
from tests.support.service import Service


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), allow_hosts="127.0.0.1") as running:
        yield running


def test_a_graph_with_its_table_is_measured_sampled_tallied_and_compared(service, people, tmp_path):
    edges, table = people.write(tmp_path)
    asked = ["--attributes", table, "--attributes", "bot", "--ranges", "posts=50", "--sample", 100, "--seed", 1]
    here = run_json("estimate", edges, *asked)
    out, err = run("estimate", edges, *asked, "--server", service.url, "--json")
    job = err.split()[1]
    assert list(here["attributes"]["posts"]["groups"]) == ["under 50", "50 or more"]
    assert [json.loads(out)[name] for name in ("attributes", "sample")] == [here["attributes"], here["sample"]]

    header, *rows = service.http.get(f"/jobs/{job}/sample").text.splitlines()
    labels = "\n".join([header, *(row.removesuffix('""') + row.split(",")[2] for row in rows)])
    (tmp_path / "labels.csv").write_text(labels)
    tallied = run_json("tally", job, tmp_path / "labels.csv", "--server", service.url)
    assert (tallied["labelled"], set(tallied["groups"])) == (100, {"true", "false"})
    assert service.http.post(f"/jobs/{job}/tally", content=labels).json() == tallied
    with Client(service.url) as client:
        by_id = {each["id"]: each["attributes"]["bot"] for each in here["sample"]}
        assert client.tally(job, by_id).model_dump(mode="json") == tallied
        again = client.wait(client.submit(client.get(job).spec["source"], seed=2).id)
        compared = client.compare(job, again.id)
    (tmp_path / "first.json").write_text(out)
    shown = run_json("compare", tmp_path / "first.json", again.id, "--server", service.url)
    assert shown == compared.model_dump(mode="json")
    assert shown["vertices"]["estimate"] == again.result.vertices.estimate / here["vertices"]["estimate"]


def test_ranges_alone_keep_the_other_columns_of_a_table(service, people, tmp_path):
    edges, table = people.write(tmp_path)
    plain = run_json("estimate", edges, "--attributes", table, "--seed", 1)["attributes"]
    for where in ([], ["--server", service.url]):
        out, _ = run("estimate", edges, "--attributes", table, "--ranges", "posts=50", "--seed", 1, "--json", *where)
        cut = json.loads(out)["attributes"]
        assert (list(cut), cut["bot"]) == (list(plain), plain["bot"])
        assert list(cut["posts"]["groups"]) == ["under 50", "50 or more"]


def test_direction_controls_in_a_value_are_spelt_out_in_text_and_json(tmp_path):
    (tmp_path / "edges.csv").write_text("a,b\nb,c\nc,a\n")
    (tmp_path / "people.csv").write_text("id,kind\na,x\u202ey\nb,x\u202ey\nc,\u2067z\n", encoding="utf-8")
    asked = ["estimate", tmp_path / "edges.csv", "--attributes", tmp_path / "people.csv", "--attributes", "kind"]
    text, written = run(*asked)[0], run(*asked, "--json")[0]
    assert all("x\\u202ey" in out and {"\u202e", "\u2067"}.isdisjoint(out) for out in (text, written))
    result = Result.model_validate_json(written)
    assert "x\u202ey" in result.attributes["kind"].groups
    assert "\u202e" not in result._repr_html_()


def test_a_job_that_asks_what_its_source_lacks_is_refused(service):
    source = {"kind": "generated", "family": "heavy-tailed", "vertices": 10_000}
    reply = service.http.post("/jobs", json={"source": source, "attributes": ["bot"]})
    assert (reply.status_code, reply.json()["field"]) == (422, "attributes")
    job = service.wait(service.submit({"source": source})["id"])
    assert service.http.get(f"/jobs/{job['id']}/sample").status_code == 422


def test_a_job_with_profiles_goes_on_after_its_budget_and_has_a_trace(service, tmp_path):
    with Labelled(GRAPH) as server, Client(service.url) as client:
        job = client.submit(server.source(), start=server.start, attributes=["postsCount", "handle"], max_requests=200)
        assert client.wait(job.id).result.stop_reason == "budget"
        result = client.wait(client.resume(job.id, max_requests=1000).id).result
        client.export(job.id, tmp_path / "trace")
    assert result.attributes["postsCount"].groups["0"].vertices.estimate == THIRD
    assert recompute(tmp_path / "trace").attributes == result.attributes
