import math

import pytest

from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panels_of,
    state_of,
    visited,
)


def text_of(app):
    return " ".join(one.value for one in app.markdown)


def test_young_fenchel_by_hand():
    numbers = panel_of(opened("duality", divergence="kl", t=2, s=1))["terms"]["numbers"]
    assert numbers["slope"] == pytest.approx(1 + math.log(2))
    assert numbers["intercept"] == pytest.approx(-2)
    assert numbers["gap"] == pytest.approx(2 * math.log(2) + 1 - 2)


def check_page(spec):
    app = opened("duality", divergence=spec, clip=20)
    pair, theorem, *_ = panels = panels_of(app)
    assert not app.error
    assert not app.warning
    for content in panels:
        assert content["figures"]
        assert_drawable(content)
    assert 0 < pair["terms"]["numbers"]["gap"] < math.inf
    forms = {t["uid"]: t["y"] for t in theorem["figures"]["forms"]["data"]}
    assert forms["plain"].min() == pytest.approx(theorem["terms"]["numbers"]["transform"], 1e-4)

    closing = pair["controls"]["action"]["changes"] | theorem["controls"]["action"]["changes"]
    lam = state_of(theorem)["lam"]
    pair, theorem, *_ = panels_of(opened("duality", divergence=spec, clip=20, lam=lam, **closing))
    assert pair["terms"]["numbers"]["gap"] == 0
    assert theorem["terms"]["numbers"]["plain"] == pytest.approx(
        theorem["terms"]["numbers"]["transform"]
    )
    return app


def test_every_divergence(spec, div):
    assert ("**The refined form applies**" in text_of(check_page(spec))) == div.refinable


@pytest.mark.parametrize(
    "spec",
    ["custom:f=(sqrt(t)-1)^2", "custom:f=(t-1)^4", "custom:g=exp(t)", "reverse:custom:g=t^3"],
)
def test_ones_own_divergence(spec):
    check_page(spec)
    content = panel_of(opened(divergence=spec, clip=20))
    assert_drawable(content)
    assert content["readout"]["best"]["value"] < content["readout"]["value"] < math.inf


def test_a_typed_formula_is_then_usable_on_explore_and_compare():
    app = checked(labelled(opened("duality").button, "Type your own f").click().run())
    checked(labelled(app.sidebar.text_input, "f(t)").input("(t-1)^2").run())
    assert "appears to apply" in text_of(app)
    assert panel_of(visited(app, "explore"))["readout"]["best"]["value"] == pytest.approx(
        1.773861279
    )
    assert link_of(visited(app, "compare"))["compare"].endswith(";custom:f=(t-1)^2")


def test_a_refused_formula_stays_in_its_box():
    app = opened("duality", divergence="custom:f=t^2-1")
    checked(labelled(app.text_input, "f(t)").input("log(t)").run())
    assert "must be convex" in app.warning[0].value
    assert labelled(app.text_input, "f(t)").value == "log(t)"
    assert link_of(app)["divergence"] == "custom:f=t^2-1"


@pytest.mark.parametrize("formula", ["9^9^9", "__import__('os')", "t+" * 500 + "t", "1-t^2"])
def test_a_bad_formula_in_a_link_is_named_and_the_rest_applies(formula):
    app = opened(divergence=f"custom:f={formula}", budget=0.5)
    assert app.warning[0].value.startswith("Left out of the link: f ")
    assert state_of(panel_of(app))["budget"] == 0.5


@pytest.mark.parametrize("page", ["explore", "duality", "tails"])
def test_unknown_growth_asks_for_a_clip(page):
    app = opened(page, divergence="custom:g=t^t")
    assert "could not be established" in app.info[0].value
    checked(next(b for b in app.button if b.label.startswith("Clip")).click().run())
    assert not app.info


def test_the_reverse_is_one_click_away():
    app = opened("duality", divergence="power:p=3")
    checked(labelled(app.button, "Use the reverse").click().run())
    assert link_of(app)["divergence"] == "power:p=-2"


def test_the_cost_of_remark_7():
    app = opened("duality", loss="uniform", budget=3)  # extended: ½ + √(3/12) = 1; true: 8/9
    assert "then 1, which costs **0.1111**" in text_of(app)


def test_only_the_first_panel_is_unfolded_and_each_names_its_divergence():
    app = opened("duality", divergence="kl", loss="normal", budget=0.3)
    assert sum(len(fold.get("bidi_component")) for fold in app.main.expander) == 3
    captions = [panel["caption"] for panel in panels_of(app)]
    assert captions[0]["words"] == {"divergence": "KL"}
    assert [x["words"]["divergence"] for x in captions] == ["KL"] * 4
