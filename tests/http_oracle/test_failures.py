"""A failure that may pass is never read as a list, and one that will not pass is named."""

import asyncio
import random
import re
import time
from contextlib import aclosing

import pytest
from multidict import CIMultiDict

from graphgauge import CredentialError, GaugeError, InputError, SourceError
from graphgauge.crawl.limiter import LocalLimiter
from graphgauge.oracles.http import caller, limits
from graphgauge.run import Run
from graphgauge.schema.plan import Plan
from tests.http_oracle.helpers import LOCAL, crawl, exact, first_wait, listing, network, once, parsed, truth
from tests.support.paged_server import LoopbackServer, PagedServer, Reply, example_source


def cut_off(transport):
    transport.write(b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"friends": []}')
    transport.close()


FAILURES = [
    Reply({"friends": []}, 500),
    Reply(b"<html>Bad gateway</html>", 502),
    Reply(b"", 408),
    Reply(b"<html>Back soon</html>"),
    Reply(b""),
    Reply(b'{"friends": [{"id": "1"'),
    Reply(b"[" * 100_000),
    Reply({"error": "backend timeout", "friends": []}),
    Reply({"message": "warming up"}),
    Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
    Reply(b"<html>No such route</html>", 404),
    Reply(b"Forbidden", 403),
    lambda transport: transport.abort(),
    lambda transport: (transport.write(b"hello\r\n\r\n"), transport.close()),
    cut_off,
]


@pytest.mark.parametrize("failure", FAILURES)
def test_a_passing_failure_is_retried_and_every_try_is_counted(failure, no_backoff):
    with PagedServer(graph := network(), intercept=once(lambda request: "/5/" in request.path, failure)) as server:
        result = crawl(server.source())
    assert exact(result) == truth(graph)
    assert result.requests == server.requests > len(graph)


def test_retries_never_take_a_job_past_its_budget(no_backoff):
    draw = random.Random(0)

    def flaky(request):
        return draw.choice(FAILURES[:3] + FAILURES[-3:]) if server.requests > 1 and draw.random() < 0.4 else None

    with PagedServer(network(300), intercept=flaky) as server:
        assert crawl(server.source(), max_requests=100).requests == server.requests == 100


def test_an_unreachable_host_fails_after_a_few_tries_at_the_start():
    with LoopbackServer(None) as closed:
        pass
    with pytest.raises(SourceError, match=rf"Cannot connect to 127.0.0.1:{closed.port}.*4 tries") as caught:
        crawl(example_source(closed.url))
    assert caught.value.field == "source"


@pytest.mark.parametrize(
    ("reply", "error", "field", "words"),
    [
        (Reply({"error": "x"}, 404), InputError, "start", "does not exist"),
        (Reply({"error": "private"}, 403), InputError, "start", "private"),
        (Reply({"error": "no key"}, 403), CredentialError, "start", "no key.*private.*token"),
        (Reply({"error": "bad token"}, 401), CredentialError, "source.token", "bad token"),
        (Reply({"error": "limit too high"}, 400), SourceError, "source", "400.*limit too high"),
        (
            Reply(b"<html><h1>Welcome\x1b[2J</h1></html>"),
            SourceError,
            "source",
            r"“Welcome\\x1b\[2J”. That is not JSON",
        ),
    ],
)
def test_a_bad_first_reply_is_quoted_with_the_field_to_correct(reply, error, field, words, no_backoff):
    with LoopbackServer(lambda request: reply) as server, pytest.raises(error, match=words) as caught:
        crawl(example_source(server.url))
    assert caught.value.field == field


async def run_until_it_stops(source, saved=None):
    """As a worker would, with a new oracle. Gives the result or the error, and what was saved."""
    async with aclosing(await parsed(source).open(LOCAL)) as oracle:
        run = Run(
            Plan(start="1", precision=None, seed=1).settled(5000), oracle, LocalLimiter(5000), source={}, saving=True
        )
        if saved:
            run.load(saved)
        try:
            while not run.stopped:
                await run.advance(1)
        except GaugeError as error:
            return error, run.save()
        return run.result(run.stopped), None


@pytest.mark.parametrize("refusal", [Reply({"error": "revoked"}, 401), Reply({"error": "forbidden"}, 403)])
def test_a_token_revoked_midway_stops_the_job_and_a_new_one_finishes_it(refusal):
    def revoke(request):
        return refusal if server.requests > 20 and request.headers["authorization"] == "Bearer old-token" else None

    with PagedServer(graph := network(80), private=[3, 30], intercept=revoke) as server:
        error, saved = asyncio.run(run_until_it_stops(server.source(token="old-token")))
        assert isinstance(error, CredentialError)
        stopped_at = server.requests
        result, _ = asyncio.run(run_until_it_stops(server.source(token="new-token"), saved))
    assert exact(result) == truth(graph, without=[3, 30])
    assert not {each.target for each in server.log[:20]} & {each.target for each in server.log[stopped_at:]}


