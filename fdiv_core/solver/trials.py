"""What the searches ask for and get back, and the loop that serves many of them in each pass."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from fdiv_core.common.deadline import check_time
from fdiv_core.losses.base import Loss
from fdiv_core.solver.kernels import Kernel
from fdiv_core.solver.kernels.points import Points

_Result = TypeVar("_Result")


class Point(NamedTuple):
    """One row of `Points`."""

    lam: float
    origin: float
    intercept: float
    clearance: float


class Trial(NamedTuple):
    """One row of `Tilt`, with the point it belongs to."""

    point: Point
    moment: float
    surplus: float
    cost: float
    t_prime: float
    centre: float
    spread: float


class Measure(NamedTuple):
    """A mixture of tilted measures, plus a pile of mass at h_max."""

    parts: tuple[tuple[float, Trial], ...]
    cost: float  # its divergence, once any surplus of mass is removed
    cost_slope: float  # d cost / d log λ
    pile: float = 0.0

    @classmethod
    def of(cls, trial: Trial) -> "Measure":
        """The measure f*′(λ(h − c)) dπ of one trial."""
        return cls(((1.0, trial),), trial.cost, trial.spread)

    @property
    def trial(self) -> Trial:
        """The last trial in the mixture."""
        return self.parts[-1][1]

    def mixed_with(self, other: "Measure", share: float) -> "Measure":
        """(1 − share) times this measure, plus `share` times `other`."""
        parts = [(weight * (1 - share), trial) for weight, trial in self.parts]
        parts += [(weight * share, trial) for weight, trial in other.parts]
        blended = ((1 - share) * a + share * b for a, b in zip(self[1:], other[1:], strict=True))
        return Measure(tuple(parts), *blended)


# A search yields each point that it wants evaluated, and is sent the trial.
Search = Generator[Point, Trial, _Result]


def divide(top: float, bottom: float) -> float:
    """top / bottom, or NaN if `bottom` is 0."""
    return top / bottom if bottom else math.nan


def stacked(points: Sequence[Point]) -> Points:
    """The points as arrays, for one pass over the loss."""
    return Points(*np.array(points).T)


def run(kernel: Kernel, loss: Loss, searches: Sequence[Search[_Result]]) -> list[_Result]:
    """Take all the searches to their ends. Each pass over the loss serves one step of each."""
    results: dict[int, _Result] = {}
    wanted = {index: next(search) for index, search in enumerate(searches)}
    while wanted:
        check_time()
        rows = np.array(kernel.tilt(loss, stacked(list(wanted.values())))).T.tolist()
        asked, wanted = wanted, {}
        for (index, point), (*means, extra) in zip(asked.items(), rows, strict=True):
            moved = point._replace(intercept=point.intercept + extra) if extra else point
            try:
                wanted[index] = searches[index].send(Trial(moved, *means))
            except StopIteration as done:
                results[index] = done.value
    return [results[index] for index in range(len(searches))]
