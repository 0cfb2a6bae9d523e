"""The divergence between two distributions."""

import json
import math
from itertools import pairwise

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.losses.law import Law
from fdiv_core.pairs import Shift, find_distance, outline_joint_range
from tests.cases import DIVERGENCE_SPECS, LOSS_SPECS, div_of, reference

MORE_ENDS = ["gev:xi=0", "gev:xi=-0.3", "gpd:xi=-0.4", "gamma:shape=0.3", "beta:a=0.5,b=0.5"]
DIVERGENCES = [div_of(spec) for spec in DIVERGENCE_SPECS]
TWO_BUMPS = "0.4*normal:loc=-3+0.6*normal:loc=3"


def between(name, nu, pi):
    return fd.divergence(name).between(nu, pi)


@pytest.mark.parametrize("row", reference("two_laws.json"), ids=lambda row: row["nu"])
def test_the_reference_values(row):
    pi = row["pi"] if isinstance(row["pi"], str) else fd.mixture(row["pi"])
    for name, value in row["between"].items():
        assert between(name, row["nu"], pi) == pytest.approx(float(value), rel=1e-10), name


def evaluate(end, y):
    terms = (
        x.coefficient * math.exp(x.order.rate * y) * y**x.order.power * math.log(y) ** x.order.logs
        for x in end.terms
    )
    return sum(terms)


@pytest.mark.parametrize("text", [*LOSS_SPECS, *MORE_ENDS])
@pytest.mark.parametrize(
    "step", [None, ("distance", -2, 1.5), ("distance", 0.3, 2), ("excess", 0.3)]
)
def test_the_declared_ends_are_those_of_the_density(text, step):
    loss = fd.loss(text)
    loss = getattr(loss, step[0])(*step[1:]) if step else loss
    for family in (part.family for _, part in loss.parts if isinstance(part, Law)):
        for end, edge, side in ((family.lower, family.low, -1), (family.upper, family.high, 1)):
            if end.leading.order.rate == math.inf:
                continue
            y = 15.0 if end.leading.order.rate else 1e9 if edge else 1e16
            y = min(y, math.exp(min(end.find_depth(1e9), 99))) if math.isinf(edge) else y
            x = side * y if math.isinf(edge) else edge - side / y
            with np.errstate(all="ignore"):
                log_density = family.log_density_at(np.array([x])).item()
            found = log_density + math.log(y) * (1 if math.isinf(edge) else -1)
            assert found == pytest.approx(evaluate(end, y), abs=5e-3, rel=1e-5)


@pytest.mark.parametrize("first", [*LOSS_SPECS, *MORE_ENDS])
def test_what_holds_for_every_pair_of_families(first):
    nu = fd.loss(first)
    for pi in map(fd.loss, LOSS_SPECS):
        moved = nu.move(-7.3, 0.01), pi.move(-7.3, 0.01)
        for div in DIVERGENCES:
            value = div.between(nu, pi)
            assert value == 0 if first == pi.spelling.rstrip(":") else value >= 0
            assert div.between(*moved) == pytest.approx(value, rel=1e-8, abs=1e-14)
            reverse = div_of(div.reverse_name)
            assert reverse.between(pi, nu) == pytest.approx(value, rel=1e-8, abs=1e-14)
    assert not any(div.between(nu, fd.loss(first)) for div in DIVERGENCES)


@pytest.mark.parametrize("first", LOSS_SPECS)
def test_each_bound_at_its_own_price_is_at_least_the_true_mean(first):
    nu, applied = fd.loss(first), 0
    for k, pi in enumerate(map(fd.loss, LOSS_SPECS)):
        shift = Shift(nu, pi, nu.clip(4), pi.clip(4))
        for div in DIVERGENCES[k % 3 :: 3]:  # each meets every family, as ν and as π
            if nu.clip(4).h_max > pi.clip(4).h_max:
                with pytest.raises(fd.InputError, match="No bound applies"):
                    shift.find_budget(div)
                continue
            best = fd.optimize(div, shift.loss_under_pi, shift.find_budget(div))
            assert best.value >= shift.loss_under_nu.mean - 1e-9
            applied += 1
    assert applied > 50


@pytest.mark.parametrize(
    ("name", "nu", "pi"),
    [("kl", "normal:loc=1", "normal"), ("chi2", "pareto:alpha=3", "pareto:alpha=4")],
)
def test_a_bound_is_exact_for_its_own_worst_case(name, nu, pi):
    value, mean = between(name, nu, pi), fd.loss(nu).mean
    assert fd.optimize(name, pi, value).value == pytest.approx(mean, rel=1e-9)
    shift = Shift(*[fd.loss(nu), fd.loss(pi)] * 2)
    assert shift.find_least_divergence(fd.divergence(name)) == pytest.approx(value, rel=1e-8)


