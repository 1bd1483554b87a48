"""A worker gives a job up during a long wait. Under a very slow limit that is after every request."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

import networkx as nx
import pytest

from graphgauge.crawl.limiter import LocalLimiter
from graphgauge.evidence.checkpoint import Evidence, Saved
from graphgauge.evidence.packing import packed, unpacked
from graphgauge.oracles.base import Listing, Throttled
from graphgauge.run import Run
from graphgauge.schema.plan import Plan
from tests.support.misbehaving import Misbehaving
from tests.support.simulated_time import simulate

BUDGET = 200


async def handed_over_at_each_wait(source, resumed_after=None, *, others_queued=False):
    plan = Plan(start="10", seed=1, max_requests=BUDGET).settled(BUDGET)
    limiter, entries, pages = LocalLimiter(BUDGET, source.limit), [], {}
    run = Run(plan, source, limiter, source={}, saving=True)
    while not run.stopped:
        await run.advance(0.5)
        if not run.waiting:
            continue
        await asyncio.sleep(run.waiting.until.timestamp() - time.time())
        if run.is_checking and not others_queued:
            continue
        saved = run.save()
        entries.append(packed(saved.evidence))
        pages = {key: kept for key, kept in pages.items() if key not in saved.dropped_pages}
        pages |= {key: pages.get(key, []) + new for key, new in saved.pages.items()}
        if len(entries) == resumed_after:
            saved.state.stopped_at = datetime.now(UTC) - timedelta(days=1)
        run = Run(plan, source, limiter, source={}, saving=True)
        run.load(Saved(state=saved.state, evidence=unpacked(entries, Evidence()), pages=pages))
    assert len(entries) >= (resumed_after or 1)
    return run.result(run.stopped)


@pytest.mark.parametrize(("page", "resumed_after"), [(10, None), (None, None), (None, 8)])
def test_checks_of_the_source_end_though_every_request_is_followed_by_a_long_wait(page, resumed_after):
    source = Misbehaving(nx.barabasi_albert_graph(30, 3, seed=1), rate=1 / 60, page=page, private={15, 20, 25})
    result, _ = simulate(handed_over_at_each_wait(source, resumed_after))
    assert (result.verdict, result.vertices.estimate, result.edges.estimate) == ("exact", *source.truth(10))


def test_a_vertex_that_keeps_failing_is_waited_for_once_though_the_job_changes_workers_meanwhile():
    source = Misbehaving(nx.barabasi_albert_graph(30, 3, seed=1), rate=5, broken={20})
    result, seconds = simulate(handed_over_at_each_wait(source, others_queued=True))
    assert (result.stop_reason, result.skipped.broken_vertices, seconds < 90) == ("exhausted", ["20"], True)


def test_a_long_list_that_was_refused_part_way_is_not_paid_for_again_by_a_successor():
    graph, asked = nx.compose(nx.cycle_graph(20), nx.star_graph([12, *range(100, 200)])), []

    class Limited(Misbehaving):
        async def neighbors(self, vertex, meter):
            listing = await super().neighbors(vertex, meter)
            return listing if vertex != "12" else Listing.cut_short(100, None)

        async def _serve(self, vertex, offset):
            asked.append((vertex, offset))
            if asked[-2:-1] == [(12, 102)] and asked.count((12, 102)) == 1:
                raise Throttled("slow down", 60)
            return await super()._serve(vertex, offset)

    result, _ = simulate(handed_over_at_each_wait(Limited(graph, rate=5, page=5), others_queued=True))
    assert (result.skipped.too_long, asked.count((12, 0))) == (1, 1)
