"""What the page says of a job's progress and result."""

import csv
import re
from datetime import datetime, timedelta

import numpy as np
import pytest
from playwright.sync_api import expect

from graphgauge.schema.findings import Interval
from graphgauge.schema.report import in_words, rounded
from tests.dashboard.steps import (
    GENERATED,
    MARKUP,
    button,
    control,
    expect_status,
    exported,
    job_on_view,
    open_job,
    show_instead,
    tab,
)


def test_the_rounds_of_the_papers_algorithm_are_listed(page, service):
    method = {"name": "self-stopping-edges", "relaxation_time_bound": 3}
    source = GENERATED | {"family": "even", "vertices": 100}
    job_id = open_job(page, service, {"source": source, "method": method, "seed": 1})
    paper = service.wait(job_id)["result"]["paper"]
    expect(page.locator("#verdict")).to_contain_text(paper["guarantee"])
    expect(page.locator("#rounds-card tbody tr")).to_have_count(len(paper["rounds"]))
    last = paper["rounds"][-1]
    expect(page.locator("#rounds-card tbody tr").first).to_contain_text(f"{last['successes']} of {last['experiments']}")
    values = paper["values"]
    refined = Interval(estimate=values["refined_edges"], low=values["refined_low"], high=values["refined_high"])
    estimate, low, high = rounded(refined)
    expect(page.locator("#quantity-edges")).to_contain_text(f"{estimate}Refined: {low} to {high} (95%)Guaranteed: ")
    expect(page.locator("#verdict")).to_contain_text("wide whatever precision you ask for")


def test_numbers_are_rounded_as_in_the_methods_paragraph(page):
    random = np.random.default_rng(0)
    intervals = []
    for size, width in 10 ** random.uniform([-1, -3], [11, 0.5], (500, 2)):
        values = [size, size / (1 + width), size * (1 + width)]
        for estimate, low, high in (values, [round(value) for value in values]):
            intervals += [Interval(estimate=estimate, low=low, high=top) for top in (high, None)]
    shown = page.evaluate(
        "async all => all.map((await import('/static/words.js')).inWords)", [one.model_dump() for one in intervals]
    )
    assert shown == [in_words(interval) for interval in intervals]


def test_algorithm_1_is_offered_by_that_name_with_a_hint_for_its_bound(page):
    page.get_by_text("Method, confidence and seed").click()
    control(page, "method.name").select_option(label="Algorithm 1: self stopping edges")
    expect(page.get_by_label("Relaxation time bound")).to_have_accessible_name(re.compile("spectral gap"))


def test_a_mixing_time_job_is_listed_by_its_mixing_time(page, service):
    source = GENERATED | {"family": "even", "vertices": 100}
    open_job(page, service, {"source": source, "method": {"name": "mixing-time"}, "seed": 1})
    expect(page.locator("#job-list [aria-current]")).to_contain_text(re.compile(r"\d steps to mix"))


def test_a_job_told_to_spend_its_budget_has_missed_no_precision(page, service):
    open_job(page, service, {"source": GENERATED, "precision": None, "max_requests": 3000, "seed": 1})
    expect_status(page, "Budget spent")
    expect(page.locator("#verdict")).not_to_contain_text("wider")


def test_keeping_to_a_slow_rate_is_running_and_moves_nothing(page, service, remote):
    job_id = open_job(page, service, {"source": remote.source(requests_per_second=0.7), "start": "100"})
    expect_status(page, "Running")
    watch = """seen => {
        const [job, status, figures] = ["job", "job-status", "quantities"].map(id => document.getElementById(id));
        const look = () => seen.add(`${status.textContent}, ${figures.offsetTop}`);
        look();
        new MutationObserver(look).observe(job, {subtree: true, childList: true, attributes: true});
    }"""
    seen = page.evaluate_handle("new Set()")
    seen.evaluate(watch)
    service.wait(job_id, lambda job: job["status"] == "waiting" and job["progress"]["requests"] >= 3)
    assert seen.evaluate("seen => seen.size") == 1


