"""The layout of the PAC-Bayes page: the problem, its certificates, and how they fare."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fdiv_core import pac_bayes
from fdiv_core.common import significant
from fdiv_core.pac_bayes import BATCHES, REACH, Candidate
from pages.charts.panel import Caption, Controls, Panel
from pages.charts.scales import holding, number
from pages.pac_bayes import calculator, figures, own_model, tables
from pages.pac_bayes.export import export
from pages.pac_bayes.settings import (
    CAP,
    EPSILON,
    EXPERIMENTS,
    LISTED,
    PRIOR_CENTRE,
    PRIOR_WIDTH,
    PROBLEM,
    REPEAT,
    N,
    experiment_of,
    false_assumptions,
    has_mean,
    main_experiment,
    noise_of,
    realised_case,
    setup_of,
    tried,
)
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Page, Progress, Section, Text, offer
from pages.shell.settings import Changes
from pages.shell.view import PRESENT, SEED, View


def _usual_cap(view: View) -> float:
    return significant(8 * pac_bayes.task_for(noise_of(view), math.inf).unit, 1)


def _cap_stops(view: View, cap: float) -> list[float]:
    return [significant(10.0 ** round(math.log10(cap)) * x) for x in np.geomspace(0.03, 30, 40)]


def _sliders(view: View) -> Controls:
    n, epsilon, repeat, width = view[N], view[EPSILON], view[REPEAT], view[PRIOR_WIDTH]
    sliders = [
        N.slider(n, holding((10, 10_000), n), stream=True),
        REPEAT.slider(repeat, (0, max(repeat, 0.95)), "linear", stream=True),
        PRIOR_CENTRE.slider(view[PRIOR_CENTRE], (-REACH, REACH), "linear", stream=True),
        PRIOR_WIDTH.slider(width, holding((0.1, 30), width), stream=True),
        EPSILON.slider(epsilon, (holding((1e-4, 1), epsilon)[0], max(epsilon, 0.5)), stream=True),
    ]
    return Controls(sliders)


def _caption(view: View, html: str, shown: Sequence[Candidate] = (), **more: str) -> Caption:
    """`html` may name the {noise}, the {loss}, {n}, {epsilon}, and the `more` words."""
    words = {
        "noise": view.unclipped.label,
        "loss": f"min(|Y − θ|, {number(cap)})" if (cap := view[CAP]) else "|Y − θ|",
        "n": f"{view[N]:,}",
        "epsilon": number(view[EPSILON]),
        "divergence": ", ".join(dict.fromkeys(x.div.label for x in shown)) or "No certificate",
    }
    brief = "{divergence}; loss {loss}, with Y from {noise}; n = {n}; ε = {epsilon}"
    return Caption(html, brief, words | more)


def _show(view: View) -> Iterator[Block]:
    tip = "Use min(|Y − θ|, M). The loss is then bounded, and the classical bounds apply too."
    choices = [
        controls.law(view, "Noise", "The law of each observation Y. Its tail is the loss's tail."),
        controls.clip(view, CAP, tip, _usual_cap, _cap_stops),
        controls.control(view, LISTED),
        controls.divergence(view, "One more divergence", with_need=False),
        controls.control(view, SEED),
    ]
    yield Group("sidebar", choices)
    yield Section("problem", _problem, fallback=Panel(_sliders(view)))
    if not view[PRESENT]:
        yield Heading("A certificate for your own model")
        yield Section("own", calculator.calculator_section)


def _problem(view: View) -> Iterator[Block]:
    """The problem, and then the sections that there is no point in without it."""
    if not has_mean(view):
        yield Text(
            "This noise has no mean, so every true risk is +∞ and no certificate applies.", "info"
        )
        yield offer(view, "Clip the loss", {CAP: _usual_cap(view)}, "cap-it", primary=True)
        yield Panel(_sliders(view))
        return
    main = main_experiment(view)
    about = (
        "<b>The problem.</b> Predict <i>Y</i>, drawn from <b>{noise}</b>, by a number <i>θ</i>, at "
        "the loss <i>ℓ</i> = <b>{loss}</b>. Its mean is the true risk <i>R</i>, but we see only "
        "the empirical risk <i>r</i>, its mean on <i>n</i> observations. Each of those repeats "
        "the last with chance <i>s</i>. The prior <i>π</i> weights each <i>θ</i> before the data, "
        "and a posterior <i>ν</i> does so after them."
    )
    caption = _caption(view, about, main.candidates)
    yield Panel(_sliders(view), figures.problem(main), caption=caption)
    yield Section("certificates", _certificates)
    if main.outcomes:
        yield Heading("What do fewer data and more certainty cost?")
        yield Section("rates", _rates, deferred=True)
    if tried(view):
        work = 2_000_000 + 30 * view[N] if view[EXPERIMENTS] else 0
        yield Heading("Do they hold?")
        yield Section("experiments", _experiments, size=work, deferred=True)
    yield Group("fold", Section("realised", _realised), "Where does the margin come from?")


def _certificates(view: View) -> Iterator[Block]:
    experiment = experiment_of(view)
    about = (
        "<b>A certificate</b> bounds the true risk of <i>ν</i>, except with chance <i>ε</i> = "
        "<b>{epsilon}</b>. Its margin grows with the budget <i>ρ</i>, the divergence of <i>ν</i> "
        "from <i>π</i>."
    )
    yield Panel(
        None,
        {"certificates": figures.certificates(experiment)} if experiment.outcomes else {},
        {"certificates": tables.certificates(experiment, view[EPSILON], false_assumptions(view))},
        caption=_caption(view, about, experiment.candidates),
    )


def _rates(view: View) -> Iterator[Block]:
    main, setup = main_experiment(view), setup_of(view)
    case = noise_of(view), setup, main.candidates
    margins = pac_bayes.against_n(*case), pac_bayes.against_epsilon(*case)
    words = {f"name{k}": one.label for k, one in enumerate(main.candidates)}
    about = " ".join(
        f"<b>{{name{k}}}</b> {tables.explained(one)}" for k, one in enumerate(main.outcomes)
    )
    caption = _caption(view, about, main.candidates, **words)
    yield Panel(figures=figures.rates(main.candidates, setup, *margins), caption=caption)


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
    candidates, batches = tuple(x.candidate for x in tried(view)), []
    for batch in range(BATCHES):
        yield Progress(batch / BATCHES, f"Experiment {batch * count // BATCHES + 1:,} of {count:,}")
        batches.append(pac_bayes.slacks(noise_of(view), setup_of(view), candidates, batch))
    slacks, main = dict(zip(candidates, np.hstack(batches), strict=True)), main_experiment(view)
    drawn = {x: slacks[x] for x in slacks if x in main.candidates or x.kind == pac_bayes.MISAPPLIED}
    meaning = "The <b>slack</b> is a certificate minus the true risk. Below 0, it has failed."
    yield Panel(
        None,
        {"slack": figures.slack(drawn or slacks, view[EPSILON])},
        {"failures": tables.failures(slacks, view[EPSILON], false_assumptions(view))},
        caption=_caption(view, meaning, list(drawn)),
    )


def _realised(view: View) -> Iterator[Block]:
    _, case, truth = realised_case(view)
    about = (
        "This chart uses the true risk, which a learner never has. Take the gap "
        "<i>h</i> = |<i>R</i> − <i>r</i>| as the loss. Its mean under <i>ν</i> is <b>{truth}</b>. "
        "From the budget <i>ρ</i> = <b>{budget}</b> in <b>{divergence}</b> alone, any scale "
        "<i>λ</i> and shift <i>c</i> bound that mean, at best by <b>{best}</b>. The rest of the "
        "margin pays for not knowing <i>h</i>."
    )
    numbers = {"truth": truth, "budget": case.budget, "best": case.best.value}
    words = {name: number(x) for name, x in numbers.items()}
    caption = _caption(view, about, (), divergence=case.div.label, **words)
    yield Panel(figures={"realised": figures.realised(case, truth)}, caption=caption)


PAGE = Page(
    "pac-bayes",
    "PAC-Bayes",
    (*PROBLEM, EXPERIMENTS, *own_model.SETTINGS),
    _show,
    export,
    minor_controls=[EPSILON.name, REPEAT.name],
    left_out=lambda query: {LISTED: "all"} if query else {},  # as released links have it
)
