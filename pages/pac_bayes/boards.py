"""The boards of PAC-Bayes: the problem, its certificates, and how they fare."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fdiv_core import pac_bayes
from fdiv_core.common import Array, significant
from fdiv_core.pac_bayes import BATCHES, REACH, Candidate
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, ResultTable
from pages.charts.scales import holding, number
from pages.pac_bayes import figures, tables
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
    has_mean,
    main_experiment,
    noise_of,
    realised_case,
    setup_of,
    tried,
)
from pages.shell.blocks import Block, Group, Progress, Text, offer
from pages.shell.boards import Board, Chart, T
from pages.shell.settings import Changes
from pages.shell.view import SEED, View, once_per_view


def choose_cap(view: View) -> float:
    """Choose a round level at which to clip the loss."""
    return significant(8 * pac_bayes.task_for(noise_of(view), math.inf).unit, 1)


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


def _offer_cap(view: View) -> Iterator[Block]:
    if not has_mean(view):
        why = "This noise has no mean, so every true risk is +∞ and no certificate applies."
        yield Text(why, "info")
        yield offer(view, "Clip the loss", {CAP: choose_cap(view)}, "cap-it", primary=True)


def _declare(name: str, build: Callable[[View], T | None]) -> Chart[T]:
    return Chart(name, build, (*PROBLEM, EXPERIMENTS))


def _describe_problem(view: View) -> Caption:
    about = (
        "A predictor <i>θ</i> is a guess at a random number <i>Y</i> from <b>{noise}</b>, and its "
        "loss is <b>{loss}</b>. Its true risk is its mean loss, and its empirical risk is its mean "
        "loss on <i>n</i> observations. The prior weights each guess before the data, and a "
        "posterior does so after."
    )
    brief = "The loss is {loss}, where Y is from {noise}, and n = {n}"
    return replace(_caption(view, about), brief=brief)


LEARNING = Board(
    "problem",
    [
        _declare("data", lambda view: figures.draw_data(main_experiment(view))),
        _declare("risks", lambda view: figures.draw_risks(main_experiment(view))),
        _declare("posteriors", lambda view: figures.draw_posteriors(main_experiment(view))),
    ],
    _sliders,
    caption=_describe_problem,
    applies=has_mean,
    above=_offer_cap,
    fallback=_sliders,
)


def _tabulate_certificates(view: View) -> ResultTable:
    return tables.certificates(experiment_of(view), view[EPSILON], false_assumptions(view))


def _describe_certificates(view: View) -> Caption:
    about = (
        "Each certificate averages the risks over its own posterior, and is named after "
        "the divergence that measures how far that has moved from the prior."
    )
    return _caption(view, about, experiment_of(view).candidates)


CERTIFICATES = Board(
    "certificates",
    [_declare("certificates", lambda view: figures.draw_certificates(experiment_of(view)))],
    tables=[_declare("certificates", _tabulate_certificates)],
    caption=_describe_certificates,
    applies=has_mean,
)


def _draw_margins(draw: Callable[..., Figure], view: View) -> Figure:
    return draw(noise_of(view), setup_of(view), main_experiment(view).candidates)


def _describe_rates(view: View) -> Caption:
    main = main_experiment(view)
    words = {f"name{k}": one.label for k, one in enumerate(main.candidates)}
    about = [f"<b>{{name{k}}}</b> {tables.explained(one)}" for k, one in enumerate(main.outcomes)]
    return _caption(view, " ".join(about), main.candidates, **words)


RATES = Board(
    "rates",
    [
        _declare("rate", partial(_draw_margins, figures.draw_rate)),
        _declare("price", partial(_draw_margins, figures.draw_price)),
    ],
    caption=_describe_rates,
    applies=lambda view: has_mean(view) and main_experiment(view).outcomes,
    is_slow=True,
)


def _run_batch(view: View, batch: int) -> Array:
    candidates = tuple(x.candidate for x in tried(view))
    return pac_bayes.slacks(noise_of(view), setup_of(view), candidates, batch)


def _is_running(view: View) -> bool:
    return view[EXPERIMENTS] and has_mean(view) and bool(tried(view))


def _offer_experiments(view: View) -> Iterator[Block]:
    """Offer the button, and run the experiments with a report of each batch."""
    count, running = pac_bayes.EXPERIMENTS, view[EXPERIMENTS]
    label = f"Run {count:,} experiments" + (" with the next seed" if running else "")
    changes: Changes = {EXPERIMENTS: True, SEED: (view[SEED] + running) % 1_000_000}
    about = "Each draws new data, and checks every certificate against the true risk."
    button = offer(view, label, changes, "run-experiments", not running)
    yield Group("row", [button, Text(about, "caption")])
    for batch in range(BATCHES if _is_running(view) else 0):
        yield Progress(batch / BATCHES, f"Experiment {batch * count // BATCHES + 1:,} of {count:,}")
        _run_batch(view, batch)  # the core keeps the result


@once_per_view
def _gather_slacks(view: View) -> dict[Candidate, Array]:
    slacks = np.hstack([_run_batch(view, batch) for batch in range(BATCHES)])
    return {outcome.candidate: row for outcome, row in zip(tried(view), slacks, strict=True)}


def _choose_drawn(view: View) -> dict[Candidate, Array]:
    slacks, main = _gather_slacks(view), main_experiment(view).candidates
    return {x: slacks[x] for x in slacks if x in main or x.kind == pac_bayes.MISAPPLIED} or slacks


def _tabulate_failures(view: View) -> ResultTable:
    return tables.failures(_gather_slacks(view), view[EPSILON], false_assumptions(view))


def _describe_experiments(view: View) -> Caption:
    meaning = "The <b>slack</b> is a certificate minus the true risk. Below 0, it has failed."
    return _caption(view, meaning, list(_choose_drawn(view)))


REPEATED = Board(
    "experiments",
    [_declare("slack", lambda view: figures.draw_slack(_choose_drawn(view), view[EPSILON]))],
    tables=[_declare("failures", _tabulate_failures)],
    caption=_describe_experiments,
    applies=_is_running,
    above=_offer_experiments,
    size=lambda view: 2_000_000 + 30 * view[N] if view[EXPERIMENTS] else 0,
    is_slow=True,
)


def _describe_realised(view: View) -> Caption:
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
    return _caption(view, about, (), divergence=case.div.label, **words)


REALISED = Board(
    "realised",
    [_declare("realised", lambda view: figures.draw_realised(*realised_case(view)[1:]))],
    caption=_describe_realised,
    applies=has_mean,
)
