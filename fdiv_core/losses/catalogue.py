"""The loss families by name. A new family is one `_listed` function here."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy import special, stats

from fdiv_core.common.arrays import Array, quietly, softplus
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, Parameter
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.ends import LINEAR, End, Order, Term
from fdiv_core.losses.family import Family, Named, Position
from fdiv_core.losses.law import Law
from fdiv_core.losses.sample import Sample

_Maker = TypeVar("_Maker", bound=Callable[..., Loss | Family])

INF = math.inf
_LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)

LOSSES: dict[str, Entry[Loss]] = {}
LOC = Parameter("loc", "loc", "Added to the loss", example=0, slider=(-10, 10), optional=True)
SCALE = Parameter("scale", "scale", "Multiplies the loss", low=0, slider=(0.1, 10), optional=True)


def _positive(name: str, symbol: str, meaning: str, example: float, *slider: float) -> Parameter:
    return Parameter(name, symbol, meaning, low=0, example=example, slider=(slider[0], slider[1]))


def _entry(
    name: str, title: str, make: Callable[..., Loss | Family], *shapes: Parameter
) -> Entry[Loss]:
    @quietly
    def build(loc: float, scale: float, **given: float) -> Loss:
        shown = [f"{given[shape.name]:.12g}" for shape in shapes]
        shown += [f"loc={loc:g}"] * (loc != 0) + [f"scale={scale:g}"] * (scale != 1)
        label = f"{title}({', '.join(shown)})" if shown else title
        standard = make(**given)
        if isinstance(standard, Family):
            built: Loss = Law(standard, label, loc, scale)
            overflows = math.isfinite(standard.high) and not built.bounded
        else:
            built = standard.move(loc, scale)
            built.label = label
            overflows = not built.bounded
        if overflows:
            raise InputError("loc and scale must keep the loss below 1.8e308")
        return built

    return Entry(name, title, build, (*shapes, LOC, SCALE))


def _listed(title: str, *shapes: Parameter) -> Callable[[_Maker], _Maker]:
    """Put a function's law in the catalogue under the function's name, with `loc` and `scale`."""

    def add(make: _Maker) -> _Maker:
        LOSSES[make.__name__] = _entry(make.__name__, title, make, *shapes)
        return make

    return add


_INDEX = _positive("alpha", "α", "Tail index: moments exist below this order", 3, 0.5, 8)


def _power_end(index: float, log_factor: float = 0.0) -> End:
    """Make the end with the mass e^log_factor · y^−index beyond y. ends.py says what y is."""
    return End.of(math.log(index) + log_factor, -index)


def _weibull_end(shape: float) -> End:
    """Make the end with the mass exp(−y^shape) beyond y."""
    return End.of(math.log(shape), shape, Term(Order(power=shape), -1))


@_listed("Pareto", _INDEX)
def pareto(alpha: float) -> Family:
    """π(X > x) = x^−α for x ≥ 1."""
    return Named(
        stats.pareto,
        (alpha,),
        lambda at: math.log(alpha) - (alpha + 1) * at.log_x,
        alpha / (alpha - 1) if alpha > 1 else INF,
        _power_end(1, math.log(alpha)),
        _power_end(alpha),
        low=1.0,
    )


@_listed(
    "Generalised Pareto",
    Parameter("xi", "ξ", "Shape: the tail index is 1/ξ", example=0.3, slider=(-1, 1.5)),
)
def gpd(xi: float) -> Family:
    """π(X > x) = (1 + ξx)^(−1/ξ) for x ≥ 0. It ends at −1/ξ if ξ < 0."""
    if xi == 0:
        return exponential()

    def log_density(at: Position) -> Array:
        if xi > 0:
            return -(1 + 1 / xi) * softplus(math.log(xi) + at.log_x)
        log_base = np.where(xi * at.x > -0.5, np.log1p(xi * at.x), math.log(-xi) + at.log_room)
        return -(1 + 1 / xi) * log_base

    upper = _power_end(1 / abs(xi), -math.log(abs(xi)) / xi)
    high = INF if xi > 0 else -1 / xi
    mean = 1 / (1 - xi) if xi < 1 else INF
    return Named(stats.genpareto, (xi,), log_density, mean, _power_end(1), upper, high=high)


@_listed("Student t", _positive("df", "df", "Degrees of freedom, also the tail index", 4, 1, 12))
def student_t(df: float) -> Family:
    """The density is proportional to (1 + x²/df)^(−(df + 1)/2)."""
    constant = math.log(special.poch(df / 2, 0.5)) - 0.5 * math.log(df * math.pi)
    end = End.of(constant + (df + 1) / 2 * math.log(df), -df)
    return Named(
        stats.t,
        (df,),
        lambda at: constant - (df + 1) / 2 * softplus(2 * at.log_x - math.log(df)),
        0.0 if df > 1 else INF,
        end,
        end,
        low=-INF,
        is_symmetric=True,
    )


@_listed("Lognormal", _positive("sigma", "σ", "Standard deviation of log h", 1, 0.1, 2.5))
def lognormal(sigma: float) -> Family:
    """log X is normal, with mean 0 and standard deviation σ."""
    constant = -math.log(sigma) - _LOG_ROOT_2PI
    end = End.of(constant, 0, Term(Order(logs=2), -0.5, -2 * math.log(sigma)))
    return Named(
        stats.lognorm,
        (sigma,),
        lambda at: -0.5 * (at.log_x / sigma) ** 2 - at.log_x + constant,
        float(np.exp(sigma * sigma / 2)),
        end,
        end,
    )


@_listed("Weibull", _positive("shape", "a", "Shape: the tail is heavy below 1", 0.5, 0.25, 4))
def weibull(shape: float) -> Family:
    """π(X > x) = exp(−x^k) for x ≥ 0, where k is the shape."""
    return Named(
        stats.weibull_min,
        (shape,),
        lambda at: math.log(shape) + (shape - 1) * at.log_x - np.exp(shape * at.log_x),
        float(special.gamma(1 + 1 / shape)),
        _power_end(shape),
        _weibull_end(shape),
    )


@_listed("Fréchet", _INDEX)
def frechet(alpha: float) -> Family:
    """π(X ≤ x) = exp(−x^−α) for x > 0."""
    return Named(
        stats.invweibull,
        (alpha,),
        lambda at: math.log(alpha) - (alpha + 1) * at.log_x - np.exp(-alpha * at.log_x),
        float(special.gamma((alpha - 1) / alpha)) if alpha > 1 else INF,
        _weibull_end(alpha),
        _power_end(alpha),
    )


@_listed("Log-logistic", _INDEX)
def loglogistic(alpha: float) -> Family:
    """π(X > x) = 1/(1 + x^α) for x ≥ 0."""
    return Named(
        stats.fisk,
        (alpha,),
        lambda at: math.log(alpha) + (alpha - 1) * at.log_x - 2 * softplus(alpha * at.log_x),
        math.pi / alpha / math.sin(math.pi * min(1, alpha - 1) / alpha) if alpha > 1 else INF,
        _power_end(alpha),
        _power_end(alpha),
    )


@_listed("Normal")
def normal() -> Family:
    """The normal distribution with mean 0 and variance 1."""
    end = End.of(-_LOG_ROOT_2PI, 1, Term(Order(power=2), -0.5))
    return Named(
        stats.norm,
        (),
        lambda at: -0.5 * at.x**2 - _LOG_ROOT_2PI,
        0.0,
        end,
        end,
        low=-INF,
        gaussian_scale=1.0,
        is_symmetric=True,
    )


@_listed("Exponential")
def exponential() -> Family:
    """π(X > x) = e^−x for x ≥ 0."""
    return Named(stats.expon, (), lambda at: -at.x, 1.0, _power_end(1), _weibull_end(1))


@_listed("Gamma", _positive("shape", "a", "Shape", 2, 0.2, 10))
def gamma(shape: float) -> Family:
    """The density is proportional to x^(k−1) e^−x for x > 0, where k is the shape."""
    return Named(
        stats.gamma,
        (shape,),
        lambda at: (shape - 1) * at.log_x - at.x - math.lgamma(shape),
        shape,
        End.of(-math.lgamma(shape), -shape),
        End.of(-math.lgamma(shape), shape, Term(LINEAR, -1)),
    )


@_listed("Uniform")
def uniform() -> Family:
    """The uniform distribution on [0, 1]."""
    end = _power_end(1)
    return Named(stats.uniform, (), lambda at: np.zeros_like(at.x), 0.5, end, end, high=1.0)


@_listed(
    "Beta",
    _positive("a", "a", "Shape near 0", 2, 0.2, 10),
    _positive("b", "b", "Shape near 1", 5, 0.2, 10),
)
def beta(a: float, b: float) -> Family:
    """The density is proportional to x^(a−1) (1 − x)^(b−1) on [0, 1]."""
    constant = float(special.betaln(a, b))
    return Named(
        stats.beta,
        (a, b),
        lambda at: (a - 1) * at.log_x + (b - 1) * at.log_room - constant,
        a / (a + b),
        End.of(-constant, -a),
        End.of(-constant, -b),
        high=1.0,
    )


@_listed(
    "Bernoulli",
    Parameter("p", "P", "Probability of a loss of 1", 0, 1, closed=True, example=0.1, share=True),
)
def bernoulli(p: float) -> Loss:
    """X is 1 with probability p, and otherwise 0."""
    masses = np.array([1 - p, p])
    return Sample(np.array([0.0, 1.0])[masses > 0], masses[masses > 0])


@_listed(
    "Burr XII",
    _positive("c", "a", "First shape: the tail index is the product of the two", 2, 0.5, 6),
    _positive("d", "b", "Second shape: it multiplies the tail index", 1.5, 0.3, 6),
)
def burr(c: float, d: float) -> Family:
    """π(X > x) = (1 + x^c)^−d for x ≥ 0."""
    constant = math.log(c) + math.log(d)
    return Named(
        stats.burr12,
        (c, d),
        lambda at: constant + (c - 1) * at.log_x - (d + 1) * softplus(c * at.log_x),
        d * float(special.beta((c * d - 1) / c, 1 + 1 / c)) if has_moment(1, c * d) else INF,
        _power_end(c, math.log(d)),
        _power_end(c * d),
    )


@_listed("Laplace")
def laplace() -> Family:
    """The density is e^−|x| / 2."""
    end = End.of(-math.log(2), 1, Term(LINEAR, -1))
    return Named(
        stats.laplace,
        (),
        lambda at: -np.abs(at.x) - math.log(2),
        0.0,
        end,
        end,
        low=-INF,
        corners=(0.0,),
        is_symmetric=True,
    )


@_listed(
    "Generalised extreme value",
    Parameter("xi", "ξ", "Shape: the tail index is 1/ξ", example=0.2, slider=(-1, 1.5)),
)
def gev(xi: float) -> Family:
    """π(X ≤ x) = e^−t, where t = (1 + ξx)^(−1/ξ). For ξ = 0 it is Gumbel's, with t = e^−x."""

    def log_density(at: Position) -> Array:
        log_t = -at.x
        if xi:
            log_base = math.log(abs(xi)) + (at.log_rise if xi > 0 else at.log_room)
            log_t = -np.where(np.abs(xi * at.x) < 0.5, np.log1p(xi * at.x), log_base) / xi
        return np.where(log_t < 700, (1 + xi) * log_t - np.exp(log_t), -np.inf)

    if xi:  # it is a Fréchet distribution, or a Weibull that is turned round
        size = abs(xi)
        upper = _power_end(1 / size, -math.log(size) / xi)
        lower = _weibull_end(1 / size).stretch(xi if xi > 0 else 1 / size)
        lower = lower if xi > 0 else lower.measure_from(1 / size)
    else:
        upper, lower = _weibull_end(1), End.of(0, 1, Term(LINEAR, 1), Term(Order(rate=1), -1))
    low, high = -1 / xi if xi > 0 else -INF, -1 / xi if xi < 0 else INF
    has_formula = abs(xi) > 0.01 and xi < 1  # closer to 0, it would lose its digits
    mean = float(special.gamma(1 - xi) - 1) / xi if has_formula else None
    return Named(stats.genextreme, (-xi,), log_density, mean, lower, upper, low, high)
