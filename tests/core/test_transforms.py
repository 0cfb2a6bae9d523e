"""Losses that are functions of the outcome, the worst shortfall, and SciPy's distributions."""

import json
import math
import pickle

import cvxpy as cp
import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from benchmarks.peers import conic_shortfall
from fdiv_core.cli import main
from tests.cases import LOSS_SPECS, reference

OUTCOMES = reference("outcomes.json")
CHAINS = {
    "negated": lambda x: x.negated(),
    "squared": lambda x: x.distance(0.7, 2),
    "root": lambda x: x.distance(0.3, 0.5),
    "absolute": lambda x: x.distance(2, 1),
    "layer": lambda x: x.excess(0.6).clip(3),
    "best case of a clipped error": lambda x: x.distance(1.2, 2).clip(3).negated(),
    "excess of an error": lambda x: x.distance(1, 1).excess(0.5),
}


@pytest.mark.parametrize("row", OUTCOMES["optima"], ids=lambda row: f"{row['law']} {row['step']}")
def test_the_reference_optima(row):
    method, *arguments = row["step"]
    loss = getattr(fd.loss(row["law"]), method)(*arguments).clip(row["clip"] or math.inf)
    best = fd.optimize(row["divergence"], loss, row["budget"])
    assert best.value == pytest.approx(float(row["value"]), rel=1e-9)


@pytest.mark.parametrize("text", [*LOSS_SPECS, "gev:xi=0", "gpd:xi=-0.4", "0.4*normal+0.6*uniform"])
@pytest.mark.parametrize("chain", CHAINS)
def test_a_chain_on_a_distribution_agrees_with_the_same_on_its_quantiles(text, chain):
    outcome = fd.loss(text)
    x = np.linspace(-40, 40, 8001)
    fine = fd.empirical((x[1:] + x[:-1]) / 2, np.diff(outcome.clip(39.9).cdf(x)).clip(0) + 0.0)
    fine = outcome if text.startswith("bernoulli") else fine
    loss, sample = (CHAINS[chain](x).clip(5).negated().clip(20).negated() for x in (outcome, fine))
    assert loss.mean == pytest.approx(sample.mean, abs=3e-3)
    assert loss.std == pytest.approx(sample.std, abs=3e-3)
    assert fd.conditional_value_at_risk(loss, 0.7) == pytest.approx(
        fd.conditional_value_at_risk(sample, 0.7), abs=3e-3
    )
    for name in ("kl", "chi2"):
        exact, rough = (fd.optimize(name, x, 0.05).value for x in (loss, sample))
        assert exact == pytest.approx(rough, abs=4e-3)
    assert pickle.loads(pickle.dumps(loss)).mean == loss.mean


@pytest.mark.parametrize(
    ("made", "same"),
    [
        (lambda: fd.loss("normal").distance(0, 2).clip(9), "gamma:shape=0.5,scale=2"),
        (lambda: fd.loss("laplace:loc=1").distance(1, 2).clip(9), "weibull:shape=0.5"),
        (lambda: fd.loss("pareto:alpha=6").distance(0, 2).clip(9), "pareto:alpha=3"),
        (lambda: fd.loss("beta:a=2,b=0.5,loc=-1").negated(), "beta:a=0.5,b=2"),
        (lambda: fd.loss("uniform:scale=2").distance(1, 2), "beta:a=0.5,b=1"),
        (lambda: fd.loss("beta:a=0.3,b=1").distance(1, 1), "beta:a=1,b=0.3"),
        (lambda: fd.loss("exponential:loc=3").excess(3).clip(9).negated().negated(), "exponential"),
    ],
)
def test_a_transform_that_is_in_the_catalogue_has_its_bounds(div, made, same):
    loss, twin = made(), fd.loss(same).clip(9)
    for budget in (1e-6, 0.3):
        ours, theirs = (fd.optimize(div, x, budget) for x in (loss, twin))
        assert (ours.value, ours.status) == (pytest.approx(theirs.value, rel=1e-9), theirs.status)
    assert div.between(loss, twin) < 1e-12
    for level in (1e-9, 0.6, 1 - 1e-9):
        assert fd.value_at_risk(loss, level) == pytest.approx(fd.value_at_risk(twin, level), 1e-8)


