"""What separates a text file's cells. Commas and spaces also occur inside numbers."""

import re
from collections.abc import Sequence
from itertools import compress, count
from statistics import mode

from fdiv_core.common.errors import InputError
from fdiv_core.reading.header import counts_up
from fdiv_core.reading.messages import DECIMALS, Ambiguous, quote
from fdiv_core.reading.notation import NOT_AVAILABLE, PADDING, is_number

NONE = "\x1f"  # for a lone column: a character that text does not hold
SPACES = " "
WIDE_SPACES = "  "  # aligned columns whose cells hold single spaces


def tidied(text: str, delimiter: str) -> tuple[str, str]:
    """Make whatever separates two cells one character. Return the text and that character."""
    if " " not in delimiter:
        return text, delimiter
    text, mark = text.replace("\t", delimiter), SPACES if delimiter == SPACES else "\t"
    while delimiter + " " in text:
        text = text.replace(delimiter + " ", delimiter)
    text = text.replace(delimiter, mark)
    for gap in " \t":
        text = text.replace(gap + "\n", "\n").replace("\n" + gap, "\n")
    return text.strip(" \t"), mark


def _cells(line: str, delimiter: str) -> list[str]:
    """Split a line. A quoted cell that could be split gives way to a number or a word."""

    def plain(cell: re.Match[str]) -> str:
        return re.sub(".*[\t;|, ].*", "1" if is_number(cell[1].strip()) else "word", cell[1])

    line, mark = tidied(re.sub('"([^"]*)"', lambda cell: f'"{plain(cell)}"', line), delimiter)
    return [cell.strip(PADDING + '"') for cell in line.split(mark)]


def _is_entry(cell: str) -> bool:
    return is_number(cell) or re.match(NOT_AVAILABLE, cell) is not None


def _holds_delimiter(cell: str) -> bool:
    """Tell whether a cell could be split further. "Ribe, Denmark" and "1,5" could not."""
    return re.search("[\t;|]|,(?! [^0-9])", cell) is not None and not is_number(cell)


class _Trial:
    """The first lines under one delimiter. `lines` and `rows` are the data that it splits."""

    def __init__(self, lines: Sequence[str], delimiter: str, header: bool | None):
        rows = [_cells(line, delimiter) for line in lines]
        numeric = [i for i, row in enumerate(rows) if any(map(is_number, row))]
        if delimiter == SPACES and numeric:  # a remark may follow a row's last number
            ends = {i: max(compress(count(1), map(_is_entry, rows[i]))) for i in numeric}
            if (width := mode(ends.values())) in (len(rows[i]) for i in numeric):
                rows = [row[:width] if ends.get(i) == width else row for i, row in enumerate(rows)]
        length = mode([len(rows[i]) for i in reversed(numeric) if len(rows[i]) > 1] or [0])
        top = _first_of_data(rows, numeric, length) or int(bool(header))
        body = [i for i in numeric if i >= top]
        self.delimiter = delimiter
        self.rows = [rows[i] for i in body if len(rows[i]) > 1]
        self.lines = [lines[i].strip(PADDING) for i in body if len(rows[i]) > 1]
        self.header = lines[top - 1] if top else ""
        self.named = top > 0 and len(rows[top - 1]) == length  # it has a name for each column
        self.one_name = top > 0 and len(rows[top - 1]) == 1
        self.even = len({len(rows[i]) for i in body}) == 1
        self.whole = [is_number(line) for line in self.lines]  # each line may be one number
        # A cell such as "05" or "000" shows that a number was cut in two.
        self.cuts = any(re.match("0[0-9]", cell) for row in self.rows for cell in row[1:])
        unsplit = sum(len(row) == 1 and bool(re.search("[0-9]", row[0])) for row in rows[top:])
        self.fits = bool(self.rows) and (self.named or len(self.rows) > unsplit)
        self.stray = [any(map(_holds_delimiter, row)) for row in self.rows]
        self.merit = (2 * sum(self.stray) <= len(self.stray), self.named, self.even)


