"""A lesson in the hall, a lesson as an offline file, and a figure for a paper."""

import io
import math
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

import fdiv_core as fd
from fdiv_core.cli import main
from tests.browser.test_files import downloaded
from tests.pages.running import to_number
from tests.pages.test_lesson_format import SAMPLE

DRAWN = "(step) => [...step.querySelectorAll('.chart path')].map((x) => x.outerHTML).join()"


@pytest.fixture
def offline(visit, tmp_path):
    """Writes a lesson's file, and opens it with no network."""

    def made(*name, **device):
        path = tmp_path / "lesson.html"
        assert main(["lesson", *name, "--out", str(path)]) == 0
        assert path.stat().st_size < 12e6
        return visit(url=path.as_uri(), offline=True, **device).page

    return made


def step_of(page, place):
    (step := page.locator(f"#step-{place}")).locator(".fdiv-board[data-state=exact]").wait_for()
    return step


def slide(slider, share):
    slider.click(position={"x": 8 + share * (slider.bounding_box()["width"] - 16), "y": 10})
    for _ in range(2):
        slider.evaluate("() => new Promise(requestAnimationFrame)")
    return to_number(slider.get_attribute("aria-valuetext"))


@pytest.mark.thorough
def test_every_slider_of_the_tours_file_works_on_a_phone(offline):
    page = offline(size=(390, 844), has_touch=True)
    for place in range(1, 15):
        step = step_of(page, place)
        expect(page.get_by_test_id("step-counter")).to_have_text(f"Step {place} of 14")
        assert step.locator(".words math").count()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        sliders = step.locator("[type=range]:visible").all()
        assert sliders
        for slider in sliders:
            before = step.evaluate(DRAWN)
            slide(slider, 0.9)
            assert step.evaluate(DRAWN) != before
        for title in step.locator(".gtitle").all():
            box = title.bounding_box()
            assert box["x"] + box["width"] <= 390 - 15
        page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Previous").click()
    assert page.url.endswith("#step-13")
    page.reload()
    expect(step_of(page, 13)).to_be_visible()


def test_a_files_values_are_the_cores_and_its_text_is_only_text(offline):
    page = offline(str(SAMPLE))
    expect(step_of(page, 1)).to_contain_text("<script>window.ran = 1</script>")
    assert page.title() == "Budgets & <b>bounds</b>"

    page.keyboard.press("PageDown")
    step = step_of(page, 2)
    for share in (0.1, 0.8):
        loss = fd.loss("pareto", alpha=slide(step.get_by_test_id("slider-alpha"), share))
        shown = to_number(step.get_by_test_id("bound-value").text_content())
        assert shown == pytest.approx(fd.optimize("chi2", loss, 0.1).value, rel=5e-4)
        assert not step.locator(".approximate").count()

    def slid(place, names, share):
        page.goto(f"{page.url.partition('#')[0]}#step-{place}")
        step = page.locator(f"#step-{place}")
        return step, [slide(step.get_by_test_id(f"slider-{name}"), share) for name in names]

    def term(step, name):
        text = step.get_by_test_id(f"term-{name}").text_content()
        assert "≈" in text
        return to_number(text.replace(" ", ""))

    three = fd.empirical([1, 3, 10], weights=[0.6, 0.3, 0.1])
    for share in (0.3, 0.45, 0.6):
        step, point = slid(3, ("budget", "lambda", "c"), share)
        shown = to_number(step.locator(".approximate output").text_content())
        assert shown == pytest.approx(fd.bound("chi2", "pareto:alpha=3", *point), rel=1e-2)
        expect(step.locator(".gtitle")).to_contain_text("interpolated")
        step, point = slid(5, ("budget", "lambda", "c"), share)
        assert term(step, "bound") == pytest.approx(fd.bound("kl", three, *point), rel=1e-2)
        assert term(step, "worst") == pytest.approx(fd.optimize("kl", three, point[0]).value, 1e-2)
        step, (t, s) = slid(6, "ts", share)
        assert term(step, "f") == pytest.approx(t * math.log(t), rel=1e-2)
        assert term(step, "conjugate") == pytest.approx(math.exp(s - 1), rel=1e-2)
    assert page.evaluate("window.ran") is None
    assert not page.locator("article img").count()


RANKING = """format = 1
title = "One step"
[[step]]
title = "No chart against the budget"
view = "/compare?v=2&match=raw&compare=chi2;kl"
charts = ["lambdas"]
tables = ["ranking"]
controls = ["budget", "shared_c"]
"""


