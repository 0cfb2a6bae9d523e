"""A lesson's Markdown as HTML. No markup of the author's gets through, and nothing is fetched."""

import re
from functools import lru_cache
from html import escape, unescape
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

import fdiv_core as fd
from pages.exports.formulas import typeset

# As dollarmath finds them, for the steps that come before it. "$5 and $6" are prices.
FORMULA = re.compile(r"\$\$.+?\$\$|(?<![\\\d])\$(?! )[^$]+(?<! )\$(?!\d)", re.DOTALL)

_BAR = "\ufdd0"  # stands for a formula's |, which a table would take for the end of a cell


def _draw_formula(latex: str, options: dict[str, Any]) -> str:
    """The formula's MathML, or else the formula as it was typed, marked and with the reason."""
    latex = latex.replace(_BAR, "|")
    try:
        return typeset(latex, options["display_mode"])
    except fd.InputError as error:
        typed = escape(f"${latex.strip()}$")
        return f'<span class="undrawn">{typed} (not drawn: {escape(str(error))})</span>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _Markdown("js-default").disable("image")
_MARKDOWN.use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,
    allow_digits=False,
    double_inline=True,
    renderer=_draw_formula,
)


def _hide_bars(line: str) -> str:
    return FORMULA.sub(lambda formula: formula[0].replace("|", _BAR), line)


@lru_cache(256)
def html(markdown: str) -> str:
    """The HTML of a text."""
    made = _MARKDOWN.render("\n".join(map(_hide_bars, markdown.split("\n")))).replace(_BAR, "|")
    # In the app, a link that took the tab would take the uploaded data with it.
    made = made.replace("<a ", '<a target="_blank" rel="noreferrer" ')
    return re.sub(r"(</math>)(</span>)([.,;:?!)]+)", r"\1\3\2", made)  # no line starts with a stop


def list_undrawn(markdown: str) -> list[str]:
    """Each formula of a text that cannot be drawn, with the reason, as plain text."""
    marked = re.findall(r'<span class="undrawn">([^<]*)</span>', html(markdown))
    return [unescape(text) for text in marked]


def strip_marks(markdown: str) -> str:
    """Give a text's words without their Markdown."""
    return unescape(re.sub("<[^>]*>", "", html(markdown))).strip()
