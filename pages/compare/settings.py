"""Compare's own settings, and the controls that choose several divergences."""

import re
from collections.abc import Iterable

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.common import Spec, exact_text
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from pages.charts.case import built
from pages.shell.blocks import Block, Input, escaped
from pages.shell.settings import Changes, Setting, numeric, switch
from pages.shell.view import DIVERGENCE, View, checked_divergence

Several = tuple[DivergenceSpec, ...]

_MOST = 20
_POWER = DIVERGENCES["power"]


def _few(items: Iterable[object]) -> None:
    if (count := len(set(items))) > _MOST:
        raise fd.InputError(f"compare may list {_MOST} divergences, got {count}")


def _parse(text: str) -> Several:
    _few(names := [name for name in text.split(";") if name.strip()])
    return tuple(dict.fromkeys(map(checked_divergence, names)))


COMPARED: Setting[Several] = Setting(
    "compare",
    tuple(paper.EVERY),
    _parse,
    "Divergences",
    "The divergences that are ranked.",
    f"up to {_MOST}, between semicolons",
    "the catalogue, and `power:p=1.5`",
)
TAIL = numeric(paper.TAIL, 0.05, "share of π in the tail", "moment")
BOOST = numeric(paper.BOOST, 4.0, "times the weight", "price")
PRINTED = switch(
    "printed",
    "Add the Lin and Jensen–Shannon rows as printed",
    "Version 1 of the paper has a sign error in both, which adds −2θ log θ to the budget.",
)
LAST_SEEN = Setting("last_seen", DIVERGENCE.default)  # the chosen divergence, when last here


def on_arrival(view: View) -> Changes:
    """A divergence that was chosen on another page joins the comparison."""
    if view[DIVERGENCE] in (view[LAST_SEEN], *view[COMPARED]):
        return {}
    return {COMPARED: (*view[COMPARED][: _MOST - 1], view[DIVERGENCE])}


def _powers(specs: Iterable[DivergenceSpec]) -> list[Spec[fd.Divergence]]:
    return [spec for spec in specs if isinstance(spec, Spec) and spec.entry is _POWER]


def _chosen(specs: list[DivergenceSpec]) -> Changes:
    _few(specs)
    return {COMPARED: tuple(dict.fromkeys(specs))}


def _typed_powers(view: View, text: str) -> Changes:
    words, before = re.findall(r"[^\s,;]+", text), view[COMPARED]
    powers = [Spec.of(_POWER, p=_POWER.parameter("p").parse(word)) for word in words]
    return _chosen([*(spec for spec in before if spec not in _powers(before)), *powers])


def choose_several(view: View) -> Block:
    """A pill for each divergence, and a box for any number of powers."""
    if not view.offers(COMPARED):
        return None
    every = dict.fromkeys([*paper.EVERY, *view[COMPARED], view[DIVERGENCE]])
    named = {str(spec): spec for spec in every if spec not in _powers(every)}

    def picked(view: View, names: list[str]) -> Changes:
        return _chosen([*(named[name] for name in names), *_powers(view[COMPARED])])

    names = [str(spec) for spec in view[COMPARED] if str(spec) in named]
    titles = {name: escaped(built(spec).label) for name, spec in named.items()}
    text = ", ".join(exact_text(spec.values[0][1]) for spec in _powers(view[COMPARED]))
    tip = "Any number of exponents p, other than 0 and 1, with commas between them."
    hint = {"placeholder": "1.25, 1.5, 3"}
    return [
        Input("pills", "compare", COMPARED.label, names, picked, titles=titles),
        Input(
            "text", "powers", "Powers p", text, _typed_powers, tip, keeps_draft=True, streamlit=hint
        ),
    ]
