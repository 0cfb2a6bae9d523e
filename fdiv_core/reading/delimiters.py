"""What separates a text file's cells. Commas and spaces also occur inside numbers."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import mode

from fdiv_core.common.errors import InputError
from fdiv_core.reading.columns import counts_up
from fdiv_core.reading.messages import Ambiguous, quote
from fdiv_core.reading.notation import MARKS, NOT_AVAILABLE, PADDING, is_number

NONE = "\x1f"  # for a lone column: a character that text does not hold
SPACES = " "
WIDE_SPACES = "  "  # aligned columns whose cells hold single spaces


def character(delimiter: str) -> str:
    """Return the delimiter of `tidied` text."""
    return "\t" if delimiter == WIDE_SPACES else delimiter


def tidied(text: str, delimiter: str) -> str:
    """Make each run of spaces that separates cells one character."""
    if delimiter not in (SPACES, WIDE_SPACES):
        return text
    text = text.replace("\t", delimiter)
    while delimiter + " " in text:
        text = text.replace(delimiter + " ", delimiter)
    text = text.replace(delimiter, character(delimiter))
    for gap in (" ", "\t"):
        text = text.replace(gap + "\n", "\n").replace("\n" + gap, "\n")
    return text.strip(" \t")


def split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    """Split `tidied` lines into rows of cells."""
    return csv.reader(lines, delimiter=character(delimiter), skipinitialspace=True, strict=strict)


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split one line into cells without their padding."""
    line, mark = tidied(line, delimiter), character(delimiter)
    if mark not in line:  # a wide row is more than `csv` takes for one cell
        return [line.strip(PADDING + '"')]
    return [cell.strip(PADDING) for cell in next(split([line], delimiter))]


