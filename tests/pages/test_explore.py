import math
import re

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.bounds import forms_of
from pages.explore.headline import moment_latex, moment_markup
from tests.cases import DIVERGENCE_SPECS, LOSS_SPECS, case, div_of, loss_of
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    messages_of,
    opened,
    panel_of,
    sent,
    sliders_of,
)


def test_it_opens_on_a_finite_heavy_tail():
    app = opened()
    content = panel_of(app)
    assert list(content["figures"]) == ["plane", "slices", "budget", "measures", "shape"]
    assert content["readout"]["best"]["value"] == pytest.approx(1.773861279)
    assert 1.78 < content["readout"]["value"] < 2
    assert not app.warning


@pytest.mark.parametrize(
    ("spec", "loss"),
    [
        case(spec, loss, is_usual=j == i % len(LOSS_SPECS))
        for i, spec in enumerate(DIVERGENCE_SPECS)
        for j, loss in enumerate(LOSS_SPECS)
    ],
)
def test_every_divergence_on_every_family(spec, loss):
    app = opened(divergence=spec, loss=loss)
    content, best = panel_of(app), fd.optimize(div_of(spec), loss_of(loss), 0.1)
    assert not app.error
    assert_drawable(content)
    if best.value == math.inf:
        assert content["readout"]["value"] == math.inf
        assert (np.diff(content["figures"]["clip"]["data"][0]["y"]) >= -1e-9).all()
        content = panel_of(checked(app.main.button[0].click().run()))
        assert_drawable(content)
        best = fd.optimize(div_of(spec), loss_of(loss, float(link_of(app)["clip"])), 0.1)
    assert content["readout"]["best"]["value"] == best.value
    assert best.value <= content["readout"]["value"] < math.inf
    if 0 < best.lam < math.inf:
        sliders = sliders_of(content)
        warp, (low, high) = sliders["c"]["scale"], sliders["c"]["span"]
        assert sliders["lam"]["span"][0] < best.lam < sliders["lam"]["span"][1]
        assert low < math.asinh((best.c - warp["centre"]) / warp["width"]) < high


def test_a_budget_of_zero_on_an_infinite_case_shows_the_mean():
    app = opened(divergence="kl", budget=0)
    assert panel_of(app)["readout"]["value"] == math.inf
    assert "**1.5**" in app.main.markdown[1].value
    assert "exponential moment" in app.main.markdown[0].value


def test_the_readout_agrees_with_a_worst_case_of_minus_infinity():
    app = opened(loss="student_t:df=1", clip=5, budget=0)
    assert "−∞" in app.main.subheader[0].value
    assert panel_of(app)["readout"]["value"] == -math.inf


def test_the_other_remedy_is_a_steeper_divergence():
    app = opened(divergence="kl", loss="pareto:alpha=1.3")
    assert "p > 4.334." in app.main.markdown[0].value
    checked(app.main.button[1].click().run())
    assert link_of(app)["divergence"] == "power:p=6"
    assert panel_of(app)["readout"]["value"] < math.inf


def test_controls_write_a_link_that_restores_the_view():
    app = opened(form="refined")
    labelled(app.selectbox, "Divergence").select("power").run()
    labelled(app.text_input, "p, typed").input("1.75").run()
    labelled(app.selectbox, "Distribution").select("student_t").run()
    sent(app, **{"loss.df": 6})
    labelled(app.toggle, "Clip the loss").set_value(True).run()
    link = link_of(checked(app))
    assert (link["divergence"], link["loss"]) == ("power:p=1.75", "student_t:df=6")
    assert link["form"] == "plain"  # p = 3 came in between, and has no refined form
    assert panel_of(opened(**link))["readout"] == panel_of(app)["readout"]


def test_a_bad_typed_value_is_named_and_changes_nothing():
    app = opened(loss="pareto:alpha=4")
    (message,) = (x for x in messages_of(sent(app, **{"loss.alpha": -2})) if "sender" in x)
    assert "alpha must be a finite number > 0" in message["problems"]["loss.alpha"]
    assert sliders_of(message["content"])["loss.alpha"]["value"] == 4


def test_a_bad_setting_in_a_link_is_named_and_the_rest_applies():
    app = opened(divergence="tv", loss="uniform", budget="nan", form="refined", hue="red")
    assert [
        word in w.value for word, w in zip(["budget", "hue", "form"], app.warning, strict=True)
    ] == [True] * 3
    assert panel_of(app)["readout"]["best"]["value"] == pytest.approx(0.595)


