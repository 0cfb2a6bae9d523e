"""Computing panels beforehand, at some stops of their sliders, for a file that has no server.

A slider that the panel's `live` preview follows needs no stops: the browser interpolates for it.
"""

import math
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import fdiv_core as fd
from fdiv_core.common import exact_text
from pages.charts.figure import Axis
from pages.charts.panel import Panel, Slider
from pages.charts.scales import rounded
from pages.exports.standalone import OUTDATED, Frame, Recording, pack
from pages.shell import links
from pages.shell.blocks import Progress
from pages.shell.boards import Working, report_as
from pages.shell.settings import Setting
from pages.shell.view import FOLLOW, LAM, C, View

MOST_STOPS = 41  # of one slider
MOST_BYTES = 4e6  # of one step
_FEWEST_FRAMES = 12  # that a step gets, however large they are
_LEAST_STOPS = 5
_LADDERS = (  # the stops in each decade of a logarithmic slider, from the finest on
    (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9),
    (1, 1.5, 2, 3, 4, 5, 6, 8),
    (1, 2, 3, 4, 5, 7),
    (1, 2, 5),
    (1, 3),
    (1,),
)

Values = dict[str, float]  # of the sliders, by name


class Piece(NamedTuple):
    """One panel of a step. One that `is_slow` is not built again, and fades instead."""

    build: Callable[[View], Working[Panel]]
    reads: Set[Setting[Any]]
    is_slow: bool = False


def _list_shown(panel: Panel) -> list[Slider]:
    return [x for x in panel.controls.sliders if not x.hidden] if panel.controls else []


def _needs_stops(panel: Panel, slider: Slider) -> bool:
    return slider.stream or not (panel.live and slider.name in panel.live.follows)


def _spell_move(slider: Slider, value: float) -> dict[str, str]:
    """Spell what the browser would send for a move to this value."""
    if value == slider.value:
        return {}
    let_go = {FOLLOW.name: "0"} if slider.name in (LAM.name, C.name) else {}
    return {slider.name: exact_text(value), **slider.also, **let_go}


def _climb_ladder(low: float, high: float, count: int) -> list[float]:
    """List the roundest values between two positive ends, about `count` at the most."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in _LADDERS:
        found = [float(f"{digit}e{power}") for power in powers for digit in digits]
        if len(found := [x for x in found if low < x < high]) < count:
            break
    return found[:: math.ceil(len(found) / count) or 1]


def _step_evenly(low: float, high: float, count: int) -> list[float]:
    """List the multiples of a round step between two ends, `count` at the most."""
    least = (high - low) / (count - 1)
    power = math.floor(math.log10(least))
    digit = next(x for x in (1, 2, 2.5, 5, 10) if x * 10.0**power >= least * (1 - 1e-9))
    step = digit * 10.0**power
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [float(f"{k * digit}e{power}") for k in multiples]


def _space_stops(slider: Slider, count: int) -> list[float]:
    """Find about `count` round values from end to end, the slider's own among them."""
    even = Axis("", slider.span, slider.scale).spaced(count)
    gaps = np.abs(np.gradient(even))
    gaps = np.minimum(gaps, even / 2) if slider.scale == "log" else gaps
    low, high = (rounded(even[k], gaps[k] / 100) if gaps[k] else even[k] for k in (0, -1))
    if slider.scale != "linear" and high > 8 * low > 0:
        found = _climb_ladder(low, high, count)
    elif gaps.max() < 8 * gaps.min():
        found = _step_evenly(low, high, count)
    else:  # such as c, or a level that is close to 1
        found = [rounded(x, gap) for x, gap in zip(even[1:-1], gaps[1:-1], strict=True) if gap]
    snaps = [slider.snap] if slider.snap is not None and low <= slider.snap <= high else []
    stops = (low, *found, high, slider.value, *snaps)
    return sorted({round(x) if slider.whole else float(x) for x in stops})


