"""Certificates from a posterior's risk and divergence, and the rows that need no list."""

import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.pac_bayes.assumptions import Assumptions
from fdiv_core.pac_bayes.choosing import rule_for
from tests.cases import reference

RISKS = np.array([0.21, 0.18, 0.25, 0.19, 0.40])
UNIT = {"loss_range": (0, 1), "n": 1000}


@pytest.mark.parametrize("row", reference("pictures.json")["risk_bounds"])
def test_the_reference_values_from_python_and_the_command_line(row, capsys):
    given = {name: row[name] for name in ("risk", "divergence_value", "epsilon")} | row["assume"]
    found = fd.risk_bound(row["divergence"], **given)
    assert found.value == pytest.approx(row["value"], rel=1e-12)
    assert (found.posterior, found.applicable, found.vacuous) == (None, True, False)
    words = ["risk-bound", "--json", "--divergence", row["divergence"]]
    for name, value in given.items():
        words += [f"--{name.replace('_', '-')}", *map(str, np.atleast_1d(value))]
    assert main(words) == 0
    assert json.loads(capsys.readouterr().out)["value"] == found.value


@pytest.mark.parametrize(
    ("options", "status", "stream", "words"),
    [
        ("kl --risk -1e-1 --loss-range -1e0 1 --n 1,000", 0, "out", "certified"),
        ("kl --risk 0.9 --method mcallester --n 4", 0, "out", "vacuous"),
        ("kl --risk 0.2 --variance 1 --n 9", 0, "out", "inapplicable"),
        ("chi2 --risk 0.2 --moment 1 --n 9", 2, "err", "does not use n"),
        ("tv --risk 0.2 --gap-variance 1e-4 --loss-range 0 9", 0, "out", "vacuous"),
        ("chi2 --risk 0.2", 2, "err", "needs an assumption"),
        ("kl --risk 0.2 --raw-moment 3 1 --n 9", 2, "err", "raw_moment's k must"),
    ],
)
def test_what_the_command_says(options, status, stream, words, capsys):
    assert main(f"risk-bound --divergence-value 1 --divergence {options}".split()) == status
    assert words in getattr(capsys.readouterr(), stream)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("chi2", {"variance": 0.25, "n": 1000}),
        ("chi2", UNIT),
        ("power:p=3", {"moment": 1e-3}),
        ("hellinger", UNIT),
        ("kl", {"raw_moment": (1.5, 0.3), "n": 1000, "lam": 40}),
        ("kl", {"sub_gaussian": 1, "n": 1000, "lam": 40}),
        ("kl", {"method": "catoni", "n": 1000, "lam": 40}),
        ("chi2", {"method": "seeger", "n": 1000}),
    ],
)
def test_certificate_and_risk_bound_agree(name, given):
    found = fd.certificate(name, RISKS, **given)
    spent = fd.divergence(name).between(found.posterior, [0.2] * 5)
    again = fd.risk_bound(name, found.empirical_risk, spent, **given)
    assert (again.value, again.reason) == (pytest.approx(found.value, rel=1e-12), found.reason)


def test_a_variance_is_divided_by_n():
    by_hand = fd.certificate("chi2", RISKS, moment=0.25 / 1000).value
    assert fd.certificate("chi2", RISKS, variance=0.25, n=1000).value == pytest.approx(by_hand)


@pytest.mark.parametrize("kl", [0, 1.5, 767, 1e6])
@pytest.mark.parametrize("k", [1.2, 2])
def test_with_no_scale_the_one_sided_row_pays_a_little_for_choosing_one(kl, k):
    def margin(log_lam):
        lam = math.exp(log_lam)
        return (kl + math.log(20)) / lam + (lam / 1e4) ** (k - 1) * 3 / k

    hindsight = minimize_scalar(margin, bounds=(-5, 30), method="bounded").fun
    assert 1 < fd.risk_bound("kl", 0, kl, raw_moment=(k, 3), n=10_000).value / hindsight < 1.15


