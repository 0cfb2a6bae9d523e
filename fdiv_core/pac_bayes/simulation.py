"""Every certificate on one learning problem: once, as n and ε vary, and in many experiments."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.power import Power
from fdiv_core.formula.naming import DivergenceSpec
from fdiv_core.losses.base import Loss
from fdiv_core.losses.cache import cached
from fdiv_core.pac_bayes.assumptions import METHODS, Assumptions, NotApplicable
from fdiv_core.pac_bayes.certificate import Certificate, certificate_by
from fdiv_core.pac_bayes.choosing import rule_for
from fdiv_core.pac_bayes.learning import Task, task_for

SIZES = np.array([size * 10**k for k in range(1, 5) for size in (1, 3)] + [10**5])
EPSILONS = np.geomspace(1e-5, 0.5, 9)
EXPERIMENTS, BATCHES = 1000, 10
MISAPPLIED, ONE_SIDED = "misapplied", "one-sided"

_DEPENDENT = "It needs independent observations."
_UNBOUNDED = "It needs a bounded loss."


class Candidate(NamedTuple):
    """A certificate to try. `kind` is a `method`, `ONE_SIDED`, `MISAPPLIED`, or else empty."""

    spec: DivergenceSpec
    div: Divergence
    kind: str = ""

    @property
    def label(self) -> str:
        """The name that tables and legends show."""
        if self.kind == MISAPPLIED:
            return "KL, wrongly applied"
        if self.kind == ONE_SIDED:
            return "KL, one-sided"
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


def assumptions(candidate: Candidate, task: Task, setup: Setup) -> dict[str, Any]:
    """The arguments of `fd.certificate` that are true of the task, or `NotApplicable`."""
    top = task.largest_loss
    return _needed(candidate, task, setup) | ({"loss_range": (0.0, top)} if top < math.inf else {})


def _needed(candidate: Candidate, task: Task, setup: Setup) -> dict[str, Any]:
    div, n, repeat = candidate.div, setup.n, setup.repeat
    prior, top = task.prior(setup.prior_centre, setup.prior_width), task.largest_loss
    if candidate.kind == MISAPPLIED:
        # What a hurried user would do: take the spread for the sub-Gaussian scale.
        spread = task.central(2).max() ** 0.5 if task.index > 2 else task.unit
        return {"sub_gaussian": float(spread), "n": n}
    if candidate.kind == ONE_SIDED:
        if repeat:
            raise NotApplicable(_DEPENDENT)
        order = task.power / (task.power - 1)
        return {"raw_moment": (order, task.raw_moment(order)), "n": n}
    if not candidate.kind and isinstance(div, Power) and div.p > 1:
        return {"moment": float(prior @ task.gap_moment(div.q, n, repeat))}
    if not candidate.kind and isinstance(div, KullbackLeibler):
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
    if not candidate.kind:
        independent = {} if repeat else {"n": n}
        return {"gap_variance": float(prior @ task.gap_moment(2, n, repeat))} | independent
    if repeat:
        raise NotApplicable(_DEPENDENT)
    return {"n": n, "method": candidate.kind}


@quietly
def certify(candidate: Candidate, task: Task, setup: Setup, risks: Array) -> tuple[Array, Array]:
    """The value and the best posterior for each row of `risks`."""
    prior = task.prior(setup.prior_centre, setup.prior_width)
    given = Assumptions(setup.epsilon, **assumptions(candidate, task, setup))
    rule = rule_for(candidate.div, given, prior)
    posteriors = rule.best_posterior(risks, prior)
    return np.minimum(rule.at(posteriors, risks, prior), task.largest_loss), posteriors


class Outcome(NamedTuple):
    """One candidate's certificate on one data set, beside the true risk of its posterior."""

    candidate: Candidate
    arguments: dict[str, Any]
    certificate: Certificate
    true_risk: float

    @property
    def posterior(self) -> Array:
        """The posterior whose certificate is the least."""
        assert self.certificate.posterior is not None
        return self.certificate.posterior


@dataclass(frozen=True, eq=False)
class Experiment:
    """One data set, and what each candidate makes of it."""

    task: Task
    data: Array
    risks: Array
    prior: Array
    outcomes: list[Outcome]  # the tightest first
    inapplicable: list[tuple[Candidate, str]]

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        """Those that apply, the tightest first."""
        return tuple(one.candidate for one in self.outcomes)


@cached
def experiment(noise: Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Experiment:
    """Draw one data set, and compute the certificate of each candidate that applies."""
    task = task_for(noise, setup.cap)
    data = task.draw(setup.n, setup.repeat, (setup.seed,))
    risks, prior = task.empirical_risks(data), task.prior(setup.prior_centre, setup.prior_width)
    outcomes, inapplicable = [], []
    for candidate in candidates:
        try:
            arguments = assumptions(candidate, task, setup)
            rule = rule_for(candidate.div, given := Assumptions(setup.epsilon, **arguments), prior)
        except NotApplicable as reason:
            inapplicable.append((candidate, str(reason)))
            continue
        found = Outcome(candidate, arguments, certificate_by(rule, given, risks, prior), math.nan)
        outcomes.append(found._replace(true_risk=float(task.true_risk_of(found.posterior))))
    outcomes.sort(key=lambda one: (one.candidate.kind == MISAPPLIED, one.certificate.value))
    return Experiment(task, data, risks, prior, outcomes, inapplicable)


def _complexities(
    candidates: Iterable[Candidate], task: Task, cases: list[tuple[Setup, Array]]
) -> Array:
    def complexity(candidate: Candidate, setup: Setup, risks: Array) -> float:
        # Two rows make it a batch, whose coarser search is ample for a picture.
        values, posteriors = certify(candidate, task, setup, np.stack([risks, risks]))
        return max(float(values[0] - posteriors[0] @ risks), 0.0)  # rounding may take it below

    return np.array([[complexity(candidate, *case) for case in cases] for candidate in candidates])


def against_n(noise: Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Array:
    """Each candidate's certificate minus its empirical risk, at each of the `SIZES` of one data
    set.
    """
    return _against_n(noise, replace(setup, n=0), candidates)


@cached
def _against_n(noise: Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Array:
    task = task_for(noise, setup.cap)
    data = task.draw(int(SIZES[-1]), setup.repeat, (setup.seed,))
    cases = [(replace(setup, n=n), task.empirical_risks(data[:n])) for n in SIZES.tolist()]
    return _complexities(candidates, task, cases)


@cached
def against_epsilon(noise: Loss, setup: Setup, candidates: tuple[Candidate, ...]) -> Array:
    """Each candidate's certificate minus its empirical risk, at each of the `EPSILONS`."""
    task = task_for(noise, setup.cap)
    risks = task.empirical_risks(task.draw(setup.n, setup.repeat, (setup.seed,)))
    return _complexities(candidates, task, [(replace(setup, epsilon=x), risks) for x in EPSILONS])


@cached
def slacks(noise: Loss, setup: Setup, candidates: tuple[Candidate, ...], batch: int) -> Array:
    """Each certificate minus its posterior's true risk, over one batch of new data sets."""
    task = task_for(noise, setup.cap)
    seeds = [(setup.seed, 2 + batch, k) for k in range(EXPERIMENTS // BATCHES)]
    risks = np.array([task.empirical_risks(task.draw(setup.n, setup.repeat, x)) for x in seeds])
    found = (certify(candidate, task, setup, risks) for candidate in candidates)
    return np.array([values - task.true_risk_of(posteriors) for values, posteriors in found])
