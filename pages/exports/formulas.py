"""A lesson's LaTeX as the MathML that browsers draw. A formula is drawn rightly, or it is refused.

latex2mathml passes over some commands in silence, and writes others in parts of MathML that
Chromium lacks. So both its input and its output are held to what is known to keep its meaning.
"""

import re
import unicodedata
from functools import cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml import commands
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

import fdiv_core as fd

_MISSING = "a brace or an argument is missing"
_TOKEN = re.compile(r"\\begin\s*\{[^}]*\}|\\[a-zA-Z]+|\\?.", re.DOTALL)
_SYNONYMS = {
    r"\mathbbm": r"\mathbb",
    r"\mathds": r"\mathbb",
    r"\mathnormal": r"\mathit",
    r"\begin{aligned}": r"\begin{align*}",
}
_KNOWN = {*commands.CONVERSION_MAP, *commands.LOCAL_FONTS, *commands.MATH_NON_FONT_COMMANDS}
# A few macros that call each other can expand to gigabytes.
_DEFINITIONS = re.compile(r"\\((re)?new(command|environment)|def|DeclareMathOperator)")

_DRAWN_ATTRIBUTES = re.compile(
    r"accent(under)?|columnalign|display(style)?|fence|form|largeop|linethickness|[lr]space|"
    r"math(color|size|variant)|(min|max)size|movablelimits|scriptlevel|separator|stretchy|"
    r"voffset|width"
)
_SPACING_ATTRIBUTES = {"columnspacing", "rowspacing", "depth", "height", "xmlns"}
_ARGUMENTS = dict.fromkeys(["mfrac", "mroot", "msub", "msup", "mover", "munder"], 2)
_ARGUMENTS |= {"msubsup": 3, "munderover": 3}
_BARS = {"mover": "overline", "munder": "underline"}
_STYLE_IN_NAME = re.compile(r"(?:MATHEMATICAL )?(.+?) (?:CAPITAL|SMALL|DIGIT|\w+ SYMBOL|NABLA)\b.*")


def _prepare(latex: str) -> str:
    """The formula in the words that latex2mathml knows. What it would pass over is refused."""
    tokens, depth = [_SYNONYMS.get(x, x) for x in _TOKEN.findall(latex)], 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if depth < 0:
            break
        if token == "%":
            raise fd.InputError(r"% would hide the rest of the line, so write \%")
        if _DEFINITIONS.fullmatch(token):
            raise fd.InputError("a lesson cannot define commands")
        if token.startswith(r"\math") and token not in _KNOWN:
            raise fd.InputError(f"{token} is not a command that is known here")
        if environment := re.fullmatch(r"\\begin\s*\{(.*)\}", token):
            _check_environment(environment[1])
    if depth:
        raise fd.InputError(_MISSING)
    return "".join(tokens).replace(r"\end{aligned}", r"\end{align*}").replace(r"\not=", r"\neq ")


def _check_environment(name: str) -> None:
    if f"\\{name}" not in commands.MATRICES and name != "equation*":
        raise fd.InputError(f"{name} is not an environment that is known here")


@cache
def _list_styled_letters() -> dict[tuple[str, str], str]:
    """Unicode's letters such as 𝔼, by MathML's name for their style and by their plain letter."""
    letters = {}
    for letter in map(chr, [*range(0x2102, 0x2135), *range(0x1D400, 0x1D800)]):
        kind, _, plain = unicodedata.decomposition(letter).partition(" ")
        if kind == "<font>" and (name := _STYLE_IN_NAME.fullmatch(unicodedata.name(letter))):
            style = name[1].lower().replace(" ", "-").replace("black-letter", "fraktur")
            letters[style, chr(int(plain, 16))] = letter
    return letters


def _restyle(text: str, style: str) -> str:
    """The text in Unicode's letters of this style. Signs stay as they are."""
    letters, styled = _list_styled_letters(), ""
    for plain in text:
        upright = style.removesuffix("-italic")  # no digit is italic
        letter = letters.get((style, plain)) or letters.get((upright, plain))
        if not letter and plain.isalnum() and style != "italic":
            raise fd.InputError(f"there is no {style} {plain}")
        styled += letter or plain
    return styled


