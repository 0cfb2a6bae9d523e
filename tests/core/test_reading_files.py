"""`read_losses`, workbooks, arrays and the limits."""

import datetime
import decimal
import gzip
import io
import pickle
import re
import subprocess
import sys
import warnings
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

import fdiv_core as fd
from fdiv_core.reading import Ambiguous, ReadingWarning, limits, open_table, read_file
from tests.cases import ROOT

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "losses.dat"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def edited(data, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w", 8) as target:
        assert old in source.read(SHEET)
        for name in source.namelist():
            part = source.read(name)
            target.writestr(name, part.replace(old, new, 1) if name == SHEET else part)
    return stream.getvalue()


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return stream.getvalue()


def parquet(**columns):
    stream = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), stream)
    return stream.getvalue()


def ods(*rows):
    """Each row is the XML of its cells, and how often it repeats."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'
        for cells, times in rows
    )
    table = f'<table:table table:name="Data">{body}</table:table>'
    return zipped({"mimetype": "", "content.xml": f"<office:body {spaces}>{table}</office:body>"})


def ods_cell(text="", attributes="", times=1):
    content = text and f"<text:p>{text}</text:p>"
    repeats = f'table:number-columns-repeated="{times}"'
    return f"<table:table-cell {repeats} {attributes}>{content}</table:table-cell>"


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def test_a_clean_file_gives_no_warning(saved):
    with warnings.catch_warnings(action="error"):
        loss = fd.read_losses(saved("<b>gain,w\n1,3\n5,1\n9,0\n"), weights="W", negate=True)
    assert (loss.mean, loss.h_max) == (-2, -1)
    assert "gain" not in loss.label


def test_a_warning_points_at_the_caller(saved):
    with pytest.warns(ReadingWarning, match="row 3") as caught:
        assert fd.read_losses(saved("loss\n1\nNA\n5\n")).mean == 3
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("Loss", 5),
        ("loss", 6),
        (" DE\u0301GA\u0302T ", 7),
        (2, 6),
        (np.int64(3), 7),
        ("2", 6),
        ("1", 8),
    ],
)
def test_naming_a_column(saved, column, value):
    path = saved("Loss,loss,dégât,1\n5,6,7,8\n")
    assert fd.read_losses(path, column, header=True).mean == value


def test_a_second_column_settles_a_comma_only_between_numbers(saved):
    assert read_file(saved("4,5\n2,25\n"), 2).values.tolist() == [5, 25]
    with pytest.raises(Ambiguous, match="decimal="):
        read_file(saved("a 4,5\nb 2,25\n"), 2)


def test_a_header_of_numbers(saved):
    path = saved("2023,2024\n2,6\n4,8\n")
    assert read_file(path, "2024").values.tolist() == [6, 8]
    assert read_file(path, 2, header=True).values.tolist() == [6, 8]
    assert read_file(path, 2, header=False).values.tolist() == [2024, 6, 8]
    assert read_file(saved("2,7\n3,8\n"), "2").values.tolist() == [7, 8]
    assert read_file(saved("2;7\n3;8\n"), "2").values.tolist() == [7, 8]
    assert read_file(saved("id,2023\n1,6\n2,8\n"), "2023").values.tolist() == [6, 8]
    assert read_file(saved("name,2023\na,6\nb,8\n"), "2023").values.tolist() == [6, 8]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"column": "los"}, "'loss'"),
        ({"column": 0}, "from 1 to 4"),
        ({"column": True}, "name or a position"),
        ({"column": "loss", "weights": 1}, "both"),
        ({"column": "loss", "weights": "minus"}, "row 3: the weight -1"),
        ({"column": "loss", "weights": "zero"}, "all zero, in rows 2 and 3"),
        ({"column": "loss", "weights": "word"}, "row 3"),
        ({"column": "loss", "negate": "no"}, "negate"),
        ({"column": 1, "rows": (3, 2)}, "in order"),
        ({"column": 1, "rows": "2-3"}, "a first and a last row"),
        ({"column": 1, "rows": (True, 3)}, "a first and a last row"),
        ({"column": 1, "rows": (7, 9)}, "the last row is 3"),
        ({"column": 1, "missing": [None]}, "numbers or texts"),
        ({"column": 1, "missing": 10**400}, "numbers or texts"),
        ({"column": 1, "missing": [5, "6"]}, "has no numbers"),
        ({"decimal": ";"}, "decimal"),
        ({"header": 0}, "header"),
        ({"multiline": "no"}, "multiline"),
        ({"max_bytes": 0}, "max_bytes"),
        ({"max_bytes": 10}, "the file is larger than the limit"),
        ({"sheet": 1}, "not a workbook"),
    ],
)
def test_a_bad_argument(saved, arguments, message):
    with pytest.raises(fd.InputError, match=message):
        fd.read_losses(saved("loss,minus,zero,word\n5,1,0,1\n6,-1,0,2x\n"), **arguments)


def test_weights_stay_with_their_rows():
    table = open_table(b"id,loss,w\n1,5,2\n2,,1\n3,6,\n4,7,0\n5,8,6\n")
    for _ in range(2):  # negating must not change the table
        reading = table.select(weights="w", negate=True)
        assert reading.values.tolist() == [-5, -7, -8]
    assert (reading.weights.tolist(), reading.rows.tolist()) == ([2, 0, 6], [2, 5, 6])
    assert reading.loss.mean == pytest.approx(-7.25)
    assert "column 'w', in row 4" in reading.notes[-1].text
    assert [(c.name, c.place + 1, c.is_index) for c in table.main.columns][:2] == [
        ("id", 1, True),
        ("loss", 2, False),
    ]
    assert table.select("id").values.tolist() == [1, 2, 3, 4, 5]


def test_a_path_that_is_no_file(tmp_path):
    for path, message in [(tmp_path / "no", "cannot read"), (tmp_path, "directory"), (3, "path")]:
        with pytest.raises(fd.InputError, match=message):
            fd.read_losses(path)


def test_a_workbook():
    day = datetime.date(2020, 1, 5)
    cells = [1.234, "2,5 €", None, 1e-7, "=1+2"]
    rows = [
        ["Claims", 2020],
        [],
        [None, "day", "paid", "loss"],
        *([None, day, True, x] for x in cells),
    ]
    data = workbook(About=[["Read me"]], Data=rows)
    with pytest.raises(fd.InputError, match=r"row 8.*no saved value"):
        open_table(data).select()
    table = open_table(edited(workbook(Data=rows), b"</f><v />", b"</f><v>3</v>"))
    assert table.select().values.tolist() == [1.234, 2.5, 1e-7, 3]
    assert table.select().rows.tolist() == [4, 5, 7, 8]
    assert [(c.place + 1, c.numeric) for c in table.main.columns] == [
        (2, False),
        (3, False),
        (4, True),
    ]


@pytest.mark.parametrize("cell", ["#DIV/0!", "#REF!", datetime.date(2020, 1, 5)])
def test_a_bad_cell_in_a_workbook(cell):
    with pytest.raises(fd.InputError, match="row 3"):
        open_table(workbook(Data=[["loss"], [1], [cell], [2]])).select()


def formatted(*cells):
    """A workbook with one column. Each cell is a number and its format."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["loss"])
    for row, (value, style) in enumerate(cells, 2):
        book.active.cell(row, 1, value).number_format = style
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "style", ['"£"#,##0.00', "#,##0\\ [$€-407]", "[$CHF]\\ 0", "0\\ [$лв.-402]", '0 "kr"', "0%"]
)
def test_two_units_in_a_workbooks_formats_are_refused(style):
    with pytest.raises(fd.InputError, match=r"mixes .* in row 2 and .* in row 3"):
        open_table(formatted((5, '_("$"* #,##0_);[Red]_("$"* (#,##0)'), (7, style))).select()


