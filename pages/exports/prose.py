"""A lesson's Markdown as HTML. No markup of the author's gets through, and nothing is fetched."""

import re
from functools import lru_cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

import fdiv_core as fd
from fdiv_core.reading import quote

# latex2mathml also writes href, style and class, with whatever value the formula gives them.
_ATTRIBUTES = re.compile(
    r"accent(under)?|(column|row)(align|lines|spacing)|display(style)?|fence|form|largeop|"
    r"linethickness|[lr]space|math(color|variant)|(min|max)size|movablelimits|scriptlevel|"
    r"separator|stretchy|width"
)
# A few macros that call each other can expand to gigabytes.
_MACROS = re.compile(r"\\((re)?new(command|environment)|def|DeclareMathOperator)(?![a-zA-Z])")


def _mend_spacing(parent: Element) -> None:
    """As TeX has it: a thin space around the name of a function, and none around a slash."""
    for place, node in enumerate(parent):
        if unescape(node.text or "") == "/":
            node.attrib |= {"lspace": "0", "rspace": "0"}
        elif node.tag in ("mi", "mo") and re.fullmatch("[a-z]{2,}", node.text or ""):
            node.tag = "mo"
            opens = any(unescape(x.text or "") == "(" for x in parent[place + 1 : place + 2])
            node.set("lspace", "0.17em" if place and parent[place - 1].tag != "mo" else "0")
            node.set("rspace", "0" if opens else "0.17em")
        _mend_spacing(node)


def _markup(node: Element) -> str:
    """latex2mathml's own writer would pass on the HTML inside a \\text{}."""
    text = unescape(node.text or "")
    if node.tag == "mi" and re.fullmatch(r"\\[a-zA-Z]+", text):
        raise fd.InputError(f"{text} is not a command that is known here")
    kept = {name: x for name, x in node.attrib.items() if _ATTRIBUTES.fullmatch(name)}
    attributes = "".join(f' {name}="{escape(x)}"' for name, x in kept.items())
    return f"<{node.tag}{attributes}>{escape(text)}{''.join(map(_markup, node))}</{node.tag}>"


def _formula(latex: str, options: dict[str, Any]) -> str:
    try:
        if _MACROS.search(latex):
            raise fd.InputError("a lesson cannot define commands")
        display = "block" if options["display_mode"] else "inline"
        root = convert_to_element(latex.replace("{aligned}", "{align*}"), display=display)
        _mend_spacing(root)
        return _markup(root)
    except Exception as error:  # latex2mathml's errors have no common base
        why = error if isinstance(error, fd.InputError) else "a brace or an argument is missing"
        raise fd.InputError(f"the formula {quote(latex.strip())} cannot be set: {why}") from None


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


_MARKDOWN = _Markdown("js-default").disable("image")
_MARKDOWN.use(
    dollarmath_plugin,
    allow_labels=False,
    allow_space=False,  # so that "$5 and $6" are prices
    allow_digits=False,
    double_inline=True,
    renderer=_formula,
)


@lru_cache(256)
def html(markdown: str) -> str:
    """The HTML of a text. A formula that cannot be set raises `InputError`."""
    # In the app, a link that took the tab would take the unsaved lesson with it.
    made = _MARKDOWN.render(markdown).replace("<a ", '<a target="_blank" rel="noreferrer" ')
    return re.sub(r"(</math>)(</span>)([.,;:?!)]+)", r"\1\3\2", made)  # no line starts with a stop
