"""The settings of the learning problem, and the experiment that they describe."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import pac_bayes
from fdiv_core.common import Parameter, Spec
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import LOSSES, has_moment
from fdiv_core.pac_bayes import MISAPPLIED, ONE_SIDED, REACH, Candidate, Experiment, Outcome, Setup
from pages.charts.case import CHI2, HELLINGER, KL, Case, build_spec, power
from pages.shell.settings import Setting, choice, numeric, switch
from pages.shell.view import DIVERGENCE, FIT_TAIL, LOSS, SEED, TRANSFORM, View, once_per_view

CAP: Setting[float | None] = numeric(
    Parameter("cap", "M", "Clip level: the loss becomes min(|Y − θ|, M)", 1e-60, 1e60), None, "Clip"
)
N = numeric(
    replace(pac_bayes.COUNT, high=100_000, meaning="Observations"), 50, "observations", "shift"
)
EPSILON = numeric(replace(pac_bayes.EPSILON, low=1e-30), 0.05, "chance to fail", "price")
REPEAT = numeric(pac_bayes.REPEAT, 0.0, "chance to copy", "moment")
PRIOR_CENTRE = numeric(
    Parameter(
        "prior_centre",
        "μ",
        "Middle of the prior, in interquartile ranges from the median",
        -REACH,
        REACH,
        True,
    ),
    1.0,
    "prior's offset",
    "shift",
)
PRIOR_WIDTH = numeric(
    Parameter("prior_width", "w", "In interquartile ranges of the noise", 0.01, 1e6, True),
    1.5,
    "prior's width",
    "moment",
)
LISTED = choice(
    "certificates",
    "main",
    {"main": "The main ones", "all": "All"},
    "Certificates",
    doc="The main ones are a power and KL, each under the least that it can assume of this loss.",
)
PART = choice(
    "part",
    "simulation",
    {"simulation": "A simulated problem", "calculator": "A calculator for your own model"},
    "Part of the page",
    doc="Which of the page's two views is shown.",
)
# So heavy a tail that a bound which assumes a light one is seen to fail.
USUAL_NOISE = Spec.of(LOSSES["pareto"], alpha=1.8)
PROBLEM: tuple[Setting[Any], ...] = (
    LOSS,
    TRANSFORM,
    FIT_TAIL,
    DIVERGENCE,
    CAP,
    N,
    EPSILON,
    REPEAT,
    PRIOR_CENTRE,
    PRIOR_WIDTH,
    SEED,
    LISTED,
)
EXPERIMENTS: Setting[bool] = switch(
    "experiments",
    "Experiments",
    "Runs the experiments.",
    presented=True,
    # They are slow, so after a change they wait for their button, if there is one.
    is_stale=lambda view, changed: view.offers(EXPERIMENTS) and not changed.isdisjoint(PROBLEM),
)


def noise_of(view: View) -> fd.Loss:
    """The distribution of an observation. For a sample it is the sketch, which is quicker."""
    return view.unclipped.sketch() if view.size else view.unclipped


def setup_of(view: View) -> Setup:
    """All that is fixed before the data."""
    rest = view[EPSILON], view[REPEAT], view[PRIOR_CENTRE], view[PRIOR_WIDTH], view[SEED]
    return Setup(view[CAP] or math.inf, view[N], *rest)


def _task(view: View) -> pac_bayes.Task:
    return pac_bayes.task_for(noise_of(view), setup_of(view).cap)


def has_mean(view: View) -> bool:
    """Whether the true risks are finite."""
    tail = view.unclipped.tail
    return bool(view[CAP]) or has_moment(1, min(tail.index, tail.lower_index))


def false_assumptions(view: View) -> list[str]:
    """What a sub-Gaussian bound would wrongly take for granted here."""
    task = _task(view)
    light = task.sub_gaussian_scale < math.inf or task.noise.tail.rate == math.inf
    return ([] if light else ["a sub-Gaussian loss"]) + (
        ["independent data"] if view[REPEAT] else []
    )


_Kinds = list[tuple[DivergenceSpec, str]]


def _main_kinds(view: View) -> _Kinds:
    """A power and KL under a moment of one order, KL's classical bound, and the user's choice."""
    task = _task(view)
    steep = CHI2 if task.power == 2 else power(task.power)
    classical = "seeger" if task.largest_loss < math.inf else ""
    return [(steep, ""), (KL, ONE_SIDED), (KL, classical), (view[DIVERGENCE], "")]


def _other_kinds(view: View) -> _Kinds:
    kinds = [(spec, "") for spec in (CHI2, power(3), power(1.5), KL, HELLINGER)]
    kinds += [(CHI2, "seeger"), (CHI2, "begin")]
    return kinds + [(KL, method) for method in ("mcallester", "seeger", "catoni")] + _wrong(view)


def _wrong(view: View) -> _Kinds:
    return [(KL, MISAPPLIED)] if false_assumptions(view) else []


def _experiment(view: View, kinds: _Kinds) -> Experiment:
    candidates = tuple(
        Candidate(spec, build_spec(spec), kind) for spec, kind in dict.fromkeys(kinds)
    )
    return pac_bayes.experiment(noise_of(view), setup_of(view), candidates)


@once_per_view
def main_experiment(view: View) -> Experiment:
    """One data set, and the few certificates that the charts draw as lines."""
    return _experiment(view, _main_kinds(view))


def experiment_of(view: View, *more: tuple[DivergenceSpec, str]) -> Experiment:
    """The same data set, with every certificate that is listed."""
    others = _other_kinds(view) if view[LISTED] == "all" else []
    return _experiment(view, [*_main_kinds(view), *others, *more])


def tried(view: View) -> list[Outcome]:
    """What the repeated experiments check: those that are listed, and one that has no guarantee."""
    return experiment_of(view, *_wrong(view)).outcomes


def realised_divergence(view: View) -> DivergenceSpec:
    """The chosen divergence if it has both forms of the bound, and otherwise χ²."""
    return view[DIVERGENCE] if view.div.refinable else CHI2


@once_per_view
def realised_case(view: View) -> tuple[Outcome | None, Case, float]:
    """A certificate, its posterior's ball with the gap |R − r| as loss, and its true mean gap."""
    main, div = main_experiment(view), build_spec(realised_divergence(view))
    outcome = min(main.outcomes, key=lambda x: x.candidate.div is not div, default=None)
    posterior = outcome.posterior if outcome else main.prior
    gaps = np.abs(main.task.true_risks - main.risks)
    case = Case(div, fd.empirical(gaps, main.prior), div.between(posterior, main.prior))
    return outcome, case, float(posterior @ gaps)