def test_a_job_that_is_taken_over_stays_patient(no_backoff):
    with PagedServer(graph := network()) as server:
        server.intercept = lambda request: Reply(b"", 401) if server.requests > 1 else None
        _, saved = asyncio.run(run_until_it_stops(server.source(concurrency=1)))
        server.intercept = once(lambda request: True, Reply(b"", 503), times=caller.ATTEMPTS - 1)
        result, _ = asyncio.run(run_until_it_stops(server.source(concurrency=1), saved))
    assert exact(result) == truth(graph)


def test_a_route_that_vanishes_midway_does_not_make_everyone_missing(no_backoff):
    def vanish(request):
        return Reply(b"404 page not found", 404) if server.requests > 10 else None

    with PagedServer(network(), intercept=vanish) as server, pytest.raises(SourceError, match="gave before"):
        crawl(server.source())


def test_a_ban_worded_like_a_private_account_still_stops_the_job():
    def refuse(request):
        return Reply(b"Forbidden", 403) if "/3/" in request.path or server.requests > 100 else None

    with PagedServer(network(600), intercept=refuse) as server, pytest.raises(CredentialError, match="banned"):
        crawl(server.source(), "0")


@pytest.mark.parametrize(
    ("reply", "unreadable", "words", "blames_credential"),
    [
        (Reply({"error": "This account is private"}, 403), "private", "403 with .*is private", True),
        (Reply(b"<h1>Not Found</h1>", 404), "missing", "404 with “Not Found”", False),
        (Reply({"error": "odd id"}, 400), "broken", "400 with .*odd id", False),
        (Reply({"error": "no access"}, 401), "broken", "401 with .*no access", True),
        (Reply(status=302, headers={"Location": "?again"}), "broken", "redirects in a circle", False),
        (Reply({"note": "under review"}), "broken", "finds no list.*keys are: note", False),
    ],
)
def test_a_refusal_is_reported_with_its_cause_and_costs_the_job_one_vertex(
    reply, unreadable, words, blames_credential, no_backoff
):
    with PagedServer(graph := network(), intercept=lambda request: "/7/" in request.path and reply) as server:
        found, result = listing(server.source(), "7", proven="1"), crawl(server.source())
    assert (found.unreadable, found.blames_credential) == (unreadable, blames_credential)
    assert re.search(words, found.cause)
    assert (result.vertices.estimate, result.edges.estimate) == truth(graph, without=[7])
    assert (getattr(result.skipped, unreadable), result.verdict == "exact") == (1, unreadable != "broken")


@pytest.mark.parametrize(
    "beyond", [*(Reply({"error": "too deep"}, status) for status in (400, 403, 404, 502)), "the same page again"]
)
def test_a_list_that_cannot_be_paged_past_some_depth_gives_a_lower_bound(beyond, no_backoff):
    def cap(request):
        if int(request.query.get("cursor", 0)) < 20:
            return None
        request.query["cursor"] = "15"
        return beyond if isinstance(beyond, Reply) else None

    with PagedServer(graph := network(hub=30), intercept=cap) as server:
        result = crawl(server.source(limit=5), "39")
    assert (result.vertices.low, result.edges.low) == truth(graph, 39, without=[0])
    assert (result.verdict, result.skipped.too_long + result.skipped.broken) == ("lower_bound", 1)
    assert "refused 1 of the lists part-way" in result.reasons[0]


def test_the_count_of_a_list_that_is_refused_part_way_says_what_lies_behind_it():
    def answer(request):
        if request.path.startswith("/count/"):
            return Reply({"n": graph.degree(int(request.path.removeprefix("/count/")))})
        return Reply({"error": "too deep"}, 403) if int(request.query.get("cursor", 0)) >= 20 else None

    with PagedServer(graph := network(hub=30), intercept=answer) as server:
        result = crawl(server.source(limit=5, counts={"url": server.url + "/count/{vertex}", "value": "n"}), "39")
    assert (result.verdict, result.skipped.private, result.skipped.too_long) == ("lower_bound", 0, 1)
    assert result.edges.low + result.skipped.behind_cut.edges == graph.size()


