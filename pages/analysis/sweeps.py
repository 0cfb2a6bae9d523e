"""The optimum as something else varies: the budget, the tail and the power, or the sample size."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

import fdiv_core as fd
from fdiv_core.common.arrays import Array
from fdiv_core.common.deadline import check_time
from fdiv_core.losses.cache import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.paper.extension import extended_optima

MAP_INDICES = np.arange(12, 61, 2) / 10
MAP_POWERS = np.array([1.15, 1.2, 1.25, 1.3, 1.4, 1.5, 1.6, 1.75, 2, 2.25, 2.5, 3, 3.5, 4, 5, 6, 8])
SIZES = np.array([size * 10**k for k in range(1, 6) for size in (1, 3)] + [10**6])
SEEDS = 5

_MAP_LOSSES = [fd.loss("pareto", alpha=alpha).sketch() for alpha in MAP_INDICES]


@cached
def over_budgets(div: fd.Divergence, loss: fd.Loss, budgets: tuple[float, ...]) -> Array:
    """It stops short at the first budget that has no answer."""
    try:
        return np.array([best.value for best in optimize_each(div, loss.sketch(), budgets)])
    except (fd.InputError, fd.ConvergenceError):
        check_time()
    values = []
    with suppress(fd.InputError, fd.ConvergenceError):
        for budget in budgets:
            values.append(fd.optimize(div, loss.sketch(), budget).value)
    return np.array(values)


@cached
def _evenly(div: fd.Divergence, loss: fd.Loss, top: float) -> tuple[Array, list[fd.Optimum]]:
    budgets = top * np.linspace(0, 1, 50) ** 2
    return budgets, optimize_each(div, loss.sketch(), budgets.tolist())


def up_to_budget(
    div: fd.Divergence, loss: fd.Loss, budget: float
) -> tuple[Array, list[fd.Optimum]]:
    """From 0 to a round number beyond `budget`, which changes seldom as that is dragged."""
    return _evenly(
        div, loss, 5 * 10.0 ** math.ceil(math.log10(max(budget, 1e-300) / 4)) if budget else 0.5
    )


@cached
def extension_costs(div: fd.Divergence, loss: fd.Loss, budgets: tuple[float, ...]) -> Array:
    """How far Remark 7's optimum lies above the true one, without the quadrature's noise."""
    values = np.array([best.value for best in optimize_each(div, loss, budgets)])
    costs = extended_optima(div, loss, budgets) - values
    return np.where(costs > 1e-7 * (np.abs(values - loss.centre) + loss.deviation), costs, 0)


@cached
def tail_map(budget: float) -> Array:
    """The optimum on Pareto(α), with a row for each power and a column for each α."""
    powers = [fd.divergence("power", p=p) for p in MAP_POWERS]
    return np.array([[fd.optimize(d, x, budget).value for x in _MAP_LOSSES] for d in powers])


@dataclass(frozen=True, eq=False)
class Illusion:
    values: Array  # a row for each seed, a column for each of `SIZES`
    truth: float


@cached
def illusions(
    divs: tuple[fd.Divergence, ...], loss: fd.Loss, budget: float, seed: int
) -> list[Illusion]:
    """Each seed is one growing sample, which every divergence sees."""
    truths = [fd.optimize(div, loss, budget).value for div in divs]
    values = np.empty((len(divs), SEEDS, SIZES.size))
    for run in range(SEEDS):
        draws = loss.draw(int(SIZES[-1]), np.random.default_rng([seed, run]))
        if not np.abs(draws).max() < 1e300:
            raise fd.ConvergenceError("Draws from this loss overflow. Try a lighter tail.")
        for column, size in enumerate(SIZES):
            sample = fd.empirical(draws[:size]).sketch()
            values[:, run, column] = [fd.optimize(div, sample, budget).value for div in divs]
    return [Illusion(*pair) for pair in zip(values, truths, strict=True)]
