"""A cache that does not keep a user's data alive."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from fdiv_core.losses.base import Loss

_Function = TypeVar("_Function", bound=Callable[..., Any])


def cached(function: _Function) -> _Function:
    """`lru_cache`, except that results about a sample are kept on it, and so go when it does."""
    shared = lru_cache(64)(function)

    @wraps(function)
    def wrapper(*arguments: Any) -> Any:
        sample = next((x for x in arguments if isinstance(x, Loss) and x.holds_data), None)
        if sample is None:
            return shared(*arguments)
        caches = vars(sample).setdefault("_caches", {})
        if function not in caches:
            caches[function] = lru_cache(64)(function)
        return caches[function](*arguments)

    vars(wrapper)["cache_clear"] = shared.cache_clear
    return cast(_Function, wrapper)
