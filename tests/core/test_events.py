"""Worst probabilities and quantiles, against the reference values, `optimize` and mpmath."""

import json
import math
from functools import cache

import mpmath as mp
import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from tests.cases import DIVERGENCE_SPECS, case_of, loss_of, reference
from tests.cases import div_of as build

div_of = cache(build)
PICTURES = reference("pictures.json")
PARETO = fd.loss("pareto", alpha=3)


def lin(theta):
    def f(t):
        mixture = theta * t + 1 - theta
        return theta * t * mp.log(t / mixture) - (1 - theta) * mp.log(mixture)

    return f


EXACT = {
    "kl": lambda t: t * mp.log(t),
    "chi2": lambda t: t * t - 1,
    "power:p=1.01": lambda t: t ** mp.mpf(1.01) - 1,
    "power:p=40": lambda t: t**40 - 1,
    "hellinger": lambda t: 1 - mp.sqrt(t),
    "reverse_chi2": lambda t: 1 / t - 1,
    "reverse_kl": lambda t: -mp.log(t),
    "exp": lambda t: mp.exp(min(t, 10**6)) - mp.e,
    "tv": lambda t: abs(t - 1) / 2,
    "lin:theta=0.25": lin(mp.mpf(0.25)),
    "vincze_le_cam": lambda t: (2 - 2 * t) / (t + 1),
    "jeffreys": lambda t: (t - 1) * mp.log(t),
    "reverse:exp": lambda t: t * (mp.exp(min(1 / t, 10**6)) - mp.e),
    "custom:f=t*log(t)-t+1": lambda t: t * mp.log(t),
    "custom:f=abs(t-1)^1.5": lambda t: abs(t - 1) ** 1.5,
    "custom:f=abs(t-1)+(t-1)^2": lambda t: abs(t - 1) + (t - 1) ** 2,
    "custom:f=(t-1)^2/sqrt(t)": lambda t: (t - 1) ** 2 / mp.sqrt(t),
    "custom:f=(t-1)^2+max(0.9995-t,0)": lambda t: (t - 1) ** 2 + max(mp.mpf(0.9995) - t, 0),
    "reverse:custom:f=(t-1)^2": lambda t: (t - 1) ** 2 / t,
    "custom:g=t^2": lambda t: (t * t - 1) / 4,
}


def cost(name, old, new):
    """The divergence of Bernoulli(new) from Bernoulli(old), with no care for rounding."""
    f = EXACT[name]
    return old * f(new / old) + (1 - old) * f((1 - new) / (1 - old))


@pytest.mark.parametrize("row", PICTURES["events"], ids=lambda row: row["divergence"])
def test_reference_probabilities(row):
    div = fd.divergence(row["divergence"], **row["params"])
    found = fd.worst_probability(div, row["probability"], row["budget"])
    assert found == pytest.approx(row["value"], rel=1e-9, abs=0)


@pytest.mark.parametrize("row", PICTURES["quantiles"], ids=lambda row: row["divergence"])
def test_reference_quantiles(row):
    found = fd.worst_quantile(*case_of(row), row["budget"], row["level"])
    assert found == pytest.approx(float(row["value"]), rel=1e-9)


@pytest.mark.parametrize("name", DIVERGENCE_SPECS)
def test_the_worst_probability_is_the_optimum_on_a_bernoulli_loss(name):
    div, chances, budgets = div_of(name), [1e-4, 0.3, 0.9], [1e-3, 0.2, 5]
    optima = [
        [fd.optimize(div, fd.loss("bernoulli", p=p), b).value for b in budgets] for p in chances
    ]
    found = fd.worst_probability(div, np.c_[chances], budgets)
    assert found == pytest.approx(np.array(optima), rel=1e-9, abs=0)


@pytest.mark.parametrize("name", EXACT)
def test_the_worst_probability_is_just_above_the_truth(name):
    chances = [1e-300, 1e-120, 1e-17, 1e-8, 0.02, 0.5, 1 - 1e-7]
    budgets = [1e-290, 1e-18, 1e-9, 1e-4, 0.3, 15]
    found = fd.worst_probability(div_of(name), np.c_[chances], budgets)
    for (row, column), worst in np.ndenumerate(found):
        chance, budget = chances[row], budgets[column]
        with mp.workdps(40 - int(math.log10(min(chance, budget)))):
            old, new = mp.mpf(chance), mp.mpf(worst)
            assert new == 1 or cost(name, old, new) >= budget, (chance, budget)
            lower = new * (1 - mp.mpf(1e-9))
            assert lower <= old or cost(name, old, lower) <= budget, (chance, budget)


