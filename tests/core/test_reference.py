import math

import numpy as np
import pytest

import fdiv_core as fd
from tests.cases import case_of, reference

FOUR = [1, 2, 3, 10]
KL, CHI2 = fd.divergence("kl"), fd.divergence("chi2")


@pytest.mark.parametrize("row", reference("worst_case.json"))
def test_worst_case(row):
    div, loss = case_of(row)
    best = fd.optimize(div, loss, row["budget"])
    assert best.value == pytest.approx(float(row["value"]), rel=1e-9)
    assert best.status == row["status"]
    assert 0 <= best.gap < 1e-8
    if best.status in ("attained", "boundary"):
        assert fd.bound(div, loss, row["budget"], best.lam, best.c) == pytest.approx(best.value)


@pytest.mark.parametrize("row", reference("points.json"))
def test_points(row):
    value = fd.bound(*case_of(row), row["budget"], row["lam"], row["c"], row["form"])
    assert value == pytest.approx(row["value"], rel=1e-9)


@pytest.mark.parametrize(
    ("div", "loss", "budget", "value"),
    [
        (KL, fd.empirical(FOUR), math.log(2), 8.50585296263),
        (KL, fd.empirical(np.multiply(FOUR, 1e6)), math.log(2), 8.50585296263e6),
        (CHI2, fd.empirical(FOUR), 2, 8.97911212877),
        (CHI2, fd.empirical(FOUR), 3, 10),
        (KL, fd.empirical([1, 2, 100], [0.5, 0.5, 0]), 1, 2),
    ],
)
def test_optima_that_other_tools_get_wrong(div, loss, budget, value):
    assert fd.optimize(div, loss, budget).value == pytest.approx(value, rel=1e-11)


def test_divergences_that_other_tools_get_wrong():
    assert KL.between([0, 0.1, 0.9], [0.1, 0.1, 0.8]) == pytest.approx(0.106004732, rel=1e-8)
    assert CHI2.between([1, 0], [0.5, 0.5]) == 1
    assert 0 <= fd.divergence("js").between([0.1 + 0.2, 0.7], [0.3, 0.7]) < 1e-30


def test_the_refined_form_is_refused_where_it_is_false():
    cubic, loss = fd.divergence("power", p=3), fd.empirical(FOUR)
    mass = cubic.conjugate_prime(0.25 * (np.array(FOUR) - 1)).mean()
    correction = (cubic.f(mass) - (mass - 1) * cubic.f_prime(mass)) / 0.25
    unchecked = fd.bound(cubic, loss, 0.1, 0.25, 1) + correction
    assert unchecked.item() == pytest.approx(4.238, abs=1e-3)
    assert fd.optimize(cubic, loss, 0.1).value == pytest.approx(4.627, abs=1e-3)
    with pytest.raises(ValueError, match="concave"):
        fd.bound(cubic, loss, 0.1, 0.25, 1, form="refined")
