"""The presets of pages/presets.json, each a link with a one-line lesson."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from pages.ui.frame import as_markdown
from pages.ui.sections import link_to

_COLUMNS = 3


@cache
def presets() -> list[dict[str, Any]]:
    return json.loads((Path(__file__).parent.parent / "presets.json").read_text(encoding="utf-8"))


def show() -> None:
    for start in range(0, len(presets()), _COLUMNS):
        row = presets()[start : start + _COLUMNS]
        for preset, column in zip(
            row, st.columns(_COLUMNS, border=True, gap="xsmall"), strict=False
        ):
            with column:
                link_to(preset["page"], f"**{preset['title']}** →", preset["query"])
                st.markdown(as_markdown(preset["lesson"]))
