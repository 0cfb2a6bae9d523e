"""Tables 1 and 2, Remark 7 and Section 5, each against the generic route."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

import fdiv_core as fd
from fdiv_core.paper.closed_forms import table_rows
from fdiv_core.paper.extension import extended_bound
from tests.cases import div_of, loss_of

H, PI = np.array([-1.0, 0.5, 2, 3, 10]), np.array([0.1, 0.3, 0.3, 0.2, 0.1])
SAMPLE = fd.empirical(H, PI)
BOUNDED = [SAMPLE, loss_of("pareto:alpha=2.5", 10), loss_of("beta:a=2,b=5,scale=10")]
RHO, LAM, C = 0.15, 0.3, 11.0
ROOM = C - H


def positive_power(order, shift=0.0):
    return PI @ np.maximum(H - shift, 0) ** order


def lin_row(theta):
    constant = (1 - theta) * math.log(1 - theta) + theta * math.log(theta)
    mean = PI @ np.log(1 - np.exp(-LAM * ROOM / theta))
    return C - (1 - theta) * mean / LAM + (RHO + constant) / LAM


VARIANCE = positive_power(2) - positive_power(1) ** 2
ENTROPY = positive_power(3) - positive_power(2) ** 1.5
# (divergence, row, c): the row's value and its λ*, written out as in the corrected tables
TABLES = {
    ("kl", 0, C): ((math.log(PI @ np.exp(LAM * H)) + RHO) / LAM, LAM),
    ("power:p=1.5", 1, 0): (
        positive_power(2) ** 0.5 + ENTROPY ** (1 / 3) * RHO ** (2 / 3),
        1.5 * (RHO / ENTROPY) ** (1 / 3),
    ),
    ("chi2", 1, 0): (positive_power(1) + math.sqrt(VARIANCE * RHO), 2 * math.sqrt(RHO / VARIANCE)),
    ("power:p=3", 0, 1): (
        1 + positive_power(1.5, 1) ** (2 / 3) * (1 + RHO) ** (1 / 3),
        3 * ((1 + RHO) / positive_power(1.5, 1)) ** (2 / 3),
    ),
    ("power:p=0.75", 0, C): (
        C - (PI @ ROOM**-3) ** (-1 / 3) * (1 - RHO) ** (4 / 3),
        0.75 * ((1 - RHO) / (PI @ ROOM**-3)) ** (-1 / 3),
    ),
    ("power:p=-2", 0, C): (
        C - (PI @ ROOM ** (2 / 3)) ** 1.5 * (1 + RHO) ** -0.5,
        2 * ((1 + RHO) / (PI @ ROOM ** (2 / 3))) ** 1.5,
    ),
    ("tv", 0, C): (10 + PI @ np.maximum(H - 10, -1 / LAM) + RHO / LAM, LAM),
    ("hellinger", 0, C): (C - (1 - RHO) ** 2 / (PI @ ROOM**-1), PI @ ROOM**-1 / (2 - 2 * RHO)),
    ("reverse_chi2", 0, C): (
        C - (PI @ ROOM**0.5) ** 2 / (1 + RHO),
        ((1 + RHO) / (PI @ ROOM**0.5)) ** 2,
    ),
    ("reverse_kl", 0, C): (
        C - math.exp(PI @ np.log(ROOM) - RHO),
        math.exp(RHO - PI @ np.log(ROOM)),
    ),
    ("lin:theta=0.3", 0, C): (lin_row(0.3), LAM),
    ("js", 0, C): (
        C - PI @ np.log(1 - np.exp(-2 * LAM * ROOM)) / (2 * LAM) + (RHO - math.log(2)) / LAM,
        LAM,
    ),
    ("vincze_le_cam", 0, C): (
        2 * C - PI @ H - 4 * (PI @ ROOM**0.5) ** 2 / (2 + RHO),
        ((1 + RHO / 2) / (PI @ ROOM**0.5)) ** 2,
    ),
}


@pytest.mark.parametrize(("key", "expected"), TABLES.items(), ids=map(str, TABLES))
def test_the_rows_as_written(key, expected):
    spec, index, c = key
    row = table_rows(div_of(spec))[index]
    found = row.value(SAMPLE, RHO, LAM, c), row.lam_star(SAMPLE, RHO, LAM, c)
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("loss", BOUNDED)
@pytest.mark.parametrize(("spec", "index", "c"), TABLES)
def test_each_row_is_theorem_three_at_its_lambda(spec, index, c, loss):
    div = div_of(spec)
    row = table_rows(div)[index]
    lam = row.lam_star(loss, RHO, LAM, c)
    form = "refined" if index or spec == "kl" else "plain"
    at = 10 - 0.5 / lam if spec == "tv" else c
    values = fd.bound(div, loss, RHO, lam * np.array([1, 0.999, 1.001]), at, form)
    assert row.value(loss, RHO, LAM, c) == pytest.approx(values[0], rel=1e-10)
    if "lam" not in row.free:
        assert values.argmin() == 0


@pytest.mark.parametrize("loss", BOUNDED)
def test_rows_reach_the_optimum_or_lie_above_it(spec, div, loss):
    best = fd.optimize(div, loss, RHO)
    for row in table_rows(div):
        if row.applies_to(loss):
            value = row.value(loss, RHO, best.lam, best.c)
            assert value >= best.value * (1 - 1e-10)
            if row.free and spec != "vincze_le_cam":
                assert value == pytest.approx(best.value, rel=1e-9)


def test_rows_are_infinite_without_their_moment(div):
    for row in table_rows(div):
        assert row.value(loss_of("pareto:alpha=0.9"), RHO, LAM, C) == math.inf
        if div.has_pole:
            assert row.value(SAMPLE, RHO, LAM, 9.99) == math.inf


def test_the_best_scale_of_total_variation_is_a_quantile():
    best = fd.optimize(div_of("tv"), loss_of("beta:a=2,b=5"), RHO)
    assert 1 / best.lam == pytest.approx(1 - stats.beta(2, 5).ppf(RHO), rel=1e-12)


def test_vincze_le_cam_pays_for_its_extension_at_large_budgets():
    div = div_of("vincze_le_cam")
    (row,) = table_rows(div)
    least = optimize.minimize_scalar(lambda c: row.value(SAMPLE, 1.5, c=c), bounds=(10, 20)).fun
    assert least > fd.optimize(div, SAMPLE, 1.5).value * 1.001


@pytest.mark.parametrize("spec", ["chi2", "exp", "vincze_le_cam"])
def test_remark_seven_is_the_conjugate_of_the_extended_f(spec):
    div, lam, c = div_of(spec), 0.9, 10.5 if spec == "vincze_le_cam" else 1.0
    zero, slope, near = div.f(np.array(1e-300)), *div.f_prime(np.array([0.0, 1e-7]))

    def extended_f(t):
        return div.f(np.array(t)) if t > 0 else zero + slope * t + (near - slope) / 2e-7 * t * t

    def conjugate(s):
        return -optimize.minimize_scalar(lambda t: extended_f(t) - s * t, bounds=(-20, 20)).fun

    generic = c + (PI @ [conjugate(s) for s in lam * (H - c)] + RHO) / lam
    assert extended_bound(div, SAMPLE, RHO, lam, c) == pytest.approx(generic, rel=1e-6)
    assert generic > fd.bound(div, SAMPLE, RHO, lam, c) + 0.01


@pytest.mark.parametrize("c", [-3, 0.2, 4])
def test_remark_seven_on_a_named_law(c):
    """For χ² the extended conjugate is 1 + s²/4 everywhere, and Student's t(5) has variance 5/3."""
    exact = c + (1 + 0.25 * (5 / 3 + c * c) / 4 + RHO) / 0.5
    chi2 = div_of("chi2")
    assert extended_bound(chi2, loss_of("student_t:df=5"), RHO, 0.5, c) == pytest.approx(
        exact, 1e-11
    )
    assert extended_bound(chi2, loss_of("student_t:df=2", 5), RHO, 0.5, c) == math.inf
    with pytest.raises(ValueError, match="KL"):
        extended_bound(div_of("kl"), SAMPLE, RHO, 0.5, c)


@pytest.mark.parametrize("alpha", [1.01, 1.3, 3])
def test_the_entropy_bound(alpha):
    div, loss = div_of("exp"), fd.loss("pareto", alpha=alpha)
    (row,) = table_rows(div)
    mean = alpha / (alpha - 1)
    exact = alpha / (alpha - 1) ** 2 - mean * math.log(mean) + math.log(math.e + RHO) * mean
    assert row.value(loss, RHO) == pytest.approx(exact, rel=1e-10)
    lam = row.lam_star(loss, RHO)
    assert fd.optimize(div, loss, RHO).value <= fd.bound(div, loss, RHO, lam, 0) * (1 + 1e-12)
    if lam >= 1:  # then s ≥ 1 everywhere, and the row is the plain form at c = 0
        assert fd.bound(div, loss, RHO, lam, 0) == pytest.approx(exact, rel=1e-10)
    with pytest.raises(ValueError, match="≥ 0"):
        row.value(SAMPLE, RHO)
