"""Each divergence in both directions, with its formula and the least value that the means prove."""

import math
from collections.abc import Iterator

import numpy as np

import fdiv_core as fd
from fdiv_core.common import check_time
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from fdiv_core.pairs import Shift
from pages.charts.case import CHI2, KL, build_spec
from pages.charts.panel import Kind, ResultTable, Row
from pages.charts.scales import digits_apart, number
from pages.charts.theme import divergence_line
from pages.shell.boards import Board, Chart
from pages.shell.several import COMPARED
from pages.shell.view import View
from pages.two_distributions.scene import get_shift, measure, name_value, write_caption
from pages.two_distributions.settings import OF_BOUNDS

# How books write each divergence, where {} stands for its two arguments, and its formula.
_WRITTEN = {
    "kl": ("KL({}‖{})", "∫ ν log(ν/π)"),
    "reverse_kl": ("KL({1}‖{0})", "∫ π log(π/ν)"),
    "chi2": ("χ²({}‖{})", "∫ (ν − π)²/π"),
    "reverse_chi2": ("χ²({1}‖{0})", "∫ (ν − π)²/ν"),
    "hellinger": ("H²({}‖{})", "1 − ∫ √(νπ)"),
    "tv": ("TV({}‖{})", "½ ∫ |ν − π|"),
    "js": ("JS({}‖{})", "½ KL(ν‖m) + ½ KL(π‖m), with m = (ν + π)/2"),
    "lin": ("D({}‖{})", "θ KL(ν‖m) + (1 − θ) KL(π‖m), with m = θν + (1 − θ)π"),
    "vincze_le_cam": ("D({}‖{})", "∫ (ν − π)²/(ν + π)"),
    "jeffreys": ("D({}‖{})", "∫ (ν − π) log(ν/π)"),
    "exp": ("D({}‖{})", "∫ π exp(ν/π) − e"),
    "power": ("D({}‖{})", "|∫ π (ν/π)ᵖ − 1|"),
}
_ANY = ("D({}‖{})", "∫ π f(ν/π)")


def write_out(spec: DivergenceSpec, swapped: bool = False) -> str:
    """Write a divergence with its arguments, such as KL(ν‖π)."""
    return _WRITTEN.get(spec.name, _ANY)[0].format(*("πν" if swapped else "νπ"))


@cached
def _find_least(div: fd.Divergence, shift: Shift) -> str:
    try:
        least = shift.find_least_divergence(div)
    except (fd.InputError, fd.ConvergenceError):
        check_time()
        return "?"
    return "–" if least is None else number(least)


def _name_the_proofs(view: View) -> Iterator[str]:
    shift = get_shift(view)
    before, after = shift.loss_under_pi, shift.loss_under_nu
    digits = digits_apart([before.mean, after.mean])
    yield (
        f"The mean loss goes from {number(before.mean, digits)} under π to "
        f"{number(after.mean, digits)} under ν. Read backwards, a bound says that so large a "
        "change takes at least the divergence in the last column, whatever else ν is like."
    )
    if KL in view[COMPARED]:
        yield (
            "For KL that is the Donsker–Varadhan formula, at the best multiple of h. Its plain "
            "form is the Nguyen–Wainwright–Jordan bound."
        )
    if CHI2 in view[COMPARED] and math.isfinite(after.mean) and 0 < before.std < math.inf:
        classical = number(np.square((after.mean - before.mean) / before.std))
        yield (
            "For χ² it is at least the Hammersley–Chapman–Robbins bound, which is the square of "
            f"the change over the variance under π: {classical}."
        )


def _tabulate(view: View) -> ResultTable:
    shift, rows, reasons = get_shift(view), [], []
    for spec in view[COMPARED]:
        div, cells = build_spec(spec), []
        for swapped in (False, True):
            found, written = measure(spec, shift.nu, shift.pi, swapped), write_out(spec, swapped)
            cells.append(name_value(written, found.text))
            name = f"{div.label}, {written}" if written.startswith("D") else written
            reasons += [f"{name}: {found.reason}"] if found.reason else []
        formula = _WRITTEN.get(spec.name, _ANY)[1]
        rows.append(
            Row([div.label, formula, *cells, _find_least(div, shift)], divergence_line(spec))
        )
    columns: dict[str, Kind] = {"Divergence": "name", "Formula": "text", "Of ν from π": "value"}
    columns |= {"Of π from ν": "number", "Least, given the means": "number"}
    notes = [*dict.fromkeys(reasons), " ".join(_name_the_proofs(view))]
    return ResultTable("Each divergence in both directions", columns, rows, notes, size="whole")


DIRECTIONS = Board(
    "directions",
    tables=[Chart("divergences", _tabulate, OF_BOUNDS)],
    caption=lambda view: write_caption(view, is_shown=False),
    size=lambda view: 0,
    is_slow=True,
)
