"""Quantiles, shortfalls and divergences at the ends of their ranges, against exact values."""

import math

import mpmath as mp
import pytest

import fdiv_core as fd

LEVELS = [1e-300, 1e-30, 1e-4, 0.5 - 1e-9, 0.5 + 1e-13, 0.9, 1 - 1e-12, 1 - 2**-53]


def student(df):
    def below(x):
        tail = mp.betainc(df / 2, 0.5, 0, df / (df + x * x), regularized=True) / 2
        return tail if x < 0 else 1 - tail

    return below


BELOW = {
    "loglogistic:alpha=2": lambda x: x * x / (1 + x * x),
    "burr:c=3,d=0.5": lambda x: -mp.expm1(-mp.log1p(x**3) / 2),
    "beta:a=3,b=5": lambda x: mp.betainc(3, 5, 0, min(x, 1), regularized=True),
    "gamma:shape=2": lambda x: mp.gammainc(2, 0, x, regularized=True),
    "frechet:alpha=3": lambda x: mp.exp(-(x**-3)),
    "pareto:alpha=3": lambda x: 1 - x**-3,
    "normal": mp.ncdf,
    "laplace": lambda x: mp.exp(x) / 2 if x < 0 else 1 - mp.exp(-x) / 2,
    "gev:xi=0": lambda x: mp.exp(-mp.exp(-x)),
    "gev:xi=-0.25": lambda x: mp.exp(-(max(1 - x / 4, 0) ** 4)),
    **{f"student_t:df={df}": student(df) for df in (1, 1.5, 3, 4)},
}


@pytest.mark.parametrize("law", BELOW)
def test_the_value_at_risk_at_every_level(law):
    for level in LEVELS:
        x = fd.value_at_risk(law, level)
        with mp.workdps(60):
            less, more = (BELOW[law](mp.mpf(x + side * 1e-10 * abs(x))) for side in (-1, 1))
        assert less <= level <= more, level


def test_a_light_atom_or_a_fitted_tail_is_not_lost_at_a_high_level():
    assert fd.value_at_risk(fd.empirical([1, 2], [1, 5e-13]), 1 - 1e-13) == 2
    fit = fd.fitted_tail([(k / 300) ** -0.5 for k in range(1, 301)])
    exact = fit.threshold + fit.scale * ((fit.share * 2**50) ** fit.xi - 1) / fit.xi
    assert fd.value_at_risk(fit, 1 - 2**-50) == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize("df", [1.5, 4])
def test_the_conditional_value_at_risk_of_students_t(df):
    law = fd.loss("student_t", df=df)
    for level in LEVELS:
        x = mp.mpf(fd.value_at_risk(law, level))
        density = (1 + x * x / df) ** (-(df + 1) / 2) / mp.sqrt(df) / mp.beta(df / 2, 0.5)
        exact = float((df + x * x) / (df - 1) * density / (1 - level))
        assert fd.conditional_value_at_risk(law, level) == pytest.approx(exact, rel=1e-9, abs=0)


def test_a_conditional_value_at_risk_that_would_be_all_rounding_is_an_error():
    with pytest.raises(fd.ConvergenceError, match="lower tail"):
        fd.conditional_value_at_risk(fd.loss("student_t", df=1).clip(5), 1e-20)


def test_the_worst_median_moves_with_the_least_budget():
    exact = math.sqrt(1e-18 / 2) / 0.375  # the chance that moves, over the density at 0
    assert exact < fd.worst_quantile("kl", "student_t:df=4", 1e-18, 0.5) < 1.0001 * exact


@pytest.mark.parametrize("name", ["power:p=20", "custom:f=t^20-1"])
def test_a_cost_is_right_where_f_overflows(name):
    assert 1e-280 <= fd.worst_probability(name, 1e-300, 1e100) < 1.000000001e-280
    assert fd.divergence(name).between([1e-280, 1], [1e-300, 1]) == pytest.approx(1e100, rel=1e-9)


def test_a_cost_is_right_where_f_overflows_near_zero():
    found = fd.divergence("power:p=-20").between([1e-120, 1], [1e-100, 1])
    assert found == pytest.approx(1e300, rel=1e-9)


@pytest.mark.parametrize("formula", ["exp(t)-e", "t^2*log(t)^2+4*(t-1)^2"])
def test_a_typed_f_that_overflows_and_cannot_be_continued_is_an_error(formula):
    with pytest.raises(fd.ConvergenceError, match="range of a float"):
        fd.worst_probability(f"custom:f={formula}", 1e-300, 1e100)


def test_a_quantile_that_depends_on_an_unknown_growth_is_an_error():
    opaque = fd.divergence("custom", f=lambda t: t * math.log(t))
    with pytest.raises(fd.ConvergenceError, match="range of a float"):
        fd.worst_quantile(opaque, "normal", 12, 0.99)
    assert fd.worst_quantile(opaque, [1, 2, 3], 12, 0.99) == 3


@pytest.mark.parametrize(
    ("name", "slight", "disjoint"),
    [
        ("tv", 0.001, 1),
        ("custom:f=abs(t-1)/2+3*(t-1)", 0.001, 1),
        ("hellinger", 1 - math.sqrt(0.999), 1),
        ("custom:f=(sqrt(t)-1)^2", 2 - 2 * math.sqrt(0.999), 2),
        ("js", 3.466986528e-4, math.log(2)),
        ("vincze_le_cam", 0.001 + 1e-6 / 1.999, 2),
        ("reverse_kl", -math.log(0.999), math.inf),
        ("reverse:custom:f=(t-1)^2", 1 / 0.999 - 1, math.inf),
        *((name, math.inf, math.inf) for name in ("kl", "chi2", "jeffreys", "custom:g=t^2")),
    ],
)
def test_mass_where_pi_has_none_costs_the_slope_at_infinity(name, slight, disjoint):
    div = fd.divergence(name)
    assert div.between([0.999, 0.001], [1, 0]) == pytest.approx(slight, rel=1e-9)
    assert div.between([0, 1], [1, 0]) == pytest.approx(disjoint, rel=1e-9)


@pytest.mark.parametrize("name", ["kl", "chi2", "tv", "js", "hellinger"])
def test_a_closed_form_is_at_its_best_over_what_is_not_given(name):
    values = [1, 2, 3, 10]
    best, least = fd.optimize(name, values, 0.1), fd.closed_forms(name, values, 0.1)
    assert fd.closed_forms(name, values, 0.1, lam=best.lam) == pytest.approx(least, rel=1e-9)
    assert fd.closed_forms(name, values, 0.1, c=best.c) == pytest.approx(least, rel=1e-9)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_closed_forms_and_certificates_scale_with_the_loss(unit):
    def found(scale):
        forms = fd.closed_forms("chi2", fd.loss("normal", scale=scale), 0.1).values()
        certified = fd.risk_bound("kl", scale, 1, sub_gaussian=scale, n=100).value
        return [x / scale for x in (*forms, certified)]

    assert found(unit) == pytest.approx(found(1), rel=1e-9)


def test_a_closed_form_at_a_shift_alone():
    found = fd.closed_forms("chi2", "normal", 0.1, c=0)
    assert found["Table 1, power row"] == pytest.approx(math.sqrt(0.5 * 1.1))
