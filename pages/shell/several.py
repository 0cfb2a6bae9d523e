"""The setting and the controls that choose several divergences."""

import re
from collections.abc import Iterable

import fdiv_core as fd
from fdiv_core import paper
from fdiv_core.common import Spec, exact_text
from fdiv_core.divergences import DIVERGENCES
from fdiv_core.formula import DivergenceSpec
from pages.charts.case import USUAL_FOUR, build_spec
from pages.shell.blocks import Block, Input, escape_markdown
from pages.shell.settings import Changes, Setting
from pages.shell.view import DIVERGENCE, View, check_divergence

Several = tuple[DivergenceSpec, ...]

_MOST = 20
_WHAT = "Each is a way to measure how much two distributions differ. The glossary explains them."
_POWER = DIVERGENCES["power"]


def _few(items: Iterable[object]) -> None:
    if (count := len(set(items))) > _MOST:
        raise fd.InputError(f"compare may list {_MOST} divergences, got {count}")


def _parse(text: str) -> Several:
    _few(names := [name for name in text.split(";") if name.strip()])
    return tuple(dict.fromkeys(map(check_divergence, names)))


COMPARED: Setting[Several] = Setting(
    "compare",
    USUAL_FOUR,
    _parse,
    "Divergences",
    "The divergences that are compared.",
    f"up to {_MOST}, between semicolons",
)


def with_the_chosen(view: View) -> Several:
    """The compared divergences, and the chosen one if it is not among them."""
    listed = view[COMPARED]
    return listed if view[DIVERGENCE] in listed else (*listed[: _MOST - 1], view[DIVERGENCE])


def _powers(specs: Iterable[DivergenceSpec]) -> list[Spec[fd.Divergence]]:
    return [spec for spec in specs if isinstance(spec, Spec) and spec.entry is _POWER]


def choose_several(view: View, also_the_chosen: bool = False) -> Block:
    """A pill for each divergence, and a box for any number of powers.

    With `also_the_chosen`, the view's own divergence counts as picked. If it is taken away, the
    first of the others takes its place.
    """
    if not view.offers(COMPARED):
        return None

    def listed(view: View) -> Several:
        return with_the_chosen(view) if also_the_chosen else view[COMPARED]

    def changes(view: View, specs: list[DivergenceSpec]) -> Changes:
        _few(specs)
        if not also_the_chosen or view[DIVERGENCE] in specs:
            return {COMPARED: tuple(dict.fromkeys(specs))}
        if not specs:
            raise fd.InputError("keep at least one divergence")
        return {COMPARED: tuple(dict.fromkeys(specs)), DIVERGENCE: specs[0]}

    def picked(view: View, names: list[str]) -> Changes:
        return changes(view, [*(named[name] for name in names), *_powers(listed(view))])

    def typed(view: View, text: str) -> Changes:
        words, before = re.findall(r"[^\s,;]+", text), listed(view)
        powers = [Spec.of(_POWER, p=_POWER.parameter("p").parse(word)) for word in words]
        return changes(view, [*(spec for spec in before if spec not in _powers(before)), *powers])

    every = dict.fromkeys([*USUAL_FOUR, *paper.EVERY, *view[COMPARED], view[DIVERGENCE]])
    named = {str(spec): spec for spec in every if spec not in _powers(every)}
    names = [str(spec) for spec in listed(view) if str(spec) in named]
    titles = {name: escape_markdown(build_spec(spec).label) for name, spec in named.items()}
    text = ", ".join(exact_text(spec.values[0][1]) for spec in _powers(listed(view)))
    tip = "Adds f(t) = tᵖ − 1 for any exponents p other than 0 and 1, with commas between them."
    hint = {"placeholder": "1.25, 1.5, 3"}
    return [
        Input("pills", "compare", COMPARED.label, names, picked, _WHAT, titles),
        Input("text", "powers", "Powers p", text, typed, tip, keeps_draft=True, streamlit=hint),
    ]
