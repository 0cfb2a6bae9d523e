"""Holding the numbers and the figures that a page sends to what the core says."""

import math
import re

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.paper import MATCHES, split
from fdiv_core.solver import valley
from pages.charts.case import build_spec
from pages.compare.settings import BOOST, TAIL
from pages.data.answers import CONFIDENCE, on_the_sample
from pages.geometry import settings as geometry
from pages.pac_bayes.settings import experiment_of
from pages.shell.several import COMPARED, with_the_chosen
from pages.shell.view import BUDGET, MATCH
from pages.tour.settings import unwrap
from pages.two_distributions.scene import get_shift
from tests.pages.running import assert_drawable, state_of


def curves_of(figure):
    """The true x and y of each trace that is data, by uid."""
    return {t["uid"]: np.array(t["customdata"]).T for t in figure["data"] if "customdata" in t}


def cells_of(table, heading):
    place = [column["text"] for column in table["columns"]].index(heading)
    return {row["cells"][0]: row["values"][place] for row in table["rows"]}


def assert_drawn_where_hover_says(figure):
    warps = figure["layout"]["meta"]["warps"]
    for trace in figure["data"]:
        if "customdata" not in trace or trace.get("type") == "heatmap":
            continue
        columns = trace["customdata"].T[:2]
        if trace["meta"]["columns"][0] == "p₁":  # a law on three outcomes
            columns = [[0, 1, 0.5], [0, 0, 0.75**0.5]] @ trace["customdata"].T[:3]
        for way, values in zip("xy", columns, strict=True):
            warp = warps.get(trace[f"{way}axis"].replace(way, f"{way}axis"))
            with np.errstate(all="ignore"):
                places = np.arcsinh((values - warp["centre"]) / warp["width"]) if warp else values
            if figure["layout"][trace[f"{way}axis"].replace(way, f"{way}axis")]["type"] == "log":
                places = np.maximum(places, 0)  # which is out of view
            assert trace[way] == pytest.approx(places, rel=1e-9, abs=1e-290), trace["uid"]


def assert_near(pictured, exact, loss):
    """Pictures use a coarser integral or a summary of the sample: see docs/numerics.md."""
    pictured, exact = np.broadcast_arrays(pictured, exact)
    shown = (
        np.abs(exact - loss.centre) < 1e12 * loss.spread
    )  # beyond that, both are far out of view
    size = np.abs(exact[shown] - loss.centre) + loss.spread + 1e-9 * abs(loss.centre)
    assert (np.abs(pictured[shown] - exact[shown]) <= 2e-2 * size).all()


def optima(div, loss, budgets):
    return np.array([fd.optimize(div, loss, budget).value for budget in budgets])


def check_point(panel, view):
    """The read-out, the slices and the budget chart of Explore, and of the Tour."""
    div, loss, readout, figures = view.div, view.loss, panel["readout"], panel["figures"]
    state, form = state_of(panel), readout["form"]
    if "best" not in readout:
        assert abs(readout["value"]) == math.inf
        assert view[BUDGET] == 0 or fd.optimize(div, loss, view[BUDGET]).value == readout["value"]
        return
    best, (lam, c, budget) = fd.optimize(div, loss, view[BUDGET]), list(state.values())[:3]
    assert (budget, readout["best"]["value"]) == (view[BUDGET], best.value)
    exact = fd.bound(div, loss, budget, lam, c, form)
    assert best.value <= readout["value"] == pytest.approx(exact, rel=1e-8, abs=1e-8 * loss.spread)
    if "slices" in figures:
        curves = curves_of(figures["slices"])
        x, y = curves[f"lam-{form}"][:, ::20]
        assert_near(y, fd.bound(div, loss, budget, x, c, form), loss)
        x, y = curves[f"c-{form}"][:, ::20]
        assert_near(y, fd.bound(div, loss, budget, lam, x, form), loss)
    if "budget" in figures:
        x, y = curves_of(figures["budget"])["optima"][:, :40:15]
        assert_near(y, optima(div, loss, x), loss)


