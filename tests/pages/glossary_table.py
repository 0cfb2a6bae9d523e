"""The glossary of docs/guide.md, from the one that the app shows. `make docs` writes it."""

import re

from pages.charts.bundle import script_files
from tests.cases import ROOT

DOC = ROOT / "docs" / "guide.md"
TABLE = script_files()["words.js"].split("`\n")[-1].removesuffix("`;\n")


def up_to_date():
    table = TABLE.replace("*", r"\*")
    return re.sub(r"(?m)^\| Word \|.*\n(\|.*\n)*", lambda _: table, DOC.read_text(encoding="utf-8"))


if __name__ == "__main__":
    DOC.write_text(up_to_date(), encoding="utf-8")
