"""Explore's one board: its charts, and the sliders, caption and read-out that they share."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pages.charts.figure import Figure
from pages.charts.panel import Action, Caption, Controls, Live, Readout, Slider
from pages.charts.theme import divergence_line
from pages.explore import figures, infinite, sweeps
from pages.explore.headline import moment_latex, moment_markup
from pages.explore.pin import PINNED, find_ghost, find_pinned, mention_pin
from pages.explore.scene import Scene
from pages.explore.settings import EXERCISE, FORM
from pages.shell.blocks import Block
from pages.shell.boards import Board, Chart
from pages.shell.point import POINT, budget_slider, point_controls
from pages.shell.remedies import explain_infinity
from pages.shell.summary import caption
from pages.shell.view import CASE, DIVERGENCE, FOLLOW, LAM, C, View, once_per_view

_FORMULA = (
    "The formula below gives a bound at any setting of two dials, the scale <i>λ</i> and the shift "
    "<i>c</i>. Its green part depends on the divergence, and the tab called Duality shows why. The "
    "sign E<sub><i>π</i></sub> stands for a mean under the model"
)
_PLUS = ", and (…)<sub>+</sub> turns a negative number into 0 and keeps any other"


@once_per_view
def build_scene(view: View) -> Scene | None:
    """Build the numbers of the view's case, unless its bound is infinite."""
    case = view.case
    if not case.has_finite_points:
        return None
    looks = view[FORM], POINT.place(view, case), divergence_line(view[DIVERGENCE])
    return Scene(case, *looks, view[EXERCISE], find_ghost(view))


def _draw(draw: Callable[[Scene], Figure | None], view: View) -> Figure | None:
    return draw(scene) if (scene := build_scene(view)) else None


def _preview(view: View) -> Live | None:
    return scene.preview if (scene := build_scene(view)) else None


def _list_loss_sliders(view: View, placement: str) -> list[Slider]:
    return [
        replace(x.slider, also={"placement": placement}) for x in sweeps.list_sweeps(view).values()
    ]


def _list_controls(view: View) -> Controls:
    if not (scene := build_scene(view)):
        arrival = "review" if view[EXERCISE] else "optimum"
        return Controls([budget_slider(view.case), *_list_loss_sliders(view, arrival)])
    reveal = Action("Reveal the optimum", {EXERCISE.name: "0"}) if view[EXERCISE] else None
    main = point_controls(scene.case, scene.point, view[FOLLOW], action=reveal)
    return replace(main, sliders=[*main.sliders, *_list_loss_sliders(view, "keep")])


def _list_fallback(view: View) -> Controls:
    return Controls([budget_slider(view.case, stream=True), *_list_loss_sliders(view, "review")])


def _write_caption(view: View) -> Caption:
    has_plus = "_+" in moment_latex(view.div, view[FORM])[0]
    then = f"{_FORMULA}{_PLUS if has_plus else ''}."
    has_charts = view.case.has_finite_points or bool(infinite.choose_contrast(view))
    return mention_pin(caption(view, then), find_pinned(view), has_charts)


def _read_out(view: View) -> Readout:
    if scene := build_scene(view):
        return scene.readout
    value = -math.inf if view.case.best.value == -math.inf else math.inf
    return Readout(view[FORM], value, moment_markup(view.div, view[FORM]), base=value)


def _explain(view: View) -> Iterator[Block]:
    if not view.case.has_finite_points:
        yield explain_infinity(view)


def _declare_sweep(name: str) -> Chart[Figure]:
    draw, preview = partial(sweeps.draw_sweep, name), partial(sweeps.preview_sweep, name)
    return Chart(name, draw, _AT_POINT, preview, is_late=True)


_OF_CASE = (*CASE, EXERCISE, *PINNED.values())
_AT_POINT = (*_OF_CASE, LAM, C, FOLLOW, FORM)

BOUND = Board(
    "bound",
    [
        Chart("plane", partial(_draw, figures.draw_plane), _AT_POINT, _preview),
        Chart("slices", partial(_draw, figures.draw_slices), _AT_POINT, _preview),
        Chart("budget", partial(_draw, figures.draw_against_budget), _AT_POINT, _preview),
        Chart("measures", figures.draw_worst_case, _OF_CASE),
        Chart("clip", infinite.draw_clip_remedy, _OF_CASE),  # where the loss has no clip
        Chart("power", infinite.draw_power_remedy, _OF_CASE),
        *map(_declare_sweep, ("shape", "shape1", "clip")),
    ],
    _list_controls,
    caption=_write_caption,
    readout=_read_out,
    above=_explain,
    also_reads=_AT_POINT,
    fallback=_list_fallback,
)
FOR_LESSONS = replace(
    BOUND,
    charts=[Chart("clips", infinite.draw_clips, CASE), Chart("powers", infinite.draw_powers, CASE)],
)
