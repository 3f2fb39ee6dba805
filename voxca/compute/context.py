"""The process's one OpenGL context: the window's, or else a headless one made on first use."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import moderngl

from voxca.core.errors import DriverError, VoxcaError, inherited

INSTALL_HINT = (
    "install your GPU's driver, or on Debian and Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri"
)

_context: moderngl.Context | None = None
_headless = False
_owner: threading.Thread | None = None
_process = 0


def adopt(context: moderngl.Context, headless: bool = False) -> None:
    """Makes all later GL work use `context`. The window calls this before it loads a world."""
    global _context, _headless, _owner, _process
    context.gc_mode = "context_gc"  # objects of a dropped world are freed by the next `current`
    _context, _headless, _owner, _process = context, headless, threading.current_thread(), os.getpid()


def current() -> moderngl.Context:
    """The context, made current."""
    if _context is None:
        adopt(_create_headless(), headless=True)
    assert _context is not None
    if os.getpid() != _process:
        raise inherited("OpenGL")
    if threading.current_thread() is not _owner:
        raise DriverError(
            "OpenGL belongs to the thread that first used it; draw, and step on gl, from that thread"
        )
    if _headless:
        _context.__enter__()  # the program may have contexts of its own
    while _context.objects:  # `Context.gc` trips over objects that were released explicitly
        if release := getattr(_context.objects.popleft(), "release", None):
            release()
    return _context


def integer(query: int) -> int:
    """`glGetIntegerv`, which moderngl does not offer."""
    value = ctypes.c_int()
    current()
    function("glGetIntegerv", None, ctypes.c_uint, ctypes.c_void_p)(query, ctypes.byref(value))
    return value.value


def function(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """An OpenGL function, given its ctypes. Unlike moderngl's, it lets go of the GIL."""
    assert _context is not None
    # A window's context and a headless one have only this loader in common.
    return ctypes.CFUNCTYPE(result, *arguments)(_context.mglo._context.load_opengl_function(name))


def is_hardware(context: moderngl.Context) -> bool:
    renderer = context.info["GL_RENDERER"].lower()
    return not any(
        name in renderer for name in ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")
    )


def _create_headless() -> moderngl.Context:
    options: dict = {"backend": "egl"} if sys.platform == "linux" else {}
    for version in (430, 330):
        try:
            return moderngl.create_context(require=version, standalone=True, **options)
        except Exception as error:  # the loaders raise plain Exception
            cause = " ".join(str(error).split())
    raise VoxcaError(f"OpenGL 3.3 is not available ({cause}); {INSTALL_HINT}")
