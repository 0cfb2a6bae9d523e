"""A lesson as one file. Each step's panel is computed beforehand, at some of its sliders' values.

A slider that the panel's own preview follows needs no frames: the browser interpolates for it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

import fdiv_core as fd
from fdiv_core.common import exact_text
from pages.charts.bundle import encoded
from pages.charts.figure import Axis
from pages.charts.panel import Panel, Slider
from pages.charts.scales import rounded
from pages.exports import standalone
from pages.exports.lesson import Lesson, Step, in_step
from pages.exports.standalone import Recording
from pages.shell.blocks import Progress
from pages.shell.datasets import Dataset
from pages.shell.view import FOLLOW, LAM, C, View
from pages.tour import staging
from pages.tour.staging import Stage, Working

MOST_STOPS = 41  # of one slider
_LEAST_STOPS = 5
_MOST_FRAMES, _SLOW_FRAMES = 125, 12  # of one step, and of one that runs experiments
_STEP_BYTES, _LESSON_BYTES = 4e6, 40e6


def _texts(slider: Slider, value: float) -> dict[str, str]:
    """What the browser would send for a move to this value."""
    if value == slider.value:
        return {}
    let_go = {FOLLOW.name: "0"} if slider.name in (LAM.name, C.name) else {}
    return {slider.name: exact_text(value), **slider.also, **let_go}


def stops_of(stage: Stage, slider: Slider, count: int) -> list[float]:
    """About `count` round, valid values from end to end, the slider's own among them."""
    even = Axis("", slider.span, slider.scale).spaced(count)
    gaps = np.abs(np.gradient(even))
    gaps = np.minimum(gaps, even / 2) if slider.scale == "log" else gaps
    gaps[[0, -1]] /= 100
    found = [rounded(x, gap) if gap else x for x, gap in zip(even.tolist(), gaps, strict=True)]
    for value in (slider.value, slider.snap):
        if value is not None and even[0] <= value <= even[-1]:
            nearest = int(np.argmin(np.abs(even - value)))
            if 0 < nearest < count - 1:
                found[nearest] = value
    values = {round(x) if slider.whole else x for x in (*found, slider.value)}
    return sorted(
        x for x in values if not staging.moved(stage.step, stage.view, _texts(slider, x))[1]
    )


def _panel_at(stage: Stage, moves: Sequence[tuple[Slider, float]]) -> Working[Panel]:
    texts = {name: text for move in moves for name, text in _texts(*move).items()}
    view, problems = staging.moved(stage.step, stage.view, texts)
    for problem in problems.values():
        raise fd.InputError(f"its sliders can be moved to where {problem}; give them ranges")
    return (yield from Stage(stage.step, view).gather()).panel()


def _unpreviewed(panel: Panel) -> object:
    """What a preview leaves as it is."""
    figures = [x for x in panel.figures.values() if not staging.is_placed(x)]
    tables = [x for x in panel.tables.values() if not any(row.keys for row in x.rows)]
    return encoded([*figures, *tables])


def _is_previewed(stage: Stage, panel: Panel, slider: Slider) -> Working[bool]:
    """Whether the preview follows the slider in all that depends on it."""
    if slider.stream or not panel.live or slider.name not in panel.live.follows:
        return False
    if not (before := _unpreviewed(panel)):
        return True
    other = next((x for x in stops_of(stage, slider, 7)[1:] if x != slider.value), slider.value)
    return before == _unpreviewed((yield from _panel_at(stage, [(slider, other)])))


def _frame(panel: Panel, fixed: Mapping[str, Slider]) -> Panel:
    """With the recorded sliders as the first frame has them, so that none jumps or vanishes."""
    assert panel.controls
    sliders = {x.name: x for x in panel.controls.sliders} | {**fixed}
    controls = replace(panel.controls, sliders=list(sliders.values()))
    return replace(panel, controls=controls, frames=())


def _plan(
    stage: Stage, sliders: Sequence[Slider], most_frames: float, most_stops: int
) -> tuple[dict[str, list[float]], list[tuple[float, ...]]]:
    """Each slider's stops, and the values of all the sliders in each frame.

    Where a grid would be too coarse, one slider moves at a time, and the others keep their values.
    """
    each = int(most_frames ** (1 / max(len(sliders), 1)) + 1e-9)
    is_grid, first = each >= _LEAST_STOPS, tuple(x.value for x in sliders)
    count = each if is_grid else max(int(most_frames / len(sliders)), _LEAST_STOPS)
    stops = {x.name: stops_of(stage, x, min(count, most_stops)) for x in sliders}
    alone = [(*first[:k], x, *first[k + 1 :]) for k, xs in enumerate(stops.values()) for x in xs]
    return stops, list(dict.fromkeys([first, *(product(*stops.values()) if is_grid else alone)]))


def record(
    step: Step, view: View, most_bytes: float = _STEP_BYTES, most_stops: int = MOST_STOPS
) -> Working[Recording]:
    """The frames of one step, in about `most_bytes`. Its `Progress` runs from 0 to 1."""
    stage = yield from _retold(Stage(step, view).gather(), _within(0, 0))
    first, recorded = stage.panel(), []
    for slider in first.controls.sliders if first.controls else ():
        if not (slider.hidden or (yield from _is_previewed(stage, first, slider))):
            recorded.append(slider)
    fitting = most_bytes / len(standalone.packed(Recording([_frame(first, {})])))
    most_frames = _SLOW_FRAMES if stage.is_slow else min(max(fitting, _SLOW_FRAMES), _MOST_FRAMES)
    (stops, plan), frames = _plan(stage, recorded, most_frames, most_stops), []
    for done, values in enumerate(plan):
        moves, tell = (
            list(zip(recorded, values, strict=True)),
            _within(done / len(plan), 1 / len(plan)),
        )
        yield Progress(done / len(plan), "")
        panel = yield from _retold(_panel_at(stage, moves), tell)
        fixed = {x.name: replace(x, value=value, stream=True) for x, value in moves}
        frames.append(_frame(panel, fixed))
    return Recording(frames, stops)


def _retold(work: Working[staging.T], tell: Callable[[Progress], Progress]) -> Working[staging.T]:
    """The same work, with its reports changed."""
    while True:
        try:
            report = next(work)
        except StopIteration as end:
            return end.value
        yield tell(report)


def _within(start: float, length: float, text: str = "") -> Callable[[Progress], Progress]:
    return lambda report: Progress(start + length * report.share, text)


def lesson_file(lesson: Lesson, data: Dataset | None, most_stops: int = MOST_STOPS) -> Working[str]:
    """The file's HTML. A step that cannot be shown raises `InputError` before the long part."""
    if not lesson.steps:
        raise fd.InputError("the lesson has no steps")
    yield from _retold(staging.checked(lesson, data), _within(0, 0, "Checking the steps"))
    packed, count = [], len(lesson.steps)
    for place, step in enumerate(lesson.steps, 1):
        with in_step(place, step.title):
            room = min(_STEP_BYTES, _LESSON_BYTES / count)
            work = record(step, staging.first_view(step, data), room, most_stops)
            tell = _within((place - 1) / count, 1 / count, f"Computing step {place} of {count}")
            packed.append(standalone.packed((yield from _retold(work, tell))))
    has_data = any(map(staging.needs_data, lesson.steps))
    return standalone.lesson_page(lesson, packed, has_data)