def test_a_withdrawn_interval_is_neither_charted_nor_exported(page, service):
    job = service.wait(service.submit({"source": GENERATED, "seed": 1})["id"])
    bound = {"estimate": None, "guess": 987_654_321, "low": 5000, "high": None}
    job["result"] |= {"verdict": "lower_bound", "stop_reason": "budget", "vertices": bound, "edges": bound}
    assert any(point["vertices"]["high"] for point in job["progress"]["history"])
    show_instead(page, job)
    expect(page.locator("#quantity-vertices")).to_have_text("Verticesat least 5,000No upper bound")
    expect(page.locator("#chart-key")).to_have_text("Lower bound")
    button(page, "Export").click()
    rows = list(csv.DictReader(exported(page, "Chart data").splitlines()))
    assert {row["vertices_estimate"] + row["vertices_high"] for row in rows} == {""}
    assert rows[-1]["vertices_low"] == "5000"


@pytest.mark.parametrize(("answered", "status"), [(0, "queued"), (10, "running")])
def test_a_source_that_hangs_is_called_neither_queued_nor_running(page, service, remote, answered, status):
    remote.intercept = lambda request: remote.requests > answered and (lambda connection: None)
    job_id = service.submit({"source": remote.source(), "start": "100"})["id"]
    job = service.wait(job_id, lambda job: job["status"] == status and job["progress"]["unanswered_since"])
    # While nothing is answered nothing changes, so the record is as old as the silence.
    earlier = datetime.fromisoformat(job["progress"]["unanswered_since"]) - timedelta(seconds=600)
    job["progress"]["unanswered_since"] = job["updated_at"] = earlier.isoformat()
    show_instead(page, job)
    expect_status(page, "No answer")
    expect(page.locator("#holdup")).to_contain_text(re.compile(r"has not answered for 1\d minutes"))


def test_times_go_by_the_service_s_clock(page):
    page.evaluate("() => { const now = Date.now; Date.now = () => now() + 86_400_000; }")
    page.evaluate("async () => (await import('./static/api.js')).get('healthz')")
    assert page.evaluate("async () => Date.now() - (await import('./static/api.js')).serviceNow()") > 86_000_000


def test_several_starts_are_sent_and_shown_each_with_its_own_estimate(page, service):
    tab(page, "Generated")
    control(page, "source.vertices").fill("100000")
    control(page, "start").fill("0")
    button(page, "Add another start").click()
    page.keyboard.type("4242\n")
    rows = page.locator("#starts-card tbody tr")
    expect(rows).to_have_count(2)
    each = job_on_view(page, service)["result"]["starts"]["each"]
    for row, start, own in zip(rows.all(), ["0", "4242"], each, strict=True):
        expect(row).to_contain_text(start + in_words(Interval(**own["vertices"])))


def test_no_table_is_cut_off_on_a_desktop(page, service):
    job = service.wait(service.submit({"source": GENERATED, "start": ["0", "4242"], "sample": 20, "seed": 1})["id"])
    job["result"]["skipped"] |= {"broken": 1, "broken_vertices": ["7"]}
    job["result"]["forecast"] = [{"precision": 0.01, "requests": 1_900_000, "hours": 0.5, "exact": True}]
    show_instead(page, job | {"earlier_results": [job["result"]] * 12})
    unseen = "box => [box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight]"
    for card in ("starts", "forecast", "earlier"):
        assert page.locator(f"#{card}-card .scroll").evaluate(unseen) == [0, 0]


def test_a_failed_job_shows_its_result_so_far_and_what_was_set_aside(page, service):
    job = service.wait(service.submit({"source": GENERATED, "max_requests": 20})["id"])
    job["result"] |= {"stop_reason": "error", "skipped": {"broken": 101, "broken_vertices": [MARKUP + "\u202e"]}}
    show_instead(page, job | {"status": "failed", "error": {"title": "Failed", "detail": "The source is gone."}})
    expect(page.locator("#holdup")).to_contain_text("The source is gone.")
    expect(page.locator("#verdict")).to_contain_text("from before the failure")
    expect(page.locator("#quantity-vertices")).to_contain_text("at least")
    expect(page.locator("#skipped-card")).to_contain_text(f"{MARKUP}\\u202e and 100 more")
