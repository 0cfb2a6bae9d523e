"""The ways in which a caller may give a loss: by name, as numbers, or as a SciPy law."""

import copyreg
import functools
import reprlib
from typing import Any, Protocol

from numpy.typing import ArrayLike
from scipy import stats

from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, look_up
from fdiv_core.common.specs import Spec
from fdiv_core.losses.base import Loss
from fdiv_core.losses.catalogue import LOSSES
from fdiv_core.losses.family import Family
from fdiv_core.losses.law import Law
from fdiv_core.losses.sample import sample_of


class _ScipyLaw(Protocol):
    def cdf(self, x: Any, /) -> Any: ...


LossLike = Loss | str | _ScipyLaw | ArrayLike


def loss(name: str | _ScipyLaw, **parameters: float) -> Loss:
    """A named law. Every family also takes `loc` and `scale`.

    `name` alone may also be the command line's spelling, or a frozen SciPy law.

    >>> loss("pareto", alpha=3).mean, loss("pareto:alpha=3").mean, loss(stats.pareto(3)).mean
    (1.5, 1.5, 1.5)
    """
    if not parameters and (hasattr(name, "cdf") or (isinstance(name, str) and ":" in name)):
        return as_loss(name)
    return look_up("loss", LOSSES, name)(parameters)


def as_loss(given: Any, name: str = "loss") -> Loss:
    """The loss that the argument `name` stands for, or else `InputError`."""
    if isinstance(given, Loss):
        return given
    if isinstance(given, str):
        return Spec.parse(name, LOSSES, given).build()
    if hasattr(given, "cdf") and not hasattr(given, "__array__"):  # a table may have such a column
        return _from_scipy(given, name)
    if not hasattr(given, "__len__"):
        raise InputError(
            f'{name} must be a Loss, a name such as "pareto:alpha=3", a list of numbers or a '
            f"frozen SciPy law; got {reprlib.repr(given)}"
        )
    return sample_of(name, given)


@functools.cache
def _scipy_families() -> dict[Any, Entry[Loss]]:
    """Each family, by its counterpart in SciPy, whose shapes come in the same order."""
    examples = ((entry, entry(entry.examples)) for entry in LOSSES.values())
    return {
        law.family.scipy_law if isinstance(law, Law) else getattr(stats, entry.name): entry
        for entry, law in examples
    }


def _from_scipy(law: Any, name: str) -> Loss:
    family = getattr(law, "dist", law)
    # By type, since a user's own law may take any name.
    entry = next((x for known, x in _scipy_families().items() if type(family) is type(known)), None)
    if entry is None:
        names = ", ".join(known.name for known in _scipy_families())
        raise InputError(
            f"{name} is a law whose tail is not known here. The tail decides whether a bound is "
            "finite, and no sample or integral can tell that. Use a frozen scipy.stats law of one "
            f"of these families: {names}. Or pass draws from the law, and get the bound for that "
            "sample alone"
        )
    if family is law:
        call = f"scipy.stats.{law.name}({law.shapes or ''})"
        raise InputError(f"{name} must be a frozen law, as {call} is, and not its whole family")
    shapes = family.shapes.split(", ") if family.shapes else []
    ours = dict(zip([*shapes, "loc", "scale"], entry.examples, strict=True))
    given = dict(zip(ours, law.args, strict=False)) | law.kwds
    return entry({ours[key]: value for key, value in given.items()})


def _unpickle_family(scipy_name: str, shapes: tuple[float, ...]) -> Family:
    law = as_loss(getattr(stats, scipy_name)(*shapes))
    assert isinstance(law, Law)
    return law.family


# A family holds local functions, so it is pickled as its name and its shapes.
copyreg.pickle(Family, lambda family: (_unpickle_family, (family.scipy_law.name, family.shapes)))
