"""Change-of-measure inequalities with f-divergences.

The names below are the public interface. Submodules are internal and may change.
"""

from fdiv_core.bounds import bound
from fdiv_core.common.errors import ConvergenceError, InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.door import chart, show
from fdiv_core.formula.naming import divergence
from fdiv_core.losses.base import Loss
from fdiv_core.losses.naming import loss, mixture
from fdiv_core.losses.sample import empirical
from fdiv_core.optimum import Optimum, Status, optimize
from fdiv_core.pac_bayes.certificate import Certificate, certificate, risk_bound
from fdiv_core.pac_bayes.learning import location_problem
from fdiv_core.pairs.closest import closest
from fdiv_core.paper.duality import exact_transform, young_fenchel
from fdiv_core.paper.extension import extended_bound
from fdiv_core.paper.tightness import closed_forms
from fdiv_core.reading import read_losses
from fdiv_core.risk.events import worst_probability, worst_quantile
from fdiv_core.risk.interval import mean_interval
from fdiv_core.risk.measures import budget_for, conditional_value_at_risk, value_at_risk
from fdiv_core.risk.shortfall import worst_shortfall
from fdiv_core.risk.survival import survival
from fdiv_core.risk.tail_estimates import fitted_tail

__all__ = [
    "Certificate",
    "ConvergenceError",
    "Divergence",
    "InputError",
    "Loss",
    "Optimum",
    "Status",
    "bound",
    "budget_for",
    "certificate",
    "chart",
    "closed_forms",
    "closest",
    "conditional_value_at_risk",
    "divergence",
    "empirical",
    "exact_transform",
    "extended_bound",
    "fitted_tail",
    "location_problem",
    "loss",
    "mean_interval",
    "mixture",
    "optimize",
    "read_losses",
    "risk_bound",
    "show",
    "survival",
    "value_at_risk",
    "worst_probability",
    "worst_quantile",
    "worst_shortfall",
    "young_fenchel",
]
