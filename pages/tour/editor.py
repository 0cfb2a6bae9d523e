"""Editing the user's own lesson: its steps, their words and parts, and its TOML file."""

import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import fdiv_core as fd
from fdiv_core.common import Parameter
from fdiv_core.paper import EVERY
from fdiv_core.reading import quote
from pages.charts.case import USUAL_FOUR, build_spec
from pages.exports import lesson
from pages.exports.lesson import Lesson
from pages.exports.step import CONTROL_CHARACTER, MOST_CHARACTERS, Step, in_step
from pages.shell.blocks import (
    Block,
    Button,
    Download,
    Group,
    Input,
    Section,
    Text,
    plain,
    verbatim,
)
from pages.shell.datasets import Source
from pages.shell.my_lesson import (
    MINE,
    MY_LESSON,
    SAVED,
    hash_lesson,
    is_unsaved,
    link_to,
    with_steps,
)
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import DATA, DIVERGENCE, View, check_divergence
from pages.tour import settings, staging
from pages.tour.settings import LESSON, MOVED, STEP
from pages.tour.staging import Stage


class _Message(NamedTuple):
    """What the user's last action led to, and the buttons that answer it."""

    text: Text
    answers: dict[str, Changes]


_MESSAGE: Setting[_Message | None] = Setting(
    "message", None, is_stale=lambda view, changed: not changed <= {MOVED}
)
_UNCHECKED = Setting("unchecked", False, is_stale=lambda view, changed: True)  # a file just opened

EMPTY = Text(
    "Your lesson has no steps yet. Set up a view on any page, and press **Add this view to my "
    "lesson** in the sidebar. Or open a lesson's file, or edit a copy of a lesson from the list.",
    "info",
)
_NOT_DOWNLOADED = "You have not downloaded its last changes."
# A box takes no more than a lesson can keep, so that nothing which was typed is refused.
_ROOM = {key: {"max_chars": most} for key, most in MOST_CHARACTERS.items()}
_TEXT_TIP = "Markdown. Put a formula between dollar signs, or between two of them for its own line."
_NUMBER_TIPS = {
    "answer": "A number, or inf. With none, the student can only ask for the solution.",
    "tolerance": "How far from the answer a number may lie, such as 0.01. With none, it is a "
    "thousandth of the answer.",
}
_TIPS = {
    "charts": "They are shown in the order in which you pick them.",
    "tables": "",
    "controls": "Sliders and switches work in a saved file. A list needs a few chosen values.",
}


def _adopt(view: View, new: Lesson, more: Changes) -> Changes:
    """Make `new` the user's lesson, or ask first if steps would be lost."""
    changes: Changes = {MY_LESSON: new, SAVED: hash_lesson(new), LESSON: MINE, STEP: 1, **more}
    if not is_unsaved(view):
        return changes
    answers, own = {"Discard my changes": changes}, view[MY_LESSON].steps
    if 0 < len(new.steps) <= lesson.MOST_STEPS - len(own):
        shown: Changes = {LESSON: MINE, STEP: len(own) + 1}
        answers["Add its steps to mine"] = with_steps(view, own + new.steps) | shown | more
    warning = "You would lose your lesson, which has changes that you have not downloaded."
    return {_MESSAGE: _Message(Text(warning, "warning"), answers | {"Cancel": {_MESSAGE: None}})}


def _open_file(view: View, source: Source) -> Changes:
    try:
        new = lesson.read(source.content)
        for place, step in enumerate(new.steps, 1):
            with in_step(place, step.title):
                staging.find_page(step.path)
                if step.view and not staging.needs_data(step):
                    staging.open_step(step, None)
    except fd.InputError as error:
        why = plain(f"{quote(source.name)} was not opened: {error}.", "error")
        return {_MESSAGE: _Message(why, {})}
    return _adopt(view, new, {_UNCHECKED: True})


def _clean(typed: str) -> str:
    """The text with spaces for the control characters that come along from a PDF or from Word."""
    return CONTROL_CHARACTER.sub(" ", typed)


def _retitle(view: View, title: str) -> Changes:
    return {MY_LESSON: replace(view[MY_LESSON], title=_clean(title).strip())}


