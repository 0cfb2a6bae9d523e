"""Colours, lines and markers. Each `var(--name)` is defined in js/panel.css, for light and dark."""

import math
import zlib
from dataclasses import dataclass, replace

from fdiv_core.common import Spec
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from pages.charts.case import USUAL_FOUR

INK, MUTED, GRID, PAPER = "var(--ink)", "var(--muted)", "var(--grid)", "var(--paper)"
SHIFT, MOMENT, PRICE = "var(--shift)", "var(--moment)", "var(--price)"
OPTIMUM, INFINITE = "var(--optimum)", "var(--infinite)"
REFINED, CLOSED, VEIL = "var(--refined)", "var(--closed)", "var(--veil)"

_HUES, _TINTS = 6, 8
_DASHES = ["solid", "9px,3px", "3px,3px"]


@dataclass(frozen=True)
class Line:
    """How a line is drawn. The fields have Plotly's names."""

    color: str = INK
    width: float = 2
    dash: str = "solid"

    def wide(self, width: float) -> "Line":
        """The same line at another width."""
        return replace(self, width=width)


@dataclass(frozen=True)
class Marker:
    """How a point is drawn. `line` is its outline."""

    color: str = INK
    size: float = 11
    symbol: str = "circle"
    line: Line | None = Line(PAPER, 1.5)


STAR = Marker(OPTIMUM, 22, "star", Line(INK, 1))
GOLD, GREY, TRUTH = Line(OPTIMUM), Line(MUTED), Line(INK, 3.4)
GHOST, GHOST_STAR = Line("var(--ghost)", 5), Marker("var(--ghost)", 20, "star", Line(MUTED, 1))
DASHED, DOTTED = Line(MUTED, 1.2, "4px,4px"), Line(MUTED, 1.2, "2px,3px")
FORM_LINES = {"plain": Line(INK, 2.2), "refined": Line(REFINED, 2.2, "7px,3px")}
CLOSED_LINES = [Line(CLOSED, 2, "2px,3px"), Line(CLOSED, 1.2, "8px,3px,2px,3px")]


def _pattern(index: int) -> str:
    length, dots = divmod(index % 9, 3)
    return ",".join([f"{(5, 13, 22)[length]}px,3px", *["2px,3px"] * dots])


@cached
def divergence_line(spec: DivergenceSpec) -> Line:
    """A divergence's colour and dash: from its place in the catalogue, or from its parameter."""
    if not isinstance(spec, Spec):
        return Line(INK, 2.6, _pattern(zlib.crc32(str(spec).encode())))
    formula = spec.build().f_latex
    # The usual four come first, and so get solid lines of four different hues.
    for place, name in enumerate(dict.fromkeys([*(x.name for x in USUAL_FOUR), *DIVERGENCES])):
        if Spec.of(DIVERGENCES[name]).build().f_latex == formula:  # so the power 2 looks like χ²
            dash, hue = divmod(place, _HUES)
            return Line(f"var(--hue-{hue})", 2.6, _DASHES[dash % len(_DASHES)])
    index = round(12 * sum(math.asinh(2 * (x - 1)) for _, x in spec.values))
    return Line(f"var(--tint-{index % _TINTS})", 2.6, _pattern(index))
