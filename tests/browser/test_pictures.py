"""Geometry, Compare's planes, and the sliders of Explore's loss, under the mouse."""

import math
import re

import pytest

import fdiv_core as fd
from tests.cases import div_of, loss_of
from tests.pages.running import to_number


def drag(app, chart, uid, across, down):
    x, y = app.centre_of(chart, uid)
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x + across, y + down, steps=3)
    app.next_frame()
    return x + across, y + down


def numbers_of_balls(app):
    cells = app["table-balls"].locator("td:is(.value, .number)").all_text_contents()
    return [to_number(text) for text in (*cells, app["term-bound"].text_content())]


def test_the_balls_follow_each_drag_without_python_and_land_where_they_were_seen(explore):
    app = explore("/geometry")
    marks = ["pi", "probe", "bound", *(f"div{k}-{x}" for k in range(4) for x in ("edge", "worst"))]
    for move in (
        lambda: drag(app, "triangle", "pi", 60, -40),
        lambda: drag(app, "triangle", "probe", 150, 30),
        lambda: app.slide("budget", 0.3),
        lambda: drag(app, "triangle", "pi", -40, 60),
        lambda: app.slide("lambda", 0.4),
    ):
        messages, before = len(app.sent), numbers_of_balls(app)
        move()
        assert len(app.sent) == messages
        previewed, places = numbers_of_balls(app), [app.centre_of("triangle", x) for x in marks]
        assert previewed != before
        app.release()
        assert previewed == pytest.approx(numbers_of_balls(app), rel=3e-3)
        assert max(map(app.distance, ["triangle"] * len(marks), marks, places)) < 1.5
        assert "≈" not in app["chart-triangle"].text_content()
    pi = [float(p) for p in app.link["pi"].split(";")]
    best = fd.optimize(div_of("kl"), fd.empirical([1, 3, 10], pi), float(app.link["budget"]))
    assert app.cells("balls", re.compile("^KL"))[1].exact == pytest.approx(best.value, rel=1e-12)


def test_pi_stays_inside_the_triangle(explore):
    app = explore("/geometry")
    for way in ((-300, 70), (500, -350)):
        drag(app, "triangle", "pi", *way)
        app.release()
        pi = [float(p) for p in app.link["pi"].split(";")]
        assert (min(pi), sum(pi)) == (0.001, pytest.approx(1))


def test_one_point_moves_on_every_plane_and_a_click_opens_that_bound(explore):
    app, loss = explore("/compare"), loss_of("pareto:alpha=3", 20)

    def labels():
        texts = [app[f"chart-plane-{k}"].locator(".annotation").text_content() for k in range(4)]
        return [to_number(text) for text in texts]

    for part in ("chart-budgets", "table-ranking"):
        box = app[part].bounding_box()
        assert box["y"] + box["height"] <= 768
    app.type("budget", "0.04")
    app["slider-shared-c"].evaluate("(x) => x.scrollIntoView({ block: 'center' })")
    app.idle()
    for name, share in (("shared-c", 0.3), ("shared-lam", 0.3)):
        app.slide(name, share)
        marks = [(f"plane-{k}", f"div{k}-{x}") for k in range(4) for x in ("point", "best")]
        marks += [("lambdas", f"div{k}-least") for k in range(4)]
        previewed, places = labels(), [app.centre_of(*mark) for mark in marks]
        app.release()
        assert previewed == pytest.approx(labels(), rel=0.02)
        assert max(app.distance(*mark, at) for mark, at in zip(marks, places, strict=True)) < 2
    budget, lam, c = (float(app.link[name]) for name in ("budget", "shared_lam", "shared_c"))
    shown = labels()
    for value, div in zip(
        shown, map(div_of, ["chi2", "kl", "hellinger", "reverse_kl"]), strict=True
    ):
        own = div.curvature * lam
        exact = fd.bound(div, loss, budget * div.curvature, own, c - div.unit_slope / own)
        assert value == pytest.approx(exact, rel=1e-3)
    assert shown[0] < shown[3] == math.inf

    app["chart-plane-1"].click()
    app["bound-value"].wait_for()
    assert (app.link["divergence"], app.link["clip"]) == ("kl", "20")
    assert app.value == pytest.approx(shown[1], rel=1e-3)


def test_sliding_alpha_down_to_q_sends_the_bound_to_infinity(explore):
    app = explore("/?follow=1")
    messages, seen = len(app.sent), []
    for share in (0.5, 0.3, 0.22, 0.1):
        app.slide("alpha", share)
        loss = fd.loss("pareto", alpha=to_number(app["input-alpha"].input_value()))
        seen.append(app.value)
        assert seen[-1] == pytest.approx(fd.optimize(div_of("chi2"), loss, 0.1).value, rel=0.02)
    assert len(app.sent) == messages
    assert seen[0] < seen[1] < seen[2] < seen[3] == math.inf
    assert app["chart-shape"].bounding_box()["y"] < 400
    app.release()
    assert app.value == math.inf

    before = app.centre_of("power", "powers")
    app.slide("budget", 0.8)
    assert app.distance("power", "powers", before) > 5


def test_the_clip_slides(explore):
    app = explore("/?divergence=kl&clip=20&follow=1")
    for share in (0.2, 0.7):
        app.slide("clip", share)
        previewed = app.value
        app.release()
        best = fd.optimize(div_of("kl"), loss_of("pareto:alpha=3", float(app.link["clip"])), 0.1)
        assert (previewed, app.value) == (
            pytest.approx(best.value, rel=0.03),
            pytest.approx(best.value, rel=1e-6),
        )
