"""Making a lesson's offline file, with its progress in the app's sidebar."""

from collections.abc import Iterator
from functools import partial
from html import escape

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.exports import lesson, prose, standalone
from pages.exports.lesson import Lesson, Step, in_step
from pages.exports.standalone import PANEL, Recording, Slide
from pages.shell.blocks import Block, Button, Download, Progress, Section, Text, plain
from pages.shell.boards import Working, report_as
from pages.shell.datasets import Dataset
from pages.shell.my_lesson import BUILD, OWN_DATA_WARNING, Build
from pages.shell.recording import FEWEST_FRAMES, MOST_BYTES, MOST_STOPS, Piece, Recorder
from pages.shell.view import DATA, View
from pages.tour import staging
from pages.tour.settings import get_lesson

_MOST_FRAMES = 125  # of one step
_LESSON_BYTES = 40e6


def _build_panel(step: Step, view: View) -> Working[Panel]:
    return (yield from staging.build_step(step, view)).assemble()


def record_step(
    step: Step, view: View, most_bytes: float = MOST_BYTES, most_stops: int = MOST_STOPS
) -> Working[Recording]:
    """Compute the frames of one step, which opens on this view."""
    known = staging.list_settings(staging.find_page(step.path))
    is_slow = any(board.is_slow for board in staging.choose_boards(step))
    recorder = Recorder([Piece(partial(_build_panel, step), set(known.values()))], view, known)
    return recorder.record(FEWEST_FRAMES if is_slow else _MOST_FRAMES, most_bytes, most_stops)


def write_lesson(one: Lesson, data: Dataset | None, most_stops: int = MOST_STOPS) -> Working[str]:
    """Write the file's HTML. A step that cannot be shown raises `InputError` at the start."""
    if not one.steps:
        raise fd.InputError("the lesson has no steps")
    yield from report_as(staging.check_lesson(one, data), Progress(0, "Checking the steps"))
    slides, count = [], len(one.steps)
    room = min(MOST_BYTES, _LESSON_BYTES / count)
    for place, step in enumerate(one.steps, 1):
        with in_step(place, step.title):
            work = record_step(step, staging.open_step(step, data), room, most_stops)
            yield (report := Progress((place - 1) / count, f"Computing step {place} of {count}"))
            recording = standalone.pack((yield from report_as(work, report, 1 / count)))
        words = (
            f'<h2>{escape(step.title)}</h2><div class="fdiv-prose">{prose.html(step.text)}</div>'
        )
        parts = [f'<div class="words">{words}</div>', PANEL]
        slides.append(Slide(step.title, parts, recording, "wide" if step.is_wide else ""))
    return standalone.write_file(one.title, slides, any(map(staging.needs_data, one.steps)))


def _advance(build: Build) -> Progress | None:
    """Do a little of the work. A run that the user has interrupted may still be at it."""
    with build.lock:
        try:
            return next(build.work) if build.work and build.outcome is None else None
        except StopIteration as end:
            build.outcome = end.value.encode()
        except (fd.InputError, fd.ConvergenceError) as error:
            build.outcome = error.with_traceback(None)
    return None


def _build_file(view: View) -> Iterator[Block]:
    build, one = view[BUILD], get_lesson(view)
    assert build
    build.work = build.work or write_lesson(one, view[DATA])
    while report := _advance(build):
        yield report
    if isinstance(content := build.outcome, bytes):
        label = f"Download the file ({len(content) / 1e6:.1f} MB)"
        yield Download(label, lesson.file_name(one, "html"), lambda: content, "text/html")
    else:
        yield plain(f"The file was not made. In {content}.", "error")


def offer_file(view: View) -> Block:
    """Offer a button that makes the chosen lesson's file, and then its progress and download."""
    data = view[DATA] if any(map(staging.needs_data, get_lesson(view).steps)) else None
    warning = Text(OWN_DATA_WARNING, "warning") if data else None
    if not view[BUILD]:
        return [Button("Save as one offline file", {BUILD: Build()}, "build"), warning]
    return [Section("build", _build_file, size=view.size if data else 0), warning]
