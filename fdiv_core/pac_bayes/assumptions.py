"""What a certificate takes for granted about the loss, as checked numbers."""

import math
import reprlib
from dataclasses import dataclass
from typing import Any

from fdiv_core.common.arrays import Array, as_vector
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import LAMBDA, Parameter
from fdiv_core.divergences.base import Divergence

EPSILON = Parameter("epsilon", "ε", "Chance that the certificate fails", 0, 1, share=True)
MOMENT = Parameter("moment", "M", "For a power: bound on E E_π |R − r|^q", 0, closed=True)
GAP_VARIANCE = Parameter("gap_variance", "W", "Bound on E E_π (R − r)²", 0, closed=True)
VARIANCE = Parameter("variance", "V", "Bound on the variance of one loss", 0, closed=True)
SIGMA = Parameter("sub_gaussian", "σ", "Sub-Gaussian scale of one loss", 0, closed=True)
COUNT = Parameter("n", "n", "Number of independent observations", 1, 1e18, closed=True, whole=True)
RAW_ORDER = Parameter("raw_moment's k", "k", "Order of the raw moment", 1, 2, True, excluded=(1,))
RAW_MOMENT = Parameter("raw_moment's M", "M", "Bound on the mean of ℓ^k", 0, closed=True)
RANGE_END = Parameter("an end of loss_range", "", "The least or the largest loss")
METHODS = {
    "mcallester": "McAllester",
    "seeger": "Seeger",
    "catoni": "Catoni",
    "begin": "Bégin et al.",
}
_ABOUT_THE_LOSS = ("moment", "variance", "gap_variance", "raw_moment", "sub_gaussian", "loss_range")
_MOMENTS = (
    " Only a power p > 1 from the catalogue takes moment, which bounds E E_π |R − r|^q and is not "
    "divided by n. The variance of one loss is variance, and that of the mean loss is gap_variance."
)


class NotApplicable(Exception):
    """The reason why no rule is valid."""


def _pair(name: str, given: Any, expected: str) -> tuple[float, float]:
    first, *rest = as_vector(name, given).tolist()
    if len(rest) != 1:
        raise InputError(f"{name} must be {expected}")
    return first, rest[0]


@dataclass(frozen=True)
class Assumptions:
    """The arguments of `certificate` and `risk_bound` that do not depend on the data."""

    epsilon: float
    moment: float | None = None
    variance: float | None = None
    gap_variance: float | None = None
    raw_moment: tuple[float, float] | None = None
    sub_gaussian: float | None = None
    loss_range: tuple[float, float] | None = None
    n: float | None = None
    method: str | None = None
    lam: float | None = None

    @classmethod
    def checked(cls, epsilon: Any, **raw: Any) -> "Assumptions":
        """The assumptions from a caller's raw arguments, or else `InputError`."""
        given = {name: value for name, value in raw.items() if value is not None}
        for one in (MOMENT, VARIANCE, GAP_VARIANCE, SIGMA, COUNT, LAMBDA):
            if one.name in given:
                given[one.name] = one.check(given[one.name])
        if "method" in given:
            if not isinstance(method := given["method"], str) or method not in METHODS:
                raise InputError(
                    f"method must be one of {', '.join(METHODS)}; got {reprlib.repr(method)}"
                )
            given.setdefault("loss_range", (0, 1))
        if "loss_range" in given:
            expected = "two finite numbers, the lower first"
            low, high = given["loss_range"] = _pair("loss_range", given["loss_range"], expected)
            if not 0 < high - low < math.inf:
                raise InputError(f"loss_range must be {expected}")
        if "raw_moment" in given:
            expected = "(k, M), for losses ℓ ≥ 0 with E ℓ^k ≤ M"
            order, moment = _pair("raw_moment", given["raw_moment"], expected)
            given["raw_moment"] = RAW_ORDER.check(order), RAW_MOMENT.check(moment)
            if "loss_range" in given and given["loss_range"][0] < 0:
                raise InputError(
                    "raw_moment is for a loss that is never negative, but loss_range starts at "
                    f"{given['loss_range'][0]:g}. Leave out raw_moment"
                )
        if given.keys().isdisjoint(_ABOUT_THE_LOSS):
            raise InputError(f"a certificate needs an assumption: {' or '.join(_ABOUT_THE_LOSS)}")
        return cls(EPSILON.check(epsilon), **given)

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the largest loss, which are infinite if no range was given."""
        return self.loss_range or (-math.inf, math.inf)

    @property
    def width(self) -> float:
        """B, the width of the range."""
        return self.ends[1] - self.ends[0]

    def count(self, purpose: str) -> float:
        """n, or an `InputError` that says that `purpose` needs it."""
        if self.n is None:
            raise InputError(f"n, the number of observations, is needed with {purpose}")
        return self.n

    def check_used(self, div: Divergence, *used: str) -> None:
        """Raise `InputError` if more was given than these arguments, which the rule uses."""
        used = (*used, "epsilon", "method", "loss_range")  # a range caps every certificate
        unused = [name for name, x in vars(self).items() if x is not None and name not in used]
        if unused:
            subject = f"The bound of {METHODS[self.method]}" if self.method else "This certificate"
            raise InputError(
                f"{subject} for {div.label} does not use {' or '.join(unused)}. Leave "
                f"{'them' if unused[1:] else 'it'} out.{_MOMENTS * (self.moment is not None)}"
            )

    def check_risks(self, risks: Array) -> None:
        """Raise `NotApplicable` if these empirical risks refute an assumption."""
        low, high = self.ends
        if not low <= risks.min() <= risks.max() <= high:
            raise NotApplicable(
                f"The loss is not within [{low:g}, {high:g}]: some risk lies outside."
            )
        if self.raw_moment and risks.min() < 0:
            raise NotApplicable("raw_moment is for a loss that is never negative, but a risk is.")
