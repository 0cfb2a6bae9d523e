"""Where the point (λ, c) goes once the case is solved."""

from dataclasses import replace

from pages.analysis.scene import Case, Point
from pages.ui.settings import View
from pages.ui.state import session


def _point(view: View, case: Case, placement: str) -> Point:
    if view.follow or placement == "optimum":
        return case.best_point()
    if view.lam is None or view.c is None:
        lam, c = case.first_point()
        return view.lam or lam, c if view.c is None else view.c
    if placement == "review" and not case.suits(view.lam, view.c):
        return case.first_point()
    return view.lam, view.c


def place(case: Case) -> Point:
    """The point to show, which the view then holds."""
    mine = session()
    lam, c = _point(mine.view, case, mine.placement)
    mine.view, mine.placement = replace(mine.view, lam=lam, c=c), "keep"
    return lam, c
