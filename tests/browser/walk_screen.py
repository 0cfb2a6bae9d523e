"""What is on screen, as walk_screen.js reads it."""

import json
from dataclasses import dataclass
from pathlib import Path

from tests.browser.walk_link import Link
from tests.pages.running import Printed

SCRIPT = Path(__file__).with_suffix(".js")


def _printed(pairs):
    return {name: Printed(*pair) for name, pair in pairs.items()}


@dataclass
class Control:
    id: str  # no other on the screen has it
    role: str
    label: str = ""
    name: str = ""  # the app's own, if the control shows a setting
    value: object = None
    gives: object = None  # the value after a click
    message: str = ""
    href: str = ""
    drags: str = ""  # the setting that a drag on this chart changes
    in_sidebar: bool = False
    usable: bool = True


@dataclass
class Screen:
    address: str
    busy: list  # why it is not at rest
    page: str  # empty in a saved file
    controls: list
    has_overlay: bool  # a dialog, a menu or a list is open
    numbers: dict
    is_preview: bool
    tables: dict
    overflows: dict  # in pixels, for each chart
    words: str
    alerts: list
    exceptions: list
    copied: str
    sent: int  # how many messages have gone to the server

    @classmethod
    def read(cls, page, patience, ignored=()):
        """Wait up to `patience` seconds for rest. Reasons with an `ignored` word do not count."""
        found = json.loads(page.evaluate("(x) => walk.readAtRest(...x)", [patience, ignored]))
        found["controls"] = [Control(**x) for x in found["controls"]]
        found["numbers"] = _printed(found["numbers"])
        found["tables"] = {name: [*map(_printed, x)] for name, x in found["tables"].items()}
        return cls(**found)

    @property
    def link(self):
        return Link(self.address)

    @property
    def values(self):
        """What the controls show, by their names. A refused text is no value."""
        shown = (x for x in self.controls if x.value is not None and not x.message)
        return {x.name or x.id: x.value for x in shown}

    def control(self, name):
        """The first control with this name or id."""
        shown = (x for x in self.controls if x.role != "option")
        return next((x for x in shown if name in (x.name, x.id)), None)

    def complains_of(self, name):
        return any(x.message for x in self.controls if name in (x.name, x.id))
