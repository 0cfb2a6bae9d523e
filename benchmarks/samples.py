"""Large samples: beside skfolio, beside cvxpy, and beside smaller ones."""

import math
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial

import cvxpy as cp
import numpy as np
from skfolio.measures import evar

import fdiv_core as fd
from benchmarks.peers import conic_problem
from benchmarks.report import report, require_agreement, seconds, slow_down, speed_up
from fdiv_core.common.arrays import Array
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from pages.charts.case import Case

BUDGET = 0.1
KL = fd.divergence("kl")


def pareto(size: int) -> Array:
    return np.random.default_rng(0).pareto(2.5, size) + 1


def worst_case(div: fd.Divergence, values: Array) -> float:
    return fd.optimize(div, fd.empirical(values), BUDGET).value


def beside_skfolio() -> None:
    values = pareto(10**6)
    ours, peer = partial(worst_case, KL, values), partial(evar, -values, -math.expm1(-BUDGET))
    require_agreement("EVaR", ours(), peer(), 1e-7)
    speed_up("KL on 10⁶ values, beside skfolio's `evar`", *seconds(ours, peer, repeats=9), 5)


def _conic(spec: str, values: Array) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            problem = conic_problem(spec, values, np.full(values.size, 1 / values.size), BUDGET)
            problem.solve(solver=cp.CLARABEL)
        except (cp.SolverError, NotImplementedError):
            return math.nan
    return problem.value if problem.status == cp.OPTIMAL else math.nan


def beside_cvxpy() -> None:
    values = pareto(10**4)
    powers = [f"power:p={p}" for p in (1.5, 0.3, -2)]
    for spec in [*(str(Spec.of(entry)) for entry in DIVERGENCES.values()), *powers]:
        div = Spec.parse("divergence", DIVERGENCES, spec).build()
        ours, peer = partial(worst_case, div, values), partial(_conic, spec, values)
        work = f"`{spec}` on 10⁴ values, beside cvxpy"
        if abs(peer() / ours() - 1) < 1e-4:
            turns = [(*seconds(ours, repeats=21), *seconds(peer, repeats=1)) for _ in range(5)]
            speed_up(work, *np.median(turns, axis=0), 100)
        else:
            took = 1e3 * seconds(ours, repeats=51)[0]
            report(work, f"{took:.1f} ms; cvxpy has no answer within 10⁻⁴", "none", True)


def _plane(div: fd.Divergence, values: Array) -> Callable[[], object]:
    """Each call draws a fresh copy of the sample, whose exact optimum is already known."""
    cases = [Case(div, fd.empirical(values), BUDGET) for _ in range(5)]
    assert all(case.has_best_point for case in cases)
    return lambda: cases.pop().plane()


def plane_scaling() -> None:
    for name in ("kl", "chi2", "hellinger"):
        works = [_plane(fd.divergence(name), pareto(size)) for size in (10**6, 10**4)]
        slow_down(f"`{name}` plane on 10⁶ values, beside 10⁴", *seconds(*works), 3)


def optimum_scaling() -> None:
    large, small = pareto(10**7), pareto(10**6)
    for name in ("kl", "chi2", "tv", "js"):
        works = [partial(worst_case, fd.divergence(name), values) for values in (large, small)]
        slow_down(f"`{name}` on 10⁷ values, beside 10⁶", *seconds(*works, repeats=7), 12)
        tracemalloc.start()
        works[0]()
        extra = tracemalloc.get_traced_memory()[1] / large.nbytes
        tracemalloc.stop()
        report(
            f"`{name}` on 10⁷ values, peak extra memory",
            f"{extra:.1f}× the array",
            "at most 6×",
            extra <= 6,
        )
