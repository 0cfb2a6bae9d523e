"""A lesson's TOML, and its Markdown as HTML."""

import random
from html.parser import HTMLParser

import pytest

import fdiv_core as fd
from pages.exports import lesson, prose
from pages.exports.lesson import Lesson, read_shipped
from pages.exports.step import Step
from pages.shell.boards import finish
from pages.tour import staging
from tests.cases import ROOT

SAMPLE = ROOT / "tests/data/lessons/format-1.toml"
START = 'format = 1\ntitle = "T"\n[[step]]\ntitle = "One"\nview = "/"\n[[step]]\ntitle = "Two"\n'


def tried(content):
    finish(staging.check_lesson(one := lesson.read(content), None))
    return one


def test_the_sample_of_format_1_keeps_its_meaning():
    one = tried(SAMPLE.read_bytes())
    assert (one.title, len(one.steps)) == ("Budgets & <b>bounds</b>", 6)
    step = one.steps[1]
    assert (step.path, step.query["loss"]) == ("", "pareto:alpha=3")
    assert (step.charts, step.readout, step.ranges) == (
        ("measures",),
        True,
        {"loss.alpha": (1.5, 4)},
    )
    assert r"\frac{1}{2}" in one.steps[0].text
    assert lesson.read(b"\xef\xbb\xbf" + SAMPLE.read_bytes().replace(b"\n", b"\r\n")) == one


def test_the_example_in_the_docs_is_a_lesson():
    text = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
    assert tried(text.split("```toml")[1].split("```")[0]).steps[0].charts == ("measures",)


def test_whatever_is_written_reads_back():
    rng, pieces = random.Random(1), [*"'\"\\\n\t #=é損😀[]{}", "'''", '"""', "[[step]]", "a"]
    made = [
        Lesson("T", (Step("a\\'", "/", text="".join(rng.choices(pieces, k=rng.randrange(8)))),))
        for _ in range(400)
    ]
    for one in (*made, *read_shipped().values(), lesson.read(SAMPLE.read_bytes())):
        assert lesson.read(str(one)) == one


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("", "view is missing"),
        ("view = /", "not valid TOML"),
        ('view = "/"\nchart = ["plane"]', "no key 'chart'"),
        ('view = "/"\ncharts = "plane"', "list of names"),
        ('view = "/"\ncharts = ["plain"]', "'plain', which Explore does not have.*plane"),
        ('view = "/"\ncharts = ["tails/plain"]', "'tails/plain'"),
        ('view = "/"\ncontrols = ["n"]', "controls lists 'n'"),
        ('view = "/nowhere"', "no page 'nowhere'"),
        ('view = "/tour?step=2"', "no page 'tour'"),
        ('view = "/?budget=-1"', "budget must be"),
        ('view = "/?divergence=custom:f=__import__(1)"', "in view"),
        ('view = "/?loss=data"', "no lesson holds"),
        ('view = "/"\ntext = "$\\frac{1}{2}$"', "backslashes"),
        ('view = "/"\ntext = "$\\lambda$"', "backslashes"),
        ('view = "/"\ntext = "$E_\\nu h$"', "nu would lose its backslash"),
        ('view = "/"\ntext = "$a \\times b$"', "times would lose its backslash"),
        ('view = "/"\ntext = """\n$$\n\\theta\n$$"""', "theta would lose its backslash"),
        (f"view = '/'\ntext = '{'a' * 3001}'", "3,000 characters"),
        ('view = "/"\nranges = { budget = [1, 2] }', "not among the controls"),
        ('view = "/"\ncontrols = ["budget"]\nranges = { budget = [2, nan] }', "low and a high"),
        ('view = "/"\ncontrols = ["budget"]\nranges = { budget = [1, 2] }', "hold its value"),
        ('view = "/"\ncontrols = ["budget"]\nranges = { budget = [0, 2] }', "above 0"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_step_is_named_with_its_cause(rest, cause):
    with pytest.raises(fd.InputError, match=f"^step 2.*{cause}"):
        tried(START + rest)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "format = 2"),
        ('format = 3\ntitle = "T"\nnew = 1', "needs a newer"),
        ("format = 1", "title is missing"),
        ('format = 1\ntitle = "T"\nstep = 3', r"\[\[step\]\]"),
        (b"\xff\xfe", "UTF-8"),
        ("#" * 1_000_001, "1 MB"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('format = 1\ntitle = "T"\n' + '[[step]]\ntitle = "a"\nview = "/"\n' * 61, "60 steps"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(content, cause):
    with pytest.raises(fd.InputError, match=cause):
        lesson.read(content)


def tags_in(markdown):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(prose.html(markdown))
    return found


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](data:text/html,x) <javascript:alert(1)> ![c](x.png)",
        r"$\text{</math><img src=x>}$ $\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\class{a}{x}$",
        r'$\color{red" onclick="alert(1)}{x}$',
    ],
)
def test_text_stays_text(text):
    for tag, attributes in tags_in(text):
        assert tag in ("p", "span") or (tag[0] == "m" and tag != "meta")
        assert set(attributes) <= (
            {"class"}
            if tag == "span"
            else {"display", "mathcolor", "lspace", "rspace", "stretchy", "width"}
        )


def test_markdown_and_formulas_are_set():
    tags = [tag for tag, _ in tags_in("**a** [b](https://example.org)\n\n$$\\frac{t \\log t}{2}$$")]
    assert {"strong", "a", "math", "mfrac"} <= set(tags)
    assert "<math" not in prose.html("It costs $5 or $6.")
