"""Writing a lesson in the app, and making its file."""

import math

import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from pages.exports import lesson
from pages.exports.step import Step
from pages.shell.boards import finish
from pages.shell.my_lesson import BUILD, MY_LESSON, SAVED, hash_lesson, is_unsaved
from pages.tour import saving, staging
from tests.pages.running import (
    checked,
    labelled,
    messages_of,
    opened,
    panel_of,
    received,
    sent,
    state_of,
    uploaded,
    visited,
)
from tests.pages.test_lesson_format import SAMPLE, START

CHI2 = fd.divergence("chi2")


def pressed(app, *labels):
    for label in labels:
        checked(labelled(app.button, label).click().run())
    return app


def view_of(app):
    return app.session_state["session"].view


def titles(app):
    return [step.title for step in view_of(app)[MY_LESSON].steps]


def with_views(*pages, **query):
    app = opened(pages[0], **query)
    for page in pages:
        pressed(app if page == pages[0] else visited(app, page), "Add this view to my lesson")
    return visited(app, "tour", lesson="mine")


def test_a_view_of_every_page_becomes_a_step_that_shows_it():
    app = with_views(*staging.PAGES, budget=0.3)
    assert titles(app) == [f"A view of {page.title}" for page in staging.PAGES.values()]
    one = lesson.read(str(view_of(app)[MY_LESSON]))
    finish(staging.check_lesson(one, None))
    assert all(step.charts and step.controls for step in one.steps)
    assert state_of(panel_of(app))["budget"] == 0.3


def test_steps_are_edited_moved_deleted_and_brought_back():
    app = with_views("explore", "geometry")
    checked(labelled(app.text_input, "Title of the step").input("First").run())
    checked(labelled(app.text_area, "Text").input("$x^2$").run())
    assert titles(pressed(app, "Move later")) == ["A view of Geometry", "First"]
    assert titles(pressed(app, "Delete")) == ["A view of Geometry"]
    assert view_of(pressed(app, "Undo"))[MY_LESSON].steps[1].text == "$x^2$"
    pressed(sent(app, "mine-2-picture", budget=0.7), "Start the step from these values")
    assert view_of(app)[MY_LESSON].steps[1].query["budget"] == "0.7"


def test_unsaved_steps_are_not_replaced_without_a_warning():
    app = with_views("geometry")
    assert is_unsaved(view_of(app))
    uploaded(app, START, "bad.toml")
    assert "step 2" in app.error[0].value
    uploaded(app, START + 'view = "/"', "good.toml")
    assert "not downloaded" in app.warning[0].value
    assert titles(app) == ["A view of Geometry"]
    assert titles(pressed(app, "Add its steps to mine")) == ["A view of Geometry", "One", "Two"]
    view = view_of(app)
    assert not is_unsaved(view.update({SAVED: hash_lesson(view[MY_LESSON])}))
    assert titles(pressed(app, "Discard the lesson", "Cancel"))
    assert not titles(pressed(app, "Discard the lesson", "Discard my changes"))


def test_the_lesson_outlives_a_restart_of_the_server():
    snapshot = with_views("geometry").session_state["session"].snapshot()
    app = received(opened("geometry"), {"id": 1, "sender": "page", "resume": snapshot})
    assert titles(app) == ["A view of Geometry"]
    assert is_unsaved(view_of(app))


def stored_by(app):
    """What the page last gave the browser to store, or None if it gave nothing."""
    return next((x["lesson"] for x in messages_of(app) if "snapshot" in x and "lesson" in x), None)


def restored(stored, **query):
    app = opened("tour", lesson="mine", **query)
    return received(app, {"id": 1, "sender": "storage", "lesson": stored})


def test_all_that_was_typed_comes_back_from_the_browsers_storage():
    app = pressed(with_views("explore", "geometry"), "Next")
    checked(labelled(app.text_area, "Text").input("So $\\Var h$ is\x0csmall").run())
    pressed(app, "Back", "Next")
    later = restored(stored_by(app), step=2)
    assert not later.warning
    assert labelled(later.text_area, "Text").value == r"So $\Var h$ is small"
    assert is_unsaved(view_of(later))
    assert stored_by(later) is None  # a tab that has changed nothing writes over nothing
    assert stored_by(pressed(later, "Discard the lesson", "Discard my changes")) == ""


def test_a_stored_lesson_that_cannot_be_opened_is_kept_and_offered():
    app = restored('\nformat = 3\ntitle = "T"')
    assert "needs a newer" in app.warning[0].value
    assert stored_by(app) is None


def test_a_file_says_when_it_holds_the_users_data():
    app = uploaded(opened("data"), "loss\n1\n2\n3\n10\n")
    visited(pressed(visited(app, "explore"), "Add this view to my lesson"), "tour", lesson="mine")
    assert "your own data" in app.sidebar.warning[0].value
    assert b"own data" in view_of(pressed(app, "Save as one offline file"))[BUILD].outcome
    assert not with_views("explore", loss="example").sidebar.warning


def recorded(view, controls, **more):
    step = Step("a", view, ("measures",), readout=True, controls=controls, **more)
    made = finish(saving.record_step(step, staging.open_step(step, None), most_stops=6))
    panels = [frame.panels[0] for frame in made.frames]
    return made, panels, [{x.name: x.value for x in one.controls.sliders} for one in panels]


@pytest.mark.parametrize("more", [(), ("loss.loc", "loss.scale")], ids=["grid", "one at a time"])
def test_each_frame_is_the_cores_answer(more):
    names = ("budget", "loss.alpha", *more)
    made, panels, states = recorded("/?follow=1", names, ranges={"loss.alpha": (1.5, 4)})
    assert (states[0]["budget"], states[0]["loss.alpha"]) == (0.1, 3)
    for name in names:
        assert sorted({state[name] for state in states}) == made.stops[name]
        assert len(made.stops[name]) >= 5
    for frame, state in zip(panels, states, strict=True):
        loss = fd.loss("pareto", **{x[5:]: state[x] for x in names[1:]})
        assert frame.readout.value == pytest.approx(fd.optimize(CHI2, loss, state["budget"]).value)
    assert any(frame.readout.value == math.inf for frame in panels)


def test_the_command_writes_a_file_and_shows_its_progress(tmp_path, capsys):
    (source := tmp_path / "a.toml").write_text(START + 'view = "/"')
    out = tmp_path / "a.html"
    assert main(["lesson", str(source), "--out", str(out)]) == 0
    assert out.read_text(encoding="utf-8").count("<article") == 2
    assert "own data" not in out.read_text(encoding="utf-8")
    assert "step 2 of 2" in capsys.readouterr().err


def test_the_command_refuses_before_it_writes(tmp_path, capsys):
    (bad := tmp_path / "bad.toml").write_text(START + 'view = "/"\ncharts = ["x"]')
    out = tmp_path / "a.html"
    for name, target, cause in [
        (bad, out, "step 2 ('Two'): charts lists 'x'"),
        (tmp_path / "none.toml", out, "cannot read"),
        (bad, bad, "write over a lesson"),
        (SAMPLE, tmp_path / "no" / "a.html", "folder that exists"),
    ]:
        assert main(["lesson", str(name), "--out", str(target)]) == 2
        assert cause in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [bad]
