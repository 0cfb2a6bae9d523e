"""Streamlit's widgets, kept in step with the view."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.common.parameters import Parameter
from fdiv_core.common.specs import exact_text
from pages.ui.state import session


@dataclass
class _Edition:
    number: int
    first: Any
    latest: Any
    refused_at: Any = None  # what was shown when a draft was refused


def bound_to(
    name: str, shown: Any, accept: Callable[[Any], None], drafts: bool = False
) -> tuple[Any, dict[str, Any]]:
    """The first value and the arguments of a widget that shows `shown` and reports to `accept`.

    When something else changes the value, the widget is replaced by an edition with a new key.
    Setting its state instead would overwrite what is being typed, and a message still on its way
    with the old value would then count as a change back. With `drafts`, a refused value stays put.
    """
    editions: dict[str, _Edition] = st.session_state.setdefault("widget-editions", {})
    edition = editions.setdefault(name, _Edition(0, shown, shown))
    outdated = shown not in (edition.latest, edition.refused_at)
    if outdated or f"{name}.{edition.number}" not in st.session_state:
        editions[name] = edition = _Edition(edition.number + 1, shown, shown)
    key = f"{name}.{edition.number}"

    def on_change() -> None:
        # After an interrupted run, Streamlit also calls this for widgets that have not changed.
        if st.session_state[key] == edition.latest:
            return
        edition.latest, edition.refused_at = st.session_state[key], None
        try:
            accept(edition.latest)
        except (fd.InputError, fd.ConvergenceError) as error:
            session().refuse(str(error))
            edition.refused_at = shown if drafts else None

    return edition.first, {"key": key, "on_change": on_change}


def _stops(parameter: Parameter) -> list[float]:
    low, high = parameter.slider
    step = next(s for s in (0.01, 0.05, 0.1, 0.25, 1.0) if (high - low) / s <= 190)
    stops = np.round(np.arange(math.ceil(low / step - 1e-9), high / step + 1e-9) * step, 2) + 0.0
    return [stop for stop in stops.tolist() if stop not in parameter.excluded]


def number_control(
    key: str,
    parameter: Parameter,
    value: float,
    accept: Callable[[float], None],
    stops: Sequence[float] | None = None,
) -> None:
    """A slider over the usual values, beside a box that takes any valid one."""
    slider, box = st.columns([2.3, 1], vertical_alignment="bottom", gap="xsmall", wrap=False)
    first, binding = bound_to(f"{key}-slider", value, accept)
    slider.select_slider(
        parameter.symbol,
        sorted({*(_stops(parameter) if stops is None else stops), first, value}),
        first,
        format_func=exact_text,
        help=f"{parameter.meaning}.",
        **binding,
    )
    text, binding = bound_to(f"{key}-box", exact_text(value), lambda x: accept(parameter.parse(x)))
    box.text_input(f"{parameter.symbol}, typed", text, label_visibility="collapsed", **binding)


def _setting(name: str) -> tuple[Any, dict[str, Any]]:
    return bound_to(name, getattr(session().view, name), lambda x: session().change(**{name: x}))


def segments(setting: str, label: str, titles: Mapping[str, str], **options: Any) -> None:
    if not session().view.offers(setting):
        return
    first, binding = _setting(setting)
    st.segmented_control(
        label,
        list(titles),
        default=first,
        format_func=titles.__getitem__,
        required=True,
        wrap=True,
        **options,
        **binding,
    )


def switch(setting: str, label: str, tip: str) -> None:
    if session().view.offers(setting):
        first, binding = _setting(setting)
        st.toggle(label, first, help=tip, **binding)


def radio(setting: str, label: str, titles: Mapping[Any, str]) -> None:
    if not session().view.present:
        first, binding = _setting(setting)
        st.radio(label, list(titles), list(titles).index(first), titles.__getitem__, **binding)


def typed(setting: str, label: str, tip: str) -> None:
    """A box whose text is read as a link's would be."""
    if not session().view.offers(setting):
        return
    text = str(getattr(session().view, setting))
    first, binding = bound_to(setting, text, lambda x: session().commit({setting: x}))
    st.text_input(label, first, help=tip, **binding)
