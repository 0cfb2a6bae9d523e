"""Making a lesson's file: from the app's sidebar, and as `fdiv lesson`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import fdiv_core as fd
from fdiv_core.reading import quote
from pages.exports import lesson, prose
from pages.exports.lesson import Lesson
from pages.shell.blocks import Block, Button, Download, Progress, Section, Text, plain
from pages.shell.my_lesson import BUILD, OWN_DATA_WARNING, Build
from pages.shell.view import DATA, View
from pages.tour import recording, staging
from pages.tour.settings import TOUR, lesson_of, shipped


def _advanced(build: Build) -> Progress | None:
    """Do a little of the work. A run that the user has interrupted may still be at it."""
    with build.lock:
        try:
            return next(build.work) if build.work and build.outcome is None else None
        except StopIteration as end:
            build.outcome = end.value.encode()
        except (fd.InputError, fd.ConvergenceError) as error:
            build.outcome = error.with_traceback(None)
    return None


def _building(view: View) -> Iterator[Block]:
    build, one = view[BUILD], lesson_of(view)
    assert build
    build.work = build.work or recording.lesson_file(one, view[DATA])
    while report := _advanced(build):
        yield report
    if isinstance(content := build.outcome, bytes):
        label = f"Download the file ({len(content) / 1e6:.1f} MB)"
        yield Download(label, lesson.file_name(one, "html"), lambda: content, "text/html")
    else:
        yield plain(f"The file was not made. In {content}.", "error")


def one_file(view: View) -> Block:
    """A button that makes the chosen lesson's file, and then its progress and its download."""
    has_data = any(map(staging.needs_data, lesson_of(view).steps))
    warning = Text(OWN_DATA_WARNING, "warning") if has_data and view[DATA] else None
    if not view[BUILD]:
        return [Button("Save as one offline file", {BUILD: Build()}, "build"), warning]
    return [Section("build", _building, size=view.size if has_data else 0), warning]


def _lesson_in(name: str | None) -> Lesson:
    if name is None or (name in shipped() and not Path(name).is_file()):
        return shipped()[name or TOUR]
    try:
        with open(name, "rb") as file:
            return lesson.read(file.read(lesson.MOST_BYTES + 1))
    except OSError as error:
        raise fd.InputError(
            f"cannot read {quote(name)}: {error.strerror}. Give a lesson's file, or one of "
            f"{', '.join(shipped())}"
        ) from None


def _check_target(out: Path, name: str | None) -> None:
    """Find a mistake before the wait, and not after it."""
    if out.is_dir() or not out.parent.is_dir():
        raise fd.InputError(
            f"--out must name a file in a folder that exists, got {quote(str(out))}"
        )
    if out.suffix.lower() == ".toml" or (name and out.resolve() == Path(name).resolve()):
        raise fd.InputError(f"--out would write over a lesson, {quote(str(out))}: name it .html")


def command(name: str | None, out: Path) -> None:
    """Write the lesson of this name or file to `out`, with its progress on standard error."""
    one = _lesson_in(name)
    _check_target(out, name)
    for place, step in enumerate(one.steps, 1):
        for formula in prose.list_undrawn(step.text):
            print(f"fdiv: warning: step {place} shows {formula}", file=sys.stderr)
    build, said = Build(recording.lesson_file(one, None)), ""
    with np.errstate(all="ignore"):
        while report := _advanced(build):
            if report.text != said:
                print(f"{report.share:4.0%} {(said := report.text)}", file=sys.stderr)
    if not isinstance(content := build.outcome, bytes):
        raise content or AssertionError
    try:
        out.write_bytes(content)
    except OSError as error:
        raise fd.InputError(f"cannot write {quote(str(out))}: {error.strerror}") from None
    print(f"Wrote {out} ({len(content) / 1e6:.1f} MB)")
