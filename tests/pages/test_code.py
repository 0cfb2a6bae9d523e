"""A page's code prints every number on that page, through public names."""

import re

import numpy as np
import pytest

import fdiv_core as fd
from tests.pages.running import checked, labelled, opened, panels_of, state_of, to_number
from tests.pages.test_exports import shown

NUMBER = re.compile(r"(?<![\w.,^])[−-]?(?:\d+(?:,\d{3})*\.?\d*(?:e[−+-]?\d+)?|∞|inf\b)(?![\w,]\d)")
# Formulas, references to the paper, and words that only look like results.
NO_RESULT = re.compile(
    r"\$.*?\$|\*On change.*|(Table|Theorem|Remark|Section) \d|1 < p ≤ 2|first \d|[cpt] = [012]\b"
    r"|1/(λ|f″|x)|f″\(1\)|[\d.]+%(?=, the true risk)|largest \d|ν\\\* by \S+|In 1,000|of 1,000"
)


def list_cells(table):
    """Each number of a table, with the words that begin its row's name."""
    for row in table["rows"]:
        name = re.match(r"(.*?)(,|:| at your| above| under|$)", row["cells"][0])[1]
        for head, text in zip(table["columns"], row["cells"], strict=True):
            if head["kind"] in ("value", "number"):
                yield "" if name.isdigit() else name, text.rpartition(" = ")[2]


def list_readout(panel):
    readout, c = panel["readout"], state_of(panel)["c"]
    value, best = readout["value"], readout["best"]
    excess = value - best["value"]
    return {
        "the bound": [value],
        "the optimum": best.values(),
        "the three terms": [c, readout["base"] - c, value - readout["base"]],
        "above the optimum": [excess, 100 * excess / best["value"]],
    }


def on_the_page(app):
    """Each result, with the label that it must be printed under. A sentence's numbers have none."""
    texts, labelled_texts = [x.value for x in [*app.main.markdown, *app.warning, *app.success]], []
    for panel in panels_of(app):
        for table in panel["tables"].values():
            labelled_texts += list_cells(table)
            texts += [x for x in table["notes"] if "printed" in x]
            texts += [table["title"]] * table["title"].startswith("ν gives")
        for chart in panel["figures"].values():
            texts += [x["meta"].get("label", "") for x in chart["data"] if "t f" not in x["name"]]
        words = panel.get("caption", {}).get("words", {})
        texts += [words[x].split()[-1] for x in ("pin", "truth", "best") if x in words]
        if terms := panel.get("terms"):
            labelled_texts += [
                (k, repr(x)) for k, x in terms["numbers"].items() if k != "intercept"
            ]
            texts += [terms["note"]] * ("c*" in terms["note"])
        if "best" in panel.get("readout", {}):
            labelled_texts += [(k, repr(x)) for k, xs in list_readout(panel).items() for x in xs]
    labelled_texts += [("", text) for text in texts]
    return [(k, x) for k, text in labelled_texts for x in NUMBER.findall(NO_RESULT.sub("", text))]


def printed_under(label, output):
    lines = [line for line in output.splitlines() if label.casefold() in line.casefold()]
    return np.array([*map(to_number, NUMBER.findall("\n".join(lines)))])


def is_rounded_from(text, printed):
    """Whether one of the printed numbers gives this text, to its last digit."""
    mantissa, _, exponent = text.replace("−", "-").partition("e")
    value, last = to_number(text), 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    last = (
        5e-4 * abs(value)
        if text.lstrip("−").replace(",", "").isdigit()
        else min(last, 0.01 * abs(value))
    )
    return np.isclose(value, printed, 1e-9, last + 1e-11).any()


def assert_reproduced(app, capsys, least):
    expected, program = on_the_page(app), shown(app, "python")
    assert set(re.findall(r"\bfd\.(\w+)", program)) <= set(fd.__all__)
    assert not re.search(r"^from |import fdiv_core\.", program, re.MULTILINE)
    exec(program, {})
    output = capsys.readouterr().out
    assert len(expected) >= least
    assert not [(k, x) for k, x in expected if not is_rounded_from(x, printed_under(k, output))]


PIN = {"pin_divergence": "kl", "pin_loss": "gamma:shape=2", "pin_budget": 0.3}


@pytest.mark.filterwarnings("ignore:.*KL's own row, which needs n")  # the data are dependent
@pytest.mark.parametrize(
    ("page", "least", "query"),
    [
        ("explore", 15, {"form": "refined", "divergence": "power:p=1.7"} | PIN),
        ("explore", 13, {"divergence": "lin:theta=0.3", "loss": "normal:loc=2", "clip": 3}),
        ("explore", 14, {"divergence": "kl", "loss": "example"}),
        ("explore", 13, {"loss": "example", "transform": "excess:level=3000", "fit_tail": 0.2}),
        (
            "explore",
            13,
            {"loss": "0.5*normal+0.5*uniform", "transform": "distance:centre=1,power=2"},
        ),
        ("two-distributions", 24, {}),
        ("two-distributions", 6, {"compare": "tv", "truth": "uniform", "transform": "negated"}),
        ("compare", 12, {}),
        ("compare", 25, {"compare": "chi2;js", "printed": 1, "clip": 9}),
        ("compare", 15, {"compare": "kl;tv", "match": "nu", "divergence": "vincze_le_cam"}),
        ("geometry", 15, {}),
        ("tails", 12, {"divergence": "kl", "match": "curvature", "loss": "lognormal:sigma=0.7"}),
        ("duality", 15, {"budget": 3, "loss": "uniform"}),
        ("duality", 12, {"divergence": "reverse_chi2", "loss": "beta:a=2,b=5", "lam": 9, "c": 2}),
        ("pac-bayes", 50, {"cap": 3, "n": 200}),
        (
            "pac-bayes",
            10,
            {"own_input": "list", "own_risks": "0.3\n0.31"},
        ),
        ("pac-bayes", 10, {"loss": "example", "repeat": 0.5}),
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
    assert_reproduced(checked(labelled(app.button, "Run 30 experiments").click().run()), capsys, 24)
