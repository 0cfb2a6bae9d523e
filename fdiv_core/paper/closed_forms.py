"""The paper's Tables 1 and 2, corrected, and Section 5's entropy bound.

Every row takes Theorem 3's λ and c, so the paper's "h_max + c" is c here, and its γ is 1/λ.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fdiv_core.bounds import bound, check_arguments
from fdiv_core.common.arrays import Array, float_if_scalar, quietly
from fdiv_core.common.errors import InputError
from fdiv_core.divergences.base import Divergence
from fdiv_core.divergences.capped import Lin, TotalVariation, VinczeLeCam
from fdiv_core.divergences.kl import KullbackLeibler
from fdiv_core.divergences.power import Exponential, Power, ReverseKullbackLeibler
from fdiv_core.losses.base import Loss, has_moment
from fdiv_core.losses.cache import cached
from fdiv_core.losses.nodes import Growth, Nodes, Shape
from fdiv_core.solver.kernels.far import is_far, log_power_mean
from fdiv_core.solver.kernels.power import PowerKernel

# (loss, budget, λ, c) → (the bound, the λ at which Theorem 3 gives it)
_Formula = Callable[[Loss, Array, Array, Array], tuple[Array, Array]]


@dataclass(frozen=True)
class ClosedForm:
    """One row of the paper's tables. `free` names the parameters that it still depends on."""

    name: str
    latex: str
    free: tuple[str, ...]
    _formula: _Formula
    needs_positive_loss: bool = False
    reaches_optimum: bool = True  # once its free parameters, if it has any, are minimised

    def applies_to(self, loss: Loss) -> bool:
        """Whether the row holds for `loss`. Only Section 5's row has a condition, h ≥ 0."""
        return loss.h_min >= 0 or not self.needs_positive_loss

    def value(self, loss: Loss, budget: ArrayLike, lam: ArrayLike = 1, c: ArrayLike = 0) -> Any:
        """The row's bound. The arguments broadcast, and those that are not `free` are ignored."""
        return self._evaluate(loss, budget, lam, c)[0]

    def lam_star(self, loss: Loss, budget: ArrayLike, lam: ArrayLike = 1, c: ArrayLike = 0) -> Any:
        """Table 2's λ*, or `lam` itself in a row that leaves it free."""
        return self._evaluate(loss, budget, lam, c)[1]

    @quietly
    def _evaluate(self, loss: Loss, *arguments: ArrayLike) -> list[Any]:
        if not self.applies_to(loss):
            raise InputError(f"loss must be ≥ 0 for {self.name}, but it reaches {loss.h_min:g}")
        budget, lam, c = check_arguments(*arguments)
        value, lam_star = self._formula(loss, budget, lam, c)
        # NaN comes only from 0 · ∞ or ∞ − ∞, where the missing moment makes the bound +∞.
        value = np.where(np.isnan(value), np.inf, value)
        shape = np.broadcast_shapes(budget.shape, lam.shape)
        return [float_if_scalar(np.broadcast_to(x, shape)) for x in (value, lam_star)]


def _on_unique(function: Callable[[Array], Array], values: Array) -> Array:
    distinct, position = np.unique(values, return_inverse=True)
    return function(distinct)[position].reshape(values.shape)


def _room_mean(loss: Loss, order: float, c: Array) -> Array:
    """(E (c − h)^order)^(1/order), the geometric mean for order 0, and NaN for c < h_max."""

    def power_mean(levels: Array) -> Array:
        means = np.where(levels >= loss.h_max, 0.0, np.nan)
        if not has_moment(order, loss.tail.lower_index):
            return means + np.inf
        on_edge = order > 0 or has_moment(-order, loss.tail.edge)
        live = levels >= loss.h_max if on_edge else levels > loss.h_max
        if live.any():
            edge = min(order, 0) if levels[live][0] == loss.h_max else 0
            shape = Shape(levels[live], growth=Growth(lower=max(order, 0), edge=edge, pole=True))
            if order:
                logs = loss.log_expect(lambda nodes: order * nodes.log_offset, shape) / order
            else:
                (logs,) = loss.expect(lambda nodes: [nodes.mean(nodes.log_offset)], shape)
            means[live] = np.exp(logs)
        return np.where(means == 0, np.nan, means) if order <= 0 else means

    return _on_unique(power_mean, c) if loss.bounded else np.full_like(c, np.nan)


