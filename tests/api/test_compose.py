"""No Docker engine is needed: Compose resolves the file, and each service's own command runs as a process."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.api.isolation import isolated
from tests.support.missing import missing
from tests.support.redis_server import wait_for

ROOT = Path(__file__).parents[2]
TOKEN = "token-for-compose"


def compose_config(folder, **variables):
    command = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    if not shutil.which(command[0]) or subprocess.run([*command, "version"], capture_output=True).returncode:
        missing("Docker Compose")
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    # Another project folder, so that a developer's own .env stays out of it.
    arguments = ["--file", "docker-compose.yml", "--project-directory", folder, "config", "--format", "json"]
    return subprocess.run([*command, *arguments], cwd=ROOT, env=kept | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose_config(tmp_path_factory.mktemp("compose"), GRAPHGAUGE_TOKEN=TOKEN)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def dockerfile(instruction):
    """The argument of the instruction's last use."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    return re.findall(rf"^{instruction} (.*)", text, re.MULTILINE)[-1]


class Containers(ExitStack):
    """Processes that get a container's environment: its own variables and nothing else of ours."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.base = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "HOME": str(folder)}

    def run(self, command, environment):
        process = subprocess.Popen(command, env=self.base | environment, cwd=self.folder)
        self.callback(self._stop, process)

    def wait_healthy(self, check):
        kind, *words = check or ["CMD", *json.loads(dockerfile("HEALTHCHECK").partition(" CMD ")[2])]
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        wait_for(lambda: not subprocess.run(command, env=self.base, capture_output=True).returncode, 60, str(command))

    @staticmethod
    def _stop(process):
        process.terminate()
        try:
            assert process.wait(10) == 0, "Docker gives a container ten seconds after SIGTERM"
        finally:
            process.kill()


def finish(job):
    with httpx.Client(base_url="http://api:8000", headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120) as api:
        location = api.post("/jobs", json=job(api)).raise_for_status().headers["location"]
        api.get(f"{location}/events")
        return api.get(location).json(), api.get("/healthz").json()


def test_compose_will_not_start_without_a_token(tmp_path):
    done = compose_config(tmp_path)
    assert done.returncode
    assert "GRAPHGAUGE_TOKEN" in done.stderr


def test_ports_are_on_loopback_data_is_on_a_volume_and_workers_can_be_scaled(services):
    assert {
        name: [port["host_ip"] for port in each["ports"]] for name, each in services.items() if "ports" in each
    } == {"api": ["127.0.0.1"]}
    assert [(volume["type"], volume["target"]) for volume in services["redis"]["volumes"]] == [("volume", "/data")]
    assert not services["worker"].keys() & {"container_name", "ports"}
    assert int(dockerfile("USER")) != 0


@isolated("redis", "api", "demo")
def test_each_services_own_command_and_environment_make_a_working_whole(services, tmp_path):
    if not shutil.which("redis-server"):
        missing("redis-server")
    assert services.keys() == {"redis", "demo", "worker", "api"}
    with Containers(tmp_path) as containers:
        for name in ("redis", "demo", "worker", "api"):
            service = services[name]
            for _ in range(service.get("deploy", {}).get("replicas", 1)):
                containers.run(service["command"], service.get("environment", {}))
            if not (health := service.get("healthcheck", {})).get("disable"):
                containers.wait_healthy(health.get("test"))
        job, health = finish(lambda api: api.get("/demo").json()["job"] | {"precision": None, "max_requests": 1000})
        assert (job["status"], job["result"]["requests"], health["workers"]) == ("done", 1000, 2)
        assert any(job["id"].encode() in path.read_bytes() for path in tmp_path.rglob("*.aof"))


@isolated("api")
def test_the_images_default_command_is_a_whole_service(tmp_path):
    command = [str(tmp_path) if word == "/data" else word for word in json.loads(dockerfile("CMD"))]
    assert str(tmp_path) in command
    with Containers(tmp_path) as containers:
        containers.run(command, {"GRAPHGAUGE_TOKEN": TOKEN})
        containers.wait_healthy(None)
        job, _ = finish(lambda _: {"source": {"kind": "generated", "family": "even", "vertices": 1000}})
        assert job["status"] == "done"
