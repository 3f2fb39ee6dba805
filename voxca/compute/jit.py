"""Decorators for numba code. Importing numba is slow, so only a family's CPU module imports this."""

import gc
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

from voxca.compute import hashing
from voxca.compute.code_cache import CodeCache
from voxca.core import activity

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "nogil": True}  # never fastmath: results must match the GPU's


def serial(function: _Function) -> _Function:
    """Compiled, cached on disk, and run without the GIL, so that `threads.in_runs` can share it out."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = CodeCache(compiled)
    return compiled


def inline(function: _Function) -> _Function:
    """A helper for other compiled functions. It counts no references, so it cannot allocate arrays."""
    return register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)


hash_pair = inline(hashing.hash_pair)


class _Compiling(event.Listener):
    """Says that a compile is under way. Meanwhile no garbage is collected, which saves a twelfth of it."""

    def __init__(self) -> None:
        self._collecting: list[bool] = []
        """Before each of the compiles that lie one within another."""

    def on_start(self, _: event.Event) -> None:
        activity.begin("code for this processor")
        self._collecting.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: event.Event) -> None:
        if self._collecting.pop():
            gc.enable()
        activity.end("code for this processor")


event.register("numba:compile", _Compiling())
