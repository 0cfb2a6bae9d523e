"""The layout of a lesson: a step's words beside its panel, and the other lessons below."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.exports.lesson import read_shipped
from pages.exports.question import write_words
from pages.exports.step import Step, in_step
from pages.shell import controls
from pages.shell.blocks import (
    Accept,
    Block,
    Columns,
    Group,
    Heading,
    Input,
    Link,
    Pager,
    Prose,
    Section,
    Text,
    flatten,
    offer,
    plain,
    verbatim,
)
from pages.shell.links import spell_changes, to_query
from pages.shell.my_lesson import MINE
from pages.shell.page import Host, Page
from pages.shell.settings import Changes
from pages.shell.view import CONTROLS, DATA, HAS_TOURED, PRESENT, View
from pages.tour import editor, saving, settings, staging
from pages.tour.choices import list_choices
from pages.tour.settings import GALLERY, LESSON, MOVED, STEP, TOUR, get_lesson
from pages.tour.staging import Stage

_CARDS_IN_A_ROW = 4


def _pass_on(accept: Accept, view: View, given: Any) -> Changes:
    """Take what a page's own widget would change as a move of the step's controls."""
    changes = accept(settings.unwrap(view)[2], given)
    return settings.receive(view, spell_changes(changes))[0]


def _borrow_widgets(view: View, stage: Stage) -> Block:
    """Borrow the page's own widgets for the step's controls that are not sliders."""

    def list_inputs(*names: str) -> dict[str, Input]:
        shown = flatten(stage.page.show(stage.view.update({CONTROLS: names})))
        return {x.key: x for x in shown if isinstance(x, Input)}

    names = [x for x in stage.step.controls if x not in stage.sliders]
    names = names if view.keeps(MOVED.name) else list(filter(view.keeps, names))
    found = [x for key, x in list_inputs(*names).items() if key not in list_inputs()]
    passed = [replace(x, key=f"step-{x.key}", accept=partial(_pass_on, x.accept)) for x in found]
    return Columns(passed, align="center") if passed else None


def _pick(name: str, view: View, text: str) -> Changes:
    return settings.receive(view, {name: text})[0]


def _offer_choices(view: View, stage: Stage) -> Iterator[Block]:
    """Offer the few values that the step lists for a setting, unless it has the whole control."""
    known = staging.list_settings(stage.page)
    for choice in list_choices(stage.step, staging.open_step(stage.step, view[DATA]), known):
        setting = known[choice.name]
        now = spell_changes({setting: stage.view[setting]})[choice.name]
        titles = {text: verbatim(title) for text, title in choice.titles.items()}
        looks = f"choice-{choice.name}", choice.label, now if now in titles else None
        is_kept = view.keeps(MOVED.name) or view.keeps(choice.name)
        if is_kept and choice.name not in stage.step.controls:
            yield Input("segments", *looks, partial(_pick, choice.name), titles=titles)


def _build_picture(step: Step, view: View) -> Iterator[Block]:
    try:
        with in_step(view[STEP], step.title):
            inner, problems = settings.replay_moves(view, step)
            stage = yield from staging.build_step(step, inner)
            if not view[MOVED]:
                yield from staging.check(stage)
            choices = list(_offer_choices(view, stage))
    except fd.InputError as error:
        yield [plain(f"This cannot be shown. In {error}.", "warning")]
        yield Panel()
        return
    yield [plain(f"Left out of the link: {x}.", "warning") for x in problems.values()]
    yield Group("row", choices, "step-choices") if choices else None
    yield _borrow_widgets(view, stage)
    yield stage.assemble()


def _link_to_page(view: View) -> Iterator[Block]:
    with suppress(fd.InputError):
        _, page, inner = settings.unwrap(view)
        query = to_query(inner.reset(PRESENT, CONTROLS), page)
        yield Link(page.path, f"Open this in {page.title} →", query)


def _step(view: View, step: Step) -> Iterator[Block]:
    place, count = view[STEP], len(get_lesson(view).steps)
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
    picture = Section(key, partial(_build_picture, step), size=size)
    link = Section("full-page", _link_to_page)
    words = Prose("words", write_words(step))
    if view[LESSON] == MINE and not view[PRESENT]:
        shown = [picture, link] if step.view else None
        yield Columns([[editor.edit_words(view, step), words], shown], [1, 2.35])
        yield editor.edit_parts(view, step)
    elif not step.view:
        yield Group("stack", words, "bare-words")
    elif step.is_wide:
        yield [Group("stack", words, "wide-words"), picture, link]
    else:
        yield Columns([words, [picture, link]], [1, 2.35])


def _cards(cards: list[Block]) -> Iterator[Block]:
    for start in range(0, len(cards), _CARDS_IN_A_ROW):
        yield Columns(cards[start : start + _CARDS_IN_A_ROW], border=True)


def _card(name: str, place: int, title: str, about: str) -> Block:
    query = {LESSON.name: name, STEP.name: str(place)}
    return [Link(PAGE.path, f"**{title}** →", query), Text(about)]


def _other_lessons() -> Iterator[Block]:
    yield Heading("More lessons", anchor="lessons")
    others = {name: x for name, x in read_shipped().items() if name not in (TOUR, GALLERY)}
    firsts = {name: x.steps[0].text.partition("\n\n")[0] for name, x in others.items()}
    own = "Add views from any page, write their text, and then present them or post them as a file."
    cards = [_card(name, 1, x.title, firsts[name]) for name, x in others.items()]
    yield from _cards([*cards, _card(MINE, 1, "Write your own", own)])
    yield Heading("Gallery: one idea each", anchor="gallery")
    steps = enumerate(read_shipped()[GALLERY].steps, 1)
    yield from _cards([_card(GALLERY, k, x.title, x.text.partition("\n\n")[0]) for k, x in steps])


def _show(view: View) -> Iterator[Block]:
    steps, is_mine = get_lesson(view).steps, view[LESSON] == MINE
    titles = {place: verbatim(f"{place}. {x.title}") for place, x in enumerate(steps, 1)}
    if view[PRESENT]:
        step = settings.get_step(view)
        yield list(_step(view, step)) if step else editor.EMPTY
        return
    listed = controls.control(view, STEP, "radio", label="Steps", tip="", titles=titles)
    chooser = controls.control(view, LESSON, "select", tip="")
    yield Group("sidebar", [chooser, listed if steps else None, editor.offer_files(view)])
    yield Group("stack", editor.show_message(view), "notices-lesson")
    yield list(_step(view, step)) if (step := settings.get_step(view)) else editor.EMPTY
    if view[LESSON] == TOUR:
        yield from _other_lessons()
    yield editor.check_opened(view) if is_mine else None
    yield Group("sidebar", saving.offer_file(view) if steps else None)


PAGE = Page(
    "tour",
    "Tour",
    settings.SETTINGS,
    [],
    _show,
    resolve=lambda view: view.update({HAS_TOURED: True}),
    host=Host(settings.unwrap, settings.receive),
)
