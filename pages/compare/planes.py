"""Several divergences over one (λ, c) plane: that of their matched functions (`paper.Matched`)."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, cached_property, check_time, exact_text, significant
from fdiv_core.losses import cached
from fdiv_core.paper import MATCHES, Matched, Ranked
from fdiv_core.solver import valley
from pages.charts import landscape
from pages.charts.case import Case, Point
from pages.charts.figure import Axis, Figure, Trace
from pages.charts.landscape import Path, Plane, Window
from pages.charts.panel import Live, Slider
from pages.charts.parts import (
    BANDS,
    band_key,
    band_shades,
    bound_axis,
    box,
    cursor,
    dot,
    mean_line,
    shade,
    top_line,
)
from pages.charts.preview import Tables, tables_of
from pages.charts.scales import Span, Warp, number, rounded
from pages.charts.theme import STAR, Line, Marker, divergence_line
from pages.compare.settings import SHARED_C, SHARED_LAM
from pages.shell.links import texts_of
from pages.shell.view import BUDGET, CLIP, LOSS, MATCH, View

MOST_PLANES = 8
_SIDE = 48  # of a plane's grid
_NO_GRID = {"showgrid": False}


class Member(NamedTuple):
    """A divergence whose optimum is finite, and the optimum at each budget of the slider."""

    uid: str
    row: Ranked
    matched: Matched
    case: Case
    path: Path

    @property
    def star(self) -> Point | None:
        """Where the optimum lies on the shared plane, unless it is only a limit."""
        best = self.case.best
        return self.matched.shared_point(best.lam, best.c) if self.case.has_best_point else None


@cached
def _floor(matched: Matched, loss: fd.Loss, span: Span) -> tuple[Array, Array]:
    """The columns of the shared plane that have a finite bound, and the best c in each."""
    own = matched.scale * span[0], matched.scale * span[1]
    lam = landscape.columns(own, matched.div.lam_limit(loss), _SIDE)
    return matched.shared_point(lam, valley(matched.div, loss.sketch(), lam))


@cached
def _plane(matched: Matched, loss: fd.Loss, span: Span, warp: Warp, c_span: Span) -> Plane:
    window = Window(span, warp, c_span, *_floor(matched, loss, span), matched)
    return landscape.plane_over(matched.div, loss, window, c_span, "plain")


def members_of(view: View, rows: Sequence[Ranked], budgets: Span) -> list[Member]:
    """The rows that have a plane. One that is too extreme to draw stays in the table alone."""
    found = []
    for place, row in enumerate(rows):
        case = Case(row.div, view.loss, row.budget or 0.0)
        check_time()
        with suppress(fd.InputError, fd.ConvergenceError):
            if row.is_finite and case.has_finite_points:
                scale = MATCHES[view[MATCH]](1.0, row.div)
                path = landscape.optimum_path(
                    row.div, view.loss, (scale * budgets[0], scale * budgets[1])
                )
                found.append(Member(f"div{place}", row, Matched(row.div, scale), case, path))
    return found


@dataclass(frozen=True)
class _PlanesPreview(Live):
    tables: dict[str, Tables]
    bands: list[float]
    drawn: list[str]  # those that have a plane


@dataclass(frozen=True, eq=False)
class SharedPlane:
    """The part of the plane that is shown, and the user's point on it."""

    view: View
    members: Sequence[Member]

    @cached_property
    def lam_span(self) -> Span:
        """It takes in each divergence's own span."""
        lam, ends = self.view[SHARED_LAM], []
        for _, _, matched, case, path in self.members:
            own = lam and lam * matched.scale
            span = landscape.lam_span(case.div, case.loss, path, case.best.lam, own)
            ends += [end / matched.scale for end in span]
        return min(ends), max(ends)

    @cached_property
    def warp(self) -> Warp:
        """The scale of c."""
        return Warp(self.view.loss.centre, 1.5 * self.view.loss.spread)

    @cached_property
    def planes(self) -> dict[str, Plane]:
        """Each member's bound at budget 0, over a window that holds every valley."""
        loss, c = self.view.loss, self.view[SHARED_C]
        floors = [_floor(x.matched, loss, self.lam_span)[1] for x in self.members]
        heights = self.warp.position(np.concatenate(floors))
        if not np.isfinite(heights).all():
            raise fd.ConvergenceError("The best c lies too far from the loss to be drawn.")
        span = float(heights.min()) - 1.5, float(heights.max()) + 0.8
        span = span if c is None else landscape.c_span_with(self.warp, span, c)
        return {
            x.uid: _plane(x.matched, loss, self.lam_span, self.warp, span) for x in self.members
        }

    @property
    def c_span(self) -> Span:
        """As positions on `warp`."""
        return next(iter(self.planes.values())).window.c_span

    @cached_property
    def point(self) -> Point:
        """Until the user moves it, it is at round numbers a little below every best λ."""
        stars = [x.star[0] for x in self.members if x.star] or [math.sqrt(math.prod(self.lam_span))]
        lam = self.view[SHARED_LAM] or significant(max(min(stars) / 1.5, 1.5 * self.lam_span[0]))
        c, spread = self.view[SHARED_C], self.view.loss.spread
        if c is None:
            best = (np.interp(lam, x.window.lam, x.window.valley) for x in self.planes.values())
            c = rounded(float(max(best)) + math.sqrt(spread / lam), spread)
        return lam, c

    def sliders(self) -> list[Slider]:
        """For λ and c."""
        lam = SHARED_LAM.slider(self.point[0], self.lam_span, test_id="lambda")
        if self.view[MATCH] == "curvature":
            lam = replace(lam, label="scale, divided by f″(1)")
        return [lam, SHARED_C.slider(self.point[1], self.c_span, self.warp, test_id="c")]

    @property
    def _lam_axis(self) -> Axis:
        title = "scale λ / f″(1)" if self.view[MATCH] == "curvature" else "scale λ"
        return Axis(title, self.lam_span, "log", title.removeprefix("scale "))

    @cached_property
    def _bands(self) -> list[float]:
        """Heights above the least optimum, in steps of 1, 2, 5."""
        least = min(x.path.value[x.path.value.size // 2] for x in self.members)
        rise = max(least - self.view.loss.centre, 0) or self.view.loss.spread
        first = round(3 * math.log10(0.14 * rise))
        return [float(f"{(1, 2, 5)[k % 3]}e{k // 3}") for k in range(first, first + BANDS)]

    def along_lam(self) -> Figure:
        """Each divergence's bound at its best c, with a star at its optimum."""
        loss, curves, stars = self.view.loss, [], []
        for member in self.members:
            uid, row, _, case, _ = member
            lam, line = self.planes[uid].window.lam, divergence_line(row.spec)
            y = self.planes[uid].base["plain"].min(axis=1) + self.view[BUDGET] / lam
            if member.star:
                place = np.searchsorted(lam, member.star[0])
                lam, y = np.insert(lam, place, member.star[0]), np.insert(y, place, case.best.value)
            y, name = np.maximum(y, case.best.value), row.div.label
            curves.append(Trace(f"{uid}-floor", name, line, lam, y, label=name))
            # An optimum that is only a limit has its star out of view, ready for a drag.
            at = member.star[0] if member.star else 1e3 * self.lam_span[1]
            star = replace(STAR, color=line.color, size=17)
            stars.append(
                dot(
                    f"{uid}-least",
                    star,
                    at,
                    case.best.value,
                    f"optimum of {name}" if member.star else "",
                )
            )
        highest = np.concatenate(
            [x.path.value for x in self.members] + [[x.case.best.value for x in self.members]]
        )
        up = bound_axis("bound", loss.centre, highest, loss.spread)
        traces = [
            cursor(self.point[0], "lam-"),
            *mean_line(loss),
            *top_line(loss, up),
            *curves,
            *stars,
        ]
        title = "Each bound, at its best c, is lowest at its star"
        return Figure(title, self._lam_axis, up, traces, size="lead short", drags=SHARED_LAM.name)

    def _link(self, row: Ranked, point: Point | None) -> Mapping[str, str]:
        own = {"budget": row.budget} | (
            dict(zip(("lam", "c"), point, strict=True)) if point else {}
        )
        numbers = {name: exact_text(value) for name, value in own.items() if value is not None}
        return {
            "page": "",
            "divergence": str(row.spec),
            **texts_of(self.view, (LOSS, CLIP)),
        } | numbers

    def _small(self, place: int, row: Ranked, is_last: bool) -> Figure:
        uid, (lam, c), name = f"div{place}", self.point, row.div.label
        member = next((x for x in self.members if x.uid == uid), None)
        up = Axis("shift c", self.c_span, self.warp, "c", plotly=_NO_GRID)
        own, value = None, math.inf
        traces = [box(f"{uid}-nowhere", "", self.lam_span, up.spaced())]
        if member:
            window, own = self.planes[uid].window, member.matched.own_point(lam, c)
            value = member.case.bound(own)
            columns = (self._lam_axis.symbol, "c", "bound")
            traces = [
                *band_shades(f"{uid}-"),
                Trace(f"{uid}-grid", columns=columns),
                shade(f"{uid}-infinite"),
                Trace(
                    f"{uid}-valley",
                    "best c",
                    Line("var(--valley)", 1),
                    window.lam,
                    window.valley,
                    listed=False,
                ),
                dot(
                    f"{uid}-best",
                    replace(STAR, color=divergence_line(row.spec).color, size=17),
                    *(member.star or (1e3 * self.lam_span[1], c)),
                ),
            ]
        values: dict[str, Any] = {
            "columns": (self._lam_axis.symbol, "c", "bound"),
            "plotly": {"customdata": np.array([[lam, c, value]])},
        }
        traces.append(
            Trace(
                f"{uid}-point",
                "your point",
                None,
                lam,
                c,
                marker=Marker(),
                label=number(value),
                **values,
            )
        )
        if is_last:
            traces.append(band_key("bound − least optimum", self._bands))
        return Figure(
            name,
            replace(self._lam_axis, plotly=_NO_GRID),
            up,
            traces,
            size="small last" if is_last else "small",
            opens=self._link(row, own),
            margin={"l": 44, "r": 66 if is_last else 4, "t": 28},
            background="var(--band-out)" if member else "var(--paper)",
        )

    def small_planes(self, rows: Sequence[Ranked]) -> dict[str, Figure]:
        """The first few rows' planes. One whose bound is always +∞ is red all over."""
        uids = {member.uid for member in self.members}
        shown = [
            (place, row)
            for place, row in enumerate(rows)
            if f"div{place}" in uids or (row.best and row.best.value == math.inf)
        ][:MOST_PLANES]
        return {f"plane-{k}": self._small(k, row, k == shown[-1][0]) for k, row in shown}

    def preview(self) -> Live:
        """What js/planes.js needs to follow a drag of λ, c or the budget."""
        tables = {
            x.uid: tables_of(x.case.div, x.case.loss, x.path, self.planes[x.uid])
            for x in self.members
        }
        return _PlanesPreview("planes", tables, self._bands, [*tables][:MOST_PLANES])
