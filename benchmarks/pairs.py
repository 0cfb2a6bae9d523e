"""Two distributions: the whole catalogue between them, and the closest fits."""

import math
import time
import warnings
from functools import partial
from itertools import count, pairwise

import numpy as np
from scipy import integrate, stats

import fdiv_core as fd
from benchmarks.report import require_agreement, seconds, slow_down, speed_up
from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from pages.charts.case import USUAL_FOUR
from pages.explore.board import BOUND
from pages.shell.view import CLIP, DIVERGENCE, View

CATALOGUE = [Spec.of(entry).build() for entry in DIVERGENCES.values()]
PAIRS = {
    "two Student t(3)": (stats.t(3, 1, 1.2), stats.t(3)),
    "two normals": (stats.norm(0.5, 0.9), stats.norm()),
    "Pareto(2.5) and Pareto(3)": (stats.pareto(2.5), stats.pareto(3)),
}


def _ours(nu, pi) -> list[float]:
    """New losses each time, so no cache helps."""
    nu, pi = fd.loss(nu), fd.loss(pi)
    return [div.between(nu, pi) for div in CATALOGUE]


def _by_quad(div: fd.Divergence, nu, pi) -> float:
    def charge(x: float) -> float:
        new, old = nu.pdf(x), pi.pdf(x)
        return old * div.above_tangent(np.array([new / old])).item() if new and old else 0.0

    low, high = pi.support()
    cuts = [low, *sorted({nu.median(), pi.median()}), high]
    options = {"epsabs": 0, "epsrel": 1e-9, "limit": 200}
    return sum(integrate.quad(charge, a, b, **options)[0] for a, b in pairwise(cuts))


def beside_quad() -> None:
    for name, pair in PAIRS.items():
        (ours,) = seconds(partial(_ours, *pair), repeats=21)
        start = time.perf_counter()
        # `quad` cannot tell that a value is infinite, so it is spared those.
        for div, value in zip(CATALOGUE, _ours(*pair), strict=True):
            if math.isfinite(value):
                with warnings.catch_warnings(action="ignore"):
                    require_agreement(div.label, value, _by_quad(div, *pair), 1e-7)
        peer = time.perf_counter() - start
        speed_up(f"The catalogue between {name}, beside `quad`", ours, peer, 100)


def beside_a_change_of_divergence() -> None:
    """Time the server's work alone. A new gap and clip at each turn defeat the caches."""
    turns = count(1)

    def fit() -> None:
        half = 3 + 0.001 * next(turns)
        bumps = fd.mixture([(0.4, f"normal:loc={-half}"), (0.6, f"normal:loc={half}")])
        for spec in USUAL_FOUR:
            fd.closest(spec.build(), "normal", bumps)

    def change() -> None:
        turn = next(turns)
        with np.errstate(all="ignore"):
            BOUND.build_panel(
                View({DIVERGENCE: USUAL_FOUR[turn // 2 % 4], CLIP: 20 + 0.001 * turn})
            )

    ours, peer = seconds(fit, change, repeats=12)
    slow_down("The four closest fits, beside a change of divergence on Explore", ours, peer, 3)
