"""Several divergences on one loss, the tightest first."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.naming import DivergenceSpec
from fdiv_core.losses.base import Loss
from fdiv_core.optimum import Optimum, optimize

Budgeting = Callable[[Divergence], float]

# The catalogue, with a power on either side of χ².
EVERY: list[DivergenceSpec] = [Spec.of(entry) for entry in DIVERGENCES.values()]
EVERY.insert(1, Spec.of(DIVERGENCES["power"], p=1.5))


class Ranked(NamedTuple):
    """One divergence's place in a ranking: its budget, its optimum, and the reason for it."""

    spec: DivergenceSpec
    div: Divergence
    budget: float | None
    best: Optimum | None  # None if there is no answer, not even +∞
    reason: str

    @property
    def status(self) -> str:
        """The optimum's status; "unknown" if it was not found, and "n/a" if there is no budget."""
        return (
            self.best.status.value if self.best else "unknown" if self.budget is not None else "n/a"
        )

    @property
    def is_finite(self) -> bool:
        """Whether the optimum was found and is finite."""
        return self.best is not None and math.isfinite(self.best.value)


def raw_budget(budget: float, div: Divergence) -> float:
    """The same budget for every divergence."""
    return budget


def curvature_budget(budget: float, div: Divergence) -> float:
    """budget · f″(1). Near π, D_f is f″(1)/2 times χ², so all then allow the same small moves."""
    if not 0 < div.curvature < math.inf:
        shape = "flatter than any parabola" if div.curvature == 0 else "sharper than any parabola"
        raise InputError(f"{div.label} has no curvature to match: at t = 1 its f is {shape}.")
    return budget * div.curvature


MATCHES = {"raw": raw_budget, "curvature": curvature_budget}


def rank(
    divergences: Iterable[tuple[DivergenceSpec, Divergence]],
    loss: Loss,
    budgeting: Budgeting,
    solve: Callable[[Divergence, Loss, float], Optimum] = optimize,
) -> list[Ranked]:
    """The optimum of each divergence, the least first. One with no answer comes last, with why."""
    rows = []
    for spec, div in divergences:
        budget = None
        try:
            budget = budgeting(div)
            best = solve(div, loss, budget)
            rows.append(Ranked(spec, div, budget, best, best.reason))
        except (InputError, ConvergenceError) as error:
            rows.append(Ranked(spec, div, budget, None, str(error)))
    return sorted(rows, key=lambda row: (row.best is None, row.best.value if row.best else 0))
