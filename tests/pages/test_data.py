import gc
import math
import weakref

import numpy as np
import pytest

import fdiv_core as fd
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
    sent,
    uploaded,
    visited,
)

CLAIMS = "id,Loss\n1,1\n2,2\n3,\n4,3\n5,10\n"


def measures(app):
    rows = rows_of(panel_with(app, "risk")["tables"]["risk"])
    found = {name.partition(",")[0]: row["Under the model"].exact for name, row in rows.items()}
    return found | {"The bound": rows["Mean"]["At worst"].exact}


def used(app, way):
    return checked(app.button(f"use-{way}").click().run())


def answers(app):
    rows = rows_of(panel_with(app, "events")["tables"]["events"])
    return {
        name: (row["Under the model"].exact, row["At worst"].exact) for name, row in rows.items()
    }


def test_the_analysts_two_questions_and_the_stress_that_doubles_a_chance():
    app = uploaded(opened("data", budget=0.01), "\n".join(map(str, range(1, 1001))))
    sent(app, "events", above=900)
    # χ² takes P to P + √(ρ P (1 − P)): 0.032 to 0.0496, 0.033 to 0.0509, and 0.004 to 0.0103.
    assert answers(app) == {
        "Chance of a loss above 900": (0.1, pytest.approx(0.13)),
        "Value at risk, 95%": (950, 968),
        "Value at risk, 99%": (990, 997),
    }
    assert answers(used(app, "event"))["Chance of a loss above 900"][1] == pytest.approx(0.2)
    assert float(link_of(app)["budget"]) == pytest.approx(1 / 9)
    assert "cannot reach beyond" in panel_with(app, "events")["tables"]["events"]["alerts"][0]
    assert "use-event" not in [x.key for x in sent(app, "stress-event", times=11).button]


def test_a_large_loss_starts_as_a_rare_one_even_if_the_tail_is_short():
    app = uploaded(opened("data"), "\n".join(map(str, -np.geomspace(1, 100, 300))))
    assert 0 < next(iter(answers(app).values()))[0] <= 0.02


def test_sampling_error_shows_both_ends():
    values = np.linspace(1, 0, 400, endpoint=False) ** (-1 / 4)
    app = opened("data")
    assert not app.warning
    uploaded(app, "\n".join(map(str, values)))
    half = 1.959964 * values.std() / 20
    assert any(f"and {values.mean() + half:.4g}**" in text.value for text in app.markdown)
    assert measures(used(app, "sampling"))["The bound"] == pytest.approx(values.mean() + half)
    assert any(
        "no budget for Total" in x.value for x in visited(app, "data", divergence="tv").markdown
    )


def test_it_opens_on_the_synthetic_example():
    app = opened("data")
    assert any("Synthetic example" in text.value for text in app.markdown)
    for content in panels_of(app):
        assert_drawable(content)
    values = measures(app)
    del values["The bound"]
    assert list(values.values()) == sorted(values.values())
    fit = rows_of(panel_with(app, "fit")["tables"]["fit"])
    assert fit["KL"]["With the fitted tail"] == "+∞"
    assert "drive this answer" in panel_of(app)["tables"]["risk"]["alerts"][0]


def test_the_mean_to_reach_stays_when_the_same_data_are_put_to_use():
    app = opened("data", level=2810)
    checked(labelled(app.button, "Use it on the other pages").click().run())
    assert link_of(app)["level"] == "2810"


def test_an_upload_is_the_loss_on_the_other_pages():
    app = uploaded(opened("data", budget=2), CLAIMS)
    assert measures(app)["The bound"] == pytest.approx(8.97911212877)
    assert "row 4" in " ".join(x.value for x in [*app.caption, *app.warning])
    rows = rows_of(panel_with(app, "rows")["tables"]["rows"])
    assert [rows[k]["Loss"] for k in rows][:2] == ["10", "3"]
    assert list(rows)[:2] == ["6", "5"]
    assert panel_of(visited(app, "explore"))["readout"]["best"]["value"] == pytest.approx(
        8.97911212877
    )
    assert link_of(app)["loss"] == "data"
    for page in ("compare", "tails", "duality"):
        assert not visited(app, page).error
        assert link_of(app).get("clip", "none") == "none"


