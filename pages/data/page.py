"""The layout of the Data page."""

from collections.abc import Iterator

from fdiv_core.risk import entropic_budget
from pages.data import answers, reading
from pages.data.answers import CONFIDENCE, LEVEL, TOP, on_the_sample
from pages.exports.code import literal
from pages.shell import controls
from pages.shell.blocks import Block, Export, Group, Heading, Page, Section
from pages.shell.summary import case_export
from pages.shell.view import BUDGET, DATA, DIVERGENCE, View


def _show(view: View) -> Iterator[Block]:
    size = on_the_sample(view).size
    yield Group("sidebar", [reading.choices(view), controls.divergence(view)])
    yield reading.ways_in()
    yield Group("stack", reading.status(view))
    yield Section("risk", answers.risk_section, size=size)
    yield Heading(
        "How heavy is the tail?",
        "A sample is bounded, so every bound on it is finite. The law behind it may not be.",
    )
    yield Section("tail", answers.tail_section, size=size)
    yield Heading("Who bears the worst case, and what would it take?")
    yield Section("rows", answers.rows_section, size=size)


def _export(view: View) -> Export:
    entropic = f"fd.divergence('kl'), loss, {literal(entropic_budget(view[CONFIDENCE]))}"
    more = ["print(loss.mean, loss.h_max)", f"print(fd.optimize({entropic}).value)  # entropic VaR"]
    return case_export(on_the_sample(view), more_code=more)


PAGE = Page("data", "Data", (DIVERGENCE, BUDGET, CONFIDENCE, TOP, LEVEL, DATA), _show, _export)
