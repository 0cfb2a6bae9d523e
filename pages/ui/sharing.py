"""Links for a class: to this view, to present it, and to set it as an exercise."""

from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st
from streamlit.components import v2

from pages.exports.bundle import board_files
from pages.ui.links import to_query
from pages.ui.state import session

# The controls that a teacher can leave in, by the setting that each changes.
CONTROLS = {
    "lam": "λ",
    "c": "c",
    "follow": "Go to the optimum",
    "budget": "Budget",
    "divergence": "Divergence",
    "loss": "Loss",
    "clip": "Clip",
    "form": "Form",
    "compare": "Divergences",
    "match": "Way to compare",
    "tail": "Tail share",
    "boost": "Tail weight",
    "printed": "Rows as printed",
    "assume": "Assumption",
    "order": "Highest moment",
    "seed": "Seed",
    "t": "t",
    "s": "s",
    "cap": "Clip",
    "n": "n",
    "epsilon": "ε",
    "repeat": "Dependence",
    "prior_centre": "Prior centre",
    "prior_width": "Prior width",
    "experiments": "Experiments",
    "confidence": "Confidence",
    "top": "Tail share",
    "level": "Mean to reach",
    "step": "Back and Next",
    "dial": "The step's slider",
}


def _copy_button(key: str, label: str, query: dict[str, str], frame: bool = False) -> None:
    mount = v2.component("fdiv_copy", js=board_files()["copy.js"], isolate_styles=False)
    mount(key=key, data={"label": label, "query": urlencode(query), "frame": frame})


def copy_link() -> None:
    _copy_button("copy-link", "Copy the link", session().query())


def presentation_links() -> None:
    mine = session()
    offered = [name for name in CONTROLS if name in mine.page.settings]
    chosen = st.pills(
        "Controls to leave in",
        offered,
        selection_mode="multi",
        default=[
            name
            for name in offered
            if name in ("lam", "c", "follow", "budget", "step", "dial", "n", "t", "s")
        ],
        format_func=CONTROLS.__getitem__,
        key=f"presented-{mine.page.path}",
    )
    view = replace(mine.view, present=True, controls=tuple(chosen))
    query = mine.query() | to_query(view, ("present", "controls"))
    st.caption(
        "Large type, thick lines and only these controls. The browser's Back button returns."
    )
    with st.container(horizontal=True):
        if st.button("Present", type="primary"):
            mine.change(present=True, controls=view.controls, experiments=view.experiments)
            st.rerun()
        _copy_button("copy-presented", "Copy its link", query)
        _copy_button("copy-frame", "Copy HTML to embed it", query | {"embed": "true"}, frame=True)
