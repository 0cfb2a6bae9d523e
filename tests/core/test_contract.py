"""What must hold for every divergence in the catalogue."""

import math
from itertools import pairwise

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

import fdiv_core as fd
from benchmarks.peers import conic_problem
from fdiv_core.divergences.numerical.tabulated import Tabulated
from fdiv_core.optimum import optimize_each
from fdiv_core.solver import valley
from tests.cases import LOSS_SPECS, loss_of

T = np.geomspace(0.05, 8, 41)


def random_sample(seed, size=7):
    rng = np.random.default_rng(seed)
    return rng.standard_t(2, size) * 3, rng.dirichlet(np.full(size, 2.0))


def test_f_is_convex_and_vanishes_at_one(div):
    assert div.f(np.array([1.0])).item() == pytest.approx(0, abs=1e-15)
    assert np.diff(np.diff(div.f(T)) / np.diff(T)).min() > -1e-12


def test_declared_slopes_and_curvature(div):
    t = T[T != 1]
    assert div.f_prime(t) == pytest.approx((div.f(t + 1e-6) - div.f(t - 1e-6)) / 2e-6, rel=1e-6)
    assert div.f_prime(np.array(1.0)) == pytest.approx(div.unit_slope)
    if math.isfinite(div.curvature):
        rise = np.diff(div.f_prime(np.array([1 - 1e-5, 1 + 1e-5]))).item()
        assert rise / 2e-5 == pytest.approx(div.curvature, rel=1e-7)


def test_refinable_means_that_the_inverse_curvature_is_concave(div):
    second = (div.f_prime(T * 1.0001) - div.f_prime(T * 0.9999)) / (2e-4 * T)
    concave = second.min() > 0 and np.diff(np.diff(1 / second) / np.diff(T)).max() < 1e-7
    # A grid proves nothing, so an entry that gives only f and f′ never claims the refined form.
    assert div.refinable == (concave and not isinstance(div, Tabulated))


def test_young_fenchel(div):
    s = div.f_prime(T)
    assert div.f(T) + div.conjugate(s) == pytest.approx(s * T, rel=1e-10, abs=1e-12)
    others = np.linspace(-9, 3, 97)[:, None]
    assert (div.f(T) + div.conjugate(others) >= others * T - 1e-12).all()
    if math.isfinite(div.curvature):
        assert div.conjugate_prime(s) == pytest.approx(T, rel=1e-9)


def test_between(div):
    nu, pi = random_sample(1)[1], random_sample(2)[1]
    assert div.between(nu, pi) == pytest.approx(pi @ div.f(nu / pi), rel=1e-12)
    assert div.between([0.2, 0, 0.8], [0.2, 0, 0.8]) == 0
    stray = div.f(np.array([0.5])).item() + div.slope_at_infinity / 2
    assert div.between([0.5, 0.5], [1, 0]) == pytest.approx(stray, rel=1e-12)
    with np.errstate(divide="ignore"):
        corner = div.f(np.array([2.0, 0.0])).mean()
    assert div.between([1, 0], [0.5, 0.5]) == pytest.approx(corner)
    assert div.between([0.5, 0.5], [1, 1e-320]) > 0.1


@pytest.mark.parametrize("seed", range(5))
def test_every_measure_lies_below_the_optimum_and_that_below_every_bound(div, seed):
    h, pi = random_sample(seed)
    rng, loss = np.random.default_rng(seed), fd.empirical(h, pi)
    nu = rng.dirichlet(1 + 20 * pi)
    budget = div.between(nu, pi)
    best = fd.optimize(div, loss, budget).value
    lam, c = np.exp(rng.uniform(-5, 1, 200)), h.max() + rng.normal(0, 10, 200)
    plain = fd.bound(div, loss, budget, lam, c)
    assert nu @ h <= best <= plain.min() < math.inf
    if div.refinable:
        refined = fd.bound(div, loss, budget, lam, c, "refined")
        assert (best <= refined).all()
        assert (refined <= plain * (1 + 1e-12)).all()


@pytest.mark.parametrize("budget", [1e-4, 0.05, 0.5, 1.9, 30])
@pytest.mark.parametrize("seed", range(3))
def test_the_worst_case_is_feasible_and_reaches_the_value(div, seed, budget):
    h, pi = random_sample(seed)
    best = fd.optimize(div, fd.empirical(h, pi), budget)
    nu = pi * best.nu.density(h)
    assert best.nu.atom == 0
    assert nu.sum() == pytest.approx(1, abs=1e-9)
    assert nu @ h == pytest.approx(best.value, rel=1e-8)
    if best.status == "attained":
        assert div.between(nu, pi) == pytest.approx(budget, rel=1e-7)
    else:
        assert (best.status, best.value) == ("saturated", h.max())
        assert div.between(nu, pi) <= budget


@pytest.mark.parametrize("loss", LOSS_SPECS)
def test_the_optimum_rises_and_is_concave_in_the_budget(div, loss):
    clipped = loss_of(loss, 12)
    budgets = np.r_[0, np.geomspace(1e-4, 5, 12)]
    values = np.array([best.value for best in optimize_each(div, clipped, budgets.tolist())])
    slopes = np.diff(values) / np.diff(budgets)
    assert values[0] == clipped.mean
    assert slopes.min() >= 0
    assert all(later <= earlier + 1e-7 for earlier, later in pairwise(slopes))


