"""How fast f* grows, which is all that finiteness depends on. Each answer is a `Need`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn, TypeVar

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError, Undecided
from fdiv_core.divergences.needs import BoundedLoss, Strength
from fdiv_core.formula.sampling import Function
from fdiv_core.formula.series import ONE, Monomial, Series, T, compare
from fdiv_core.losses.base import Loss, has_moment

_Result = TypeVar("_Result")

LARGE = Series({T: 1.0})
SMALL = 1 / LARGE


def _undecided(cause: str, loss: Loss) -> NoReturn:
    raise Undecided(
        f"{cause}, so the bound on {loss.label} may or may not be finite. Clip the loss."
    )


@dataclass(frozen=True)
class Wall(BoundedLoss):
    """f′(∞) is finite, and f* is +∞ beyond it."""

    slope: float = 0.0
    closed: bool = False  # whether f* is known to be finite there


@dataclass(frozen=True)
class PowerLike:
    """f*(s) grows as s^order, times a factor that is slower than any power."""

    order: float
    factor: int = 0  # 1 if that tends to ∞, and −1 if to 0, which might rescue a tail of this index
    margin: float = 0.0  # a tail index this close to the order draws on f* beyond its table
    above_log: bool = False  # whether the factor outgrows log s; it is worked out for order 1

    @property
    def strength(self) -> Strength:
        return Strength(0, self.order, self.factor + self.above_log)

    @property
    def phrase(self) -> str:
        moment = (
            "a finite mean" if self.order == 1 else f"a finite moment of order {self.order:.6g}"
        )
        return ("a little less than ", "", "a little more than ")[self.factor + 1] + moment

    @property
    def brief(self) -> str:
        return f"moment {self.order:.4g}{('−', '', '+')[self.factor + 1]}"

    def met_by(self, loss: Loss) -> bool:
        index = loss.tail.index
        met = has_moment(self.order, index)
        on_threshold = not met and not has_moment(index, self.order)
        if (met and index < self.order + self.margin) or (on_threshold and self.factor < 0):
            _undecided("The growth of f is not known finely enough for this tail", loss)
        return met


@dataclass(frozen=True)
class ExponentialLike:
    """log f*(s) grows as rate · s^stretch."""

    stretch: float
    rate: float
    exact: bool = True  # whether lesser terms have died out within the table

    @property
    def strength(self) -> Strength:
        return Strength(1, self.stretch)

    @property
    def phrase(self) -> str:
        if self.stretch == 1:
            return "an exponential moment"
        return f"a finite mean of exp(λ h^{self.stretch:.4g})"

    @property
    def brief(self) -> str:
        return "exp. moment" + f" of h^{self.stretch:.3g}" * (self.stretch != 1)

    def met_by(self, loss: Loss) -> bool:
        tail = loss.tail
        if loss.bounded:
            return True
        if tail.index < math.inf or (self.stretch >= 1 and tail.rate == 0):
            return False
        if self.stretch > 1 and tail.rate < math.inf:
            return False
        blurred = self.stretch == 1 and tail.rate < math.inf and not self.exact
        if self.stretch > 1 or tail.rate == 0 or blurred:
            _undecided("The growth of f is too close to the decay of this tail to compare", loss)
        return True


@dataclass(frozen=True)
class Unknown:
    phrase: str = "a bounded loss, since the growth of f could not be established"
    brief: str = "not established"
    strength = None

    def met_by(self, loss: Loss) -> bool:
        if not loss.bounded:
            cause = "The growth of f could not be established from its formula or NumPy operations"
            _undecided(cause, loss)
        return True


Rise = Wall | PowerLike | ExponentialLike | Unknown


@quietly
def settled(question: Callable[[], _Result]) -> _Result | None:
    """The answer to a question about series, or None if their algebra cannot give one."""
    try:
        return question()
    except InputError:
        raise
    except (ArithmeticError, ValueError):
        return None


def _power_of_t(monomial: Monomial) -> tuple[Fraction, Monomial] | None:
    """p and the slower factors, unless some factor is an exponential."""
    if not all(isinstance(factor, int) for factor, _ in monomial):
        return None
    return dict(monomial).get(0, Fraction(0)), tuple(pair for pair in monomial if pair[0] != 0)


def _leading_if_convex(name: str, series: Series) -> tuple[Monomial, float]:
    monomial, size = series.leading
    if size < 0:
        raise InputError(f"{name} must be convex, but it bends downwards as t → ∞")
    return monomial, size


def rise_from_f(function: Function) -> Rise:
    series = Series.of(function(LARGE))
    slope = (series / LARGE).limit()
    if math.isfinite(slope):
        offset = settled((series - slope * LARGE).limit)
        if offset == math.inf:
            raise InputError("f must be convex, but it bends downwards as t → ∞")
        return Wall(slope=slope, closed=offset is not None and math.isfinite(offset))
    monomial, size = _leading_if_convex("f", series)
    match _power_of_t(monomial):
        case (p, slower) if p > 1:
            return PowerLike(float(p / (p - 1)), -compare(slower, ONE))
        case (_, ((1, logs),)):
            return ExponentialLike(float(1 / logs), math.pow(size, -1 / logs))
        case None if (series.log() / LARGE.log()).limit() == math.inf:
            # f* is at most of order s log s exactly when log f is at least of order t.
            return PowerLike(1.0, 1, above_log=(series.log() / LARGE).limit() == 0)
    return Unknown()


def rise_from_g(function: Function) -> Rise:
    series = Series.of(function(LARGE))
    if math.isfinite((series / LARGE).limit()):
        raise InputError("g must grow faster than t, but g(t)/t stays bounded")
    match _power_of_t(_leading_if_convex("g", series)[0]):
        case (q, slower):
            above_log = q == 1 and compare(slower, LARGE.log().leading[0]) > 0
            return PowerLike(float(q), compare(slower, ONE), above_log=above_log)
    match series.log().leading:
        case (((0, stretch),), rate):
            return ExponentialLike(float(stretch), rate)
    return Unknown()


def start_of(function: Function) -> tuple[float, float]:
    """The limits of a function and of its slope as t → 0."""
    series = Series.of(function(SMALL))
    value = series.limit()
    return value, ((series - value) * LARGE).limit() if math.isfinite(value) else -math.inf


def bend_at_zero(function: Function) -> float | None:
    """f″(0), if it and f′(0) are finite and it is positive."""
    value, slope = start_of(function)
    bend = 2 * ((Series.of(function(SMALL)) - value - slope * SMALL) * LARGE * LARGE).limit()
    return bend if 0 < bend < math.inf else None
