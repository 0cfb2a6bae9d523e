"""The one component through which every chart is drawn. Its browser side is in board/."""

import base64
import hashlib
import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import plotly
import streamlit as st
from streamlit.components import v1, v2

from pages.ui.state import session

Content = dict[str, Any]  # figures, tables, controls, readout and live: see board.js

_BOARD = Path(__file__).parent / "board"
_PLOTLY = Path(plotly.__file__).parent / "package_data"


@cache
def _source() -> tuple[str, str, str]:
    """The loader, the style sheet, and a fingerprint that defeats stale browser caches."""
    files = {path.name: path.read_text(encoding="utf-8") for path in sorted(_BOARD.glob("*.*"))}
    fingerprint = hashlib.sha256("".join(files.values()).encode()).hexdigest()[:10]
    return files["loader.js"], files["board.css"], fingerprint


def _served(name: str, folder: Path) -> str:
    """Have Streamlit serve a folder, under any base URL. Returns its relative address."""
    return f"component/{v1.declare_component(name, path=folder).name}/"


def encoded(value: Any) -> Any:
    """`value` as strict JSON: arrays become base64, and ±∞ becomes {"number": "Infinity"}."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {key: encoded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(item) for item in value]
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.astype("<f8").tobytes()).decode("ascii")
        return {"float64": data, "columns": value.shape[1] if value.ndim == 2 else 0}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value).replace("inf", "Infinity").replace("nan", "NaN")}
    return value


def board(content: Content, key: str) -> None:
    loader, css, fingerprint = _source()
    seen = f"{key}-acknowledged"

    def commit() -> None:
        message = st.session_state[key].get("commit") or {}
        st.session_state[seen] = message.get("id")
        session().commit({name: str(text) for name, text in message.get("changes", {}).items()})

    mount = v2.component("fdiv_board", js=loader, css=css, isolate_styles=False)
    data = {
        "scripts": _served(f"board_{fingerprint}", _BOARD),
        "plotly": _served(f"plotly_{plotly.__version__}", _PLOTLY) + "plotly.min.js",
        "acknowledged": st.session_state.get(seen),
        "content": encoded({"figures": {}} | content),
    }
    mount(key=key, data=data, on_commit_change=commit)
