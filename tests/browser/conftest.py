import os

import pytest
from playwright.sync_api import expect

from benchmarks.harness import chromium, find_chromium, serving, streamlit_command
from tests.browser.explorer import Explorer

expect.set_options(timeout=30_000)  # the machine may be busy with other tests


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        missing = "No Chromium on PATH: install it, or set CHROMIUM to its path."
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    # Tabs that share a process share its compiled scripts, and open in half the time.
    with chromium("--process-per-site") as started:
        yield started


@pytest.fixture(scope="package")
def server(browser):
    with serving(streamlit_command()) as started:
        yield started


@pytest.fixture(scope="package")
def context(browser):
    """One for all visits, so that scripts are fetched and compiled once. Each tab is a new user."""
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture
def visit(browser, context, request):
    """Opens the app. Every visit fails on a script error, or a request that leaves the server."""
    pages, faults = [], []

    def open_page(query="", url=None, color_scheme="light", size=(1366, 768), **device):
        url = url or request.getfixturevalue("server").url
        origin = url.split("/")[2]
        pages.append(page := browser.new_page(**device) if device else context.new_page())
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.emulate_media(color_scheme=color_scheme)

        def note(sent):
            if sent.url.startswith(("http", "ws")) and sent.url.split("/")[2] != origin:
                faults.append(sent.url)

        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", note)
        page.on("websocket", note)
        return Explorer(page, url + query)

    yield open_page
    for page in pages:
        if page.url.startswith("http"):  # the next test's tabs share this storage
            page.evaluate("Object.keys(localStorage).forEach((x) => localStorage.removeItem(x))")
        page.close()
    assert not faults


@pytest.fixture(scope="package")
def open_tab(context, server):
    faults = []
    page = context.new_page()
    page.set_viewport_size({"width": 1366, "height": 768})
    page.on("pageerror", lambda error: faults.append(error.stack))
    return Explorer(page, server.url), faults


@pytest.fixture
def explore(open_tab):
    """Explore at a link, in a tab that tests share: a new one costs seconds."""
    app, faults = open_tab
    faults.clear()
    app.page.bring_to_front()
    yield lambda query="/": app.reopen(query)
    assert not faults
