"""Several divergences on one loss: at one budget, or at the budgets that one ν uses up."""

import math
from collections.abc import Callable, Iterator, Sequence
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
from pages.charts.densities import Grid, grid_for
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.measures import Drawn, overlaid
from pages.charts.panel import Caption, Controls, Frames, ResultTable, Row
from pages.charts.parts import log_axis, mean_line
from pages.charts.ranking import ranking_table
from pages.charts.scales import DIGITS, Warp, extra_digits, number
from pages.charts.theme import GREY, TRUTH, Marker, divergence_line
from pages.compare.budgets import budget_rule, main_slider, rank, tail_slider, write_budget
from pages.compare.planes import (
    MOST_PLANES,
    draw_along_lam,
    draw_small_plane,
    point_sliders,
    preview_planes,
)
from pages.compare.settings import BOOST, DETAIL, PRINTED, RANKED, SHARED_C, SHARED_LAM, TAIL
from pages.compare.shared_plane import build_shared_plane
from pages.exports import code
from pages.shell.blocks import Block, Group, Text
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.remedies import offer_clip
from pages.shell.several import COMPARED
from pages.shell.summary import caption
from pages.shell.view import BUDGET, MATCH, View, once_per_view

Ratio = Callable[[Array], Array]  # dν/dπ

_POINTS = 41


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
    """Draw each optimum against the main slider, if that is k for one ν, or else if it is ρ."""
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
    title = "The same budget ρ gives very different optima"
    if view[MATCH] == "curvature":
        title = "Matched by curvature, the optima come together as the budget shrinks"
    if is_nu:
        label = "factor k on the tail's odds"
        title = "The true mean lies below every bound"
        mean = split(loss, view[TAIL]).mean_under
        curves.append(make_truth(x, mean(x), mean(slider.value)))
    across, at = log_axis(label, x, slider.symbol), max(slider.value, float(x[0]) / 1.15)
    size = "trail" if build_shared_plane(view) else "lead tall"
    return draw_bounds(
        title, across, curves, at, loss, mean_line(loss), size=size, drags=slider.name
    )


def _preview_slider(view: View) -> Frames:
    return Frames(main_slider(view).name)


def _draw_ratios(view: View) -> Figure | None:
    if not (found := _find_worst_cases(view)):
        return None
    grid, drawn = found
    h = atoms = grid.pi.atoms
    if grid.h.size:
        first, last = grid.warp.position(grid.h[[0, -1]])
        h = grid.warp.value(np.linspace(first, last, 300))
    h = np.unique(np.r_[h[h < grid.loss.h_max], atoms])
    traces = [Trace("one", "π itself", GREY, ..., 1.0, label="π itself")]
    tallest = 2.0
    unit = Warp(0.0, 1.0)
    for (uid, name, line, _), ratio in drawn:
        values = ratio(h)
        dots = None if grid.h.size else Marker(line.color, 7, line=None)
        tallest = max(tallest, float(values[np.isfinite(values)].max(initial=0)))
        traces.append(Trace(uid, name, line, h, values, marker=dots, label=name))
    top = float(unit.position(min(tallest, 1e4)))
    up = Axis("ratio ν*/π", (-0.03 * top, 1.05 * top), unit, "dν/dπ")
    title = "How much more likely each worst case ν* makes each loss"
    return Figure(title, grid.axis, up, traces, size="trail")


@once_per_view
def _find_worst_cases(view: View) -> tuple[Grid, list[tuple[Drawn, Ratio]]] | None:
    solved = [(k, row, row.best) for k, row in enumerate(rank(view)) if row.best and row.is_finite]
    if not solved:
        return None
    grid = grid_for(view.loss, max(best.value for *_, best in solved))
    drawn: list[tuple[Drawn, Ratio]] = [
        (
            Drawn(f"div{k}", row.div.label, divergence_line(row.spec), grid.worst_case(best)),
            best.nu.density,
        )
        for k, row, best in solved
        if best.nu
    ]
    if view[MATCH] == "nu":
        parts = split(view.loss, view[TAIL])
        ratio = partial(parts.ratio, view[BOOST])
        mean = parts.mean_under(view[BOOST])
        drawn.append((Drawn("nu", "your ν", TRUTH, grid.reweighted(ratio, mean)), ratio))
    return grid, drawn


