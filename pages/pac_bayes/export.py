"""The page in words, and the Python that prints its numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

from fdiv_core import pac_bayes
from pages.charts.scales import number
from pages.exports import code
from pages.exports.code import literal
from pages.pac_bayes import calculator
from pages.pac_bayes.settings import (
    CAP,
    EPSILON,
    EXPERIMENTS,
    PART,
    PRIOR_CENTRE,
    PRIOR_WIDTH,
    REPEAT,
    N,
    experiment_of,
    has_mean,
    realised_case,
    realised_divergence,
    setup_of,
    tried,
)
from pages.shell.page import Export
from pages.shell.settings import Changes, Setting
from pages.shell.summary import loss_in_code
from pages.shell.view import CLIP, LOSS, SEED, View

_NAMED: list[Setting[Any]] = [N, REPEAT, EPSILON, PRIOR_CENTRE, PRIOR_WIDTH, SEED]  # in the code
_STATEMENTS = (
    r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + (M/\varepsilon)^{1/q}"
    r" \, (1 + D_f(\nu, \pi))^{1/p}, \quad \mathbb{E}\,\mathbb{E}_\pi |R - r|^q \le M",
    r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + \frac{\mathrm{KL}(\nu, \pi) + \ln(1/\varepsilon)}"
    r"{\lambda} + \left(\frac{\lambda}{n}\right)^{k-1} \frac{M}{k}, \quad \mathbb{E}\,\ell^k \le M",
)


def _each(outcomes: Sequence[pac_bayes.Outcome]) -> list[str]:
    rows = [(x.candidate.label, code.divergence(x.candidate.spec), x.arguments) for x in outcomes]
    listed = (f"    ({name!a}, {div}, {assumed!r})," for name, div, assumed in rows)
    return ["for name, div, assumed in [", *listed, "]:"]


def _certificates(view: View) -> Iterator[str]:
    if not has_mean(view):
        return
    setup = setup_of(view)
    yield "import numpy as np"
    yield from loss_in_code(view.update({CLIP: None}), "noise")
    yield from (f"{x.name} = {literal(view[x])}" for x in _NAMED)
    yield f"cap = {literal(setup.cap)}"
    yield "setting = dict(n=n, cap=cap, repeat=repeat)"
    yield "problem = fd.location_problem(noise, **setting, seed=seed)"
    yield "risks, true_risks = problem.risks, problem.true_risks"
    grid = f"np.linspace({-pac_bayes.REACH}, {pac_bayes.REACH}, risks.size)"
    yield f"logs = -0.5 * (({grid} - prior_centre) / prior_width) ** 2"
    yield f"prior = np.exp(np.maximum(logs - logs.max(), {pac_bayes.LEAST_LOG_PRIOR}))"
    yield "prior /= prior.sum()"
    yield "# The assumed numbers come from the noise, and hold for the page's settings only."
    yield from _each(experiment_of(view).outcomes)
    yield "    found = fd.certificate(div, risks, epsilon=epsilon, prior=prior, **assumed)"
    yield "    truth, budget = found.posterior @ true_risks, div.between(found.posterior, prior)"
    yield "    margin = found.value - found.empirical_risk"
    yield "    print(name, found.empirical_risk, margin, found.value, truth, budget, assumed)"


def _experiments(view: View) -> Iterator[str]:
    if not view[EXPERIMENTS]:
        return
    batches, size = pac_bayes.BATCHES, pac_bayes.EXPERIMENTS // pac_bayes.BATCHES
    yield "# Do they hold? If a posterior is searched for, the page's search is a little coarser."
    yield f"seeds = [[seed, 2 + j, k] for j in range({batches}) for k in range({size})]"
    yield "runs = [fd.location_problem(noise, **setting, seed=seed).risks for seed in seeds]"
    yield from _each(tried(view))
    yield "    assumed |= dict(epsilon=epsilon, prior=prior)"
    yield "    each = [fd.certificate(div, r, **assumed) for r in runs]"
    yield "    slack = np.array([x.value - x.posterior @ true_risks for x in each])"
    yield "    failures = (slack < 0).sum()"
    yield "    print(name, failures, epsilon * len(runs), slack.min(), np.median(slack))"


def _realised(view: View) -> Iterator[str]:
    outcome = realised_case(view)[0]
    posterior = "prior"
    if outcome:
        div, assumed = code.divergence(outcome.candidate.spec), outcome.arguments
        call = f"fd.certificate({div}, risks, epsilon=epsilon, prior=prior, **{assumed!r})"
        posterior = f"{call}.posterior"
    yield "# Where does the margin come from?"
    yield f"div, nu = {code.divergence(realised_divergence(view))}, {posterior}"
    yield "gaps, budget = abs(true_risks - risks), div.between(nu, prior)"
    yield "print('the true mean gap, and the budget', nu @ gaps, budget)"
    yield "print('its best bound', fd.optimize(div, fd.empirical(gaps, prior), budget).value)"


def export(view: View) -> Export:
    """What the page's exports hold besides its panels."""
    if view[PART] == "calculator":
        summary = ["This is the calculator's certificate for your own model."]
        return Export(summary, code.paragraphs([calculator.in_code(view)])[1:], _STATEMENTS)
    summary = [
        f"The noise is {view.unclipped.label}, with n = {view[N]:,}, ε = {number(view[EPSILON])}, "
        f"a chance {number(view[REPEAT])} of repeating an observation, and seed {view[SEED]}."
    ]
    if cap := view[CAP]:
        summary.append(f"The loss is clipped at {number(cap)}.")
    problem = code.paragraphs([_certificates(view)])
    more = [_experiments(view), _realised(view)] if problem else []
    lines = [*problem, *code.paragraphs(more)]
    named = [*_NAMED, CAP] if cap else _NAMED
    variables: Changes = {LOSS: "noise"} | {x: x.name for x in named}
    return Export(summary, lines[1:], _STATEMENTS, variables if problem else {})