def test_a_fall_in_the_mean_proves_a_divergence_too():
    shift = Shift(*[fd.loss("normal:loc=-2"), fd.loss("normal")] * 2)
    assert shift.find_least_divergence(fd.divergence("kl")) == pytest.approx(2)


def student_from_normal(df):
    entropy = (df + 1) / 2 * (special.digamma((df + 1) / 2) - special.digamma(df / 2))
    entropy += math.log(df) / 2 + special.betaln(df / 2, 0.5)
    return df / (df - 2) / 2 + math.log(2 * math.pi) / 2 - entropy


@pytest.mark.parametrize(
    ("name", "nu", "pi", "exact"),
    [
        # Close to a threshold, the value lives far out.
        ("chi2", "normal:scale=1.414", "normal", 1 / (1.414 * math.sqrt(2 - 1.414**2)) - 1),
        ("chi2", f"normal:scale={math.sqrt(2)}", "normal", math.inf),
        ("kl", "student_t:df=2.001", "normal", student_from_normal(2.001)),
        ("custom:f=t*log(t)", "student_t:df=2.001", "normal", student_from_normal(2.001)),
        (
            "chi2",
            "pareto:alpha=1.5000001",
            "pareto:alpha=3",
            1.5000001**2 / 3 / (2 * 1.5000001 - 3) - 1,
        ),
        (
            "chi2",
            "gamma:shape=0.501",
            "exponential",
            math.gamma(0.002) / math.gamma(0.501) ** 2 - 1,
        ),
        # The leading terms cancel, and the next ones decide.
        ("chi2", "exponential:scale=2", "exponential", math.inf),
        ("chi2", "exponential:scale=2", "gamma:shape=3,loc=-1", math.e / 2 - 1),
        ("exp", "gamma:shape=2", "exponential", math.inf),
        ("exp", "gamma:shape=3", "gamma:shape=2", 4 - math.e),
        ("custom:f=exp(t)-e", "gamma:shape=3", "gamma:shape=2", 4 - math.e),
        ("exp", "normal:loc=0.001", "normal", math.inf),
        # Far apart, very unequal in width, or very close.
        ("chi2", "normal:loc=20", "normal", math.expm1(400)),
        ("kl", "normal:loc=1e4", "normal", 5e7),
        ("jeffreys", "normal:scale=1e-6", "normal", (1e12 + 1e-12) / 2 - 1),
        ("kl", "normal:scale=1e-100", "normal", 100 * math.log(10) - 0.5),
        ("kl", "normal:loc=1e-6", "normal", 5e-13),
        ("kl", "normal:loc=1000001", "normal:loc=1000000", 0.5),
        ("kl", "lognormal:sigma=50", "lognormal:sigma=25", 1.5 - math.log(2)),
        (
            "kl",
            "gamma:shape=0.001",
            "gamma:shape=0.002",
            -0.001 * special.digamma(0.001) + math.lgamma(0.002) - math.lgamma(0.001),
        ),
        ("kl", "gev:xi=0,loc=1", "gev:xi=0", math.exp(-1)),
        ("kl", "laplace:loc=2", "laplace", 1 + math.exp(-2)),
        ("power:p=0.999", "normal:loc=50", "normal", -math.expm1(-0.999 * 0.001 * 1250)),
        # Ends that differ only by rounding are the same.
        ("kl", "uniform:loc=0.1,scale=0.2", "uniform:scale=0.3", math.log(1.5)),
        # A mixture has the end of its heaviest part, however rare that is.
        ("chi2", "1*normal+1e-30*normal:scale=2", "normal", math.inf),
        ("chi2", "0.999*normal+0.001*normal:loc=6", "normal", 1e-6 * math.expm1(36)),
        ("reverse:custom:g=t^2", "normal:loc=1", "normal", math.expm1(1) / 4),
        ("custom:g=t^2", "normal:loc=20", "normal", math.expm1(400) / 4),
    ],
)
def test_hard_cases_that_have_a_closed_form(name, nu, pi, exact):
    assert between(name, nu, pi) == pytest.approx(exact, rel=1e-8, abs=0)


def test_a_moment_function_gives_the_divergence_of_its_f_however_large_the_ratio():
    from_f = between("custom:f=(t+1)*log((t+1)/2)", "student_t:df=4", "normal")
    assert between("custom:g=exp(t)", "student_t:df=4", "normal") == pytest.approx(from_f, 1e-8)


