"""From a divergence and what is assumed of the loss, to the rule that is then valid."""

import math
import reprlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fdiv_core.common.arrays import Array, as_vector
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import LAMBDA, Parameter
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.power import Power
from fdiv_core.pac_bayes import rules
from fdiv_core.pac_bayes.rules import Rule

EPSILON = Parameter("epsilon", "ε", "Chance that the certificate fails", 0, 1, share=True)
MOMENT = Parameter("moment", "M", "Bound on E E_π |R − r|^q", 0, closed=True)
SIGMA = Parameter("sub_gaussian", "σ", "Sub-Gaussian scale of one loss", 0, closed=True)
COUNT = Parameter("n", "n", "Number of independent observations", 1, 1e18, closed=True, whole=True)
METHODS = {
    "mcallester": "McAllester",
    "seeger": "Seeger",
    "catoni": "Catoni",
    "begin": "Bégin et al.",
}


class NotApplicable(Exception):
    """The reason why no rule is valid."""


@dataclass(frozen=True)
class Assumptions:
    """The arguments of `certificate` that do not depend on the data."""

    epsilon: float
    moment: float | None = None
    sub_gaussian: float | None = None
    loss_range: tuple[float, float] | None = None
    n: float | None = None
    method: str | None = None
    lam: float | None = None

    @classmethod
    def checked(cls, epsilon: Any, loss_range: Any, method: Any, **numbers: Any) -> "Assumptions":
        """The assumptions from a caller's raw arguments, or else `InputError`."""
        given: dict[str, Any] = {
            one.name: one.check(numbers[one.name])
            for one in (MOMENT, SIGMA, COUNT, LAMBDA)
            if numbers[one.name] is not None
        }
        if method is not None:
            if not isinstance(method, str) or method not in METHODS:
                raise InputError(
                    f"method must be one of {', '.join(METHODS)}; got {reprlib.repr(method)}"
                )
            loss_range = (0, 1) if loss_range is None else loss_range
        if loss_range is not None:
            ends = as_vector("loss_range", loss_range).tolist()
            if len(ends) != 2 or not 0 < ends[1] - ends[0] < math.inf:
                raise InputError("loss_range must be two finite numbers, the lower first")
            given["loss_range"] = tuple(ends)
        if not given.keys() & {"moment", "sub_gaussian", "loss_range"}:
            raise InputError(
                "a certificate needs an assumption: moment, sub_gaussian or loss_range"
            )
        return cls(EPSILON.check(epsilon), method=method, **given)

    def count(self, purpose: str) -> float:
        """n, or an `InputError` that says that `purpose` needs it."""
        if self.n is None:
            raise InputError(f"n, the number of observations, is needed with {purpose}")
        return self.n


def _planned(confidence: float, prior: Array) -> float:
    """A guess at KL + confidence that uses no data: KL runs from 0 to about the prior's entropy."""
    return math.sqrt(confidence * (confidence - float(prior @ np.log(prior))))


def _sub_gaussian(div: Divergence, sigma: float, given: Assumptions, prior: Array) -> Rule:
    variance = sigma * sigma / given.count("sub_gaussian or loss_range")
    if variance == math.inf:
        raise NotApplicable("The loss is not sub-Gaussian.")
    confidence = math.log(2) - math.log(given.epsilon)
    lam = given.lam or math.sqrt(2 * _planned(confidence, prior) / max(variance, 1e-300))
    return rules.SubGaussianRule(div, variance, confidence, lam)


def _delta(div: Divergence, given: Assumptions, prior: Array, low: float, width: float) -> Rule:
    n, log_odds, name = given.count("method"), -math.log(given.epsilon), METHODS[given.method or ""]
    is_kl = isinstance(div, KullbackLeibler)
    if given.method == "begin":
        if not (isinstance(div, Power) and div.p == 2):
            raise NotApplicable(f"The bound of {name} is for Pearson χ², not {div.label}.")
        return rules.MomentRule(div, width / math.sqrt(4 * n * given.epsilon))
    if given.method == "catoni":
        if not is_kl:
            raise NotApplicable(f"{name}'s bound is for KL, not {div.label}.")
        # This C is best for a risk of ½, the hardest.
        weight = (
            given.lam * width / n if given.lam else math.sqrt(8 * _planned(log_odds, prior) / n)
        )
        statement = "−ln(1 − (1 − e^−C) E_ν R) ≤ C E_ν r + (KL + ln(1/ε))/n"
        invert = partial(rules.invert_catoni, weight)
        return rules.DeltaRule(
            div, statement, invert, lambda d: (d + log_odds) / n, low, width, weight * n
        )
    gap, inverse = (
        ("kl(E_ν r ‖ E_ν R)", rules.invert_kl)
        if given.method == "seeger"
        else ("2 (E_ν R − E_ν r)²", rules.invert_square)
    )
    if is_kl:
        constant = log_odds + math.log(2 * math.sqrt(n))
        statement = f"{gap} ≤ (KL + ln(2√n/ε))/n"
        return rules.DeltaRule(div, statement, inverse, lambda d: (d + constant) / n, low, width)
    if not (isinstance(div, Power) and div.p > 1):
        raise NotApplicable(f"{name}'s Δ-function needs KL or a power p > 1, not {div.label}.")
    level, p = math.exp((math.log(2) + math.lgamma(div.q + 1) + log_odds) / div.q) / n, div.p
    statement = f"{gap} ≤ (2Γ(q + 1)/ε)^(1/q) (1 + D)^(1/p)/n"
    return rules.DeltaRule(
        div, statement, inverse, lambda d: level * (1 + d) ** (1 / p), low, width
    )


def rule_for(div: Divergence, given: Assumptions, prior: Array) -> Rule:
    """The rule that is valid for `div` under these assumptions, or else `NotApplicable`."""
    low, high = given.loss_range or (-math.inf, math.inf)
    width = high - low
    if given.method:
        return _delta(div, given, prior, low, width)
    steep = isinstance(div, Power) and div.p > 1
    if isinstance(div, Power) and steep and given.moment is not None:
        if given.moment == math.inf:
            raise NotApplicable(f"{div.label} needs {div.need.phrase}, and the moment is infinite.")
        return rules.MomentRule(div, given.moment ** (1 / div.q) / given.epsilon ** (1 / div.q))
    if isinstance(div, KullbackLeibler) and given.sub_gaussian is not None:
        return _sub_gaussian(div, min(given.sub_gaussian, width / 2), given, prior)
    if given.loss_range is None:
        need = "a bounded loss (loss_range)"
        if steep or isinstance(div, KullbackLeibler):
            need = (
                f"a moment (moment), or {need}"
                if steep
                else f"a sub-Gaussian loss (sub_gaussian), or {need}"
            )
        raise NotApplicable(f"{div.label} needs {need}.")
    deviation = math.inf if given.moment is None else math.sqrt(given.moment)
    if given.moment is None or given.n is not None:
        if isinstance(div, KullbackLeibler):
            return _sub_gaussian(div, width / 2, given, prior)  # by Hoeffding's lemma
        deviation = min(deviation, width / 2 / math.sqrt(given.count("loss_range")))
    return rules.BoundedRule(div, width, max(deviation / math.sqrt(given.epsilon) / width, 1e-100))
