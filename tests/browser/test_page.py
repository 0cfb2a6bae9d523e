import math
import re
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from benchmarks.harness import ROOT, serving, streamlit_command

DEEP_LINK = "/?divergence=power:p=1.5&loss=pareto:alpha=2.5&clip=20&budget=0.2&lam=0.4&c=1.5"


def test_a_deep_link_to_a_fresh_server_under_a_base_path(visit):
    base = "/class/fdiv"  # the wheel's test below has none
    with serving(streamlit_command("app.py", f"--server.baseUrlPath={base}")) as fresh:
        assert visit(DEEP_LINK, fresh.url + base).value == 4.765754


def test_the_wheel_starts_the_app_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"fdiv_core"}
    # Isolated from the checkout, which an editable install puts on the path.
    start = (
        f"import sys; sys.path = [{str(site)!r}] + [p for p in sys.path if p != {str(ROOT)!r}];"
        "from fdiv_core.cli import main; main()"
    )
    (tmp_path / "a.toml").write_text('format = 1\ntitle = "A"\n[[step]]\ntitle = "B"\nview = "/"')
    lesson = [sys.executable, "-c", start, "lesson", "a.toml", "--out", "a.html"]
    subprocess.run(lesson, cwd=tmp_path, check=True, capture_output=True)
    assert "fdiv/saved.js" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert len(list(site.glob("fdiv_core/_app/pages/tour/lessons/*.toml"))) == 5
    with serving([sys.executable, "-c", start], tmp_path, "--port") as installed:
        app = visit(DEEP_LINK, installed.url)
        assert app.value == 4.765754
        assert app.page.get_by_text("Deploy").count() == 0


def test_a_projector_shows_the_sliders_the_value_and_the_plane_in_either_theme(visit):
    app = visit(color_scheme="dark")
    for part in ("slider-lambda", "slider-c", "slider-budget", "bound-value", "chart-plane"):
        box = app[part].bounding_box()
        assert 0 < box["y"] < box["y"] + box["height"] <= 768
    assert app.page.locator(".katex").count() >= 3
    assert app.page.locator(".katex-error").count() == 0
    assert app.layout("plane")["paper_bgcolor"].lower() == "#11161d"
    assert app.layout("slices")["font"]["color"] == "#e8edf2"
    app.page.emulate_media(color_scheme="light")
    app.page.wait_for_function(
        "document.querySelector('.plane').layout.paper_bgcolor.toLowerCase() == '#ffffff'"
    )


def test_the_plane_fits_the_projector_under_five_sliders(explore):
    box = explore("/?divergence=hellinger&clip=20")["chart-plane"].bounding_box()
    assert box["y"] + box["height"] <= 768


def test_typed_values_reach_the_link_and_back_undoes_them(explore, visit):
    app = explore("/?lam=0.4&c=-3")
    first = app.value
    app.type("c", "1")
    assert app.value == pytest.approx(1 + (1 + 0.4**2 / 4 + 0.1) / 0.4)  # E (h − 1)² = 1
    assert visit(url=app.page.url).value == app.value
    with app.answered():
        app.page.go_back()
    assert app.value == first


def test_what_a_user_types_stays_text(explore):
    hostile = "`![x](/x.png) <b id=bold>"
    app = explore()
    before = app.point
    app.type("lambda", hostile)
    notice = app.page.locator(".slider [role=alert]:visible")
    assert "lam must be a finite number > 0" in notice.text_content()
    assert hostile[1:] in notice.text_content()
    assert notice.locator("img, a, b").count() == 0
    assert app.point == before


def test_a_click_on_the_picture_remedies_an_infinite_case(explore):
    app = explore("/?divergence=kl")
    assert app.value == math.inf
    box = app["chart-clip"].locator(".traceclipped0 .point").nth(8).bounding_box()
    with app.answered():
        app.page.mouse.move(box["x"] + 3, box["y"] + 3)
        app.page.wait_for_selector(".hovertext")
        app.page.mouse.click(box["x"] + 3, box["y"] + 3)
    assert 1.5 < app.value < float(app.link["clip"])
    assert app["chart-plane"].is_visible()


def test_quick_changes_in_the_sidebar_all_count(explore):
    app = explore("/duality")
    app.page.get_by_label("α, typed").fill("6")
    app.page.get_by_text("Clip the loss", exact=True).click()
    app.page.wait_for_url(re.compile("alpha%3D6&clip="))
    app.page.wait_for_selector("[data-test-script-state=notRunning]")
    app.page.get_by_role("slider", name="α").focus()
    for _ in range(30):
        app.page.keyboard.press("ArrowLeft")
        app.page.wait_for_timeout(35)
    app.page.wait_for_url(re.compile(r"alpha%3D4\.5&clip="))
    expect(app.page.get_by_role("textbox", name="α, typed")).to_have_value("4.5")


@pytest.mark.parametrize(
    ("query", "value", "distance"),
    [
        ("budget=0&lam=5&c=3", 3.616667, "2.12 (140%) above the optimum 1.5"),
        ("divergence=kl&loss=normal:loc=1e8&budget=0.125&follow=1", 1e8 + 0.5, "at the optimum"),
    ],
)
def test_the_readout_in_corner_cases(explore, query, value, distance):
    app = explore(f"/?{query}")
    assert app.printed(app["bound-value"]).exact == pytest.approx(value, abs=5e-7)
    assert app["distance"].text_content() == distance