@pytest.mark.parametrize(
    "cells",
    [
        [(1.234, "[$€-407] 0"), (-1e-7, '0 "EUR"'), (5, "0.00\\ _€"), (7, "[$-409]0.0")],
        [(0.07, "0.0%"), (1 / 3, "0%"), (1e-9, "0%"), (12, "0%"), (0.04, "General")],
        [(5, '0"%"'), (7, "General")],
    ],
)
def test_a_format_changes_no_value(cells):
    assert open_table(formatted(*cells)).select().values.tolist() == [x for x, _ in cells]


def test_an_ods_workbook_in_two_currencies_or_with_a_filter():
    euros, pounds = (
        ods_cell("5", f'office:value="5" office:currency="{x}"') for x in ("EUR", "GBP")
    )
    with pytest.raises(fd.InputError, match="currencies"):
        open_table(ods((euros, 2), (pounds, 1))).select()
    (note,) = open_table(ods((euros, 1), (euros, '2" table:visibility="filter'))).select().notes
    assert "rows 2 and 3, hidden" in note.text


def test_rows_that_a_filter_hides_are_read_and_reported():
    reading = open_table(edited(SMALL, b'<row r="3"', b'<row r="3" hidden="1"')).select()
    assert reading.values.tolist() == [1, 2]
    assert "filter" in reading.notes[0].text
    assert "row 3" in reading.notes[0].text


