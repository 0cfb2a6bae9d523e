"""Python that prints Explore's numbers. The case, its point and `best` are defined already."""

from collections.abc import Iterator

from fdiv_core.paper import rows_for
from fdiv_core.risk import drivers
from pages.explore.pin import get_pinned_view
from pages.explore.settings import FORM
from pages.exports import code
from pages.exports.code import literal
from pages.shell.summary import loss_in_code
from pages.shell.view import BUDGET, DIVERGENCE, LAM, C, View


def _optimum(view: View) -> Iterator[str]:
    yield "print(best.reason)"
    yield "print('mean under pi, and the gap of the optimum', loss.mean, best.gap)"
    best_case = "print('the best case', -fd.optimize(div, loss.negated(), budget).value)"
    yield from code.guard([best_case])


def _at_the_point(view: View) -> Iterator[str]:
    if not view.case.has_finite_points or None in (view[LAM], view[C]):
        return
    yield f"moment = fd.bound(div, loss, 0, lam, c, {view[FORM]!r}) - c"
    yield "print('the three terms', c, moment, budget / lam)"
    yield "excess = c + moment + budget / lam - best.value"
    percent = ", 100 * excess / best.value, '%'" if view.case.best.value > 0 else ""
    yield f"print('above the optimum', excess{percent})"
    if rows_for(view.div, view.loss):
        yield "print(fd.closed_forms(div, loss, budget, lam, c))"


def _without_the_largest(view: View) -> Iterator[str]:
    case = view.case
    if view.size and (driven := drivers(case.div, case.loss, case.budget, case.best.value)):
        yield f"rest = loss.values.argsort()[:-{driven.number}]"
        yield "weights = None if loss.weights is None else loss.weights[rest]"
        yield "trimmed = fd.empirical(loss.values[rest], weights)"
        yield "print('without the largest values', fd.optimize(div, trimmed, budget).value)"


def _pinned(view: View) -> Iterator[str]:
    if then := get_pinned_view(view):
        yield from loss_in_code(then, "pinned")
        case = f"{code.divergence(then[DIVERGENCE])}, pinned, {literal(then[BUDGET])}"
        yield f"print('the pinned optimum', fd.optimize({case}).value)"


def lines(view: View) -> list[str]:
    """A paragraph for each part of the page."""
    parts = _optimum, _at_the_point, _without_the_largest, _pinned
    return code.paragraphs(part(view) for part in parts)
