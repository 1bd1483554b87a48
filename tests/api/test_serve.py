import http.client
import json
import os
import re
import shlex
import signal
import socket
import subprocess

import psutil
import pytest

from tests.support.redis_server import RedisServer, free_port, wait_for
from tests.support.service import GRAPHGAUGE, Service, environment

SMALL = {"source": {"kind": "generated", "family": "even", "vertices": 1000}}


def refusal(*arguments, **settings):
    done = subprocess.run(
        [*GRAPHGAUGE, "serve", *map(str, arguments)], env=environment(**settings), capture_output=True, text=True
    )
    assert done.returncode
    assert "Traceback" not in done.stderr
    return " ".join(done.stderr.split())


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("host", ["0.0.0.0", ""])
def test_without_a_token_it_refuses_to_listen_beyond_loopback(tmp_path, host):
    assert "GRAPHGAUGE_TOKEN" in refusal("--host", host, "--port", 0, "--data-dir", tmp_path / "data", token="")
    assert not (tmp_path / "data").exists()


def test_a_busy_port_is_reported_before_anything_starts(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal("--port", taken.getsockname()[1], "--data-dir", tmp_path / "data")
    assert not (tmp_path / "data").exists()


def test_a_data_folder_in_use_is_refused_and_its_service_goes_on(service):
    assert "Another `graphgauge serve`" in refusal("--port", 0, "--data-dir", service.data_dir)
    assert service.http.get("/healthz").status_code == 200


@pytest.mark.parametrize(
    ("name", "value"), [("lease_seconds", "soon"), ("token", "two words"), ("redis_url", "ftp://:pass@cache")]
)
def test_a_bad_setting_is_named_and_not_repeated(tmp_path, name, value):
    message = refusal("--port", 0, "--data-dir", tmp_path, **{name: value})
    assert f"GRAPHGAUGE_{name.upper()}" in message
    assert value not in message


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_streams_and_every_process_and_a_restart_finds_the_job(tmp_path, how):
    with Service(tmp_path, workers=0) as service:
        job = service.submit(SMALL)
        children = service.children()
        assert children
        with service.http.stream("GET", f"/jobs/{job['id']}/events") as stream:
            lines = stream.iter_lines()
            assert next(lines).startswith("data:")
            os.killpg(service.process.pid, how)  # as a terminal does
            assert not any(lines), "the stream ends in good order, with nothing more"
        assert service.process.wait(30) == 0
        assert all(map(gone, children))
        assert "ERROR" not in service.output.upper()
        assert service.start().http.get(f"/jobs/{job['id']}").json() == job


def test_an_upload_that_outlasts_a_stop_is_told_to_retry_and_leaves_no_file(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with Service(tmp_path, workers=0, env={"TMPDIR": str(scratch)}) as service:
        connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
        connection.request("POST", "/graphs", b"1 2\n", {"Content-Length": "1000"})
        wait_for(lambda: any(scratch.iterdir()))
        assert service.stop() == 0
        reply = connection.getresponse()
        assert (reply.status, reply.headers["content-type"]) == (503, "application/problem+json")
        connection.close()
    assert not any(scratch.iterdir())


def test_a_dead_worker_and_a_dead_redis_are_replaced(tmp_path):
    for name in ("app", "workers"):  # the user's own folders must not be imported in place of ours
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit(1)")
    with Service(tmp_path) as service:
        (worker,), (redis,) = wait_for(lambda: service.children("workers")), service.children("-server")
        worker.kill()
        redis.kill()
        wait_for(lambda: gone(redis) and service.http.get("/healthz").is_success)
        assert service.wait(service.submit(SMALL)["id"])["status"] == "done"
        assert len(service.children()) == 2


def test_after_a_kill_the_workers_leave_and_the_next_start_adopts_the_redis(tmp_path):
    with Service(tmp_path / ("long" * 40)) as service:
        job = service.wait(service.submit(SMALL)["id"])
        (worker,), (redis,) = service.children("workers"), service.children("-server")
        service.stop(signal.SIGKILL)
        wait_for(lambda: gone(worker))
        assert not gone(redis)
        assert service.start().http.get(f"/jobs/{job['id']}").json() == job
        assert not service.children("-server")
        assert service.stop() == 0
        wait_for(lambda: gone(redis))


def test_the_printed_demo_request_survives_a_restart_and_finds_the_true_size(tmp_path):
    with Service(tmp_path, demo=True) as service:
        demo = service.http.get("/demo").json()
        assert demo["vertices"] >= 10**7
        assert f"{demo['vertices']:,} vertices and {demo['edges']:,} edges" in service.output
        pasted = shlex.split(re.search(r"^curl .*", service.output, re.MULTILINE)[0])
        assert (pasted[1], json.loads(pasted[-1])) == (f"{service.url}/jobs", demo["job"])

        elsewhere = json.loads(re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{service.port}", pasted[-1]))
        assert "GRAPHGAUGE_ALLOW_HOSTS" in service.http.post("/jobs", json=elsewhere).json()["detail"]

        job_id = service.submit(demo["job"] | {"seed": 1})["id"]
        service.wait(job_id, lambda job: job["status"] == "running" and job["progress"]["requests"] > 100)
        children = service.children()
        assert service.stop(signal.SIGINT) == 0
        assert all(map(gone, children))
        service.port = free_port()
        result = service.start().wait(job_id)["result"]
        assert result["verdict"] == "converged"
        assert result["vertices"]["estimate"] == pytest.approx(demo["vertices"], rel=0.2)
        assert result["edges"]["estimate"] == pytest.approx(demo["edges"], rel=0.2)


def test_with_a_redis_url_it_starts_no_redis_and_rides_out_an_outage(tmp_path):
    with (
        RedisServer(tmp_path / "redis", durable=True) as redis,
        Service(tmp_path, workers=0, redis_url=redis.url) as service,
    ):
        job = service.submit(SMALL)
        assert not service.children()
        redis.kill()
        for reply in (service.http.get("/healthz"), service.http.get("/jobs"), service.http.post("/jobs", json=SMALL)):
            assert (reply.status_code, reply.headers["retry-after"]) == (503, "5")
            assert "Redis" in reply.json()["detail"]
        redis.start()
        assert service.wait(job["id"], lambda _: True) == job
