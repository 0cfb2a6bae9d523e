"""The public entry to the certificates."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.common.arrays import Array, as_columns, as_probabilities, quietly, require
from fdiv_core.common.parameters import Parameter
from fdiv_core.common.specs import short_repr
from fdiv_core.divergences.base import DivergenceLike, as_divergence
from fdiv_core.pac_bayes.assumptions import Assumptions, NotApplicable
from fdiv_core.pac_bayes.choosing import rule_for
from fdiv_core.pac_bayes.rules import Rule

RISK = Parameter("risk", "r", "Empirical risk of the posterior")
DIVERGENCE_VALUE = Parameter(
    "divergence_value", "D", "Divergence of the posterior from the prior", 0, closed=True
)


@dataclass(frozen=True, eq=False)
class Certificate:
    """With probability at least 1 − ε, the true risk under `posterior` is at most `value`."""

    value: float  # +∞ if it is not applicable
    posterior: Array | None  # `risk_bound` has none
    empirical_risk: float
    applicable: bool
    reason: str  # the statement that was used, or why there is none
    vacuous: bool = False  # the value is the top of the loss's range, and so says nothing new

    def __repr__(self) -> str:
        if self.applicable and not self.vacuous:
            return short_repr(self, "value", "empirical_risk")
        return short_repr(self, "value", "vacuous" if self.vacuous else "reason")


def _stated(rule: Rule, given: Assumptions, risk: float, value: float) -> Certificate:
    """The rule's `value`, or the largest loss if that is less."""
    low, high = given.ends
    if not given.loss_range or value < min(high, low + given.width):
        return Certificate(value, None, risk, True, rule.statement)
    reason = f"The bound is vacuous: it is no better than the largest loss, {high:g}."
    return Certificate(high, None, risk, True, f"{reason} It was {rule.statement}", True)


@quietly
def risk_bound(
    div: DivergenceLike,
    risk: float,
    divergence_value: float,
    *,
    epsilon: float = 0.05,
    moment: float | None = None,
    variance: float | None = None,
    gap_variance: float | None = None,
    raw_moment: tuple[float, float] | None = None,
    sub_gaussian: float | None = None,
    loss_range: tuple[float, float] | None = None,
    n: int | None = None,
    method: str | None = None,
    lam: float | None = None,
) -> Certificate:
    """A PAC-Bayes bound on a posterior's true risk, from its empirical `risk` and its divergence.

    `divergence_value` is D_f(ν, π) of the posterior from the prior. The assumptions are those of
    `certificate`, and must be chosen before the data are seen.

    >>> from fdiv_core import divergence
    >>> risk_bound(divergence("kl"), 0.01, 767, epsilon=0.025, method="seeger", n=60_000)
    Certificate(value=0.0352086, empirical_risk=0.01)
    """
    div = as_divergence(div)
    r, spent = np.array([RISK.check(risk)]), np.array([DIVERGENCE_VALUE.check(divergence_value)])
    given = Assumptions.checked(
        epsilon,
        moment=moment,
        variance=variance,
        gap_variance=gap_variance,
        raw_moment=raw_moment,
        sub_gaussian=sub_gaussian,
        loss_range=loss_range,
        n=n,
        method=method,
        lam=lam,
    )
    try:
        rule = rule_for(div, given)
        given.check_risks(r)
    except NotApplicable as reason:
        return Certificate(math.inf, None, r.item(), False, str(reason))
    return _stated(rule, given, r.item(), rule.value(r, spent).item())


@quietly
def certificate(
    div: DivergenceLike,
    risks: ArrayLike,
    moment: float | None = None,
    epsilon: float = 0.05,
    prior: ArrayLike | None = None,
    posterior: ArrayLike | None = None,
    *,
    variance: float | None = None,
    gap_variance: float | None = None,
    raw_moment: tuple[float, float] | None = None,
    sub_gaussian: float | None = None,
    loss_range: tuple[float, float] | None = None,
    n: int | None = None,
    method: str | None = None,
    lam: float | None = None,
) -> Certificate:
    """A PAC-Bayes bound on the true risk R, from the empirical `risks` r of some predictors.

    `variance` bounds that of one of `n` independent losses. docs/pac-bayes.md has the other
    assumptions. With no `posterior`, the best one is used. All but `risks` and `posterior` must
    be chosen before the data are seen. An assumption that would not be used is an `InputError`.

    >>> from fdiv_core import divergence
    >>> found = certificate(divergence("chi2"), [0.2, 0.3, 0.9], variance=0.5, n=1000)
    >>> round(found.value, 6), found.posterior.round(3)
    (0.361803, array([0.724, 0.276, 0.   ]))
    """
    div = as_divergence(div)
    laws = {
        name: x for name, x in {"prior": prior, "posterior": posterior}.items() if x is not None
    }
    columns, kept = as_columns(exact="risks", risks=risks, **laws)
    r = columns["risks"]
    require("risks", r, np.isfinite(r), "finite")
    pi = kept / kept.sum() if prior is None else as_probabilities("prior", columns["prior"])
    nu = None if posterior is None else as_probabilities("posterior", columns["posterior"])
    given = Assumptions.checked(
        epsilon,
        moment=moment,
        variance=variance,
        gap_variance=gap_variance,
        raw_moment=raw_moment,
        sub_gaussian=sub_gaussian,
        loss_range=loss_range,
        n=n,
        method=method,
        lam=lam,
    )
    try:
        rule = rule_for(div, given, pi[pi > 0])
        given.check_risks(r[kept])
    except NotApplicable as reason:
        nu = pi if nu is None else nu
        return Certificate(math.inf, nu, float(nu @ r), False, str(reason))
    return certificate_by(rule, given, r, pi, nu)


@quietly
def certificate_by(
    rule: Rule, given: Assumptions, r: Array, pi: Array, nu: Array | None = None
) -> Certificate:
    """What `rule` certifies for the risks `r`, the prior `pi`, and `nu` or the best posterior."""
    support = pi > 0
    if nu is None:
        nu = np.zeros_like(pi)
        nu[support] = rule.best_posterior(r[None, support], pi[support])[0]
    empirical = float(nu @ r)
    if nu[~support].any():
        value = rule.value(np.array([empirical]), np.array([math.inf]))
    else:
        value = rule.at(nu[None, support], r[None, support], pi[support])
    return replace(_stated(rule, given, empirical, value.item()), posterior=nu)
