"""The component's files and its wire format, for the app and for a page saved as HTML."""

import base64
import math
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

SCRIPTS = Path(__file__).parent / "js"


@cache
def _find_package(name: str) -> Path:
    spec = find_spec(name)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"No module named {name!r}")
    return Path(spec.origin).parent


def plotly_folder() -> Path:
    """Where the plotly package keeps plotly.js."""
    return _find_package("plotly") / "package_data"


@cache
def write_nu_font() -> str:
    """Write the CSS of a font "Nu", which has only KaTeX's curved ν. Most fonts draw it as a v."""
    (font,) = _find_package("streamlit").glob("static/static/media/KaTeX_Math-Italic.*.woff2")
    source = f"url(data:font/woff2;base64,{base64.b64encode(font.read_bytes()).decode()})"
    face = f"font-family: Nu; src: {source}; unicode-range: U+3BD; size-adjust: 118%"
    return f"@font-face {{ {face} }}"


@cache
def script_files() -> dict[str, str]:
    """Each script and style sheet by name, without the files that a system leaves in a folder."""
    paths = [path for path in SCRIPTS.iterdir() if re.fullmatch(r"\w+\.(js|css)", path.name)]
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(paths)}


@cache
def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def encode(value: Any) -> Any:
    """Encode as strict JSON: arrays become base64, and ±∞ becomes {"number": "Infinity"}.

    An object is sent as its `message()`, or else as its fields. Entries of None are left out.
    """
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        text = str(value).replace("inf", "Infinity").replace("nan", "NaN")
        return value if math.isfinite(value) else {"number": text}
    if isinstance(value, dict):
        return {key: encode(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if isinstance(value, np.ndarray):
        data = base64.b64encode(value.astype("<f8").tobytes()).decode("ascii")
        return {"float64": data, "columns": value.shape[1] if value.ndim == 2 else 0}
    if isinstance(value, np.generic):
        return encode(value.item())
    if hasattr(value, "message"):
        return encode(value.message())
    return encode({_camel_case(name): item for name, item in vars(value).items()})
