"""What separates a text file's cells. Commas and spaces also occur inside numbers."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

from fdiv_core.common.errors import InputError
from fdiv_core.reading.layout import Row, counts_up, has_number, is_comment, usual_length
from fdiv_core.reading.messages import Ambiguous, quote
from fdiv_core.reading.notation import MARKS, PADDING, is_missing, is_number, is_text

NONE = "\x1f"  # for a lone column: a character that text does not hold
SPACES = " "
WIDE_SPACES = "  "  # aligned columns whose cells hold single spaces

_TITLE_ROWS = 40


def character(delimiter: str) -> str:
    """The delimiter of `tidied` text."""
    return "\t" if delimiter == WIDE_SPACES else delimiter


def tidied(text: str, delimiter: str) -> str:
    """Whole lines, with each run of spaces that separates cells made one character."""
    if delimiter not in (SPACES, WIDE_SPACES):
        return text
    text = text.replace("\t", delimiter)
    while delimiter + " " in text:
        text = text.replace(delimiter + " ", delimiter)
    text = text.replace(delimiter, character(delimiter))
    for gap in (" ", "\t"):
        text = text.replace(gap + "\n", "\n").replace("\n" + gap, "\n")
    return text.strip(" \t")


def split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Iterator[Row]:
    return csv.reader(lines, delimiter=character(delimiter), skipinitialspace=True, strict=strict)


def cells_of(line: str, delimiter: str) -> Row:
    return [cell.strip(PADDING) for cell in next(split([tidied(line, delimiter)], delimiter), [])]


class _Trial:
    """The first lines under one delimiter: the last row of words, and the rows below it."""

    def __init__(self, lines: Sequence[str], delimiter: str, header: bool | None):
        rows = [cells_of(line, delimiter) for line in lines]
        numbered = [has_number(row) for row in rows]
        top, words = 0, None
        for place, row in enumerate(rows[:_TITLE_ROWS]):
            if numbered[place]:
                top = top if words is None else words + 1
            elif any(map(is_text, row)):
                words = place
        top = top or int(bool(header and rows))
        self.header = rows[top - 1] if top else []
        self.header_line = lines[top - 1] if top else ""
        self.rows = [row for row, found in zip(rows[top:], numbered[top:], strict=True) if found]
        self.split_rows = [row for row in self.rows if len(row) > 1]
        self.lines = [
            line
            for line, row in zip(lines[top:], rows[top:], strict=True)
            if len(row) > 1 and has_number(row)
        ]
        self.even = len(set(map(len, self.rows))) == 1
        self.named = bool(self.split_rows) and len(self.header) == usual_length(self.split_rows)
        self.one_name = len(self.header) == 1
        dated = [bool(re.search("[0-9]", line)) for line in lines]
        unsplit = sum(dated[i] and len(rows[i]) == 1 for i in range(top, len(rows)))
        self.fits = self.named or len(self.split_rows) > unsplit + max(sum(dated[:top]) - 5, 0)

    @property
    def has_counter(self) -> bool:
        return counts_up([row[0] for row in self.split_rows])

    @property
    def keeps_commas(self) -> bool:
        """Whether every comma is inside a number."""
        return all(is_number(cell) for row in self.rows for cell in row if "," in cell)

    @property
    def cuts_numbers(self) -> bool:
        """Whether a cell such as "05" or "000" shows that a number was cut in two."""
        return any(re.match("0[0-9]", cell) for row in self.split_rows for cell in row[1:])

    def whole_numbers(self, marks: tuple[str, ...] = MARKS) -> list[bool]:
        return [is_number(line.strip(PADDING), marks) for line in self.lines]


def find_delimiter(lines: Sequence[str], decimal: str | None, header: bool | None) -> str:
    lines = [
        line for line in lines if line.strip(PADDING + ",;|") and not is_comment([line.strip()])
    ]
    commas, spaces = _Trial(lines, ",", header), _Trial(lines, SPACES, header)
    for delimiter in "\t;|":
        if not any(delimiter in line for line in lines):
            continue
        trial = _Trial(lines, delimiter, header)
        if not trial.fits or 2 * len(trial.split_rows) < len(commas.split_rows):
            continue
        if commas.named and not trial.named and not trial.keeps_commas:
            continue
        if trial.lines and all(f",{delimiter}" in line for line in trial.lines):
            continue
        if delimiter == "\t" and not (trial.even and (trial.named or not trial.header)):
            # Columns lined up with as many tabs as it takes.
            unspaced = not any(" " in cell for row in trial.rows for cell in row)
            if unspaced and spaces.even and (spaces.named or not spaces.header):
                return SPACES
        return delimiter
    if commas.fits and _commas_separate(commas, spaces, decimal):
        return ","
    if spaces.fits and _spaces_separate(spaces, decimal):
        wide = _Trial(lines, WIDE_SPACES, header)
        better = wide.fits and (wide.named, wide.even) > (spaces.named, spaces.even)
        return WIDE_SPACES if better and wide.even else SPACES
    if not spaces.rows and not commas.rows:  # no numbers so far
        return next((mark for mark in "\t;|," if all(mark in line for line in lines)), NONE)
    return NONE


def _commas_separate(commas: _Trial, spaces: _Trial, decimal: str | None) -> bool:
    whole = commas.whole_numbers()
    if commas.one_name and 2 * sum(whole) > len(whole):
        return False
    if all(whole):
        if commas.named:
            # "Loss, EUR" is one name or two, but "id,loss" is two.
            if ", " not in commas.header_line:
                return True
        elif commas.lines[0].startswith(","):
            return True
        elif not commas.even or commas.cuts_numbers:
            return False
        if not any(commas.whole_numbers((",",))):
            if not commas.named and len(whole) >= 5 and commas.has_counter:
                raise _one_or_several(commas)
            return commas.named and commas.even
        if decimal == ".":
            return commas.named or not all(commas.whole_numbers((".",)))
        if not commas.named and any(re.search("[^-+0-9.,]", line.strip()) for line in commas.lines):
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
    whole = spaces.whole_numbers()
    if spaces.one_name and not all(line.lstrip().startswith('"') for line in spaces.lines):
        # Not "1.2 million", but perhaps a title, or R's header above row numbers.
        return not all(whole) and all(
            is_number(row[-1]) or is_missing(row[-1]) for row in spaces.rows
        )
    if not all(whole):
        return spaces.even or 2 * sum(whole) <= len(whole)
    bare = all(re.fullmatch("[-+]?[0-9. ]+", line.strip()) for line in spaces.lines)
    if not bare or not spaces.even or spaces.cuts_numbers or decimal == ",":
        return False
    if not spaces.named:
        raise _one_or_several(spaces)
    return True


def _comma_doubt(line: str) -> Ambiguous:
    cause = f"The comma in {quote(line.strip())} could mark decimals, or part thousands or columns."
    return Ambiguous("decimal", MARKS, cause)


def _one_or_several(trial: _Trial) -> InputError:
    return InputError(
        f"{quote(trial.lines[0].strip())} could be one number or several columns; "
        "add a header row with one word for each column"
    )


def row_delimiter(line: str, decimal: str | None) -> str | None:
    """What separates the numbers of a file's only row. None if it is no list of numbers."""
    if (
        re.search("[0-9], ", line)
        and re.search("[0-9],[0-9]", line)
        and not re.search('[\t;|"]', line)
    ):
        if decimal is None:
            raise _comma_doubt(line)
        if all(is_number(cell.strip(), (decimal,)) for cell in line.split(", ")):
            return ", "
    if is_number(line) and not re.fullmatch("[0-9]+([, ][1-9][0-9]{2}){2,}", line):
        return None
    for delimiter in ("\t", ";", "|", SPACES, ","):
        cells = cells_of(line, delimiter)
        if delimiter == SPACES and any("," in cell and not is_number(cell) for cell in cells):
            continue
        if sum(map(is_number, cells)) > 1:
            return delimiter
    return None
