import gc
import math
import weakref

import numpy as np
import pytest

import fdiv_core as fd
from pages.analysis import samples
from tests.pages.running import (
    assert_drawable,
    board_of,
    boards_of,
    checked,
    labelled,
    link_of,
    opened,
    rows_of,
    to_number,
    uploaded,
    visited,
)

CLAIMS = "id,Loss\n1,1\n2,2\n3,\n4,3\n5,10\n"


def measures(app):
    return {
        name.partition(",")[0].partition(":")[0]: to_number(row["Value"])
        for name, row in rows_of(board_of(app)["tables"]["risk"]).items()
    }


def test_it_opens_on_the_synthetic_example():
    app = opened("data")
    assert any("Synthetic example" in text.value for text in app.markdown)
    for content in boards_of(app):
        assert_drawable(content)
    values = measures(app)
    del values["The bound"]
    assert list(values.values()) == sorted(values.values())
    fit = rows_of(boards_of(app)[1]["tables"]["fit"])
    assert fit["KL"]["With the fitted tail"] == "+∞"
    assert "drive this answer" in board_of(app)["tables"]["risk"]["notes"][0]


def test_an_upload_is_the_loss_on_the_other_pages():
    app = uploaded(opened("data", budget=2), CLAIMS)
    assert measures(app)["The bound"] == pytest.approx(8.97911212877)
    assert "row 4" in app.info[0].value
    rows = rows_of(boards_of(app)[2]["tables"]["rows"])
    assert [rows[k]["Loss"] for k in rows][:2] == ["10", "3"]
    assert list(rows)[:2] == ["6", "5"]
    assert board_of(visited(app, "explore"))["readout"]["best"]["value"] == pytest.approx(
        8.97911212877
    )
    assert link_of(app)["loss"] == "data"
    for page in ("compare", "tails", "duality"):
        assert not visited(app, page).error
        assert link_of(app).get("clip") is None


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


def test_pasting_and_the_confidence_level_as_a_budget():
    app = opened("data", confidence=0.5)
    labelled(app.text_area, "Losses").input("1, 2, 3, 10")
    checked(labelled(app.button, "Read them").click().run())
    changes = board_of(app)["controls"]["action"]["changes"]
    assert measures(visited(app, "data", **changes))["The bound"] == pytest.approx(8.50585296263)
    view = app.session_state["session"].view.changed(confidence=0.5).changed(confidence=0.95)
    assert view.budget == pytest.approx(math.log(20))


def test_the_reverse_question():
    app = uploaded(opened("data"), CLAIMS)
    action = boards_of(visited(app, "data", level=5))[2]["controls"]["action"]
    assert float(action["changes"]["budget"]) == pytest.approx(1 / 12.5)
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
        for content in boards_of(app):
            assert_drawable(content)


def test_hill_by_hand():
    values = np.sort(np.random.default_rng(1).pareto(2, 1000) + 1)[::-1]
    tail = samples.upper_tail(fd.empirical(values))
    counts = np.round(tail.share * 1000).astype(int)
    assert tail.index == pytest.approx([1 / np.log(values[:k] / values[k]).mean() for k in counts])


def test_a_large_sample_is_fitted_as_all_its_values_would_be():
    loss = fd.empirical(np.random.default_rng(1).pareto(3, 300_000))
    merged, whole = samples.fitted(loss, 0.1), samples.with_fitted_tail(*loss.atoms(), 0.1)
    assert merged.tail.index == pytest.approx(whole.tail.index, rel=2e-3)


def test_no_shared_cache_keeps_a_sample_alive():
    app = uploaded(opened("data"), "\n".join(map(str, np.random.default_rng(0).pareto(2, 900))))
    loss = weakref.ref(app.session_state["session"].view.law)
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
    assert board_of(opened(**link))["readout"] == board_of(app)["readout"]
