"""Ways to choose the budget: each is a sentence, and a button that applies it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import fdiv_core as fd
from fdiv_core import risk
from fdiv_core.common import Parameter
from fdiv_core.losses import cached
from pages.charts.case import KL
from pages.charts.panel import Controls, Slider
from pages.charts.scales import DIGITS, Warp, digits_apart, extra_digits, holding, number, rounded
from pages.data.answers import (
    CONFIDENCE,
    LEVEL,
    READS,
    conditional_value_at_risk,
    find_reach,
    is_new_data,
    on_the_rows,
    on_the_sample,
    percent,
    share_slider,
    streams,
)
from pages.data.events import ABOVE, threshold
from pages.shell.blocks import Block, Button, Text, escape_markdown, offer, plain
from pages.shell.boards import Board
from pages.shell.loss_controls import offer_fit_as_remedy
from pages.shell.settings import Changes, Setting, numeric
from pages.shell.view import BUDGET, DIVERGENCE, FIT_TAIL, View

COVERAGE = numeric(replace(risk.COVERAGE, name="coverage"), 0.95, "confidence", "moment")
TIMES = numeric(
    Parameter("times", "r", "How many times as likely a large loss is to become", 1, 1e12, True),
    2.0,
    "times as likely",
    "price",
)


def _limit(name: str, side: str) -> Setting[float | None]:
    meaning = f"For the confidence interval, a loss {side} this counts as this"
    parameter = Parameter(f"interval_{name}", "M", meaning)
    return numeric(parameter, None, "", is_stale=is_new_data)


_SIDES = {"floor": "below", "clip": "above"}  # by the arguments of `mean_interval`
LIMITS = {name: _limit(name, side) for name, side in _SIDES.items()}

_budget_for = cached(fd.budget_for)


def limits(view: View) -> dict[str, float]:
    """The clip and the floor of the confidence interval, if it has them."""
    return {name: x for name, setting in LIMITS.items() if (x := view[setting]) is not None}


@cached
def _interval(div: fd.Divergence, loss: fd.Loss, confidence: float, *limits: Any) -> risk.Interval:
    return fd.mean_interval(div, loss, confidence, **dict(limits))


def interval(view: View) -> risk.Interval:
    """The confidence interval for the mean of the view's loss."""
    return _interval(view.div, on_the_rows(view).loss, view[COVERAGE], *limits(view).items())


def mean_to_reach(view: View) -> float:
    """The chosen mean, or else a round one that is well above the sample's."""
    if (chosen := view[LEVEL]) is not None:
        return chosen
    loss = on_the_rows(view).loss
    return rounded((loss.mean + conditional_value_at_risk(loss, 0.9)) / 2, loss.spread / 10)


def _rho(budget: float) -> str:
    return f"ρ\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{number(budget)}"


def _offer_budget(view: View, label: str, changes: Changes, key: str) -> Block:
    """Offer a button that applies a card, or if it is in use, say so and give its result."""
    if any(view[setting] != value for setting, value in changes.items()):
        return offer(view, label, changes, f"use-{key}")
    digits = DIGITS + extra_digits(view.loss)
    mean, worst = (number(x, digits) for x in (view.loss.mean, view.case.best.value))
    result = f"The worst-case mean is **{worst}**, where the mean of the data is {mean}."
    return Text(f"**In use.** {result}", "success")


def _use(view: View, budget: float, key: str) -> Block:
    return _offer_budget(view, f"Use ρ = {number(budget)}", {BUDGET: budget}, key)


def _describe_limits(levels: dict[str, float]) -> str:
    return " and ".join(
        f"{side} at {number(levels[name], 15)}" for name, side in _SIDES.items() if name in levels
    )


def _cover_sampling(view: View) -> Iterator[Block]:
    try:
        found = interval(view)
    except risk.HeavyTail as doubt:
        yield plain(f"{doubt.cause} Do you want one for the mean of the clipped loss?", "warning")
        changes: Changes = {LIMITS[name]: level for name, level in doubt.remedy.items()}
        yield Button(f"Clip the loss {_describe_limits(doubt.remedy)}", changes, "interval-clip")
    except fd.InputError as error:
        yield plain(error)
    else:
        digits = max(digits_apart([found.low, found.high]), DIGITS + extra_digits(view.loss))
        clipped, is_fitted = _describe_limits(limits(view)), bool(view[FIT_TAIL])
        mean = f"mean of the loss, **clipped {clipped}**," if clipped else "mean"
        yield Text(
            f"If the rows are independent draws, the true {mean} lies **between "
            f"{number(found.low, digits)} and {number(found.high, digits)}**, with about "
            f"{percent(view[COVERAGE])} confidence. Those are the least and the largest mean "
            f"within {_rho(found.budget)} of the rows{' without the fitted tail' * is_fitted}."
        )
        if not (clipped or is_fitted):  # or else the page's bound is on another loss
            yield _use(view, found.budget, "sampling")
    if limits(view):
        yield Button("Remove the clip", dict.fromkeys(LIMITS.values()), "interval-unclip")


