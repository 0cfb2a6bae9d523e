"""The options that say how `--file` is read, and the reader's messages in terms of them."""

import argparse
import re
import shlex
import sys
from collections.abc import Callable
from typing import Any

from fdiv_core.common.errors import InputError
from fdiv_core.losses.base import Loss
from fdiv_core.reading import Ambiguous, Answer, parse_rows, read_file
from fdiv_core.reading.messages import advise, counted, quote

_OPTIONS = (
    "column",
    "weights",
    "negate",
    "decimal",
    "sheet",
    "header",
    "multiline",
    "missing",
    "keep",
    "rows",
)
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
    add("--no-missing", action="store_const", dest="missing", const=[], help="no value is a mark")
    add("--keep", action="append", metavar="X", help="looks like a mark, but is a value")
    add("--multiline", action=argparse.BooleanOptionalAction, help="whether quotes may span lines")
    add("--rows", metavar="FIRST-LAST", help="the rows to read, such as 5-1140")


def given(options: argparse.Namespace) -> dict[str, Any]:
    """Return those of the file options that the user gave."""
    return {name: x for name in _OPTIONS if (x := getattr(options, name)) is not None}


def read(options: argparse.Namespace, warn: Callable[[str], None]) -> Loss:
    """Read the losses in `--file`, say which column that was, and `warn` of what was left out."""
    choices = given(options)
    if options.rows is not None:
        choices["rows"] = parse_rows(options.rows)
    try:
        reading = read_file(options.file, **choices)
    except Ambiguous as doubt:
        raise InputError(advise(doubt.cause, doubt.answers, _as_options)) from None
    for note in reading.notes:
        warn(advise(note.text, [note.remedy] if note.remedy else [], _as_options))
    weights = f", weighted by {reading.weight_column.title}" if reading.weight_column else ""
    count = counted(reading.values.size, "value")
    print(f"fdiv: read {count} from {reading.column.title}{weights}", file=sys.stderr)
    return reading.loss


def _as_options(answer: Answer) -> str:
    """Write an answer as it is typed in a shell."""
    name, value, _ = answer
    if isinstance(value, bool) or value == []:
        return f"--{name}" if value else f"--no-{name}"
    if name == "rows":
        return "--rows {}-{}".format(*value)
    if name in ("column", "sheet") and isinstance(value, str):
        value = quote(value)[1:-1]  # short and on one line, which the reader accepts
    return " ".join(_as_option(name, x) for x in (value if isinstance(value, list) else [value]))


def _as_option(name: str, value: object) -> str:
    # argparse would take a word that starts with a dash for another option, unless it is a number.
    looks_like_option = re.match(r"-(?!\d*\.?\d+$)", str(value))
    word = shlex.quote(str(value))
    word = f"'{word}'" if word == value else word  # any text is quoted, so that it stands out
    return f"--{name}{'=' if looks_like_option else ' '}{word}"