@pytest.mark.parametrize("loss", ["student_t:df=3", "gamma:shape=0.5"])
def test_cases_that_share_a_pass_over_the_loss_get_what_each_gets_alone(div, loss):
    clipped, budgets = loss_of(loss, 12), [1e-6, 0.01, 0.3]
    together = [best.value for best in optimize_each(div, clipped, budgets)]
    assert together == pytest.approx([fd.optimize(div, clipped, x).value for x in budgets], 1e-10)
    lam, c = [1e-3, 0.2, 3], [-40, 12.01, 13]
    alone = [fd.bound(div, clipped, 0.1, *point) for point in zip(lam, c, strict=True)]
    assert fd.bound(div, clipped, 0.1, lam, c) == pytest.approx(alone, 1e-10)


@pytest.mark.parametrize(("scale", "shift"), [(1e8, 0), (1e-8, 0), (1e-150, 0), (3, -1e4)])
def test_the_optimum_follows_scale_and_shift(div, scale, shift):
    h, pi = random_sample(0)
    builders = [
        lambda a, b: fd.empirical(a * h + b, pi),
        lambda a, b: fd.loss("student_t", df=3, scale=a, loc=b).clip(20 * a + b),
        lambda a, b: fd.loss("beta", a=2, b=5, scale=a, loc=b),
    ]
    for build in builders:
        unit, moved = (fd.optimize(div, build(*ab), 0.2) for ab in [(1, 0), (scale, shift)])
        assert (moved.value - shift) / scale == pytest.approx(unit.value, rel=1e-10)
        assert moved.lam * scale == pytest.approx(unit.lam, rel=1e-7)
        assert moved.status == unit.status


def test_the_valley_is_the_best_c(div):
    loss, lam = loss_of("pareto:alpha=2.5", 20), np.array([0.01, 0.1, 1.0])
    floor = valley(div, loss, lam)
    nearby = fd.bound(div, loss, 0.1, lam, floor + np.array([[-1e-3], [1e-3]]))
    assert (fd.bound(div, loss, 0.1, lam, floor) <= nearby + 1e-13).all()


def test_the_refined_form_agrees_with_its_definition():
    loss = loss_of("student_t:df=9", 6)
    lam, c = np.array([0.1, 0.7, 2.0, 1.0]), np.array([-20.0, 0.0, -1.0, 3.0])
    for div in (fd.divergence("kl"), fd.divergence("chi2"), fd.divergence("power", p=1.3)):
        h, pi = random_sample(3)
        s = lam[:, None] * (h - c[:, None])
        mass = div.conjugate_prime(s) @ pi
        naive = c + (div.conjugate(s) @ pi + div.f(mass) - (mass - 1) * div.f_prime(mass)) / lam
        assert fd.bound(div, fd.empirical(h, pi), 0, lam, c, "refined") == pytest.approx(naive)
        floor = valley(div, loss, lam)
        plain = fd.bound(div, loss, 0, lam, floor)
        assert fd.bound(div, loss, 0, lam, floor, "refined") == pytest.approx(plain, rel=1e-10)


def largest_mean_by_cuts(div, h, pi, budget):
    """The primal problem from f and f′ alone: linear programs over more and more tangents of f."""
    size, rows, limits = h.size, [np.r_[0 * pi, pi][None]], [[budget]]
    new = [np.full(size, t) for t in (0.5, 1, 2)]
    for _ in range(60):
        for t in new:
            rows.append(np.hstack([np.diag(div.f_prime(t)), -np.eye(size)]))
            limits.append(t * div.f_prime(t) - div.f(t))
        found = linprog(
            np.r_[-pi * h, 0 * pi],
            np.vstack(rows),
            np.concatenate(limits),
            [np.r_[pi, 0 * pi]],
            [1],
            [(0, None)] * size + [(None, None)] * size,
            options={"primal_feasibility_tolerance": 1e-10},
        )
        new = [np.maximum(found.x[:size], 1e-4)]
        if pi @ div.f(new[0]) < budget + 1e-9:
            break
    return -found.fun


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_primal_solver(spec, div, seed):
    h, pi = random_sample(seed, 12)
    try:
        tight = dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-9)
        truth = conic_problem(spec, h, pi, 0.08).solve(cp.CLARABEL, **tight)
    except NotImplementedError:  # nobody has written a conic form of this f
        truth = largest_mean_by_cuts(div, h, pi, 0.08)
    assert fd.optimize(div, fd.empirical(h, pi), 0.08).value == pytest.approx(truth, 2e-6)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_large_sample_gives_the_value_of_its_distinct_points(div, weighted):
    rng = np.random.default_rng(0)
    h = np.round(rng.pareto(2.5, 120_000), 1)
    weights = rng.random(h.size) if weighted else np.ones(h.size)
    values, position = np.unique(h, return_inverse=True)
    large = fd.optimize(div, fd.empirical(h, weights if weighted else None), 0.1)
    small = fd.optimize(div, fd.empirical(values, np.bincount(position, weights)), 0.1)
    assert large.value == pytest.approx(small.value, rel=1e-11)
    assert large.lam == pytest.approx(small.lam, rel=1e-7)


def test_the_summary_of_a_sample_errs_a_little_and_upwards(div):
    loss = fd.empirical(np.random.default_rng(1).pareto(2.5, 100_000) + 1)
    for budget in (1e-3, 0.1, 0.6):
        exact, pictured = (fd.optimize(div, x, budget).value for x in (loss, loss.sketch()))
        assert -1e-12 <= pictured / exact - 1 < 1e-3


@pytest.mark.parametrize("order", [np.array, np.sort, lambda h: np.tile(h[:24], 4096)])
def test_quantiles_of_a_large_sample_in_any_order(order):
    h = order(np.random.default_rng(2).normal(size=98_304))
    for probability in (1e-9, 0.003, 0.37, 0.9999, 1):
        exact = np.quantile(h, probability, method="inverted_cdf")
        assert fd.empirical(h).quantile(probability) == exact
