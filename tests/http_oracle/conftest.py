import pytest

from graphgauge import fetch


@pytest.fixture
def no_backoff(monkeypatch):
    """Retries follow one another at once, so that a test can reach the last."""
    monkeypatch.setattr(fetch, "FIRST_BACKOFF", 0.0)
