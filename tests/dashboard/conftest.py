import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.missing import missing
from tests.support.service import Service

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


# Per module: while Playwright runs, it holds this thread's event loop, which other tests need.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        missing("chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("dashboard"), token="sesame-0123456789", allow_hosts="127.0.0.1") as service:
        yield service


@pytest.fixture
def visitor(browser, service):
    """A page that has not signed in. A script error, a breach of its policy or a stray request fails the test."""
    faults = []

    def check(request):
        if not request.url.removeprefix("blob:").startswith(service.url) or service.token in request.url:
            faults.append(request.url)

    with browser.new_context(base_url=service.url, viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", check)
        page.goto("/")
        yield page
    assert faults == []


@pytest.fixture
def page(visitor, service):
    visitor.locator("#sign-in").get_by_label("Token").fill(service.token)
    visitor.keyboard.press("Enter")
    expect(visitor.locator("#new")).to_be_visible()
    return visitor
