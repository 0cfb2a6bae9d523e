"""The shared cache's limit holds for what the pages really store."""

import gc
import tracemalloc

import pytest

import fdiv_core as fd
from fdiv_core.losses import cache
from tests.pages.running import opened


@pytest.mark.thorough
def test_the_shared_cache_keeps_its_limit(monkeypatch):
    limit = 1e6
    monkeypatch.setattr(cache, "_SHARED", cache.Cache(limit))
    opened()
    tracemalloc.start()
    try:
        for k in range(1, 6):
            opened(loss=f"pareto:alpha=3.{k}")
        gc.collect()
        full = tracemalloc.get_traced_memory()[0]
        cache._SHARED = cache.Cache(limit)
        gc.collect()
        held = full - tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert limit / 50 < held < limit


def test_results_about_the_losses_in_a_link_count_in_the_shared_cache(monkeypatch):
    """In a cache of their own, they would be beyond the limit, and yet no user's to free."""
    opened("geometry")
    monkeypatch.setattr(cache, "_SHARED", cache.Cache(1e8))
    opened("geometry", budget=0.123)
    kept = [entry.value for entry in cache._SHARED._entries.values()]
    assert any(isinstance(x, fd.Optimum) for x in kept)
