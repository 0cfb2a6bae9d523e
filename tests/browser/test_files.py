"""From a file to a bound, and from a page to a file."""

import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

import fdiv_core as fd

CHI2, PARETO = fd.divergence("chi2"), fd.loss("pareto", alpha=3)
NAME = "<img src=x id=markup> **b**"


def downloaded(app, click):
    with app.page.expect_download() as download:
        click()
    return download.value.path()


def from_chart(app, chart, kind):
    app[f"chart-{chart}"].hover()
    return downloaded(app, app[f"chart-{chart}"].locator(f"[data-title$='as {kind}']").click)


def records(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def test_an_upload_gives_the_bound_and_every_rows_weight(visit):
    app = visit("/data?budget=2")
    text = f"{NAME}\n1\n2\n3\n10\n"
    with app.answered():
        file = {"name": "=`a`[x](y).csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
        app.page.locator("input[type=file]").set_input_files(file)
    expect(app["table-risk"]).to_contain_text("8.979")
    assert app.cells("risk", "Mean")[2].exact == pytest.approx(8.97911212877, rel=1e-10)
    assert app.page.locator("#markup, [data-testid=stMain] a[href=y]").count() == 0
    assert "8.979" not in app.page.url
    app.unfold()
    rows = records(downloaded(app, app.page.get_by_role("button", name="Every row's weight").click))
    assert [row["row"] for row in rows] == ["2", "3", "4", "5"]
    mean = sum(float(row["loss"]) * float(row["worst_case_weight"]) for row in rows)
    assert mean == pytest.approx(8.97911212877)

    app.go_to("Explore")
    expect(app["distance"]).to_contain_text("the optimum 8.979")
    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("tab", name="HTML").click()
    page = downloaded(app, lambda: app.click("as HTML")).read_text(encoding="utf-8")
    assert "<img src=x" not in page
    assert "&lt;img src=x" in page
    expect(visit(url=app.page.url)["stAlert"]).to_contain_text("Load that file")


def test_a_doubtful_file_is_read_once_its_questions_are_answered(visit):
    app = visit("/data?budget=2")
    text = "Claim,Paid\nc1,1\nc2,2\nc3,-9999\nc4,3\nc5,10\n\nVaR 95%,10\n"
    with app.answered():
        file = {"name": "claims.csv", "mimeType": "text/csv", "buffer": text.encode()}
        app.page.locator("input[type=file]").set_input_files(file)
    for question, answer in (("row 8", "read rows 2 to 6"), ("row 4", "Treat -9999 as missing")):
        expect(app["stAlert"].first).to_contain_text(question)
        app.click(answer)
    expect(app["table-risk"]).to_contain_text("8.979")


def test_a_chart_as_png_svg_and_csv(explore):
    app = explore("/compare?compare=chi2;tv;power:p=3;exp&loss=pareto:alpha=3")
    assert from_chart(app, "budgets", "PNG").read_bytes().startswith(b"\x89PNG")
    assert "budget ρ" in from_chart(app, "budgets", "SVG").read_text()
    assert "Power p = 3" in from_chart(app, "ratios", "SVG").read_text()
    rows = [
        row for row in records(from_chart(app, "budgets", "CSV")) if row["series"] == "Pearson χ²"
    ]
    budget, bound = np.array([(float(row["ρ"]), float(row["bound"])) for row in rows[:20]]).T
    assert bound == pytest.approx(1.5 + np.sqrt(0.75 * budget), rel=1e-5)
    table = records(downloaded(app, app["table-ranking"].get_by_role("button").click))
    assert [float(row["Bound"]) for row in table[2:]] == pytest.approx(
        [1.5 + 0.075**0.5, np.inf], 1e-10
    )


def saved(app, visit, folder):
    app.click("Export")
    app.page.get_by_role("tab", name="HTML").click()
    path = folder / "view.html"
    path.write_bytes(downloaded(app, lambda: app.click("as HTML")).read_bytes())
    app.page.keyboard.press("Escape")
    return visit(url=path.as_uri())


def test_saved_explore_drags_with_no_server(explore, visit, tmp_path):
    app = explore("/?lam=0.4&c=-3")
    (first,) = (x for x in records(from_chart(app, "plane", "CSV")) if x["series"] == "your point")
    assert [float(first[x]) for x in ("λ", "c", "bound")] == pytest.approx([0.4, -3, app.value])
    offline = saved(app, visit, tmp_path)
    assert offline.value == app.value
    offline.slide("c", 0.5)
    offline.page.mouse.up()
    _, lam, c = offline.point
    assert c != -3
    exact = c + (1.1 + lam**2 / 4 * (0.75 + (1.5 - c) ** 2)) / lam
    assert offline.value == pytest.approx(exact, 1e-2)

    # Hover, the CSV and the image are of the view on screen, and not of the first.
    offline.page.mouse.move(*offline.centre_of("plane", "point"))
    expect(offline["chart-plane"].locator(".hovertext")).to_contain_text(f"{offline.value:g}")
    rows = records(from_chart(offline, "slices", "CSV"))
    assert {float(x["c"]) for x in rows if x["series"] == "your point"} == {c}
    at, bound = next((float(x["λ"]), float(x["bound"])) for x in rows if x["series"] == "bound")
    assert bound == pytest.approx(fd.bound(CHI2, PARETO, 0.1, at, c), rel=1e-2)
    on_screen = offline["chart-plane"].locator(".tracepoint .point").get_attribute("transform")
    assert on_screen in from_chart(offline, "plane", "SVG").read_text(encoding="utf-8")

    offline["go-to-optimum"].click()
    expect(offline["distance"]).to_have_text("at the optimum")
    assert offline.value == 1.774
    offline["follow-optimum"].check()
    for text, budget, message in (
        ("100", 0.1, "cannot answer"),
        ("2,5", 2.5, ""),
        ("2x", 2.5, "not a number"),
    ):
        offline["input-budget"].fill(text)
        offline["input-budget"].press("Enter")
        offline.next_frame()
        assert offline.point[0] == budget
        assert offline.value == pytest.approx(fd.optimize(CHI2, PARETO, budget).value, rel=1e-3)
        assert message in "".join(offline.page.get_by_role("alert").all_text_contents())
    assert offline["chart-measures"].evaluate("(chart) => chart.inert")


def test_a_saved_table_follows_its_slider(explore, visit, tmp_path):
    offline = saved(explore("/compare?compare=chi2&loss=pareto:alpha=3"), visit, tmp_path)
    offline["input-budget"].fill("3")
    offline["input-budget"].press("Enter")
    (row,) = records(downloaded(offline, offline["table-ranking"].get_by_role("button").click))
    # The variance is 3/4, so the bound is 3/2 + √(3ρ/4), at λ = 2√(4ρ/3).
    assert (float(row["Bound"]), float(row["Best λ"])) == pytest.approx((3, 4), rel=1e-9)
