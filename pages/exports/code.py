"""Python that reproduces the numbers on screen, through the public interface alone."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import fdiv_core as fd
from fdiv_core.common import Spec, exact_text
from fdiv_core.formula import CUSTOM, REVERSE, DivergenceSpec, FormulaSpec, ReverseSpec
from fdiv_core.losses import MixtureSpec
from fdiv_core.paper import Ranked

_PRINT_ANYWHERE = (
    'if hasattr(sys.stdout, "reconfigure"):  # not every console can print Greek letters',
    '    sys.stdout.reconfigure(errors="backslashreplace")',
    "",
)


def literal(value: Any) -> str:
    """`value` as Python, in ASCII, so that the code can be saved and run in any locale."""
    if isinstance(value, float):
        return exact_text(value) if math.isfinite(value) else f'float("{value}")'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return ascii(value)


def call(function: str, first: Any, options: Mapping[str, Any]) -> str:
    """A call of one of the public functions."""
    arguments = [literal(first), *(f"{name}={literal(value)}" for name, value in options.items())]
    return f"fd.{function}({', '.join(arguments)})"


def divergence(spec: DivergenceSpec) -> str:
    """The call that builds a divergence."""
    if isinstance(spec, ReverseSpec):
        return f"fd.divergence({REVERSE!r}, of={divergence(spec.of)})"
    if isinstance(spec, FormulaSpec):
        return call("divergence", CUSTOM, {spec.key: spec.text})
    return call("divergence", spec.name, spec.given)


def distribution(spec: Spec[fd.Loss]) -> str:
    """Write the call that builds a named distribution or a mixture."""
    if isinstance(spec, MixtureSpec):
        parts = (f"({literal(share)}, {distribution(part)})" for share, part in spec.parts)
        return f"fd.mixture([{', '.join(parts)}])"
    return call("loss", spec.name, spec.given)


def transform(spec: Spec[Any] | None) -> str:
    """Write the method that makes the loss of an outcome, such as `.distance(0, 2)`."""
    return f".{spec.name}({', '.join(literal(x) for _, x in spec.values)})" if spec else ""


def clip(level: float | None) -> str:
    """Write the method that clips a loss, if there is a level."""
    return "" if level is None else f".clip({literal(level)})"


def ranking(rows: Iterable[Ranked], write_budget: Callable[[fd.Divergence], str]) -> list[str]:
    """Write lines that print the optimum of each row that has one. They go on in the loop."""
    return [
        "for other, own_budget in [",
        *(f"    ({divergence(x.spec)}, {write_budget(x.div)})," for x in rows if x.best),
        "]:",
        "    found = fd.optimize(other, loss, own_budget)",
        "    print(other.label, own_budget, found.value, found.lam, found.c, found.status)",
    ]


def scale_budget(factor: float) -> str:
    """Write the variable `budget`, times a divergence's curvature if that is matched."""
    return "budget" if factor == 1 else f"{literal(factor)} * budget"


def as_printed(spec: DivergenceSpec, div: fd.Divergence, budget: float) -> str:
    """A line that prints Lin's row as version 1 has it. Its sign error adds to the budget."""
    case = f"{divergence(spec)}, loss, {literal(budget)} + {literal(-2 * div.unit_slope)}"
    return f"print({div.label!a}, 'row, as printed', fd.optimize({case}).value)"


def guard(lines: Iterable[str]) -> list[str]:
    """Wrap lines so that they print the core's reason if it refuses them."""
    refused = ["except (fd.InputError, fd.ConvergenceError) as error:", "    print(error)"]
    return ["try:", *(f"    {line}" for line in lines), *refused]


def paragraphs(parts: Iterable[Iterator[str]]) -> list[str]:
    """The lines of each part, after a blank one. A part that has no answer is left out."""
    lines = []
    for part in parts:
        with suppress(fd.InputError, fd.ConvergenceError):
            lines += ["", *found] if (found := list(part)) else []
    return lines


def program(lines: Iterable[str]) -> str:
    """The whole program, with its imports at the top, once each."""
    lines = ["import sys", *_PRINT_ANYWHERE, *lines, "import fdiv_core as fd"]
    imports = dict.fromkeys(line for line in lines if line.startswith("import "))
    return "\n".join([*imports, "", *(line for line in lines if line not in imports), ""])
