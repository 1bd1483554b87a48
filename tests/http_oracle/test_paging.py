import json
from urllib.parse import unquote

import jmespath
import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from graphgauge import InputError, SourceError
from graphgauge.oracles.http.paths import Column
from tests.http_oracle.helpers import UNPACED, crawl, exact, follows, listing, network, truth
from tests.support.paged_server import LoopbackServer, PagedServer, Reply

CURSOR = {"kind": "cursor", "param": "at", "next": "next"}


def source_at(server, path="/{vertex}", **fields):
    return {"kind": "http", "url": server.url + path, "neighbors": "items", **UNPACED, **fields}


def styled(items, size, style, query):
    """One page of the items, as an API of this style would give it."""
    at = int(query.get("at", 0))
    first = {"page": at - 1, "page-0": at, "page-404": at - 1, "page-total": at - 1}.get(style)
    first = at if first is None else first * size
    page, end = items[first : first + size], first + size
    more = end < len(items)
    if style == "page-404" and first and not page:
        return Reply({"detail": "Invalid page."}, 404)
    extra = {
        "cursor": {"next": str(end) if more else None},
        "cursor-absent": {"next": end} if more else {},
        "cursor-zero": {"next": end if more else 0},
        "cursor-more": {"next": str(end), "go": more},
        "cursor-object": {"next": {"at": end, "other": "a&b"}} if more else {},
        "link-in-body": {"next": f"?at={end}" if more else None},
        "page-total": {"n": len(items)},
        "offset-flag": {"has_more": more},
    }
    links = f'<?at=0>; title="a, <b>"; rel=first, <?at={end}>; REL="next last"'
    return Reply({"items": page} | extra.get(style, {}), headers={"Link": links} if style == "link" and more else {})


STYLES = {
    "cursor": CURSOR,
    "cursor-absent": CURSOR,
    "cursor-zero": CURSOR,
    "cursor-more": CURSOR | {"more": "go"},
    "cursor-object": CURSOR | {"param": "*"},
    "link": {"kind": "link"},
    "link-in-body": {"kind": "link", "next": "next"},
    "page": {"kind": "page", "param": "at"},
    "page-0": {"kind": "page", "param": "at", "first": 0},
    "page-404": {"kind": "page", "param": "at"},
    "page-total": {"kind": "page", "param": "at", "total": "n"},
    "offset": {"kind": "offset", "param": "at"},
    "offset-flag": {"kind": "offset", "param": "at"},
}
ONE_PAST_THE_END = {"page", "page-0", "page-404", "offset"}


