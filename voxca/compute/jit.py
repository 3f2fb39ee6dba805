"""Decorators for numba code. Importing numba is slow, so only a family's CPU module imports this."""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

from voxca.compute import hashing
from voxca.core import activity

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "nogil": True}  # never fastmath: results must match the GPU's
_pool_lock = threading.Lock()  # numba's workqueue aborts on concurrent calls

prange = numba.prange


def serial(function: _Function) -> _Function:
    """Compiled, cached on disk, and run without the GIL."""
    return numba.njit(cache=True, **_OPTIONS)(function)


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


hash_pair = inline(hashing.hash_pair)


class _Announcer(event.Listener):
    def on_start(self, _: event.Event) -> None:
        activity.begin("code for this processor")

    def on_end(self, _: event.Event) -> None:
        activity.end("code for this processor")


event.register("numba:compile", _Announcer())
