"""The view's case in words, in code and in LaTeX, for a page's `Export`."""

from collections.abc import Callable, Sequence
from typing import Any

import fdiv_core as fd
from fdiv_core.losses import Excess
from fdiv_core.reading import quote
from pages.charts.case import Case
from pages.charts.panel import Caption
from pages.charts.scales import number
from pages.exports import code, latex
from pages.exports.code import literal
from pages.shell.datasets import EXAMPLE_CODE, Dataset, example
from pages.shell.page import Export, Page
from pages.shell.settings import Changes, Setting
from pages.shell.view import BUDGET, CLIP, DIVERGENCE, LAM, LOSS, MATCH, SHAPING, TRANSFORM, C, View

_MOST_WRITTEN_OUT = 20_000
_SHAPING = {setting.name for setting in SHAPING}


def caption(view: View, then: str = "", divergence: str = "", budget: str = "") -> Caption:
    """The sentence above a panel, which names the case and says what h, π, ν and ρ are.

    `then` is markup that goes on from there. A panel of several divergences names them in
    `divergence`. One with no slider for the budget gives its value in `budget`.
    """
    html = (
        "Your model <i>π</i> for the loss <i>h</i> is <b>{loss}</b>. The true distribution "
        "<i>ν</i> may differ from it. A divergence (<b>{divergence}</b>) measures the "
        "difference, and must not exceed the budget <i>ρ</i> = <b>{budget}</b>."
    )
    words = {"loss": view.loss.label, "divergence": divergence or view.div.label}
    words |= {"budget": budget} if budget else {}
    brief = "Divergence: {divergence}; model: {loss}; budget ρ = {budget}"
    return Caption(f"{html} {then}", brief, words)


def loss_in_words(view: View) -> list[str]:
    """What the loss is, and for data, where it comes from."""
    words = [f"The loss is {view.loss.label}."]
    if isinstance(data := view[LOSS], Dataset):
        source, reading = data.source, data.reading
        sign = "the negative of " if source.choices.get("negate") else ""
        subject = "Its outcome" if view.step else "It"
        words.append(f"{subject} is {sign}{reading.column.title} of {quote(source.name)}.")
        if weights := reading.weight_column:
            words.append(f"The weights are {weights.title}; rows of weight 0 do not count.")
        if source.synthetic:
            words.append("The data are synthetic.")
    return words


def loss_in_code(view: View, name: str = "loss") -> list[str]:
    """Lines of Python that end by giving the loss this name."""
    loss, before = view[LOSS], []
    if not isinstance(loss, Dataset):
        call = code.distribution(loss)
    elif loss is example():
        before, call = EXAMPLE_CODE, "fd.empirical(values)"
    elif loss.source.is_file and not loss.source.synthetic:
        call = code.call("read_losses", loss.source.name, loss.source.choices)
    elif view.size <= _MOST_WRITTEN_OUT:  # the user has no file to read
        weights = {} if (x := loss.reading.weights) is None else {"weights": x.tolist()}
        call = code.call("empirical", loss.reading.values.tolist(), weights)
    else:
        before = ["# Save the pasted text under this name first."]
        call = code.call("read_losses", loss.source.name, loss.source.choices)
    step, share = code.transform(view[TRANSFORM]), view.fitted_share
    if share and isinstance(view.step, Excess):
        call = f"fd.fitted_tail({call}, {literal(share)}){step}"
    else:
        call = f"fd.fitted_tail({call}{step}, {literal(share)})" if share else call + step
    return [*before, f"{name} = {call}{code.clip(view[CLIP])}"]


def _inequality(lam: float, c: float, form: str, value: float) -> list[str]:
    moment = r"\mathbb{E}_\pi f^*(\lambda (h - c))"
    where = rf"\lambda = {latex.number(lam)}, \quad c = {latex.number(c)}"
    if form == "refined":
        moment += " + f(m) - (m - 1) f'(m)"
        where += r", \quad m = \mathbb{E}_\pi f^{*\prime}(\lambda (h - c))"
    bound = rf"\mathbb{{E}}_\nu h \le c + \frac{{{moment} + \rho}}{{\lambda}}"
    return [f"{bound} = {latex.number(value, 7)}", where]


