"""Which rows of a file are the losses, and what the user is told about the others."""

import json

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.reading import Ambiguous, open_table, quote, read_file
from fdiv_core.reading.choices import parse_rows
from tests.cases import ROOT

FILES = ROOT / "tests/data/files"
CLAIMS = (np.random.default_rng(0).pareto(1.5, 40) + 1).round(3)


def read(content, column=None, **choices):
    return open_table(content.encode()).select(column, **choices)


def following(answer):
    return {answer.setting: answer.value}


def serious(reading):
    return [note for note in reading.notes if note.serious]


@pytest.mark.parametrize(
    "case", json.loads((FILES / "expected.json").read_text()), ids=lambda case: case["file"]
)
def test_a_kind_of_real_file(case):
    if "asks" in case:
        with pytest.raises(fd.InputError, match=case["asks"]):
            fd.read_losses(FILES / case["file"], **case["read"])
        return
    reading = read_file(FILES / case["file"], **case["read"])
    assert reading.values.tolist() == case["values"]
    if "warns" in case:
        assert any(case["warns"] in note.text for note in serious(reading))


@pytest.mark.parametrize(
    ("content", "header_rows"),
    [
        ("Claims\nloss\n5\n7\n", (1, 2)),
        ("loss\nEUR\n5\n7\n", (1, 2)),
        ("name,loss\n,$000\na,5\nb,7\n", (1, 2)),
        ("Fire\nloss,\n5,a\n7,b\n", (2,)),
        ("loss\n$000\n5\n7\n", (1, 2)),
        ("name,loss\n,-\na,5\nb,7\n", (1, 2)),
        ("name,loss,memo\n5s,8n,text\na,5,x\nb,7,y\n", (1, 2)),
        ("year loss\n2020 5\n2021 7\nCopyright 2022\n", (1,)),
        ("a,loss,w\nx,,1\ny,,2\nz,,4\n\nb,loss,w\nx,5,\ny,7,\n", (6,)),
        ("name;loss\n;in 1000 EUR\na;5\nb;7\n", (1, 2)),
        ("Price,loss\nTicker,7203.T\nDate,\n2020-01-05,5\n2020-01-06,7\n", (1, 2, 3)),
        (",Fire,\nyear,loss,count\n2020,5,1\n2021,7,1\n", (1, 2)),
        ("Year,2020\nname,loss\na,5\nb,7\n", (2,)),
        ("Site,Ribe\nHeight,30\nday,loss\n2020-01-05,5\n2020-01-06,7\n", (3,)),
        ("Claims, 2020\nname,loss,w\na,5,1\nb,7,1\n", (2,)),
        ("name,loss\na,5\nb,7\nSource: an office, 2023\n", (1,)),
        ("name,loss,w\na,5,1\nb,7,1\nRows written,17\n", (1,)),
        ("name,loss\na,5\nb,7\nGenerated,2024-01-05\n", (1,)),
        ("loss\n5\n7\n\nFrom the report of 2021\n", (1,)),
        ("name,loss\n\na,5\n\nb,lost\n\nc,7\n", (1,)),
        ("year,loss\n2020,5\n2021,7\nregion,count\n1,30\n", (1,)),
        ("name,loss\na,5\nb,7\n\nBy year\nname,loss\nc,30\n", (1,)),
        ("a,b,c\n1,2,3\n\nname,loss\na,5\nb,7\n", (4,)),
        ("name,loss\na,5\nb,7\n\na,b,c\n1,2,3\n4,5,6\n7,8,9\n", (1,)),
    ],
)
def test_a_table_among_other_rows(content, header_rows):
    reading = read(content, "loss")
    assert (reading.values.tolist(), reading.header_rows) == ([5, 7], header_rows)
    assert any("row" in note.text for note in reading.notes)


@pytest.mark.parametrize(
    "gap",
    [
        *["", "\n\n", ",", "x,NA\n" * 30, "x,TBD", "\nx,pending\n", "x,lost", "x,lost\n\nx,lost"],
        *["# a remark", "North", "\nNorth,", "name,loss"],
    ],
    ids=lambda gap: gap[:20],
)
def test_a_gap_does_not_cut_a_table(gap):
    assert read(f"name,loss\na,5\nb,8\nc,2\n{gap}\nd,7\n").values.tolist() == [5, 8, 2, 7]


