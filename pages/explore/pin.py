"""A pinned case, which stays on the charts as a ghost while the user changes the case."""

from dataclasses import replace
from typing import Any

from pages.charts.figure import Trace
from pages.charts.panel import Caption
from pages.charts.scales import number
from pages.charts.theme import GHOST
from pages.explore.scene import Scene
from pages.explore.settings import EXERCISE, FORM
from pages.shell.blocks import Block, Group, offer
from pages.shell.datasets import Dataset
from pages.shell.settings import Setting
from pages.shell.view import CASE, DATA, DIVERGENCE, LAM, LOSS, C, View, once_per_view


def _copy_of(setting: Setting[Any]) -> Setting[Any]:
    def lost_its_data(view: View, _: object) -> bool:
        loss = view[PINNED[LOSS]]
        return isinstance(loss, Dataset) and not loss.source.synthetic and loss is not view[DATA]

    return Setting(
        f"pin_{setting.name}",
        None,
        setting.parse,
        "Pin this case" if setting is DIVERGENCE else "",
        f"The `{setting.name}` of the pinned case, which needs a divergence and a loss.",
        f"as for `{setting.name}`",
        is_stale=lost_its_data,
    )


PINNED = {setting: _copy_of(setting) for setting in (*CASE, LAM, C, FORM)}


def get_pinned_view(view: View) -> View | None:
    """Get the settings that were pinned."""
    values = {setting: view[copy] for setting, copy in PINNED.items() if view[copy] is not None}
    return View(values) if values.keys() >= {DIVERGENCE, LOSS} else None


@once_per_view
def find_pinned(view: View) -> Scene | None:
    """Find the pinned case, at its point. In an exercise it could give the answer away."""
    if view[EXERCISE] or not (then := get_pinned_view(view)):
        return None
    case, lam, c = then.case, then[LAM], then[C]
    if not case.has_finite_points:
        return Scene(case, "plain", (1.0, 0.0), GHOST)
    point = (lam, c) if lam and c is not None else case.first_point()
    return Scene(case, then[FORM] if case.div.refinable else "plain", point, GHOST)


def find_ghost(view: View) -> Scene | None:
    """Find the pinned case, if it can be drawn."""
    ghost = find_pinned(view)
    return ghost if ghost and ghost.case.has_finite_points else None


def draw_pinned_level(view: View) -> list[Trace]:
    """Draw a line at the height of the pinned optimum."""
    if not (ghost := find_ghost(view)):
        return []
    return [Trace("pin-level", "pinned optimum", GHOST, ..., ghost.case.best.value, label="pinned")]


def offer_pin(view: View) -> Block:
    """Offer buttons that pin the view's case, and that take the pin away."""
    pin = offer(view, "Pin this case", {copy: view[x] for x, copy in PINNED.items()}, "pin")
    unpin = offer(view, "Unpin", dict.fromkeys(PINNED.values()), "unpin")
    return Group("row", [pin, unpin if view[PINNED[DIVERGENCE]] else None])


def mention_pin(caption: Caption, ghost: Scene | None, has_charts: bool) -> Caption:
    """Add a sentence to the caption that says what the ghost is, and whether it is drawn."""
    if not ghost:
        return caption
    case = ghost.case
    words = (
        f"{case.div.label} on {case.loss.label} at ρ = {number(case.budget)}, "
        f"with the optimum {number(case.best.value)}"
    )
    lead, brief = "Pinned, and drawn in grey", f"{caption.brief}. In grey: {{pin}}"
    if not (has_charts and case.has_finite_points):
        why = "this case has no chart" if case.has_finite_points else "its bound is infinite"
        lead, brief = f"Pinned, but not drawn because {why}", caption.brief
    return replace(
        caption,
        html=f'<span class="pinned">{lead}: {{pin}}.</span>{caption.html}',
        brief=brief,
        words={**caption.words, "pin": words},
    )
