"""After a second or a third action, each number and each word still belongs to the case shown."""

import math

import pytest

import fdiv_core as fd
from fdiv_core.paper import split
from pages.exports import lesson
from tests.pages.agreeing import cells_of
from tests.pages.running import (
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panel_with,
    panels_of,
    state_of,
    uploaded,
    visited,
)
from tests.pages.test_data import measures
from tests.pages.test_exports import printed_by_code
from tests.pages.test_my_lesson import pressed
from tests.pages.test_pac_bayes import ASSUMPTION, calculator, reopened


@pytest.mark.parametrize("names", [("Loss", "Loss"), ("x" * 40 + "a", "x" * 40 + "b")])
def test_columns_with_one_title_are_told_apart(names):
    app = uploaded(opened("data"), f"Year,{','.join(names)}\n2001,1,10\n2002,2,20\n2003,6,60\n")
    for place, mean in ((1, 3), (2, 30), (1, 3)):
        box = labelled(app.selectbox, "Loss column")
        assert len(set(box.options)) == 3
        keys = [2, 3] if names[0] == names[1] else names
        assert measures(checked(box.select(keys[place - 1]).run()))["Mean"] == mean


def link_in(figure):
    picks = [x["meta"]["pick"] for x in figure["data"] if x["meta"].get("pick")]
    link = dict(figure["layout"]["meta"].get("opens") or picks[-1])
    assert link.pop("page") == ""
    return link


@pytest.mark.parametrize(("page", "chart"), [("compare", "plane-2"), ("tails", "map")])
def test_a_trip_to_explore_and_back_leaves_the_shared_budget(page, chart):
    app = opened(page, match="curvature")
    for _ in range(2):
        (figure,) = (x["figures"][chart] for x in panels_of(app) if chart in x["figures"])
        link = link_in(figure)
        own = state_of(panel_of(visited(app, "explore", **link)))["budget"]
        assert own == float(link["budget"]) != 0.1
        assert link_of(visited(app, page))["budget"] == "0.1"
    assert state_of(panel_of(visited(app, "explore")))["budget"] == own


LOGNORMAL = "lognormal:sigma=0.5"


def test_the_ladder_has_the_divergence_of_the_one_nu(capsys):
    app = opened("compare", match="nu", detail="full", compare="kl;chi2", loss=LOGNORMAL)
    parts = split(fd.loss("lognormal", sigma=0.5), 0.05)
    rungs = cells_of(panel_with(app, "ladder")["tables"]["ladder"], "Bound")
    best = fd.optimize("chi2", LOGNORMAL, parts.divergence(4, fd.divergence("chi2"))).value
    assert min(rungs.values()) == best > parts.mean_under(4) == pytest.approx(1.358, abs=5e-4)
    assert printed_by_code(app, capsys)[0] == pytest.approx(best)


def test_the_samples_of_tails_have_the_matched_budget():
    app = opened("tails", match="curvature", divergence="chi2", loss="pareto:alpha=3")
    (panel,) = (x for x in panels_of(app) if "illusion0" in x["figures"])
    levels = [x["meta"].get("level") for x in panel["figures"]["illusion0"]["data"]]
    assert pytest.approx(1.5 + math.sqrt(0.75 * 0.2)) in levels


def test_a_released_lesson_with_a_budget_slider_for_one_nu_opens_with_the_factor():
    source = """format = 1\ntitle = "T"\n[[step]]\ntitle = "a"\ncharts = ["ladder"]
        view = "/compare?match=nu&detail=full"\ncontrols = ["budget"]\nranges.budget = [0.01, 1]"""
    (step,) = lesson.read(source).steps
    assert (step.controls, step.ranges) == (("boost",), {})
    app = uploaded(opened("tour", lesson="mine"), source, "a.toml")
    assert state_of(panel_of(app))["boost"] == 4


def test_the_weight_on_the_tail_multiplies_its_odds():
    app = opened("compare", match="nu", tail=0.05, boost=4)
    panel = panel_with(app, "ranking")
    assert "times the weight" in panel["caption"]["html"]
    assert f"{100 * 4 / (4 + 19):.3g}%" in panel["tables"]["ranking"]["title"]


def test_the_calculator_asks_again_for_a_divergence_of_another_kind():
    app = calculator()
    (box,) = (x for x in app.text_input if x.label.startswith("Divergence from"))
    assert "χ²" in box.label
    checked(box.input("3").run())
    checked(labelled(app.selectbox, ASSUMPTION).select("bounded").run())
    for one in (app, reopened(app)):
        assert labelled(one.text_input, "Divergence from the prior, in KL").value == ""
        assert not one.success
        assert any("in KL" in x.value for x in one.info)
    checked(labelled(app.text_input, "Divergence from the prior, in KL").input("2").run())
    checked(labelled(app.selectbox, ASSUMPTION).select("sub_gaussian").run())
    assert labelled(app.text_input, "Divergence from the prior, in KL").value == "2"


@pytest.mark.parametrize("repeat", [0, 0.9])
def test_the_experiments_name_the_assumption_that_is_false(repeat):
    app = pressed(opened("pac-bayes", repeat=repeat, n=20), "Run 1,000 experiments")
    (alert,) = panel_with(app, "failures")["tables"]["failures"]["alerts"]
    assert "sub-Gaussian" in alert
    assert ("independent" in alert) == bool(repeat)


@pytest.mark.parametrize(("divergence", "is_drawn"), [("kl", False), ("chi2", True)])
def test_a_pin_is_said_to_be_drawn_only_if_it_is(divergence, is_drawn):
    app = pressed(opened(divergence=divergence), "Pin this case")
    checked(labelled(app.selectbox, "Divergence").select("chi2").run())
    assert ("drawn in grey" in panel_of(app)["caption"]["html"]) == is_drawn
