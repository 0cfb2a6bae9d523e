"""Users' files of losses. docs/files.md states the rules.

A file goes through three steps.

1. `files` tells its format. `text`, `workbook`, `arrays` or `parquet` turns it into a `Grid`,
   which knows the kind of each cell: a number, a word, a missing value and so on.
2. `layout` and `header` find the tables in the grid, mostly from those kinds.
3. `table` chooses a column, `entries` reads it, and `summaries` looks for rows that are no losses.
"""

from fdiv_core.reading.choices import parse_rows
from fdiv_core.reading.files import open_table, read_file, read_losses
from fdiv_core.reading.layout import Column
from fdiv_core.reading.limits import MAX_BYTES
from fdiv_core.reading.messages import Ambiguous, Note, ReadingWarning, quote
from fdiv_core.reading.table import Reading, Table

__all__ = [
    "MAX_BYTES",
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
