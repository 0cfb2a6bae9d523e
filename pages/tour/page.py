"""The layout of a lesson: a step's words beside its panel, and the other lessons below."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.exports.lesson import Step, in_step
from pages.shell import controls
from pages.shell.blocks import (
    Accept,
    Block,
    Columns,
    Export,
    Group,
    Heading,
    Input,
    Link,
    Page,
    Pager,
    Prose,
    Remember,
    Section,
    Text,
    offer,
    plain,
    verbatim,
)
from pages.shell.links import to_query
from pages.shell.my_lesson import MINE, link_to
from pages.shell.settings import Changes, spelt
from pages.shell.view import CONTROLS, HAS_TOURED, PRESENT, View
from pages.tour import editor, saving, settings, staging
from pages.tour.settings import DIAL, GALLERY, LESSON, MOVED, STEP, TOUR, lesson_of, shipped
from pages.tour.staging import Stage, finished

_CARDS_IN_A_ROW = 3


def _as_released(panel: Panel) -> Panel:
    """Checks outside the project find the Tour's one slider and one chart under these names."""
    assert panel.controls
    sliders = [x if x.hidden else replace(x, test_id=DIAL.name) for x in panel.controls.sliders]
    first = next(iter(panel.figures), None)
    figures = {TOUR if name == first else name: x for name, x in panel.figures.items()}
    return replace(panel, controls=replace(panel.controls, sliders=sliders), figures=figures)


def _passed_on(accept: Accept, view: View, given: Any) -> Changes:
    step = settings.step_of(view)
    changes = accept(settings.inner_view(view, step)[0], given) if step else {}
    texts = {x.name: "0" if value is False else spelt(value) or "" for x, value in changes.items()}
    return settings.receive(view, texts)[0]


def _widgets(view: View, stage: Stage) -> Block:
    """The page's own widgets for the step's controls that are not sliders."""

    def inputs(*names: str) -> dict[str, Input]:
        shown = staging.flattened(stage.page.show(stage.view.updated({CONTROLS: names})))
        return {x.key: x for x in shown if isinstance(x, Input)}

    names = [x for x in stage.step.controls if x not in stage.sliders and view.keeps(x)]
    found = [x for key, x in inputs(*names).items() if key not in inputs()] if names else []
    passed = [replace(x, key=f"step-{x.key}", accept=partial(_passed_on, x.accept)) for x in found]
    return Columns(passed, align="center") if passed else None


def _picture(step: Step, view: View) -> Iterator[Block]:
    try:
        with in_step(view[STEP], step.title):
            inner, problems = settings.inner_view(view, step)
            stage = yield from Stage(step, inner).gather()
            if inner == settings.inner_view(view.reset(DIAL, MOVED, *settings.POINT), step)[0]:
                stage.check()
    except fd.InputError as error:
        yield [plain(f"This cannot be shown. In {error}.", "warning")]
        yield Panel()
        return
    yield [plain(f"Left out of the link: {x}.", "warning") for x in problems.values()]
    if (at := settings.dial_at(view, step)) not in (None, view[DIAL]):
        why = f"This step's slider goes as far as {at:,g}. The full page goes further."
        yield [Text(why, "caption"), Remember({DIAL: at})]
    yield [Remember(settings.point_of(step, stage.view)), _widgets(view, stage)]
    is_released = view[LESSON] == TOUR and settings.dial_of(step)
    yield _as_released(stage.panel()) if is_released else stage.panel()


def _full_page(step: Step, view: View) -> Iterator[Block]:
    """A link, which is made after the picture, so that it has the point that is shown."""
    with suppress(fd.InputError):
        page, inner = staging.page_at(step.path), settings.inner_view(view, step)[0]
        query = to_query(inner.reset(PRESENT, CONTROLS), page)
        yield Link(page.path, f"Open this in {page.title} →", query)


