import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor

from pages.shell.runtime import compute_lock
from pages.shell.runtime.compute_lock import QUICK_UP_TO, computing, is_crowded
from tests.pages.running import opened, panel_of


def test_long_work_takes_no_turn():
    with computing(QUICK_UP_TO + 1):
        assert not compute_lock._lock.locked()
    with computing():
        assert compute_lock._lock.locked()


def test_nobody_waits_behind_a_slow_computation(monkeypatch):
    monkeypatch.setattr(compute_lock, "_LONGEST_WAIT_SECONDS", threading.TIMEOUT_MAX)
    with ThreadPoolExecutor() as other_user, computing():
        assert other_user.submit(compute_lock._take_turn).result(30) is False


def test_only_waiting_for_other_users_makes_explore_leave_out_its_sweeps(monkeypatch):
    monkeypatch.setattr(compute_lock, "_waits", deque(maxlen=compute_lock._CROWD_WAITS))
    monkeypatch.setattr(compute_lock, "_LONGEST_WAIT_SECONDS", 0)
    monkeypatch.setattr(compute_lock, "_CROWD_SECONDS", 1e6)
    for user, has_sweep in ((1, True), (2, False)):
        with computing(user=1):
            for _ in range(compute_lock._CROWD_WAITS):
                compute_lock._take_turn(user)
        figures = panel_of(opened())["figures"]
        assert ("plane" in figures, "shape" in figures) == (True, has_sweep)
    monkeypatch.setattr(compute_lock, "_CROWD_SECONDS", 0)
    assert not is_crowded()
