"""Whatever a link says, a page shows the core's numbers, or says why it cannot.

The links are drawn from the settings' own declarations, so a new setting is tried at once.
"""

import numpy as np
import plotly.graph_objects as go
import pytest

import fdiv_core as fd
from app import PAGES
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.losses import LOSSES, TRANSFORMS
from pages.charts.figure import Figure, Trace
from pages.explore.pin import PINNED
from pages.shell.links import list_linked
from tests.cases import case
from tests.pages.agreeing import check_page
from tests.pages.building import build_page, open_link

EXTREMES = [0, 1, -1, 1e-300, 1e-9, 0.02, 0.5, 1.0001, 3, 250, 1e9, 1e300, -1e9]
FORMULAS = ["f=t*log(t)", "f=(sqrt(t)-1)^2", "f=1e9*(t-1)^4", "g=t^t", "g=t^1.5", "f=t^-9-1"]
# The number of extreme links, and the charts that an ordinary link must show.
PLANS = {
    "explore": (90, {"plane", "slices"}),
    "two-distributions": (18, {"densities", "charges", "bounds", "closest", "range"}),
    "compare": (24, {"ratios"}),
    "geometry": (24, {"triangle", "f", "conjugate"}),
    "tails": (6, {"envelope", "map", "illusion0", "illusion1"}),
    "duality": (24, {"f", "conjugate", "curvature", "reverse", "forms", "mass", "envelope"}),
    "pac-bayes": (18, {"certificates", "data", "risks", "posteriors", "rate", "price", "realised"}),
    "data": (12, {"risk", "budget", "survival", "measures"}),
    "tour": (18, set()),
}
BATCH = 6
SLOW_PAGES = ("compare", "tails", "two-distributions")


def random_query(page, seed, extreme):
    rng = np.random.default_rng(seed)

    def spec(catalogue):
        entry = rng.choice(list(catalogue.values()))
        values = {
            p.name: rng.choice(EXTREMES if rng.random() < 0.25 else [*p.slider, p.example])
            for p in entry.parameters
        }
        values = values if extreme else entry.examples
        return f"{entry.name}:" + ",".join(f"{name}={x}" for name, x in values.items())

    def divergence():
        return (
            f"custom:{rng.choice(FORMULAS)}"
            if extreme and rng.random() < 0.15
            else spec(DIVERGENCES)
        )

    def distribution():
        is_mixed = extreme and rng.random() < 0.2
        return f"0.3*{spec(LOSSES)}+0.7*{spec(LOSSES)}" if is_mixed else spec(LOSSES)

    def law():
        parts = 1 + rng.multinomial(997, rng.dirichlet([0.2 if extreme else 2] * 3))
        return ";".join(map(str, parts / 1000))

    def number(setting):
        limits = setting.parameter
        if limits.whole and limits.high < 100:
            return rng.integers(limits.low, limits.high + 1)
        if extreme:
            return rng.choice(EXTREMES) if rng.random() < 0.5 else None
        value = setting.default and setting.default * rng.uniform(0.5, 1)
        return round(value) if limits.whole else value

    named = {
        "divergence": divergence,
        **dict.fromkeys(["loss", "model", "truth"], distribution),
        **dict.fromkeys(["range_x", "range_y"], divergence),
        "transform": lambda: spec(TRANSFORMS) if extreme and rng.random() < 0.5 else None,
        "fit_tail": lambda: None if page != "data" else rng.choice([None, 0.1, 0.9]),
        "along": lambda: rng.choice(["truth.loc", "model.scale", "truth.alpha"]),
        "compare": lambda: ";".join(divergence() for _ in range(rng.integers(not extreme, 4))),
        "losses": lambda: ";".join(
            map(str, rng.choice(EXTREMES, 3) if extreme else rng.normal(size=3))
        ),
        **dict.fromkeys(["pi", "probe"], law),
        "controls": lambda: None,
        "part": lambda: "calculator" if extreme and seed % 4 == 0 else "simulation",
        "lesson": lambda: rng.choice(["tour", "donsker-varadhan"]),
        "step": lambda: rng.integers(1, 9),
        "moved": lambda: f"budget={rng.choice(EXTREMES)}" if extreme else None,
        "experiments": lambda: None,  # they are slow, and have tests of their own
    }
    query = {}
    for setting in list_linked(next(one for one in PAGES if one.path == page)):
        if setting.name.startswith("pin_"):
            continue
        if setting.name in named:
            query[setting.name] = named[setting.name]()
        elif setting.parameter:
            query[setting.name] = number(setting)
        else:
            query[setting.name] = rng.choice(list(setting.titles) or [0, 0, 0, 1])
    if not extreme:  # so that every divergence is finite
        query |= {name: 12 for name in ("clip", "cap") if name in query and page != "data"}
    if page == "explore" and seed % 3 == 1:
        other = random_query(page, 3 * seed, extreme)
        query |= {x.name: other.get(of.name) for of, x in PINNED.items()}
    return {name: value for name, value in query.items() if value is not None}


