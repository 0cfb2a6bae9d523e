"""The charts of the plane that several divergences share. js/planes.js places what moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.paper import Ranked
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.landscape import Surface
from pages.charts.panel import Caption, Controls, Live
from pages.charts.parts import (
    BANDS,
    band_key,
    band_shades,
    box,
    cursor,
    dot,
    mean_line,
    shade,
    span_axis,
    top_line,
)
from pages.charts.preview import Tables, tables_of
from pages.charts.scales import number
from pages.charts.theme import PAPER, STAR, Line, Marker, divergence_line
from pages.compare.budgets import link_to_explore, name_case, rank
from pages.compare.settings import RANKED, SHARED_C, SHARED_LAM
from pages.compare.shared_plane import Member, SharedPlane, build_shared_plane
from pages.shell.boards import Board, Chart
from pages.shell.view import BUDGET, View, once_per_view

MOST_PLANES = 8
_NO_GRID = {"showgrid": False}


def _list_controls(view: View) -> Controls | None:
    if not (shared := build_shared_plane(view)):
        return None
    lam, c = shared.point
    sliders = (
        SHARED_LAM.slider(lam, shared.lam_span),
        SHARED_C.slider(c, shared.c_span, shared.warp),
    )
    return Controls(sliders)


def _lam_axis(shared: SharedPlane) -> Axis:
    return Axis("scale λ₀", shared.lam_span, "log", "λ₀")


def _bands(shared: SharedPlane) -> list[float]:
    """Heights above the least optimum, in steps of 1, 2, 5, that suit the middle budget."""
    least, loss = min(np.median(x.path.value) for x in shared.members), shared.view.loss
    first = round(3 * math.log10(0.14 * (max(least - loss.centre, 0) or loss.spread)))
    return [float(f"{(1, 2, 5)[k % 3]}e{k // 3}") for k in range(first, first + BANDS)]


def _star(shared: SharedPlane, member: Member, suffix: str, height: float) -> Trace:
    """An optimum that is only a limit has its star out of view."""
    lam = member.star[0] if member.star else 1e3 * shared.lam_span[1]
    looks = replace(STAR, color=divergence_line(member.row.spec).color, size=17)
    name = f"optimum of {member.row.div.label}" if member.star else ""
    return dot(f"{member.uid}-{suffix}", looks, lam, height, name)


def _floor(shared: SharedPlane, member: Member) -> Trace:
    plane, least, name = shared.planes[member.uid], member.case.best.value, member.row.div.label
    lam = plane.window.lam
    y = np.maximum(plane.base["plain"].min(axis=1) + shared.view[BUDGET] / lam, least)
    if member.star:
        place = np.searchsorted(lam, member.star[0])
        lam, y = np.insert(lam, place, member.star[0]), np.insert(y, place, least)
    return Trace(f"{member.uid}-floor", name, divergence_line(member.row.spec), lam, y, label=name)


def draw_along_lam(view: View) -> Figure | None:
    """Draw each divergence's bound at its best c, with a star at its optimum."""
    if not (shared := build_shared_plane(view)):
        return None
    loss, members = view.loss, shared.members
    highest = max(max(x.path.value[-1], x.case.best.value) for x in members)
    lowest = min(loss.centre, *(x.case.best.value for x in members))
    up = span_axis("bound", [lowest, highest])
    traces = [cursor(shared.point[0], "lam-"), *mean_line(loss), *top_line(loss, up)]
    traces += [_floor(shared, member) for member in members]
    traces += [_star(shared, member, "least", member.case.best.value) for member in members]
    title = "Each bound, at its best shift, is lowest at its star"
    return Figure(
        title, _lam_axis(shared), up, traces, size="lead low whole", drags=SHARED_LAM.name
    )


def _landscape(shared: SharedPlane, member: Member, columns: Sequence[str]) -> list[Trace]:
    uid, window = member.uid, shared.planes[member.uid].window
    valley = Line("var(--valley)", 1), window.lam, window.valley
    return [
        *band_shades(f"{uid}-"),
        Trace(f"{uid}-grid", columns=columns),
        shade(f"{uid}-infinite"),
        Trace(f"{uid}-valley", "best c", *valley, listed=False),
        _star(shared, member, "best", member.star[1] if member.star else shared.point[1]),
    ]