class _Trial:
    """The first lines under one delimiter: its rows with numbers, and their header."""

    def __init__(self, lines: Sequence[str], delimiter: str, header: bool | None):
        rows = [cells_of(line, delimiter) for line in lines]
        numbered = [i for i, row in enumerate(rows) if any(map(is_number, row))]
        length = mode([len(rows[i]) for i in reversed(numbered) if len(rows[i]) > 1] or [0])
        # Titles hold numbers too, so the table starts with the first two usual rows.
        usual = [i for i in numbered if len(rows[i]) == length]
        top = next(
            (i for i in usual[: len(usual) // 2 + 1] if i + 1 in usual), min(usual, default=0)
        )
        while top - 1 in numbered or (top and _is_missing(rows[top - 1])):
            top -= 1
        top = top or int(bool(header))
        self.header = lines[top - 1] if top else ""
        self.named, self.one_name = (top > 0 and len(rows[top - 1]) == n for n in (length, 1))
        body = [i for i in numbered if i >= top]
        self.even = len({len(rows[i]) for i in body}) == 1
        self.rows = [rows[i] for i in body if len(rows[i]) > 1]
        self.lines = [lines[i].strip(PADDING) for i in body if len(rows[i]) > 1]
        unsplit = sum(len(row) == 1 and bool(re.search("[0-9]", row[0])) for row in rows[top:])
        self.fits = bool(self.rows) and (self.named or len(self.rows) > unsplit)
        self.whole = [is_number(line) for line in self.lines]
        # A cell such as "05" or "000" shows that a number was cut in two.
        self.cuts = any(re.match("0[0-9]", cell) for row in self.rows for cell in row[1:])
        self.keeps_commas = all(
            is_number(c) for row in self.rows for c in row if re.search(",(?! [^0-9])", c)
        )


def _is_missing(row: list[str]) -> bool:
    return row[-1].lower() in NOT_AVAILABLE[1:]


def find_delimiter(lines: Sequence[str], decimal: str | None, header: bool | None) -> str:
    """Find the delimiter of a file's first lines, or raise if they can be split in two ways."""
    trials = {mark: _Trial(lines, mark, header) for mark in ("\t", ";", "|", ",", SPACES)}
    commas, spaces = trials[","], trials[SPACES]
    lone = sum(is_number(line.strip(PADDING + '"')) for line in lines)
    for delimiter in "\t;|":
        trial = trials[delimiter]
        if not trial.fits or 2 * len(trial.rows) < max(len(commas.rows), lone):
            continue
        if commas.named and not trial.named and not trial.keeps_commas:
            continue
        if all(f",{delimiter}" in line for line in trial.lines):
            continue
        if delimiter == "\t" and not (trial.even and (trial.named or not trial.header)):
            # Columns lined up with as many tabs as it takes.
            unspaced = not any(" " in cell for row in trial.rows for cell in row)
            if unspaced and spaces.even and (spaces.named or not spaces.header):
                return SPACES
        return delimiter
    if (
        commas.fits
        and 2 * len(commas.rows) >= len(spaces.rows)
        and _commas_separate(commas, spaces, decimal)
    ):
        return ","
    if spaces.fits and _spaces_separate(spaces, decimal):
        wide = _Trial(lines, WIDE_SPACES, header)
        better = wide.fits and wide.even and (wide.named, True) > (spaces.named, spaces.even)
        return WIDE_SPACES if better else SPACES
    if not lone:  # no numbers so far
        return next((mark for mark in "\t;|," if all(mark in line for line in lines)), NONE)
    return NONE


def _commas_separate(commas: _Trial, spaces: _Trial, decimal: str | None) -> bool:
    if commas.one_name and 2 * sum(commas.whole) > len(commas.whole):
        return False
    if all(commas.whole):
        if commas.named:
            if ", " not in commas.header:  # "Loss, EUR" is one name or two, but "id,loss" is two
                return True
        elif commas.lines[0].startswith(","):
            return True
        elif not commas.even or commas.cuts:
            return False
        if not any(is_number(line, ",") for line in commas.lines):
            if not commas.named and counts_up([row[0] for row in commas.rows], 5):
                raise _one_or_several(commas)
            return commas.named and commas.even
        if decimal == ".":
            return commas.named or not all(is_number(line, ".") for line in commas.lines)
        if not commas.named and any(re.search("[^-+0-9.,]", line) for line in commas.lines):
            return False  # a sign or a space that belongs to the whole
        cents = all(len(row[-1]) == 2 for row in commas.rows)
        if not commas.named and cents and any("." in line for line in commas.lines):
            return False  # as in "1.234,56"
    elif commas.named or not (spaces.fits and spaces.keeps_commas and spaces.even):
        return True
    elif spaces.named or not commas.even or all(all(map(is_number, row)) for row in spaces.rows):
        return False
    if decimal is None:
        raise _comma_doubt(commas.lines[0])
    return decimal == "."


def _spaces_separate(spaces: _Trial, decimal: str | None) -> bool:
    if spaces.one_name and not all(line.startswith('"') for line in spaces.lines):
        # Not "1.2 million", but perhaps a title, or R's header above row numbers.
        return not all(spaces.whole) and all(
            is_number(r[-1]) or _is_missing(r) for r in spaces.rows
        )
    if not all(spaces.whole):
        return spaces.even or 2 * sum(spaces.whole) <= len(spaces.whole)
    bare = all(re.fullmatch("[-+]?[0-9. ]+", line) for line in spaces.lines)
    if not bare or not spaces.even or spaces.cuts or decimal == ",":
        return False
    if not spaces.named:
        raise _one_or_several(spaces)
    return True


def _comma_doubt(line: str) -> Ambiguous:
    cause = f"The comma in {quote(line)} could mark decimals, or part thousands or columns."
    return Ambiguous("decimal", MARKS, cause)


def _one_or_several(trial: _Trial) -> InputError:
    return InputError(
        f"{quote(trial.lines[0])} could be one number or several columns; "
        "add a header row with one word for each column"
    )


def row_delimiter(line: str, decimal: str | None) -> str | None:
    """Find what separates the numbers of a file's only row. Return None if it is no such list."""
    if (
        re.search("[0-9], ", line)
        and re.search("[0-9],[0-9]", line)
        and not set(line) & set('\t;|"')
    ):
        if decimal is None:
            raise _comma_doubt(line)
        if all(is_number(cell.strip(), decimal) for cell in line.split(", ")):
            return ", "
    if is_number(line) and not re.fullmatch("[0-9]+([, ][1-9][0-9]{2}){2,}", line):
        return None
    for delimiter in ("\t", ";", "|", SPACES, ","):
        cells = cells_of(line, delimiter)
        if delimiter == SPACES and any("," in cell and not is_number(cell) for cell in cells):
            continue
        words = sum(not is_number(cell) and cell.lower() not in NOT_AVAILABLE for cell in cells)
        if sum(map(is_number, cells)) > max(1, 2 * words):  # with more words, it is one record
            return delimiter
    return None
