"""What `fd.chart`, `fd.show` and `fdiv lesson` do, through fdiv_core/door.py."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import plotly.graph_objects as go

import fdiv_core as fd
from fdiv_core.divergences import as_divergence
from fdiv_core.losses import Sample, as_loss
from fdiv_core.reading import quote
from pages.charts.panel import Panel
from pages.charts.scales import number
from pages.exports import lesson, plotly_figure, prose
from pages.exports.step import PROSE, Step
from pages.shell import links
from pages.shell.boards import Board, Chart, finish, gather
from pages.shell.datasets import Dataset
from pages.shell.migration import VERSION
from pages.shell.page import Page
from pages.shell.saved_view import save_view
from pages.shell.settings import Changes, Setting, spell
from pages.shell.view import CLIP, DATA, DIVERGENCE, LOSS, View, check_divergence, parse_loss
from pages.tour import saving, staging


@dataclass(frozen=True)
class _Given:
    """Stands for the name of a divergence or a loss that has none, such as a fitted tail."""

    thing: Any
    name = "given"

    def build(self) -> Any:
        return self.thing

    def __str__(self) -> str:
        return str(self.thing.label)


def _name_divergence(given: Any) -> Any:
    if isinstance(given, str):
        return check_divergence(given)
    div = as_divergence(given, "divergence")
    return check_divergence(div.spelling) if div.spelling else _Given(div)


def _name_loss(given: Any) -> tuple[Any, float | None]:
    """Name a loss as the app does: by its distribution or its data, and the level of its clip."""
    if isinstance(given, str):
        return parse_loss(given), None
    loss = as_loss(given)
    loss, level = loss.clipped_from or (loss, None)
    if loss.spelling:
        return parse_loss(loss.spelling), level
    return Dataset.of(loss) if isinstance(loss, Sample) else _Given(loss), level


def _convert(setting: Setting[Any], given: Any, known: links.Known) -> Changes:
    """Convert a Python value of a setting. Any setting also takes its text in a link."""
    assert setting.parse
    name = setting.name.removeprefix("pin_")
    if given is None or (isinstance(given, str) and given == "none" and setting.default is None):
        return {setting: None} if setting.default is None else {}
    if name == LOSS.name:
        loss, level = _name_loss(given)
        changes: Changes = {setting: loss, known[setting.name.replace(name, CLIP.name)]: level}
        return changes | ({DATA: loss} if setting is LOSS and isinstance(loss, Dataset) else {})
    if name in ("model", "truth") and not isinstance(given, str):
        loss = as_loss(given, name)
        return {setting: setting.parse(loss.spelling) if loss.spelling else _Given(loss)}
    if name == DIVERGENCE.name:
        return {setting: _name_divergence(given)}
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    if name == "compare" and is_list:
        return {setting: tuple(dict.fromkeys(map(_name_divergence, given)))}
    value = tuple(np.asarray(given).tolist()) if is_list else np.asarray(given).tolist()
    return {setting: setting.parse("0" if value is False else spell(value) or "")}


def _open(page: Page, query: Mapping[str, str], settings: Mapping[str, Any]) -> View:
    """Make the view of a link, with these settings over it. A given loss has no default clip."""
    known = staging.list_settings(page)
    view, problems = links.from_query(View(), page, known, query)
    for problem in problems:
        raise fd.InputError(problem)
    offered = {x.name: x for x in links.list_linked(page)} | (
        {LOSS.name: LOSS} if DATA in page.settings else {}
    )
    changes: Changes = {}
    for name in sorted(settings, key=lambda name: not name.endswith(LOSS.name)):  # before its clip
        if name not in offered:
            raise fd.InputError(
                f"{page.title} has no setting {quote(name)}; it has {', '.join(offered)}"
            )
        for setting, value in _convert(offered[name], settings[name], known).items():
            earlier = changes.get(setting)  # only a clip can be given twice, once in its loss
            changes[setting] = (
                value if earlier is None else min(earlier, math.inf if value is None else value)
            )
    if DATA in page.settings and LOSS in changes and DATA not in changes:
        raise fd.InputError(
            "Data needs a sample as its loss, such as a list of numbers. For a fitted tail, give "
            "the sample and fit_tail"
        )
    if CLIP.name not in offered and changes.get(CLIP) is not None:
        raise fd.InputError(f"{page.title} takes no clipped loss")
    view = view.update(changes)
    for problem in view.conflicts().values():
        raise fd.InputError(problem)
    return view


def _list_charts() -> dict[str, tuple[Page, Board]]:
    """List each chart by its whole name, with its page, and its board with no other chart on it."""
    return {
        f"{page.path}/{chart.name}": (
            page,
            replace(board, charts=[x for x in board.charts if x.name == chart.name], tables=()),
        )
        for page in staging.PAGES.values()
        for board in page.boards
        for chart in board.charts
    }


def _write_subtitle(panel: Panel) -> str:
    sliders = panel.controls.sliders if panel.controls else ()
    words = {slider.name: number(slider.value) for slider in sliders}
    return (
        panel.caption.brief.format_map(words | dict(panel.caption.words)) if panel.caption else ""
    )


def draw_chart(name: str, settings: Mapping[str, Any]) -> go.Figure:
    """Draw the chart of this name. One with no page in its name is Explore's."""
    charts = _list_charts()
    if not (isinstance(name, str) and (found := charts.get(name) or charts.get(f"explore/{name}"))):
        raise fd.InputError(f"there is no chart {quote(name)}; the charts are {', '.join(charts)}")
    page, board = found
    view = _open(page, VERSION, settings)
    board = replace(board, charts=[Chart(x.name, x.build, x.reads) for x in board.charts])
    with np.errstate(all="ignore"):
        panel = board.build_panel(view)
        for figure in panel.figures.values():
            return plotly_figure.convert(figure, _write_subtitle(panel))
        words = finish(gather(board.make_section(view), view))[0]
        step = Step(name, f"/{page.path}")
        others = finish(staging.build_page(step, view)).list_names()["charts"]
    why = "".join(f" {prose.strip_marks(text.markdown)}" for text in words)
    others = [f"{page.path}/{other}" for other in others]
    raise fd.InputError(
        f"{name} is not drawn at these settings.{why} The charts that are: {', '.join(others)}"
    )


