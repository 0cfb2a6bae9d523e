"""The boxes, the buttons, the charts and the link all tell of one state."""

import math
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

import fdiv_core as fd
from tests.cases import div_of, loss_of
from tests.pages.running import to_number


def drag_across(app, chart, share):
    app[f"chart-{chart}"].scroll_into_view_if_needed()
    box = app[f"chart-{chart}"].bounding_box()
    y = box["y"] + box["height"] / 2
    app.page.mouse.move(box["x"] + box["width"] / 2, y)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + share * box["width"], y, steps=3)
    app.page.mouse.up()
    app.idle()


@pytest.mark.parametrize(
    ("address", "charts"),
    [
        ("/duality", {"f": "t", "conjugate": "s", "forms": "c", "cost": "budget"}),
        ("/data", {"hill": "top"}),
    ],
)
def test_a_chart_can_be_dragged_twice_running(explore, address, charts):
    app = explore(address).unfold()
    for chart, setting in charts.items():
        seen = []
        for share in (0.4, 0.8):
            drag_across(app, chart, share)
            seen.append(float(app.link[setting]))
        assert seen[0] < seen[1]


def test_every_kind_of_click_uses_what_is_typed_but_not_entered(explore):
    app = explore("/tour?step=2")
    app["input-budget"].fill("3")
    app.page.get_by_role("link", name="Open this in").click()
    expect(app["bound-value"]).to_have_text("3")

    app["input-alpha"].fill("5")
    app["go-to-optimum"].click()
    app.idle()
    best = fd.optimize("chi2", "pareto:alpha=5", 3).value
    assert app.value == pytest.approx(best, rel=1e-6)

    app["input-budget"].fill("0.5")
    app["chart-budget"].hover()
    with app.page.expect_download() as download:
        app["chart-budget"].get_by_role("button", name="as CSV").click()
    assert '"optimum at your budget",0.5,1.47' in download.value.path().read_text("utf-8")

    app["input-budget"].fill("2")
    with app.answered():
        app.page.mouse.click(600, 400)
    assert (app.link["budget"], app.link.get("follow")) == ("2", None)

    app = explore("/duality")
    app["input-t"].fill("3")
    app.click("Close the gap")
    expect(app["input-s"]).to_have_value("6")
    app.page.get_by_label("α, typed").fill("5")
    app.click("Copy the link")
    expect(app.page.get_by_role("button", name="Copied")).to_be_visible()
    copied = dict(parse_qsl(urlsplit(app.page.evaluate("navigator.clipboard.readText()")).query))
    assert (copied["loss"], copied["t"]) == ("pareto:alpha=5", "3")

    app = explore("/data")
    app["input-level"].fill("2500")
    app.page.locator(".st-key-use-mean button").click()
    expect(app["table-risk"]).to_contain_text("2,500")


@pytest.mark.parametrize("box", ["t", "α, typed"])
def test_a_button_waits_if_what_is_typed_is_refused(explore, box):
    app = explore("/duality?t=3&s=1")
    (app["input-t"] if box == "t" else app.page.get_by_label(box)).fill("abc")
    app.click("Close the gap")
    app.idle()
    expect(app.page.get_by_text(re.compile("Not changed.*abc"))).to_be_visible()
    expect(app["input-s"]).to_have_value("1")
    app.click("Close the gap")
    expect(app["input-s"]).to_have_value("6")


def test_a_link_to_explore_opens_explore_in_a_new_tab(explore):
    link = explore("/tour?step=2").page.get_by_role("link", name="Open this in")
    link.hover()
    assert urlsplit(link.evaluate("(link) => link.href")).path == "/"


def test_a_drag_lands_on_the_slope_that_closes_the_gap(explore):
    app = explore("/duality?divergence=kl&t=2&s=1")
    x, y = app.centre_of("conjugate", "conjugate-twin")
    with app.answered():
        app.page.mouse.click(x + 1, y)
    assert to_number(app["input-s"].input_value()) == pytest.approx(1 + math.log(2), rel=1e-6)
    assert app["term-gap"].text_content() == "0"


@pytest.mark.parametrize(("name", "budget"), [("tv", 0.1), ("js", 5)])
def test_the_boxes_give_the_value_beside_them(explore, name, budget):
    app = explore(f"/?divergence={name}&loss=lognormal:sigma=1&clip=22&budget={budget}")
    with app.answered():
        app["go-to-optimum"].click()
    case = div_of(name), loss_of("lognormal:sigma=1", 22)
    assert app.value == {"tv": 3.821991, "js": 22}[name]
    assert fd.bound(*case, *app.point) == pytest.approx(app.value, rel=2e-7)
    assert app["input-c"].evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_reset_axes_returns_to_the_present_case(explore):
    app = explore("/?clip=20")
    with app.answered():
        app.choose("Divergence", "Total variation")
    ranges = [app.layout("plane")[axis]["range"] for axis in ("xaxis", "yaxis")]
    app["chart-plane"].hover()
    app["chart-plane"].get_by_role("button", name="Reset axes").click()
    assert [app.layout("plane")[axis]["range"] for axis in ("xaxis", "yaxis")] == ranges


