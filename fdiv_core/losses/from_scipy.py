"""SciPy's distributions as losses: those of the catalogue under any name, and all bounded ones."""

import copyreg
import functools
import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import stats

from fdiv_core.common.arrays import Array, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.common.parameters import Entry, Parameter
from fdiv_core.losses.base import Loss, Part
from fdiv_core.losses.bounded import Bounded
from fdiv_core.losses.catalogue import LOC, LOSSES, SCALE, uniform
from fdiv_core.losses.family import Named
from fdiv_core.losses.law import Law
from fdiv_core.losses.mixing import mix
from fdiv_core.losses.mixture import Mixture
from fdiv_core.losses.sample import Sample

_MOST_VALUES = 1_000_001
_MOST_BINS = 500
_BAND = 600  # masses within this many powers of e of each other fit into one array of weights
_Builder = Callable[..., Loss]  # from SciPy's shapes, its loc and its scale


def _name(family: str, loc: float, scale: float, **shapes: float) -> Loss:
    return LOSSES[family]({**shapes, "loc": loc, "scale": scale})


def _root_of_chi2(df: float, loc: float, scale: float) -> Loss:
    return _name("gamma", 0, 2, shape=df / 2).distance(0, 0.5).move(loc, scale)


def _skewed_gamma(skew: float, loc: float, scale: float) -> Loss:
    if not skew:
        return _name("normal", loc, scale)
    standard = _name("gamma", -2 / abs(skew), abs(skew) / 2, shape=4 / skew**2)
    return (standard if skew > 0 else standard.negated()).move(loc, scale)


_OTHER_NAMES: dict[str, _Builder] = {
    "arcsine": lambda loc, scale: _name("beta", loc, scale, a=0.5, b=0.5),
    "cauchy": lambda loc, scale: _name("student_t", loc, scale, df=1),
    "chi": _root_of_chi2,
    "chi2": lambda df, loc, scale: _name("gamma", loc, 2 * scale, shape=df / 2),
    "erlang": lambda a, loc, scale: _name("gamma", loc, scale, shape=a),
    "foldcauchy": lambda c, loc, scale: (
        _name("student_t", c, 1, df=1).distance(0, 1).move(loc, scale)
    ),
    "foldnorm": lambda c, loc, scale: _name("normal", c, 1).distance(0, 1).move(loc, scale),
    "genextreme": lambda c, loc, scale: _name("gev", loc, scale, xi=0.0 - c),
    "gibrat": lambda loc, scale: _name("lognormal", loc, scale, sigma=1),
    "gumbel_l": lambda loc, scale: _name("gev", -loc, scale, xi=0).negated(),
    "gumbel_r": lambda loc, scale: _name("gev", loc, scale, xi=0),
    "halfcauchy": lambda loc, scale: _name("student_t", 0, 1, df=1).distance(0, 1).move(loc, scale),
    "halfnorm": lambda loc, scale: _name("normal", 0, 1).distance(0, 1).move(loc, scale),
    "lomax": lambda c, loc, scale: _name("pareto", loc - scale, scale, alpha=c),
    "maxwell": lambda loc, scale: _root_of_chi2(3, loc, scale),
    "nakagami": lambda nu, loc, scale: _root_of_chi2(2 * nu, loc, scale / np.sqrt(2 * abs(nu))),
    "pearson3": _skewed_gamma,
    "powerlaw": lambda a, loc, scale: _name("beta", loc, scale, a=a, b=1),
    "rayleigh": lambda loc, scale: _name("weibull", loc, math.sqrt(2) * scale, shape=2),
    "weibull_max": lambda c, loc, scale: _name("weibull", -loc, scale, shape=c).negated(),
}


def _build_entry(entry: Entry[Loss], *values: float) -> Loss:
    return entry(dict(zip(entry.examples, values, strict=True)))


@functools.cache
def _list_builders() -> dict[type, _Builder]:
    """List SciPy's families by type, since a user's own distribution may take any name."""
    builders: dict[type, _Builder] = {}
    for entry in LOSSES.values():  # its counterpart takes the shapes in the same order
        family = getattr(entry(entry.examples), "family", None)
        counterpart = family.scipy_law if family else getattr(stats, entry.name)
        builders[type(counterpart)] = functools.partial(_build_entry, entry)
    return builders | {type(getattr(stats, name)): x for name, x in _OTHER_NAMES.items()}


def _list_shapes(family: Any) -> list[str]:
    return family.shapes.split(", ") if family.shapes else []


def _name_arguments(frozen: Any) -> dict[str, Any]:
    names = [*_list_shapes(frozen.dist), "loc", "scale"]
    return dict(zip(names, frozen.args, strict=False)) | frozen.kwds


def convert_scipy(given: Any, name: str) -> Loss:
    """Convert one of SciPy's distributions, or say why its tail is not known."""
    if isinstance(given, stats.rv_continuous | stats.rv_discrete):
        if given.shapes or type(given) in _list_builders():
            call = f"scipy.stats.{given.name}({given.shapes or ''})"
            raise InputError(f"{name} must be frozen, as {call} is, and not a whole family")
        given = given()
    family = getattr(given, "dist", given)
    if build := _list_builders().get(type(family)):
        values, shapes = _name_arguments(given), _list_shapes(family)
        place = LOC.check(values.get("loc", 0)), SCALE.check(values.get("scale", 1))
        made = build(*(Parameter(x, x, "").check(values[x]) for x in shapes), *place)
        if not made.spelling:  # its own label would leave out the loc and the scale
            vars(made)["label"] = _write_label(given)
        return made
    if isinstance(given, stats.Normal):
        return _name("normal", given.mu, given.sigma)
    if isinstance(given, stats.Mixture):
        return mix(given.weights, [convert_scipy(part, name) for part in given.components])
    return _convert_bounded(given, name, _write_label(given))


