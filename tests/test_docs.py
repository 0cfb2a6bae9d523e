"""The map from the paper to the code names things that exist."""

import re
from pkgutil import resolve_name

from tests.cases import ROOT


def test_every_function_in_the_map_of_the_paper_exists():
    table = (ROOT / "docs/maths.md").read_text(encoding="utf-8")
    names = re.findall(r"`(?:fd\.)?(\w[\w.]+\w)`", table.partition("| In the paper |")[2])
    assert len(names) > 25
    for name in names:
        assert resolve_name(f"fdiv_core.{name}")
