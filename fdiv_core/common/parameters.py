"""Parameters and catalogue entries. Validation, controls and the command line follow from them."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from fdiv_core.common.arrays import Array, as_reals, require
from fdiv_core.common.errors import InputError

_Built = TypeVar("_Built")


@dataclass(frozen=True)
class Parameter:
    """A real parameter, valid between `low` and `high` except at `excluded`."""

    name: str
    symbol: str
    meaning: str
    low: float = -math.inf
    high: float = math.inf
    closed: bool = False
    excluded: tuple[float, ...] = ()
    example: float = 1.0
    slider: tuple[float, float] = (0.0, 1.0)
    optional: bool = False  # when left out, it takes the value of `example`

    @property
    def valid_range(self) -> str:
        above, below = ("≥", "≤") if self.closed else (">", "<")
        limits = [f"{above} {self.low:g}"] if math.isfinite(self.low) else []
        limits += [f"{below} {self.high:g}"] if math.isfinite(self.high) else []
        if self.excluded:
            limits.append("other than " + " and ".join(f"{x:g}" for x in self.excluded))
        return f"a {'' if self.closed else 'finite '}number {' and '.join(limits)}".strip()

    def check_all(self, given: Any) -> Array:
        values = as_reals(self.name, given)
        if self.closed:
            valid = (values >= self.low) & (values <= self.high)
        else:
            valid = (values > self.low) & (values < self.high)
        for point in self.excluded:
            valid &= values != point
        require(self.name, values, np.asarray(valid), self.valid_range)
        return values

    def check(self, given: Any) -> float:
        value = self.check_all(given)
        if value.ndim:
            raise InputError(f"{self.name} must be one number, got shape {value.shape}")
        return float(value)

    def parse(self, text: str) -> float:
        try:
            value = float(text.replace("−", "-"))
        except ValueError:
            got = reprlib.repr(text)
            raise InputError(f"{self.name} must be {self.valid_range}, got {got}") from None
        return self.check(value)


@dataclass(frozen=True)
class Entry(Generic[_Built]):
    """One line of a catalogue: a name, its parameters, and how to build the thing."""

    name: str
    title: str
    build: Callable[..., _Built]
    parameters: tuple[Parameter, ...] = ()

    @property
    def examples(self) -> dict[str, float]:
        return {parameter.name: parameter.example for parameter in self.parameters}

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.name == name:
                return parameter
        takes = ", ".join(self.examples) or "none"
        raise InputError(f"{self.name} has no parameter {reprlib.repr(name)}; it takes {takes}")

    def __call__(self, given: Mapping[str, Any]) -> _Built:
        values = {name: self.parameter(name).check(value) for name, value in given.items()}
        for parameter in self.parameters:
            if parameter.name not in values and not parameter.optional:
                raise InputError(f"{self.name} needs {parameter.name}, {parameter.valid_range}")
        return self.build(**(self.examples | values))


def look_up(kind: str, catalogue: Mapping[str, Entry[_Built]], name: str) -> Entry[_Built]:
    if not isinstance(name, str) or name not in catalogue:
        raise InputError(f"{kind} must be one of {', '.join(catalogue)}; got {reprlib.repr(name)}")
    return catalogue[name]


BUDGET = Parameter("budget", "ρ", "Largest divergence allowed", low=0, closed=True, example=0.1)
LAMBDA = Parameter("lam", "λ", "Scale of the bound", low=0)
SHIFT = Parameter("c", "c", "Shift of the bound")
CLIP = Parameter("clip", "M", "Clip level: the loss becomes min(h, M)")
