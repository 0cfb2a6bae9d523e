import math

import numpy as np
import pytest

from fdiv_core.paper.tail_assumptions import flattest_power
from tests.pages.running import assert_drawable, board_of, boards_of, opened, rows_of

STEEP = ["Power p = 3", "Exponential", "Pearson χ²"]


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
    assert list(rows_of(board_of(opened("tails", **query))["tables"]["usable"])) == names


def test_a_loss_that_breaks_the_assumption_is_called_out():
    table = board_of(opened("tails", assume="bounded"))["tables"]["usable"]
    assert len(table["rows"]) == 12
    assert table["notes"][0] == "Pareto(3) does not satisfy this assumption."


@pytest.mark.parametrize("order", [1.001, 1.1, 1.7, 2.5, 4, 11, 1000])
def test_the_flattest_power_is_just_steep_enough(order):
    p = flattest_power(order)
    assert order * (1 - 1e-3) < p / (p - 1) <= order * (1 + 1e-12)


def test_the_map_is_finite_exactly_above_the_frontier():
    content = board_of(opened("tails"))
    assert_drawable(content)
    alpha, p, value = np.array(content["figures"]["map"]["data"][0]["customdata"]).T
    assert (np.isfinite(value) == (p / (p - 1) < alpha - 1e-9)).all()
    assert value[(alpha == 3) & (p == 2)] == pytest.approx(1.5 + math.sqrt(0.075), rel=1e-5)


def test_chi2_settles_and_kl_does_not():
    content = boards_of(opened("tails"))[1]
    assert_drawable(content)
    chi2, kl = (
        np.array([t["customdata"][:, 1] for t in figure["data"] if t["uid"].startswith("seed")])
        for figure in content["figures"].values()
    )
    assert chi2[:, -1] == pytest.approx(1.773861, rel=0.03)
    assert np.diff(np.median(kl, axis=0)[[2, 6, 10]]).min() > 0.1
    assert "+∞" in content["figures"]["illusion1"]["layout"]["title"]["text"]