def _beyond_c(loss: Loss, order: float, c: Array, mean: Array, log_factor: Array) -> Array:
    """c + mean · e^log_factor, even where the two terms nearly cancel.

    `mean` is the power mean of |h − c| of this order, negated if c lies above the loss.
    """
    value, distance = c + mean * np.exp(log_factor), loss.centre - c
    far = is_far(loss, c, np.abs(mean)) & (mean * np.sign(distance) > 0) & (c != loss.h_max)
    if not far.any():
        return value
    logs = np.zeros(c.shape)
    logs[far] = _on_unique(partial(log_power_mean, loss, order), loss.centre - c[far])
    exponent = logs + log_factor
    return np.where(far & (abs(exponent) < 1), loss.centre + distance * np.expm1(exponent), value)


def _kl(div: Divergence, loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    return np.asarray(bound(div, loss, budget, lam, 0, "refined")), lam


def _power(div: Power, loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    norm = _on_unique(partial(loss.upper_norm, div.q), c)
    value = _beyond_c(loss, div.q, c, norm, np.log1p(budget) / div.p)
    return value, div.p * (1 + budget) ** (1 / div.q) / norm


@cached
def _norm_and_log_entropy(div: Power, loss: Loss) -> tuple[Array, Array]:
    """At c = 0. A page asks for it along every slice."""
    norm, log_entropy = PowerKernel(div).norm_and_log_entropy(loss, np.zeros(1))
    return norm[0], log_entropy[0]


def _refined_power(
    div: Power, loss: Loss, budget: Array, lam: Array, c: Array
) -> tuple[Array, Array]:
    if not div.need.met_by(loss):
        return np.array(np.inf), lam
    norm, log_entropy = _norm_and_log_entropy(div, loss)
    spread = norm * np.exp(log_entropy / div.q)
    return norm + spread * budget ** (1 / div.p), div.p * budget ** (1 / div.q) / spread


def _bounded_power(
    div: Power, loss: Loss, budget: Array, lam: Array, c: Array
) -> tuple[Array, Array]:
    mean, left = _room_mean(loss, div.q, c), np.maximum(1 + div.sign * budget, 0)
    log_left = np.log1p(np.maximum(div.sign * budget, -1))
    value = _beyond_c(loss, div.q, c, -mean, log_left / div.p)
    return value, abs(div.p) * left ** (1 / div.q) / mean


def _tv(div: Divergence, loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    if not loss.bounded:
        return np.array(np.inf), lam
    return np.asarray(bound(div, loss, budget, lam, div.c_limit(loss, lam))), lam


def _reverse_kl(loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    mean = _room_mean(loss, 0, c)
    return _beyond_c(loss, 0, c, -mean, -budget), np.exp(budget) / mean


def _lin(div: Divergence, loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    return np.asarray(bound(div, loss, budget, lam, c)), lam


def _vincze_le_cam(loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    mean = _room_mean(loss, 0.5, c)
    half = _beyond_c(loss, 0.5, c, -mean, -np.log1p(budget / 2))
    return 2 * half - loss.mean, (1 + budget / 2) ** 2 / mean


def _entropy(loss: Loss, budget: Array, lam: Array, c: Array) -> tuple[Array, Array]:
    mean = loss.mean
    if not 0 < mean < math.inf:
        return np.array(mean), lam

    def relative_entropy(nodes: Nodes) -> list[Array]:
        logs = np.maximum(nodes.log_offset - math.log(mean), -1e300)
        return [nodes.total(nodes.weighted_exp(logs) * logs)]

    shape = Shape(np.zeros(1), growth=Exponential.growth)
    entropy = mean * loss.expect(relative_entropy, shape).item()
    return entropy + np.log(math.e + budget) * mean, (math.e + budget) / mean


def _list_power_rows(div: Power) -> tuple[ClosedForm, ...]:
    powers = rf",\quad p = {div.p:g},\ q = {div.q:.4g}"
    if div.p < 1:
        sign = "-" if div.p > 0 else "+"
        latex = rf"c - \mathbb{{E}}_\pi[(c - h)^q]^{{1/q}} \, (1 {sign} \rho)^{{1/p}}{powers}"
        return (ClosedForm("Table 1, power row", latex, ("c",), partial(_bounded_power, div)),)
    latex = r"c + \mathbb{E}_\pi[(h - c)_+^q]^{1/q} \, (1 + \rho)^{1/p}" + powers
    general = ClosedForm("Table 1, power row", latex, ("c",), partial(_power, div))
    if not div.refinable:
        return (general,)
    latex = (
        r"\mathbb{E}_\pi[h_+] + \sqrt{\rho \operatorname{Var}_\pi[h_+]}"
        if div.p == 2
        else r"\mathbb{E}_\pi[h_+^{q-1}]^{p-1}"
        r" + \left(\mathbb{E}_\pi[h_+^q] - \mathbb{E}_\pi[h_+^{q-1}]^p\right)^{1/q} \rho^{1/p}"
    )
    return general, ClosedForm("Table 1, refined at c = 0", latex, (), partial(_refined_power, div))


def table_rows(div: Divergence) -> tuple[ClosedForm, ...]:
    """List the rows that hold for `div`, the one that can reach the optimum first."""
    match div:
        case Power():
            return _list_power_rows(div)
        case KullbackLeibler():
            latex = r"\frac{\log \mathbb{E}_\pi e^{\lambda h} + \rho}{\lambda}"
            row = ClosedForm("Donsker–Varadhan", latex, ("lam",), partial(_kl, div))
        case TotalVariation():
            latex = r"h_{\max} + \mathbb{E}_\pi \max(h - h_{\max}, -1/\lambda) + \rho/\lambda"
            row = ClosedForm("Table 1", latex, ("lam",), partial(_tv, div))
        case ReverseKullbackLeibler():
            latex = r"c - \exp\left(\mathbb{E}_\pi \log(c - h) - \rho\right)"
            row = ClosedForm("Table 1", latex, ("c",), _reverse_kl)
        case Lin():
            latex = (
                r"c + \frac1\lambda \bigl[\rho + (1 - \theta) \log(1 - \theta) + \theta \log \theta"
                r" - (1 - \theta) \, \mathbb{E}_\pi \log(1 - e^{\lambda (h - c)/\theta})\bigr]"
            )
            row = ClosedForm("Table 1, corrected", latex, ("lam", "c"), partial(_lin, div))
        case VinczeLeCam():
            name = "Table 1, by Remark 7"
            latex = r"2c - \mathbb{E}_\pi h - \frac{4 \, \mathbb{E}_\pi[\sqrt{c - h}]^2}{2 + \rho}"
            row = ClosedForm(name, latex, ("c",), _vincze_le_cam, reaches_optimum=False)
        case Exponential():
            name = "Section 5, entropy bound"
            latex = r"\operatorname{Ent}_\pi(h) + \log(e + \rho) \, \mathbb{E}_\pi h"
            row = ClosedForm(name, latex, (), _entropy, needs_positive_loss=True)
        case _:
            return ()
    return (row,)


def rows_for(div: Divergence, loss: Loss) -> list[ClosedForm]:
    """The paper's closed forms that hold for this divergence and loss. There may be none."""
    return [row for row in table_rows(div) if row.applies_to(loss)]
