"""Controls for the settings. Those for the divergence follow from the catalogue."""

from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import CUSTOM, FUNCTIONS, REVERSE, FormulaSpec, ReverseSpec
from pages.charts.case import build_spec
from pages.shell.blocks import Block, Group, Input, NumberInput, offer, plain
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import (
    DIVERGENCE,
    FORMULAS,
    MATCH,
    View,
    check_divergence,
)

_OWN = {"f": "Your own f", "g": "From a moment function g"}
_EXAMPLES = {"f": "(t-1)*log(t)", "g": "t^1.5*log(e+t)"}
_SYNTAX = f"Use t, numbers, e, pi, `+ - * / ^` and {', '.join(FUNCTIONS)}."
_FORMULA_TIPS = {
    "f": f"A convex f with f(1) = 0. Its conjugate is computed numerically. {_SYNTAX}",
    "g": "A convex g that grows faster than t. You get the divergence whose bound needs only a "
    f"finite mean of g(h₊), as in Appendix A.2 of the paper that the glossary cites. {_SYNTAX}",
}


def control(view: View, setting: Setting[Any], kind: Any = None, **more: Any) -> Block:
    """The usual widget for a setting: segments for a choice, a toggle for a switch, else a box."""
    if not view.offers(setting):
        return None
    value = view[setting]
    kind = kind or (
        "segments" if setting.titles else "toggle" if isinstance(value, bool) else "text"
    )
    is_typed = kind in ("text", "area")

    def accept(_: View, given: Any) -> Changes:
        return {setting: setting.parse(given) if is_typed and setting.parse else given}

    more = {"label": setting.label, "tip": setting.doc, "titles": setting.titles} | more
    return Input(
        kind, setting.name, value=spell(value) if is_typed else value, accept=accept, **more
    )


def check_change(view: View, setting: Setting[Any], value: Any) -> Changes:
    """Give a setting a value, or raise `InputError` if that does not go with the view."""
    setting.check(view.update({setting: value}))
    return {setting: value}


def _set_parameter(setting: Setting[Any], name: str, view: View, value: float) -> Changes:
    if not isinstance(spec := view[setting], Spec):
        return {}
    build_spec(spec := spec.changed(name, value))  # refuses a combination that is out of range
    return check_change(view, setting, spec)


def list_parameters(view: View, setting: Setting[Any], optional: bool = False) -> list[NumberInput]:
    """Make a control for each parameter of a setting's spec, or else for each optional one."""
    spec = view[setting]
    return [
        NumberInput(
            f"{setting.name}-{spec.name}-{name}",
            spec.entry.parameter(name),
            value,
            partial(_set_parameter, setting, name),
        )
        for name, value in (spec.values if isinstance(spec, Spec) else ())
        if spec.entry.parameter(name).optional == optional
    ]


def _take_formula(key: str, view: View, text: str) -> Changes:
    if not text.strip():
        raise fd.InputError(f"{key} needs a formula, such as {_EXAMPLES[key]}")
    return {DIVERGENCE: check_divergence(f"{CUSTOM}:{key}={text}")}


def _formula_box(spec: FormulaSpec) -> Block:
    key, accept = spec.key, partial(_take_formula, spec.key)
    shown = f"formula-{key}", f"{key}(t)", spec.text, accept, _FORMULA_TIPS[key]
    return Input("text", *shown, keeps_draft=True, streamlit={"placeholder": _EXAMPLES[key]})


def offer_formula(view: View) -> Block:
    """A short way to the box for one's own f, which is otherwise at the end of a list."""
    spec = FormulaSpec.of("f", view[FORMULAS["f"]] or _EXAMPLES["f"])
    is_typed = isinstance(view[DIVERGENCE], FormulaSpec)
    return None if is_typed else offer(view, "Type your own f", {DIVERGENCE: spec})


def _pick_divergence(view: View, name: str) -> Changes:
    if name in _OWN:
        return _take_formula(name, view, view[FORMULAS[name]] or _EXAMPLES[name])
    return {DIVERGENCE: Spec.of(DIVERGENCES[name])} if name in DIVERGENCES else {}


def divergence(view: View, label: str = "Divergence", with_need: bool = True) -> Block:
    """The list of divergences, the chosen one's parameters or formula, and what it needs."""
    if not view.offers(DIVERGENCE):
        return None
    spec = view[DIVERGENCE]
    titles = {name: entry.title for name, entry in DIVERGENCES.items()} | _OWN
    if isinstance(spec, ReverseSpec):
        titles[REVERSE] = view.div.label
    name = spec.key if isinstance(spec, FormulaSpec) else spec.name
    parts: Block = [
        Input("select", label, label, name, _pick_divergence, DIVERGENCE.doc, titles),
        list_parameters(view, DIVERGENCE),
        _formula_box(spec) if isinstance(spec, FormulaSpec) else None,
        plain(f"Its bound is finite if the loss has {view.div.need.brief}.", "caption")
        if with_need
        else None,
    ]
    return Group("stack", parts)  # or else a new parameter would rebuild every control below it


def matching(view: View) -> Block:
    """A switch for matching the divergences by curvature, on a page that has no other way."""
    tip = (
        "Gives each divergence the budget ρ times its curvature f″(1). All then allow the same "
        "small changes of π, and differ only in the large ones."
    )

    def toggled(_: View, on: bool) -> Changes:
        return {MATCH: "curvature" if on else "raw"}

    toggle = "matched", "Match by curvature", view[MATCH] == "curvature", toggled, tip
    return Input("toggle", *toggle) if view.offers(MATCH) else None


def clip(view: View, setting: Setting[float | None], tip: str, usual: Any, stops: Any) -> Block:
    """A switch that clips at `usual(view)`, and a slider over any `stops(view, level)`."""
    if not view.offers(setting) or not setting.parameter:
        return None

    def toggled(view: View, on: bool) -> Changes:
        return {setting: usual(view) if on else None}

    level, key = view[setting], setting.name
    toggle = Input("toggle", f"{key}-on", "Clip the loss", level is not None, toggled, tip)
    if level is None or not stops:
        return toggle
    slider = key, setting.parameter, level, lambda _, x: {setting: x}, stops(view, level)
    return [toggle, NumberInput(*slider)]
