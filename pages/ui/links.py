"""What is on screen, and how a link spells it. Links are a stored format: see docs/app.md."""

import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import fdiv_core as fd
from fdiv_core.bounds import FORMS, check_form
from fdiv_core.divergences.catalogue import DIVERGENCES
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.parameters import BUDGET, CLIP, LAMBDA, SHIFT
from fdiv_core.specs import Spec, exact_text


@lru_cache(128)
def built(spec: Spec[Any], clip: float | None = None) -> Any:
    """One object for each spec, so that the caches keyed on it are shared by all users."""
    return spec.build() if clip is None else built(spec, None).clip(clip)


CHI2 = Spec.of(DIVERGENCES["chi2"])
_PARETO = Spec.of(LOSSES["pareto"], alpha=3)


def power_spec(p: float) -> Spec[fd.Divergence]:
    return CHI2 if p == 2 else Spec.of(DIVERGENCES["power"], p=p)


@dataclass(frozen=True)
class View:
    divergence: Spec[fd.Divergence] = CHI2
    loss: Spec[fd.Loss] = _PARETO
    clip: float | None = None
    budget: float = 0.1
    form: str = "plain"
    lam: float | None = None
    c: float | None = None
    follow: bool = False

    @property
    def div(self) -> fd.Divergence:
        return built(self.divergence, None)

    @property
    def law(self) -> fd.Loss:
        return built(self.loss, self.clip)


def _choice(name: str, options: Mapping[str, Any], text: str) -> Any:
    if text not in options:
        raise fd.InputError(f"{name} must be {' or '.join(options)}, got {reprlib.repr(text)}")
    return options[text]


_PARSERS: dict[str, Callable[[str], Any]] = {
    "divergence": partial(Spec.parse, "divergence", DIVERGENCES),
    "loss": partial(Spec.parse, "loss", LOSSES),
    "clip": CLIP.parse,
    "budget": replace(BUDGET, high=1e300).parse,
    "form": partial(_choice, "form", {form: form for form in FORMS}),
    "lam": LAMBDA.parse,
    "c": SHIFT.parse,
    "follow": partial(_choice, "follow", {"0": False, "1": True}),
}


def apply_texts(view: View, texts: Mapping[str, str]) -> tuple[View, list[str]]:
    """`view` with every valid entry of `texts` applied, and what was wrong with the others."""
    problems = []
    for name, text in texts.items():
        try:
            if name not in _PARSERS:
                raise fd.InputError(f"there is no setting {reprlib.repr(name)}")
            view = replace(view, **{name: _PARSERS[name](text)})
        except fd.InputError as error:
            problems.append(str(error))
    return view, problems


def from_query(query: Mapping[str, str]) -> tuple[View, list[str]]:
    view, problems = apply_texts(View(), query)
    try:
        check_form(view.div, view.form)
    except fd.InputError as error:
        view = replace(view, form="plain")
        problems.append(str(error))
    return view, problems


def to_query(view: View) -> dict[str, str]:
    """Defaults are spelt out too, so that a link outlives a change of default."""
    query = {"divergence": str(view.divergence), "loss": str(view.loss)}
    numbers = {"clip": view.clip, "budget": view.budget}
    if not view.follow:
        numbers |= {"lam": view.lam, "c": view.c}
    query |= {
        name: exact_text(x) for name, x in numbers.items() if x is not None and math.isfinite(x)
    }
    return query | {"form": view.form} | ({"follow": "1"} if view.follow else {})
