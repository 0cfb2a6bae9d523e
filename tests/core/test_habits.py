"""The forms in which a Python user has a divergence or a loss, and how results print."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.losses import LOSSES

VALUES = np.random.default_rng(0).pareto(3, 200)
OTHERS = {"budget": 0.1, "lam": 0.3, "c": 1, "level": 0.9, "probability": 0.2, "mean": 0.8}
OTHERS |= {"x": 1, "t": 2, "s": 1, "n": 50, "risk": 0.2, "divergence_value": 1, "risks": [1, 2]}
LOSS_NAMES = {"loss", "noise", "values"}
TAKERS = [
    function
    for function in map(vars(fd).get, fd.__all__)
    if inspect.isfunction(function)
    and function is not fd.closest  # which takes no sample
    and {"div", "loss", "noise"} & {*inspect.signature(function).parameters}
]
SCIPY = {
    "pareto:alpha=3,scale=2": stats.pareto(3, scale=2),
    "gpd:xi=0.2,loc=1": stats.genpareto(c=0.2, loc=1),
    "student_t:df=5,loc=1,scale=2": stats.t(5, 1, 2),
    "lognormal:sigma=0.5": stats.lognorm(s=0.5),
    "weibull:shape=1.5": stats.weibull_min(1.5),
    "frechet:alpha=4": stats.invweibull(4),
    "loglogistic:alpha=4": stats.fisk(4),
    "normal:loc=1,scale=3": stats.norm(1, 3),
    "exponential:loc=2": stats.expon(2),
    "gamma:shape=2.5": stats.gamma(a=2.5),
    "uniform:loc=1,scale=4": stats.uniform(1, 4),
    "beta:a=2,b=7": stats.beta(b=7, a=2),
    "bernoulli:p=0.3,loc=2": stats.bernoulli(0.3, 2),
    "burr:c=2,d=3": stats.burr12(2, 3),
    "laplace:loc=1,scale=2": stats.laplace(1, 2),
    "gev:xi=0.3,loc=1": stats.genextreme(-0.3, 1),
}


def called(function, div, loss):
    names = inspect.signature(function).parameters
    given = OTHERS | {"div": div, "moment": 0.1} | dict.fromkeys(LOSS_NAMES, loss)
    if "moment" in names:
        del given["n"], given["lam"]
    return function(**{name: given[name] for name in names if name in given})


def test_the_functions_that_take_a_case_were_found():
    assert {fd.bound, fd.worst_probability, fd.mean_interval, fd.risk_bound} < {*TAKERS}


@pytest.mark.parametrize("function", TAKERS, ids=lambda x: x.__name__)
def test_every_function_takes_every_form_and_prints_briefly(function):
    expected = repr(called(function, fd.divergence("chi2"), fd.empirical(VALUES)))
    for loss in (VALUES, list(VALUES), pd.Series(VALUES), pd.DataFrame({"cdf": VALUES})):
        assert repr(called(function, "chi2", loss)) == expected
    assert len(expected) < 100
    assert not any(word in expected for word in ("\n", " at 0x", "np.", "<Status"))
    if function not in (fd.mean_interval, fd.fitted_tail):  # which are for samples
        laws = fd.loss("pareto", alpha=3), "pareto:alpha=3", stats.pareto(3)
        assert len({repr(called(function, "chi2", law)) for law in laws}) == 1


@pytest.mark.parametrize(
    ("text", "div"),
    [
        ("power:p=1.5", fd.divergence("power", p=1.5)),
        ("custom:f=(t-1)^2", fd.divergence("chi2")),
        ("reverse:kl", fd.divergence("reverse", of="kl")),
    ],
)
def test_a_divergence_as_the_command_line_spells_it(text, div):
    expected = pytest.approx(fd.optimize(div, [1, 2, 3, 10], 0.3).value, rel=1e-9)
    assert fd.optimize(text, [1, 2, 3, 10], 0.3).value == expected
    assert fd.optimize(fd.divergence(text), [1, 2, 3, 10], 0.3).value == expected


@pytest.mark.parametrize("name", LOSSES)
def test_a_frozen_scipy_law_of_each_family(name):
    ((text, law),) = (pair for pair in SCIPY.items() if pair[0].partition(":")[0] == name)
    loss = fd.loss(law)
    assert loss.label == fd.loss(text).label
    assert loss.mean == pytest.approx(law.mean(), rel=1e-12)
    assert fd.value_at_risk(law, 0.9) == pytest.approx(law.ppf(0.9), rel=1e-12)


class _Impostor(stats.rv_continuous):
    def _pdf(self, x):
        return np.exp(-x)


@pytest.mark.parametrize(
    ("loss", "words"),
    [
        *(
            (law, "no upper limit.*whether a bound is finite.*student_t")
            for law in (stats.levy(), stats.poisson(2), _Impostor(a=0, name="norm")())
        ),
        (stats.Logistic(), "no upper limit"),
        (stats.levy_l(), "no lower limit"),
        (stats.pareto, r"frozen, as scipy.stats.pareto\(b\)"),
        (stats.pareto([2, 3]), "b must be one number"),
        (stats.norm(scale=-1), "scale must be"),
        ([1, math.nan], "loss must be finite, got nan at index 1"),
        ([], "loss must be a non-empty"),
        (["1", "2"], "loss must be real"),
        (np.ones((2, 2)), "shape"),
        ("pareto", "needs alpha"),
        ("losses.csv", "loss must be one of pareto"),
        (None, "loss must be a Loss"),
    ],
)
def test_what_is_no_loss_is_refused_with_the_reason(loss, words):
    with pytest.raises(fd.InputError, match=words):
        fd.optimize("kl", loss, 0.1)


def test_renyi_gets_its_conversion_to_a_power(capsys):
    for ask in (
        lambda: fd.divergence("renyi", alpha=2),
        lambda: fd.divergence("Rényi"),
        lambda: fd.optimize("renyi:a=2", [1, 2], 0.1),
    ):
        with pytest.raises(fd.InputError, match=r"power:p=a.*power:p=2. with the budget 0\.10517"):
            ask()
    assert main(["bound", "--divergence", "renyi", "--loss", "normal", "--budget", "1"]) == 2
    assert "power:p=a" in capsys.readouterr().err


@pytest.mark.parametrize("order", [0.5, 2, 3])
def test_that_conversion_is_right(order):
    nu, pi = np.array([0.5, 0.3, 0.2]), np.array([0.2, 0.2, 0.6])
    renyi = math.log((nu**order * pi ** (1 - order)).sum()) / (order - 1)
    budget = abs(math.expm1((order - 1) * renyi))
    assert fd.divergence(f"power:p={order}").between(nu, pi) == pytest.approx(budget)


def test_results_print_what_matters():
    best = fd.optimize("chi2", "pareto:alpha=3", 0.1)
    assert repr(best) == "Optimum(value=1.773861, lam=0.7302967, c=-1.238613, status='attained')"
    assert repr(best.nu) == "WorstCase(atom=0)"
    assert "Clip the loss" in repr(fd.optimize("kl", "pareto:alpha=3", 0.1))
    assert "raw_moment" in repr(fd.risk_bound("kl", 0.2, 1, moment=1))
    assert len(repr(fd.certificate("chi2", np.linspace(0, 1, 900), moment=1e-3))) < 70


def test_the_numbers_of_the_paper_at_their_edges():
    values = [1, 2, 3, 10]
    assert fd.closed_forms("custom:f=(t-1)^2", values, 1) == {}
    assert fd.closed_forms("kl", "pareto:alpha=3", 1) == {"Donsker–Varadhan": math.inf}
    donsker = (math.log(np.exp(0.5 * np.array(values)).mean()) + 1) / 0.5
    assert fd.closed_forms("kl", values, 1, 0.5, 0) == {"Donsker–Varadhan": pytest.approx(donsker)}
    assert [fd.extended_bound("chi2", values, x) for x in (0, math.inf)] == [4, math.inf]
    exact = fd.exact_transform("kl", values, 0.5)
    assert (exact.value, exact.mass(exact.c)) == pytest.approx((donsker - 2, 1))
    for call, words in (
        (lambda: fd.extended_bound("chi2", values, 1, c=0), "lam and c go together"),
        (lambda: fd.exact_transform("kl", "exponential", 2), "only for λ < 1"),
        (lambda: fd.young_fenchel("kl", -1, 0), "t must"),
    ):
        with pytest.raises(fd.InputError, match=words):
            call()
