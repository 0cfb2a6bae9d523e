"""Which lesson and step are shown, and how the step's controls have been moved.

A step has a view of its own, so that going through a lesson leaves the user's settings alone.
"""

from collections.abc import Mapping, Set
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import fdiv_core as fd
from fdiv_core.common import Parameter, exact_text
from pages.exports import lesson
from pages.exports.lesson import Lesson, Step
from pages.shell.links import texts_of
from pages.shell.my_lesson import MINE, MY_LESSON, SAVED
from pages.shell.point import PointSettings, own_point
from pages.shell.settings import Changes, Setting, choice, numeric
from pages.shell.view import DATA, FOLLOW, LAM, PLACEMENT, C, View
from pages.tour import staging

TOUR, GALLERY = "tour", "gallery"


@cache
def shipped() -> dict[str, Lesson]:
    """The lessons in lessons/, by the names of their files. The Tour is first."""
    paths = sorted(Path(__file__).with_name("lessons").glob("[!.]*.toml"))
    found = {path.stem: lesson.read(path.read_bytes()) for path in paths}
    return {TOUR: found[TOUR], **found}


def lesson_of(view: View) -> Lesson:
    """The chosen lesson."""
    return view[MY_LESSON] if view[LESSON] == MINE else shipped()[view[LESSON]]


def step_of(view: View) -> Step | None:
    """The chosen step. The user's own lesson may have none."""
    return next(iter(lesson_of(view).steps[view[STEP] - 1 :]), None)


def _check_step(view: View) -> None:
    # A lesson with no steps may be on its way from the browser's storage.
    if 0 < (count := len(lesson_of(view).steps)) < view[STEP]:
        raise fd.InputError(f"step must be at most {count} in this lesson, got {view[STEP]}")


def _is_another_step(view: View, changed: Set[Setting[Any]]) -> bool:
    is_edited = MY_LESSON in changed and view[LESSON] == MINE
    return is_edited or not changed.isdisjoint((LESSON, STEP))


LESSON = choice(
    "lesson",
    TOUR,
    {name: one.title for name, one in shipped().items()} | {MINE: "My lesson"},
    "Lesson",
    doc=f"The lesson. No link holds the steps of `{MINE}`, which is the one that you write.",
    implies=lambda view, name: {STEP: 1},
)
STEP: Setting[int] = numeric(
    Parameter("step", "", "The step", 1, lesson.MOST_STEPS, closed=True, whole=True),
    1,
    "Back and Next",
    presented=True,
    check=_check_step,
)
DIAL: Setting[float | None] = numeric(
    Parameter("dial", "", "The value of the step's slider, if it has only one", 0),
    None,
    "The step's slider",
    "price",
    if_left_out="the step's own",
    is_stale=_is_another_step,
)
MOVED: Setting[str | None] = Setting(
    "moved",
    None,
    str,
    doc="The step's other controls that have been moved.",
    values="settings, spelt as in a link",
    is_stale=_is_another_step,
)
POINT = PointSettings._make(replace(x, is_stale=_is_another_step) for x in own_point())
SETTINGS: tuple[Setting[Any], ...] = (LESSON, STEP, DIAL, MOVED, *POINT, MY_LESSON, SAVED)


def dial_of(step: Step) -> str | None:
    """The name of the step's only control, if that is a slider over a positive range."""
    name = step.controls[0] if len(step.controls) == 1 else ""
    return name if name in step.ranges and step.ranges[name][0] > 0 else None


def dial_at(view: View, step: Step) -> float | None:
    """The nearest value to the link's `dial` that the step's slider has."""
    if (name := dial_of(step)) is None or (value := view[DIAL]) is None:
        return None
    setting = staging.known_on(staging.page_at(step.path)).get(name)
    value = min(max(value, step.ranges[name][0]), step.ranges[name][1])
    return round(value) if setting and setting.parameter and setting.parameter.whole else value


def _has_point(step: Step) -> bool:
    return not {LAM.name, C.name, FOLLOW.name}.isdisjoint(step.controls)


def _moves(view: View) -> dict[str, str]:
    return dict(parse_qsl(view[MOVED] or "", keep_blank_values=True))


def inner_view(view: View, step: Step) -> tuple[View, dict[str, str]]:
    """The step's own view as the user has left it, and what is wrong with any of the moves."""
    texts = _moves(view)
    if (name := dial_of(step)) and (value := dial_at(view, step)) is not None:
        texts[name] = exact_text(value)
    texts[PLACEMENT.name] = view[POINT.placement]
    if _has_point(step) and (point := texts_of(view, POINT[:3])):
        texts |= {FOLLOW.name: "0"} | point
    return staging.moved(step, staging.first_view(step, view[DATA]), texts)


def point_of(step: Step, inner: View) -> Changes:
    """The step's point (λ, c) as the Tour's own settings, if the user can move it."""
    known = staging.known_on(staging.page_at(step.path))
    return {own: inner[known[own.name]] for own in POINT} if _has_point(step) else {}


def receive(view: View, texts: Mapping[str, str]) -> tuple[Changes, dict[str, str]]:
    """The changes that these moves of the step's controls make, and why any is refused."""
    try:
        if not (step := step_of(view)):
            return {}, {}
        inner, problems = staging.moved(step, inner_view(view, step)[0], texts)
    except fd.InputError as error:  # the message was meant for another step
        return {}, dict.fromkeys(texts, str(error))
    changes, moves = point_of(step, inner), _moves(view)
    for name in texts.keys() - problems.keys() - {x.name for x in changes} - {PLACEMENT.name}:
        if name == dial_of(step):
            changes[DIAL] = Parameter(name, "", "", share=True).parse(texts[name])
        else:
            moves = {key: x for key, x in moves.items() if key.partition(".")[0] != name}
            moves[name] = texts[name]
    return changes | {MOVED: lesson.query_text(moves) or None}, problems
