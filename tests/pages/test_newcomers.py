"""What a newcomer needs of every page: a question, plain words, and one meaning for each symbol."""

import math
import re
from itertools import combinations

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import parse_divergence
from fdiv_core.losses import LOSSES, TRANSFORMS
from fdiv_core.paper import EVERY
from pages.charts.bundle import script_files
from pages.charts.scales import number
from pages.charts.theme import divergence_line
from pages.pac_bayes import own_model
from pages.pac_bayes.calculator import calculator_section
from pages.pac_bayes.settings import CAP, main_experiment
from pages.shell.blocks import Opening, flatten
from pages.shell.view import LOSS
from pages.tour.staging import PAGES
from tests.cases import ROOT
from tests.pages import glossary_table
from tests.pages.building import build_page, open_link
from tests.pages.running import (
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    rows_of,
    sent,
    visited,
)
from tests.pages.test_exports import shown
from tests.pages.test_my_lesson import view_of

JARGON = re.compile(
    r"\blaws?\b|attained|moment 2|exp\. moment|h log h|matched divergence|serves them all|no mean"
    r"|π itself|One more divergence"
)


def list_texts(item, key=""):
    """The texts of a message that a reader sees."""
    if isinstance(item, dict):
        hidden = ("meta", "live", "status", "uid", "opens")
        return [x for k, v in item.items() if k not in hidden for x in list_texts(v, k)]
    if isinstance(item, list):
        return [x for inner in item for x in list_texts(inner, key)]
    return [item] if isinstance(item, str) else []


@pytest.mark.parametrize("path", PAGES)
def test_a_page_opens_with_a_question_and_one_plain_sentence_and_has_no_jargon(path):
    view, _ = open_link(path, {})
    first, *_ = flatten(PAGES[path].show(view), with_sidebar=False)
    assert isinstance(first, Opening)
    assert re.fullmatch(r"[A-Za-z ,']+\?", first.title)
    assert re.fullmatch(r"[A-Za-z ,'-]+\.", first.text)
    words, panels = build_page(path, view)
    texts = [x.markdown for x in words] + list_texts(panels)
    assert not [text for text in texts if JARGON.search(text)]


def test_the_user_docs_and_the_lessons_say_distribution():
    paths = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("pages/tour/lessons/*.toml")]
    assert not [x.name for x in paths if re.search(r"(?i)\blaws?\b", x.read_text(encoding="utf-8"))]


def test_the_guide_has_the_glossary_that_the_app_shows():
    assert "| budget | ρ |" in glossary_table.TABLE
    assert glossary_table.DOC.read_text(encoding="utf-8") == glossary_table.up_to_date(), (
        "make docs"
    )


@pytest.mark.parametrize("path", PAGES)
def test_no_parameter_of_a_loss_has_the_symbol_of_one_of_the_pages_own_numbers(path):
    own = [x.parameter.symbol for x in PAGES[path].settings if x.parameter and x.tone]
    entries = [*TRANSFORMS.values(), *DIVERGENCES.values()]
    functions = [x.symbol for entry in entries for x in entry.parameters]
    shapes = {x.symbol for entry in LOSSES.values() for x in entry.parameters}
    every = [*own, *functions, *shapes]
    assert [x for x in every if every.count(x) > 1] == []


def test_no_two_divergences_share_a_colour():
    typed = ["power:p=1.25", "power:p=4", "power:p=-2", "custom:f=(t-1)^4", "custom:g=t^3"]
    colours = [divergence_line(x).color for x in [*EVERY, *map(parse_divergence, typed)]]
    assert len(set(colours)) == len(colours)
    for theme in re.split(r"&\.dark", script_files()["panel.css"], maxsplit=1):
        hues = re.findall(r"--hue-\d+: #(\w+)", theme)
        points = [np.array(list(bytes.fromhex(x)), dtype=float) for x in hues]
        assert min(np.linalg.norm(a - b) for a, b in combinations(points, 2)) > 30


@pytest.mark.parametrize("label", ["Clip the loss at 10", "Use Pearson χ² (power p = 2)"])
def test_after_a_remedy_the_big_number_is_the_optimum(label):
    app = checked(labelled(opened(divergence="kl").button, label).click().run())
    readout = panel_of(app)["readout"]
    assert readout["value"] == readout["best"]["value"]


@pytest.mark.parametrize("way", ["raw", "curvature", "nu"])
def test_each_row_of_the_ranking_opens_its_own_bound_in_explore(way):
    table = build_page("compare", open_link("compare", {"v": 3, "match": way})[0])[1][0]["tables"]
    rows = [row for row in table["ranking"]["rows"] if "opens" in row]
    assert len(rows) == 4
    for row in rows:
        view, problems = open_link(
            "explore", {k: x for k, x in row["opens"].items() if k != "page"}
        )
        expected = rows_of(table["ranking"])[row["cells"][0]]["Bound"].exact
        assert (problems, view.case.best.value) == ([], expected)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (999.94, "999.9"),
        (38812.5, "38,810"),
        (-1234567.0, "−1,235,000"),
        (2.5e15, "2.5e15"),
        (30.0**-3, "0.00003704"),
        (-1e-6, "−0.000001"),
        (9e-7, "9e−7"),
        (-math.inf, "−∞"),
    ],
)
def test_large_amounts_have_separators_and_small_ones_are_decimals(value, text):
    assert number(value) == text


