"""What is printed holds as printed, and can be printed in any locale."""

import math
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.bounds import rounded_inside, why_infinite
from fdiv_core.cli import main
from tests.cases import ROOT, div_of, loss_of

CASES = [("lognormal:sigma=1", 22), ("beta:a=2,b=5,loc=-1e9,scale=3.14159265358979", 0)]


def last_number(text):
    return float(re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text)[-1].rstrip("."))


@pytest.mark.parametrize(("loss", "clip"), CASES)
def test_the_printed_point_gives_the_printed_value(capsys, spec, div, loss, clip):
    case = f"--divergence {spec} --loss {loss} --clip {clip} --budget 0.1".split()
    main(["bound", *case])
    alone = dict(line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    main(["compare", *case])
    ranked = dict(zip(*map(str.split, capsys.readouterr().out.splitlines()), strict=False))
    for printed, error in ((alone, 1e-9), (ranked, 1.1e-6)):
        there = fd.bound(div, loss_of(loss, clip), 0.1, float(printed["lam"]), float(printed["c"]))
        assert there == pytest.approx(float(printed["value"]), rel=error)


def test_rounding_stays_on_its_side_of_the_edge(div):
    rng = np.random.default_rng(0)
    for _ in range(60):
        size, digits = 10 ** rng.uniform(-9, 12), int(rng.integers(3, 11))
        loss = fd.empirical(size * rng.normal(size=2))
        lam = 10 ** rng.uniform(-3, 3) / size
        edge = max(div.c_limit(loss, np.array(lam)).item(), loss.h_min)
        for c in (edge, math.nextafter(edge, math.inf), math.nextafter(edge, -math.inf)):
            short = rounded_inside(div, loss, lam, c, digits)
            finite = div.is_finite(loss, np.array(lam), np.array(c))
            assert div.is_finite(loss, *map(np.array, short)) == finite
            assert not finite or short == tuple(float(f"{x:.{digits}g}") for x in short)
            assert abs(short[1] - c) <= 2 * 10.0 ** (1 - digits) * (abs(c) + 1 / lam)


def test_rounding_keeps_lambda_below_its_limit():
    point = rounded_inside(div_of("kl"), loss_of("exponential"), 1 - 1e-9, 0.123456, 4)
    assert point == (0.9999, 0.1235)


@pytest.mark.parametrize("x", np.random.default_rng(1).uniform(1.1, 9, 8).tolist())
def test_a_threshold_in_a_message_can_be_typed_back(x):
    kl, tv = div_of("kl"), div_of("tv")
    heavy, light, bounded = (
        fd.loss("pareto", alpha=x),
        fd.loss("exponential", scale=x),
        fd.empirical([0, x]),
    )
    assert 0 <= last_number(fd.optimize(kl, heavy, 1).reason) / (x / (x - 1)) - 1 < 1e-6
    assert 0 <= 1 - x * last_number(why_infinite(kl, light, 1, 0)) < 1e-6
    c = last_number(why_infinite(tv, bounded, 3, 0))
    assert fd.bound(tv, bounded, 0, 3, c) < math.inf == fd.bound(tv, bounded, 0, 3, c - 2e-6)


SCRIPT = """
import sys
before = sys.stdout.errors, sys.stderr.errors
from fdiv_core.cli import main
assert (sys.stdout.errors, sys.stderr.errors) == before
main("bound --divergence chi2 --loss frechet:alpha=3 --budget 0.1".split())
main("risk-bound --divergence kl --risk 0.1 --divergence-value 1 --sub-gaussian 1 --n 9".split())
main("bound --divergence js --loss uniform --budget 1 --lam 1 --c 0".split())
main("bound --divergence js --loss uniform --budget -1".split())
"""


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("ascii", ["Pearson chi^2", "Frechet", "nu* of pi", "<= E_nu r", "lambda sigma^2", ">= 0"]),
        ("cp1252", ["Pearson chi²", "Fréchet", "Jensen–Shannon", "at this lambda", ">= 0"]),
        ("utf-8", ["Pearson χ²", "ν* of π", "λσ²/(2n)", "≥ 0"]),
    ],
)
def test_only_the_command_spells_out_symbols_and_only_where_it_must(encoding, expected):
    environment = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, check=True
    )
    printed = (done.stdout + done.stderr).decode(encoding)
    assert [words for words in expected if words not in printed] == []


@pytest.mark.parametrize(("way", "words"), [("raw", "same budget"), ("curvature", "are matched")])
def test_compare_says_which_way_it_compares(capsys, way, words):
    main(f"compare --divergence chi2 --loss normal --budget 0.1 --match {way}".split())
    assert words in capsys.readouterr().err
