"""The view of a case whose bound is infinite: why, a picture, and the remedies in one click."""

import math

import streamlit as st

from fdiv_core.bounds import why_infinite
from pages.analysis import remedies
from pages.analysis.scene import Case
from pages.figures import remedies as pictures
from pages.figures.style import Figure, divergence_line, number
from pages.ui.frame import as_markdown
from pages.ui.sections import offer, offer_clip
from pages.ui.settings import CHI2, View, divergence_of, power_spec


def explain(case: Case) -> None:
    sinks = case.best.value == -math.inf
    heading = "The worst case is −∞" if sinks else "The bound is +∞ for every λ and c"
    st.subheader(heading, anchor=False)
    if math.isfinite(case.best.value):
        st.markdown(as_markdown(why_infinite(case.div, case.loss, 1.0, 0.0)))
        st.markdown(f"{as_markdown(case.best.reason)} That is **{number(case.best.value)}**.")
    else:
        st.markdown(as_markdown(case.best.reason))
    with st.container(horizontal=True):
        if sinks:
            offer("Use Pearson χ² with ρ = 0.1", primary=True, divergence=CHI2, budget=0.1)
            return
        offer_clip()
        if (p := remedies.usual_power(case.loss)) is not None:
            label = "Use Pearson χ² (power p = 2)" if p == 2 else f"Use the power p = {number(p)}"
            offer(label, divergence=power_spec(p))


def figures(view: View, case: Case) -> dict[str, Figure]:
    if case.best.value < math.inf:
        return {}
    clipped = remedies.against_clip(case.div, case.loss, case.budget)
    if clipped[1].min() == -math.inf:  # clipping leaves only the lower tail's infinity
        return {}
    sweeps = [(case.div.label, divergence_line(view.divergence), clipped)]
    p = remedies.usual_power(case.loss)
    if p is None:
        return {"clip": pictures.against_clip(case.loss, sweeps)}

    spec = power_spec(p)
    steeper = divergence_of(spec)
    levelling = remedies.against_clip(steeper, case.loss, case.budget)
    sweeps.append((f"{steeper.label} levels off", divergence_line(spec), levelling))
    powers = remedies.against_power(case.loss, case.budget)
    return {
        "clip": pictures.against_clip(case.loss, sweeps),
        "power": pictures.against_power(case.loss, powers, divergence_line(power_spec(3))),
    }
