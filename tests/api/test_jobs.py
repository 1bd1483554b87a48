import json
from urllib.parse import quote

import pytest

import graphgauge
from graphgauge.schema.job import Job
from tests.api.expectations import problem_of
from tests.support.paged_server import PagedProcess, PagedServer, example_source
from tests.support.redis_server import free_port
from tests.support.service import Service

SMALL = {"source": {"kind": "generated", "family": "even", "vertices": 1000}}


def test_the_stream_shows_progress_and_ends_with_the_finished_job(service, remote, graph):
    reply = service.http.post("/jobs", json={"source": remote.source(requests_per_second=300), "start": 0, "seed": 1})
    assert reply.status_code == 202
    stream = service.http.get(f"{reply.headers['location']}/events")
    assert stream.headers["content-type"].startswith("text/event-stream")
    jobs = [Job.model_validate_json(line[5:]) for line in stream.text.splitlines() if line.startswith("data:")]
    counts = [job.progress.requests for job in jobs if job.status == "running"]
    assert counts == sorted(counts)
    assert len(set(counts)) > 1
    assert jobs[-1] == Job.model_validate(service.http.get(reply.headers["location"]).json())
    assert jobs[-1].result.requests == remote.requests
    assert jobs[-1].result.vertices.estimate == pytest.approx(len(graph), rel=0.2)


def test_a_cancelled_job_resumes_without_a_body_and_its_trace_gives_its_estimate(service, remote, tmp_path):
    job_id = service.submit({"source": remote.source(requests_per_second=300), "start": "0", "seed": 1})["id"]
    service.wait(job_id, lambda job: job["status"] == "running" and job["progress"]["requests"] > 20)
    problem_of(service.http.post(f"/jobs/{job_id}/resume"), 409)
    assert service.http.post(f"/jobs/{job_id}/cancel").status_code == 200
    assert service.wait(job_id)["result"]["stop_reason"] == "cancelled"
    assert service.http.post(f"/jobs/{job_id}/resume").status_code == 202
    result = service.wait(job_id)["result"]
    assert result["verdict"] == "converged"

    export = service.http.get(f"/jobs/{job_id}/trace")
    assert job_id in export.headers["content-disposition"]
    (tmp_path / "trace.json").write_bytes(export.content)
    assert graphgauge.recompute(tmp_path / "trace.json").vertices.model_dump() == result["vertices"]


def test_resume_takes_a_larger_budget(service, remote):
    job_id = service.wait(service.submit({"source": remote.source(), "start": "0", "max_requests": 50})["id"])["id"]
    assert problem_of(service.http.post(f"/jobs/{job_id}/resume", json={"budget": 99}), 422)["field"] == "budget"
    service.http.post(f"/jobs/{job_id}/resume", json={"max_requests": 99})
    assert 50 < service.wait(job_id)["result"]["requests"] == remote.requests <= 99


def test_a_job_is_named_kept_found_and_repeated(service):
    job = service.wait(service.submit(SMALL | {"name": " Pilot\n", "seed": 1})["id"])
    assert (job["name"], job["source_label"]) == ("Pilot", "generated even (vertices 1,000, mean degree 20)")
    path = f"/jobs/{job['id']}"
    changed = service.http.patch(path, content='{"name": "Übung", "keep": true}').json()
    assert (changed["name"], changed["keep"], changed["evidence_expires_at"]) == ("Übung", True, None)
    assert problem_of(service.http.patch(path, json={"seed": 2}), 422)["field"] == "seed"
    assert problem_of(service.http.patch(path, json={"name": "x" * 201}), 422)["field"] == "name"
    problem_of(service.http.patch("/jobs/unknown", json={}), 404)

    reply = service.http.post(f"{path}/repeat", headers={"Idempotency-Key": "again"})
    again = service.http.get(reply.headers["location"]).json()
    assert (reply.status_code, again["name"], again["keep"]) == (202, "Übung", False)
    assert again["spec"] | {"seed": 1} == job["spec"] != again["spec"]
    assert service.http.post(f"{path}/repeat", headers={"Idempotency-Key": "again"}).json() == reply.json()
    found = service.http.get("/jobs", params={"search": "übung"}).json()["jobs"]
    assert [each["id"] for each in found] == [again["id"], job["id"]]


