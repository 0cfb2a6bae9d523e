"""In the lecture hall, in a course page, on a phone and by keyboard."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pages.running import to_number


def test_an_exercise_says_how_close_and_then_reveals(explore):
    app = explore("/?exercise=1&lam=0.05&c=3")
    expect(app["distance"]).to_contain_text("Cold")
    assert app["chart-plane"].locator(".tracebest").count() == 0
    app.type("lambda", "0.73")
    app.type("c", "-1.24")
    expect(app["distance"]).to_contain_text("Found it")
    with app.answered():
        app.page.get_by_role("button", name="Reveal").click()
    assert app.distance("plane", "best", app.centre_of("plane", "point")) < 4


def test_play_sweeps_the_budget_and_the_copied_link_restores_the_view(explore, visit):
    app = explore("/?follow=1")
    app["play"].click()
    budget = "document.querySelector('[data-testid=input-budget]').value"
    app.page.wait_for_function(f"{budget} < 0.1")
    app.page.wait_for_function(f"{budget} > 0.004")
    with app.answered():
        app["play"].click()
    assert float(app.link["budget"]) == app.point[0] > 0.004
    app.page.get_by_role("button", name="Copy the link").click()
    expect(app.page.get_by_role("button", name="Copied")).to_be_visible()
    copied = app.page.evaluate("navigator.clipboard.readText()")
    assert dict(parse_qsl(urlsplit(copied).query)) == app.link
    assert visit(url=copied).value == app.value


def test_a_presentation_works_inside_a_course_page(visit):
    app = visit("/?lam=0.4&c=-3")
    plain_font = app.layout("plane")["font"]["size"]
    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("tab", name="Present").click()
    app.page.get_by_role("button", name="Copy HTML to embed it").click()
    expect(app.page.get_by_role("button", name="Copied")).to_be_visible()
    app.page.set_content(f"<h1>A course</h1>{app.page.evaluate('navigator.clipboard.readText()')}")
    frame = app.page.frame_locator("iframe")
    frame.locator(".fdiv-board[data-state=exact]").wait_for()
    assert (
        frame.get_by_test_id("chart-plane").evaluate("(x) => x.layout.font.size")
        > 1.25 * plain_font
    )
    assert not frame.get_by_test_id("stSidebar").is_visible()
    frame.get_by_test_id("go-to-optimum").click()
    expect(frame.get_by_test_id("bound-value")).to_have_attribute(
        "title", re.compile(r"^1\.773861"), timeout=30_000
    )


def test_present_clears_the_screen_and_back_restores_it(visit):
    app = visit("/?budget=0.2")
    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("tab", name="Present").click()
    app.page.get_by_role("button", name="Present", exact=True).click()
    expect(app["stSidebar"]).to_be_hidden(timeout=30_000)
    expect(app.page.get_by_role("dialog")).to_be_hidden()
    app.page.wait_for_url("**present=1**")
    app.page.go_back()
    expect(app["stSidebar"]).to_be_visible(timeout=30_000)


def test_the_tour_on_a_phone_and_by_keyboard(visit):
    app = visit("/tour?step=2", size=(390, 844))
    box = app["chart-measures"].bounding_box()
    assert 0 <= box["x"] < box["x"] + box["width"] <= 390
    for _ in range(40):
        app.page.keyboard.press("Tab")
        if app["slider-budget"].evaluate("(slider) => slider === document.activeElement"):
            break
    with app.answered():
        app.page.keyboard.press("Home")
    assert to_number(app.link["moved"].removeprefix("budget=")) == pytest.approx(0.01, rel=0.01)
    expect(app["stMain"]).to_contain_text("1.587")
