"""In Chromium: dragging, and the time from a release to the next paint."""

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
_ROUNDS = 3  # the median of a single round moves by 15%
_FRAME_MS = 1000 / 60

# By page: the sliders, and the points that are dragged on a chart.
_DRAGS = {
    "/": ["lambda", "c", "budget", "alpha"],
    "/?clip=20": ["clip"],
    "/?divergence=kl": ["budget"],
    "/two-distributions": ["nu-top0", "pi-side0", "truth-loc", "truth-df"],
    "/geometry": ["budget", "lambda", "c", "pi", "probe"],
    "/compare": ["shared-lam", "shared-c", "budget"],
    "/tails": ["budget"],
}

# Counts the frames in which a line, a point or a label of a chart has changed.
_WATCH_DRAG = """() => {
  window.seen = { frames: [], repaints: 0 };
  let [last, moved] = [undefined, false];
  const watcher = new MutationObserver((changes) => {
    moved ||= changes.some((x) => x.oldValue !== x.target.getAttribute(x.attributeName));
  });
  for (const chart of document.querySelectorAll('.js-plotly-plot')) {
    const attributeFilter = ['d', 'transform'];
    watcher.observe(chart, { subtree: true, attributeFilter, attributeOldValue: true });
  }
  const labels = document.getElementsByClassName('annotation');
  const words = () => [...labels].map((label) => label.textContent).join();
  let said = words();
  const tick = (now) => {
    if (last) seen.frames.push(now - last);
    seen.repaints += moved || said !== words();
    [last, moved, said] = [now, false, words()];
    if (!seen.done) requestAnimationFrame(tick);
  };
  requestAnimationFrame(tick);
}"""

# The times from the release until a frame is painted in which Plotly has drawn the charts that are
# in the window, and until it has drawn Explore's main four.
_WATCH_PAINT = """() => {
  const charts = document.getElementsByClassName('js-plotly-plot');
  const print = (k) => Array.from(
    charts[k]?.getElementsByClassName('js-line') ?? [], (line) => line.getAttribute('d')).join();
  const before = [...charts].map((_, k) => print(k));
  const isDrawn = (k) => ![before[k], ''].includes(print(k));
  const inWindow = [...charts].flatMap(
    (chart, k) => (chart.getBoundingClientRect().top < innerHeight - 40 ? [k] : []));
  let start;
  addEventListener('pointerup', () => { start = performance.now(); }, true);
  const goals = [inWindow, [0, 1, 2, 3]];
  window.painted = Promise.all(goals.map((places) => new Promise((resolve, reject) => {
    setTimeout(reject, 20000, new Error('The charts did not change.'));
    const tick = () => {
      if (!places.every(isDrawn)) requestAnimationFrame(tick);
      else setTimeout(() => resolve(performance.now() - start));
    };
    requestAnimationFrame(tick);
  })));
}"""

_STAGES = {"finished in the window": 1.0, "all four finished": 1.5}

_SAVE_FIGURES = """() => JSON.stringify(
  [...document.querySelectorAll('.js-plotly-plot')].slice(0, 4)
    .map(({ data, layout }) => ({ data, layout })),
  (_, value) => (ArrayBuffer.isView(value) ? Array.from(value) : value))"""


