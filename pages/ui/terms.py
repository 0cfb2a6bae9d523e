"""A line of named numbers above the sliders (board/terms.js). Its markup is never a user's."""

from collections.abc import Mapping
from typing import Any


def term(key: str, html: str, tone: str = "") -> dict[str, str]:
    return {"key": key, "html": html, "tone": tone}


def terms(
    parts: list[dict[str, str] | str], numbers: Mapping[str, float], note: str
) -> dict[str, Any]:
    """A string among `parts` is a sign. `note` may name a number as {key}."""
    listed = [{"html": part} if isinstance(part, str) else part for part in parts]
    return {"terms": listed, "numbers": dict(numbers), "note": note}
