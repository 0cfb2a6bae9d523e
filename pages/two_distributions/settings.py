"""The settings of Two distributions, and its examples."""

import re
import reprlib
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import fdiv_core as fd
from fdiv_core.common import Parameter, Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import parse_loss
from pages.charts.case import KL
from pages.shell import view as shared
from pages.shell.settings import Changes, Setting, numeric, switch
from pages.shell.several import COMPARED
from pages.shell.view import TRANSFORM, check_divergence

_SPELT = "as a loss on the [command line](interface.md#fdiv)"
MODEL: Setting[Spec[fd.Loss]] = Setting(
    "model",
    parse_loss("student_t:df=5"),
    partial(parse_loss, name="model"),
    "The model π",
    "The distribution π that you have assumed for the outcome x.",
    _SPELT,
)
TRUTH: Setting[Spec[fd.Loss]] = Setting(
    "truth",
    parse_loss("student_t:df=5,loc=1,scale=1.2"),
    partial(parse_loss, name="truth"),
    "The truth ν",
    "The distribution ν that the outcome x really has.",
    _SPELT,
)
CLIP = replace(shared.CLIP, implies=lambda view, level: {})  # its own, since its loss is another
USUAL_CLIP = 4.0
LOG_DENSITY = switch(
    "log_density", "Logarithmic density", "Draws the densities so that their tails can be seen."
)


def _parse_parameter(text: str) -> str:
    if not re.fullmatch(r"(truth|model)\.[a-z]{1,9}\d?", text):
        raise fd.InputError(f"along must be a slider such as truth.loc, got {reprlib.repr(text)}")
    return text


ALONG = Setting(
    "along",
    "truth.loc",
    _parse_parameter,
    doc="The parameter that was moved last, along which the lower charts are drawn.",
    values="`truth` or `model`, a dot, and a parameter's name",
)
GAP = numeric(
    Parameter("gap", "g", "The distance between the two bumps that are fitted", 0, 30, closed=True),
    6.0,
    "gap between the bumps",
    "shift",
)


def _make_range_axis(name: str, label: str, default: DivergenceSpec) -> Setting[DivergenceSpec]:
    doc = f"The divergence that is drawn {label.lower()} in the joint range."
    return Setting(name, default, check_divergence, label, doc, shared.DIVERGENCE.values)


ACROSS = _make_range_axis("range_x", "Across", Spec.of(DIVERGENCES["tv"]))
UP = _make_range_axis("range_y", "Upwards", KL)

PAIR: tuple[Setting[Any], ...] = (MODEL, TRUTH)
WITH_LOSS: tuple[Setting[Any], ...] = (*PAIR, TRANSFORM, CLIP)
OF_BOUNDS: tuple[Setting[Any], ...] = (*WITH_LOSS, COMPARED)


class Example(NamedTuple):
    """A pair of distributions that makes one `point`."""

    title: str
    point: str
    model: str
    truth: str
    clip: float | None
    along: str
    is_logarithmic: bool = False

    @property
    def case(self) -> Changes:
        """The settings by which it is known."""
        pair = {MODEL: parse_loss(self.model), TRUTH: parse_loss(self.truth)}
        return {**pair, TRANSFORM: None, CLIP: self.clip}


EXAMPLES = {
    "shift": Example(
        "A shift",
        "Under a shift of a normal distribution, KL grows as the square of the shift, but χ² grows "
        "exponentially. Drag ν further, and compare the two.",
        "normal",
        "normal:loc=1",
        USUAL_CLIP,
        "truth.loc",
    ),
    "wider": Example(
        "A wider ν",
        "Once ν is √2 ≈ 1.414 times as wide as π, χ² is +∞, although the two still look alike. "
        "Make ν a little narrower, and χ² is finite again.",
        "normal",
        "normal:scale=1.5",
        USUAL_CLIP,
        "truth.scale",
    ),
    "heavier": Example(
        "A heavier tail",
        "The bulks nearly agree, but ν has a far heavier tail. χ² is +∞, and KL is too once df is "
        "2 or less. Reverse KL hardly notices.",
        "normal",
        "student_t:df=3",
        USUAL_CLIP,
        "truth.df",
        is_logarithmic=True,
    ),
    "overlap": Example(
        "A partial overlap",
        "Each has mass where the other has none. That makes χ², KL and reverse KL infinite, but "
        "Hellinger and total variation stay finite.",
        "uniform:scale=4",
        "uniform:loc=-1,scale=4",
        None,
        "truth.loc",
    ),
    "bump": Example(
        "A rare distant bump",
        "One outcome in a hundred comes from a bump far out. χ² charges a fortune for it, and the "
        "others very little.",
        "normal",
        "0.99*normal+0.01*normal:loc=4.5,scale=0.5",
        6.0,
        "truth.loc2",
        is_logarithmic=True,
    ),
    "exact": Example(
        "An exact bound",
        "The ratio of these two densities is a straight line in x. That makes ν the worst case of "
        "χ², so its bound is exactly the true mean.",
        "pareto:alpha=4",
        "pareto:alpha=3",
        None,
        "truth.alpha",
    ),
}
