import os

import pytest

from benchmarks.harness import chromium, find_chromium, serving, streamlit_command
from tests.browser.explorer import Explorer


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        missing = "No Chromium on PATH: install it, or set CHROMIUM to its path."
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def server(browser):
    with serving(streamlit_command()) as started:
        yield started


@pytest.fixture
def visit(browser, request):
    """Opens the app. Every visit fails on a script error, or a request that leaves the server."""
    contexts, faults = [], []

    def open_page(query="", url=None, **options):
        url = url or request.getfixturevalue("server").url
        origin = url.split("/")[2]
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        page = contexts[-1].new_page()

        def note(sent):
            if sent.url.startswith(("http", "ws")) and sent.url.split("/")[2] != origin:
                faults.append(sent.url)

        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", note)
        page.on("websocket", note)
        return Explorer(page, url + query)

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
