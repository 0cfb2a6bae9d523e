"""The Data page and the calculator, with a file that is too large, incomplete or in doubt."""

import gzip
import re

import pytest
from streamlit import config

import fdiv_core as fd
from pages.pac_bayes.calculator import in_code
from pages.shell.summary import loss_in_code
from tests.core.doubtful_files import DOUBTS
from tests.pages.running import checked, labelled, link_of, opened, panel_with, rows_of, uploaded


@pytest.fixture
def one_megabyte():
    before = config.get_option("server.maxUploadSize")
    config.set_option("server.maxUploadSize", 1)
    yield
    config.set_option("server.maxUploadSize", before)


def calculator(**link):
    return opened("pac-bayes", **{"own_input": "file"} | link)


def test_the_servers_limit_holds_for_unpacking_and_pasting(one_megabyte):
    text = "1\n" * 600_000
    for app in (calculator(), opened("data")):
        assert app.file_uploader[0].proto.max_upload_size_mb == 1
        app.file_uploader[0].set_value(("a.gz", gzip.compress(text.encode()), "application/gzip"))
        assert "unpacked file is larger than the limit of 1 MB" in checked(app.run()).error[0].value
    labelled(app.text_area, "Losses").input(text)
    checked(labelled(app.button, "Read them").click().run())
    assert "the file is larger than the limit of 1 MB" in app.error[0].value


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("0.01\n0.02\n0.03\n0.04\n0.05\n0.06\n0.21", "1"),
        ("model,risk\nridge,0.21\nlasso,0.25\ntree,0.18\nleast squares,0.18", "3"),
    ],
)
def test_a_list_of_predictors_has_no_summary_rows(text, best):
    count = text.count(".")
    for app in (calculator(own_input="list", own_risks=text), uploaded(calculator(), text)):
        rows = rows_of(panel_with(app, "own")["tables"]["own"])
        assert float(rows[best]["Prior"]) == pytest.approx(1 / count, 1e-3)


def test_a_list_that_lacks_a_risk_gives_no_certificate():
    text = "model,risk\na,\nb,0.1\nc,NA"
    for app in (calculator(own_input="list", own_risks=text), uploaded(calculator(), text)):
        assert "rows 2 and 4" in app.error[0].value
        assert not app.success


def answer_buttons(app):
    """The buttons of the question on the page, which must be in the app's words."""
    buttons = [button for button in app.button if "-answer-" in (button.key or "")]
    assert app.warning[0].value.endswith("?")
    assert not re.search(
        r"Pass |\w=|--", " ".join([app.warning[0].value, *(x.label for x in buttons)])
    )
    return buttons


def run_code(lines, app, content, folder):
    (folder / "losses.csv").write_text(content, encoding="utf-8")
    exec("\n".join(lines(app.session_state["session"].view)), names := {"fd": fd})
    return names


def choose_column(app, name):
    if name and app.warning and "numeric columns" in app.warning[0].value:
        checked(labelled(app.button, f"Use column `'{name}'`").click().run())


QUICK = ["a stale total", "one mark", "stray quotation marks"]


@pytest.mark.filterwarnings("ignore::fdiv_core.reading.ReadingWarning")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in QUICK else pytest.mark.thorough)
        for name, (_, given, _) in DOUBTS.items()
        if given.keys() <= {"column"} and given.get("column") not in (2, 3)
    ],
)
def test_each_button_of_the_data_page_settles_its_question(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content, given, outcomes = DOUBTS[name]
    app = opened("data")
    for rank, values in enumerate(outcomes):
        uploaded(app, content)
        choose_column(app, given.get("column") if "two header" not in name else None)
        assert len(answer_buttons(app)) == len(outcomes)
        choose_column(checked(answer_buttons(app)[rank].click().run()), given.get("column"))
        assert app.session_state["session"].view.loss.values.tolist() == values
        assert run_code(loss_in_code, app, content, tmp_path)["loss"].values.tolist() == values


def test_the_grid_shows_where_a_doubtful_footer_starts():
    app = uploaded(opened("data"), DOUBTS["a stale total"][0] + "Reserve,5\nLimit,7\n")
    assert "Total" in str(panel_with(app, "file")["tables"]["file"]["rows"])


def test_keeping_a_value_in_one_column_does_not_answer_for_another():
    app = uploaded(opened("data"), "a,b\n5,6\n-999,-9999\n")
    for label in ("Use column `'a'`", "Keep as data"):
        checked(labelled(app.button, label).click().run())
    checked(labelled(app.selectbox, "Loss column").select("b").run())
    assert answer_buttons(app)[0].label == "Treat -9999 as missing"


def test_the_calculator_asks_and_its_code_and_link_keep_the_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = 'n,risk,memo\n5,0.3,"a\n7,99,b\n9,0.1,c"\n'
    typed = calculator(own_input="list", own_risks=content)
    for app in (uploaded(calculator(), content), typed):
        for label in ("Each line is a row", "Use column `'risk'`", "Keep as data"):
            checked(labelled(answer_buttons(app), label).click().run())
        names = run_code(in_code, app, content, tmp_path)
        assert names["listed"].values.tolist() == [0.3, 99, 0.1]
        assert f"**{names['own'].value:.4g}**" in app.success[0].value
    assert opened("pac-bayes", **link_of(typed)).success[0].value == typed.success[0].value
