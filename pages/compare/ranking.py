"""Several divergences on one loss: at one budget, or at the budgets that one ν uses up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, check_time
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from fdiv_core.paper import MATCHES, Ranked, as_printed, split
from pages.charts.densities import Grid, grid_for
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.measures import Drawn, overlaid
from pages.charts.panel import Controls, Live, Panel, Row, Slider
from pages.charts.parts import bound_axis, cursor, follower, log_axis, mean_line, top_line
from pages.charts.ranking import outlier_alerts, ranked, ranking_table
from pages.charts.scales import Warp, extra_digits, holding, number
from pages.charts.theme import GREY, TRUTH, Marker, divergence_line
from pages.compare.settings import BOOST, PRINTED, TAIL
from pages.shell.blocks import Block, Group, Text
from pages.shell.remedies import offer_clip
from pages.shell.several import COMPARED
from pages.shell.view import BUDGET, MATCH, View

Ratio = Callable[[Array], Array]  # dν/dπ

_POINTS = 41


def _budgeting(view: View) -> tuple[Callable[[float, fd.Divergence], float], Slider]:
    """A divergence's budget at each value of the main slider, and that slider."""
    if view[MATCH] == "nu":
        boost = BOOST.slider(view[BOOST], holding((1, 100), view[BOOST]))
        return split(view.loss, view[TAIL]).divergence, boost
    return MATCHES[view[MATCH]], BUDGET.slider(view[BUDGET], holding((1e-3, 10), view[BUDGET]))


def ranking(view: View) -> list[Ranked]:
    """The chosen divergences, the tightest first."""
    budget_of, slider = _budgeting(view)
    return ranked(view[COMPARED], view.loss, partial(budget_of, slider.value))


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


def _along_slider(view: View, rows: Sequence[Ranked]) -> dict[str, Figure]:
    """Each optimum against the main slider. With many curves, the table is their legend."""
    loss, (budget_of, slider) = view.loss, _budgeting(view)
    x, found = np.geomspace(*slider.span, _POINTS), []
    for place, row in enumerate(rows):
        if row.best and row.is_finite:
            y = _optima(row.div, loss, tuple(budget_of(at, row.div) for at in x.tolist()))
            found += [(place, row, y, row.best.value)] if np.isfinite(y[1:]).any() else []
    if not found:
        return {}
    is_nu = view[MATCH] == "nu"
    listed = len(found) + is_nu < 4
    curves = [
        (
            Trace(
                f"div{k}", row.div.label, divergence_line(row.spec), x[: y.size], y, listed=listed
            ),
            now,
        )
        for k, row, y, now in found
    ]
    name = "budgets"
    label = "budget ρ"
    title = "One budget buys very different bounds"
    if view[MATCH] == "curvature":
        title = "Matched, they agree on small budgets"
    if is_nu:
        name = "boosts"
        label = "factor k on the tail"
        title = "The true mean lies below them all"
        mean = split(loss, view[TAIL]).mean_under
        curves.append(
            (Trace("truth", "true E<sub>ν</sub> h", TRUTH, x, mean(x)), mean(slider.value))
        )
    up = bound_axis("bound", loss.centre, np.concatenate([one.y for one, _ in curves]), loss.spread)
    at = max(slider.value, float(x[0]) / 1.15)
    traces = [cursor(at), *mean_line(loss), *top_line(loss, up), *(one for one, _ in curves)]
    traces += [follower(one, at, now) for one, now in curves]
    across = log_axis(label, x, slider.symbol)
    return {name: Figure(title, across, up, traces, size="lead tall", drags=slider.name)}


def _ratios(grid: Grid, drawn: Sequence[tuple[Drawn, Ratio]]) -> Figure:
    h = atoms = grid.pi.atoms
    if grid.h.size:
        first, last = grid.warp.position(grid.h[[0, -1]])
        h = grid.warp.value(np.linspace(first, last, 300))
    h = np.unique(np.r_[h[h < grid.loss.h_max], atoms])
    traces = [Trace("one", "π itself", GREY, ..., 1.0)]
    tallest = 2.0
    unit = Warp(0.0, 1.0)
    for (uid, name, line, _), ratio in drawn:
        values = ratio(h)
        dots = None if grid.h.size else Marker(line.color, 7, line=None)
        tallest = max(tallest, float(values[np.isfinite(values)].max(initial=0)))
        traces.append(Trace(uid, name, line, h, values, marker=dots, listed=uid == "nu"))
    top = float(unit.position(min(tallest, 1e4)))
    up = Axis("dν*/dπ", (-0.03 * top, 1.05 * top), unit, "dν/dπ")
    return Figure("A flat f stakes more on the largest losses", grid.axis, up, traces, size="trail")


def _worst_cases(view: View, rows: Sequence[Ranked]) -> dict[str, Figure]:
    solved = [(k, row, row.best) for k, row in enumerate(rows) if row.best and row.is_finite]
    if not solved:
        return {}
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
    title = "Each divergence has its own worst case ν*"
    measures = overlaid(title, grid, [one for one, _ in drawn], "trail")
    return {"measures": measures, "ratios": _ratios(grid, drawn)}


def ranking_section(view: View) -> Iterator[Block]:
    """The table, the optima against the slider, and the worst cases."""
    loss, rows, sliders = view.loss, ranking(view), [_budgeting(view)[1]]
    if not rows:
        yield Text("Choose one or more divergences in the sidebar.", "info")
    elif not loss.bounded and not all(row.is_finite for row in rows):
        why = Text("On a bounded loss, every divergence takes part.", "caption")
        yield Group("row", [offer_clip(view, "ranking-clip"), why])
    if view[MATCH] == "nu":
        parts, boost, share = split(loss, view[TAIL]), view[BOOST], view[TAIL]
        before, after = (number(100 * parts.masses(k)[1], 3) for k in (1.0, boost))
        event = f"h {'≥' if parts.includes_level else '>'} {number(parts.level, 4)}"
        truth = number(parts.mean_under(boost), 7 + extra_digits(loss))
        first = [Row(["True mean under ν", "", truth, *[""] * 4], TRUTH, "truth")]
        title = f"ν gives {event} a chance of {after}%, and π {before}%"
        table = ranking_table(title, rows, loss, "D(ν, π)", first=first)
        sliders.insert(0, TAIL.slider(share, (min(share, 1e-3), max(share, 0.5)), stream=True))
    else:
        misprints = [
            f"As printed, the {row.div.label} row gives {number(value)}."
            for row in (rows if view[PRINTED] else ())
            if row.budget is not None
            and (value := as_printed(row.div, loss, row.budget)) is not None
        ]
        own_budget = "" if view[MATCH] == "raw" else "ρ f″(1)"
        alerts = outlier_alerts(rows, loss, view.size)
        table = ranking_table(
            "Tightest first", rows, loss, own_budget, notes=misprints, alerts=alerts
        )
    figures = _along_slider(view, rows) | _worst_cases(view, rows)
    yield Panel(Controls(sliders), figures, {"ranking": table}, live=Live("cursor"))
