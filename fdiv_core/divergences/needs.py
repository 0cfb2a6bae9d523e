"""What a divergence asks of the loss's tail for its bound to be finite."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, Protocol

from scipy.optimize import bisect

from fdiv_core.common.errors import Undecided
from fdiv_core.common.specs import significant
from fdiv_core.losses.base import Loss, has_moment


class Strength(NamedTuple):
    """How strong a condition on the tail is. Of two strengths, the larger implies the smaller."""

    kind: int  # 0 for a mean of h^order, 1 for a mean of exp(λ h^order), 2 for a bounded loss
    order: float = 0.0
    factor: int = 0  # beside h^order: −1 tends to 0, 0 is none, 1 is at most log h, 2 is larger


class Need(Protocol):
    """The condition on the loss's upper tail under which a divergence's bound is finite."""

    @property
    def phrase(self) -> str:
        """Completes "The divergence needs …"."""

    @property
    def brief(self) -> str:
        """Completes "It is +∞ unless the loss has …", for a table."""

    @property
    def strength(self) -> Strength | None:
        """Its place among all such conditions, or None if that is not known."""

    def met_by(self, loss: Loss) -> bool:
        """Whether `loss` satisfies the condition."""


def raise_undecided(cause: str, loss: Loss) -> NoReturn:
    """Refuse to say whether the bound on `loss` is finite."""
    raise Undecided(
        f"{cause}, so the bound on {loss.label} may or may not be finite. Clip the loss."
    )


@dataclass(frozen=True)
class BoundedLoss:
    """The need h_max < ∞."""

    phrase: str = "a loss that is bounded above"
    brief: str = "a largest value"
    strength = Strength(2)

    def met_by(self, loss: Loss) -> bool:
        return loss.bounded


@dataclass(frozen=True)
class ExponentialMoment:
    """The need E exp(λ h^stretch) < ∞ for some λ > 0, as log f*(s) grows as rate · s^stretch."""

    stretch: float = 1.0
    rate: float = 1.0
    exact: bool = True  # whether lesser terms have died out within the spline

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
        return self.phrase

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
            raise_undecided(
                "The growth of f is too close to the decay of this tail to compare", loss
            )
        return True


@dataclass(frozen=True)
class PowerMoment:
    """The need E h₊^order < ∞. Order 1 stands for E h₊ log h₊ < ∞, since f* outgrows s."""

    order: float
    name: str = ""

    @property
    def phrase(self) -> str:
        return self.name or f"a finite moment of order {self.order:.4g}"

    @property
    def brief(self) -> str:
        named = {1.0: "a little more than a mean", 2.0: "a variance"}
        return named.get(self.order, f"a moment of order {self.order:.4g}")

    @property
    def strength(self) -> Strength:
        return Strength(0, self.order, int(self.order == 1))

    def met_by(self, loss: Loss) -> bool:
        return has_moment(self.order, loss.tail.index)


def least_power(loss: Loss) -> float:
    """The power divergence is finite on `loss` exactly when p exceeds this; +∞ if it never is."""
    index = loss.tail.index
    # An index of 1.2 would give 6.000000000000001.
    return significant(1 + 1 / (index - 1), 14) if index > 1 else math.inf


def find_frontier(
    need: Need, make_loss: Callable[[float], Loss], span: tuple[float, float]
) -> tuple[float, float] | None:
    """Find the value of a parameter at which the loss that it makes stops meeting `need`.

    Also return the end of `span` at which it does meet it. The result is None if both ends agree.
    """

    def side(value: float) -> float:
        return 1.0 if need.met_by(make_loss(value)) else -1.0

    low, high = span
    if side(low) == side(high):
        return None
    edge = bisect(side, low, high, xtol=1e-13 * (high - low))
    return significant(round(edge, 9), 9) + 0.0, low if side(low) > 0 else high


def describe_tail(loss: Loss) -> str:
    """Say how heavy the tail of an unbounded loss is, in a sentence with no full stop."""
    if math.isfinite(loss.tail.index):
        return f"{loss.title} has moments only below order {loss.tail.index:.4g}"
    if loss.tail.rate == 0:
        return f"{loss.title} has every power moment but no exponential one"
    return f"{loss.title} has no upper limit"
