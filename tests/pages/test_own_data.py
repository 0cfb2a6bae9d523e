"""Where a user's data may go, and what says that they have gone there."""

import base64
import gc
import gzip
import re
import weakref
from unittest.mock import patch

import pytest

from pages.exports import lesson
from pages.exports.step import Step
from pages.shell.boards import finish
from pages.shell.my_lesson import MY_LESSON, pack_lesson
from pages.shell.runtime.memory import free_memory
from pages.shell.view import DATA
from pages.tour import saving
from tests.pages.running import checked, labelled, messages_of, opened, uploaded, visited
from tests.pages.test_my_lesson import pressed, view_of

CLAIMS = "claimant,diagnosis,age,loss\n" + "".join(
    f"Zorblat{k},Quuxitis,{7100 + 3 * k},{k * k + 0.5}\n" for k in range(1, 30)
)
# The age must stand alone, since a few megabytes of base64 hold any four digits by chance.
OTHER_CELLS = re.compile(r"Zorblat|Quuxitis|(?<![\w.+/])7103(?![\w.+/])")


def unpacked(page):
    """What a saved file shows, without its scripts."""
    page = re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL)
    packed = re.findall("<template>(.*?)</template>", page)
    return page + "".join(gzip.decompress(base64.b64decode(x)).decode() for x in packed)


def exports_of(app):
    """The text of each export in the dialog."""
    made = {}

    def keep(label, content, extension, kind):
        made[extension] = content()

    with patch("pages.shell.runtime.menu._download", keep):
        pressed(app, "Export, code, or present")
    (code,) = (x.value for x in app.code if x.language == "python")
    return [unpacked(made["html"]), made["tex"], code]


def with_claims():
    app = uploaded(opened("data"), CLAIMS)
    return checked(labelled(app.selectbox, "Loss column").select("loss").run())


def test_no_export_holds_a_file_that_waits_for_its_column():
    app = uploaded(opened("data"), CLAIMS)
    assert OTHER_CELLS.search(str(messages_of(app)))  # the grid is on screen
    for text in exports_of(app):
        assert not OTHER_CELLS.search(text)
    pressed(app, "Add this view to my lesson")
    assert "file" not in view_of(app)[MY_LESSON].steps[0].tables


@pytest.mark.parametrize("page", ["data", "explore", "compare"])
def test_each_export_of_the_users_data_says_so_and_holds_no_other_column(page):
    app = with_claims()
    for text in exports_of(app if page == "data" else visited(app, page)):
        assert not OTHER_CELLS.search(text)
        assert "own data" in text
        assert "synthetic" not in text
    assert any("your own data" in x.value for x in app.warning)


def test_no_export_of_the_example_says_so():
    assert not any("own data" in text for text in exports_of(opened("data")))


def test_a_released_lesson_that_names_the_grid_opens_and_does_not_show_it():
    step = Step("a", "/data?loss=data", tables=("file",))
    one = lesson.read(str(lesson.Lesson("T", (step,))))
    assert one.steps[0].tables == ("risk",)
    made = finish(saving.write_lesson(one, view_of(with_claims())[DATA]))
    assert not OTHER_CELLS.search(unpacked(made))
    assert "own data" in unpacked(made)


def test_the_browsers_storage_gets_the_lesson_and_none_of_the_data():
    app = pressed(with_claims(), "Add this view to my lesson")
    stored = pack_lesson(view_of(app))
    assert "loss=data" in stored
    assert not re.search(f"{OTHER_CELLS.pattern}|losses.csv|841.5", stored)


def test_the_data_of_a_session_that_has_ended_are_freed():
    app = with_claims()
    sample = weakref.ref(view_of(app).loss)
    gc.disable()
    try:
        del app
        opened("duality")  # Streamlit keeps the last run's context on its thread
        with patch("pages.shell.runtime.memory.drop_expired_sessions"):
            free_memory()
        assert sample() is None
    finally:
        gc.enable()
