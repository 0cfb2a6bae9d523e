"""The settings of which a step's reader picks one value among a few."""

from collections.abc import Iterator
from typing import Any

import fdiv_core as fd
from pages.charts.case import build_spec
from pages.exports.standalone import Choice
from pages.exports.step import Step
from pages.shell import links
from pages.shell.settings import Setting
from pages.shell.view import View


def _name_value(setting: Setting[Any], value: Any) -> str:
    match value:
        case None | False:
            return "Off"
        case True:
            return "On"
        case tuple():
            return ", ".join(_name_value(setting, item) for item in value)
    if hasattr(value, "build") and hasattr(built := build_spec(value), "label"):
        return str(built.label)
    return setting.titles.get(value) or links.spell_changes({setting: value})[setting.name]


def make_choice(view: View, known: links.Known, name: str, texts: tuple[str, ...]) -> Choice:
    """Make the choice among these values, with the view's own among them."""
    if name not in known or not known[name].linked:
        raise fd.InputError(f"in choices, there is no setting {name!r}")
    setting, values = known[name], []
    for text in texts:
        changes, problems = links.parse_texts(view, known, {name: text})
        for problem in problems.values():
            raise fd.InputError(f"in choices, {problem}")
        values.append(changes[setting])
    values = values if view[setting] in values else [view[setting], *values]
    spelt = [links.spell_changes({setting: value})[name] for value in values]
    titles = {text: _name_value(setting, x) for text, x in zip(spelt, values, strict=True)}
    label = setting.label[:1].upper() + setting.label[1:]
    return Choice(name, label or name, titles, spelt[values.index(view[setting])])


def list_choices(step: Step, view: View, known: links.Known) -> Iterator[Choice]:
    """List the choices whose values the step gives, for the view that it opens on."""
    for name, texts in step.choices.items():
        yield make_choice(view, known, name, texts)


def list_every_value(setting: Setting[Any]) -> tuple[str, ...]:
    """List the values of a switch, or of a choice among words. Other settings have too many."""
    return ("0", "1") if isinstance(setting.default, bool) else tuple(setting.titles)
