"""With default arguments a file is read rightly or asked about, and each piece of advice works."""

import ast
import json
import re
import shlex
import warnings

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.cli import main
from fdiv_core.reading import Ambiguous, open_table, read_file
from tests.core.doubtful_files import CLAIMS, DOUBTS, LONE, NAMED, NUMBERED, PAID

pytestmark = pytest.mark.filterwarnings("ignore::fdiv_core.reading.ReadingWarning")


def read(content, column=None, **choices):
    return open_table(content.encode()).select(column, **choices)


def saved(folder, content):
    (path := folder / "losses.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return str(path)


def advice_in(message):
    """Each way that a message offers, as a user would copy it."""
    ways = re.split(r"(?:, | or )(?=--|\w+=)", message.strip().rpartition("Pass ")[2].rstrip("."))
    return [re.sub(r" to [a-z ]+$", "", way) for way in ways]


@pytest.mark.parametrize("name", DOUBTS)
def test_each_answer_in_pythons_message_works(name, tmp_path):
    content, given, outcomes = DOUBTS[name]
    with pytest.raises(Ambiguous) as caught:
        fd.read_losses(path := saved(tmp_path, content), **given)
    for way, values in zip(advice_in(str(caught.value)), outcomes, strict=True):
        setting, _, value = way.partition("=")
        answered = given | {setting: ast.literal_eval(value)}
        assert read_file(path, **answered).values.tolist() == values


@pytest.mark.parametrize("name", DOUBTS)
def test_each_answer_on_the_command_line_works(name, tmp_path, capsys):
    content, given, outcomes = DOUBTS[name]
    command = ["bound", "--divergence=chi2", "--budget=0", "--json"]
    command += [f"--file={saved(tmp_path, content)}", *(f"--{k}={x}" for k, x in given.items())]
    assert main(command) == 2
    for way, values in zip(advice_in(capsys.readouterr().err), outcomes, strict=True):
        assert main([*command, *shlex.split(way)]) == 0
        printed, told = capsys.readouterr()
        assert "weights" in given or json.loads(printed)["mean"] == pytest.approx(np.mean(values))
        assert re.search(rf"read {len(values)} values? from column", told)


DESCRIBED = "count,8\nmean,500\nstd,724.05\nmin,60\n25%,91.25\n50%,215\n75%,483.75\nmax,2200\n"


@pytest.mark.parametrize("table", [CLAIMS, NAMED, NUMBERED], ids=["ids", "names", "numbers"])
@pytest.mark.parametrize(
    "footer",
    [
        "Total,4000\nAverage,500\nVariance,524250\n",
        "Variance,524250\nRange,2140\nTotal,4000\n",
        "Budget,3500\nTotal,4000\n",
        "Total,4000\nPlan,3500\nOver plan,500\nTotal last year,3900\n",
        "\nSummary,\nTotal,$4000\nLoss ratio,65%\nIn euros,€3700\nAs of,2024-01-05\nCV,#DIV/0!\n",
        "Total,4000\n\n95th percentile,1687\n99th percentile,2097\nWorst case,-9999\n",
        "\nSummary\nTotal,4000\nMean,500\n",
        "\nStatistic,Paid\nTotal,4000\nMean,500\n",
        "Razem,4000\n,\nMax,2200\n",
        DESCRIBED,
        "\n" + DESCRIBED,
    ],
    ids=lambda footer: " ".join(footer.split())[:30],
)
def test_once_a_footer_has_begun_all_of_it_is_footer(table, footer):
    reading = read(table + footer, "Paid")
    assert reading.values.tolist() == PAID
    assert any(note.serious and "Left out row" in note.text for note in reading.notes)


@pytest.mark.parametrize("footer", ["Total,-5999\nMin,-9999\nPlan,7\n", "Total,4000\nPlan,7\n"])
def test_a_missing_mark_does_not_bring_the_footer_back(footer):
    assert read(f"{CLAIMS}c9,-9999\n{footer}", missing=-9999).values.tolist() == PAID


@pytest.mark.parametrize(
    "content",
    [
        CLAIMS + "Q1,91\nQ3,484\nTotal,4000\n",
        CLAIMS.replace(",", " ") + "Total 4000\n95th percentile 1687\nBudget 3500\n",
        "Paid\n" + LONE + "Total\n4000\n",
        "Paid\n" + LONE + "\nTotal\n4000\nMean\n500\n",
    ],
    ids=["numbered labels", "spaces", "a label above", "labels above"],
)
def test_a_footer_of_another_shape(content):
    assert read(content).values.tolist() == PAID


def test_a_footer_below_other_columns():
    rows = "".join(f"2024-01-0{k},{k},fire,{x}\n" for k, x in enumerate(PAID, 1))
    content = f"day,id,cause,Paid\n{rows},,Total,4000\n,,Plan,3500\n,,,12\n"
    assert read(content, "Paid").values.tolist() == PAID


def test_an_unlabelled_sum_is_left_out_only_if_it_cannot_be_chance():
    values = (1000 * np.random.default_rng(0).pareto(2, 60)).round(2).tolist()
    for last in (round(sum(values), 2), np.mean(values)):
        assert read("\n".join(map(str, [*values, last]))).values.tolist() == values


@pytest.mark.parametrize("seed", range(40))
def test_random_data_are_read_whole_with_no_question(seed):
    draw = np.random.default_rng(seed)
    for values in (draw.normal(0, 3, 200).round(2), (900 * draw.pareto(1.2, 30)).round()):
        labelled = "id,x\n" + "\n".join(f"{i},{x}" for i, x in enumerate(values))
        for content in (labelled, "\n".join(map(str, ["x", *values]))):
            assert read(content).values.tolist() == values.tolist()


@pytest.mark.parametrize(
    "values",
    [
        [23, 35, 41, 28, 99],
        [*range(20, 70, 3), 99, 99],
        [5, 999, 999, 4000],
        [120, 800, 999],
        [0.01, 0.02, 0.99, 0.99],
        [2.5, 4.99, 9.99, 3.5],
        [3, -9, 4],
        [-500, 20, -99.99, 300, 7],
    ],
)
def test_nines_among_like_values_are_not_questioned(values):
    reading = read("\n".join(map(str, values)))
    assert (reading.values.tolist(), reading.notes) == (values, ())


def test_a_mark_that_matched_no_cell_is_reported():
    (note,) = read("x,w\n5,-1\n7,2\n", "x", weights="w", missing=[-1, -999, "n.d."]).notes[1:]
    assert note.text == "The missing mark -999 and 'n.d.' matched no cell."


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$5", "7", "£8"], r"currencies: '\$5' in row 2 and '£8' in row 4"),
        (["5 EUR", "7 CHF"], "currencies"),
        (["$5", "C$7"], "currencies"),
        (["5%", "0", "4"], "percentages and other numbers: '5%' in row 2 and '4' in row 4"),
        (["$5", "4%"], "percentages"),
    ],
)
def test_two_units_are_refused(cells, message):
    with pytest.raises(fd.InputError, match=message):
        read("\n".join(["loss", *cells]))


