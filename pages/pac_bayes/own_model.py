"""The calculator's settings, and the call of the core that they stand for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from fdiv_core import pac_bayes
from fdiv_core.common import LAMBDA, Parameter, exact_text
from fdiv_core.formula import DivergenceSpec
from fdiv_core.reading import Reading
from pages.charts.case import CHI2, KL, power
from pages.shell.datasets import Source
from pages.shell.settings import Changes, Setting, choice, numeric
from pages.shell.view import DIVERGENCE, View

MOST_LINKED = 2000  # characters of typed risks
EMPTY = ""  # a box that waits for a number. A link spells it so, since left out it has a default
# Leaving a predictor out would change the prior after the data were seen.
WHOLE_LIST = {"complete": True}
_WITH_PRIOR = "risk\tprior\n"
_AS_LINKED = {"column": "risk", "weights": "prior", "decimal": ".", "missing": ()}


class TypedRisks(Source):
    """Typed text. Once the user has said how to read it, a link holds the numbers themselves."""

    def __str__(self) -> str:
        if self.choices == WHOLE_LIST or not isinstance(found := self.read(), Reading):
            return super().__str__()
        prior = np.ones(found.values.size) if found.weights is None else found.weights
        rows = (
            f"{exact_text(r)}\t{exact_text(p)}" for r, p in zip(found.values, prior, strict=True)
        )
        return _WITH_PRIOR + "\n".join(rows)


def _typed(text: str) -> Source:
    source = TypedRisks.typed(text, "the typed risks").choosing(**WHOLE_LIST)
    return source.choosing(**_AS_LINKED) if text.startswith(_WITH_PRIOR) else source


def _first_list(view: View, chosen: str) -> Changes:
    is_empty = chosen == "list" and not view[TYPED].content
    return {TYPED: _typed("risk\n0.21\n0.18\n0.25\n0.19\n0.40")} if is_empty else {}


def _empty_other_divergence(earlier: View, view: View) -> Changes:
    """Empty the box of the divergence from the prior, once it is for another divergence."""
    is_same = _about_the_loss(earlier)[0] == _about_the_loss(view)[0]
    return {} if is_same else {SPENT: EMPTY}


# None has a label, since a presentation never shows the calculator.
INPUT = choice(
    "own_input",
    "numbers",
    {
        "numbers": "The numbers of one posterior",
        "list": "A list of predictors",
        "file": "A file of predictors",
    },
    "",
    doc="What the calculator starts from. No link holds the file.",
    implies=_first_list,
)
TYPED: Setting[Source] = Setting(
    "own_risks",
    _typed(""),
    _typed,
    doc="One predictor's empirical risk a line. A second column may hold the prior's weights.",
    values=f"up to {MOST_LINKED:,} characters",
    in_link=lambda view: view[INPUT] == "list" and len(str(view[TYPED])) <= MOST_LINKED,
)
FILE: Setting[Source | None] = Setting("own_file", None)
KIND = choice(
    "own_kind",
    "variance",
    {
        "variance": "Independent losses, with a variance",
        "moment": "Independent losses, with a moment of order q ≤ 2",
        "raw_moment": "Independent losses ≥ 0, with a moment of order k",
        "sub_gaussian": "Independent sub-Gaussian losses",
        "bounded": "Independent bounded losses",
        "gap": "Any data, with a moment of the gap between the two risks",
    },
    "",
    doc="What the calculator assumes of the loss. That decides its divergence. Losses are "
    "independent if no one of them says anything about another.",
    reconcile=_empty_other_divergence,
)
METHOD = choice(
    "own_method",
    "seeger",
    pac_bayes.METHODS | {"own": "The sidebar's divergence"},
    "",
    doc="The calculator's bound for a bounded loss.",
    in_link=lambda view: view[KIND] == "bounded",
)
LABELS: dict[Setting[Any], str] = {}
_TIPS = {
    "risk": "the mean loss of your posterior on the data that you have",
    "budget": "how far your posterior has moved from the prior",
    "n": "how many observations the data have",
    "epsilon": "the chance that the data were so unlucky that the certificate is wrong",
    "variance": "the mean squared distance of one loss from its mean",
    "low_order": "the power q, between 1 and 2, that is known to have a finite mean",
    "central": "the mean of the q-th power of the distance between a loss ℓ and its mean R",
    "k": "the power k, between 1 and 2, that is known to have a finite mean",
    "raw_moment": "the mean of the k-th power of a loss ℓ",
    "sigma": "the width of a normal distribution whose tails are at least as heavy as the loss's",
    "low": "the least value that a loss can take",
    "high": "the largest value that a loss can take",
    "order": "the power q, above 1, that is known to have a finite mean",
    "moment": "the mean of the q-th power of the gap between the true and the empirical risk",
    "lam": "a scale that you fix before seeing the data. With none, a good one is chosen",
}
_IF_EMPTY = {"lam": None, "budget": EMPTY}  # the boxes that may be left empty


def _number(
    name: str, parameter: Parameter, default: Any, label: str, needed: Callable[[View], bool]
) -> Setting[Any]:
    """A box that is shown, and is in the link, only while it is `needed`."""
    made = numeric(parameter, default, "", doc=f"In the calculator: {_TIPS[name]}.", in_link=needed)
    parse = made.parse
    assert parse
    if name in _IF_EMPTY:
        made = replace(made, parse=lambda text: parse(text) if text.strip() else _IF_EMPTY[name])
    LABELS[made := replace(made, name=f"own_{name}")] = label
    return made


def _assuming(*kinds: str) -> Callable[[View], bool]:
    return lambda view: view[KIND] in kinds


def _has_one_posterior(view: View) -> bool:
    return view[INPUT] == "numbers"


def _has_scale(view: View) -> bool:
    spec, assumed = _about_the_loss(view)
    return spec == KL and assumed.get("method", "catoni") == "catoni"


_ORDER = Parameter("q", "q", "", 1.001, 1000, closed=True)
_LOW_ORDER, _M, _END = replace(_ORDER, high=2), pac_bayes.MOMENT, pac_bayes.RANGE_END

RISK = _number("risk", pac_bayes.RISK, 0.21, "Empirical risk", _has_one_posterior)
SPENT = _number(
    "budget", pac_bayes.DIVERGENCE_VALUE, 1.5, "Divergence from the prior", _has_one_posterior
)
_N = _number("n", pac_bayes.COUNT, 1000, "Observations n", lambda view: view[KIND] != "gap")
EPSILON = _number(
    "epsilon", pac_bayes.EPSILON, 0.05, "Chance ε that the certificate fails", lambda view: True
)
_VARIANCE = _number(
    "variance", pac_bayes.VARIANCE, 0.25, "Variance V of one loss, at most", _assuming("variance")
)
_Q = _number("low_order", _LOW_ORDER, 1.5, "Order q, up to 2", _assuming("moment"))
_CENTRAL = _number(
    "central", _M, 0.3, "Moment of order q about the mean, at most", _assuming("moment")
)
_K = _number("k", replace(_LOW_ORDER, name="k"), 2, "Order k, up to 2", _assuming("raw_moment"))
_RAW = _number("raw_moment", _M, 0.3, "Moment M of order k, at most", _assuming("raw_moment"))
_SIGMA = _number("sigma", pac_bayes.SIGMA, 0.5, "Sub-Gaussian scale σ", _assuming("sub_gaussian"))
_LOW = _number("low", _END, 0, "Least loss", _assuming("bounded"))
_HIGH = _number("high", _END, 1, "Largest loss", _assuming("bounded"))
_GAP_ORDER = _number("order", _ORDER, 2, "Order q", _assuming("gap"))
_GAP_MOMENT = _number("moment", _M, 0.00025, "Moment M of the gap, at most", _assuming("gap"))
_LAM = _number("lam", LAMBDA, None, "Scale λ (optional)", _has_scale)

SETTINGS: tuple[Setting[Any], ...] = (INPUT, TYPED, FILE, KIND, METHOD, *LABELS)


def _power_for(order: float) -> DivergenceSpec:
    return CHI2 if order == 2 else power(order / (order - 1))


def _about_the_loss(view: View) -> tuple[DivergenceSpec, dict[str, Any]]:
    n, method = view[_N], view[METHOD]
    match view[KIND]:
        case "variance":
            return CHI2, {"variance": view[_VARIANCE], "n": n}
        case "moment":
            of_mean = pac_bayes.low_order(view[_Q], np.array(view[_CENTRAL]), n, 0)
            return _power_for(view[_Q]), {"moment": float(of_mean)}
        case "gap":
            return _power_for(view[_GAP_ORDER]), {"moment": view[_GAP_MOMENT]}
        case "raw_moment":
            return KL, {"raw_moment": (view[_K], view[_RAW]), "n": n}
        case "sub_gaussian":
            return KL, {"sub_gaussian": view[_SIGMA], "n": n}
    bounded = {"loss_range": (view[_LOW], view[_HIGH]), "n": n}
    if method == "own":
        return view[DIVERGENCE], bounded
    return CHI2 if method == "begin" else KL, bounded | {"method": method}


def assumed(view: View) -> tuple[DivergenceSpec, dict[str, Any]]:
    """The divergence, and the arguments that `fd.risk_bound` and `fd.certificate` share."""
    spec, given = _about_the_loss(view)
    scale = {"lam": view[_LAM]} if view[_LAM] and _has_scale(view) else {}
    return spec, {"epsilon": view[EPSILON], **given, **scale}