@pytest.fixture(scope="module")
def server():
    with LoopbackServer(None) as running:
        yield running


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("length", "size"), [(0, 3), (1, 1), (2, 3), (3, 3), (5, 1), (6, 3), (7, 3)])
def test_every_paging_style_gives_the_whole_list_for_the_fewest_requests(server, style, length, size):
    items = [f"v{number}" for number in range(length)]
    server.handler = lambda request: styled(items, size, style, request.query)
    found = listing(source_at(server, paging=STYLES[style]), proven="0")
    assert found.neighbors == items
    assert found.pages == max(1, -(-length // size) + (style in ONE_PAST_THE_END))


@given(st.lists(st.text(min_size=1, max_size=8) | st.integers(-(10**30), 10**30), max_size=8, unique_by=str))
def test_any_id_is_read_exactly_and_sent_back_as_text(server, ids):
    server.handler = lambda request: Reply({"items": ids})
    vertex = str(ids[0]) if ids else ".."
    assert listing(source_at(server, "/a/{vertex}/b?v={vertex}&z=1"), vertex).neighbors == list(map(str, ids[1:]))
    _, a, sent, b = server.log[-1].path.split("/")
    assert (a, unquote(sent), b, server.log[-1].query) == ("a", vertex, "b", {"v": vertex, "z": "1"})
    assert sent not in (".", "..")


@pytest.mark.parametrize("param", ["after", "variables.after"])
def test_graphql_pages_through_its_variables(server, param):
    graph = network(hub=12)

    def answer(request):
        assert (request.method, request.headers["content-type"]) == ("POST", "application/json")
        variables = json.loads(request.body)["variables"]
        friends, first = list(graph[variables["id"]]), int(variables.get("after", 0))
        info = {"endCursor": str(first + 5), "hasNextPage": first + 5 < len(friends)}
        nodes = [{"id": friend} for friend in friends[first : first + 5]]
        return Reply({"data": {"friends": {"nodes": nodes, "pageInfo": info}}})

    server.handler = answer
    at = "data.friends.pageInfo"
    source = source_at(
        server,
        "/graphql",
        body={"query": "query($id: Int!, $after: String) { … }", "variables": {"id": "{vertex:number}"}},
        neighbors="data.friends.nodes[*].id",
        paging={"kind": "cursor", "param": param, "next": f"{at}.endCursor", "more": f"{at}.hasNextPage"},
    )
    assert exact(crawl(source)) == truth(graph)


def test_an_id_cannot_change_the_query_that_holds_it(server):
    server.handler = lambda request: Reply({"items": []})
    listing(source_at(server, "/", body={"query": '{ user(name: "{vertex}") }'}), 'a") { x } "')
    assert json.loads(server.log[-1].body) == {"query": r'{ user(name: "a\") { x } \"") }'}


@pytest.mark.parametrize("direction", ["either", "mutual"])
def test_out_and_in_lists_are_joined_and_out_lists_alone_give_only_mutual_links(server, direction):
    graph = follows()

    def answer(request):
        _, name, vertex = request.path.split("/")
        return Reply({"items": list(graph.succ[int(vertex)] if name == "out" else graph.pred[int(vertex)])})

    server.handler = answer
    source = source_at(server, "/out/{vertex}")
    both = source | {"in_list": {"url": server.url + "/in/{vertex}"}, "direction": direction}
    assert exact(crawl(both)) == truth(graph, direction=direction)
    if direction == "mutual":
        assert exact(crawl(source | {"direction": direction})) == truth(graph, direction=direction)
    else:
        assert crawl(source).verdict == "lower_bound"


def test_hints_stay_with_their_neighbors_and_odd_ones_are_dropped(server):
    entries = [{"id": "a", "n": 4}, {"id": "b"}, {"id": "c", "n": "many"}, {"id": "a", "n": 4}, {"id": "d", "n": 2}]
    server.handler = lambda request: Reply({"items": entries})
    found = listing(source_at(server, neighbors="items[].id", hints="items[].n"))
    assert dict(zip(found.neighbors, found.hints, strict=True)) == {"a": 4, "b": None, "c": None, "d": 2}


def test_a_page_that_our_own_filter_empties_is_not_the_end(server):
    items = [{"id": f"v{number}", "keep": number > 5} for number in range(8)]
    server.handler = lambda request: styled(items, 3, "offset", request.query)
    assert listing(source_at(server, neighbors="items[?keep].id", paging=STYLES["offset"])).neighbors == ["v6", "v7"]


@pytest.mark.parametrize(
    "path",
    ["a.b[].id", "a.b[*].id", "a | b[].id", "a.b[?id].id", "a.b[].x.y", "a.*[].id", "a.b[:2].id", "a.b[].id | @"],
)
def test_a_split_path_finds_what_jmespath_finds(path):
    document = {"a": {"b": [{"id": number, "x": {"y": number}} for number in range(3)]}}
    column = Column(path)
    assert column.values(column.kept(column.entries(document))) == jmespath.search(path, document) != []


@pytest.mark.parametrize(
    ("extra", "headers", "sign"),
    [
        ({}, {"Link": '<?page=2>; rel="next"'}, "Link header"),
        ({}, {"X-Total-Count": 9}, "X-Total-Count"),
        ({"next_cursor": "abc"}, {}, "next_cursor"),
        ({"meta": {"nextPageToken": "abc"}}, {}, "meta.nextPageToken"),
        ({"@odata.nextLink": "/more"}, {}, "nextLink"),
        ({"continue": {"from": 3}}, {}, "continue"),
        ({"has_more": True}, {}, "has_more"),
        ({"pageInfo": {"hasNextPage": True}}, {}, "hasNextPage"),
        ({"total": 9}, {}, "total"),
        ({"total_pages": 3}, {}, "total_pages"),
    ],
)
def test_a_reply_that_looks_paged_is_not_taken_for_the_whole_list(server, extra, headers, sign):
    server.handler = lambda request: Reply({"items": ["a", "b", "c"]} | extra, headers=headers)
    with pytest.raises(InputError, match=f"no paging is set.*{sign}.*keys are: items") as caught:
        listing(source_at(server))
    assert caught.value.field == "source.paging"
    assert listing(source_at(server, paging={"check": False})).neighbors == ["a", "b", "c"]


@pytest.mark.parametrize(
    "extra", [{"next": None}, {"total": 3}, {"cursor": "x", "has_more": False}, {"user": {"next_birthday": "May"}}]
)
def test_a_reply_that_says_it_is_whole_passes(server, extra):
    server.handler = lambda request: Reply({"items": ["a", "b", "c"]} | extra)
    assert listing(source_at(server)).neighbors == ["a", "b", "c"]


def test_a_list_as_long_as_the_asked_limit_needs_paging(server):
    server.handler = lambda request: Reply({"items": ["a", "b", "c"]})
    with pytest.raises(InputError, match="exactly the 3 entries"):
        listing(source_at(server, "/{vertex}?per_page=3"))


@pytest.mark.parametrize("paging", [{"kind": "cursor", "param": "cursor", "next": "nextCursor"}, {"kind": "link"}, {}])
def test_wrong_paging_fails_even_when_the_start_fits_on_one_page(paging):
    with PagedServer(network(hub=30)) as server, pytest.raises(SourceError, match=r"keys are: .*next_cursor"):
        crawl(server.source(limit=25, paging=paging), "39")


def test_a_next_path_that_never_matches_fails_whatever_the_cursor_is_called(server):
    graph = nx.complete_graph(9)
    server.handler = lambda request: Reply({"items": list(graph[int(request.path[1:])])[:4], "zz": "4"})
    with pytest.raises(SourceError, match=r"`next` gives no next page.*keys are: items\[\], zz"):
        crawl(source_at(server, "/{vertex}?limit=4", paging=CURSOR))


def test_one_long_list_is_enough_to_show_a_wrong_next_path(server):
    def answer(request):
        friends = list(nx.star_graph(5)[int(request.path[1:])])
        return Reply({"status": "ok", "items": friends[:4]} | ({"zz": "4"} if len(friends) > 4 else {}))

    server.handler = answer
    with pytest.raises(SourceError, match="`zz`, which shorter pages lack"):
        crawl(source_at(server, "/{vertex}?limit=4", paging=CURSOR))


def test_a_flag_about_something_else_does_not_end_a_list(server):
    def answer(request):
        reply = styled(list("abcde"), 2, "offset", request.query)
        return Reply(reply.body | {"posts": {"list": [], "has_more": False}})

    server.handler = answer
    assert listing(source_at(server, paging=STYLES["offset"])).neighbors == list("abcde")


@pytest.mark.parametrize(
    ("items", "path", "fault"),
    [
        ([{"id": 1}], "friends[].id", r"finds no list.*keys are: items\[\]\.id"),
        (None, "items", "finds no list"),
        ([{"id": 1}], "items[].ID", "matches nothing in 1 of 1"),
        ([{"id": 1}, {"name": 2}], "items[].id", "matches nothing in 1 of 2"),
        ([{"id": 1}], "items", "neither text nor whole numbers"),
        ([7.6561197960287e16], "items", "neither text nor whole numbers"),
        ([True], "items", "neither text nor whole numbers"),
        ([""], "items", "empty"),
        (["\ud800"], "items", "not valid text"),
    ],
)
def test_a_neighbors_path_that_misses_is_named_with_the_replys_keys(server, items, path, fault):
    server.handler = lambda request: Reply({"items": items})
    before = server.requests
    with pytest.raises(InputError, match=fault) as caught:
        listing(source_at(server, neighbors=path))
    assert (caught.value.field, server.requests - before) == ("source.neighbors", 1)


@pytest.mark.parametrize(
    ("answer", "paging"),
    [
        (lambda at: {"items": ["a", "b"]}, STYLES["page"]),
        (lambda at: {"items": ["a", "b"]}, STYLES["offset"]),
        (lambda at: {"items": [f"v{at}", "w"], "next": at % 3 + 1}, CURSOR),
        (lambda at: {"items": ["a", "b"], "n": 3}, STYLES["page-total"]),
        (lambda at: {"items": ["a", "b", "c"] if not at else ["d", "e"], "next": 3}, CURSOR),
        (lambda at: {"items": [], "next": at + 1}, CURSOR),
    ],
)
def test_paging_that_goes_round_or_nowhere_fails(server, answer, paging):
    server.handler = lambda request: Reply(answer(int(request.query.get("at", 0))))
    with pytest.raises(InputError, match="paging does not advance"):
        listing(source_at(server, paging=paging))


def test_a_next_url_taken_for_a_cursor_names_the_right_kind(server):
    server.handler = lambda request: Reply({"items": ["a"], "next": f"{server.url}/1?page=2"})
    with pytest.raises(InputError, match='kind "link"'):
        listing(source_at(server, paging=CURSOR))


def test_refused_later_pages_do_not_make_every_hub_private():
    def refuse(request):
        return Reply({"error": "private"}, 403) if "cursor" in request.query else None

    with PagedServer(network(hub=30), intercept=refuse) as server, pytest.raises(SourceError, match="refuses page 2"):
        crawl(server.source(limit=20), "39")


def test_the_default_reads_a_hub_of_fifteen_thousand_and_stops_an_endless_one():
    with PagedServer({"big": range(14_730), "endless": range(200_000)}) as server:
        assert len(listing(server.source(), "big").neighbors) == 14_730
        endless = listing(server.source(), "endless", proven="big")
    assert (endless.unreadable, endless.pages) == ("too_long", 201)


@pytest.mark.parametrize("limit", [3, 100])
def test_long_lists_are_cut_by_their_length_alone_and_named_in_the_population(limit):
    graph = network(hub=30)
    hubs = [vertex for vertex, degree in graph.degree if degree > 9]
    with PagedServer(graph) as server:
        result = crawl(server.source(limit=limit, max_neighbors=9), "39")
    assert exact(result) == truth(graph, 39, without=hubs)
    assert result.skipped.too_long
    assert "lists of at most 9 entries" in result.population


def test_a_start_that_is_a_hub_names_neighbors_to_start_from():
    with PagedServer(network(hub=30)) as server, pytest.raises(InputError, match=r"hub.*it lists 1, 2, ") as caught:
        crawl(server.source(limit=5, max_neighbors=9), "0")
    assert caught.value.field == "start"


@pytest.mark.parametrize("paging", ["offset", "page"])
@pytest.mark.parametrize("length", [1, 4, 6, 11])
@pytest.mark.parametrize("arrives_after", [1, 2, 3])
def test_a_new_follower_during_numbered_paging_loses_no_old_one(server, paging, length, arrives_after):
    old, before = [f"v{number}" for number in range(length)], server.requests
    server.handler = lambda request: styled(
        ["new"] * (server.requests - before > arrives_after) + old, 5, paging, request.query
    )
    assert listing(source_at(server, paging=STYLES[paging])).neighbors == old


def filtered(slots, kind, query):
    first = int(query["at"]) if kind == "offset" else (int(query["at"]) - 1) * 4
    return Reply({"items": [each for each in slots[first : first + 4] if each], "n": len(slots)})


@given(st.lists(st.booleans(), max_size=30), st.sampled_from(["offset", "page"]), st.booleans())
def test_pages_filtered_after_they_are_cut_give_every_entry(server, shown, kind, with_total):
    slots = [f"v{number}" if visible else None for number, visible in enumerate(shown)]
    # Without a total, a page with nothing left on it cannot be told from the end.
    assume("-" * (12 if with_total else 4) not in "".join("-x"[visible] for visible in shown))
    server.handler = lambda request: filtered(slots, kind, request.query)
    paging = {"kind": kind, "param": "at", "total": "n" if with_total else None}
    assert listing(source_at(server, "/{vertex}?limit=4", paging=paging)).neighbors == list(filter(None, slots))
