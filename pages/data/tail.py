"""How heavy the tail behind a sample is, and what a fitted tail does to the bound."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.divergences import describe_tail
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import Excess
from fdiv_core.risk import Spliced
from pages.charts.case import CHI2, KL, build_spec, optimum, power
from pages.charts.figure import Figure
from pages.charts.panel import Controls, Kind, ResultTable, Row
from pages.charts.scales import DIGITS, extra_digits, number
from pages.charts.theme import divergence_line
from pages.data import figures
from pages.data.answers import READS, TOP, on_the_rows, on_the_sample, reminder, streams
from pages.shell.blocks import Block, Group, Text, offer, plain
from pages.shell.boards import Board, Chart
from pages.shell.remedies import usual_clip, usual_power
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, FIT_TAIL, View


def get_fitted_sample(view: View) -> fd.Loss:
    """Get the sample that a tail is fitted to. An excess has the tail of the outcome itself."""
    return view.outcome if isinstance(view.step, Excess) else on_the_rows(view).unclipped


def find_fit(view: View) -> Spliced | None:
    """Fit the tail, if the sample allows it."""
    with suppress(fd.InputError):  # `_explain_tail` says why
        return fd.fitted_tail(get_fitted_sample(view), view[TOP])
    return None


def with_the_fit(view: View) -> View:
    """Make the view whose loss has the fitted tail."""
    return view.update({FIT_TAIL: view[TOP]})


def list_fitted(view: View) -> list[DivergenceSpec]:
    """List the divergences to try on the fitted tail, with a power that is finite on it."""
    loss = with_the_fit(view).loss
    p = None if loss.bounded else usual_power(loss)
    return list(dict.fromkeys([view[DIVERGENCE], CHI2, KL, *([power(p)] if p else [])]))


def _tabulate_fit(view: View) -> ResultTable | None:
    if not (fit := find_fit(view)):
        return None
    sample, loss = on_the_rows(view).loss, with_the_fit(view).loss
    budget, digits, rows = view[BUDGET], DIGITS + extra_digits(sample), []
    notes = [
        f"The fitted tail replaces the {number(100 * fit.share)}% of values above "
        f"{number(fit.threshold, digits)}. It is the likeliest generalised Pareto distribution, "
        f"with the shape ξ = {number(fit.xi)} and the scale {number(fit.scale)}. Try other shares "
        "to see how far to trust it."
    ]
    for spec in list_fitted(view):
        div = build_spec(spec)
        try:
            fitted = number((best := optimum(div, loss, budget)).value, digits)
            notes += [] if best.nu else [f"{div.label} needs {div.need.phrase}."]
        except (fd.InputError, fd.ConvergenceError) as error:
            fitted, notes = "?", [*notes, str(error)]
        on_sample = number(optimum(div, sample, budget).value, digits)
        rows.append(Row([div.label, on_sample, fitted], divergence_line(spec)))
    if any(row.cells[-1] == "+∞" for row in rows):
        notes[1:] = [" ".join([*notes[1:], f"{describe_tail(loss)}."])]
    columns: dict[str, Kind] = {
        "Divergence": "name",
        "On the sample": "number",
        "With the fitted tail": "value",
    }
    return ResultTable(f"The largest mean within ρ = {number(budget)}", columns, rows, notes)


def _draw_hill(view: View) -> Figure | None:
    tail = risk.upper_tail(get_fitted_sample(view))
    return figures.hill(tail, find_fit(view), view[TOP]) if tail.index.size > 1 else None


def _explain_tail(view: View) -> Iterator[Block]:
    sample = get_fitted_sample(view)
    try:
        fd.fitted_tail(sample, view[TOP])
    except fd.InputError as error:
        yield plain(f"No fitted tail: {error}.", "info")
    if risk.upper_tail(sample).index.size < 2:
        why = "No Hill plot: it needs several distinct positive values above the median."
        yield Text(why, "info")


def _offer_fit(view: View) -> Iterator[Block]:
    """Offer the fitted tail as the loss, and a clip if that is what makes its bounds finite."""
    if not find_fit(view):
        return
    fitted, fit = with_the_fit(view), {FIT_TAIL: view[TOP]}
    buttons = (
        []
        if view[FIT_TAIL]
        else [offer(view, "Use the fitted tail as the loss", fit, "to-top-fit")]
    )
    if not fitted.loss.bounded:
        level = usual_clip(fitted.loss)
        label = f"Use it clipped at {number(level, 7)}, so that every bound is finite"
        buttons.append(offer(view, label, fit | {CLIP: level}, "to-top-clipped-fit"))
    yield Group("row", buttons)


def _list_tail_controls(view: View) -> Controls:
    share = view[TOP]
    span = (min(share, max(10 / view.size, 1e-5), 0.05), max(share, 0.5))
    return Controls([TOP.slider(share, span, stream=streams(view))])


TAIL = Board(
    "tail",
    [Chart("hill", _draw_hill, (*READS, TOP))],
    _list_tail_controls,
    tables=[Chart("fit", _tabulate_fit, (*READS, TOP))],
    caption=lambda view: replace(reminder(view), html=""),
    above=_explain_tail,
    below=_offer_fit,
    sees=on_the_sample,
)
