"""A page or a lesson as one HTML file, which needs no server and no network."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from html import escape
from typing import NamedTuple

from pages.charts.bundle import encode, plotly_folder, script_files, write_nu_font
from pages.charts.panel import Panel

# Only the scripts that carry the nonce may run. It is a hash of the body, so no text there has it.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data: blob:; font-src data:; \
base-uri 'none'; form-action 'none'">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{css}</style>
{body}
<footer>{own_data}Made with fdiv explorer. Values marked ≈ are interpolated. After Picard-Weibel and
Guedj, <i>On change of measure inequalities for f-divergences</i> (arXiv 2202.05568, version 1).
<noscript>The charts need JavaScript.</noscript></footer>
<template id="plotly">{plotly}</template>
<script type="importmap" nonce="{nonce}">{imports}</script>
<script type="module" nonce="{nonce}">import "fdiv/saved.js";</script>
</html>
"""
_NAVIGATION = """<nav aria-label="Steps">
<details><summary data-testid="step-counter">Steps</summary><ol>{contents}</ol></details>
<a role="button" rel="prev">← Previous</a><a role="button" rel="next">Next →</a>
<button type="button">Full screen</button>
</nav>"""

PANEL = "<section></section>"  # js/saved.js puts the next of a step's panels here
OUTDATED = "outdated"
_STYLES = ("panel", "prose", "words", "saved")  # each overrides those before it


@dataclass(frozen=True)
class Frame:
    """A step's panels at these values of its sliders.

    None stands for the panel of the first frame, and `OUTDATED` for one that was not computed.
    """

    values: Mapping[str, float]
    panels: Sequence[Panel | str | None]


@dataclass(frozen=True)
class Recording:
    """A step at several values of its sliders, for js/recorded.js. It opens on the first frame."""

    frames: Sequence[Frame]
    stops: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by slider


@dataclass(frozen=True)
class Choice:
    """A setting of which the reader may pick one value. `titles` names each value."""

    name: str
    label: str
    titles: Mapping[str, str]
    first: str


class Slide(NamedTuple):
    """One step of the file. Its `parts` are HTML, and its `layout` is a class of js/saved.css."""

    title: str
    parts: Sequence[str]
    recordings: Sequence[str]  # packed, for each combination of its choices in order
    layout: str


def _zip(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def pack(recording: Recording) -> str:
    """Pack a recording as text that can stand in HTML."""
    return _zip(json.dumps(encode(recording), separators=(",", ":")).encode())


def write_choice(place: int, choice: Choice) -> str:
    """Write the radio buttons of a choice in the step at this place."""
    buttons = [
        f'<label><input type="radio" name="{place}-{escape(choice.name)}"'
        f"{' checked' * (value == choice.first)}> {escape(title)}</label>"
        for value, title in choice.titles.items()
    ]
    inside = "".join([f"<legend>{escape(choice.label)}</legend>", *buttons])
    return f'<fieldset data-testid="choice-{escape(choice.name)}">{inside}</fieldset>'


@cache
def _zip_plotly() -> str:
    return _zip((plotly_folder() / "plotly.min.js").read_bytes())


def _make_address(script: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(script.encode()).decode()}"


def _write_document(title: str, body: str, has_own_data: bool) -> str:
    files = script_files()
    modules = {
        f"fdiv/{name}": _make_address(script.replace('from "./', 'from "fdiv/'))
        for name, script in files.items()
        if name.endswith(".js")
    }
    return _PAGE.format(
        nonce=sha256(body.encode()).hexdigest(),
        title=escape(title),
        css="".join([write_nu_font(), *(files[f"{name}.css"] for name in _STYLES)]),
        body=body,
        own_data="<b>This file holds its author’s own data.</b> " if has_own_data else "",
        plotly=_zip_plotly(),
        imports=json.dumps({"imports": modules}),
    )


def write_file(title: str, slides: Sequence[Slide], has_own_data: bool) -> str:
    """Write the file's HTML. With one step, it has no buttons for turning."""
    contents, steps = "", ""
    for place, slide in enumerate(slides, 1):
        contents += f'<li><a href="#step-{place}">{escape(slide.title)}</a></li>'
        inside = "".join([*slide.parts, *(f"<template>{x}</template>" for x in slide.recordings)])
        steps += f'\n<article id="step-{place}" class="{slide.layout}">{inside}</article>'
    navigation = _NAVIGATION.format(contents=contents) if len(slides) > 1 else ""
    body = f"<header><h1>{escape(title)}</h1>{navigation}</header>\n<main>{steps}</main>"
    return _write_document(title, body, has_own_data)
