"""The controls that choose a loss: a distribution, a function of it, a fitted tail and a clip."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Spec
from fdiv_core.losses import LOSSES, TRANSFORMS, MixtureSpec, cached, parse_loss
from pages.charts.scales import number, rounded
from pages.shell import controls
from pages.shell.blocks import Block, Group, Input, Text, offer
from pages.shell.datasets import OWN_DATA
from pages.shell.remedies import clip_levels, usual_clip
from pages.shell.settings import Changes, Setting
from pages.shell.view import (
    CLIP,
    DATA,
    FIT_TAIL,
    LOSS,
    PRESENT,
    SHAPING,
    TRANSFORM,
    View,
    check_loss,
    use_data,
)

MIXTURE = "mixture"
TWO_BUMPS = parse_loss("0.4*normal:loc=-3+0.6*normal:loc=3")
FAMILIES = {name: entry.title for name, entry in LOSSES.items()} | {MIXTURE: "Mixture"}
USUAL_FITTED_SHARE = 0.1

_CLIP_TIP = "Use min(h, M). A clipped loss is bounded, so every divergence gives a finite bound."
_FIT_TIP = (
    "A sample cannot go beyond its largest value. This puts a generalised Pareto tail, fitted to "
    "its largest values, in their place."
)


def pick_family(spec: Any, name: str) -> Spec[fd.Loss]:
    """Name a distribution of another family, with the same location and scale."""
    if name == MIXTURE:
        return TWO_BUMPS
    values = dict(spec.values) if isinstance(spec, Spec) else {}
    return Spec.of(LOSSES[name], **{key: values[key] for key in ("loc", "scale") if key in values})


def _pick_loss(view: View, name: str) -> Changes:
    if name == OWN_DATA:
        return use_data(view, data) if (data := view[DATA]) else {}
    was_data = dict.fromkeys(SHAPING) if view.size else {}  # they were on the data's scale
    return {LOSS: pick_family(view[LOSS], name)} | was_data


def type_mixture(view: View, setting: Setting[Any]) -> Block:
    """Make a box for the spelling of a mixture, if the setting is one."""
    if not isinstance(view[setting], MixtureSpec):
        return None
    tip = "Each part is a weight, a star and a distribution, as in 0.9*normal + 0.1*pareto:alpha=3."
    tip = tip.replace("*", r"\*")
    return controls.control(view, setting, label="Its parts", tip=tip, keeps_draft=True)


@cached
def _describe_outcome(outcome: fd.Loss) -> Block:
    """Say where the values of a named distribution lie, for a reader who does not know it."""
    with suppress(fd.ConvergenceError):
        median, high = (number(outcome.quantile(p), 3) for p in (0.5, 0.999))
        return Text(
            f"Half of its values are at most {median}, and 99.9% at most {high}.", "caption"
        )
    return None


def choose_distribution(
    view: View, label: str = LOSS.label, tip: str = LOSS.doc, sliders: bool = True
) -> Block:
    """Make the list of distributions, and the controls of the chosen one's shape."""
    if not view.offers(LOSS):
        return None
    titles = FAMILIES
    if data := view[DATA]:
        titles = {OWN_DATA: "Synthetic example" if data.source.synthetic else "Your data"} | titles
    chooser = Input("select", label, label, view[LOSS].name, _pick_loss, tip, titles)
    shapes = controls.list_parameters(view, LOSS) if sliders else None
    description = None if view.size else _describe_outcome(view.outcome)
    return Group("stack", [chooser, type_mixture(view, LOSS) or shapes, description])


@cached
def _list_places(outcome: fd.Loss) -> list[float]:
    """List round outcomes from the lowest to the highest, for a slider."""
    found = [outcome.sketch().quantile(p) for p in 1 / (1 + np.exp(np.linspace(8, -8, 41)))]
    return sorted({_round_place(outcome, x) for x in found if np.isfinite(x)})


