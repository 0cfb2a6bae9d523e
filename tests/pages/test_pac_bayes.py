import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

from fdiv_core.pac_bayes import simulation as certifying
from fdiv_core.pac_bayes.learning import task_for
from fdiv_core.pac_bayes.simulation import MISAPPLIED, Setup
from pages.ui.settings import View
from pages.views.pac_bayes import _candidates
from tests.cases import loss_of
from tests.pages.running import (
    assert_drawable,
    board_of,
    boards_of,
    checked,
    labelled,
    link_of,
    opened,
    rows_of,
    to_number,
)


def certificates(app):
    return board_of(app)["tables"]["certificates"]


@pytest.mark.parametrize("cap", [math.inf, 1.5])
def test_true_risks_and_moments_against_scipy(cap):
    task = task_for(loss_of("student_t:df=5"), cap)
    for k in (0, 17):

        def expect(function, theta=task.grid[k]):
            ends = [-np.inf, theta - 1.5, theta, theta + 1.5, np.inf]
            return sum(
                stats.t(5).expect(lambda y: function(min(abs(y - theta), cap)), lb=a, ub=b)
                for a, b in pairwise(ends)
            )

        risk = expect(float)
        assert task.true_risks[k] == pytest.approx(risk, rel=1e-7)
        assert task.central(2)[k] == pytest.approx(expect(lambda x: x * x) - risk**2, rel=1e-6)
    data = task.draw(500, 0.5, (1,))
    direct = np.minimum(np.abs(data[:, None] - task.grid), cap).mean(axis=0)
    assert task.empirical_risks(data) == pytest.approx(direct, rel=1e-12)
    assert (np.diff(data) == 0).mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("noise", "cap", "repeat", "count"),
    [
        ("pareto:alpha=1.8", math.inf, 0, 1),
        ("pareto:alpha=1.8", math.inf, 0.8, 1),
        ("normal", math.inf, 0, 4),
        ("student_t:df=5", math.inf, 0.8, 3),
        ("pareto:alpha=1.5", 2, 0, 10),
        ("pareto:alpha=1.5", 2, 0.8, 5),
    ],
)
def test_coverage_which_a_shrunken_bound_fails(noise, cap, repeat, count):
    setup, loss = Setup(cap, 150, 0.1, repeat, 0.5, 1.5, 3), loss_of(noise)
    lesson = certifying.experiment(loss, setup, _candidates(View(), True))
    task, candidates = (
        lesson.task,
        [x.candidate for x in lesson.outcomes if x.candidate.kind != MISAPPLIED],
    )
    risks = np.array([task.empirical_risks(task.draw(150, repeat, (9, k))) for k in range(200)])
    assert len(candidates) == count
    for candidate in candidates:
        values, posteriors = certifying.certify(candidate, task, setup, risks)
        empirical, truth = (posteriors * risks).sum(axis=1), posteriors @ task.true_risks
        assert (values < truth).mean() <= 0.1, candidate.label
        assert (empirical + (values - empirical) / 50 < truth).mean() > 0.1, candidate.label


def test_the_quicker_search_of_a_batch_is_nearly_as_tight():
    setup = Setup(3, 30_000, 0.05, 0, 1, 1.5, 0)
    lesson = certifying.experiment(loss_of("pareto:alpha=3"), setup, _candidates(View(), True))
    for candidate, _, found, _ in lesson.outcomes:
        values, _ = certifying.certify(candidate, lesson.task, setup, np.stack([lesson.risks] * 2))
        assert -1e-9 < values[0] / found.value - 1 < 2e-3, candidate.label


def test_it_opens_on_a_heavy_tail_and_says_what_does_not_apply():
    app = opened("pac-bayes")
    for content in boards_of(app):
        assert_drawable(content)
    rows, notes = rows_of(certificates(app)), " ".join(certificates(app)["notes"])
    assert list(rows) == ["Pearson χ²", "Power p = 3", "KL, wrongly applied"]
    assert all(to_number(row["Value"]) > to_number(row["True risk"]) for row in rows.values())
    assert "Not applicable: KL. The loss is not sub-Gaussian." in notes
    assert (
        "Diagnostic, not a certificate"
        in boards_of(app)[4]["figures"]["realised"]["layout"]["title"]["text"]
    )


def test_the_experiments_report_a_wrong_assumption_failing():
    app = opened("pac-bayes", repeat=0.9, n=300)
    checked(labelled(app.button, "Run 1,000 experiments").click().run())
    rows = rows_of(boards_of(app)[3]["tables"]["failures"])
    assert int(rows["KL, wrongly applied"]["Failures"]) > 50 > int(rows["Pearson χ²"]["Failures"])
    assert link_of(app)["experiments"] == "1"
    assert "experiments" not in link_of(checked(labelled(app.text_input, "Seed").input("4").run()))


def test_noise_with_no_mean_offers_a_clip():
    app = opened("pac-bayes", loss="student_t:df=1")
    assert "no mean" in app.info[0].value
    assert (
        len(certificates(checked(labelled(app.button, "Clip the loss").click().run()))["rows"])
        == 10
    )


def test_the_calculator():
    app = opened("pac-bayes", n=20)
    checked(labelled(app.text_area, "Empirical risks").input("risk;prior\n0,2;3\n0,9;1").run())
    assert not app.success
    labelled(app.selectbox, "Risk column").select("risk")
    checked(labelled(app.selectbox, "Prior column").select("prior").run())
    assert f"**{0.2 + math.sqrt(0.25 / 1000 / 0.05 / 0.75):.7g}**" in app.success[0].value
    assumption = labelled(app.selectbox, "What you assume, before seeing the data")
    for kind in ("moment", "gap", "sub_gaussian", "bounded"):
        assert checked(labelled(app.selectbox, assumption.label).select(kind).run()).success
    checked(labelled(app.text_input, "Largest loss").input("0.5").run())
    assert "not within" in app.warning[0].value
    checked(labelled(app.text_input, "Failure probability ε").input("2").run())
    assert "epsilon must be" in app.error[0].value
