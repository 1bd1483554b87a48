"""Through the real driver, on a simulated clock."""

import random
import time
from dataclasses import replace
from functools import cache, partial
from itertools import count

import networkx as nx
import pytest

from graphgauge import CredentialError, GaugeError, NumberedPages, SourceError, estimate_async
from graphgauge.oracles.base import Access, FreeOracle, Listing, Throttled
from tests.support.misbehaving import BANS, Misbehaving
from tests.support.simulated_time import simulate

FOR_EVER = 10**9


@cache
def network(size, seed=0):
    return nx.powerlaw_cluster_graph(size, 4, 0.3, seed=seed)


def some(graph, share, seed):
    """Never the start, 0."""
    return set(random.Random(seed).sample(range(1, len(graph)), int(share * len(graph))))


def measure(source, start=0, seed=1, **options):
    return simulate(estimate_async(source, start, seed=seed, **options))[0]


def holds(result, truth):
    found = (result.vertices, result.edges)
    return [each.low <= true <= (each.high or true) for each, true in zip(found, truth, strict=True)]


def mixture(seed):
    chance = random.Random(seed)
    graph = network(chance.choice([*[40] * 6, *[120] * 4, 300, 5_000]), seed % 3)

    def sometimes(odds, value):
        return value if chance.random() < odds else type(value)()

    bans, begins = [], 2
    for _ in range(chance.choice([0, 1, 1, 2, 3])):
        begins += chance.randrange(min(len(graph), 600))
        bans.append((chance.choice(BANS), begins, begins := begins + chance.choice([10, 20, 50, 150])))
    page = sometimes(0.3, chance.choice([10, 50]))
    return Misbehaving(
        graph,
        seed,
        rate=chance.choice([1, 10, 50]),
        stalls=sometimes(0.3, 0.02),
        page=page or None,
        private=sometimes(0.4, some(graph, chance.choice([0.02, 0.1, 0.3]), seed)),
        broken=sometimes(0.3, {chance.randrange(10, len(graph)) for _ in range(3)}),
        flaky=sometimes(0.3, chance.choice([0.02, 0.2])),
        throttling=sometimes(0.2, 0.02),
        cap=sometimes(0.15, 60) or None,
        hidden=sometimes(0.15, 0.1),
        shuffling=sometimes(0.3, 2.0) if page else 0,
        bans=[(kind, begins + 20 * bool(page), ends + 20 * bool(page)) for kind, begins, ends in bans],
    )


def to_the_end(source, folder, seed):
    """As a user would: run it again after a stop, at once and then after the ban."""
    for attempt in range(20):
        try:
            return measure(source, seed=seed, cache=folder, precision=0.2)
        except GaugeError:
            if attempt % 2:
                source.served = max(
                    [source.served, *(ends for _, begins, ends in source.bans if begins < source.served)]
                )
    raise AssertionError("it never finished")


@pytest.mark.parametrize("batch", range(5))
def test_no_mixture_of_faults_gives_a_wrong_exact_count_and_intervals_hold(tmp_path, batch):
    wrong, intervals = [], []
    for seed in range(100 * batch, 100 * (batch + 1)):
        source = mixture(seed)
        result = to_the_end(source, tmp_path / str(seed), seed)
        held = holds(result, source.truth(0))
        counted = result.stop_reason == "exhausted" and not result.skipped.one_way_edges
        if counted and result.verdict != "lower_bound":
            wrong += [seed] * ((result.vertices.estimate, result.edges.estimate) != source.truth(0))
        elif result.verdict in ("converged", "imprecise"):
            intervals += held
        elif not all(held):
            wrong.append(seed)
    assert wrong == []
    assert sum(intervals) >= 0.9 * len(intervals) > 20