def test_a_saved_ranking_follows_the_budget_while_the_labels_are_out_of_view(offline, tmp_path):
    (path := tmp_path / "ranking.toml").write_text(RANKING)
    step = step_of(offline(str(path)), 1)
    budget = slide(step.get_by_test_id("slider-budget"), 0.3)
    shown = step.locator("tr", has_text="Pearson").locator(".value").text_content()
    best = fd.optimize("chi2", fd.loss("pareto", alpha=3).clip(20), budget).value
    assert to_number(shown.replace(" ", "")) == pytest.approx(best, rel=1e-2)
    chart = step.get_by_test_id("chart-lambdas")
    chart.hover()
    chart.locator(".modebar-btn[data-title=Pan]").click()
    area = chart.locator(".nsewdrag")
    ends = {"source_position": {"x": 50, "y": 50}, "target_position": {"x": 250, "y": 50}}
    area.drag_to(area, force=True, steps=3, **ends)
    for share in (0.5, 0.7):  # `visit` fails on a script's error
        slide(step.get_by_test_id("slider-budget"), share)
        slide(step.get_by_test_id("slider-shared-c"), share)


def test_a_lesson_is_written_presented_and_saved(visit):
    app = visit("/geometry")
    page = app.page
    for count in (1, 2):
        app.click("Add this view to my lesson")
        link = page.get_by_role("link", name=f"Edit step {count}")
        link.wait_for()
    link.click()
    page.get_by_label("Text", exact=True).fill("Half is $\\frac{1}{2}$ <img src=x>")
    app.click("Move earlier")
    expect(app["stMain"]).to_contain_text("Step 1 of 2", timeout=30_000)
    expect(page.locator(".fdiv-prose mfrac")).to_be_visible()
    assert not page.locator(".fdiv-prose img").count()
    expect(app["stSidebar"]).to_contain_text("You have not downloaded")
    text = downloaded(app, lambda: app.click("Download the lesson")).read_text(encoding="utf-8")
    assert text.index("\\frac{1}{2}") < text.rindex("[[step]]")
    expect(app["stSidebar"]).not_to_contain_text("You have not downloaded")

    app["present"].click()
    expect(app["stSidebar"]).to_be_hidden(timeout=30_000)
    assert page.evaluate("Boolean(document.fullscreenElement)")
    app.idle()
    app.slide("budget", 0.7)
    app.release()
    assert app.link["moved"].startswith("budget=1.")
    page.keyboard.press("ArrowRight")
    expect(app["stMain"]).to_contain_text("Step 2 of 2", timeout=30_000)
    app.click("Back")
    expect(app["stMain"]).to_contain_text("Step 1 of 2", timeout=30_000)
    app.click("Exit")

    app.click("Save as one offline file")
    saved = downloaded(app, lambda: app.click("Download the file")).read_text(encoding="utf-8")
    assert (saved.count("<article"), saved.count("<mfrac>")) == (2, 1)


def test_a_figure_for_a_paper_has_the_chosen_size_on_white(visit):
    app = visit("/?lam=0.4&c=-3", color_scheme="dark")
    app["chart-plane"].hover()
    app["chart-plane"].locator("[data-title$='for a paper']").click()
    dialog = app["figure-dialog"]

    def saved(kind):
        return downloaded(app, lambda: app.click(f"Save as {kind}")).read_bytes()

    assert b"lowest at the star" in saved("SVG")
    dialog.get_by_label("Unit").select_option("in")
    for label, text in (("Width", "4"), ("Height", "3"), ("Font size", "7.5")):
        dialog.get_by_label(label).fill(text)
    dialog.get_by_label("With its title").uncheck()
    svg = saved("SVG").decode()
    assert re.search(r'width="384" height="288".*?<rect[^>]*fill: rgb\(255, 255, 255\)', svg)
    assert re.search(r'class="xtick".*?font-size: (\d+)px', svg)[1] == "10"
    assert "lowest at the star" not in svg
    assert "Pearson χ²; model: Pareto(3); budget ρ = 0.1" in svg
    image = Image.open(io.BytesIO(saved("PNG")))
    assert (image.size, image.info["dpi"]) == ((1200, 900), pytest.approx((300, 300), abs=0.01))
    dialog.get_by_label("Width").fill("-1")
    expect(dialog.get_by_role("alert")).to_have_text("Width must be from 1.6 to 31.")