def budgeting(view, table):
    if table == "ranking" and view[MATCH] == "nu":
        return split(view.loss, view[TAIL]).divergence, view[BOOST]
    return MATCHES.get(view[MATCH], MATCHES["raw"]), view[BUDGET]


def check_ranking(panel, view, name):
    table, loss = panel["tables"][name], view.loss
    budget_of, at = budgeting(view, name)
    divs = {div.label: div for div in map(build_spec, view[COMPARED])}
    bounds = {x: y for x, y in cells_of(table, "Bound").items() if x in divs and y != "?"}
    assert name != "ranking" or divs.keys() <= cells_of(table, "Bound").keys()
    assert list(bounds.values()) == sorted(bounds.values())
    for label, value in bounds.items():
        assert value == fd.optimize(divs[label], loss, budget_of(at, divs[label])).value
    chart = panel["figures"].get("budgets") or panel["figures"].get("boosts")
    for trace in chart["data"] if chart else ():
        if trace["name"] in divs:
            div, (x, y) = divs[trace["name"]], trace["customdata"][:30:14].T
            assert_near(y, optima(div, loss, [budget_of(one, div) for one in x]), loss)


def check_planes(panel, view):
    """The curves against λ, and the value at the point on each small plane."""
    figures, loss, budget = panel["figures"], view.loss, view[BUDGET]
    lam, c = map(state_of(panel).get, ("shared_lam", "shared_c"))
    divs = {div.label: div for div in map(build_spec, view[COMPARED])}
    for trace in figures["lambdas"]["data"]:
        if div := divs.get(trace["name"]):
            scale, (x, y) = MATCHES[view[MATCH]](1.0, div), trace["customdata"][::12].T
            best = valley(div, loss.sketch(), scale * x)
            assert_near(y, fd.bound(div, loss, scale * budget, scale * x, best), loss)
    for figure in (figures[name] for name in figures if name.startswith("plane-")):
        div = divs[figure["layout"]["title"]["text"]]
        scale = MATCHES[view[MATCH]](1.0, div)
        exact = fd.bound(div, loss, scale * budget, scale * lam, c - div.unit_slope / (scale * lam))
        (point,) = (x["customdata"][0] for x in figure["data"] if x["uid"].endswith("-point"))
        assert list(point) == pytest.approx([lam, c, exact], rel=1e-8, abs=1e-8 * loss.spread)


def check_triangle(panel, view):
    """Each star is the optimum, no law on a ball's edge is above it, and the bound is."""
    loss = fd.empirical(view[geometry.LOSSES], view[geometry.PI])
    curves, means = (
        curves_of(panel["figures"]["triangle"]),
        cells_of(panel["tables"]["balls"], "Largest mean"),
    )
    for k, div in enumerate(map(build_spec, with_the_chosen(view))):
        if div.label in means:
            budget = MATCHES.get(view[MATCH], MATCHES["raw"])(view[BUDGET], div)
            assert means[div.label] == (best := fd.optimize(div, loss, budget).value)
            found = [curves[f"div{k}-worst"][3, 0], curves[f"div{k}-edge"][3].max()]
            assert found == pytest.approx([best, best], abs=1e-6 * loss.spread, rel=1e-9)
    if "terms" in panel:
        assert panel["terms"]["numbers"]["bound"] >= means[view.div.label]


def check_pair(panel, view):
    numbers, (t, s) = panel["terms"]["numbers"], map(state_of(panel).get, "ts")
    with np.errstate(all="ignore"):
        for name, function, at in (("f", view.div.f, t), ("conjugate", view.div.conjugate, s)):
            x, y = curves_of(panel["figures"][name])[name]
            assert y == pytest.approx(function(x))
            assert numbers[name] == function(np.array([at])).item()
    size = abs(numbers["f"]) + abs(s * t) + abs(view.div.unit_slope)
    expected = numbers["f"] + numbers["conjugate"] - s * t
    assert 0 <= numbers["gap"] == pytest.approx(expected, abs=1e-9 * size)


