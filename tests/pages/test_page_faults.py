"""Faults of numbered pages that no single page shows. Each must end in an interval that holds, or in the cause."""

import networkx as nx
import pytest

import graphgauge
from graphgauge import NumberedPages

SIZE, HUBS = 10, range(3)
GRAPH = nx.barabasi_albert_graph(12_000, 3, seed=1)
GRAPH.add_edges_from((fan % 3, fan) for fan in range(3, 15_000, 2))
LISTS = {vertex: sorted(GRAPH[vertex], reverse=True) for vertex in GRAPH}


def measured(page):
    return graphgauge.estimate(NumberedPages(page, SIZE), 50, precision=0.2, seed=1)


def page_of(entries, number):
    return entries[number * SIZE : (number + 1) * SIZE], len(entries)


def twice(vertex):
    return LISTS[vertex] + [other for other in LISTS[vertex] if (other + vertex) % 4 == 0]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (lambda vertex, number: page_of(LISTS[vertex], number) if number < 100 else None, "refused later pages"),
        (lambda vertex, number: page_of(LISTS[vertex][:1_000], number), "cap its lists at 1,000"),
        (lambda vertex, number: page_of(twice(vertex), number), "the same entry on two pages"),
    ],
)
def test_a_fault_that_cannot_be_allowed_for_is_named(page, cause):
    result = measured(page)
    assert result.verdict == "lower_bound"
    assert cause in result.reasons[0]


@pytest.mark.parametrize("stated", [lambda length: min(999, length), lambda length: length // (1 + (length > 1_000))])
def test_lengths_that_are_too_low_for_hubs_alone_are_searched_for(stated):
    result = measured(lambda vertex, number: (page_of(LISTS[vertex], number)[0], stated(len(LISTS[vertex]))))
    assert result.verdict == "converged"
    assert result.edges.low <= GRAPH.size() <= result.edges.high


def test_a_list_whose_first_page_is_filtered_out_is_not_hidden():
    result = measured(
        lambda vertex, number: (
            page_of([None] * SIZE * (vertex in HUBS) + LISTS[vertex], number)
            if number or vertex not in HUBS
            else ([], SIZE + len(LISTS[vertex]))
        )
    )
    assert not result.skipped.hidden
    assert result.edges.low <= GRAPH.size() <= result.edges.high


@pytest.mark.parametrize("hubs", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_hubs_with_their_leaves_are_not_taken_for_the_network_that_they_hang_on(hubs, seed):
    graph = GRAPH.copy()
    graph.add_edges_from((-hub, leaf) for hub in range(1, hubs + 1) for leaf in [5_000, *range(20_000, 26_000)])
    lists = {vertex: list(graph[vertex]) for vertex in graph}
    source = NumberedPages(lambda vertex, number: page_of(lists[vertex], number), SIZE)
    result = graphgauge.estimate(source, 20_000, max_requests=700, seed=seed)
    assert result.verdict == "lower_bound"
