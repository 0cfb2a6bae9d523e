"""The options that say how `--file` is read, and the reader's messages in terms of them."""

import argparse
from collections.abc import Callable
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import Ambiguous, Note, parse_rows, read_file
from fdiv_core.reading.messages import listing, quote

_OPTIONS = ("column", "weights", "negate", "decimal", "sheet", "header", "missing", "rows")
HELP = "losses in a text, xlsx, xls, ods, Parquet or npy file, or a .gz or .zip"


def add_options(command: argparse.ArgumentParser) -> None:
    """Add an option for each argument of `read_losses`."""
    add = command.add_argument_group("with --file").add_argument
    add("--column", help="the loss column: a name, or a position from 1")
    add("--weights", metavar="W", help="the weight column")
    add("--negate", action="store_true", default=None, help="flip the sign, for returns or gains")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--sheet", help="a workbook's sheet: a name, or a position from 1")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is one")
    add("--missing", action="append", metavar="MARK", help="marks a missing value; may be repeated")
    add("--rows", metavar="FIRST-LAST", help="the rows to read, such as 5-1140")


def given(options: argparse.Namespace) -> dict[str, Any]:
    """Return those of the file options that the user gave."""
    return {name: x for name in _OPTIONS if (x := getattr(options, name)) is not None}


def read(options: argparse.Namespace, warn: Callable[[str], None]) -> Loss:
    """Read the losses in `--file`, and `warn` of what was left out."""
    choices = given(options)
    if options.rows is not None:
        choices["rows"] = parse_rows(options.rows)
    try:
        reading = read_file(options.file, **choices)
    except Ambiguous as doubt:
        flags = [f"--{doubt.setting} {quote(option)}" for option in doubt.options]
        flags = ["--header", "--no-header"] if doubt.setting == "header" else flags
        raise InputError(f"{doubt.cause} Pass {listing(flags, 'or')}.") from None
    for note in reading.notes:
        warn(_with_flags(note))
    return reading.loss


def _with_flags(note: Note) -> str:
    """A note ends with its remedy as Python's argument, which here is an option."""
    flags = [f"--missing {quote(mark)}" for mark in note.remedy.get("missing", ())]
    if "rows" in note.remedy:
        flags.append("--rows {}-{}".format(*note.remedy["rows"]))
    return f"{note.text.rpartition(', pass ')[0]}, pass {' '.join(flags)}." if flags else note.text
