"""How code, links and the command line name a divergence: from the catalogue, or one's own."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import look_up
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.base import Divergence, as_divergence
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.building import from_f, from_g, reversed_numerically
from fdiv_core.formula.parsing import Formula
from fdiv_core.losses.cache import cached

CUSTOM, REVERSE = "custom", "reverse"
_BUILDERS: dict[str, Callable[[Any], Divergence]] = {"f": from_f, "g": from_g}
_RENYI = (
    "Rényi's divergence is not an f-divergence, but its balls are those of a power. For the order "
    'a and the radius δ, use the divergence "power:p=a" with the budget |e^((a − 1)δ) − 1|. For '
    'example, a = 2 and δ = 0.1 give "power:p=2" with the budget 0.10517. For a = 1, use "kl" with '
    "the budget δ"
)


def _refuse_renyi(name: object) -> None:
    """Giving the power in its place would silently change the meaning of the budget."""
    if isinstance(name, str) and name.strip().lower().startswith(("renyi", "rényi")):
        raise InputError(_RENYI)


def divergence(name: str, **parameters: Any) -> Divergence:
    """An f-divergence by name; docs/interface.md has "custom" and "reverse".

    >>> divergence("power", p=1.5)
    <Divergence: Power p = 1.5>
    >>> divergence("power:p=1.5")
    <Divergence: Power p = 1.5>
    >>> divergence("custom", f="t*log(t)")
    <Divergence: f(t) = t*log(t)>
    >>> divergence("reverse", of=divergence("chi2"))
    <Divergence: Reverse Pearson>
    """
    _refuse_renyi(name)
    if isinstance(name, str) and ":" in name and not parameters:
        return as_divergence(name)
    if isinstance(name, str) and name == CUSTOM:
        if list(parameters) not in (["f"], ["g"]):
            raise InputError("custom needs either f, or a moment function g")
        ((key, given),) = parameters.items()
        made = _BUILDERS[key](given)
        vars(made)["spelling"] = f"{CUSTOM}:{key}={given}" if isinstance(given, str) else ""
        return made
    if isinstance(name, str) and name == REVERSE:
        if list(parameters) != ["of"]:
            raise InputError("reverse needs of, the divergence to reverse")
        original = as_divergence(parameters["of"], "of")
        twin = original.reverse_name
        return parse_divergence(twin).build() if twin else reversed_numerically(original)
    return look_up("divergence", DIVERGENCES, name)(parameters)


@dataclass(frozen=True)
class FormulaSpec:
    """The name of a divergence that is given by a formula for f or for g."""

    key: str  # "f" or "g"
    text: str
    name = CUSTOM

    @classmethod
    def of(cls, key: str, text: str) -> "FormulaSpec":
        """The spec of this formula, once its spelling is checked and made uniform."""
        return cls(key, Formula(key, text).text)

    def build(self) -> Divergence:
        """The divergence. It raises `InputError` if the formula is not convex."""
        return divergence(CUSTOM, **{self.key: self.text})

    def __str__(self) -> str:
        return f"{CUSTOM}:{self.key}={self.text}"


@dataclass(frozen=True)
class ReverseSpec:
    """The name of the reverse D_f(π, ν) of another divergence."""

    of: Spec[Divergence] | FormulaSpec
    name = REVERSE

    def build(self) -> Divergence:
        """The divergence, whose function is t f(1/t)."""
        return divergence(REVERSE, of=self.of.build())

    def __str__(self) -> str:
        return f"{REVERSE}:{self.of}"


DivergenceSpec = Spec[Divergence] | FormulaSpec | ReverseSpec


def parse_divergence(text: str) -> DivergenceSpec:
    """The spec that `text` spells. A formula's convexity is checked only when it is built."""
    name, _, rest = text.partition(":")
    name = name.strip().lower()
    _refuse_renyi(name)
    if name == REVERSE:
        if rest.strip().lower().startswith(f"{REVERSE}:"):
            raise InputError("divergence must not be reversed twice: that is the divergence itself")
        return reverse_of(parse_divergence(rest))
    if name == CUSTOM:
        key, _, formula = rest.partition("=")
        if key.strip() not in _BUILDERS:
            raise InputError(f"custom needs f=FORMULA or g=FORMULA, got {reprlib.repr(rest)}")
        return FormulaSpec.of(key.strip(), formula)
    return Spec.parse("divergence", DIVERGENCES, text)


@cached
def _built(spec: DivergenceSpec) -> Divergence:
    """A loop that spells out one formula should tabulate it once."""
    return spec.build()


@as_divergence.register
def _(given: str, name: str = "div") -> Divergence:
    return _built(parse_divergence(given))


def reverse_of(spec: DivergenceSpec) -> DivergenceSpec:
    """The spec of the reverse divergence, which is a catalogue entry if there is one."""
    if isinstance(spec, ReverseSpec):
        return spec.of
    twin = spec.build().reverse_name if isinstance(spec, Spec) else ""
    return parse_divergence(twin) if twin else ReverseSpec(spec)
