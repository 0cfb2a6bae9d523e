"""A step of a lesson as one panel, which holds the charts and tables that the step names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Spec
from fdiv_core.reading import quote
from pages import compare, data, duality, explore, geometry, pac_bayes, tails, two_distributions
from pages.charts.panel import Controls, Panel, Slider
from pages.charts.scales import Scale, Warp
from pages.exports.lesson import Lesson
from pages.exports.step import Step, in_step
from pages.shell import links
from pages.shell.blocks import NumberInput, Progress, Text, flatten
from pages.shell.boards import Board, Chart, Working, add_words, gather, report_as
from pages.shell.datasets import OWN_DATA, Dataset
from pages.shell.page import Page
from pages.shell.view import CONTROLS, DATA, FOLLOW, LAM, PRESENT, C, View
from pages.tour.choices import list_choices

_IN_ORDER = explore, two_distributions, compare, geometry, tails, duality, pac_bayes, data
PAGES: dict[str, Page] = {folder.PAGE.path: folder.PAGE for folder in _IN_ORDER}


def find_page(path: str) -> Page:
    """Find the page that a link's path names."""
    if (page := PAGES.get(path or "explore")) is None:
        raise fd.InputError(f"there is no page {quote(path)}; the pages are {', '.join(PAGES)}")
    return page


def list_settings(page: Page) -> links.Known:
    """List every setting, by the name that it has on this page."""
    return links.list_known(PAGES.values(), page)


def needs_data(step: Step) -> bool:
    """Whether the step is about the user's own file, which no lesson holds."""
    return OWN_DATA in step.query.values()


def open_step(step: Step, loaded: Dataset | None) -> View:
    """Make the view that a step opens on. It is a presentation, of the step's controls."""
    if not step.view:
        raise fd.InputError("it has words alone, and no view")
    if needs_data(step) and not loaded:
        raise fd.InputError(
            "its loss is a file of data, which no lesson holds. Load that file on the app's Data "
            "page, and use the lesson there"
        )
    page, query = find_page(step.path), step.query
    query.pop("embed", None)
    start = View({DATA: loaded} if needs_data(step) else {})
    view, problems = links.from_query(start, page, list_settings(page), query)
    if problems:
        names = ", ".join(x.name for x in links.list_linked(page))
        advice = f"; {page.title} has {names}" if "no setting" in problems[0] else ""
        raise fd.InputError(f"in view, {problems[0]}{advice}")
    return view.update({PRESENT: True, CONTROLS: step.offered})


def choose_boards(step: Step) -> list[Board]:
    """Choose the boards that have something that the step names, and keep only that on each."""
    page, chosen = find_page(step.path), []
    others = [find_page(x.partition("/")[0]) for x in (*step.charts, *step.tables) if "/" in x]
    for one, prefix in [(page, ""), *((x, f"{x.path}/") for x in dict.fromkeys(others))]:
        for board in one.boards:
            charts = _pick(board.charts, prefix, step.charts)
            tables = _pick(board.tables, prefix, step.tables)
            if charts or tables:
                chosen.append(_lighten(replace(board, charts=charts, tables=tables), step))
    return chosen


def _lighten(board: Board, step: Step) -> Board:
    """Leave out a board's read-out and its costly sliders, if nothing in the step needs them."""
    if step.readout or step.has_point or any(part.preview for part in board.parts):
        return board

    def list_controls(view: View) -> Controls | None:
        return board.fallback(view) or board.controls(view)

    return replace(board, controls=list_controls, readout=lambda view: None)


def _pick(charts: Sequence[Chart[Any]], prefix: str, names: Sequence[str]) -> list[Chart[Any]]:
    return [replace(x, name=prefix + x.name) for x in charts if prefix + x.name in names]


def _list_sidebar_sliders(page: Page, view: View) -> Iterator[Slider]:
    """List sliders for the page's clip, and for each parameter of its divergence and its loss."""
    for block in flatten(page.show(view)):
        if isinstance(block, NumberInput) and block.stops and block.key in list_settings(page):
            span = min(*block.stops, block.value), max(*block.stops, block.value)
            scale: Scale = "log" if span[0] > 0 else "linear"
            yield list_settings(page)[block.key].slider(block.value, span, scale)
    for setting in page.settings:
        for name, value in spec.values if isinstance(spec := view[setting], Spec) else ():
            parameter = spec.entry.parameter(name)
            span = min(parameter.slider[0], value), max(parameter.slider[1], value)
            label = parameter.title or f"of the {setting.name}"
            looks = f"{setting.name}.{name}", parameter.symbol, label
            yield Slider(*looks, "", value, span, "linear")