def _offer_words(view: View) -> Block:
    steps = view[MY_LESSON].steps
    if len(steps) == lesson.MOST_STEPS:
        return None
    added = with_steps(view, [*steps, Step("A step of words")]) | {STEP: len(steps) + 1}
    return Button("Add a step with no picture", added, "add-words")


def offer_files(view: View) -> Block:
    """Offer the ways to start a lesson of one's own, and to keep it."""
    one = settings.get_lesson(view)
    if view[LESSON] != MINE:
        return Button("Edit a copy of this lesson", _adopt(view, one, {}), "copy-lesson")
    saved: Changes = {SAVED: hash_lesson(one)}
    content, name = str(one).encode, lesson.file_name(one, "toml")
    keep: Block = [
        Input(
            "text",
            "edit-lesson",
            "Title of the lesson",
            one.title,
            _retitle,
            streamlit=_ROOM["title"],
        ),
        Download("Download the lesson", name, content, "application/toml", saved),
        Text(f"This browser keeps your lesson. {_NOT_DOWNLOADED * is_unsaved(view)}", "caption"),
        Button("Discard the lesson", _adopt(view, MY_LESSON.default, {}), "new-lesson"),
    ]
    tip, limit = "A .toml file.", {"max_upload_size": lesson.MOST_BYTES // 10**6}
    opener = Input("file", "lesson-file", "Open a lesson", None, _open_file, tip, streamlit=limit)
    return [Group("stack", keep if one.steps else None, "notices-keep"), _offer_words(view), opener]


def show_message(view: View) -> Block:
    """Show the outcome of the last action, if it needs a word."""
    if not (message := view[_MESSAGE]):
        return None
    buttons = [Button(label, changes) for label, changes in message.answers.items()]
    return Group("row", [message.text, buttons])


def _check_steps(view: View) -> Iterator[Block]:
    try:
        yield from staging.check_lesson(view[MY_LESSON], view[DATA], may_lack_data=True)
    except fd.InputError as error:
        yield plain(f"The lesson has a fault, in {error}.", "error")


def check_opened(view: View) -> Block:
    """Try each step of a file that was just opened, so that a fault can be mended here."""
    return Group("sidebar", Section("checks", _check_steps)) if view[_UNCHECKED] else None


def _edit_step(place: int, key: str, view: View, value: Any) -> Changes:
    steps = list(view[MY_LESSON].steps)
    if isinstance(value, str):
        value = _clean(value)
    edits: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value}
    if key == "controls":
        edits["ranges"] = {name: x for name, x in steps[place].ranges.items() if name in value}
        dropped = set(steps[place].controls) - set(value)
        edits["choices"] = {k: x for k, x in steps[place].choices.items() if k not in dropped}
        if DIVERGENCE.name in set(value) - set(steps[place].offered):
            edits["choices"][DIVERGENCE.name] = tuple(map(str, USUAL_FOUR))
    steps[place] = replace(steps[place], **edits)
    if key == "view" and value and not staging.needs_data(steps[place]):
        staging.open_step(steps[place], None)
    return with_steps(view, steps)


def _field(view: View, step: Step, kind: Any, key: str, label: str, **more: Any) -> Input:
    value, accept = getattr(step, key), partial(_edit_step, view[STEP] - 1, key)
    value = list(value) if isinstance(value, tuple) else value
    return Input(kind, f"edit-{key}-{view[STEP]}", label, value, accept, **more)


def _order_buttons(view: View) -> Iterator[Block]:
    steps, place = list(view[MY_LESSON].steps), view[STEP]
    step = steps.pop(place - 1)
    for label, to in (("Move earlier", place - 1), ("Move later", place + 1)):
        if 1 <= to <= len(steps) + 1:
            moved = with_steps(view, [*steps[: to - 1], step, *steps[to - 1 :]])
            yield Button(label, moved | {STEP: to}, label)
    undo: Changes = {MY_LESSON: view[MY_LESSON], STEP: place}
    message = _Message(Text(f"Deleted: {verbatim(step.title)}", "info"), {"Undo": undo})
    then: Changes = {STEP: max(min(place, len(steps)), 1), _MESSAGE: message}
    yield Button("Delete", with_steps(view, steps) | then, "delete-step")


