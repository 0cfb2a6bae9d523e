"""A step as one panel: the named parts of whatever its page shows at its view."""

import pkgutil
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

import fdiv_core as fd
from fdiv_core.common import Spec, Undecided
from fdiv_core.reading import quote
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, Panel, Slider, Supplement
from pages.charts.scales import Scale, Span, Warp
from pages.exports import prose
from pages.exports.lesson import Lesson, Step, in_step
from pages.shell import blocks, links
from pages.shell.blocks import Block, Page, Progress, Section, Text
from pages.shell.datasets import OWN_DATA, Dataset
from pages.shell.view import CONTROLS, DATA, FOLLOW, LAM, PRESENT, C, View

T = TypeVar("T")
Working: TypeAlias = Generator[Progress, None, T]  # a computation that reports as it goes

_FOLDERS = [x.name for x in pkgutil.iter_modules([Path(__file__).parents[1]]) if x.name != "tour"]
PAGES: dict[str, Page] = {
    page.path: page
    for folder in _FOLDERS
    if (page := getattr(import_module(f"pages.{folder}"), "PAGE", None))
}


def page_at(path: str) -> Page:
    """The page that a link's path names."""
    if (page := PAGES.get(path or "explore")) is None:
        raise fd.InputError(f"there is no page {quote(path)}; the pages are {', '.join(PAGES)}")
    return page


def known_on(page: Page) -> links.Known:
    """Every setting, by the name that it has on this page."""
    return links.known_settings(PAGES.values(), page)


def needs_data(step: Step) -> bool:
    """Whether the step is about the user's own file, which no lesson holds."""
    return OWN_DATA in step.query.values()


def first_view(step: Step, data: Dataset | None) -> View:
    """The view that the step opens on. It is a presentation, of the step's controls."""
    if needs_data(step) and not data:
        raise fd.InputError(
            "its loss is a file of data, which no lesson holds. Load that file on the app's Data "
            "page, and use the lesson there"
        )
    page, query = page_at(step.path), step.query
    query.pop("embed", None)
    start = View({DATA: data} if needs_data(step) else {})
    view, problems = links.from_query(start, page, known_on(page), query)
    if problems:
        raise fd.InputError(f"in view, {problems[0]}")
    return view.updated({PRESENT: True, CONTROLS: step.controls})


def moved(step: Step, view: View, texts: Mapping[str, str]) -> tuple[View, dict[str, str]]:
    """The view after these moves of controls, and why any was refused. "" unsets a setting."""
    known = known_on(page_at(step.path))
    problems: dict[str, str] = {}
    for name, text in texts.items():
        if text == "" and name in known and known[name].default is None:
            view = view.changed({known[name]: None})
            continue
        changes, refused = links.parsed(view, known, {name: text})
        view, problems = view.changed(changes), problems | refused
    return view.updated({PRESENT: True, CONTROLS: step.controls}), problems


def flattened(block: "Block | Iterable[Block]") -> Iterator[Block]:
    """The blocks themselves, without their layout."""
    if isinstance(block, blocks.Group):
        yield from flattened(block.blocks)
    elif isinstance(block, blocks.Columns):
        yield from flattened(block.columns)
    elif isinstance(block, Iterable):
        for inner in block:
            yield from flattened(inner)
    elif block:
        yield block


@dataclass
class _Part:
    """What one section gave. The names of another page's charts start with its path."""

    key: str
    is_slow: bool = False
    panel: Panel = field(default_factory=Panel)
    notices: list[str] = field(default_factory=list)  # Markdown
    is_urgent: bool = False  # they warn of something, and do not just go with the page

    @property
    def sliders(self) -> Sequence[Slider]:
        return self.panel.controls.sliders if self.panel.controls else ()


