"""The layout of PAC-Bayes."""

import math
from collections.abc import Iterator

import numpy as np

from fdiv_core.common import significant
from pages.pac_bayes import calculator, own_model
from pages.pac_bayes.boards import CERTIFICATES, LEARNING, RATES, REALISED, REPEATED, choose_cap
from pages.pac_bayes.export import export
from pages.pac_bayes.settings import (
    CAP,
    EXPERIMENTS,
    LISTED,
    PROBLEM,
    has_mean,
)
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Section
from pages.shell.loss_controls import choose_distribution, choose_transform, offer_fitted_tail
from pages.shell.page import Page
from pages.shell.view import PRESENT, SEED, View


def _cap_stops(view: View, cap: float) -> list[float]:
    return [significant(10.0 ** round(math.log10(cap)) * x) for x in np.geomspace(0.03, 30, 40)]


def _show(view: View) -> Iterator[Block]:
    tip = "Use min(|Y − θ|, M). The loss is then bounded, and the classical bounds apply too."
    choices = [
        choose_distribution(view, "Noise", "The distribution of each observation Y."),
        choose_transform(view, view.outcome, "Observation Y of the noise x"),
        offer_fitted_tail(view),
        controls.clip(view, CAP, tip, choose_cap, _cap_stops),
        controls.control(view, LISTED),
        controls.divergence(view, "One more divergence", with_need=False),
        controls.control(view, SEED),
    ]
    yield Group("sidebar", choices)
    yield LEARNING
    if has_mean(view):
        yield CERTIFICATES
        yield [Heading("What do fewer data and more certainty cost?"), RATES]
        yield [Heading("Do they hold?"), REPEATED]
        yield Group("fold", REALISED, "Where does the margin come from?")
    if not view[PRESENT]:
        yield Heading("A certificate for your own model")
        yield Section("own", calculator.calculator_section, size=view.size)


PAGE = Page(
    "pac-bayes",
    "PAC-Bayes",
    (*PROBLEM, EXPERIMENTS, *own_model.SETTINGS),
    [LEARNING, CERTIFICATES, RATES, REPEATED, REALISED],
    _show,
    export=export,
)
