"""Safeguarded Newton steps, taken one at a time so that many searches can share each pass.

SciPy's solvers own the loop and need a bracket up front; here an evaluation is a pass over the
data, and most searches end before they have a bracket.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize_scalar

from fdiv_core.common.arrays import Array, Mask

_STEADY_WIDENINGS = 16  # after so many doublings without a bracket, the reach grows ever faster


def bisected(
    is_below: Callable[[Array], Mask], low: Array, high: Array, steps: int
) -> tuple[Array, Array]:
    """Many brackets at once, each halved `steps` times. The caller takes the end that is safe."""
    for _ in range(steps):
        middle = (low + high) / 2
        below = is_below(middle)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low, high


def find_least(function: Callable[[float], float], grid: Array) -> float:
    """Where `function` is least. A scan of `grid` comes first, in case it has several dips."""
    values = [function(x) for x in grid.tolist()]
    best = int(np.argmin(values))
    around = grid[[max(best - 1, 0), min(best + 1, grid.size - 1)]]
    found = minimize_scalar(function, bounds=around, method="bounded", options={"xatol": 1e-9})
    return float(found.x if found.fun < values[best] else grid[best])


class RootSearch:
    """Closes in on the root of an increasing function, between `low` and `high`."""

    def __init__(self, low: float, high: float, radius: float):
        self.low, self.high = low, high
        self._low_seen = self._high_seen = False
        self._radius = radius
        self._widenings = 0
        self._last_move = self._move_before = math.inf

    def advance(self, x: float, is_below: bool, newton_step: float) -> float:
        """The next x to try. `newton_step` may be NaN, infinite or plain wrong."""
        if is_below:
            self.low, self._low_seen = x, True
        else:
            self.high, self._high_seen = x, True
        direction = 1.0 if is_below else -1.0
        move = newton_step * direction
        stalls = not 0 < move <= 0.7 * self._move_before

        if self._low_seen and self._high_seen:
            if stalls or move >= self.high - self.low:
                move = self._halving(x)
        else:
            if stalls and move > 0:
                move = max(move, 2 * self._last_move)
            if not 0 < move < self._radius:
                move = self._radius
                self._widenings += 1
                doublings = max(self._widenings - _STEADY_WIDENINGS, 1)
                self._radius = min(self._radius * 2.0 ** min(doublings, 64), 1e300)
        self._move_before, self._last_move = self._last_move, move
        return min(max(x + direction * move, self.low), self.high)

    def _halving(self, x: float) -> float:
        """The distance from the end `x` to the bracket's middle, in logarithms if it is vast."""
        near, far = sorted((abs(self.low), abs(self.high)))
        if self._widenings > _STEADY_WIDENINGS and self.low * self.high > 0 and far > 4 * near:
            return abs(math.sqrt(near) * math.sqrt(far) - abs(x))
        return (self.high - self.low) / 2

    def has_narrowed(self, relative: float, least_size: float = 0.0) -> bool:
        """Whether the root is bracketed to this relative width."""
        width = relative * max(abs(self.low), abs(self.high), least_size)
        return self._low_seen and self._high_seen and self.high - self.low <= width
