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
    return panel_with(app, "certificates")["tables"]["certificates"]


def test_it_opens_on_the_problem_and_then_on_chi2_beside_one_sided_kl():
    app = opened("pac-bayes", v=2)
    for content in panels_of(app):
        assert_drawable(content)
    assert [list(x["figures"]) for x in panels_of(app)[:3]] == [
        ["data", "risks", "posteriors"],
        ["certificates"],
        ["rate", "price"],
    ]
    rows, notes = rows_of(certificates(app)), " ".join(certificates(app)["notes"])
    assert rows.keys() == {"Pearson χ²", "KL, one-sided"}
    assert all(to_number(row["Certificate"]) > to_number(row["True risk"]) for row in rows.values())
    assert "KL, two-sided. The loss is not sub-Gaussian." in notes


def test_a_smaller_epsilon_costs_chi2_a_power_and_kl_a_logarithm():
    rates = panels_of(opened("pac-bayes", v=2))[2]
    by_n, by_epsilon = (
        {x["name"]: x["y"] for x in chart["data"] if x["uid"].startswith("rule")}
        for chart in rates["figures"].values()
    )
    growth = {name: y[0] / y[-1] for name, y in by_epsilon.items()}
    assert growth["KL, one-sided"] < 4 < 50 < growth["Pearson χ²"]
    assert [30 < y[0] / y[-1] < 100 for y in by_n.values()] == [True, True]  # about as 1/√n
    assert "never negative" in rates["caption"]["html"]
    assert "allows dependent data" in rates["caption"]["html"]


def test_a_released_link_still_lists_every_certificate():
    rows = rows_of(certificates(opened("pac-bayes", n=300)))
    assert rows.keys() == {"Pearson χ²", "Power p = 3", "KL, one-sided", "KL, wrongly applied"}


def test_a_vacuous_certificate_stops_at_the_clip_and_says_so():
    table = certificates(opened("pac-bayes", n=2, cap=1))
    assert max(row["Certificate"].exact for row in rows_of(table).values()) == 1
    assert any("Vacuous" in note and "McAllester" in note for note in table["notes"])


def test_the_experiments_report_a_wrong_assumption_failing():
    app = opened("pac-bayes", repeat=0.9, n=300)
    checked(labelled(app.button, "Run 1,000 experiments").click().run())
    rows = rows_of(panel_with(app, "failures")["tables"]["failures"])
    assert int(rows["KL, wrongly applied"]["Failures"]) > 50 > int(rows["Pearson χ²"]["Failures"])
    assert link_of(app)["experiments"] == "1"
    assert "experiments" not in link_of(
        checked(labelled(app.text_input, "Seed of the random data").input("4").run())
    )


def test_noise_with_no_mean_offers_a_clip():
    app = opened("pac-bayes", loss="student_t:df=1", certificates="main")
    assert "no mean" in app.info[0].value
    rows = rows_of(certificates(checked(labelled(app.button, "Clip the loss").click().run())))
    assert rows.keys() == {"Pearson χ²", "KL, one-sided", "Seeger"}


def calculator(start="numbers", **query):
    app = opened("pac-bayes", n=20, certificates="main", part="calculator", **query)
    return checked(labelled(app.selectbox, "What you have").select(start).run())


def reopened(app):
    return opened("pac-bayes", **link_of(app))


ASSUMPTION = "What you assume, before seeing the data"


def test_the_calculator_certifies_three_numbers_and_its_link_holds_them():
    app = calculator()
    checked(labelled(app.selectbox, ASSUMPTION).select("bounded").run())
    typed = {"Empirical risk": "0.01", "Divergence from the prior, in KL": "767"}
    for label, text in (
        typed | {"Observations n": "60,000", "Chance ε that the certificate fails": "2.5%"}
    ).items():
        checked(labelled(app.text_input, label).input(text).run())
    assert (
        "97.5%, the true risk, or mean loss on new data, is at most **0.03521**"
        in app.success[0].value
    )
    assert reopened(app).success[0].value == app.success[0].value
    assert "own_variance" not in link_of(app)


@pytest.mark.parametrize(
    ("query", "margin"),
    [
        ({"own_kind": "variance", "own_variance": 4}, math.sqrt(4 * 2.5 / 50)),
        ({"own_kind": "gap", "own_order": 3}, 0.005 ** (1 / 3) * 2.5 ** (2 / 3)),
        ({"own_kind": "moment"}, (0.6 / 1000**0.5 / 0.05) ** (2 / 3) * 2.5 ** (1 / 3)),
        ({"own_kind": "raw_moment", "own_lam": 300}, (1.5 + math.log(20)) / 300 + 0.045),
        ({"own_kind": "sub_gaussian", "own_lam": 80}, (1.5 + math.log(40)) / 80 + 0.01),
        ({"own_kind": "bounded", "own_method": "begin"}, math.sqrt(2.5 / 200)),
    ],
)
def test_each_assumption_of_the_calculator(query, margin):
    app = opened("pac-bayes", n=20, certificates="main", part="calculator", **query)
    assert f"**{0.21 + margin:.4g}**" in app.success[0].value


def test_the_calculator_with_a_list():
    app = calculator("list")
    assert "**0.2819**" in app.success[0].value
    checked(labelled(app.text_area, "Empirical risks").input("risk;prior\n0,2;3\n0,9;1").run())
    assert not app.success
    labelled(app.selectbox, "Risk column").select("risk")
    checked(labelled(app.selectbox, "Prior column").select("prior").run())
    assert f"**{0.2 + math.sqrt(0.25 / 1000 / 0.05 / 0.75):.4g}**" in app.success[0].value
    assert reopened(app).success[0].value == app.success[0].value
    for kind in ("moment", "gap", "sub_gaussian", "raw_moment", "bounded"):
        assert checked(labelled(app.selectbox, ASSUMPTION).select(kind).run()).success
    checked(labelled(app.text_input, "Largest loss").input("0.5").run())
    assert "not within" in app.warning[0].value
    checked(labelled(app.text_input, "Chance ε that the certificate fails").input("2").run())
    assert any("epsilon must be" in one.value for one in app.warning)


def best_predictors(app):
    rows = rows_of(panel_with(app, "own")["tables"]["own"])
    return {name: row["Empirical risk"] for name, row in rows.items()}


def test_the_calculators_file_is_read_once_and_outlasts_a_change_of_page(monkeypatch):
    app = uploaded(calculator("file"), "0.9\n0.3\n")
    monkeypatch.setattr("fdiv_core.reading.open_table", None)
    monkeypatch.setattr("fdiv_core.reading.Table.select", None)
    assert best_predictors(visited(visited(app, "explore"), "pac-bayes")) == {"2": "0.3"}
    monkeypatch.undo()
    assert not checked(labelled(app.button, "Remove the file").click().run()).success


def test_the_calculator_gives_the_moment_that_its_formula_uses():
    app = opened("pac-bayes", n=20, certificates="main", own_kind="moment", own_n=400)
    caption = panel_of(app)["caption"]
    assert "M is 0.03," in caption["words"]["symbols"]  # 2 × 0.3 / √400
    assert (
        "true risk ≤ empirical risk + (M/ε)<sup>1/q</sup> (1 + D)<sup>1/p</sup>" in caption["html"]
    )
