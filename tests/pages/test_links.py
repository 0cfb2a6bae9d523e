"""Links are a stored format."""

import re
from decimal import Decimal

import pytest

from app import PAGES
from pages.shell.links import list_linked, to_query
from pages.tour.settings import unwrap
from tests.cases import reference
from tests.pages import links_table
from tests.pages.building import BY_PATH, build_page, open_link
from tests.pages.running import opened, rows_of


def read_value(row, path, view):
    words, panels = build_page(path, view)
    if path == "tour" and not row.keys() & {"cell", "term"} and "readout" not in panels[0]:
        return unwrap(view)[2].case.best.value  # the step's chart has the mean of ν*
    if "cell" in row:
        table, name, column = row["cell"]
        (found,) = (x["tables"][table] for x in panels if table in x["tables"])
        digits = len(Decimal(str(row["value"])).as_tuple().digits)  # as the release printed it
        return float(f"{rows_of(found)[name][column].exact:.{max(digits, 4)}g}")
    if "certified" in row:
        (verdict,) = (x.markdown for x in words if x.style == "success")
        return float(re.search(r"at most \*\*([\d.]+)", verdict)[1])
    return (
        panels[0]["terms"]["numbers"][row["term"]]
        if "term" in row
        else panels[0]["readout"]["value"]
    )


@pytest.mark.parametrize("row", reference("links.json"), ids=lambda row: str(row["value"]))
def test_released_links_keep_their_meaning(row):
    path = row.get("page", "explore")
    view, problems = open_link(path, row["query"])
    assert not problems
    link = to_query(view, BY_PATH[path])
    again, problems = open_link(path, link)
    assert (link["v"], problems) == ("3", [])
    assert to_query(again, BY_PATH[path]) == link
    assert read_value(row, path, again) == pytest.approx(float(row["value"]), rel=1e-9)


def test_released_links_cover_every_page():
    assert {row.get("page", "explore") for row in reference("links.json")} == set(BY_PATH)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("tour", "step=2&present=1&controls=step,dial", "step;moved"),
        ("compare", "present=1&controls=c,budget", "c;shared_c;budget"),
    ],
)
def test_a_released_presentation_keeps_its_sliders(path, old, new):
    view, problems = open_link(path, old)
    assert (to_query(view, BY_PATH[path])["controls"], problems) == (new, [])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path)
def test_a_default_does_not_depend_on_what_else_a_link_holds(page):
    def spell(query):
        view, problems = open_link(page.path, query)
        assert not problems
        return to_query(view, page)

    whole = spell({})
    for name in whole.keys() & {x.name for x in list_linked(page)}:
        assert spell({"v": "3", name: whole[name]}) == whole, name


def test_a_link_of_a_later_version_is_not_misread():
    view, (problem,) = open_link("explore", "v=4&budget=5")
    assert "v must be 1, 2 or 3" in problem
    assert view.case.budget == 0.1


def test_a_link_cannot_set_what_no_link_holds():
    app = opened(placement="optimum", own_f="t")
    assert ["no setting" in one.value for one in app.warning] == [True, True]


def test_the_docs_list_every_setting_as_it_is_declared():
    assert links_table.DOC.read_text(encoding="utf-8") == links_table.up_to_date(), "run make docs"
