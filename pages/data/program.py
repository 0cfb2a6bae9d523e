"""Python that prints the numbers of the Data page. Its settings and `best` are defined already."""

from collections.abc import Iterator
from contextlib import suppress

import fdiv_core as fd
from fdiv_core.losses import Excess, Sample
from pages.charts.case import build_spec, optimum
from pages.data import budgets, events, measures, tail
from pages.data.answers import on_the_rows
from pages.data.budgets import COVERAGE, TIMES
from pages.data.rows import LISTED_ROWS
from pages.exports import code
from pages.exports.code import literal
from pages.shell.settings import Changes
from pages.shell.summary import loss_in_code
from pages.shell.view import BUDGET, CLIP, FIT_TAIL, TRANSFORM, View


def _measures(view: View) -> Iterator[str]:
    yield "import numpy as np"
    yield "kl, entropic = fd.divergence('kl'), -np.log1p(-confidence)"
    yield from loss_in_code(on_the_rows(view), "rows") if view[FIT_TAIL] else ["rows = loss"]
    sample = on_the_rows(view).loss
    weighted = isinstance(sample, Sample) and sample.weights is not None
    equal = "np.full(rows.values.size, 1 / rows.values.size)"
    yield f"weights = {'rows.weights' if weighted else equal}"
    yield "print('mean, at worst, and maximum', loss.mean, best.value, loss.h_max)"
    yield "shortfall = fd.conditional_value_at_risk(loss, confidence)"
    yield "worst = fd.worst_shortfall(div, loss, budget, confidence)"
    yield "print('expected shortfall', shortfall, worst)"
    yield "print('entropic value at risk', fd.optimize(kl, loss, entropic).value, entropic)"
    driven, is_entropic = measures.driving(view)
    if driven:
        yield f"rest = np.argsort(loss.values)[:-{driven.number}]"
        yield "trimmed = fd.empirical(loss.values[rest], weights[rest])"
        ball = "kl, trimmed, entropic" if is_entropic else "div, trimmed, budget"
        yield f"print('without the largest values', fd.optimize({ball}).value)"


def _events(view: View) -> Iterator[str]:
    yield "chance = fd.survival(loss, above)"
    yield "print('chance of a loss above x', chance, fd.worst_probability(div, chance, budget))"
    yield f"for level in {literal(events.levels(view))}:"
    yield "    worst = fd.worst_quantile(div, loss, budget, level)"
    yield "    print('value at risk', level, fd.value_at_risk(loss, level), worst)"


def _fitted(view: View) -> Iterator[str]:
    if not (fit := tail.find_fit(view)):
        return
    unshaped: Changes = {TRANSFORM: None} if isinstance(view.step, Excess) else {}
    bare = view.update({FIT_TAIL: None, CLIP: None, **unshaped})
    yield from ["sample = loss"] if bare.loss is view.loss else loss_in_code(bare, "sample")
    yield "fit = fd.fitted_tail(sample, top)"
    yield "print('fitted tail', fit.share, fit.threshold, fit.xi, fit.scale)"
    if fit.xi > 0:
        yield "print('tail index', 1 / fit.xi)"
    step = code.transform(view[TRANSFORM]) if unshaped else ""
    yield f"fitted = fit{step}{code.clip(view[CLIP])}"
    for spec in tail.list_fitted(view):
        yield f"other = {code.divergence(spec)}"
        yield "print(other.label, 'on the sample', fd.optimize(other, rows, budget).value)"
        with suppress(fd.InputError, fd.ConvergenceError):
            optimum(build_spec(spec), tail.with_the_fit(view).loss, view[BUDGET])
            yield "print(other.label, 'fitted', fd.optimize(other, fitted, budget).value)"


def _cover_sampling(view: View) -> Iterator[str]:
    budgets.interval(view)
    limits = "".join(f", {name}={literal(x)}" for name, x in budgets.limits(view).items())
    yield f"interval = fd.mean_interval(div, rows, {literal(view[COVERAGE])}{limits})"
    yield "print('sampling error', interval.low, interval.high, interval.budget)"


def _stresses(view: View) -> Iterator[str]:
    mean = literal(budgets.mean_to_reach(view))
    yield f"print('budget for that mean', fd.budget_for(div, loss, {mean}))"
    yield f"if (raised := {literal(view[TIMES])} * chance) <= 1:"
    yield "    needed = div.between([raised, 1 - raised], [chance, 1 - chance])"
    yield "    print('budget for that chance', raised, needed)"


def _rows(view: View) -> Iterator[str]:
    yield "ratio = fd.optimize(div, rows, budget).nu.density(rows.values)"
    yield f"for k in np.argsort(-weights * ratio, kind='stable')[:{LISTED_ROWS}]:"
    yield "    print('a heavy row', rows.values[k], weights[k], weights[k] * ratio[k], ratio[k])"


def lines(view: View) -> list[str]:
    """A paragraph for each part of the page."""
    parts = (_measures, _events, _fitted, _cover_sampling, _stresses, _rows)
    return code.paragraphs(part(view) for part in parts)
