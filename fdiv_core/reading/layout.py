"""Which of a table's first rows are titles, which is the header, and where the data start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from fdiv_core.reading.columns import is_counter_name
from fdiv_core.reading.messages import Ambiguous, in_rows, quote
from fdiv_core.reading.notation import SHEET_ERROR, is_missing, is_number, is_text, shown

Row = list[str]  # cells without their padding

HEAD_ROWS = 300

_COMMENT = r"#(?![A-Z]*-?[0-9]|#*$|N/A|DIV/|[A-Z]+[!?])|#$"
# A cell that starts like a number or a date, or is a spreadsheet's error, is an unlikely name.
_DAMAGED = (
    SHEET_ERROR
    + r"|(?i:about |approx\.? |ca\. )?[-−+(<>~≈$€£ ]*\.?\d(?!.* [^\W\d]{3})|[-–—?]+$|(TRUE|FALSE)$"
)
_AMOUNT = r"\b(?!(19|20)\d\d\b)\d"  # a number, but not a year


@dataclass(frozen=True)
class Layout:
    first_row: int  # counted from 1
    names: tuple[str, ...] = ()
    width: int = 1
    notes: tuple[str, ...] = ()
    one_row: bool = False

    def name(self, position: int) -> str:
        return self.names[position - 1] if position <= len(self.names) else ""

    def row(self, place: int) -> int:
        return self.first_row + (0 if self.one_row else place)


def is_comment(row: Row) -> bool:
    """Not "#N/A", "#12", or the header of a column named "#"."""
    return bool(row and re.match(_COMMENT, row[0])) and not (row[0] == "#" and any(row[1:]))


def has_number(row: Row) -> bool:
    return any(map(is_number, row))


def usual_length(rows: Sequence[Row]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0]


def counts_up(cells: Sequence[str]) -> bool:
    return any(list(cells) == [str(n) for n in range(i, i + len(cells))] for i in (0, 1))


def _extent(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def _cell(row: Row, place: int) -> str:
    return row[place] if place < len(row) else ""


class _Head:
    """The first rows, and what the columns hold in those of them that have numbers."""

    def __init__(self, rows: Sequence[Row], delimiter: str, lines: Sequence[str]):
        self.rows, self.delimiter, self.lines = rows, delimiter, lines
        self.content = [i for i, row in enumerate(rows) if any(row) and not self._is_comment(row)]
        self.with_numbers = [i for i in self.content if has_number(rows[i])]
        # The later rows show the table's form, since titles can hold numbers too.
        typical = self.with_numbers or self.content
        self.body = [rows[i] for i in typical[len(typical) // 3 :]] or [[""]]
        self.length = usual_length(self.body[::-1])
        columns = [
            [_cell(row, i) for row in self.body] for i in range(max(map(_extent, self.body)))
        ]
        self.used = [i for i, cells in enumerate(columns) if 2 * sum(map(bool, cells)) > len(cells)]
        self.numeric = [
            i
            for i, cells in enumerate(columns)
            if sum(map(is_number, cells)) >= max(sum(map(is_text, cells)), 1)
        ]

    def _is_comment(self, row: Row) -> bool:
        return is_comment(row) or (self.spaced and row[0] == "#")

    @property
    def _last_line(self) -> str:
        return self.lines[self.with_numbers[-1]].strip() if self.with_numbers else ""

    @property
    def spaced(self) -> bool:
        return self.delimiter.startswith(" ")

    def _over_numbers(self, row: Row) -> Row:
        return [_cell(row, place) for place in self.numeric]

    def _is_full(self, row: Row) -> bool:
        """Whether it spans the table. The cell above an index may be empty."""
        if self.spaced or (self.delimiter and _extent(row) > self.length):
            return len(row) == self.length
        return all(_cell(row, place) for place in self.used[len(self.used) > 1 :])

    def _is_names(self, row: Row) -> bool:
        return (
            self._is_full(row)
            and not has_number(row)
            and any(map(is_text, self._over_numbers(row)))
        )

    def _is_prose(self, place: int) -> bool:
        row = self.rows[place]
        if self.delimiter == "," and ", " in self.lines[place] and ", " not in self._last_line:
            return True
        phrase = len(self.used) == 1 and any(" " in cell for cell in row)
        return phrase or any(cell.endswith(":") for cell in row)

    def _is_damaged(self, row: Row) -> bool:
        """Whether a row with no numbers looks like data all the same."""
        damaged = [place for place, cell in enumerate(row) if re.match(_DAMAGED, cell)]
        worded = {place for place in self.numeric if is_text(_cell(row, place))}
        return bool(damaged) and (worded <= set(damaged) or not worded & set(damaged))

    def _is_caption(self, place: int, header: int) -> bool:
        """Whether a row with a number, such as "Year: 2024", only describes the table below."""
        row = self.rows[place]
        label = next(filter(None, row))
        apart = not all(map(any, self.rows[place:header]))
        unlike = not self._is_full(row) or any(map(is_text, self._over_numbers(row)))
        return is_text(label) and (label.endswith(":") or apart or unlike)

    def first_numbers(self) -> int:
        for header in (i for i in self.content if self._is_names(self.rows[i])):
            above = [i for i in self.with_numbers if i < header]
            if above and 2 * len(above) <= len(self.with_numbers):
                if all(self._is_caption(i, header) for i in above):
                    return self.with_numbers[len(above)]
                break
            if not self._is_prose(header):
                break
        return self.with_numbers[0]

    def split(self, header: bool | None) -> tuple[int | None, int]:
        """The places of the header, if there is one, and of the first row of data."""
        if not self.with_numbers:
            first = self.content[0] if self.content else len(self.rows)
            return (None, first) if header is False else (first, first + 1)
        start = self.first_numbers()
        above = [i for i in self.content if i < start]
        while above and self._lacks_only_numbers(above):
            start = above.pop()
        if above and self._can_be_header(above[-1]):
            place = above[-1]
            if header is None:
                header = self._words_are_header(place)
            if header:
                return place, place + 1
            return (place - 1, place) if self._follows_names(place) else (None, place)
        for place in above[::-1] if header is not False else ():
            if self._is_names(self.rows[place]) and not self._is_prose(place):
                return place, place + 1  # the rows between are faulty data, not titles
        if header is None:
            header = self._numbers_are_header(start)
        return (start, start + 1) if header else (None, start)

    def _lacks_only_numbers(self, above: list[int]) -> bool:
        """Whether the last of these rows is data whose numbers are all missing."""
        row = self.rows[above[-1]]
        cells = self._over_numbers(row)
        if not all(map(is_missing, cells)) or (self.delimiter and len(row) < self.length):
            return False
        return any(cells) or any(self._is_names(self.rows[i]) for i in above[:-1])

    def _can_be_header(self, place: int) -> bool:
        row = self.rows[place]
        if self.lacks_index_name(place):
            return True
        if self.spaced:
            return len(row) == self.length
        spans = not self.delimiter or len(row) >= self.length
        over_last = spans and self.numeric[-1:] == [_extent(row) - 1]
        return sum(map(bool, row)) > 1 or self._is_full(row) or over_last

    def lacks_index_name(self, place: int) -> bool:
        """R and pandas may write no cell at all above the row names."""
        row = self.rows[place]
        if not self.delimiter or len(row) + 1 != max(map(_extent, self.body)) or not row[-1]:
            return False
        labels = [self.rows[i][0] for i in self.with_numbers if len(self.rows[i]) == self.length]
        if len(set(labels)) < len(labels) or len(row) + 1 != self.length:
            return False
        if self._last_line.startswith('"'):
            return True
        if self.delimiter == "," and not any("." in "".join(cells[1:]) for cells in self.body):
            return False  # the extra cell may come from an unquoted decimal comma
        if counts_up(labels):
            return len(labels) > 1 and not is_counter_name(row[0])
        return self.spaced and len(row) > 1 and 0 not in self.numeric

    def _follows_names(self, place: int) -> bool:
        above = self.rows[place - 1]
        return place - 1 in self.content and self._is_names(above) and not self._is_prose(place - 1)

    def _words_are_header(self, place: int) -> bool:
        damaged, follows = self._is_damaged(self.rows[place]), self._follows_names(place)
        if damaged != follows:
            raise self._doubt(place)
        return not damaged

    def _numbers_are_header(self, place: int) -> bool:
        row = [shown(cell) for cell in self.rows[place]]
        corner, *rest = row[: _extent(row)]
        below = [self.rows[i] for i in self.with_numbers if i > place]
        if below and not corner and all(cells[0] for cells in below):
            if rest == [str(n) for n in range(len(rest))]:
                return True  # pandas, with unnamed columns
            raise self._doubt(place)
        for column, cell in enumerate(row if below else ()):
            if is_text(cell) and all(is_number(_cell(cells, column)) for cells in below):
                raise self._doubt(place)
        return False

    def _doubt(self, place: int) -> Ambiguous:
        cells = quote(", ".join(shown(cell) for cell in self.rows[place] if cell))
        cause = f"It is unclear whether row {place + 1}, {cells}, is the header or data."
        return Ambiguous("header", (True, False), cause)

    def commented_names(self, start: int) -> Row:
        """The header as `numpy.savetxt` writes it, behind a "#"."""
        row = self.rows[start - 1] if start else []
        if not any(row) or not self._is_comment(row):
            return []
        first = row[0].lstrip("# ")
        names = [first, *row[1:]] if first else row[1:]
        return names if len(names) == self.length and self._is_names(names) else []

    def could_be_names(self, start: int) -> bool:
        """Whether the first row of data counts 0, 1, 2 or years, unlike the rows below."""
        cells = [shown(cell) for cell in self._over_numbers(self.rows[start])]
        if not cells or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
            return False
        if any(int(right) - int(left) != 1 for left, right in pairwise(cells)):
            return False
        below = [cell for i in self.with_numbers[1:] for cell in self._over_numbers(self.rows[i])]
        unlike = len(cells) > 1 or not any(shown(cell).isdigit() for cell in below)
        return bool(below) and unlike and (cells[0] == "0" or 1900 <= int(cells[0]) <= 2100)


def find_layout(
    rows: Sequence[Row], header: bool | None, delimiter: str = "", lines: Sequence[str] = ()
) -> Layout:
    """`lines` holds the text of each row. A workbook has neither that nor a delimiter."""
    head = _Head(rows, delimiter, lines)
    place, start = head.split(header)
    names = rows[place] if place is not None and place < len(rows) else []
    if place is not None and names and head.lacks_index_name(place):
        names = ["", *names]
    notes = []
    if titles := [i + 1 for i in head.content if i < (start if place is None else place)]:
        below = f"the header {quote(', '.join(filter(None, map(shown, names))))}"
        notes.append(f"Skipped {in_rows(titles)}, above {below if names else 'the table'}.")
    if place is None and header is None and head.with_numbers:
        names = head.commented_names(start)
        if not names and head.could_be_names(start):
            notes.append(f"Read row {start + 1} as data, though it could be a header of numbers.")
    if header is None and len(names) == 1 and re.search(_AMOUNT, names[0]) and place is not None:
        notes.append(f"Took row {place + 1}, {quote(names[0])}, for the header.")
    widest = max((_extent(row) for row in rows[start:]), default=1)
    if names and len({len(row) for row in rows[start:] if any(row)}) > 1:
        widest = 0  # a cell beyond the last name is then a stray one, not an unnamed column
    width = max(_extent(names), min(widest, len(names) or head.length), 1)
    return Layout(start + 1, tuple(shown(name) for name in names[:width]), width, tuple(notes))
