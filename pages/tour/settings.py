"""Which lesson and step are shown, and how the step's controls have been moved.

A step has a view of its own, so that going through a lesson leaves the user's settings alone.
"""

from collections.abc import Mapping, Set
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

import fdiv_core as fd
from fdiv_core.common import Parameter
from pages.exports import lesson
from pages.exports.lesson import Lesson, read_shipped
from pages.exports.step import Step
from pages.shell import links
from pages.shell.my_lesson import MINE, MY_LESSON, SAVED
from pages.shell.page import Page
from pages.shell.settings import Changes, Setting, choice, numeric
from pages.shell.view import CONTROLS, DATA, PLACEMENT, PRESENT, View
from pages.tour import staging

TOUR, GALLERY = "tour", "gallery"
_POINT = ("follow", "lam", "c")


def get_lesson(view: View) -> Lesson:
    """Get the chosen lesson."""
    return view[MY_LESSON] if view[LESSON] == MINE else read_shipped()[view[LESSON]]


def get_step(view: View) -> Step | None:
    """Get the chosen step. The user's own lesson may have none."""
    return next(iter(get_lesson(view).steps[view[STEP] - 1 :]), None)


def _check_step(view: View) -> None:
    # A lesson with no steps may be on its way from the browser's storage.
    if 0 < (count := len(get_lesson(view).steps)) < view[STEP]:
        raise fd.InputError(f"step must be at most {count} in this lesson, got {view[STEP]}")


def _is_another_step(view: View, changed: Set[Setting[Any]]) -> bool:
    is_edited = MY_LESSON in changed and view[LESSON] == MINE
    return is_edited or not changed.isdisjoint((LESSON, STEP))


LESSON = choice(
    "lesson",
    TOUR,
    {name: one.title for name, one in read_shipped().items()} | {MINE: "My lesson"},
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
MOVED: Setting[str | None] = Setting(
    "moved",
    None,
    str,
    "The step's controls",
    "The step's controls that have been moved.",
    "settings, spelt as in a link",
    presented=True,
    is_stale=_is_another_step,
)
SETTINGS: tuple[Setting[Any], ...] = (LESSON, STEP, MOVED, MY_LESSON, SAVED)


def _list_moves(view: View) -> dict[str, str]:
    return dict(parse_qsl(view[MOVED] or "", keep_blank_values=True))


def replay_moves(view: View, step: Step) -> tuple[View, dict[str, str]]:
    """Make the step's own view as the user has left it, and say what is wrong with any move."""
    known = staging.list_settings(staging.find_page(step.path))
    moves = _list_moves(view) | {PLACEMENT.name: "keep"}
    inner, problems = links.move(staging.open_step(step, view[DATA]), known, moves)
    return inner.update({PRESENT: True, CONTROLS: step.offered}), problems


def _resolve(page: Page, inner: View) -> View:
    with suppress(fd.InputError, fd.ConvergenceError):  # the step's picture says why
        return page.resolve(inner)
    return inner


def unwrap(view: View) -> tuple[Step, Page, View]:
    """Get the step on screen, its page, and its own view."""
    if not (step := get_step(view)):
        raise fd.InputError("there is no step on screen")
    page = staging.find_page(step.path)
    return step, page, _resolve(page, replay_moves(view, step)[0])


def receive(view: View, texts: Mapping[str, str]) -> tuple[Changes, dict[str, str]]:
    """Work out the changes that these moves of the step's controls make, and why any is refused."""
    try:
        step, page, inner = unwrap(view)
    except fd.InputError as error:  # the message was meant for another step
        return {}, dict.fromkeys(texts, str(error))
    known = staging.list_settings(page)
    inner, problems = links.move(inner, known, texts)
    moves = _list_moves(view)
    for name in texts:
        if name not in problems and name != PLACEMENT.name:
            moves = {key: x for key, x in moves.items() if key.partition(".")[0] != name}
            moves[name] = texts[name]
    if step.has_point:  # it comes last, so that no other move displaces it
        inner = _resolve(page, inner)
        moves = {name: text for name, text in moves.items() if name not in _POINT}
        moves |= links.spell_changes({known[name]: inner[known[name]] for name in _POINT})
    return {MOVED: lesson.query_text(moves) or None}, problems
