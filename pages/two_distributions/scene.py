"""The two distributions of a view, their losses, and each divergence between them."""

import math
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import check_time
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import Transform
from fdiv_core.pairs import Distance, Shift, find_distance
from fdiv_core.paper import Ranked
from fdiv_core.risk import make_loss
from pages.charts.case import build_spec, clipped
from pages.charts.panel import Caption
from pages.charts.ranking import ranked
from pages.charts.scales import Number, number
from pages.shell.several import COMPARED
from pages.shell.view import View, once_per_view
from pages.two_distributions.settings import CLIP, MODEL, TRUTH

MOST_DRAWN = 8  # divergences in a chart; the table has them all


def make_shift(truth: Any, model: Any, step: Transform | None, clip: float | None) -> Shift:
    """Make the two distributions that these specs name, and the loss under each."""
    pair = build_spec(truth), build_spec(model)
    try:
        losses = [make_loss(outcome, step, None) for outcome in pair]
    except fd.InputError as error:
        raise fd.ConvergenceError(f"{error}.") from None
    return Shift(*pair, *(loss if clip is None else clipped(loss, clip) for loss in losses))


@once_per_view
def get_shift(view: View) -> Shift:
    """Get the view's two distributions, and the loss under each."""
    return make_shift(view[TRUTH], view[MODEL], view.step, view[CLIP])


def list_drawn(view: View) -> tuple[DivergenceSpec, ...]:
    """List the divergences that the charts have room for."""
    return view[COMPARED][:MOST_DRAWN]


class Measured(NamedTuple):
    """A divergence's value as it is written, and why it is no finite number if it is not."""

    text: str
    reason: str
    distance: Distance | None = None  # None if it could not be found

    @property
    def equals(self) -> str:
        """What follows the divergence's name, such as "= 0.5"."""
        return f"= {self.text}" if isinstance(self.text, Number) else f"is {self.text}"


def measure(spec: DivergenceSpec, nu: fd.Loss, pi: fd.Loss, swapped: bool = False) -> Measured:
    """Measure D_f(ν, π), or if they are `swapped`, D_f(π, ν)."""
    try:
        found = find_distance(build_spec(spec), *((pi, nu) if swapped else (nu, pi)))
    except (fd.InputError, fd.ConvergenceError) as error:
        check_time()
        return Measured("not known", str(error))
    overflows = found.value == math.inf and not found.sources
    return Measured(
        "over 1e308" if overflows else number(found.value), found.explain(swapped), found
    )


def name_value(name: str, text: str) -> str:
    """Write "name = value". In a table, its CSV has the number alone."""
    if not isinstance(text, Number):
        return f"{name} is {text}"
    named = Number(f"{name} = {text}")
    named.value = text.value
    return named


def bound_fairly(specs: tuple[DivergenceSpec, ...], shift: Shift) -> list[Ranked]:
    """Find each divergence's bound when its budget is its own distance, in the given order."""
    rows = ranked(specs, shift.loss_under_pi, shift.find_budget)
    return sorted(rows, key=lambda row: specs.index(row.spec))


def apply_loss(view: View, x: np.ndarray) -> np.ndarray:
    """Find the loss at some outcomes."""
    level = view[CLIP]
    return np.minimum(view.step.apply(x) if view.step else x, np.inf if level is None else level)


def write_loss(view: View) -> str:
    """Write the loss as a function of the outcome x, such as min(x, 4)."""
    formula, level = view.step.formula if view.step else "x", view[CLIP]
    return formula if level is None else f"min({formula}, {number(level, 7)})"


def _name_each(view: View) -> dict[str, str]:
    """Name the two distributions, with their parameters called as their sliders are."""
    labels = {"pi": build_spec(view[MODEL]).label, "nu": build_spec(view[TRUTH]).label}
    return {k: x.replace("loc=", "place ").replace("scale=", "width ") for k, x in labels.items()}


def write_caption(view: View, is_shown: bool = True) -> Caption:
    """Name the case. A board that repeats it shows it only in a saved image."""
    html = (
        "The model <i>π</i> is <b>{pi}</b>, and the truth <i>ν</i> is <b>{nu}</b>. "
        "An outcome <i>x</i> costs the loss <i>h</i> = <b>{loss}</b>."
    )
    brief = "Model π = {pi}; truth ν = {nu}; loss h = {loss}"
    return Caption(html if is_shown else "", brief, _name_each(view) | {"loss": write_loss(view)})


def name_pair(view: View) -> Caption:
    """Name the two distributions, for a lesson that has not yet come to a loss."""
    brief = "The model π is {pi}, and the truth ν is {nu}"
    return Caption(brief, brief, _name_each(view))
