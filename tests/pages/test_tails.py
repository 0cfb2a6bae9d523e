import math

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.paper import EVERY
from tests.pages.agreeing import curves_of
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panel_with,
    panels_of,
    rows_of,
    sent,
    visited,
)

STEEP = ["Power p = 3", "Exponential divergence", "Pearson χ²"]
CHECKED = [*STEEP, "KL", "Power p = 1.5", "Total variation", "Reverse KL", "Jensen–Shannon"]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"assume": "hlogh"}, ["Exponential divergence"]),
        ({"order": 1.9}, [*STEEP[:2], "Power p = 2.112"]),
        ({"order": 2}, STEEP),
        ({"order": 3}, [*STEEP, "Power p = 1.5"]),
        ({"assume": "exponential"}, [*STEEP, "KL", "Power p = 1.5"]),
    ],
)
def test_an_assumption_gives_the_divergences_that_it_allows(query, names):
    listed = list(rows_of(panel_with(opened("tails", **query), "usable")["tables"]["usable"]))
    assert [name for name in listed if name in {*CHECKED, *names}] == names


def test_a_loss_that_breaks_the_assumption_is_called_out():
    table = panel_with(opened("tails", assume="bounded"), "usable")["tables"]["usable"]
    assert len(table["rows"]) == len(EVERY)
    assert table["alerts"][0] == "Pareto(3) does not satisfy this assumption."


def test_the_map_is_finite_exactly_above_the_frontier():
    content = panel_with(opened("tails"), "usable")
    assert_drawable(content)
    alpha, p, value, _ = np.array(content["figures"]["map"]["data"][0]["customdata"]).T
    assert (np.isfinite(value) == (p / (p - 1) < alpha - 1e-9)).all()
    assert value[(alpha == 3) & (p == 2)] == pytest.approx(1.5 + math.sqrt(0.075), rel=1e-5)


def test_chi2_settles_and_kl_does_not():
    content = panels_of(opened("tails"))[2]
    assert_drawable(content)
    chi2, kl = (
        np.array([t["customdata"][:, 1] for t in figure["data"] if t["uid"].startswith("seed")])
        for figure in content["figures"].values()
    )
    assert chi2[:, -1] == pytest.approx(1.773861, rel=0.03)
    assert np.diff(np.median(kl, axis=0)[[2, 6, 10]]).min() > 0.1
    assert "+∞" in content["figures"]["illusion1"]["layout"]["title"]["text"]


def test_matching_by_curvature_has_a_control_and_applies_to_the_map_too():
    app = visited(opened("compare", match="curvature", loss="pareto:alpha=3"), "tails")
    for matched, expected in ((True, 1.887298), (False, 1.773861)):
        toggle = labelled(app.toggle, "Match by curvature")
        assert toggle.value
        content = panel_with(checked(toggle.set_value(matched).run()), "usable")
        alpha, p, value, _ = np.array(content["figures"]["map"]["data"][0]["customdata"]).T
        assert value[(alpha == 3) & (p == 2)] == pytest.approx(expected, rel=1e-5)
        bound = rows_of(content["tables"]["usable"])["Pearson χ²"]["Bound"]
        assert bound.exact == pytest.approx(expected, rel=1e-6)


def test_a_cell_that_the_frontier_crosses_stands_for_its_finite_part():
    cells = panel_with(opened("tails"), "usable")["figures"]["map"]["data"][0]
    right, top = np.meshgrid(cells["x"][1:], cells["y"][1:])
    assert (np.isfinite(np.array(cells["customdata"])[..., 2]) == (top / (top - 1) < right)).all()


@pytest.mark.parametrize("divergence", ["power:p=2", "power:p=0.5", "lin:theta=0.5"])
def test_a_divergence_with_two_names_is_listed_once(divergence):
    table = panel_with(opened("tails", divergence=divergence, assume="bounded"), "usable")[
        "tables"
    ]["usable"]
    assert len(table["rows"]) == len(EVERY)


