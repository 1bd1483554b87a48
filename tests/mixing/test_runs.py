"""Whole runs of `auto-mixing-time`."""

import json
import re

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array, diags_array

import graphgauge
from benchmarks.auto.networks import PartlyPrivate, communities, start_in_largest
from benchmarks.mixing.exact import mixing_times, slow_mixing_times
from benchmarks.mixing.networks import two_communities
from benchmarks.paper.exact import Spectrum
from graphgauge.evidence.walks import joined
from graphgauge.graphs import families
from graphgauge.graphs.graph import Graph
from graphgauge.methods.base import Goal
from graphgauge.methods.build import build_method
from graphgauge.methods.specs import AutoMixingTimeSpec
from graphgauge.schema.plan import Plan
from graphgauge.walks.known_graph import LocalGraph
from graphgauge.walks.visits import no_rows

METHOD = "auto-mixing-time"
SOCIAL = Graph.from_networkx(nx.powerlaw_cluster_graph(25_000, 4, 0.5, seed=1))
JOINED = two_communities(2_000, 20)


def covers(found, true):
    return found.low <= true <= found.high


def test_intervals_cover_the_exact_time_from_a_small_part_of_the_lists():
    starts = [start_in_largest(SOCIAL, seed) for seed in range(20)]
    results = [graphgauge.estimate(SOCIAL, start, METHOD, seed=seed) for seed, start in enumerate(starts)]
    pairs = list(zip((result.mixing_time for result in results), mixing_times(SOCIAL, starts), strict=True))
    assert {(result.verdict, result.stop_reason) for result in results} == {("converged", "precision")}
    # At 95%, four misses in twenty have a chance of under 2%.
    assert sum(covers(*pair) for pair in pairs) >= 17
    assert sum(abs(found.estimate / true - 1) <= 0.25 for found, true in pairs) >= 17
    assert np.mean([result.requests for result in results]) < SOCIAL.vertices / 4


def test_the_curve_falls_from_the_start_s_own_distance_to_delta():
    result = graphgauge.estimate(SOCIAL, 7000, {"name": METHOD, "delta": 0.8}, seed=1)
    (own,) = result.mixing_times
    assert (own.start, own.mixing_time) == ("7000", result.mixing_time)
    assert own.curve[0].distance.estimate == pytest.approx(
        2 * result.edges.estimate / len(SOCIAL.neighbors(7000)), 1e-3
    )
    assert own.curve[-1].distance.high <= 0.8 < own.curve[-2].distance.high
    assert "steps from the start 7000" in str(result).splitlines()[0]
    assert "at most 0.8" in result.methods_paragraph
    assert f"{result.requests:,} lists cannot rule that out" in result.methods_paragraph


def test_precision_is_a_quarter_unless_given():
    assert [Plan(method=METHOD, **given).precision for given in ({}, {"precision": 0.1}, {"precision": None})] == [
        0.25,
        0.1,
        None,
    ]
    assert Plan().precision == graphgauge.estimate(families.cycle(9)).record.precision == 0.1
    assert graphgauge.estimate(families.cycle(9), method=METHOD).record.precision == 0.25


@pytest.mark.slow
def test_a_finer_precision_is_reached():
    found = graphgauge.estimate(communities(30_000, 0.7, 2_000), 5, METHOD, 0.06, seed=1).mixing_time
    assert found.high - found.low <= 2 * 0.06 * found.estimate


def test_each_of_several_starts_gets_its_own_time():
    starts = [0, 19_999]
    result = graphgauge.estimate(SOCIAL, starts, METHOD, seed=1)
    hub, leaf = (own.mixing_time for own in result.mixing_times)
    assert [hub.estimate, leaf.estimate] == pytest.approx(mixing_times(SOCIAL, starts), rel=0.25)
    assert hub.high < leaf.low
    assert result.mixing_time == leaf
    assert "steps from 19999" in str(result)


