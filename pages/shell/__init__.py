"""What every page stands in. The names below are enough for a small one.

A page uses `settings`, `view`, `boards`, `blocks` and the helpers beside them, none of which touch
Streamlit. `runtime` keeps the session, and draws the blocks that a page returns.
"""

from pages.charts.figure import Axis, Figure, Trace
from pages.charts.panel import Controls
from pages.charts.theme import Line
from pages.shell.boards import Board, Chart
from pages.shell.page import Page
from pages.shell.settings import numeric
from pages.shell.view import DIVERGENCE

__all__ = [
    "DIVERGENCE",
    "Axis",
    "Board",
    "Chart",
    "Controls",
    "Figure",
    "Line",
    "Page",
    "Trace",
    "numeric",
]