def check_theorem(panel, view):
    numbers, (lam, c) = panel["terms"]["numbers"], state_of(panel).values()
    chain = [numbers[part["key"]] for part in panel["terms"]["parts"] if isinstance(part, dict)]
    assert chain == sorted(chain)
    assert_near(numbers["plain"], fd.bound(view.div, view.loss, 0, lam, c), view.loss)
    x, y = curves_of(panel["figures"]["forms"])["plain"][:, ::20]
    assert_near(y, fd.bound(view.div, view.loss, 0, lam, x), view.loss)


def check_risk(panel, view):
    view = on_the_sample(view)
    table, level = panel["tables"]["risk"], view[CONFIDENCE]
    mean, var, cvar, evar, top = cells_of(table, "Under the model").values()
    bound, worst_var, worst_cvar, *_ = cells_of(table, "At worst").values()
    assert (mean, top) == (view.loss.mean, view.loss.h_max)
    assert bound == fd.optimize(view.div, view.loss, view[BUDGET]).value
    assert worst_cvar == fd.worst_shortfall(view.div, view.loss, view[BUDGET], level)
    assert var <= cvar <= evar + 1e-9 * abs(evar)
    assert max(bound, worst_var, cvar) <= worst_cvar + 1e-9 * abs(worst_cvar)
    levels = {t["name"]: t["meta"].get("level") for t in panel["figures"]["risk"]["data"]}
    assert (levels.get("worst-case mean", math.inf), levels["value at risk"]) == (bound, var)


def check_own_prices(panel, view):
    """Each bar is the optimum at its own divergence, and none ends below the true mean."""
    shift = get_shift(view)
    ends = {t["name"]: t["meta"].get("level") for t in panel["figures"]["bounds"]["data"]}
    for div in (x for x in map(build_spec, view[COMPARED]) if x.label in ends):
        budget = div.between(shift.nu, shift.pi)
        assert ends[div.label] == fd.optimize(div, shift.loss_under_pi, budget).value
        assert ends[div.label] >= shift.loss_under_nu.mean - 1e-7 * shift.loss_under_pi.spread


def check_certificates(panel, view):
    experiment, values = (
        experiment_of(view),
        cells_of(panel["tables"]["certificates"], "Certificate"),
    )
    data = panel["figures"].get("certificates", {"data": []})["data"]
    ends = {t["name"]: t["meta"].get("level") for t in data}
    for candidate, _, found, _ in experiment.outcomes:
        assert values[candidate.label] == ends[f"{candidate.label}, certificate"] == found.value
        assert found.value >= found.posterior @ experiment.risks * (1 - 1e-12)


def check_page(page, view, panels):
    """Returns the names of the charts that it has drawn."""
    if page == "tour":  # a step has a view of its own
        _, inner, view = unwrap(view)
        page = inner.path
    for panel in panels:
        figures, tables = panel["figures"], panel["tables"]
        assert_drawable(panel)
        for figure in figures.values():
            warped = [
                figure["layout"][x]["title"]["text"] for x in figure["layout"]["meta"]["warps"]
            ]
            assert all(re.search(r"\bc₀?(?![a-z])", title) for title in warped), "only c is uneven"
        for figure in figures.values():
            assert_drawn_where_hover_says(figure)
        if "readout" in panel:
            check_point(panel, view)
        for name in tables.keys() & {"ranking", "usable"}:
            check_ranking(panel, view, name)
        if "ladder" in tables:
            first = next(iter(cells_of(tables["ladder"], "Bound").items()))
            budget_of, at = budgeting(view, "ranking")
            best = fd.optimize(view.div, view.loss, budget_of(at, view.div))
            assert first == ("The optimum", best.value)
        checks = {"f": check_pair, "forms": check_theorem, "risk": check_risk}
        checks = {"triangle": check_triangle} if page == "geometry" else checks
        for name, check in (checks | {"lambdas": check_planes, "bounds": check_own_prices}).items():
            if name in figures:
                check(panel, view)
        if "certificates" in tables:
            check_certificates(panel, view)
    return {name for panel in panels for name in panel["figures"]}
