"""The one component through which every chart is drawn. Its browser side is in pages/board/."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components import v1, v2

from pages.exports.bundle import BOARD, board_files, encoded, plotly_folder
from pages.ui.state import session

Content = dict[str, Any]  # figures, tables, controls, readout and live: see board.js


@cache
def _fingerprint() -> str:
    """It defeats stale browser caches."""
    return hashlib.sha256("".join(board_files().values()).encode()).hexdigest()[:10]


def _served(name: str, folder: Path) -> str:
    """Have Streamlit serve a folder, under any base URL. Returns its relative address."""
    return f"component/{v1.declare_component(name, path=folder).name}/"


def _as_presented(controls: Content) -> Content:
    """Without the controls that a teacher has left out."""
    offers = session().view.offers
    hidden = {
        name: one | {"hidden": True}
        for name, one in controls["sliders"].items()
        if not offers(name, True)
    }
    controls = controls | {"sliders": controls["sliders"] | hidden}
    changes = controls.get("action", {}).get("changes", {})
    if not all(offers(name, True) for name in changes.keys() - {"follow", "exercise"}):
        del controls["action"]
    return controls | {"seek": controls.get("seek", False) and offers("follow", True)}


def board(content: Content, key: str) -> None:
    content, files = {"figures": {}} | content, board_files()
    if "controls" in content:
        content["controls"] = _as_presented(content["controls"])
    session().shown.append(content)
    seen = f"{key}-acknowledged"

    def commit() -> None:
        message = st.session_state[key].get("commit") or {}
        st.session_state[seen] = message.get("id")
        session().commit({name: str(text) for name, text in message.get("changes", {}).items()})

    mount = v2.component(
        "fdiv_board", js=files["loader.js"], css=files["board.css"], isolate_styles=False
    )
    data = {
        "scripts": _served(f"board_{_fingerprint()}", BOARD),
        "plotly": _served(f"plotly_{plotly.__version__}", plotly_folder()) + "plotly.min.js",
        "acknowledged": st.session_state.get(seen),
        "content": encoded(content),
    }
    mount(key=key, data=data, on_commit_change=commit)