@pytest.mark.parametrize("name", ["kl", "tv", "reverse_kl", "custom:f=(t-1)^2"])
def test_the_ends_of_the_range_are_exact(name):
    found = fd.worst_probability(div_of(name), np.c_[[0, 5e-324, 0.3, 1]], [0, math.inf])
    assert found.tolist() == [[0, 0], [5e-324, 1], [0.3, 1], [1, 1]]
    assert type(fd.worst_probability(div_of(name), 0.1, 0.1)) is float
    assert fd.worst_probability(div_of(name), [], 0.1).shape == (0,)


def test_a_budget_that_just_saturates_gives_certainty():
    assert fd.worst_probability(div_of("chi2"), 0.25, [3 - 1e-8, 3]).tolist() == [
        pytest.approx(1 - 1.25e-9, abs=1e-10),
        1,
    ]


def test_a_function_that_takes_only_floats_will_do():
    opaque = fd.divergence("custom", f=lambda t: t * math.log(t))
    chances, budgets = np.c_[[1e-200, 1e-9, 0.4]], [1e-12, 0.1]
    expected = fd.worst_probability(div_of("kl"), chances, budgets)
    assert fd.worst_probability(opaque, chances, budgets) == pytest.approx(expected, 1e-9, 0)


SURVIVAL = {
    "pareto:alpha=3": lambda x: x**-3,
    "normal:loc=1,scale=2": lambda x: mp.ncdf((1 - x) / 2),
    "loglogistic:alpha=4": lambda x: 1 / (1 + x**4),
    "lognormal:sigma=1": lambda x: mp.ncdf(-mp.log(x)),
    "student_t:df=4": lambda x: mp.betainc(2, 0.5, 0, 4 / (4 + x * x), regularized=True) / 2,
    "gamma:shape=2": lambda x: (1 + x) * mp.exp(-x),
    "beta:a=1,b=5": lambda x: max(1 - x, 0) ** 5,
}


def assert_just_above_the_true_quantile(name, law, budget, level):
    found = fd.worst_quantile(div_of(name), loss_of(law), budget, level)
    with mp.workdps(80):
        x, allowed = mp.mpf(found), 1 - mp.mpf(level)
        at, before = SURVIVAL[law](x), SURVIVAL[law](x - abs(x) * mp.mpf(1e-9))
        assert at == 0 or (at <= allowed and cost(name, at, allowed) >= budget)
        assert before > allowed or cost(name, before, allowed) < budget


@pytest.mark.parametrize("law", SURVIVAL)
@pytest.mark.parametrize("name", ["kl", "chi2", "jeffreys", "custom:f=t*log(t)-t+1"])
def test_the_worst_quantile_is_just_above_the_truth(name, law):
    # At a budget of 12, KL reaches a probability of about e^−1200, which no float holds.
    for budget, level in ((0, 0.9), (1e-14, 1 - 1e-12), (0.05, 0.6), (12, 0.99)):
        assert_just_above_the_true_quantile(name, law, budget, level)


@pytest.mark.parametrize("name", EXACT)
def test_every_divergence_has_the_right_quantile_at_both_ends(name):
    assert_just_above_the_true_quantile(name, "pareto:alpha=3", 1e-4, 0.99)
    assert_just_above_the_true_quantile(name, "normal:loc=1,scale=2", 1e-19, 1e-18)


@pytest.mark.parametrize(
    ("name", "budget", "level"),
    [
        ("tv", 0.01, 0.99),  # in floats, 1 − 0.99 is a little more than 0.01
        ("tv", 0.1, 0.9),
        ("hellinger", 0.1, 0.81),
        ("reverse_chi2", 0.25, 0.8),
        ("custom:f=abs(t-1)/2", 0.05, 0.95),
        ("chi2", math.inf, 0.5),
    ],
)
def test_a_budget_that_lifts_any_rare_event_to_the_level_gives_the_maximum(name, budget, level):
    light_top = fd.empirical([1, 2, 3], [1, 1, 1e-30])
    for loss in (PARETO, PARETO.clip(1e9), light_top):
        assert fd.worst_quantile(div_of(name), loss, budget, level) == loss.h_max
    assert fd.worst_quantile(div_of(name), PARETO, min(0.999 * budget, 9), level) < 1e9


def test_budgets_and_levels_broadcast():
    budgets, levels = [0, 0.05, math.inf], [0.5, 0.99]
    found = fd.worst_quantile(div_of("tv"), PARETO, budgets, np.c_[levels])
    expected = [[0.5 ** (-1 / 3), 0.45 ** (-1 / 3), math.inf], [100 ** (1 / 3), math.inf, math.inf]]
    assert found == pytest.approx(np.array(expected), rel=1e-9)


def test_a_quantile_beyond_the_floats_is_infinite():
    assert fd.worst_quantile(div_of("kl"), PARETO, 25, 0.99) == math.inf