def _first_of_data(rows: list[list[str]], numeric: list[int], length: int) -> int:
    """Titles hold numbers too, so go up from the first two rows of the usual length."""
    usual = [i for i in numeric if len(rows[i]) == length] or [0]
    top = next((i for i in usual[: len(usual) // 2 + 1] if i + 1 in usual), usual[0])
    while top - 1 in numeric or (top and rows[top - 1][-1] and _is_entry(rows[top - 1][-1])):
        top -= 1
    return top


def find_delimiter(lines: Sequence[str], decimal: str | None, header: bool | None) -> str:
    """Find the delimiter of a file's first lines, or raise if they can be split in two ways.

    The best leaves no other delimiter in the cells, fits the header, and gives even rows.
    """
    trials = [_Trial(lines, mark, header) for mark in (*"\t;|,", SPACES, WIDE_SPACES)]
    commas, spaces = trials[3:5]
    most = max(len(trial.rows) for trial in trials)
    trials = [trial for trial in trials if trial.fits and 2 * len(trial.rows) >= most]
    for trial in sorted(trials, key=lambda trial: trial.merit, reverse=True):
        if trial is commas and not _commas_separate(commas, spaces, decimal):
            continue
        if " " not in trial.delimiter or _spaces_separate(trial, decimal):
            return trial.delimiter
    lone = any(is_number(line.strip(PADDING + '"')) for line in lines)
    return next((mark for mark in "\t;|," if not lone and all(mark in x for x in lines)), NONE)


def _commas_separate(commas: _Trial, spaces: _Trial, decimal: str | None) -> bool:
    """Tell whether the commas part columns rather than digits, or else ask."""
    lines, named = commas.lines, commas.named
    if commas.one_name and 2 * sum(commas.whole) > len(lines):
        return False
    if all(commas.whole):
        # "Loss, EUR" is one name or two, but "id,loss" is two.
        if ", " not in commas.header if named else lines[0].startswith(","):
            return True
        if not named and (commas.cuts or not commas.even):
            return False
        if not any(is_number(line, ",") for line in lines):
            if not named and counts_up([row[0] for row in commas.rows], 5):
                raise _one_or_several(commas)
            return named and commas.even
        if decimal == ".":
            return named or not all(is_number(line, ".") for line in lines)
        # A sign that belongs to the whole, or cents as in "1.234,56".
        cents = all(len(row[-1]) == 2 for row in commas.rows)
        if not named and re.search("[^-+0-9,]" if cents else "[^-+0-9.,]", "".join(lines)):
            return False
    elif named or not spaces.fits or not spaces.even or any(spaces.stray):
        return True
    elif spaces.named or not commas.even or all(all(map(is_number, x)) for x in spaces.rows):
        return False
    if decimal is None:
        raise _comma_doubt(lines[0])
    return decimal == "."


def _spaces_separate(spaces: _Trial, decimal: str | None) -> bool:
    """Tell whether the spaces part columns rather than digits or words, or else raise."""
    if spaces.one_name and not all(line.startswith('"') for line in spaces.lines):
        # Not "1.2 million", but perhaps a title, or R's header above row numbers.
        return not all(spaces.whole) and all(_is_entry(row[-1]) for row in spaces.rows)
    if not all(spaces.whole):
        return spaces.even or 2 * sum(spaces.whole) <= len(spaces.whole)
    bare = all(re.fullmatch("[-+]?[0-9. ]+", line) for line in spaces.lines)
    if not bare or not spaces.even or spaces.cuts or decimal == ",":
        return False
    if not spaces.named:
        raise _one_or_several(spaces)
    return True


def list_delimiter(line: str, decimal: str | None) -> str | None:
    """Find what separates the numbers of a file's only row. Return None if it is no such list."""
    if re.search("[0-9], ", line) and re.search("[0-9],[0-9]", line) and not {*line} & {*'\t;|"'}:
        if decimal is None:
            raise _comma_doubt(line)
        if all(is_number(cell.strip(), decimal) for cell in line.split(", ")):
            return ", "
    if is_number(line) and not re.fullmatch("[0-9]+([, ][1-9][0-9]{2}){2,}", line):
        return None
    for delimiter in "\t;| ,":
        cells = _cells(line, delimiter)
        words = [cell for cell in cells if not _is_entry(cell)]  # with many, it is one record
        cut = delimiter == SPACES and "," in "".join(words)
        if not cut and sum(map(is_number, cells)) > max(1, 2 * len(words)):
            return delimiter
    return None


def _comma_doubt(line: str) -> Ambiguous:
    cause = f"The comma in {quote(line)} could mark decimals, or part thousands or columns."
    return Ambiguous(cause, DECIMALS)


def _one_or_several(trial: _Trial) -> InputError:
    remedy = "add a header row with one word for each column"
    return InputError(f"{quote(trial.lines[0])} could be one number or several columns; {remedy}")
