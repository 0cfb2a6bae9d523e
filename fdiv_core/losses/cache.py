"""Caches that are bounded in bytes, and that do not keep a user's data alive."""

import gc
import sys
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from functools import wraps
from threading import RLock
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np
from scipy.stats import rv_continuous

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Key = tuple[Callable[..., Any], tuple[Hashable, ...]]

_LARGE = 4096  # an object of this many bytes is counted once, however many entries hold it
_OVERHEAD = 600  # bytes that the bookkeeping of one entry takes
_MISSING: Any = object()


class _Entry(NamedTuple):
    result: Any
    small_bytes: int
    large: list[tuple[Any, int]]  # objects, with their bytes


class Cache:
    """The most recently used results, whose arguments and values together fit in `limit` bytes.

    A result that was dropped is still found for as long as someone else holds on to it.
    """

    def __init__(self, limit: float):
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[_Key, _Entry] = OrderedDict()
        self._holders: Counter[int] = Counter()  # how many entries hold each large object, by id
        self._in_use: WeakValueDictionary[_Key, Any] = WeakValueDictionary()
        self._lock = RLock()

    def __reduce__(self) -> tuple[type, tuple[float]]:
        """A copy, such as that of a pickled sample, starts empty."""
        return Cache, (self.limit,)

    def get(self, key: _Key) -> Any:
        """The result under `key`, or `_MISSING`."""
        with self._lock:
            if (entry := self._entries.get(key)) is not None:
                self._entries.move_to_end(key)
                return entry.result
            result = self._in_use.get(key, _MISSING)
        return result if result is _MISSING else self.keep(key, result)

    def keep(self, key: _Key, result: Any) -> Any:
        """Store `result` and return it, or return the one that another thread stored first."""
        held_by_key = _reachable(key[1])
        sizes = [(x, sys.getsizeof(x)) for x in _reachable([result], held_by_key).values()]
        small_bytes = _OVERHEAD + sum(size for _, size in sizes if size < _LARGE)
        entry = _Entry(result, small_bytes, [pair for pair in sizes if pair[1] >= _LARGE])
        with self._lock:
            if key in self._entries:
                return self._entries[key].result
            if id(result) not in held_by_key:  # or else the key would keep it alive for good
                with suppress(TypeError):  # numbers and tuples take no weak references
                    self._in_use[key] = result
            if sum(size for _, size in sizes) < self.limit:
                self._entries[key] = entry
                self._count(entry, 1)
            while self.size > self.limit:
                self._count(self._entries.popitem(last=False)[1], -1)
        return result

    def _count(self, entry: _Entry, change: int) -> None:
        self.size += change * entry.small_bytes
        for thing, size in entry.large:
            before = self._holders.pop(id(thing), 0)
            if after := before + change:
                self._holders[id(thing)] = after
            self.size += size * (bool(after) - bool(before))

    def forget(self, function: Callable[..., Any]) -> None:
        """Drop every result of `function`."""
        with self._lock:
            for key in {key for key in (*self._entries, *self._in_use) if key[0] is function}:
                self._in_use.pop(key, None)
                if key in self._entries:
                    self._count(self._entries.pop(key), -1)


# These live on whether or not an entry refers to them.
_PERMANENT = (type, ModuleType, BuiltinFunctionType, np.ufunc, rv_continuous, Cache)
_SHARED = Cache(200e6)


def _reachable(roots: Iterable[Any], known: dict[int, Any] | None = None) -> dict[int, Any]:
    """Every object that `roots` keep alive, by id, together with those already `known`."""
    found, pending = dict(known or {}), list(roots)
    while pending:
        thing = pending.pop()
        if id(thing) in found or isinstance(thing, _PERMANENT):
            continue
        found[id(thing)] = thing
        if isinstance(thing, np.ndarray):
            pending.append(thing.base)
        elif isinstance(thing, FunctionType):  # without its module's globals
            pending += thing.__closure__, thing.__defaults__
        else:
            pending += gc.get_referents(thing)
    return found


def cache_for_data(nbytes: int) -> Cache:
    """A cache for one sample, with room for a page's results and a few copies of the data."""
    return Cache(100e6 + 8 * nbytes)


def _own_caches(things: Iterable[Any]) -> set[Cache]:
    return {cache for x in things if type(cache := getattr(x, "own_cache", None)) is Cache}


def cached(function: _Function) -> _Function:
    """Remember the results of a function of hashable, positional arguments.

    A result about a user's sample is kept in that sample's `own_cache`, and so goes when the sample
    does. All other results share one cache. `cache_clear()` drops the function's shared results.
    """

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        key, own = (function, arguments), _own_caches(arguments)
        if (result := next(iter(own), _SHARED).get(key)) is not _MISSING:
            return result
        # A sample may lie inside an argument, such as a tuple.
        cache, *others = _own_caches(_reachable(arguments).values()) or [_SHARED]
        if others:  # neither sample may keep the other alive
            return function(*arguments)
        if (result := cache.get(key)) is not _MISSING:
            return result
        return cache.keep(key, function(*arguments))

    vars(wrapper)["cache_clear"] = lambda: _SHARED.forget(function)
    return cast(_Function, wrapper)