def test_a_failed_look_up_in_a_workbook_is_missing():
    table = open_table(workbook(Data=[["loss"], [1], ["#N/A"], [2]]))
    for missing in (None, "#N/A"):
        reading = table.select(missing=missing)
        assert (reading.values.tolist(), len(reading.notes)) == ([1, 2], 1)


def with_formulas(first, second, prefix="", recalculate=True):
    """A workbook whose losses are two formulas, with these saved values."""
    data = workbook(Data=[["step", "loss"], [10, "=1"], [20, "=2"]], Other=[["note"]])
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for value in (first, second):
        parts[SHEET] = parts[SHEET].replace("<v />", "" if value is None else f"<v>{value}</v>", 1)
    if prefix:
        parts[SHEET] = re.sub("<(/?)(?=[a-z])", rf"<\1{prefix}:", parts[SHEET])
        parts[SHEET] = parts[SHEET].replace("xmlns=", f"xmlns:{prefix}=")
    if not recalculate:
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace('fullCalcOnLoad="1"', "")
    return zipped(parts)


@pytest.mark.parametrize("prefix", ["", "x"])
def test_formulas_that_were_never_calculated(prefix):
    for values in ((0, 0), (5, None), ("", "")):
        with pytest.raises(fd.InputError, match="save it again"):
            open_table(with_formulas(*values, prefix)).select("loss")
        with pytest.raises(Ambiguous, match="'loss'"):
            open_table(with_formulas(*values, prefix)).select()
    # A spreadsheet saves the true values, and no longer asks for a calculation.
    assert open_table(with_formulas(0, 0, prefix, False)).select("loss").values.tolist() == [0, 0]
    assert open_table(with_formulas(0, 7, prefix)).select("loss").values.tolist() == [0, 7]


def test_a_sheet_with_short_rows():
    rows = [["day", "loss"], ["a", 5], ["x"], [2020, 7], ["End of report"]]
    assert open_table(workbook(Data=rows)).select("loss").values.tolist() == [5, 7]
    rows = [["Report"], ["Year", 2020], [], ["loss"], [5], [7], [9]]
    assert open_table(workbook(Data=rows)).select().values.tolist() == [5, 7, 9]


