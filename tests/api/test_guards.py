import gzip
import http.client
import json
import re

import httpx
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.api.guards import MAX_DEPTH, MAX_JSON_BYTES
from tests.api.expectations import problem_of

JOB = {"source": {"kind": "generated", "family": "even", "vertices": 1000}}


@pytest.fixture
def stranger(locked):
    with httpx.Client(base_url=locked.url, trust_env=False) as client:
        yield client


def test_every_route_but_health_needs_the_token(locked, stranger):
    paths = locked.http.get("/openapi.json").json()["paths"]
    assert {"/metrics", "/jobs/{id}/events", "/jobs/{id}/trace"} < paths.keys()
    routes = [(method, re.sub(r"{\w+}", "x", path)) for path in paths for method in paths[path]]
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/unknown")]:
        reply = stranger.request(method, path)
        if path == "/healthz":
            assert reply.status_code == 200
        else:
            assert "Bearer" in problem_of(reply, 401)["detail"]
            assert reply.headers["www-authenticate"].startswith("Bearer")


@pytest.mark.parametrize(
    "header", ["Bearer", "Bearer {token}x", "Bearer {short}", "Basic {token}", "{token}", "Bearer é"]
)
def test_a_token_that_is_nearly_right_is_refused(locked, stranger, header):
    value = header.format(token=locked.token, short=locked.token[:-1]).encode()
    problem_of(stranger.get("/jobs", headers={"Authorization": value}), 401)


def test_a_token_in_the_url_is_neither_taken_nor_logged(locked, stranger):
    problem_of(stranger.get("/jobs", params={"token": locked.token, "access_token": locked.token}), 401)
    assert locked.token not in locked.output


def test_with_the_token_any_host_name_will_do(locked):
    headers = {"Host": "gauge.example.org", "Authorization": f"bearer {locked.token}"}
    assert locked.http.get("/jobs", headers=headers).status_code == 200


@pytest.mark.parametrize("page", ["/", "/docs"])
def test_a_page_and_its_assets_load_without_the_token_so_that_it_can_ask(locked, stranger, page):
    reply = stranger.get(page)
    assert (reply.status_code, reply.text) == (401, locked.http.get(page).raise_for_status().text)
    assert "script-src 'self';" in reply.headers["content-security-policy"]
    assets = re.findall(r'(?:src|href)="([^"]+\.(?:js|css))"', reply.text)
    assert assets
    for asset in assets:
        assert stranger.get(reply.url.join(asset)).status_code == 200
        assert reply.url.join(asset).host == reply.url.host


@pytest.mark.parametrize("path", ["/static/../jobs", "/static/%2e%2e/serve.py", "/docs/static/../../openapi.json"])
def test_the_open_asset_folders_lead_nowhere_else(locked, path):
    connection = http.client.HTTPConnection("127.0.0.1", locked.port)  # httpx would tidy the path
    connection.request("GET", path)
    assert connection.getresponse().status == 404
    connection.close()


@pytest.mark.parametrize("host", ["rebound.example.org", "127.0.0.1.example.org", "localhost.example.org:80", "[", ""])
def test_without_a_token_another_host_name_is_refused(service, host):
    assert "GRAPHGAUGE_TOKEN" in problem_of(service.http.get("/jobs", headers={"Host": host}), 403)["detail"]


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "127.0.0.1:9000", "[::1]:9000"])
def test_without_a_token_loopback_names_work_through_any_forwarded_port(service, host):
    assert service.http.get("/jobs", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


@pytest.mark.parametrize("origin", ["https://page.example.org", "null", "http://127.0.0.1:1", "http://127.0.0.1"])
@pytest.mark.parametrize("path", ["/jobs", "/graphs", "/sources/check"])
def test_without_a_token_another_page_cannot_drive_the_service(service, path, origin):
    reply = service.http.post(path, content=json.dumps(JOB), headers={"Origin": origin, "Content-Type": "text/plain"})
    problem_of(reply, 403)
    assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("path", ["/jobs", "/graphs"])
def test_a_body_announced_as_too_large_is_refused_before_it_is_sent(service, path):
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
    connection.request("POST", path, headers={"Content-Length": str(10**11)})
    reply = connection.getresponse()
    assert (reply.status, reply.headers["content-type"]) == (413, "application/problem+json")
    connection.close()


@pytest.mark.parametrize(
    ("path", "content_type"),
    [("/jobs", "application/json"), ("/graphs", "text/plain"), ("/graphs", "multipart/form-data; boundary=b")],
)
def test_a_streamed_body_past_the_limit_is_refused_and_never_held_in_memory(locked, path, content_type):
    api, seen = psutil.Process(locked.process.pid), []

    def body():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'
        for _ in range(100):
            seen.append(api.memory_info().rss)
            yield b"1 2\n" * 2**18

    problem_of(locked.http.post(path, content=body(), headers={"Content-Type": content_type}), 413)
    assert max(seen) - seen[0] < 20 * 2**20


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs a memory cap on a running process")
def test_huge_and_deep_bodies_are_refused_by_a_service_with_little_memory_to_spare(service):
    api = psutil.Process(service.process.pid)
    before = api.rlimit(psutil.RLIMIT_AS)
    api.rlimit(psutil.RLIMIT_AS, (api.memory_info().vms + 32 * 2**20, before[1]))
    try:
        problem_of(service.http.post("/jobs", content=(b"[" * 2**20 for _ in range(200))), 413)
        problem_of(service.http.post("/jobs", content=b"[" * MAX_JSON_BYTES), 400)
        problem_of(service.http.post("/jobs", content=b"[" + b"{}," * (MAX_JSON_BYTES // 3 - 2) + b"0]"), 422)
    finally:
        api.rlimit(psutil.RLIMIT_AS, before)


def test_an_upload_that_unpacks_past_the_limit_is_refused(locked):
    reply = locked.http.post("/graphs", content=gzip.compress(b"1 2\n" * 2**20))
    assert "1,048,576 bytes" in problem_of(reply, 422)["detail"]


@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 900, MAX_JSON_BYTES // 6 - 1])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_an_over_nested_body_is_refused(service, depth, opening, closing):
    reply = service.http.post("/jobs", content=opening * depth + "0" + closing * depth)
    assert "nested" in problem_of(reply, 400)["detail"]


def test_nesting_up_to_the_limit_and_brackets_in_strings_reach_validation(service):
    body = '{"a":' * MAX_DEPTH + json.dumps("[" * 1000) + "}" * MAX_DEPTH
    problem_of(service.http.post("/jobs", content=body), 422)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"source":\n }', "line 2, column 2"),
        (b'{"start": "\xff"}', "UTF-8"),
        (b'{"start": "\\ud800"}', "Unicode"),
        (b'{"precision": NaN}', "NaN"),
        (b'{"precision": 1e999}', "too large"),
        (b'{"seed": ' + b"9" * 5000 + b"}", "too large"),
    ],
)
def test_a_body_that_is_not_plain_json_is_refused_with_the_cause(service, body, cause):
    assert cause in problem_of(service.http.post("/jobs", content=body), 400)["detail"]


@given(st.binary(max_size=200) | st.text('{}[]":,\\ud80e1', max_size=30))
def test_any_junk_gets_a_problem_document(service, junk):
    reply = service.http.post("/jobs", content=junk)
    assert reply.status_code in (400, 422)
    problem_of(reply, reply.status_code)
