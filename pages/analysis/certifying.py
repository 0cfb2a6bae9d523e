"""Every certificate on one learning problem: once, as n and ε vary, and in many experiments."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.arrays import Array, quietly
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.naming import DivergenceSpec
from fdiv_core.divergences.power import Power
from fdiv_core.losses.memory import remembered
from fdiv_core.pac_bayes.assumptions import METHODS, Assumptions, NotApplicable, rule_for
from fdiv_core.specs import short_text
from pages.analysis.learning import Task, task_for

SIZES = np.array([size * 10**k for k in range(1, 5) for size in (1, 3)] + [10**5])
EPSILONS = np.geomspace(1e-5, 0.5, 9)
EXPERIMENTS, BATCHES = 1000, 10
MISAPPLIED = "misapplied"

_DEPENDENT = "It needs independent observations."
_UNBOUNDED = "It needs a bounded loss."


class Entrant(NamedTuple):
    """`kind` is "" for Section 4.1's own route, a `method`, or `MISAPPLIED`."""

    spec: DivergenceSpec
    div: fd.Divergence
    kind: str = ""

    @property
    def label(self) -> str:
        if self.kind == MISAPPLIED:
            return "KL, wrongly applied"
        if not self.kind:
            return self.div.label
        own = self.kind == "begin" or isinstance(self.div, KullbackLeibler)
        return METHODS[self.kind] if own else f"{self.div.label} with Δ = kl"


@dataclass(frozen=True)
class Setup:
    """All that is fixed before the data."""

    cap: float
    n: int
    epsilon: float
    repeat: float
    prior_centre: float
    prior_width: float
    seed: int


def assumptions(entrant: Entrant, task: Task, setup: Setup) -> dict[str, Any]:
    """The arguments of `fd.certificate` that are true of the task, or `NotApplicable`."""
    div, n, repeat = entrant.div, setup.n, setup.repeat
    prior, top = task.prior(setup.prior_centre, setup.prior_width), task.largest_loss
    if entrant.kind == MISAPPLIED:
        # What a hurried user would do: take the spread for the sub-Gaussian scale.
        spread = task.central(2).max() ** 0.5 if task.index > 2 else task.unit
        return {"sub_gaussian": float(spread), "n": n}
    if not entrant.kind and isinstance(div, Power) and div.p > 1:
        return {"moment": float(prior @ task.gap_moment(div.q, n, repeat))}
    if not entrant.kind and isinstance(div, KullbackLeibler):
        if task.sub_gaussian_scale == math.inf:
            heavy = task.noise.tail.rate < math.inf
            raise NotApplicable(
                "The loss is not sub-Gaussian."
                if heavy
                else "No sub-Gaussian scale is known for this noise."
            )
        if not repeat:
            return {"sub_gaussian": task.sub_gaussian_scale, "n": n}
        if top == math.inf:
            raise NotApplicable(_DEPENDENT)
    if top == math.inf:
        raise NotApplicable(_UNBOUNDED)
    if not entrant.kind:
        return {"loss_range": (0.0, top), "moment": float(prior @ task.gap_moment(2, n, repeat))}
    if repeat:
        raise NotApplicable(_DEPENDENT)
    return {"loss_range": (0.0, top), "n": n, "method": entrant.kind}


@quietly
def certify(entrant: Entrant, task: Task, setup: Setup, risks: Array) -> tuple[Array, Array]:
    """The value and the best posterior for each row of `risks`."""
    prior = task.prior(setup.prior_centre, setup.prior_width)
    given = Assumptions(setup.epsilon, **assumptions(entrant, task, setup))
    rule = rule_for(entrant.div, given, prior)
    posteriors = rule.best_posterior(risks, prior)
    return rule.at(posteriors, risks, prior), posteriors


class Outcome(NamedTuple):
    entrant: Entrant
    arguments: dict[str, Any]
    certificate: fd.Certificate
    true_risk: float

    @property
    def assumed(self) -> str:
        given = self.arguments
        if "sub_gaussian" in given:
            return f"σ = {short_text(given['sub_gaussian'], 2)}"
        if "moment" in given:
            return f"M = {short_text(given['moment'], 2)}" + ", range" * ("loss_range" in given)
        return "range"


@dataclass(frozen=True, eq=False)
class Lesson:
    """One data set, and what each entrant makes of it."""

    task: Task
    data: Array
    risks: Array
    prior: Array
    outcomes: list[Outcome]  # the tightest first
    excused: list[tuple[Entrant, str]]


@remembered(64)
def lesson(noise: fd.Loss, setup: Setup, entrants: tuple[Entrant, ...]) -> Lesson:
    task = task_for(noise, setup.cap)
    data = task.draw(setup.n, setup.repeat, (setup.seed,))
    risks, prior = task.empirical_risks(data), task.prior(setup.prior_centre, setup.prior_width)
    outcomes, excused = [], []
    for entrant in entrants:
        try:
            arguments = assumptions(entrant, task, setup)
        except NotApplicable as reason:
            excused.append((entrant, str(reason)))
            continue
        found = fd.certificate(entrant.div, risks, epsilon=setup.epsilon, prior=prior, **arguments)
        outcomes.append(
            Outcome(entrant, arguments, found, float(found.posterior @ task.true_risks))
        )
    outcomes.sort(key=lambda one: (one.entrant.kind == MISAPPLIED, one.certificate.value))
    return Lesson(task, data, risks, prior, outcomes, excused)


def _complexities(
    entrants: Iterable[Entrant], task: Task, cases: list[tuple[Setup, Array]]
) -> Array:
    def complexity(entrant: Entrant, setup: Setup, risks: Array) -> float:
        # Two rows make it a batch, whose coarser search is ample for a picture.
        values, posteriors = certify(entrant, task, setup, np.stack([risks, risks]))
        return float(values[0] - posteriors[0] @ risks)

    return np.array([[complexity(entrant, *case) for case in cases] for entrant in entrants])


def against_n(noise: fd.Loss, setup: Setup, entrants: tuple[Entrant, ...]) -> Array:
    """The complexity term, with a row for each entrant, on one growing data set."""
    return _against_n(noise, replace(setup, n=0), entrants)


@remembered(32)
def _against_n(noise: fd.Loss, setup: Setup, entrants: tuple[Entrant, ...]) -> Array:
    task = task_for(noise, setup.cap)
    data = task.draw(int(SIZES[-1]), setup.repeat, (setup.seed,))
    cases = [(replace(setup, n=n), task.empirical_risks(data[:n])) for n in SIZES.tolist()]
    return _complexities(entrants, task, cases)


@remembered(32)
def against_epsilon(noise: fd.Loss, setup: Setup, entrants: tuple[Entrant, ...]) -> Array:
    task = task_for(noise, setup.cap)
    risks = task.empirical_risks(task.draw(setup.n, setup.repeat, (setup.seed,)))
    return _complexities(entrants, task, [(replace(setup, epsilon=x), risks) for x in EPSILONS])


@remembered(16 * BATCHES)
def slacks(noise: fd.Loss, setup: Setup, entrants: tuple[Entrant, ...], batch: int) -> Array:
    """Each certificate minus its posterior's true risk, over one batch of new data sets."""
    task = task_for(noise, setup.cap)
    seeds = [(setup.seed, 2 + batch, k) for k in range(EXPERIMENTS // BATCHES)]
    risks = np.array([task.empirical_risks(task.draw(setup.n, setup.repeat, x)) for x in seeds])
    found = (certify(entrant, task, setup, risks) for entrant in entrants)
    return np.array([values - posteriors @ task.true_risks for values, posteriors in found])
