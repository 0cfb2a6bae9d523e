"""How a link spells a view. Links are a stored format: see docs/links.md."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import fdiv_core as fd
from fdiv_core.common import Spec
from pages.charts.case import built
from pages.shell.blocks import Page
from pages.shell.datasets import EXAMPLE, OWN_DATA
from pages.shell.settings import Changes, Setting, spelt
from pages.shell.view import (
    AWAITS_DATA,
    CLIP,
    CONTROLS,
    DATA,
    EVERYWHERE,
    FOLLOW,
    LAM,
    LOSS,
    C,
    View,
)

Known = Mapping[str, Setting[Any]]

_NEEDS_DATA = (
    "its loss is a file of data, which no link holds. Load that file on the Data page. Until "
    "then, the numbers here are for another loss"
)


def known_settings(pages: Iterable[Page], current: Page) -> Known:
    """Every setting that has a text, by name. Where two share a name, `current` has its own."""
    listed = [*current.settings, *EVERYWHERE, *(x for page in pages for x in page.settings)]
    return {setting.name: setting for setting in reversed(listed) if setting.parse}


def linked_on(page: Page) -> list[Setting[Any]]:
    """The settings that a link to this page holds."""
    return [x for x in (*page.settings, *EVERYWHERE) if x.parse and x.linked]


def _held(view: View, page: Page) -> list[Setting[Any]]:
    return [setting for setting in linked_on(page) if setting.in_link(view)]


def _parsed(view: View, known: Known, name: str, text: str) -> Changes:
    whole, _, part = name.partition(".")  # loss.alpha is one parameter of the loss
    if part and whole in known and isinstance(spec := view[known[whole]], Spec):
        parameter = spec.entry.parameter(part)
        built(spec := spec.changed(parameter.name, parameter.parse(text)))
        return {known[whole]: spec}
    if not ((setting := known.get(name)) and setting.parse):
        raise fd.InputError(f"there is no setting {reprlib.repr(name)}")
    if (setting.parse, text) == (LOSS.parse, OWN_DATA):
        if not view[DATA]:
            raise fd.InputError(_NEEDS_DATA)
        return {setting: view[DATA]}
    value = setting.parse(text)
    if setting is CONTROLS and (odd := [x for x in value if x not in known]):
        raise fd.InputError(f"controls must name settings, got {reprlib.repr(odd[0])}")
    if (setting, text) == (LOSS, EXAMPLE):
        return {LOSS: value, DATA: view[DATA] or value}
    return {setting: value}


def parsed(view: View, known: Known, texts: Mapping[str, str]) -> tuple[Changes, dict[str, str]]:
    """The changes that the valid `texts` spell, and what is wrong with each of the others."""
    changes: Changes = {}
    problems = {}
    for name, text in texts.items():
        try:
            changes |= _parsed(view, known, name, text)
        except (fd.InputError, fd.ConvergenceError) as error:
            problems[name] = str(error)
    return changes, problems


def from_query(
    view: View, page: Page, known: Known, query: Mapping[str, str]
) -> tuple[View, list[str]]:
    """The view that a link to `page` shows, and why any part of the link was left out."""
    view = view.reset(*_held(view, page)).updated(page.left_out(query))
    if CLIP in page.settings and LOSS.name not in query:
        view = view.updated({CLIP: page.clip})
    linked = {name: setting for name, setting in known.items() if setting.linked}
    changes, problems = parsed(view, linked, {k: x for k, x in query.items() if k in linked})
    unknown = {k: f"there is no setting {reprlib.repr(k)}" for k in query if k not in linked}
    problems = {k: x for k in query if (x := unknown.get(k) or problems.get(k))}
    for name in problems:
        if "=" in query[name] and " " in query[name]:  # an address turns each + into a space
            problems[name] += ". In a link, write + as %2B"
    awaits_data = query.get(LOSS.name) == OWN_DATA and not view[DATA]
    view = view.updated(changes | {AWAITS_DATA: awaits_data})
    conflicts = view.conflicts()
    problems |= {x.name: problem for x, problem in conflicts.items() if x in changes}
    return view.reset(*conflicts), list(problems.values())


def texts_of(view: View, settings: Iterable[Setting[Any]]) -> dict[str, str]:
    """The text of each of these settings that has one."""
    return {x.name: text for x in settings if (text := spelt(view[x])) is not None}


def to_query(view: View, page: Page) -> dict[str, str]:
    """The link to this view. It spells out the defaults too, so as to outlive a change of them."""
    query = texts_of(view, _held(view, page))
    if FOLLOW.name in query:
        query = {name: text for name, text in query.items() if name not in (LAM.name, C.name)}
    if DATA in page.settings and view[DATA]:  # so that whoever opens it is told what it lacks
        query[LOSS.name] = str(view[DATA])
    return query
