"""Sources that serve a list only so deep, and then refuse it."""

import networkx as nx
import pytest

from graphgauge import CursorPages, InputError, NumberedPages, estimate, recompute

LARGE = nx.barabasi_albert_graph(8_000, 4, seed=1)
SMALL = nx.compose(nx.cycle_graph(40), nx.star_graph([40, *range(30), *range(41, 141)]))


def by_cursor(graph, depth, stated=None):
    def page(vertex, cursor):
        entries, first = list(graph[vertex]), cursor or 0
        return (
            None
            if first >= depth
            else (entries[first : first + 10], (first + 10 < len(entries) or None) and first + 10)
        )

    return CursorPages(page, stated and (lambda vertices: [stated(vertex) for vertex in vertices]), 25)


def by_number(graph, refused):
    def page(vertex, number):
        entries = list(graph[vertex])
        return None if refused(number, entries) else (entries[10 * number :][:10], len(entries))

    return NumberedPages(page, 10)


@pytest.mark.parametrize("stated", [None, LARGE.degree, lambda vertex: min(LARGE.degree(vertex), 40)])
def test_many_hubs_past_the_depth_give_a_lower_bound_and_are_not_private(stated):
    result = estimate(by_cursor(LARGE, 40, stated), 7_000, precision=0.2, seed=1)
    assert (result.verdict, result.skipped.private, result.edges.high) == ("lower_bound", 0, None)
    assert "part-way, after 40 entries" in result.reasons[0]
    assert bool(result.skipped.behind_cut) == (stated is LARGE.degree)


def test_a_few_hubs_of_stated_length_go_into_the_upper_ends(tmp_path):
    graph = nx.compose(nx.random_regular_graph(8, 8_000, seed=1), nx.star_graph([8_000, *range(500)]))
    result = estimate(by_cursor(graph, 100, graph.degree), 7_000, seed=1, trace=tmp_path / "trace")
    assert (result.skipped.too_long, result.skipped.behind_cut.edges) == (1, 500)
    assert result.edges.low <= graph.size() <= result.edges.high
    assert "part-way" in result.reasons[-1]
    assert recompute(tmp_path / "trace").edges == result.edges


@pytest.mark.parametrize("method", ["auto", "auto-mixing-time"])
@pytest.mark.parametrize(
    "source",
    [by_cursor(SMALL, 50, SMALL.degree), by_number(SMALL, lambda number, _: number >= 5)],
    ids=["cursor", "numbered"],
)
def test_a_count_without_such_a_hub_is_a_lower_bound_that_says_what_it_lacks(source, method):
    result = estimate(source, 0, method=method, seed=1)
    assert (result.verdict, result.skipped.private, result.skipped.too_long) == ("lower_bound", 0, 1)
    assert result.skipped.behind_cut.edges == 130


@pytest.mark.parametrize("method", ["auto", "auto-mixing-time"])
def test_a_refused_page_past_the_stated_end_costs_no_vertex(method):
    result = estimate(by_number(SMALL, lambda number, entries: 10 * number >= len(entries)), 0, method=method, seed=1)
    assert (result.skipped.vertices, result.edges.estimate) == (0, SMALL.size())


def test_a_start_past_the_depth_is_named_as_too_long():
    with pytest.raises(InputError, match=r"too long.*past 50 entries"):
        estimate(by_cursor(SMALL, 50), 40)
