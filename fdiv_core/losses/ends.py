"""How a density behaves at an end of its support, as a short sum whose largest term decides.

Let y grow without limit towards the end: it is |x| at an infinite end, and 1 over the distance to
a finite one. An `End` is the log density of log y, up to terms that vanish. For Pareto(3) it is
log 3 − 3 log y, and for the normal distribution it is −y²/2 + log y − log √(2π).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from fdiv_core.common.lazy import cached_property

_MOST_BINOMIAL_TERMS = 12


class Order(NamedTuple):
    """The function e^(rate · y) · y^power · (log y)^logs. Orders compare as their functions do."""

    rate: float = 0.0  # +∞ stands for an e^(y^a) that is not known more closely
    power: float = 0.0
    logs: int = 0


CONSTANT, LOG, LINEAR = Order(), Order(logs=1), Order(power=1)


class Term(NamedTuple):
    """size · e^log_factor, times the function of `order`. The factor alone may overflow."""

    order: Order
    size: float
    log_factor: float = 0.0

    @property
    def log_size(self) -> float:
        """The log of the whole coefficient, without its sign."""
        return math.log(abs(self.size)) + self.log_factor

    @property
    def coefficient(self) -> float:
        """The whole coefficient, kept within the range of a float."""
        return self.size * math.exp(min(max(self.log_factor, -600), 600))


@dataclass(frozen=True)
class End:
    """A sum of terms in y."""

    terms: tuple[Term, ...]

    @classmethod
    def of(cls, constant: float, log: float, *faster: Term) -> "End":
        """Make constant + log · log y, plus terms that grow faster."""
        return cls((*faster, Term(LOG, log), Term(CONSTANT, constant)))

    def __add__(self, other: "End") -> "End":
        return End(self.terms + other.terms)

    def __sub__(self, other: "End") -> "End":
        return self + other * -1

    def __mul__(self, factor: float) -> "End":
        return End(tuple(Term(x.order, x.size * factor, x.log_factor) for x in self.terms))

    def _add_up(self, order: Order) -> Term | None:
        """Add up the terms of one order, unless they cancel or only rounding is left."""
        alike = [x for x in self.terms if x.order == order and x.size]
        if len(alike) < 2 or order.rate == math.inf:  # which is not known well enough to cancel
            return alike[0] if alike else None
        factor = max(x.log_factor for x in alike)
        sizes = [x.size * math.exp(x.log_factor - factor) for x in alike]
        is_left = abs(sum(sizes)) > 1e-15 * (2 + abs(factor)) * sum(map(abs, sizes))
        return Term(order, sum(sizes), factor) if is_left else None

    @cached_property
    def leading(self) -> Term | None:
        """The term that grows fastest, or None if the sum stays bounded."""
        growing = {x.order for x in self.terms if x.order > CONSTANT}
        return next(filter(None, map(self._add_up, sorted(growing, reverse=True))), None)

    def coefficient_of(self, order: Order) -> float:
        """The coefficient of one order."""
        return term.coefficient if (term := self._add_up(order)) else 0.0

    @property
    def index(self) -> float:
        """The k for which the mass beyond y falls as y^−k. It is +∞ if it falls faster."""
        lead = self.leading
        return -lead.coefficient if lead and lead.order == LOG else math.inf

    @property
    def rate(self) -> float:
        """The λ below which e^(λy) has a mean."""
        lead = self.leading
        if not lead or lead.order < LINEAR:
            return 0.0
        return -lead.coefficient if lead.order == LINEAR else math.inf

    def stretch(self, factor: float) -> "End":
        """Write the end for a y that is `factor` times as large."""
        log_factor, terms = math.log(factor), []
        for order, size, own in self.terms:
            if order.logs:  # (log y − log factor)^logs, multiplied out
                for k in range(order.logs + 1):
                    binomial = math.comb(order.logs, k) * (-log_factor) ** k
                    terms.append(Term(Order(logs=order.logs - k), size * binomial, own))
            else:
                stretched = order._replace(rate=order.rate / factor)
                terms.append(Term(stretched, size, own - order.power * log_factor))
        return End(tuple(terms))

    def measure_from(self, origin: float) -> "End":
        """Write an infinite end for a y that starts `origin` further out."""
        terms = []
        for order, size, own in self.terms:
            is_exponential = 0 < order.rate < math.inf
            terms.append(Term(order, size, own + order.rate * origin if is_exponential else own))
            count = min(math.floor(order.power), _MOST_BINOMIAL_TERMS) if origin else 0
            for k in range(1, count + 1):
                size *= math.copysign(1, origin) * (order.power - k + 1) / k
                own += math.log(abs(origin))
                lower = round(order.power - k, 13)  # so that 1.1 − 1 is the same order as 0.1
                terms.append(Term(Order(power=lower), size, own))
        return End(tuple(terms))

    def raise_to(self, exponent: float) -> "End":
        """Write the end for y^exponent in the place of y."""
        terms = [Term(CONSTANT, -math.log(exponent))]
        for order, size, own in self.terms:
            raised = Order(math.inf) if order.rate else Order(power=order.power / exponent)
            terms.append(Term(raised._replace(logs=order.logs), size / exponent**order.logs, own))
        return End(tuple(terms))

    def find_depth(self, depth: float) -> float:
        """Find the log y at which the leading term has the size `depth`."""
        lead = self.leading
        assert lead
        log_ratio = math.log(depth) - lead.log_size
        if lead.order.rate == math.inf:
            return 50.0
        if lead.order.rate:
            return math.log(max(log_ratio, 1) / lead.order.rate)
        if lead.order.power:
            return log_ratio / lead.order.power
        return math.exp(min(log_ratio / lead.order.logs, 600))


def add_densities(first: End, second: End) -> End:
    """Find the end of a sum of two densities, which is that of the heavier one."""
    ratio = second - first
    if lead := ratio.leading:
        return second if lead.size > 0 else first
    gap = ratio.coefficient_of(CONSTANT)
    return first + End.of(max(gap, 0) + math.log1p(math.exp(-abs(gap))), 0)