def test_choosing_a_sheet():
    data = workbook(Fire=[[1], [2]], Notes=[["none"]], Motor=[[5, 6, 7]])
    with pytest.raises(Ambiguous) as caught:
        open_table(data)
    assert "sheet='Fire' or sheet='Motor'." in str(pickle.loads(pickle.dumps(caught.value)))
    for sheet in ("motor", 3):
        table = open_table(data, sheet=sheet)
        assert (table.grid.sheet, table.grid.sheets) == ("Motor", ("Fire", "Notes", "Motor"))
        assert table.select().values.tolist() == [5, 6, 7]


SMALL = workbook(Data=[["loss"], [1], [2]])


def test_a_range_declared_too_small_loses_no_row():
    assert open_table(edited(SMALL, b"A1:A3", b"A1:A2")).select().values.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"A1:A3", b"A1:XFD1048576", "limit"),
        (b'<row r="3"><c r="A3"', b'<row r="9000"><c r="XFD9000"', "limit"),
        (b"<sheetData>", b"<sheetData>" + b" " * 21_000_000, "unpacks"),
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "1">]><worksheet', "entities"),
        (b"</sheetData>", b"", "damaged"),
    ],
    ids=["declared", "sparse", "packed", "entity", "broken"],
)
def test_an_unreadable_workbook(old, new, message):
    with pytest.raises(fd.InputError, match=message):
        open_table(edited(SMALL, old, new))