@pytest.mark.parametrize(("kind", "rate"), [*zip(BANS, [1, 1000, 50, 50, 1000], strict=True), ("private", 50)])
def test_a_ban_stops_the_run_with_its_cause_at_little_cost_and_it_goes_on_afterwards(tmp_path, kind, rate):
    graph = network(5_000)
    source = Misbehaving(graph, rate=rate, latency=0.3, private=some(graph, 0.1, 1), bans=[(kind, 200, FOR_EVER)])
    with pytest.raises(CredentialError if kind == "token" else SourceError, match=r"banned|502") as stop:
        measure(source, cache=tmp_path, precision=0.15)
    assert source.wasted <= 200
    assert stop.value.result.stop_reason == "error"
    assert stop.value.result.verdict != "exact"

    source.bans, undisturbed = [], Misbehaving(graph, rate=rate, private=source.private)
    resumed, expected = measure(source, cache=tmp_path, precision=0.15), measure(undisturbed, precision=0.15)
    assert (resumed.vertices, resumed.edges, resumed.skipped) == (expected.vertices, expected.edges, expected.skipped)
    assert resumed.requests < expected.requests - 100


@pytest.mark.parametrize("kind", ["private", "missing", "empty"])
def test_a_brief_ban_is_found_within_a_small_budget_too(kind):
    graph = network(40)
    for seed in [*range(10), 38, 44]:  # with the last two, a late good reply parts the first refusal from the rest
        begins = 10 + 2 * (seed % 10)
        source = Misbehaving(graph, seed, private=some(graph, 0.1, seed), bans=[(kind, begins, begins + 6)])
        result = measure(source, seed=seed, max_requests=100)
        assert (result.verdict, result.vertices.estimate) == ("exact", source.truth(0)[0])


@pytest.mark.parametrize(("size", "rate"), [(1_000, 1), (5_000, 50)])
def test_on_a_sound_source_with_many_private_accounts_the_checks_add_under_three_percent(size, rate):
    graph, asked = network(size), []

    class Counted(Misbehaving):
        async def _serve(self, vertex, offset):
            asked.append(vertex)
            return await super()._serve(vertex, offset)

    result = measure(Counted(graph, rate=rate, private=some(graph, 0.3, 2)))
    assert result.skipped.private > 0.2 * result.requests
    assert len(asked) <= 1.03 * len(set(asked))


def test_a_vertex_that_always_fails_is_set_aside_and_named_within_a_minute():
    source = Misbehaving(network(120), broken={7})
    result, seconds = simulate(estimate_async(source, 0, seed=1))
    assert (result.vertices.estimate, result.edges.estimate) == source.truth(0)
    assert result.verdict != "exact"
    assert all(holds(result, (120, network(120).size())))
    assert (result.skipped.broken, result.skipped.broken_vertices) == (1, ["7"])
    assert "Set aside    7" in str(result)
    assert seconds < 60


@pytest.mark.parametrize(("seconds", "waited_out"), [(10, True), (30, True), (600, False)])
def test_an_outage_of_a_few_accounts_is_waited_out_or_leaves_no_exact_count(seconds, waited_out):
    class Recovering(Misbehaving):
        async def _serve(self, vertex, offset):
            self.broken = {50, 70, 90} if time.monotonic() < seconds else set()
            return await super()._serve(vertex, offset)

    result = measure(Recovering(network(120)))
    assert (result.verdict == "exact", result.skipped.broken) == (waited_out, 0 if waited_out else 3)
    assert all(holds(result, (120, network(120).size())))


def test_the_intervals_allow_for_hubs_that_always_fail():
    graph = network(5_000)
    hubs = set(sorted(graph, key=graph.degree)[-12:]) - {100}
    results = [measure(Misbehaving(graph, rate=4, broken=hubs), 100, seed) for seed in range(4)]
    assert all("kept failing" in result.reasons[-1] for result in results)
    assert all(result.edges.high > graph.size() for result in results)


def test_a_source_that_fails_for_many_vertices_stops_and_sets_none_of_the_rest_aside():
    graph = network(5_000)
    with pytest.raises(SourceError, match=r"too many vertices.*502") as stop:
        measure(Misbehaving(graph, broken=some(graph, 0.3, 1)))
    assert stop.value.result.requests < 1_500


