"""The draft of a chart, which is on screen until Plotly has drawn it, tells the same story."""

import pytest

# What a reader sees. Places are shares of the plotting area, since its margins may yet change.
SEEN = """(chart) => {
  const shown = (selector) => [...chart.querySelectorAll(selector)].filter((part) => {
    const { width, height } = part.getBoundingClientRect();
    return width + height > 0;
  });
  const areas = shown(".nsewdrag").map((area) => area.getBoundingClientRect());
  const shares = (part, selector) => {
    const plot = part.closest(selector);
    const area = areas[[...plot.parentNode.children].indexOf(plot)];
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const across = [left, right].map((x) => (x - area.left) / area.width);
    const up = [top, bottom].map((y) => (area.bottom - y) / area.height);
    return { across, up };
  };
  const middle = ([a, b]) => (a + b) / 2;
  const inView = (ends) => ends.map((end) => Math.min(Math.max(end, 0), 1));
  const lines = shown(".drafted, .scatterlayer path").map((path) => {
    const uid = path.matches(".drafted")
      ? path.classList[1] : path.closest(".trace").classList[2].slice(5);
    const { across, up } = shares(path, ".subplot");
    const isDot = path.hasAttribute("transform");
    return [uid, isDot ? [middle(across), middle(up)] : inView([...across, ...up])];
  });
  const ticks = shown(".cartesianlayer text").map((text) => {
    const { across, up } = shares(text, ".subplot");
    const place = text.closest(".xaxislayer-above") ? across : up;
    return [text.textContent, middle(place)];
  });
  const words = shown(".infolayer text").map((text) => text.textContent);
  const isInView = ([, places]) => new Set(places.slice(-2)).size > 1 || places.at(-1) % 1 > 0;
  return { lines: Object.fromEntries(lines.filter(isInView)), ticks, words };
}"""

WATCH = f"""(chart) => {{
  const look = () => chart.querySelector(".drafted")
    ? (chart.draft = ({SEEN})(chart)) : requestAnimationFrame(look);
  delete chart.draft;
  look();
}}"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("divergence=kl&clip=50", "divergence=hellinger&clip=50"),
        ("divergence=tv&clip=20", "loss=lomax:alpha=4&clip=9&form=refined"),
    ],
)
def test_a_draft_has_the_lines_and_ticks_that_plotly_then_draws(explore, before, after):
    app = explore(f"/?{before}")
    charts = [app["chart-plane"], app["chart-slices"]]
    earlier = [chart.evaluate(SEEN) for chart in charts]
    for chart in charts:
        chart.evaluate(WATCH)
    app.reopen(f"/?{after}")
    assert app.page.locator(".preview, .previewing").count() == 0
    for chart, old in zip(charts, earlier, strict=True):
        draft, drawn = chart.evaluate("(chart) => chart.draft"), chart.evaluate(SEEN)
        assert len(drawn["lines"]) >= 6
        assert draft["lines"].keys() == drawn["lines"].keys()
        for uid, places in drawn["lines"].items():
            assert draft["lines"][uid] == pytest.approx(places, abs=0.012), uid
        assert drawn["ticks"] != old["ticks"]
        texts, places = zip(*sorted(drawn["ticks"]), strict=True)
        assert [text for text, _ in sorted(draft["ticks"])] == list(texts)
        assert [place for _, place in sorted(draft["ticks"])] == pytest.approx(places, abs=0.012)
        # Words that still hold stay, and none that no longer does is shown.
        assert set(old["words"]) != set(drawn["words"])
        assert set() < set(draft["words"]) <= set(drawn["words"])


def test_only_the_charts_that_change_are_drawn_again(explore):
    app = explore("/?lam=0.4&c=-3")
    app.page.locator(".chart").evaluate_all("""(charts) => {
      window.redrawn = new Set();
      for (const chart of charts) chart.once("plotly_react", () => redrawn.add(chart.classList[1]));
    }""")
    app.type("c", "-2")
    assert app.page.evaluate("[...redrawn].sort()") == ["budget", "plane", "shape", "slices"]
    app.type("budget", "0.3")
    assert app.page.evaluate("redrawn.has('measures')")


def test_a_late_chart_does_not_make_the_others_be_drafted_again(explore):
    app = explore("/?lam=0.4&c=-3")
    app["chart-plane"].evaluate("""(chart) => {
      chart.drafts = 0;
      new MutationObserver((changes) => {
        const added = changes.flatMap((change) => [...change.addedNodes]);
        chart.drafts += added.filter((part) => part.matches?.(".drafted.point")).length;
      }).observe(chart, { subtree: true, childList: true });
    }""")
    for alpha in ("4", "5"):
        app.type("alpha", alpha)
    assert app["chart-plane"].evaluate("(chart) => chart.drafts") == 2


def test_the_line_at_zero_moves_with_its_axis(explore):
    app = explore("/duality")
    chart = app["chart-conjugate"]
    before = chart.locator("path.yzl").get_attribute("transform")
    chart.evaluate("""(chart) => new MutationObserver(() => {
      chart.zero ??= chart.querySelector(".preview .yzl")?.getAttribute("transform");
    }).observe(chart, { subtree: true, childList: true })""")
    app.reopen("/duality?divergence=kl")
    after = chart.locator("path.yzl").get_attribute("transform")
    old, drafted, new = (
        float(text.strip(")").split(",")[1])
        for text in (before, chart.evaluate("(chart) => chart.zero"), after)
    )
    assert abs(drafted - new) < 1 < abs(old - new)
