"""Links are a stored format."""

from decimal import Decimal

import pytest

from app import PAGES
from pages.shell.links import from_query, known_settings, to_query
from pages.shell.view import View
from tests.cases import reference
from tests.pages import links_table
from tests.pages.running import opened, panel_of, panel_with, rows_of


@pytest.mark.parametrize("row", reference("links.json"), ids=lambda row: str(row["value"]))
def test_released_links_keep_their_meaning(row):
    page = next(page for page in PAGES if page.path == row.get("page", "explore"))
    known = known_settings(PAGES, page)
    view, problems = from_query(View(), page, known, row["query"])
    assert not problems
    again, problems = from_query(View(), page, known, to_query(view, page))
    assert not problems
    assert [again[known[name]] for name in row["query"]] == [
        view[known[name]] for name in row["query"]
    ]
    content = panel_of(app := opened(row.get("page"), **row["query"]))
    if "cell" in row:
        table, name, column = row["cell"]
        cell = rows_of(panel_with(app, table)["tables"][table])[name][column]
        digits = len(Decimal(str(row["value"])).as_tuple().digits)  # as the release printed it
        value = float(f"{cell.exact:.{max(digits, 4)}g}")
    elif "term" in row:
        value = content["terms"]["numbers"][row["term"]]
    else:
        value = content["readout"]["value"]
    assert value == pytest.approx(float(row["value"]), rel=1e-9)


def test_every_released_setting_is_still_read():
    released = {name for row in reference("links.json") for name in row["query"]}
    assert released <= links_table.linked_settings().keys()


def test_a_link_cannot_set_what_no_link_holds():
    app = opened(placement="optimum", own_f="t")
    assert ["no setting" in one.value for one in app.warning] == [True, True]


def test_the_docs_list_every_setting_as_it_is_declared():
    assert links_table.DOC.read_text(encoding="utf-8") == links_table.up_to_date(), "run make docs"
