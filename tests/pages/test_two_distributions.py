"""The page for two distributions."""

import math

import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from pages.two_distributions.settings import EXAMPLES
from tests.pages.agreeing import check_page, curves_of
from tests.pages.building import build_page, open_link
from tests.pages.running import checked, labelled, link_of, opened, panel_of, rows_of, sent, visited

PATH = "two-distributions"


def build(**query):
    view, problems = open_link(PATH, {"v": 2, "gap": 0} | query)
    assert not problems
    panels = build_page(PATH, view)[1]
    check_page(PATH, view, panels)
    figures = {name: x for panel in panels for name, x in panel["figures"].items()}
    return figures, {name: x for panel in panels for name, x in panel["tables"].items()}


def words_of(figure):
    text = " ".join(label["text"] for label in figure["layout"]["annotations"])
    return text.replace("<br>", " ")


def bounds_of(figures):
    return {x["name"]: x["meta"].get("level") for x in figures["bounds"]["data"] if x["name"]}


def example(name, **more):
    chosen = EXAMPLES[name]
    case = {"model": chosen.model, "truth": chosen.truth, "clip": chosen.clip or "none"}
    return build(**case, along=chosen.along, **more)


def test_it_opens_on_heavy_tails_with_four_finite_bounds():
    bounds = bounds_of(build()[0])
    truth, _ = bounds.pop("true mean"), bounds.pop("model's mean")
    assert len(bounds) == 4
    assert all(truth < bound < 1.3 for bound in bounds.values())


def test_the_area_of_each_charge_is_its_divergence():
    figures, _ = build(model="normal", truth="normal:loc=0.5,scale=0.9", compare="kl;tv;js")
    for k, name in enumerate(["kl", "tv", "js"]):
        x, y = curves_of(figures["charges"])[f"charge{k}"]
        exact = fd.divergence(name).between("normal:loc=0.5,scale=0.9", "normal")
        assert np.trapezoid(y, x) == pytest.approx(exact, rel=2e-3)


def test_a_wider_truth_makes_chi2_infinite_from_the_square_root_of_two():
    figures, tables = example("wider", compare="chi2;kl")
    assert "Pearson χ² = +∞</b> On both sides, ν's tail is too heavy for π's" in words_of(
        figures["charges"]
    )
    assert "The divergence is +∞" in words_of(figures["bounds"])
    assert "Pearson χ² turns +∞ at 1.414" in [x["name"] for x in figures["divergences"]["data"]]
    row = rows_of(tables["divergences"])["KL"]
    assert (row["Of ν from π"], row["Of π from ν"]) == ("KL(ν‖π) = 0.2195", "KL(π‖ν) = 0.1277")
    assert all(x in tables["divergences"]["notes"][-1] for x in ("Donsker", "Nguyen", "Hammersley"))


def test_each_other_example_makes_its_point():
    figures, _ = example("exact", compare="chi2;kl")
    assert bounds_of(figures)["Pearson χ²"] == pytest.approx(1.5)
    assert "Exact" in words_of(figures["bounds"])
    assert "It needs an exponential moment" in words_of(figures["bounds"])
    rows = rows_of(example("overlap", compare="kl;reverse_kl;hellinger")[1]["divergences"])
    assert [row["Of ν from π"].exact for row in rows.values()] == pytest.approx(
        [math.inf, math.inf, 0.25]
    )
    chi2, kl = rows_of(example("bump", compare="chi2;kl")[1]["divergences"]).values()
    assert chi2["Of ν from π"].exact > 100 * kl["Of ν from π"].exact
    names = [x["name"] for x in example("heavier", compare="kl")[0]["divergences"]["data"]]
    assert "KL turns +∞ at 2" in names


def test_no_bound_applies_where_the_truth_reaches_a_larger_loss():
    figures, _ = build(model="uniform", truth="uniform:loc=0.5", compare="tv")
    assert "No bound applies" in words_of(figures["bounds"])
    assert "Total variation" not in bounds_of(figures)
    figures, _ = build(model="uniform", truth="uniform:loc=0.5", compare="tv", transform="negated")
    assert bounds_of(figures)["Total variation"] == pytest.approx(-0.125)


def test_a_bar_opens_its_own_bound_in_explore():
    figures, _ = build(transform="distance:centre=0,power=2", compare="kl")
    link = next(x["meta"]["pick"] for x in figures["bounds"]["data"] if x["uid"] == "bar0")
    view, problems = open_link("explore", {k: x for k, x in link.items() if k != "page"})
    assert (view.case.best.value, problems) == (bounds_of(figures)["KL"], [])


def test_swapping_a_fit_and_two_parameters_in_one_message():
    app = opened(PATH, v=2, compare="kl")
    sent(app, "pair", **{"truth.loc": 2, "truth.scale": 3})
    checked(app.button("swap").click().run())
    assert link_of(app)["model"] == "student_t:df=5,loc=2,scale=3"
    checked(labelled(app.button, "Use the fit of KL as ν").click().run())
    assert link_of(app)["truth"] == "normal:loc=2.988,scale=1.019"
    assert link_of(app)["model"] == "0.4*normal:loc=-3+0.6*normal:loc=3"


def test_its_clip_is_its_own():
    app = opened(PATH, v=2, compare="kl", clip=3)
    assert panel_of(visited(app, "compare"))["caption"]["words"]["loss"].endswith("clipped at 20")


def test_a_chart_takes_any_form_of_a_distribution():
    figure = fd.chart(
        "two-distributions/charges", truth=stats.triang(0.3), model=stats.uniform(), compare=["kl"]
    )
    assert "KL = 0.1931" in figure.layout.annotations[0].text
    figure = fd.chart(
        "two-distributions/densities", truth=[1, 2, 2], model=fd.loss("normal").clip(1)
    )
    assert len(figure.data) >= 4
