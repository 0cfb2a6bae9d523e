"""Users' files of losses. docs/files.md states the rules.

`files` tells the format, and `text`, `workbook` or `arrays` turns it into a `Grid` of cells.
`layout` finds the tables in the grid, and `table` reads one column of one of them.
"""

from fdiv_core.reading.choices import parse_rows
from fdiv_core.reading.files import open_table, read_file, read_losses
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import Ambiguous, Note, ReadingWarning, quote
from fdiv_core.reading.table import Reading, Table

__all__ = [
    "Ambiguous",
    "Column",
    "Note",
    "Reading",
    "ReadingWarning",
    "Table",
    "open_table",
    "parse_rows",
    "quote",
    "read_file",
    "read_losses",
]
