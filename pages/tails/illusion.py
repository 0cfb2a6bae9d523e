"""What growing samples make of a heavy tail."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from pages.charts.case import CHI2, KL, build_spec, optimum
from pages.charts.figure import Axis, Figure, Label, Trace
from pages.charts.panel import Caption
from pages.charts.parts import log_axis
from pages.charts.scales import DIGITS, extra_digits, number, padded
from pages.charts.theme import GOLD, INFINITE, Marker, divergence_line
from pages.shell.blocks import Block, Text
from pages.shell.boards import Board, Chart
from pages.shell.view import BUDGET, DIVERGENCE, SEED, View
from pages.tails.budgets import READS, budget_of, describe_way

RUNS = 5
SIZES = np.array([size * 10**k for k in range(1, 6) for size in (1, 3)] + [10**6])


@cached
def _from_draws(balls: tuple[tuple[fd.Divergence, float], ...], loss: fd.Loss, seed: int) -> Array:
    """The optimum by divergence, run and size. Each run is one growing sample, which all see."""
    values = np.empty((len(balls), RUNS, SIZES.size))
    for run in range(RUNS):
        draws = loss.draw(int(SIZES[-1]), np.random.default_rng([seed, run]))
        if not np.abs(draws).max() < 1e300:
            raise fd.ConvergenceError("Draws from this loss overflow. Try a lighter tail.")
        for column, size in enumerate(SIZES):
            sample = fd.empirical(draws[:size]).sketch()
            values[:, run, column] = [
                fd.optimize(div, sample, budget).value for div, budget in balls
            ]
    return values


def _contrast(view: View) -> dict[DivergenceSpec, float]:
    """The chosen divergence and KL, with their budgets. χ² stands in for one that has none."""
    budgets = {}
    with suppress(fd.InputError):
        budgets[view[DIVERGENCE]] = budget_of(view, view.div)
    budgets.pop(KL, None)
    budgets = budgets or {CHI2: budget_of(view, build_spec(CHI2))}
    return budgets | {KL: budget_of(view, build_spec(KL))}


def _bound_samples(view: View) -> Array:
    """The optimum on growing samples, by contrasted divergence, run and size."""
    balls = tuple((build_spec(spec), budget) for spec, budget in _contrast(view).items())
    return _from_draws(balls, view.loss, view[SEED])


def _find_truths(view: View) -> list[float]:
    balls = _contrast(view).items()
    return [optimum(build_spec(spec), view.loss, budget).value for spec, budget in balls]


def _common_axis(view: View) -> Axis:
    values = np.r_[_bound_samples(view).ravel(), _find_truths(view)]
    values, title = values[np.isfinite(values)], "largest mean, from the draws"
    if values.max() > 10 * values.min() > 0:
        return log_axis(title, values, "bound", 2)
    return Axis(title, padded(values, 0.15), symbol="bound")


def _draw(place: int, view: View) -> Figure:
    """Draw the bounds on growing samples, for the first or the second divergence."""
    spec, truth = list(_contrast(view))[place], _find_truths(view)[place]
    name, line = build_spec(spec).label, divergence_line(spec).wide(1.6)
    dots = Marker(line.color, 4, line=None)
    traces = [
        Trace(f"seed{k}", f"run {k + 1}", line, SIZES, run, marker=dots, listed=False)
        for k, run in enumerate(_bound_samples(view)[place])
    ]
    title, labels = f"{name} tends to its true value", []
    if math.isfinite(truth):
        label = f"true: {number(truth, DIGITS + extra_digits(view.loss))}"
        traces.append(Trace("truth", "true value", GOLD.wide(3), ..., truth, label=label))
    else:
        title = f"{name} never settles: its true value is {number(truth)}"
        text = f"↑ true value {number(truth)}"
        labels = [Label(text, 3000, 1, side="center", background=INFINITE)]
    across = log_axis("number of draws n", SIZES, "n", 1.3)
    return Figure(title, across, _common_axis(view), traces, labels, size="low")


def _advise(view: View) -> Iterator[Block]:
    if view.loss.bounded:
        advice = "This loss is bounded, so here every bound settles. Try an unclipped Pareto."
        yield Text(advice, "caption")


def _write_caption(view: View) -> Caption:
    html = (
        f"Each line is the bound at <i>ρ</i> = <b>{{budget}}</b>, on one of {RUNS} growing "
        "samples from <b>{loss}</b>. {way}"
    )
    words = {"budget": number(view[BUDGET]), "loss": view.loss.label}
    words["way"] = describe_way(view)
    return Caption(html, "Samples from {loss}; budget ρ = {budget}. {way}", words)


_CHARTS = [Chart(f"illusion{k}", partial(_draw, k), (*READS, SEED)) for k in range(2)]
ILLUSION = Board("illusion", _CHARTS, caption=_write_caption, above=_advise, is_slow=True)
