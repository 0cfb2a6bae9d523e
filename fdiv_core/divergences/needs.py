"""What a divergence asks of the loss's tail for its bound to be finite."""

import math
from dataclasses import dataclass
from typing import Protocol

from fdiv_core.losses.base import Loss, has_moment


class Need(Protocol):
    @property
    def phrase(self) -> str:
        """Completes "The divergence needs …"."""

    @property
    def brief(self) -> str:
        """The same for a table."""

    def met_by(self, loss: Loss) -> bool: ...


@dataclass(frozen=True)
class BoundedLoss:
    phrase: str = "a loss that is bounded above"
    brief: str = "bounded loss"

    def met_by(self, loss: Loss) -> bool:
        return loss.bounded


@dataclass(frozen=True)
class ExponentialMoment:
    phrase: str = "an exponential moment"
    brief: str = "exp. moment"

    def met_by(self, loss: Loss) -> bool:
        return loss.tail.rate > 0


@dataclass(frozen=True)
class PowerMoment:
    order: float
    name: str = ""

    @property
    def phrase(self) -> str:
        return self.name or f"a finite moment of order {self.order:.6g}"

    @property
    def brief(self) -> str:
        return "mean of h log h" if self.order == 1 else f"moment {self.order:.4g}"

    def met_by(self, loss: Loss) -> bool:
        return has_moment(self.order, loss.tail.index)


def least_power(loss: Loss) -> float:
    """The power divergence is finite on `loss` exactly when p exceeds this; +∞ if it never is."""
    index = loss.tail.index
    return 1 + 1 / (index - 1) if index > 1 else math.inf


def describe_tail(loss: Loss) -> str:
    """Completes "The loss …", for a loss that is not bounded."""
    if math.isfinite(loss.tail.index):
        return f"has moments only below order {loss.tail.index:.6g}"
    if loss.tail.rate == 0:
        return "has every power moment but no exponential one"
    return "has no upper limit"
