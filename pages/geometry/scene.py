"""The numbers that Geometry shows."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from fdiv_core.paper import MATCHES, Matched, Ranked, ball_edge
from pages.charts.case import Case, Point
from pages.charts.ranking import ranked
from pages.geometry.settings import LOSSES, PI, POINT, PROBE, Triple
from pages.shell.several import with_the_chosen
from pages.shell.view import BUDGET, DIVERGENCE, MATCH, View, once_per_view


class Ball(NamedTuple):
    """One divergence's ball. `worst` is the distribution ν* in it that has the highest mean."""

    uid: str
    spec: DivergenceSpec
    matched: Matched
    case: Case
    worst: Array
    edge: Array


@dataclass(frozen=True)
class Scene:
    """The laws and the balls. `chosen` is the one whose bound is drawn, if it has a ball."""

    losses: Array
    pi: Array
    probe: Array
    balls: list[Ball]
    refused: list[Ranked]
    chosen: Ball | None


@cached
def _loss(losses: Triple, pi: Triple) -> fd.Loss:
    loss = fd.empirical(losses, weights=pi)
    loss.own_cache = None  # it comes from a link, so results about it count in the shared cache
    return loss


@once_per_view
def build_scene(view: View) -> Scene:
    """Build the balls. They keep the order of choosing, so that no row jumps after a drag."""
    losses, pi, probe = (np.array(view[setting]) for setting in (LOSSES, PI, PROBE))
    loss, budget_of = _loss(view[LOSSES], view[PI]), MATCHES.get(view[MATCH], MATCHES["raw"])
    balls, refused = [], []
    for place, spec in enumerate(with_the_chosen(view)):
        (row,) = ranked([spec], loss, partial(budget_of, view[BUDGET]))
        if not (row.best and row.best.nu) or row.budget is None:
            refused.append(row)
            continue
        worst = pi * row.best.nu.density(losses)
        matched, case = Matched(row.div, budget_of(1.0, row.div)), Case(row.div, loss, row.budget)
        edge = ball_edge(row.div, pi, row.budget, worst)
        balls.append(Ball(f"div{place}", row.spec, matched, case, worst, edge))
    chosen = next((ball for ball in balls if ball.spec == view[DIVERGENCE]), None)
    return Scene(losses, pi, probe, balls, refused, chosen)


def place_point(view: View) -> Point | None:
    """Place the point of the chosen ball's bound. It starts well clear of the other balls."""
    chosen = build_scene(view).chosen
    return POINT.place(view, chosen.case, factor=4) if chosen else None


def compute_bound(view: View) -> float:
    """Compute the chosen divergence's bound at the point."""
    chosen, point = build_scene(view).chosen, place_point(view)
    return chosen.case.bound(point) if chosen and point else math.inf
