"""Controls for the settings. Those for the divergence and the loss follow from the catalogue."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import CUSTOM, FUNCTIONS, REVERSE, FormulaSpec, ReverseSpec
from fdiv_core.losses import LOSSES
from pages.charts.case import build_spec
from pages.shell.blocks import Block, Group, Input, NumberInput, Text, offer, plain
from pages.shell.datasets import OWN_DATA
from pages.shell.remedies import clip_levels, usual_clip
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import (
    CLIP,
    DATA,
    DIVERGENCE,
    FORMULAS,
    LOSS,
    MATCH,
    PRESENT,
    View,
    check_divergence,
    use_data,
)

_OWN = {"f": "Your own f", "g": "From a moment function g"}
_EXAMPLES = {"f": "(t-1)*log(t)", "g": "t^1.5*log(e+t)"}
_SYNTAX = f"Use t, numbers, e, pi, `+ - * / ^` and {', '.join(FUNCTIONS)}."
_FORMULA_TIPS = {
    "f": f"A convex f with f(1) = 0. Its conjugate is computed numerically. {_SYNTAX}",
    "g": "A convex g that grows faster than t. You get the divergence whose bound needs only a "
    f"finite mean of g(h₊), as in the paper's Appendix A.2. {_SYNTAX}",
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


def _set_parameter(setting: Setting[Any], name: str, view: View, value: float) -> Changes:
    if not isinstance(spec := view[setting], Spec):
        return {}
    build_spec(spec := spec.changed(name, value))  # refuses a combination that is out of range
    return {setting: spec}


def _parameters(view: View, setting: Setting[Any], optional: bool = False) -> Block:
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
        _parameters(view, DIVERGENCE),
        _formula_box(spec) if isinstance(spec, FormulaSpec) else None,
        plain(f"Needs {view.div.need.phrase}.", "caption") if with_need else None,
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


def _pick_loss(view: View, name: str) -> Changes:
    if name == OWN_DATA:
        return use_data(view, data) if (data := view[DATA]) else {}
    if not isinstance(spec := view[LOSS], Spec):
        return {LOSS: Spec.of(LOSSES[name]), CLIP: None}
    kept = {key: x for key, x in spec.values if spec.entry.parameter(key).optional}
    return {LOSS: Spec.of(LOSSES[name], **kept)}


def law(view: View, label: str = "Loss", tip: str = LOSS.doc, sliders: bool = True) -> Block:
    """The list of losses, and the chosen one's parameters."""
    if not view.offers(LOSS):
        return None
    titles = {name: entry.title for name, entry in LOSSES.items()}
    if data := view[DATA]:
        titles = {OWN_DATA: "Synthetic example" if data.source.synthetic else "Your data"} | titles
    chooser = Input("select", label, label, view[LOSS].name, _pick_loss, tip, titles)
    return Group("stack", [chooser, _parameters(view, LOSS)]) if sliders else chooser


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


def _clip_stops(view: View, level: float) -> Sequence[float]:
    try:
        return clip_levels(view.unclipped, 60)
    except fd.ConvergenceError:
        return [level / 2 - 1, level / 2]


def loss(view: View, sliders: bool = True) -> Block:
    """The controls of the loss. A page may have its own `sliders` for the shape and the clip."""
    tip = "Use min(h, M). A clipped loss is bounded, so every divergence gives a finite bound."
    rest: Block = Group("fold", _parameters(view, LOSS, optional=True), "Location and scale")
    if view.size:
        sample = f"This is {view.unclipped.label}, so every bound is finite. Data shows its tail."
        rest = Text(sample, "caption")
    stops = _clip_stops if sliders else None
    clipping = clip(view, CLIP, tip, lambda view: usual_clip(view.unclipped), stops)
    return [law(view, sliders=sliders), clipping, None if view[PRESENT] else rest]
