"""Several divergences on one loss: at one budget, or at the budgets that one ν uses up."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, check_time
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.paper import Ranked, as_printed, split
from fdiv_core.risk import outlier_alerts
from pages.charts.against import Curve, draw_bounds, make_truth
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, Frames, ResultTable, Row
from pages.charts.parts import log_axis, mean_line
from pages.charts.ranking import ranking_table
from pages.charts.scales import DIGITS, extra_digits, number
from pages.charts.theme import TRUTH, divergence_line
from pages.compare.budgets import (
    budget_rule,
    link_to_explore,
    main_slider,
    name_case,
    rank,
    tail_slider,
    write_budget,
)
from pages.compare.settings import BOOST, DETAIL, PRINTED, RANKED, TAIL
from pages.compare.shared_plane import build_shared_plane
from pages.exports import code
from pages.shell.blocks import Block, Group, Text
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.remedies import offer_clip
from pages.shell.several import COMPARED
from pages.shell.view import MATCH, View

_POINTS = 41
_WITHIN = (
    "The divergence of the true distribution from it must not exceed the budget <i>ρ</i> = "
    "<b>{budget}</b>"
)
_WAYS = {
    "raw": f"{_WITHIN}. Every divergence gets that same number, although they have different "
    "units.",
    "curvature": f"{_WITHIN} times that divergence's curvature. This factor makes up for their "
    "different units, so that they agree at small budgets.",
    "nu": "The true distribution <i>ν</i> gives its largest values <b>{boost}</b> times the "
    "weight of the others. Each divergence gets its own distance from <i>π</i> to <i>ν</i> as its "
    "budget.",
}
_TIGHTEST = (
    "The tightest bound is the lowest. It is lower because its divergence allows fewer "
    "distributions with large losses, so it also guards against fewer errors of your model. An "
    "arrow opens its row in Explore."
)


@cached
def _optima(div: fd.Divergence, loss: fd.Loss, budgets: tuple[float, ...]) -> Array:
    """It stops short at the first budget that has no answer."""
    with suppress(fd.InputError, fd.ConvergenceError):
        return np.array([best.value for best in optimize_each(div, loss.sketch(), budgets)])
    check_time()
    values = []
    with suppress(fd.InputError, fd.ConvergenceError):
        for budget in budgets:
            values.append(fd.optimize(div, loss.sketch(), budget).value)
    return np.array(values)


def _draw_along_slider(is_nu: bool, view: View) -> Figure | None:
    """Draw each optimum against the main slider, which is w if `is_nu`, and otherwise ρ."""
    if is_nu != (view[MATCH] == "nu"):
        return None
    loss, rule, slider = view.loss, budget_rule(view), main_slider(view)
    x, found = np.geomspace(*slider.span, _POINTS), []
    for place, row in enumerate(rank(view)):
        if row.best and row.is_finite:
            y = _optima(row.div, loss, tuple(rule(at, row.div) for at in x.tolist()))
            found += [(place, row, y, row.best.value)] if np.isfinite(y[1:]).any() else []
    if not found:
        return None
    curves = [
        Curve(f"div{k}", row.div.label, divergence_line(row.spec), x[: y.size], y, now)
        for k, row, y, now in found
    ]
    label = "budget ρ"
    title = "The same budget gives very different bounds"
    if view[MATCH] == "curvature":
        title = "The bounds agree at a small budget, and part as it grows"
    if len(curves) == 1:
        title = "The bound against the budget"
    if is_nu:
        label = f"weight {slider.symbol} on the tail"
        title = "The true mean lies below every bound"
        mean = split(loss, view[TAIL]).mean_under
        curves.append(make_truth(x, mean(x), mean(slider.value)))
    across, at = log_axis(label, x, slider.symbol), max(slider.value, float(x[0]) / 1.15)
    looks = {"size": "lead tall even", "drags": slider.name}
    return draw_bounds(title, across, curves, at, loss, mean_line(loss), **looks)


def _preview_slider(view: View) -> Frames:
    return Frames(main_slider(view).name)


def _write_caption(view: View) -> Caption:
    model = "Your model <i>π</i> for the loss <i>h</i> is <b>{loss}</b>."
    return name_case(view, f"{model} {_WAYS[view[MATCH]]}", has_slider=True)


def _tabulate_one_nu(view: View, rows: Sequence[Ranked]) -> ResultTable:
    loss, boost, has_points = view.loss, view[BOOST], view[DETAIL] == "full"
    parts = split(loss, view[TAIL])
    before, after = (number(100 * parts.masses(k)[1], 3) for k in (1.0, boost))
    event = f"h {'≥' if parts.includes_level else '>'} {number(parts.level, 4)}"
    truth = number(parts.mean_under(boost), DIGITS + extra_digits(loss))
    blanks = 2 * has_points + (not loss.bounded)
    first = [Row(["True mean under ν", "", truth, *[""] * blanks], TRUTH, "truth")]
    title = f"ν gives {event} a chance of {after}%, and π {before}%"
    link = partial(link_to_explore, view, point=None)
    return ranking_table(title, rows, loss, "Its budget", points=has_points, first=first, link=link)


def _tabulate(view: View) -> ResultTable:
    rows, loss, has_points = rank(view), view.loss, view[DETAIL] == "full"
    if view[MATCH] == "nu":
        return _tabulate_one_nu(view, rows)
    notes = [
        f"As printed, the {row.div.label} row gives {number(value)}."
        for row in (rows if view[PRINTED] else ())
        if row.budget is not None and (value := as_printed(row.div, loss, row.budget)) is not None
    ]
    return ranking_table(
        "The best bound of each, tightest first",
        rows,
        loss,
        "" if view[MATCH] == "raw" else "Its budget",
        points=has_points,
        notes=[*notes, _TIGHTEST],
        alerts=outlier_alerts(rows, loss, view.size),
        link=partial(link_to_explore, view, point=None),
    )


def ranking_code(view: View) -> Iterator[str]:
    """Python that prints the table, and each bound at the point that the planes share."""
    yield "print('mean under pi', loss.mean)"
    yield from code.ranking(rows := rank(view), partial(write_budget, view))
    if shared := build_shared_plane(view):
        for _, row, matched, _, _ in shared.members:
            point = ", ".join(map(code.literal, matched.own_point(*shared.point)))
            case = f"{code.divergence(row.spec)}, loss, {write_budget(view, row.div)}"
            yield f"print({row.div.label!a}, 'at the point', fd.bound({case}, {point}))"
    for row in rows if view[PRINTED] and view[MATCH] != "nu" else ():
        if row.budget is not None and row.spec.name in ("lin", "js"):
            yield code.as_printed(row.spec, row.div, row.budget)


def nu_code(view: View) -> Iterator[str]:
    """Python that prints the true mean under the user's ν, and each divergence of that ν."""
    if view[MATCH] != "nu":
        return
    parts = split(view.loss, view[TAIL])
    yield f"share, boost = {code.literal(parts.share)}, {code.literal(view[BOOST])}"
    yield "raised = share * boost / (1 + share * (boost - 1))"
    level = f"fd.value_at_risk(loss, {code.literal(1 - view[TAIL])})"
    yield f"print('the tail starts at', {level}, f'pi {{share:.6%}}, nu {{raised:.6%}}')"
    if parts.share < 1 and math.isfinite(parts.mean):
        yield "rise = fd.conditional_value_at_risk(loss, 1 - share) - loss.mean"
        yield "print('true mean under nu', loss.mean + rise * (raised - share) / (1 - share))"
    yield f"for other in {code.literal([str(x) for x in view[COMPARED]])}:"
    yield "    print(other, fd.divergence(other).between([raised, 1 - raised], [share, 1 - share]))"


def _advise(view: View) -> Iterator[Block]:
    if not rank(view):
        yield Text("Choose one or more divergences in the sidebar.", "info")
    elif not view.loss.bounded and not all(row.is_finite for row in rank(view)):
        why = Text("On a bounded loss, every divergence takes part.", "caption")
        yield Group("row", [offer_clip(view, "ranking-clip"), why])
    elif any(row.best and row.best.value == view.loss.h_max for row in rank(view)):
        yield offer_fit_as_remedy(view, "ranking-fit")


def _list_controls(view: View) -> Controls:
    shares = [tail_slider(view)] if view[MATCH] == "nu" else []
    return Controls([*shares, main_slider(view)])


RANKING = Board(
    "ranking",
    [
        Chart("budgets", partial(_draw_along_slider, False), RANKED, _preview_slider),
        Chart("boosts", partial(_draw_along_slider, True), RANKED, _preview_slider),
    ],
    _list_controls,
    tables=[Chart("ranking", _tabulate, (*RANKED, DETAIL, PRINTED), _preview_slider)],
    caption=_write_caption,
    above=_advise,
)
