"""The one place that draws a choice among options.

Streamlit's browser code sends back an option's label, and not its value. So here no two labels are
equal, and a widget whose labels change gets a new key, under which no earlier label can come back.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import streamlit as st


def hash_options(titles: Mapping[Any, str]) -> str:
    """A few characters for a widget's key, which change whenever its options or titles do."""
    return sha256(ascii(list(titles.items())).encode()).hexdigest()[:8]


def _number_repeats(titles: Mapping[Any, str]) -> dict[Any, str]:
    """The label of each option: its title, with a number if an earlier option has that label."""
    options: dict[str, Any] = {}
    for option, title in titles.items():
        label = title = " ".join(title.split())
        count = 1
        while label in options:
            count += 1
            label = f"{title} ({count})"
        options[label] = option
    return {option: label for label, option in options.items()}


def draw_choice(kind: str, label: str, titles: Mapping[Any, str], first: Any, **more: Any) -> Any:
    """Draw a "select", "radio", "segments" or "pills" that starts on `first`. Return its value.

    A `key` among Streamlit's further arguments must hold `hash_options(titles)`.
    """
    options = list(titles)
    more["format_func"] = _number_repeats(titles).__getitem__
    if kind == "pills":
        chosen = [x for x in first if x in options]
        return st.pills(label, options, selection_mode="multi", default=chosen, **more)
    if kind == "segments":
        return st.segmented_control(label, options, default=first, required=True, wrap=True, **more)
    index = options.index(first) if first in options else None
    if kind == "radio":
        return st.radio(label, options, index, **more)
    return st.selectbox(label, options, index, placeholder=titles.get(None, "Choose"), **more)
