"""Worst cases as conic programs, which the tests also use as independent answers."""

import math

import cvxpy as cp
import numpy as np
from numpy.typing import NDArray

_ALIASES = {
    "chi2": "power:p=2",
    "hellinger": "power:p=0.5",
    "reverse_chi2": "power:p=-1",
    "js": "lin:theta=0.5",
}


def _generator(spec: str, t: cp.Variable) -> cp.Expression:
    name, _, setting = _ALIASES.get(spec, spec).partition(":")
    value = float(setting.partition("=")[2] or 0)
    match name:
        case "kl":
            return -cp.entr(t)
        case "power":
            return 1 - cp.power(t, value) if 0 < value < 1 else cp.power(t, value) - 1
        case "tv":
            return cp.abs(t - 1) / 2
        case "reverse_kl":
            return -cp.log(t)
        case "jeffreys":
            return -cp.entr(t) - cp.log(t)
        case "lin":
            mixture = value * t + 1 - value
            rest = cp.rel_entr(np.ones(t.shape), mixture)
            return value * cp.rel_entr(t, mixture) + (1 - value) * rest
        case "vincze_le_cam":
            return 4 * cp.inv_pos(t + 1) - 2
        case "exp":
            return cp.exp(t) - math.e
    raise NotImplementedError(f"no conic form for {spec}")


def conic_problem(
    spec: str, h: NDArray[np.float64], pi: NDArray[np.float64], budget: float
) -> cp.Problem:
    ratio = cp.Variable(h.size, nonneg=True)
    constraints = [pi @ ratio == 1, pi @ _generator(spec, ratio) <= budget]
    return cp.Problem(cp.Maximize((pi * h) @ ratio), constraints)


def conic_shortfall(
    spec: str, h: NDArray[np.float64], pi: NDArray[np.float64], budget: float, level: float
) -> cp.Problem:
    """The worst expected shortfall: the largest mean of a part of ν whose mass is 1 − level."""
    ratio, part = cp.Variable(h.size, nonneg=True), cp.Variable(h.size, nonneg=True)
    constraints = [pi @ ratio == 1, pi @ _generator(spec, ratio) <= budget]
    constraints += [part <= ratio, pi @ part == 1 - level]
    return cp.Problem(cp.Maximize((pi * h) @ part / (1 - level)), constraints)
