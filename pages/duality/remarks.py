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
from pages.charts.panel import Controls, Panel
from pages.charts.parts import dot, follower, guide, log_axis
from pages.charts.scales import number, padded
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
from pages.shell.point import budget_slider
from pages.shell.view import DIVERGENCE, View

_costs = cached(paper.extension_costs)


@cached
def _optima_up_to(div: fd.Divergence, loss: fd.Loss, top: float) -> tuple[Array, list[fd.Optimum]]:
    budgets = top * np.linspace(0, 1, 50) ** 2
    return budgets, optimize_each(div, loss.sketch(), budgets.tolist())


def _envelope(case: Case, line: Line) -> Figure:
    """Each λ gives a line in ρ, and the optimum is their lower envelope."""
    # A round number beyond the budget, which seldom changes as that is dragged.
    top = 5 * 10.0 ** math.ceil(math.log10(max(case.budget, 1e-300) / 4)) if case.budget else 0.5
    budgets, optima = _optima_up_to(case.div, case.loss, top)
    values, ends = np.array([one.value for one in optima]), np.array([0, top])

    def tangent(uid: str, look: Line, budget: float, one: fd.Optimum, name: str) -> list[Trace]:
        return (
            [guide(uid, look, ends, one.value + (ends - budget) / one.lam, name)] if one.lam else []
        )

    traces: list[Trace] = []
    for k in range(3, budgets.size, 6):
        traces += tangent(
            f"line{k}", Line(MUTED, 0.8), budgets[k], optima[k], "" if traces else "other λ"
        )
    traces.append(Trace("optima", "optimum", line, budgets, values))
    traces += tangent("tangent", Line(PRICE), case.budget, case.best, "slope 1/λ*")
    traces.append(dot("best", STAR, case.budget, case.best.value, "optimum at your budget"))
    axes = Axis("budget ρ", (0, top), symbol="ρ"), Axis("bound", padded(values, 0.15))
    return Figure("The optimum is an envelope of lines", *axes, traces, size="narrow")


def _extension(div: fd.Divergence) -> Figure:
    start = div.slope_at_zero
    s = np.unique(np.r_[np.linspace(2 * start - div.unit_slope, div.unit_slope, 120), start])
    plain, extended = div.conjugate(s), paper.Extended(div).conjugate(s)
    traces = [
        Trace("plain", "f*", CURVE, s, plain),
        Trace("extended", "extended", CLOSED_LINES[0], s, extended),
    ]
    axes = Axis("s", (s[0], s[-1])), Axis("conjugate", padded(np.r_[plain, extended]))
    title = "The extension rises below f′(0)"
    return Figure(title, *axes, [guide("start", DOTTED, start, ...), *traces], size="narrow")


def _cost(case: Case, now: float) -> dict[str, Figure]:
    budgets = np.geomspace(*budget_span(case.div, case.budget), 33)
    costs = _costs(case.div, case.loss.sketch(), tuple(budgets.tolist()))
    if not np.isfinite(costs).all():
        return {}
    top = 1.1 * float(costs.max()) or 1.0
    curve = Trace("cost", "cost", Line(CLOSED), budgets, costs)
    traces = [curve, follower(curve, max(case.budget, budgets[0]), now)]
    up = Axis("extended optimum − optimum", (-0.05 * top, top), symbol="cost")
    title = "It is free until ν* touches 0"
    across = log_axis("budget ρ", budgets, "ρ")
    return {"cost": Figure(title, across, up, traces, size="narrow", drags="budget")}


def remarks_section(view: View) -> Iterator[Block]:
    """Each remark in a sentence, with its charts."""
    case = view.case
    if not case.has_finite_points:
        yield Text("These need a finite bound too.")
        return
    price = "infinite" if case.best.lam == 0 else number(1 / case.best.lam, 4)
    sixth = Text(
        r"With $\gamma = 1/\lambda$, each bound is a line $\Gamma(\gamma) + \gamma\rho$. So the "
        r"optimum is a Legendre transform, $-\Gamma^*(-\rho)$, and its slope $1/\lambda^*$ is the "
        f"price of the budget: here **{price}**."
    )
    figures = {"envelope": _envelope(case, divergence_line(view[DIVERGENCE]))}
    seventh: Block = [
        Text("Remark 7 continues f to t < 0. That needs finite f′(0) and 0 < f″(0) < ∞."),
        offer(view, "See it with Pearson χ²", {DIVERGENCE: CHI2}),
    ]
    if case.div.curvature_at_zero is not None:
        cost = _costs(case.div, case.loss, (case.budget,)).item() if case.budget else 0.0
        seventh = Text(
            "Continuing f to t < 0 makes f\\* smooth, and lets ν go negative. The best bound is "
            f"then {number(case.best.value + cost, 6)}, which costs **{number(cost, 3)}** here."
        )
        figures |= {"extension": _extension(case.div), **_cost(case, cost)}
    yield Columns([sixth, seventh])
    yield Panel(Controls([budget_slider(case, stream=True)]), figures)
