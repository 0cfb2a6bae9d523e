"""The geometry of three outcomes, and divergences that are matched at t = 1."""

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.paper import Matched, ball_edge, equal_mean_line
from tests.cases import div_of, reference


@pytest.mark.parametrize(
    "row", reference("pictures.json")["triangles"], ids=lambda x: x["divergence"]
)
def test_the_highest_mean_on_the_edge_is_the_reference_optimum(row):
    div, pi = fd.divergence(row["divergence"], **row["params"]), np.array(row["pi"])
    edge = ball_edge(div, pi, row["budget"], np.array(row["nu"]))
    assert (edge @ row["h"]).max() == pytest.approx(row["value"], rel=2e-6)
    assert (edge @ row["h"]).max() <= row["value"] * (1 + 1e-9)


@pytest.mark.parametrize(
    ("pi", "budget"), [([0.6, 0.3, 0.1], 0.25), ([0.998, 0.001, 0.001], 1e-3), ([0.2, 0.4, 0.4], 9)]
)
def test_the_edge_spends_the_budget_or_lies_along_a_side(spec, pi, budget):
    div, pi = div_of(spec), np.array(pi)
    edge = ball_edge(div, pi, budget, pi)
    assert edge[0] == pytest.approx(edge[-1], abs=1e-12)
    for law in edge[::9]:
        spent = div.between(law, pi)
        assert law.min() < 1e-7 or spent == pytest.approx(budget, rel=1e-8)
        assert law.min() < 1e-15 or spent <= budget * (1 + 1e-8)


@pytest.mark.parametrize(
    ("losses", "mean", "count"),
    [([1, 3, 10], 2.5, 2), ([1, 1, 4], 1, 2), ([5, 2, 5], 3, 2), ([1, 3, 10], 11, 0)],
)
def test_a_line_of_equal_mean(losses, mean, count):
    ends = equal_mean_line(np.array(losses, float), mean)
    assert len(np.unique(ends, axis=0)) == count
    assert ends @ losses == pytest.approx([mean] * len(ends))


@pytest.mark.parametrize("name", ["kl", "chi2", "hellinger", "reverse_kl", "js", "exp", "jeffreys"])
def test_a_matched_function_has_curvature_1_and_the_same_bounds(name):
    div, h = div_of(name), np.array([1.0, 2.0, 4.0])
    matched, near = Matched(div, div.curvature), np.array([-1e-3, 1e-3])
    assert matched.f(1 + near) == pytest.approx(near**2 / 2, rel=2e-3)
    assert matched.conjugate(near) - near == pytest.approx(near**2 / 2, rel=2e-3)
    lam, c = own = matched.own_point(0.2, 2.5)
    direct = 2.5 + (matched.conjugate(0.2 * (h - 2.5)).mean() + 0.1) / 0.2
    assert fd.bound(div, fd.empirical(h), 0.1 * div.curvature, lam, c) == pytest.approx(direct)
    assert matched.shared_point(*own) == pytest.approx((0.2, 2.5))
