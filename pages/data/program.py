"""Python that prints the numbers of the Data page. Its settings and `best` are defined already."""

from collections.abc import Iterator
from contextlib import suppress

import fdiv_core as fd
from fdiv_core.losses import Sample
from pages.charts.case import build_spec, optimum
from pages.data import answers, budgets, events
from pages.data.answers import TOP
from pages.data.budgets import COVERAGE, TIMES
from pages.exports import code
from pages.exports.code import literal
from pages.shell.view import BUDGET, View


def _measures(view: View) -> Iterator[str]:
    yield "import numpy as np"
    yield "kl, entropic = fd.divergence('kl'), -np.log1p(-confidence)"
    weighted = isinstance(view.loss, Sample) and view.loss.weights is not None
    equal = "np.full(loss.values.size, 1 / loss.values.size)"
    yield f"weights = {'loss.weights' if weighted else equal}"
    yield "print('mean and maximum', loss.mean, loss.h_max)"
    yield "print('value at risk', fd.value_at_risk(loss, confidence))"
    yield "print('conditional value at risk', fd.conditional_value_at_risk(loss, confidence))"
    yield "print('entropic value at risk', fd.optimize(kl, loss, entropic).value, entropic)"
    yield "print('the bound', best.value)"
    driven, is_entropic = answers.driving(view)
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
    fit = fd.fitted_tail(view.loss, view[TOP])
    yield "fit = fd.fitted_tail(loss, top)"
    yield "print('fitted tail', fit.share, fit.threshold, fit.xi, fit.scale)"
    if fit.xi > 0:
        yield "print('tail index', 1 / fit.xi)"
    for spec in answers.fitted_under(view):
        yield f"other = {code.divergence(spec)}"
        yield "print(other.label, 'on the sample', fd.optimize(other, loss, budget).value)"
        with suppress(fd.InputError, fd.ConvergenceError):
            optimum(build_spec(spec), fit, view[BUDGET])
            yield "print(other.label, 'fitted', fd.optimize(other, fit, budget).value)"


def _cover_sampling(view: View) -> Iterator[str]:
    budgets.interval(view)
    limits = "".join(f", {name}={literal(x)}" for name, x in budgets.limits(view).items())
    yield f"interval = fd.mean_interval(div, loss, {literal(view[COVERAGE])}{limits})"
    yield "print('sampling error', interval.low, interval.high, interval.budget)"


def _stresses(view: View) -> Iterator[str]:
    mean = literal(budgets.mean_to_reach(view))
    yield f"print('budget for that mean', fd.budget_for(div, loss, {mean}))"
    yield f"if (raised := {literal(view[TIMES])} * chance) <= 1:"
    yield "    needed = div.between([raised, 1 - raised], [chance, 1 - chance])"
    yield "    print('budget for that chance', raised, needed)"


def _rows(view: View) -> Iterator[str]:
    yield "ratio = best.nu.density(loss.values)"
    yield f"for k in np.argsort(-weights * ratio, kind='stable')[:{answers.LISTED_ROWS}]:"
    yield "    print('a heavy row', loss.values[k], weights[k], weights[k] * ratio[k], ratio[k])"


def lines(view: View) -> list[str]:
    """A paragraph for each part of the page."""
    parts = (_measures, _events, _fitted, _cover_sampling, _stresses, _rows)
    return code.paragraphs(part(view) for part in parts)