def test_a_typed_exponential_is_allowed_where_the_catalogues_is():
    app = opened("tails", divergence="custom:f=e^t-e", assume="hlogh")
    rows = rows_of(panel_with(app, "usable")["tables"]["usable"])
    assert rows["f(t) = e^t-e"]["Bound"] == rows["Exponential divergence"]["Bound"]


@pytest.mark.parametrize("match", ["raw", "curvature"])
def test_each_band_of_the_map_ends_where_the_bound_has_that_height(match):
    chart = panel_with(opened("tails", match=match), "usable")["figures"]["map"]
    traces = {trace["uid"]: trace for trace in chart["data"]}
    alpha, p = traces["frontier"]["x"], traces["frontier"]["y"]
    assert p / (p - 1) == pytest.approx(alpha, rel=1e-12)
    checked_points = 0
    for k, level in enumerate(traces["map"]["colorbar"]["ticktext"][1:-1], 1):
        for alpha, p in zip(*(traces[f"band{k}"][way][5:-2:16] for way in "xy"), strict=True):
            if alpha - p / (p - 1) > 0.01 and alpha < 6:
                div, loss = fd.divergence("power", p=p), fd.loss("pareto", alpha=alpha)
                budget = 0.1 * (p * (p - 1) if match == "curvature" else 1)
                height = fd.optimize(div, loss, budget).value - loss.mean
                assert height == pytest.approx(float(level), rel=0.05)
                checked_points += 1
    assert checked_points > 8


@pytest.mark.parametrize(("query", "factor"), [({}, 1), ({"match": "curvature"}, 2)])
def test_it_opens_on_the_envelope_and_matches_only_when_asked(query, factor):
    panel = panel_of(opened("tails", **query))
    chart, (frames,) = panel["figures"]["envelope"], panel["frames"]
    assert chart["layout"]["xaxis"]["type"] == chart["layout"]["yaxis"]["type"] == "log"
    assert chart["layout"]["title"]["text"].endswith("finite only for Pearson χ²")
    assert all(trace["meta"].get("label") or trace["showlegend"] for trace in chart["data"])
    x, chi2 = curves_of(chart)["envelope-chi2"]
    budgets = factor * np.c_[[0.1, *frames["at"]]]
    expected = np.minimum(x**-3 + np.sqrt(budgets * x**-3 * (1 - x**-3)), 1)
    assert np.vstack([chi2, frames["curves"]["envelope-chi2"]]) == pytest.approx(expected, rel=1e-9)
    assert curves_of(chart)["envelope-reverse_kl"][1, -1] == pytest.approx(1 - math.exp(-0.1))
    assert ("matched" in panel["caption"]["words"]["way"]) == (factor == 2)


@pytest.mark.parametrize(
    ("loss", "top"),
    [("bernoulli:p=0.2", 0.2), ("uniform:loc=-3", 0.8), ("normal", 0.4), ("example", 0.8)],
)
def test_the_envelope_suits_losses_that_are_not_positive_or_have_atoms(loss, top):
    panel = panel_of(opened("tails", loss=loss, divergence="tv", budget=0.1))
    assert_drawable(panel)
    curves = curves_of(panel["figures"]["envelope"])
    assert curves["pi"][1, 0] == pytest.approx(top, rel=0.3)
    chances = curves["pi"][1]
    assert curves["envelope-own"][1] == pytest.approx(np.minimum(chances + 0.1, 1) * (chances > 0))
    assert (chances[-1] == 0) == (loss != "normal")  # a bounded loss's lines drop to 0


def test_the_table_gives_each_worst_chance_at_a_typed_x():
    app = sent(opened("tails"), "envelope", above=100)
    rows = rows_of(panel_of(app)["tables"]["means"])
    chances = {name: row["Chance of a loss above 100"].exact for name, row in rows.items()}
    assert chances["The model π"] == pytest.approx(1e-6)
    assert chances["Pearson χ²"] == pytest.approx(1e-6 + math.sqrt(0.1 * 1e-6 * (1 - 1e-6)))
    assert link_of(app)["above"] == "100"
