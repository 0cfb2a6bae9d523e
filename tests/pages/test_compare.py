import math

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.paper import EVERY
from tests.cases import div_of, loss_of
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panels_of,
    rows_of,
    sent,
    to_number,
    visited,
)


def ranking(app):
    return rows_of(panel_of(app)["tables"]["ranking"])


def bounds(rows):
    return {name: row["Bound"].exact for name, row in rows.items() if row["Bound"] != "?"}


def test_it_opens_on_four_divergences_that_are_matched_by_curvature():
    for app in (opened("compare"), visited(opened(), "compare")):
        first, second, third = (list(x["figures"]) for x in panels_of(app))
        assert list(ranking(app)) == ["Pearson χ²", "KL", "Squared Hellinger", "Reverse KL"]
        assert [row["Its budget"] for row in ranking(app).values()] == [
            "0.2",
            "0.1",
            "0.025",
            "0.1",
        ]
        planes = [f"plane-{k}" for k in range(4)]
        assert (first, second, third) == (["budgets"], ["lambdas", *planes], ["ratios"])
    assert len(panels_of(checked(app.main.toggle[0].set_value(True).run()))) == 5


def test_a_plane_is_red_all_over_where_the_bound_is_always_infinite():
    figures = panels_of(opened("compare", compare="kl;chi2", loss="pareto:alpha=3"))[1]["figures"]
    uids, labels = ([x[key] for x in figures["plane-1"]["data"][:2]] for key in ("uid", "meta"))
    assert (uids[0], labels[1]["label"]) == ("div1-nowhere", "+∞")


def test_a_link_that_leaves_out_compare_and_match_has_all_at_one_budget():
    app = opened("compare", budget=0.1)
    values = bounds(ranking(app))
    assert len(values) == len(EVERY)
    assert list(values.values()) == sorted(values.values())
    expected = fd.optimize(div_of("js"), loss_of("pareto:alpha=3", 20), 0.1).value
    assert values["Jensen–Shannon"] == pytest.approx(expected, rel=1e-6)
    charts = {name for content in panels_of(app) for name in content["figures"]}
    assert charts >= {"budgets", "measures", "ratios", "ladder"}
    for content in panels_of(app):
        assert_drawable(content)


def test_infinite_ones_stay_listed_with_the_reason_and_a_remedy():
    app = opened("compare", loss="pareto:alpha=3")
    assert ranking(app)["KL"] | {"Bound": "+∞"} == ranking(app)["KL"]
    assert "moments only below order 3" in panel_of(app)["tables"]["ranking"]["notes"][0]
    checked(labelled(app.button, "Clip the loss at 10").click().run())
    assert max(bounds(ranking(app)).values()) < 10


def test_matching_by_curvature_leaves_total_variation_out():
    rows = ranking(opened("compare", match="curvature"))
    assert (rows["Pearson χ²"]["Its budget"], rows["Total variation"]["Bound"]) == ("0.2", "?")


def test_the_same_nu_by_hand():
    rows = ranking(opened("compare", match="nu", loss="uniform", tail=0.25, boost=3))
    values = bounds(rows)
    assert values.pop("True mean under ν") == pytest.approx(0.5 * 0.375 + 0.5 * 0.875)
    assert to_number(rows["Total variation"]["Its budget"]) == 0.25
    assert to_number(rows["Pearson χ²"]["Its budget"]) == pytest.approx(1 / 3, abs=1e-3)
    assert min(values.values()) > 0.625


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"tail": 1e-6, "boost": 1e4},
        {"boost": 0.2},
        {"loss": "bernoulli:p=0.1", "tail": 0.4},
        {"loss": "student_t:df=3", "tail": 0.9},
        {"loss": "normal", "clip": -1, "tail": 0.01},
    ],
)
def test_the_true_mean_is_below_every_bound(query):
    content = panel_of(opened("compare", match="nu", **query))
    values = bounds(rows_of(content["tables"]["ranking"]))
    # On two outcomes ν is itself the worst case, so the two sides differ by rounding alone.
    assert values.pop("True mean under ν") <= min(values.values()) + 1e-13
    traces = content["figures"]["boosts"]["data"]
    curves = {t["uid"]: t["customdata"][:, 1] for t in traces if "customdata" in t}
    truth = curves.pop("truth")
    assert all((curve >= truth[: curve.size] - 1e-5).all() for curve in curves.values())


def test_several_powers_and_a_formula():
    app = opened("compare", compare="kl;custom:f=t*log(t)")
    checked(labelled(app.text_input, "Powers p").input("1.25, -2;4").run())
    assert link_of(app)["compare"] == "kl;custom:f=t*log(t);power:p=1.25;power:p=-2;power:p=4"
    values = bounds(ranking(app))
    assert values["f(t) = t*log(t)"] == pytest.approx(values["KL"], rel=1e-12)
    lines = [str(row["line"]) for row in panel_of(app)["tables"]["ranking"]["rows"]]
    assert len(set(lines)) == 5
    checked(labelled(app.text_input, "Powers p").input("2, 1").run())
    assert "other than 0 and 1" in app.sidebar.warning[0].value
    assert labelled(app.text_input, "Powers p").value == "2, 1"


def test_the_ladder_shows_the_improvement_in_numbers():
    app = opened("compare", loss="pareto:alpha=3", printed=1)
    rungs = bounds(rows_of(panels_of(app)[-1]["tables"]["ladder"]))
    assert rungs["The earlier bound of Alquier and Guedj"] == pytest.approx(math.sqrt(3.3))
    assert rungs["Closed form (Table 1, refined at c = 0)"] == pytest.approx(1.5 + math.sqrt(0.075))
    assert any("1.774 " in text.value and "1.817." in text.value for text in app.markdown)


def test_the_jensen_shannon_row_as_printed_stays_at_the_largest_loss():
    rungs = bounds(rows_of(panels_of(opened("compare", printed=1))[-1]["tables"]["ladder"]))
    assert rungs["Jensen–Shannon row, as printed"] == 20 > rungs["Jensen–Shannon row, corrected"]


def test_every_ladder_starts_at_the_optimum(spec):
    ladder = panels_of(opened("compare", compare="kl", divergence=spec))[-1]
    assert_drawable(ladder)
    rungs = bounds(rows_of(ladder["tables"]["ladder"]))
    assert next(iter(rungs)) == "The optimum"
    assert np.isfinite(list(rungs.values())).all()


def test_choices_carry_between_pages_but_the_default_clip_does_not():
    app = visited(opened(divergence="power:p=4", budget=0.3), "compare")
    assert (link_of(app)["budget"], link_of(app)["clip"]) == ("0.3", "20")
    assert "Power p = 4" in ranking(app)
    assert "clip" not in link_of(visited(app, "explore"))
    sent(app, **{"loss.alpha": 5})
    link = link_of(visited(app, "compare"))
    assert (link["loss"], link.get("clip")) == ("pareto:alpha=5", "none")


def test_what_a_link_leaves_out_means_the_same_after_a_visit_to_another_page():
    app = opened("compare", budget=0.3)
    before = bounds(ranking(app))
    assert bounds(ranking(visited(visited(app, "geometry"), "compare"))) == before


def test_a_removed_divergence_stays_removed():
    app = visited(visited(opened("compare", compare="kl;tv"), "duality"), "compare")
    assert link_of(app)["compare"] == "kl;tv"


def test_a_curve_with_no_answer_at_its_far_end_is_drawn_up_to_there():
    traces = panel_of(opened("compare", compare="exp", match="nu", tail=0.01))["figures"]["boosts"]
    assert next(t["y"].size for t in traces["data"] if t["uid"] == "div0") > 20
