"""Python that reproduces the numbers on screen, through the public interface alone."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from fdiv_core.common.specs import Spec, exact_text
from fdiv_core.formula.naming import CUSTOM, REVERSE, DivergenceSpec, FormulaSpec, ReverseSpec


def literal(value: Any) -> str:
    if isinstance(value, float):
        return exact_text(value) if math.isfinite(value) else f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return repr(value)


def call(function: str, first: Any, options: Mapping[str, Any]) -> str:
    arguments = [literal(first), *(f"{name}={literal(value)}" for name, value in options.items())]
    return f"fd.{function}({', '.join(arguments)})"


def divergence(spec: DivergenceSpec) -> str:
    if isinstance(spec, ReverseSpec):
        return f"fd.divergence({REVERSE!r}, of={divergence(spec.of)})"
    if isinstance(spec, FormulaSpec):
        return call("divergence", CUSTOM, {spec.key: spec.text})
    return call("divergence", spec.name, spec.given)


def named_loss(spec: Spec[Any]) -> str:
    return call("loss", spec.name, spec.given)


def program(lines: Iterable[str]) -> str:
    return "\n".join(["import fdiv_core as fd", "", *lines, ""])
