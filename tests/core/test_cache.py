"""Caches are bounded in bytes, and keep no sample alive."""

import gc
import pickle
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Barrier

import numpy as np
import pytest

import fdiv_core as fd
from fdiv_core.losses import cache, cached
from fdiv_core.losses.nodes import Nodes
from fdiv_core.risk import upper_tail
from tests.cases import div_of, loss_of


@pytest.fixture(autouse=True)
def small_shared_cache(monkeypatch):
    monkeypatch.setattr(cache, "_SHARED", cache.Cache(10e6))


def bytes_kept_by(work):
    tracemalloc.start()
    try:
        work()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_formulas_held_by_keys_or_by_results_count():
    optimum, loss = cached(fd.optimize), loss_of("uniform")
    label, solved = cached(lambda div: div.label), cached(lambda x: fd.optimize(div_of(x), loss, 1))

    def work():
        for k in range(2, 8):
            optimum(div_of(f"custom:f={k}*t*log(t)"), loss, 0.1)
        for k in range(2, 8):
            label(div_of(f"custom:f={k}*t*log(t)"))
        for k in range(2, 8):
            solved(f"custom:f={k}*t*log(t)")

    assert 3e6 < bytes_kept_by(work) < 10.5e6


@pytest.mark.parametrize(
    ("count", "result"),
    [(40, lambda k: {"view": np.zeros(10**5)[:1]}), (15_000, lambda k: bytes(999))],
)
def test_views_of_arrays_and_tiny_results_count(count, result):
    remembered = cached(result)
    assert 1e6 < bytes_kept_by(lambda: [remembered(k) for k in range(count)]) < 10.5e6


def test_a_formula_that_many_entries_hold_counts_once():
    div, calls = div_of("custom:f=t*log(t)"), []
    remembered = cached(lambda div, k: calls.append(k))
    for k in [*range(100), *range(100)]:
        remembered(div, k)
    assert len(calls) == 100


def test_the_least_recently_used_goes_first_and_one_that_is_too_large_displaces_none():
    build, filler = cached(loss_of), cached(lambda size, k: np.zeros(size))
    used, dropped = build("normal"), weakref.ref(build("uniform"))
    for k in range(3):
        filler(10**6, k)
        filler(10**7, k)
        assert build("normal") is used
    gc.collect()
    assert dropped() is None


def test_an_array_counts_wherever_it_lies():
    @dataclass(frozen=True)
    class Result:
        parts: list

    remembered = cached(lambda k: Result([({"call": partial(np.sum, np.zeros(10**5))},)]))
    assert 9e6 < bytes_kept_by(lambda: [remembered(k) for k in range(40)]) < 10.5e6


def test_threads_that_miss_together_get_one_object():
    meeting = Barrier(2, timeout=30)
    slow = cached(lambda k: [meeting.wait()])
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(slow, [0, 0])
    assert first is second


def test_results_about_a_sample_go_when_it_does():
    sample = fd.empirical(np.random.default_rng(0).pareto(2, 900))
    atoms, nested = cached(lambda loss: loss.atoms()[0]), cached(lambda pair: pair[0].atoms()[0])
    derived = [sample, sample.clip(3), sample.sketch(), fd.fitted_tail(sample, 0.1).clip(30)]
    results = [*map(atoms, derived), nested((sample, 1)), upper_tail(sample)]
    references = [weakref.ref(x) for x in (*derived, *results)]
    del results
    assert all(x() is not None for x in references)
    assert nested((sample, 1)) is references[-2]()
    assert pickle.loads(pickle.dumps(sample)).mean == sample.mean
    del sample, derived
    gc.collect()
    assert [x() for x in references] == [None] * len(references)


def test_a_sample_keeps_a_few_copies_of_itself_and_no_more():
    sample, clipped = fd.empirical(np.arange(3e6)), cached(lambda loss, level: loss.clip(level))
    values = cached(lambda loss: loss.values + 1)
    copies = []
    for level in range(10):
        copies += map(weakref.ref, (clipped(sample, level), values(clipped(sample, level))))
    gc.collect()
    assert 6 <= sum(x() is not None for x in copies) <= 12


def test_integrals_leave_nothing_for_the_garbage_collector(div):
    """Nodes that wait for it fill fresh memory, and a plane then takes up to twice as long."""
    loss = loss_of("pareto:alpha=3", 50)
    gc.collect()
    gc.disable()
    try:
        fd.optimize(div, loss, 0.1)
        assert not [x for x in gc.get_objects() if isinstance(x, Nodes)]
    finally:
        gc.enable()
