import pytest

from graphgauge.crawl import ban_check, fetcher


@pytest.fixture
def no_backoff(monkeypatch):
    """Retries follow one another at once, so that a test can reach the last."""
    monkeypatch.setattr(fetcher, "FIRST_BACKOFF", 0.0)
    monkeypatch.setattr(ban_check, "PATIENCE", 0.0)
