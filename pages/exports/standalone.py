"""A page or a lesson as one HTML file, which needs no server and no network."""

import base64
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from html import escape

from pages.charts.bundle import encoded, plotly_folder, script_files
from pages.charts.panel import Panel
from pages.exports import prose
from pages.exports.lesson import Lesson

# Only the scripts that carry the nonce may run. It is a hash of the body, so no text there has it.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; img-src data: blob:; \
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
_LESSON = """<header>
<h1>{title}</h1>
<nav aria-label="Steps">
<details><summary data-testid="step-counter">Steps</summary><ol>{contents}</ol></details>
<a role="button" rel="prev">← Previous</a><a role="button" rel="next">Next →</a>
<button type="button">Full screen</button>
</nav>
</header>
<main>{steps}</main>"""
_STEP = """
<article id="step-{place}" class="{layout}">
<div class="words"><h2>{title}</h2><div class="fdiv-prose">{text}</div></div>
<section><template>{packed}</template></section>
</article>"""


@dataclass(frozen=True)
class Recording:
    """A panel at several values of its sliders, for js/recorded.js. It opens on the first frame."""

    frames: Sequence[Panel]
    stops: Mapping[str, Sequence[float]] = field(default_factory=dict)  # by slider


def _zipped(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def packed(recording: Recording) -> str:
    """A recording as text that can stand in HTML."""
    return _zipped(json.dumps(encoded(recording), separators=(",", ":")).encode())


@cache
def _plotly() -> str:
    return _zipped((plotly_folder() / "plotly.min.js").read_bytes())


def _address(script: str) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(script.encode()).decode()}"


def _document(title: str, body: str, has_own_data: bool) -> str:
    files = script_files()
    modules = {
        f"fdiv/{name}": _address(script.replace('from "./', 'from "fdiv/'))
        for name, script in files.items()
        if name.endswith(".js")
    }
    return _PAGE.format(
        nonce=sha256(body.encode()).hexdigest(),
        title=escape(title),
        css="".join(files[f"{name}.css"] for name in ("panel", "prose", "saved")),
        body=body,
        own_data="<b>This file holds its author’s own data.</b> " if has_own_data else "",
        plotly=_plotly(),
        imports=json.dumps({"imports": modules}),
    )


def page(
    title: str, summary: Iterable[str], shown: Sequence[str | Panel], has_own_data: bool = False
) -> str:
    """The file of a view. `shown` holds the page's headings and panels, in order."""
    parts = [f"<h1>{escape(title)}</h1>"]
    parts += [
        f"<h2>{escape(x)}</h2>"
        if isinstance(x, str)
        else f"<section><template>{packed(Recording([x]))}</template></section>"
        for x in shown
    ]
    parts.append(f"<p><b>The case that was saved.</b> {escape(' '.join(summary))}</p>")
    return _document(title, "\n".join(parts), has_own_data)


def lesson_page(lesson: Lesson, recordings: Sequence[str], has_own_data: bool) -> str:
    """The file of a lesson, with a `packed` recording for each step."""
    contents, steps = [], []
    for place, (step, recording) in enumerate(zip(lesson.steps, recordings, strict=True), 1):
        title, layout = escape(step.title), "wide" if step.is_wide else ""
        contents.append(f'<li><a href="#step-{place}">{title}</a></li>')
        words = {"title": title, "text": prose.html(step.text)}
        steps.append(_STEP.format(place=place, layout=layout, packed=recording, **words))
    parts = {"contents": "".join(contents), "steps": "".join(steps)}
    body = _LESSON.format(title=escape(lesson.title), **parts)
    return _document(lesson.title, body, has_own_data)
