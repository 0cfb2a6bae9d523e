import math

import numpy as np
import pytest

from fdiv_core.paper import EVERY
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    opened,
    panel_of,
    panels_of,
    rows_of,
    visited,
)

STEEP = ["Power p = 3", "Exponential", "Pearson χ²"]
CHECKED = [*STEEP, "KL", "Power p = 1.5", "Total variation", "Reverse KL", "Jensen–Shannon"]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"assume": "hlogh"}, ["Exponential"]),
        ({"order": 1.9}, [*STEEP[:2], "Power p = 2.112"]),
        ({"order": 2}, STEEP),
        ({"order": 3}, [*STEEP, "Power p = 1.5"]),
        ({"assume": "exponential"}, [*STEEP, "KL", "Power p = 1.5"]),
    ],
)
def test_an_assumption_gives_the_divergences_that_it_allows(query, names):
    listed = list(rows_of(panel_of(opened("tails", **query))["tables"]["usable"]))
    assert [name for name in listed if name in {*CHECKED, *names}] == names


def test_a_loss_that_breaks_the_assumption_is_called_out():
    table = panel_of(opened("tails", assume="bounded"))["tables"]["usable"]
    assert len(table["rows"]) == len(EVERY)
    assert table["alerts"][0] == "Pareto(3) does not satisfy this assumption."


def test_the_map_is_finite_exactly_above_the_frontier():
    content = panel_of(opened("tails"))
    assert_drawable(content)
    alpha, p, value, _ = np.array(content["figures"]["map"]["data"][0]["customdata"]).T
    assert (np.isfinite(value) == (p / (p - 1) < alpha - 1e-9)).all()
    assert value[(alpha == 3) & (p == 2)] == pytest.approx(1.5 + math.sqrt(0.075), rel=1e-5)


def test_chi2_settles_and_kl_does_not():
    content = panels_of(opened("tails"))[1]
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
        content = panel_of(checked(toggle.set_value(matched).run()))
        alpha, p, value, _ = np.array(content["figures"]["map"]["data"][0]["customdata"]).T
        assert value[(alpha == 3) & (p == 2)] == pytest.approx(expected, rel=1e-5)
        assert rows_of(content["tables"]["usable"])["Pearson χ²"]["Bound"] == str(expected)


def test_a_cell_that_the_frontier_crosses_stands_for_its_finite_part():
    cells = panel_of(opened("tails"))["figures"]["map"]["data"][0]
    right, top = np.meshgrid(cells["x"][1:], 1 + 0.05 * np.sinh(cells["y"][1:]))
    assert (np.isfinite(np.array(cells["customdata"])[..., 2]) == (top / (top - 1) < right)).all()


@pytest.mark.parametrize("divergence", ["power:p=2", "power:p=0.5", "lin:theta=0.5"])
def test_a_divergence_with_two_names_is_listed_once(divergence):
    table = panel_of(opened("tails", divergence=divergence, assume="bounded"))["tables"]["usable"]
    assert len(table["rows"]) == len(EVERY)


def test_a_typed_exponential_is_allowed_where_the_catalogues_is():
    app = opened("tails", divergence="custom:f=e^t-e", assume="hlogh")
    rows = rows_of(panel_of(app)["tables"]["usable"])
    assert rows["f(t) = e^t-e"]["Bound"] == rows["Exponential"]["Bound"]
