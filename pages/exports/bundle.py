"""The board's files and its wire format, for the app and for a page saved as HTML."""

import base64
import math
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

BOARD = Path(__file__).parent.parent / "board"


@cache
def plotly_folder() -> Path:
    """Where the plotly package keeps plotly.js."""
    spec = find_spec("plotly")
    if not (spec and spec.origin):
        raise ModuleNotFoundError("No module named 'plotly'")
    return Path(spec.origin).parent / "package_data"


@cache
def board_files() -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(BOARD.glob("*.*"))}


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