def _round_place(outcome: fd.Loss, x: float) -> float:
    return rounded(x, max(outcome.spread, abs(x - outcome.centre)) / 3)


def _pick_transform(outcome: fd.Loss, view: View, name: str) -> Changes:
    """Choose a function, with its centre at the median or its level high up."""
    if name not in TRANSFORMS:
        return {TRANSFORM: None}
    places = {"centre": 0.5, "level": 0.9}
    own = places.keys() & TRANSFORMS[name].examples
    values = {key: _round_place(outcome, outcome.quantile(places[key])) for key in own}
    return controls.check_change(view, TRANSFORM, Spec.of(TRANSFORMS[name], **values))


def choose_transform(view: View, outcome: fd.Loss, label: str = TRANSFORM.label) -> Block:
    """Make the list of the functions of an outcome, and the controls of the chosen one."""
    if not view.offers(TRANSFORM):
        return None
    titles = {"x": "x itself"} | {name: entry.title for name, entry in TRANSFORMS.items()}
    tip = "A loss may be a gain's negative, an error such as (x − m)², or what exceeds a level d."
    name = spec.name if (spec := view[TRANSFORM]) else "x"
    pick = partial(_pick_transform, outcome)
    numbers = controls.list_parameters(view, TRANSFORM)
    with suppress(fd.ConvergenceError):
        if numbers:  # the first is in the units of the outcome
            numbers[0] = replace(numbers[0], stops=_list_places(outcome))
    return Group(
        "stack", [Input("select", TRANSFORM.name, label, name, pick, tip, titles), numbers]
    )


def offer_fitted_tail(view: View, share: float = USUAL_FITTED_SHARE) -> Block:
    """Make a switch that gives a sample a fitted tail."""
    if not (view.size and view.offers(FIT_TAIL)):
        return None

    def toggle(view: View, on: bool) -> Changes:
        return controls.check_change(view, FIT_TAIL, share if on else None)

    return Input("toggle", FIT_TAIL.name, FIT_TAIL.label, bool(view[FIT_TAIL]), toggle, _FIT_TIP)


def offer_fit_as_remedy(view: View, key: str, share: float = USUAL_FITTED_SHARE) -> Block:
    """Make a button that lets a sample's loss go beyond its largest value, if a tail fits."""
    if not view.size or view[FIT_TAIL] or view.loss is not view.unclipped:
        return None
    with suppress(fd.InputError):
        check_loss(view.update({FIT_TAIL: share}))
        return offer(view, "Fit a tail, to go beyond the largest value", {FIT_TAIL: share}, key)
    return None


def _list_clip_stops(outcome: fd.Loss, view: View, level: float) -> Sequence[float]:
    try:
        return clip_levels(outcome, 60)
    except fd.ConvergenceError:
        return [level / 2 - 1, level / 2]


def choose_clip(
    view: View, loss: fd.Loss, setting: Setting[Any] = CLIP, slider: bool = True
) -> Block:
    """Make a switch that clips a loss, and perhaps a slider for the level."""
    stops = partial(_list_clip_stops, loss) if slider else None
    return controls.clip(view, setting, _CLIP_TIP, lambda _: usual_clip(loss), stops)


def choose_loss(view: View, sliders: bool = True) -> Block:
    """Make all the controls of the loss. A page may have its own `sliders` for shape and clip."""
    place = controls.list_parameters(view, LOSS, optional=True)
    rest: Block = Group("fold", place, "Location and scale") if place else None
    if view.size and not view[FIT_TAIL]:
        sample = "A sample ends at its largest value, so every bound on it is finite."
        rest = Text(sample, "caption")
    return [
        choose_distribution(view, sliders=sliders),
        choose_transform(view, view.outcome),
        choose_clip(view, view.unclipped, slider=sliders),
        offer_fitted_tail(view),
        None if view[PRESENT] else rest,
    ]