def write_own_budget(view: View, own: float) -> str:
    """Write the chosen divergence's own budget as Python, from `div` and `budget` if it can."""
    if view[MATCH] == "curvature":
        return "div.curvature * budget"
    return "budget" if own == view[BUDGET] else literal(own)


def export_case(
    view: View,
    form: str | None = None,
    more_code: Sequence[str] = (),
    budgeting: Callable[[fd.Divergence], float] | None = None,
    named: Sequence[Setting[Any]] = (),
) -> Export:
    """Export the optimum of the view's case, and given a `form`, its bound at the view's point.

    On a page where each divergence has its own budget, `budgeting` gives that. The code
    begins with a variable for the case, the point and each `named` number, called as in a link.
    """
    div, lam, c = view.div, view[LAM], view[C]
    summary, lines = loss_in_words(view), []
    given = [*loss_in_code(view), f"div = {code.divergence(view[DIVERGENCE])}"]
    numbers = [x for x in (BUDGET, *((LAM, C) if form else ()), *named) if view[x] is not None]
    given += [f"{x.name} = {literal(view[x])}" for x in numbers]
    formulas = [f"f(t) = {div.f_latex}", f"f^*(s) = {div.conjugate_latex}"]
    try:
        own = budgeting(div) if budgeting else view[BUDGET]
        budget = write_own_budget(view, own) if budgeting else "budget"
        case = Case(div, view.loss, own)
        summary.append(f"The divergence is {div.label}, with budget ρ = {literal(own)}.")
        lines.append(f"best = fd.optimize(div, loss, {budget})")
        lines.append("print('the optimum', best.value, best.lam, best.c, best.status)")
        summary.append(f"The best bound is {number(case.best.value, 10)}. {case.best.reason}")
        worst = rf"\sup \{{\mathbb{{E}}_\nu h : D_f(\nu, \pi) \le {latex.number(case.budget)}\}}"
        formulas.append(f"{worst} = {latex.number(case.best.value, 10)}")
        if form and lam and c is not None and case.has_finite_points:
            formulas += _inequality(lam, c, form, case.bound((lam, c), form))
            lines.append(f"print('the bound', fd.bound(div, loss, {budget}, lam, c, {form!r}))")
    except (fd.InputError, fd.ConvergenceError) as error:
        summary.append(str(error))
        lines = lines and code.guard(lines)  # so that the rest of the page's code still runs
    variables: Changes = {LOSS: "loss", DIVERGENCE: "div", **{x: x.name for x in numbers}}
    return Export(summary, [*given, *lines, *more_code], formulas, variables)


def _write_value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_write_value, value))}]"
    return literal(value if isinstance(value, int | float) else str(value))


def write_chart_code(page: Page, view: View, name: str, export: Export) -> list[str]:
    """Write the lines that draw a chart, from the variables of the page's code."""
    charts = [chart for board in page.boards for chart in board.charts if chart.name == name]
    reads = {x for chart in charts for x in chart.reads}
    arguments = {x.name: source for x, source in export.variables.items() if x in reads}
    for setting in page.settings:
        is_set = view[setting] is not None and view[setting] is not False
        # The variable of a loss has its function, its fitted tail and its clip already.
        is_in_loss = LOSS in export.variables and setting.name.removeprefix("pin_") in _SHAPING
        if is_set and setting in reads and setting.parse and not is_in_loss:
            arguments.setdefault(setting.name, _write_value(view[setting]))
    return [
        "",
        "fig = fd.chart(",
        f"    '{page.path}/{name}',",
        *(f"    {key}={source}," for key, source in arguments.items()),
        ")",
        "# fig.show() opens it. With kaleido installed, fig.write_image('figure.pdf') saves it.",
    ]