def _freeze(panel: Panel, first: Panel, values: Values) -> Panel:
    """Make a frame of a panel. It has the first's sliders, so none moves under the pointer."""
    figures = {name: figure.drop_clicks() for name, figure in panel.figures.items()}
    panel = replace(panel, figures=figures, frames=())
    if not first.controls:
        return panel
    own = {x.name: x for x in panel.controls.sliders} if panel.controls else {}
    sliders = []
    for slider in first.controls.sliders:
        now = own.pop(slider.name, replace(slider, value=values.get(slider.name, slider.value)))
        if not slider.hidden and _needs_stops(first, slider):
            now = replace(slider, value=now.value, stream=True)
        sliders.append(now)
    sliders += [replace(slider, hidden=True) for slider in own.values()]
    return replace(panel, controls=replace(first.controls, sliders=sliders))


@dataclass(frozen=True)
class Recorder:
    """The pieces of a step, the view that it opens on, and the settings that moves may name."""

    pieces: Sequence[Piece]
    view: View
    known: links.Known

    def record(
        self, most_frames: int, most_bytes: float = MOST_BYTES, most_stops: int = MOST_STOPS
    ) -> Working[Recording]:
        """Compute the frames, in about `most_bytes`. The `Progress` runs from 0 to 1."""
        firsts = []
        for piece in self.pieces:
            firsts.append((yield from report_as(piece.build(self.view), Progress(0, ""))))
        sliders = {x.name: x for p in firsts for x in _list_shown(p) if _needs_stops(p, x)}
        start = {name: slider.value for name, slider in sliders.items()}
        frames = [Frame(start, [_freeze(panel, panel, start) for panel in firsts])]
        fitting = max(most_bytes / len(pack(Recording(frames))), _FEWEST_FRAMES)
        stops, plan = self._plan(sliders, min(fitting, most_frames), most_stops)
        for done, values in enumerate(plan):
            yield (report := Progress(done / len(plan), ""))
            frames.append(
                (yield from report_as(self._build_frame(firsts, sliders, values), report))
            )
        return Recording(frames, stops)

    def _plan(
        self, sliders: Mapping[str, Slider], most_frames: float, most_stops: int
    ) -> tuple[dict[str, list[float]], list[Values]]:
        """Choose each slider's stops, and the values in each frame after the first.

        Where a grid would be too coarse, one slider moves at a time.
        """
        each = int(most_frames ** (1 / max(len(sliders), 1)) + 1e-9)
        is_grid = each >= _LEAST_STOPS
        count = each if is_grid else max(int(most_frames / len(sliders)), _LEAST_STOPS)
        stops = {}
        for name, slider in sliders.items():
            spaced = _space_stops(slider, min(count, most_stops))
            stops[name] = [x for x in spaced if not self._move(_spell_move(slider, x))[1]]
        start = {name: slider.value for name, slider in sliders.items()}
        if is_grid:
            plan = [dict(zip(stops, row, strict=True)) for row in product(*stops.values())]
        else:
            plan = [start | {name: x} for name in stops for x in stops[name]]
        return stops, [values for values in plan if values != start]

    def _move(self, texts: Mapping[str, str]) -> tuple[View, dict[str, str]]:
        return links.move(self.view, self.known, texts)

    def _build_frame(
        self, firsts: Sequence[Panel], sliders: Mapping[str, Slider], values: Values
    ) -> Working[Frame]:
        texts: dict[str, str] = {}
        for name, value in values.items():
            texts |= _spell_move(sliders[name], value)
        view, problems = self._move(texts)
        for problem in problems.values():
            raise fd.InputError(f"its sliders can be moved to where {problem}; give them ranges")
        changed = {x for x in view.values if view[x] != self.view[x]}
        panels: list[Panel | str | None] = []
        for piece, first in zip(self.pieces, firsts, strict=True):
            # A panel that previews a slider of its own is left to that slider.
            own = {x.name for x in _list_shown(first) if not _needs_stops(first, x)}
            if not any(x.name not in own for x in changed & piece.reads):
                panels.append(None)
            elif piece.is_slow and first.figures:
                panels.append(OUTDATED)
            else:
                panels.append(_freeze((yield from piece.build(view)), first, values))
        return Frame(values, panels)
