"""The learning problem, and the certificates on it."""

import math
import warnings
from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import fdiv_core as fd
from fdiv_core.formula import parse_divergence
from fdiv_core.pac_bayes import MISAPPLIED, ONE_SIDED, Candidate, Setup, simulation, task_for
from tests.cases import div_of, loss_of


def candidate_of(text, kind=""):
    return Candidate(parse_divergence(text), div_of(text), kind)


CANDIDATES = (
    *map(candidate_of, ("chi2", "power:p=3", "power:p=1.5", "kl", "hellinger")),
    *(candidate_of("chi2", method) for method in ("seeger", "begin")),
    *(candidate_of("kl", method) for method in ("mcallester", "seeger", "catoni", ONE_SIDED)),
)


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
        ("pareto:alpha=1.8", math.inf, 0, 2),
        ("pareto:alpha=1.8", math.inf, 0.8, 1),
        ("normal", math.inf, 0, 5),
        ("student_t:df=5", math.inf, 0.8, 3),
        ("pareto:alpha=1.5", 2, 0, 11),
        ("pareto:alpha=1.5", 2, 0.8, 5),
    ],
)
def test_coverage_which_a_shrunken_bound_fails(noise, cap, repeat, count):
    setup, loss = Setup(cap, 150, 0.1, repeat, 0.5, 1.5, 3), loss_of(noise)
    lesson = simulation.experiment(loss, setup, CANDIDATES)
    task, candidates = (
        lesson.task,
        [x.candidate for x in lesson.outcomes if x.candidate.kind != MISAPPLIED],
    )
    risks = np.array([task.empirical_risks(task.draw(150, repeat, (9, k))) for k in range(200)])
    assert len(candidates) == count
    for candidate in candidates:
        values, posteriors = simulation.certify(candidate, task, setup, risks)
        empirical, truth = (posteriors * risks).sum(axis=1), posteriors @ task.true_risks
        assert (values < truth).mean() <= 0.1, candidate.label
        assert (empirical + (values - empirical) / 50 < truth).mean() > 0.1, candidate.label


def test_the_quicker_search_of_a_batch_is_nearly_as_tight():
    setup = Setup(3, 30_000, 0.05, 0, 1, 1.5, 0)
    lesson = simulation.experiment(loss_of("pareto:alpha=3"), setup, CANDIDATES)
    for candidate, _, found, _ in lesson.outcomes:
        values, _ = simulation.certify(candidate, lesson.task, setup, np.stack([lesson.risks] * 2))
        assert -1e-9 < values[0] / found.value - 1 < 2e-3, candidate.label


@pytest.mark.parametrize("cap", [0.05, 1e-3, 1e-10, 1e-16, 1e-60])
@pytest.mark.parametrize(
    "noise", ["pareto:alpha=3", "student_t:df=2,scale=1e50", "bernoulli:p=0.3"]
)
def test_a_tiny_cap_keeps_every_certificate_above_the_true_risk(noise, cap):
    setup, loss = Setup(cap, 300, 0.05, 0, 1, 1.5, 0), loss_of(noise)
    lesson = simulation.experiment(loss, setup, CANDIDATES)
    direct = np.minimum(np.abs(lesson.data[:, None] - lesson.task.grid), cap).mean(axis=0)
    assert lesson.risks == pytest.approx(direct, rel=1e-12, abs=0)
    assert len(lesson.outcomes) == len(CANDIDATES)
    for candidate, _, found, true_risk in lesson.outcomes:
        assert 0 < true_risk <= found.value <= cap, candidate.label
    failures = simulation.slacks(loss, setup, CANDIDATES[:4], 0) < 0
    assert failures.mean(axis=1).max() <= 0.05


def test_the_simulation_does_not_warn():
    candidates = (*CANDIDATES, candidate_of("custom:f=t^1.5-1"), candidate_of("kl", MISAPPLIED))
    with warnings.catch_warnings(action="error"):
        lesson = simulation.experiment(loss_of("normal"), Setup(2, 50, 0.1, 0, 0, 1, 0), candidates)
    assert len(lesson.outcomes) == len(candidates)


def test_the_public_problem_is_that_of_the_experiment():
    noise = loss_of("student_t:df=3")
    lesson = simulation.experiment(noise, Setup(2, 50, 0.1, 0.3, 0, 1, 7), ())
    problem = fd.location_problem(stats.t(3), 50, cap=2, repeat=0.3, seed=7)
    direct = np.minimum(np.abs(lesson.data[:, None] - problem.predictors), 2).mean(axis=0)
    assert problem.risks == pytest.approx(direct)
    assert problem.true_risks == pytest.approx(lesson.task.true_risks)
    for name, bad in {"n": 1e9, "cap": 0, "repeat": 1, "seed": -1}.items():
        with pytest.raises(fd.InputError, match=f"^{name} must"):
            fd.location_problem(noise, **{"n": 9, name: bad})