def test_a_card_that_is_in_use_says_so_with_its_result():
    app = opened("data")
    assert not app.success
    button = next(x for x in app.button if x.key == "use-mean")
    (card,) = checked(button.click().run()).success
    worst = rows_of(panel_of(app)["tables"]["risk"])["Mean"]["At worst"]
    assert card.value.startswith(f"**In use.** The worst-case mean is **{worst}**")


def test_pac_bayes_opens_where_the_risks_differ_and_the_wrong_bound_fails():
    view, _ = open_link("pac-bayes", {"v": 3, "experiments": 1})
    experiment = main_experiment(view)
    assert np.abs(experiment.risks / experiment.task.true_risks - 1).max() > 0.1
    (table,) = (
        x["tables"]["failures"]
        for x in build_page("pac-bayes", view)[1]
        if "failures" in x["tables"]
    )
    assert int(rows_of(table)["KL, wrongly applied"]["Failures"]) > 1.5 * 50


def test_the_calculators_link_opens_on_its_number():
    app = opened("pac-bayes", v=3, part="calculator")
    checked(labelled(app.text_input, "Empirical risk").input("0.1").run())
    for link in (link_of(app), {"v": 2, "own_risk": 0.1}):
        certificate = panel_of(opened("pac-bayes", **link))["terms"]["numbers"]["certificate"]
        assert certificate == fd.risk_bound("chi2", 0.1, 1.5, variance=0.25, n=1000).value


def test_pac_bayes_takes_the_clip_and_keeps_its_noise_to_itself():
    assert view_of(visited(opened(clip=20), "pac-bayes"))[CAP] == 20
    assert view_of(visited(opened("pac-bayes"), "explore"))[LOSS] == LOSS.default


def test_dualitys_latex_has_its_own_numbers():
    app = sent(opened("duality"), "pair", t=3, s=1)
    assert r"f(t) + f^*(s) - st = 6.25 \ge 0" in shown(app, "latex")


def test_the_chart_along_a_shape_knows_where_a_squared_error_turns_infinite():
    chart = fd.chart("shape", loss="student_t:df=6", transform="distance:centre=0,power=2")
    assert chart.layout.title.text == "The bound is +∞ for df ≤ 4"


def test_the_code_of_data_draws_its_chart_with_a_fitted_tail():
    names = {}
    app = opened("data", v=3, fit_tail=0.1, transform="excess:level=3000", clip=5000)
    exec(shown(app, "python"), names)
    assert (
        names["fig"].layout.title.text
        == panel_of(app)["figures"]["risk"]["layout"]["title"]["text"]
    )


@pytest.mark.parametrize(
    ("query", "has_plus"), [({}, True), ({"divergence": "kl"}, False), ({"form": "refined"}, True)]
)
def test_the_caption_explains_a_plus_only_where_the_formula_has_one(query, has_plus):
    panel = panel_of(opened(clip=20, **query))
    assert ("<sub>+</sub>" in panel["caption"]["html"]) == has_plus
    assert bool(re.search(r"<mo>&#x0002B;</mo></msub>", panel["readout"]["moment"][0])) == has_plus


def test_the_sidebar_says_where_the_values_of_a_distribution_lie():
    said = f"at most {2 ** (1 / 4):.3g}, and 99.9% at most {1000 ** (1 / 4):.3g}."
    assert any(x.value.endswith(said) for x in opened(loss="pareto:alpha=4").caption)


@pytest.mark.parametrize(
    "query",
    [{"own_kind": kind} for kind in own_model.KIND.titles]
    + [{"own_kind": "bounded", "own_method": method} for method in own_model.METHOD.titles],
)
def test_the_calculator_names_every_symbol_of_its_inequality(query):
    view, _ = open_link("pac-bayes", {"v": 3, "part": "calculator", "own_budget": 0.1, **query})
    *blocks, panel = flatten(calculator_section(view))
    formula = re.search("<b>(.*)</b>", panel.caption.html)[1]
    assert not {"^", "_"} & set(formula)
    told = " ".join([panel.caption.words["symbols"], *(getattr(x, "label", "") for x in blocks)])
    symbols = set(re.findall(r"(?<![A-Za-z])[A-Za-zΓ](?![A-Za-z])|[ελσ]", formula)) - {"a", "e"}
    assert not [x for x in symbols if not re.search(rf"(?<!\w){x}(?!\w)", told)]
