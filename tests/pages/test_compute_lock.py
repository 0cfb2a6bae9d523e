import threading
from concurrent.futures import ThreadPoolExecutor

from pages.shell.runtime import compute_lock
from pages.shell.runtime.compute_lock import QUICK_UP_TO, computing


def test_long_work_takes_no_turn():
    with computing(QUICK_UP_TO + 1):
        assert not compute_lock._lock.locked()
    with computing():
        assert compute_lock._lock.locked()


def test_nobody_waits_behind_a_slow_computation(monkeypatch):
    monkeypatch.setattr(compute_lock, "_LONGEST_WAIT_SECONDS", threading.TIMEOUT_MAX)
    with ThreadPoolExecutor() as other_user, computing():
        assert other_user.submit(compute_lock._take_turn).result(30) is False
