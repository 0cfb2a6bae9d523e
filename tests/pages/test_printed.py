"""What is printed holds as printed."""

import math
import re

import pytest

import fdiv_core as fd
from pages.charts.case import Case
from tests.cases import div_of, loss_of
from tests.pages.running import (
    opened,
    panel_of,
    panel_with,
    panels_of,
    rows_of,
    sent,
    state_of,
    to_number,
)
from tests.pages.test_exports import shown

CLIPPED = {"loss": "lognormal:sigma=1", "clip": 22}
LOSS = loss_of(*CLIPPED.values())


@pytest.mark.parametrize("budget", [0, 0.1, 0.6, 5, 1e4])
def test_the_best_point_gives_the_optimum(div, budget):
    case = Case(div, LOSS, budget)
    assert fd.bound(div, LOSS, budget, *case.best_point()) == pytest.approx(case.best.value, 4e-8)


def test_the_best_point_is_short_where_it_can_be():
    assert Case(div_of("chi2"), loss_of("pareto:alpha=3"), 0.1).best_point() == (
        0.7302967,
        -1.238613,
    )


@pytest.mark.parametrize(("name", "budget", "value"), [("tv", 0.1, 3.821991), ("js", 5, 22)])
def test_the_latex_and_the_details_give_the_value_that_they_state(name, budget, value):
    app = sent(opened(divergence=name, budget=budget, **CLIPPED), placement="optimum")
    assert panel_of(app)["readout"]["value"] == pytest.approx(value, rel=2e-7)
    document = shown(app, "latex").replace(r" \times 10^{", "e").replace("}", "")
    point = map(float, re.search(r"\\lambda = (\S+), \\quad c = (\S+)", document).groups())
    assert fd.bound(div_of(name), LOSS, budget, *point) == pytest.approx(value, rel=2e-7)


def test_the_points_in_a_ranking_are_inside_the_domain():
    names = ["tv", "hellinger", "reverse_chi2", "reverse_kl", "js", "vincze_le_cam"]
    rows = rows_of(
        panel_of(opened("compare", compare=";".join(names), **CLIPPED))["tables"]["ranking"]
    )
    for div in map(div_of, names):
        lam, c, bound = (to_number(rows[div.label][x]) for x in ("Best λ", "Best c", "Bound"))
        assert fd.bound(div, LOSS, 0.1, lam, c) == pytest.approx(bound, rel=1e-2)


@pytest.mark.parametrize("lam", [0.33, 0.1, 0.9])
def test_at_the_best_c_the_chain_of_forms_is_one_number(lam):
    app = opened("duality", lam=lam)
    theorem = panels_of(sent(app, **panels_of(app)[1]["controls"]["action"]["changes"]))[1]
    numbers = theorem["terms"]["numbers"]
    assert numbers["transform"] == numbers["refined"] == numbers["plain"] <= numbers["extended"]
    assert fd.bound(div_of("chi2"), loss_of("pareto:alpha=3"), 0, *state_of(theorem).values()) == (
        pytest.approx(numbers["transform"], rel=1e-9)
    )


@pytest.mark.parametrize("cap", [1e-10, 1e-16])
def test_no_certificate_is_printed_below_the_true_risk(cap):
    panel = panel_with(opened("pac-bayes", cap=cap), "certificates")
    rows = rows_of(panel["tables"]["certificates"]).values()
    assert len(rows) > 5
    assert all(to_number(row["Certificate"]) >= to_number(row["True risk"]) > 0 for row in rows)


@pytest.mark.parametrize("order", [1000, 999.5, 2.5, 1.001])
def test_the_least_power_that_tails_names_is_steep_enough(order):
    note = " ".join(panel_with(opened("tails", order=order), "usable")["tables"]["usable"]["notes"])
    p = float(re.search(r"p ≥ (\S+)", note)[1])
    assert p / (p - 1) <= order * (1 + 1e-12)


@pytest.mark.parametrize(
    ("query", "value"),
    [
        (
            {"divergence": "custom:f=t*log(t)", "loss": "exponential", "clip": 100, "budget": 1},
            3.146193221,
        ),
        ({"divergence": "power:p=1.02", "loss": "lognormal:sigma=1.3"}, 5.43911875087e17),
    ],
)
def test_explore_draws_hard_cases_that_have_an_answer(query, value):
    app = opened(**query)
    assert not app.error
    assert panel_of(app)["readout"]["best"]["value"] == pytest.approx(value, rel=1e-9)
    assert panel_of(app)["readout"]["value"] < math.inf
