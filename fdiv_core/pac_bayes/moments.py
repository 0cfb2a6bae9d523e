"""Bounds on E |R − r|^q, where r is a mean of n losses.

Each observation repeats the last with probability `repeat`, and is otherwise new. So r is a sum
of independent losses, each weighted by the length L of its run.
"""

import math

import numpy as np

from fdiv_core.common.arrays import Array, quietly


@quietly
def run_sum(order: float, n: int, repeat: float) -> float:
    """E Σ L^order over the runs."""
    if not repeat:
        return float(n)
    fresh, k = 1 - repeat, np.arange(1.0, min(n, 50 + 90 / -math.log(repeat)))
    expected_runs = fresh * repeat ** (k - 1) * (2 + (n - k - 1) * fresh)
    return float(expected_runs @ k**order + repeat ** (n - 1) * float(n) ** order)


def _pair_sum(n: int, repeat: float) -> float:
    """At least E Σ L² L′² over pairs of runs: it lets runs go on past the last observation."""
    if n == 1:
        return 0.0
    fresh = 1 - repeat
    pairs = 2 * (1 + (n - 2) * fresh) + fresh * (n - 2) * (2 + fresh * (n - 3))
    return min(pairs * ((1 + repeat) / fresh**2) ** 2, float(n) ** 4)


def second(variance: Array, n: int, repeat: float) -> Array:
    """Exactly E (R − r)²."""
    return variance * run_sum(2, n, repeat) / n**2


def fourth(variance: Array, central_fourth: Array, n: int, repeat: float) -> Array:
    """E (R − r)⁴, exactly for independent data."""
    return (central_fourth * run_sum(4, n, repeat) + 3 * variance**2 * _pair_sum(n, repeat)) / n**4


def low_order(order: float, central: Array, n: int, repeat: float) -> Array:
    """Von Bahr and Esseen's bound, for 1 ≤ order ≤ 2. `central` is E |ℓ − R|^order."""
    return 2 * central * run_sum(order, n, repeat) / n**order
