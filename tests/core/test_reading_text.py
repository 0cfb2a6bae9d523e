"""Text as people save it gives the right numbers, a question or an error: never other numbers."""

import random

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.reading import Ambiguous, open_table, text


def read(content, column=None, weights=None, **settings):
    data = content.encode() if isinstance(content, str) else content
    return open_table(data, **settings).select(column, weights)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1 234,5", 1234.5),
        ("1\u00a0234.5", 1234.5),
        ("1\u202f234\u202f567", 1234567),
        ("1’234.50", 1234.5),
        ("1'234.–", 1234),
        ("12,34,567.8", 1234567.8),
        ("1.234.567", 1234567),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        ("-$5.25", -5.25),
        ("$-5.25", -5.25),
        ("R$ 5,25", 5.25),
        ("5,25 €", 5.25),
        ("EUR 5", 5),
        ("5EUR", 5),
        ("kr. 5,25", 5.25),
        ("(1,234.50)", -1234.5),
        ("$ (12)", -12),
        ("12.5-", -12.5),
        ("−1,5e−3", -1.5e-3),
        ("+.5", 0.5),
        ("１２．５", 12.5),
        ("5.", 5),
        ("1.5D+02", 150),
        ("250K", 250_000),
        ("1.1k", 1100),
        ("-2,5M €", -2.5e6),
        ("($1.5bn)", -1.5e9),
        ("£2.5m", 2.5e6),
        ("1B", 1e9),
        ("$-", 0),
        ("$   -  ", 0),
        ("- €", 0),
        ("9007199254740993", 9007199254740992),
        ("2.2250738585072011e-308", 2.2250738585072011e-308),
    ],
)
def test_a_cell(cell, value):
    assert read(f"name;loss\na;{cell}\nb;7\n").values.tolist() == [value, 7]
    assert read(f"loss\n{cell}\n7\n").values.tolist() == [value, 7]
    assert read(f'name,loss\na,"{cell}"\nb,7\n').values.tolist() == [value, 7]


