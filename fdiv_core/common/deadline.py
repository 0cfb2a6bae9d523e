"""A limit on processor time, so that one absurd case cannot tie up a shared server."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from fdiv_core.common.errors import ConvergenceError

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Make the core raise `ConvergenceError` once the block has computed for so many seconds.

    It counts this thread's processor time, so a busy server does not trip it.
    """
    token = _deadline.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_time() -> None:
    """Raise `ConvergenceError` if the enclosing `time_limit` has run out."""
    deadline = _deadline.get()
    if deadline < math.inf and time.thread_time() > deadline:
        raise ConvergenceError("Its integrals take too long. Try less extreme parameters.")
