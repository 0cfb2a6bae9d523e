"""Duality: why the bound holds, and divergences of one's own."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.bounds import why_infinite
from fdiv_core.common.specs import exact_text
from fdiv_core.formula.naming import reverse_of
from pages.analysis import duality, sweeps
from pages.analysis.landscape import budget_span
from pages.analysis.scene import Case
from pages.exports.code import literal
from pages.figures import duality as pictures
from pages.figures.style import MUTED, divergence_line, number
from pages.ui import cases, choosers, infinite, panels
from pages.ui.charts import Content
from pages.ui.frame import as_markdown
from pages.ui.links import checked_divergence
from pages.ui.placing import place
from pages.ui.sections import heading, offer, section, show_notices
from pages.ui.settings import CHI2, Page, View, divergence_of
from pages.ui.sliders import slider, sliders
from pages.ui.state import session
from pages.ui.takeaways import Takeaway
from pages.ui.terms import term, terms

PAGE = Page(
    "duality", "Duality", ("divergence", "t", "s", "loss", "clip", "budget", "lam", "c", "follow")
)

_F, _STAR = "<i>f</i>&hairsp;", "<i>f</i>&hairsp;*"


def show(view: View) -> Takeaway:
    with st.sidebar:
        choosers.divergence(view, with_formula=False)
        choosers.loss(view)
    for key, column in zip("fg", st.columns(2), strict=True):
        with column:
            choosers.formula(view, key, "page")
    show_notices()
    section("pair", partial(_pair, view))
    left, right = st.columns(2)
    left.latex(rf"f(t) = {view.div.f_latex}")
    right.latex(rf"f^*(s) = {view.div.conjugate_latex}")

    heading("The shape of f")
    section("shape", partial(_shape, view))
    heading(
        "Theorem 1: the best c gives the exact transform",
        "Young–Fenchel at $t = d\\nu/d\\pi$ and $s = \\lambda(h - c)$, averaged under π, bounds "
        "$\\mathbb{E}_\\nu h - D_f/\\lambda$ for every ν. The least such bound is $1/\\lambda$ "
        "times the Legendre transform of $D_f$ at $\\lambda h$.",
    )
    section("theorem", partial(_theorem, view))
    heading("Remarks 6 and 7: the price of the budget, and of a smoother conjugate")
    section("remarks", partial(_remarks, view))

    view = session().view
    case = cases.of_case(view)
    more = []
    if view.s is not None:
        more += [f"print(fd.bound(div, fd.empirical([{literal(view.s)}]), 0, lam=1, c=0))  # f*(s)"]
    if view.lam and view.c is not None:
        point = f"lam={literal(view.lam)}, c={literal(view.c)}"
        more += [f"print(fd.bound(div, loss, 0, {point}))  # Theorem 1's plain form"]
    return replace(case, code=[*case.code, *more])


def _pair(view: View) -> Content:
    div, t = view.div, view.t
    s = duality.first_slope(div, t) if view.s is None else view.s
    session().view = replace(session().view, s=s)
    pair, numbers = duality.pair(div, t, s), duality.young_fenchel(div, t, s)
    parts: list[dict[str, str] | str] = [
        term("f", f"{_F}(<i>t</i>)", "moment"),
        "+",
        term("conjugate", f"{_STAR}(<i>s</i>)", "shift"),
        "−",
        term("product", "<i>s t</i>"),
        "=",
        term("gap", "gap ≥ 0", "price"),
    ]
    note = (
        "The tangent at t has slope {slope} and intercept {intercept}: that is −f* at this slope."
    )
    controls = sliders(
        t=slider(t, (min(t, 0.02), pair.t[-1]), "linear"), s=slider(s, pair.s_span, "linear")
    )
    action = {"label": "Close the gap", "changes": {"s": exact_text(numbers["slope"])}}
    tables = {name: getattr(pair, name) for name in ("t", "f", "slope", "s", "conjugate", "ratio")}
    return {
        "terms": terms(parts, numbers, note),
        "controls": controls | {"action": action},
        "figures": {"f": pictures.generator(pair), "conjugate": pictures.conjugate(pair, div)},
        "live": {"kind": "tangents", "wall": div.slope_at_infinity, **tables},
    }


def _shape(view: View) -> Content:
    div, line = view.div, divergence_line(view.divergence)
    concave = div.refinable or duality.looks_concave(div)
    left, right = st.columns(2)
    if div.refinable:
        left.markdown("**The refined form applies**, because 1/f″ is concave.")
    elif concave:
        left.markdown(
            "**The refined form appears to apply**: 1/f″ is concave wherever it was checked. That "
            "is no proof, and a wrong guess gives a false bound, so only the plain form is used."
        )
    else:
        left.markdown("**The refined form does not apply**: it needs a concave 1/f″.")

    reverse_line = line | {"color": MUTED, "dash": "2px,4px"}
    with right, st.container(horizontal=True, vertical_alignment="center"):
        try:
            spec = checked_divergence(str(reverse_of(view.divergence)))
        except fd.InputError as error:
            st.markdown(as_markdown(f"The reverse cannot be used: {error}."))
        else:
            if spec == view.divergence:
                st.markdown("**It is its own reverse**: D(ν, π) = D(π, ν).")
            else:
                reverse, reverse_line = divergence_of(spec), divergence_line(spec)
                text = as_markdown(f"{reverse.label}. It needs {reverse.need.phrase}.")
                st.markdown(f"**The reverse**, D(π, ν): {text}", width="stretch")
                offer("Use the reverse", divergence=spec)
    return {
        "figures": {
            "curvature": pictures.curvature(div, line, concave),
            "reverse": pictures.mirrored(div, line, reverse_line),
        }
    }


def _theorem(view: View) -> Content:
    case = Case(view.div, view.law, view.budget)
    if not case.has_finite_points:
        infinite.explain(case)
        return {}
    div, loss, (lam, c) = case.div, case.loss, place(case)
    lams = slider(lam, case.window(lam).lam_span, stream=True)
    if lam >= div.lam_limit(loss):
        text = f"The transform is +∞ here. {why_infinite(div, loss, lam, c)}"
        st.markdown(as_markdown(text))
        return {"controls": sliders(lam=lams)}
    search = duality.search_over_c(div, loss, lam, c)
    now = {k: x.item() for k, x in duality.along_c(div, loss, lam, np.array([c])).items()}
    parts: list[dict[str, str] | str] = [term("transform", "exact")]
    for form in reversed([name for name in search.forms if name != "extended"]):
        parts += ["≤", term(form, form, form)]
    if "extended" in now:
        parts += ["≤", term("extended", "extended", "closed")]
    there = f"At c* = {number(search.best_c, 6)} it is {number(search.best_mass, 6)}."
    note = f"At your c, E f*′ is {{mass}}. {there}"
    action = {"label": "Go to c*", "changes": {"c": exact_text(search.best_c), "follow": 0}}
    return {
        "terms": terms(parts, now | {"transform": search.exact}, note),
        "controls": sliders(lam=lams, c=slider(c, search.span, search.warp)) | {"action": action},
        "figures": pictures.theorem(search, c, now, loss),
        "live": {"kind": "cursor", "setting": "c"},
    }


def _remarks(view: View) -> Content:
    case, line = Case(view.div, view.law, view.budget), divergence_line(view.divergence)
    if not case.has_finite_points:
        st.markdown("These need a finite bound too.")
        return {}
    div, loss, best = case.div, case.loss, case.best
    left, right = st.columns(2)
    price = "infinite" if best.lam == 0 else number(1 / best.lam, 4)
    left.markdown(
        r"With $\gamma = 1/\lambda$, each bound is a line $\Gamma(\gamma) + \gamma\rho$. So the "
        r"optimum is a Legendre transform, $-\Gamma^*(-\rho)$, and its slope $1/\lambda^*$ is the "
        f"price of the budget: here **{price}**."
    )
    budgets, optima = sweeps.up_to_budget(div, loss, case.budget)
    figures = {"envelope": pictures.envelope(budgets, optima, case.budget, best, line)}
    if div.curvature_at_zero is None:
        with right:
            st.markdown("Remark 7 continues f to t < 0. That needs finite f′(0) and 0 < f″(0) < ∞.")
            offer("See it with Pearson χ²", divergence=CHI2)
    else:
        cost = sweeps.extension_costs(div, loss, (case.budget,)).item() if case.budget else 0.0
        right.markdown(
            "Continuing f to t < 0 makes f\\* smooth, and lets ν go negative. The best bound is "
            f"then {number(best.value + cost, 6)}, which costs **{number(cost, 3)}** here."
        )
        figures["extension"] = pictures.extension(div)
        budgets = np.geomspace(*budget_span(div, case.budget), 33)
        costs = sweeps.extension_costs(div, loss.sketch(), tuple(budgets.tolist()))
        if np.isfinite(costs).all():
            figures["cost"] = pictures.cost_of_extension(budgets, costs, case.budget, cost)
    return {"controls": panels.budget_only(div, case.budget), "figures": figures}