@pytest.mark.parametrize(
    ("array", "column"),
    [
        (np.array([5, 6.5, np.nan], ">f4"), None),
        (np.array([[5, 6.5]]), None),
        (np.array([[5], [6.5]]), None),
        (np.asfortranarray([[9, 5], [1, 6.5]]), 2),
        (np.array([("a", 5), ("b", 6.5)], [("name", "U1"), ("Loss", "f8")]), "loss"),
    ],
)
def test_an_array(array, column):
    assert open_table(npy(array)).select(column).values.tolist() == [5, 6.5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (bytes(range(256)), "not text"),
        (b"\xff\xfe1\0\n", "row 1"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged"),
        (gzip.compress(b"1\n2\n")[:-9], "cut short"),
        (zipped({"a.csv": "1", "b.csv": "2"}), "holds 2 files"),
        (zipped({"a.csv": "1"}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({"mimetype": "x"}), "not xlsx"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"<html>\n<td>1</td>", "HTML"),
        (b"PK\x05\x06" + bytes(18), "holds 0 files"),
        (SMALL[:-50], "damaged"),
        (npy(np.array([1, None])), "pickled"),
        (npy(np.array([1j])), "not a real number"),
        (npy(np.array([True])), "not a real number"),
        (npy(np.array([1, np.inf])), "row 2"),
        (npy(np.zeros((2, 2, 2))), "shape"),
        (npy(np.zeros(0)), "shape"),
        (npy(np.zeros(9))[:-1], "cut short"),
        (npy(np.zeros(9))[:30], "damaged"),
        (npy(np.zeros(9)) * 2, "several arrays"),
        (npy(np.zeros(9)).replace(b"(9,), }" + b" " * 12, b"(9000000000000,), }"), "limit"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_an_unreadable_file(saved, data, message):
    with pytest.raises(fd.InputError, match=message):
        fd.read_losses(saved(data))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_a_limit(saved, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    for data in (b"5;6;7\n" * 3, npy(np.ones((3, 3))), parquet(a=[1] * 3, b=[2] * 3, c=[3] * 3)):
        with pytest.raises(fd.InputError, match="limit"):
            fd.read_losses(saved(data), 1)


def test_an_xls_workbook():
    data = (ROOT / "tests/data/claims.xls").read_bytes()
    with pytest.raises(Ambiguous) as caught:
        open_table(data)
    assert [x.value for x in caught.value.answers] == [
        "Claims",
        "Broken",
    ]  # a third sheet is hidden
    reading = open_table(data, sheet="Claims").select()
    assert (reading.column.name, reading.values.tolist()) == ("loss", [1.234, 20, 2500])
    with pytest.raises(fd.InputError, match=r"row 3.*spreadsheet error"):
        open_table(data, sheet="Broken").select()


def test_an_ods_workbook():
    padding = ods_cell(times=16_383)
    rows = [(ods_cell("loss") + padding, 1), (ods_cell("1,23 €", 'office:value="1.234"'), 2)]
    table = open_table(ods(*rows, (padding, 1), (ods_cell("2,5"), 1), (padding, 1_048_571)))
    assert table.select().values.tolist() == [1.234, 1.234, 2.5]
    assert table.select().rows.tolist() == [2, 3, 5]
    with pytest.raises(fd.InputError, match=r"row 4.*spreadsheet error"):
        open_table(ods(*rows, (ods_cell("#REF!", 'value-type="error"'), 1))).select()
    for columns, times in ((10**9, 1), (1, 10**9), (10**4, 10**6)):
        with pytest.raises(fd.InputError, match="limit"):
            open_table(ods((ods_cell("1", times=columns), times)))


def test_a_parquet_file():
    table = open_table(
        parquet(
            day=[datetime.date(2020, 1, 5)] * 3,
            tags=[[1], [], None],
            loss=[1.5, None, -3],
            exact=[decimal.Decimal(x) for x in ("0.1", "0.7", "2.3")],
            typed=["1,5", "TBD", "2K"],
        )
    )
    assert [column.numeric for column in table.main.columns] == [False, False, True, True, True]
    assert table.select("loss").values.tolist() == [1.5, -3]
    assert table.select("loss").rows.tolist() == [1, 3]
    assert table.select("exact").values.tolist() == [0.1, 0.7, 2.3]
    assert table.select("typed").values.tolist() == [1.5, 2000]
    assert table.grid.line(3) == ["2020-01-05", "…", "-3", "2.3", "2K"]


@pytest.mark.parametrize(
    "content", [b"loss\n1\n2\n", SMALL, npy(np.array([1, 2]))], ids=["text", "workbook", "array"]
)
def test_a_compressed_file(content):
    for data in (gzip.compress(content), zipped({"d/": "", "d/a": content, "__MACOSX/._a": "x"})):
        assert open_table(data).select().values.tolist() == [1, 2]


def test_the_limit_holds_for_what_a_file_unpacks_to(saved):
    text = b"1\n" * 10_000
    words = parquet(loss=[1] * 100, a=["long" * 20] * 100, b=["word" * 20] * 100)
    books = workbook(Data=[[1]] * 300), ods((ods_cell("1"), 10_000))
    for data in (gzip.compress(text), zipped({"a": text}), words, parquet(a=[1] * 9000), *books):
        assert len(data) < 10_000
        assert fd.read_losses(saved(data)).mean == 1
        with pytest.raises(fd.InputError, match=r"limit of 0\.01 MB"):
            fd.read_losses(saved(data), max_bytes=10_000)


def test_progress_rises_to_one():
    shares = []
    open_table(b"1.2345678901234\n" * 600_000, progress=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.5
    assert shares[-1] == 1


def test_the_core_and_an_array_load_no_slow_library(saved):
    code = f"import sys, fdiv_core; fdiv_core.read_losses({str(saved(npy(np.ones(3))))!r}); "
    code += "print({'pyarrow', 'openpyxl', 'chardet'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


@pytest.mark.parametrize("suffix", ["parquet", "npy"])
def test_float32_weights_give_the_value_at_risk_of_their_decimals(suffix, tmp_path):
    losses, weights = np.float32([0, 10, 100, 1000]), np.float32([0.9, 0.05, 0.04, 0.01])
    path = tmp_path / f"a.{suffix}"
    if suffix == "npy":
        np.save(path, np.c_[losses, weights])
    else:
        pyarrow.parquet.write_table(pyarrow.table({"a": losses, "b": weights}), path)
    assert fd.value_at_risk(fd.read_losses(path, column=1, weights=2), 0.99) == 100
