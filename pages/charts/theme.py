"""Colours, lines and markers. Each `var(--name)` is defined in js/panel.css, for light and dark."""

import colorsys
import math
import zlib
from dataclasses import dataclass, replace

from fdiv_core.common import Spec
from fdiv_core.formula import DivergenceSpec
from fdiv_core.losses import cached
from fdiv_core.paper import EVERY
from pages.charts.case import USUAL_FOUR

INK, MUTED, GRID, PAPER = "var(--ink)", "var(--muted)", "var(--grid)", "var(--paper)"
SHIFT, MOMENT, PRICE = "var(--shift)", "var(--moment)", "var(--price)"
OPTIMUM, INFINITE = "var(--optimum)", "var(--infinite)"
REFINED, CLOSED, VEIL = "var(--refined)", "var(--closed)", "var(--veil)"

_HUES = 14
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


STAR = Marker(OPTIMUM, 18, "star", Line(INK, 1))
GOLD, GREY, TRUTH = Line(OPTIMUM), Line(MUTED), Line(INK, 3.4)
GHOST, GHOST_STAR = Line("var(--ghost)", 5), Marker("var(--ghost)", 20, "star", Line(MUTED, 1))
DASHED, DOTTED = Line(MUTED, 1.2, "7px,4px"), Line(MUTED, 1.2, "2px,3px")
FORM_LINES = {"plain": Line(INK, 2.2), "refined": Line(REFINED, 2.2, "7px,3px")}
CLOSED_LINES = [Line(CLOSED, 2, "2px,3px"), Line(CLOSED, 1.2, "8px,3px,2px,3px")]


def _pattern(index: int) -> str:
    length, dots = divmod(index % 9, 3)
    return ",".join([f"{(5, 13, 22)[length]}px,3px", *["2px,3px"] * dots])


def _mix_colour(hue: float) -> str:
    """Mix a colour that shows on both themes. `hue` counts turns round the colour wheel."""
    red, green, blue = (round(255 * x) for x in colorsys.hls_to_rgb(hue % 1, 0.47, 0.55))
    return f"#{red:02x}{green:02x}{blue:02x}"


@cached
def divergence_line(spec: DivergenceSpec) -> Line:
    """Choose a divergence's colour and dash. Each that the app lists has a colour of its own."""
    if not isinstance(spec, Spec):
        checksum = zlib.crc32(str(spec).encode())
        return Line(_mix_colour(checksum / 2**32), 2.6, _pattern(checksum))
    formula = spec.build().f_latex
    # The usual four come first, and so get solid lines that colour-blind readers can tell apart.
    for place, listed in enumerate(dict.fromkeys([*USUAL_FOUR, *EVERY])):
        if listed.build().f_latex == formula:  # so the power 2 looks like χ²
            return Line(f"var(--hue-{place % _HUES})", 2.6, _DASHES[place // 6 % len(_DASHES)])
    place_on_wheel = sum(math.asinh(2 * (x - 1)) for _, x in spec.values)
    return Line(_mix_colour(0.9 * place_on_wheel), 2.6, _pattern(round(12 * place_on_wheel)))
