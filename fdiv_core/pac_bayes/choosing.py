"""From a divergence and what is assumed of the loss, to the rule that is then valid.

docs/pac-bayes.md derives each one.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from fdiv_core.common.arrays import Array
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.power import Power
from fdiv_core.pac_bayes import rules
from fdiv_core.pac_bayes.assumptions import METHODS, Assumptions, NotApplicable
from fdiv_core.pac_bayes.rules import Rule

_GUESSES = 64  # each at about twice the KL of the one before
# Up to this ε, Hoeffding's and Markov's events for R − r together fail with probability at most ε.
_BOTH_HOLD = 2 / 13


class _Plan(NamedTuple):
    """What fixes λ before the data."""

    most_kl: float  # KL is expected to lie between 0 and this
    surcharge: float = 0.0  # on ln(1/ε), if this plan is one of several

    def guess(self, confidence: float) -> float:
        """A guess at KL + confidence."""
        return math.sqrt(confidence * (confidence + self.most_kl))


def _linear(div: Divergence, given: Assumptions, plan: _Plan) -> Rule:
    confidence = plan.surcharge - math.log(given.epsilon)
    if given.raw_moment:
        given.check_used(div, "raw_moment", "n", "lam")
        (k, moment), n = given.raw_moment, given.count("raw_moment")
        size = moment ** (1 / k)
        statement = "E_ν R ≤ E_ν r + (KL + ln(1/ε))/λ + (λ/n)^(k−1) M/k"
        lacking = f"The raw moment of order {k:g} is infinite."
    else:  # a bounded loss is sub-Gaussian, by Hoeffding's lemma
        given.check_used(div, "sub_gaussian", "n", "lam")
        size = min(math.inf if given.sub_gaussian is None else given.sub_gaussian, given.width / 2)
        k, n = 2.0, given.count("sub_gaussian or loss_range")
        confidence += math.log(2)
        statement = "E_ν R ≤ E_ν r + (KL + ln(2/ε))/λ + λσ²/(2n)"
        lacking = "The loss is not sub-Gaussian."
    if size == math.inf:
        raise NotApplicable(lacking)
    best = n * (plan.guess(confidence) * k / ((k - 1) * n)) ** (1 / k)  # if the size is 1
    lam = given.lam or best / max(size, best * 1e-307)
    return rules.LinearRule(div, statement, confidence, lam, (lam * size / n) ** (k - 1) * size / k)


def _gap_deviation(div: Divergence, given: Assumptions) -> float:
    """√W, where E E_π (R − r)² ≤ W: the least that the assumptions give."""
    of_one = given.width / 2
    if given.gap_variance is None:
        given.check_used(div, "variance", "n")
        if given.variance is None:
            return of_one / math.sqrt(given.count("loss_range"))
        return min(math.sqrt(given.variance), of_one) / math.sqrt(given.count("variance"))
    given.check_used(div, "gap_variance", "n" if given.loss_range else "")
    return min(math.sqrt(given.gap_variance), of_one / math.sqrt(given.n) if given.n else math.inf)


def _from_variance(div: Power, given: Assumptions) -> Rule:
    """For q ≤ 2, the q-norm of the gap under π is at most its 2-norm."""
    level = _gap_deviation(div, given) / math.sqrt(given.epsilon)
    if level == math.inf and not given.loss_range:
        raise NotApplicable(f"{div.label} needs {div.need.phrase}, and the variance is infinite.")
    root = "√(V/(nε))" if given.gap_variance is None else "√(W/ε)"
    return rules.MomentRule(div, level, f"E_ν R ≤ E_ν r + (1 + D)^(1/p) {root}")


def _bounded(div: Divergence, given: Assumptions) -> Rule:
    """Which of Markov's and Hoeffding's inequalities is the better does not depend on the data."""
    chances = {"√(W/ε)/B": _gap_deviation(div, given) / math.sqrt(given.epsilon) / given.width}
    if given.n:
        chances["√(ln(2/ε)/(2n))"] = math.sqrt(
            (math.log(2) - math.log(given.epsilon)) / 2 / given.n
        )
    m = min(chances, key=chances.__getitem__)
    statement = f"E_ν R ≤ E_ν r + B · max{{x : D(Bernoulli x, Bernoulli m) ≤ D}}, m = {m}"
    return rules.BoundedRule(div, given.width, max(chances[m], 1e-100), statement)


def _begin(div: Power, given: Assumptions) -> Rule:
    level = given.width / math.sqrt(4 * given.count("loss_range") * given.epsilon)
    return rules.MomentRule(div, level, "E_ν R ≤ E_ν r + B √((1 + D)/(4nε))")


def _bounded_chi2(div: Power, given: Assumptions) -> Rule:
    given.check_used(div, "n")
    begin = _begin(div, given)
    if given.epsilon > _BOTH_HOLD:
        return begin
    bounded = _bounded(div, given)
    return rules.LeastRule(div, f"{begin.statement}, and {bounded.statement}", (begin, bounded))


def _delta(div: Divergence, given: Assumptions, plan: _Plan) -> Rule:
    low, width = given.ends[0], given.width
    n, name = given.count("method"), METHODS[given.method or ""]
    given.check_used(div, "n", "lam" if given.method == "catoni" else "")
    log_odds = plan.surcharge - math.log(given.epsilon)
    is_kl = isinstance(div, KullbackLeibler)
    if given.method == "begin":
        if not (isinstance(div, Power) and div.p == 2):
            raise NotApplicable(f"The bound of {name} is for Pearson χ², not {div.label}.")
        return _begin(div, given)
    if given.method == "catoni":
        if not is_kl:
            raise NotApplicable(f"{name}'s bound is for KL, not {div.label}.")
        # This C is best for a risk of ½, the hardest.
        weight = given.lam * width / n if given.lam else math.sqrt(8 * plan.guess(log_odds) / n)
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


def _for_power(div: Power, given: Assumptions) -> Rule | None:
    """The rule of a power p > 1, if it has a better one than that for any bounded loss."""
    if given.moment is not None:
        given.check_used(div, "moment")
        if given.moment == math.inf:
            raise NotApplicable(f"{div.label} needs {div.need.phrase}, and the moment is infinite.")
        level = given.moment ** (1 / div.q) / given.epsilon ** (1 / div.q)
        return rules.MomentRule(div, level, "E_ν R ≤ E_ν r + (M/ε)^(1/q) (1 + D)^(1/p)")
    if div.p >= 2 and (given.variance, given.gap_variance) != (None, None):
        return _from_variance(div, given)
    return _bounded_chi2(div, given) if given.loss_range and div.p == 2 else None


def _planned(div: Divergence, given: Assumptions, plan: _Plan) -> Rule:
    if given.method:
        return _delta(div, given, plan)
    other_ways = ""
    if isinstance(div, Power) and div.p > 1:
        if rule := _for_power(div, given):
            return rule
        names = "moment or variance" if div.p >= 2 else "moment"
        other_ways = f"a moment of order {div.q:.4g} ({names}), or "
    if isinstance(div, KullbackLeibler):
        is_independent = given.loss_range and given.gap_variance is None
        if given.raw_moment or given.sub_gaussian is not None or is_independent:
            return _linear(div, given, plan)
        other_ways = (
            "a sub-Gaussian loss (sub_gaussian), a loss ≥ 0 with a moment (raw_moment), or "
        )
    if not given.loss_range:
        raise NotApplicable(f"{div.label} needs {other_ways}a bounded loss (loss_range).")
    return _bounded(div, given)


def rule_for(div: Divergence, given: Assumptions, prior: Array | None = None) -> Rule:
    """The rule that is valid for `div` under these assumptions, or else `NotApplicable`.

    Some need a λ that is fixed before the data. If none is given, it follows from the entropy of
    the `prior`. With no prior either, many values of λ share ε, and the best of them counts.
    """
    rule = _planned(div, given, _Plan(0.0 if prior is None else -float(prior @ np.log(prior))))
    if prior is not None or given.lam or getattr(rule, "lam", None) is None:
        return rule
    plans = (_Plan(4.0**j - 1, math.log((j + 1) * (j + 2))) for j in range(_GUESSES))
    statement = f"{rule.statement}, at the best λ of a grid whose points share ε"
    return rules.LeastRule(div, statement, [_planned(div, given, plan) for plan in plans])
