"""The functions that make a loss of an outcome x: −x, |x − m|^k and (x − d)₊."""

from dataclasses import dataclass

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.common.parameters import Entry, Parameter


@dataclass(frozen=True)
class Negation:
    """The loss −x."""

    formula = "−x"

    def apply(self, x: Array) -> Array:
        """Find the loss at these outcomes."""
        return 0.0 - x  # which is never −0

    def describe(self, outcome: str) -> str:
        """Name the loss, given the name of the outcome's distribution."""
        return f"the negative of {outcome}"


def _write_difference(x: float) -> str:
    return f"x {'−' if x > 0 else '+'} {abs(x):g}" if x else "x"


@dataclass(frozen=True)
class Distance:
    """The loss |x − centre|^power."""

    centre: float
    power: float

    @property
    def formula(self) -> str:
        """The loss in symbols."""
        exponent = {1.0: "", 2.0: "²", 3.0: "³"}.get(self.power, f"^{self.power:g}")
        return f"|{_write_difference(self.centre)}|{exponent}"

    def apply(self, x: Array) -> Array:
        """Find the loss at these outcomes."""
        return np.abs(x - self.centre) ** self.power

    def describe(self, outcome: str) -> str:
        """Name the loss, given the name of the outcome's distribution."""
        if kind := {1.0: "absolute", 2.0: "squared"}.get(self.power):
            about = f" about {self.centre:g}" if self.centre else ""
            return f"the {kind} error{about} of {outcome}"
        return f"the error {self.formula} of {outcome}"


@dataclass(frozen=True)
class Excess:
    """The loss (x − level)₊."""

    level: float

    @property
    def formula(self) -> str:
        """The loss in symbols."""
        return f"({_write_difference(self.level)})₊"

    def apply(self, x: Array) -> Array:
        """Find the loss at these outcomes."""
        return np.maximum(x - self.level, 0.0)

    def describe(self, outcome: str) -> str:
        """Name the loss, given the name of the outcome's distribution."""
        return f"the excess over {self.level:g} of {outcome}"


Transform = Negation | Distance | Excess

_CENTRE = Parameter("centre", "m", "The outcome that has no error", example=0, slider=(-10, 10))
_POWER = Parameter("power", "k", "Power of the error", 0, 100, example=2, slider=(0.5, 4))
_LEVEL = Parameter("level", "d", "Deductible: only the rest counts", example=0, slider=(-10, 10))
_ENTRIES: list[Entry[Transform]] = [
    Entry("negated", "−x, its negative", Negation),
    Entry("distance", "|x − m|ᵏ, its error", Distance, (_CENTRE, _POWER)),
    Entry("excess", "(x − d)₊, its excess", Excess, (_LEVEL,)),
]
TRANSFORMS = {entry.name: entry for entry in _ENTRIES}
