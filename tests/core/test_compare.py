"""The ranking, the ladder and Remark 7's optimum."""

import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.divergences.numerical.tabulated import Tabulated
from fdiv_core.paper import EVERY, tightness
from fdiv_core.paper.extension import extended_bound, extended_optima
from tests.cases import div_of, loss_of

H = np.array([1.0, 2, 3, 10])


def compared(capsys, words):
    assert main(["compare", *words.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_ranks_and_keeps_the_infinite_ones(capsys):
    rows = compared(capsys, "--loss pareto:alpha=3 --budget 0.1")
    assert [row["name"] for row in rows[:3]] == ["power:p=3", "exp", "chi2"]
    assert rows[2]["value"] == pytest.approx(1.5 + math.sqrt(0.075))
    assert {(row["value"], row["status"]) for row in rows[3:]} == {("inf", "infinite")}
    assert len(rows) == len(EVERY)
    assert main(["compare", "--loss", "pareto:alpha=3", "--budget", "0.1"]) == 0
    printed = capsys.readouterr()
    assert printed.out.splitlines()[3].split()[:3] == ["chi2", "0.1", "1.773861279"]
    assert "KL needs an exponential moment" in printed.err


def test_budgets_matched_by_curvature_agree_when_small(capsys):
    *rows, tv = compared(capsys, "--loss uniform --budget 1e-8 --match curvature")
    assert [row["value"] - 0.5 for row in rows] == pytest.approx(
        [math.sqrt(2e-8 / 12)] * (len(EVERY) - 1), 1e-3
    )
    assert (tv["name"], tv["value"], tv["status"]) == ("tv", None, "n/a")


def test_the_command_takes_formulas(capsys):
    names = "--divergence custom:f=max(t-1,0)+(t-1)^2 --divergence chi2 --divergence custom:g=t^t"
    rows = compared(capsys, f"--loss normal --budget 0.1 {names}")
    assert [row["status"] for row in rows] == ["attained", "attained", "unknown"]
    assert main(["compare", "--loss", "normal", "--budget", "1", "--divergence", "custom:f=t"]) == 2


@pytest.mark.parametrize("budget", [0, 0.05, 0.9, 30])
def test_no_rung_is_below_the_optimum(div, budget):
    loss = loss_of("pareto:alpha=2.5", 20)
    best = fd.optimize(div, loss, budget)
    rungs = tightness.closed_rungs(div, loss, budget, best)
    assert rungs or isinstance(div, Tabulated)  # the paper has no row for a later entry
    assert all(rung.value >= best.value * (1 - 1e-10) for rung in rungs)


def test_the_vincze_le_cam_row_is_minimised():
    div, loss, c = div_of("vincze_le_cam"), fd.empirical(H), 10 + np.geomspace(1e-9, 99, 100_000)
    by_hand = 2 * c - 4 - 4 * np.sqrt(c[:, None] - H).mean(axis=1) ** 2 / 3.2
    (rung,) = tightness.closed_rungs(div, loss, 1.2, fd.optimize(div, loss, 1.2))
    assert rung.value == pytest.approx(by_hand.min(), rel=1e-8)


def test_the_improvement_on_alquier_and_guedj():
    earlier, refined = tightness.improvement(div_of("chi2"), loss_of("pareto:alpha=3"), 0.1)
    assert (earlier, refined) == pytest.approx((math.sqrt(3 * 1.1), 1.5 + math.sqrt(0.075)))
    assert tightness.improvement(div_of("power:p=3"), fd.empirical(H), 0.1) is None


@pytest.mark.parametrize("theta", [0.5, 0.9, 0.97])
def test_the_rows_as_printed(theta):
    constant = (1 - theta) * math.log(1 - theta) - theta * math.log(theta)

    def printed(x):
        lam, c = np.exp(min(x[0], 40)), 10 + 1e-12 + np.exp(x[1])
        logs = np.log(-np.expm1(lam * (H - c) / theta)).mean()
        return c + (0.01 + constant - (1 - theta) * logs) / lam

    least = minimize(printed, [-2, 0], method="Nelder-Mead", options={"fatol": 1e-12}).fun
    found = tightness.as_printed(div_of(f"lin:theta={theta}"), fd.empirical(H), 0.01)
    assert found == pytest.approx(least, rel=1e-7)


@pytest.mark.parametrize("name", ["chi2", "custom:f=(t-1)^2"])
@pytest.mark.parametrize("loss", [fd.empirical(H), loss_of("student_t:df=2.5")])
def test_extended_chi2_is_mean_plus_root_of_variance(name, loss):
    budgets = np.array([1e-3, 0.1, 2, 50])
    expected = loss.mean + np.sqrt(budgets) * loss.std
    assert extended_optima(div_of(name), loss, budgets.tolist()) == pytest.approx(expected, 1e-9)


@pytest.mark.parametrize("name", ["exp", "vincze_le_cam"])
def test_the_extended_optimum_is_the_least_extended_bound(name):
    div, loss = div_of(name), fd.empirical(H)

    def at(x):
        return extended_bound(div, loss, 1.9, np.exp(x[0]), x[1])

    options = {"fatol": 1e-12, "xatol": 1e-8}
    least = minimize(at, [0, 11], method="Nelder-Mead", options=options).fun
    assert extended_optima(div, loss, [1.9]) == pytest.approx([least], rel=1e-8)
    assert least > fd.optimize(div, loss, 1.9).value + 1e-3