@pytest.mark.parametrize("fault", [{"cap": 40}, {"hidden": 0.1}])
def test_an_edge_that_either_end_lists_is_counted(fault):
    sources = [Misbehaving(network(5_000), seed, rate=4, **fault) for seed in range(8)]
    results = [measure(source, seed=source.seed, precision=0.15) for source in sources]
    truth = sources[0].truth(0)
    assert all(result.verdict == "converged" and "one-way" in result.reasons[0] for result in results)
    assert sum(result.edges.estimate for result in results) / 8 == pytest.approx(truth[1], rel=0.04)
    assert sum(holds(result, truth)[1] for result in results) >= 7


@pytest.mark.parametrize(
    "graph",
    [
        nx.cycle_graph(50, nx.DiGraph),
        nx.gn_graph(200, seed=1).reverse(),
        nx.gnm_random_graph(20_000, 200_000, seed=1, directed=True),
    ],
    ids=["cycle", "tree", "large"],
)
def test_out_lists_alone_give_a_lower_bound_with_the_remedy_and_early(graph):
    result = measure(graph.successors)
    assert (result.verdict, result.vertices.estimate, result.edges.high) == ("lower_bound", None, None)
    assert "out-list and the in-list" in result.reasons[0]
    assert result.requests < 1_500


def test_a_tiny_budget_on_a_source_with_some_one_way_edges_gives_its_lower_bound():
    for seed in range(20):
        assert measure(Misbehaving(network(300), seed, hidden=0.3), seed=seed, max_requests=5).verdict == "lower_bound"


def test_a_method_of_the_paper_gives_no_interval_over_one_way_edges():
    result = measure(Misbehaving(network(300), hidden=0.1), method={"name": "edges", "steps": 3_000})
    assert (result.verdict, result.edges.estimate) == ("lower_bound", None)
    assert "one-way" in result.reasons[0]


@pytest.mark.parametrize("size", [300, 5_000], ids=["counted", "sampled"])
def test_the_degree_distribution_is_of_the_population_that_the_mean_degree_is_of(size):
    graph = network(size)
    private = some(graph, 0.4, 3)
    result = measure(Misbehaving(graph, rate=1, private=private))
    readable = graph.subgraph(graph.nodes - private)
    degrees = [degree for _, degree in readable.degree(nx.node_connected_component(readable, 0))]
    assert (result.verdict == "exact") == (size == 300)
    for each in result.degree_distribution:
        share = sum(each.low <= degree <= each.high for degree in degrees) / len(degrees)
        assert each.share == pytest.approx(share, abs=1e-9 if size == 300 else 0.05)


@pytest.mark.parametrize("share", [0.05, 0.2])
def test_refusals_at_random_never_make_an_exact_count_wrong(share):
    results = [measure(Misbehaving(network(120), seed, wavering=share), seed=seed) for seed in range(10)]
    assert {result.vertices.estimate for result in results if result.verdict == "exact"} == {120}
    assert all("at random" in result.reasons[0] for result in results if result.verdict != "exact")


def test_once_a_refusal_was_taken_back_none_is_believed_at_once_however_rare_they_are():
    graph, asked = network(300), []
    private = set(range(5, 300, 7)) - {*graph[0]}  # so the first refusal is a false one

    def neighbors(vertex):
        asked.append(vertex)
        by_chance = asked.count(vertex) == 1 and len(set(asked)) in (2, 250, 265, 280)
        return None if by_chance or vertex in private else graph[vertex]

    result = measure(neighbors, precision=None)
    assert (result.verdict, result.vertices.estimate) == ("exact", Misbehaving(graph, private=private).truth(0)[0])


