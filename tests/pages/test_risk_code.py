"""The code of Data prints every number on the page, through public names."""

import re

import numpy as np
import pytest

import fdiv_core as fd
from tests.pages.running import checked, labelled, opened, panels_of, to_number, uploaded
from tests.pages.test_code import list_cells, printed_under
from tests.pages.test_exports import shown

NUMBER = re.compile(r"(?<![\w.,])[−-]?(?:\d+\.?\d*(?:e[−+-]?\d+)?|∞|inf\b)(?![\w,]\d)")
# Levels, formulas, counts, and the parameters in the names of laws and divergences.
NO_RESULT = re.compile(
    r"[\d.]+%|1/x|\(p − 1\)|\(1 − β\)|largest \d|\w\([\d.]+\)|[pθ] = [\d.]+"
    r"|sample of [\d,]+"
)
NO_ANSWER = re.compile("values from|no finite variance")
LOSSES = np.random.default_rng(0).pareto(1.2, 300) - 0.5


def on_the_page(app):
    """The results in tables, notes, titles and sentences. Row numbers are none."""
    texts = [x.value for x in [*app.markdown, *app.warning] if not NO_ANSWER.search(x.value)]
    cells = []
    for panel in panels_of(app):
        for table in (x for name, x in panel["tables"].items() if name != "file"):
            cells += list_cells(table)
            texts += table["alerts"] + table["notes"] * ("Divergence" in str(table["columns"]))
        for name, chart in panel["figures"].items():
            texts += [chart["layout"]["title"]["text"]] * (name in ("risk", "survival"))
            texts += [trace["meta"].get("label", "") for trace in chart["data"]]
    cells += [("", text) for text in texts]
    return [(k, x) for k, text in cells for x in NUMBER.findall(NO_RESULT.sub("", text))]


def assert_reproduced(app, capsys, given):
    """`given` are numbers that the page repeats from its settings."""
    expected, program = on_the_page(app), shown(app, "python")
    assert set(re.findall(r"\bfd\.(\w+)", program)) <= set(fd.__all__)
    assert "\nfrom " not in program
    exec(program, {})
    output = capsys.readouterr().out
    assert len(expected) > 12
    for label, text in expected:
        printed = [*([] if label else given), *printed_under(label, output)]
        assert np.isclose(to_number(text), printed, 6e-4, 0).any(), (label, text)
    return [line.split() for line in output.splitlines()]


@pytest.mark.parametrize(("weighted", "divergence"), [(False, "chi2"), (True, "hellinger")])
def test_the_code_of_data(weighted, divergence, capsys, tmp_path, monkeypatch):
    text = "\n".join(["loss,other", *(f"{x},{1 + k % 3}" for k, x in enumerate(LOSSES))])
    monkeypatch.chdir(tmp_path)
    (tmp_path / "losses.csv").write_text(text)
    app = uploaded(opened("data", divergence=divergence, budget=0.03, times=3), text)
    checked(labelled(app.button, "Use column `'loss'`").click().run())
    if weighted:
        checked(labelled(app.selectbox, "Weight column").select("other").run())
    sliders = [x for panel in panels_of(app) for x in panel.get("controls", {}).get("sliders", ())]
    assert_reproduced(app, capsys, [slider["value"] for slider in sliders])


@pytest.mark.parametrize(
    ("sides", "label"), [([1], "above at 20"), ([1, -1], "below at −20 and above at 20")]
)
def test_a_tail_with_no_variance_gets_a_question_and_its_answer_reaches_the_code(
    sides, label, capsys, tmp_path, monkeypatch
):
    values = np.outer(sides, np.linspace(1, 0, 300, endpoint=False) ** (-1 / 1.2)).ravel()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "losses.csv").write_text(text := "\n".join(map(str, values)))
    app = uploaded(opened("data"), text)
    (question,) = (x.value for x in app.warning)
    assert "no finite variance" in question
    assert "=" not in question
    assert not any("**between" in x.value for x in app.markdown)
    checked(labelled(app.button, f"Clip the loss {label}").click().run())
    clipped = values.clip(-20, 20)
    high = clipped.mean() + 1.959964 * clipped.std() / values.size**0.5
    assert any(f"clipped {label}" in x.value and f"{high:.4g}**" in x.value for x in app.markdown)
    sliders = [x for panel in panels_of(app) for x in panel.get("controls", {}).get("sliders", ())]
    assert_reproduced(app, capsys, [20, -20, *(slider["value"] for slider in sliders)])
    assert checked(labelled(app.button, "Remove the clip").click().run()).warning
    checked(labelled(app.button, f"Clip the loss {label}").click().run())
    assert not any("clipped" in x.value for x in uploaded(app, "1\n2\n30\n100").markdown)