@pytest.mark.parametrize("gap", ["x,12x4", "\nx,12x4\n", "x,-", "x,USD5x", "x,1,5"])
def test_damage_does_not_cut_a_table(gap):
    with pytest.raises(fd.InputError, match=r"row [56]\b"):
        read(f"name,loss\na,5\nb,8\nc,2\n{gap}\nd,7\n")


def test_any_header_row_names_a_column():
    content = "Price,Close,Close\nTicker,AAA,BBB\nDate,,\n2020-01-05,5,6\n"
    assert read(content, "bbb").values.tolist() == read(content, "Close BBB").values.tolist() == [6]
    with pytest.raises(Ambiguous, match="column=2 or column=3"):
        read(content, "Close")


@pytest.mark.parametrize("name", ["Paid in all " * 4, "Paid in all " * 30, "Paid\nin\u00adall"])
def test_a_suggested_name_is_accepted(name):
    content = f'"{name}",other\n5,6\n'
    with pytest.raises(Ambiguous) as caught:
        read(content)
    shown = quote(caught.value.answers[0].value)
    assert shown in str(caught.value)
    assert read(content, shown[1:-1]).values.tolist() == [5]


def test_the_remedy_reads_the_other_table():
    table = open_table(b"a,loss\nx,1\ny,5\nz,2\n\nloss,b\n30,x\n40,y\nSource: an office, 2021\n")
    (note,) = serious(table.select("loss"))
    assert str(note).endswith("Pass rows=(7, 8) to read those instead.")
    reading = table.select("loss", **following(note.remedy))
    assert (reading.values.tolist(), reading.header_rows) == ([30, 40], (6,))
    assert not serious(reading)


def test_rows_leave_damage_out():
    reading = read("loss\n-\n5\n7\n12x4\n", rows=(3, 4))
    assert (reading.values.tolist(), reading.rows.tolist()) == ([5, 7], [3, 4])


def test_words_are_counted_and_quoted():
    (note,) = read("loss\n5\nTBD\n***\nTBD\nTRUE\n7\n").notes
    assert note.serious
    assert "4 cells of column 'loss', in rows 3 to 6, as missing: 'TBD', '***' and 'TRUE'" in str(
        note
    )


@pytest.mark.parametrize(
    ("cell", "missing"),
    [("99,00", 99), ("-99,99", "-99.99"), ("-99,99", "-99,99"), ("-", "-"), ("ND1", ["nd1"])],
)
def test_a_mark(cell, missing):
    reading = read(f"a;loss\nx;1,5\ny;{cell}\nz;7\n", missing=missing, negate=True)
    assert (reading.values.tolist(), reading.rows.tolist()) == ([-1.5, -7], [2, 4])
    assert not serious(reading)


SUMMARIES = {
    "Count": "Count,40",
    "Mean": f"Mean,{CLAIMS.mean():.2f}",
    "Median": f"Median loss,{np.median(CLAIMS):.4f}",
    "Min": f"Min,{CLAIMS.min()}",
    "Max": f"Maximum:,{CLAIMS.max()}",
    "Std": f"Std. dev.,{CLAIMS.std(ddof=1):.3f}",
    "Total": f"Total,{CLAIMS.sum():.3f}",
    "unlabelled": f",{CLAIMS.sum():.1f}",
    "numbered": f"41,{CLAIMS.sum():.3f}",
    "foreign": f"Razem,{CLAIMS.sum():.1f}",
}


