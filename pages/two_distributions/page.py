"""The layout of Two distributions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core.risk import make_loss
from pages.charts.case import build_spec
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Input, Opening, Text, offer
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import (
    FAMILIES,
    MIXTURE,
    choose_clip,
    choose_transform,
    pick_family,
    type_mixture,
)
from pages.shell.page import Page
from pages.shell.settings import Changes, Setting
from pages.shell.several import COMPARED, choose_several
from pages.shell.view import View
from pages.two_distributions.along import ALONG_PARAMETER
from pages.two_distributions.bounds import draw_bounds
from pages.two_distributions.charges import draw_charges
from pages.two_distributions.closest import CLOSEST
from pages.two_distributions.densities import (
    draw_densities,
    draw_pair,
    draw_ratio,
    preview_densities,
)
from pages.two_distributions.joint_range import JOINT_RANGE, choose_axes
from pages.two_distributions.program import export
from pages.two_distributions.scene import MOST_DRAWN, name_pair, write_caption
from pages.two_distributions.settings import (
    ACROSS,
    ALONG,
    CLIP,
    EXAMPLES,
    GAP,
    LOG_DENSITY,
    MODEL,
    OF_BOUNDS,
    PAIR,
    TRUTH,
    UP,
    USUAL_CLIP,
    WITH_LOSS,
)
from pages.two_distributions.sliders import list_controls
from pages.two_distributions.table import DIRECTIONS

_FAMILIES = FAMILIES | {MIXTURE: "Two bumps, or a mixture"}
_OPENING = Opening(
    "How far apart are two distributions?",
    "A divergence adds up their differences into one number, which also limits how far the true "
    "mean can lie above the model's.",
)


def _find_example(view: View) -> str | None:
    """Find the example that is on screen, if any."""
    shown = (name for name, x in EXAMPLES.items() if all(view[k] == v for k, v in x.case.items()))
    return next(shown, None)


def _pick_example(view: View, name: str | None) -> Changes:
    if name not in EXAMPLES:
        return {}
    example = EXAMPLES[name]
    return example.case | {ALONG: example.along, LOG_DENSITY: example.is_logarithmic}


def _pick_family(setting: Setting[Any], view: View, name: str) -> Changes:
    return {setting: pick_family(view[setting], name)}


def _choose_family(view: View, setting: Setting[Any]) -> Block:
    if not view.offers(setting):
        return None
    pick, name = partial(_pick_family, setting), view[setting].name
    chooser = Input(
        "select", f"{setting.name}-family", setting.label, name, pick, setting.doc, _FAMILIES
    )
    return Group("stack", [chooser, type_mixture(view, setting)])


def _list_choices(view: View) -> Iterator[Block]:
    if view.offers(MODEL) and view.offers(TRUTH):
        titles = {name: example.title for name, example in EXAMPLES.items()}
        name = _find_example(view)
        chooser = Input("select", "example", "Examples", name, _pick_example, "", titles)
        yield Group("stack", [chooser, Text(EXAMPLES[name].point, "info") if name else None])
    yield [_choose_family(view, TRUTH), _choose_family(view, MODEL)]
    swap = offer(view, "Swap ν and π", {MODEL: view[TRUTH], TRUTH: view[MODEL]}, "swap")
    yield [swap, controls.control(view, LOG_DENSITY)]
    model = build_spec(view[MODEL])
    yield choose_transform(view, model)
    with suppress(fd.InputError, fd.ConvergenceError):  # the board says why there is no such loss
        model = make_loss(model, view.step, None)
    yield choose_clip(view, model, CLIP)
    yield choose_several(view)
    if len(view[COMPARED]) > MOST_DRAWN:
        yield Text(f"The charts show the first {MOST_DRAWN}, and the table all of them.", "caption")


def _show(view: View) -> Iterator[Block]:
    yield Group("sidebar", list(_list_choices(view)))
    yield _OPENING
    yield BOTH
    yield [Heading("What happens as you keep moving that slider?"), ALONG_PARAMETER]
    yield [Heading("Does the direction matter?"), DIRECTIONS]
    yield [Heading("Which single bump is closest to two?"), CLOSEST]
    title = "If one divergence is small, must another be small too?"
    yield Group("fold", [choose_axes(view), JOINT_RANGE], title)


BOTH = Board(
    "pair",
    [
        Chart("densities", draw_densities, (*WITH_LOSS, LOG_DENSITY), preview_densities),
        Chart("charges", draw_charges, (*PAIR, COMPARED, LOG_DENSITY)),
        Chart("bounds", draw_bounds, OF_BOUNDS),
    ],
    list_controls,
    caption=write_caption,
    fallback=list_controls,
    size=lambda view: 0,
)
FOR_LESSONS = replace(
    BOTH,
    charts=[
        Chart("pair", draw_pair, (*PAIR, LOG_DENSITY), preview_densities),
        Chart("ratio", draw_ratio, (*PAIR, LOG_DENSITY)),
    ],
    caption=name_pair,
)
PAGE = Page(
    "two-distributions",
    "Two distributions",
    (*OF_BOUNDS, LOG_DENSITY, ALONG, GAP, ACROSS, UP),
    [FOR_LESSONS, BOTH, ALONG_PARAMETER, DIRECTIONS, CLOSEST, JOINT_RANGE],
    _show,
    export=export,
    defaults=lambda view: {CLIP: USUAL_CLIP},
)
