"""How a link spells a view. Links are a stored format: see docs/links.md."""

import math
import re
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core.bounds import FORMS, check_form
from fdiv_core.common.parameters import BUDGET, CLIP, LAMBDA, SHIFT, Parameter
from fdiv_core.common.specs import Spec, exact_text
from fdiv_core.formula.naming import DivergenceSpec, parse_divergence
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.pac_bayes.assumptions import EPSILON
from fdiv_core.pac_bayes.learning import REACH
from fdiv_core.paper.ranking import MATCHES
from fdiv_core.paper.reweighting import BOOST, TAIL
from fdiv_core.paper.tail_assumptions import ASSUMPTIONS, ORDER
from fdiv_core.risk import CONFIDENCE
from pages.analysis.samples import TOP
from pages.ui.datasets import DATA, EXAMPLE, example
from pages.ui.settings import View, divergence_of

CAP = Parameter("cap", "M", "Clip level: the loss becomes min(|Y − θ|, M)", 1e-60, 1e60)
MOST_COMPARED = 20
TOUR_STEPS = 8
NEEDS_DATA = (
    "its loss is a file of data, which no link holds. Load that file on the Data page. Until "
    "then, the numbers here are for another loss"
)


def _choice(name: str, options: Mapping[str, Any], text: str) -> Any:
    if text not in options:
        raise fd.InputError(f"{name} must be {' or '.join(options)}, got {reprlib.repr(text)}")
    return options[text]


def _word(name: str, words: Iterable[str]) -> Callable[[str], str]:
    return partial(_choice, name, {word: word for word in words})


def _switch(name: str) -> Callable[[str], bool]:
    return partial(_choice, name, {"0": False, "1": True})


def _whole(name: str, low: int, high: int, text: str) -> int:
    value = Parameter(name, name, "", low, high, closed=True).parse(text)
    if not value.is_integer():
        raise fd.InputError(f"{name} must be a whole number, got {value:g}")
    return int(value)


def checked_divergence(text: str) -> DivergenceSpec:
    spec = parse_divergence(text)
    divergence_of(spec)  # refuses a formula that is not convex
    return spec


def _divergences(text: str) -> tuple[DivergenceSpec, ...]:
    names = [name for name in text.split(";") if name.strip()]
    if len(names) > MOST_COMPARED:
        raise fd.InputError(f"compare may list {MOST_COMPARED} divergences, got {len(names)}")
    return tuple(dict.fromkeys(checked_divergence(name) for name in names))


def _controls(text: str) -> tuple[str, ...]:
    names = tuple(re.findall(r"[^\s,;]+", text))
    for name in names:
        if name not in _PARSERS:
            raise fd.InputError(f"controls must name settings, got {reprlib.repr(name)}")
    return names


_PARSERS: dict[str, Callable[[str], Any]] = {
    "divergence": checked_divergence,
    "loss": partial(Spec.parse, "loss", LOSSES),
    "clip": CLIP.parse,
    "budget": replace(BUDGET, high=1e300).parse,
    "form": _word("form", FORMS),
    "lam": LAMBDA.parse,
    "c": SHIFT.parse,
    "follow": _switch("follow"),
    "compare": _divergences,
    "match": _word("match", [*MATCHES, "nu"]),
    "tail": TAIL.parse,
    "boost": BOOST.parse,
    "printed": _switch("printed"),
    "assume": _word("assume", ASSUMPTIONS),
    "order": ORDER.parse,
    "seed": partial(_whole, "seed", 0, 999_999),
    "t": Parameter("t", "t", "A density ratio", 0, 1e6).parse,
    "s": Parameter("s", "s", "A slope", -1e100, 1e100).parse,
    "confidence": CONFIDENCE.parse,
    "top": TOP.parse,
    "level": Parameter("level", "level", "A mean to reach").parse,
    "cap": CAP.parse,
    "n": partial(_whole, "n", 1, 100_000),
    "epsilon": replace(EPSILON, low=1e-30).parse,
    "repeat": Parameter("repeat", "s", "Chance of a repeat", 0, 0.999, closed=True).parse,
    "prior_centre": Parameter("prior_centre", "", "", -REACH, REACH, closed=True).parse,
    "prior_width": Parameter("prior_width", "", "", 0.01, 1e6, closed=True).parse,
    "experiments": _switch("experiments"),
    "step": partial(_whole, "step", 1, TOUR_STEPS),
    "dial": Parameter("the step's slider (dial)", "", "", 0).parse,
    "exercise": _switch("exercise"),
    "present": _switch("present"),
    "controls": _controls,
}


def _changes(view: View, name: str, text: str) -> dict[str, Any]:
    if name not in _PARSERS:
        raise fd.InputError(f"there is no setting {reprlib.repr(name)}")
    if (name, text) == ("loss", EXAMPLE):
        return {"loss": example(), "data": view.data or example()}
    if (name, text) == ("loss", DATA):
        if not view.data:
            raise fd.InputError(NEEDS_DATA)
        return {"loss": view.data}
    return {name: _PARSERS[name](text)}


def apply_texts(view: View, texts: Mapping[str, str]) -> tuple[View, list[str]]:
    """`view` with every valid entry of `texts` applied, and what was wrong with the others."""
    problems = []
    for name, text in texts.items():
        try:
            view = replace(view, **_changes(view, name, text))
        except (fd.InputError, fd.ConvergenceError) as error:
            problems.append(str(error))
    return view, problems


def from_query(query: Mapping[str, str], base: View) -> tuple[View, list[str]]:
    view, problems = apply_texts(base, query)
    problems = [x + ". In a link, write + as %2B" * ("must be a formula" in x) for x in problems]
    try:
        check_form(view.div, view.form)
    except fd.InputError as error:
        view = replace(view, form="plain")
        problems += [str(error)] * ("form" in query)
    return view, problems


def _spelt(value: Any) -> str | None:
    match value:
        case None | False:
            return None
        case int() | float():
            return exact_text(value) if math.isfinite(value) else None
        case tuple():
            return ";".join(map(str, value))
    return str(value)


def to_query(view: View, settings: Iterable[str]) -> dict[str, str]:
    """Defaults are spelt out too, so that a link outlives a change of default."""
    if view.follow and "follow" in settings:
        view = replace(view, lam=None, c=None)
    texts = {name: _spelt(getattr(view, name)) for name in settings}
    return {name: text for name, text in texts.items() if text is not None}
