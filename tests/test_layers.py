"""Imports point one way."""

import ast

import pytest

from tests.cases import ROOT

LAYERS = [
    "fdiv_core",
    "pages.analysis",
    "pages.figures",
    "pages.exports",
    "pages.ui",
    "pages.views",
]


def imports_of(layer):
    for path in (ROOT / layer.replace(".", "/")).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("rank", range(len(LAYERS) - 1))
def test_a_layer_imports_only_from_below(rank):
    forbidden = (*LAYERS[rank + 1 :], *(["streamlit", "plotly"] if rank < 4 else []))
    found = set(imports_of(LAYERS[rank]))
    assert found
    assert not [name for name in found if name.startswith(forbidden)]
