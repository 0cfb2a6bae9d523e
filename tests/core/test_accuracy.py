"""Hard cases, against formulas or 30-digit integrals that share no code with the core."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize, stats

import fdiv_core as fd
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.catalogue import LOSSES
from tests.cases import LOSS_SPECS, div_of, loss_of

KL, CHI2 = fd.divergence("kl"), fd.divergence("chi2")
mp.mp.dps = 30

SCIPY_LAWS = {
    "pareto:alpha=2.5": stats.pareto(2.5),
    "gpd:xi=0.3": stats.genpareto(0.3),
    "gpd:xi=0": stats.genpareto(0),
    "gpd:xi=-0.4": stats.genpareto(-0.4),
    "student_t:df=3.5": stats.t(3.5),
    "lognormal:sigma=0.8": stats.lognorm(0.8),
    "weibull:shape=0.6": stats.weibull_min(0.6),
    "frechet:alpha=3.3": stats.invweibull(3.3),
    "loglogistic:alpha=2.7": stats.fisk(2.7),
    "normal:": stats.norm(),
    "exponential:": stats.expon(),
    "gamma:shape=0.4": stats.gamma(0.4),
    "uniform:": stats.uniform(),
    "beta:a=0.6,b=2": stats.beta(0.6, 2),
}


@pytest.mark.parametrize(("text", "law"), SCIPY_LAWS.items(), ids=SCIPY_LAWS)
def test_each_family_is_scipys_law(text, law):
    loss = loss_of(f"{text},loc=-2,scale=3".replace(":,", ":"))
    x = law.ppf([0.01, 0.4, 0.9, 0.9999])
    assert loss.log_density(3 * x - 2) == pytest.approx(law.logpdf(x) - math.log(3), rel=1e-10)
    assert loss.mean == pytest.approx(3 * law.mean() - 2, rel=1e-12, abs=1e-15)
    assert loss.std == pytest.approx(3 * law.std(), rel=1e-10)
    clipped = loss.clip(3 * x[2] - 2)
    assert math.exp(clipped.log_top_mass) == pytest.approx(0.1, rel=1e-10)
    assert clipped.mean == pytest.approx(3 * (law.expect(ub=x[2]) + 0.1 * x[2]) - 2, rel=1e-7)


@pytest.mark.parametrize("text", [x for x in LOSS_SPECS if hasattr(loss_of(x), "family")])
def test_what_a_family_declares_is_true_of_its_scipy_law(text):
    loss = loss_of(text)
    law = loss.family.scipy_law(*loss.family.shapes)
    x = law.ppf([0.01, 0.4, 0.9, 0.9999])
    assert loss.log_density(x) == pytest.approx(law.logpdf(x), rel=1e-10)
    assert (loss.h_min, loss.h_max) == law.support()
    assert (loss.mean, loss.std) == pytest.approx((law.mean(), law.std()), rel=1e-10, abs=1e-15)
    if loss.tail.index < math.inf:
        near, far = loss.log_density(np.exp([60.0, 61.0]))
        assert near - far == pytest.approx(loss.tail.index + 1)


@pytest.mark.parametrize("alpha", [2.05, 2.001, 2 + 1e-6, 2 + 1e-11])
def test_a_variance_close_to_its_threshold(alpha):
    exact = alpha / (alpha - 1) + math.sqrt(0.1 * alpha / (alpha - 2)) / (alpha - 1)
    best = fd.optimize(CHI2, fd.loss("pareto", alpha=alpha), 0.1)
    assert best.value == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize(("p", "alpha"), [(1.5, 3.001), (3, 1.5001), (1.25, 5.02), (8, 1.15)])
def test_other_moments_close_to_their_threshold(p, alpha):
    best = fd.optimize(fd.divergence("power", p=p), fd.loss("pareto", alpha=alpha), 0.3)
    p, alpha = mp.mpf(p), mp.mpf(alpha)
    q = p / (p - 1)

    def table_one(c):
        moment = alpha / (alpha - q) * mp.hyp2f1(-q, alpha - q, alpha - q + 1, c)
        return c + moment ** (1 / q) * mp.mpf(1.3) ** (1 / p)

    assert best.c < 1
    assert best.value == pytest.approx(float(table_one(mp.mpf(best.c))), rel=1e-9)
    assert all(table_one(best.c * k) > table_one(mp.mpf(best.c)) for k in (0.9999, 1.0001))


@pytest.mark.parametrize(
    ("div", "loss"),
    [
        ("chi2", "pareto:alpha=2"),
        ("chi2", "gpd:xi=0.5"),
        ("power:p=1.1", "student_t:df=11"),
        ("power:p=1.2", "frechet:alpha=6"),
        ("exp", "loglogistic:alpha=1"),
        ("kl", "weibull:shape=0.999"),
        ("kl", "lognormal:sigma=0.01"),
        ("kl", "gpd:xi=1e-9"),
        ("tv", "normal"),
    ],
)
def test_at_the_threshold_the_bound_is_infinite(div, loss):
    best = fd.optimize(div_of(div), loss_of(loss), 1e-9)
    assert (best.value, best.status) == (math.inf, fd.Status.INFINITE)
    assert "Clip the loss" in best.reason
    assert fd.bound(div_of(div), loss_of(loss), 0.1, 1e-3, 50) == math.inf


def test_the_reason_names_the_moment_and_the_remedy():
    reason = fd.optimize(KL, fd.loss("pareto", alpha=3), 0.1).reason
    assert "exponential moment" in reason
    assert "p > 1.5" in reason


@pytest.mark.parametrize("budget", [1e-14, 1e-8, 1e-3, 10, 1e3, 1e5])
def test_kl_over_many_budgets(budget):
    normal = fd.optimize(KL, fd.loss("normal"), budget)
    assert normal.value == pytest.approx(math.sqrt(2 * budget), rel=1e-8)
    mean = -mp.lambertw(-mp.exp(-1 - mp.mpf(budget) / 2.5), -1).real
    gamma = fd.optimize(KL, fd.loss("gamma", shape=2.5), budget)
    assert gamma.value == pytest.approx(2.5 * float(mean), rel=1e-10)


@pytest.mark.parametrize("budget", [1e-300, 1e-30, 1e-16, 1e-12])
def test_tiny_budgets(div, budget):
    loss = fd.empirical([1, 2, 3, 10])
    if math.isfinite(div.curvature):
        exact = 4 + math.sqrt(2 * budget * 12.5 / div.curvature)
    else:
        exact = 4 + 9 * budget
    assert fd.optimize(div, loss, budget).value == pytest.approx(exact, rel=1e-11)


def test_a_budget_of_zero_gives_the_mean_whatever_the_tail(div):
    best = fd.optimize(div, fd.loss("pareto", alpha=1.25), 0)
    assert (best.value, best.status) == (5, "attained")
    assert fd.optimize(div, fd.loss("student_t", df=1), 0).value == math.inf


def test_a_constant_loss(div):
    for loss in (fd.empirical([7, 7]), fd.loss("pareto", alpha=1, loc=9).clip(7)):
        assert fd.optimize(div, loss, 0.1).value == 7


@pytest.mark.parametrize(("q", "sigma"), [(21, 3), (51, 1), (161, 1.45), (401, 0.5), (1001, 0.2)])
def test_a_high_power_moment_lives_in_a_narrow_distant_peak(q, sigma):
    """For a lognormal, E h^q comes from around h = e^(qσ²)."""
    div, loss = fd.divergence("power", p=q / (q - 1)), fd.loss("lognormal", sigma=sigma)
    best = fd.optimize(div, loss, 0.1)

    def table_one(c):
        terms = (
            mp.binomial(q, k) * mp.exp((k * sigma) ** 2 / 2) * (-c) ** (q - k) for k in range(q + 1)
        )
        return c + sum(terms) ** (mp.mpf(1) / q) * mp.mpf(1.1) ** (1 - mp.mpf(1) / q)

    assert best.value == pytest.approx(float(table_one(mp.mpf(best.c))), rel=1e-9)
    assert all(table_one(mp.mpf(best.c) * k) > best.value for k in (0.999, 1.001))


def test_the_exponential_moment_ends_at_the_rate():
    values = fd.bound(KL, fd.loss("exponential", scale=2), 0, [0.4999995, 0.5], 0, "refined")
    assert values == pytest.approx([-math.log(1e-6) / 0.4999995, math.inf], rel=1e-9)


def test_the_refined_form_survives_where_the_plain_one_overflows():
    loss = fd.empirical([0, 1e4])
    assert fd.bound(KL, loss, 0, 1, 0) == math.inf
    assert fd.bound(KL, loss, 0, 1, 0, "refined") == pytest.approx(1e4 - math.log(2), rel=1e-15)
    far = fd.bound(CHI2, fd.loss("pareto", alpha=3), 0.1, 0.4, -1e7, "refined")
    assert far == pytest.approx(1.5 + 0.4 * 0.75 / 4 + 0.25, rel=1e-8)


@pytest.mark.parametrize(("b", "finite"), [(0.5, False), (1, False), (1.01, True), (3, True)])
def test_on_the_edge_of_the_domain(b, finite):
    """Hellinger at c = h_max needs E 1/(1 − h), which is (a + b − 1)/(b − 1) under a beta law."""
    hellinger, loss = fd.divergence("hellinger"), fd.loss("beta", a=2, b=b)
    exact = 1 + (-1 + (1 + b) / (b - 1) / 12 + 0.1) / 3 if finite else math.inf
    assert fd.bound(hellinger, loss, 0.1, 3, 1) == pytest.approx(exact, rel=1e-10)
    assert fd.bound(hellinger, loss, 0.1, 3, 1 - 1e-15) == math.inf


def test_a_singular_density_under_a_pole():
    """Reverse KL on beta(1, b): E log(c − h) has a closed form."""
    best = fd.optimize(fd.divergence("reverse_kl"), fd.loss("beta", a=1, b=0.2), 0.5)

    def table_one(log_room):
        room = mp.exp(log_room)
        mean_log = mp.log(1 + room) - mp.hyp2f1(1, 1.2, 2.2, -1 / room) / (1.2 * room)
        return float(1 + room - mp.exp(mean_log - 0.5))

    exact = optimize.minimize_scalar(table_one, bounds=(-12, 0), options={"xatol": 1e-8}).fun
    assert best.value == pytest.approx(exact, rel=1e-11)


def test_a_boundary_optimum_piles_mass_on_the_largest_loss():
    best = fd.optimize(fd.divergence("hellinger"), fd.loss("beta", a=2, b=5), 0.6)
    spread = stats.beta(2, 5).expect(best.nu.density)
    assert (best.status, best.c) == ("boundary", 1)
    assert best.nu.atom > 0.5
    assert spread + best.nu.atom == pytest.approx(1, rel=1e-7)


def test_an_atom_too_light_for_floats_is_reported_as_a_pile():
    best = fd.optimize(fd.divergence("hellinger"), fd.loss("normal").clip(40), 0.1)
    assert (best.status, best.nu.atom) == ("boundary", pytest.approx(0.19, abs=0.002))


@pytest.mark.parametrize("p", [10, 50])
def test_a_steep_f_whose_mass_jumps_between_floats(p):
    """With two values, the worst case is one equation in the mass of the larger."""
    div = fd.divergence("power", p=p)
    exact = optimize.brentq(
        lambda m: 0.1 * (10 * m) ** p + 0.9 * ((1 - m) / 0.9) ** p - 1e6 - 1, 0.1, 1
    )
    best = fd.optimize(div, fd.empirical([0, 1], [0.9, 0.1]), 1e6)
    assert best.value == pytest.approx(exact, rel=1e-9)
    assert best.nu.density([0, 1]) @ [0.9, 0.1] == pytest.approx(1)


def test_a_lower_tail_without_a_mean():
    clipped = fd.loss("student_t", df=0.4).clip(5)
    assert clipped.mean == -math.inf
    assert math.isfinite(fd.optimize(KL, clipped, 0.1).value)
    assert fd.optimize(fd.divergence("reverse_chi2"), clipped, 0.1).value == -math.inf


def random_values(rng, entry):
    """Anywhere on the sliders, and loc 0."""
    values = {p.name: round(rng.uniform(*p.slider), 2) or 0.5 for p in entry.parameters}
    return {
        name: 1.05 if (name, x) == ("p", 1) else x for name, x in values.items() if name != "loc"
    }


@pytest.mark.parametrize("seed", range(20))
def test_random_cases_close_their_gap(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        div, family = (rng.choice(list(table.values())) for table in (DIVERGENCES, LOSSES))
        div, loss = div(random_values(rng, div)), family(family.examples | _shapes(rng, family))
        if rng.random() < 0.7:
            loss = loss.clip(loss.quantile(1 - 10 ** rng.uniform(-9, -0.3)))
        budget = 10 ** rng.uniform(-9, 1.5)
        best = fd.optimize(div, loss, budget)
        assert not np.isnan([best.value, best.lam, best.c, best.gap]).any()
        if 0 < best.lam < math.inf:
            size = abs(best.value) + loss.deviation
            assert best.gap <= 1e-8 * size
            there = fd.bound(div, loss, budget, best.lam, best.c)
            assert there == pytest.approx(best.value, abs=1e-9 * size)


def _shapes(rng, family):
    return {name: min(x, 1) if name == "p" else x for name, x in random_values(rng, family).items()}


@pytest.mark.parametrize(("shape", "budget"), [(1.01, 1), (1.0066, 3), (1.0375, 10), (1.06, 30)])
def test_kl_is_solved_on_a_tail_that_is_barely_lighter_than_exponential(shape, budget):
    best = fd.optimize(KL, fd.loss("weibull", shape=shape), budget)

    def bound(lam):  # over u = x^shape, which is exponential
        moment = mp.quad(lambda u: mp.exp(lam * u ** (1 / mp.mpf(shape)) - u), [0, 10, 100, mp.inf])
        return float((mp.log(moment) + budget) / lam)

    assert best.value == pytest.approx(bound(best.lam), rel=1e-9)
    assert best.value < min(bound(0.9999 * best.lam), bound(1.0001 * best.lam))
