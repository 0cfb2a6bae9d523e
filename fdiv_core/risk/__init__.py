"""The optimum in a risk analyst's terms, worst events, and the tail behind a sample."""

from fdiv_core.risk.events import THRESHOLD
from fdiv_core.risk.interval import COVERAGE, HeavyTail, Interval
from fdiv_core.risk.measures import CONFIDENCE, entropic_budget, row_weights
from fdiv_core.risk.remarks import Drivers, drivers, explain_maximum, outlier_alerts
from fdiv_core.risk.spliced import Spliced
from fdiv_core.risk.tail_estimates import SHARE, UpperTail, make_loss, upper_tail