@pytest.mark.parametrize("weights", [None, np.full(20, 0.1)])
def test_an_exact_tie_goes_to_the_lower_value(weights):
    twenty = fd.empirical(np.arange(1, 21), weights)
    levels = np.arange(1, 20) / 20
    assert [fd.worst_quantile(div_of("kl"), twenty, 0, x) for x in levels] == list(range(1, 20))
    # Both take the probability 0.1 of h > 18 to exactly 0.25.
    for name, budget in (("tv", 0.15), ("chi2", 0.25)):
        assert fd.worst_quantile(div_of(name), twenty, budget, 0.75) == 18
        assert fd.worst_quantile(div_of(name), twenty, budget * (1 + 1e-9), 0.75) == 19


@pytest.mark.parametrize("name", ["kl", "chi2", "hellinger"])
def test_a_weighted_sample_has_the_quantile_of_the_definition(name):
    rng = np.random.default_rng(0)
    values, weights = rng.integers(0, 40, 60), rng.random(60) ** 30
    distinct = np.unique(values)
    above = [weights[values > x].sum() / weights.sum() for x in distinct]
    for budget, level in ((1e-3, 1e-9), (0.02, 0.5), (1e-3, 0.99), (1e-9, 1 - 1e-8)):
        least = distinct[fd.worst_probability(div_of(name), above, budget) <= 1 - level][0]
        assert (
            fd.worst_quantile(div_of(name), fd.empirical(values, weights), budget, level) == least
        )


def test_a_clip_caps_the_quantile_and_ends_the_tail():
    free = fd.worst_quantile(div_of("chi2"), PARETO, 0.1, 0.99)
    capped = [fd.worst_quantile(div_of("chi2"), PARETO.clip(top), 0.1, 0.99) for top in (5, 50)]
    assert capped == [5, free]
    assert fd.survival(PARETO.clip(50), [0, 40, 50]) == pytest.approx([1, 40**-3, 0], 1e-12, 0)


def test_a_chance_that_underflows_is_not_called_impossible():
    chance = fd.survival(fd.loss("normal"), 50)
    assert fd.worst_probability(div_of("tv"), chance, 0.1) == pytest.approx(0.1)


def test_a_fitted_tail_has_quantiles_in_its_body_and_beyond_the_sample():
    sample = fd.empirical(PARETO.draw(500, np.random.default_rng(1)))
    fit, div = fd.fitted_tail(sample, 0.1), div_of("kl")
    assert fd.worst_quantile(div, fit, 0.01, 0.5) == fd.worst_quantile(div, sample, 0.01, 0.5)
    far = fd.worst_quantile(div, fit, 0.1, 0.99)
    assert far > sample.h_max
    assert fd.worst_probability(div, fd.survival(fit, far), 0.1) == pytest.approx(0.01, rel=1e-9)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda kl: fd.worst_probability(None, 0.1, 0.1), "div must"),
        (lambda kl: fd.worst_probability(kl, [0.1, 1.5], 0.1), "probability must .* at index 1"),
        (lambda kl: fd.worst_probability(kl, math.nan, 0.1), "probability must"),
        (lambda kl: fd.worst_probability(kl, 0.1, -1), "budget must"),
        (lambda kl: fd.worst_probability(kl, [0.1, 0.2], [1, 2, 3]), "must broadcast"),
        (lambda kl: fd.worst_quantile(kl, None, 0.1, 0.9), "loss must"),
        (lambda kl: fd.worst_quantile(kl, PARETO, 0.1, 99), "level must .* < 1, got 99"),
        (lambda kl: fd.worst_quantile(kl, PARETO, [1, 2, 3], [0.5, 0.9]), "level and budget must"),
    ],
)
def test_bad_input_names_the_argument(call, words):
    with pytest.raises(fd.InputError, match=words):
        call(div_of("kl"))


@pytest.mark.parametrize(
    ("words", "value", "nominal"),
    [
        ("probability --divergence chi2 --probability 10% --budget 0.04", 0.16, 0.1),
        ("probability --divergence tv --loss uniform:loc=-1 --above -1e-1 --budget 0.2", 0.3, 0.1),
        (
            "quantile --divergence kl --loss pareto:alpha=3 --budget 0.1 --level 99%",
            181.28050913,
            4.641588834,
        ),
        (
            "quantile --divergence tv --loss exponential --budget 0.5 --level 0.5",
            math.inf,
            math.log(2),
        ),
    ],
)
def test_the_command_line(words, value, nominal, capsys):
    assert main([*words.split(), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [float(report["value"]), report["nominal"]] == pytest.approx([value, nominal], rel=1e-9)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("probability --loss normal", "needs --above"),
        ("probability --probability 0.1 --clip 3", "--clip goes with a loss"),
        ("quantile --loss normal --level 99", "level must be"),
    ],
)
def test_the_command_line_says_what_is_missing(words, message, capsys):
    assert main([*words.split(), "--divergence", "kl", "--budget", "1"]) == 2
    assert message in capsys.readouterr().err
