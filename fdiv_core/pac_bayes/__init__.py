"""Generalisation bounds for a posterior over predictors, and a problem to try them on."""

from fdiv_core.pac_bayes.assumptions import (
    COUNT,
    EPSILON,
    METHODS,
    MOMENT,
    RANGE_END,
    SIGMA,
    VARIANCE,
)
from fdiv_core.pac_bayes.certificate import DIVERGENCE_VALUE, RISK
from fdiv_core.pac_bayes.learning import LEAST_LOG_PRIOR, REACH, REPEAT, Task, task_for
from fdiv_core.pac_bayes.moments import low_order
from fdiv_core.pac_bayes.simulation import (
    BATCHES,
    EPSILONS,
    EXPERIMENTS,
    MISAPPLIED,
    ONE_SIDED,
    SIZES,
    Candidate,
    Experiment,
    Outcome,
    Setup,
    against_epsilon,
    against_n,
    experiment,
    slacks,
)