@dataclass(frozen=True)
class Stage:
    """What has been built for a step at a view: a panel and its words for each of its boards."""

    step: Step
    view: View
    boards: Sequence[Board]
    built: Sequence[tuple[list[Text], Panel]]

    @property
    def page(self) -> Page:
        """The page of the step's link."""
        return find_page(self.step.path)

    @property
    def panels(self) -> list[Panel]:
        """The panels. One that the browser draws on comes first, and gives the read-out."""
        return sorted((panel for _, panel in self.built), key=lambda panel: not panel.live)

    @property
    def sliders(self) -> dict[str, Slider]:
        """Every slider that has been built, by name."""
        found: dict[str, Slider] = {}
        own = [x for panel in self.panels if panel.controls for x in panel.controls.sliders]
        for slider in (*own, *_list_sidebar_sliders(self.page, self.view)):
            found.setdefault(slider.name, slider)
        return found

    def list_names(self) -> dict[str, list[str]]:
        """List the names that have been built, under the key of a step that takes each kind."""
        settings = [x.name for x in links.list_linked(self.page) if x.label and not x.tone]
        settings = [x for x in settings if not x.startswith("pin_")]  # a step has no such button
        settings += [FOLLOW.name for x in self.panels if x.controls and x.controls.seek]
        return {
            "charts": [name for _, panel in self.built for name in panel.figures],
            "tables": [name for _, panel in self.built for name in panel.tables],
            "controls": list(dict.fromkeys([*self.sliders, *settings])),
        }

    def list_titles(self) -> dict[str, dict[str, str]]:
        """Give each of those names the title by which a reader knows it."""
        known = list_settings(self.page)
        figures = {k: x.title for panel in self.panels for k, x in panel.figures.items()}
        tables = {k: x.title for panel in self.panels for k, x in panel.tables.items()}
        sliders = {k: f"{x.symbol} {x.label}" for k, x in self.sliders.items()}
        controls = {k: sliders.get(k) or known[k].label for k in self.list_names()["controls"]}
        charts = {
            name: re.sub("<[^>]*>", "", title.replace("<sup>", "^"))
            for name, title in figures.items()
        }
        return {"charts": charts, "tables": tables, "controls": controls}

    def list_missing(self) -> list[tuple[str, str]]:
        """List the key and the name of each thing that the step names, and that was not built."""
        names = self.list_names()
        return [(key, x) for key in names for x in getattr(self.step, key) if x not in names[key]]

    def _is_previewed(self, slider: Slider) -> bool:
        """Whether the browser can make all that depends on a slider follow its drag."""
        previews = [
            chart.preview and chart.preview(board.sees(self.view))
            for board in self.boards
            if board.applies(board.sees(self.view))
            for chart in board.parts
            if any(setting.name == slider.setting for setting in chart.reads)
        ]
        return bool(previews) and all(x and slider.name in x.follows for x in previews)

    def _offer(self, slider: Slider) -> Slider:
        """Show or hide a slider, and choose how it updates the charts."""
        if {slider.name, slider.setting}.isdisjoint(self.step.controls):
            return replace(slider, hidden=True, stream=False)
        may_stream = not any(board.is_slow for board in self.boards)
        if span := self.step.ranges.get(slider.name):
            ends = slider.scale.position(np.array(span)) if isinstance(slider.scale, Warp) else span
            return replace(slider, span=(float(ends[0]), float(ends[1])), stream=may_stream)
        return replace(slider, stream=may_stream and not self._is_previewed(slider))

    def assemble(self) -> Panel:
        """Assemble the step's panel. Where the case has no such chart, the page's words say why."""
        step, panels = self.step, self.panels
        lead = next((panel for panel in panels if panel.controls), Panel())
        figures = {
            name: replace(figure.drop_clicks(), size="staged")  # only its controls change a step
            for panel in panels
            for name, figure in panel.figures.items()
        }
        tables = {name: x for panel in panels for name, x in panel.tables.items()}
        plain: dict[str, Any] = {"size": ""} if step.readout else {"size": "", "notes": ()}
        controls = (lead.controls or Controls([])).keep_only(step.controls.__contains__)
        caption = next((panel.caption for _, panel in self.built if panel.caption), None)
        if caption and not step.readout:  # its sentence leads into the read-out
            caption = replace(
                caption, html=caption.brief.replace("{", "<b>{").replace("}", "}</b>")
            )
        panel = replace(
            lead,
            controls=replace(controls, sliders=list(map(self._offer, self.sliders.values()))),
            figures={x: figures[x] for x in step.charts if x in figures},
            tables={x: replace(tables[x], **plain) for x in step.tables if x in tables},
            caption=caption,
            frames=[frames for panel in panels for frames in panel.frames],
            hides_readout=not step.readout,
            own_data=needs_data(step),
        )
        lacks = any(key != "controls" for key, _ in self.list_missing())
        told = (words for words, _ in self.built[: len(self.boards)])
        urgent = [x for x in told if lacks or any(y.style not in ("plain", "caption") for y in x)]
        return add_words(panel, [text for words in urgent for text in words])


