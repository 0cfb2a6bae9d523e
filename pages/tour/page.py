"""The Tour's settings and layout, and the gallery of presets.json below it."""

import json
from collections.abc import Iterator
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

from fdiv_core.common import Parameter
from pages.charts.panel import Controls, Panel, Slider
from pages.explore.scene import Scene
from pages.shell import controls
from pages.shell.blocks import (
    Block,
    Columns,
    Export,
    Group,
    Heading,
    Link,
    Page,
    Remember,
    Section,
    Text,
    offer,
    plain,
)
from pages.shell.links import to_query
from pages.shell.point import POINT, PointSettings
from pages.shell.settings import Setting, numeric
from pages.shell.summary import case_export
from pages.shell.view import HAS_TOURED, PRESENT, View
from pages.tour.steps import PLAIN, STEPS, Told

_POINT = PointSettings._make(map(copy, POINT))
DIAL: Setting[float | None] = numeric(
    Parameter("dial", "", "The value of the step's slider", 0),
    None,
    "The step's slider",
    "price",
    if_left_out="the step's own",
)
STEP = numeric(
    Parameter("step", "", "The step", 1, len(STEPS), closed=True, whole=True),
    1,
    "Back and Next",
    presented=True,
    implies=lambda view, step: {setting: setting.default for setting in (DIAL, *_POINT)},
)
_GALLERY_COLUMNS = 3


@cache
def presets() -> list[dict[str, Any]]:
    """The gallery: links, each with a title and a one-line lesson."""
    return json.loads(Path(__file__).with_name("presets.json").read_text(encoding="utf-8"))


def _dial_at(view: View) -> float:
    dial = STEPS[view[STEP] - 1].dial
    assert dial
    value = min(max(view[DIAL] or dial.first, dial.span[0]), dial.span[1])
    return round(value) if dial.whole else value


def _told(view: View) -> Told:
    step = STEPS[view[STEP] - 1]
    if step.dial:
        return step.tell(_dial_at(view))
    scene = Scene(PLAIN.case, "plain", _POINT.placed(view, PLAIN.case))
    return step.tell(scene, view[_POINT.follow])


def _step(view: View) -> Iterator[Block]:
    place, step, told = view[STEP], STEPS[view[STEP] - 1], _told(view)
    picture: list[Block] = []
    if isinstance(told.picture, Panel):
        picture += [_POINT.kept(_POINT.placed(view, PLAIN.case)), told.picture]
    elif dial := step.dial:
        at = _dial_at(view)
        if view[DIAL] not in (None, at):
            picture += [
                Text(
                    f"This step's slider goes as far as {at:,g}. The full page goes further.",
                    "caption",
                ),
                Remember({DIAL: at}),
            ]
        slider = Slider(
            DIAL.name,
            dial.symbol,
            dial.label,
            DIAL.tone,
            at,
            dial.span,
            stream=True,
            whole=dial.whole,
        )
        picture.append(Panel(Controls([slider]), {"tour": told.picture}))
    last = place == len(STEPS)
    # One button throughout, so that the keyboard's focus stays on it.
    onward = offer(
        view, "Start over" if last else "Next", {STEP: place % len(STEPS) + 1}, "next", not last
    )
    words: Block = [
        Text(f"Step {place} of {len(STEPS)}", "caption"),
        Heading(step.title),
        Text(told.text),
        Text(f"**Try it.** {step.task}"),
        Link(told.page.path, f"Open this in {told.page.title} →", to_query(told.view, told.page)),
        Group(
            "row", [offer(view, "Back", {STEP: place - 1}, "back") if place > 1 else None, onward]
        ),
    ]
    yield Columns([words, Section("tour", lambda _: picture)], [1, 2.1])


def _show(view: View) -> Iterator[Block]:
    yield Remember({HAS_TOURED: True})
    titles = {place: f"{place}\\. {step.title}" for place, step in enumerate(STEPS, 1)}
    if not view[PRESENT]:
        yield Group(
            "sidebar", controls.control(view, STEP, "radio", label="Steps", tip="", titles=titles)
        )
    yield Section("step", _step)
    if view[PRESENT]:
        return
    yield Heading("Gallery: ready-made lessons", anchor="gallery")
    cards: list[Block] = [
        [Link(x["page"], f"**{x['title']}** →", x["query"]), plain(x["lesson"])] for x in presets()
    ]
    for start in range(0, len(cards), _GALLERY_COLUMNS):
        yield Columns(cards[start : start + _GALLERY_COLUMNS], [1] * _GALLERY_COLUMNS, border=True)


def _export(view: View) -> Export:
    return case_export(_told(view).view, "plain")


PAGE = Page("tour", "Tour", (STEP, DIAL, *_POINT), _show, _export)
