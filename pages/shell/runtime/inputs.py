"""Streamlit's widgets, kept in step with the view."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common import Parameter, exact_text
from pages.shell.blocks import Accept, Input, NumberInput, escape_markdown
from pages.shell.datasets import Source
from pages.shell.runtime.choices import draw_choice, hash_options
from pages.shell.runtime.compute_lock import computing
from pages.shell.runtime.session import WidgetVersion, session
from pages.shell.runtime.streamlit_private import forget_upload


def _bind(
    name: str, shown: Any, accept: Accept, widget: Callable[..., Any], keeps_draft: bool = False
) -> None:
    """Draw `widget(first value, key=…, on_change=…)`, so that it shows `shown`.

    When something else changes the value, the widget is replaced by a version with a new key.
    Setting its state instead would overwrite what is being typed, and a message still on its way
    with the old value would then count as a change back.
    """
    mine = session()
    version = mine.versions.get(name, WidgetVersion(0, None, None))
    on_screen = version.resumed or f"{name}.{version.number}" in st.session_state
    if name in mine.drafts and not (on_screen and mine.drafts[name][0] == shown):
        del mine.drafts[name]
    if not on_screen or (shown != version.latest and name not in mine.drafts):
        mine.versions[name] = version = WidgetVersion(version.number + 1, shown, shown)
    key = f"{name}.{version.number}"

    def report() -> bool:
        # After an interrupted run, Streamlit also calls this for widgets that have not changed.
        if st.session_state[key] == version.latest:
            return False
        version.latest = st.session_state[key]
        mine.drafts.pop(name, None)
        try:
            with computing():
                mine.change(accept(mine.view, version.latest))
        except (fd.InputError, fd.ConvergenceError) as error:
            mine.refuse(name, f"Not changed: {error}.")
            if keeps_draft:
                mine.drafts[name] = shown, f"Not used: {error}. The page shows what it did before."
        return True

    widget(version.first, key=key, on_change=mine.callback(report))
    # A new session had no callback for a change that was made before it drew the widget.
    resumed, version.resumed = version.resumed, False
    if resumed and report():
        st.rerun()


def _show_problem(name: str) -> None:
    mine = session()
    if problem := mine.drafts[name][1] if name in mine.drafts else mine.problems.get(name):
        # channel.js looks for this key, to drop a click that was meant for the refused value.
        st.container(key=f"refused-{name}").warning(escape_markdown(problem))


def _widget(block: Input, first: Any, **binding: Any) -> None:
    more = {"help": block.tip or None, **block.streamlit, **binding}
    match block.kind:
        case "toggle":
            st.toggle(block.label, first, **more)
        case "text":
            st.text_input(block.label, first, **more)
        case "area":
            st.text_area(block.label, first, **more)
        case _:
            draw_choice(block.kind, block.label, block.titles, first, **more)


def _uploader(block: Input) -> None:
    """It hands each file over and starts afresh, so that the view holds the only copy."""
    mine = session()
    version = mine.versions.setdefault(block.key, WidgetVersion(0, None, None))
    key = f"{block.key}.{version.number}"
    allowed = st.get_option("server.maxUploadSize")  # a widget's own limit would override it
    megabytes = min(block.streamlit.get("max_upload_size", allowed), allowed)

    def take() -> None:
        # After an interrupted run this is called again, with a stand-in for the forgotten file.
        if hasattr(file := st.session_state[key], "getvalue"):
            source = Source(file.name, file.getvalue(), max_bytes=megabytes * 10**6)
            mine.change(block.accept(mine.view, source))
            forget_upload(file.file_id)
            version.number += 1

    st.file_uploader(
        block.label,
        key=key,
        on_change=mine.callback(take),
        help=block.tip,
        max_upload_size=megabytes,
    )


def _paste_form(block: Input) -> None:
    def take() -> None:
        source = Source.typed(st.session_state[block.key])
        source = replace(source, max_bytes=st.get_option("server.maxUploadSize") * 10**6)
        session().change(block.accept(session().view, source))

    with st.popover(block.label), st.form(f"{block.key}-form", border=False):
        st.text_area("Losses", key=block.key, placeholder=block.tip, height=200, width=380)
        st.form_submit_button("Read them", type="primary", on_click=take)


def draw_input(block: Input) -> None:
    """A widget, and below it the reason why its last value was refused, if it was."""
    if block.kind in ("file", "paste"):
        return _uploader(block) if block.kind == "file" else _paste_form(block)
    # In a container, a message does not move the next widget, which would lose the focus.
    with st.container(width="content" if block.kind == "segments" else "stretch"):
        name = f"{block.key}-{hash_options(block.titles)}" if block.titles else block.key
        _bind(name, block.value, block.accept, partial(_widget, block), block.keeps_draft)
        return _show_problem(name)


def _usual_values(parameter: Parameter) -> list[float]:
    low, high = parameter.slider
    step = next(s for s in (0.01, 0.05, 0.1, 0.25, 1.0) if (high - low) / s <= 190)
    stops = np.round(np.arange(math.ceil(low / step - 1e-9), high / step + 1e-9) * step, 2) + 0.0
    return [stop for stop in stops.tolist() if stop not in parameter.excluded]


def draw_number(block: NumberInput) -> None:
    """A slider and a box for one number. The box widens for a long one."""
    parameter, text = block.parameter, exact_text(block.value)
    stops = _usual_values(parameter) if block.stops is None else block.stops

    def slider(first: float, **binding: Any) -> None:
        options = sorted({*stops, float(first), block.value})
        tip = f"{parameter.meaning}."
        label = f"{parameter.symbol} {parameter.title}".strip()
        left.select_slider(label, options, float(first), exact_text, help=tip, **binding)

    with st.container():
        share = min(max(0.14 + 0.04 * len(text), 0.3), 0.8)
        left, right = st.columns(
            [1 - share, share], vertical_alignment="bottom", gap="xsmall", wrap=False
        )
        _bind(f"{block.key}-slider", block.value, block.accept, slider)
        box = partial(right.text_input, f"{parameter.symbol}, typed", label_visibility="collapsed")
        _bind(f"{block.key}-box", text, lambda view, x: block.accept(view, parameter.parse(x)), box)
        _show_problem(f"{block.key}-slider")
        _show_problem(f"{block.key}-box")
