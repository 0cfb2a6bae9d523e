import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import fdiv_core as fd
from pages.charts import bundle
from pages.exports import code, latex
from pages.shell.summary import write_chart_code
from pages.tour import staging
from tests.pages.building import build_page, open_link
from tests.pages.running import (
    checked,
    labelled,
    opened,
    panel_of,
    panel_with,
    rows_of,
    uploaded,
    visited,
)

HOSTILE = "=<b>_x_</b> \\input{/x} $&#%~^ é Ω 損 \"');print(1)#"
HOSTILE_FILE = f'"{HOSTILE.replace(chr(34), 2 * chr(34))}",w\n-1,1\n-2,1\n-3,1\n-10,1\n'


def shown(app, language):
    checked(labelled(app.button, "Export, code, or present").click().run())
    (block,) = (one for one in app.code if one.language == language)
    return block.value


def printed_by_code(app, capsys):
    exec(shown(app, "python"), {})
    words = capsys.readouterr().out.split()
    return [float(word) for word in words if re.fullmatch(r"-?\d[\d.e+-]*", word)]


def hostile_app():
    app = uploaded(opened("data", budget=2), HOSTILE_FILE, "a'b $_%.csv")
    next(x for x in app.button if "<b>" in x.label).click().run()
    app.toggle[0].set_value(True).run()
    return app


@pytest.mark.parametrize(
    "query",
    [
        {"form": "refined"},
        {"divergence": "lin:theta=0.3", "loss": "normal:loc=2", "clip": 3},
        {"divergence": "reverse:custom:f=-log(t)", "loss": "gamma:shape=2"},
    ],
)
def test_the_code_prints_what_explore_shows(query, capsys):
    app = opened(**query)
    readout, printed = panel_of(app)["readout"], printed_by_code(app, capsys)
    assert printed[:4] == pytest.approx(
        [*map(readout["best"].get, ("value", "lam", "c")), readout["value"]], rel=1e-12
    )


@pytest.mark.parametrize(
    ("page", "table", "query"),
    [
        ("compare", "ranking", {"match": "nu"}),
        ("compare", "ranking", {"match": "curvature"}),
        ("tails", "usable", {}),
    ],
)
def test_the_code_prints_the_ranking(page, table, query, capsys):
    app = opened(page, **query)
    printed = printed_by_code(app, capsys)
    rows = [
        row
        for row in rows_of(panel_with(app, table)["tables"][table]).values()
        if row["Bound"] not in ("?", "+∞")
    ]
    assert len(rows) > 3
    for row in rows:
        assert pytest.approx(row["Bound"].exact, rel=1e-6) in printed


def test_the_code_reads_the_file_whatever_its_names(capsys, tmp_path, monkeypatch):
    app = hostile_app()
    (tmp_path / "a'b $_%.csv").write_text(HOSTILE_FILE)
    monkeypatch.chdir(tmp_path)
    printed = printed_by_code(app, capsys)
    assert (printed[0], printed[3], printed[5]) == (pytest.approx(8.97911212877), 4, 10)


def test_text_is_escaped():
    assert latex.text("a_1 χ² −5% \\é") == r"a\_1 $\chi {}^2$ $-$5\% $\backslash$\'{e}"


def test_the_latex_of_every_page_compiles(tmp_path):
    if not shutil.which("pdflatex"):
        missing = "No pdflatex on PATH."
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    app = hostile_app()
    documents = [shown(app, "latex"), shown(visited(app, "compare", compare="kl;js"), "latex")]
    for page, query in [
        ("explore", {"form": "refined", "lam": 1e-9}),
        ("explore", {"divergence": "kl"}),
        ("explore", {"divergence": "exp"}),
        ("pac-bayes", {"cap": 3}),
        ("compare", {"match": "curvature", "printed": 1, "divergence": "js"}),
        ("tails", {"divergence": "reverse:custom:g=t^2*log1p(t)"}),
        ("duality", {"divergence": "custom:f=1e-5*(abs(t-1)^2.5+max(t-2,0)^2/2)"}),
    ]:
        documents.append(shown(opened(page, **query), "latex"))
    assert "8.979112129" in documents[0]
    assert "the negative of column" in documents[0]
    assert "Jensen--Shannon" in documents[6]
    for document in documents:
        assert document.isascii()
        (tmp_path / "a.tex").write_text(document)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "a.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout[-600:]


