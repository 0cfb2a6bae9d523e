"""From a file to a bound, and from a page to a file."""

import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.pages.running import to_number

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
    expect(app["table-risk"]).to_contain_text("8.979112129")
    assert app.page.locator("#markup, [data-testid=stMain] a[href=y]").count() == 0
    assert "8.979" not in app.page.url
    rows = records(downloaded(app, app.page.get_by_role("button", name="Every row's weight").click))
    assert [row["row"] for row in rows] == ["2", "3", "4", "5"]
    mean = sum(float(row["loss"]) * float(row["worst_case_weight"]) for row in rows)
    assert mean == pytest.approx(8.97911212877)

    app.go_to("Explore")
    expect(app["distance"]).to_contain_text("8.979112")
    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("tab", name="HTML").click()
    saved = downloaded(app, app.page.get_by_role("button", name="as HTML").click).read_text()
    assert "<img src=x" not in saved
    assert "&lt;img src=x" in saved
    expect(visit(url=app.page.url)["stAlert"]).to_contain_text("Load that file")


def test_a_large_upload_does_not_pass_through_the_disk():
    from starlette.formparsers import MultiPartParser

    import app  # noqa: F401
    from fdiv_core.reading.limits import MAX_BYTES

    assert MultiPartParser.spool_max_size > MAX_BYTES


def test_a_chart_as_png_svg_and_csv(visit):
    app = visit("/compare?compare=chi2;tv;power:p=3;exp&loss=pareto:alpha=3")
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


def test_saved_explore_drags_with_no_server(visit, tmp_path):
    app = visit("/?lam=0.4&c=-3")
    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("tab", name="HTML").click()
    saved = tmp_path / "view.html"
    saved.write_bytes(
        downloaded(app, app.page.get_by_role("button", name="as HTML").click).read_bytes()
    )
    offline = visit(url=saved.as_uri())
    assert offline.value == app.value
    offline.slide("c", 0.5)
    offline.page.mouse.up()
    _, lam, c = offline.point
    assert c != -3
    assert offline.value == pytest.approx(
        c + (1.1 + lam**2 / 4 * (0.75 + (1.5 - c) ** 2)) / lam, 1e-2
    )
    offline["go-to-optimum"].click()
    expect(offline["distance"]).to_have_text("at the optimum")
    assert to_number(offline["bound-value"].text_content()) == 1.774
