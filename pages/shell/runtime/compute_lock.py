"""Sharing the server's processor between users."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fdiv_core.common import time_limit

QUICK_UP_TO = 300_000  # values in a sample
DEADLINE_SECONDS = 10.0
_VALUES_A_SECOND = 100_000  # a large sample is given longer
_LONGEST_WAIT_SECONDS, _LONGEST_TURN_SECONDS = 1.0, 0.3

_lock = threading.Lock()
_taken_at = 0.0


def _take_turn() -> bool:
    """Wait for the lock, but never for long, and not at all behind a slow computation."""
    global _taken_at
    start = time.monotonic()
    while not _lock.acquire(timeout=0.05):
        now = time.monotonic()
        if now - start > _LONGEST_WAIT_SECONDS or now - _taken_at > _LONGEST_TURN_SECONDS:
            return False
    _taken_at = time.monotonic()
    return True


@contextmanager
def computing(size: int = 0) -> Iterator[None]:
    """Compute on a sample of this size, under a deadline. An overflow is +∞, with no warning.

    Threads of small NumPy calls lose more in fighting for the GIL than they gain, so these run one
    at a time. Work on large arrays releases the GIL, and needs no turn.
    """
    has_turn = size <= QUICK_UP_TO and _take_turn()
    try:
        with time_limit(DEADLINE_SECONDS + size / _VALUES_A_SECOND), np.errstate(all="ignore"):
            yield
    finally:
        if has_turn:
            _lock.release()
