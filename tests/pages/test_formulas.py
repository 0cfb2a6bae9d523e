"""A formula in a lesson is drawn with its meaning, or is marked. Its text is never lost."""

import re
from html import unescape

import pytest

from pages.exports import lesson, prose
from pages.exports.lesson import Lesson, read_shipped
from pages.exports.step import Step


def letters_of(markdown):
    return unescape(re.sub("<[^>]*>", "", prose.html(markdown))).strip()


@pytest.mark.parametrize(
    ("latex", "letters"),
    [
        (r"\mathbb R", "ℝ"),
        (r"\mathbb{E}_\nu", "𝔼ν"),
        (r"\mathbb{1}", "𝟙"),
        (r"\mathbbm{1}", "𝟙"),
        (r"\boldsymbol{\theta}", "𝜽"),
        (r"\mathbf x", "𝐱"),
        (r"\mathcal H", "ℋ"),
        (r"\mathfrak{F}", "𝔉"),
        (r"a \not= b", "a≠b"),
        (r"5\%", "5%"),
    ],
)
def test_a_style_is_in_the_letters_since_chromium_ignores_mathvariant(latex, letters):
    assert letters_of(f"${latex}$") == letters
    assert "mathvariant" not in prose.html(f"${latex}$")


@pytest.mark.parametrize(
    ("latex", "style"),
    [
        (r"\cancel{x}+y", "updiagonalstrike"),
        (r"\bcancel{x}", "downdiagonalstrike"),
        (r"\boxed{x}", "box"),
        (r"\overline{x}", "overline"),
    ],
)
def test_a_stroke_or_a_box_is_left_to_the_style_sheet(latex, style):
    assert re.search(f'<mrow class="{style}">(<mrow>)*<mi>x</mi>', prose.html(f"${latex}$"))


def test_the_bars_of_a_formula_do_not_end_a_tables_cell():
    table = "| a | b |\n|---|---|\n| $D(\\nu \\| \\pi)$ | $|x|$ |"
    cells = re.findall("<td>(.*?)</td>", prose.html(table))
    assert [unescape(re.sub("<[^>]*>", "", x)) for x in cells] == ["D(ν‖π)", "|x|"]


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\Var h", r"\Var is not a command"),
        (r"\mathxyz{h}", r"\mathxyz is not a command"),
        (r"\def\a{b}", "cannot define"),
        (r"\frac{1}", "missing"),
        (r"x}+{y", "missing"),
        (r"5% of x", "would hide the rest"),
        (r"\begin{tikzcd}a\end{tikzcd}", "not an environment"),
        (r"\mathbb{\alpha}", "there is no double-struck α"),
        (r"\href{a}{x}", "links"),
    ],
)
def test_only_the_formula_that_cannot_be_drawn_is_marked(latex, cause):
    text = f"**Before** $x^2$, ${latex}$ and after."
    (marked,) = prose.list_undrawn(text)
    assert marked.startswith(f"${latex}$")
    assert cause in marked
    assert "<strong>Before</strong>" in prose.html(text)
    assert "<msup>" in prose.html(text)
    one = Lesson("T", (Step("a", "/", text=text),))
    assert lesson.read(str(one)) == one


def test_every_formula_of_the_shipped_lessons_is_drawn():
    for one in read_shipped().values():
        assert not [x for step in one.steps for x in prose.list_undrawn(step.text)]


@pytest.mark.parametrize("text", ['"One.\\nup $x$"', '"$$\\nx^2\\n$$"', '"$5\\nuntil $6"'])
def test_a_line_break_that_is_meant_is_not_refused(text):
    source = f'format = 1\ntitle = "T"\n[[step]]\ntitle = "a"\nview = "/"\ntext = {text}'
    assert "\n" in lesson.read(source).steps[0].text
