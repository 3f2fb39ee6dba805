"""Opens the window and its GL context, and queues its input as events."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

# It points glfw at its own copy of the library. If another copy is loaded first, imgui may fail to link.
import imgui_bundle  # noqa: F401

# isort: split
import glfw
import moderngl
from moderngl_window.context.glfw import Window as GlfwWindow

from voxca.app.input import layout
from voxca.app.input.events import Button, Close, Drop, Event, Key, MouseButton, Move, Text, Wheel
from voxca.compute import compiler, context
from voxca.core.errors import VoxcaError

OPENING_SIZE = (1280, 720)
_SMALLEST = (480, 320)
_NOWHERE = (-1e4, -1e4)
_PLACES = {code: name[4:].lower() for name, code in vars(glfw).items() if name.startswith("KEY_")}
_CODES = {place: code for code, place in _PLACES.items()}
_KEYPAD = {"kp_add": "equal", "kp_subtract": "minus", "kp_decimal": "period"}
_BUTTONS: dict[int, MouseButton] = {0: "left", 1: "right", 2: "middle"}

_MEASURED = (
    glfw.set_framebuffer_size_callback,
    glfw.set_window_content_scale_callback,
    glfw.set_window_iconify_callback,
)


def _open() -> GlfwWindow:
    if sys.platform == "linux" and os.getenv("WAYLAND_DISPLAY") and not os.getenv("DISPLAY"):
        raise VoxcaError("on Wayland the window needs XWayland; install or enable it, or use `voxca run`")
    complaints: list[bytes] = []
    glfw.set_error_callback(lambda _, text: complaints.append(text))
    try:
        for version in ((4, 3), (3, 3)):
            complaints.clear()
            try:
                return GlfwWindow(
                    title="voxca", gl_version=version, size=OPENING_SIZE, aspect_ratio=None, visible=False
                )
            except ValueError as error:
                cause = complaints[0].decode(errors="replace") if complaints else str(error)
    finally:
        glfw.set_error_callback(None)
    raise VoxcaError(
        f"cannot open a window with OpenGL 3.3 ({cause}); with no display, use `voxca run`; "
        f"otherwise {context.INSTALL_HINT}"
    )


def _printed() -> dict[str, str]:
    """It is asked each time, since the layout can change while the window is open."""
    return {place: (glfw.get_key_name(_CODES[place], 0) or "").lower() for place in layout.US}


class Window:
    """It is unseen until `show`."""

    def __init__(self) -> None:
        self._window = _open()
        self.ctx: moderngl.Context = self._window.ctx
        self.events: deque[Event] = deque()
        # moderngl-window passes on neither drops nor the keyboard's layout, so input comes from glfw itself.
        self._handle = handle = glfw.get_current_context()
        glfw.set_window_size_limits(handle, *_SMALLEST, glfw.DONT_CARE, glfw.DONT_CARE)
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_char_callback(handle, lambda _, code: self.events.append(Text(chr(code))))
        glfw.set_cursor_pos_callback(handle, lambda _, x, y: self.events.append(Move((x, y))))
        glfw.set_cursor_enter_callback(handle, self._on_crossing)
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_scroll_callback(handle, lambda _, x, y: self.events.append(Wheel(y)))
        glfw.set_drop_callback(handle, lambda _, paths: self.events.append(Drop(paths[0])))
        glfw.set_window_close_callback(handle, lambda _: self.events.append(Close()))
        self.events.append(Move(glfw.get_cursor_pos(handle)))
        for watch in _MEASURED:
            watch(handle, self._measure)
        self._measure()

    def _measure(self, *_: Any) -> None:
        self.size: tuple[int, int] = glfw.get_window_size(self._handle)
        """In the units of mouse positions."""
        self.pixels: tuple[int, int] = glfw.get_framebuffer_size(self._handle)
        units_per_pixel = max(self.size[0], 1) / max(self.pixels[0], 1)
        self.scale: float = max(glfw.get_window_content_scale(self._handle)[0] * units_per_pixel, 1.0)
        """Window units to a nominal pixel. On a Retina screen the units are already large."""
        self.hidden = min(self.pixels) == 0 or bool(glfw.get_window_attrib(self._handle, glfw.ICONIFIED))

    @contextmanager
    def compiling_aside(self) -> Iterator[None]:
        """Meanwhile shaders are compiled on another thread, in the context of an unseen window."""
        glfw.window_hint(glfw.VISIBLE, False)
        with warnings.catch_warnings(action="ignore"):
            unseen = glfw.create_window(1, 1, "", None, self._handle)
        take, drop = (partial(glfw.make_context_current, handle) for handle in (unseen, None))
        with compiler.on_thread(take, drop) if unseen else nullcontext():
            yield

    def key_labels(self) -> dict[str, str]:
        """For what a command's key shows on a US keyboard, what it shows on this one."""
        printed = _printed()
        places = {place: place for place in layout.US} | layout.command_places(printed)
        return {layout.US[name].upper(): printed[place].upper() for name, place in places.items()}

    def set_fullscreen(self, fullscreen: bool) -> None:
        if fullscreen != self._window.fullscreen:
            self._window.fullscreen = fullscreen

    def clipboard(self) -> str:
        with warnings.catch_warnings(action="ignore"):  # glfw complains of an empty one
            return (glfw.get_clipboard_string(None) or b"").decode(errors="replace")

    def set_clipboard(self, text: str) -> None:
        glfw.set_clipboard_string(None, text)

    def present(self) -> None:
        glfw.swap_buffers(self._handle)

    def poll(self) -> None:
        glfw.poll_events()

    def wait(self, seconds: float) -> None:
        """Sleeps until there is input, for at most this long."""
        if seconds > 0 and not self.events:
            glfw.wait_events_timeout(seconds)

    def show(self) -> None:
        self._window.visible = True

    def hide(self) -> None:
        self._window.visible = False

    def close(self) -> None:
        self._window.destroy()

    def _on_key(self, _: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        place = _PLACES.get(code, "unknown")
        ctrl = modifiers & (glfw.MOD_CONTROL | (glfw.MOD_SUPER if sys.platform == "darwin" else 0))
        if place not in layout.US:
            name = _KEYPAD.get(place, place.removeprefix("kp_"))
        elif ctrl:
            name = letter if (letter := _printed()[place]).isascii() else place
        else:
            name = {at: command for command, at in layout.command_places(_printed()).items()}.get(place, "")
        down, repeat = action != glfw.RELEASE, action == glfw.REPEAT
        self.events.append(Key(name, place, down, repeat, bool(ctrl), bool(modifiers & glfw.MOD_SHIFT)))

    def _on_crossing(self, handle: Any, entered: int) -> None:
        """A cursor that has left points at nothing, unless it is dragging."""
        if not entered and not any(glfw.get_mouse_button(handle, button) for button in _BUTTONS):
            self.events.append(Move(_NOWHERE))

    def _on_button(self, _: Any, button: int, action: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self.events.append(Button(_BUTTONS[button], action == glfw.PRESS))