def test_a_link_that_needs_the_data_says_so_and_sees_none():
    link = link_of(visited(uploaded(opened("data"), CLAIMS), "explore"))
    other = opened(**link)
    assert "Load that file on the Data page" in other.warning[0].value
    assert measures(visited(other, "data"))["Maximum"] > 10


def test_an_ambiguous_file_is_asked_about():
    app = uploaded(opened("data"), "a;b\n5;1.234\n2;2.500\n")
    assert "numeric columns" in app.warning[0].value
    checked(labelled(app.button, "Use column `'b'`").click().run())
    checked(labelled(app.button, "A comma marks decimals").click().run())
    assert measures(app)["Mean"] == 1867
    checked(labelled(app.selectbox, "Weight column").select("a").run())
    checked(labelled(app.toggle, "Flip the sign").set_value(True).run())
    assert measures(app)["Mean"] == pytest.approx(-(5 * 1234 + 2 * 2500) / 7)


def test_a_failed_upload_leaves_the_earlier_data():
    app = uploaded(uploaded(opened("data"), CLAIMS), "loss\n5\ninf\n", "bad.csv")
    assert "row 3" in app.error[0].value
    assert measures(app)["Mean"] == 4
    assert not checked(labelled(app.button, "Keep the earlier data").click().run()).error


def test_pasting_and_the_level_of_the_value_at_risk_as_a_budget():
    app = opened("data", confidence=0.5)
    labelled(app.text_area, "Losses").input("1, 2, 3, 10")
    checked(labelled(app.button, "Read them").click().run())
    assert measures(used(app, "entropic"))["The bound"] == pytest.approx(8.50585296263)
    sent(sent(app, "risk", confidence=0.5), "risk", confidence="95%")
    assert float(link_of(app)["budget"]) == pytest.approx(math.log(20))


def test_the_reverse_question():
    app = uploaded(opened("data"), CLAIMS)
    assert measures(used(visited(app, "data", level=5), "mean"))["The bound"] == pytest.approx(5)
    assert float(link_of(app)["budget"]) == pytest.approx(1 / 12.5)
    assert any("No budget allows" in text.value for text in visited(app, "data", level=11).markdown)


@pytest.mark.parametrize(
    "values",
    [
        [7],
        [3] * 50,
        [0] * 500 + [1],
        -np.arange(100.0),
        np.random.default_rng(0).random(300),
        np.random.default_rng(0).standard_cauchy(300) * 1e-12,
        np.random.default_rng(0).pareto(0.3, 300),
        1e9 + np.random.default_rng(0).poisson(4, 900),
    ],
    ids=range(8),
)
def test_odd_samples(values):
    app = uploaded(opened("data"), "\n".join(map(str, ["loss", *values])))
    assert measures(app)["Maximum"] == pytest.approx(max(values))
    for page in ("data", "explore", "compare"):
        assert not visited(app, page, loss="data").error
        for content in panels_of(app):
            assert_drawable(content)


def test_no_shared_cache_keeps_a_sample_alive():
    app = uploaded(opened("data"), "\n".join(map(str, np.random.default_rng(0).pareto(2, 900))))
    loss = weakref.ref(app.session_state["session"].view.loss)
    for page in ("explore", "compare", "duality", "data"):
        visited(app, page)
    uploaded(app, CLAIMS, "other.csv")
    visited(visited(app, "explore"), "data")
    gc.collect()
    assert loss() is None


def test_the_data_outlive_any_address_until_they_are_discarded():
    app = uploaded(visited(opened(), "data"), CLAIMS)
    assert measures(visited(visited(app, "explore", loss="normal"), "data"))["Mean"] == 4
    assert measures(visited(app, "data"))["Mean"] == 4
    assert measures(checked(labelled(app.button, "Discard it").click().run()))["Mean"] > 1000


def test_a_link_can_name_the_synthetic_example():
    app = checked(labelled(opened("data").button, "Use it on the other pages").click().run())
    link = link_of(visited(app, "explore"))
    assert link["loss"] == "example"
    assert panel_of(opened(**link))["readout"] == panel_of(app)["readout"]


