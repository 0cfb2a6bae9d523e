"""Entries that give only f, f′ and their need, with Jeffreys' divergence as the first."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy.special import xlogy

import fdiv_core as fd
from fdiv_core.divergences.declared import Declared
from fdiv_core.divergences.needs import BoundedLoss, ExponentialMoment, PowerMoment
from tests.cases import div_of, loss_of
from tests.core.test_custom import BOUNDED, UNBOUNDED, assert_same_optima

JEFFREYS = div_of("jeffreys")
TWINS = {
    "kl": (lambda t: xlogy(t, t), lambda t: 1 + np.log(t), ExponentialMoment()),
    "chi2": (lambda t: t * t - 1, lambda t: 2 * t, PowerMoment(2)),
    "power:p=1.25": (lambda t: t**1.25 - 1, lambda t: 1.25 * t**0.25, PowerMoment(5)),
    "exp": (lambda t: np.exp(t) - math.e, np.exp, PowerMoment(1)),
    "tv": (lambda t: abs(t - 1) / 2, lambda t: np.sign(t - 1) / 2, BoundedLoss()),
    "hellinger": (lambda t: 1 - t**0.5, lambda t: -0.5 / t**0.5, BoundedLoss()),
    "reverse_kl": (lambda t: -np.log(t), lambda t: -1 / t, BoundedLoss()),
    "reverse_chi2": (lambda t: 1 / t - 1, lambda t: -(t**-2.0), BoundedLoss()),
    "js": (
        lambda t: (t * np.log(t / 2) - (t + 1) * np.log((t + 1) / 2) + math.log(2)) / 2,
        lambda t: np.log(t / (t + 1)) / 2,
        BoundedLoss(),
    ),
    "vincze_le_cam": (lambda t: (2 - 2 * t) / (t + 1), lambda t: -4 / (t + 1) ** 2, BoundedLoss()),
}


@pytest.mark.parametrize("name", TWINS)
def test_a_declared_entry_reproduces_the_hand_tuned_one(name):
    div, known = Declared(name, *TWINS[name])(), div_of(name)
    assert_same_optima(div, known, 1, BOUNDED + UNBOUNDED)
    facts = ("slope_at_zero", "slope_at_infinity", "largest_budget", "curvature")
    assert [getattr(div, x) for x in facts] == pytest.approx([getattr(known, x) for x in facts])
    lam, c = np.array([0.1, 0.5, 0.99, 1, 2])[:, None], np.array([-3, 0, 9.5, 10, 10.01, 30])
    for loss in (BOUNDED[0], loss_of("exponential")):
        expected = fd.bound(known, loss, 0.1, lam, c)
        assert fd.bound(div, loss, 0.1, lam, c) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", TWINS)
def test_a_wrong_need_is_refused(name):
    f, f_prime, need = TWINS[name]
    for wrong in {BoundedLoss(), ExponentialMoment(), PowerMoment(1), PowerMoment(2.01)} - {need}:
        with pytest.raises(fd.InputError, match="does not grow that way"):
            Declared(name, f, f_prime, wrong)()


def test_the_rate_of_the_exponential_moment_is_worked_out():
    div = Declared(
        "", lambda t: 3 * xlogy(t, t), lambda t: 3 + 3 * np.log(t), ExponentialMoment()
    )()
    below, beyond = fd.bound(div, loss_of("exponential"), 0, [2.97, 3.0], 0)
    assert (below, beyond) == (pytest.approx(3 / math.e / 0.01 / 2.97, rel=1e-9), math.inf)


def test_a_class_without_a_kernel_gets_the_default_one():
    class Doubled(fd.Divergence):
        label, need, unit_slope = "2 KL", ExponentialMoment(), 2.0
        f = staticmethod(lambda t: 2 * xlogy(t, t))
        f_prime = staticmethod(lambda t: 2 + 2 * np.log(t))
        _conjugate = _conjugate_prime = None

    loss = loss_of("exponential")
    assert fd.optimize(Doubled(), loss, 2).value == pytest.approx(3.146193221, rel=1e-9)
    assert fd.bound(Doubled(), loss, 0, [1, 2], 0) == pytest.approx([4 / math.e, math.inf])


def jeffreys_terms(s):
    """f*(s), the ratio t = f*′(s), and f(t)."""
    t = 1 / mp.lambertw(mp.exp(1 - s)).real
    return t + mp.log(t) - 1, t, (t - 1) * mp.log(t)


def test_jeffreys_near_the_end_of_the_exponential_moment():
    loss = loss_of("exponential")
    moment = mp.quad(lambda h: jeffreys_terms(0.99 * h)[0] * mp.exp(-h), [0, 5, 50, 500, 5000])
    found = fd.bound(JEFFREYS, loss, 0.1, [0.99, 1], 0)
    assert found == pytest.approx([float(moment + 0.1) / 0.99, math.inf], rel=1e-10)
    assert round(found[0], 3) == 37.637
    assert "exponential moment" in fd.optimize(JEFFREYS, loss_of("lognormal:sigma=1"), 0.1).reason
    assert (JEFFREYS.curvature, fd.divergence("reverse", of=JEFFREYS).label) == (2, "Jeffreys")


@pytest.mark.parametrize("budget", [1e-3, 2])
@pytest.mark.parametrize(
    ("loss", "mean"),
    [
        (fd.empirical([1, 2, 3, 10]), lambda g: sum(map(g, (1, 2, 3, 10))) / 4),
        (loss_of("normal"), lambda g: mp.quad(lambda h: g(h) * mp.npdf(h), [-12, -3, 0, 3, 14])),
        (
            loss_of("burr:c=2,d=1.5", 20),
            lambda g: (
                mp.quad(lambda h: g(h) * 3 * h / (1 + h * h) ** 2.5, [0, 1, 5, 20])
                + g(20) / mp.mpf(401) ** 1.5
            ),
        ),
    ],
    ids=["sample", "normal", "burr"],
)
@mp.workdps(16)
def test_jeffreys_optimum_against_lamberts_function(loss, mean, budget):
    """At the optimum, the ratio has mass 1 and spends the budget, and the bound is the value."""
    best = fd.optimize(JEFFREYS, loss, budget)
    moment, mass, cost = (
        float(mean(lambda h, k=k: jeffreys_terms(best.lam * (h - best.c))[k])) for k in range(3)
    )
    assert best.value == pytest.approx(best.c + (moment + budget) / best.lam, rel=1e-10)
    assert (mass, cost) == pytest.approx((1, budget), rel=1e-6)
