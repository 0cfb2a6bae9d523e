"""Each chart is what its declaration says, and can be had from Python."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from pages.charts.bundle import encode
from pages.exports.step import Step
from pages.shell import links
from pages.shell.boards import finish, gather
from pages.shell.view import DATA, PLACEMENT
from pages.tour import saving, staging
from tests.cases import case
from tests.pages.building import open_link

# Between them, these views have every chart.
VIEWS = [
    ("explore", "loss=beta:a=2,b=3&clip=0.8&divergence=power:p=1.5"),
    ("explore", "loss=pareto:alpha=1.8"),
    (
        "compare",
        "v=2&compare=kl;chi2;tv;js;exp;hellinger;reverse_kl;jeffreys&match=raw&detail=full",
    ),
    ("compare", "v=2&match=nu&detail=full"),
    ("two-distributions", "v=2&compare=kl;tv"),
    ("geometry", ""),
    ("tails", ""),
    ("duality", ""),
    ("pac-bayes", "v=2&n=20&experiments=1"),
    ("data", "v=2&above=5000&level=3000"),
]
OTHER_TEXTS = {
    "divergence": "power:p=1.7",
    "loss": "uniform",
    "clip": "0.7",
    "transform": "negated",
    **dict.fromkeys(["model", "truth"], "laplace"),
    "along": "model.scale",
    **dict.fromkeys(["range_x", "range_y"], "js"),
    "compare": "chi2",
    "match": "curvature",
    "losses": "1;2;4",
    "pi": "0.5;0.3;0.2",
    "probe": "0.2;0.3;0.5",
    "assume": "bounded",
    "form": "refined",
    "detail": "brief",
    "certificates": "all",
    "part": "calculator",
    "cap": "5",
    "n": "25",
    "seed": "1",
    "experiments": "0",
}


def list_other_views(page, view):
    """For each setting, the view in which just that one is changed."""
    for setting in page.settings:
        value = view[setting]
        text = OTHER_TEXTS.get(setting.name, "1" if value is False else "0.3")
        text = (
            repr(0.9 * value or 0.3)
            if isinstance(value, float) and setting.name != "clip"
            else text
        )
        if setting.parse and not setting.name.startswith(("own_", "pin_", PLACEMENT.name)):
            yield setting, view.update({setting: setting.parse(text)})


@pytest.mark.parametrize(("path", "query"), VIEWS)
def test_nothing_depends_on_a_setting_that_it_does_not_declare(path, query):
    page, (view, problems) = staging.PAGES[path], open_link(path, query)
    assert not problems

    def build(board, view):
        with np.errstate(all="ignore"):
            words, panel = finish(gather(board.make_section(view), view))
        return words, encode(panel)

    for board in page.boards:
        before = build(board, view)
        for setting, other in list_other_views(page, view):
            if setting not in board.reads:
                assert build(board, other) == before, (board.key, setting.name)
            else:
                for chart in (x for x in board.parts if setting not in x.reads):
                    first, second = (encode(chart.build(board.sees(x))) for x in (view, other))
                    assert first == second, (chart.name, setting.name)


@pytest.mark.parametrize(("path", "query"), VIEWS)
def test_resolving_twice_changes_nothing_more(path, query):
    view, _ = open_link(path, query)
    assert staging.PAGES[path].resolve(view) == view


def test_a_step_builds_only_what_it_shows(monkeypatch):
    monkeypatch.setattr("pages.charts.landscape.optimum_path", None)
    monkeypatch.setattr("pages.explore.sweeps._optima", None)
    step = Step("a", "/?follow=1", ("measures",), controls=("budget",))
    step = replace(step, ranges={"budget": (0.01, 1e3)})
    made = finish(saving.record_step(step, staging.open_step(step, None), most_stops=5))
    assert [list(frame.panels[0].figures) for frame in made.frames] == [["measures"]] * len(
        made.frames
    )
    assert made.stops["budget"][-1] == 1e3


def test_every_chart_is_a_plotly_figure_with_plain_axes_and_no_hint():
    drawn = set()
    for path, query in VIEWS:
        page, view = staging.PAGES[path], open_link(path, query)[0]
        settings = links.to_query(view, page)
        del settings["v"]
        names = finish(staging.build_page(Step("a", f"/{path}"), view)).list_names()["charts"]
        for name in (f"{path}/{name}" for name in names):
            figure = json.loads(fd.chart(name, **settings).to_json())
            assert figure["data"], name
            assert figure["layout"]["xaxis"]["type"] in ("linear", "log")
            assert not [x for x in ("var(--", "Drag", "click", "Click") if x in str(figure)], name
            drawn.add(name)
    boards = [(path, board) for path, page in staging.PAGES.items() for board in page.boards]
    assert drawn == {f"{path}/{chart.name}" for path, board in boards for chart in board.charts}


def find_trace(figure, name):
    trace = next(trace for trace in figure.data if trace.name == name)
    return np.array(trace.x), np.array(trace.y)


LOSSES = 100 * np.random.default_rng(0).pareto(3, 300)


@pytest.mark.parametrize(
    "loss",
    [LOSSES, LOSSES.tolist(), fd.empirical(LOSSES).clip(90), "uniform", stats.gamma(2, scale=30)],
    ids=["array", "list", "clipped", "name", "scipy"],
)
def test_a_chart_takes_a_loss_in_any_form_and_holds_true_values(loss):
    own = fd.divergence("custom", f=lambda t: (t - 1) ** 2)
    figure = fd.chart("compare/budgets", loss=loss, compare=["kl", own], match="raw")
    for div, name in (("kl", "KL"), ("chi2", own.label)):
        budgets, optima = (values[:21:10] for values in find_trace(figure, name))
        assert optima == pytest.approx([fd.optimize(div, loss, x).value for x in budgets], rel=1e-4)


def test_the_plane_holds_the_bound_and_its_optimum():
    loss = fd.loss("pareto", alpha=3).clip(9)
    figure = fd.chart("plane", divergence=fd.divergence("kl"), loss=loss, budget=0.2, lam=0.3, c=-1)
    surface, best = figure.data[0], fd.optimize("kl", loss, 0.2)
    exact = fd.bound("kl", loss, 0.2, surface.x[20], surface.y[70])
    assert surface.z[70][20] == pytest.approx(exact, rel=1e-6)
    assert np.ravel(find_trace(figure, "optimum")) == pytest.approx([best.lam, best.c])
    assert np.ravel(find_trace(figure, "your point")).tolist() == [0.3, -1]
    assert "KL; model: Pareto(3) clipped at 9; budget ρ = 0.2" in figure.layout.title.subtitle.text
    assert fd.chart("explore/shape", loss=loss).data  # it still knows its law


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("compare/budget", {}, "no chart 'compare/budget'.*compare/budgets"),
        ("plane", {"divergence": "kl"}, "∞ for every λ and c.*explore/clip, explore/power"),
        ("plane", {"bugdet": 1}, "no setting 'bugdet'.*budget"),
        ("plane", {"budget": -1}, "budget must be"),
        ("plane", {"divergence": "tv", "form": "refined"}, "refined"),
        ("geometry/triangle", {"loss": [1, 2]}, "no setting 'loss'.*losses"),
        ("data/hill", {"loss": "pareto:alpha=3"}, "needs a sample"),
        ("pac-bayes/risks", {"loss": fd.empirical(LOSSES).clip(9)}, "no clipped loss"),
    ],
)
def test_a_wrong_call_names_its_cause(name, settings, cause):
    with pytest.raises(fd.InputError, match=cause):
        fd.chart(name, **settings)


def test_data_draws_the_given_sample():
    assert f"up from {LOSSES.mean():.4g}" in fd.chart("data/risk", loss=LOSSES).layout.title.text
    assert open_link("data", "")[0][DATA] is None


@pytest.mark.parametrize(
    ("link", "settings"),
    [
        ("/geometry", {"budget": 0.5}),
        ("https://example.org/base/duality?divergence=kl&embed=true", {}),
        ("/data", {"loss": LOSSES}),
        *(case(link, {}, is_usual=False) for link in ("/", "/compare", "/tails", "/pac-bayes")),
    ],
)
def test_a_page_is_shown_in_a_frame_and_saved(link, settings, tmp_path):
    shown = fd.show(link, **settings)
    shown.save(tmp_path / "a.html")
    saved = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert saved.count("<article") == 1
    assert ("own data.</b>" in saved) == ("loss" in settings)
    assert shown._repr_html_().startswith("<iframe")
    assert shown._repr_html_().count("<") == 2


def test_a_chart_needs_no_streamlit_and_leaves_the_callers_pages_alone(tmp_path):
    (tmp_path / "pages.py").write_text("MINE = 1")
    program = """import sys, pages, fdiv_core as fd
assert not {"plotly", "streamlit"} & set(sys.modules)
assert fd.chart("duality/f").data and "streamlit" not in sys.modules
import pages as again
assert again is pages and pages.MINE"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