@pytest.mark.parametrize("status", [400, 403, 500, None])
def test_later_pages_that_have_never_worked_are_an_error_not_a_heap_of_broken_vertices(status, no_backoff):
    def spoil(request):
        return Reply({"error": "bad cursor"}, status) if request.query.pop("cursor", None) and status else None

    with PagedServer(network(600), intercept=spoil) as server, pytest.raises(SourceError) as caught:
        crawl(server.source(limit=12), "599")
    assert caught.value.field == "source.paging"


def test_a_path_that_misses_in_many_replies_is_an_error(no_backoff):
    def omit(request):
        return Reply({"contacts": []}) if request.path.split("/")[2].endswith("7") else None

    with PagedServer(network(300), intercept=omit) as server, pytest.raises(SourceError, match="keys are: contacts"):
        crawl(server.source())


@pytest.mark.parametrize(("length", "ends_empty"), [(0, True), (3, False)])
def test_a_list_says_whether_an_empty_reply_ended_it_or_one_direction(length, ends_empty):
    with PagedServer({1: [2], "1/in": range(length)}) as server:
        source = server.source(in_list={"url": server.url + "/users/{vertex}/in/friends"})
        assert listing(source).ends_empty == ends_empty


@pytest.mark.parametrize(
    ("rule", "reply", "unreadable"),
    [
        ({"status": 400, "when": "code == `7`", "means": "missing"}, Reply({"code": 7}, 400), "missing"),
        ({"when": "error == 'locked'", "means": "private"}, Reply({"error": "locked"}), "private"),
        (
            {"status": 401, "contains": "protected", "means": "private", "confirm": True},
            Reply(b"protected", 401),
            "private",
        ),
        ({"when": "!friends", "means": "empty"}, Reply({}), None),
        ({"status": 200, "means": "ok"}, Reply({"errors": ["deprecated"], "friends": []}), None),
    ],
)
def test_rules_say_what_a_reply_means(rule, reply, unreadable):
    with LoopbackServer(lambda request: reply) as server:
        found = listing(example_source(server.url, rules=[rule]), proven="0")
    assert (found.unreadable, list(found.neighbors), server.requests) == (unreadable, [], 1)


@pytest.mark.parametrize("means", ["empty", "missing"])
def test_a_rule_without_a_status_does_not_swallow_an_outage(means, no_backoff):
    with PagedServer({1: [2]}, intercept=once(lambda request: True, Reply({}, 503))) as server:
        assert listing(server.source(rules=[{"when": "!friends", "means": means}])).neighbors == ["2"]


NOON, AT_NOON = "Fri, 01 Jan 2027 12:00:00 GMT", 1_798_804_800


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "30"}, 30),
        ({"Retry-After": "Fri, 01 Jan 2027 12:00:30 GMT"}, 30),
        ({"Retry-After": "1", "X-RateLimit-Reset": "40000"}, 1),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(AT_NOON + 30)}, 31),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "2027-01-01T12:00:30.500000Z"}, 31.5),
        ({"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "30"}, 31),
        ({"RateLimit-Reset": str((AT_NOON + 30) * 1000)}, 31),
        ({"X-RateLimit-Remaining": "9", "X-RateLimit-Reset": "30"}, None),
        ({"X-RateLimit-Reset": str(AT_NOON - 5)}, None),
        ({"Retry-After": "99999999"}, limits.LONGEST_WAIT),
        *(({"Retry-After": odd}, None) for odd in ("0", "-4", "nan", "inf", "soon", "")),
    ],
)
def test_each_way_to_state_a_wait_is_read_by_the_servers_clock(headers, seconds):
    assert limits.wait_after_refusal(CIMultiDict(headers | {"Date": NOON})) == seconds


def test_a_spent_quota_is_waited_for_before_anything_is_refused():
    headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 600}
    with LoopbackServer(lambda request: Reply({"friends": [{"id": 2}]}, headers=headers)) as server:
        reason, seconds = first_wait(example_source(server.url))
    assert ("quota" in reason, server.requests) == (True, 1)
    assert seconds == pytest.approx(600, abs=10)


def test_one_limit_is_shared_by_one_host_and_credential():
    def key(url="https://api.example", **changes):
        return asyncio.run(parsed(example_source(url, **changes)).open(LOCAL)).limit.key

    assert key() == key("https://API.example:443/v2") == key(headers={"X-Api-Version": "2022-11-28"})
    assert key(token="token-one") == key(token="token-one", limit=5)
    others = [key(), key("https://other.example"), key(token="token-one"), key(token="token-two")]
    others += [key(headers={"X-Api-Key": "token-three"}), key("https://me:token-four@api.example")]
    assert len(set(others)) == len(others)
    assert "token-" not in str(others)
