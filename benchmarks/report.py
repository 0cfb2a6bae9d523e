"""Timing, and one line for each result."""

import statistics
import time
from collections.abc import Callable


def seconds(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median time of each. They take turns, so that a noisy spell hits all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, taken in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def report(work: str, figure: str, reach: str, met: bool) -> None:
    print(f"| {work} | {figure} | {reach} | {'met' if met else 'MISSED'} |", flush=True)


def speed_up(work: str, ours: float, peer: float, reach: float) -> None:
    figure = f"{peer / ours:,.1f}× faster ({1e3 * ours:,.1f} ms, against {1e3 * peer:,.0f} ms)"
    report(work, figure, f"{reach:g}× faster", peer / ours >= reach)


def slow_down(work: str, ours: float, peer: float, reach: float) -> None:
    figure = f"{ours / peer:.2f}× the time ({1e3 * ours:,.0f} ms, against {1e3 * peer:,.0f} ms)"
    report(work, figure, f"at most {reach:g}×", ours / peer <= reach)


def require_agreement(work: str, ours: float, peer: float, relative: float) -> None:
    if not abs(ours - peer) <= relative * abs(peer):
        raise AssertionError(f"{work}: we give {ours!r} and the peer gives {peer!r}")