@pytest.mark.parametrize(
    ("name", "epsilon", "value"),
    [("hellinger", 0.05, 0.289), ("hellinger", 0.001, 0.308), ("chi2", 0.05, 0.282)],
)
def test_the_bounded_rows_are_as_tight_as_promised(name, epsilon, value):
    found = fd.certificate(name, RISKS, epsilon=epsilon, **UNIT)
    assert found.value == pytest.approx(value, abs=5e-4)


@pytest.mark.parametrize("epsilon", [1e-6, 0.01, 0.15, 0.16, 0.9])
def test_chi2_on_a_range_is_no_worse_than_begin(epsilon):
    for spent in (0, 0.01, 1, 767):
        own, begin = (
            fd.risk_bound("chi2", 0.2, spent, epsilon=epsilon, method=method, **UNIT).value
            for method in (None, "begin")
        )
        assert own <= begin


@pytest.mark.parametrize(
    ("name", "given"),
    [
        *(("kl", {"method": x}) for x in (None, "mcallester", "catoni")),
        ("kl", {"raw_moment": (2, 1)}),
        ("chi2", {"method": "begin"}),
        ("chi2", {"variance": 9}),
        ("tv", {}),
    ],
)
def test_no_value_is_above_the_largest_loss(name, given):
    found = fd.certificate(name, [0.45, 0.5], epsilon=1e-5, loss_range=(0, 1), n=4, **given)
    assert (found.value, found.applicable, found.vacuous) == (1, True, True)
    assert "vacuous" in found.reason


def test_the_edges_of_risk_bound():
    assert fd.risk_bound("chi2", 0.2, math.inf, variance=0, n=9).value == math.inf
    assert fd.risk_bound("kl", 0.2, math.inf, method="seeger", n=9).vacuous
    assert not fd.risk_bound("kl", -0.2, 1, raw_moment=(2, 1), n=9).applicable
    assert not fd.risk_bound("kl", 1.2, 1, **UNIT).applicable
    for risk, spent, named in ((math.nan, 1, "risk"), ([1, 2], 1, "risk"), (0, -1, "divergence_v")):
        with pytest.raises(fd.InputError, match=f"^{named}"):
            fd.risk_bound("kl", risk, spent, **UNIT)


@pytest.mark.parametrize("epsilon", [0.1, 0.01])
@pytest.mark.parametrize(
    ("name", "given"),
    [
        *((name, {"loss_range": (0, 1)}) for name in ("hellinger", "tv", "chi2", "kl")),
        ("chi2", {"variance": 0.25}),
        ("kl", {"raw_moment": (2, 0.5)}),
        ("kl", {"raw_moment": (1.5, 0.5)}),
        ("kl", {"method": "mcallester", "loss_range": (0, 1)}),
    ],
)
def test_coverage_on_fair_coins_which_a_shrunken_bound_fails(name, given, epsilon):
    """Every true risk is ½, where the variance is largest, so the posterior can only overfit."""
    div, n, prior = fd.divergence(name), 200, np.full(8, 1 / 8)
    risks = np.random.default_rng(4).binomial(n, 0.5, (2000, 8)) / n
    greedy = np.eye(8)[risks.argmin(axis=1)]
    # All eight predictors are one coin in the second case, which is the hardest for the prior.
    cases = (greedy, risks), (np.tile(prior, (2000, 1)), np.repeat(risks[:, :1], 8, axis=1))
    rule, shrunken = rule_for(div, Assumptions(epsilon, n=n, **given)), []
    for posteriors, seen in cases:
        empirical = (posteriors * seen).sum(axis=1)
        margin = rule.value(empirical, np.full(2000, div.between(posteriors[0], prior))) - empirical
        assert (empirical + margin < 0.5).mean() <= epsilon
        shrunken.append((empirical + margin / 6 < 0.5).mean())
    assert max(shrunken) > epsilon
