"""Decorators for numba code. Importing numba is slow, so only a family's CPU module imports this."""

import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
from numba.core import event

from voxca.compute import hashing, threads
from voxca.compute.code_cache import CodeCache
from voxca.core import activity
from voxca.core.grid import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "nogil": True}  # never fastmath: results must match the GPU's
_pool_lock = threading.Lock()  # numba's workqueue aborts on concurrent calls

prange = numba.prange


def serial(function: _Function) -> _Function:
    """Compiled, cached on disk, and run without the GIL."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = CodeCache(compiled)
    return compiled


def inline(function: _Function) -> _Function:
    """A helper for other compiled functions. It counts no references, so it cannot allocate arrays."""
    return numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function)


def threaded(function: _Function) -> _Function:
    """Like `serial`, with its `prange` loops spread over the cores. Call it from Python only."""
    only_prange = dict.fromkeys(("comprehension", "reduction", "inplace_binop", "setitem", "numpy"), False)
    compiled = numba.njit(cache=True, parallel=only_prange, **_OPTIONS)(function)

    @functools.wraps(function)
    def locked(*arguments: Any) -> Any:
        with _pool_lock:
            return compiled(*arguments)

    return locked  # type: ignore[return-value]


def workers() -> ThreadPoolExecutor:
    """A thread for each core, for `serial` functions. Threads do not survive a fork, so it is per process."""
    return _workers(os.getpid())


@functools.cache
def _workers(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, "voxca")


def share_out(function: Callable[..., None], items: Array, *arguments: Any) -> None:
    """Calls `function(part, *arguments)` on parts of `items` across the cores."""
    run = max(8, len(items) // (8 * threads.count()))
    threads.in_runs(lambda first, last: function(items[first:last], *arguments), len(items), run)


hash_pair = inline(hashing.hash_pair)


class _Announcer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        activity.begin("code for this processor")

    def on_end(self, _: event.Event) -> None:
        activity.end("code for this processor")


event.register("numba:compile", _Announcer())
