"""Caches that are bounded in bytes, and that do not keep a user's data alive."""

import sys
from collections.abc import Callable, Hashable, Iterable
from functools import partial, wraps
from threading import RLock
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from cachetools import LRUCache

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OVERHEAD = 600  # bytes that the bookkeeping of one entry takes


class Subject:
    """What results are about: a loss or a divergence. Many entries hold one, and it counts once."""

    nbytes = 16_000  # an allowance for one that holds no large array


class _Entry(NamedTuple):
    value: Any
    nbytes: int
    subjects: tuple[Subject, ...] = ()


def _measure(value: Any) -> _Entry:
    """Add up the bytes of `value`, and list the subjects in it, whose bytes are left out.

    It looks into arrays, containers, partial calls and attributes, but not into closures.
    """
    nbytes, subjects, seen, pending = _OVERHEAD, [], set(), [value]
    while pending:
        part = pending.pop()
        if id(part) in seen or isinstance(part, type):
            continue
        seen.add(id(part))
        if isinstance(part, Subject):
            subjects.append(part)
            continue
        nbytes += sys.getsizeof(part)
        if isinstance(part, np.ndarray):
            pending.append(part.base)  # a view keeps the whole array alive
        elif isinstance(part, tuple | list | frozenset):
            pending += part
        elif isinstance(part, dict):
            pending += [*part, *part.values()]
        elif isinstance(part, partial):
            pending += part.args, part.keywords
        else:
            pending.append(getattr(part, "__dict__", None))
    return _Entry(value, nbytes, tuple(subjects))


class Cache:
    """The most recently used results, which fit in `limit` bytes together with their arguments."""

    def __init__(self, limit: float):
        self._entries: LRUCache[Hashable, _Entry] = LRUCache(limit, lambda entry: entry.nbytes)
        self._lock = RLock()

    def __reduce__(self) -> tuple[type, tuple[float]]:
        """Make a copy, such as that of a pickled sample, start empty."""
        return Cache, (self._entries.maxsize,)

    def find(self, key: Hashable) -> _Entry | None:
        """Find the entry under `key`, and mark it as just used."""
        with self._lock:
            if entry := self._entries.get(key):
                self._count_subjects(entry)
            return entry

    def keep(self, key: Hashable, result: Any) -> Any:
        """Store `result` and return it, or return the one that another thread stored first."""
        entry = _measure((key, result))._replace(value=result)
        if entry.nbytes + sum(x.nbytes for x in entry.subjects) > self._entries.maxsize:
            return result
        with self._lock:
            entry = self._entries.setdefault(key, entry)
            self._count_subjects(entry)
        return entry.value

    def _count_subjects(self, entry: _Entry) -> None:
        """Give each subject an entry that is newer than those that hold it, and so goes last."""
        for subject in entry.subjects:
            if self._entries.get(id(subject)) is None:
                self._entries[id(subject)] = _Entry(subject, subject.nbytes)


_SHARED = Cache(200e6)


def cache_for_data(nbytes: int) -> Cache:
    """Make a cache for one sample, with room for a page's results and a few copies of the data."""
    return Cache(100e6 + 8 * nbytes)


def _find_own_caches(things: Iterable[Any]) -> set[Cache]:
    return {cache for x in things if type(cache := getattr(x, "own_cache", None)) is Cache}


def cached(function: _Function) -> _Function:
    """Remember the results of a function of hashable, positional arguments.

    A result about a user's sample is kept in that sample's `own_cache`, and so goes when the sample
    does. All other results share one cache. Neither arguments nor results may hide data in a
    closure, where it would not be seen.
    """

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        key = function, arguments
        if entry := next(iter(_find_own_caches(arguments)), _SHARED).find(key):
            return entry.value
        # A sample may lie inside an argument, such as a tuple.
        cache, *others = _find_own_caches(_measure(arguments).subjects) or [_SHARED]
        if others:  # neither sample may keep the other alive
            return function(*arguments)
        if entry := cache.find(key):
            return entry.value
        return cache.keep(key, function(*arguments))

    return cast(_Function, wrapper)
