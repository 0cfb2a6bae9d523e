"""Jeffreys' divergence, the entry of the catalogue that is given by a formula alone."""

import math

import mpmath as mp
import pytest

import fdiv_core as fd
from tests.cases import div_of, loss_of

JEFFREYS = div_of("jeffreys")


def test_the_rate_of_the_exponential_moment_is_worked_out():
    div = div_of("custom:f=3*t*log(t)")
    below, beyond = fd.bound(div, loss_of("exponential"), 0, [2.97, 3.0], 0)
    assert (below, beyond) == (pytest.approx(3 / math.e / 0.01 / 2.97, rel=1e-9), math.inf)


def test_naming_a_formula_leaves_the_typed_one_as_it_was():
    typed = fd.divergence("custom:f=(t - 1) * log(t)")
    assert (JEFFREYS.label, typed.label) == ("Jeffreys", "f(t) = (t - 1) * log(t)")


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
