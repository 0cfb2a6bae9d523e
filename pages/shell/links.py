"""How a link spells a view. Links are a stored format: see docs/links.md."""

import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import fdiv_core as fd
from fdiv_core.common import Spec
from pages.charts.case import build_spec
from pages.shell.datasets import EXAMPLE, OWN_DATA
from pages.shell.migration import VERSION, migrate
from pages.shell.page import Page
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import (
    AWAITS_DATA,
    BUDGET,
    CLIP,
    COMPARED_AT,
    CONTROLS,
    DATA,
    DIVERGENCE,
    EVERYWHERE,
    FOLLOW,
    LAM,
    LOSS,
    OF_LOSS,
    OPENED_AT,
    PLACEMENT,
    C,
    View,
)

Known = Mapping[str, Setting[Any]]

_PLACED_FOR = (DIVERGENCE, *OF_LOSS)  # the case of a point (λ, c)
_NONE = "none"  # spells a setting that has no value, such as no clip
_NEEDS_DATA = (
    "its loss is a file of data, which no link holds. Load that file on the Data page. Until "
    "then, the numbers here are for another loss"
)


def list_known(pages: Iterable[Page], current: Page) -> Known:
    """List every setting that has a text, by name. Of two with one name, `current` has its own."""
    listed = [*current.settings, *EVERYWHERE, *(x for page in pages for x in page.settings)]
    return {setting.name: setting for setting in reversed(listed) if setting.parse}


def list_linked(page: Page) -> list[Setting[Any]]:
    """List the settings that a link to this page holds."""
    return [x for x in (*page.settings, *EVERYWHERE) if x.parse and x.linked]


def _list_held(view: View, page: Page) -> list[Setting[Any]]:
    return [setting for setting in list_linked(page) if setting.in_link(view)]


def _parse_text(view: View, known: Known, name: str, text: str) -> Changes:
    whole, _, part = name.partition(".")  # loss.alpha is one parameter of the loss
    if part and whole in known and isinstance(spec := view[known[whole]], Spec):
        parameter = spec.entry.parameter(part)
        build_spec(spec := spec.changed(parameter.name, parameter.parse(text)))
        return {known[whole]: spec}
    if not ((setting := known.get(name)) and setting.parse):
        raise fd.InputError(f"there is no setting {reprlib.repr(name)}")
    if (setting.parse, text) == (LOSS.parse, OWN_DATA):
        if not view[DATA]:
            raise fd.InputError(_NEEDS_DATA)
        return {setting: view[DATA]}
    if text == _NONE and setting.default is None:
        return {setting: None}
    value = setting.parse(text)
    if setting is CONTROLS and (odd := [x for x in value if x not in known]):
        raise fd.InputError(f"controls must name settings, got {reprlib.repr(odd[0])}")
    if (setting, text) == (LOSS, EXAMPLE):
        return {LOSS: value, DATA: view[DATA] or value}
    return {setting: value}


def parse_texts(
    view: View, known: Known, texts: Mapping[str, str]
) -> tuple[Changes, dict[str, str]]:
    """Parse the valid `texts` as changes, and say what is wrong with each of the others."""
    changes: Changes = {}
    problems = {}
    for name, text in texts.items():
        try:
            changes |= _parse_text(view.update(changes), known, name, text)
        except (fd.InputError, fd.ConvergenceError) as error:
            problems[name] = str(error)
    return changes, problems


def move(view: View, known: Known, texts: Mapping[str, str]) -> tuple[View, dict[str, str]]:
    """Move controls, one after another. Return the view, and why any move was refused."""
    problems: dict[str, str] = {}
    for name, text in texts.items():
        changes, refused = parse_texts(view, known, {name: text})
        view = view.change(changes)
        problems |= refused
    return view, problems


def _parse_link(
    view: View, known: Known, query: Mapping[str, str]
) -> tuple[Changes, dict[str, str]]:
    """Parse just the settings that a link may hold."""
    linked = {name: setting for name, setting in known.items() if setting.linked}
    changes, problems = parse_texts(view, linked, {k: x for k, x in query.items() if k in linked})
    unknown = {k: f"there is no setting {reprlib.repr(k)}" for k in query if k not in linked}
    problems = {k: x for k in query if (x := unknown.get(k) or problems.get(k))}
    for name in problems:
        if "=" in query[name] and " " in query[name]:  # an address turns each + into a space
            problems[name] += ". In a link, write + as %2B"
    return changes, problems


def from_query(
    earlier: View, page: Page, known: Known, link: Mapping[str, str]
) -> tuple[View, list[str]]:
    """Make the view that a link to `page` shows, and say why any part of the link was left out."""
    has_budget = BUDGET in page.settings
    view = page.enter(earlier.reset(*_list_held(earlier, page), *[COMPARED_AT] * has_budget))
    try:
        query = migrate(page.path, link)
    except fd.InputError as error:
        return view, [str(error)]
    changes, problems = _parse_link(view, known, query)
    view = view.update(changes)
    implied: Changes = {
        AWAITS_DATA: query.get(LOSS.name) == OWN_DATA and not view[DATA],
        OPENED_AT: view[BUDGET if has_budget else OPENED_AT],
    }
    if LAM in page.settings:
        implied[PLACEMENT] = "keep"
    elif any(view[x] != page.enter(earlier)[x] for x in _PLACED_FOR):
        implied[PLACEMENT] = "review"
    if (
        view.values.get(LOSS, LOSS.default) != LOSS.default
    ):  # so that no other page's default clips it
        implied[CLIP] = view[CLIP]
    view = view.update(implied).reconcile(earlier, page.settings)
    conflicts = view.conflicts()
    problems |= {x.name: problem for x, problem in conflicts.items() if x in changes}
    return view.reset(*conflicts), list(problems.values())


def spell_changes(changes: Changes) -> dict[str, str]:
    """Spell each of these values that has a text, those that are off or unset too."""
    texts = {}
    for setting, value in changes.items():
        if setting.parse:
            unset = _NONE if value is None else "0"
            texts[setting.name] = unset if (text := spell(value)) is None else text
    return texts


def spell_settings(view: View, settings: Iterable[Setting[Any]]) -> dict[str, str]:
    """Spell these settings. One that is off or unset is left out, if that is its default here."""
    shown = [x for x in settings if spell(view[x]) is not None or x in view.defaults]
    return spell_changes({setting: view[setting] for setting in shown})


def to_query(view: View, page: Page) -> dict[str, str]:
    """Spell the link to this view, with the defaults too, so as to outlive a change of them."""
    query = VERSION | spell_settings(view, _list_held(view, page))
    if FOLLOW.name in query:
        query = {name: text for name, text in query.items() if name not in (LAM.name, C.name)}
    if DATA in page.settings and view[DATA]:  # so that whoever opens it is told what it lacks
        query[LOSS.name] = str(view[DATA])
    return query
