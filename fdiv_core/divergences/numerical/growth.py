"""How fast f* grows, which is all that finiteness depends on. Each kind of growth is a `Need`."""

from dataclasses import dataclass

from fdiv_core.divergences.needs import (
    BoundedLoss,
    ExponentialMoment,
    PowerMoment,
    Strength,
    raise_undecided,
)
from fdiv_core.losses.base import Loss, has_moment


@dataclass(frozen=True)
class Wall(BoundedLoss):
    """f′(∞) is finite, and f* is +∞ beyond it."""

    slope: float = 0.0
    closed: bool = False  # whether f* is known to be finite there


@dataclass(frozen=True)
class PowerLike:
    """f*(s) grows as s^order, times a factor that changes more slowly than any power."""

    order: float
    factor: int = 0  # 1 if that tends to ∞, and −1 if to 0, which might rescue a tail of this index
    margin: float = 0.0  # a tail index this close to the order draws on f* beyond its spline
    above_log: bool = False  # whether the factor outgrows log s; it is worked out for order 1

    @property
    def strength(self) -> Strength:
        return Strength(0, self.order, self.factor + self.above_log)

    @property
    def phrase(self) -> str:
        moment = "a finite mean" if self.order == 1 else PowerMoment(self.order).phrase
        return ("a little less than ", "", "a little more than ")[self.factor + 1] + moment

    @property
    def brief(self) -> str:
        return self.phrase

    def met_by(self, loss: Loss) -> bool:
        index = loss.tail.index
        met = has_moment(self.order, index)
        on_threshold = not met and not has_moment(index, self.order)
        if (met and index < self.order + self.margin) or (on_threshold and self.factor < 0):
            raise_undecided("The growth of f is not known finely enough for this tail", loss)
        return met


@dataclass(frozen=True)
class Unknown:
    """The growth of f* is not known, so only a bounded loss gets an answer."""

    phrase: str = "a bounded loss, since the growth of f could not be established"
    brief: str = "a largest value"
    strength = None

    def met_by(self, loss: Loss) -> bool:
        if not loss.bounded:
            cause = "The growth of f could not be established from its formula or NumPy operations"
            raise_undecided(cause, loss)
        return True


ConjugateGrowth = Wall | PowerLike | ExponentialMoment | Unknown
