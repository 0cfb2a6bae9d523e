"""Making a lesson's offline file, with its progress in the app's sidebar."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import escape
from itertools import product

import fdiv_core as fd
from pages.charts.panel import Panel
from pages.exports import lesson, standalone
from pages.exports.lesson import Lesson
from pages.exports.question import write_words
from pages.exports.standalone import PANEL, Choice, Recording, Slide
from pages.exports.step import Step, in_step
from pages.shell import links
from pages.shell.blocks import Block, Button, Download, Progress, Section, Text, plain
from pages.shell.boards import Working, report_as
from pages.shell.datasets import Dataset
from pages.shell.my_lesson import BUILD, OWN_DATA_WARNING, Build
from pages.shell.recording import MOST_BYTES, MOST_STOPS, Piece, Recorder
from pages.shell.view import DATA, FOLLOW, PLACEMENT, View
from pages.tour import staging
from pages.tour.choices import list_choices, list_every_value, make_choice
from pages.tour.settings import get_lesson

_MOST_FRAMES, _SLOW_FRAMES = 170, 12  # of one step
# Where the browser cannot find the optimum itself, the file holds the step at both points.
_GOING = {"keep": "Its first λ and c", "optimum": "The optimum"}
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
    return recorder.record(_SLOW_FRAMES if is_slow else _MOST_FRAMES, most_bytes, most_stops)


def _list_offline_choices(step: Step, view: View) -> Working[list[Choice]]:
    """List the choices in a step's file. A control that could not work there is an error."""
    known = staging.list_settings(staging.find_page(step.path))
    stage = yield from staging.build_step(step, view)
    panel = stage.assemble()
    assert panel.controls
    handles = panel.controls.handles if panel.live else ()
    working = {*stage.sliders, *step.choices, *handles, FOLLOW.name}
    choices = list(list_choices(step, view, known))
    if FOLLOW.name in step.controls and not (panel.live and panel.live.kind == "plane"):
        choices.append(Choice(PLACEMENT.name, "Start the step again from", _GOING, "keep"))
    for name in (x for x in step.controls if x not in working):
        if not (values := list_every_value(known[name])):
            raise fd.InputError(
                f"the control {name} cannot work offline, since it has too many values. List a few "
                f'of them, as in choices = {{ {name} = ["…", "…"] }}, or leave it out'
            )
        choices.append(make_choice(view, known, name, values))
    return choices


def _record_choices(
    step: Step, view: View, choices: list[Choice], room: float, most_stops: int
) -> Working[list[str]]:
    """Record a step for each combination of its choices. The `Progress` runs from 0 to 1."""
    known = staging.list_settings(page := staging.find_page(step.path))
    combinations = list(product(*(choice.titles for choice in choices)))
    # A slider of the chosen setting would contradict the name on its button.
    free = tuple(name for name in step.controls if name not in step.choices)
    ranges = {name: span for name, span in step.ranges.items() if name in free}
    step = replace(step, controls=free, ranges=ranges)
    packed: list[str] = []
    for values in combinations:
        moves = {
            x.name: value for x, value in zip(choices, values, strict=True) if value != x.first
        }
        placement = moves.pop(PLACEMENT.name, "keep")
        chosen = links.move(view, known, moves | {PLACEMENT.name: placement})[0]
        chosen = page.resolve(chosen) if placement == "optimum" else chosen
        work = record_step(step, chosen, max(room / len(combinations), room / 4), most_stops)
        report = Progress(len(packed) / len(combinations), "")
        packed.append(standalone.pack((yield from report_as(work, report, 1 / len(combinations)))))
    return packed


def write_lesson(one: Lesson, data: Dataset | None, most_stops: int = MOST_STOPS) -> Working[str]:
    """Write the file's HTML. A step that cannot be shown raises `InputError` at the start."""
    if not one.steps:
        raise fd.InputError("the lesson has no steps")
    checking, choices = Progress(0, "Checking the steps"), {}
    yield from report_as(staging.check_lesson(one, data), checking)
    for place, step in enumerate(one.steps, 1):
        with in_step(place, step.title):
            if step.view:
                listing = _list_offline_choices(step, staging.open_step(step, data))
                choices[place] = yield from report_as(listing, checking)
    slides, count = [], len(one.steps)
    room = min(MOST_BYTES, _LESSON_BYTES / count)
    for place, step in enumerate(one.steps, 1):
        yield (report := Progress((place - 1) / count, f"Computing step {place} of {count}"))
        text = f'<div class="fdiv-prose">{write_words(step)}</div>'
        words = f'<div class="words"><h2>{escape(step.title)}</h2>{text}</div>'
        if not step.view:
            slides.append(Slide(step.title, [words], [], "bare"))
            continue
        with in_step(place, step.title):
            view = staging.open_step(step, data)
            work = _record_choices(step, view, choices[place], room, most_stops)
            recordings = yield from report_as(work, report, 1 / count)
        buttons = "".join(standalone.write_choice(place, choice) for choice in choices[place])
        parts = [words, f'<div class="picture">{buttons}{PANEL}</div>']
        slides.append(Slide(step.title, parts, recordings, "wide" if step.is_wide else ""))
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
