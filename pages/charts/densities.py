"""π and reweightings of it, such as the worst-case ν*, ready to be drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Array, quietly
from fdiv_core.losses import cached
from pages.charts.figure import Axis
from pages.charts.parts import span_axis
from pages.charts.scales import Warp, extra_digits

_MOST_ATOMS = 40  # a sample with more is drawn as a histogram
_BINS = 44


class Measure(NamedTuple):
    """A distribution, as a density and some atoms."""

    h: Array
    density: Array  # at the losses `h`
    atoms: Array
    masses: Array
    mean: float


@dataclass(frozen=True, eq=False)
class Grid:
    """The losses at which densities are drawn."""

    loss: fd.Loss
    axis: Axis
    h: Array  # for a histogram, each edge of each bin
    long_tailed: bool
    binned: bool

    @property
    def digits(self) -> int:
        """Enough to tell two means apart."""
        return 4 + extra_digits(self.loss)

    @quietly
    def reweighted(self, ratio: Callable[[Array], Array], mean: float, pile: float = 0) -> Measure:
        """The measure `ratio`(h) · π, with a further mass `pile` at the largest loss."""
        atoms, masses = _atoms(self.loss)
        moved = np.where(masses > 0, masses * ratio(atoms), 0)
        is_top = atoms == self.loss.h_max
        at, heights = self.h, np.zeros_like(self.h)
        if self.binned:
            edges = np.r_[self.h[::2], self.h[-1]]
            # The largest loss stays an atom: a worst case may put much of its mass there.
            totals = np.histogram(atoms[~is_top], edges, weights=moved[~is_top])[0]
            heights = np.repeat(totals / np.diff(edges), 2)
            at = np.repeat((edges[:-1] + edges[1:]) / 2, 2)
            atoms, moved, is_top = atoms[is_top], moved[is_top], is_top[is_top]
        density = np.exp(self.loss.log_density(at))
        heights += np.where(density > 0, density * ratio(at), 0)
        if pile:
            atoms, moved = np.r_[atoms[~is_top], self.loss.h_max], np.r_[moved[~is_top], pile]
        return Measure(self.h, heights, atoms, moved, mean)

    @property
    def pi(self) -> Measure:
        """The distribution of the loss itself."""
        return self.reweighted(np.ones_like, self.loss.mean)

    def worst_case(self, best: fd.Optimum) -> Measure:
        """The ν* of a finite optimum."""
        if best.nu is None:
            raise ValueError("An infinite optimum has no worst case.")
        return self.reweighted(best.nu.density, best.value, best.nu.atom)


@cached
def _atoms(loss: fd.Loss) -> tuple[Array, Array]:
    """Of a very large sample, those of its sketch, which keeps the largest values as they are."""
    size = getattr(loss, "values", np.empty(0)).size
    return (loss.sketch() if size > 200_000 else loss).atoms()


@quietly
def grid_for(loss: fd.Loss, largest_mean: float) -> Grid:
    """A grid over the bulk of the loss, which reaches beyond `largest_mean`."""
    atoms, masses = _atoms(loss)
    binned = atoms.size > _MOST_ATOMS
    continuous = bool(binned or masses.sum() < 1 - 1e-12)
    lower, median, upper = (loss.sketch().quantile(p) for p in (0.25, 0.5, 0.75))
    width = (upper - lower) or loss.spread
    is_near = median - loss.h_min < (math.inf if binned else 6 * width)
    low = loss.h_min if is_near else loss.quantile(0.002)
    high = loss.h_max
    if not loss.bounded:
        high = max(loss.quantile(1 - 1e-4), largest_mean + abs(largest_mean - loss.centre))
    long_tailed = continuous and max(high - median, median - low) > 8 * width
    if long_tailed and low >= 0 and not binned and not (atoms <= 0).any():
        low = max(low, loss.quantile(0.01) / 2)  # so that the axis can be logarithmic
    axis = span_axis("loss h", [low, high], "h", 4 if long_tailed else math.inf)
    if binned:
        edges = Axis("", (low, high), axis.scale).spaced(_BINS + 1)
        return Grid(loss, axis, np.repeat(edges, 2)[1:-1], bool(long_tailed), binned)

    # Denser in the bulk, and towards both ends, where densities can be singular.
    warp = Warp(0.0, low) if axis.scale == "log" else Warp(median, 2 * width)
    first, last = warp.position(np.array([low, high]))
    shares = np.sin(np.linspace(0.002, math.pi / 2 - 0.002, 300 * continuous)) ** 2
    return Grid(loss, axis, warp.value(first + (last - first) * shares), bool(long_tailed), binned)