def test_visits_are_found_by_ids_that_hold_any_character(service):
    ids = ["a/b", "/at://did:plc:x/", "50%2F?#é", "two words"]
    with PagedServer({vertex: [other for other in ids if other != vertex] for vertex in ids}) as remote:
        job = {"source": remote.source(), "start": ids[0], "method": {"name": "edges", "steps": 200, "pairs": 1}}
        job_id = service.wait(service.submit(job)["id"])["id"]
    for vertex in ids:
        found = service.http.get(f"/jobs/{job_id}/visits/{quote(vertex, safe='')}").json()
        assert found["vertex"] == vertex
    assert service.http.get(f"/jobs/{job_id}/visits/a/b").json()["vertex"] == "a/b"


def test_an_idempotency_key_replays_the_first_answer_and_refuses_another_body(service):
    first = service.submit(SMALL, **{"Idempotency-Key": "once"})
    assert service.submit(SMALL, **{"Idempotency-Key": "once"}) == first
    problem_of(service.http.post("/jobs", json=SMALL | {"seed": 2}, headers={"Idempotency-Key": "once"}), 422)


def test_the_listing_pages_and_filters_and_a_full_queue_says_when_to_return(locked):
    ids = [locked.submit(SMALL)["id"] for _ in range(3)]
    full = locked.http.post("/jobs", json=SMALL)
    problem_of(full, 429)
    assert full.headers["retry-after"].isdigit()

    first = locked.http.get("/jobs", params={"limit": 2}).json()
    second = locked.http.get("/jobs", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [job["id"] for job in first["jobs"] + second["jobs"]] == ids[::-1]
    assert second["next_cursor"] is None
    assert len(locked.http.get("/jobs", params={"status": ["done", "queued"]}).json()["jobs"]) == 3
    assert locked.http.get("/jobs", params={"status": "done"}).json()["jobs"] == []
    assert problem_of(locked.http.get("/jobs", params={"limit": 0}), 422)["field"] == "limit"

    for job_id in ids:
        assert locked.http.delete(f"/jobs/{job_id}").status_code == 204
    assert locked.http.get("/jobs").json()["jobs"] == []


@pytest.mark.parametrize(
    "route",
    ["GET ", "GET /events", "GET /trace", "GET /visits/1", "POST /cancel", "POST /resume", "POST /repeat", "DELETE "],
)
def test_an_unknown_job_is_not_found_on_any_route(service, route):
    method, ending = route.split(" ")
    assert "job" in problem_of(service.http.request(method, f"/jobs/unknown{ending}"), 404)["detail"]


def test_an_unknown_route_or_method_gets_a_problem_too(service):
    assert "/docs" in problem_of(service.http.get("/job"), 404)["detail"]
    reply = service.http.put("/jobs")
    problem_of(reply, 405)
    assert reply.headers["allow"] == "GET, POST"


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        (json.dumps(SMALL).encode(), "application/x-www-form-urlencoded"),
        (json.dumps(SMALL).encode("utf-8-sig"), "application/json"),
        (json.dumps(SMALL).encode("utf-16"), "text/plain"),
    ],
)
def test_a_job_is_read_as_curl_or_a_windows_editor_sends_it(service, content, content_type):
    assert service.http.post("/jobs", content=content, headers={"Content-Type": content_type}).status_code == 202


