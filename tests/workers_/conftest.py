from contextlib import ExitStack

import pytest

from tests.support.paged_server import PagedServer
from tests.support.processes import Service
from tests.support.redis_server import RedisServer
from tests.workers_.networks import random_graph


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def redis(tmp_path, stack):
    return stack.enter_context(RedisServer(tmp_path / "redis"))


@pytest.fixture
def service(redis, stack):
    """With no worker yet."""
    return stack.enter_context(Service(redis.url, lease_seconds=2))


@pytest.fixture(scope="session")
def graph():
    return random_graph(20_000)


@pytest.fixture
def server(graph, stack):
    return stack.enter_context(PagedServer(graph))
