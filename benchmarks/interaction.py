"""In Chromium: dragging, and the time from a release to the next paint."""

import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.harness import chromium, serving, streamlit_command
from benchmarks.report import report, slow_down

# Gets the k-th change ready, and returns the release that makes it.
Prepare = Callable[[Page, int], Callable[[], None]]

STEPS = 60
_FRAME_MS = 1000 / 60

_WATCH_DRAG = """() => {
  window.seen = { frames: [], values: 0 };
  const output = document.querySelector('[data-testid=bound-value]');
  const terms = () => output.closest('.readout').textContent;
  let [last, text] = [undefined, terms()];
  const tick = (now) => {
    if (last) seen.frames.push(now - last);
    if (terms() !== text) seen.values++;
    [last, text] = [now, terms()];
    if (!seen.done) requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
}"""

# From the release until all four charts hold new data and a frame with them has been painted.
_WATCH_PAINT = """() => {
  const charts = () => [...document.querySelectorAll('.js-plotly-plot')];
  const prints = () => charts().map((chart) => [...chart.querySelectorAll('.js-line')]
    .map((line) => line.getAttribute('d')).join());
  const before = prints();
  window.painted = new Promise((resolve) => {
    let start;
    for (const type of ['pointerup', 'keyup']) {
      addEventListener(type, () => { start = performance.now(); }, true);
    }
    const tick = () => {
      const now = prints();
      if (now.length === 4 && now.every((print, k) => print && print !== before[k])) {
        setTimeout(() => resolve(performance.now() - start));
      } else requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  });
}"""

_SAVE_FIGURES = """() => JSON.stringify(
  [...document.querySelectorAll('.js-plotly-plot')].map(({ data, layout }) => ({ data, layout })),
  (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value))"""


def _opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .js-line').length > 8")
    page.wait_for_timeout(2000)
    return page


def dragging() -> None:
    with serving(streamlit_command()) as server, chromium() as browser:
        for name in ("lambda", "c", "budget"):
            page = _opened(browser, server.url)
            box = page.get_by_test_id(f"slider-{name}").bounding_box()
            xs = box["x"] + box["width"] * np.linspace(0.15, 0.85, STEPS + 1)
            y = box["y"] + box["height"] / 2
            page.mouse.move(xs[0], y)
            page.mouse.down()
            page.wait_for_timeout(200)
            page.evaluate(_WATCH_DRAG)
            start = time.perf_counter()
            for step, x in enumerate(xs[1:], 1):
                page.mouse.move(x, y)
                time.sleep(max(start + step * _FRAME_MS / 1000 - time.perf_counter(), 0))
            page.wait_for_timeout(40)
            seen = page.evaluate("Object.assign(seen, { done: true })")
            page.close()
            share, slow = seen["values"] / STEPS, float(np.percentile(seen["frames"], 95))
            figure = f"{share:.0%} of steps repaint; 95th-percentile frame {slow:.1f} ms"
            met = share >= 0.8 and slow <= 2 * _FRAME_MS + 0.2  # timestamps are rounded to 0.1 ms
            report(f"Drag of `slider-{name}`", figure, "80%; two frames", met)


def _time_to_paint(page: Page, prepare: Prepare, k: int) -> float:
    release = prepare(page, k)
    page.wait_for_timeout(300)
    page.evaluate(_WATCH_PAINT)
    release()
    taken = page.evaluate("painted") / 1000
    page.wait_for_timeout(700)
    return taken


def _nudge_slider(pixels: float) -> Prepare:
    def prepare(page: Page, k: int) -> Callable[[], None]:
        slider = page.locator("[data-testid=stSidebar] [data-testid=stSliderThumbValue]").first
        box = slider.locator("..").bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + pixels, y, steps=2)
        return page.mouse.up

    return prepare


_DIVERGENCES = [
    "Kullback",
    "Hellinger",
    "Jensen",
    "Exponential",
    "Reverse KL",
    "Vincze",
    "Power",
    "Total",
    "Reverse P",
]


def _pick_divergence(page: Page, k: int) -> Callable[[], None]:
    page.get_by_role("combobox", name="Divergence").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(_DIVERGENCES[k])
    page.get_by_role("option", name=_DIVERGENCES[k]).first.hover()
    page.mouse.down()
    return page.mouse.up


def _beside_stock(what: str, query: str, control: str, ours: Prepare, stock: Prepare) -> None:
    changes = range(len(_DIVERGENCES))
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        with serving(streamlit_command()) as server:
            page = _opened(browser, f"{server.url}/{query}")
            our_times, saved = [], [json.loads(page.evaluate(_SAVE_FIGURES))]
            for k in changes:
                our_times.append(_time_to_paint(page, ours, k))
                saved.append(json.loads(page.evaluate(_SAVE_FIGURES)))
            page.close()
        figures = Path(folder, "figures.json")
        figures.write_text(json.dumps(saved), encoding="utf-8")
        arguments = [str(figures), control, "First", *_DIVERGENCES]
        with serving(streamlit_command("benchmarks/stock_page.py", *arguments)) as server:
            page = _opened(browser, server.url)
            stock_times = [_time_to_paint(page, stock, k) for k in changes]
    work = f"Change of {what}, release to paint, beside `st.plotly_chart`"
    slow_down(work, statistics.median(our_times), statistics.median(stock_times), 0.7)


def release_to_paint() -> None:
    _beside_stock("a loss parameter", "", "select_slider", _nudge_slider(5), _nudge_slider(25))
    _beside_stock("divergence", "?clip=50", "selectbox", _pick_divergence, _pick_divergence)
