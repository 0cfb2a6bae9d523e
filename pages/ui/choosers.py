"""The sidebar's choices of divergence, loss and form. Each follows from the catalogue."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

import fdiv_core as fd
from fdiv_core.bounds import FORMS
from fdiv_core.common.parameters import CLIP
from fdiv_core.common.specs import Spec
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.algebra import FUNCTIONS
from fdiv_core.formula.naming import CUSTOM, REVERSE, FormulaSpec, ReverseSpec
from fdiv_core.losses.catalogue import LOSSES
from pages.analysis.remedies import clip_levels, usual_clip
from pages.ui.datasets import DATA
from pages.ui.frame import as_markdown
from pages.ui.links import checked_divergence
from pages.ui.settings import View, built
from pages.ui.state import session
from pages.ui.turns import computing
from pages.ui.widgets import bound_to, number_control, segments

_OWN = {"f": "Your own f", "g": "From a moment function g"}
_EXAMPLES = {"f": "(t-1)*log(t)", "g": "t^1.5*log(e+t)"}
_SYNTAX = f"Use t, numbers, e, pi, `+ - * / ^` and {', '.join(FUNCTIONS)}."
_FORMULA_TIPS = {
    "f": f"A convex f with f(1) = 0. Its conjugate is computed numerically. {_SYNTAX}",
    "g": "A convex g that grows faster than t. You get the divergence whose bound needs only a "
    f"finite mean of g(h₊), as in the paper's Appendix A.2. {_SYNTAX}",
}


def _set_parameter(field: str, name: str, value: float) -> None:
    spec = getattr(session().view, field)
    if isinstance(spec, Spec):
        spec = spec.changed(name, value)
        built(spec, None)  # refuses a combination that is out of range
        session().change(**{field: spec})


def _parameters(field: str, spec: Any, optional: bool) -> None:
    for name, value in spec.values if isinstance(spec, Spec) else ():
        parameter = spec.entry.parameter(name)
        if parameter.optional == optional:
            key = f"{field}-{spec.name}-{name}"
            number_control(key, parameter, value, partial(_set_parameter, field, name))


def _pick(
    label: str, titles: Mapping[str, str], name: str, accept: Callable[[str], None], tip: str
) -> None:
    first, binding = bound_to(label, name, accept)
    options = list(titles)
    st.selectbox(label, options, options.index(first), titles.__getitem__, help=tip, **binding)


def _accept_formula(key: str, text: str) -> None:
    if text.strip():
        with computing():
            session().change(divergence=checked_divergence(f"{CUSTOM}:{key}={text}"))


def formula(view: View, key: str, place: str) -> None:
    """A box for f or g. A formula that is refused stays in it, to be corrected."""
    if not view.offers("divergence"):
        return
    spec = view.divergence
    text = spec.text if isinstance(spec, FormulaSpec) and spec.key == key else ""
    first, binding = bound_to(f"{place}-{key}", text, partial(_accept_formula, key), drafts=True)
    label = f"{key}(t)" if place == "sidebar" else f"{_OWN[key]}(t)"
    st.text_input(label, first, placeholder=_EXAMPLES[key], help=_FORMULA_TIPS[key], **binding)


def _accept_divergence(name: str) -> None:
    if name in _OWN:
        _accept_formula(name, _EXAMPLES[name])
    elif name in DIVERGENCES:
        session().change(divergence=Spec.of(DIVERGENCES[name]))


def divergence(view: View, label: str = "Divergence", with_formula: bool = True) -> None:
    if not view.offers("divergence"):
        return
    spec = view.divergence
    titles = {name: entry.title for name, entry in DIVERGENCES.items()} | _OWN
    if isinstance(spec, ReverseSpec):
        titles[REVERSE] = view.div.label
    tip = "How the distance from π is measured. The flatter f is, the more it asks of the tail."
    name = spec.key if isinstance(spec, FormulaSpec) else spec.name
    _pick(label, titles, name, _accept_divergence, tip)
    _parameters("divergence", spec, optional=False)
    if isinstance(spec, FormulaSpec) and with_formula:
        formula(view, spec.key, "sidebar")
    st.caption(as_markdown(f"Needs {view.div.need.phrase}."))


def _accept_loss(name: str) -> None:
    view = session().view
    if name == DATA and view.data:
        session().use(view.data)
    elif isinstance(view.loss, Spec):
        before = dict(view.loss.values)
        kept = {p.name: before[p.name] for p in LOSSES[name].parameters if p.optional}
        session().change(loss=Spec.of(LOSSES[name], **kept))
    else:
        session().change(loss=Spec.of(LOSSES[name]), clip=None)


def law(view: View, label: str, tip: str) -> None:
    if not view.offers("loss"):
        return
    titles = {name: entry.title for name, entry in LOSSES.items()}
    if view.data:
        titles = {DATA: "Synthetic example" if view.data.source.synthetic else "Your data"} | titles
    _pick(label, titles, view.loss.name, _accept_loss, tip)
    _parameters("loss", view.loss, optional=False)


def _clip(view: View) -> None:
    first, binding = bound_to(
        "clipped",
        view.clip is not None,
        lambda on: session().change(clip=usual_clip(session().view.unclipped) if on else None),
    )
    tip = "Use min(h, M). A clipped loss is bounded, so every divergence gives a finite bound."
    st.toggle("Clip the loss", first, help=tip, **binding)
    if view.clip is not None:
        try:
            stops = clip_levels(view.unclipped, 60)
        except fd.ConvergenceError:
            stops = [view.clip / 2 - 1, view.clip / 2]
        number_control("clip", CLIP, view.clip, lambda level: session().change(clip=level), stops)


def loss(view: View) -> None:
    law(view, "Loss", "The law π of the loss h.")
    if view.offers("clip"):
        _clip(view)
    if view.present:
        return
    if isinstance(view.loss, Spec):
        with st.expander("Location and scale"):
            _parameters("loss", view.loss, optional=True)
    else:
        st.caption(
            f"This is {view.unclipped.label}, so every bound is finite. Data shows its tail."
        )


def form(view: View) -> None:
    segments(
        "form",
        "Form",
        {form: form.capitalize() for form in FORMS},
        disabled=not view.div.refinable,
        help="The refined form is tighter, but holds only for KL and for powers 1 < p ≤ 2.",
    )