@pytest.mark.parametrize("page", ["explore", "data"])
def test_the_code_for_the_example_needs_no_file(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    best = panel_of(opened(loss="example"))["readout"]["best"]["value"]
    assert printed_by_code(opened(page, loss="example"), capsys)[0] == pytest.approx(
        best, rel=1e-12
    )


def test_the_code_for_pasted_losses_holds_them(capsys):
    app = opened("data", budget=2)
    labelled(app.text_area, "Losses").input("1, 2, 3, 10")
    checked(labelled(app.button, "Read them").click().run())
    assert printed_by_code(app, capsys)[0] == pytest.approx(8.97911212877)


def test_the_code_runs_where_only_ascii_can_be_printed():
    program = shown(opened("compare"), "python")
    assert program.isascii()
    assert shown(hostile_app(), "python").isascii()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, check=True
    )
    assert rb"Pearson \u03c7" in done.stdout


def test_a_stray_file_among_the_scripts_is_ignored(tmp_path, monkeypatch):
    shutil.copytree(bundle.SCRIPTS, tmp_path, dirs_exist_ok=True)
    for name in (".DS_Store", "._panel.js", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\0\x80\xff")
    monkeypatch.setattr(bundle, "SCRIPTS", tmp_path)
    assert bundle.script_files.__wrapped__().keys() == bundle.script_files().keys() > {"panel.js"}


def test_the_codes_chart_follows_a_change_to_its_loss():
    program = shown(opened(loss="lognormal:sigma=0.5", clip=9), "python")
    for sigma in (0.5, 0.7):
        exec(program.replace("sigma=0.5", f"sigma={sigma}"), names := {})
        (star,) = (trace for trace in names["fig"].data if trace.name == "optimum")
        best = fd.optimize("chi2", fd.loss("lognormal", sigma=sigma).clip(9), 0.1)
        assert (star.x[0], star.y[0]) == pytest.approx((best.lam, best.c))


@pytest.mark.parametrize(
    ("path", "name", "setting", "old", "new"),
    [
        ("explore", "plane", "lam", 0.3, 0.6),
        ("duality", "conjugate", "s", 1.5, 2.5),
        ("data", "risk", "confidence", 0.9, 0.8),
        ("pac-bayes", "certificates", "n", 20, 30),
    ],
)
def test_an_edit_of_one_variable_reaches_the_figure(path, name, setting, old, new):
    def write(value):
        page, view = staging.PAGES[path], open_link(path, f"v=2&c=-2&{setting}={value}")[0]
        export = page.export(view)
        return code.program([*export.code, *write_chart_code(page, view, name, export)])

    def draw(program):
        exec(program, names := {})
        return names["fig"].to_json()

    edited = write(old).replace(f"\n{setting} = {old}\n", f"\n{setting} = {new}\n")
    assert draw(edited) == draw(write(new)) != draw(write(old))


@pytest.mark.parametrize(
    ("path", "query"),
    [
        ("explore", "clip=9&follow=1&pin_divergence=kl&pin_loss=normal&pin_clip=2"),
        ("explore", "loss=example&clip=5000"),
        ("compare", "v=2&loss=pareto:alpha=3&clip=none&detail=full"),
        ("geometry", "pi=0.2;0.3;0.5"),
        ("duality", "t=3"),
        ("pac-bayes", "v=2&n=20&cap=3"),
        ("data", "above=4000"),
    ],
)
def test_the_code_draws_each_chart_of_its_page(path, query):
    page, view = staging.PAGES[path], open_link(path, query)[0]
    export = page.export(view)
    exec(code.program(export.code), names := {})
    for panel in build_page(path, view)[1]:
        for name, figure in panel["figures"].items():
            exec("\n".join(write_chart_code(page, view, name, export)), names)
            assert names["fig"].layout.title.text == figure["layout"]["meta"]["bareTitles"]["title"]
            drawn = [np.array(x.customdata, float) for x in names["fig"].data if x.customdata]
            ours = [x["customdata"] for x in figure["data"] if x.get("customdata") is not None]
            assert len(drawn) == len(ours)
            for theirs, own in zip(drawn, ours, strict=True):
                own = np.array(own, float)
                assert theirs[np.isfinite(own)] == pytest.approx(own[np.isfinite(own)]), name