def _zoom(shared: SharedPlane, member: Member) -> Surface:
    case, points = member.case, [shared.point, member.star or shared.point]

    def bound(lam: Array, c: Array) -> Array:
        return fd.bound(
            case.div, case.loss.sketch(), case.budget, *member.matched.own_point(lam, c)
        )

    return shared.planes[member.uid].window.zoom(points, bound, case.best.value)


def _small_plane(shared: SharedPlane, uid: str, row: Ranked, has_key: bool) -> Figure:
    member = next((x for x in shared.members if x.uid == uid), None)
    across = replace(_lam_axis(shared), plotly=_NO_GRID)
    up = Axis("shift c₀", shared.c_span, shared.warp, "c₀", plotly=_NO_GRID)
    columns, value = (across.symbol, "c₀", "bound"), shared.bounds.get(uid, math.inf)
    traces = [box(f"{uid}-nowhere", "", across.span, up.spaced())]
    if member:
        traces = _landscape(shared, member, columns)
    point = dot(f"{uid}-point", Marker(), *shared.point, "your point")
    hover = {"customdata": np.array([[*shared.point, value]])}
    traces.append(replace(point, label=number(value), columns=columns, plotly=hover))
    traces += [band_key("above the lowest", _bands(shared))] if has_key else []
    return Figure(
        row.div.label,
        across,
        up,
        traces,
        size="small last" if has_key else "small",
        opens=link_to_explore(shared.view, row, member and member.matched.own_point(*shared.point)),
        margin={"l": 44, "r": 66 if has_key else 4, "t": 28},
        background="var(--band-out)" if member else PAPER,
        surface=_zoom(shared, member) if member else None,
    )


def draw_small_plane(place: int, view: View) -> Figure | None:
    """Draw the plane of the row at this place. If its bound is always +∞, it is red all over."""
    if not (shared := build_shared_plane(view)):
        return None
    rows = rank(view)[:MOST_PLANES]
    is_infinite = [bool(row.best and row.best.value == math.inf) for row in rows]
    shown = [k for k in range(len(rows)) if f"div{k}" in shared.planes or is_infinite[k]]
    if place not in shown:
        return None
    return _small_plane(shared, f"div{place}", rows[place], has_key=place == shown[-1])


@dataclass(frozen=True)
class _PlanesPreview(Live):
    follows = ("shared_lam", "shared_c")

    tables: dict[str, Tables]
    bands: list[float]
    budget: float
    drawn: list[str]  # those that have a small plane


@once_per_view
def _preview(view: View) -> Live | None:
    """Gather what the browser needs to follow a drag of λ₀ or c₀."""
    if not (shared := build_shared_plane(view)):
        return None
    tables = {
        uid: tables_of(case.div, case.loss, path, shared.planes[uid])
        for uid, _, _, case, path in shared.members
    }
    return _PlanesPreview("planes", tables, _bands(shared), view[BUDGET], [*tables][:MOST_PLANES])


def _write_caption(view: View) -> Caption:
    if not build_shared_plane(view):
        return name_case(view, "No bound here can be drawn against its scale and its shift.")
    which = f"first {MOST_PLANES} bounds" if len(rank(view)) > MOST_PLANES else "bounds"
    html = (
        "On Explore, you tune one bound with a scale <i>λ</i> and a shift <i>c</i>. Here one pair, "
        "<i>λ</i><sub>0</sub> and <i>c</i><sub>0</sub>, tunes them all: each divergence works out "
        f"its own <i>λ</i> and <i>c</i> from it. The maps show the {which} at every such pair, "
        "with red for +∞. In each, the line is the best shift, the star is the optimum, and the "
        "dot is where the sliders stand. In the app, a click on a map opens it in Explore."
    )
    return name_case(view, html)


_READS = (*RANKED, SHARED_LAM, SHARED_C)
PLANES = Board(
    "planes",
    [
        Chart("lambdas", draw_along_lam, _READS, _preview),
        *(
            Chart(f"plane-{k}", partial(draw_small_plane, k), _READS, _preview)
            for k in range(MOST_PLANES)
        ),
    ],
    _list_controls,
    caption=_write_caption,
)
