"""The layout of PAC-Bayes."""

import math
from collections.abc import Iterator

import numpy as np

from fdiv_core.common import significant
from pages.pac_bayes import calculator, own_model
from pages.pac_bayes.boards import CERTIFICATES, LEARNING, RATES, REALISED, REPEATED, choose_cap
from pages.pac_bayes.export import export
from pages.pac_bayes.own_model import METHOD
from pages.pac_bayes.settings import (
    CAP,
    EXPERIMENTS,
    LISTED,
    PART,
    PROBLEM,
    USUAL_NOISE,
    has_mean,
)
from pages.shell import controls
from pages.shell.blocks import Block, Group, Heading, Link, Opening, Section
from pages.shell.loss_controls import choose_distribution, choose_transform, offer_fitted_tail
from pages.shell.page import Page
from pages.shell.settings import Changes
from pages.shell.view import CLIP, LOSS, PRESENT, SEED, View

_HOW_TO_MEASURE = r"""
A predictor is one candidate forecast. Before you see the data, give each predictor a weight. These
weights are the prior. The weights that you learn from the data are the posterior, and a divergence
measures how far they have moved. What you assume decides which divergence is needed,
such as χ² or KL.

- If you pick one of $N$ predictors that the prior weights equally, χ² is $N - 1$, and KL is the
  natural logarithm of $N$.
- If a predictor has the weight $a$ in the prior and $b$ in the posterior, add up $(b - a)^2 / a$
  over all predictors for χ², or $b \ln(b / a)$ for KL. For the power $p$, add up $a (b / a)^p$,
  and subtract 1.
- If both are normal distributions with the width $w$, and their centres lie $d$ apart, χ² is
  $e^{2K} - 1$, where $K = d^2 / (2 w^2)$ is KL.

If you give the calculator a list of predictors, it finds the posterior and its divergence for you.
"""


def _cap_stops(view: View, cap: float) -> list[float]:
    return [significant(10.0 ** round(math.log10(cap)) * x) for x in np.geomspace(0.03, 30, 40)]


def _show_simulation(view: View) -> Iterator[Block]:
    tip = "Use min(|Y − θ|, M). The loss is then bounded, and the classical bounds apply too."
    choices = [
        choose_distribution(view, "Noise", "The distribution of each observation Y."),
        choose_transform(view, view.outcome, "Observation Y of the noise x"),
        offer_fitted_tail(view),
        controls.clip(view, CAP, tip, choose_cap, _cap_stops),
        controls.control(view, LISTED),
        controls.divergence(view, "Also try a certificate from", with_need=False),
        controls.control(view, SEED, label="Seed of the random data"),
    ]
    yield Group("sidebar", choices)
    yield LEARNING
    if has_mean(view):
        yield CERTIFICATES
        yield [Heading("What do fewer data and more certainty cost?"), RATES]
        yield [Heading("Do they hold?"), REPEATED]
        yield Group("fold", REALISED, "Where does the margin come from?")


def _show_calculator(view: View) -> Iterator[Block]:
    if METHOD.in_link(view) and view[METHOD] == "own":
        yield Group("sidebar", controls.divergence(view, with_need=False))
    yield Section("own", calculator.calculator_section, size=view.size)
    yield Heading("How do I get the divergence from the prior?", _HOW_TO_MEASURE)
    yield Link("two-distributions", "Measure it between two named distributions →")


def _show(view: View) -> Iterator[Block]:
    is_own = view[PART] == "calculator" and not view[PRESENT]
    yield Opening(
        "How well will a forecast that was learnt from data do on new data?",
        "Its mean loss on the data that you have may mislead you, so the PAC-Bayes method adds a "
        "safety margin, and calls the sum a certificate.",
    )
    yield Group("sidebar", None if view[PRESENT] else controls.control(view, PART, "radio"))
    yield from _show_calculator(view) if is_own else _show_simulation(view)


def _choose_defaults(view: View) -> Changes:
    """Choose the noise, and a clip at the level that the other pages have, if that can be one."""
    level = view[CLIP]
    return {LOSS: USUAL_NOISE, CAP: level if level and 1e-60 < level < 1e60 else None}


PAGE = Page(
    "pac-bayes",
    "PAC-Bayes",
    (PART, *PROBLEM, EXPERIMENTS, *own_model.SETTINGS),
    [LEARNING, CERTIFICATES, RATES, REPEATED, REALISED],
    _show,
    export=export,
    defaults=_choose_defaults,
)
