"""The numbers behind the pictures."""

import numpy as np
import pytest

import fdiv_core as fd
from pages.charts.case import Case
from pages.charts.theme import GHOST
from pages.explore.scene import Scene
from tests.cases import loss_of

LOSSES = [
    ("pareto:alpha=1.5", 50),
    ("frechet:alpha=8", 1.7),
    ("normal", 2),
    ("beta:a=0.5,b=3", None),
]


@pytest.mark.parametrize(("loss", "clip"), LOSSES)
def test_the_plane_and_the_path_have_their_stated_accuracy(div, loss, clip):
    case = Case(div, loss_of(loss, clip), 0.1)
    plane, law = case.plane(), case.loss

    def assert_close(pictured, exact):
        finite = np.isfinite(exact)
        size = np.abs(exact[finite] - law.mean) + law.deviation
        assert (np.isfinite(pictured) == finite).all()
        assert (np.abs(pictured[finite] - exact[finite]) < 1e-5 * size).all()

    assert (np.diff(plane.position) >= -1e-15).all()
    lam, c = plane.window.lam[::5, None], plane.window.c_warp.value(plane.position[::5, 42::4])
    for form, grid in plane.base.items():
        assert_close(grid[::5, 42::4], fd.bound(div, law, 0, lam, c, form))
    optima = [fd.optimize(div, law, budget).value for budget in case.path.budget[::12]]
    assert_close(case.path.value[::12], np.array(optima))


def test_the_window_does_not_move_with_the_budget():
    div, loss = fd.divergence("chi2"), loss_of("pareto:alpha=3")
    assert len({Case(div, loss, budget).plane() for budget in (1e-3, 0.1, 10)}) == 1


def test_slices_pass_through_the_point_and_never_below_the_optimum(div):
    case = Case(div, loss_of("pareto:alpha=2.5", 20), 0.2)
    scene = Scene(case, "plain", case.first_point(), GHOST)
    for curves, at in zip((scene.along_lam(), scene.along_c()), scene.point, strict=True):
        assert curves.forms["plain"][curves.along == at] == pytest.approx(
            [scene.readout.value], rel=1e-5
        )
        lowest = min(values.min() for values in curves.forms.values())
        assert lowest >= case.best.value * (1 - 1e-5)
