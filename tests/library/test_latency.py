"""Walkers that do not wait for each other, on a simulated clock."""

import math
import random

import networkx as nx
import pytest

from graphgauge import estimate_async
from graphgauge.methods.base import Goal
from graphgauge.schema.findings import Findings
from tests.support.misbehaving import Misbehaving
from tests.support.simulated_time import simulate
from tests.support.slow_pages import SlowPages

GRAPH = nx.barabasi_albert_graph(60_000, 4, seed=1)


def spend(budget, seed, **behaviour):
    source = Misbehaving(GRAPH, seed, rate=50, latency=0.3, jitter=0, **behaviour)
    result, seconds = simulate(estimate_async(source, 100, precision=None, max_requests=budget, seed=seed))
    assert 0.95 * budget < result.requests == source.served <= budget
    return seconds * budget / result.requests


def test_a_slow_source_is_asked_at_its_limit_and_a_few_stalls_cost_little():
    steady = spend(3_000, 0)
    assert 3_000 / steady >= 0.8 * 50
    assert sum(spend(3_000, seed, stalls=0.02) for seed in range(3)) / 3 <= 1.25 * steady


def test_lists_of_several_pages_use_most_of_the_limit_to_the_end_of_a_budget():
    assert 3_000 / spend(3_000, 0, page=50) >= 0.6 * 50


def test_walkers_branch_out_about_as_soon_where_every_list_takes_three_pages():
    graph = nx.random_regular_graph(6, 20_000, seed=1)
    work = estimate_async(SlowPages(graph.neighbors, page=2), 0, precision=None, max_requests=3_000, seed=1)
    result, seconds = simulate(work)
    assert result.requests / seconds >= 0.8 * 50


def test_what_is_fetched_ahead_leaves_the_first_long_list_the_budget_to_be_read():
    # One walker soon waits for the hub's 400 pages, while the other finds list after list of nine.
    graph = nx.gnm_random_graph(900, 40_000, seed=1)
    nx.add_star(graph, range(1_000, 5_000))
    graph.add_edge(0, 999)
    source = SlowPages(graph.neighbors, page=10)
    result, _ = simulate(estimate_async(source, [1_001, 999], precision=None, max_requests=1_500, seed=1))
    assert result.seen.vertices > 4_000


@pytest.mark.parametrize("seed", range(3))
def test_a_pilot_s_budget_goes_to_new_lists_and_not_to_controls(seed):
    source = Misbehaving(GRAPH, latency=0.3, page=1_000, private=set(range(200, 60_000, 4)))
    result, _ = simulate(estimate_async(source, 101, precision=None, max_requests=100, seed=seed))
    on_new_lists = 2 * result.seen.vertices + result.skipped.private  # a readable list ends on an empty page
    assert on_new_lists >= 100 - Goal(seed=seed, max_requests=100).reserve - 1


@pytest.mark.parametrize("options", [{"precision": 0.2}, {"precision": None, "max_requests": 700}], ids=str)
@pytest.mark.parametrize(
    "served", [{}, {"page": 20}, {"private": set(range(200, 60_000, 4))}], ids=lambda it: [*it, ""][0]
)
def test_the_same_seed_gives_the_same_estimate_under_any_latency(options, served):
    timings = [{"latency": 0.001}, {"latency": 0.3, "stalls": 0.05}, {"latency": 2}]
    results = [
        simulate(estimate_async(Misbehaving(GRAPH, seed, **timing, **served), 100, seed=5, **options))[0]
        for seed, timing in enumerate(timings)
    ]
    found = [result.model_dump(include={*Findings.model_fields, "steps", "seen", "skipped"}) for result in results]
    assert found[0] == found[1] == found[2]


def test_with_private_accounts_any_budget_ends_at_one_step_under_any_latency():
    graph, differing = nx.barabasi_albert_graph(1_000, 4, seed=1), []
    for seed in range(40):
        chance = random.Random(seed)
        private = set(chance.sample(range(len(graph)), chance.choice([20, 100, 300, 500]))) - {101, *graph[101]}
        served = {"private": private, "page": chance.choice([None, None, 10, 50]), "rate": chance.choice([1, 10, 50])}
        options = {"precision": None, "max_requests": int(8 * 50 ** chance.random()), "seed": seed}
        results = [
            simulate(estimate_async(Misbehaving(graph, seed, **timing, **served), 101, **options))[0]
            for timing in ({"latency": 0.001}, {"latency": chance.choice([0.3, 2]), "stalls": 0.05})
        ]
        found = [result.model_dump(include={*Findings.model_fields, "steps", "seen", "skipped"}) for result in results]
        differing += [seed] * (found[0] != found[1])
    assert differing == []


@pytest.mark.parametrize("rate", [1, 1 / 60])
def test_a_limit_that_puts_a_wait_between_any_two_pages_costs_no_more_requests(rate):
    graph = nx.barabasi_albert_graph(60, 3, seed=1)
    source = Misbehaving(graph, rate=rate, latency=0.001, page=10, private={20, 30, 40})
    result, _ = simulate(estimate_async(source, 10, max_requests=1_000, seed=1))
    assert (result.verdict, result.vertices.estimate, result.edges.estimate) == ("exact", *source.truth(10))
    assert result.requests < 1.25 * sum(1 + math.ceil(degree / 10) for _, degree in graph.degree)