@pytest.mark.parametrize(
    ("text", "step", "index", "rate"),
    [
        ("student_t:df=4", ("distance", 1, 2), 2, 0),
        ("pareto:alpha=3", ("distance", 100, 0.5), 6, 0),
        ("normal:scale=2,loc=1", ("distance", 0, 2), math.inf, 1 / 8),
        ("normal", ("distance", 3, 1.9), math.inf, math.inf),
        ("weibull:shape=0.5", ("distance", 0, 0.5), math.inf, 1),
        ("gev:xi=-0.5", ("negated",), math.inf, math.inf),
        ("gev:xi=-2", ("distance", 0, 1), math.inf, 0),  # its lower tail is the heavy one
        ("gev:xi=0,loc=100", ("distance", 0, 1), math.inf, 1),
        ("0.5*uniform+0.5*student_t:df=3", ("excess", 1e6), 3, 0),
    ],
)
def test_the_tail_is_known_exactly(text, step, index, rate):
    tail = getattr(fd.loss(text), step[0])(*step[1:]).tail
    assert (tail.index, tail.rate) == pytest.approx((index, rate))


def test_the_reason_for_infinity_speaks_of_the_outcome():
    best = fd.optimize("chi2", fd.loss("student_t", df=4).distance(0, 2), 0.1)
    assert "The squared error of Student t(4) has moments only below order 2" in best.reason


def test_an_atom_stays_exactly_at_the_top_of_a_negated_layer():
    gains = fd.loss("normal:loc=0.1,scale=0.3").excess(0.7).clip(0.2).negated()
    assert (gains.h_min, gains.h_max, gains.has_top_atom) == (-0.2, 0, True)
    assert fd.optimize("tv", gains, 0.03).status == "saturated"


def test_a_part_too_rare_for_a_float_still_sets_the_largest_loss():
    layer = fd.loss("normal").excess(50).clip(5)
    assert fd.optimize("tv", layer, 0.1).value == pytest.approx(0.5)
    assert fd.optimize("tv", stats.binom(5000, 0.5), 1).value == 5000
    exact = fd.optimize("kl", "bernoulli:p=0.5", 1000 / 5000).value * 5000
    assert fd.optimize("kl", stats.binom(5000, 0.5), 1000).value == pytest.approx(exact, rel=1e-9)


def test_kl_at_the_edge_of_an_exponential_moment_that_is_finite_there():
    loss = fd.loss("weibull:shape=2").distance(0.9, 2)
    moment = stats.weibull_min(2).expect(lambda x: np.exp((x - 0.9) ** 2), ub=25)
    best = fd.optimize("kl", loss, 3)
    assert (best.value, best.status) == (pytest.approx(math.log(moment) + 3), "boundary")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: fd.loss("normal").distance(0, 0), "power must be"),
        (lambda: fd.loss("normal").distance(math.nan, 2), "centre must be"),
        (lambda: fd.loss("normal").excess("3"), "level must be real"),
        (lambda: fd.loss("normal").excess(1e4), "cannot be computed"),
        (lambda: fd.loss("uniform:scale=1e200").distance(0, 2), "range of a float"),
        (lambda: fd.empirical([1, 1e200]).distance(0, 2), "below 1.8e308"),
    ],
)
def test_a_bad_transform_is_refused(make, words):
    with pytest.raises(fd.InputError, match=words):
        make()


@pytest.mark.parametrize("row", OUTCOMES["shortfall_of_the_squares_1_to_1600"])
def test_the_reference_shortfalls(row):
    found = fd.worst_shortfall(
        row["divergence"], np.arange(1, 41) ** 2, row["budget"], row["level"]
    )
    assert found == pytest.approx(row["value"], abs=0.005)


