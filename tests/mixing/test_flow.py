"""The parts against exact arithmetic."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.mixing.exact import mixing_times, slow_mixing_times
from benchmarks.mixing.networks import two_communities
from benchmarks.paper import exact
from graphgauge.graphs.graph import Graph
from graphgauge.methods.mixing.branches import keeping_apart
from graphgauge.methods.mixing.crossing import Band
from graphgauge.methods.mixing.flow import Flow
from graphgauge.methods.mixing.overlap import Overlaps, Windows
from graphgauge.methods.mixing.spectrum import Spectrum
from graphgauge.oracles.base import Listing
from graphgauge.walks.crawled import CrawledGraph
from graphgauge.walks.known_graph import LocalGraph


def begun(graph, read=(0,)):
    known = LocalGraph(graph, 0)
    known.enter(read)
    return known


def test_the_overlap_is_right_on_average_and_a_copy_s_own_square_is_not():
    graph, steps, runs = Graph.from_networkx(nx.powerlaw_cluster_graph(1500, 3, 0.5, seed=1)), 12, 150
    spectrum, found, squares = exact.Spectrum(graph), [], []
    for seed in range(runs):
        known = begun(graph)
        flow = Flow(known, 0, 1, np.random.default_rng(seed))
        windows = Windows(flow)
        for _ in range(steps):
            for batch in flow.step(100):
                known.enter(batch[~known.read[batch]])
            windows.note()
        found.append(windows.found.values[-1])
        squares.append(flow.mass[:, 0] ** 2 @ (1 / flow.region.degree))
    window = range(8, 13)
    true = np.mean([spectrum.distance(0, (i + j) / 2) + 1 for i in window for j in window]) / (2 * graph.edges)
    assert abs(np.mean(found) - true) < 4 * np.std(found) / runs**0.5 < 0.05 * true
    assert np.mean(squares) > 2 * true


def test_what_a_vertex_with_few_readable_neighbors_holds_is_the_same_in_every_copy():
    known = CrawledGraph("0", integer_ids=True)
    lists = {0: Listing(np.arange(1, 11)), 1: Listing(np.array([0, *range(11, 1_000)]))}
    for vertex in range(11):
        known.store(vertex, lists.get(vertex, Listing(unreadable="private")))
        known.enter([vertex])
    flow = Flow(known, 0, known.reads, np.random.default_rng(0))
    for _ in range(10):
        for batch in flow.step(1):
            for vertex in batch[~known.read[batch]].tolist():
                known.store(vertex, Listing(unreadable="private"))
                known.enter([vertex])
    assert flow.mass[0] == pytest.approx(0.95**10, rel=0.01)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(5, 60), st.floats(0, 1), st.integers(0, 99), st.floats(0.01, 0.99), st.floats(0, 1))
def test_the_lists_read_bound_the_time_from_below_and_give_it_once_all_are_read(size, rewired, seed, delta, share):
    network = nx.connected_watts_strogatz_graph(size, 4, rewired, seed=seed)
    graph, order = Graph.from_networkx(network), list(nx.bfs_tree(network, 0))
    true = exact.Spectrum(graph).mixing_time(0, delta)
    for reads in (max(1, int(share * size)), size):
        spectrum = Spectrum(begun(graph, order[:reads]), 0, delta)
        while not spectrum.settled:
            spectrum.advance()
        time = spectrum.found().mixing_time
        assert (time.low, time.high) == (true, true) if reads == size else time.low <= true and time.high is None


def test_the_benchmark_s_two_ways_to_the_exact_time_agree():
    graph, starts = two_communities(1100, 6, 100), [0, 5, 2000]
    times = mixing_times(graph, starts)
    assert slow_mixing_times(graph, starts, [1000, 1000, 5]) == [*times[:2], np.inf]
    assert times[0] == pytest.approx(exact.Spectrum(graph).mixing_time(0, 0.5))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(20, 60))
def test_the_lists_behind_a_bridge_are_the_branch_that_keeps_apart_and_its_links_are_counted_right(seed, behind):
    network = nx.disjoint_union(*(nx.random_regular_graph(8, 400, seed=seed + side) for side in (0, 1)))
    network.add_edge(0, 400)
    near, far = (list(nx.bfs_tree(network.subgraph(range(top, top + 400)), top)) for top in (0, 400))
    near, far = near[:150], far[:behind]
    branch = keeping_apart(begun(Graph.from_networkx(network), near + far), 1)[0]
    assert branch.lists == behind
    assert set(branch.unread.tolist()) == nx.node_boundary(network, far) - {0}

    read = network.edge_subgraph(network.edges(near + far))
    links = read.number_of_edges() - read.number_of_nodes() + 1
    share = 7 * behind + 1, 7 * (150 + behind) + 3
    assert branch.missing_links == pytest.approx(2 * share[0] / share[1] * (1 - share[0] / share[1]) * links)


def test_a_curve_that_lies_flat_and_then_drops_does_not_prove_a_late_crossing():
    steps = np.array([0.0, 20, 200, 400, 420])

    def low_end(distances):
        return Band(steps, *[np.array(distances)] * 3, slack=0).crossings(0.5)[0]

    assert low_end([900, 0.6, 0.6, 0.6, 0.2]) == pytest.approx(120)
    assert low_end([900, 3, 0.5, 0.2, 0.19]) == pytest.approx(200)


def test_a_pass_counts_by_its_effort_and_not_by_how_steady_it_looked():
    steady = Overlaps(steps=[1], values=[2], errors=[0.001], weight=1)
    pooled = Overlaps(steps=[1], values=[4], errors=[0.3]).pooled(steady, 1)
    assert (pooled.values, pooled.errors) == ([3], [pytest.approx(0.2, rel=1e-3)])
