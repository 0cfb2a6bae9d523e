"""Dragging. These also hold the scripts named *_private.js to what Plotly itself draws."""

import math
import re

import pytest

import fdiv_core as fd
from tests.cases import case, div_of, loss_of

CHI2, PARETO = div_of("chi2"), loss_of("pareto:alpha=3")


@pytest.mark.parametrize("slider", ["lambda", "c", "budget"])
def test_a_drag_previews_without_python_and_release_makes_it_exact(explore, slider):
    app = explore()
    messages, seen = len(app.sent), set()
    for share in (0.35, 0.45, 0.55, 0.62):
        app.slide(slider, share)
        assert app.value == pytest.approx(fd.bound(CHI2, PARETO, *app.point), rel=0.01)
        seen.add(app.value)
    assert len(seen) == 4
    assert len(app.sent) == messages

    marks = [("plane", "point"), ("plane", "best"), ("slices", "lam-point"), ("slices", "c-point")]
    marks += [("slices", "c-best"), ("plane", "band2"), ("budget", "budget-best")]
    previewed = [app.centre_of(*mark) for mark in marks]
    assert app.page.locator(".preview").count() > 10
    app.release()
    assert app.page.locator(".preview").count() == 0
    assert max(app.distance(*mark, at) for mark, at in zip(marks, previewed, strict=True)) < 2
    assert app.value == pytest.approx(fd.bound(CHI2, PARETO, *app.point), rel=1e-6)
    assert [float(app.link[name]) for name in ("budget", "lam", "c")] == app.point


@pytest.mark.parametrize(
    ("div", "loss", "form", "slider"),
    [
        case("tv", "beta:a=2,b=5", "plain", "lambda", is_usual=False),
        case("tv", "bernoulli:p=0.1", "plain", "c", is_usual=False),
        ("hellinger", "uniform", "plain", "c"),
        ("kl", "exponential", "refined", "lambda"),
    ],
)
def test_the_preview_is_infinite_exactly_where_the_bound_is(explore, div, loss, form, slider):
    app = explore(f"/?divergence={div}&loss={loss}&form={form}")
    kinds = set()
    for step in range(25):
        app.slide(slider, step / 24)
        exact = fd.bound(div_of(div), loss_of(loss), *app.point, form)
        assert app.value == pytest.approx(exact, rel=0.03), app.point
        kinds.add(exact == math.inf)
    assert kinds == {True, False}


def test_the_point_is_dragged_on_the_plane_and_the_star_is_clicked(explore):
    app = explore()
    mouse, (x, y) = app.page.mouse, app.centre_of("plane", "point")
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 90, y - 150, steps=4)
    app.next_frame()
    assert app.distance("plane", "point", (x + 90, y - 150)) < 1.5
    app.release()
    assert app.distance("plane", "point", (x + 90, y - 150)) < 1.5
    assert app.value == pytest.approx(fd.bound(CHI2, PARETO, *app.point), rel=1e-6)

    x, y = app.centre_of("plane", "best")
    with app.answered():
        mouse.click(x + 4, y)
    assert (app.value, app["distance"].text_content()) == (1.773861, "at the optimum")


def test_following_the_optimum(explore):
    app = explore()
    with app.answered():
        app["follow-optimum"].check()
    app.slide("budget", 0.7)
    assert app.value == pytest.approx(fd.optimize(CHI2, PARETO, app.point[0]).value, rel=2e-3)
    app.release()
    assert app.value == pytest.approx(fd.optimize(CHI2, PARETO, app.point[0]).value, rel=1e-6)
    assert app.link["follow"] == "1"
    app.slide("c", 0.2)
    app.release()
    assert "follow" not in app.link
    with app.answered():
        app["go-to-optimum"].click()
    assert app["distance"].text_content() == "at the optimum"


def test_quick_key_presses_all_count(explore):
    app = explore()
    slider = app.page.get_by_role("slider", name="λ scale")
    start = int(slider.input_value())
    with app.answered():
        for _ in range(12):
            slider.press("ArrowRight")
    assert int(slider.input_value()) == start + 12
    assert float(app.link["lam"]) == app.point[1]


def test_zoom_survives_and_the_preview_respects_it(visit):
    app = visit()
    whole, (x, y) = app.layout("plane")["xaxis"]["range"], app.centre_of("plane", "point")
    app.page.mouse.move(x, y)
    app["chart-plane"].get_by_role("button", name="Zoom", exact=True).click()
    app.page.mouse.move(x - 70, y - 120)
    app.page.mouse.down()
    app.page.mouse.move(x + 110, y + 60, steps=5)
    app.page.mouse.up()
    app.page.wait_for_function(
        f"document.querySelector('.plane').layout.xaxis.range[0] > {whole[0]}"
    )
    zoomed = [app.layout("plane")[axis]["range"] for axis in ("xaxis", "yaxis")]

    app.slide("lambda", 0.45)
    previewed = app.centre_of("plane", "point")
    app.release()
    assert [app.layout("plane")[axis]["range"] for axis in ("xaxis", "yaxis")] == zoomed
    assert app.distance("plane", "point", previewed) < 1
    app["chart-plane"].get_by_role("button", name="Reset axes").click()
    assert app.layout("plane")["xaxis"]["range"] == pytest.approx(whole)


def find_point_in_plot(svg):
    """The place of the user's point, as shares of the plot's width and height."""
    place = re.search(r'tracepoint.*?class="point[^>]*?transform="translate\((.*?),(.*?)\)', svg)
    size = re.search(r'xyplot"[^>]*><rect width="(.*?)" height="(.*?)"', svg)
    return [float(at) / float(side) for at, side in zip(place.groups(), size.groups(), strict=True)]


def test_an_exported_image_has_the_marks(explore):
    app = explore()
    app.slide("lambda", 0.6)
    app.release()
    app["chart-plane"].hover()
    with app.page.expect_download() as download:
        app["chart-plane"].get_by_role("button", name="Download as SVG").click()
    image = download.value.path().read_text(encoding="utf-8")
    assert all(part in image for part in ("tracebest", "traceband0"))
    on_screen = app["chart-plane"].inner_html()
    assert find_point_in_plot(image) == pytest.approx(find_point_in_plot(on_screen), abs=0.002)


def test_hover_on_the_plane_gives_the_bound(explore):
    app = explore()
    x, y = app.centre_of("plane", "point")
    app.page.mouse.move(x + 60, y - 130)
    lines = app["chart-plane"].locator(".hovertext tspan.line")
    lines.first.wait_for()
    lam, c, value = (float(t.split("= ")[1].replace("−", "-")) for t in lines.all_text_contents())
    assert value == pytest.approx(fd.bound(CHI2, PARETO, 0.1, lam, c), rel=1e-4)


def test_an_infinite_point_has_no_height_on_the_slices(explore):
    app = explore("/?divergence=hellinger&loss=uniform&lam=1&c=0.99")
    assert app.value == math.inf
    assert app.centre_of("slices", "lam-point")[1] < app["chart-slices"].bounding_box()["y"]


def test_only_the_charts_that_change_are_drawn_again(explore):
    app = explore("/?lam=0.4&c=-3")
    app.page.locator(".chart").evaluate_all("""(charts) => {
      window.redrawn = new Set();
      for (const chart of charts) chart.once("plotly_react", () => redrawn.add(chart.classList[1]));
    }""")
    app.type("c", "-2")
    assert app.page.evaluate("[...redrawn].sort()") == ["budget", "plane", "shape", "slices"]
    app.type("budget", "0.3")
    assert app.page.evaluate("redrawn.has('measures')")
