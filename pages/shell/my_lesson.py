"""The lesson that the user is writing. Any page can add to it, and the Tour edits and shows it."""

from collections.abc import Generator, Iterable, Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from threading import Lock
from typing import Any

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.exports import lesson
from pages.exports.lesson import Lesson
from pages.exports.step import Step
from pages.shell.blocks import Progress
from pages.shell.datasets import OWN_DATA, Source
from pages.shell.links import to_query
from pages.shell.page import Page
from pages.shell.settings import Changes, Setting
from pages.shell.view import CONTROLS, DATA, FOLLOW, PRESENT, View

MINE = "mine"  # how the Tour's link names it
_FIRST_SLIDERS = 3  # that a new step gets. With more, each would have few stops in a file


@dataclass(eq=False)
class Build:
    """The making of a lesson's file. It outlives a run, so that a click does not start it again."""

    work: Generator[Progress, None, str] | None = None
    outcome: bytes | Exception | None = None
    lock: Any = field(default_factory=Lock)


def _is_another_lesson(_: View, changed: Set[Setting[Any]]) -> bool:
    return any(setting.name in ("lesson", MY_LESSON.name, DATA.name) for setting in changed)


BUILD: Setting[Build | None] = Setting("build", None, is_stale=_is_another_lesson)
# These have a text, so that the browser's snapshot carries them over a restart of the server.
MY_LESSON = Setting("my_lesson", Lesson("My lesson"), lesson.read, linked=False)
SAVED = Setting("saved_lesson", "", str, linked=False)  # the `hash_lesson` of the last download

OWN_DATA_WARNING = (
    "This is made from your own data. It holds the names of the file and the column, and numbers "
    "from which single values can be read. Anyone who gets it can see them."
)
OWN_DATA_NOTE = "This is made from its author's own data."


def hash_lesson(one: Lesson) -> str:
    """Hash a lesson, so as to tell whether it has changed."""
    return sha256(str(one).encode()).hexdigest()


def is_unsaved(view: View) -> bool:
    """Whether the lesson has steps, and has changed since it was last downloaded."""
    return bool(view[MY_LESSON].steps) and hash_lesson(view[MY_LESSON]) != view[SAVED]


def pack_lesson(view: View) -> str:
    """What js/storage.js keeps: a line with `SAVED`, and then the TOML. Empty for no lesson."""
    return f"{view[SAVED]}\n{view[MY_LESSON]}" if view[MY_LESSON].steps else ""


def unpack_lesson(stored: str) -> Changes:
    """The changes that bring back what `pack_lesson` gave."""
    saved, _, toml = stored.partition("\n")
    return {MY_LESSON: lesson.read(toml) if stored else MY_LESSON.default, SAVED: saved}


def has_own_data(view: View, page: Page) -> bool:
    """Whether the page shows the user's own data at this view."""
    if page.host:
        with suppress(fd.InputError):  # no step is on screen
            _, page, view = page.host.unwrap(view)
    sources = (x for setting in page.settings if isinstance(x := view[setting], Source))
    return OWN_DATA in to_query(view, page).values() or any(x.content for x in sources)


def link_to(view: View, page: Page) -> str:
    """A step's link to this view."""
    return f"/{page.path}?{lesson.query_text(to_query(view.reset(PRESENT, CONTROLS), page))}"


def step_of(view: View, page: Page, shown: Iterable[Panel]) -> Step:
    """A step with what is at the top of the page: the first charts, and their sliders."""
    if page.host:
        step, page, view = page.host.unwrap(view)
        return replace(step, view=link_to(view, page))
    names = {part.name for board in page.boards for part in board.parts}
    if not (panel := next((x for x in shown if names & {*x.figures, *x.tables}), None)):
        raise fd.InputError("this view has no chart or table that a lesson can show")
    sliders = panel.controls.sliders if panel.controls else ()
    controls = [x.name for x in sliders if not x.hidden][:_FIRST_SLIDERS]
    controls += panel.controls.handles if panel.controls else ()
    controls += [FOLLOW.name] * bool(panel.controls and panel.controls.seek)
    tables, charts = tuple(panel.tables)[:1], tuple(panel.figures)
    return Step(
        f"A view of {page.title}",
        link_to(view, page),
        charts[: 1 if tables else 3 if len(charts) == 3 else 2],
        tables,
        bool(panel.readout or panel.terms),
        tuple(controls),
    )


def with_steps(view: View, steps: Iterable[Step]) -> Changes:
    """The change that gives the user's lesson these steps."""
    return {MY_LESSON: replace(view[MY_LESSON], steps=tuple(steps))}