@pytest.mark.parametrize("graph", [families.barbell(40, 5), families.cycle(300), families.hypercube(1)])
def test_a_small_network_gets_its_exact_time(graph):
    result = graphgauge.estimate(graph, 1, METHOD, seed=1)
    assert result.verdict == "exact"
    assert result.mixing_time == graphgauge.Interval.exactly(Spectrum(graph).mixing_time(1, 0.5))


@pytest.mark.parametrize("seed", range(3))
def test_a_second_community_behind_a_few_edges_is_found(seed):
    graph = two_communities(5_000, 10)
    result = graphgauge.estimate(graph, seed, METHOD, seed=seed)
    assert result.mixing_time == graphgauge.Interval.exactly(slow_mixing_times(graph, [seed], [40_000])[0])


def test_a_run_that_crosses_a_bridge_is_never_confident_and_one_that_does_not_states_what_it_assumes():
    side, crossed = 30_000, []
    graph = two_communities(side, 10, bridges=100)
    for seed in range(8):
        known = LocalGraph(graph, seed, open_book=True)
        known.enter([seed])
        method = build_method(AutoMixingTimeSpec(name=METHOD), known, Goal(seed=seed, precision=0.25))
        while not method.stopped and known.reads < 6_000:
            if len(wanted := method.advance()):
                known.enter(wanted)
        found = method.conclude(method.stopped or "cancelled")
        crossed.append(known.order.max() >= side)
        if crossed[-1]:
            assert found.verdict == "lower_bound"
        else:
            assumed = re.search(r"hangs by fewer than about ([\d,]+) edges", found.reasons[-1])
            assert 100 < int(assumed[1].replace(",", "")) < graph.edges / 100
    assert set(crossed) == {True, False}


@pytest.mark.parametrize("seed", range(4))
def test_a_second_community_is_found_though_some_lists_are_private(seed):
    private = np.random.default_rng(1).random(6_000) < 0.2
    private[:20] = False
    oracle = PartlyPrivate(two_communities(3_000, 10), private)
    result = graphgauge.estimate(oracle, seed, METHOD, max_requests=2_800, seed=seed)
    assert result.verdict == "lower_bound"


def test_no_start_has_an_upper_end_before_the_search_or_without_the_assumption():
    known = LocalGraph(SOCIAL, 0, 19_999)
    known.enter(known.starts)
    method = build_method(AutoMixingTimeSpec(name=METHOD), known, Goal(seed=1, precision=0.25))
    searched, calls = False, 0
    while not method.stopped:
        if len(wanted := method.advance()):
            known.enter(wanted)
        outlook, calls = method.outlook(), calls + 1
        searched |= outlook.stage.startswith("looking")
        assert searched or not (outlook.mixing_time and outlook.mixing_time.high)
        if method.stopped or (outlook.stage.startswith("following") and calls % 5 == 0):
            found = method.conclude("cancelled")
            bounded = any(own.mixing_time.high for own in found.mixing_times)
            assert bounded == (searched and "The interval assumes" in found.reasons[-1])
    assert bounded


def test_a_budget_that_ends_in_the_comb_says_what_the_comb_takes():
    result = graphgauge.estimate(families.random_regular(10_000, 10), 0, METHOD, max_requests=3_500, seed=1)
    assert result.verdict == "lower_bound"
    assert f"at least {result.vertices.estimate // 2:,} lists" in result.reasons[1]


@pytest.mark.parametrize("start", [2, [0, 2]])
def test_a_start_without_neighbors_is_refused(start):
    with pytest.raises(graphgauge.InputError, match="'2' has no neighbors"):
        graphgauge.estimate(nx.Graph({0: [1], 2: []}), start, METHOD)


def test_a_start_on_each_side_of_a_few_bridges_gives_a_lower_bound():
    result = graphgauge.estimate(two_communities(30_000, 10), [0, 30_000], METHOD, max_requests=5_000, seed=1)
    assert (result.verdict, result.mixing_time.high) == ("lower_bound", None)
    assert "no upper bound" in result.reasons[-1]


