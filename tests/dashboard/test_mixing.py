"""The mixing time on the form and on a job's page."""

from playwright.sync_api import expect

from tests.dashboard.steps import GENERATED, control, expect_status, open_job, tab


def test_the_form_warns_before_a_quota_is_spent_and_follows_the_method_s_precision(page):
    warning, method = page.locator("#quota-warning"), control(page, "method.name")
    tab(page, "URL")
    page.get_by_text("Method, confidence and seed").click()
    method.select_option("mixing-time")
    expect(warning).to_contain_text("it may read most of the network")
    expect(warning).to_contain_text("use auto-mixing-time")
    tab(page, "Generated")
    expect(warning).to_be_hidden()
    method.select_option("auto-mixing-time")
    expect(control(page, "precision")).to_have_value("0.25")
    control(page, "precision").select_option("0.05")
    method.select_option("auto")
    expect(control(page, "precision")).to_have_value("0.05")


def test_each_start_has_its_time_and_its_curve(page, service):
    source = GENERATED | {"family": "even"}
    job_id = open_job(page, service, {"source": source, "method": "auto-mixing-time", "start": ["3", "8"], "seed": 1})
    each = service.wait(job_id)["result"]["mixing_times"]
    expect_status(page, "Converged")
    expect(page.locator("#quantity-mixing_time")).to_contain_text("From the slowest of 2 starts")
    expect(page.locator("#quantity-mixing_time")).to_contain_text("If no large part hangs by few edges")
    expect(page.locator("#quantities h2").first).to_have_text("Mixing time")
    for own in each:
        expect(page.locator("#mixing-card")).to_contain_text(f"From {own['start']}: {own['mixing_time']['estimate']} ")
        line = page.get_by_role("img", name=f"Distance against steps from {own['start']}.").locator("polyline")
        assert len(line.get_attribute("points").split()) == len(own["curve"])


def test_repeated_times_each_state_their_assumption(page, service):
    job = {"source": GENERATED | {"family": "even", "seed": 7}, "method": "auto-mixing-time", "start": "3"}
    service.wait(service.submit(job | {"seed": 1})["id"])
    service.wait(open_job(page, service, job | {"seed": 2}))
    expect(page.locator("#series-card tbody tr")).to_contain_text(["If no large part hangs by few edges"] * 2)