def _parameter_sliders(view: View, page: Page) -> Iterator[Slider]:
    """A slider for each parameter of the divergence and of the loss, such as divergence.p."""
    for setting in page.settings:
        for name, value in spec.values if isinstance(spec := view[setting], Spec) else ():
            parameter = spec.entry.parameter(name)
            span = min(parameter.slider[0], value), max(parameter.slider[1], value)
            looks = f"{setting.name}.{name}", parameter.symbol, f"of the {setting.name}"
            yield Slider(*looks, "", value, span, "linear", stream=True, test_id=name)


def _alone(make: Callable[[View], Panel], view: View) -> list[Block]:
    return [make(view)]


@dataclass
class Stage:
    """What a step's page gives at a view. `gather` runs only the sections that the step needs."""

    step: Step
    view: View
    parts: list[_Part] = field(default_factory=list)
    sidebar_sliders: list[Slider] = field(default_factory=list)

    @property
    def page(self) -> Page:
        """The page of the step's link."""
        return page_at(self.step.path)

    @property
    def figures(self) -> dict[str, Figure]:
        """Every chart that has been found."""
        return {name: x for part in self.parts[::-1] for name, x in part.panel.figures.items()}

    @property
    def sliders(self) -> dict[str, Slider]:
        """Every slider that has been found. Of two with one name, a shown chart's comes first."""
        found: dict[str, Slider] = {}
        own = (x for part in (self._lead, *self._used, *self.parts) for x in part.sliders)
        for slider in (*own, *self.sidebar_sliders, *_parameter_sliders(self.view, self.page)):
            found.setdefault(slider.name, slider)
        return found

    @property
    def offered(self) -> dict[str, list[str]]:
        """The names that the step could list, among what has been found."""
        settings = [x.name for x in links.linked_on(self.page) if x.label and not x.tone]
        settings = [x for x in settings if not x.startswith("pin_")]  # a step has no such button
        settings += [FOLLOW.name for x in self.parts if x.panel.controls and x.panel.controls.seek]
        return {
            "charts": [name for part in self.parts for name in part.panel.figures],
            "tables": [name for part in self.parts for name in part.panel.tables],
            "controls": list(dict.fromkeys([*self.sliders, *settings])),
        }

    @property
    def missing(self) -> list[tuple[str, str]]:
        """The key and the name of each thing that the step lists, and that has not been found."""
        offered = self.offered
        wanted = ((key, x) for key in offered for x in getattr(self.step, key))
        return [(key, name) for key, name in wanted if name not in offered[key]]

    @property
    def is_slow(self) -> bool:
        """Whether what is shown takes too long to follow a drag."""
        return any(part.is_slow for part in self._used)

    @property
    def _used(self) -> list[_Part]:
        """The parts that have something to show. One that the browser draws on comes first."""
        charts, tables = set(self.step.charts), set(self.step.tables)
        used = [x for x in self.parts if charts & {*x.panel.figures} or tables & {*x.panel.tables}]
        return sorted(used, key=lambda x: not any(map(is_placed, self._shown(x.panel).values())))

    @property
    def _own(self) -> list[_Part]:
        """The sections of the step's own page, those that it shows first."""
        return [x for x in (*self._used, *self.parts) if "/" not in x.key]

    @property
    def _lead(self) -> _Part:
        """The part that gives the read-out and the preview."""
        live = [x for x in self._used[:1] if x.panel.live]
        return next(iter(live + [x for x in self._own if x.panel.controls]), _Part(""))

    def _shown(self, panel: Panel) -> dict[str, Figure]:
        return {name: x for name, x in panel.figures.items() if name in self.step.charts}

    def gather(self, everything: bool = False) -> Working["Stage"]:
        """Run the page until all that the step lists is found, or else to its end."""
        names = (*self.step.charts, *self.step.tables)
        others = {page_at(name.partition("/")[0]): None for name in names if "/" in name}
        for page, prefix in ((self.page, ""), *((x, f"{x.path}/") for x in others)):
            is_whole = everything and not prefix
            extras = [
                Section(name, partial(_alone, make))
                for name, make in page.lesson_charts.items()
                if is_whole or prefix + name in names
            ]
            yield from self._walk(extras, prefix, everything=True)
            yield from self._walk(page.show(self.view), prefix, is_whole)
        return self

    def _wants_more(self, prefix: str) -> bool:
        is_first = not prefix and not self._lead.key
        return is_first or any(x[: x.rfind("/") + 1] == prefix for _, x in self.missing)

    def _walk(self, shown: Any, prefix: str, everything: bool) -> Working[None]:
        for block in flattened(shown):
            if isinstance(block, blocks.Remember) and not prefix:
                self.view = self.view.updated(block.values)
            elif isinstance(block, blocks.NumberInput) and block.stops and not prefix:
                span = min(*block.stops, block.value), max(*block.stops, block.value)
                scale: Scale = "log" if span[0] > 0 else "linear"
                setting = known_on(self.page)[block.key]
                self.sidebar_sliders.append(setting.slider(block.value, span, scale, stream=True))
            elif isinstance(block, Section) and (everything or self._wants_more(prefix)):
                found = yield from self._computed(block)
                self._take(block, found, prefix)
                yield from self._walk(found, prefix, everything)

    def _computed(self, section: Section) -> Working[list[Block]]:
        found: list[Block] = []
        try:
            for block in section.build(self.view):
                if isinstance(block, Progress):
                    yield block
                else:
                    found.append(block)
        except (fd.ConvergenceError, Undecided) as error:
            return [blocks.plain(f"This cannot be drawn. {error}"), section.fallback]
        return found

    def _take(self, section: Section, found: list[Block], prefix: str) -> None:
        def renamed(named: Mapping[str, Any]) -> dict[str, Any]:
            return {prefix + name: x for name, x in named.items()}

        part = _Part(prefix + section.key, section.deferred)
        for block in flattened([x for x in found if not isinstance(x, blocks.Group)]):
            if isinstance(block, blocks.Heading):
                part.notices.append(f"**{block.title}.**")
                part.is_urgent = True
            elif isinstance(block, Text):
                part.notices.append(block.markdown)
                part.is_urgent |= block.style not in ("plain", "caption")
            elif isinstance(block, Supplement):
                for first in (x for x in self.parts if x.key == prefix + block.of):
                    figures = {**first.panel.figures, **renamed(block.figures)}
                    first.panel = replace(first.panel, figures=figures, frames=block.frames)
                return
            elif isinstance(block, Panel) and not block.private:
                part.panel = replace(
                    block, figures=renamed(block.figures), tables=renamed(block.tables)
                )
                break
        self.parts.append(part)

    def check(self) -> None:
        """Raise `InputError` if the page lacks anything that the step lists."""
        for key, name in self.missing:
            others = ", ".join(self.offered[key]) or "none"
            raise fd.InputError(
                f"{key} lists {quote(name)}, which {self.page.title} does not have at this view; "
                f"it has {others}"
            )
        for name, span in self.step.ranges.items():
            if name not in self.sliders or name.removeprefix("shared_") in (LAM.name, C.name):
                raise fd.InputError(f"ranges is for sliders other than lam and c, got {name}")
            slider = self.sliders[name]
            for end in span:
                for problem in moved(self.step, self.view, {name: repr(end)})[1].values():
                    raise fd.InputError(f"in ranges, {problem}")
            if slider.scale == "log" and span[0] <= 0:
                raise fd.InputError(
                    f"the range of {name} must be above 0: its scale is logarithmic"
                )
            if not span[0] <= slider.value <= span[1]:
                raise fd.InputError(f"the range of {name} must hold its value, {slider.value:g}")
        if sum(any(map(is_placed, self._shown(x.panel).values())) for x in self._used) > 1:
            raise fd.InputError("its charts can be dragged in two ways: give each kind a step")

    def _slider(self, slider: Slider, panel: Panel) -> Slider:
        if not {slider.name, slider.setting} & {*self.step.controls}:
            return replace(slider, hidden=True, stream=False)
        is_previewed = any(previews(panel, slider, x) for x in panel.figures.values())
        if span := self.step.ranges.get(slider.name):
            slider, is_previewed = replace(slider, span=_positions(slider, span)), False
        return replace(slider, stream=not (is_previewed or self.is_slow))

    def panel(self) -> Panel:
        """All that the step shows. Where the case has no such chart, the page's words say why."""
        step, used, lead = self.step, self._used, self._lead.panel
        figures, tables = self.figures, {k: x for p in used for k, x in p.panel.tables.items()}
        is_live = any(x.drags or is_placed(x) for x in self._shown(lead).values())
        plain: dict[str, Any] = {"size": ""} if step.readout else {"size": "", "notes": ()}
        shown = {x: _staged(figures[x]) for x in step.charts if x in figures}
        panel = Panel(
            None,
            shown,
            {x: replace(tables[x], **plain) for x in step.tables if x in tables},
            lead.readout,
            lead.terms,
            lead.live if is_live else None,
            frames=lead.frames,
        )
        controls = (lead.controls or Controls([])).keeping(step.controls.__contains__)
        sliders = [self._slider(x, panel) for x in self.sliders.values()]
        lacks = any(key != "controls" for key, _ in self.missing)
        telling = self.parts if lacks else [part for part in used if part.is_urgent]
        notices = [x for part in telling for x in part.notices]
        caption = next((x.panel.caption for x in self._own if x.panel.caption), None)
        needed = {
            k: x for k, x in lead.figures.items() if is_live and is_placed(x) and k not in shown
        }
        return replace(
            panel,
            figures=shown | needed,
            left_out=[*needed, *([] if step.readout else ["readout"])],
            controls=replace(controls, sliders=sliders),
            caption=_caption(caption, step.readout, notices),
            own_data=needs_data(step),
        )


