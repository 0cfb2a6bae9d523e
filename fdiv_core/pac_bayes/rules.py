"""Each certificate as a function of a posterior's empirical risk and its divergence.

Every rule holds for all posteriors at once, on an event that its constants fix before the data.
Arrays have a row for each data set.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, rel_entr

from fdiv_core.common.arrays import Array, Mask
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.power import Power
from fdiv_core.pac_bayes.posteriors import divergences, gibbs, power_posterior, searched
from fdiv_core.solver.roots import bisected


class Rule(ABC):
    """A bound on the true risk E_ν R, from the empirical risk E_ν r and D = D_f(ν, π)."""

    div: Divergence
    statement: str

    @abstractmethod
    def value(self, empirical: Array, divergence: Array) -> Array:
        """The bound. It rises with the empirical risk, and with the divergence."""

    def at(self, posteriors: Array, risks: Array, prior: Array) -> Array:
        """The bound for each posterior."""
        return self.value(
            (posteriors * risks).sum(axis=-1), divergences(self.div, posteriors, prior)
        )

    def best_posterior(self, risks: Array, prior: Array) -> Array:
        """The posterior with the least bound, for each row of `risks`."""
        return searched(self.div, risks, prior, self.value)


def _largest(holds: Callable[[Array], Mask], low: Array) -> Array:
    """The largest x in [low, 1] at which `holds`, by bisection, erring upwards."""
    return bisected(holds, low, np.ones_like(low), 54)[1]


@dataclass(frozen=True)
class MomentRule(Rule):
    """Alquier and Guedj's bound E_ν r + level · (1 + D)^(1/p). `level` bounds the gap's q-norm."""

    div: Power
    level: float
    statement: str

    def value(self, empirical: Array, divergence: Array) -> Array:
        if not self.level:
            return np.where(divergence < np.inf, empirical, np.inf)
        return empirical + self.level * (1 + divergence) ** (1 / self.div.p)

    def at(self, posteriors: Array, risks: Array, prior: Array) -> Array:
        """In logarithms, since for a large p, D overflows long before its p-th root."""
        p, log_prior = self.div.p, np.log(prior)
        log_norm = logsumexp(log_prior + p * (np.log(posteriors) - log_prior), axis=-1) / p
        return (posteriors * risks).sum(axis=-1) + self.level * np.exp(np.maximum(log_norm, 0))

    def best_posterior(self, risks: Array, prior: Array) -> Array:
        return power_posterior(self.div.q, risks, prior, self.level)


@dataclass(frozen=True)
class LinearRule(Rule):
    """Donsker and Varadhan's bound for KL, at a λ that was fixed before the data."""

    div: Divergence
    statement: str
    confidence: float  # ln(1/ε), or ln(2/ε) for both signs of the gap
    lam: float
    moment_term: float  # at least ln E e^(λ(R − r)), over λ

    def value(self, empirical: Array, divergence: Array) -> Array:
        return empirical + (divergence + self.confidence) / self.lam + self.moment_term

    def best_posterior(self, risks: Array, prior: Array) -> Array:
        return gibbs(risks, prior, np.full(len(risks), self.lam))


@dataclass(frozen=True)
class BoundedRule(Rule):
    """The worst-case mean of a gap that is `width` with probability `chance`, and else 0."""

    div: Divergence
    width: float
    chance: float
    statement: str

    def value(self, empirical: Array, divergence: Array) -> Array:
        m, cost = self.chance, self.div.above_tangent
        if m >= 1:
            return empirical + self.width

        def affordable(x: Array) -> Mask:
            return m * cost(x / m) + (1 - m) * cost((1 - x) / (1 - m)) <= divergence

        return empirical + self.width * _largest(affordable, np.full_like(divergence, m))


@dataclass(frozen=True)
class LeastRule(Rule):
    """The least of several rules. It is valid only if their events hold together."""

    div: Divergence
    statement: str
    rules: Sequence[Rule]

    def value(self, empirical: Array, divergence: Array) -> Array:
        return np.min([rule.value(empirical, divergence) for rule in self.rules], axis=0)

    def best_posterior(self, risks: Array, prior: Array) -> Array:
        found = np.array([rule.best_posterior(risks, prior) for rule in self.rules])
        return found[self.at(found, risks, prior).argmin(axis=0), np.arange(len(risks))]


Budget = Callable[[Array], Array]  # from D to a bound on E_ν Δ(r, R)


@dataclass(frozen=True)
class DeltaRule(Rule):
    """Δ(E_ν r, E_ν R) ≤ budget(D), once the loss is scaled from [low, low + width] to [0, 1]."""

    div: Divergence
    statement: str
    invert: Callable[[Array, Array], Array]
    budget: Budget
    low: float
    width: float
    lam: float | None = None  # of the best posterior, in the scaled loss, if it is known

    def value(self, empirical: Array, divergence: Array) -> Array:
        scaled = np.clip((empirical - self.low) / self.width, 0, 1)
        return self.low + self.width * self.invert(scaled, self.budget(divergence))

    def best_posterior(self, risks: Array, prior: Array) -> Array:
        if self.lam is None:
            return super().best_posterior(risks, prior)
        return gibbs(risks, prior, np.full(len(risks), self.lam / self.width))


def invert_square(r: Array, budget: Array) -> Array:
    """The largest R with 2(R − r)² ≤ budget."""
    return r + np.sqrt(budget / 2)


def invert_kl(r: Array, budget: Array) -> Array:
    """The largest R with kl(r ‖ R) ≤ budget, where kl is KL between two Bernoulli distributions."""
    return _largest(lambda x: rel_entr(r, x) + rel_entr(1 - r, 1 - x) <= budget, r)


def invert_catoni(weight: float, r: Array, budget: Array) -> Array:
    """The largest R with −ln(1 − (1 − e^−C) R) ≤ C r + budget, where C is `weight`."""
    return np.expm1(-weight * r - budget) / math.expm1(-weight)
