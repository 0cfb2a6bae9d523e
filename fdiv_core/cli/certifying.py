"""The options of `fdiv risk-bound`, and its report."""

import argparse
from typing import Any

from fdiv_core.common.parameters import LAMBDA
from fdiv_core.divergences.base import Divergence
from fdiv_core.pac_bayes import assumptions
from fdiv_core.pac_bayes.certificate import DIVERGENCE_VALUE, RISK, risk_bound

_NUMBERS = (
    RISK,
    DIVERGENCE_VALUE,
    assumptions.EPSILON,
    assumptions.COUNT,
    assumptions.VARIANCE,
    assumptions.GAP_VARIANCE,
    assumptions.MOMENT,
    assumptions.SIGMA,
    LAMBDA,
)
_PAIRS = {
    "raw_moment": (assumptions.RAW_ORDER, assumptions.RAW_MOMENT),
    "loss_range": (assumptions.RANGE_END, assumptions.RANGE_END),
}


def add_options(command: argparse.ArgumentParser) -> None:
    """One option for each argument of `risk_bound`."""
    add = command.add_argument
    for number in _NUMBERS:
        flag, is_needed = f"--{number.name.replace('_', '-')}", number in (RISK, DIVERGENCE_VALUE)
        add(flag, metavar=number.symbol, required=is_needed, help=number.meaning)
    add("--raw-moment", nargs=2, metavar=("k", "M"), help="Losses ℓ ≥ 0, with E ℓ^k ≤ M")
    add("--loss-range", nargs=2, metavar=("LOW", "HIGH"), help="The least and the largest loss")
    add("--method", choices=assumptions.METHODS, help="A named bound for a bounded loss")


def report(div: Divergence, options: argparse.Namespace) -> dict[str, Any]:
    """The certificate that these options ask for."""
    texts = {name: text for name, text in vars(options).items() if text is not None}
    given: dict[str, Any] = {x.name: x.parse(texts[x.name]) for x in _NUMBERS if x.name in texts}
    for name in _PAIRS.keys() & texts.keys():
        given[name] = [x.parse(text) for x, text in zip(_PAIRS[name], texts[name], strict=True)]
    found = risk_bound(div, method=options.method, **given)
    status = "vacuous" if found.vacuous else "certified" if found.applicable else "inapplicable"
    about = {"risk": found.empirical_risk, "divergence": div.label}
    return {"value": found.value, "status": status, "reason": found.reason, **about}
