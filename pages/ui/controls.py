"""The sidebar's controls. Each follows from a catalogue entry and its parameters."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

import fdiv_core as fd
from fdiv_core.bounds import FORMS
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.parameters import CLIP, Entry, Parameter
from fdiv_core.specs import Spec, exact_text
from pages.analysis.remedies import clip_levels, usual_clip
from pages.ui.links import View, built
from pages.ui.state import session


@dataclass
class _Edition:
    number: int
    first: Any
    latest: Any


def bound_to(name: str, shown: Any, accept: Callable[[Any], None]) -> tuple[Any, dict[str, Any]]:
    """The first value and the arguments of a widget that shows `shown` and reports to `accept`.

    When something else changes the value, the widget is replaced by an edition with a new key.
    Setting its state instead would overwrite what is being typed, and a message still on its way
    with the old value would then count as a change back.
    """
    editions: dict[str, _Edition] = st.session_state.setdefault("widget-editions", {})
    edition = editions.setdefault(name, _Edition(0, shown, shown))
    if edition.latest != shown or f"{name}.{edition.number}" not in st.session_state:
        editions[name] = edition = _Edition(edition.number + 1, shown, shown)
    key = f"{name}.{edition.number}"

    def on_change() -> None:
        # After an interrupted run, Streamlit also calls this for widgets that have not changed.
        if st.session_state[key] == edition.latest:
            return
        edition.latest = st.session_state[key]
        try:
            accept(edition.latest)
        except (fd.InputError, fd.ConvergenceError) as error:
            session().refuse(str(error))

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


def _set_parameter(field: str, name: str, value: float) -> None:
    spec = getattr(session().view, field).changed(name, value)
    built(spec, None)  # refuses a combination that is out of range
    session().change(**{field: spec})


def _parameters(field: str, spec: Spec[Any], optional: bool) -> None:
    for name, value in spec.values:
        parameter = spec.entry.parameter(name)
        if parameter.optional == optional:
            key = f"{field}-{spec.entry.name}-{name}"
            number_control(key, parameter, value, partial(_set_parameter, field, name))


def _pick(
    field: str, label: str, catalogue: Mapping[str, Entry[Any]], spec: Spec[Any], tip: str
) -> None:
    def accept(name: str) -> None:
        before = dict(getattr(session().view, field).values)
        kept = {p.name: before[p.name] for p in catalogue[name].parameters if p.optional}
        session().change(**{field: Spec.of(catalogue[name], **kept)})

    first, binding = bound_to(field, spec.entry.name, accept)
    st.selectbox(
        label,
        list(catalogue),
        list(catalogue).index(first),
        format_func=lambda name: catalogue[name].title,
        help=tip,
        **binding,
    )
    _parameters(field, spec, optional=False)


def divergence_controls(view: View) -> None:
    tip = "How the distance from π is measured. The flatter f is, the more it asks of the tail."
    _pick("divergence", "Divergence", DIVERGENCES, view.divergence, tip)
    st.caption(f"Needs {view.div.need.phrase}.")


def loss_controls(view: View) -> None:
    _pick("loss", "Loss", LOSSES, view.loss, "The law π of the loss h.")
    first, binding = bound_to(
        "clipped",
        view.clip is not None,
        lambda on: session().change(
            clip=usual_clip(built(session().view.loss, None)) if on else None
        ),
    )
    tip = "Use min(h, M). A clipped loss is bounded, so every divergence gives a finite bound."
    st.toggle("Clip the loss", first, help=tip, **binding)
    if view.clip is not None:
        try:
            stops = clip_levels(built(view.loss, None), 60)
        except fd.ConvergenceError:
            stops = [view.clip / 2 - 1, view.clip / 2]
        number_control("clip", CLIP, view.clip, lambda level: session().change(clip=level), stops)
    with st.expander("Location and scale"):
        _parameters("loss", view.loss, optional=True)


def form_control(view: View) -> None:
    first, binding = bound_to("form", view.form, lambda form: session().change(form=form))
    st.segmented_control(
        "Form",
        FORMS,
        default=first,
        format_func=str.capitalize,
        required=True,
        disabled=not view.div.refinable,
        help="The refined form is tighter, but holds only for KL and for powers 1 < p ≤ 2.",
        **binding,
    )