@pytest.mark.parametrize(
    "cell",
    [
        *["12x4", "12kg", "1.2.3", "1,23,4", "12 34", "--5", "(-5)", "(5", "5%%", "$5%", "1_000"],
        *["0x10", "1e", "-", "2020-01-05", "5/6", "12:30", "#REF!", "#DIV/0!", "inf", "-Infinity"],
        *["1e999", "5m", "1e3K", "5K%", "—", "<5", "10²", "about 5"],
    ],
)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_bad_cell_is_named_by_its_row(cell, place):
    cells = ["5", "8", "2"]
    cells.insert(place, cell)
    for lines in (["loss", *cells], ["name;loss", *(f"x;{cell}" for cell in cells)]):
        with pytest.raises(fd.InputError, match=rf"row {place + 2}\b"):
            read("\n".join(lines))


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("1.5\n20\n-3.25", [1, 2, 3]),
        ("1,5\n20\n-3,25\n\n\n", [1, 2, 3]),
        ("1,50\n20,00\n-3,25\n", [1, 2, 3]),
        ("loss\r1,5\r20,0\r-3,25\r", [2, 3, 4]),
        ("Loss in 2020\r\n1,5\r\n20,0\r\n-3,25\r\n", [2, 3, 4]),
        ("Claims, 2020\n\nloss\n1,5\n\n20,0\n-3,25\n", [4, 6, 7]),
        ("Fire claims\nloss\n1.5\n20\n-3.25\n", [3, 4, 5]),
        ("2020 claims report\nloss\n1.5\n20\n-3.25\n", [3, 4, 5]),
        ('# 5" pipes, "all\n# 1 2\n1.5\n20\n-3.25\n', [3, 4, 5]),
        ("```csv\nloss\n1.5\n20\n-3.25\n```", [3, 4, 5]),
        ("NA\n1.5\n20\n-3.25\n", [2, 3, 4]),
        ("sep=;\nname;loss\na;1,5\nb;20\nc;-3,25\n", [3, 4, 5]),
        ("a;1,5\nb;20,0\nc;-3,25\n", [1, 2, 3]),
        ("Report;;\nYear:;2020;\n;;\nname;loss;\na;1,5;\n;;\nb;20;\nc;-3,25\n;;\n", [5, 7, 8]),
        ("Year,2020\n\nname,loss\na,1.5\nb,20\nc,-3.25\n", [4, 5, 6]),
        ("Fire claims, Denmark\nname,loss\na,1.5\nb,20\nc,-3.25\n", [3, 4, 5]),
        ("name,loss\nz,\ny,NA\na,1.5\nb,20\nc,-3.25\n", [4, 5, 6]),
        ("loss,\n1.5,\n20,\n-3.25,\n", [2, 3, 4]),
        (",,\n,name,loss\n,a,1.5\n,b,20\n,c,-3.25\n", [3, 4, 5]),
        ('"","x"\n"1",1.5\n"2",20\n"3",-3.25\n', [2, 3, 4]),
        ('"x"\n"1" 1.5\n"2" 20\n"3" -3.25\n', [2, 3, 4]),
        ('"x"\n"4",1.5\n"9",20\n"2",-3.25\n', [2, 3, 4]),
        ("x\n1\t1.5\n2\t20\n3\t-3.25\n", [2, 3, 4]),
        ("   loss\n0  1.50\n1  20.0\n2 -3.25\n", [2, 3, 4]),
        (",0\n0,1.5\n1,20\n2,-3.25\n", [2, 3, 4]),
        ("Unnamed: 0,loss\n7,1.5\n3,20\n9,-3.25\n", [2, 3, 4]),
        ("claim_id,loss\n101,1.5\n103,20\n109,-3.25\n", [2, 3, 4]),
        ("#,loss\n1,1.5\n2,20\n3,-3.25\n", [2, 3, 4]),
        ("ref,loss\n#1,1.5\n#2,20\n#3,-3.25\n", [2, 3, 4]),
        ("#A1,1.5\n#A2,20\n#A3,-3.25\n", [1, 2, 3]),
        ("1,1.5\n2,20\n3,-3.25\n", [1, 2, 3]),
        ("date | loss\n2020-01-05 | 1.5\n2020-01-06 | 20\n2020-01-07 | -3.25\n", [2, 3, 4]),
        ("date;loss\n05.01.2020;1,5\n06.01.2020;20\n07.01.2020;-3,25\n", [2, 3, 4]),
        ("5 Jan 2020,1.5\n6 Jan 2020,20\n7 Jan 2020,-3.25\n", [1, 2, 3]),
        ("name loss\na 1,5\nb 20,0\nc -3,25\n", [2, 3, 4]),
        ("name\t\tloss\nalexandra\t1.5\nbo\t\t20\ncy\t\t-3.25\n", [2, 3, 4]),
        ("Home town   Net loss\nNew York    1.5\nRome        20\nLe Mans     -3.25\n", [2, 3, 4]),
        ('name, loss\n"a, b", "1.5"\n "c", 20 \n5" pipe,-3.25\n', [2, 3, 4]),
        ('name,loss\n"a\n1,2",1.5\nb,20\nc,-3.25\n', [2, 3, 4]),
        ("tags,loss\nx;2;y,1.5\nx;3;y,20\nx;4;y,-3.25\n", [2, 3, 4]),
        ("name,\tloss\na,\t1.5\nb,\t20\nc,\t-3.25\n", [2, 3, 4]),
        ("1.5 EUR\n20 EUR\n-3.25 EUR\n", [1, 2, 3]),
        ("name,loss\na,1.5\nb,20\nc,-3.25\nTotal,18.25\n", [2, 3, 4]),
        ("1.5, 20, -3.25", [1, 2, 3]),
        ("[1.5,20,-3.25]\n", [1, 2, 3]),
        ("\n1,5  20 -3,25\n", [1, 2, 3]),
        ("1,5; 20; -3,25", [1, 2, 3]),
        ("1.5\t20\t-3.25", [1, 2, 3]),
    ],
)
def test_a_layout(content, rows):
    reading = read(content)
    assert reading.values.tolist() == [1.5, 20, -3.25]
    assert reading.rows.tolist() == rows


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("1\n2\n3\n", [1, 2, 3]),
        ("id\n1\n2\n3\n", [1, 2, 3]),
        ("name,loss\na,1\nb,2\nc,3\n", [1, 2, 3]),
        ("7", [7]),
        ("1,234.5", [1234.5]),
        ("100 200 300", [100, 200, 300]),
        ("100,200,300", [100, 200, 300]),
        ("1.234\n5.678\n", [1.234, 5.678]),
        ("name\tloss\na\t1.234\n", [1.234]),
        ("1,234.50\n2,345.75\n", [1234.5, 2345.75]),
        ("1,234\n1,234,567\n", [1234, 1234567]),
        ("1 234\n56\n1 234 567\n", [1234, 56, 1234567]),
        ("loss\n1 234\n2 345\n", [1234, 2345]),
        ("id,loss\n1,234\n2,345\n", [234, 345]),
        ("id loss\n1 234\n2 345\n", [234, 345]),
        ("1.234,56\n345,67\n", [1234.56, 345.67]),
        ("Loss (in $, net)\n1,234.5\n6\n", [1234.5, 6]),
        (",loss\n0,\n1,5\n", [5]),
        ("date,index\n2020-01-05,100\n2020-01-06,102\n", [100, 102]),
        ("5 Jan 2020,1.5\n6 Jan 2020,20\n", [1.5, 20]),
        ("Claims\n5,a\n6,b\n", [5, 6]),
        (",0\n0,5\n1,7\n", [5, 7]),
    ],
)
def test_a_file_that_only_looks_doubtful(content, values):
    assert read(content).values.tolist() == values


