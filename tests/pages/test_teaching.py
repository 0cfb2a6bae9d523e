"""The lessons that ship, presenting and exercises."""

import math
import re
from urllib.parse import parse_qsl

import pytest

import fdiv_core as fd
from pages.charts.bundle import encode
from pages.exports import lesson
from pages.exports.lesson import read_shipped
from pages.exports.step import Step
from pages.shell import links
from pages.shell.blocks import verbatim
from pages.shell.boards import finish
from pages.tour import staging
from pages.tour.settings import unwrap
from tests.cases import ROOT
from tests.pages.building import open_link
from tests.pages.running import (
    assert_drawable,
    checked,
    labelled,
    link_of,
    opened,
    panel_of,
    panels_of,
    rows_of,
    sent,
    state_of,
    visited,
)

PARETO = fd.loss("pareto", alpha=3)
STEPS = {
    f"{name}-{k}": x for name, one in read_shipped().items() for k, x in enumerate(one.steps, 1)
}


def staged(name, **moves):
    step = STEPS[name]
    known = staging.list_settings(staging.find_page(step.path))
    view, problems = links.move(staging.open_step(step, None), known, moves)
    assert not problems
    return finish(staging.build_step(step, view))


def mean_of_nu(app):
    *_, figure = panel_of(app)["figures"].values()
    labels = [x["text"] for x in figure["layout"]["annotations"]]
    return next(float(x.split()[-1]) for x in labels if "mean of ν" in x)


def followed(app, label):
    (link,) = (one.proto for one in app.get("page_link") if one.proto.label.startswith(label))
    return opened(link.page, **dict(parse_qsl(link.query_string)))


def test_next_walks_through_every_step():
    app = opened("tour")
    for rank, step in enumerate(read_shipped()["tour"].steps, 1):
        assert app.main.subheader[0].value == verbatim(step.title)
        assert_drawable(panel_of(app))
        assert not app.warning
        if rank < 14:
            checked(labelled(app.button, "Next").click().run())
    assert link_of(app)["step"] == "14"


@pytest.mark.parametrize("version", ["1", "2"])
def test_an_old_link_to_a_step_of_the_tour_shows_its_case(version):
    released = lesson.read((ROOT / "tests/data/lessons/65ed6fb/tour.toml").read_bytes())
    for place, old in enumerate(released.steps, 1):
        view, problems = open_link("tour", {"v": version, "step": place})
        step, page, now = unwrap(view)
        then = staging.open_step(old, None)
        assert (problems, step.path, step.controls) == ([], old.path, old.controls)
        assert set(old.charts) <= set(step.charts)
        for setting in (x for x in page.settings if x.name in old.query):
            assert now[setting] == then[setting]
        assert now.loss.label == then.loss.label


def test_released_links_show_what_they_showed():
    boosted = (1.5 + 29 * 0.05 * 1.5 * 20 ** (1 / 3)) / (1 + 29 * 0.05)
    assert mean_of_nu(opened("tour", step=1, dial=30)) == pytest.approx(boosted, abs=5e-4)
    assert mean_of_nu(opened("tour", step=2, dial=0.12)) == 1.8
    for step, dial, div, loss in [
        (5, 100, "kl", PARETO.clip(100)),
        (5, 1e9, "kl", PARETO.clip(10_000)),
        (6, 3.5, "power:p=3.5", PARETO),
        (6, 1.5, "power:p=1.5", PARETO),
    ]:
        shown = panel_of(opened("tour", step=step, dial=dial))["readout"]["value"]
        assert shown == pytest.approx(fd.optimize(div, loss, 0.1).value)
    flat = fd.optimize("hellinger", PARETO.clip(40), 0.1).value
    assert mean_of_nu(opened("tour", step=7, dial=40)) == pytest.approx(flat, rel=1e-3)
    assert state_of(panel_of(opened("tour", step=8, dial=99.6)))["n"] == 100
    shown = panel_of(opened("tour", step=3, lam=0.4, c=-3))["readout"]["value"]
    assert shown == pytest.approx(fd.bound("chi2", PARETO, 0.1, 0.4, -3))


def test_a_moved_step_keeps_its_link_and_opens_on_its_page():
    app = sent(opened("tour", step=6), "tour-10-picture", **{"divergence.p": 3.5})
    assert link_of(app)["moved"] == "divergence.p=3.5"
    full = followed(app, "Open this in")
    assert not full.warning
    assert panel_of(full)["readout"]["value"] == panel_of(app)["readout"]["value"]
    app = sent(opened("tour", lesson="gallery", step=8), "gallery-8-picture", boost=9, tail=0.2)
    again = state_of(panel_of(opened("tour", **link_of(app))))
    assert (again["boost"], again["tail"]) == (9, 0.2)


def test_explore_points_newcomers_to_the_tour():
    app = opened()
    assert "tour" in app.get("page_link")[0].proto.label
    assert not visited(visited(app, "tour"), "explore").get("page_link")