def _opened(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    page.wait_for_selector("[data-test-script-state=notRunning] .js-line", state="attached")
    page.wait_for_timeout(2000)
    return page


def _path(page: Page, name: str) -> np.ndarray:
    """Along most of a slider, or from a point on a chart to the right."""
    if name in ("pi", "probe", "nu-top0", "pi-side0"):
        box = page.locator(f".trace{name} .point").bounding_box()
        xs = box["x"] + box["width"] / 2 + np.linspace(0, 2 * STEPS, STEPS + 1)
    else:
        slider = page.get_by_test_id(f"slider-{name}").first
        slider.scroll_into_view_if_needed()
        box = slider.bounding_box()
        xs = box["x"] + box["width"] * np.linspace(0.3, 0.9, STEPS + 1)
    return np.c_[xs, np.full(xs.size, box["y"] + box["height"] / 2)]


def _drag(page: Page, name: str) -> tuple[float, float]:
    """The share of steps that repaint, and the 95th percentile of a frame's milliseconds."""
    first, *rest = _path(page, name).tolist()
    page.mouse.move(*first)
    page.mouse.down()
    page.wait_for_timeout(200)
    page.evaluate(_WATCH_DRAG)
    start = time.perf_counter()
    for step, place in enumerate(rest, 1):
        page.mouse.move(*place)
        time.sleep(max(start + step * _FRAME_MS / 1000 - time.perf_counter(), 0))
    page.wait_for_timeout(40)
    seen = page.evaluate("Object.assign(seen, { done: true })")
    return seen["repaints"] / STEPS, float(np.percentile(seen["frames"], 95))


def dragging() -> None:
    with serving(streamlit_command()) as server, chromium() as browser:
        for address, names in _DRAGS.items():
            for name in names:
                with _opened(browser, server.url + address) as page:
                    share, slow = _drag(page, name)
                figure = f"{share:.0%} of steps repaint; 95th-percentile frame {slow:.1f} ms"
                met = share >= 0.8 and slow <= 2 * _FRAME_MS + 0.2  # timestamps are rounded
                report(f"Drag of {name} on `{address}`", figure, "80%; two frames", met)


def _times_to_paint(page: Page, prepare: Prepare, k: int) -> list[float]:
    release = prepare(page, k)
    page.wait_for_timeout(300)
    page.evaluate(_WATCH_PAINT)
    release()
    taken = [milliseconds / 1000 for milliseconds in page.evaluate("painted")]
    page.wait_for_timeout(1500)
    return taken


def _slide_alpha(page: Page, k: int) -> Callable[[], None]:
    page.mouse.move(*_path(page, "alpha")[12 + 6 * k].tolist())
    page.mouse.down()
    return page.mouse.up


def _slide_stock(page: Page, _: int) -> Callable[[], None]:
    slider = page.locator("[data-testid=stSidebar] [data-testid=stSliderThumbValue]").first
    box = slider.locator("..").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 25, y, steps=2)
    return page.mouse.up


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
_CHANGES = range(len(_DIVERGENCES))


def _pick_divergence(page: Page, k: int) -> Callable[[], None]:
    page.get_by_role("combobox", name="Divergence").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(_DIVERGENCES[k])
    page.get_by_role("option", name=_DIVERGENCES[k]).first.hover()
    page.mouse.down()
    return page.mouse.up


def _saved_figures(browser: Browser, query: str, change: Prepare) -> str:
    """Explore's figures at the start and after each change, as JSON."""
    with serving(streamlit_command()) as server, _opened(browser, server.url + query) as page:
        saved = [page.evaluate(_SAVE_FIGURES)]
        for k in _CHANGES:
            _times_to_paint(page, change, k)
            saved.append(page.evaluate(_SAVE_FIGURES))
    return f"[{','.join(saved)}]"


def _taking_turns(
    browser: Browser, query: str, peer: list[str], changes: tuple[Prepare, Prepare]
) -> list[list[list[float]]]:
    """The times on fresh servers, by change, page and stage. A slow spell falls on both pages."""
    with (
        serving(streamlit_command()) as our_server,
        serving(peer) as stock_server,
        _opened(browser, our_server.url + query) as our_page,
        _opened(browser, stock_server.url) as stock_page,
    ):
        sides = list(zip((our_page, stock_page), changes, strict=True))
        return [[_times_to_paint(page, change, k) for page, change in sides] for k in _CHANGES]


def _beside_stock(what: str, query: str, control: str, ours: Prepare, stock: Prepare) -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures.json")
        figures.write_text(_saved_figures(browser, query, ours), encoding="utf-8")
        arguments = [str(figures), control, "First", *_DIVERGENCES]
        peer = streamlit_command("benchmarks/stock_page.py", *arguments)
        times = [_taking_turns(browser, query, peer, (ours, stock)) for _ in range(_ROUNDS)]
    medians = np.median(times, axis=(0, 1)).T.tolist()
    for (stage, reach), pair in zip(_STAGES.items(), medians, strict=True):
        slow_down(f"Change of {what}, {stage}, beside `st.plotly_chart`", *pair, reach)


def release_to_paint() -> None:
    _beside_stock("a loss parameter", "/", "select_slider", _slide_alpha, _slide_stock)
    _beside_stock("divergence", "/?clip=50", "selectbox", _pick_divergence, _pick_divergence)
