"""The public entry to the certificates."""

import math
import warnings
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.bounds import check_divergence
from fdiv_core.common.arrays import (
    Array,
    as_probabilities,
    as_vector,
    quietly,
    require,
    warn_if_misaligned,
)
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.pac_bayes.assumptions import Assumptions, NotApplicable, rule_for
from fdiv_core.pac_bayes.rules import Rule
from fdiv_core.pac_bayes.usage import caveat


@dataclass(frozen=True, eq=False)
class Certificate:
    """With probability at least 1 − ε, the true risk under `posterior` is at most `value`."""

    value: float  # +∞ if it is not applicable
    posterior: Array = field(repr=False)
    empirical_risk: float
    applicable: bool
    reason: str  # the statement that was used, or why there is none


def _matching(name: str, given: ArrayLike, size: int) -> Array:
    values = as_probabilities(name, given)
    if values.size != size:
        raise InputError(f"{name} must have one entry a risk: got {values.size} for {size}")
    return values


@quietly
def certificate(
    div: Divergence,
    risks: ArrayLike,
    moment: float | None = None,
    epsilon: float = 0.05,
    prior: ArrayLike | None = None,
    posterior: ArrayLike | None = None,
    *,
    sub_gaussian: float | None = None,
    loss_range: tuple[float, float] | None = None,
    n: int | None = None,
    method: str | None = None,
    lam: float | None = None,
) -> Certificate:
    """A PAC-Bayes bound on the true risk R, from the empirical `risks` r of some predictors.

    For a power p > 1, `moment` bounds E E_π |R − r|^q. docs/pac-bayes.md has the other
    assumptions. With no `posterior`, the best one is used. All but `risks` and `posterior` must
    be chosen before the data are seen. A `UserWarning` names any assumption that was not used.

    >>> from fdiv_core import divergence
    >>> found = certificate(divergence("chi2"), [0.2, 0.3, 0.9], moment=0.0005, epsilon=0.05)
    >>> round(found.value, 6), found.posterior.round(3)
    (0.361803, array([0.724, 0.276, 0.   ]))
    """
    check_divergence(div)
    r = as_vector("risks", risks)
    require("risks", r, np.isfinite(r), "finite")
    pi = np.full(r.size, 1 / r.size) if prior is None else _matching("prior", prior, r.size)
    nu = None if posterior is None else _matching("posterior", posterior, r.size)
    given = Assumptions.checked(
        epsilon, loss_range, method, moment=moment, sub_gaussian=sub_gaussian, n=n, lam=lam
    )
    warn_if_misaligned(risks=risks, prior=prior, posterior=posterior)
    try:
        low, high = given.loss_range or (-math.inf, math.inf)
        if not low <= r.min() <= r.max() <= high:
            raise NotApplicable(
                f"The loss is not within [{low:g}, {high:g}]: some risk lies outside."
            )
        rule = rule_for(div, given, pi[pi > 0])
    except NotApplicable as reason:
        nu = pi if nu is None else nu
        return Certificate(math.inf, nu, float(nu @ r), False, str(reason))
    if message := caveat(rule, given):
        warnings.warn(message, stacklevel=3)
    return certificate_by(rule, r, pi, nu)


@quietly
def certificate_by(rule: Rule, r: Array, pi: Array, nu: Array | None = None) -> Certificate:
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
    return Certificate(value.item(), nu, empirical, True, rule.statement)
