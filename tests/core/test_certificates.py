import itertools
import math

import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import rel_entr, softmax

import fdiv_core as fd
from fdiv_core.pac_bayes import moments
from tests.cases import div_of

KL, CHI2 = div_of("kl"), div_of("chi2")
RNG = np.random.default_rng(0)
RISKS, PRIOR, NU = RNG.uniform(0.1, 0.6, 9), *RNG.dirichlet(np.full(9, 2.0), 2)
R, D = NU @ RISKS, KL.between(NU, PRIOR)


def stated(div, **assumption):
    return fd.certificate(div, RISKS, epsilon=0.1, prior=PRIOR, posterior=NU, **assumption).value


def test_each_statement_by_hand():
    chi2, n = CHI2.between(NU, PRIOR), 400
    cubic = 1 + div_of("power:p=3").between(NU, PRIOR)
    assert stated(div_of("power:p=3"), moment=0.002) == pytest.approx(
        R + 0.02 ** (2 / 3) * cubic ** (1 / 3)
    )
    assert stated(KL, sub_gaussian=2, n=n, lam=30) == pytest.approx(
        R + (D + math.log(20)) / 30 + 0.15
    )
    assert stated(CHI2, method="begin", n=n) == pytest.approx(R + math.sqrt((chi2 + 1) / 160))
    budget = (D + math.log(400)) / n
    assert stated(KL, method="mcallester", n=n) == pytest.approx(R + math.sqrt(budget / 2))
    for div, allowed in ((KL, budget), (CHI2, math.sqrt(40 * (1 + chi2)) / n)):
        seeger = stated(div, method="seeger", n=n)
        assert rel_entr([R, 1 - R], [seeger, 1 - seeger]).sum() == pytest.approx(allowed)
        assert R < seeger < stated(div, method="mcallester", n=n)
    catoni = stated(KL, method="catoni", n=n, lam=200)
    assert -math.log(1 - (1 - math.exp(-0.5)) * catoni) == pytest.approx(
        0.5 * R + (D + math.log(10)) / n
    )


def test_a_bounded_loss_gives_the_worst_case_of_a_two_point_gap(div):
    spent = div.between(NU, PRIOR)
    if div.label == "KL":
        assert stated(div, loss_range=(0, 2), n=400) == stated(div, sub_gaussian=1, n=400)
        return
    hoeffding = math.sqrt(math.log(20) / 800)
    expected = fd.optimize(div, fd.loss("bernoulli", p=hoeffding, scale=2), spent).value
    if div.label == CHI2.label:
        expected = min(expected, 2 * math.sqrt((1 + spent) / 160))
    assert stated(div, loss_range=(0, 2), n=400) == pytest.approx(R + expected, rel=1e-9)
    markov = fd.optimize(div, fd.loss("bernoulli", p=math.sqrt(1e-5 / 0.1), scale=2), spent).value
    if getattr(div, "p", 0) < 2:
        assert stated(div, loss_range=(0, 2), n=400, gap_variance=4e-5) == pytest.approx(R + markov)


@pytest.mark.parametrize("p", [1.25, 1.5, 2, 3, 6])
@pytest.mark.parametrize("moment", [1e-7, 1e-3, 0.5])
def test_the_best_power_posterior_agrees_with_cvxpy(p, moment):
    nu, level = cp.Variable(9, nonneg=True), (moment / 0.05) ** (1 - 1 / p)
    norm = cp.pnorm(cp.multiply(PRIOR ** (1 / p - 1), nu), p)
    problem = cp.Problem(cp.Minimize(RISKS @ nu + level * norm), [cp.sum(nu) == 1])
    least = problem.solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-11)
    found = fd.certificate(fd.divergence("power", p=p), RISKS, moment=moment, prior=PRIOR)
    assert found.value == pytest.approx(least, rel=1e-7)
    assert found.posterior == pytest.approx(nu.value, abs=3e-4)


def test_the_best_kl_posterior_agrees_with_cvxpy():
    nu = cp.Variable(9)
    objective = RISKS @ nu + (cp.sum(cp.rel_entr(nu, PRIOR)) + math.log(40)) / 25 + 25 / 200
    least = cp.Problem(cp.Minimize(objective), [cp.sum(nu) == 1]).solve(cp.CLARABEL)
    found = fd.certificate(KL, RISKS, prior=PRIOR, sub_gaussian=1, n=100, lam=25)
    assert found.value == pytest.approx(least, rel=1e-7)
    assert found.posterior == pytest.approx(nu.value, abs=1e-4)