@pytest.mark.parametrize("budget", [1, 30, 400, 900, 1_400, 3_000])
@pytest.mark.parametrize("graph", [SOCIAL, JOINED], ids=["social", "joined"])
def test_a_budget_leaves_an_interval_or_a_true_lower_bound_with_its_reason(graph, budget):
    result = graphgauge.estimate(graph, 1234, METHOD, max_requests=budget, seed=1)
    found = result.mixing_time
    assert result.requests <= budget
    assert found.low <= mixing_times(graph, [1234])[0] <= (found.high or np.inf)
    assert (found.high is None) == (result.verdict == "lower_bound") == (found.estimate is None)
    assert result.reasons or result.verdict == "exact"


@pytest.mark.parametrize(("vertices", "verdict"), [(40_000, "converged"), (300, "exact")])
def test_with_private_lists_the_time_is_that_of_the_walk_that_stays_put(vertices, verdict):
    graph = families.random_regular(vertices, 12)
    private = np.random.default_rng(0).random(graph.vertices) < 0.3
    private[0] = False
    oracle = PartlyPrivate(graph, private)
    readable, law, true = oracle.readable, np.eye(1, graph.vertices)[0], 0
    moves = csr_array((np.full(len(readable.targets), 1 / 24), readable.targets, readable.offsets), (vertices,) * 2)
    matrix = moves + diags_array(1 - moves.sum(axis=1))
    while readable.component(0)[0] * law @ law - 1 > 0.5:
        law, true = matrix @ law, true + 1
    result = graphgauge.estimate(oracle, 0, METHOD, seed=1)
    assert result.verdict == verdict
    assert covers(result.mixing_time, true)
    assert "stays put" in result.reasons[0]


def test_many_one_way_edges_leave_no_bound():
    network = nx.gnm_random_graph(2_000, 20_000, seed=1, directed=True)
    result = graphgauge.estimate(lambda vertex: list(network[vertex]), 0, METHOD, seed=1)
    assert (result.verdict, result.mixing_time.low) == ("lower_bound", 1)
    assert "one-way" in result.reasons[0]


def test_a_few_one_way_edges_too_many_cost_no_more_than_the_size():
    def listed(vertex):
        return [other for other in SOCIAL.neighbors(vertex).tolist() if (3 * vertex + 7 * other) % 29]

    size, result = (graphgauge.estimate(listed, 77, method, seed=1) for method in ("auto", METHOD))
    assert (size.verdict, result.verdict, result.stop_reason) == ("converged", "lower_bound", "one_way")
    assert result.requests == size.requests


def test_a_function_a_file_and_a_trace_give_one_answer(tmp_path):
    direct = graphgauge.estimate(SOCIAL, 77, METHOD, seed=3)
    crawled = graphgauge.estimate(
        lambda name: [f"user{each}" for each in SOCIAL.neighbors(int(name[4:]))],
        "user77",
        METHOD,
        seed=3,
        trace=tmp_path / "trace",
    )
    again = graphgauge.recompute(tmp_path / "trace")
    assert direct.mixing_times[0].curve == crawled.mixing_times[0].curve == again.mixing_times[0].curve
    assert "user77" not in (tmp_path / "trace").read_text()


@pytest.mark.parametrize(
    ("graph", "precision"), [(SOCIAL, 0.25), (JOINED, 0.25), pytest.param(SOCIAL, 0.08, marks=pytest.mark.slow)]
)
def test_a_run_that_is_saved_and_loaded_all_along_ends_the_same(graph, precision):
    def begun(order):
        known = LocalGraph(graph, 9)
        known.enter(order[:1])
        method = build_method(AutoMixingTimeSpec(name=METHOD), known, Goal(seed=2, precision=precision))
        known.enter(order[1:])
        return method

    def finished(reload_every):
        method, walks, calls = begun([9]), [], 0
        while not method.stopped:
            wanted, calls = method.advance(), calls + 1
            if calls % reload_every == 0 and not method.stopped:
                walks += method.new_walks()
                state, method = json.loads(json.dumps(method.save()[0])), begun(method.known.order)
                method.load(state, no_rows(), joined(walks))
            elif len(wanted):
                method.known.enter(wanted)
        return method.conclude(method.stopped), method.known.order.tolist(), method.steps

    assert finished(7) == finished(10**9)
