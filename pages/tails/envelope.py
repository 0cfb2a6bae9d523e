"""The largest chance of a loss above x that each divergence allows, on log–log axes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.paper import Ranked
from fdiv_core.risk import THRESHOLD, outlier_alerts
from pages.charts.case import CHI2, USUAL_FOUR
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, Frames, Kind, ResultTable, Row
from pages.charts.parts import cursor, guide
from pages.charts.scales import DIGITS, Span, digits_apart, extra_digits, holding, number, rounded
from pages.charts.tail_curve import MODEL, tail_curve
from pages.charts.theme import DOTTED, MUTED, Line, divergence_line
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.settings import Setting, numeric
from pages.shell.summary import caption
from pages.shell.view import BUDGET, CLIP, DATA, DIVERGENCE, TRANSFORM, View, once_per_view
from pages.tails.budgets import READS, describe_way, is_matched, ranking

_FRAMES = 25

ABOVE: Setting[float | None] = numeric(
    THRESHOLD,
    None,
    "count the losses above",
    "shift",
    doc="The event is a loss above this. With none, it is a round number in the tail.",
    is_stale=lambda view, changed: not changed.isdisjoint((DATA, TRANSFORM)),
)


def choose_above(view: View) -> float:
    """Choose x: the user's, or else a round number in the middle of the chart."""
    if (chosen := view[ABOVE]) is not None:
        return chosen
    across = tail_curve(view.loss).across
    _, middle, high = across.spaced(3)
    room = high - middle
    return rounded(middle, min(room, middle) if across.scale == "log" else room / 2)


@once_per_view
def compared(view: View) -> list[Ranked]:
    """The usual four, and the chosen divergence unless it is one of them under another name."""
    usual = [divergence_line(spec) for spec in USUAL_FOUR]
    own = [] if divergence_line(view[DIVERGENCE]) in usual else [view[DIVERGENCE]]
    return ranking(view, [*USUAL_FOUR, *own])


def _verdict(rows: Sequence[Ranked]) -> str:
    if not all(row.best for row in rows):
        return ""
    finite = [row.div.label for row in rows if row.best and row.best.value < math.inf]
    if len(finite) in (0, len(rows)):
        return f". The worst mean is {'finite' if finite else '+∞'} for each divergence"
    return f". The worst mean is finite only for {', '.join(finite)}"


def _draw(view: View, rows: Sequence[Ranked]) -> Figure:
    rows = [row for row in rows if row.budget is not None]
    curve = tail_curve(view.loss)
    across, traces = curve.across, [curve.model("π, the model")]
    for row in rows:
        line, budget = divergence_line(row.spec), row.budget or 0.0
        traces.append(curve.worst(_uid(row), line, row.div, budget, row.div.label))
    if across.scale == "log":
        ends = np.array(across.span)
        name = "the line 1/x"
        traces.insert(
            0, guide("slope", Line(MUTED, 1.6, DOTTED.dash), ends, ends[0] / ends, label=name)
        )
    up = curve.up("chance of a loss above x")
    title = f"For each x, the highest chance that the budget allows{_verdict(rows)}"
    return Figure(title, across, up, traces, size="lead broad tall")


def _draw_envelope(view: View) -> Figure:
    figure = _draw(view, compared(view))
    if not view.keeps(ABOVE.name):
        return figure
    marked = replace(cursor(choose_above(view)), name="your x (upright)")
    return replace(figure, traces=[marked, *figure.traces], drags=ABOVE.name)


def _uid(row: Ranked) -> str:
    return f"envelope-{row.spec.name if row.spec in USUAL_FOUR else 'own'}"


def _notes(view: View) -> Iterator[str]:
    loss = view.loss
    if loss.bounded:
        yield f"No loss exceeds {number(loss.h_max)}, so every line drops to 0 there."
        return
    yield (
        "Losses above x add at least x times their chance to the mean. If that chance keeps "
        "falling more slowly than 1/x, this product grows without limit, and the mean is infinite, "
        "or +∞."
    )


