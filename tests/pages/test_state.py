"""Nothing that a user has entered is lost, and each refusal says why."""

import pytest

from tests.pages.running import (
    checked,
    labelled,
    link_of,
    messages_of,
    opened,
    panel_of,
    panel_with,
    panels_of,
    received,
    rows_of,
    sent,
    state_of,
    visited,
)


def click(app, start):
    return checked(next(x for x in app.button if x.label.startswith(start)).click().run())


def test_a_message_is_applied_once_and_in_order():
    app = opened()
    first, second = ({"id": k, "sender": "bound", "changes": {"budget": str(k)}} for k in (1, 2))
    assert link_of(received(app, first, second))["budget"] == "2"
    visited(app, "explore", budget=5)
    assert state_of(panel_of(received(app, first, second)))["budget"] == 5


def test_a_new_session_resumes_every_page_from_the_browsers_snapshot():
    app = sent(opened("duality", divergence="custom:f=(t-1)^4"), "pair", t=3)
    visited(app, "explore")
    checked(labelled(app.selectbox, "Divergence").select("exp").run())
    (snapshot,) = (one["snapshot"] for one in messages_of(app) if "snapshot" in one)
    fresh = received(opened(**link_of(app)), {"id": 1, "sender": "page", "resume": snapshot})
    assert link_of(fresh) == link_of(app)
    assert not fresh.warning
    assert link_of(visited(fresh, "duality"))["t"] == "3"
    assert labelled(click(fresh, "Type your own f").text_input, "f(t)").value == "(t-1)^4"


def test_a_panels_refusal_goes_to_that_panel_alone():
    app = sent(opened("compare", compare="kl"), "ladder", lam="-1")
    problems = {one["sender"]: one["problems"] for one in messages_of(app) if "sender" in one}
    assert not app.warning
    assert problems["ranking"] == {}
    assert "lam must be a finite number > 0" in problems["ladder"]["lam"]


def test_a_refused_formula_keeps_its_message_for_as_long_as_it_stays():
    app = opened("compare", divergence="custom:f=(t-1)^2")
    checked(labelled(app.text_input, "f(t)").input("t^2").run())
    sent(app, "ranking", budget=0.5)
    assert labelled(app.text_input, "f(t)").value == "t^2"
    assert "f(1) must be 0" in app.main.warning[0].value
    assert not checked(labelled(app.text_input, "f(t)").input("t^2-1").run()).warning


@pytest.mark.parametrize(
    ("page", "name", "text", "value"),
    [("data", "confidence", "95%", "0.95"), ("pac-bayes", "n", "1,000", "1000")],
)
def test_text_that_can_mean_only_one_thing_is_taken(page, name, text, value):
    assert link_of(sent(opened(page, confidence=0.5, n=20), **{name: text}))[name] == value


def test_a_typed_formula_outlasts_another_divergence():
    app = opened(divergence="custom:f=(t-1)^4")
    for name in ("kl", "f"):
        checked(labelled(app.selectbox, "Divergence").select(name).run())
    assert link_of(app)["divergence"] == "custom:f=(t-1)^4"
    checked(labelled(visited(app, "duality").selectbox, "Divergence").select("kl").run())
    assert link_of(click(app, "Type your own f"))["divergence"] == "custom:f=(t-1)^4"


@pytest.mark.parametrize(("first", "restored"), [(2.5, "2.5"), (1000, "2")])
def test_starting_again_undoes_only_what_went_too_far(first, restored):
    app = sent(opened("duality", divergence="exp", loss="normal", budget=0.3, t=first), t=1000)
    assert "too extreme" in app.error[0].value
    assert state_of(panel_of(app))["t"] == 1000  # its box is still there
    link = link_of(click(app, "Start again"))
    assert not app.error
    assert [link[x] for x in ("divergence", "loss", "budget", "t")] == [
        "exp",
        "normal",
        "0.3",
        restored,
    ]


def test_a_pages_own_defaults_stay_on_that_page():
    app = opened()
    before = link_of(sent(app, lam=0.5))
    assert link_of(visited(app, "compare")).get("clip", "20") == "20"
    assert state_of(panel_of(visited(app, "geometry")))["budget"] == 0.25
    assert link_of(visited(app, "explore")) == before


@pytest.mark.parametrize("loss", ["example", "normal:scale=50"])
def test_no_default_clips_a_loss_that_the_user_chose(loss):
    for app in (opened(loss=loss), sent(opened(), loss=loss)):
        assert link_of(visited(app, "compare"))["clip"] == "none"


def test_a_loss_that_is_chosen_under_compares_clip_keeps_it():
    app = sent(opened("compare"), "ranking", loss="pareto:alpha=2")
    assert link_of(visited(app, "explore"))["clip"] == "20"


def test_a_presentation_with_no_button_for_the_experiments_runs_them_again():
    app = sent(opened("pac-bayes", n=20, experiments=1, present=1, controls="n"), n=30)
    assert link_of(app)["experiments"] == "1"
    assert rows_of(panel_with(app, "failures")["tables"]["failures"])


def test_exports_are_built_only_when_asked_for(monkeypatch):
    monkeypatch.setattr("pages.explore.page.export_case", None)
    app = opened()
    assert panels_of(app)
    assert labelled(app.button, "Export, code, or present").click().run().exception
