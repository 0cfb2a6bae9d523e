"""The public interface, and what it says to bad input."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.common.deadline import time_limit
from fdiv_core.common.lazy import cached_property
from fdiv_core.solver import budget as outer_search

KL, SAMPLE = fd.divergence("kl"), fd.empirical([1, 2, 3, 10])


def test_bound_broadcasts():
    budget, lam, c = np.array([0.1, 1])[:, None, None], np.array([0.1, 0.5, 2])[:, None], [9, 12]
    div, loss = fd.divergence("hellinger"), fd.loss("pareto", alpha=3).clip(10)
    grid = fd.bound(div, loss, budget, lam=lam, c=c)
    one = fd.bound(div, loss, 1, lam=0.5, c=12)
    assert grid.shape == (2, 3, 2)
    assert type(one) is float
    assert grid[1, 1, 1] == pytest.approx(one, rel=1e-12)
    assert (grid[..., 0] == math.inf).all()
    assert fd.bound(div, loss, 0.1, [], 12).shape == (0,)


def test_the_result_holds_plain_floats(div):
    for loss in (SAMPLE, fd.loss("pareto", alpha=3), fd.loss("uniform")):
        for budget in (0, 0.1, math.inf):
            best = fd.optimize(div, loss, budget)
            numbers = [best.value, best.lam, best.c, best.gap]
            assert {type(x) for x in numbers} == {float}
            assert not np.isnan(numbers).any()
            assert best.reason.endswith(".")


def test_a_sample_does_not_change_with_its_array():
    values = np.array([1.0, 2.0])
    loss = fd.empirical(values)
    values[:] = 0
    assert loss.mean == 1.5


def test_clipping_twice_keeps_the_lower_level():
    law = fd.loss("pareto", alpha=3)
    assert law.clip(5).clip(9).mean == law.clip(9).clip(5).mean == pytest.approx(1.48)
    assert SAMPLE.clip(2).mean == 1.75


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fd.divergence("KL2"), "divergence must be one of kl,"),
        (lambda: fd.divergence("power"), "power needs p"),
        (lambda: fd.divergence("power", p=1), "p must be .* other than 0 and 1, got 1"),
        (lambda: fd.divergence("power", p="2"), "p must be real"),
        (lambda: fd.divergence("lin", theta=1), "theta must be .* > 0 and < 1"),
        (lambda: fd.divergence("kl", p=2), "no parameter 'p'"),
        (lambda: fd.loss("pareto", alpha=0), "alpha must be .* > 0"),
        (lambda: fd.loss("pareto", alpha=[1, 2]), "alpha must be one number"),
        (lambda: fd.loss("normal", scale=-1), "scale must be .* > 0"),
        (lambda: fd.loss("normal", loc=math.inf), "loc must be a finite"),
        (lambda: fd.loss("bernoulli", p=1.1), "≥ 0 and ≤ 1"),
        (lambda: fd.loss("normal").clip(math.nan), "clip must be"),
        (lambda: fd.empirical([]), "values must be a non-empty"),
        (lambda: fd.empirical([[1, 2], [3, 4]]), "shape"),
        (lambda: fd.empirical([1, math.nan]), "values must be finite, got nan at index 1"),
        (lambda: fd.empirical([1, "a"]), "values must be real"),
        (lambda: fd.empirical([1j]), "values must be real"),
        (lambda: fd.empirical([1, 2], [1]), "values and weights must have one length"),
        (lambda: fd.empirical([1, 2], [1, -1]), "weights must be .* at index 1"),
        (lambda: fd.empirical([1, 2], [0, 0]), "weights must not all be zero"),
        (lambda: fd.optimize(KL, SAMPLE, -1), "budget must be .* ≥ 0"),
        (lambda: fd.optimize(KL, SAMPLE, math.nan), "budget must be"),
        (lambda: fd.optimize(None, SAMPLE, 1), "div must be a Divergence"),
        (lambda: fd.optimize(KL, 2, 1), "loss must be a Loss"),
        (lambda: fd.bound(KL, SAMPLE, 1, 0, 0), "lam must be .* > 0"),
        (lambda: fd.bound(KL, SAMPLE, 1, 1, math.nan), "c must be"),
        (lambda: fd.bound(KL, SAMPLE, 1, [1, 2], [1, 2, 3]), "must broadcast"),
        (lambda: fd.bound(KL, SAMPLE, 1, 1, 1, "best"), "form must be"),
        (lambda: KL.between([0.5, 0.6], [0.5, 0.5]), "nu must sum to 1"),
        (lambda: KL.between([1], [0.5, 0.5]), "one length"),
        (lambda: KL.between([0.5, 0.5], [1.5, -0.5]), "pi must be"),
    ],
)
def test_bad_input_names_the_argument(call, words):
    with pytest.raises(fd.InputError, match=words):
        call()


def test_a_search_that_is_cut_short_raises(monkeypatch):
    monkeypatch.setattr(outer_search, "RESIDUAL", 0.05)
    with pytest.raises(fd.ConvergenceError):
        fd.optimize(KL, SAMPLE, 0.3)


def test_one_thread_does_not_wait_for_anothers_cached_property():
    meeting = Barrier(2, timeout=30)

    class Slow:
        @cached_property
        def value(self):
            return meeting.wait()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda slow: slow.value, [Slow(), Slow()])) == [0, 1]


def test_a_time_limit_raises_and_then_lifts():
    with pytest.raises(fd.ConvergenceError, match="too long"), time_limit(-1):
        fd.optimize(KL, fd.loss("normal"), 0.5)
    assert fd.optimize(KL, fd.loss("normal"), 0.5).value == pytest.approx(1)


def run(capsys, line):
    status = main(line.split())
    return status, *capsys.readouterr()


@pytest.mark.parametrize(
    ("line", "value", "status"),
    [
        ("--divergence chi2 --loss pareto:alpha=3 --budget 0.1", 1.773861279, "attained"),
        ("--divergence kl --loss pareto:alpha=3 --budget 0.1", "inf", "infinite"),
        ("--divergence tv --loss uniform --budget 1", 1, "saturated"),
        (
            "--divergence power:p=1.5 --loss pareto:alpha=1.5 --clip 50 --budget .3",
            7.68131064,
            "attained",
        ),
        ("--divergence kl --loss normal:loc=1,scale=2 --budget 0.5", 3, "attained"),
        ("--divergence kl --loss normal --budget 0.5 --lam 1 --c -5e-1", 1, "attained"),
        ("--divergence js --loss uniform --budget 0.1 --lam 1 --c 0.5", "inf", "infinite"),
    ],
)
def test_the_command_prints_strict_json(capsys, line, value, status):
    code, out, err = run(capsys, f"bound {line} --json")
    report = json.loads(out, parse_constant=pytest.fail)
    assert (code, err) == (0, "")
    assert report["value"] == (value if value == "inf" else pytest.approx(value, rel=1e-9))
    assert report["status"] == status


def test_the_command_prints_text(capsys):
    out = run(capsys, "bound --divergence chi2 --loss pareto:alpha=3 --budget 0.1")[1]
    assert out.split()[:4] == ["value", "1.773861279", "status", "attained"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("bound --divergence kl --loss normal", "--budget"),
        ("bound --divergence kl --loss normal --budget x", "budget must be"),
        ("bound --divergence kl --loss normal --budget -1e3", "budget must be"),
        ("bound --divergence power --loss normal --budget 1", "needs p"),
        ("bound --divergence power:2 --loss normal --budget 1", "name=value"),
        ("bound --divergence kl --loss pareto:alpha=1,alpha=2 --budget 1", "once"),
        ("bound --divergence kl --loss normal --budget 1 --lam 1", "go together"),
        ("bound --divergence tv --loss uniform --budget 1 --form refined", "concave"),
        ("--port 0", "--port"),
        ("frobnicate", "invalid choice"),
    ],
)
def test_the_command_refuses_in_one_line(capsys, line, words):
    code, out, err = run(capsys, line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert words in err