def test_one_unit_may_be_written_in_several_ways():
    assert read("loss\n€5\n7 EUR\n8\n").values.tolist() == [5, 7, 8]
    assert read("loss\n1.1%\n0\n-7.3 %\n-999\n", missing=-999).values.tolist() == [0.011, 0, -0.073]


@pytest.mark.parametrize(
    "cell",
    [
        *["tensor(0.5)", "[0.5]", "[[5]]", "np.float64(5e-05)", "0.5 ± 0.1", "loss=0.5", "nan", ""],
        *['"tensor(0.5, grad_fn=<Mean>)"', "#DIV/0!", "diverged", "3 million", "b'0.5'"],
    ],
)
@pytest.mark.parametrize("header", ["step,loss", "epoch,ce", "age,cost"])
def test_no_column_is_read_in_place_of_a_damaged_one(header, cell):
    with pytest.raises(fd.InputError, match=f"'{header.partition(',')[2]}'"):
        read(f"{header}\n100,{cell}\n200,{cell}\n300,{cell}\n")


@pytest.mark.parametrize(
    "content",
    [
        "Claim,Paid,Notes\nc1,5,\nc2,7,\n",
        "When,x\n2020-01-05 12:30:01.5,5\n2020-01-06 12:30:01.5,7\n",
        "Event,Cause of loss,Cost\nStorm (1980),wind,5\nFlood (1981),rain,7\n",
        "S&P 500\n5\n7\n",
        'id,x,memo\n1,5,"two\nlines, and 3 words"\n2,7,\n',
    ],
)
def test_labels_and_notes_raise_no_doubt(content):
    assert read(content).values.tolist() == [5, 7]