def _edit_number(place: int, key: str, view: View, text: str) -> Changes:
    text = text.strip().replace("∞", "inf").replace("−", "-")
    if key == "answer" and text in ("inf", "+inf", "-inf"):
        return _edit_step(place, key, view, float(text))
    return _edit_step(place, key, view, Parameter(key, "", "").parse(text) if text else None)


def _edit_question(view: View, step: Step) -> Iterator[Block]:
    yield _field(view, step, "area", "question", "Question", streamlit=_ROOM["question"])
    for key, tip in _NUMBER_TIPS.items():
        accept, text = partial(_edit_number, view[STEP] - 1, key), spell(getattr(step, key)) or ""
        yield Input(
            "text",
            f"edit-{key}-{view[STEP]}",
            key.capitalize(),
            text,
            accept,
            tip,
            keeps_draft=True,
        )
    yield _field(view, step, "area", "solution", "Solution", streamlit=_ROOM["solution"])
    try:
        step.check_question()
    except fd.InputError as error:
        yield plain(f"This is not finished: {error}.", "caption")


def edit_words(view: View, step: Step) -> Block:
    """Offer the boxes for a step's title and text, and the buttons that move or delete it."""
    area = _ROOM["text"] | {"height": 190}
    return [
        Group("row", list(_order_buttons(view))),
        _field(view, step, "text", "title", "Title of the step", streamlit=_ROOM["title"]),
        _field(view, step, "area", "text", "Text", tip=_TEXT_TIP, streamlit=area),
        Group("fold", list(_edit_question(view, step)), "Ask a question"),
    ]


def _titles(stage: Stage, key: str) -> dict[str, str]:
    """Give a title to each name that can be picked. One that the page lacks stands for itself."""
    titles = stage.list_titles()[key]
    names = [*titles, *getattr(stage.step, key)]
    return {x: verbatim(textwrap.shorten(titles.get(x, x), 70, placeholder="…")) for x in names}


def _offer_divergences(view: View, step: Step) -> Block:
    """Offer the divergences among which the reader may choose."""

    def pick(view: View, texts: list[str]) -> Changes:
        others = {name: x for name, x in step.choices.items() if name != DIVERGENCE.name}
        own = {DIVERGENCE.name: tuple(texts)} if texts else {}
        return _edit_step(view[STEP] - 1, "choices", view, others | own)

    chosen = list(step.choices.get(DIVERGENCE.name, ()))
    texts = dict.fromkeys([*map(str, EVERY), *chosen])
    titles = {text: verbatim(build_spec(check_divergence(text)).label) for text in texts}
    label = "Divergences that the offline file has"
    return Input("pills", f"edit-choices-{view[STEP]}", label, chosen, pick, titles=titles)


def _parts(step: Step, view: View) -> Iterator[Block]:
    with suppress(fd.InputError):  # the picture has said why
        stage = yield from staging.build_page(step, settings.unwrap(view)[2])
        for key, tip in _TIPS.items():
            if titles := _titles(stage, key):
                yield _field(view, step, "pills", key, key.capitalize(), tip=tip, titles=titles)
        if DIVERGENCE.name in step.offered:
            yield _offer_divergences(view, step)
        yield _field(view, step, "toggle", "readout", "Show the page's formula and notes")
        if (link := link_to(stage.view, stage.page)) != step.view:
            with suppress(fd.InputError):  # too long a link
                moved = _edit_step(view[STEP] - 1, "view", view, link)
                yield Button("Start the step from these values", moved, "keep-view")


def edit_parts(view: View, step: Step) -> Block:
    """Offer the choice of what the step shows, and its link."""
    tip = "The view that the step opens on. You can paste what *Copy the link* gives on any page."
    size = view.size if staging.needs_data(step) else 0
    return [
        Section("parts", partial(_parts, step), size=size, is_slow=True),
        _field(view, step, "text", "view", "Link", tip=tip, keeps_draft=True),
    ]
