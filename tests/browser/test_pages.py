"""Compare, Tails and Duality, and the way between pages."""

import math
import re

import pytest
from playwright.sync_api import expect

import fdiv_core as fd
from tests.cases import div_of, loss_of
from tests.pages.running import to_number


def term(app, name):
    return to_number(app[f"term-{name}"].text_content())


def test_compare_follows_a_drag_without_python_and_is_exact_on_release(explore):
    app = explore("/compare?compare=chi2;kl")
    before, sent = app.centre_of("budgets", "div0-dot"), len(app.sent)
    app.slide("budget", 0.7)
    budget = to_number(app["input-budget"].input_value())
    exact = fd.optimize(div_of("kl"), loss_of("pareto:alpha=3", 20), budget).value
    preview = app.cells("ranking", re.compile("^KL"))[1]
    assert preview.startswith("≈")
    assert to_number(preview) == pytest.approx(exact, rel=5e-3)
    assert len(app.sent) == sent
    moved = app.centre_of("budgets", "div0-dot")
    assert moved[0] > before[0] + 30
    app.release()
    assert app.cells("ranking", re.compile("^KL"))[1].exact == pytest.approx(exact, rel=1e-6)
    assert float(app.link["budget"]) == budget


def test_a_streamed_slider_answers_during_the_drag_and_leaves_one_step_of_history(visit):
    app = visit("/compare?match=nu&compare=kl;tv")
    caption, steps = app["table-ranking"].locator("caption"), app.page.evaluate("history.length")
    for share in (0.2, 0.9):
        before = caption.text_content()
        app.slide("tail", share)
        expect(caption).not_to_have_text(before, timeout=30_000)
    assert "tail" not in app.link
    app.release()
    app.page.wait_for_url("**tail=**")  # an answer to the drag may come before the release's
    assert app.link["tail"] == app["input-tail"].input_value()
    assert app.page.evaluate("history.length") == steps + 1


def test_a_click_on_the_map_opens_that_case_in_explore(explore):
    app = explore("/tails?loss=normal&clip=2")
    app["chart-map"].scroll_into_view_if_needed()
    box = app["chart-map"].bounding_box()
    place = box["x"] + 0.5 * box["width"], box["y"] + 0.4 * box["height"]
    app.page.mouse.move(*place)
    hover = " ".join(
        app.page.locator(".hovertext tspan.line").first.locator("..").all_text_contents()
    )
    alpha, p, value = re.search(r"α = ([\d.]+)p = ([\d.]+)bound = ([\d.]+)", hover).groups()
    app.page.mouse.click(*place)
    app.page.wait_for_url(re.compile(r"/\?v=3&divergence"))
    app.settle()
    assert (app.link["loss"], app.link["divergence"]) == (f"pareto:alpha={alpha}", f"power:p={p}")
    assert "clip" not in app.link
    with app.answered():
        app["go-to-optimum"].click()
    assert app.value == pytest.approx(float(value), rel=1e-4)


def test_dragging_on_f_moves_the_tangent_and_the_gap(explore):
    app = explore("/duality?divergence=kl&s=1")
    assert app.page.locator(".katex-error").count() == 0
    x, y = app.centre_of("f", "f-point")
    twin = app.centre_of("conjugate", "conjugate-twin")
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x - 60, y)
    app.next_frame()
    t = to_number(app["input-t"].input_value())
    assert t < 1.7
    assert term(app, "gap") == pytest.approx(t * math.log(t) + 1 - t, rel=1e-2)
    assert app.distance("conjugate", "conjugate-twin", twin) > 10
    previewed = app.centre_of("f", "f-point")
    app.release()
    assert app.distance("f", "f-point", previewed) < 1
    with app.answered():
        app.page.get_by_role("button", name="Close the gap").click()
    assert term(app, "gap") == 0


@pytest.mark.thorough
def test_a_formula_carries_to_explore_and_back_returns(visit):
    app = visit("/duality?budget=0.5&loss=normal")
    with app.answered():
        app.click("Type your own f")
    with app.answered():
        app.page.get_by_role("textbox", name="f(t)").fill("t*log(t) + 2*(t-1)")
        app.page.keyboard.press("Enter")
    assert app.page.locator(".katex-error").count() == 0
    app.go_to("Explore")
    with app.answered():
        app["go-to-optimum"].click()
    assert app.value == 1
    assert visit(url=app.page.url).value == 1
    for _ in ("the jump to the optimum", "the change of page"):
        app.page.go_back()
    expect(app.page.get_by_role("textbox", name="f(t)")).to_have_value("t*log(t) + 2*(t-1)")


def test_pac_bayes_tightens_with_n_and_runs_its_experiments(explore):
    app = explore("/pac-bayes?n=50")
    before = to_number(app.cells("certificates", "Pearson")[1])
    app.slide("n", 0.6)
    app.release()
    assert int(app.link["n"]) > 500
    assert to_number(app.cells("certificates", "Pearson")[1]) < before
    app.page.get_by_role("button", name="Run 1,000 experiments").click()
    app["table-failures"].wait_for()
    assert app.cells("failures", "Pearson")[1:3] == ["0", "50"]


def test_the_calculator_survives_back_and_a_reload(visit):
    app = visit("/pac-bayes?v=3&part=calculator")
    box = app.page.get_by_label("Empirical risk", exact=True)
    for risk, certified in (("0.5", "0.6118"), ("0.7", "0.8118")):
        box.fill(risk)
        box.press("Enter")
        expect(app["term-certificate"]).to_have_text(certified)
    app.page.wait_for_url("**own_risk=0.7**")
    app.page.go_back()
    expect(app["term-certificate"]).to_have_text("0.6118")
    app.page.reload()
    expect(app["term-certificate"]).to_have_text("0.6118")
    expect(box).to_have_value("0.5")
