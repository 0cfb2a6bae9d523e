"""Mixtures, as losses and as they are spelt."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from fdiv_core.losses import parse_loss


@pytest.mark.parametrize("budget", [0.01, 0.7])
def test_two_halves_of_a_distribution_give_its_optimum(div, budget):
    halves = fd.mixture([(1, "uniform:scale=0.25"), (3, "uniform:loc=0.25,scale=0.75")])
    whole, mixed = (fd.optimize(div, x, budget) for x in ("uniform", halves))
    assert mixed.value == pytest.approx(whole.value, rel=1e-9)
    assert mixed.status == whole.status
    lam, c = [0.1, 2], [6, 1.3]
    assert fd.bound(div, halves, 0.1, lam, c) == pytest.approx(
        fd.bound(div, "uniform", 0.1, lam, c)
    )


def test_a_mixture_of_samples_is_their_weighted_union(div):
    mixed = fd.mixture([(0.5, [1, 2]), (0.5, fd.mixture([(1, [2, 3, 10]), (0, "normal")]))])
    union = fd.empirical([1, 2, 3, 10], [3, 5, 2, 2])
    assert fd.optimize(div, mixed, 0.3).value == pytest.approx(fd.optimize(div, union, 0.3).value)
    for level in (0.25, 2 / 3, 0.7, 0.99):
        assert fd.value_at_risk(mixed, level) == fd.value_at_risk(union, level)
        assert fd.worst_quantile(div, mixed, 0.01, level) == fd.worst_quantile(
            div, union, 0.01, level
        )


def test_a_mixture_has_the_tail_of_its_heaviest_part():
    mixed = fd.mixture([(1, "normal"), (1e-12, "pareto:alpha=3")])
    assert fd.optimize("kl", mixed, 0.1).status == "infinite"
    assert math.isfinite(fd.optimize("chi2", mixed, 0.1).value)
    assert fd.value_at_risk(mixed, 1 - 2**-50) == pytest.approx(
        (1e-12 * 2**50) ** (1 / 3), rel=1e-9
    )
    assert fd.survival(mixed, 1e3) == pytest.approx(1e-21, rel=1e-9, abs=0)


def test_kl_on_two_bumps_follows_from_their_moment_generating_function():
    lam = np.array([0.1, 1, 7])
    exact = np.log(0.4 * np.exp(-3 * lam) + 0.6 * np.exp(3 * lam)) / lam + lam / 2
    found = fd.bound("kl", "0.4*normal:loc=-3+0.6*normal:loc=3", 0, lam, 0, "refined")
    assert found == pytest.approx(exact, rel=1e-10)


def test_its_draws_its_quantiles_and_its_pickle():
    mixed = fd.loss("0.4*normal:loc=-3+0.6*exponential").clip(2)
    draws = mixed.draw(20_000, np.random.default_rng(0))
    assert draws[:500].mean() == pytest.approx(mixed.mean, abs=0.3)  # so they come in no order
    assert draws.std() == pytest.approx(mixed.std, rel=0.02)
    assert fd.value_at_risk(mixed, 1e-20) == pytest.approx(stats.norm.ppf(2.5e-20) - 3)
    assert fd.value_at_risk(mixed, 0.95) == 2
    assert pickle.loads(pickle.dumps(mixed)).mean == mixed.mean


@pytest.mark.parametrize(
    "text",
    [
        "0.25*laplace+0.75*normal:loc=1e3",
        "0.25*laplace 0.75*normal:loc=1e+3",  # as a link gives a + that was typed into it
        " 25% * laplace + 75% * normal: loc = 1000 ",
        "1*laplace+3e+0*normal:loc=+1000",
    ],
)
def test_every_way_of_typing_it_has_one_spelling(text):
    assert str(parse_loss(text)) == "0.25*laplace+0.75*normal:loc=1000"
    assert parse_loss(text) == parse_loss(fd.loss(text).spelling)


def test_a_new_share_leaves_the_rest_to_the_others():
    spec = parse_loss("0.2*normal+0.2*uniform+0.6*laplace").changed("weight1", 0.6)
    assert str(spec.changed("loc3", 2)) == "0.6*normal+0.1*uniform+0.3*laplace:loc=2"


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([], "pairs"),
        (["normal", "laplace"], "pairs"),
        ([("normal", 0.5)], "each part must be"),
        ([(-1, "normal"), (2, "laplace")], "weight must be"),
        ([(math.nan, "normal")], "weight must be"),
        ([(0, "normal")], "not all be zero"),
        ([(1, "normal")] * 101, "100 parts"),
        ("normal+0.5*laplace", "each with its weight"),
        ("0*normal+0*laplace", "not all be zero"),
        ("0.5*normal+0.5*pareto", "needs alpha"),
    ],
)
def test_a_bad_mixture_is_refused(parts, words):
    with pytest.raises(fd.InputError, match=words):
        fd.loss(parts) if isinstance(parts, str) else fd.mixture(parts)
