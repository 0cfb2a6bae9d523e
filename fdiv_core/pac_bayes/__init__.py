"""Generalisation bounds over a finite set of predictors, and a problem to try them on."""

from fdiv_core.pac_bayes.assumptions import COUNT, EPSILON, METHODS, MOMENT, SIGMA
from fdiv_core.pac_bayes.learning import REACH, Task, task_for
from fdiv_core.pac_bayes.moments import low_order
from fdiv_core.pac_bayes.simulation import (
    BATCHES,
    EPSILONS,
    EXPERIMENTS,
    MISAPPLIED,
    SIZES,
    Candidate,
    Experiment,
    Setup,
    against_epsilon,
    against_n,
    experiment,
    slacks,
)

__all__ = [
    "BATCHES",
    "COUNT",
    "EPSILON",
    "EPSILONS",
    "EXPERIMENTS",
    "METHODS",
    "MISAPPLIED",
    "MOMENT",
    "REACH",
    "SIGMA",
    "SIZES",
    "Candidate",
    "Experiment",
    "Setup",
    "Task",
    "against_epsilon",
    "against_n",
    "experiment",
    "low_order",
    "slacks",
    "task_for",
]
