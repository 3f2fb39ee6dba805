"""Keeps compiled functions on disk, under a digest of all that went into them.

numba's own cache watches only the function's file, so it misses a change to a helper or a constant.
"""

import functools
import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

_UNUSABLE = (OSError, EOFError, UnpicklingError, RuntimeError)
"""A full disk, a damaged file, or numba finding no folder to write to. The code then runs uncached."""

_refusing = False
unstored: set[str] = set()
"""The functions that this process has compiled and could not keep."""


class NotStored(Exception):
    """Raised only within `stored_only`."""


@contextmanager
def stored_only() -> Iterator[None]:
    """Meanwhile, on every thread, calling a function that would have to be compiled raises `NotStored`."""
    global _refusing
    _refusing = True
    try:
        yield
    finally:
        _refusing = False


class CodeCache(NullCache):
    """Takes the place of a dispatcher's cache."""

    def __init__(self, compiled: Dispatcher) -> None:
        self._compiled = compiled
        function = compiled.py_func
        self._name = f"{function.__module__}.{function.__name__}-{sys.implementation.cache_tag}"

    @functools.cached_property
    def _digest(self) -> str:
        """Taken at the first call, when all that the function refers to has been defined."""
        package = self._compiled.py_func.__module__.partition(".")[0]
        text = "\n".join(_Ingredients(package).of(self._compiled))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    @functools.cached_property
    def _files(self) -> FunctionCache:
        files = FunctionCache(self._compiled.py_func)
        files._cache_file = IndexDataCacheFile(files.cache_path, f"{self._name}-{self._digest}", self._digest)
        return files

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first imports all of its compiler, and SciPy. Stored code needs only its runtime.
        rtsys.initialize(target_context)
        with suppress(*_UNUSABLE):
            if stored := self._files._load_overload(sig, target_context):
                return stored
        if _refusing:
            raise NotStored
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        unstored.add(self._name)
        with suppress(*_UNUSABLE):
            self._files.save_overload(sig, cres)
            unstored.discard(self._name)
            if not self._compiled.py_func.__closure__:  # closures share a name
                for path in Path(self._files.cache_path).glob(f"{self._name}-*"):
                    if self._digest not in path.name:
                        path.unlink()


class _Ingredients:
    """Describes a function's code and all that it refers to, as far as the edge of its package."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._seen: set[object] = set()

    def of(self, value: Any, names: tuple[str, ...] = ()) -> Iterator[str]:
        """`names` are those in the code that refers to the value: the attributes that it might use."""
        if isinstance(value, Dispatcher):
            yield repr(sorted(value.targetoptions.items()))
            yield from self._of_function(value.py_func)
        elif isinstance(value, FunctionType) and self._is_ours(value.__module__):
            yield from self._of_function(value)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if self._is_ours(value.__name__) and self._is_new((value, names)):
                yield from self._of_names(vars(value), names)
        elif isinstance(value, CodeType):
            yield f"{value.co_code.hex()} {value.co_names} {value.co_varnames}"
            yield from self.of(value.co_consts)
        elif isinstance(value, tuple | list):
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            for part in value:
                yield from self.of(part, names)
        elif isinstance(value, set | frozenset):
            yield repr(sorted(map(repr, value)))
        elif isinstance(value, np.ndarray):
            yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        else:
            yield re.sub(r" at 0x\w+", "", repr(value))
            module = getattr(value, "__module__", None)
            if isinstance(module, str) and self._is_ours(module):
                # An intrinsic or a type, which may be completed by anything else in its file.
                if self._is_new(module):
                    yield Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")
                if isinstance(function := getattr(value, "_defn", value), FunctionType):
                    yield from self._of_function(function)

    def _of_function(self, function: FunctionType) -> Iterator[str]:
        yield function.__qualname__
        if self._is_new(function):
            names = _names(function.__code__)
            enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
            yield from self.of((function.__code__, function.__defaults__, enclosed), names)
            yield from self._of_names(function.__globals__, names)

    def _of_names(self, namespace: dict[str, Any], names: tuple[str, ...]) -> Iterator[str]:
        for name in names:
            if name in namespace:
                yield from self.of(namespace[name], names)

    def _is_ours(self, module: str) -> bool:
        return module.partition(".")[0] == self._package

    def _is_new(self, key: object) -> bool:
        new = key not in self._seen
        self._seen.add(key)
        return new


def _names(code: CodeType) -> tuple[str, ...]:
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return (*code.co_names, *inner)
