"""Heavy libraries load only when they are needed, and the package's lazy names behave like any others."""

import pydoc
import subprocess
import sys

import graphgauge


def loaded_by(code):
    probe = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    done = subprocess.run(probe, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_listing_patching_and_the_client_load_no_numpy():
    code = """
import graphgauge
from unittest import mock

assert set(graphgauge.__all__) <= set(dir(graphgauge))
with mock.patch("graphgauge.Client") as stand_in:
    assert graphgauge.Client is stand_in
assert graphgauge.Client.__module__ == "graphgauge.client"
"""
    assert not loaded_by(code) & {"numpy", "scipy", "numba"}


def test_a_crawl_loads_no_compiler_and_no_scipy_before_it_runs():
    code = """
import sys
from graphgauge import estimate

assert "scipy" not in sys.modules
assert estimate(lambda vertex: [(int(vertex) + step) % 50 for step in (-7, -1, 1, 7)], 0, seed=1).vertices
"""
    assert "numba" not in loaded_by(code)


def test_a_star_import_and_help_give_every_public_name():
    names = {}
    exec("from graphgauge import *", names)
    manual = pydoc.render_doc(graphgauge, renderer=pydoc.plaintext)
    for name in graphgauge.__all__:
        assert names[name].__name__ == name
        assert f"{name}(" in manual
