import networkx as nx
import pytest

from graphgauge.errors import InputError
from graphgauge.oracles.on_demand import OnDemandNetwork


@pytest.mark.parametrize("heavy_tailed", [False, True])
def test_the_stated_size_is_the_size_of_one_simple_connected_graph(heavy_tailed):
    network = OnDemandNetwork(60_000, 4, heavy_tailed=heavy_tailed)
    lists = {vertex: network.listing(str(vertex)).neighbors.tolist() for vertex in range(60_000)}
    graph = nx.Graph(lists)
    assert (len(graph), graph.size()) == (network.vertices, network.edges)
    assert sum(map(len, lists.values())) == 2 * network.edges
    assert nx.is_connected(graph)
    assert nx.number_of_selfloops(graph) == 0
    assert (max(map(len, lists.values())) > 200) == heavy_tailed


def test_a_trillion_vertices_list_each_edge_from_both_ends():
    network = OnDemandNetwork(10**12, 10, heavy_tailed=True)
    last = 10**12 - 1
    assert all(last in network.listing(str(each)).neighbors for each in network.listing(str(last)).neighbors)


def test_a_size_with_no_usable_divisor_is_refused():
    with pytest.raises(InputError, match="rounder"):
        OnDemandNetwork(1_000_003, 10, heavy_tailed=False)
