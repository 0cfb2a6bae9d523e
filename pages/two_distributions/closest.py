"""The normal distribution that each divergence finds closest to two bumps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Spec, check_time, significant
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import LOSSES, cached
from fdiv_core.pairs import Closest
from pages.charts.case import build_spec
from pages.charts.figure import Axis, Figure
from pages.charts.panel import Caption, Controls, Kind, ResultTable, Row
from pages.charts.scales import Span, number
from pages.charts.theme import divergence_line
from pages.shell.blocks import Block, Group, escape_markdown, offer
from pages.shell.boards import Board, Chart
from pages.shell.loss_controls import TWO_BUMPS
from pages.shell.several import COMPARED
from pages.shell.view import View, once_per_view
from pages.two_distributions.bumps import DensitiesPreview, list_bumps
from pages.two_distributions.densities import MODEL_LINE, draw_density
from pages.two_distributions.scene import list_drawn, name_value
from pages.two_distributions.settings import GAP, MODEL, TRUTH
from pages.two_distributions.table import write_out

_USUAL_GAPS = (0.0, 10.0)
_TOP = 0.5  # of the axis: a normal fit to one bump is 0.4 high


def name_bumps(view: View) -> Spec[fd.Loss]:
    """Name the two bumps, which have 40% and 60% of the mass."""
    return TWO_BUMPS.changed("loc1", 0.0 - view[GAP] / 2).changed("loc2", view[GAP] / 2)


@cached
def _fit(div: fd.Divergence, bumps: fd.Loss) -> Closest | str:
    """Fit a normal distribution, or else say why that cannot be done."""
    try:
        return fd.closest(div, "normal", bumps)
    except (fd.InputError, fd.ConvergenceError) as error:
        check_time()
        return str(error)


def _try_each(view: View) -> dict[DivergenceSpec, Closest | str]:
    return {x: _fit(build_spec(x), build_spec(name_bumps(view))) for x in list_drawn(view)}


@once_per_view
def list_fits(view: View) -> dict[DivergenceSpec, Closest]:
    """List the fit of each divergence that has one."""
    return {spec: fit for spec, fit in _try_each(view).items() if isinstance(fit, Closest)}


def _find_span(view: View) -> Span:
    reach = max(view[GAP], _USUAL_GAPS[1]) / 2 + 5
    return -reach, reach


def _describe(view: View, fit: Closest) -> str:
    if view[GAP] < 2.5:  # they have run together
        return ""
    return "picks one" if abs(fit.loc) > view[GAP] / 4 else "covers both"


def _draw(view: View) -> Figure:
    span = _find_span(view)
    x, bumps = np.linspace(*span, 400), build_spec(name_bumps(view))
    traces = [draw_density("pi", "π, two bumps", MODEL_LINE, bumps, x)]
    for k, (spec, fit) in enumerate(list_fits(view).items()):
        line = divergence_line(spec).wide(4.4 - 0.8 * (k % 4))  # so that two equal fits both show
        traces.append(draw_density(f"fit{k}", build_spec(spec).label, line, fit.nu, x))
    kinds = {_describe(view, fit) for fit in list_fits(view).values()}
    title = "The normal distribution ν that is closest to π, under each divergence"
    if kinds >= {"picks one", "covers both"}:
        title = "One divergence covers both bumps, and another picks one"
    across = Axis("outcome x", span, symbol="x")
    return Figure(title, across, Axis("density", (0, _TOP)), traces, size="lead broad")


def _preview(view: View) -> DensitiesPreview:
    bumps = [
        replace(bump, sliders={"loc": GAP.name}, loc_factor=side / 2)
        for bump, side in zip(list_bumps(name_bumps(view), {}), (-1, 1), strict=True)
    ]
    return DensitiesPreview("densities", {"pi": bumps}, _find_span(view), _TOP)


def _tabulate(view: View) -> ResultTable:
    rows = []
    for spec, fit in list_fits(view).items():
        numbers = number(round(fit.loc, 3) + 0.0), number(fit.scale)
        value = name_value(write_out(spec), number(round(fit.value, 9)))
        rows.append(
            Row(
                [build_spec(spec).label, *numbers, value],
                divergence_line(spec),
                tip=_describe(view, fit),
            )
        )
    columns: dict[str, Kind] = {"Divergence": "name", "Place": "number", "Width": "number"}
    notes = [fit for fit in _try_each(view).values() if isinstance(fit, str)]
    notes.append(
        "A divergence that charges most where ν has mass and π has little keeps ν inside one bump. "
        "One that charges most for the opposite makes ν cover both. Variational inference "
        "minimises KL(ν‖π), and calls that “reverse KL”, so go by the arguments."
    )
    return ResultTable("The closest ν", columns | {"Least value": "value"}, rows, notes)


def _offer_fits(view: View) -> Iterator[Block]:
    buttons = []
    for k, (spec, fit) in enumerate(list_fits(view).items()):
        place = {"loc": round(fit.loc, 3) + 0.0, "scale": significant(fit.scale, 4)}
        changes = {TRUTH: Spec.of(LOSSES["normal"], **place), MODEL: name_bumps(view)}
        label = f"Use the fit of {escape_markdown(build_spec(spec).label)} as ν"
        buttons.append(offer(view, label, changes, f"to-top-fit-{k}"))
    yield Group("row", buttons)


def _list_controls(view: View) -> Controls:
    span = _USUAL_GAPS[0], max(_USUAL_GAPS[1], view[GAP])
    return Controls([GAP.slider(view[GAP], span, "linear", stream=True)])


def _write_caption(view: View) -> Caption:
    text = "π is two normal bumps that lie {gap} apart, with 40% and 60% of the mass"
    return Caption(
        f"{text}.".replace("π", "Here <i>π</i>").replace("{gap}", "<b>{gap}</b>"), text, {}
    )


CLOSEST = Board(
    "closest",
    [Chart("closest", _draw, (GAP, COMPARED), _preview)],
    _list_controls,
    tables=[Chart("closest", _tabulate, (GAP, COMPARED))],
    caption=_write_caption,
    below=_offer_fits,
    fallback=_list_controls,
    size=lambda view: 0,
)
