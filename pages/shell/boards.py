"""Charts as things with names, and the boards on which they share their sliders."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

import fdiv_core as fd
from fdiv_core.common import Undecided
from pages.charts.figure import Figure
from pages.charts.panel import Caption, Controls, Frames, Live, Panel, Readout, ResultTable, Terms
from pages.exports import prose
from pages.shell.blocks import Block, Group, Heading, Progress, Section, Text, flatten, plain
from pages.shell.settings import Setting
from pages.shell.view import View

T = TypeVar("T")
Working: TypeAlias = Generator[Progress, None, T]  # a computation that reports as it goes


def _give_nothing(_: View) -> Any:
    return None


@dataclass(frozen=True, eq=False)
class Chart(Generic[T]):
    """A chart or a table, under the name by which lessons and `fd.chart` know it.

    `build` gives None at a view that has no such chart. Its result depends only on the settings
    that it `reads`. `preview` gives what the browser needs to make it follow a drag.
    """

    name: str
    build: Callable[[View], T | None]
    reads: Sequence[Setting[Any]]
    preview: Callable[[View], Live | Frames | None] | None = None
    is_late: bool = False  # it is slow, so the app draws the rest of its board first


@dataclass(frozen=True, eq=False)
class Board:
    """Charts and tables, under the sliders, the caption and the read-out that they share."""

    key: str
    charts: Sequence[Chart[Figure]] = ()
    controls: Callable[[View], Controls | None] = _give_nothing
    _: KW_ONLY
    tables: Sequence[Chart[ResultTable]] = ()
    caption: Callable[[View], Caption | None] = _give_nothing
    readout: Callable[[View], Readout | Terms | None] = _give_nothing
    above: Callable[[View], Iterable[Block]] = lambda view: ()  # words and buttons
    below: Callable[[View], Iterable[Block]] = lambda view: ()
    also_reads: Sequence[Setting[Any]] = ()  # beyond what its charts and tables read
    fallback: Callable[[View], Controls | None] = _give_nothing  # sliders that take no computing
    applies: Callable[[View], object] = lambda view: True  # if not, it has only words and fallback
    sees: Callable[[View], View] = lambda view: view  # the view that all these functions get
    size: Callable[[View], int] = lambda view: view.size  # see `Section`
    is_slow: bool = False  # it cannot follow a drag, and waits for the end

    @property
    def parts(self) -> list[Chart[Any]]:
        """Its charts and its tables."""
        return [*self.charts, *self.tables]

    @property
    def reads(self) -> set[Setting[Any]]:
        """The settings that anything on it depends on."""
        return set(self.also_reads).union(*(x.reads for x in self.parts))

    def build_panel(self, view: View) -> Panel:
        """Build the message that the chart component shows."""
        view = self.sees(view)
        if not self.applies(view):
            return Panel(self.fallback(view))
        readout = self.readout(view)
        previews = [x.preview(view) for x in self.parts if x.preview]
        live = next((x for x in previews if isinstance(x, Live)), None)
        frames = {x.slider: x for x in previews if isinstance(x, Frames)}
        return Panel(
            self.controls(view),
            _build_each(self.charts, view),
            _build_each(self.tables, view),
            readout=readout if isinstance(readout, Readout) else None,
            terms=readout if isinstance(readout, Terms) else None,
            live=live,
            caption=self.caption(view),
            frames=[x for x in frames.values() if not (live and x.slider in live.follows)],
        )

    def make_section(self, view: View) -> Section:
        """Make the section that builds its words and its panel."""

        def build(view: View) -> Iterator[Block]:
            yield from self.above(self.sees(view))
            yield self.build_panel(view)
            yield from self.below(self.sees(view))

        size = self.size(self.sees(view))
        return Section(self.key, build, fallback=self.fallback, size=size, is_slow=self.is_slow)


def _build_each(charts: Sequence[Chart[T]], view: View) -> dict[str, T]:
    built = [(chart.name, chart.build(view)) for chart in charts]
    return {name: x for name, x in built if x is not None}


def gather(section: Section, view: View) -> Working[tuple[list[Text], Panel]]:
    """Run a section outside the app. Return its words, without their buttons, and its panel."""
    found: list[Block] = []
    try:
        for block in section.build(view):
            if isinstance(block, Progress):
                yield block
            elif not isinstance(block, Group):
                found += flatten(block)
    except (fd.ConvergenceError, Undecided) as error:
        return [plain(f"This cannot be drawn. {error}", "error")], Panel(section.fallback(view))
    words = [Text(f"**{x.title}.**", "info") if isinstance(x, Heading) else x for x in found]
    panel = next((x for x in found if isinstance(x, Panel)), Panel())
    return [x for x in words if isinstance(x, Text)], panel


def report_as(work: Working[T], report: Progress, length: float = 0) -> Working[T]:
    """Do the work under this report, whose share grows by `length` as the work goes on."""
    while True:
        try:
            done = next(work).share
        except StopIteration as end:
            return end.value
        yield replace(report, share=report.share + length * done)


def finish(work: Working[T]) -> T:
    """Do the work to its end, with no reports, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def add_words(panel: Panel, words: Sequence[Text]) -> Panel:
    """Put words under a panel's caption, for where there is no page around it."""
    if not words:
        return panel
    html = prose.html(" ".join(x.markdown for x in words)).replace("{", "&#123;")
    caption = panel.caption or Caption("", "", {})
    return replace(
        panel, caption=replace(caption, html=f'{caption.html}<div class="notice">{html}</div>')
    )
