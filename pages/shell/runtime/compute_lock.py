"""Sharing the server's processor between users."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fdiv_core.common import time_limit

QUICK_UP_TO = 300_000  # values in a sample
DEADLINE_SECONDS = 10.0
_VALUES_A_SECOND = 100_000  # a large sample is given longer
_LONGEST_WAIT_SECONDS, _LONGEST_TURN_SECONDS = 1.0, 0.3
_CROWD_WAITS, _CROWD_SECONDS = 3, 10.0

_lock = threading.Lock()
_taken_at, _taken_by = 0.0, 0
_waits: deque[float] = deque(maxlen=_CROWD_WAITS)  # when users last had to wait for each other


def is_crowded() -> bool:
    """Whether users have lately been waiting for each other, so that extras should be left out."""
    return len(_waits) == _CROWD_WAITS and time.monotonic() - _waits[0] < _CROWD_SECONDS


def _take_turn(user: int = 0) -> bool:
    """Wait for the lock, but never for long, and not at all behind a slow computation."""
    global _taken_at, _taken_by
    start = time.monotonic()
    if _lock.locked() and user != _taken_by:
        _waits.append(start)
    while not _lock.acquire(timeout=0.05):
        now = time.monotonic()
        if now - start > _LONGEST_WAIT_SECONDS or now - _taken_at > _LONGEST_TURN_SECONDS:
            return False
    _taken_at, _taken_by = time.monotonic(), user
    return True


@contextmanager
def computing(size: int = 0, user: int = 0) -> Iterator[None]:
    """Compute on a sample of this size, under a deadline. An overflow is +∞, with no warning.

    Threads of small NumPy calls lose more in fighting for the GIL than they gain, so these run one
    at a time. Work on large arrays releases the GIL, and needs no turn. `user` tells one session
    from another.
    """
    has_turn = size <= QUICK_UP_TO and _take_turn(user)
    try:
        with time_limit(DEADLINE_SECONDS + size / _VALUES_A_SECOND), np.errstate(all="ignore"):
            yield
    finally:
        if has_turn:
            _lock.release()
