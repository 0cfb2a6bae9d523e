"""The page in words, and the Python that prints its numbers."""

from collections.abc import Sequence
from contextlib import suppress

import fdiv_core as fd
from fdiv_core import pac_bayes
from pages.charts.scales import number
from pages.exports import code
from pages.exports.code import literal
from pages.pac_bayes import calculator
from pages.pac_bayes.settings import (
    CAP,
    EPSILON,
    EXPERIMENTS,
    REPEAT,
    N,
    experiment_of,
    has_mean,
    realised_case,
    realised_divergence,
    setup_of,
    tried,
)
from pages.shell.blocks import Export
from pages.shell.summary import loss_in_code
from pages.shell.view import CLIP, SEED, View

_STATEMENTS = (
    r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + (M/\varepsilon)^{1/q}"
    r" \, (1 + D_f(\nu, \pi))^{1/p}, \quad \mathbb{E}\,\mathbb{E}_\pi |R - r|^q \le M",
    r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + \frac{\mathrm{KL}(\nu, \pi) + \ln(1/\varepsilon)}"
    r"{\lambda} + \left(\frac{\lambda}{n}\right)^{k-1} \frac{M}{k}, \quad \mathbb{E}\,\ell^k \le M",
)


def _each(outcomes: Sequence[pac_bayes.Outcome]) -> list[str]:
    rows = (f"    ({code.divergence(x.candidate.spec)}, {x.arguments!r})," for x in outcomes)
    return ["for div, assumed in [", *rows, "]:"]


def _certificates(view: View) -> list[str]:
    setup = setup_of(view)
    return [
        *loss_in_code(view.reset(CLIP)),
        f"problem = fd.location_problem(loss, cap={literal(setup.cap)})",
        f"prior = problem.prior({literal(setup.prior_centre)}, {literal(setup.prior_width)})",
        f"n, repeat, epsilon = {setup.n}, {literal(setup.repeat)}, {literal(setup.epsilon)}",
        f"risks = problem.empirical_risks(problem.draw(n, repeat, seed=[{setup.seed}]))",
        *_each(experiment_of(view).outcomes),
        "    found = fd.certificate(div, risks, epsilon=epsilon, prior=prior, **assumed)",
        "    budget = div.between(found.posterior, prior)",
        "    truth = found.posterior @ problem.true_risks",
        "    print(div, found.value, found.empirical_risk, budget, truth)",
    ]


def _experiments(view: View) -> list[str]:
    batches, size = pac_bayes.BATCHES, pac_bayes.EXPERIMENTS // pac_bayes.BATCHES
    return [
        "",
        "# Do they hold? Where a posterior is searched for, the page's search is a little coarser.",
        "import numpy as np",
        f"seeds = [[{view[SEED]}, 2 + j, k] for j in range({batches}) for k in range({size})]",
        "runs = [problem.empirical_risks(problem.draw(n, repeat, seed)) for seed in seeds]",
        *_each(tried(view)),
        "    found = [fd.certificate(div, r, epsilon=epsilon, prior=prior, **assumed) for r in runs]",
        "    slack = np.array([x.value - x.posterior @ problem.true_risks for x in found])",
        "    print(div, (slack < 0).sum(), epsilon * len(runs), slack.min(), np.median(slack))",
    ]


def _realised(view: View) -> list[str]:
    outcome = realised_case(view)[0]
    posterior = "prior"
    if outcome:
        div, assumed = code.divergence(outcome.candidate.spec), outcome.arguments
        call = f"fd.certificate({div}, risks, epsilon=epsilon, prior=prior, **{assumed!r})"
        posterior = f"{call}.posterior"
    return [
        "",
        "# Where does the margin come from?",
        f"div, nu = {code.divergence(realised_divergence(view))}, {posterior}",
        "gaps, budget = abs(problem.true_risks - risks), div.between(nu, prior)",
        "print(nu @ gaps, budget, fd.optimize(div, fd.empirical(gaps, prior), budget).value)",
    ]


def export(view: View) -> Export:
    """What the page's exports hold besides its panels."""
    summary = [
        f"The noise is {view.unclipped.label}, with n = {view[N]:,}, ε = {number(view[EPSILON])}, "
        f"a chance {number(view[REPEAT])} of repeating an observation, and seed {view[SEED]}."
    ]
    if cap := view[CAP]:
        summary.append(f"The loss is clipped at {number(cap)}.")
    lines = ["# No certificate applies to the simulated problem."]
    with suppress(fd.ConvergenceError):
        if has_mean(view):
            lines = _certificates(view) + (_experiments(view) if view[EXPERIMENTS] else [])
            lines += _realised(view)
    return Export(summary, [*lines, *calculator.in_code(view)], _STATEMENTS)
