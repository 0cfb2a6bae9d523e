import math

import pytest

from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panel_with,
    panels_of,
    rows_of,
    to_number,
    uploaded,
    visited,
)


def certificates(app):
    return panel_of(app)["tables"]["certificates"]


def test_it_opens_on_a_heavy_tail_and_says_what_does_not_apply():
    app = opened("pac-bayes")
    for content in panels_of(app):
        assert_drawable(content)
    rows, notes = rows_of(certificates(app)), " ".join(certificates(app)["notes"])
    assert list(rows) == ["Pearson χ²", "Power p = 3", "KL, wrongly applied"]
    assert all(to_number(row["Value"]) > to_number(row["True risk"]) for row in rows.values())
    assert "Not applicable: KL. The loss is not sub-Gaussian." in notes
    assert (
        "Diagnostic, not a certificate"
        in panels_of(app)[4]["figures"]["realised"]["layout"]["title"]["text"]
    )


def test_the_experiments_report_a_wrong_assumption_failing():
    app = opened("pac-bayes", repeat=0.9, n=300)
    checked(labelled(app.button, "Run 1,000 experiments").click().run())
    rows = rows_of(panels_of(app)[3]["tables"]["failures"])
    assert int(rows["KL, wrongly applied"]["Failures"]) > 50 > int(rows["Pearson χ²"]["Failures"])
    assert link_of(app)["experiments"] == "1"
    assert "experiments" not in link_of(checked(labelled(app.text_input, "Seed").input("4").run()))


def test_noise_with_no_mean_offers_a_clip():
    app = opened("pac-bayes", loss="student_t:df=1")
    assert "no mean" in app.info[0].value
    assert (
        len(certificates(checked(labelled(app.button, "Clip the loss").click().run()))["rows"])
        == 10
    )


def test_the_calculator():
    app = opened("pac-bayes", n=20)
    checked(labelled(app.text_area, "Empirical risks").input("risk;prior\n0,2;3\n0,9;1").run())
    assert not app.success
    labelled(app.selectbox, "Risk column").select("risk")
    checked(labelled(app.selectbox, "Prior column").select("prior").run())
    assert f"**{0.2 + math.sqrt(0.25 / 1000 / 0.05 / 0.75):.7g}**" in app.success[0].value
    assumption = labelled(app.selectbox, "What you assume, before seeing the data")
    for kind in ("moment", "gap", "sub_gaussian", "bounded"):
        assert checked(labelled(app.selectbox, assumption.label).select(kind).run()).success
    checked(labelled(app.text_input, "Largest loss").input("0.5").run())
    assert "not within" in app.warning[0].value
    checked(labelled(app.text_input, "Failure probability ε").input("2").run())
    assert any("epsilon must be" in one.value for one in app.warning)


def best_predictors(app):
    rows = rows_of(panel_with(app, "own")["tables"]["own"])
    return {name: row["Empirical risk"] for name, row in rows.items()}


@pytest.mark.parametrize(
    "text", ["0.5, NA, 0.1, 0.4", "0.5\nNA\n0.1\n0.4", "risk\n0.5\nNA\n0.1\n0.4"]
)
def test_a_missing_risk_keeps_its_number(text):
    app = opened("pac-bayes", n=20)
    checked(labelled(app.text_area, "Empirical risks").input(text).run())
    assert best_predictors(app) == {"3": "0.1"}


def test_the_calculators_file_is_read_once_and_outlasts_a_change_of_page(monkeypatch):
    app = uploaded(opened("pac-bayes", n=20), "0.9\n0.3\n")
    monkeypatch.setattr("fdiv_core.reading.open_table", None)
    monkeypatch.setattr("fdiv_core.reading.Table.select", None)
    assert best_predictors(visited(visited(app, "explore"), "pac-bayes")) == {"2": "0.3"}
    monkeypatch.undo()
    assert len(best_predictors(checked(labelled(app.button, "Remove the file").click().run()))) == 4
