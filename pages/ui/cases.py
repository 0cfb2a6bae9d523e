"""The view's case in words, in code and in LaTeX, for a page's `Takeaway`."""

import math
from collections.abc import Iterable

import fdiv_core as fd
from fdiv_core.paper.ranking import Ranked
from fdiv_core.reading.messages import quote
from pages.analysis.scene import optimum
from pages.exports import code, latex
from pages.exports.code import literal
from pages.figures.style import number
from pages.ui.datasets import Dataset
from pages.ui.settings import View
from pages.ui.takeaways import Takeaway
from pages.ui.turns import computing
from pages.ui.uploading import PASTED_NAME


def loss_in_words(view: View) -> list[str]:
    words = [f"The loss is {view.law.label}."]
    if isinstance(view.loss, Dataset):
        source, reading = view.loss.source, view.loss.reading
        origin = f"{reading.column.title} of {quote(source.name)}"
        words.append(f"It is {'the negative of ' * bool(source.choices.get('negate'))}{origin}.")
        if reading.weight_column:
            words.append(
                f"The weights are {reading.weight_column.title}; rows of weight 0 do not count."
            )
        words += ["The data are synthetic."] * source.synthetic
    return words


def loss_in_code(view: View) -> list[str]:
    clip = "" if view.clip is None else f".clip({literal(view.clip)})"
    if not isinstance(view.loss, Dataset):
        return [f"loss = {code.named_loss(view.loss)}{clip}"]
    source = view.loss.source
    hint = ["# Save the pasted text under this name first."] * (source.name == PASTED_NAME)
    return [*hint, f"loss = {code.call('read_losses', source.name, source.choices)}{clip}"]


def ranking_in_code(rows: Iterable[Ranked]) -> list[str]:
    return [
        "for div, budget in [",
        *(f"    ({code.divergence(x.spec)}, {literal(x.budget)})," for x in rows if x.best),
        "]:",
        "    best = fd.optimize(div, loss, budget)",
        "    print(div, best.value, best.lam, best.c, best.status)",
    ]


def _inequality(view: View, lam: float, c: float, value: float) -> list[str]:
    moment = r"\mathbb{E}_\pi f^*(\lambda (h - c))"
    where = rf"\lambda = {latex.number(lam)}, \quad c = {latex.number(c)}"
    if view.form == "refined":
        moment += " + f(m) - (m - 1) f'(m)"
        where += r", \quad m = \mathbb{E}_\pi f^{*\prime}(\lambda (h - c))"
    bound = (
        rf"\mathbb{{E}}_\nu h \le c + \frac{{{moment} + \rho}}{{\lambda}} = {latex.number(value)}"
    )
    return [bound, where]


def of_case(view: View, with_point: bool = True) -> Takeaway:
    """One divergence on one loss: its optimum, and its bound at the view's (λ, c)."""
    div, budget = view.div, literal(view.budget)
    summary = [
        *loss_in_words(view),
        f"The divergence is {div.label}, with budget ρ = {number(view.budget)}.",
    ]
    lines = [
        *loss_in_code(view),
        f"div = {code.divergence(view.divergence)}",
        f"best = fd.optimize(div, loss, budget={budget})",
        "print(best.value, best.lam, best.c, best.status)",
    ]
    formulas = [f"f(t) = {div.f_latex}", f"f^*(s) = {div.conjugate_latex}"]
    try:
        with computing(view.size):
            best = optimum(div, view.law, view.budget)
            summary.append(f"The best bound is {number(best.value, 10)}. {best.reason}")
            worst = (
                r"\sup \{\mathbb{E}_\nu h : D_f(\nu, \pi) \le " + latex.number(view.budget) + r"\}"
            )
            formulas.append(f"{worst} = {latex.number(best.value, 10)}")
            if with_point and view.lam and view.c is not None and math.isfinite(best.value):
                value = fd.bound(div, view.law, view.budget, view.lam, view.c, view.form)
                formulas += _inequality(view, view.lam, view.c, value)
                point = f"lam={literal(view.lam)}, c={literal(view.c)}, form={view.form!r}"
                lines.append(f"print(fd.bound(div, loss, {budget}, {point}))")
    except (fd.InputError, fd.ConvergenceError) as error:
        summary.append(str(error))
    return Takeaway(summary, lines, formulas)