@pytest.mark.parametrize(
    ("content", "setting", "answers"),
    [
        ("a,b\n5,6\n7,8\n", "column", {"a": [5, 7], "b": [6, 8]}),
        ("fire,5,6\n", "column", {2: [5], 3: [6]}),
        ("a,a\n5,6\n7,8\n", "column", {1: [5, 7], 2: [6, 8]}),
        (
            "loss,weight\n1,.5\n2,.3\n3,.2\n",
            "column",
            {"loss": [1, 2, 3], "weight": [0.5, 0.3, 0.2]},
        ),
        ("loss\n1,234\n56\n", "decimal", {".": [1234, 56], ",": [1.234, 56]}),
        ("1,234\n2,345\n", "decimal", {".": [1234, 2345], ",": [1.234, 2.345]}),
        ("a;loss\nx;1.234\n", "decimal", {".": [1.234], ",": [1234]}),
        ("loss\n12.500\n750\n", "decimal", {".": [12.5, 750], ",": [12500, 750]}),
        ("loss\n1.234 €\n", "decimal", {".": [1.234], ",": [1234]}),
        ("1,5\n2,25\n3,7\n", "decimal", {".": [5, 25, 7], ",": [1.5, 2.25, 3.7]}),
        ("Loss, EUR\n1,5\n2,25\n", "decimal", {",": [1.5, 2.25]}),
        ("1,5, 2,5", "decimal", {".": [1, 5, 2, 5], ",": [1.5, 2.5]}),
        ("10y\n5\n6\n", "header", {True: [5, 6]}),
        ("3M\n5\n6\n", "header", {True: [5, 6], False: [3e6, 5, 6]}),
        ("id,2023\n1,5.5\n2,6\n", "header", {True: [5.5, 6]}),
    ],
)
def test_a_question_and_its_answers(content, setting, answers):
    with pytest.raises(Ambiguous, match=f"{setting}=") as caught:
        read(content)
    assert all((setting, x) in [y[:2] for y in caught.value.answers] for x in answers)
    for answer, values in answers.items():
        assert read(content, **{setting: answer}).values.tolist() == values


