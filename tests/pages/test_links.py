"""Links are a stored format."""

import re
from dataclasses import fields

import pytest

from pages.ui.links import from_query, to_query
from pages.ui.settings import View
from tests.cases import ROOT, reference
from tests.pages.running import board_of, opened, rows_of, to_number

SETTINGS = {field.name for field in fields(View)} - {"data"}


@pytest.mark.parametrize("row", reference("links.json"), ids=lambda row: str(row["value"]))
def test_released_links_keep_their_meaning(row):
    view, problems = from_query(row["query"], View())
    assert not problems
    assert from_query(to_query(view, row["query"]), View()) == (view, [])
    content = board_of(opened(row.get("page"), **row["query"]))
    if "cell" in row:
        table, name, column = row["cell"]
        value = to_number(rows_of(content["tables"][table])[name][column])
    else:
        value = (
            content["terms"]["numbers"][row["term"]]
            if "term" in row
            else content["readout"]["value"]
        )
    assert value == pytest.approx(float(row["value"]), rel=1e-9)


def test_every_setting_has_a_sample_and_is_documented():
    assert {name for row in reference("links.json") for name in row["query"]} == SETTINGS
    assert (
        set(re.findall(r"`(\w+)`", (ROOT / "docs/links.md").read_text(encoding="utf-8")))
        >= SETTINGS
    )