@pytest.mark.parametrize("method", [None, "mcallester", "seeger", "catoni"])
def test_no_posterior_beats_the_best(spec, div, method):
    risks = [0.02, 0.05, 0.95, 0.9]
    given = {"loss_range": (0, 1), "n": 3000, "method": method, "prior": [0.3, 0.3, 0.2, 0.2]}
    best = fd.certificate(div, risks, **given)
    assert best.applicable == (
        not method or spec == "kl" or (method != "catoni" and getattr(div, "p", 0) > 1)
    )
    rng = np.random.default_rng(1)
    others = [*rng.dirichlet(np.ones(4), 6), *rng.dirichlet(1e-3 + 3000 * best.posterior, 12)]
    assert all(
        best.value <= fd.certificate(div, risks, posterior=nu, **given).value + 1e-9
        for nu in others
    )


def test_the_searched_posterior_agrees_with_a_general_optimiser():
    def value(logits):
        nu = softmax(logits)
        return nu @ RISKS + math.sqrt((rel_entr(nu, PRIOR).sum() + math.log(400)) / 200)

    found = fd.certificate(KL, RISKS, prior=PRIOR, method="mcallester", n=100)
    assert found.value == pytest.approx(
        optimize.minimize(value, np.log(PRIOR), method="Powell", tol=1e-12).fun, 1e-8
    )


UNIT = {"loss_range": (0, 1), "n": 100}


@pytest.mark.parametrize(
    ("name", "used", "unused"),
    [
        ("chi2", {"moment": 0.25}, {"n": 1000}),
        ("chi2", {"moment": 0.25}, {"variance": 1, "n": 9}),
        ("chi2", {"gap_variance": 0.25}, {"n": 1000}),
        ("chi2", {"gap_variance": 0.25}, {"variance": 1}),
        ("chi2", {"method": "begin", "n": 9}, {"moment": 3}),
        ("chi2", {"variance": 1, "n": 9}, {"raw_moment": (2, 1)}),
        ("chi2", UNIT, {"sub_gaussian": 1}),
        ("power:p=3", {"moment": 0.1}, {"n": 9, "lam": 2}),
        ("kl", {"method": "seeger", "n": 9}, {"sub_gaussian": 3}),
        ("kl", {"method": "mcallester", "n": 9}, {"lam": 3}),
        ("kl", {"method": "catoni", "n": 9, "lam": 3}, {"moment": 1}),
        ("kl", {"raw_moment": (2, 1), "n": 9}, {"sub_gaussian": 1}),
        ("kl", {"sub_gaussian": 1, "n": 9}, {"gap_variance": 1}),
        ("kl", UNIT, {"variance": 1e-4}),
        ("kl", UNIT | {"lam": 9}, {"moment": 1e-4}),
        ("tv", UNIT | {"gap_variance": 1e-4}, {"lam": 1}),
    ],
)
def test_an_unused_argument_is_refused_and_leaving_it_out_works(name, used, unused):
    assert stated(div_of(name), **used) < math.inf
    words = f"does not use {' or '.join(unused)}. Leave"
    with pytest.raises(fd.InputError, match=words):
        stated(div_of(name), **used, **unused)
    with pytest.raises(fd.InputError, match=words):
        fd.risk_bound(name, 0.2, 1, **used, **unused)


@pytest.mark.parametrize("name", ["custom:f=t^1.5-1", "custom:f=t^2-1", "kl", "tv", "exp"])
@pytest.mark.parametrize("n", [None, 100])
def test_a_moment_is_never_read_as_a_variance(name, n):
    div, given = div_of(name), {"loss_range": (0, 1), "n": n}
    with pytest.raises(fd.InputError, match=r"does not use moment.*gap_variance"):
        stated(div, moment=1e-4, **given)
    gap = fd.loss("bernoulli", p=math.sqrt(1e-4 / 0.1))
    expected = R + fd.optimize(div, gap, div.between(NU, PRIOR)).value
    assert stated(div, gap_variance=1e-4, **given) == pytest.approx(expected)


def test_the_variance_of_the_gap_is_the_moment_of_chi2():
    assert stated(CHI2, gap_variance=1e-4) == pytest.approx(stated(CHI2, moment=1e-4))


def test_a_raw_moment_needs_a_range_that_is_never_negative():
    with pytest.raises(fd.InputError, match="never negative, but loss_range starts at -1"):
        stated(KL, raw_moment=(2, 1), n=9, loss_range=(-1, 1))


def test_a_looser_assumption_never_hurts():
    assert stated(KL, sub_gaussian=math.inf, **UNIT) == stated(KL, **UNIT)


def test_edges():
    steep = fd.certificate(div_of("power:p=501"), np.linspace(0, 1, 100), moment=0.00025)
    assert 0 < steep.value < 0.2
    assert fd.certificate(CHI2, [3, 1, 1], moment=0).posterior.tolist() == [0, 0.5, 0.5]
    assert fd.certificate(CHI2, [7], moment=0.05).value == pytest.approx(8)
    skewed = fd.certificate(CHI2, [0, 1, 2], moment=1e-4, prior=[0, 0.5, 0.5])
    assert skewed.posterior.tolist() == [0, 1, 0]
    assert fd.certificate(CHI2, [0, 1], moment=1, prior=[0, 1], posterior=[1, 0]).value == math.inf
    moved = fd.certificate(CHI2, 1e6 * RISKS - 5, moment=1e9)
    assert moved.value + 5 == pytest.approx(1e6 * fd.certificate(CHI2, RISKS, moment=1e-3).value)


