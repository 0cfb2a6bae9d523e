"""What the boards of Data share: its settings, its view of the sample, and a few controls."""

from collections.abc import Set
from dataclasses import replace
from typing import Any

import numpy as np

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.common import Parameter
from fdiv_core.losses import cached
from fdiv_core.risk import entropic_budget
from pages.charts.case import KL
from pages.charts.panel import Caption, Slider
from pages.charts.scales import Warp, digits_apart, number
from pages.shell.datasets import Dataset, example
from pages.shell.loss_controls import USUAL_FITTED_SHARE
from pages.shell.settings import Setting, numeric
from pages.shell.summary import caption
from pages.shell.view import (
    AWAITS_DATA,
    BUDGET,
    CASE,
    DATA,
    DIVERGENCE,
    FIT_TAIL,
    LOSS,
    TRANSFORM,
    View,
    once_per_view,
)

CONFIDENCE: Setting[float] = numeric(
    risk.CONFIDENCE,
    0.95,
    "level of the value at risk",
    "moment",
    implies=lambda view, level: {BUDGET: entropic_budget(level)} if is_entropic(view) else {},
)
TOP = numeric(
    replace(risk.SHARE, name="top"),
    USUAL_FITTED_SHARE,
    "share of the sample that the tail is fitted to",
    "price",
    implies=lambda view, share: {FIT_TAIL: share} if view[FIT_TAIL] else {},
)


def is_new_data(view: View, changed: Set[Setting[Any]]) -> bool:
    """Whether a number in the units of the earlier loss has lost its meaning."""
    return TRANSFORM in changed or (DATA in changed and AWAITS_DATA not in changed)


LEVEL: Setting[float | None] = numeric(
    Parameter("level", "μ", "A mean to reach"),
    None,
    "mean to reach",
    "shift",
    doc="A mean to reach. With none, it lies between the mean and the 90% CVaR.",
    is_stale=is_new_data,
)

READS = (DATA, *CASE)  # by every chart of the page
_NEAR_ONE = Warp(1.0, 1e-6)

value_at_risk = cached(fd.value_at_risk)
conditional_value_at_risk = cached(fd.conditional_value_at_risk)


def dataset_of(view: View) -> Dataset:
    """The user's data, or else the synthetic example."""
    return view[DATA] or example()


@once_per_view
def on_the_sample(view: View) -> View:
    """Make the view in which the data are the outcome, whatever distribution is chosen."""
    shown = view.update({LOSS: dataset_of(view), TOP: view[FIT_TAIL] or view[TOP]})
    return shown.reset(*shown.conflicts())


@once_per_view
def on_the_rows(view: View) -> View:
    """Make the view in which the loss has a value for each row, and so no fitted tail."""
    return on_the_sample(view).update({FIT_TAIL: None})


def is_entropic(view: View) -> bool:
    """Whether the budget is KL's for the level β, and so moves with it."""
    return view[DIVERGENCE] == KL and view[BUDGET] == entropic_budget(view[CONFIDENCE])


def streams(view: View) -> bool:
    """Whether the sample is small enough for Python to answer during a drag."""
    return view.size <= 100_000


def percent(share: float) -> str:
    """With as many digits as tell it from 100%."""
    return f"{number(100 * share, max(6, digits_apart([share, 1.0])))}%"


def share_slider(view: View, setting: Setting[float]) -> Slider:
    """For a level such as 95%, with as much room for each further 9."""
    span = _NEAR_ONE.position(np.array([min(view[setting], 0.5), max(view[setting], 0.9999)]))
    return setting.slider(view[setting], tuple(span), _NEAR_ONE, stream=streams(view))


def reminder(view: View) -> Caption:
    """The case in brief, for the panels below the first."""
    html = "The budget is <i>ρ</i> = <b>{budget}</b> in <b>{divergence}</b>, around <b>{loss}</b>."
    return replace(caption(view, budget=number(view[BUDGET])), html=html)


def find_reach(loss: fd.Loss) -> float:
    """Find where a slider over the losses ends."""
    return loss.h_max if loss.bounded else value_at_risk(loss, 1 - 1e-6)
