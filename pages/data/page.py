"""The layout of the Data page."""

from collections.abc import Iterator

from pages.charts.scales import number
from pages.data import answers, budgets, program, reading
from pages.data.answers import CONFIDENCE, LEVEL, TOP, on_the_sample
from pages.data.budgets import COVERAGE, LIMITS, TIMES
from pages.data.events import ABOVE, events_section
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Heading, Page, Section, Text, escaped
from pages.shell.summary import case_export
from pages.shell.view import BUDGET, DATA, DIVERGENCE, View

_CHOOSING = "How do I choose the budget?"


def _show(view: View) -> Iterator[Block]:
    size = on_the_sample(view).size
    advice = Text(f"[{_CHOOSING}](#budget)")
    yield Group("sidebar", [reading.choices(view), controls.divergence(view), advice])
    yield reading.ways_in()
    yield Group("stack", reading.status(view))
    yield Section("risk", answers.risk_section, size=size)
    yield Heading("How likely can a large loss become? How high can the value at risk go?")
    yield Section("events", events_section, size=size)
    yield Heading(
        "How heavy is the tail behind the sample?",
        "A sample is bounded, so every bound on it is finite. The law behind it may not be. It has "
        "the *tail index α* if the chance of a loss above *x* falls as *x* to the power −*α*.",
    )
    yield Section("tail", answers.tail_section, size=size)
    now = f"It is now **ρ = {number(view[BUDGET])}**, in {escaped(view.div.label)}."
    yield Heading(_CHOOSING, now, anchor="budget")
    yield budgets.ways(view, size)
    rows = Section("rows", answers.rows_section, size=size)
    yield Group("fold", rows, "Which rows does the worst case weigh most?")


def _export(view: View) -> Export:
    view = on_the_sample(view)
    return case_export(view, more_code=program.lines(view))


_SETTINGS = (DIVERGENCE, BUDGET, CONFIDENCE, ABOVE, TOP, COVERAGE, LEVEL, TIMES, DATA)
PAGE = Page("data", "Data", (*_SETTINGS, *LIMITS.values()), _show, _export)