def test_a_pinned_case_is_a_ghost_on_every_chart_and_is_in_the_link():
    app = checked(labelled(opened(clip=20).button, "Pin this case").click().run())
    best = panel_of(app)["readout"]["best"]
    checked(labelled(app.selectbox, "Divergence").select("kl").run())
    link = link_of(sent(app, budget=0.5, **{"loss.alpha": 4}))
    assert (link["pin_divergence"], link["pin_loss"]) == ("chi2", "pareto:alpha=3")
    for name, figure in panel_of(opened(**link))["figures"].items():
        ghosts = {trace["uid"]: trace for trace in figure["data"] if "pin" in trace["uid"]}
        assert ghosts, name
        if name == "budget":
            assert list(ghosts["pin-budget"]["customdata"][0]) == [0.1, best["value"]]
    checked(labelled(app.button, "Unpin").click().run())
    assert not [name for name in link_of(app) if name.startswith("pin")]


@pytest.mark.parametrize(("divergence", "q"), [("chi2", 2), ("power:p=1.5", 3), ("exp", 1)])
def test_the_bound_along_alpha_is_infinite_from_q_down(divergence, q):
    content = panel_of(opened(divergence=divergence, loss="pareto:alpha=5"))
    assert content["figures"]["shape"]["layout"]["title"]["text"].endswith(f"α ≤ {q}")
    (frames,) = content["frames"]
    alphas, optima = frames["at"], frames["numbers"]["optimum"]
    assert (np.isinf(optima) == (alphas <= q)).all()
    assert (np.diff(optima[alphas > q]) < 0).all()


def test_a_frontier_at_which_the_bound_is_finite_is_left_out_of_the_infinite_part():
    content = panel_of(opened(divergence="kl", loss="weibull:shape=2"))
    assert content["figures"]["shape"]["layout"]["title"]["text"].endswith(" < 1")


def test_the_title_along_alpha_holds_at_the_limit_that_it_prints():
    content = panel_of(opened(divergence="power:p=2.5"))  # q = 5/3, so α = 1.667 is finite
    assert content["figures"]["shape"]["layout"]["title"]["text"].endswith("α ≤ 1.666")


def test_limits_have_four_digits_and_hold_as_printed():
    app = opened(divergence="power:p=1.3", loss="pareto:alpha=3.12")  # p must exceed 1.471698
    assert re.findall(r"\d\.\d{3,}", app.main.markdown[0].value) == ["4.333", "1.472"]
    assert panel_of(app)["figures"]["power"]["data"][0]["name"] == "+∞ for p ≤ 1.471"
    for query, ending in [
        ({"divergence": "kl", "loss": "exponential:scale=1.5"}, "λ < 0.6666."),
        ({"divergence": "tv", "loss": "uniform"}, "at least 0.8334."),
        ({"divergence": "tv", "loss": "uniform:loc=1e6"}, "at least 1000000.84."),
    ]:
        assert panel_of(opened(lam=3, c=0, **query))["readout"]["whyInfinite"].endswith(ending)


@pytest.mark.parametrize(
    ("divergence", "form", "term", "where"),
    [
        ("kl", "plain", r"E e^{S-1}", ""),
        ("hellinger", "plain", r"E [0.25/(\lambda(c - h)) - 1]", ""),
        ("power:p=0.75", "plain", r"E [0.1055/(\lambda(c - h))^{3} - 1]", ""),
        ("reverse_kl", "plain", r"E [-1 - \log(\lambda(c - h))]", ""),
        ("kl", "refined", r"\log E e^{S}", ""),
        ("chi2", "refined", r"(E (S_+/2)^{2} - m^{2}) + 2\,m", "m = E (S_+/2)"),
    ],
)
def test_the_headline_is_the_divergences_own_formula(divergence, form, term, where):
    texts = moment_latex(div_of(divergence), form)
    short = [x.replace(r"\text{E}_\pi\,", "E ").replace(r"\lambda(h - c)", "S") for x in texts]
    assert short == [term, where]


def test_no_headline_has_a_symbol_that_it_does_not_define(spec):
    for form in forms_of(div_of(spec)):
        term, where = (
            "".join(re.findall(r"<mi>(\w)</mi>", x)) for x in moment_markup(div_of(spec), form)
        )
        assert set(term) - set("Eehc") <= set(where[:1])
