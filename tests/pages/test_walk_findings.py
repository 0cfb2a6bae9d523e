"""Faults that the random walk has found, and that show without a browser."""

import pytest

from tests.pages.running import (
    labelled,
    link_of,
    messages_of,
    opened,
    panel_of,
    received,
    sent,
    state_of,
    uploaded,
    visited,
)


@pytest.mark.parametrize(("page", "query"), [("compare", {}), ("tour", {"step": 2})])
def test_a_point_far_from_the_optimum_stays_where_it_was_put(page, query):
    app = opened(lam=20, c=-40)
    visited(app, page, **query)
    link = link_of(visited(app, "explore"))
    assert (link["lam"], link["c"]) == ("20", "-40")


def test_the_link_still_tells_of_the_users_data_after_a_trip():
    app = uploaded(opened("data"), "1\n2\n5\n9")
    visited(app, "duality")
    assert link_of(visited(app, "data"))["loss"] == "data"


@pytest.mark.parametrize("moved", [{"step": 6, "dial": 0.004}, {"step": 12, "lam": 2, "c": 1}])
def test_adding_a_step_to_my_lesson_leaves_its_sliders_alone(moved):
    app = opened("tour", lesson="gallery", **moved)
    before = state_of(panel_of(app))
    labelled(app.button, "Add this view to my lesson").click().run()
    assert state_of(panel_of(app)) == before


def test_a_view_that_is_added_goes_to_the_browsers_storage():
    app = opened()
    labelled(app.button, "Add this view to my lesson").click().run()
    assert any("[[step]]" in (x.get("lesson") or "") for x in messages_of(app))


def test_a_notice_stays_until_the_slider_below_it_is_let_go():
    app = opened(nonsense=1)
    drag = {"id": 1, "sender": "bound", "changes": {"budget": "0.2"}, "dragging": True}
    assert "nonsense" in received(app, drag).warning[0].value
    assert not sent(app, budget=0.3).warning


def test_a_message_of_the_editor_stays_while_a_slider_moves():
    app = opened()
    labelled(app.button, "Add this view to my lesson").click().run()
    uploaded(visited(app, "tour", lesson="mine"), "1,2", "losses.csv")
    why = app.error[0].value
    assert [x.value for x in sent(app, "mine-1-picture", budget=0.3).error] == [why]


def test_a_divergence_that_has_joined_a_comparison_stays_when_another_is_opened():
    app = visited(opened(divergence="js"), "compare")
    before = link_of(app)["compare"]
    visited(app, "explore", divergence="kl")
    assert (
        link_of(visited(app, "compare"))["compare"] == before == "chi2;kl;hellinger;reverse_kl;js"
    )
