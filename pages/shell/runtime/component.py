"""Mounting the app's own component, whose scripts are in pages/charts/js/."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import plotly
from streamlit.components import v1, v2

from pages.charts.bundle import SCRIPTS, encode, plotly_folder, script_files
from pages.charts.panel import Panel
from pages.shell.blocks import Pager, Prose
from pages.shell.links import to_query
from pages.shell.my_lesson import has_own_data, is_unsaved, pack_lesson
from pages.shell.runtime.session import session


@cache
def _hash_scripts() -> str:
    """Hash the scripts, so that a browser that has cached older ones fetches these."""
    return hashlib.sha256("".join(script_files().values()).encode()).hexdigest()[:10]


def _serve(name: str, folder: Path) -> str:
    """Have Streamlit serve a folder, under any base URL. Returns its relative address."""
    return f"component/{v1.declare_component(name, path=folder).name}/"


def _mount(script: str, key: str, data: Mapping[str, Any], **more: Any) -> Any:
    """js/loader.js hands `data` to the function `mount` of this script."""
    files = script_files()
    css = files.get(f"{script}.css")
    mount = v2.component(f"fdiv_{script}", js=files["loader.js"], css=css, isolate_styles=False)
    address = f"{_serve(f'js_{_hash_scripts()}', SCRIPTS)}{script}.js"
    return mount(key=key, data={"script": address, **data}, **more)


def open_channel() -> list[Mapping[str, Any]]:
    """The browser's messages, some of which may have been seen before."""
    return _mount("channel", "channel", {}, on_messages_change=lambda: None).get("messages") or []


def close_channel() -> None:
    """Tell the browser that the run is over, and give it what it needs to resume the session."""
    mine = session()
    data = {"acknowledged": mine.last_message, "snapshot": mine.snapshot()}
    data["unsaved"] = is_unsaved(mine.view)
    if mine.lesson_is_edited:  # or else this tab could write over a newer lesson from another
        data["lesson"] = pack_lesson(mine.view)
    _mount("channel", "snapshot", data)


def draw_panel(panel: Panel, key: str) -> None:
    """Send a panel, with the answer to whatever it last sent."""
    mine = session()
    if panel.controls and not (mine.page.host and mine.view.keeps("moved")):
        panel = replace(panel, controls=panel.controls.keep_only(mine.view.keeps))
    panel = replace(panel, own_data=has_own_data(mine.view, mine.page))
    if not panel.private:
        mine.shown[key] = panel
    data = {
        "plotly": _serve(f"plotly_{plotly.__version__}", plotly_folder()) + "plotly.min.js",
        "sender": key,
        "acknowledged": mine.acknowledged.get(key, 0),
        "problems": mine.problems.get(key, {}),
        "content": encode(panel),
        "stamp": _spell_view() if panel.awaits_rest else "",
    }
    _mount("panel", key, data)


def _spell_view() -> str:
    """Spell the view, so that the browser can tell whether two messages are for the same one."""
    return urlencode(to_query(session().view, session().page))


def draw_rest(rest: Panel, key: str) -> None:
    """Send the late charts of a panel. Exports get the two as one."""
    shown = session().shown
    shown[key] = replace(shown[key], figures={**shown[key].figures, **rest.figures})
    _mount(
        "panel",
        f"{key}-late-charts",
        {"restOf": key, "content": encode(rest), "stamp": _spell_view()},
    )


def draw_prose(block: Prose) -> None:
    """Streamlit's own Markdown would fetch an author's images, and differ from the file's."""
    _mount("prose", block.key, {"html": block.html})


def draw_pager(block: Pager) -> None:
    """The button that presents a lesson, and the keys that go through it."""
    _mount("pager", "pager", vars(block) | {"acknowledged": session().last_message})


def draw_glossary() -> None:
    """Draw the button that opens the glossary."""
    _mount("glossary", "glossary", {})


def copy_button(key: str, label: str, query: Mapping[str, str], frame: bool = False) -> None:
    """A button that copies a link to this page, or with `frame`, HTML that embeds it."""
    _mount("copy", key, {"label": label, "query": urlencode(query), "frame": frame})
