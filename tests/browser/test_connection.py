"""A lost connection, and what the server keeps of an upload."""

import math
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.harness import serving
from tests.browser.explorer import Explorer

KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.socket = this; }
}"""


@pytest.fixture(scope="module")
def forgetful_server(browser):
    """It ends a session as soon as its socket drops, as any server does after two minutes.

    It also lacks the temporary file to which a large upload would be spooled.
    """
    start = (
        "import tempfile; tempfile.TemporaryFile = None; from streamlit.web.cli import main; main()"
    )
    command = [sys.executable, "-c", start, "run", "app.py", "--server.disconnectedSessionTTL=0"]
    with serving(command) as started:
        yield started


@pytest.fixture(scope="module")
def own_context(browser):
    """These tests take it offline, which would cut off the tab that the others share."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.add_init_script(KEEP_SOCKET)
        yield context


@pytest.fixture
def connect(own_context):
    page, faults = own_context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    yield lambda url: Explorer(page, url)
    page.close()
    own_context.set_offline(False)
    assert not faults


@contextmanager
def disconnected(app):
    app.idle()  # offline, a socket with messages still on their way never finishes closing
    app.page.context.set_offline(True)
    app.page.evaluate("socket.close()")
    app.page.wait_for_selector("[data-testid=stApp]:not([data-test-connection-state=CONNECTED])")
    yield
    app.page.context.set_offline(False)
    app.page.wait_for_selector("[data-test-connection-state=CONNECTED]")


def upload(app, text):
    file = {"name": "losses.csv", "mimeType": "text/csv", "buffer": text.encode()}
    app.page.locator("input[type=file]").set_input_files(file)


@pytest.mark.thorough
def test_a_new_session_carries_on_from_what_the_page_shows(connect, forgetful_server):
    app = connect(forgetful_server.url + "/?follow=1")
    with app.answered():
        app.choose("Divergence", "Power")
    with disconnected(app):
        pass
    app.choose("Divergence", "Pearson")
    expect(app["bound-value"]).to_have_text("1.774", timeout=30_000)

    with disconnected(app):
        app.slide("budget", 0.7)
        app.page.mouse.up()
    app.idle()
    assert float(app.link["budget"]) == app.point[0] > 0.3
    assert app.value == pytest.approx(1.5 + math.sqrt(0.75 * app.point[0]), rel=1e-6)
    assert app.link["divergence"] == "chi2"

    app.go_to("Data")
    upload(app, "1\n2\n3\n10\n")
    expect(app["stMain"]).to_contain_text("Your data", timeout=30_000)
    app.go_to("Explore")
    with disconnected(app):
        pass
    expect(app["stAlert"]).to_contain_text("your uploaded data are gone", timeout=30_000)
    app.idle()
    assert app.link["loss"] == "pareto:alpha=3"
    expect(app.page.get_by_role("combobox", name="Distribution")).to_have_value("Pareto")


def test_a_drag_released_during_a_short_disconnect_is_sent(connect, server):
    app = connect(server.url + "/data")
    upload(app, "1\n2\n3\n10\n")
    expect(app["stMain"]).to_contain_text("Your data", timeout=30_000)
    with disconnected(app):
        app["input-budget"].fill("2")
        app["input-budget"].press("Enter")
    expect(app["table-risk"]).to_contain_text("8.979", timeout=30_000)


def test_a_large_upload_touches_no_disk_and_is_not_kept_by_streamlit(connect, forgetful_server):
    app = connect(forgetful_server.url + "/data")
    upload(app, "loss\n" + f"1.5{' ' * 100}\n" * 30_000)
    expect(app["stMain"]).to_contain_text("30,000 values", timeout=60_000)
    metrics = app.page.request.get(forgetful_server.url + "/_stcore/metrics").text()
    assert "cache_memory_bytes" in metrics
    assert "UploadedFileManager" not in metrics
