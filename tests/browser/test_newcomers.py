"""Words that explain themselves, questions, choices offline, and charts whose words do not meet."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import fdiv_core as fd
from tests.browser.test_lessons import offline, step_of  # noqa: F401
from tests.pages.running import to_number

LESSON = """format = 2
title = "T"
[[step]]
title = "A choice"
view = "/?v=3&clip=20&follow=1"
charts = ["measures"]
readout = true
controls = ["budget"]
ranges = { budget = [0.1, 0.5] }
choices = { divergence = ["kl"] }
question = "Under the model?"
answer = inf
[[step]]
title = "Words alone"
question = "Half of a budget of 1?"
answer = 0.5
tolerance = 0.01
solution = "One half."
"""

# The words of a chart that meet each other or leave it, and whether its plot has collapsed.
FAULTS = """(chart) => {
  const parts = "text[class$=title], .legend, .annotation-text, .cbaxis text, .xtick text";
  const boxes = [...chart.querySelectorAll(parts)]
    .filter((x) => x.textContent && x.getBoundingClientRect().width)
    .map((x) => [x.textContent.slice(0, 30), x.getBoundingClientRect()]);
  const overlap = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const meet = (a, b) => overlap(a, b, "left", "right") > 4 && overlap(a, b, "top", "bottom") > 4;
  const frame = chart.getBoundingClientRect();
  const faults = boxes.flatMap(([text, box], k) => [
    ...boxes.slice(0, k).filter(([, at]) => meet(box, at)).map(([other]) => `${text} | ${other}`),
    ...(box.right > frame.right + 3 || box.left < frame.left - 3 ? [`${text} is cut off`] : []),
  ]);
  const plot = chart.querySelector(".nsewdrag")?.getBoundingClientRect();
  return plot?.height < 90 && !chart.matches(".charges") ? [...faults, "collapsed"] : faults;
}"""


def answer(part, text):
    part.get_by_test_id("input-answer").fill(text)
    part.get_by_test_id("input-answer").press("Enter")
    return part.get_by_test_id("verdict").text_content()


def test_a_file_checks_answers_and_has_each_choice(offline, tmp_path):  # noqa: F811
    (path := tmp_path / "lesson.toml").write_text(LESSON)
    page = offline(str(path), has_touch=True)
    step = step_of(page, 1)
    step.get_by_test_id("input-budget").fill("0.4")
    step.get_by_test_id("input-budget").press("Enter")
    step.get_by_label("KL", exact=True).check()
    expect(step.get_by_test_id("caption")).to_contain_text("KL")
    best = fd.optimize("kl", fd.loss("pareto", alpha=3).clip(20), 0.4).value
    assert to_number(step.locator("output").text_content()) == pytest.approx(best, rel=5e-4)
    assert [answer(step, x) for x in ("1e308", "∞")] == ["Not yet. Try again.", "Right."]

    page.get_by_role("button", name="Next").click()
    step = page.locator("#step-2")
    step.locator(".word", has_text="budget").tap()
    expect(page.get_by_role("tooltip")).to_contain_text("The largest divergence")
    for wrong, verdict in (
        ("0.52", "Not yet"),
        ("half", "Type a"),
        ("1,000", "comma"),
        ("", "Type"),
    ):
        assert verdict in answer(step, wrong)
        expect(step.get_by_test_id("solution")).to_be_hidden()
    assert {answer(step, x) for x in ("0.51", "0,49", " 1/2 ", "50%")} == {"Right."}
    expect(step.get_by_test_id("solution")).to_be_visible()


def test_in_the_app_an_answer_outlasts_a_slider_and_a_word_explains_itself(explore):
    app = explore("/tour?v=3&step=6")
    app["input-answer"].fill("0.5")
    app.type("budget", "0.4")
    expect(app["input-answer"]).to_have_value("0.5")
    assert answer(app.page, "0.5").startswith("Not yet")
    app.click("Show the solution")
    expect(app["verdict"]).to_have_text("The answer is 0.548.")
    expect(app["solution"]).to_be_visible()
    app["caption"].locator(".word", has_text="Pareto").hover()
    expect(app.page.get_by_role("tooltip")).to_contain_text("heavy tail")
    app["chart-measures"].locator(".word", has_text="density").hover()
    expect(app.page.get_by_role("tooltip")).to_contain_text("whole area under it")
    with app.page.expect_download() as saved:
        app["chart-measures"].locator("[data-title='Download as SVG']").dispatch_event("click")
    (style,) = ElementTree.parse(saved.value.path()).getroot().findall("{*}style")
    assert "font-family: Nu" in style.text
    assert app.page.evaluate(
        "[...document.fonts].some((x) => x.family === 'Nu' && x.status === 'loaded')"
    )


def case(link, is_usual=False):
    return pytest.param(link, marks=[] if is_usual else [pytest.mark.thorough])


PAGES = [
    "/",
    "/two-distributions",
    "/compare",
    "/geometry",
    "/tails",
    "/duality",
    "/pac-bayes",
    "/data",
]


@pytest.mark.parametrize(
    "link", [case("/compare?budget=0.1", True), case("/tour?v=3&step=7"), *map(case, PAGES)]
)
def test_on_a_phone_no_words_of_a_chart_meet_and_no_plot_collapses(visit, link):
    app = visit(link, size=(390, 844))
    app.idle()
    charts = app.page.locator(".chart:visible").all()
    assert charts
    assert not [
        (x.get_attribute("data-testid"), faults) for x in charts if (faults := x.evaluate(FAULTS))
    ]


@pytest.mark.parametrize("link", [case(x, x == "/") for x in PAGES])
def test_at_its_default_size_no_words_of_a_figure_meet(explore, link):
    app, found = explore(link), {}
    app.idle()
    for chart in app.page.locator(".chart:visible").all():
        chart.locator("[data-title$='for a paper']").dispatch_event("click")
        dialog = app["figure-dialog"]
        expect(dialog.locator("img")).to_be_visible()
        found[chart.get_attribute("data-testid")] = dialog.locator("img").evaluate(
            f"""async (image) => {{
              const stage = document.body.appendChild(document.createElement("div"));
              await Plotly.newPlot(stage, structuredClone(image.figure));
              stage.style.width = `${{image.figure.layout.width}}px`;
              const faults = ({FAULTS})(stage).filter((x) => x !== "collapsed");
              stage.remove();
              return faults;
            }}"""
        )
        dialog.get_by_role("button", name="Close").click()
    assert found
    assert not {name: faults for name, faults in found.items() if faults}


@pytest.mark.thorough
def test_play_stays_under_the_pointer_when_the_budget_loses_its_digits(explore):
    app = explore("/?v=3&budget=0.21953489189183562")
    before = app["play"].bounding_box()
    app["play"].click()
    expect(app["input-budget"]).not_to_have_value("0.21953489189183562")
    assert app["play"].bounding_box() == before
