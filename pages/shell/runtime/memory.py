"""Freeing the data of tabs that have closed, on an idle server too."""

import asyncio
import ctypes
import gc
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyarrow

from pages.shell.runtime.streamlit_private import drop_expired_sessions

_PERIOD_SECONDS = 30  # which adds to the two minutes in which a session can be resumed


def free_memory() -> None:
    """Free what no session holds any more, and give its memory back to the system."""
    drop_expired_sessions()
    gc.collect()  # a session is a reference cycle. Its end lets go of its downloads,
    gc.collect()  # which may hold a sample, and that is a cycle with its cache
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # its allocator keeps what is freed until it is asked
        ctypes.CDLL(None).malloc_trim(0)


async def _free_memory_regularly() -> None:
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        free_memory()


@asynccontextmanager
async def freeing_memory(_: object) -> AsyncIterator[None]:
    """Call `free_memory` now and then, for as long as the server runs."""
    gc.freeze()  # the libraries stay for good, and walking through them would stall a drag
    task = asyncio.create_task(_free_memory_regularly())
    yield
    task.cancel()