def check_ordinary(page, seed):
    view, _ = open_link(page, random_query(page, seed, extreme=False))
    words, panels = build_page(page, view)
    assert not [x for x in words if x.style == "error"]
    charts = check_page(page, view, panels)
    assert charts
    assert charts >= PLANS[page][1]


@pytest.mark.parametrize("seed", [case(k, is_usual=k < 2) for k in range(4)])
@pytest.mark.parametrize("page", PLANS)
def test_an_ordinary_link_shows_every_chart(page, seed):
    check_ordinary(page, seed)


def test_every_page_is_tried():
    assert set(PLANS) == {page.path for page in PAGES}


@pytest.mark.parametrize(
    ("page", "first"),
    [
        case(page, k, is_usual=k == 0 and page not in SLOW_PAGES)
        for page, (count, _) in PLANS.items()
        for k in range(0, count, BATCH)
    ],
)
def test_an_extreme_link_is_answered_rightly_or_refused(page, first):
    drawn = 0
    for seed in range(first, first + BATCH):
        print(query := random_query(page, seed, extreme=True))
        view, _ = open_link(page, query, seconds=2)
        words, panels = build_page(page, view, seconds=2)
        charts = check_page(page, view, panels)
        has_table = any(panel["tables"] or "terms" in panel for panel in panels)
        assert charts or has_table or any(x.style in ("error", "info") for x in words)
        drawn += bool(charts)
    assert drawn >= 2  # a page that refused everything would otherwise pass


def refusing(self):
    raise fd.ConvergenceError("broken")


def too_high(self):
    if isinstance(self.y, np.ndarray):
        vars(self)["y"] = self.y * 1.1 + 0.1


@pytest.mark.parametrize(
    ("page", "victim", "fault"),
    [*((page, Figure, refusing) for page in PLANS)]
    + [(page, Trace, too_high) for page in ("explore", "compare", "duality")],
)
def test_these_checks_notice_a_broken_chart(page, victim, fault, monkeypatch):
    build = victim.__init__
    monkeypatch.setattr(
        victim, "__init__", lambda self, *a, **k: build(self, *a, **k) or fault(self)
    )
    with pytest.raises(AssertionError):
        check_ordinary(page, 0)


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("explore", {}),
        ("explore", {"divergence": "kl"}),
        ("explore", {"divergence": "js", "clip": 9}),
        ("compare", {"match": "nu", "printed": 1}),
        ("compare", {}),
        ("geometry", {}),
        ("tails", {}),
        ("data", {}),
        ("pac-bayes", {"experiments": 1, "n": 30}),
        ("duality", {"divergence": "vincze_le_cam", "clip": 9}),
    ],
)
def test_figures_are_valid_plotly(page, query):
    panels = build_page(page, open_link(page, query)[0])[1]
    figures = [x for panel in panels for x in panel["figures"].values()]
    assert figures
    for figure in figures:
        figure["layout"]["font"]["family"] = "serif"
        assert go.Figure(figure).layout.title.text
