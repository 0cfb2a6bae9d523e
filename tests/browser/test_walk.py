"""Short walks, and faults that are planted for the walk to find."""

import pytest

from benchmarks import harness
from tests.browser import walk_tab
from tests.browser.walk_checks import PARTS
from tests.browser.walk_run import walking
from tests.browser.walk_steps import PLACES, SAVED_VIEW

# What a planted button does, and what the walk must then say.
PLANTED = {
    "document.querySelector('.main-svg').style.height = '900px'": "overflows its box",
    "document.querySelector('output').textContent = '1.6'": "1.6 is below the true mean 1.774",
    "noSuchFunction()": "a script has failed",
}
PLANT = """(action, away) => {
  const dialog = document.querySelector("dialog") ?? document.createElement("dialog");
  dialog.innerHTML = `<a href="${away}">Out of the file</a> <button>Planted</button>`;
  dialog.lastChild.onclick = action;
  document.body.append(dialog);
  dialog.showModal();
}"""


@pytest.fixture(scope="module")
def own_server(browser):
    """A walk may restart it."""
    with harness.serving(harness.streamlit_command()) as started:
        yield started


@pytest.fixture(scope="module")
def walk(browser, own_server, tmp_path_factory):
    with walking(browser, own_server, 1, tmp_path_factory.mktemp("walk")) as started:
        yield started


def test_a_short_walk_finds_no_fault(walk):
    walk.visit("Duality", 3)
    assert not walk.faults, "\n".join(map(str, walk.faults))
    assert walk.steps == 3
    assert {("Explore", "value"), ("Duality", "gap")} <= walk.app.checked


def test_a_setting_that_a_trip_changes_is_found(walk, monkeypatch):
    monkeypatch.setattr(walk_tab, "GRACE", 0)
    walk.go_to("Explore")
    walk.app.page.get_by_test_id("input-budget").fill("0.123")
    walk.app.page.keyboard.press("Enter")  # behind the walk's back, as if the trip had done it
    with pytest.raises(AssertionError, match=r"after a trip, \w+ is"):
        walk.leave_and_return()


@pytest.fixture(scope="module")
def saved_view(walk):
    walk.app.open(walk.server.url)
    walk.save_view()
    return walk.tab.page.url


@pytest.mark.parametrize(("action", "complaint"), PLANTED.items())
def test_a_new_control_is_used_and_its_fault_is_found(
    walk, saved_view, action, complaint, monkeypatch
):
    monkeypatch.setattr(walk_tab, "GRACE", 0)
    walk.tab.open(saved_view)
    walk.tab.page.evaluate(f"({PLANT})(() => {{ {action} }}, '{walk.server.url}')")
    assert [x.id for x in walk.tab.expect().controls if x.usable] == ["button Planted"]
    assert walk.place == SAVED_VIEW
    with pytest.raises(AssertionError, match=complaint):
        walk.step()


@pytest.mark.thorough
@pytest.mark.parametrize("on_phone", [False, True])
def test_a_walk_through_every_place_finds_no_fault(browser, own_server, tmp_path, on_phone):
    with walking(browser, own_server, 1, tmp_path, on_phone) as walk:
        for place in PLACES:
            walk.visit(place, 4)
    assert not walk.faults, "\n".join(map(str, walk.faults))
    assert {place for place, _ in walk.coverage.uses} >= {*PLACES}
    assert {page for page, _ in walk.app.checked} == PARTS.keys()