def test_a_choice_is_for_the_file_that_waits_and_does_not_displace_it():
    app = uploaded(uploaded(opened("data"), CLAIMS), "a,b\n1,10\n2,20\n6,60\n", "second.csv")
    assert "Discard it" not in [button.label for button in app.button]
    checked(labelled(app.toggle, "Flip the sign").set_value(True).run())
    assert measures(app)["Mean"] == 4
    checked(labelled(app.selectbox, "Loss column").select("b").run())
    assert measures(app)["Mean"] == -30


def grid(app):
    return [
        (row["mark"], *row["cells"]) for row in panel_with(app, "file")["tables"]["file"]["rows"]
    ]


def test_the_grid_marks_the_header_the_column_and_what_is_left_out():
    app = uploaded(opened("data"), "Claims, 2020\nplace,Loss\nA,1\nB,2\nC,3\nD,10\nSource: us\n")
    assert grid(app) == [
        ("dim", "1", "left out", "Claims", "2020"),
        ("header", "2", "header", "place", "Loss"),
        *(("", str(k), "data", *row) for k, row in enumerate(["A1", "B2", "C3", ("D", "10")], 3)),
        ("dim", "7", "left out", "Source: us", ""),
    ]
    assert panel_with(app, "file")["tables"]["file"]["columns"][3]["kind"] == "chosen"
    assert measures(checked(labelled(app.text_input, "Rows").input("4-5").run()))["Mean"] == 2.5
    assert [row[2] for row in grid(app)][2:6] == ["left out", "data", "data", "left out"]
    checked(labelled(app.text_input, "Rows").input("all").run())
    assert measures(app)["Mean"] == 2.5
    assert any("Not changed" in one.value for one in app.warning)


def test_a_suspected_missing_mark_is_asked_about():
    app = uploaded(opened("data"), "return\n-99.99\n-99.99\n-99.99\n2.5\n-1.5\n2\n7\n")
    assert "missing" in app.warning[0].value
    checked(labelled(app.button, "Treat -99.99 as missing").click().run())
    assert measures(app)["Mean"] == 2.5
    marks = labelled(app.text_input, "Missing marks")
    assert marks.value == "-99.99"
    assert measures(checked(marks.input("-99.99, 7").run()))["Mean"] == pytest.approx(1, 1e-15)


def test_a_harmless_note_is_no_warning():
    app = uploaded(opened("data"), "id,Loss\n1,1\n2,2\n3,3\n4,10\n")
    assert any("row index" in one.value for one in app.caption)
    assert not app.warning


def test_each_measure_under_the_model_and_at_worst_follows_the_function_and_the_clip():
    text = "\n".join(map(str, np.arange(1, 41) ** 2))
    app = sent(uploaded(opened("data", budget=0.01), text), "risk", confidence=0.8)
    rows = rows_of(panel_with(app, "risk")["tables"]["risk"])
    assert rows["Expected shortfall, 80%"]["At worst"].exact == pytest.approx(1397.44, abs=0.005)
    sent(app, "risk", transform="excess:level=1000", clip=300)
    layer = np.clip(np.arange(1, 41) ** 2 - 1000, 0, 300)
    assert measures(app)["Mean"] == pytest.approx(layer.mean())
    assert measures(app)["The bound"] == pytest.approx(layer.mean() + 0.1 * layer.std())
    (chart,) = (x["figures"]["budget"] for x in panels_of(app) if "budget" in x["figures"])
    assert {"mean", "value at risk", "shortfall"} <= {trace["name"] for trace in chart["data"]}


def test_a_worst_case_that_is_just_the_largest_row_offers_a_fitted_tail():
    values = np.random.default_rng(0).pareto(2.5, 300)
    app = uploaded(opened("data", budget=0.5), "\n".join(map(str, values)))
    assert answers(app)["Value at risk, 99%"][1] == values.max()
    checked(app.button("events-fit").click().run())
    fit = fd.fitted_tail(values)
    assert link_of(app)["fit_tail"] == "0.1"
    assert answers(app)["Value at risk, 99%"][1] == fd.worst_quantile("chi2", fit, 0.5, 0.99)
    readout = panel_of(visited(app, "explore", loss="data", fit_tail=0.1, follow=1))["readout"]
    assert readout["value"] == pytest.approx(fd.optimize("chi2", fit, 0.1).value)
