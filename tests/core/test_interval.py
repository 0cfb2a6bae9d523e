"""The confidence interval for a mean, and the other functions for analysts."""

import json
import math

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


def test_the_command_gives_the_interval_and_warns_of_a_heavy_tail(tmp_path, capsys):
    for index, warning in ((0.7, "no mean"), (1.2, "no variance"), (6, "")):
        values = np.linspace(1, 0, 300, endpoint=False) ** (-1 / index)
        np.savetxt(path := tmp_path / "losses.txt", values)
        words = [
            "interval",
            "--divergence",
            "reverse_kl",
            "--confidence",
            "90%",
            "--json",
            "--file",
        ]
        assert main([*words, str(path)]) == 0
        printed, found = capsys.readouterr(), fd.mean_interval(div_of("reverse_kl"), values, 0.9)
        assert vars(found).items() <= json.loads(printed.out).items()
        assert ("too narrow" in printed.err) == bool(warning)
        assert warning in printed.err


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