def test_a_typed_f_with_kinks_of_its_own():
    f = "abs(t-2)+max(0.3-t,0)+t-2"

    # With t = e^(x − 1/2), each hinge is the price of an option.
    def call(strike):
        x = 0.5 + math.log(strike)
        return stats.norm.sf(x - 1) - strike * stats.norm.sf(x)

    exact = 2 * call(2) + call(0.3) - 0.7
    assert between(f"custom:f={f}+(t-1)^2", "normal:loc=1", "normal") == pytest.approx(
        exact + math.e - 1, rel=1e-9
    )


def test_total_variation_with_many_crossings():
    nu, pi = (
        fd.loss("0.3*normal:loc=-2,scale=0.3+0.3*normal:scale=0.1+0.4*normal:loc=2,scale=0.3"),
        fd.loss("laplace"),
    )
    x = np.linspace(-30, 30, 60_001)
    signs = np.sign(nu.log_density(x) - pi.log_density(x))

    def gap(at):
        return (
            nu.log_density(np.array([float(at)])) - pi.log_density(np.array([float(at)]))
        ).item()

    near = np.flatnonzero(np.diff(signs))
    crossings = [
        float(mp.findroot(gap, x[[k, k + 1]].tolist(), "anderson", tol=1e-24)) for k in near
    ]
    moved = np.r_[0, nu.cdf(np.array(crossings)) - pi.cdf(np.array(crossings)), 0]
    assert len(crossings) >= 6
    exact = sum(abs(b - a) for a, b in pairwise(moved)) / 2
    assert between("tv", nu, pi) == pytest.approx(exact, rel=1e-9)


def test_every_form_of_a_distribution():
    assert between("kl", stats.norm(1), stats.Normal()) == pytest.approx(0.5)
    assert between("chi2", fd.empirical([1, 1]), [1, 2]) == 1  # beside a loss, a list is a sample
    assert between("chi2", fd.empirical([1, 2, 2, 2]), fd.empirical([2, 1])) == pytest.approx(0.25)
    assert between("kl", "bernoulli:p=0.5", [0, 1, 1, 1]) == pytest.approx(math.log(4 / 3) / 2)
    assert (between("tv", [1, 2], "normal"), between("kl", [1, 2], "normal")) == pytest.approx(
        (1, math.inf)
    )
    assert between("kl", stats.truncnorm(0, 1), "normal") == pytest.approx(
        -math.log(0.3413447460685)
    )
    assert between("kl", stats.triang(0.3), "uniform") == pytest.approx(math.log(2) - 0.5)
    with pytest.raises(fd.InputError, match="nu must sum to 1"):
        between("kl", [1, 2], [0.5, 0.5])
    with pytest.raises(fd.InputError, match="pi must be one of"):
        between("kl", "normal", "nromal")


def test_a_clip_makes_an_atom_even_where_its_mass_underflows():
    nu, pi = fd.loss("exponential:scale=2"), fd.loss("exponential")
    assert between("chi2", nu.clip(2000), pi.clip(2000)) == pytest.approx(2000 / 4)
    assert between("kl", nu.clip(3), pi.clip(4)) == math.inf
    assert between("kl", pi.excess(0.1).clip(0.2), pi.clip(0.3).excess(0.1)) < 1e-14
    assert between("tv", pi.clip(3), pi.clip(4)) == pytest.approx(math.exp(-3))


@pytest.mark.parametrize(
    ("name", "nu", "pi", "words", "where"),
    [
        ("chi2", "normal:scale=2", "normal", "ν's tail is too heavy for π's", math.inf),
        ("reverse_kl", "normal", "student_t:df=2", "ν's tail is too light for π's", math.inf),
        ("chi2", "gamma:shape=0.5", "exponential", "Near 0, ν's density is too large", 0),
        ("kl", "uniform:loc=0.5", "uniform", "ν has mass where π has none", 1),
        ("reverse_kl", "uniform:scale=0.5", "uniform", "π has mass where ν has none", 0.5),
    ],
)
def test_an_infinite_value_says_where_and_why(name, nu, pi, words, where):
    found = find_distance(fd.divergence(name), fd.loss(nu), fd.loss(pi))
    assert found.value == math.inf
    assert words in found.explain()
    assert found.sources[0].low == where


def test_an_overflow_is_not_called_infinite():
    found = find_distance(fd.divergence("chi2"), fd.loss("normal:loc=30"), fd.loss("normal"))
    assert (found.value, found.sources) == (math.inf, ())
    assert "It is finite" in found.explain()


