"""Compiles shaders, and in a window does the slow part on a thread with a context of its own.

moderngl holds the GIL while it compiles, and cannot adopt a program. So the thread calls OpenGL itself, which
leaves the result in the driver's cache, where moderngl then finds it.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p

import moderngl

from voxca.compute import context
from voxca.core import activity

_VERTEX, _FRAGMENT, _COMPUTE, _LINK_STATUS = 0x8B31, 0x8B30, 0x91B9, 0x8B82
_Sources = tuple[tuple[int, str], ...]
_CACHED = 0.01
"""Seconds within which a driver usually finds a program that an earlier run compiled."""

_thread: ThreadPoolExecutor | None = None
_started: dict[_Sources, Future[None]] = {}
_caller = threading.local()


class StillCompiling(Exception):
    """Raised only within `not_waiting`. Try again once `compiled` is done."""

    def __init__(self, compiled: Future[None]) -> None:
        self.compiled = compiled


@contextmanager
def on_thread(take_context: Callable[[], None], drop_context: Callable[[], None]) -> Iterator[None]:
    """Runs the compiling thread, on which the two functions are called first and last."""
    global _thread
    _thread = thread = ThreadPoolExecutor(1, "voxca-compiler", take_context)
    try:
        yield
    finally:
        _thread = None
        while _started:
            _started.popitem()[1].cancel()
        thread.submit(drop_context)
        thread.shutdown()


@contextmanager
def not_waiting() -> Iterator[None]:
    """Meanwhile, asking for a program that takes long to compile raises `StillCompiling`."""
    before, _caller.hurried = getattr(_caller, "hurried", False), True
    try:
        yield
    finally:
        _caller.hurried = before


def compute_shader(ctx: moderngl.Context, name: str, source: str) -> moderngl.ComputeShader:
    with _compiling(name, ((_COMPUTE, source),)):
        return ctx.compute_shader(source)


def program(ctx: moderngl.Context, name: str, vertex: str, fragment: str) -> moderngl.Program:
    with _compiling(name, ((_VERTEX, vertex), (_FRAGMENT, fragment))):
        return ctx.program(vertex, fragment)


@contextmanager
def _compiling(name: str, sources: _Sources) -> Iterator[None]:
    if _thread is not None and getattr(_caller, "hurried", False):
        if sources not in _started:
            _started[sources] = _thread.submit(_fill_cache, name, sources)
            wait([_started[sources]], _CACHED)
        if not _started[sources].done():
            raise StillCompiling(_started[sources])
        del _started[sources]
    with activity.compiling(name):
        yield


def _fill_cache(name: str, sources: _Sources) -> None:
    """A source that the driver refuses is left for moderngl to report."""
    gl = context.function
    with activity.compiling(name):
        linked = gl("glCreateProgram", c_uint)()
        for kind, source in sources:
            shader = gl("glCreateShader", c_uint, c_uint)(kind)
            text = c_char_p(source.encode())
            gl("glShaderSource", None, c_uint, c_int, c_void_p, c_void_p)(shader, 1, byref(text), None)
            gl("glCompileShader", None, c_uint)(shader)
            gl("glAttachShader", None, c_uint, c_uint)(linked, shader)
            gl("glDeleteShader", None, c_uint)(shader)
        gl("glLinkProgram", None, c_uint)(linked)
        gl("glGetProgramiv", None, c_uint, c_uint, c_void_p)(linked, _LINK_STATUS, byref(c_int()))  # it waits
        gl("glDeleteProgram", None, c_uint)(linked)