def _build_boards(
    step: Step, view: View, boards: Sequence[Board], spares: Sequence[Board] = ()
) -> Working[Stage]:
    """Build the boards, and then as many `spares` as it takes to find the step's sliders."""
    stage = Stage(step, view, boards, built := [])
    for board in boards:
        built.append((yield from gather(board.make_section(view), view)))
    for board in spares:
        if built and all(key != "controls" for key, _ in stage.list_missing()):
            break
        bare = replace(board, charts=(), tables=())
        built.append((yield from gather(bare.make_section(view), view)))
    return stage


def build_step(step: Step, view: View) -> Working[Stage]:
    """Build what a step names, and nothing else of its page."""
    return _build_boards(step, view, choose_boards(step), find_page(step.path).boards)


def build_page(step: Step, view: View) -> Working[Stage]:
    """Build all that a step could name on its page."""
    return _build_boards(step, view, find_page(step.path).boards)


def check(stage: Stage) -> Working[None]:
    """Raise `InputError` if the page lacks anything that the step names."""
    for key, name in stage.list_missing():
        others = (yield from build_page(stage.step, stage.view)).list_names()[key]
        raise fd.InputError(
            f"{key} lists {quote(name)}, which {stage.page.title} does not have at this view; "
            f"it has {', '.join(others) or 'none'}"
        )
    list(
        list_choices(stage.step, open_step(stage.step, stage.view[DATA]), list_settings(stage.page))
    )
    for name, span in stage.step.ranges.items():
        slider = stage.sliders.get(name)
        if not slider or name.removeprefix("shared_") in (LAM.name, C.name):
            raise fd.InputError(f"ranges is for sliders other than lam and c, got {name}")
        move = partial(links.move, stage.view, list_settings(stage.page))
        for problem in (x for end in span for x in move({name: repr(end)})[1].values()):
            raise fd.InputError(f"in ranges, {problem}")
        if slider.scale == "log" and span[0] <= 0:
            raise fd.InputError(f"the range of {name} must be above 0: its scale is logarithmic")
        if not span[0] <= slider.value <= span[1]:
            raise fd.InputError(f"the range of {name} must hold its value, {slider.value:g}")
    if len({panel.live.kind for panel in stage.panels if panel.live}) > 1:
        raise fd.InputError("its charts can be dragged in two ways: give each kind a step")


def check_lesson(
    lesson: Lesson, loaded: Dataset | None, may_lack_data: bool = False
) -> Working[None]:
    """Open every step, and raise `InputError` for the first that cannot be shown."""
    for place, step in enumerate(lesson.steps, 1):
        yield (report := Progress((place - 1) / len(lesson.steps), f"Checking step {place}"))
        with in_step(place, step.title):
            step.check_question()
            if step.view and not (may_lack_data and needs_data(step)):
                stage = yield from report_as(build_step(step, open_step(step, loaded)), report)
                yield from report_as(check(stage), report)
