"""The budget that each divergence gets, under each way of comparing."""

from collections.abc import Callable
from functools import partial

import fdiv_core as fd
from fdiv_core.common import exact_text
from fdiv_core.paper import MATCHES, Ranked, split
from pages.charts.panel import Caption, Slider
from pages.charts.ranking import ranked
from pages.charts.scales import holding, number
from pages.compare.settings import BOOST, TAIL
from pages.exports import code
from pages.shell.links import spell_settings
from pages.shell.migration import VERSION
from pages.shell.several import COMPARED
from pages.shell.view import BUDGET, COMPARED_AT, MATCH, OF_LOSS, View, once_per_view


def main_slider(view: View) -> Slider:
    """The slider that sets every budget: the factor w for one ν, and otherwise ρ."""
    if view[MATCH] == "nu":
        return BOOST.slider(view[BOOST], holding((1, 100), view[BOOST]))
    return BUDGET.slider(view[BUDGET], holding((1e-3, 10), view[BUDGET]))


def tail_slider(view: View) -> Slider:
    """The slider for the share of π whose odds ν multiplies."""
    share = view[TAIL]
    return TAIL.slider(share, (min(share, 1e-3), max(share, 0.5)), stream=True)


def budget_rule(view: View) -> Callable[[float, fd.Divergence], float]:
    """The function from a value of the main slider and a divergence to that one's budget."""
    if view[MATCH] == "nu":
        return split(view.loss, view[TAIL]).divergence
    return MATCHES[view[MATCH]]


def budget_of(view: View, div: fd.Divergence) -> float:
    """A divergence's own budget. One that cannot be matched raises `InputError`."""
    return budget_rule(view)(main_slider(view).value, div)


@once_per_view
def rank(view: View) -> list[Ranked]:
    """Rank the chosen divergences, the tightest first."""
    return ranked(view[COMPARED], view.loss, partial(budget_of, view))


@once_per_view
def at_own_budget(view: View) -> View:
    """The view with the chosen divergence's own budget in place of the shared one."""
    return view.update({BUDGET: budget_of(view, view.div)})


def write_budget(view: View, div: fd.Divergence) -> str:
    """Write a divergence's own budget as Python."""
    if view[MATCH] == "nu":
        return code.literal(budget_of(view, div))
    return code.scale_budget(MATCHES[view[MATCH]](1.0, div))


def link_to_explore(view: View, row: Ranked, point: tuple[float, float] | None) -> dict[str, str]:
    """Spell Explore at a row's own budget, and at its own (λ, c) or else at its optimum."""
    numbers = {BUDGET.name: row.budget or 0.0}
    if view[MATCH] != "raw":
        numbers[COMPARED_AT.name] = view[BUDGET]
    numbers |= {"lam": point[0], "c": point[1]} if point else {"follow": 1}
    link = {"page": "", **VERSION, "divergence": str(row.spec), **spell_settings(view, OF_LOSS)}
    return link | {name: exact_text(value) for name, value in numbers.items()}


def name_case(view: View, html: str = "", has_slider: bool = False) -> Caption:
    """Name the case for a saved image, under a caption that may use the same {words}."""
    names = ", ".join(row.div.label for row in rank(view))
    names += ", matched by curvature" if view[MATCH] == "curvature" else ""
    slider = main_slider(view)
    words = {"names": names, "loss": view.loss.label}
    words |= {} if has_slider else {slider.name: number(slider.value)}
    size = "the tail has {boost} times the weight" if view[MATCH] == "nu" else "budget ρ = {budget}"
    return Caption(html, "{names}; loss {loss}; " + size, words)
