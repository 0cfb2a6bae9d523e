"""Users' files of losses. docs/files.md states the rules.

1. `files` tells a file's format. `text`, `workbook`, `arrays` or `parquet` turns it into a `Grid`,
   which knows the kind of each cell: a number, a word, a missing value and so on.
2. `layout` and `header` find the tables in the grid, mostly from those kinds.
3. In `table`, `columns` chooses a column, `entries` reads it, and `summaries` finds its footer.
"""

from fdiv_core.reading.choices import OPENING, Opening, parse_rows
from fdiv_core.reading.files import open_table, read_file, read_losses
from fdiv_core.reading.layout import Column
from fdiv_core.reading.messages import Ambiguous, Answer, Note, ReadingWarning, quote
from fdiv_core.reading.table import Reading, Table

__all__ = [
    "OPENING",
    "Ambiguous",
    "Answer",
    "Column",
    "Note",
    "Opening",
    "Reading",
    "ReadingWarning",
    "Table",
    "open_table",
    "parse_rows",
    "quote",
    "read_file",
    "read_losses",
]
