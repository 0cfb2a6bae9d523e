"""The Data page and the calculator, with a file that is too large, incomplete or in doubt."""

import gzip

import pytest
from streamlit import config

from tests.pages.running import checked, labelled, opened, panel_with, rows_of, uploaded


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
