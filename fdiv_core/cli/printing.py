"""How `fdiv` prints a report: as lines, as a table, or as strict JSON."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

Report = dict[str, Any]


def warn(message: object) -> None:
    """Print a warning on standard error."""
    print(f"fdiv: warning: {message}", file=sys.stderr)


def _make_strict(report: Report) -> Report:
    return {key: str(x) if x in (math.inf, -math.inf) else x for key, x in report.items()}


def print_table(
    reports: list[Report], formats: Mapping[str, str], notes: Iterable[str], as_json: bool
) -> None:
    """Print a row for each report, with a column for each of the `formats`, and then the notes."""
    if as_json:
        print(json.dumps([_make_strict(report) for report in reports], allow_nan=False))
        return
    lines = [list(formats)]
    for report in reports:
        lines.append(["-" if report[k] is None else format(report[k], formats[k]) for k in formats])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    for note in notes:
        print(note, file=sys.stderr)


def print_report(report: Report, as_json: bool) -> None:
    """Print a line for each entry."""
    if as_json:
        print(json.dumps(_make_strict(report), allow_nan=False))
        return
    for key, value in report.items():
        digits = 2 if key == "gap" else 10
        print(f"{key:<11}{value:.{digits}g}" if isinstance(value, float) else f"{key:<11}{value}")