def test_an_f_of_unknown_growth_has_an_answer_only_for_a_bounded_ratio():
    opaque = fd.divergence("custom", f=lambda t: t * math.log(t))
    assert opaque.between("normal:scale=0.5", "normal") == pytest.approx(math.log(2) - 0.375)
    with pytest.raises(
        fd.InputError, match=r"growth of f could not be established.*may or may not"
    ):
        opaque.between("normal:loc=1", "normal")


@pytest.mark.parametrize(
    ("name", "loc", "scale", "value"),
    [
        ("kl", 2.988, 1.019, 0.5073883),
        ("reverse_kl", 0.6, 3.105, 0.4637143),
        ("hellinger", 0.5635, 2.998, 0.1416965),
        ("tv", 2.621, 1.611, 0.3792903),
    ],
)
def test_the_closest_normal_to_two_bumps_is_the_best_of_the_local_minima(name, loc, scale, value):
    fit = fd.closest(name, "normal", TWO_BUMPS)
    assert (fit.loc, fit.scale) == pytest.approx((loc, scale), abs=5e-4)
    assert fit.value == pytest.approx(value, abs=5e-8)
    assert between(name, fd.loss("normal", loc=fit.loc, scale=fit.scale), TWO_BUMPS) == fit.value


def test_the_closest_fit_may_lie_where_two_supports_end_together():
    fit = fd.closest("reverse_kl", "exponential", "gamma:shape=3")
    assert (fit.loc, fit.scale) == pytest.approx((0, 3), abs=1e-4)
    fit = fd.closest("kl", "uniform", "0.3*uniform+0.7*uniform:loc=3")
    assert (fit.loc, fit.scale, fit.value) == pytest.approx((3, 1, -math.log(0.7)))
    fit = fd.closest("hellinger", "uniform", "0.3*uniform+0.3*uniform:loc=1.5+0.4*uniform:loc=10")
    assert (fit.loc, fit.scale, fit.value) == pytest.approx((0, 2.5, 1 - math.sqrt(0.48)))
    with pytest.raises(fd.InputError, match="wherever Normal was tried"):
        fd.closest("kl", "normal", "uniform")
    with pytest.raises(fd.InputError, match="pi must have a density"):
        fd.closest("tv", "normal", [1, 2, 3])


def test_the_joint_range_of_total_variation_and_kl_has_pinskers_edge_and_a_ray():
    tv, kl = outline_joint_range(fd.divergence("tv"), fd.divergence("kl"), 1, 3)
    assert (kl >= 2 * tv**2 - 1e-12).all()
    assert kl[(tv > 0.03) & (tv < 0.1)].min() < 2.01 * 0.1**2
    assert kl[tv < 1e-3].max() > 1000  # KL can be +∞ at any small total variation
    edge = (tv > 0.4) & (tv < 0.6) & (kl < 3)
    order = np.argsort(tv[edge])
    assert np.interp(0.5, tv[edge][order], kl[edge][order]) == pytest.approx(0.53230, rel=2e-3)


def test_the_command_prints_both_directions(capsys):
    words = ["between", "--nu", "normal:scale=1.5,loc=1", "--pi", "normal"]
    assert main([*words, "--json"]) == 0
    rows = {row["name"]: row for row in json.loads(capsys.readouterr().out)}
    assert len(rows) == 13
    assert rows["kl"]["value"] == pytest.approx(1.125 - math.log(1.5))
    assert rows["kl"]["reverse"] == pytest.approx(rows["reverse_kl"]["value"])
    assert rows["kl"]["least"] == pytest.approx(0.5)
    assert (rows["chi2"]["value"], rows["reverse_chi2"]["reverse"]) == ("inf", "inf")
    assert "π's tail is too light for ν's" in rows["reverse_chi2"]["reverse_reason"]
    assert main([*words, "--divergence", "chi2"]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[1].split()[:2] == ["chi2", "inf"]
    assert "ν's tail is too heavy for π's" in printed.err
    assert main(["between", "--nu", "0.5*normal", "--pi", "normal"]) == 2
    assert "--nu must mix 2 to 9" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("nu", "pi", "where"),
    [
        ("normal:scale=2", "normal", "On both sides"),
        ("pareto:alpha=1", "pareto:alpha=3", "On the right"),
        ("normal:scale=2", "0.5*normal + 0.5*exponential", "On the left"),
    ],
)
def test_the_reason_names_each_tail_that_makes_a_divergence_infinite(nu, pi, where):
    found = find_distance(fd.divergence("chi2"), fd.loss(nu), fd.loss(pi))
    assert found.explain() == f"{where}, ν's tail is too heavy for π's."
