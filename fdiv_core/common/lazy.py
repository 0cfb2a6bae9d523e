"""`functools.cached_property` without Python 3.11's lock.

That lock is shared by all instances, so the server's threads would queue behind one another, and
could deadlock where two properties read each other. Python 3.12 dropped it.
"""

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:
        def __init__(self, compute: Any):
            self.compute = compute
            self.__doc__ = compute.__doc__

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self.compute.__name__, self.compute(instance))


__all__ = ["cached_property"]
