"""`fdiv between`: each divergence between two distributions, in both directions."""

import argparse
from collections.abc import Iterable
from contextlib import suppress

from fdiv_core.cli.printing import Report, print_table
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.formula.naming import DivergenceSpec
from fdiv_core.losses.naming import as_loss
from fdiv_core.pairs.fair import Shift, find_distance

_FORMATS = {"name": "", "value": ".10g", "reverse": ".10g", "least": ".10g"}


def _report(spec: DivergenceSpec, div: Divergence, shift: Shift) -> Report:
    report: Report = {"name": str(spec), "divergence": div.label}
    directions = {"": (shift.nu, shift.pi), "reverse": (shift.pi, shift.nu)}
    for direction, pair in directions.items():
        try:
            found = find_distance(div, *pair)
            value, reason = found.value, found.explain(swapped=bool(direction))
        except (InputError, ConvergenceError) as error:
            value, reason = None, str(error)
        report[direction or "value"] = value
        report[f"{direction}_reason".lstrip("_")] = reason
    report["least"] = None
    with suppress(InputError, ConvergenceError):
        report["least"] = shift.find_least_divergence(div)
    return report


def print_between(
    divergences: Iterable[tuple[DivergenceSpec, Divergence]], options: argparse.Namespace
) -> None:
    """Print D(ν‖π), D(π‖ν), and the least D(ν‖π) that the change in the mean proves."""
    nu, pi = as_loss(options.nu, "--nu"), as_loss(options.pi, "--pi")
    reports = [_report(spec, div, Shift(nu, pi, nu, pi)) for spec, div in divergences]
    notes = [
        f"{report['name']}, {column}: {report[key]}"
        for report in reports
        for column, key in (("value", "reason"), ("reverse", "reverse_reason"))
        if report[key]
    ]
    print_table(reports, _FORMATS, notes, options.json)