@pytest.mark.parametrize(
    "content",
    [
        "RH = rain, in mm\n# DATE,RH\n20240101,5\n20240102,7\n",
        "RH, in mm, by day, 2024\n\nSTN = site\n# STN,DATE,RH\n\n1,20240101,5\n1,20240102,7\n",
        "Station Ribe, 260\n# STN,DATE,RH\n1,20240101,5\n1,20240102,7\n",
        "RH = rain, in mm\n# STN DATE RH\n1 20240101 5\n1 20240102 7\n",
        "DATE,RH\n# checked, by us\n20240101,5\n20240102,7\n",
        "year RH\n2019 5\n2020 7 Provisional\n",
        "year RH\n2019 5 (revised in 2021, by hand)\n2020 7\n",
        "year    RH\n2019    5.0\n2020    7.0 Provisional\n",
        "year    RH\n2019    5.0   *\n2020    7.0\n",
        "town RH\nOslo 5\nRibe 7 estimated\n",
    ],
)
def test_notes_above_a_header_and_remarks_after_a_row(content):
    assert read(content, "RH").values.tolist() == [5, 7]


@pytest.mark.parametrize("row", ["2020 7 million", "2020 1 234", "2020 7 %", "New York 7 open"])
def test_what_changes_a_number_is_no_remark(row):
    with pytest.raises(fd.InputError, match="row 3"):
        read(f"year RH\n2019 5\n{row}\n2021 6\n", "RH")


def test_the_way_to_another_table_leaves_its_total_out(tmp_path):
    path = saved(tmp_path, f"{CLAIMS}\nLast year\nClaim,Paid\nd1,5\nd2,7\nTotal,12\n")
    with warnings.catch_warnings(record=True, action="always") as caught:
        fd.read_losses(path)
    assert advice_in(str(caught[0].message)) == ["rows=(13, 14)"]
    assert fd.read_losses(path, rows=(13, 14)).mean == 6


@pytest.mark.parametrize(
    ("content", "advice", "mended"),
    [
        ("1 234\n2 345\n", "add a header row", "loss\n1 234\n2 345\n"),
        ("a,x\nb,1\nc,2\nSubtotal,3\nd,5\n", "Delete all rows", "a,x\nb,1\nc,2\nd,5\n"),
        ("x\n1.5\n2.5\n3,5\n", "correct it", "x\n1.5\n2.5\n3.5\n"),
    ],
)
def test_advice_to_mend_the_file_works(content, advice, mended):
    with pytest.raises(fd.InputError, match=advice):
        read(content)
    assert not read(mended).notes


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("0.5, NA, 0.1", "row 2"),
        ("0.5\n\n0.1\n0.2\n", "row 2"),
        ("risk\nfailed\n0.1\n", "row 2"),
        ("a,\nb,0.1\nc,0.2\n", "row 1"),
        ("model,risk\na,0.1\nb,0.2\nc\n", "row 4"),
    ],
)
def test_a_complete_list_lacks_no_value(content, rows):
    with pytest.raises(fd.InputError, match=f"lacking in {rows};"):
        read(content, complete=True)


def test_a_complete_list_is_offered_no_way_to_leave_a_row_out():
    with pytest.raises(Ambiguous) as caught:
        read("risk\n0.1\n-9999\n", complete=True)
    assert advice_in(str(caught.value)) == ["missing=[]"]
