"""From what is assumed of the tail to the divergences that give a finite bound."""

import math

import pytest

import fdiv_core as fd
from fdiv_core.paper import ASSUMPTIONS, flattest_power
from tests.cases import div_of, loss_of

ORDERS = [1.001, 1.2, 1.5, 1.9999, 2, 2.0001, 2.5, 3, 11, 1000]


def verdicts(div):
    return [one.allows(div, order) for one in ASSUMPTIONS.values() for order in ORDERS]


def test_an_assumption_allows_what_is_finite_on_its_heaviest_tail(div):
    for order in ORDERS:
        heaviest = {
            "bounded": "uniform",
            "exponential": "exponential",
            "moments": f"pareto:alpha={order * (1 + 1e-9)}",
            "hlogh": "pareto:alpha=1.000000001",
        }
        for name, loss in heaviest.items():
            assert ASSUMPTIONS[name].allows(div, order) is div.need.met_by(loss_of(loss))


@pytest.mark.parametrize(
    ("typed", "twin"),
    [
        ("f=e^t-e", "exp"),
        ("g=t*log(t) - t", "exp"),
        ("f=t*log(t)", "kl"),
        ("g=exp(t)", "kl"),
        ("f=(t-1)^2", "chi2"),
        ("g=t^3", "power:p=1.5"),
        ("f=t^1.1 - 1", "power:p=1.1"),
        ("f=t^6 - 1", "power:p=6"),
        ("f=(sqrt(t)-1)^2", "hellinger"),
        ("f=abs(t-1)/2", "tv"),
    ],
)
def test_a_typed_twin_agrees_with_the_catalogue(typed, twin):
    assert verdicts(div_of(f"custom:{typed}")) == verdicts(div_of(twin))


@pytest.mark.parametrize(
    ("typed", "assumption", "allowed"),
    [
        ("f=exp(t^2) - e", "hlogh", True),
        ("f=exp(sqrt(t+1)) - exp(sqrt(2))", "hlogh", False),
        ("f=exp(sqrt(t+1)) - exp(sqrt(2))", "moments", True),
        ("g=t*log(1+t)^2", "hlogh", False),
        ("g=t^2*log(e+t)", "moments", False),
        ("f=t^2*log(1+t)^3 - log(2)^3", "moments", True),
        ("g=exp(t^2)", "exponential", False),
        ("f=t*log(1+t)^2 - log(2)^2", "exponential", True),
        ("f=t*log(1+t)^2 - log(2)^2", "moments", False),
    ],
)
def test_slow_factors_decide_on_the_threshold(typed, assumption, allowed):
    assert ASSUMPTIONS[assumption].allows(div_of(f"custom:{typed}"), 2) is allowed


def test_unknown_growth_is_neither_allowed_nor_ruled_out():
    opaque = fd.divergence("custom", f=lambda t: t * math.log(t))
    assert [one.allows(opaque, 2) for one in ASSUMPTIONS.values()] == [True, None, None, None]


@pytest.mark.parametrize("order", [1.001, 1.1, 1.7, 2.5, 4, 11, 1000])
def test_the_flattest_power_is_just_steep_enough(order):
    p = flattest_power(order)
    assert order * (1 - 1e-3) < p / (p - 1) <= order * (1 + 1e-12)
    assert ASSUMPTIONS["moments"].allows(fd.divergence("power", p=p), order)
