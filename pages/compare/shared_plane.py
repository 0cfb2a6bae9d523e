"""Several divergences over one (λ, c) plane: that of their matched functions (`paper.Matched`)."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, cached_property, check_time, significant
from fdiv_core.losses import cached
from fdiv_core.paper import MATCHES, Matched, Ranked
from fdiv_core.solver import valley
from pages.charts import landscape
from pages.charts.case import Case, Point
from pages.charts.landscape import Path, Plane, Window
from pages.charts.scales import Span, Warp, rounded
from pages.compare.budgets import main_slider, rank
from pages.compare.settings import SHARED_C, SHARED_LAM
from pages.shell.view import MATCH, View, once_per_view

_SIDE = 48  # of a plane's grid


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


def _list_members(view: View) -> list[Member]:
    """List the rows that have a plane. One that is too extreme to draw stays in the table alone."""
    found, budgets = [], main_slider(view).span
    for place, row in enumerate(rank(view)):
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
        middle = math.prod(map(math.sqrt, self.lam_span))
        stars = [x.star[0] for x in self.members if x.star] or [middle]
        lam = self.view[SHARED_LAM] or significant(max(min(stars) / 1.5, 1.5 * self.lam_span[0]))
        c, spread = self.view[SHARED_C], self.view.loss.spread
        if c is None:
            best = (np.interp(lam, x.window.lam, x.window.valley) for x in self.planes.values())
            c = rounded(float(max(best)) + math.sqrt(spread / lam), spread)
        return lam, c

    @cached_property
    def bounds(self) -> dict[str, float]:
        """Each member's bound at the point."""
        return {x.uid: x.case.bound(x.matched.own_point(*self.point)) for x in self.members}


@once_per_view
def build_shared_plane(view: View) -> SharedPlane | None:
    """Build the plane, unless no bound is finite or it is too extreme to draw."""
    if view[MATCH] != "nu" and (members := _list_members(view)):
        with suppress(fd.InputError, fd.ConvergenceError):
            shared = SharedPlane(view, members)
            return shared if shared.planes and shared.bounds else None
    check_time()
    return None
