"""Which of the assumptions given to `certificate` its rule used, and in what sense."""

from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.pac_bayes import rules
from fdiv_core.pac_bayes.assumptions import Assumptions

_OPTIONAL = ("moment", "variance", "raw_moment", "sub_gaussian", "loss_range", "n", "lam")


def _meanings(rule: rules.Rule, given: Assumptions) -> dict[str, str]:
    """Each argument that the rule can use, with what it takes it for."""
    rule = rule.rules[0] if isinstance(rule, rules.LeastRule) else rule
    bounded = {"loss_range": "the range [{:g}, {:g}] of the loss".format(*given.ends)}
    usual = bounded | {"n": "the number of independent observations"}
    scale = {"lam": "the λ that was fixed before the data"}
    if given.method:
        return usual | scale if given.method == "catoni" else usual
    if isinstance(rule, rules.MomentRule) and given.moment is not None:
        gap = f"E E_π |R − r|^{rule.div.q:.6g}"
        moment = f"a bound on {gap}, a moment of the mean loss r and not of one loss"
        return {"moment": moment} | bounded
    if isinstance(rule, rules.LinearRule) and given.raw_moment:
        return {"raw_moment": "(k, M), with E ℓ^k ≤ M for one loss ℓ ≥ 0"} | usual | scale
    if isinstance(rule, rules.LinearRule):
        return {"sub_gaussian": "the sub-Gaussian scale of one loss"} | usual | scale
    moment = "a bound on the variance E E_π |R − r|^2"
    return {"moment": moment, "variance": "a bound on the variance of one loss"} | usual


def caveat(rule: rules.Rule, given: Assumptions) -> str | None:
    """A warning if an argument went unused, or was read otherwise than its caller may think."""
    meanings, need = _meanings(rule, given), rule.div.need.strength
    passed = [name for name in _OPTIONAL if getattr(given, name) is not None]
    reading = "; ".join(f"{name} as {meanings[name]}" for name in passed if name in meanings)
    subject = f"The certificate for {rule.div.label}"
    subject += f' with method="{given.method}"' if given.method else ""
    if unused := [name for name in passed if name not in meanings]:
        return f"{subject} did not use {' or '.join(unused)}. It read {reading}."
    as_variance = isinstance(rule, rules.BoundedRule) and given.moment is not None
    if as_variance and isinstance(rule.div, KullbackLeibler):
        return (
            f"{subject} did not use loss_range for KL's own row, which needs n, but only for the "
            f"row that any divergence has. It read {reading}."
        )
    # A typed f that grows as a power takes another route than the catalogue's power does.
    if as_variance and need and need.kind == 0 and need.order not in (1, 2):
        return (
            f"{subject} did not use moment as a moment of order {need.order:.6g}, which only "
            f'divergence("power", p=...) does. It read {reading}.'
        )
    return None
