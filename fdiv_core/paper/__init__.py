"""The paper's own objects: its closed forms, its remarks, and ways to compare its bounds."""

from fdiv_core.paper.closed_forms import ClosedForm, rows_for
from fdiv_core.paper.duality import (
    forms_along_c,
    inverse_curvature,
    looks_concave,
    mass_along_c,
)
from fdiv_core.paper.extension import Extended, extension_costs
from fdiv_core.paper.matching import Matched
from fdiv_core.paper.ranking import EVERY, MATCHES, Budgeting, Ranked, rank
from fdiv_core.paper.reweighting import BOOST, TAIL, split
from fdiv_core.paper.tail_assumptions import ASSUMPTIONS, ORDER, flattest_power
from fdiv_core.paper.tightness import alquier_guedj, as_printed, closed_rungs, improvement
from fdiv_core.paper.triangle import ball_edge, equal_mean_line