@pytest.mark.parametrize("name", [name for name, step in STEPS.items() if step.view])
def test_every_step_shows_its_charts_its_case_and_the_control_that_it_speaks_of(name):
    finish(staging.check(stage := staged(name)))
    panel, task = (
        stage.assemble(),
        stage.step.text.partition("**Try it.**")[2] + stage.step.question,
    )
    assert set(stage.step.charts) <= set(panel.figures)
    assert encode(panel)["caption"]["html"]
    symbols = {x.symbol for x in panel.controls.sliders if not x.hidden}
    letters = {"rho": "ρ", "lambda": "λ", "alpha": "α", "varepsilon": "ε", "nu": "ν"}
    moved = re.findall(r"(?:Raise|Lower|Move|Double|Quadruple)[a-z ]* \$\\?(\w+)\$", task)
    assert task
    assert symbols
    assert {letters.get(x, x) for x in moved} <= symbols


@pytest.mark.parametrize("name", ["tour", "gallery", "donsker-varadhan", "why-divergences-differ"])
def test_the_lesson_files_of_the_release_still_open(name):
    content = (ROOT / f"tests/data/lessons/65ed6fb/{name}.toml").read_bytes()
    released = lesson.read(content)
    assert len(released.steps) >= 7
    finish(staging.check_lesson(released, None))


def test_the_gallery_shows_what_it_claims():
    readouts = [staged(f"gallery-{k}").assemble().readout for k in range(1, 6)]
    statuses = [staged(f"gallery-{k}").view.case.best.status for k in (2, 3, 4)]
    assert readouts[0].value == math.inf
    assert statuses == ["attained", "boundary", "saturated"]
    assert staged("gallery-3", budget="0.01").view.case.best.status == "attained"
    assert staged("gallery-5", form="plain").assemble().readout.value > 2 * readouts[4].value
    assert f"{readouts[1].value:.4g}" in STEPS["gallery-2"].text
    assert f"{staged('gallery-3').view.case.best.nu.atom:.3g}" in STEPS["gallery-3"].text
    assert (
        f"{staged('gallery-5', form='plain').assemble().readout.value:.4g}"
        in STEPS["gallery-5"].text
    )
    assert "Clip the loss" not in staged("gallery-1").assemble().caption.html
    rows = rows_of(encode(staged("gallery-11").assemble())["tables"]["failures"])
    wrong, right = (int(rows[x]["Failures"]) for x in ("KL, wrongly applied", "Power p = 3"))
    assert wrong > 100 > 2 * right


def test_donsker_varadhan_is_what_its_lesson_says():
    def bound(step, **moves):
        return staged(f"donsker-varadhan-{step}", **moves).assemble().readout.value

    assert bound(1) == pytest.approx(0.4 / 2 + 0.5 / 0.4)
    assert bound(2) == pytest.approx((-math.log(1 - 0.4) + 0.5) / 0.4)
    assert bound(2, lam="1") == bound(3, clip="none") == math.inf
    assert bound(6) > bound(6, c="-0.5") == pytest.approx(bound(1, lam="1")) == 1
    assert bound(7) == pytest.approx(1.5 + math.sqrt(0.1 * 0.75))


def test_the_tour_shows_the_tail_that_has_no_mean():
    traces = {x.uid: x for x in staged("tour-9").assemble().figures["tails/unclipped"].traces}
    assert traces["envelope-kl"].y[-1] > traces["slope"].y[-1] > traces["envelope-chi2"].y[-1]


def test_the_names_in_the_docs_are_those_of_the_pages():
    table = (ROOT / "docs/lessons.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(/[^`]*)` \|(.*)\|(.*)\|$", table)
    assert len(rows) >= len(staging.PAGES)
    for link, *names in rows:
        step = Step("a", link)
        stage = finish(staging.build_page(step, staging.open_step(step, None)))
        for key, listed in zip(("charts", "tables"), names, strict=True):
            assert set(re.findall("`(.*?)`", listed)) <= set(stage.list_names()[key]), link


def test_the_tour_gives_back_the_point_that_it_borrows():
    app = visited(opened(divergence="kl", loss="normal", lam=2, c=1), "tour")
    for _ in range(2):
        checked(labelled(app.button, "Next").click().run())
    assert state_of(panel_of(visited(app, "explore"))) == {"lam": 2, "c": 1, "budget": 0.1}


def test_a_presentation_has_only_the_chosen_controls():
    app = opened(present=1, controls="budget,loss")
    controls = panel_of(app)["controls"]
    assert [x["name"] for x in controls["sliders"] if not x["hidden"]] == ["budget", "loss.alpha"]
    assert not controls["seek"]
    assert [box.label for box in app.selectbox] == ["Distribution"]
    assert not [*app.toggle, *app.button]
    link = link_of(sent(app, **{"loss.alpha": 4}))
    assert (link["present"], link["controls"]) == ("1", "budget;loss")


@pytest.mark.parametrize("page", ["explore", "compare", "tails", "duality", "pac-bayes", "tour"])
def test_a_presentation_can_leave_out_every_control(page):
    app = opened(page, present=1, controls="")
    assert not [
        *app.selectbox,
        *app.toggle,
        *app.button,
        *app.text_input,
        *app.radio,
        *app.button_group,
    ]
    for content in panels_of(app):
        assert all(one["hidden"] for one in content.get("controls", {}).get("sliders", []))


def test_an_exercise_shows_nothing_of_the_optimum():
    app = opened(exercise=1, follow=1)
    content = panel_of(app)
    uids = " ".join(t["uid"] for figure in content["figures"].values() for t in figure["data"])
    assert not re.search("best|band|valley|row|refined|grid", uids)
    assert content["readout"]["value"] > 1.02 * content["readout"]["best"]["value"]
    assert not any("1.77" in text.value for text in app.markdown)
