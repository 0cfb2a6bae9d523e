"""`name:key=value,key=value`, the way the command line and links name a divergence or a loss."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Context, Decimal
from typing import Generic, TypeVar

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, look_up

_Built = TypeVar("_Built")


def exact_text(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0").replace("e+", "e")


def significant(value: float, digits: int = 2, rounding: str = ROUND_HALF_EVEN) -> float:
    """`value` rounded to so many significant digits, in a direction of the `decimal` module."""
    return float(Context(digits, rounding).create_decimal(repr(float(value))))


def limit_text(value: float, digits: int, rounding: str) -> str:
    """A threshold to so many digits, rounded towards the side on which a message's advice works."""
    return short_text(significant(value, digits, rounding), digits)


def short_text(value: float, digits: int) -> str:
    """`value` to so many digits, with an exponent only if it is below 10⁻⁴ or from 10⁷ up."""
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 7:
        return f"{float(f'{mantissa}e{exponent}'):.0f}"
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def grouped_text(value: float, digits: int) -> str:
    """`value` to so many digits, for a person: 0.00003 and 25,000 rather than 3e-5 and 25000."""
    rounded = Decimal(f"{value:.{digits}g}")
    return f"{rounded:,f}" if 1e-6 <= abs(float(rounded)) < 1e13 else short_text(value, digits)


def short_repr(result: object, *names: str) -> str:
    """A result's `repr` with only these fields, and its numbers to seven digits."""

    def text(value: object) -> str:
        if isinstance(value, float):
            return short_text(value, 7)
        return repr(str(value) if isinstance(value, str) else value)  # a status as its plain word

    fields = ", ".join(f"{name}={text(getattr(result, name))}" for name in names)
    return f"{type(result).__name__}({fields})"


@dataclass(frozen=True)
class Spec(Generic[_Built]):
    """A catalogue entry with a value for each parameter. It is hashable, so it can key a cache."""

    entry: Entry[_Built]
    values: tuple[tuple[str, float], ...]

    @classmethod
    def of(cls, entry: Entry[_Built], **values: float) -> "Spec[_Built]":
        """The entry with these values, and with its example values for the other parameters."""
        return cls(entry, tuple((entry.examples | values).items()))

    @classmethod
    def parse(cls, kind: str, catalogue: Mapping[str, Entry[_Built]], text: str) -> "Spec[_Built]":
        """The spec that `text` spells. `kind` is what an error calls it."""
        name, _, rest = text.partition(":")
        entry = look_up(kind, catalogue, name.strip().lower())
        given: dict[str, float] = {}
        for pair in rest.split(",") if rest.strip() else []:
            key, equals, value = (part.strip() for part in pair.partition("="))
            if not equals or key in given:
                raise InputError(
                    f"{kind} parameters must each appear once, as name=value; "
                    f"got {reprlib.repr(pair)}"
                )
            given[key] = entry.parameter(key).parse(value)
        entry(given)  # refuses a missing parameter
        return cls.of(entry, **given)

    @property
    def name(self) -> str:
        """The name of the catalogue entry."""
        return self.entry.name

    def changed(self, name: str, value: float) -> "Spec[_Built]":
        """A copy in which one parameter has a new value."""
        return self.of(self.entry, **(dict(self.values) | {name: value}))

    def build(self) -> _Built:
        """The divergence or the loss that this spec names."""
        return self.entry(dict(self.values))

    @property
    def given(self) -> dict[str, float]:
        """The values, without the optional ones that are at their defaults."""
        return {
            name: value
            for parameter, (name, value) in zip(self.entry.parameters, self.values, strict=True)
            if not (parameter.optional and value == parameter.example)
        }

    def __str__(self) -> str:
        pairs = [f"{name}={exact_text(value)}" for name, value in self.given.items()]
        return ":".join(filter(None, [self.entry.name, ",".join(pairs)]))