def _tabulate(view: View) -> ResultTable:
    loss, rows = view.loss, compared(view)
    means = [row.best.value for row in rows if row.best]
    digits = max(digits_apart([loss.mean, *means]), DIGITS + extra_digits(loss))
    x = choose_above(view)
    chance = fd.survival(loss, x)
    columns: dict[str, Kind] = {"Divergence": "name", "Largest mean": "value"}
    columns[f"Chance of a loss above {number(x, 15)}"] = "number"
    lines = [Row(["The model π", number(loss.mean, digits), number(chance)], MODEL)]
    for row in rows:
        cells = [row.div.label, number(row.best.value, digits) if row.best else "?", "?"]
        if row.budget is not None:
            cells[-1] = number(fd.worst_probability(row.div, chance, row.budget))
        lines.append(Row(cells, divergence_line(row.spec), _uid(row), row.reason))
    notes = [*(row.reason for row in rows if not row.best), *_notes(view)]
    alerts = outlier_alerts(rows, loss, view.size)
    return ResultTable("The worst that each divergence allows", columns, lines, notes, alerts)


@cached
def _along(div: fd.Divergence, loss: fd.Loss, span: Span, factor: float) -> tuple[Array, Array]:
    """At each frame's budget: the envelope, and the largest mean, unless that cannot be found."""
    budgets, means = factor * np.geomspace(*span, _FRAMES), []
    with suppress(fd.ConvergenceError, fd.InputError):
        means = [best.value for best in optimize_each(div, loss.sketch(), budgets.tolist())]
    chances = fd.worst_probability(div, tail_curve(loss).chance, budgets[:, None])
    return np.maximum(chances, 1e-300), np.array(means)  # which a logarithmic axis can take


def _list_fallback(view: View) -> Controls:
    return Controls([BUDGET.slider(view[BUDGET], holding((1e-3, 10), view[BUDGET]))])


def _list_controls(view: View) -> Controls:
    across, x = tail_curve(view.loss).across, choose_above(view)
    span = min(across.span[0], x), max(across.span[1], x)
    above = ABOVE.slider(x, span, across.scale if span[0] > 0 else "linear", stream=True)
    return Controls([*_list_fallback(view).sliders, above])


def _preview(view: View) -> Frames:
    span = _list_fallback(view).sliders[0].span
    curves, means = {}, {}
    for row in compared(view):
        if row.budget is not None:
            factor = row.div.curvature if is_matched(view) else 1.0
            curves[_uid(row)], means[_uid(row)] = _along(row.div, view.loss, span, factor)
    means = {uid: values for uid, values in means.items() if values.size}
    return Frames(BUDGET.name, np.geomspace(*span, _FRAMES), curves, means)


def _write_caption(view: View) -> Caption:
    made = caption(view, "{way}", "one for each line")
    words = {**made.words, "way": describe_way(view)}
    return Caption(made.html, "Loss {loss}; budget ρ = {budget}. {way}", words)


def _draw_unclipped(view: View) -> Figure:
    """Draw the tails that χ² and the chosen divergence would allow if the loss had no clip."""
    view = view.update({CLIP: None})
    rows = ranking(view, list(dict.fromkeys([CHI2, view[DIVERGENCE]])))
    return replace(
        _draw(view, rows),
        title=f"The highest allowed chance of a loss above x, with no clip{_verdict(rows)}",
    )


ENVELOPE = Board(
    "envelope",
    [Chart("envelope", _draw_envelope, (*READS, ABOVE), _preview)],
    _list_controls,
    tables=[Chart("means", _tabulate, (*READS, ABOVE), _preview)],
    caption=_write_caption,
    below=lambda view: [offer_fit_as_remedy(view, "envelope-fit")],
    fallback=_list_fallback,
)
FOR_LESSONS = replace(
    ENVELOPE,
    charts=[Chart("unclipped", _draw_unclipped, READS)],
    tables=[],
    controls=_list_fallback,
)