def test_other_columns_settle_a_mark_but_do_not_block_one():
    assert read("a;b\n1,5;1.234\n", "b").values.tolist() == [1234]
    assert read('a,b\n1.5,"1,234"\n', "b").values.tolist() == [1234]
    assert read("a;b\n15;1,234\n", "a").values.tolist() == [15]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,loss\nx,1\ny;2\nz,3\n", "row 3 has 1 cell"),
        ("a,loss\n1,2\n3\n4\n5\n", "row 3 has 1 cell"),
        ("a;loss\nx;1,5\ny;z;2,5\nw;3,5\n", "row 3 has 3 cells"),
        ("id,loss\n1,2,5\n2,3,7\n", "row 2 has 3 cells"),
        ("day,loss\n1,2,5\n2,3,7\n", "row 2 has 3 cells"),
        ("a loss\nx 1\n2\nz 3\n", "row 3 has 1 cell"),
        ("loss\n1.5\n2.5\n3,5\n", "row 4"),
        ("1.2.3\n4\n5\n", "row 1"),
        ("2020-01-05,5x\n2020-01-06,5\n2020-01-07,6\n", "row 1"),
        ("loss\n1.2 million\n300 thousand\n", "row 2"),
        ('loss,a\n1,x\n2,"y\n3,z\n', "row 3, a quotation mark opens"),
        (
            "a,loss\nx,1\ny,2\nSubtotal,3\nz,5\nw,6\nSubtotal,11\n",
            "rows 4 and 7 are data or sum up",
        ),
        ("1 234\n2 345\n3 456\n", "one number or several"),
        ("id,name\n1,a\n2,b\n", "row 2"),
        ("loss\n5\n٣\n6\n", "row 3"),
        ("name,loss,\na,1,234.5,\nb,5,\n", "row 2 has 4 cells"),
        ("loss\n", "no rows"),
        ("rownames\n1\n2\n", "a row index"),
        ("about 570\n4\n5\n", "row 1"),
        ("a,b\nx,y\n", "no rows of numbers"),
        (" \n\n", "empty"),
        ("loss\n" + "1\n" * 70_000 + "\0\0", "row 70002"),
    ],
    ids=lambda given: given[:40],
)
def test_a_refusal(content, message):
    with pytest.raises(fd.InputError, match=message):
        read(content)


@pytest.mark.parametrize("bad", ["oops\n2021,5\n2022,6", "12x\n2021,5x\n2022,1y", "inf\n2021,inf"])
def test_a_damaged_column_does_not_hand_the_choice_to_another(bad):
    with pytest.raises(Ambiguous) as caught:
        read(f"year,loss\n2020,{bad}\n")
    assert caught.value.answers[0].value == "year"
    assert "'loss'" in str(caught.value)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("loss\n1\n\nNA\n5\n", "2 empty or NA cells of column 'loss', in rows 3 and 4."),
        ("loss\n1\n" + "NA\n" * 1000, "1,000 empty or NA cells"),
        ("Fire claims\n\nloss\n1\n", "Skipped row 1"),
        ("rownames,loss\n1,5\n", "Ignored column 'rownames'"),
        ("loss\n5%\n", "5% is 0.05"),
        ("a,loss\nx,1\ny,2\nSum,3\n", "Left out row 4"),
    ],
    ids=lambda given: given[:40],
)
def test_a_note(content, note):
    (found,) = read(content).notes
    assert note in found.text
    assert len(found.text) < 120


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_an_encoding(encoding):
    data = "Jahr\tSchäden €\r\n2020\t1\u00a0234,5 €\r\n".encode(encoding)
    assert read(data, "schäden €").values.tolist() == [1234.5]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("loss\n£5\n£7\n", "cp1252"),
        ("loss\n5\n7\n\x1a", "ascii"),
        ("loss\n\x1b[1;31m5\x1b[0m\n7\n", "ascii"),
    ],
)
def test_an_encoding_with_little_to_go_by(content, encoding):
    assert read(content.encode(encoding), content.split()[0]).values.tolist() == [5, 7]


