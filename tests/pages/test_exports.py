import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import fdiv_core as fd
from pages.charts import bundle
from pages.exports import drawing, latex
from pages.exports.lesson import Step
from pages.tour import staging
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
        if row["Status"] == "attained"
    ]
    assert len(rows) > 3
    for row in rows:
        assert pytest.approx(row["Bound"].exact, rel=1e-6) in printed


def test_the_code_reads_the_file_whatever_its_names(capsys, tmp_path, monkeypatch):
    app = hostile_app()
    (tmp_path / "a'b $_%.csv").write_text(HOSTILE_FILE)
    monkeypatch.chdir(tmp_path)
    printed = printed_by_code(app, capsys)
    assert (printed[0], *printed[3:5]) == (pytest.approx(8.97911212877), 4, 10)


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
    code = shown(opened("compare"), "python")
    assert code.isascii()
    assert shown(hostile_app(), "python").isascii()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, check=True
    )
    assert rb"Pearson \u03c7" in done.stdout


def test_a_stray_file_among_the_scripts_is_ignored(tmp_path, monkeypatch):
    shutil.copytree(bundle.SCRIPTS, tmp_path, dirs_exist_ok=True)
    for name in (".DS_Store", "._panel.js", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\0\x80\xff")
    monkeypatch.setattr(bundle, "SCRIPTS", tmp_path)
    assert bundle.script_files.__wrapped__().keys() == bundle.script_files().keys() > {"panel.js"}


def drawn_by_code(app):
    exec(shown(app, "python"), names := {})
    return names


def test_the_code_draws_the_plane_from_the_core():
    app = opened(divergence="kl", clip=9, pin_divergence="chi2", pin_loss="normal", pin_budget=1)
    names, best = drawn_by_code(app), panel_of(app)["readout"]["best"]
    contours, star, *_ = names["fig"].data
    assert star.x[0] == pytest.approx(best["lam"])
    lam, c = contours.x[20], names["y_centre"] + names["y_width"] * np.sinh(contours.y[30])
    exact = fd.bound("kl", fd.loss("pareto", alpha=3).clip(9), 0.1, lam, c)
    assert best["value"] + 10 ** contours.z[30][20] == pytest.approx(exact)


@pytest.mark.parametrize(
    "link", [*staging.PAGES, "compare?match=nu", "explore?loss=normal:loc=1e9"]
)
def test_the_code_draws_every_chart_where_the_app_has_it(link):
    step = Step("a", f"/{link}")
    stage = staging.finished(staging.Stage(step, staging.first_view(step, None)).gather(True))
    for name, figure in stage.figures.items():
        exec(program := "\n".join(drawing.lines(name, figure)), names := {})
        assert program.isascii()
        assert "var(--" not in program
        ours = [x for x in figure.message()["data"] if "x" in x]
        assert len(names["fig"].data) == len(ours) > 0
        for drawn, trace in zip(names["fig"].data, ours, strict=True):
            for way in "xy":
                there = np.asarray(trace[way], float)
                if len(drawn[way]) == there.size:  # a line across the chart has only its two ends
                    seen = np.isfinite(there) & (there != 1e-300)
                    found = np.array(drawn[way], float)[seen]
                    assert found == pytest.approx(there[seen], rel=1e-5, abs=1e-5), name
