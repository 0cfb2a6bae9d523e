"""A second or a third action crashes nothing, loses nothing, and moves nothing under the hand."""

import pytest
from playwright.sync_api import expect

import fdiv_core as fd
from tests.browser.test_files import saved


def assert_step(app, words):
    expect(app["stMain"]).to_contain_text(words)
    app.idle()
    assert not app["stException"].count()


def test_another_lesson_and_then_next(explore):
    app = explore("/tour")
    app.choose("Lesson", "Gallery")
    assert_step(app, "Step 1 of 1")
    app.click("Next")
    assert_step(app, "Step 2 of 1")


@pytest.mark.thorough
def test_a_lesson_outlives_edits_a_reload_and_its_tab_until_it_is_discarded(visit):
    app = visit("/geometry")
    page = app.page
    for count in (1, 2):
        app.click("Add this view to my lesson")
        (link := page.get_by_role("link", name=f"Edit step {count}")).wait_for()
    link.click()
    page.get_by_label("Title of the step").fill("Renamed")
    page.get_by_label("Text", exact=True).click()
    assert_step(app, "Renamed")
    page.get_by_label("Text", exact=True).fill(r"So $\Var h$ is $\cancel{x}$.")
    app.click("Delete")
    assert_step(app, "Step 1 of 1")
    app.click("Undo")
    assert_step(app, "Step 2 of 2")

    page.reload()
    assert_step(app, "Step 2 of 2")
    expect(page.locator(".undrawn")).to_contain_text(r"$\Var h$")
    expect(page.locator(".updiagonalstrike")).not_to_have_css(
        "background-image", "none, none, none"
    )
    assert not app["stAlert"].count()

    other = visit(url=page.url)
    expect(other.page.get_by_label("Title of the step")).to_have_value("Renamed")
    other.click("Discard the lesson")
    other.click("Discard my changes")
    page.bring_to_front()
    expect(app["stMain"]).to_contain_text("Your lesson has no steps")
    assert page.evaluate("localStorage.getItem('fdiv-lesson')") is None


def test_in_a_saved_view_the_numbers_and_the_words_follow_the_loss(explore, visit, tmp_path):
    offline = saved(explore("/?lam=0.4&c=-3"), visit, tmp_path)
    words = offline.page.get_by_text("for every λ and c")
    offline["go-to-optimum"].click()
    expect(offline["distance"]).to_have_text("at the optimum")
    place = offline["slider-alpha"].bounding_box()
    offline.slide("alpha", 0.15)
    expect(offline["bound-value"]).to_have_text("+∞")
    assert offline["slider-alpha"].bounding_box() == place
    offline.page.mouse.up()
    expect(offline["distance"]).not_to_contain_text("at the optimum")
    expect(words).to_be_visible()
    for name, text in (("alpha", "5"), ("budget", "0.5")):
        offline[f"input-{name}"].fill(text)
        offline[f"input-{name}"].press("Enter")
    expect(words).to_be_hidden()
    loss = fd.loss("pareto", alpha=float(offline["input-alpha"].input_value()))
    assert offline.value == pytest.approx(fd.bound("chi2", loss, *offline.point), rel=1e-2)
    assert offline.point[0] == 0.5


@pytest.mark.thorough
def test_a_saved_infinite_case_becomes_finite_along_its_slider(visit, tmp_path):
    fd.show("/", divergence="kl", loss="weibull:shape=0.8").save(path := tmp_path / "a.html")
    offline = visit(url=path.as_uri())
    offline["slider-shape"].press("End")
    expect(offline["chart-plane"]).to_be_visible()
    loss = fd.loss("weibull", shape=float(offline["input-shape"].input_value()))
    assert offline.value == pytest.approx(fd.optimize("kl", loss, 0.1).value, rel=1e-6)
    assert not offline.page.get_by_text("for every λ and c").count()


def test_saved_data_keeps_its_cards_and_every_panel_follows_the_budget(visit, tmp_path):
    fd.show("/data").save(path := tmp_path / "data.html")
    offline = visit(url=path.as_uri())
    expect(offline.page.locator("main")).to_contain_text("The least budget that allows a mean of")
    before = offline.cells("events", "Chance of")
    offline.slide("budget", 0.98)
    offline.page.mouse.up()
    budget = float(offline["input-budget"].input_value())
    worst = fd.worst_probability("chi2", before[1].exact, budget)
    assert offline.cells("events", "Chance of")[2].exact == pytest.approx(worst) != before[2].exact
    offline["slider-times"].press("End")
    expect(offline["input-budget"]).to_have_value("0.1")
    expect(offline.page.get_by_role("alert").first).to_contain_text("one at a time")


def test_the_remedy_charts_fit_their_boxes_after_a_drag_to_infinity(visit):
    app = visit("/", size=(1280, 800))
    app["chart-measures"].locator("svg").first.wait_for()
    for share in (0.4, 0.3, 0.2, 0.15, 0.1):
        app.slide("alpha", share)
        app.page.wait_for_timeout(100)  # so that the charts of a finite case are drawn on the way
    app.release()
    expect(app["bound-value"]).to_have_text("+∞")
    app.idle()
    app.page.wait_for_function(
        """() => [...document.querySelectorAll(".chart")].every(
          (chart) => !chart.layout || chart.layout.height <= chart.clientHeight + 1)""",
        timeout=5000,
    )


def test_the_plane_stays_under_the_finger_on_a_phone(visit):
    app = visit("/tour?lesson=gallery&step=12", size=(390, 844))
    app["chart-plane"].scroll_into_view_if_needed()
    top, (x, y) = app["chart-plane"].bounding_box()["y"], app.centre_of("plane", "point")
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    for step in range(1, 9):
        app.page.mouse.move(x + 10 * step, y + 9 * step * (-1) ** step)
        app.next_frame()
        assert app["chart-plane"].bounding_box()["y"] == top
    app.release()
    assert app["chart-plane"].bounding_box()["y"] == pytest.approx(top, abs=1)
