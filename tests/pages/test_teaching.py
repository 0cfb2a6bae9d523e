"""The Tour, the gallery, presenting and exercises."""

import math
import re
from urllib.parse import parse_qsl

import pytest
from pages.tour.steps import STEPS

from pages.tour.page import presets
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panels_of,
    rows_of,
    state_of,
    to_number,
    visited,
)


def bold_numbers(app):
    return [to_number(x) for x in re.findall(r"\*\*([\d.+∞e−]+)\*\*", app.main.markdown[0].value)]


def followed(app, label):
    (link,) = (one.proto for one in app.get("page_link") if one.proto.label.startswith(label))
    return opened(link.page, **dict(parse_qsl(link.query_string)))


def test_next_walks_through_every_step():
    app = opened("tour")
    for rank, step in enumerate(STEPS, 1):
        assert app.main.subheader[0].value == step.title
        assert len(panel_of(app)["figures"]) == 1
        assert_drawable(panel_of(app))
        assert bold_numbers(app)
        if rank < len(STEPS):
            checked(labelled(app.button, "Next").click().run())
    assert link_of(app)["step"] == "8"


def test_the_numbers_in_the_text_follow_the_slider():
    assert bold_numbers(opened("tour", step=2, dial=0.12)) == [1.5, 1.8]
    assert bold_numbers(opened("tour", step=6, dial=1.5)) == [math.inf]
    assert bold_numbers(opened("tour", step=1, dial=30))[1] > 3  # its task can be done


@pytest.mark.parametrize(("step", "which"), [(2, 1), (3, 0), (5, 1), (6, 0), (7, 0)])
def test_a_step_links_to_the_same_state(step, which):
    app = opened("tour", step=step, dial=3.5)
    full = followed(app, "Open this in")
    assert not full.warning
    assert panel_of(full)["readout"]["value"] == pytest.approx(bold_numbers(app)[which], rel=1e-3)


def test_the_first_and_last_steps_link_to_their_pages():
    first, last = opened("tour"), opened("tour", step=8)
    ranking = rows_of(panel_of(followed(first, "Open this in"))["tables"]["ranking"])
    assert to_number(ranking["True mean under ν"]["Bound"]) == pytest.approx(
        bold_numbers(first)[1], 1e-3
    )
    rows = rows_of(panels_of(followed(last, "Open this in"))[1]["tables"]["certificates"])
    assert to_number(rows["Pearson χ²"]["Value"]) == pytest.approx(bold_numbers(last)[1], 1e-3)


def test_explore_points_newcomers_to_the_tour():
    app = opened()
    assert "tour" in app.get("page_link")[0].proto.label
    assert not visited(visited(app, "tour"), "explore").get("page_link")


@pytest.mark.parametrize("preset", presets(), ids=lambda preset: preset["title"])
def test_every_preset_opens(preset):
    app = opened(preset["page"], **preset["query"])
    assert not app.warning
    assert not app.error
    assert any(content["figures"] for content in panels_of(app))


def test_the_presets_show_what_they_claim():
    readouts = [panel_of(opened(**preset["query"]))["readout"] for preset in presets()[:5]]
    assert readouts[0]["value"] == math.inf
    assert [one["status"] for one in readouts[1:4]] == ["attained", "boundary", "saturated"]
    plain = panel_of(opened(**presets()[4]["query"] | {"form": "plain"}))["readout"]["value"]
    assert plain > 2 * readouts[4]["value"]
    assert readouts[1]["value"] > 5 * 2
    (preset,) = (one for one in presets() if one["page"] == "pac-bayes")
    rows = rows_of(panels_of(opened("pac-bayes", **preset["query"]))[3]["tables"]["failures"])
    assert (
        int(rows["KL, wrongly applied"]["Failures"])
        > 100
        > 2 * int(rows["Power p = 3"]["Failures"])
    )


def test_the_tour_gives_back_the_point_that_it_borrows():
    app = visited(opened(divergence="kl", loss="normal", lam=2, c=1), "tour")
    for _ in range(2):
        checked(labelled(app.button, "Next").click().run())
    assert state_of(panel_of(visited(app, "explore"))) == {"lam": 2, "c": 1, "budget": 0.1}


def test_a_presentation_has_only_the_chosen_controls():
    app = opened(present=1, controls="budget,loss")
    controls = panel_of(app)["controls"]
    assert [one["name"] for one in controls["sliders"] if not one["hidden"]] == ["budget"]
    assert not controls["seek"]
    assert [box.label for box in app.selectbox] == ["Loss"]
    assert not [*app.toggle, *app.button]
    link = link_of(checked(labelled(app.text_input, "α, typed").input("4").run()))
    assert (link["present"], link["controls"]) == ("1", "budget;loss")


@pytest.mark.parametrize("page", ["explore", "compare", "tails", "duality", "pac-bayes", "tour"])
def test_a_presentation_can_leave_out_every_control(page):
    app = opened(page, present=1, controls="")
    assert not [
        *app.selectbox,
        *app.toggle,
        *app.button,
        *app.text_input,
        *app.radio,
        *app.button_group,
    ]
    for content in panels_of(app):
        assert all(one["hidden"] for one in content.get("controls", {}).get("sliders", []))


def test_an_exercise_shows_nothing_of_the_optimum():
    app = opened(exercise=1, follow=1)
    content = panel_of(app)
    uids = " ".join(t["uid"] for figure in content["figures"].values() for t in figure["data"])
    assert not re.search("best|band|valley|row|refined|grid", uids)
    assert content["readout"]["value"] > 1.02 * content["readout"]["best"]["value"]
    assert not any("1.77" in text.value for text in app.markdown)
