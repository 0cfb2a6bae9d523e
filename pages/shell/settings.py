"""A setting is declared once. Its link, control, docs and fuzz tests follow from that."""

import reprlib
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import fdiv_core as fd
from fdiv_core.common import Parameter, exact_text
from pages.charts.panel import Slider, Tone
from pages.charts.scales import Scale, Span

if TYPE_CHECKING:
    from pages.shell.view import View

T = TypeVar("T")
Changes = dict["Setting[Any]", Any]


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """One thing that a user can choose. `view[setting]` is its value."""

    name: str
    default: T
    parse: Callable[[str], T] | None = None  # without it, the value has no text, and no link
    label: str = ""  # of its control
    doc: str = ""  # its meaning, for the control's tip and docs/links.md
    values: str = ""  # the texts that are valid, for docs/links.md
    linked: bool = True
    in_link: Callable[["View"], bool] = lambda view: True  # False while it has no effect
    presented: bool = False  # whether a presentation that lists no controls keeps this one
    titles: Mapping[Any, str] = field(default_factory=dict)  # of a choice's options
    parameter: Parameter | None = None  # of a number
    tone: Tone = ""  # of a number's slider
    # What else changes when this is given a new value:
    implies: Callable[["View", T], Changes] = lambda view, value: {}
    # Whether it returns to its default, given the new view and the settings that have changed:
    is_stale: Callable[["View", Set["Setting[Any]"]], bool] = lambda view, changed: False
    # What else changes from one view to the next, whichever setting has moved:
    reconcile: Callable[["View", "View"], Changes] = lambda earlier, view: {}
    # Raises `InputError` if its value does not go with the rest of the view:
    check: Callable[["View"], object] = lambda view: None

    def slider(self, value: float, span: Span, scale: Scale = "log", **more: Any) -> Slider:
        """The slider of a number, for a panel."""
        assert self.parameter
        looks = self.name, self.parameter.symbol, self.label, self.tone
        return Slider(*looks, value, span, scale, whole=self.parameter.whole, **more)


def spell(value: Any) -> str | None:
    """Spell a value as a link does. Give None if a link leaves it out."""
    match value:
        case None | False:
            return None
        case int() | float():
            return exact_text(value)
        case tuple():
            return ";".join(spell(item) or "" for item in value)
    return str(value)


def numeric(
    parameter: Parameter, default: T, label: str, tone: Tone = "", **more: Any
) -> Setting[T]:
    """A number in the range of `parameter`. With a `tone`, it has a slider in that colour."""

    def parse(text: str) -> Any:
        return int(parameter.parse(text)) if parameter.whole else parameter.parse(text)

    more = {"doc": f"{parameter.meaning}.", "values": parameter.valid_range} | more
    return Setting(parameter.name, default, parse, label, parameter=parameter, tone=tone, **more)


def _one_of(name: str, options: Mapping[str, T], default: T, label: str, **more: Any) -> Setting[T]:
    def parse(text: str) -> T:
        if text not in options:
            raise fd.InputError(f"{name} must be {' or '.join(options)}, got {reprlib.repr(text)}")
        return options[text]

    return Setting(name, default, parse, label, values=f"`{'`, `'.join(options)}`", **more)


def switch(name: str, label: str, doc: str = "", **more: Any) -> Setting[bool]:
    """A setting that is off (0) until it is turned on (1)."""
    return _one_of(name, {"0": False, "1": True}, False, label, doc=doc, **more)


def choice(
    name: str, default: str, titles: Mapping[str, str], label: str, **more: Any
) -> Setting[str]:
    """One of a few words. `titles` has what the control calls each."""
    return _one_of(name, {word: word for word in titles}, default, label, titles=titles, **more)
