"""Whether an idle server frees the files of visitors who have left."""

import time

import numpy as np
import psutil
from playwright.sync_api import Browser

from benchmarks.harness import Server, chromium, serving, streamlit_command
from benchmarks.report import report

VISITS, ROWS = 10, 1_000_000
WAIT_SECONDS, ALLOWED_MB = 300, 200


def _visit(browser: Browser, server: Server, seed: int | None) -> None:
    """Open Data, upload a file of losses drawn from this seed if there is one, and leave."""
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(f"{server.url}/data")
    page.wait_for_selector(".fdiv-board[data-state=exact]")
    if seed is not None:
        losses = np.random.default_rng(seed).pareto(3, ROWS)
        text = "id,loss\n" + "".join(f"{row},{loss:.9f}\n" for row, loss in enumerate(losses))
        file = {"name": "losses.csv", "mimeType": "text/csv", "buffer": text.encode()}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_text(f"{ROWS:,} values from").wait_for()
    page.wait_for_selector("[data-test-script-state=notRunning]")
    page.close()


def after_visitors_leave() -> None:
    with serving(streamlit_command()) as server, chromium() as browser:

        def megabytes() -> float:
            return psutil.Process(server.pid).memory_info().rss / 2**20

        _visit(browser, server, None)
        before = megabytes()
        for seed in range(VISITS):
            _visit(browser, server, seed)
        peak = megabytes()
        time.sleep(WAIT_SECONDS)
        after = megabytes()
    work = f"{VISITS} uploads of {ROWS:,} rows, server memory {WAIT_SECONDS} s after the last"
    figure = f"{after / before:.2f}× ({before:,.0f}, then {peak:,.0f}, then {after:,.0f} MB)"
    report(work, figure, f"within {ALLOWED_MB} MB", after - before <= ALLOWED_MB)
