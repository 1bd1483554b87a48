"""A planted token reaches its source and nothing else: no reply, log, metric or export."""

import pytest

from tests.support.paged_server import PagedServer, Reply
from tests.support.service import Service

PLANTED = "planted-4f9c2e71b8a3d605"
RENEWED = "renewed-a07d51c9e2f4b836"
OPERATORS = "operators-93be17f0c4a2d858"


def placements(url):
    """Every place where a user may write a credential."""
    path = "/users/{vertex}/friends"
    return [
        {"token": PLANTED},
        {"token": PLANTED, "auth": {"param": "access"}},
        {"headers": {"X-Api-Key": PLANTED}},
        {"url": f"{url}{path}?api_key={PLANTED}"},
        {"url": f"{url.replace('//', f'//ada:{PLANTED}@')}{path}"},
        {"body": {"id": "{vertex}", "apiKey": PLANTED}},
    ]


def quote_the_request(status):
    return lambda request: Reply({"error": f"refused {request.target} {request.head} {request.body}"}, status)


@pytest.fixture
def watched(tmp_path):
    """Ends by searching all that the service said, at its most talkative."""
    said = []

    def record(reply):
        said.append(f"{reply.headers.multi_items()} {reply.read()}")

    with Service(tmp_path, token=OPERATORS, allow_hosts="127.0.0.1", log_level="debug") as service:
        service.http.event_hooks = {"response": [record]}
        yield service
        for job in service.http.get("/jobs").json()["jobs"]:
            for ending in ("", "/events", "/trace", "/visits/0"):
                assert service.http.get(f"/jobs/{job['id']}{ending}").status_code == 200
        assert "graphgauge_" in service.http.get("/metrics").text
    assert service.output.count("\n{") > 5, "the log is not empty"
    for text in [*said, *service.output.splitlines()]:
        assert not any(secret in text for secret in (PLANTED, RENEWED, OPERATORS)), text


def test_a_token_stays_hidden_in_good_jobs_refusals_and_resumes(watched, graph):
    post = watched.http.post
    with PagedServer(graph) as remote:
        for placement in placements(remote.url):
            job = {"source": remote.source(limit=1000) | placement, "start": "0", "max_requests": 30}
            remote.intercept = None
            assert post("/sources/check", json=job).json()["problems"] == []
            assert watched.wait(watched.submit(job, **{"Idempotency-Key": str(remote.requests)})["id"])["result"]
            for status in (400, 401):
                remote.intercept = quote_the_request(status)
                assert not post("/sources/check", json=job).json()["ok"]
                assert post("/jobs", json=job).status_code == 422
            for mistake in ({"kind": "htp"}, {"neighbors": 7}, {"tokn": PLANTED}, {"token": [PLANTED]}):
                assert post("/jobs", json=job | {"source": job["source"] | mistake}).status_code == 422
        assert post("/jobs", json=job | {"method": PLANTED, "precision": PLANTED}).status_code == 422
        assert post("/jobs", content=f'{{"token": "{PLANTED}"').status_code == 400

        remote.intercept, remote.token = None, PLANTED
        job_id = watched.submit({"source": remote.source(token=PLANTED, requests_per_second=200), "start": "0"})["id"]
        watched.wait(job_id, lambda job: job["progress"]["requests"] > 20)
        remote.intercept = quote_the_request(401)
        assert "401" in watched.wait(job_id)["error"]["detail"]
        remote.intercept, remote.token = None, RENEWED
        assert post(f"/jobs/{job_id}/resume", json={"token": RENEWED, "precision": 0.3}).status_code == 202
        assert watched.wait(job_id)["status"] == "done"
        assert not any(OPERATORS in request.head for request in remote.log)
