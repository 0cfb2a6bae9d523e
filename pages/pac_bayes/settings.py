"""The settings of the learning problem, and the experiment that they describe."""

import math
from dataclasses import replace
from typing import Any

import fdiv_core as fd
from fdiv_core import pac_bayes
from fdiv_core.common import Parameter
from fdiv_core.pac_bayes import MISAPPLIED, REACH, Candidate, Experiment, Setup
from pages.charts.case import CHI2, HELLINGER, KL, built, power
from pages.shell.settings import Setting, numeric, switch
from pages.shell.view import DIVERGENCE, LOSS, SEED, View

CAP: Setting[float | None] = numeric(
    Parameter("cap", "M", "Clip level: the loss becomes min(|Y − θ|, M)", 1e-60, 1e60), None, "Clip"
)
N = numeric(
    replace(pac_bayes.COUNT, high=100_000, meaning="Observations"), 1000, "observations", "shift"
)
EPSILON = numeric(replace(pac_bayes.EPSILON, low=1e-30), 0.05, "failure probability", "price")
REPEAT = numeric(
    Parameter(
        "repeat", "s", "Chance that an observation repeats the last", 0, 0.999, True, share=True
    ),
    0.0,
    "chance of a repeat",
    "moment",
)
PRIOR_CENTRE = numeric(
    Parameter("prior_centre", "μ", "In interquartile ranges from the median", -REACH, REACH, True),
    1.0,
    "centre of the prior, in interquartile ranges",
    "shift",
)
PRIOR_WIDTH = numeric(
    Parameter("prior_width", "w", "In interquartile ranges of the noise", 0.01, 1e6, True),
    1.5,
    "width of the prior",
    "moment",
)
PROBLEM: tuple[Setting[Any], ...] = (
    LOSS,
    DIVERGENCE,
    CAP,
    N,
    EPSILON,
    REPEAT,
    PRIOR_CENTRE,
    PRIOR_WIDTH,
    SEED,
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
    """The law of an observation. For a sample it is the sketch, which is quicker."""
    return view.unclipped.sketch() if view.size else view.unclipped


def setup_of(view: View) -> Setup:
    """All that is fixed before the data."""
    rest = view[EPSILON], view[REPEAT], view[PRIOR_CENTRE], view[PRIOR_WIDTH], view[SEED]
    return Setup(view[CAP] or math.inf, view[N], *rest)


def false_assumptions(view: View) -> list[str]:
    """What a sub-Gaussian bound would wrongly take for granted here."""
    task = pac_bayes.task_for(noise_of(view), setup_of(view).cap)
    light = task.sub_gaussian_scale < math.inf or task.noise.tail.rate == math.inf
    return ([] if light else ["a sub-Gaussian loss"]) + (
        ["independent data"] if view[REPEAT] else []
    )


def experiment_of(view: View) -> Experiment:
    """One data set, and every certificate on it."""
    own = dict.fromkeys([CHI2, power(3), power(1.5), KL, HELLINGER, view[DIVERGENCE]])
    kinds = [(spec, "") for spec in own] + [(CHI2, "seeger"), (CHI2, "begin")]
    kinds += [(KL, method) for method in ("mcallester", "seeger", "catoni")]
    kinds += [(KL, MISAPPLIED)] if false_assumptions(view) else []
    candidates = tuple(Candidate(spec, built(spec), kind) for spec, kind in kinds)
    return pac_bayes.experiment(noise_of(view), setup_of(view), candidates)
