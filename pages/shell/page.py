"""A page: its settings, its charts, its layout and its exports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from pages.exports.step import Step
from pages.shell.blocks import Block
from pages.shell.boards import Board
from pages.shell.settings import Changes, Setting
from pages.shell.view import BUDGET, COMPARED_AT, MATCH, OPENED_AT, View


@dataclass(frozen=True)
class Export:
    """What a page's exports hold besides its panels."""

    summary: Sequence[str] = ()  # plain sentences that say what the case is
    code: Sequence[str] = ()  # lines of Python that print the numbers on screen
    formulas: Sequence[str] = ()  # LaTeX, never a user's own text
    # The code's name for each setting that it keeps in a variable. Without any, it draws no chart.
    variables: Mapping[Setting[Any], str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Page:
    """One page of the app. Its functions depend on the view alone, and change nothing.

    `boards` holds every chart that a lesson may name, and `show` lays some of them out.
    """

    path: str
    title: str
    settings: Sequence[Setting[Any]]
    boards: Sequence[Board]
    show: Callable[[View], Iterable[Block]]
    _: KW_ONLY
    export: Callable[[View], Export] = lambda view: Export()
    defaults: Callable[[View], Changes] = lambda view: {}  # where they differ from the settings'
    # The view with whatever follows from it written in, such as the place of the point (λ, c):
    resolve: Callable[[View], View] = lambda view: view
    host: "Host | None" = None

    def enter(self, view: View) -> View:
        """Carry a view to this page. Only the settings that have no value of their own change."""
        if (compared_at := view[COMPARED_AT]) is not None:
            budget = compared_at if MATCH in self.settings else view[OPENED_AT]
            view = view.update({BUDGET: budget})
        return replace(view, defaults=self.defaults(View(view.values)))


@dataclass(frozen=True)
class Host:
    """What the Tour adds to a page, since its step shows another page at a view of its own."""

    unwrap: Callable[[View], tuple[Step, Page, View]]  # it raises `InputError` if there is no step
    # The changes that a message from the step's panel asks for, and why any is refused:
    receive: Callable[[View, Mapping[str, str]], tuple[Changes, dict[str, str]]]
