"""The layout of the Data page."""

from collections.abc import Iterator
from dataclasses import replace

from pages.charts.scales import number
from pages.data import program, reading
from pages.data.answers import CONFIDENCE, LEVEL, TOP, on_the_sample
from pages.data.budgets import CARDS, COVERAGE, LIMITS, TIMES
from pages.data.events import ABOVE, EVENTS, threshold
from pages.data.measures import AGAINST_BUDGET, RISK
from pages.data.rows import ROWS
from pages.data.tail import TAIL
from pages.shell import controls
from pages.shell.blocks import Block, Columns, Group, Heading, Opening, Text, escape_markdown
from pages.shell.loss_controls import choose_clip, choose_transform, offer_fitted_tail
from pages.shell.page import Export, Page
from pages.shell.settings import spell
from pages.shell.summary import export_case, loss_in_code
from pages.shell.view import BUDGET, DATA, DIVERGENCE, LOSS, SHAPING, View

_CHOOSING = "How do I choose the budget?"


def _show(view: View) -> Iterator[Block]:
    advice = Text(f"[{_CHOOSING}](#budget)")
    sample = on_the_sample(view)
    shaping = [
        choose_transform(sample, sample.outcome),
        choose_clip(sample, sample.unclipped),
        offer_fitted_tail(sample, sample[TOP]),
    ]
    yield Group("sidebar", [reading.choices(view), controls.divergence(view), advice, shaping])
    yield Opening(
        "How much worse than your data could the losses be?",
        "Give a file of losses and say how far the future may differ from it, and you get the "
        "largest mean loss that this allows.",
    )
    yield reading.ways_in()
    yield Group("stack", reading.status(view))
    yield RISK
    yield [Heading("How fast do the worst cases grow with the budget?"), AGAINST_BUDGET]
    yield Heading("How likely can a large loss become?")
    yield EVENTS
    yield Heading(
        "How heavy is the tail behind the sample?",
        "A sample is bounded, so every bound on it is finite. The distribution behind it may not "
        "be. It has the *tail index α* if the chance of a loss above *x* falls as *x* to the power "
        "−*α*.",
    )
    yield TAIL
    now = f"It is now **ρ = {number(view[BUDGET])}**, in {escape_markdown(view.div.label)}."
    yield Heading(_CHOOSING, now, anchor="budget")
    yield [Columns(CARDS[:2], border=True), Columns(CARDS[2:], border=True)]
    yield Group("fold", ROWS, "Which rows does the worst case weigh most?")


def _export(view: View) -> Export:
    view = on_the_sample(view)
    view = view.update({ABOVE: threshold(view)})
    export = export_case(view, more_code=program.lines(view), named=(CONFIDENCE, ABOVE, TOP))
    if not view.fitted_share:
        return export
    # The page's charts start from the rows, which a loss with a fitted tail no longer has.
    rows = loss_in_code(view.update(dict.fromkeys(SHAPING)), "rows")
    shaping = {x: repr(spell(view[x])) for x in SHAPING if view[x] is not None}
    variables = {**export.variables, LOSS: "rows", **shaping}
    return replace(export, code=[*export.code, "", *rows], variables=variables)


_SETTINGS = (DIVERGENCE, *SHAPING, BUDGET, CONFIDENCE, ABOVE, TOP, COVERAGE, LEVEL, TIMES, DATA)
_BOARDS = [RISK, AGAINST_BUDGET, EVENTS, TAIL, *CARDS, ROWS]
PAGE = Page("data", "Data", (*_SETTINGS, *LIMITS.values()), _BOARDS, _show, export=_export)