def _spell_text(node: Element) -> str:
    """A node's characters. A command that latex2mathml has left as it was typed is refused."""
    text = unescape(node.text or "")
    if node.tag == "mo" and (symbol := convert_symbol(text)):  # as after \big
        return chr(int(symbol, 16))
    if node.tag == "mi" and node.text == "&":
        raise fd.InputError("& belongs in an environment such as aligned")
    if node.tag == "mtext" and re.search(r"(?<!\\)[${}]", text):
        raise fd.InputError(r"\text can hold only words")
    if command := re.search(r"\\[a-zA-Z]+", text):
        raise fd.InputError(f"{command[0]} is not a command that is known here")
    return re.sub(r"\\([%&#_${}\s])", r"\1", text)


def _mend_spacing(parent: Element) -> None:
    """Space as TeX does: a thin space around the name of a function, and none around a slash."""
    for place, node in enumerate(parent):
        if unescape(node.text or "") == "/":
            node.attrib |= {"lspace": "0", "rspace": "0"}
        elif node.tag in ("mi", "mo") and re.fullmatch("[a-z]{2,}", node.text or ""):
            node.tag = "mo"
            opens = any(unescape(x.text or "") == "(" for x in parent[place + 1 : place + 2])
            node.set("lspace", "0.17em" if place and parent[place - 1].tag != "mo" else "0")
            node.set("rspace", "0" if opens else "0.17em")
        _mend_spacing(node)


def _enclose(notation: str, nodes: list[Element]) -> str:
    """A box, a bar or a stroke over some nodes, which js/prose.css draws."""
    return f'<mrow class="{escape(notation)}">{"".join(map(_write, nodes))}</mrow>'


def _write(node: Element) -> str:
    """A node as markup. latex2mathml's own writer would pass on the HTML inside a \\text{}."""
    if len(node) != _ARGUMENTS.get(node.tag, len(node)):
        raise fd.InputError(_MISSING)
    if node.tag == "menclose":
        return _enclose(node.attrib["notation"], list(node))
    if node.tag in _BARS and unescape(node[1].text or "") == "\N{HORIZONTAL BAR}":
        return _enclose(_BARS[node.tag], node[:1])
    text, attributes = _spell_text(node), dict(node.attrib)
    if attributes.get("mathvariant", "normal") != "normal":
        text = _restyle(text, attributes.pop("mathvariant"))
    if "linebreak" in attributes:
        raise fd.InputError(r"\\ belongs in an environment such as aligned")
    written = ""
    for name, value in attributes.items():
        if _DRAWN_ATTRIBUTES.fullmatch(name):
            written += f' {name}="{escape(value)}"'
        elif name not in _SPACING_ATTRIBUTES:
            raise fd.InputError("ruled lines, backgrounds, links and styles are not drawn here")
    tag = "mrow" if node.tag in ("mi", "mo") and len(node) else node.tag  # as after \mathop
    return f"<{tag}{written}>{escape(text)}{''.join(map(_write, node))}</{tag}>"


def typeset(latex: str, is_displayed: bool = False) -> str:
    r"""A formula as MathML. If it cannot be drawn rightly, `InputError` says why.

    >>> typeset(r"\mathbb R")
    '<math display="inline"><mrow><mi>ℝ</mi></mrow></math>'
    """
    try:
        root = convert_to_element(_prepare(latex), display="block" if is_displayed else "inline")
        _mend_spacing(root)
        return _write(root)
    except fd.InputError:
        raise
    except Exception:  # latex2mathml's errors have no common base
        raise fd.InputError(_MISSING) from None


def is_command(name: str) -> bool:
    r"""Whether LaTeX has a command of this name, such as "nu" for \nu."""
    command = f"\\{name}"
    return command in (*_KNOWN, *commands.FUNCTIONS, commands.NOT) or bool(convert_symbol(command))
