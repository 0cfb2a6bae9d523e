"""Imports point one way, and go through a package's `__init__`."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib import import_module
from inspect import ismodule

import pytest

from app import PAGES
from tests.cases import ROOT

HEART = {f"fdiv_core.{x}" for x in ("bounds", "optimum", "divergences", "losses", "solver")}
PAGE_FOLDERS = {f"pages.{page.path.replace('-', '_')}" for page in PAGES}


def imports():
    """Each module, with each module that it imports and the names that it takes from there."""
    for path in (*ROOT.glob("fdiv_core/**/*.py"), *ROOT.glob("pages/**/*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name, []) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import"
                yield module, node.module, [alias.name for alias in node.names]


def part_of(module):
    return ".".join(module.split(".")[:2])


@cache
def uses():
    """The parts of the project, and the other packages, that each part imports."""
    found = {}
    for module, target, names in imports():
        is_part = target in ("fdiv_core", "pages") and names
        targets = [f"{target}.{name}" for name in names] if is_part else [target]
        found.setdefault(part_of(module), set()).update(
            set(map(part_of, targets)) - {part_of(module)}
        )
    return found


def own(parts, package):
    return {part for part in parts if part.split(".")[0] == package}


@pytest.mark.parametrize("part", sorted(HEART))
def test_the_heart_imports_only_itself_and_what_is_common(part):
    assert own(uses()[part], "fdiv_core") <= HEART | {"fdiv_core.common"}


def test_no_two_parts_import_each_other():
    assert list(TopologicalSorter(uses()).static_order())  # it raises on a cycle


def test_a_divergence_knows_nothing_of_the_solver():
    assert "fdiv_core.solver" not in uses()["fdiv_core.divergences"]


def test_the_core_knows_nothing_of_the_app():
    for part in own(uses(), "fdiv_core"):
        assert not {x.split(".")[0] for x in uses()[part]} & {"pages", "streamlit", "plotly"}
    sources = {x.name: x.read_text(encoding="utf-8") for x in ROOT.glob("fdiv_core/**/*.py")}
    assert [name for name, text in sources.items() if '"pages' in text] == ["door.py"]


def test_pages_take_only_what_a_package_of_the_core_offers():
    taken = [x for x in imports() if x[0].startswith("pages") and x[1].startswith("fdiv_core.")]
    assert len(taken) > 50
    for module, target, names in taken:
        assert target == part_of(target), module
        assert not [x for x in names if ismodule(getattr(import_module(target), x))], module


def test_only_the_tour_imports_another_page():
    layers = {"pages.charts": set(), "pages.exports": {"pages.charts"}}
    layers["pages.shell"] = {"pages.charts", "pages.exports"}
    allowed = layers | {folder: set(layers) for folder in PAGE_FOLDERS}
    allowed["pages.tour"] = set(layers) | PAGE_FOLDERS
    found = {part: own(used, "pages") for part, used in uses().items() if part.startswith("pages")}
    assert found.keys() == allowed.keys()
    assert not {part: used for part, used in found.items() if used - allowed[part]}


def test_only_the_runtime_uses_streamlit_or_the_session():
    users = {
        module for module, x, _ in imports() if x.startswith(("streamlit", "pages.shell.runtime"))
    }
    assert users
    assert all(module.startswith("pages.shell.runtime.") for module in users)
