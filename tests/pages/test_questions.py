"""Format 2 of a lesson: questions, steps of words alone, choices, and round stops."""

import math
import re
from dataclasses import replace

import pytest

import fdiv_core as fd
from pages.charts.panel import Slider
from pages.charts.scales import Warp
from pages.exports import lesson
from pages.exports.lesson import Lesson, read_shipped
from pages.exports.question import write_words
from pages.exports.step import Step
from pages.shell.boards import finish
from pages.shell.my_lesson import MY_LESSON
from pages.shell.recording import Recorder, _space_stops
from pages.tour import saving, staging
from tests.pages.running import checked, labelled, link_of, opened, panel_of, panels_of
from tests.pages.test_lesson_format import tried
from tests.pages.test_my_lesson import restored, view_of

START = 'format = 2\ntitle = "T"\n[[step]]\ntitle = "a"\n'
VIEW = 'view = "/?v=3&clip=20&follow=1"\ncharts = ["measures"]\n'


def write(rest):
    return finish(saving.write_lesson(lesson.read(START + rest), None, most_stops=2))


@pytest.mark.parametrize("answer", [0, 0.5, -3, math.inf, -math.inf, 1e-30])
def test_a_question_reads_back(answer):
    step = Step("a", question=r"$\nu$?", answer=answer, tolerance=0, solution="So.")
    assert lesson.read(str(Lesson("T", (step,)))).steps == (step,)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ('question = "?"\nanswer = "0.5"', "number with no quotes"),
        ('question = "?"\nanswer = nan', "number with no quotes"),
        ('question = "?"\nanswer = true', "number with no quotes"),
        ('question = "?"\nanswer = 1\ntolerance = -1', "tolerance must be"),
        ("answer = 0", "question is missing"),
        ('question = "?"\nsolution = "s"\ntolerance = 0', "answer is missing"),
        ('question = "?"', "needs an answer or a solution"),
        ('question = "$E_\\nu h$"\nanswer = 1', "would lose its backslash"),
        ('charts = ["plane"]', "view is missing"),
        (VIEW + 'choices = { divergence = "kl" }', "choices must list"),
        (VIEW + 'choices = { divergence = ["kl", "kll"] }', "in choices.*kll"),
        (VIEW + 'choices = { colour = ["red"] }', "no setting 'colour'"),
        (VIEW + f"choices = {{ budget = {list(range(13))} }}", "12 combinations"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_question_or_choice_is_named_with_its_cause(rest, cause):
    with pytest.raises(fd.InputError, match=f"^step 1.*{cause}"):
        tried(START + rest)


def test_format_1_is_told_what_needs_format_2():
    with pytest.raises(fd.InputError, match="question needs format = 2"):
        lesson.read(START.replace("2", "1") + 'view = "/"\nquestion = "?"')


def test_a_bare_view_of_pac_bayes_in_format_1_keeps_its_problem():
    (step,) = lesson.read(START.replace("2", "1") + 'view = "/pac-bayes"').steps
    assert staging.open_step(step, None).loss.label == "Pareto(3)"


def test_a_question_stays_text():
    html = write_words(Step("a", question="<img src=x>", solution='"><script>', answer=1))
    assert not re.search("<img|<script", html)


def test_a_control_that_cannot_work_offline_is_an_error():
    with pytest.raises(fd.InputError, match=r"step 1.*divergence cannot work offline.*choices"):
        write(f'{VIEW}controls = ["divergence"]')


def test_going_to_the_optimum_is_recorded_where_the_browser_cannot_find_it(monkeypatch):
    recordings = []
    monkeypatch.setattr(saving.standalone, "pack", lambda x: recordings.append(x) or "")
    write('view = "/geometry"\ncharts = ["triangle"]\ncontrols = ["lam", "follow"]')
    start, best = (x.frames[0].panels[0].terms.numbers for x in recordings)
    assert start["bound"] > best["bound"] == best["worst"]


def test_the_file_has_each_listed_value_and_each_value_of_a_switch():
    html = write(VIEW + 'controls = ["exercise"]\nchoices = { divergence = ["kl", "tv"] }')
    titles = re.findall(r'type="radio"[^>]*> ([^<]*)', html)
    assert titles == ["Pearson χ²", "KL", "Total variation", "Off", "On"]
    assert html.count("<template>") == 6


def test_the_app_offers_a_steps_choices():
    app = opened("tour", v=3, lesson="what-a-divergence-measures")
    checked(labelled(app.button_group, "Divergences").set_value("chi2").run())
    assert link_of(app)["moved"] == "compare=chi2"
    labels = panel_of(app)["figures"]["charges"]["layout"]["annotations"]
    assert [x["text"].partition("</b>")[0] for x in labels] == ["<b>Pearson χ² = 1.718"]


def test_the_editor_writes_a_question_on_a_step_with_no_picture():
    app = checked(
        labelled(opened("tour", lesson="mine").button, "Add a step with no picture").click().run()
    )
    checked(labelled(app.text_area, "Question").input("How much?").run())
    checked(labelled(app.text_input, "Answer").input("1/0").run())
    assert "answer must be a finite number" in app.warning[0].value
    checked(labelled(app.text_input, "Answer").input("0").run())
    (step,) = view_of(app)[MY_LESSON].steps
    assert (step.view, step.question, step.answer, panels_of(app)) == ("", "How much?", 0, [])


def test_the_editor_offers_parts_by_their_titles():
    app = restored(f'\n{START}view = "/geometry"\ncharts = ["triangle"]')
    titles = [x.replace("\\", "") for group in app.button_group for x in group.options]
    assert {"Each star is the worst case in its ball", "Your distribution ν", "ρ budget"} <= {
        *titles
    }
    assert not {"probe", "triangle", "balls"} & {*titles}


@pytest.mark.parametrize(
    ("span", "scale", "wanted"),
    [
        ((0.01, 10), "log", {0.01, 0.04, 0.4, 2, 10}),
        ((-3, 3), "linear", {-3, 0, 0.2, 1, 3}),
        ((1.1, 4.5), "linear", {1.1, 1.5, 2, 4.5}),
        ([Warp(1, 1).position(x) for x in (3, 1000)], Warp(1, 1), {3, 40, 100, 1000}),
    ],
)
def test_stops_are_round(span, scale, wanted):
    stops = _space_stops(Slider("x", "x", "", "", max(wanted), tuple(span), scale), 41)
    assert wanted <= set(stops)
    assert len(stops) <= 43
    assert all(float(f"{x:.2g}") == x for x in stops)


def list_asked(step):
    """The values that a step's task or question tells the reader to go to."""
    task = step.text.partition("**Try it.**")[2] or step.text * step.title.startswith("Question")
    found = re.findall(r"(?<!down )\bto (\d+(?:\.\d+)?)|down to (\d+)", f"{task} {step.question}")
    return [float(a or b) for a, b in found]


ASKING = [
    pytest.param(one, step, id=f"{name}-{place}")
    for name, one in read_shipped().items()
    for place, step in enumerate(one.steps, 1)
    if step.view and list_asked(step)
]


@pytest.mark.parametrize(("one", "step"), ASKING)
def test_every_value_that_a_shipped_lesson_asks_for_can_be_reached_offline(one, step, monkeypatch):
    plan, recordings = Recorder._plan, []
    monkeypatch.setattr(Recorder, "_plan", lambda *given: (plan(*given)[0], []))  # and no frames
    monkeypatch.setattr(saving.standalone, "pack", lambda x: recordings.append(x) or "")
    monkeypatch.setattr(saving, "_LESSON_BYTES", saving._LESSON_BYTES / len(one.steps))
    finish(saving.write_lesson(replace(one, steps=(step,)), None))
    assert len(ASKING) > 15
    for recording in recordings:
        assert set(list_asked(step)) <= {x for stops in recording.stops.values() for x in stops}


def test_the_shipped_answers_are_right():
    chi2, kl = fd.divergence("chi2"), fd.divergence("kl")
    expected = [
        chi2.between("normal:loc=0.6", "normal"),
        fd.optimize(chi2, "pareto:alpha=3", 0.4).value - 1.5,
        kl.between("normal:loc=4", "normal"),
        chi2.between([0.8, 0.2], [0.5, 0.5]),
        0.3 + math.sqrt(0.02 / 2),
    ]
    asked = [x for one in read_shipped().values() for x in one.steps if x.question]
    for step, value in zip(asked, expected, strict=True):
        assert abs(step.answer - value) <= step.allowed_error / 2
