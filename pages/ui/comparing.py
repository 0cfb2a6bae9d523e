"""What Compare and Tails share: the choice of several divergences, and their ranking."""

import re
from collections.abc import Iterable, Sequence

import streamlit as st

import fdiv_core as fd
from fdiv_core.common.specs import Spec, exact_text
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.formula.naming import DivergenceSpec
from fdiv_core.paper.ranking import EVERY, Budgeting, Ranked, rank
from pages.analysis.samples import drivers
from pages.analysis.scene import optimum
from pages.ui.frame import as_markdown
from pages.ui.links import MOST_COMPARED
from pages.ui.settings import View, divergence_of
from pages.ui.state import session
from pages.ui.widgets import bound_to

_POWER = DIVERGENCES["power"]


def ranked(specs: Iterable[DivergenceSpec], loss: fd.Loss, budgeting: Budgeting) -> list[Ranked]:
    return rank([(spec, divergence_of(spec)) for spec in specs], loss, budgeting, optimum)


def outlier_warnings(rows: Sequence[Ranked], view: View) -> list[str]:
    """For a sample: the rows that its few largest values drive. A large one is spot-checked."""
    solved = [row for row in rows if row.is_finite] if view.size else []
    driven = [
        row.div.label
        for row in (solved if view.size <= 200_000 else solved[-1:])
        if row.best and row.budget and drivers(row.div, view.law, row.budget, row.best.value)
    ]
    return [f"⚠ The sample's few largest values drive: {', '.join(driven)}."] * bool(driven)


def _powers(specs: Iterable[DivergenceSpec]) -> list[Spec[fd.Divergence]]:
    return [spec for spec in specs if isinstance(spec, Spec) and spec.entry is _POWER]


def _set(specs: Iterable[DivergenceSpec]) -> None:
    chosen = tuple(dict.fromkeys(specs))
    if len(chosen) > MOST_COMPARED:
        raise fd.InputError(f"at most {MOST_COMPARED} divergences can be compared")
    session().change(compare=chosen)


def _accept_powers(text: str) -> None:
    parse, chosen = _POWER.parameter("p").parse, session().view.compare
    powers = [Spec.of(_POWER, p=parse(word)) for word in re.findall(r"[^\s,;]+", text)]
    _set([*(spec for spec in chosen if spec not in _powers(chosen)), *powers])


def choose_several(view: View) -> None:
    if not view.offers("compare"):
        return
    every = dict.fromkeys([*EVERY, *view.compare, view.divergence])
    named = {str(spec): spec for spec in every if spec not in _powers(every)}
    first, binding = bound_to(
        "compare",
        [str(spec) for spec in view.compare if str(spec) in named],
        lambda names: _set([*(named[x] for x in names), *_powers(session().view.compare)]),
    )
    st.pills(
        "Divergences",
        list(named),
        selection_mode="multi",
        default=[name for name in first if name in named],
        format_func=lambda name: as_markdown(divergence_of(named[name]).label),
        **binding,
    )
    text = ", ".join(exact_text(spec.values[0][1]) for spec in _powers(view.compare))
    first, binding = bound_to("powers", text, _accept_powers, drafts=True)
    tip = "Any number of exponents p, other than 0 and 1, with commas between them."
    st.text_input("Powers p", first, placeholder="1.25, 1.5, 3", help=tip, **binding)