def _write_caption(view: View, has_sliders: bool = True) -> Caption:
    """Write the caption. It has room only for "each divergence", but a saved image names them."""
    names = ", ".join(row.div.label for row in rank(view))
    budget = "" if has_sliders else number(view[BUDGET])
    has_point = has_sliders and build_shared_plane(view)
    then = "Any scale <i>λ</i> and shift <i>c</i> bound its mean." if has_point else ""
    matched = ", matched by curvature" if view[MATCH] == "curvature" else ""
    made = caption(view, then, "each matched divergence" if matched else "each divergence", budget)
    if view[MATCH] == "nu":
        html = (
            "The loss <i>h</i> has the law <i>π</i> = <b>{loss}</b>. Your law <i>ν</i> "
            "multiplies the odds of its largest values by <b>{boost}</b>. Each budget <i>ρ</i> is "
            "that divergence's D(<i>ν</i>, <i>π</i>)."
        )
        words = {**made.words, "boost": number(view[BOOST])} if budget else made.words
        made = Caption(html, "{divergence}; loss {loss}; the tail's odds times {boost}", words)
    brief = made.brief.replace("{divergence}", "{names}")
    return Caption(made.html, brief, {**made.words, "names": names + matched})


def _draw_densities(view: View) -> Figure | None:
    if not (found := _find_worst_cases(view)):
        return None
    title = "Each divergence has its own worst case ν*"
    return overlaid(title, found[0], [one for one, _ in found[1]])


def _tabulate_one_nu(view: View, rows: Sequence[Ranked]) -> ResultTable:
    loss, boost, has_points = view.loss, view[BOOST], view[DETAIL] == "full"
    parts = split(loss, view[TAIL])
    before, after = (number(100 * parts.masses(k)[1], 3) for k in (1.0, boost))
    event = f"h {'≥' if parts.includes_level else '>'} {number(parts.level, 4)}"
    truth = number(parts.mean_under(boost), DIGITS + extra_digits(loss))
    first = [Row(["True mean under ν", "", truth, *[""] * (2 + 2 * has_points)], TRUTH, "truth")]
    title = f"ν gives {event} a chance of {after}%, and π {before}%"
    odds = "The odds of an event are its chance, divided by the chance that it does not happen."
    return ranking_table(title, rows, loss, "D(ν, π)", points=has_points, first=first, notes=[odds])


def _tabulate(view: View) -> ResultTable:
    rows, loss, has_points = rank(view), view.loss, view[DETAIL] == "full"
    if view[MATCH] == "nu":
        return _tabulate_one_nu(view, rows)
    notes = [
        f"As printed, the {row.div.label} row gives {number(value)}."
        for row in (rows if view[PRINTED] else ())
        if row.budget is not None and (value := as_printed(row.div, loss, row.budget)) is not None
    ]
    if build_shared_plane(view):
        which = f"first {MOST_PLANES}" if len(rows) > MOST_PLANES else "bounds"
        notes.append(
            f"The planes below show the {which} at every λ and c, with red for +∞. Each is "
            "rescaled so that one point serves them all. Click one to open it in Explore."
        )
    own_budget = "" if view[MATCH] == "raw" else "ρ f″(1)"
    alerts = outlier_alerts(rows, loss, view.size)
    title = "The optima, tightest first"
    return ranking_table(
        title, rows, loss, own_budget, points=has_points, notes=notes, alerts=alerts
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
    if view[MATCH] == "nu":
        return Controls([tail_slider(view), main_slider(view)])
    shared = build_shared_plane(view)
    return Controls([*(point_sliders(shared) if shared else []), main_slider(view)])


_AT_POINT = (*RANKED, SHARED_LAM, SHARED_C)
RANKING = Board(
    "ranking",
    [
        Chart("lambdas", draw_along_lam, _AT_POINT, preview_planes),
        *(
            Chart(f"plane-{k}", partial(draw_small_plane, k), _AT_POINT, preview_planes)
            for k in range(MOST_PLANES)
        ),
        Chart("budgets", partial(_draw_along_slider, False), RANKED, _preview_slider),
        Chart("boosts", partial(_draw_along_slider, True), RANKED, _preview_slider),
        Chart("ratios", _draw_ratios, RANKED),
    ],
    _list_controls,
    tables=[Chart("ranking", _tabulate, (*RANKED, DETAIL, PRINTED), _preview_slider)],
    caption=_write_caption,
    above=_advise,
)
DENSITIES = Board(
    "densities",
    [Chart("measures", _draw_densities, RANKED)],
    caption=partial(_write_caption, has_sliders=False),
)