@pytest.mark.parametrize(
    ("name", "given", "reason"),
    [
        ("kl", {"moment": 1}, "sub-Gaussian"),
        ("hellinger", {"moment": 1}, "bounded loss"),
        ("chi2", {"moment": math.inf}, "finite variance"),
        ("chi2", {"variance": math.inf, "n": 9}, "finite variance"),
        ("kl", {"sub_gaussian": math.inf, "n": 9}, "not sub-Gaussian"),
        ("kl", {"loss_range": (0, 0.2), "n": 9}, "not within"),
        ("kl", {"variance": 1, "n": 9}, "raw_moment"),
        ("kl", {"raw_moment": (2, math.inf), "n": 9}, "infinite"),
        ("power:p=1.5", {"variance": 1, "n": 9}, "moment of order 3"),
        ("chi2", {"raw_moment": (2, 1), "n": 9}, "moment or variance"),
        ("tv", {"method": "begin", "n": 9}, "Pearson"),
    ],
)
def test_a_failed_assumption_is_not_applicable(name, given, reason):
    found = fd.certificate(div_of(name), RISKS, **given)
    assert (found.value, found.applicable) == (math.inf, False)
    assert reason in found.reason


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"moment": None}, "assumption"),
        ({"moment": -1}, "moment"),
        ({"epsilon": 0}, "epsilon"),
        ({"epsilon": 1}, "epsilon"),
        ({"risks": [1, math.nan]}, "risks"),
        ({"risks": []}, "risks"),
        ({"prior": [1]}, "prior"),
        ({"posterior": [0.9, 0.9]}, "posterior"),
        ({"method": "best"}, "method"),
        ({"method": "begin"}, "n, the number"),
        ({"n": 2.5}, "whole"),
        ({"loss_range": (1, 0)}, "loss_range"),
        ({"div": 2}, "div"),
        ({"moment": None, "gap_variance": -1}, "gap_variance"),
        ({"moment": None, "variance": 1}, "n, the number"),
        ({"moment": None, "variance": -1, "n": 9}, "variance"),
        ({"div": KL, "moment": None, "raw_moment": (2, 1)}, "n, the number"),
        *(({"raw_moment": x}, "raw_moment") for x in (2, (1, 1), (2.5, 1), (2, -1), (2, 1, 1))),
    ],
)
def test_bad_input_is_named(given, named):
    with pytest.raises(fd.InputError, match=named):
        fd.certificate(**{"div": CHI2, "risks": [0.1, 0.2], "moment": 1} | given)


@pytest.mark.parametrize("repeat", [0, 0.3, 0.95])
@pytest.mark.parametrize("n", [1, 2, 7])
def test_the_sums_over_runs_against_every_pattern_of_repeats(n, repeat):
    sums = np.zeros(3)
    for fresh in itertools.product([0, 1], repeat=n - 1):
        runs = np.diff(np.flatnonzero([1, *fresh, 1]))
        chance = (1 - repeat) ** sum(fresh) * repeat ** (n - 1 - sum(fresh))
        sums += chance * np.array([(runs**1.5).sum(), (runs**4).sum(), (runs**2).sum() ** 2])
    assert [moments.run_sum(q, n, repeat) for q in (1.5, 4)] == pytest.approx(sums[:2])
    exact = (9 * sums[1] + 3 * (sums[2] - sums[1])) / n**4
    assert moments.fourth(1, 9, n, repeat) >= exact * (1 - 1e-12)


def test_the_variance_factor_of_the_repeating_chain():
    k = np.arange(1, 5000)
    factor = 1 + 2 * ((1 - k / 5000) * 0.9**k).sum()
    assert moments.second(3, 5000, 0.9) == pytest.approx(3 * factor / 5000, rel=1e-12)


@pytest.mark.parametrize("repeat", [0, 0.6])
def test_the_moment_formulas_against_simulation(repeat):
    rng, n = np.random.default_rng(2), 40
    source = np.maximum.accumulate(np.arange(n) * (rng.random((60_000, n)) >= repeat), axis=1)
    gap = np.abs(np.take_along_axis(rng.exponential(size=source.shape), source, 1).mean(axis=1) - 1)
    assert moments.second(1, n, repeat) == pytest.approx((gap**2).mean(), rel=0.03)
    assert 0.93 < moments.fourth(1, 9, n, repeat) / (gap**4).mean() < (1.4 if repeat else 1.07)
    central = stats.expon.expect(lambda x: abs(x - 1) ** 1.5)
    assert 1 < moments.low_order(1.5, central, n, repeat) / (gap**1.5).mean() < 8
