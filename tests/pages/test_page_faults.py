"""Faults of numbered pages that no single page shows. Each must end in an interval that holds, or in the cause."""

import networkx as nx
import pytest

import graphgauge
from graphgauge import NumberedPages
from tests.support.paged_server import LoopbackServer, Reply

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


@pytest.mark.parametrize("depth", [310, 400])
def test_pages_that_are_empty_past_a_depth_too_great_for_audits_are_named(depth):
    def page(vertex, number):
        entries = LISTS[vertex]
        return entries[: depth * 4][number * 4 :][:4], len(entries)

    result = graphgauge.estimate(NumberedPages(page, 4), 50, precision=0.2, seed=1)
    assert result.verdict == "lower_bound"
    assert f"serves at most {depth * 4:,} entries" in result.reasons[0]


def test_lengths_that_are_all_too_high_are_no_limit_on_depth():
    graph = nx.compose(GRAPH.subgraph(range(3, 12_000)), nx.Graph((-1 - fan % 2, fan) for fan in range(4, 4_004)))
    lists = {vertex: list(graph[vertex]) for vertex in graph}
    result = measured(lambda vertex, number: (page_of(lists[vertex], number)[0], 2 * len(lists[vertex])))
    assert result.verdict != "lower_bound"
    assert result.edges.low <= graph.size() <= result.edges.high


def test_an_error_for_pages_past_a_depth_is_named_as_that_over_http():
    def answer(request):
        number = int(request.query["page"]) - 1
        ids, total = page_of(LISTS[int(request.path[1:])], number)
        return Reply({"ids": ids, "n": total}) if number < 100 else Reply({"message": "too deep"}, 422)

    with LoopbackServer(answer) as server:
        source = {"kind": "http", "url": server.url + "/{vertex}", "neighbors": "ids", "requests_per_second": 100_000}
        source["paging"] = {"kind": "page", "size": SIZE, "total": "n"}
        result = graphgauge.estimate(source, "50", max_requests=500, seed=1)
    assert (result.verdict, "refused later pages" in result.reasons[0]) == ("lower_bound", True)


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
