import os
import shutil
from urllib.parse import urlsplit

import pytest

from hf_evtemp import Document, Event


@pytest.fixture
def article():
    """A document whose events are given as (word, status, class, negated), in text order."""

    def make(id, text, *events, **columns):
        found, start = [], 0
        for word, status, event_class, negated in events:
            start = text.index(word, start)
            found.append(Event(start, start + len(word), word, event_class, status, negated))
            start += len(word)
        return Document(id, text, found, extra=columns)

    return make


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not os.environ.get("EVTEMP_REQUIRE_BROWSER"):
        pytest.importorskip("playwright", reason="needs Playwright, from the dev extra")
        if not path:
            pytest.skip("needs chromium on PATH")
    assert path, "EVTEMP_REQUIRE_BROWSER is set, and chromium is not on PATH"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog, or a request beyond loopback, which is never sent."""
    faults = []
    with browser.new_context(viewport={"width": 1200, "height": 800}, timezone_id="America/Lima") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.route(
            lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        yield page
    assert not faults