def _step(view: View, step: Step) -> Iterator[Block]:
    place, count = view[STEP], len(lesson_of(view).steps)
    # One button throughout, so that the keyboard's focus stays on it.
    label = "Start over" if place == count else "Next"
    buttons: Block = [
        offer(view, "Back", {STEP: place - 1}, "back") if place > 1 else None,
        offer(view, label, {STEP: place % count + 1}, "next", place < count),
        Pager(view[LESSON], place, count, view[PRESENT]) if view.offers(STEP) else None,
    ]
    counter = Text(f"Step {place} of {count}", grows=False)
    title = Group("stack", Heading(verbatim(step.title), anchor="step"))
    yield Group("row", [title, counter, buttons], "step-bar")
    size = view.size if staging.needs_data(step) else 0
    key = f"{view[LESSON]}-{place}-picture"
    picture = Section(key, partial(_picture, step), size=size)
    link = Section("full-page", partial(_full_page, step), size=0)
    words = Prose("words", step.text)
    if view[LESSON] == MINE and not view[PRESENT]:
        yield Columns([[editor.words(view, step), words], [picture, link]], [1, 2.1])
        yield editor.parts(view, step)
    elif step.is_wide:
        yield [Group("stack", words, "wide-words"), picture, link]
    else:
        yield Columns([words, [picture, link]], [1, 2.1])


def _cards(cards: list[Block]) -> Iterator[Block]:
    for start in range(0, len(cards), _CARDS_IN_A_ROW):
        yield Columns(cards[start : start + _CARDS_IN_A_ROW], [1] * _CARDS_IN_A_ROW, border=True)


def _card(name: str, place: int, title: str, about: str) -> Block:
    query = {LESSON.name: name, STEP.name: str(place)}
    return [Link(PAGE.path, f"**{title}** →", query), Text(about)]


def _other_lessons() -> Iterator[Block]:
    yield Heading("More lessons", anchor="lessons")
    others = {name: x for name, x in shipped().items() if name not in (TOUR, GALLERY)}
    firsts = {name: x.steps[0].text.partition("\n\n")[0] for name, x in others.items()}
    own = "Add views from any page, write their text, and then present them or post them as a file."
    cards = [_card(name, 1, x.title, firsts[name]) for name, x in others.items()]
    yield from _cards([*cards, _card(MINE, 1, "Write your own", own)])
    yield Heading("Gallery: one idea each", anchor="gallery")
    steps = enumerate(shipped()[GALLERY].steps, 1)
    yield from _cards([_card(GALLERY, k, x.title, x.text.partition("\n\n")[0]) for k, x in steps])


def _show(view: View) -> Iterator[Block]:
    yield Remember({HAS_TOURED: True})
    steps, is_mine = lesson_of(view).steps, view[LESSON] == MINE
    titles = {place: verbatim(f"{place}. {x.title}") for place, x in enumerate(steps, 1)}
    if view[PRESENT]:
        step = settings.step_of(view)
        yield list(_step(view, step)) if step else editor.EMPTY
        return
    listed = controls.control(view, STEP, "radio", label="Steps", tip="", titles=titles)
    chooser = controls.control(view, LESSON, "select", tip="")
    yield Group("sidebar", [chooser, listed if steps else None, editor.files(view)])
    yield Group("stack", editor.messages(view), "notices-lesson")
    yield list(_step(view, step)) if (step := settings.step_of(view)) else editor.EMPTY
    if view[LESSON] == TOUR:
        yield from _other_lessons()
    yield editor.checks(view) if is_mine else None
    yield Group("sidebar", saving.one_file(view) if steps else None)


def _as_step(view: View) -> Step:
    if not (step := settings.step_of(view)):
        raise fd.InputError("there is no step on screen")
    inner = settings.inner_view(view, step)[0]
    return replace(step, view=link_to(inner, staging.page_at(step.path)))


def _export(view: View) -> Export:
    try:
        step = _as_step(view)
        stage = finished(Stage(step, settings.inner_view(view, step)[0]).gather())
    except fd.InputError as error:
        return Export([f"Nothing is shown: {error}."], [])
    return stage.page.export(stage.view)


PAGE = Page(
    "tour", "Tour", settings.SETTINGS, _show, _export, receive=settings.receive, as_step=_as_step
)
