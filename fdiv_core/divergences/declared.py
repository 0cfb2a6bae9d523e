"""A divergence from f, f′ and its need alone. Everything else is worked out from those."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.specs import significant
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.needs import BoundedLoss, ExponentialMoment, Need, PowerMoment
from fdiv_core.divergences.numerical.conjugation import graph_of, settles, tabulate
from fdiv_core.divergences.numerical.growth import ConjugateGrowth, ExponentialLike, PowerLike, Wall
from fdiv_core.divergences.numerical.knots import (
    WALL_REACHED,
    Knots,
    Sampled,
    guessed_error,
    usable_part,
)
from fdiv_core.losses.cache import cached


@dataclass(frozen=True)
class Declared:
    """What a catalogue entry states. Calling it builds the divergence, whose f* is a spline.

    `f` and `f_prime` take arrays of t > 0. If f does not grow as `need` says, the call raises.
    """

    label: str
    f: Callable[[Array], Array]
    f_prime: Callable[[Array], Array]
    need: Need  # a BoundedLoss, an ExponentialMoment or a PowerMoment
    f_latex: str = "f(t)"
    reverse_name: str = ""  # how a link spells t f(1/t), if that is in the catalogue

    @cached
    @quietly
    def __call__(self) -> Divergence:
        unit_slope = self.f_prime(np.ones(1)).item()
        knots = usable_part("f", partial(graph_of, self._sampled, 0.0, unit_slope), np.exp)
        div = tabulate(self._sampled, self._growth(knots), start=None, exact_slopes=True)
        if isinstance(div.need, ExponentialLike) and not div.need.exact:
            raise self._mismatch()
        div.label, div.f_latex, div.reverse_name = self.label, self.f_latex, self.reverse_name
        div.curvature = _tidied(div.curvature)
        return div

    @quietly
    def _sampled(self, t: Array) -> Sampled:
        value, size = self.f(t), float(np.abs(self.f(np.array([0.5, 2.0]))).sum())
        return Sampled(value, self.f_prime(t), guessed_error(t, value, size))

    def _growth(self, knots: Knots) -> ConjugateGrowth:
        """The need, with the constants that the far end of the graph of f* shows."""
        u, t, phi = knots.u[-1], knots.t[-1], knots.phi[-1]
        reached = int(np.argmax(knots.u >= u * (1 - WALL_REACHED)))
        levels_off = knots.x[reached] < 0.9 * knots.x[-1]
        if levels_off != isinstance(self.need, BoundedLoss):
            raise self._mismatch()
        if isinstance(self.need, BoundedLoss):
            slope = self.f_prime(np.array([t])).item()
            # f* is finite at f′(∞) if f ends in a straight line, or if f* settles on the way there.
            end = knots.x[reached]
            closed = end < 6 or settles(np.interp([end, end / 2, end / 4], knots.x, knots.phi))
            return Wall(
                slope=_tidied(slope) if abs(slope) > 1e-13 * u else 0.0, closed=bool(closed)
            )
        if isinstance(self.need, ExponentialMoment):
            return ExponentialLike(1.0, _tidied(t / phi))
        if not isinstance(self.need, PowerMoment):
            raise self._mismatch()
        # s^q has the elasticity q. That of s log s is still 1 + 1/log s at the end of the graph.
        order = self.need.order
        expected = order + (order == 1) / math.log(u)
        if not math.isclose(u * t / phi, expected, rel_tol=1e-4):
            raise self._mismatch()
        return PowerLike(order, int(order == 1))

    def _mismatch(self) -> InputError:
        return InputError(
            f"{self.label} is declared to need {self.need.phrase}, but its f does not grow that way"
        )


def _tidied(value: float) -> float:
    """`value`, or the short decimal from which only rounding parts it."""
    short = significant(value, 6)
    return short if math.isclose(short, value, rel_tol=1e-11) else float(value)