def test_a_refusal_stands_beside_its_box(explore):
    app = explore("/compare?compare=kl&divergence=power:p=3")
    for box, text in ((app["input-shared-lam"], "-1"), (app.page.get_by_label("p, typed"), "1")):
        before = box.input_value()
        box.fill(text)
        box.press("Enter")
        message = app.page.get_by_text(re.compile(f"Not changed.*got {text}"))
        expect(message).to_be_visible()
        expect(box).to_have_value(before)
        assert 0 < message.bounding_box()["y"] - box.bounding_box()["y"] < 90


def test_a_run_of_arrow_keys_is_one_step_back(visit):
    app = visit("/?lam=0.4&c=-3")
    steps = app.page.evaluate("history.length")
    for name in ("lambda", "alpha"):
        for _ in range(3):
            with app.answered():
                app[f"slider-{name}"].press("ArrowRight")
    assert app.page.evaluate("history.length") == steps + 2


def test_the_maps_hover_follows_its_colour_and_back_returns_to_the_users_case(explore):
    app = explore("/tails?loss=normal&budget=0.2")
    app.idle()
    app["chart-map"].scroll_into_view_if_needed()

    def point_at(alpha, p):
        place = app["chart-map"].evaluate(
            """(chart, [alpha, position]) => {
              const [{ xaxis, yaxis }, box] = [chart._fullLayout, chart.getBoundingClientRect()];
              const x = xaxis._offset + xaxis.l2p(alpha);
              const y = yaxis._offset + yaxis.l2p(position);
              return [box.left + x, box.top + y];
            }""",
            [alpha, p],
        )
        app.page.mouse.move(*place)
        return place

    for alpha, p in [(2.66, 1.66), (2.52, 1.63), (3.08, 1.5), (2.92, 1.5), (1.35, 3.4), (3.5, 2)]:
        place = point_at(alpha, p)
        finite = p / (p - 1) < alpha
        expect(app["chart-map"].locator(".hovertext")).to_contain_text(
            re.compile(r"bound = \d" if finite else r"bound = \+∞")
        )
    expect(app["chart-map"].locator(".hovertext")).to_contain_text("α = 3.5")
    app.page.mouse.click(*place)
    expect(app["chart-plane"]).to_be_visible()
    app.page.go_back()
    expect(app["table-usable"]).to_contain_text("the best on Normal")
    assert app["input-budget"].input_value() == "0.2"


def test_kl_is_the_first_match_for_kl(explore):
    app = explore("/?clip=9")
    app.page.get_by_role("combobox", name="Divergence").click()
    app.page.keyboard.press("Control+a")
    app.page.keyboard.type("KL")
    expect(app.page.get_by_role("option").first).to_contain_text("Kullback")
    app.page.keyboard.press("Escape")


CUT_OFF = """() => [...document.querySelectorAll('.table, .katex, input[type=text], .readout')]
  .filter((part) => part.closest('[data-testid=stMain]') && part.role !== "combobox")
  .filter((part) => part.scrollWidth > part.clientWidth + 1 && part.clientWidth
    || part.getBoundingClientRect().right > innerWidth)
  .map((part) => part.value ?? part.textContent)"""


def swipe_up(app, x, y):
    touch = app.page.context.new_cdp_session(app.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 9, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": x, "y": y - 10 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        app.next_frame()
    app.idle()


@pytest.mark.thorough
def test_on_a_phone(visit):
    app = visit("/compare?divergence=js", size=(390, 844), has_touch=True, is_mobile=True)
    assert not app.page.evaluate(CUT_OFF)
    for address, chart in (("/?divergence=js&clip=20&follow=1", "plane"), ("/tails", "map")):
        part = app.reopen(address)[f"chart-{chart}"]
        app.idle()
        assert not app.page.evaluate(CUT_OFF)
        part.scroll_into_view_if_needed()
        tools, title = (part.locator(x).bounding_box() for x in (".modebar", ".gtitle"))
        assert tools["y"] + tools["height"] <= title["y"] + 1
        box, ranges, link = part.bounding_box(), app.layout(chart)["yaxis"]["range"], app.link
        swipe_up(app, box["x"] + 120, box["y"] + 0.4 * box["height"])
        assert part.bounding_box()["y"] < box["y"] - 40
        assert (app.layout(chart)["yaxis"]["range"], app.link) == (ranges, link)

    box = app.reopen("/?lam=0.4&c=-3")["slider-budget"].bounding_box()
    assert box["x"] + box["width"] <= 390
    with app.answered():
        app.page.touchscreen.tap(box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2)
    assert app.point[0] > 0.1
    app["chart-plane"].scroll_into_view_if_needed()
    swipe_up(app, *app.centre_of("plane", "point"))  # on the point itself, a finger drags it
    assert float(app.link["c"]) > -2
    x, y = app.centre_of("plane", "point")
    with app.answered():
        app.page.touchscreen.tap(x + 40, y + 60)
    assert app.distance("plane", "point", (x + 40, y + 60)) < 2

    app["stExpandSidebarButton"].click()
    app.page.get_by_role("link", name="Take the tour").click()
    expect(app["chart-pair"]).to_be_visible()
    expect(app["stSidebar"]).to_have_attribute("data-collapsed", "true")
