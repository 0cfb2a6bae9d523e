"""The ways in which a caller may give a loss: by name, as numbers, or as a SciPy distribution."""

import reprlib
from collections.abc import Iterable
from typing import Any, Protocol

from numpy.typing import ArrayLike

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import look_up
from fdiv_core.common.specs import Spec
from fdiv_core.losses.base import Loss
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.from_scipy import convert_scipy
from fdiv_core.losses.mixing import mix, parse_mixture
from fdiv_core.losses.sample import sample_of


class _ScipyLaw(Protocol):
    def cdf(self, x: Any, /) -> Any: ...


LossLike = Loss | str | _ScipyLaw | ArrayLike


def loss(name: str | _ScipyLaw, **parameters: float) -> Loss:
    """A named distribution. Every family also takes `loc` and `scale`.

    `name` alone may also be the command line's spelling, or a frozen SciPy distribution.

    >>> from scipy import stats
    >>> loss("pareto", alpha=3).mean, loss("pareto:alpha=3").mean, loss(stats.pareto(3)).mean
    (1.5, 1.5, 1.5)
    """
    if not parameters and (hasattr(name, "cdf") or (isinstance(name, str) and name not in LOSSES)):
        return as_loss(name)
    return look_up("loss", LOSSES, name)(parameters)


def mixture(parts: Iterable[tuple[float, LossLike]]) -> Loss:
    """Mix several losses, each given as (weight, loss). The weights are scaled to sum to 1.

    >>> round(mixture([(0.4, "normal:loc=-3"), (0.6, "normal:loc=3")]).mean, 9)
    0.6
    >>> round(loss("0.4*normal:loc=-3 + 0.6*normal:loc=3").mean, 9)
    0.6
    """
    try:
        weights, losses = zip(*parts, strict=True)
    except (TypeError, ValueError):
        got = reprlib.repr(parts)
        raise InputError(f"parts must be a list of (weight, loss) pairs, got {got}") from None
    return mix(weights, [as_loss(given, "each part") for given in losses])


def parse_loss(text: str, name: str = "loss") -> Spec[Loss]:
    """Parse the spelling of a named distribution, or of a mixture of them."""
    return parse_mixture(text, name) if "*" in text else Spec.parse(name, LOSSES, text)


def names_a_distribution(given: object) -> bool:
    """Say whether `given` is a distribution in its own right, and not a plain list of numbers."""
    return isinstance(given, Loss | str) or _is_from_scipy(given)


def _is_from_scipy(given: object) -> bool:
    return hasattr(given, "cdf") and not hasattr(given, "__array__")  # a table may have a column


def as_loss(given: Any, name: str = "loss") -> Loss:
    """The loss that the argument `name` stands for, or else `InputError`."""
    if isinstance(given, Loss):
        return given
    if isinstance(given, str):
        return parse_loss(given, name).build()
    if _is_from_scipy(given):
        return convert_scipy(given, name)
    if not hasattr(given, "__len__"):
        raise InputError(
            f'{name} must be a Loss, a name such as "pareto:alpha=3", a list of numbers or a '
            f"frozen SciPy distribution; got {reprlib.repr(given)}"
        )
    return sample_of(name, given)