@pytest.mark.parametrize("rows", [3, 30, 1000])
@pytest.mark.parametrize("name", ["Pérdida", "Coût des sinistres", "Skadebeløb", "Größe (€)"])
def test_a_western_name_above_many_digits(name, rows):
    content = f"Año;{name}\n" + "".join(f"{1000 + k};{k},25\n" for k in range(rows))
    assert read(content.encode("cp1252"), name).values.tolist() == [k + 0.25 for k in range(rows)]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [("年份;损失金额", "gb18030"), ("年度;支払保険金", "cp932"), ("Год;Убыток", "cp1251")],
)
def test_another_code_page_is_read_by_position(header, encoding):
    assert read(f"{header}\n2020;5\n2021;7\n".encode(encoding), 2).values.tolist() == [5, 7]


def test_numpy_writes_its_header_as_a_comment():
    assert read("# year loss\n2020 1.5\n2021 2.5\n", "loss").values.tolist() == [1.5, 2.5]


def test_a_long_row():
    values = np.random.default_rng(0).pareto(2, 20_000).tolist()
    for delimiter in (", ", ",", " ", ";"):
        assert read(delimiter.join(map(repr, values))).values.tolist() == values


@pytest.mark.parametrize("seed", range(80))
def test_any_mixture_of_habits_is_exact(seed, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 200)
    pick = random.Random(seed).choice
    mark, group = pick([".,", ". ", ".'", ",.", ",\u00a0", (".", ""), (",", "")])
    delimiter, money = pick(",;\t|"), pick(["{}", "${}", "{} €", "CHF {}", " {} "])
    others, decimals = pick([[], ["a b"], ["2020-01-05", "x,y;z"]]), pick([1, 2, 15])
    values = np.random.default_rng(seed).standard_cauchy(40) * 10 ** pick([0, 3, 6])

    def line(cells):
        cells = [f'"{cell}"' if delimiter in cell else cell for cell in cells]
        return delimiter.join(cells)

    lines = [
        *pick([[], ["Claims of 2020", ""], ["# a, b; c"]]),
        line([*"AB"[: len(others)], "Loss"]),
    ]
    expected, rows = [], []
    for value in values:
        lines += pick([[], [], [], [""], [line([*others, "NA"])]])
        digits = f"{abs(value):,.{decimals}f}"
        cell = money.format(digits.translate({ord("."): mark, ord(","): group})).strip()
        lines.append(
            line([*others, pick(["-{}", "({})", "−{}"]).format(cell) if value < 0 else cell])
        )
        expected.append(float(f"{value:.{decimals}f}"))
        rows.append(len(lines))
    reading = read(pick(["\n", "\r\n", "\r"]).join(lines).encode(pick(["utf-8", "utf-16"])))
    assert reading.values.tolist() == expected
    assert reading.rows.tolist() == rows


def test_a_late_cell_settles_the_mark_of_earlier_blocks(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 200)
    start = "loss\n" + "1,234\n" * 400
    assert read(start + "0,5\n").values[0] == 1.234
    assert read(start + "0.5\n").values[0] == 1234


def test_scrambled_text_gives_numbers_or_a_one_line_error():
    pieces = [*'0123,,;\t|  \n\n\n\r"#.-e%(', "NA", "loss", "1.5", "12", "sep=", "é", "Total"]
    draw, outcomes = random.Random(0), set()
    for _ in range(400):
        content = "".join(draw.choices(pieces, k=draw.randint(1, 25)))
        try:
            reading = read(content, header=draw.choice([None, None, True, False]))
            outcomes.add(bool(np.isfinite(reading.values).all()))
        except fd.InputError as error:
            outcomes.add(f"{len(str(error).splitlines())} line")
    assert outcomes == {True, "1 line"}
