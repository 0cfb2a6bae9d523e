"""The bounds over many decades of λ and c, and searches that have far to go."""

import math

import mpmath as mp
import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.bounds import forms_of
from fdiv_core.paper import rows_for
from fdiv_core.solver import valley
from tests.cases import DIVERGENCE_SPECS, div_of, loss_of

H = [1.0, 2, 3, 10]
TYPED = ["f=t*log(t)", "f=(t-1)^2", "f=t^3-1", "f=abs(t-1)/2", "f=(sqrt(t)-1)^2", "g=t^3"]
SPECS = [*DIVERGENCE_SPECS, "power:p=1.02", *(f"custom:{text}" for text in TYPED)]
LOSSES = [
    fd.empirical(H),
    loss_of("exponential"),
    loss_of("lognormal:sigma=1.2"),
    loss_of("beta:a=2,b=5,loc=-3"),
    loss_of("student_t:df=3", 8),
]


def far_points(rng, div, loss, count):
    """Anywhere, and beside the valley's far ends, where the terms of a bound cancel most."""
    lam = 10 ** rng.uniform(-22, 14, count)
    anywhere = rng.choice([-1, 1], count) * 10 ** rng.uniform(-2, 22, count)
    nudge = rng.choice([-1, 1], count) * 10 ** rng.uniform(-16, 0, count)
    beside = loss.mean - div.unit_slope / lam * (1 + nudge) + nudge
    moderate = 10 ** rng.uniform(-2, 0, count)
    return np.r_[lam, lam, moderate], np.r_[anywhere, beside, anywhere]


@pytest.mark.parametrize("text", SPECS)
def test_no_bound_is_below_the_optimum(text):
    div, rng = div_of(text), np.random.default_rng(0)
    budgets = np.array([0, 1e-14, 1e-7, 0.1])[:, None]
    for loss in filter(div.need.met_by, LOSSES):
        best = np.array([[fd.optimize(div, loss, budget).value] for budget in budgets.flat])
        floor = best - 1e-10 * (np.abs(best) + loss.deviation)
        lam, c = far_points(rng, div, loss, 60 if loss is LOSSES[0] else 15)
        for form in forms_of(div):
            assert (fd.bound(div, loss, budgets, lam, c, form) >= floor).all(), (loss, form)
        for row in rows_for(div, loss):
            assert (row.value(loss, budgets, lam, c) >= floor).all(), (loss, row.name)


@pytest.mark.parametrize("c", [-30, -1e4, -1e8, -1e12, -1e16, -1e200])
def test_refined_chi2_does_not_depend_on_a_c_below_the_loss(c):
    found = fd.bound(div_of("chi2"), loss_of("exponential"), 0.1, 0.6324555, c, "refined")
    assert found == pytest.approx(1 + 0.6324555 / 4 + 0.1 / 0.6324555, rel=1e-11)


@pytest.mark.parametrize(
    ("sigma", "lam", "c"), [(1.2, 2e-16, -5e16), (1.2, 2e-16, -1e17), (0.3, 1e-9, -2e9)]
)
@mp.workdps(150)
def test_the_refined_form_of_a_high_moment(sigma, lam, c):
    def moment(order):
        terms = (
            mp.binomial(order, k) * mp.exp((k * mp.mpf(sigma)) ** 2 / 2) * mp.mpf(-c) ** (order - k)
            for k in range(order + 1)
        )
        return sum(terms) * (mp.mpf(lam) / p) ** order

    p = mp.mpf(51) / 50
    mass = moment(50)
    exact = c + ((p - 1) * moment(51) + mass**p - (mass - 1) * p * mass ** (p - 1)) / lam
    div, loss = div_of("power:p=1.02"), fd.loss("lognormal", sigma=sigma)
    assert fd.bound(div, loss, 0, lam, c, "refined") == pytest.approx(float(exact), rel=1e-9)


@pytest.mark.parametrize("text", ["chi2", "power:p=3", "hellinger", "reverse_kl", "vincze_le_cam"])
def test_a_closed_form_tends_to_the_mean_as_c_recedes(text):
    div, loss = div_of(text), loss_of("beta:a=2,b=5")
    c = np.array([1e12, 1e16, 1e40]) * (1 if div.has_wall else -1)
    assert rows_for(div, loss)[0].value(loss, 0, c=c) == pytest.approx([2 / 7] * 3, rel=1e-11)


@pytest.mark.parametrize(("clip", "budget"), [(100, 1), (300, 3), (300, 30), (1000, 3)])
def test_a_trial_with_almost_no_mass_does_not_end_the_search(clip, budget):
    loss = loss_of("exponential", clip)
    found = fd.optimize(div_of("custom:f=t*log(t)"), loss, budget).value
    assert found == pytest.approx(fd.optimize(div_of("kl"), loss, budget).value, rel=1e-10)
    assert clip > 100 or math.isclose(found, 3.146193221, rel_tol=1e-9)


def test_the_valley_is_found_forty_decades_away():
    div, loss, lam = div_of("power:p=1.02"), loss_of("lognormal:sigma=1.3").sketch(), 2e-18
    c = valley(div, loss, np.array([lam]))
    assert c > 1e42
    assert loss.upper_norm(50, c) * lam / 1.02 == pytest.approx(1, rel=1e-6)  # so the mass is 1