def _write_label(given: Any) -> str:
    if not hasattr(given, "dist"):
        return str(given)[:80]
    values = [*map(str, given.args), *(f"{key}={x}" for key, x in given.kwds.items())]
    return f"{given.dist.name or type(given.dist).__name__}({', '.join(values)})"[:80]


@quietly
def _convert_bounded(given: Any, name: str, label: str) -> Loss:
    if not callable(getattr(given, "support", None)):
        raise InputError(f"{name} has a cdf, but is not one of SciPy's distributions")
    low, high = given.support()
    if np.ndim(low):
        raise InputError(f"{name} must be one distribution, but its parameters are arrays")
    if not low <= high:
        raise InputError(f"{name} has parameters that SciPy does not accept: {label}")
    if type(getattr(given, "dist", None)) is type(stats.truncnorm) and math.isinf(high - low):
        return _cut_normal(given, label)
    if math.isinf(low) or math.isinf(high):
        raise InputError(
            f"{name} is {label}, which has no {'upper' if math.isinf(high) else 'lower'} limit and "
            "is not recognised as one of the catalogue's families. The tail decides whether a "
            "bound is finite, and no sample or integral can tell that. Use a distribution with a "
            f"bounded support, or one of {', '.join(LOSSES)}. Or pass draws from it, and get the "
            "bound for that sample alone"
        )
    # SciPy's newer classes give a discrete distribution an infinite density at its values.
    is_older = hasattr(given, "dist")
    is_discrete = (
        not hasattr(given.dist, "pdf") if is_older else given.pdf(given.median()) == np.inf
    )
    if is_discrete:
        return _list_values(given, label)
    if is_older and isinstance(given.dist, stats.rv_histogram):
        return _list_bins(given, label)
    return Law(Bounded(given, label), label)


def _cut_normal(given: Any, label: str) -> Loss:
    """Make a normal distribution that is truncated at one end at most."""
    values = {"loc": 0, "scale": 1} | _name_arguments(given)
    made, side = _name("normal", 0, 1), 1 if math.isinf(values["b"]) else -1
    if math.isfinite(start := side * values["a" if side > 0 else "b"]):
        made = made.excess(start).parts[-1].loss.move(start, 1)
    made = (made if side > 0 else made.negated()).move(values["loc"], values["scale"])
    vars(made)["label"] = label
    return made


def _list_bins(given: Any, label: str) -> Loss:
    """Make a histogram as a mixture of its bins, leaving out the empty ones."""
    own, (low, high) = given.dist._hbins, given.support()  # SciPy offers its edges in no other way
    if own.size > _MOST_BINS + 1:
        raise InputError(f"{label} may have {_MOST_BINS} bins, got {own.size - 1}")
    edges = low + (own - own[0]) * ((high - low) / (own[-1] - own[0]))
    masses = given.pdf((edges[1:] + edges[:-1]) / 2) * np.diff(edges)
    flat = uniform()
    parts = [
        Part(math.log(mass), Law(flat, label, start, end - start, span=(start, end)))
        for mass, (start, end) in zip(masses, pairwise(edges.tolist()), strict=True)
        if mass
    ]
    return Mixture(parts, label)


def _extend_logs(logs: Array) -> Array:
    """Continue the log masses in a straight line, where the last ones have underflowed."""
    last = np.flatnonzero(logs > -np.inf)[-1]
    if not last or logs[last] > math.log(1e-10):  # the rest is impossible, and not just rare
        return logs
    step = min(logs[last] - logs[last - 1], 0)
    return np.r_[logs[: last + 1], logs[last] + step * np.arange(1, logs.size - last)]


def _list_values(given: Any, label: str) -> Loss:
    """Make the loss of a discrete distribution, whose rarest values may underflow."""
    low, high = map(float, given.support())
    if (own := getattr(getattr(given, "dist", None), "xk", None)) is not None:
        values, masses = own + (low - own.min()), given.dist.pk
    elif high - low < _MOST_VALUES:
        values = low + np.arange(round(high - low) + 1)
        masses = given.pmf(values)
    else:
        raise InputError(f"{label} may have {_MOST_VALUES:,} values, got {high - low + 1:,.0f}")
    logs = np.log(masses)
    logs[masses < 1e-300] = given.logpmf(values[masses < 1e-300])
    if own is None:
        logs[(logs < -700) & (logs > -746) & (logs == np.log(masses))] = -np.inf  # few digits
        logs = _extend_logs(_extend_logs(logs)[::-1])[::-1]
    bands, parts = np.floor(np.abs(logs) / _BAND), []
    for band in np.unique(bands[bands < np.inf]):
        own_logs = logs[bands == band]
        log_share = float(np.logaddexp.reduce(own_logs))
        weights = np.exp(own_logs - log_share)
        parts.append(Part(log_share, Sample(values[bands == band], weights / weights.sum(), label)))
    return Mixture(parts, label) if len(parts) > 1 else parts[0].loss


def _unpickle_family(scipy_name: str, shapes: tuple[float, ...]) -> Named:
    law = convert_scipy(getattr(stats, scipy_name)(*shapes), "loss")
    assert isinstance(law, Law)
    assert isinstance(law.family, Named)
    return law.family


# A family holds local functions, so it is pickled as its name and its shapes.
copyreg.pickle(Named, lambda family: (_unpickle_family, (family.scipy_law.name, family.shapes)))