def write_view(link: str, settings: Mapping[str, Any]) -> str:
    """Write the offline file of a link, with these settings over it."""
    address = urlsplit(link)
    path = address.path.rpartition("/")[2]
    query = dict(parse_qsl(address.query, keep_blank_values=True))
    query.pop("embed", None)
    if path == "tour":
        for name in settings.keys() - {"lesson"}:
            raise fd.InputError(f"a whole lesson has no setting {quote(name)}; it has lesson")
        name = settings.get("lesson", query.get("lesson"))
        return write_lesson(read_lesson(name), lambda _: None)
    page = staging.find_page(path)
    view = _open(page, query, settings)
    with np.errstate(all="ignore"), suppress(fd.ConvergenceError):  # the file then says why
        view = page.resolve(view)
    return save_view(page, view)


def read_lesson(name: str | None) -> lesson.Lesson:
    """Read the lesson in this file, or else the one of this name. With none, it is the Tour."""
    shipped = lesson.read_shipped()
    if name is None or (name in shipped and not Path(name).is_file()):
        return shipped[name or "tour"]
    try:
        with open(name, "rb") as file:
            return lesson.read(file.read(lesson.MOST_BYTES + 1))
    except OSError as error:
        raise fd.InputError(
            f"cannot read {quote(name)}: {error.strerror}. Give a lesson's file, or one of "
            f"{', '.join(shipped)}"
        ) from None


def write_lesson(one: lesson.Lesson, tell: Callable[[str], object]) -> str:
    """Write a lesson's offline file, and `tell` of each step and each undrawn formula."""
    for place, step in enumerate(one.steps, 1):
        for formula in prose.list_undrawn("\n\n".join(getattr(step, x) for x in PROSE)):
            tell(f"fdiv: warning: step {place} shows {formula}")
    work, told = saving.write_lesson(one, None), ""
    with np.errstate(all="ignore"):
        while True:
            try:
                report = next(work)
            except StopIteration as end:
                return end.value
            if report.text != told:
                tell(f"{report.share:4.0%} {report.text}")
                told = report.text
