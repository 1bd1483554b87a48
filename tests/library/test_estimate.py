import asyncio
import threading
from collections import Counter

import networkx as nx
import pytest

import graphgauge
from graphgauge import InputError, SourceError

KARATE = nx.karate_club_graph()
LARGE = nx.barabasi_albert_graph(20_000, 4, seed=1)


def sizes(result):
    return result.vertices, result.edges, result.steps


def assert_karate(result):
    assert result.verdict == "exact"
    assert dict(result.vertices) == {"estimate": 34, "low": 34, "high": 34, "guess": None}
    assert dict(result.edges) == {"estimate": 78, "low": 78, "high": 78, "guess": None}
    assert result.requests == 34


async def karate_later(vertex):
    await asyncio.sleep(0)
    return KARATE[vertex]


async def karate_one_by_one(vertex):
    for neighbor in KARATE[vertex]:
        yield neighbor


@pytest.mark.parametrize(
    "source",
    [KARATE, nx.to_scipy_sparse_array(KARATE), KARATE.neighbors, karate_later, karate_one_by_one],
    ids=["networkx", "matrix", "function", "async function", "async generator"],
)
def test_every_form_of_a_small_graph_comes_out_exact(source):
    assert_karate(graphgauge.estimate(source, 0))


def test_a_path_works_as_text_or_as_a_path_and_is_recorded_without_its_folder(tmp_path):
    path = tmp_path / "karate.txt"
    nx.write_edgelist(KARATE, path, data=False)
    assert_karate(graphgauge.estimate(str(path)))
    source = graphgauge.estimate(path).record.source
    assert source["name"] == "karate.txt"
    assert len(source["sha256"]) == 64


def test_a_function_gets_back_the_objects_that_it_listed():
    grid = nx.grid_2d_graph(4, 5)
    assert graphgauge.estimate(lambda cell: grid[cell], (0, 0)).vertices.estimate == 20


def test_it_works_inside_a_running_loop_and_has_an_async_twin():
    async def notebook():
        return graphgauge.estimate(karate_later, 0), await graphgauge.estimate_async(karate_later, 0)

    for result in asyncio.run(notebook()):
        assert_karate(result)


def test_a_disconnected_graph_starts_in_its_largest_component_and_says_so():
    graph = nx.disjoint_union(nx.path_graph(3), KARATE)
    assert "the largest component" in graphgauge.estimate(graph).population
    small = graphgauge.estimate(graph, 0)
    assert (small.vertices.estimate, "not the largest" in small.population) == (3, True)


def test_a_start_fenced_in_by_private_accounts_says_that_the_network_may_be_larger():
    path = nx.path_graph(100)
    result = graphgauge.estimate(lambda vertex: None if vertex == 3 else path[vertex], 0)
    assert (result.verdict, result.vertices.estimate, result.skipped.private) == ("exact", 3, 1)
    assert "may be much larger" in result.reasons[0]


def test_an_isolated_start_in_a_local_graph_is_counted_as_it_is():
    result = graphgauge.estimate(nx.empty_graph(3), 2)
    assert (result.verdict, result.vertices.estimate, result.edges.estimate) == ("exact", 1, 0)


def test_each_vertex_is_asked_for_once_and_the_budget_holds():
    asked = Counter()

    def neighbors(vertex):
        asked[vertex] += 1
        return LARGE[vertex]

    result = graphgauge.estimate(neighbors, 0, precision=None, max_requests=500, seed=1)
    assert (result.requests, result.stop_reason) == (500, "budget")
    assert (asked.total(), len(asked)) == (500, 500)
    assert result.vertices.low >= result.seen.vertices > 500


def test_latency_does_not_change_the_estimate():
    async def uneven(vertex):
        await asyncio.sleep(0.001 * (vertex % 3))
        return LARGE[vertex]

    options = {"start": 0, "max_requests": 300, "seed": 5}
    assert sizes(graphgauge.estimate(uneven, **options)) == sizes(graphgauge.estimate(LARGE.neighbors, **options))


def test_a_missing_seed_is_drawn_and_repeats_the_run():
    first = graphgauge.estimate(LARGE.neighbors, 0, max_requests=300)
    assert sizes(graphgauge.estimate(LARGE.neighbors, 0, max_requests=300, seed=first.seed)) == sizes(first)


def test_progress_is_reported_and_the_run_can_be_stopped_with_its_result():
    stop, seen = threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if progress.requests > 20:
            stop.set()

    async def slow(vertex):
        await asyncio.sleep(0.01)
        return LARGE[vertex]

    result = graphgauge.estimate(slow, 0, precision=None, progress=watch, stop=stop)
    assert result.stop_reason == "cancelled"
    assert 20 < seen[-1].requests <= result.requests < 20_000


def test_a_result_shows_as_text_in_a_notebook():
    result = graphgauge.estimate(nx.path_graph(["<b>bold</b>", "plain"]), "<b>bold</b>")
    assert "&lt;b&gt;bold" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert f"seed {result.seed}" in result.methods_paragraph


@pytest.mark.parametrize(
    ("arguments", "field", "words"),
    [
        ({"source": KARATE, "start": 99}, "start", "no vertex '99'"),
        ({"source": KARATE.neighbors}, "start", "needs a start"),
        ({"source": lambda _: None, "start": 1}, "start", "private"),
        ({"source": lambda _: [], "start": 1}, "start", "no neighbors"),
        ({"source": lambda _: "abc", "start": 1}, "source", "returned str"),
        ({"source": "https://example.org/{vertex}"}, "source", "taken for a path"),
        ({"source": 3}, "source", "Cannot walk"),
        ({"source": {"kind": "ftp"}}, "source", "one of: "),
        ({"source": {"kind": "generated", "family": "even", "vertices": 99, "x": 1}}, "source.x", "no such field"),
        ({"source": KARATE, "method": "edges"}, "method.steps", "required"),
        ({"source": KARATE, "precision": 10}, "precision", "less than 1"),
        ({"source": KARATE, "trace": "/no/such/folder/trace.json"}, "trace", "folder is missing"),
    ],
)
def test_a_bad_call_names_its_cause(arguments, field, words):
    with pytest.raises(InputError, match=words) as error:
        graphgauge.estimate(**arguments)
    assert error.value.field == field


def test_a_start_whose_neighbors_all_list_nothing_gives_no_count():
    with pytest.raises(SourceError, match="in-list"):
        graphgauge.estimate(nx.DiGraph([(0, 1), (0, 2)]).successors, 0)


FOLLOWS = {0: [1, 2], 1: [0, 2, 3], 2: [1], 3: [0]}


@pytest.mark.parametrize(
    "source",
    [
        FOLLOWS.__getitem__,
        graphgauge.CursorPages(lambda vertex, cursor: (FOLLOWS[vertex], None)),
        graphgauge.NumberedPages(lambda vertex, page: (FOLLOWS[vertex][2 * page :][:2], len(FOLLOWS[vertex])), 2),
    ],
    ids=["function", "cursor", "numbered"],
)
def test_of_a_function_s_out_lists_mutual_counts_only_the_pairs_that_follow_each_other(source):
    result = graphgauge.estimate(source, 0, direction="mutual")
    assert (result.verdict, result.vertices.estimate, result.edges.estimate) == ("exact", 3, 2)
    assert "mutual" in result.population


def test_a_direction_that_a_source_would_ignore_is_refused():
    with pytest.raises(InputError, match="sets its own direction"):
        graphgauge.estimate({"kind": "generated", "family": "even", "vertices": 1_000}, direction="mutual")
