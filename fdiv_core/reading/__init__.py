"""Users' files of losses. docs/files.md states the rules.

`files` tells the format, and `text`, `workbook` or `npy` turns it into a `Table`. The first two go
through `layout`, which finds the header, and `parsing`, which turns cells into numbers.
"""

from fdiv_core.reading.columns import Column
from fdiv_core.reading.files import open_table, read_file, read_losses
from fdiv_core.reading.messages import Ambiguous, ReadingWarning
from fdiv_core.reading.table import Reading, Table

__all__ = [
    "Ambiguous",
    "Column",
    "Reading",
    "ReadingWarning",
    "Table",
    "open_table",
    "read_file",
    "read_losses",
]
