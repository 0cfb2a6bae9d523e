"""A step's words and its question as HTML, which js/question.js brings to life."""

import json
from html import escape

from pages.charts.bundle import encode
from pages.exports import prose
from pages.exports.step import Step

_BOX = """<input type="text" data-testid="input-answer" aria-label="Your answer" \
placeholder="Your answer" autocomplete="off" spellcheck="false">
<button type="button" name="check">Check</button>"""
_REVEAL = '<button type="button" name="reveal">Show the solution</button>'


def write_words(step: Step) -> str:
    """Write a step's text, and below it any question, with its box and its hidden solution."""
    if not step.question:
        return prose.html(step.text)
    key = json.dumps(encode({"answer": step.answer, "tolerance": step.allowed_error}))
    box = "" if step.answer is None else _BOX
    return f"""{prose.html(step.text)}<div class="question" data-key="{escape(key)}">
{prose.html(step.question)}<p class="reply">{box}{_REVEAL}</p>
<p role="status" data-testid="verdict"></p>
<div class="solution" data-testid="solution" hidden>{prose.html(step.solution)}</div></div>"""
