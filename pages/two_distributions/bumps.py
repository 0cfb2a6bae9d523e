"""Tables of densities, from which js/densities.js draws them during a drag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

import fdiv_core as fd
from fdiv_core.common import Array, Spec, quietly
from fdiv_core.losses import Law, MixtureSpec, cached
from pages.charts.case import build_spec
from pages.charts.figure import Axis
from pages.charts.panel import Live, Slider
from pages.charts.scales import Scale, Span

# The chances below the outcomes of a table, which crowd around the median.
_LEVELS = expit(0.8 * np.sinh(np.linspace(-3.9, 3.9, 101)))
_SIDE = int(np.searchsorted(_LEVELS, 0.84))
_TOPS = np.flatnonzero((_LEVELS > 0.1) & (_LEVELS < 0.7))
_SHAPES = 13  # at which a shape's slider has a table


@dataclass(frozen=True)
class _AlongShape:
    slider: str
    at: Array
    z: Array  # a row for each of those values
    log_density: Array


@dataclass(frozen=True)
class Bump:
    """One part of a distribution: loc + scale · Z, with Z's log density at some values z."""

    share: float
    loc: float
    scale: float
    z: Array
    log_density: Array
    top: int  # the z of the handle that moves it
    side: int = _SIDE  # and of the one that stretches it
    sliders: Mapping[str, str] = field(default_factory=dict)  # of its weight, loc and scale
    loc_factor: float = 1.0  # by which its slider's value gives its loc
    shapes: Sequence[_AlongShape] = ()

    @property
    def outcomes(self) -> Array:
        """The outcomes x that its table stands for."""
        return self.loc + self.scale * self.z


@dataclass(frozen=True)
class DensitiesPreview(Live):
    """The parts of each distribution by its trace's uid, and how far the curves reach."""

    bumps: Mapping[str, Sequence[Bump]]
    span: Span
    ceiling: float  # above which no handle goes


@cached
@quietly
def _tabulate(standard: Spec[fd.Loss]) -> Array | None:
    """Tabulate some outcomes and the log density there, unless the distribution has none."""
    if not isinstance(law := standard.build(), Law):
        return None
    z = np.clip(law.family.quantile(_LEVELS), -1e100, 1e100)
    if np.isnan(z).any():
        raise fd.ConvergenceError(f"{law.title} is too narrow or too wide to be drawn.")
    inside = np.clip(z, np.nextafter(law.h_min, np.inf), np.nextafter(law.h_max, -np.inf))
    return np.array([z, np.clip(law.log_density(inside), -700, 700)])


@cached
def _tabulate_along(
    standard: Spec[fd.Loss], key: str, span: Span, scale: Scale
) -> tuple[Array, ...]:
    at = Axis("", span, scale).spaced(_SHAPES)
    tables: list[Any] = [_tabulate(standard.changed(key, x)) for x in at.tolist()]
    return at, *np.swapaxes(tables, 0, 1)


def _make_bump(share: float, spec: Spec[fd.Loss], own: Mapping[str, Slider]) -> Bump | None:
    """Make the bump of one part, whose `own` sliders are listed by their parameters' names."""
    values, standard = dict(spec.values), spec.changed("loc", 0.0).changed("scale", 1.0)
    if (table := _tabulate(standard)) is None:
        return None
    shapes = []
    for key in own.keys() & values.keys() - {"loc", "scale"}:
        others = standard.changed(key, spec.entry.parameter(key).example)  # so that it is cached
        tables = _tabulate_along(others, key, own[key].span, own[key].scale)
        shapes.append(_AlongShape(own[key].name, *tables))
    # Of equally high points, the top is the one nearest the median.
    top = int(_TOPS[np.argmax(table[1, _TOPS] - 1e-9 * np.abs(_LEVELS[_TOPS] - 0.5))])
    names = {key: slider.name for key, slider in own.items()}
    place = values["loc"], values["scale"]
    return Bump(share, *place, table[0], table[1], top, sliders=names, shapes=shapes)


def list_bumps(spec: object, sliders: Mapping[str, Slider], setting: str = "") -> list[Bump]:
    """List the parts of a distribution. It has none here unless all of them have a density."""
    if not isinstance(spec, Spec):
        return []
    parts = spec.parts if isinstance(spec, MixtureSpec) else [(1.0, spec)]
    bumps = []
    for k, (share, part) in enumerate(parts, 1):
        number = k if len(parts) > 1 else ""
        names = {key: f"{setting}.{key}{number}" for key in ("weight", *part.entry.examples)}
        own = {key: sliders[name] for key, name in names.items() if name in sliders}
        bumps.append(_make_bump(share, part, own))
    return [bump for bump in bumps if bump] if all(bumps) else []


def place_handles(spec: Any, bump: Bump, ceiling: float) -> dict[str, tuple[float, float]]:
    """Place the handles of one part on the curve of the whole distribution."""
    x = bump.outcomes[[bump.top, bump.side]]
    heights = np.minimum(np.exp(build_spec(spec).log_density(x)), ceiling)
    return dict(zip(("top", "side"), zip(x.tolist(), heights.tolist(), strict=True), strict=True))