def _staged(figure: Figure) -> Figure:
    """A click on a point picks nothing here, since only the step's controls may change its view."""
    across = replace(figure.x, title=figure.x.bare_title)
    traces = [replace(trace, pick=None) for trace in figure.traces]
    return replace(figure, x=across, traces=traces, size="staged")


def _positions(slider: Slider, span: Span) -> Span:
    low, high = slider.scale.position(np.array(span)) if isinstance(slider.scale, Warp) else span
    return float(low), float(high)


def _caption(caption: Caption | None, in_full: bool, notices: Sequence[str]) -> Caption | None:
    """The page's own sentence leads into the read-out. Without that, the case is only named."""
    if not (caption or notices):
        return None
    caption = caption or Caption("", "", {})
    html = caption.html if in_full else caption.brief.replace("{", "<b>{").replace("}", "}</b>")
    if notices:
        words = prose.html(" ".join(notices)).replace("{", "&#123;")
        html += f'<div class="notice">{words}</div>'
    return replace(caption, html=html)


def is_placed(figure: Figure) -> bool:
    """Whether the chart has marks that its panel's own preview moves."""
    unplaced = (trace.x is None and "type" not in trace.plotly for trace in figure.traces)
    return figure.drags in ("laws", "shared_lam") or any(unplaced)


def previews(panel: Panel, slider: Slider, figure: Figure) -> bool:
    """Whether the browser can make this chart follow a drag of this slider."""
    if slider.stream:
        return False
    for frames in (x for x in panel.frames if x.slider == slider.name):
        return figure.drags == slider.name or any(x.uid in frames.curves for x in figure.traces)
    if not panel.live or panel.live.kind == "cursor":
        return bool(panel.live) and figure.drags == slider.name
    return slider.name in panel.live.follows and is_placed(figure)


def finished(work: Working[T]) -> T:
    """What a computation returns, when nobody follows its progress."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def checked(lesson: Lesson, data: Dataset | None, may_lack_data: bool = False) -> Working[None]:
    """Open every step, and raise `InputError` for the first that cannot be shown."""
    for place, step in enumerate(lesson.steps, 1):
        yield Progress((place - 1) / len(lesson.steps), f"Checking step {place}")
        if not (may_lack_data and needs_data(step)):
            with in_step(place, step.title):
                (yield from Stage(step, first_view(step, data)).gather()).check()