@pytest.mark.parametrize("name", ["chi2", "kl", "tv", "hellinger", "reverse_kl"])
@pytest.mark.parametrize(("budget", "level"), [(0.002, 0.8), (0.05, 0.3), (0.3, 0.9)])
def test_the_worst_shortfall_agrees_with_a_primal_solver(name, budget, level):
    rng = np.random.default_rng(1)
    h, pi = rng.standard_t(3, 30), rng.dirichlet(np.full(30, 5.0))
    truth = conic_shortfall(name, h, pi, budget, level).solve(cp.CLARABEL)
    assert fd.worst_shortfall(name, fd.empirical(h, pi), budget, level) == pytest.approx(
        truth, 2e-6
    )


def test_the_worst_shortfall_of_a_named_distribution():
    # Under χ², the worst mean of a loss that is never negative is at most mean + √(ρ · variance).
    t = np.linspace(5.9, 30, 20_000)
    mean, square = t**-2 / 2, 1 / t
    exact = (t + (mean + np.sqrt(0.01 * (square - mean**2))) / 0.005).min()
    assert fd.worst_shortfall("chi2", "pareto:alpha=3", 0.01, 0.995) == pytest.approx(exact, 1e-8)
    assert fd.worst_shortfall("kl", "pareto:alpha=3", 0.01, 0.9) == math.inf
    assert fd.worst_shortfall("kl", "pareto:alpha=3", 0, 0.875) == pytest.approx(3)
    assert fd.worst_shortfall("tv", "uniform", 0.2, 0.9) == pytest.approx(1)
    # This one is from the normal distribution's own moment generating function.
    assert fd.worst_shortfall("kl", "normal", 1, 0.999) == pytest.approx(44.897823, abs=1e-6)


HISTOGRAM = stats.rv_histogram(([1, 3, 2, 4], [0, 0.3, 1, 1.5, 4]), density=False)
SCIPY = [
    *(
        stats.truncnorm(0.5, np.inf, 1, 2),
        stats.truncnorm(-np.inf, 0.5, 1, 2),
        stats.foldnorm(1, 1, 2),
    ),
    *(stats.nakagami(2, 1, 2), stats.boltzmann(1.4, 1000), stats.cosine()),
    *(stats.truncnorm(-1, 2, 3, 2), stats.triang(0.3), stats.binom(10, 0.3, loc=2)),
    *(stats.lomax(5, 1, 2), stats.chi2(3, 1, 2), stats.halfnorm(1, 2), stats.gumbel_l(1, 2)),
    *(stats.trapezoid(0.2, 0.7), stats.rdist(1), stats.semicircular()),
    *(stats.truncpareto(1.5, 1e4), stats.hypergeom(20, 7, 12), stats.randint(3, 9), HISTOGRAM()),
    *(stats.rv_discrete(values=([1, 2.5, 7], [0.2, 0.3, 0.5]))(loc=1), stats.arcsine(1, 2)),
    *(stats.chi(3, 1, 2), stats.erlang(2, 1, 2), stats.gibrat(1, 2), stats.gumbel_r(1, 2)),
    *(
        stats.maxwell(1, 2),
        stats.powerlaw(2, 1, 2),
        stats.rayleigh(1, 2),
        stats.weibull_max(2, 1, 2),
    ),
]


@pytest.mark.parametrize("given", SCIPY, ids=lambda x: x.dist.name)
def test_scipys_distributions_have_their_own_moments_and_ends(given):
    loss = fd.loss(given)
    assert (loss.h_min, loss.h_max) == pytest.approx(given.support())
    assert (loss.mean, loss.std) == pytest.approx((given.mean(), given.std()), rel=1e-7, abs=1e-9)
    assert fd.value_at_risk(loss, 0.93) == pytest.approx(given.ppf(0.93))
    if math.isfinite(loss.h_min):  # so small a budget keeps the ratio linear in h
        exact = loss.mean + 1e-3 * loss.std
        assert fd.optimize("chi2", given, 1e-6).value == pytest.approx(exact, rel=1e-9)
    assert loss.mean < fd.optimize("hellinger", loss.clip(loss.mean + 9), 0.1).value <= loss.h_max


