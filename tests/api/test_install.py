"""The package as users get it, used far from the checkout."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.missing import missing
from tests.support.service import Service, environment

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run("uv", "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_serves_and_estimates_on_a_machine_with_nothing_else(tmp_path, origin):
    if not (shutil.which("uv") and shutil.which("git")):
        missing("uv and git")
    programs = tmp_path / "venv" / "bin"
    run("uv", "venv", programs.parent)
    package = wheel(tmp_path) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    run("uv", "pip", "install", "--python", programs / "python", package, cwd=tmp_path)
    bare = {"PATH": str(programs), "PYTHONPATH": ""}  # so no Redis but the packaged one

    (ring := tmp_path / "ring.txt").write_text("".join(f"{vertex} {(vertex + 1) % 50}\n" for vertex in range(50)))
    printed = run(programs / "graphgauge", "estimate", ring, "--json", cwd=tmp_path, env=environment() | bare)
    assert json.loads(printed)["vertices"]["estimate"] == 50

    with Service(tmp_path, command=[programs / "graphgauge"], env=bare) as service:
        for path in ("/", "/static/main.js", "/docs", "/docs/static/explorer.js", "/docs/static/swagger-ui.css"):
            assert service.http.get(path).status_code == 200
        graph = service.http.post("/graphs", content=ring.read_bytes() * 1000).json()
        job = service.wait(service.submit({"source": {"kind": "graph", "id": graph["id"]}})["id"])
        assert job["result"]["vertices"]["estimate"] == 50
        assert service.stop() == 0