def _mean_slider(view: View) -> Slider:
    loss, mean = view.loss, mean_to_reach(view)
    warp = Warp(loss.centre, loss.spread)
    span = (min(warp.position(mean), 0.0), max(warp.position(max(mean, find_reach(loss))), 0.1))
    return LEVEL.slider(mean, span, warp, stream=streams(view))


def _stress_mean(view: View) -> Iterator[Block]:
    loss, mean = view.loss, mean_to_reach(view)
    digits = max(DIGITS + extra_digits(loss), digits_apart([loss.mean, mean, loss.h_max]))
    subject, needed = f"a mean of {number(mean, digits)}", _budget_for(view.div, loss, mean)
    if mean > loss.h_max:
        yield Text(f"No budget allows {subject}: the largest loss is {number(loss.h_max, digits)}.")
        yield offer_fit_as_remedy(view, "mean-fit")
    elif needed is None or needed > 1e300:
        yield plain(f"Under {view.div.label}, no finite budget allows {subject}.")
    elif mean <= loss.mean:
        yield Text(f"The mean is {number(loss.mean, digits)} already, so that takes no budget.")
    elif not needed:
        yield plain(f"Under {view.div.label}, any budget above 0 allows a mean of +∞.")
    else:
        yield Text(f"The least budget that allows **{subject}** is {_rho(needed)}.")
        yield _use(view, needed, "mean")


def _times_slider(view: View) -> Slider:
    return TIMES.slider(view[TIMES], holding((1, 100), view[TIMES]), stream=streams(view))


def _stress_event(view: View) -> Iterator[Block]:
    times, x = view[TIMES], threshold(view)
    chance = fd.survival(view.loss, x)
    event = f"a loss above {number(x, 15)}"
    wish = f"{event} become {number(times)} times as likely"
    if not 0 < (raised := times * chance) <= 1:
        yield Text(f"No budget lets {wish}: its chance is {number(chance)}.")
    elif (needed := view.div.between([raised, 1 - raised], [chance, 1 - chance])) == math.inf:
        yield Text(f"Under {escape_markdown(view.div.label)}, no finite budget lets {wish}.")
    else:
        yield Text(
            f"The least budget that lets **{wish}** is {_rho(needed)}. Its chance then "
            f"goes from {number(chance)} to {number(raised)}."
        )
        yield _use(view, needed, "event")


def _follow_convention(view: View) -> Iterator[Block]:
    budget, level = risk.entropic_budget(view[CONFIDENCE]), percent(view[CONFIDENCE])
    sentence = (
        f"By convention, the **entropic value at risk** at the level β = {level} is the bound for "
        f"KL at ρ = −ln(1 − β) = {number(budget)}. This β, which you set at the top, says how "
        "cautious you are. It says nothing about sampling error."
    )
    changes: Changes = {DIVERGENCE: KL, BUDGET: budget}
    yield Text(sentence)
    yield _offer_budget(view, f"Use KL with ρ = {number(budget)}", changes, "entropic")


def _make_card(
    title: str,
    slider: Callable[[View], Slider] | None,
    words: Callable[[View], Iterator[Block]],
    *reads: Setting[Any],
) -> Board:
    return Board(
        title.lower().replace(" ", "-"),
        controls=lambda view: slider and Controls([slider(view)]),
        above=lambda view: [Text(f"**{title}.**")],
        below=words,
        also_reads=(*READS, *reads),
        sees=on_the_sample,
    )


_coverage_slider = partial(share_slider, setting=COVERAGE)
CARDS = [
    _make_card(
        "Cover the sampling error", _coverage_slider, _cover_sampling, COVERAGE, *LIMITS.values()
    ),
    _make_card("Follow a convention", None, _follow_convention, CONFIDENCE),
    _make_card("Stress the mean", _mean_slider, _stress_mean, LEVEL),
    _make_card("Stress the large losses", _times_slider, _stress_event, TIMES, ABOVE),
]
