"""A loss that is a function of the outcome, and the worst expected shortfall."""

import statistics
import warnings
from functools import partial

import cvxpy as cp
import numpy as np

import fdiv_core as fd
from benchmarks.peers import conic_shortfall
from benchmarks.report import report, require_agreement, seconds, speed_up
from benchmarks.samples import pareto

TRANSFORMS = {
    "−x": lambda loss: loss.negated(),
    "x²": lambda loss: loss.distance(0, 2),
    "(x − 1)²": lambda loss: loss.distance(1, 2),
    "(x − 2)₊": lambda loss: loss.excess(2),
}
OUTCOMES = ("student_t:df=5", "pareto:alpha=5", "lognormal:sigma=1", "gamma:shape=3")
DIVERGENCES = ("chi2", "kl", "hellinger", "tv")


def _solve(div: fd.Divergence, text: str, transform) -> None:
    """A new loss each time, so that making it is timed too. The clip keeps every bound finite."""
    fd.optimize(div, transform(fd.loss(text)).clip(20), 0.1)


def beside_the_plain_loss() -> None:
    for name, transform in TRANSFORMS.items():
        ratios = {}
        for text in OUTCOMES:
            for div in map(fd.divergence, DIVERGENCES):
                works = (partial(_solve, div, text, x) for x in (transform, lambda loss: loss))
                ours, plain = seconds(*works, repeats=9)
                ratios[f"{div.label} on `{text}`"] = ours / plain
        worst = max(ratios, key=ratios.__getitem__)
        median, over = statistics.median(ratios.values()), sum(x > 3 for x in ratios.values())
        figure = f"{median:.1f}× the time; {over} of 16 above 3×; {ratios[worst]:.1f}× for {worst}"
        report(f"An optimum for {name}, beside x", figure, "at most 3×", not over)


def _ours(name: str, values: np.ndarray, level: float) -> float:
    return fd.worst_shortfall(name, values, 0.01, level)


def _conic(name: str, values: np.ndarray, level: float) -> float:
    problem = conic_shortfall(name, values, np.full(values.size, 1 / values.size), 0.01, level)
    with warnings.catch_warnings(action="ignore"):
        return problem.solve(cp.CLARABEL)


def beside_cvxpy() -> None:
    values = pareto(10**4)
    for name in ("chi2", "tv"):  # Clarabel fails on KL
        ours, peer = (partial(work, name, values, 0.95) for work in (_ours, _conic))
        require_agreement(name, ours(), peer(), 1e-4)
        work = f"The worst 95% shortfall of 10⁴ values under `{name}`, beside cvxpy"
        speed_up(work, *seconds(ours, peer), 20)
