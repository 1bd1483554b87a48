"""The manual's examples run, and print what it shows."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.service import Service, environment

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    """The title and the text of each fenced block."""
    return re.findall(rf"^```{language} ?(\S*)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), demo=True) as service:
        yield service


@pytest.fixture
def here(service):
    """Moves an example's two addresses to the ports that the service got."""
    demo = service.http.get("/demo").json()["job"]["source"]["url"].split("/users")[0]
    ports = {"0": service.url, "1": demo}
    return lambda text: re.sub(r"http://127\.0\.0\.1:800([01])", lambda found: ports[found[1]], text)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_print_what_the_page_shows(page, service, here, tmp_path):
    for name, text in blocks(page, "json"):
        (tmp_path / name).write_text(here(text))
    env = environment(server=service.url, cache_dir=tmp_path)
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    examples = [each for _, text in blocks(page, "console") for each in re.split(r"(?m)^\$ ", here(text))[1:]]
    assert examples
    job = None
    for example in examples:
        command, *shown = example.removeprefix("uv run ").splitlines()
        if command == "graphgauge serve --demo":
            printed = re.sub(r"with \d+ workers?", "with 2 workers", service.output)
        else:
            done = subprocess.run(
                command.replace("JOB", str(job)), shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            printed = done.stdout
            job = next(iter(re.findall(r"^Job (\w+)", done.stderr)), job)
        assert [line for line in shown if line != "…" and line not in printed.splitlines()] == [], printed


def test_the_python_examples_run(here, capsys):
    names = {}
    for _, code in blocks("docs/python.md", "python"):
        exec(here(code), names)
    assert capsys.readouterr().out.count("converged") >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