def test_a_control_whose_account_has_closed_is_not_asked_for_ever():
    asked = []

    def neighbors(vertex):
        asked.append(vertex)
        # The last readable account closes once it is read, and leads only to a private one.
        return None if vertex == 5 or (vertex == 4 and asked.count(4) > 1) else nx.path_graph(6)[vertex]

    result = measure(neighbors, max_requests=200)
    assert (result.verdict, result.vertices.estimate, result.requests < 20) == ("exact", 5, True)


def test_a_ban_behind_a_cache_gives_only_a_lower_bound():
    graph, answered = network(5_000), set()

    def neighbors(vertex):
        if len(answered) < 100:
            answered.add(vertex)
        return graph[vertex] if vertex in answered else None

    result = measure(neighbors)
    assert (result.verdict, "in a row" in result.reasons[0]) == ("lower_bound", True)


def test_a_ban_that_empties_pages_and_still_states_their_lengths_is_a_ban():
    graph, served = network(300), count()

    def page(vertex, number):
        return [] if next(served) > 100 else list(graph[vertex])[10 * number :][:10], graph.degree(vertex)

    with pytest.raises(SourceError, match="come back empty"):
        measure(NumberedPages(page, 10))


def test_what_a_ban_answered_for_one_half_of_a_list_is_asked_for_again(tmp_path):
    class TwoSided(Misbehaving):
        async def neighbors(self, vertex, meter):
            sides = [await meter.request(partial(self._serve, int(vertex), 0)) for _ in range(2)]
            return Listing(sides[0][::2] + sides[1][1::2], ends_empty=not all(sides))

    for seed in range(5):
        source = TwoSided(network(120), seed, bans=[("empty", 100, FOR_EVER)])
        with pytest.raises(SourceError):
            measure(source, cache=tmp_path / str(seed))
        source.bans = []
        result = measure(source, cache=tmp_path / str(seed))
        assert (result.verdict, result.edges.estimate) == ("exact", network(120).size())


def test_a_list_that_is_capped_below_its_stated_length_gives_no_exact_count():
    graph = nx.compose(network(120), nx.star_graph([1, *range(1_000, 1_400)]))

    class Capped(Misbehaving):
        async def neighbors(self, vertex, meter):
            return replace(await super().neighbors(vertex, meter), total=graph.degree(int(vertex)))

    result = measure(Capped(graph, cap=100))
    assert (result.verdict, "at most 100 entries" in result.reasons[0]) == ("lower_bound", True)


def test_one_vertex_that_is_always_throttled_is_set_aside():
    class Throttling(Misbehaving):
        async def _serve(self, vertex, offset):
            if vertex == 7:
                raise Throttled("the source answered 503", 5)
            return await super()._serve(vertex, offset)

    result, seconds = simulate(estimate_async(Throttling(network(120)), 0, seed=1))
    assert (result.skipped.broken_vertices, seconds < 120) == (["7"], True)


def test_from_out_lists_those_who_follow_no_one_back_are_not_counted_as_mutual():
    chance, links = random.Random(1), nx.DiGraph(network(5_000))
    pairs = [(one, chance.randrange(9_000)) for one in range(9_000) for _ in range(3)]
    links.add_edges_from((one, other) for one, other in pairs if one != other and not links.has_edge(other, one))

    class OutLists(FreeOracle):
        access = Access(mutual_only=True)

        def listing(self, vertex):
            return Listing([str(other) for other in links[int(vertex)]])

    results = [measure(OutLists(), seed=seed, precision=0.15) for seed in range(8)]
    assert sum(result.vertices.estimate for result in results) / 8 == pytest.approx(5_000, rel=0.07)


def test_a_lapse_of_one_empty_reply_in_the_middle_of_a_long_list_is_found():
    graph = nx.compose(network(40), nx.star_graph([39, *range(100, 200)]))

    class Lapsing(Misbehaving):
        lapsed = False

        async def _serve(self, vertex, offset):
            if (vertex, offset) == (39, 50) and not self.lapsed:
                self.lapsed = True
                return []
            return await super()._serve(vertex, offset)

    assert measure(Lapsing(graph, page=10)).vertices.estimate == len(graph)
