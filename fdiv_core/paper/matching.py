"""Divergences brought to one footing at t = 1, so that they can be drawn on the same axes."""

from dataclasses import dataclass
from typing import Any

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.divergences.base import Divergence


@dataclass(frozen=True)
class Matched:
    """The function (f(t) − f′(1)(t − 1)) / scale, which has the value 0 and the slope 0 at t = 1.

    With f″(1) as the scale, its curvature there is 1. Its ball of radius ρ is f's ball of radius
    scale · ρ, and it has f's bounds, at other values of λ and c.

    >>> from fdiv_core import divergence
    >>> Matched(divergence("chi2"), 2.0).own_point(0.5, 1.0)
    (1.0, -1.0)
    """

    div: Divergence
    scale: float

    @quietly
    def f(self, t: Array) -> Array:
        """The matched function, at density ratios t ≥ 0."""
        return self.div.above_tangent(t) / self.scale

    @quietly
    def conjugate(self, s: Array) -> Array:
        """Its conjugate, which is (f*(scale · s + f′(1)) − f′(1)) / scale."""
        slope = self.div.unit_slope
        return (self.div.conjugate(self.scale * s + slope) - slope) / self.scale

    def own_point(self, lam: Any, c: Any) -> tuple[Any, Any]:
        """The λ and c at which f gives the bound that the matched function gives at this point."""
        return self.scale * lam, c - self.div.unit_slope / (self.scale * lam)

    def shared_point(self, lam: Any, c: Any) -> tuple[Any, Any]:
        """The inverse of `own_point`."""
        return lam / self.scale, c + self.div.unit_slope / lam
