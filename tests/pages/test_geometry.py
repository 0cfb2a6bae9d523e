import math

import numpy as np
import pytest

import fdiv_core as fd
from pages.shell.view import MATCH
from tests.cases import div_of, reference
from tests.pages.running import (
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    rows_of,
    sent,
    visited,
)


def traces(app):
    return {trace["uid"]: trace for trace in panel_of(app)["figures"]["triangle"]["data"]}


def balls(app):
    return rows_of(panel_of(app)["tables"]["balls"])


def test_it_opens_on_four_balls_that_are_matched_by_curvature():
    app = opened("geometry")
    assert {name: row["Largest mean"] for name, row in balls(app).items()} == {
        "Pearson χ²": "4.377",
        "KL": "4.761",
        "Squared Hellinger": "4.978",
        "Reverse KL": "5.182",
    }
    assert [row["ν is"] for row in balls(app).values()] == ["inside"] * 2 + ["outside"] * 2
    assert visited(app, "tails").session_state["session"].view[MATCH] == "raw"


@pytest.mark.parametrize(
    "row", reference("pictures.json")["triangles"], ids=lambda x: x["divergence"]
)
def test_the_stars_are_the_reference_worst_cases(row):
    name = row["divergence"] + "".join(f":{key}={x}" for key, x in row["params"].items())
    pi, losses = (";".join(map(str, row[key])) for key in ("pi", "h"))
    case = {"compare": name, "divergence": name, "budget": row["budget"]}
    app = opened("geometry", match="raw", pi=pi, losses=losses, **case)
    *nu, mean = traces(app)["div0-worst"]["customdata"][0]
    assert (nu, mean) == (pytest.approx(row["nu"], abs=2e-6), pytest.approx(row["value"], rel=1e-9))


@pytest.mark.parametrize("name", ["kl", "hellinger", "tv", "custom:f=(t-1)^4"])
def test_the_line_of_the_bound_touches_the_ball_at_the_optimum(name):
    app = opened("geometry", compare=name, divergence=name, match="raw")

    def clearance():
        """Of each law on the ball's edge, below the line."""
        line, edge = (np.c_[x["x"], x["y"]] for x in map(traces(app).get, ("bound", "div0-edge")))
        (across, up), offsets = line[-1] - line[0], edge - line[0]
        return (offsets @ [up, -across]).min() / math.hypot(across, up)

    sent(app, "triangle", placement="optimum")
    assert abs(clearance()) < 1e-8
    sent(app, "triangle", c=float(link_of(app)["c"]) + 0.5)
    assert clearance() > 1e-4


def test_the_probe_may_lie_on_a_side():
    rows = balls(opened("geometry", probe="0;0.5;0.5"))
    assert rows["Reverse KL"]["ν's divergence"] == "+∞"
    exact = div_of("kl").between([0, 0.5, 0.5], [0.6, 0.3, 0.1])
    assert rows["KL"]["ν's divergence"].exact == exact


@pytest.mark.parametrize(
    "text", ["0.5, 0.25, 0.25", "(1/2, 1/4, 1/4)", "0,5; 0,25; 0,25", "50% 25% 25%", ".5,.25,.25"]
)
def test_a_law_as_people_type_it(text):
    app = checked(labelled(opened("geometry").text_input, "The distribution π").input(text).run())
    assert link_of(app)["pi"] == "0.5;0.25;0.25"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"pi": "0.5;0.5;0"}, "each probability of π must be a number ≥ 0.001"),
        ({"pi": "0.5;0.4;0.3"}, "must add up to 1, got 1.2"),
        ({"probe": "1;0"}, "ν must be three numbers"),
        ({"losses": "2;2;2"}, "must not all be equal"),
        ({"losses": "1;2;nan"}, "each loss must be"),
    ],
)
def test_a_bad_law_is_named(query, cause):
    app = opened("geometry", **query)
    assert cause in app.warning[0].value
    assert len(balls(app)) == 4


def test_a_loss_is_typed_and_the_point_starts_afresh():
    app = checked(labelled(opened("geometry").text_input, "Loss h₃").input("1000").run())
    loss, numbers = fd.empirical([1, 3, 1000], [6, 3, 1]), panel_of(app)["terms"]["numbers"]
    assert numbers["worst"] == pytest.approx(fd.optimize(div_of("chi2"), loss, 0.5).value)
    assert numbers["worst"] < numbers["bound"] < 1000


def test_a_divergence_with_no_curvature_says_why_it_has_no_ball():
    panel = panel_of(opened("geometry", divergence="tv"))
    assert "Total variation has no curvature" in panel["tables"]["balls"]["notes"][0]
    assert "terms" not in panel


def test_taking_the_chosen_divergence_away_chooses_another():
    app = opened("geometry")
    checked(app.button_group[0].set_value(["kl", "js"]).run())
    assert (link_of(app)["divergence"], list(balls(app))) == ("kl", ["KL", "Jensen–Shannon"])


def test_a_bound_above_every_loss_keeps_its_label_at_that_corner():
    line = traces(opened("geometry", divergence="hellinger", losses="1;10;3", lam=1, c=0))["bound"]
    assert (line["meta"]["label"], list(line["x"]), list(line["y"])) == (
        "bound +∞, off the triangle",
        [1],
        [0],
    )
