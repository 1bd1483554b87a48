import pytest

from graphgauge.files import read_graph


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as a file with no name of its own, as an upload is."""
    path = tmp_path_factory.mktemp("files") / "upload"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_graph(path, **options)

    return read


@pytest.fixture(scope="session")
def edges_of():
    """A graph's edges by name, as a set of sorted pairs."""

    def edges_of(graph):
        pairs = ((graph.name(v), graph.name(w)) for v in range(graph.vertices) for w in graph.neighbors(v))
        return {(v, w) for v, w in pairs if v < w}

    return edges_of
