"""Explore's whole computation on a named law, beside SciPy's `quad` and `minimize`."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from scipy import integrate, optimize, stats

import fdiv_core as fd
from benchmarks.report import report, require_agreement, seconds, speed_up
from pages.charts.case import Case

BUDGET = 0.1
_POINTS_TIMED, _BUDGETS_TIMED = 48, 3


@dataclass(frozen=True)
class Peer:
    """The plain form on Pareto(alpha) clipped at `top`, written the direct way."""

    name: str
    alpha: float
    top: float
    conjugate: Callable[[float], float]

    def bound(
        self, density: Callable[[float], float], budget: float, lam: float, c: float
    ) -> float:
        def integrand(h: float) -> float:
            return self.conjugate(lam * (h - c)) * density(h)

        cuts = [1.0, *([c] if 1 < c < self.top else []), self.top]
        pieces = pairwise(cuts)
        moment = sum(integrate.quad(integrand, a, b, epsrel=1e-8, limit=200)[0] for a, b in pieces)
        if math.isfinite(self.top):
            moment += self.conjugate(lam * (self.top - c)) * self.top**-self.alpha
        return c + (moment + budget) / lam

    def optimum(self, density: Callable[[float], float], budget: float) -> float:
        def objective(x: np.ndarray) -> float:
            c = self.top + math.exp(x[1]) if self.name == "hellinger" else x[1]
            return self.bound(density, budget, math.exp(x[0]), c)

        options = {"xatol": 1e-4, "fatol": 1e-8}
        return optimize.minimize(objective, [-3, 1], method="Nelder-Mead", options=options).fun


PEERS = [
    Peer("chi2", 3, math.inf, lambda s: 1 + max(s, 0) ** 2 / 4),
    Peer("kl", 1.5, 50, lambda s: math.exp(min(s - 1, 700))),
    Peer("hellinger", 1.5, 50, lambda s: -1 - 1 / (4 * s)),
]


def _ours(peer: Peer) -> Case:
    """New objects each time, so no cache helps."""
    case = Case(
        fd.divergence(peer.name), fd.loss("pareto", alpha=peer.alpha).clip(peer.top), BUDGET
    )
    case.plane()
    return case


def _peer_seconds(peer: Peer, density: Callable[[float], float]) -> float:
    """Times a subset, checks it against ours, and scales it up."""
    case = _ours(peer)
    plane, path = case.plane(), case.path
    base = plane.base["plain"]
    rng = np.random.default_rng(0)
    start = time.perf_counter()
    for column, row in rng.permutation(np.argwhere(base < 1e100))[:_POINTS_TIMED]:
        c = plane.window.c_warp.value(plane.position[column, row])
        value = peer.bound(density, 0, plane.window.lam[column], c)
        require_agreement("plane", base[column, row], value, 1e-6)
    middle = time.perf_counter()
    for index in np.linspace(8, 44, _BUDGETS_TIMED).astype(int):
        require_agreement(
            "path", path.value[index], peer.optimum(density, path.budget[index]), 1e-6
        )
    per_point = (middle - start) / _POINTS_TIMED
    per_budget = (time.perf_counter() - middle) / _BUDGETS_TIMED
    return per_point * base.size + per_budget * (path.budget.size + 1)


def _by_hand(alpha: float, h: float) -> float:
    return alpha * h ** (-alpha - 1)


def beside_quad() -> None:
    for peer in PEERS:
        (ours,) = seconds(partial(_ours, peer), repeats=9)
        work = f"`{peer.name}` on {_ours(peer).loss.label}, beside `quad`"
        speed_up(work, ours, _peer_seconds(peer, stats.pareto(peer.alpha).pdf), 200)
        ratio = _peer_seconds(peer, partial(_by_hand, peer.alpha)) / ours
        report(f"{work} with a hand-written density", f"{ratio:.0f}× faster", "none", True)