@pytest.mark.parametrize(
    ("top", "foot"),
    [
        *[("", name) for name in SUMMARIES],
        *[(name, "") for name in SUMMARIES],
        ("", "Max unlabelled Count Std Mean Min Median"),
        ("Count Total", "Total Mean"),
        ("unlabelled", "unlabelled Count"),
    ],
)
def test_summary_rows_are_left_out(top, foot):
    above, below = ([SUMMARIES[name] for name in names.split()] for names in (top, foot))
    lines = ["id,loss", *above, *(f"{i},{x}" for i, x in enumerate(CLAIMS, 1)), *below]
    reading = read("\n".join(lines), "loss")
    assert reading.values.tolist() == CLAIMS.tolist()
    assert len(serious(reading)) == 1
    assert read("\n".join(lines), "loss", rows=(2, len(lines))).values.size == len(lines) - 1


@pytest.mark.parametrize(
    "lines",
    [
        ["a,10", "b,20", "c,30"],
        [f"x,{2**power}" for power in range(30)],
        ["a,5", "b,9", "c,2", "Zoe,9"],
        ["a,5", "b,9", "Max,4"],
        ["a,5", "b,9", "Updated,4", "Note,3"],
        ["a,5", "b,9", "c,2", "Min,9"],
        ["Fire,4", "Total loss,3", "Mean Green Ltd,1", "Hail,1", "Range Rover,2"],
        ["Anna,5", "Bob,9", "Max,9", "Carl,3", "Dora,4"],
        ["a,1e30", "b,1", "c,2", "d,3", "e,1e30"],
        [f"P{k},{k % 7}" for k in range(90, 100)],
        [f"x,{x}" for x in (3, -1, 2, -2, 1, -3, 2, -1, 1)],
        ["x,0"] * 30,
    ],
    ids=lambda lines: lines[-1],
)
def test_data_are_not_taken_for_a_summary(lines):
    assert read("\n".join(["name,loss", *lines])).values.size == len(lines)


def test_a_summary_is_found_below_data_with_such_a_label():
    assert read("name,loss\nMax,5\nb,9\nc,2\nTotal,16\n").values.tolist() == [5, 9, 2]


def test_an_index_is_seen_above_a_total():
    assert read("id,loss\n1,5\n2,9\nTotal,14\n").values.tolist() == [5, 9]


def test_a_category_is_no_total():
    content = "id,ref,status,loss\n1,A1,Total loss,1\n2,A2,Total loss,0\n3,A3,Total loss,1\n"
    assert read(content).values.tolist() == [1, 0, 1]


def test_one_row_of_data_outweighs_a_caption():
    assert read("Report\nYear,2020\n\nname,loss\na,5\n").values.tolist() == [5]


def test_the_cells_of_any_rows():
    grid = open_table(b'Claims\n\nname;loss\n"a;b";1,50\nc;12x4\n').grid
    assert [*map(grid.line, [5, 1, 2, 4])] == [["c", "12x4"], ["Claims"], [""], ["a;b", "1,50"]]
    assert open_table(b"\n0.5, NA, 0.1, 0.4").select().rows.tolist() == [1, 3, 4]


def test_a_range_of_rows_as_typed():
    assert {parse_rows(x) for x in ("5-1140", "5:1140", " 5, 1140", "5 to 1140")} == {(5, 1140)}
    for text in ("5", "0-4", "9-5", "a-b"):
        with pytest.raises(fd.InputError, match="rows must be"):
            parse_rows(text)


@pytest.mark.parametrize(
    ("file", "options", "mean", "warning"),
    [
        (
            "minus-nines.csv",
            "--column 2 --no-missing",
            -49.495,
            "read 6 values from column 'Fund A'",
        ),
        ("minus-nines.csv", "--column 2 --missing -99.99 --missing 2", 0.5, "4 marked"),
        ("two-tables.csv", "--column Market", 1.5, "Pass --rows 11-12 to"),
        ("two-tables.csv", "--column Market --rows 11:12", 16, "Skipped"),
    ],
)
def test_the_command_line(capsys, file, options, mean, warning):
    command = [
        "bound",
        "--divergence",
        "kl",
        "--budget",
        "1",
        "--json",
        "--file",
        str(FILES / file),
    ]
    assert main([*command, *options.split()]) == 0
    printed, warned = capsys.readouterr()
    assert json.loads(printed)["mean"] == pytest.approx(mean)
    assert warning in warned
