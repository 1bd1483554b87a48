import networkx as nx
import pytest

from tests.support.paged_server import PagedServer
from tests.support.service import Service


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("open"), allow_hosts="127.0.0.1") as running:
        yield running


@pytest.fixture(scope="package")
def locked(tmp_path_factory):
    """An API with a token, small limits and no worker."""
    settings = {"token": "the-operators-token", "max_upload_mb": 1, "max_jobs": 3}
    with Service(tmp_path_factory.mktemp("locked"), workers=0, **settings) as running:
        yield running


@pytest.fixture(scope="package")
def graph():
    return nx.barabasi_albert_graph(20_000, 4, seed=1)


@pytest.fixture
def remote(graph):
    with PagedServer(graph) as server:
        yield server
