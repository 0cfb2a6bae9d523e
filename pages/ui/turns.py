"""Sharing the server's processor between users."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from fdiv_core.common.deadline import time_limit

_LONGEST_WAIT_SECONDS = 1.0
_PATIENCE_SECONDS = 5.0
_VALUES_A_SECOND = 100_000  # a large sample is given longer
_turn = threading.Lock()


@contextmanager
def computing(size: int = 0) -> Iterator[None]:
    """Take turns: threads of small NumPy calls lose more fighting for the GIL than they gain.

    Nobody waits long behind a slow case, and no case runs for ever. An overflow is +∞, quietly.
    """
    has_turn = _turn.acquire(timeout=_LONGEST_WAIT_SECONDS)
    try:
        with time_limit(_PATIENCE_SECONDS + size / _VALUES_A_SECOND), np.errstate(all="ignore"):
            yield
    finally:
        if has_turn:
            _turn.release()
