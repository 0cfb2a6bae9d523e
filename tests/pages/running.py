"""Running the app without a browser."""

import base64
import json
from unittest.mock import patch

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from tests.cases import ROOT


def opened(page=None, /, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    return visited(app, page, **query)


def visited(app, page, /, **query):
    """Go to a page, as a link or the navigation bar does."""
    if page:
        app._page_hash = calc_hash(page)  # `switch_page` knows only pages that are files
    app.query_params.clear()
    app.query_params.update({name: str(value) for name, value in query.items()})
    return checked(app.run())


def checked(app):
    assert not app.exception, [(x.message, x.stack_trace[-3:]) for x in app.exception]
    return app


def decode(item):
    if "number" in item:
        return float(item["number"])
    if "float64" in item:
        flat = np.frombuffer(base64.b64decode(item["float64"]))
        return flat.reshape(-1, item["columns"]) if item["columns"] else flat
    return item


def messages_of(app):
    """What the page sent to each of its own components."""
    sent = app.main.get("bidi_component")
    return [json.loads(one.proto.json, object_hook=decode) for one in sent]


def panels_of(app):
    """Each panel, together with its late charts."""
    messages = messages_of(app)
    panels = {x["sender"]: x["content"] for x in messages if "sender" in x}
    for rest in (x for x in messages if "restOf" in x):
        panels[rest["restOf"]]["figures"] |= rest["content"]["figures"]
        panels[rest["restOf"]]["frames"] += rest["content"]["frames"]
    return list(panels.values())


def panel_with(app, table):
    (panel,) = (one for one in panels_of(app) if table in one["tables"])
    return panel


def sliders_of(panel):
    return {slider["name"]: slider for slider in panel["controls"]["sliders"]}


def state_of(panel):
    return {name: slider["value"] for name, slider in sliders_of(panel).items()}


def sent(app, sender="bound", **changes):
    """Have a panel send changes, as js/channel.js does."""
    number = app.session_state["session"].last_message + 1
    texts = {name: str(value) for name, value in changes.items()}
    return received(app, {"id": number, "sender": sender, "changes": texts})


def received(app, *messages):
    with patch("pages.shell.runtime.component.open_channel", return_value=messages):
        return checked(app.run())


def panel_of(app):
    return panels_of(app)[0]


class Printed(str):
    """A number's text on screen. `exact` is what hover and the CSV give."""

    def __new__(cls, text, hover):
        made = super().__new__(cls, text)
        made.hover = hover or text.rpartition(" = ")[2]
        return made

    @property
    def exact(self):
        value = to_number(self.hover) if isinstance(self.hover, str) else self.hover
        assert to_number(self.rpartition(" = ")[2]) == pytest.approx(value, rel=6e-3), (
            "hover has another number"
        )
        return value


def rows_of(table):
    """By the text of the first cell: the row's cells, by heading."""
    headings = [column["text"] for column in table["columns"]]
    return {
        row["cells"][0]: dict(zip(headings, map(Printed, row["cells"], row["values"]), strict=True))
        for row in table["rows"]
    }


def to_number(text):
    return float(text.replace("−", "-").replace("∞", "inf").replace(",", "").removeprefix("≈"))


def labelled(widgets, label):
    (widget,) = (one for one in widgets if one.label == label)
    return widget


def link_of(app):
    return {name: x if isinstance(x, str) else x[-1] for name, x in app.query_params.items()}


def assert_drawable(content):
    """No NaN anywhere, every axis has room, and every chart has a curve in view."""

    def walk(item):
        for inner in item.values() if isinstance(item, dict) else item:
            if isinstance(inner, dict | list):
                walk(inner)
            elif isinstance(inner, float | np.ndarray):
                assert not np.isnan(inner).any()

    walk(content)
    for frames in content["frames"]:
        assert frames["slider"] in sliders_of(content)
    for name, figure in content["figures"].items():
        layout = figure["layout"]
        for axis in (layout[key] for key in layout if key[1:5] == "axis"):
            assert -np.inf < axis["range"][0] < axis["range"][1] < np.inf, name
        heights = [
            t["y"]
            for t in figure["data"]
            if "y" in t and (t.get("hoverinfo") != "skip" or t["uid"] == "straight")
        ]
        is_exercise = name == "plane" and content["readout"]["hidesOptimum"]  # blank by design
        assert is_exercise or any(np.isfinite(y).any() for y in heights), name


def uploaded(app, text, name="losses.csv"):
    return checked(app.file_uploader[0].set_value((name, text.encode(), "text/csv")).run())
