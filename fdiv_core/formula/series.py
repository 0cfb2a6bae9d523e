"""How a function behaves as t → ∞, found by algebra, since no finite t can show it.

A `Series` is a few leading terms and the order of the rest. A term is a multiple of a monomial
such as e^(2t) t^1.5 log t. Whatever the terms that are kept cannot settle raises `Unsettled`.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Self, TypeAlias

from fdiv_core.formula.algebra import Quantity

# A factor is 0 for t, 1 for log t, 2 for log log t, and so on; or a monomial m, for e^m.
Factor: TypeAlias = "int | Monomial"
Monomial: TypeAlias = tuple[tuple[Factor, Fraction], ...]  # the fastest factor first

ONE: Monomial = ()
T: Monomial = ((0, Fraction(1)),)

_TERMS = 5
_CANCELLED = 1e-13


class Unsettled(ArithmeticError):
    """The terms that were kept do not decide the question."""


def _exactly(x: float) -> Fraction:
    """5/3 as 5/3, so that an order that equals a tail index is not taken for just below it."""
    if not math.isfinite(x):
        raise Unsettled
    simple = Fraction(x).limit_denominator(10**6)
    return simple if abs(float(simple) - x) <= 4 * math.ulp(x) else Fraction(x)


def _log_of(factor: Factor) -> Monomial:
    return ((factor + 1, Fraction(1)),) if isinstance(factor, int) else factor


def _exp_of(monomial: Monomial) -> Factor:
    match monomial:
        case ((int(level), 1),) if level:
            return level - 1
    return monomial


def _compare_factors(a: Factor, b: Factor) -> int:
    if isinstance(a, int) and isinstance(b, int):
        return b - a
    return compare(_log_of(a), _log_of(b))


def _monomial(powers: Iterable[tuple[Factor, Fraction]]) -> Monomial:
    merged: dict[Factor, Fraction] = {}
    for factor, exponent in powers:
        merged[factor] = merged.get(factor, Fraction(0)) + exponent
    fastest_first = sorted(merged, key=cmp_to_key(_compare_factors), reverse=True)
    return tuple((factor, merged[factor]) for factor in fastest_first if merged[factor])


def _raised(monomial: Monomial, exponent: Fraction) -> Monomial:
    return tuple((factor, own * exponent) for factor, own in monomial if exponent)


@lru_cache(1024)
def compare(a: Monomial, b: Monomial) -> int:
    """1 if a / b → ∞, −1 if it tends to 0, and 0 if they are equal."""
    ratio = _monomial(a + _raised(b, Fraction(-1)))
    return 0 if not ratio else 1 if ratio[0][1] > 0 else -1


_by_growth = cmp_to_key(compare)


@dataclass(frozen=True, eq=False)
class Series(Quantity):
    """A function's largest terms as t → ∞, and the order of what is left out."""

    terms: Mapping[Monomial, float]  # the largest first
    rest: Monomial | None = None  # what is left out is at most of this order

    @classmethod
    def constant(cls, value: float) -> Self:
        return cls._sum([(ONE, value)], [])

    @classmethod
    def _sum(
        cls, terms: Iterable[tuple[Monomial, float]], rests: Iterable[Monomial | None]
    ) -> Self:
        alike: dict[Monomial, list[float]] = {}
        for monomial, size in terms:
            if not math.isfinite(size):
                raise Unsettled
            alike.setdefault(monomial, []).append(size)
        totals = {m: sum(x) for m, x in alike.items() if abs(sum(x)) > _CANCELLED * max(x)}
        ordered = sorted((m for m in totals if totals[m]), key=_by_growth, reverse=True)
        left_out = [m for m in (*rests, *ordered[_TERMS:]) if m is not None]
        rest = max(left_out, key=_by_growth, default=None)
        return cls({m: totals[m] for m in ordered if rest is None or compare(m, rest) > 0}, rest)

    @property
    def is_zero(self) -> bool:
        """Whether the function is exactly 0."""
        return not self.terms and self.rest is None

    @property
    def leading(self) -> tuple[Monomial, float]:
        """The largest term, as its monomial and its coefficient."""
        if not self.terms:
            raise Unsettled
        return next(iter(self.terms.items()))

    def _vanishes_but_for(self, monomial: Monomial) -> None:
        if self.rest is not None and compare(self.rest, monomial) >= 0:
            raise Unsettled

    def limit(self) -> float:
        """The limit as t → ∞, which may be infinite."""
        if self.terms and compare(self.leading[0], ONE) > 0:
            return math.copysign(math.inf, self.leading[1])
        self._vanishes_but_for(ONE)
        return self.terms.get(ONE, 0.0)

    def plus(self, other: Self) -> Self:
        return self._sum([*self.terms.items(), *other.terms.items()], [self.rest, other.rest])

    def times(self, other: Self) -> Self:
        rests = [
            _monomial(a.rest + next(iter(b.terms), b.rest or ONE))
            for a, b in ((self, other), (other, self))
            if a.rest is not None and not b.is_zero
        ]
        pairs = ((m, x, n, y) for m, x in self.terms.items() for n, y in other.terms.items())
        return self._sum(((_monomial(m + n), x * y) for m, x, n, y in pairs), rests)

    def _taylor(self, coefficients: Iterable[float]) -> Self:
        """Σ aₖ xᵏ over k < _TERMS, for x → 0."""
        total, power = self.constant(0), self.constant(1)
        for coefficient in coefficients:
            total, power = total + power * coefficient, power * self
        return total + self._sum([], [next(iter(power.terms), power.rest)])

    def _factored(self) -> tuple[Monomial, float, Self]:
        """m, a and x → 0, such that this is a m (1 + x)."""
        monomial, size = self.leading
        return monomial, size, self * type(self)({_raised(monomial, Fraction(-1)): 1 / size}) - 1

    def power(self, exponent: float) -> Self:
        if self.is_zero and exponent > 0:
            return self
        monomial, size, small = self._factored()
        scale = math.pow(size, exponent)
        if not scale:
            raise Unsettled
        front = type(self)({_raised(monomial, _exactly(exponent)): scale})
        binomials = (math.prod((exponent - j) / (j + 1) for j in range(k)) for k in range(_TERMS))
        return front * small._taylor(binomials)

    def larger(self, other: Self) -> Self:
        lead = self - other
        return self if lead.is_zero or lead.leading[1] > 0 else other

    def exp(self) -> Self:
        self._vanishes_but_for(ONE)
        large = [(m, size) for m, size in self.terms.items() if compare(m, ONE) > 0]
        small = self._sum(
            ((m, x) for m, x in self.terms.items() if compare(m, ONE) < 0), [self.rest]
        )
        scale = math.exp(self.terms.get(ONE, 0.0))
        if not scale:
            raise Unsettled
        front = type(self)({_monomial((_exp_of(m), _exactly(size)) for m, size in large): scale})
        return front * small._taylor(1 / math.factorial(k) for k in range(_TERMS))

    def log(self) -> Self:
        monomial, size, small = self._factored()
        terms = [(ONE, math.log(size)), *((_log_of(factor), float(x)) for factor, x in monomial)]
        return self._sum(terms, []) + small._taylor(k and -((-1) ** k) / k for k in range(_TERMS))
