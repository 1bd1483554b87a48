import gc
import os
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Before numpy loads. OpenBLAS's idle threads spin, on the cores that other tests and their servers need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The test modules' graphs are millions of objects that stay, and every full collection would go through them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def repeatable_seeds(monkeypatch):
    """A run in this process that is given no seed draws the same ones each time that its test is run."""
    monkeypatch.setattr("graphgauge.schema.plan.secrets", SimpleNamespace(randbits=random.Random(0).getrandbits))


@pytest.fixture(scope="session")
def shared():
    """The folder of real networks beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "graphs").is_dir():
        pytest.skip("the real networks in ../shared are absent")
    return folder
