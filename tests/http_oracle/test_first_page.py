"""Pages that are counted from 0 where the source counts from 1, and the reverse."""

import pytest

from graphgauge import GaugeError
from graphgauge.oracles.http.first_page import TRIES
from tests.http_oracle.helpers import UNPACED, check, crawl, exact, network, truth
from tests.support.paged_server import LoopbackServer, Reply

GRAPH, HUB, LEAF = network(300, hub=60), "0", "299"
DESCRIPTIONS = {"whole": {}, "with totals": {"total": "n"}, "jumping": {"total": "n", "size": 10}}


def serving(first, before_it="the first page", kind="page", hidden=()):
    def answer(request):
        vertex, place = int(request.path[1:]), int(request.query[kind]) - first
        if place < 0 and before_it != "the first page":
            return Reply({"ids": [], "n": GRAPH.degree(vertex)}, int(before_it) if before_it.isdigit() else 200)
        ids = [] if vertex in hidden else list(GRAPH[vertex])[max(place, 0) * (10 if kind == "page" else 1) :][:10]
        return Reply({"ids": ids, "n": GRAPH.degree(vertex)})

    return LoopbackServer(answer)


def source(server, **paging):
    return {"kind": "http", "url": server.url + "/{vertex}", "neighbors": "ids", "paging": paging, **UNPACED}


@pytest.mark.parametrize("start", [HUB, LEAF])
@pytest.mark.parametrize("description", DESCRIPTIONS)
@pytest.mark.parametrize(("first", "before_it"), [(0, None), (1, "the first page"), (1, "nothing"), (1, "404")])
def test_a_wrong_first_page_is_named(first, before_it, description, start):
    with serving(first, before_it) as server, pytest.raises(GaugeError, match=f"`paging.first` to {first}") as caught:
        crawl(source(server, kind="page", first=1 - first, **DESCRIPTIONS[description]), start)
    assert caught.value.field == "source.paging.first"
    assert server.requests < 300


@pytest.mark.parametrize("description", ["with totals", "jumping"])
def test_a_first_offset_that_skips_an_entry_is_named(description):
    with serving(0, kind="offset") as server, pytest.raises(GaugeError, match=r"`paging\.first` to 0"):
        crawl(source(server, kind="offset", first=1, **DESCRIPTIONS[description]), LEAF)


def test_a_check_names_it_too():
    with serving(0) as server:
        assert check(source(server, kind="page"), LEAF).problems[0].field == "source.paging.first"


@pytest.mark.parametrize("description", DESCRIPTIONS)
@pytest.mark.parametrize(("first", "before_it"), [(0, None), (1, "the first page"), (1, "404")])
def test_many_hidden_lists_are_not_taken_for_it(first, before_it, description):
    hidden = {vertex for vertex in GRAPH if vertex % 3}
    with serving(first, before_it, hidden=hidden) as server:
        result = crawl(source(server, kind="page", first=first, **DESCRIPTIONS[description]), HUB)
    assert exact(result) == truth(GRAPH, 0, without=hidden)


def test_a_source_that_fails_on_the_other_number_is_asked_for_it_once_a_list():
    hidden = {vertex for vertex in GRAPH if vertex % 3}
    with serving(1, "500", hidden=hidden) as server:
        result = crawl(source(server, kind="page", total="n"), HUB)
    tried = [request.path for request in server.log if request.query["page"] == "0"]
    assert 0 < len(tried) <= TRIES
    assert exact(result) == truth(GRAPH, 0, without=hidden)
