"""Each bound beside the true mean, when its budget is its own divergence."""

import math
import textwrap
from dataclasses import replace

import numpy as np

from fdiv_core.common import Array, exact_text
from fdiv_core.paper import Ranked
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.parts import MODEL_MEAN, bar_rows, dot, guide
from pages.charts.scales import digits_apart, number, padded
from pages.charts.theme import DASHED, INFINITE, TRUTH, VEIL, Line, Marker, divergence_line
from pages.shell.links import spell_settings
from pages.shell.migration import VERSION
from pages.shell.view import BUDGET, TRANSFORM, View, once_per_view
from pages.two_distributions.scene import bound_fairly, get_shift, list_drawn, measure
from pages.two_distributions.settings import CLIP, MODEL

_LETTERS = 44  # in a line of a reason
_POINTS = 30  # along a bar, each of which takes a click


@once_per_view
def list_bounds(view: View) -> list[Ranked]:
    """List the bounds that are drawn."""
    return bound_fairly(list_drawn(view), get_shift(view))


def explain_bound(view: View, row: Ranked) -> str:
    """Say why a bound is missing, infinite or trivial, if it is."""
    shift = get_shift(view)
    loss = shift.loss_under_pi
    if not row.best:
        return row.reason if shift.is_beyond_bounds else "It could not be found."
    if row.budget == math.inf:
        rest = "so only the largest loss is a bound" if loss.bounded else "and so is the bound"
        if (size := measure(row.spec, shift.nu, shift.pi).text) != "+∞":
            return f"The divergence is {size}, which is too large to work with."
        return f"The divergence is +∞, {rest}."
    if row.best.value == math.inf:
        return f"It needs {row.div.need.phrase}. Clip the loss."
    is_exact = math.isclose(row.best.value, shift.loss_under_nu.mean, abs_tol=1e-8 * loss.spread)
    return "Exact: ν is its worst case." if is_exact and row.budget else ""


def _link(view: View, row: Ranked) -> dict[str, str] | None:
    """Spell the link that opens a bound in Explore, at its optimum."""
    if row.budget is None or not row.budget <= 1e300:
        return None
    case = {
        "divergence": str(row.spec),
        "loss": str(view[MODEL]),
        BUDGET.name: exact_text(row.budget),
    }
    return {"page": "", **VERSION, **case, **spell_settings(view, (TRANSFORM, CLIP)), "follow": "1"}


def _draw_bar(view: View, row: Ranked, height: int, x: Array) -> list[Trace]:
    assert row.best
    value, link, name = row.best.value, _link(view, row), row.div.label
    line = Line(divergence_line(row.spec).color if value < math.inf else INFINITE, 16)
    looks = {"hoverinfo": "text", "text": f"{name}: {number(value, 7)}", "opacity": 1.0}
    if not link:
        looks |= {"text": f"{looks['text']}<br>Explore needs a finite budget", "opacity": 0.4}
    bar = guide(f"bar{-height}", line, x, height, pick=link, plotly=looks)
    end = replace(
        dot(f"bound{-height}", Marker(line.color, 1, line=None), value, height, name), pick=link
    )
    return [bar, end] if value < math.inf else [bar]


def draw_bounds(view: View) -> Figure | None:
    """Draw a bar from the mean under π to each bound, and a line at the true mean."""
    if not (rows := list_bounds(view)):
        return None
    shift = get_shift(view)
    start, truth = shift.loss_under_pi.centre, shift.loss_under_nu.mean
    values = [row.best.value if row.best else math.nan for row in rows]
    digits = min(digits_apart([truth, *(x for x in values if not math.isnan(x))]), 6)
    spread = shift.loss_under_pi.spread
    low, high = padded(np.array([start, start + 1e-3 * spread, truth, *values]), 0.08)
    high += 0.25 * (high - low) * (math.inf in values)
    traces, names = [], []
    for k, (row, value) in enumerate(zip(rows, values, strict=True)):
        text = "no bound" if math.isnan(value) else f"bound = {number(value, digits)}"
        why = "<br>".join(textwrap.wrap(explain_bound(view, row), _LETTERS))
        names.append((f"<b>{row.div.label}: {text}</b>", why))
        if value > -math.inf:
            traces += _draw_bar(view, row, -k, np.linspace(start, min(value, high), _POINTS))
    clear = start + 0.01 * (high - low)  # of the line at the model's mean, if that leaves room
    left = clear if start - low < 0.1 * (high - low) else low
    up, labels = bar_rows([name for name, _ in names], left, 0.11)
    reasons = bar_rows([why for _, why in names], left, -0.11)[1]
    labels = [replace(label, background=VEIL) for label in labels]
    labels += [Label(x.text, x.x, x.height) for x in reasons if x.text]
    if math.isfinite(shift.loss_under_pi.mean):
        traces.insert(0, Trace("model", MODEL_MEAN, DASHED, start, ..., columns=["mean"]))
    if math.isfinite(truth):
        traces.append(Trace("truth", "true mean", TRUTH.wide(2), truth, ..., columns=["mean"]))
    rest = ". Each bound is the largest mean that its divergence allows. Lower is tighter"
    if shift.is_beyond_bounds:
        rest = ", but no bound applies"
    title = f"The true mean loss is {number(truth, digits)}{rest}"
    which = "a bar" if all(_link(view, row) for row in rows) else "a solid bar"
    across = Axis("mean loss", (low, high), hint=f"click {which} to explore it")
    return Figure(title, across, up, traces, labels, size="many" * (len(rows) > 5), margin={"l": 6})
