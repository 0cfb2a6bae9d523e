"""How a mixture is built from weights, and how links and the command line spell one."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, Parameter
from fdiv_core.common.specs import Spec, exact_text, significant
from fdiv_core.losses.base import Loss, Part
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.mixture import Mixture

_MOST_PARTS = 100
_MOST_SPELT = 9  # so that a parameter's name ends in one digit, which is its part's number
_WEIGHT = Parameter("weight", "w", "Weight", low=0, high=1e300, closed=True, share=True)
_SHARE = replace(_WEIGHT, meaning="Share of the mass", high=1, slider=(0.01, 0.99))
# A link turns + into a space. The + of a number such as 1e+3 joins nothing.
_JOINT = re.compile(r"(?<![\d.][eE])[+\s]+(?=[\d.][^\s+*]*(?:\+\d+)?\s*\*)")


def mix(weights: Sequence[Any], losses: Sequence[Loss]) -> Loss:
    """Mix the losses. The weights are scaled to sum to 1, and a loss of weight 0 is left out."""
    if len(losses) > _MOST_PARTS:
        raise InputError(f"a mixture may have {_MOST_PARTS} parts, got {len(losses)}")
    checked = np.array([_WEIGHT.check(weight) for weight in weights])
    if not checked.any():
        raise InputError("the weights of a mixture must not all be zero")
    kept = [loss for weight, loss in zip(checked, losses, strict=True) if weight]
    log_shares = np.log(checked[checked > 0]) - np.log(checked.sum())
    names = [f"{100 * np.exp(x):.4g}% {y.label}" for x, y in zip(log_shares, kept, strict=True)]
    label = f"a mixture of {' and '.join(names) if len(kept) <= 3 else f'{len(kept)} parts'}"
    return Mixture(map(Part, log_shares.tolist(), kept), label)


def _split(families: Sequence[Entry[Loss]], values: dict[str, float]) -> list[Spec[Loss]]:
    return [
        Spec.of(entry, **{name: values[f"{name}{k}"] for name in entry.examples})
        for k, entry in enumerate(families, 1)
    ]


def _build(families: Sequence[Entry[Loss]], **values: float) -> Loss:
    weights = [x for name, x in values.items() if name.startswith(_SHARE.name)]
    return mix(weights, [spec.build() for spec in _split(families, values)])


@lru_cache(64)
def _make_entry(families: tuple[Entry[Loss], ...]) -> Entry[Loss]:
    """Make an entry that has the parameters of all the parts, such as weight1, loc1 and loc2."""
    parameters = tuple(
        replace(x, name=f"{x.name}{k}", symbol=f"{x.symbol} {k}", meaning=f"Part {k}. {x.meaning}")
        for k, entry in enumerate(families, 1)
        for x in (_SHARE, *entry.parameters)
    )
    return Entry("mixture", "Mixture", partial(_build, families), parameters)


@dataclass(frozen=True)
class MixtureSpec(Spec[Loss]):
    """The name of a mixture of named distributions, such as `0.4*normal:loc=-3+0.6*normal`."""

    families: tuple[Entry[Loss], ...]

    @classmethod
    def of_parts(cls, parts: Sequence[tuple[float, Spec[Loss]]]) -> "MixtureSpec":
        """Name the mixture of these (share, distribution) pairs."""
        families = tuple(spec.entry for _, spec in parts)
        values = tuple(
            (f"{name}{k}", value)
            for k, (share, spec) in enumerate(parts, 1)
            for name, value in ((_SHARE.name, share), *spec.values)
        )
        return cls(_make_entry(families), values, families)

    @property
    def parts(self) -> list[tuple[float, Spec[Loss]]]:
        """Each part's share and name."""
        shares = [x for name, x in self.values if name.startswith(_SHARE.name)]
        return list(zip(shares, _split(self.families, dict(self.values)), strict=True))

    def changed(self, name: str, value: float) -> "MixtureSpec":
        """A copy in which one parameter has a new value. The other shares make room for a share."""
        values = dict(self.values)
        if name.startswith(_SHARE.name):
            others = {x: v for x, v in values.items() if x.startswith(_SHARE.name) and x != name}
            total = sum(others.values())
            for other, share in others.items():
                part = share / total if total else 1 / len(others)
                values[other] = significant((1 - value) * part, 12)
        return replace(self, values=tuple((values | {name: value}).items()))

    def build(self) -> Loss:
        made = self.entry(dict(self.values))
        made.spelling = str(self)
        return made

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MixtureSpec) and self.parts == other.parts

    def __str__(self) -> str:
        return "+".join(f"{exact_text(share)}*{spec}" for share, spec in self.parts)


def parse_mixture(text: str, name: str) -> MixtureSpec:
    """Parse weight*distribution+weight*distribution. `name` is what an error calls it."""
    words = [part.split("*") for part in _JOINT.split(text.strip()[:2000])]
    if not 2 <= len(words) <= _MOST_SPELT or len(text) > 2000 or any(len(x) != 2 for x in words):
        raise InputError(
            f"{name} must mix 2 to {_MOST_SPELT} distributions, each with its weight, as in "
            f"0.4*normal:loc=-3+0.6*normal:loc=3; got {reprlib.repr(text)}"
        )
    weights = [_WEIGHT.parse(weight) for weight, _ in words]
    total = sum(weights)
    if total and abs(total - 1) > 1e-9:
        weights = [weight / total for weight in weights]
    specs = [Spec.parse(name, LOSSES, spelling) for _, spelling in words]
    made = MixtureSpec.of_parts(list(zip(weights, specs, strict=True)))
    made.build()  # refuses weights that are all zero
    return made
