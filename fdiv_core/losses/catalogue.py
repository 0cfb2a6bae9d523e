"""The loss families by name. A new family is one function in `families` and one entry here."""

import math
from collections.abc import Callable

import numpy as np

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, Parameter, look_up
from fdiv_core.losses import families
from fdiv_core.losses.base import Loss
from fdiv_core.losses.law import Law
from fdiv_core.losses.sample import Sample

LOC = Parameter("loc", "loc", "Added to the loss", example=0, slider=(-10, 10), optional=True)
SCALE = Parameter("scale", "scale", "Multiplies the loss", low=0, slider=(0.1, 10), optional=True)


def _positive(name: str, symbol: str, meaning: str, example: float, *slider: float) -> Parameter:
    return Parameter(name, symbol, meaning, low=0, example=example, slider=(slider[0], slider[1]))


def _entry(
    name: str, title: str, make: Callable[..., Loss | families.Family], *shapes: Parameter
) -> Entry[Loss]:
    @quietly
    def build(loc: float, scale: float, **given: float) -> Loss:
        shown = [f"{given[shape.name]:.12g}" for shape in shapes]
        shown += [f"loc={loc:g}"] * (loc != 0) + [f"scale={scale:g}"] * (scale != 1)
        label = f"{title}({', '.join(shown)})" if shown else title
        standard = make(**given)
        if isinstance(standard, families.Family):
            built: Loss = Law(standard, label, loc, scale)
            overflows = math.isfinite(standard.high) and not built.bounded
        else:
            values, masses = standard.atoms()
            built = Sample(loc + scale * values, masses, label)
            overflows = not built.bounded
        if overflows:
            raise InputError("loc and scale must keep the loss below 1.8e308")
        return built

    return Entry(name, title, build, (*shapes, LOC, SCALE))


def _bernoulli(p: float) -> Loss:
    masses = np.array([1 - p, p])
    return Sample(np.array([0.0, 1.0])[masses > 0], masses[masses > 0])


_INDEX = _positive("alpha", "α", "Tail index: moments exist below this order", 3, 0.5, 8)
_XI = Parameter("xi", "ξ", "Shape: the tail index is 1/ξ", example=0.3, slider=(-1, 1.5))
_DF = _positive("df", "df", "Degrees of freedom, also the tail index", 4, 1, 12)
_SIGMA = _positive("sigma", "σ", "Standard deviation of log h", 1, 0.1, 2.5)
_WEIBULL = _positive("shape", "k", "Shape: the tail is heavy below 1", 0.5, 0.25, 4)
_GAMMA = _positive("shape", "k", "Shape", 2, 0.2, 10)
_A = _positive("a", "a", "Shape near 0", 2, 0.2, 10)
_B = _positive("b", "b", "Shape near 1", 5, 0.2, 10)
_P = Parameter("p", "p", "Probability of a loss of 1", 0, 1, closed=True, example=0.1, share=True)

LOSSES = {
    entry.name: entry
    for entry in [
        _entry("pareto", "Pareto", families.pareto, _INDEX),
        _entry("gpd", "Generalised Pareto", families.gpd, _XI),
        _entry("student_t", "Student t", families.student_t, _DF),
        _entry("lognormal", "Lognormal", families.lognormal, _SIGMA),
        _entry("weibull", "Weibull", families.weibull, _WEIBULL),
        _entry("frechet", "Fréchet", families.frechet, _INDEX),
        _entry("loglogistic", "Log-logistic", families.loglogistic, _INDEX),
        _entry("normal", "Normal", families.normal),
        _entry("exponential", "Exponential", families.exponential),
        _entry("gamma", "Gamma", families.gamma, _GAMMA),
        _entry("uniform", "Uniform", families.uniform),
        _entry("beta", "Beta", families.beta, _A, _B),
        _entry("bernoulli", "Bernoulli", _bernoulli, _P),
    ]
}


def loss(name: str, **parameters: float) -> Loss:
    """A named law. Every family also takes `loc` and `scale`.

    >>> loss("pareto", alpha=3).mean
    1.5
    """
    return look_up("loss", LOSSES, name)(parameters)
