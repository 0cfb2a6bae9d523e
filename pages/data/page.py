"""The layout of the Data page."""

from collections.abc import Iterator

from pages.charts.scales import number
from pages.data import program, reading
from pages.data.answers import CONFIDENCE, LEVEL, RISK, ROWS, TAIL, TOP, on_the_sample
from pages.data.budgets import CARDS, COVERAGE, LIMITS, TIMES
from pages.data.events import ABOVE, EVENTS, threshold
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Heading, Text, escape_markdown
from pages.shell.page import Export, Page
from pages.shell.summary import export_case
from pages.shell.view import BUDGET, DATA, DIVERGENCE, View

_CHOOSING = "How do I choose the budget?"


def _show(view: View) -> Iterator[Block]:
    advice = Text(f"[{_CHOOSING}](#budget)")
    yield Group("sidebar", [reading.choices(view), controls.divergence(view), advice])
    yield reading.ways_in()
    yield Group("stack", reading.status(view))
    yield RISK
    yield Heading("How likely can a large loss become? How high can the value at risk go?")
    yield EVENTS
    yield Heading(
        "How heavy is the tail behind the sample?",
        "A sample is bounded, so every bound on it is finite. The law behind it may not be. It has "
        "the *tail index α* if the chance of a loss above *x* falls as *x* to the power −*α*.",
    )
    yield TAIL
    now = f"It is now **ρ = {number(view[BUDGET])}**, in {escape_markdown(view.div.label)}."
    yield Heading(_CHOOSING, now, anchor="budget")
    yield [Columns(CARDS[:2], border=True), Columns(CARDS[2:], border=True)]
    yield Group("fold", ROWS, "Which rows does the worst case weigh most?")


def _export(view: View) -> Export:
    view = on_the_sample(view)
    view = view.update({ABOVE: threshold(view)})
    return export_case(view, more_code=program.lines(view), named=(CONFIDENCE, ABOVE, TOP))


_SETTINGS = (DIVERGENCE, BUDGET, CONFIDENCE, ABOVE, TOP, COVERAGE, LEVEL, TIMES, DATA)
_BOARDS = [RISK, EVENTS, TAIL, *CARDS, ROWS]
PAGE = Page("data", "Data", (*_SETTINGS, *LIMITS.values()), _BOARDS, _show, export=_export)
