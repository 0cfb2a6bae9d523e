"""Parameters and catalogue entries. Validation, controls and the command line follow from them."""

import math
import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Generic, TypeVar

import numpy as np

from fdiv_core.common.arrays import Array, as_reals, pair_by_label, require
from fdiv_core.common.errors import InputError

_Built = TypeVar("_Built")

_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([ \u00a0\u2009\u202f]\d{3})+([.,]\d+)?")  # 1 000
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")  # 1,000,000 and 1,000.5
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")  # 2,5


def _readings(text: str) -> list[str]:
    """Each number that `text` could mean, spelt as Python does. Only the like of 1,000 has two."""
    if _SPACED.fullmatch(text):
        return ["".join(text.split()).replace(",", ".")]
    found = [text.replace(",", "")] if _GROUPED.fullmatch(text) else []
    if _DECIMAL_COMMA.fullmatch(text):
        found.append(text.replace(",", "."))
    return found or [text]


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
    share: bool = False  # it is a probability or a share, so it may be typed as 95%
    whole: bool = False  # only whole numbers are valid

    @property
    def title(self) -> str:
        """The first words of its meaning, such as "tail index", if they fit beside a slider."""
        words = re.split("[:,.]", self.meaning)[0].lower()
        return words if len(words) < 20 else ""

    @property
    def valid_range(self) -> str:
        """The valid values in words, such as "a finite number > 0"."""
        above, below = ("≥", "≤") if self.closed else (">", "<")
        limits = [f"{above} {self.low:g}"] if math.isfinite(self.low) else []
        limits += [f"{below} {self.high:g}"] if math.isfinite(self.high) else []
        if self.excluded:
            limits.append("other than " + " and ".join(f"{x:g}" for x in self.excluded))
        kind = "whole number" if self.whole else "number" if self.closed else "finite number"
        return f"a {kind} {' and '.join(limits)}".strip()

    def check_all(self, given: Any) -> Array:
        """`given` as an array of floats. It raises `InputError` if any of them is not valid."""
        values = as_reals(self.name, given, as_printed=self.share)
        if self.closed:
            valid = (values >= self.low) & (values <= self.high)
        else:
            valid = (values > self.low) & (values < self.high)
        for point in self.excluded:
            valid &= values != point
        if self.whole:
            valid &= values == np.floor(values)
        require(self.name, values, np.asarray(valid), self.valid_range)
        return values

    def check(self, given: Any) -> float:
        """`given` as one valid float, or else `InputError`."""
        value = self.check_all(given)
        if value.ndim:
            raise InputError(f"{self.name} must be one number, got shape {value.shape}")
        return float(value)

    def parse(self, text: str) -> float:
        """The valid number that typed `text` means. Text that could mean two numbers is refused.

        >>> BUDGET.parse("2,5"), BUDGET.parse("1,000.5"), BUDGET.parse("1 000")
        (2.5, 1000.5, 1000.0)
        """
        number, got = text.replace("−", "-").strip(), reprlib.repr(text)
        percent = self.share and number.endswith("%")
        first, *others = _readings(number[:-1].rstrip() if percent else number)
        if others and percent:  # a share is never a thousand percent
            first = others[0]
        elif others and not self.whole:
            decimal = others[0].rstrip("0").rstrip(".")
            raise InputError(
                f"{self.name} is ambiguous: {got} could mean {first} or {decimal}. "
                "Type the one that you mean"
            )
        try:
            # In decimal, so that 99.9% is the very float that 0.999 is.
            value = float(Decimal(first).scaleb(-2) if percent else first)
        except (ValueError, ArithmeticError):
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
        """The example value of each parameter, by name."""
        return {parameter.name: parameter.example for parameter in self.parameters}

    def parameter(self, name: str) -> Parameter:
        """The parameter of this name, or else `InputError`."""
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
        made = self.build(**(self.examples | values))
        pairs = ",".join(f"{name}={value!r}" for name, value in values.items())
        vars(made)["spelling"] = f"{self.name}:{pairs}"
        return made


def check_together(given: Mapping[Parameter, Any]) -> list[Array]:
    """Check the values of several parameters, and that they broadcast against each other."""
    paired = pair_by_label(**{parameter.name: x for parameter, x in given.items()})
    arrays = [parameter.check_all(x) for parameter, x in zip(given, paired, strict=True)]
    try:
        np.broadcast_shapes(*(x.shape for x in arrays))
    except ValueError:
        names = " and ".join(parameter.name for parameter in given)
        shapes = " and ".join(str(x.shape) for x in arrays)
        raise InputError(f"{names} must broadcast, got shapes {shapes}") from None
    return arrays


def look_up(kind: str, catalogue: Mapping[str, Entry[_Built]], name: Any) -> Entry[_Built]:
    """The entry of this name, or else an `InputError` that lists the names."""
    if not isinstance(name, str) or name not in catalogue:
        raise InputError(f"{kind} must be one of {', '.join(catalogue)}; got {reprlib.repr(name)}")
    return catalogue[name]


BUDGET = Parameter("budget", "ρ", "Largest divergence allowed", low=0, closed=True, example=0.1)
LAMBDA = Parameter("lam", "λ", "Scale of the bound", low=0)
SHIFT = Parameter("c", "c", "Shift of the bound")
CLIP = Parameter("clip", "M", "Clip level: the loss becomes min(h, M)")
