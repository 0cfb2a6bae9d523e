"""A page's code prints every number on that page, through public names."""

import re

import numpy as np
import pytest

import fdiv_core as fd
from tests.pages.running import checked, labelled, opened, panels_of, state_of, to_number
from tests.pages.test_exports import shown

NUMBER = re.compile(r"(?<![\w.,^])[−-]?(?:\d+\.?\d*(?:e[−+-]?\d+)?|∞|inf\b)(?![\w,]\d)")
# Formulas, references to the paper, and words that only look like results.
NO_RESULT = re.compile(
    r"\$.*?\$|\*On change.*|(Table|Theorem|Remark|Section) \d|1 < p ≤ 2|first \d|[cpt] = [012]\b"
    r"|1/(λ|f″)|f″\(1\)|[\d.]+%(?=, the true risk)|largest \d|differ by \S+|In 1,000|of 1,000"
)


def on_the_page(app):
    """The results in read-outs, tables, captions, sentences and the labels of lines."""
    texts = [x.value for x in [*app.main.markdown, *app.warning, *app.success]]
    for panel in panels_of(app):
        for table in panel["tables"].values():
            cells = [zip(table["columns"], row["cells"], strict=True) for row in table["rows"]]
            texts += [x for row in cells for head, x in row if head["kind"] in ("value", "number")]
            texts += [x for x in table["notes"] if "printed" in x]
            texts += [table["title"]] * table["title"].startswith("ν gives")
        for chart in panel["figures"].values():
            texts += [x["meta"].get("label", "") for x in chart["data"] if "t f" not in x["name"]]
        words = panel.get("caption", {}).get("words", {})
        texts += [words[x].split()[-1] for x in ("pin", "truth", "best") if x in words]
        if terms := panel.get("terms"):
            texts += [repr(x) for name, x in terms["numbers"].items() if name != "intercept"]
            texts += [terms["note"]] * ("c*" in terms["note"])
        if (readout := panel.get("readout")) and "best" in readout:
            value, best, c = readout["value"], readout["best"], state_of(panel)["c"]
            terms = c, readout["base"] - c, value - readout["base"]
            excess = value - best["value"]
            texts += map(
                repr, [*terms, value, *best.values(), excess, 100 * excess / best["value"]]
            )
    return NUMBER.findall(" ; ".join(NO_RESULT.sub("", x) for x in texts))


def is_rounded_from(text, printed):
    """Whether one of the printed numbers gives this text, to its last digit."""
    mantissa, _, exponent = text.replace("−", "-").partition("e")
    value, last = to_number(text), 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    last = 5e-4 * abs(value) if text.lstrip("−").isdigit() else min(last, 0.01 * abs(value))
    return np.isclose(value, printed, 1e-9, last + 1e-11).any()


def assert_reproduced(app, capsys, least):
    expected, program = on_the_page(app), shown(app, "python")
    assert set(re.findall(r"\bfd\.(\w+)", program)) <= set(fd.__all__)
    assert not re.search(r"^from |import fdiv_core\.", program, re.MULTILINE)
    exec(program, {})
    printed = np.array([*map(to_number, NUMBER.findall(capsys.readouterr().out))])
    assert len(expected) >= least
    assert not [x for x in expected if not is_rounded_from(x, printed)]


PIN = {"pin_divergence": "kl", "pin_loss": "gamma:shape=2", "pin_budget": 0.3}


@pytest.mark.filterwarnings("ignore:.*KL's own row, which needs n")  # the data are dependent
@pytest.mark.parametrize(
    ("page", "least", "query"),
    [
        ("explore", 15, {"form": "refined", "divergence": "power:p=1.7"} | PIN),
        ("explore", 13, {"divergence": "lin:theta=0.3", "loss": "normal:loc=2", "clip": 3}),
        ("explore", 14, {"divergence": "kl", "loss": "example"}),
        ("compare", 12, {}),
        ("compare", 25, {"compare": "chi2;js", "printed": 1, "clip": 9}),
        ("compare", 15, {"compare": "kl;tv", "match": "nu", "divergence": "vincze_le_cam"}),
        ("geometry", 15, {}),
        ("duality", 15, {"budget": 3, "loss": "uniform"}),
        ("duality", 12, {"divergence": "reverse_chi2", "loss": "beta:a=2,b=5", "lam": 9, "c": 2}),
        ("pac-bayes", 50, {"cap": 3, "n": 200}),
        (
            "pac-bayes",
            10,
            {"loss": "example", "repeat": 0.5, "own_input": "list", "own_risks": "0.3\n0.31"},
        ),
    ],
)
def test_the_code_prints_every_number(page, least, query, capsys):
    assert_reproduced(opened(page, **query), capsys, least)


def test_a_divergence_with_no_answer_does_not_stop_the_rest_of_the_code(capsys):
    query = {"compare": "tv", "divergence": "jeffreys", "loss": "student_t:df=1", "clip": 9}
    loss = fd.loss("student_t", df=1).clip(9)
    with pytest.raises((fd.InputError, fd.ConvergenceError)) as refusal:
        fd.optimize("jeffreys", loss, 0.1)
    exec(shown(opened("compare", **query), "python"), {})
    printed = capsys.readouterr().out
    assert printed.startswith(str(refusal.value))
    assert str(fd.optimize("tv", loss, 0.1).value) in printed


def test_the_code_repeats_the_experiments(capsys, monkeypatch):
    for module in ("fdiv_core.pac_bayes", "fdiv_core.pac_bayes.simulation"):
        monkeypatch.setattr(f"{module}.EXPERIMENTS", 30)
    app = opened("pac-bayes", certificates="main", n=37)
    assert_reproduced(checked(labelled(app.button, "Run 30 experiments").click().run()), capsys, 25)
