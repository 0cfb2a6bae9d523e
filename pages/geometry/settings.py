"""Geometry's own settings, and the boxes for typing them."""

import math
import re
import reprlib
from dataclasses import replace
from functools import partial

import fdiv_core as fd
from fdiv_core.common import Parameter, exact_text
from pages.shell.blocks import Block, Columns, Input
from pages.shell.point import make_own_point
from pages.shell.settings import Changes, Setting
from pages.shell.view import DIVERGENCE, MATCH, View

Triple = tuple[float, ...]

LEAST_PROBABILITY = 0.001  # under π
_LOSS = Parameter("each loss", "h", "", -1e12, 1e12, closed=True)
_SHARE = Parameter("each probability of ν", "", "", 0, 1, closed=True, share=True)


def _number(parameter: Parameter, text: str) -> float:
    fraction = re.fullmatch(r"(\d{1,9})/([1-9]\d{0,8})", text.strip())
    return (
        parameter.check(int(fraction[1]) / int(fraction[2])) if fraction else parameter.parse(text)
    )


def _three(name: str, parameter: Parameter, text: str) -> Triple:
    """Semicolons or spaces part the numbers. Without either, commas do."""
    bare = text.strip(" ()[]")
    words = re.split(r"\s*;\s*|,?\s+" if re.search(r"[;\s]", bare) else ",", bare)
    if len(words) != 3:
        raise fd.InputError(f"{name} must be three numbers, got {reprlib.repr(text)}")
    return tuple(_number(parameter, word) for word in words)


def _law(name: str, least: float, text: str) -> Triple:
    law = _three(name, replace(_SHARE, name=f"each probability of {name}", low=least), text)
    if abs((total := math.fsum(law)) - 1) > 1e-9:
        raise fd.InputError(f"the probabilities of {name} must add up to 1, got {total:.10g}")
    return law


def _losses(text: str) -> Triple:
    losses = _three("losses", _LOSS, text)
    if max(losses) - min(losses) <= 1e-9 * max(map(abs, losses)) + 1e-100:
        raise fd.InputError(
            "the three losses must not all be equal, or every distribution has one mean"
        )
    return losses


_THREE = "three numbers between semicolons"
LOSSES: Setting[Triple] = Setting(
    "losses", (1.0, 3.0, 10.0), _losses, "The three losses", "The loss h of each outcome.", _THREE
)
PI: Setting[Triple] = Setting(
    "pi",
    (0.6, 0.3, 0.1),
    partial(_law, "π", LEAST_PROBABILITY),
    "The distribution π",
    "The probability of each outcome under π, the centre of the balls.",
    f"{_THREE}, each at least {LEAST_PROBABILITY}, that add up to 1",
    presented=True,
)
PROBE: Setting[Triple] = Setting(
    "probe",
    (0.75, 0.04, 0.21),
    partial(_law, "ν", 0.0),
    "Your distribution ν",
    "The probability of each outcome under a distribution ν, whose divergences from π are shown.",
    f"{_THREE} that add up to 1",
    presented=True,
)
POINT = make_own_point(DIVERGENCE, LOSSES, MATCH)


def _take_loss(place: int, view: View, text: str) -> Changes:
    losses = list(view[LOSSES])
    losses[place] = _number(_LOSS, text)
    return {LOSSES: _losses(";".join(map(exact_text, losses)))}


def loss_boxes(view: View) -> Block:
    """A box for each of the three losses."""
    boxes = [
        Input("text", f"loss-{k}", f"Loss h{'₁₂₃'[k]}", exact_text(h), partial(_take_loss, k))
        for k, h in enumerate(view[LOSSES])
    ]
    return Columns(boxes, gap="small") if view.offers(LOSSES) else None
