"""The layout of the PAC-Bayes page."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

import fdiv_core as fd
from fdiv_core import pac_bayes
from fdiv_core.common import significant
from fdiv_core.losses import has_moment
from fdiv_core.pac_bayes import BATCHES, EPSILONS, REACH, SIZES, Candidate, Setup, task_for
from pages.charts.case import CHI2, built
from pages.charts.figure import Trace
from pages.charts.panel import Controls, Panel
from pages.charts.parts import log_axis
from pages.charts.scales import holding, number
from pages.charts.theme import DASHED
from pages.exports import code
from pages.pac_bayes import calculator, figures, tables
from pages.pac_bayes.settings import (
    CAP,
    EPSILON,
    EXPERIMENTS,
    PRIOR_CENTRE,
    PRIOR_WIDTH,
    PROBLEM,
    REPEAT,
    N,
    experiment_of,
    false_assumptions,
    noise_of,
    setup_of,
)
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Heading, Page, Progress, Section, Text, offer
from pages.shell.settings import Changes
from pages.shell.view import PRESENT, SEED, View


def _usual_cap(view: View) -> float:
    return significant(8 * task_for(noise_of(view), math.inf).unit, 1)


def _cap_stops(view: View, cap: float) -> list[float]:
    return [significant(10.0 ** round(math.log10(cap)) * x) for x in np.geomspace(0.03, 30, 40)]


def _sliders(view: View) -> Controls:
    n, epsilon, repeat = view[N], view[EPSILON], view[REPEAT]
    sliders = [
        N.slider(n, holding((10, 10_000), n), stream=True),
        EPSILON.slider(epsilon, (holding((1e-4, 1), epsilon)[0], max(epsilon, 0.5)), stream=True),
        REPEAT.slider(repeat, (0, max(repeat, 0.95)), "linear", stream=True),
    ]
    return Controls(sliders)


def _show(view: View) -> Iterator[Block]:
    noise = controls.law(
        view, "Noise", "The law of each observation Y. Its tail is the loss's tail."
    )
    tip = "Use min(|Y − θ|, M). The loss is then bounded, and the classical bounds apply too."
    cap = controls.clip(view, CAP, tip, _usual_cap, _cap_stops)
    yield Group(
        "sidebar",
        [
            noise,
            cap,
            controls.divergence(view, "One more divergence"),
            controls.control(view, SEED),
        ],
    )
    yield Text(
        "Estimate a location θ from n observations, under the loss |Y − θ|. A certificate bounds "
        "the true risk of a posterior from the data and one assumption."
    )
    yield Section("certificates", _certificates, fallback=Panel(_sliders(view)))
    if not view[PRESENT]:
        yield Heading("A certificate for your own model")
        yield Section("own", calculator.calculator_section)


def _has_mean(view: View) -> bool:
    return has_moment(1, task_for(noise_of(view), setup_of(view).cap).index)


def _certificates(view: View) -> Iterator[Block]:
    """The certificates, and then the sections that there is no point in without them."""
    if not _has_mean(view):
        yield Text(
            "This noise has no mean, so every true risk is +∞ and no certificate applies.", "info"
        )
        yield offer(view, "Clip the loss", {CAP: _usual_cap(view)}, "cap-it", primary=True)
        yield Panel(_sliders(view))
        return
    experiment = experiment_of(view)
    table = tables.certificates(experiment, view[EPSILON], false_assumptions(view))
    chart = {"certificates": figures.certificates(experiment)} if experiment.outcomes else {}
    yield Panel(_sliders(view), chart, {"certificates": table})
    yield [Heading("The problem"), Section("problem", _problem)]
    if experiment.outcomes:
        yield [
            Heading("The rate, and the price of a heavy tail"),
            Section("rates", _rates, deferred=True),
        ]
        work = 2_000_000 + 30 * view[N] if view[EXPERIMENTS] else 0
        yield [
            Heading("Do they hold?"),
            Section("experiments", _experiments, size=work, deferred=True),
        ]
    yield Heading(
        "The change of measure that really happened",
        "This uses the true risk, which a learner never has. It shows how much the change of "
        "measure itself loses, before Markov's inequality loses more.",
    )
    yield Section("realised", _realised)


def _problem(view: View) -> Iterator[Block]:
    centre = PRIOR_CENTRE.slider(view[PRIOR_CENTRE], (-REACH, REACH), "linear", stream=True)
    width = PRIOR_WIDTH.slider(
        view[PRIOR_WIDTH], holding((0.1, 30), view[PRIOR_WIDTH]), stream=True
    )
    yield Panel(Controls([centre, width]), figures.problem(experiment_of(view)))


def _applicable(view: View) -> tuple[fd.Loss, Setup, tuple[Candidate, ...]]:
    return noise_of(view), setup_of(view), tuple(x.candidate for x in experiment_of(view).outcomes)


def _rates(view: View) -> Iterator[Block]:
    *_, candidates = case = _applicable(view)
    by_n, by_epsilon = pac_bayes.against_n(*case), pac_bayes.against_epsilon(*case)
    root = Trace(
        "root", "slope of 1/√n", DASHED, SIZES, np.median(by_n[:, 0]) * np.sqrt(SIZES[0] / SIZES)
    )
    rate = (
        "The usual rate is 1/√n, and slower with no variance",
        log_axis("observations n", SIZES, "n"),
    )
    price = (
        "A moment pays a power of 1/ε, and KL its logarithm",
        log_axis("failure probability ε", EPSILONS, "ε"),
    )
    charts = {
        "rate": figures.complexity(*rate, SIZES, view[N], candidates, by_n, root),
        "price": figures.complexity(*price, EPSILONS, view[EPSILON], candidates, by_epsilon),
    }
    yield Panel(figures=charts)


def _experiments(view: View) -> Iterator[Block]:
    count, running = pac_bayes.EXPERIMENTS, view[EXPERIMENTS]
    label = f"Run {count:,} experiments" + (" with the next seed" if running else "")
    changes: Changes = {EXPERIMENTS: True, SEED: (view[SEED] + running) % 1_000_000}
    about = Text(
        "Each draws new data, and checks every certificate against the true risk.", "caption"
    )
    yield Group("row", [offer(view, label, changes, "run-experiments", not running), about])
    if not running:
        yield Panel()
        return
    case, batches = _applicable(view), []
    for batch in range(BATCHES):
        yield Progress(batch / BATCHES, f"Experiment {batch * count // BATCHES + 1:,} of {count:,}")
        batches.append(pac_bayes.slacks(*case, batch))
    found = case[2], np.hstack(batches), view[EPSILON]
    yield Panel(None, {"slack": figures.slack(*found)}, {"failures": tables.failures(*found)})


def _realised(view: View) -> Iterator[Block]:
    experiment = experiment_of(view)
    div = view.div if view.div.refinable else built(CHI2)
    fitting = [x for x in experiment.outcomes if x.candidate.div is div] or experiment.outcomes
    posterior = fitting[0].certificate.posterior if fitting else experiment.prior
    gaps = np.abs(experiment.task.true_risks - experiment.risks)
    budget = div.between(posterior, experiment.prior)
    truth = float(posterior @ gaps)
    chart = figures.realised(div, fd.empirical(gaps, experiment.prior), budget, truth)
    yield Panel(figures={"realised": chart})


def _code(view: View) -> list[str]:
    experiment = experiment_of(view)
    return [
        f"risks = {code.literal(experiment.risks.tolist())}",
        f"prior = {code.literal(experiment.prior.tolist())}",
        f"epsilon = {code.literal(view[EPSILON])}",
        "for div, assumption in [",
        *(
            f"    ({code.divergence(x.candidate.spec)}, {x.arguments!r}),"
            for x in experiment.outcomes
        ),
        "]:",
        "    found = fd.certificate(div, risks, epsilon=epsilon, prior=prior, **assumption)",
        "    print(div, found.value)",
    ]


def _export(view: View) -> Export:
    summary = [
        f"The noise is {view.unclipped.label}, with n = {view[N]:,}, ε = {number(view[EPSILON])}, "
        f"a chance {number(view[REPEAT])} of repeating an observation, and seed {view[SEED]}."
    ]
    if cap := view[CAP]:
        summary.append(f"The loss is clipped at {number(cap)}.")
    lines = ["# No certificate applies here."]
    with suppress(fd.ConvergenceError):
        lines = _code(view) if _has_mean(view) else lines
    statement = (
        r"\mathbb{E}_\nu R \le \mathbb{E}_\nu r + (M/\varepsilon)^{1/q}"
        r" \, (1 + D_f(\nu, \pi))^{1/p}, \quad \mathbb{E}\,\mathbb{E}_\pi |R - r|^q \le M"
    )
    return Export(summary, lines, [statement])


PAGE = Page("pac-bayes", "PAC-Bayes", (*PROBLEM, EXPERIMENTS, *calculator.SETTINGS), _show, _export)