@pytest.mark.parametrize(
    ("changes", "field", "remedy"),
    [
        ({"precison": 0.1}, "precison", "spelling"),
        ({"precision": 5}, "precision", "less than 1"),
        ({"method": "guess"}, "method", "'auto'"),
        ({"method": {"name": "edges"}}, "method.steps", "add it"),
        ({"start": None}, "start", "name one vertex"),
        ({"start": "nobody"}, "start", "nobody"),
        ({"source": "/etc/hosts"}, "source", "`kind` is one of"),
        ({"source": {"kind": "graph", "id": "unknown"}}, "source.id", "POST /graphs"),
        ({"source": {"kind": "generated", "family": "even"}}, "source.vertices", "add it"),
        ({"source.neighbors": "followers[].id"}, "source.neighbors", "friends"),
        ({"source.paging": {"kind": "cursor", "parm": "c"}}, "source.paging.parm", "spelling"),
    ],
)
def test_a_bad_job_is_refused_at_submission_with_its_field_and_remedy(service, remote, changes, field, remedy):
    job = {"source": remote.source(), "start": "0"}
    for name, value in changes.items():
        (job["source"] if "." in name else job)[name.removeprefix("source.")] = value
    problem = problem_of(service.http.post("/jobs", json=job), 422)
    assert problem["field"] == field
    assert remedy in problem["detail"]


@pytest.mark.parametrize("body", ["", "null", "[]", '"text"'])
def test_a_body_that_is_no_object_is_told_so(service, body):
    assert "JSON object" in problem_of(service.http.post("/jobs", content=body), 422)["detail"]


def test_an_unreachable_host_is_named(service):
    job = {"source": example_source(f"http://127.0.0.1:{free_port()}"), "start": "0"}
    assert "127.0.0.1" in problem_of(service.http.post("/jobs", json=job), 422)["detail"]


def test_a_check_shows_what_was_parsed_and_counts_its_requests(service, remote):
    report = service.http.post("/sources/check", json={"source": remote.source(), "start": "19999"}).json()
    assert (report["ok"], report["requests"]) == (True, remote.requests)
    wrong = {"source": remote.source(neighbors="followers[].id"), "start": "19999"}
    assert service.http.post("/sources/check", json=wrong).json()["ok"] is False


@pytest.mark.slow
def test_slashdot_is_estimated_behind_an_api_and_as_an_upload(shared, tmp_path):
    path = shared / "graphs" / "slashdot.txt.gz"
    with PagedProcess(path) as remote, Service(tmp_path, allow_hosts="127.0.0.1") as service:
        job_id = service.submit({"source": remote.source(requests_per_second=500), "start": "0"})["id"]
        service.wait(job_id, lambda job: job["status"] == "running" and job["progress"]["vertices"])
        crawled = service.wait(job_id)["result"]
        assert crawled["requests"] == remote.requests
        graph = service.http.post("/graphs", content=path.read_bytes()).json()
        uploaded = service.wait(service.submit({"source": {"kind": "graph", "id": graph["id"]}})["id"])["result"]
    for result in (crawled, uploaded):
        assert result["stop_reason"] == "precision"
        assert result["vertices"]["estimate"] == pytest.approx(82_168, rel=0.2)
        assert result["edges"]["estimate"] == pytest.approx(504_230, rel=0.2)


def test_the_budget_proposed_for_a_resume_is_the_one_that_it_takes_by_itself(service):
    source = {"kind": "generated", "family": "heavy-tailed", "vertices": 100_000}
    spent, precise = (
        service.wait(service.submit({"source": source, "precision": 0.2, "max_requests": budget, "seed": 1})["id"])
        for budget in (20, 5_000)
    )
    assert service.http.get(f"/jobs/{spent['id']}/budget").json() == {"max_requests": 40}
    proposed = service.http.get(f"/jobs/{precise['id']}/budget", params={"precision": 0.02}).json()["max_requests"]
    resumed = service.http.post(f"/jobs/{precise['id']}/resume", json={"precision": 0.02}).json()
    service.http.delete(f"/jobs/{precise['id']}")
    assert resumed["spec"]["max_requests"] == proposed > 5_000
    assert service.http.get(f"/jobs/{spent['id']}/budget", params={"precision": 0}).status_code == 422
