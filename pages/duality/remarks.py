"""Remark 6, on the price of the budget, and Remark 7, on continuing f to negative t."""

import math
from collections.abc import Iterator

import numpy as np

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.common import Array
from fdiv_core.losses import cached
from fdiv_core.optimum import optimize_each
from pages.charts.case import CHI2, Case
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.landscape import budget_span
from pages.charts.panel import Controls
from pages.charts.parts import follower, guide, log_axis
from pages.charts.scales import digits_apart, number, padded
from pages.charts.theme import (
    CLOSED,
    CLOSED_LINES,
    DOTTED,
    MUTED,
    PRICE,
    STAR,
    Line,
    divergence_line,
)
from pages.duality.young_fenchel import CURVE
from pages.shell.blocks import Block, Columns, Text, offer
from pages.shell.boards import Board, Chart
from pages.shell.point import budget_slider
from pages.shell.summary import caption
from pages.shell.view import CASE, DIVERGENCE, View

_costs = cached(paper.extension_costs)


@cached
def _optima_up_to(div: fd.Divergence, loss: fd.Loss, top: float) -> tuple[Array, list[fd.Optimum]]:
    budgets = top * np.linspace(0, 1, 50) ** 2
    return budgets, optimize_each(div, loss.sketch(), budgets.tolist())


def _cost_of(case: Case) -> float:
    return _costs(case.div, case.loss, (case.budget,)).item() if case.budget else 0.0


def _draw_envelope(view: View) -> Figure:
    """Draw the line in ρ that each λ gives, and the optimum, which is their lower envelope."""
    case, line = view.case, divergence_line(view[DIVERGENCE])
    # A round number beyond the budget, which seldom changes as that is dragged.
    top = 5 * 10.0 ** math.ceil(math.log10(max(case.budget, 1e-300) / 4)) if case.budget else 0.5
    budgets, optima = _optima_up_to(case.div, case.loss, top)
    values, ends = np.array([one.value for one in optima]), np.array([0, top])

    def tangent(uid: str, look: Line, budget: float, one: fd.Optimum, name: str) -> list[Trace]:
        if not one.lam:
            return []
        return [guide(uid, look, ends, one.value + (ends - budget) / one.lam, label=name)]

    traces: list[Trace] = []
    for k in range(6, budgets.size, 14):
        traces += tangent(f"line{k}", Line(MUTED, 0.8), budgets[k], optima[k], "")
    traces.append(Trace("optima", "optimum", line, budgets, values, label="optimum"))
    traces += tangent("tangent", Line(PRICE), case.budget, case.best, "line of λ*")
    traces.append(Trace("best", "at your budget", None, case.budget, case.best.value, marker=STAR))
    axes = Axis("budget ρ", (0, top), symbol="ρ"), Axis("bound", padded(values, 0.15))
    return Figure("The optimum lies under the line of every λ", *axes, traces, size="narrow")


def _draw_extension(view: View) -> Figure | None:
    if view.div.curvature_at_zero is None:
        return None
    div, start = view.div, view.div.slope_at_zero
    s = np.unique(np.r_[np.linspace(2 * start - div.unit_slope, div.unit_slope, 120), start])
    plain, extended = div.conjugate(s), paper.Extended(div).conjugate(s)
    traces = [
        Trace("plain", "f*", CURVE, s, plain, label="f*"),
        Trace("extended", "extended", CLOSED_LINES[0], s[::-1], extended[::-1], label="extended"),
    ]
    axes = (
        Axis("slope s", (s[0], s[-1]), symbol="s"),
        Axis("conjugate", padded(np.r_[plain, extended])),
    )
    title = "Extending f lifts the flat part of f*"
    return Figure(
        title,
        *axes,
        [guide("start", DOTTED, start, ..., "least slope of f"), *traces],
        size="narrow",
    )


def _draw_cost(view: View) -> Figure | None:
    case = view.case
    if case.div.curvature_at_zero is None:
        return None
    budgets = np.geomspace(*budget_span(case.div, case.budget), 33)
    costs = _costs(case.div, case.loss.sketch(), tuple(budgets.tolist()))
    if not np.isfinite(costs).all():
        return None
    top = 1.1 * float(costs.max()) or 1.0
    curve = Trace("cost", "cost", Line(CLOSED), budgets, costs, listed=False)
    traces = [curve, follower(curve, max(case.budget, budgets[0]), _cost_of(case))]
    up = Axis("extended optimum − optimum", (-0.05 * top, top), symbol="cost")
    title = "The cost of extending f, by budget"
    across = log_axis("budget ρ", budgets, "ρ")
    return Figure(title, across, up, traces, size="narrow", drags="budget")


def _explain(view: View) -> Iterator[Block]:
    case = view.case
    if not case.has_finite_points:
        yield Text("These charts need a finite bound. Clip the loss, or change the divergence.")
        return
    price = "infinite" if case.best.lam == 0 else number(1 / case.best.lam)
    sixth = Text(
        r"At a fixed scale λ, the bound is a straight line in the budget, with slope 1/λ. The "
        r"optimum follows the lowest of these lines. At the best scale λ\*, the slope is the price "
        f"of a little more budget: here **{price}** for each unit."
    )
    seventh: Block = [
        Text(
            "Some f can be extended to negative ratios by a parabola. This one cannot, "
            "because it has no finite slope and positive, finite curvature at t = 0."
        ),
        offer(view, "See it with Pearson χ²", {DIVERGENCE: CHI2}),
    ]
    if case.div.curvature_at_zero is not None:
        cost = _cost_of(case)
        digits = digits_apart([case.best.value, extended := case.best.value + cost])
        seventh = Text(
            "Extending f to negative ratios makes f\\* smooth, but lets ν give negative weights. "
            "That costs nothing while the worst ν gives every loss some weight. Here the best "
            f"bound is then {number(extended, digits)}, which costs **{number(cost)}**."
        )
    yield Columns([sixth, seventh])


REMARKS = Board(
    "remarks",
    [
        Chart("envelope", _draw_envelope, CASE),
        Chart("extension", _draw_extension, CASE),
        Chart("cost", _draw_cost, CASE),
    ],
    lambda view: Controls([budget_slider(view.case, stream=True)]),
    caption=caption,
    above=_explain,
    applies=lambda view: view.case.has_finite_points,
)


def remarks_code(view: View) -> Iterator[str]:
    """Python that prints the numbers of this section."""
    case = view.case
    if not case.has_finite_points:
        return
    if case.best.lam:
        yield "print('price of the budget', 1 / best.lam)"
    if case.div.curvature_at_zero is not None:
        _cost_of(case)
        yield "extended = fd.extended_bound(div, loss, budget)"
        yield "print('best extended bound, and its cost', extended, extended - best.value)"