def test_scipys_newer_classes_and_its_heavy_tails():
    assert fd.loss(stats.Normal(mu=1, sigma=2)).label == fd.loss("normal:loc=1,scale=2").label
    assert fd.loss(stats.Binomial(n=10, p=0.3)).mean == pytest.approx(3)
    assert fd.loss(stats.Uniform(a=1, b=4)).mean == pytest.approx(2.5)
    cut = stats.truncate(stats.Normal(), -1, 2)
    assert fd.loss(cut).mean == pytest.approx(stats.truncnorm(-1, 2).mean())
    mixed = stats.Mixture([stats.Normal(), stats.Uniform(a=1, b=3)], weights=[0.25, 0.75])
    assert fd.loss(mixed).mean == pytest.approx(1.5)
    # SciPy's own integral is off by 2e-7 here. This value is from one with 30 digits.
    assert fd.loss(stats.johnsonsb(1, 2)).std == pytest.approx(0.112351044663599, rel=1e-10)
    for skewed in (stats.pearson3(1, 1, 2), stats.pearson3(-1, 1, 2)):
        assert fd.value_at_risk(skewed, 0.9) == pytest.approx(skewed.ppf(0.9))
    assert fd.loss(HISTOGRAM).mean == pytest.approx(HISTOGRAM.mean())
    for given in (stats.cauchy(), stats.halfcauchy(), stats.lomax(1.5)):
        assert fd.optimize("chi2", given, 0.1).status == "infinite"
    with pytest.raises(fd.InputError, match="may have 1,000,001 values"):
        fd.loss(stats.binom(10**9, 0.5))
    with pytest.raises(fd.InputError, match="SciPy does not accept"):
        fd.loss(stats.triang(2))


def test_the_ends_of_scipys_bounded_distributions_are_measured_closely():
    assert fd.loss(stats.truncweibull_min(0.3, 0, 5)).mean == pytest.approx(0.64670598, abs=1e-8)
    assert fd.loss(stats.genhalflogistic(3)).mean == pytest.approx(0.28037231, abs=1e-8)
    same = fd.loss("beta", a=1 / 3, b=1 / 3, loc=-1, scale=2)
    assert fd.divergence("exp").between(stats.rdist(2 / 3), same) < 1e-12
    flat = stats.uniform(-np.pi / 4, np.pi / 2)
    assert fd.divergence("chi2").between(flat, stats.anglit()) == math.inf


def test_a_histogram_has_no_mass_in_its_empty_bins():
    gapped = stats.rv_histogram(([1, 0, 2, 0], np.arange(5.0)))
    assert fd.loss(gapped).h_max == 3
    assert fd.divergence("kl").between("uniform", gapped) == pytest.approx(math.log(3))


def run(capsys, words):
    assert main([*words.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_takes_a_transform_a_fitted_tail_and_a_shortfall(capsys, tmp_path):
    case = "--divergence chi2 --budget 0.1"
    found = run(capsys, f"bound {case} --loss normal --transform distance:centre=0,power=2")
    assert found["value"] == pytest.approx(1 + math.sqrt(0.2))
    values = np.random.default_rng(0).pareto(4, 400)
    np.savetxt(path := tmp_path / "losses.txt", values)
    fit = fd.fitted_tail(values, 0.2)
    found = run(capsys, f"shortfall {case} --file {path} --level 99% --fit-tail 20%")
    assert found["value"] == pytest.approx(fd.worst_shortfall("chi2", fit, 0.1, 0.99))
    assert found["nominal"] == pytest.approx(fd.conditional_value_at_risk(fit, 0.99))
    assert "--fit-tail" in run(capsys, f"quantile {case} --file {path} --level 0.999")["reason"]
    layer = run(
        capsys, f"bound {case} --file {path} --fit-tail --transform excess:level=9 --clip 9"
    )
    assert layer["mean"] == pytest.approx(fd.fitted_tail(values).excess(9).clip(9).mean)
    assert main(f"bound {case} --loss normal --fit-tail".split()) == 2
    assert "--fit-tail goes with --file" in capsys.readouterr().err
