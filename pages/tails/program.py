"""Python that prints the numbers of Tails. `loss` is defined already."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

import fdiv_core as fd
from fdiv_core.common import significant
from fdiv_core.paper import Ranked
from pages.charts.case import built
from pages.charts.tail_curve import tail_curve
from pages.exports import code
from pages.exports.code import literal
from pages.shell.view import SEED, View
from pages.tails import illusion
from pages.tails.budgets import is_matched, write_budget


def _tables(view: View, rows: Iterable[Ranked]) -> Iterator[str]:
    x = []
    with suppress(fd.ConvergenceError):
        x = [significant(point, 4) for point in tail_curve(view.loss).across.spaced(4)]
    yield "print('mean and largest loss', loss.mean, loss.h_max)"
    yield f"x = {literal(x)}"
    yield "chance = fd.survival(loss, x)"
    yield from code.ranking(rows, partial(write_budget, view))
    yield "    print(other.label, 'envelope', *fd.worst_probability(other, chance, own_budget))"


def _map(view: View) -> Iterator[str]:
    budget = "budget" + (" * p * (p - 1)" if is_matched(view) else "")
    yield "for alpha in [2, 3, 4, 5, 6]:"
    yield "    for p in [2, 3, 4, 5]:"
    yield "        power, pareto = fd.divergence('power', p=p), fd.loss('pareto', alpha=alpha)"
    yield f"        print('map', alpha, p, fd.optimize(power, pareto, {budget}).value)"


def _samples(view: View) -> Iterator[str]:
    illusion.from_draws(view)  # raises if the page has no samples to show
    specs = illusion.contrasted(view)
    balls = (f"({code.divergence(x)}, {write_budget(view, built(x))})" for x in specs)
    yield "import numpy as np"
    yield f"run = 1  # the charts show the runs 1 to {illusion.RUNS}"
    rng = f"np.random.default_rng([{view[SEED]}, run - 1])"
    yield f"draws = loss.draw({illusion.SIZES[-1]}, {rng})"
    yield f"for other, own_budget in [{', '.join(balls)}]:"
    yield "    print(other.label, 'true value', fd.optimize(other, loss, own_budget).value)"
    yield f"    for n in {illusion.SIZES.tolist()}:"
    yield "        print('draws', n, fd.optimize(other, draws[:n], own_budget).value)"


def lines(view: View, rows: Iterable[Ranked]) -> list[str]:
    """A paragraph for each part of the page. `rows` are those of its two tables."""
    return code.paragraphs([_tables(view, rows), _map(view), _samples(view)])
