"""The confidence interval for a mean, and the other functions for analysts."""

import json
import math
import re

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from tests.cases import div_of, reference

CHI2, PARETO = fd.divergence("chi2"), fd.loss("pareto", alpha=3)


@pytest.mark.parametrize("row", reference("pictures.json")["intervals"])
def test_reference_intervals(row):
    found = fd.mean_interval(div_of(row["divergence"]), row["values"], row["confidence"])
    assert vars(found) == pytest.approx({key: row[key] for key in vars(found)}, rel=1e-9)


def test_a_multiple_of_f_gives_the_same_interval():
    values = np.random.default_rng(0).normal(size=50)
    one, other = (fd.mean_interval(div_of(x), values) for x in ("kl", "custom:f=7*t*log(t)"))
    assert (other.low, other.high, other.budget) == pytest.approx(
        (one.low, one.high, 7 * one.budget)
    )


def test_weights_that_are_all_equal_change_nothing():
    weighted = fd.mean_interval(CHI2, fd.empirical([1, 2, 4], [5, 5, 5]))
    assert vars(weighted) == pytest.approx(vars(fd.mean_interval(CHI2, [1, 2, 4])))


def test_the_value_at_risk_is_right_far_out_in_a_fitted_tail():
    fit = fd.fitted_tail(fd.empirical(PARETO.draw(500, np.random.default_rng(1))))
    exact = fit.threshold + fit.scale * ((fit.share * 2**20) ** fit.xi - 1) / fit.xi
    assert fd.value_at_risk(fit, 1 - 2**-20) == pytest.approx(exact, rel=1e-9)
    assert fd.value_at_risk(fit, 0.9) == fit.threshold


def evenly_pareto(index, size=300):
    return np.linspace(1, 0, size, endpoint=False) ** (-1 / index)


@pytest.mark.parametrize("samples", [100, pytest.param(2000, marks=pytest.mark.thorough)])
@pytest.mark.parametrize(
    ("law", "least", "most"),
    [("pareto:alpha=1.2", 0.9, 1), ("pareto:alpha=5", 0, 0.02), ("exponential", 0, 0.02)],
)
def test_how_often_a_sample_of_1000_is_refused(law, least, most, samples):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(samples):
        try:
            fd.mean_interval(CHI2, fd.loss(law).draw(1000, rng))
        except fd.InputError:
            refused += 1
    assert least <= refused / samples <= most


HEAVY = evenly_pareto(1.2)


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        (HEAVY, {"clip"}),
        (HEAVY * 1e-300, {"clip"}),
        (HEAVY + 1e6, {"clip"}),
        (np.r_[np.zeros(9000), HEAVY], {"clip"}),
        (-HEAVY, {"floor"}),
        (np.r_[HEAVY, -HEAVY], {"clip", "floor"}),
    ],
)
def test_a_tail_with_no_variance_is_refused_and_its_remedy_works(values, remedy):
    with pytest.raises(fd.InputError, match="no finite variance") as caught:
        fd.mean_interval(CHI2, values)
    advice = {name: float(x) for name, x in re.findall(r"(\w+)=(\S*\d)", str(caught.value))}
    assert advice.keys() == remedy
    clipped = np.clip(values, advice.get("floor"), advice.get("clip"))
    assert 0 < (clipped != values).mean() < 0.04
    assert fd.mean_interval(CHI2, values, **advice) == fd.mean_interval(CHI2, clipped)


def test_a_clip_counts_once_it_changes_a_value():
    assert fd.mean_interval(CHI2, fd.empirical(HEAVY).clip(100)) == fd.mean_interval(
        CHI2, HEAVY, clip=100
    )
    with pytest.raises(fd.InputError, match="no finite variance"):
        fd.mean_interval(CHI2, HEAVY, clip=1e6)


def test_the_command_asks_for_the_clip_in_its_own_options(tmp_path, capsys):
    np.savetxt(path := tmp_path / "losses.txt", values := np.r_[HEAVY, -HEAVY])
    words = ["interval", "--divergence", "reverse_kl", "--confidence", "90%", "--json"]
    words += ["--file", str(path)]
    assert main(words) == 2
    assert "pass --clip 20 and --floor -20." in capsys.readouterr().err
    assert main([*words, "--clip", "20", "--floor", "-2e1"]) == 0
    found = fd.mean_interval("reverse_kl", values, 0.9, clip=20, floor=-20)
    report = json.loads(capsys.readouterr().out)
    assert vars(found).items() <= report.items()
    assert report["mean"] == pytest.approx(0)


def test_the_risk_measures_hold_for_named_laws():
    assert fd.value_at_risk(PARETO, 1 - 2**-30) == pytest.approx(1024, rel=1e-9)
    assert fd.conditional_value_at_risk(PARETO, 0.999) == pytest.approx(15)
    assert fd.conditional_value_at_risk(fd.loss("pareto", alpha=1), 0.9) == math.inf
    assert fd.budget_for(CHI2, PARETO, 2) == pytest.approx(1 / 3)
    assert fd.budget_for(div_of("kl"), fd.loss("normal"), 3) == pytest.approx(4.5)
    assert fd.budget_for(div_of("kl"), PARETO, 1e6) == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fd.mean_interval(div_of("tv"), [1, 2]), "no budget for Total variation"),
        (lambda: fd.mean_interval(CHI2, [1]), "at least 2"),
        (lambda: fd.mean_interval(CHI2, [0] * 50), "Every value is 0"),
        (lambda: fd.mean_interval(CHI2, [0.3, 0.1 + 0.2] * 9), "Every value is 0.3"),
        (lambda: fd.mean_interval(CHI2, [1, 2], clip=1, floor=2), "floor must be below clip"),
        (lambda: fd.mean_interval(CHI2, [1, math.nan]), "values must be finite"),
        (lambda: fd.mean_interval(CHI2, [1, 2], 95), "confidence must"),
        (lambda: fd.mean_interval(CHI2, fd.empirical([1, 2], [1, 3])), "equally weighted"),
        (lambda: fd.mean_interval(CHI2, PARETO), "only for a sample"),
        (lambda: fd.fitted_tail(PARETO), "fitted to a sample"),
        (lambda: fd.fitted_tail(fd.empirical(range(99)), 10), "share must"),
        (lambda: fd.value_at_risk(PARETO, 99), "level must"),
        (lambda: fd.budget_for(CHI2, PARETO, math.nan), "mean must"),
        (lambda: fd.survival(PARETO, [1, math.nan]), "x must"),
    ],
)
def test_bad_input_names_its_cause(call, words):
    with pytest.raises(fd.InputError, match=words):
        call()
