"""The imgui context: feeds it events, and brackets each layout of the panel."""

from collections.abc import Iterator
from contextlib import contextmanager

import moderngl
from imgui_bundle import imgui

from voxca.app.input.events import Button, Event, Key, Move, Text, Wheel
from voxca.app.input.window import Window
from voxca.app.ui import pictures, theme

_BUTTONS = {"left": 0, "right": 1, "middle": 2}
_KEYS = {
    **{name: imgui.Key[f"{name}_arrow"] for name in ("left", "right", "up", "down")},
    **{name: imgui.Key[name] for name in ("home", "end", "delete", "backspace", "enter", "escape", "tab")},
}
_CHORDS = {letter: imgui.Key[letter] for letter in "acvxyz"}
_MODIFIERS = {"control": imgui.Key.mod_ctrl, "shift": imgui.Key.mod_shift, "super": imgui.Key.mod_super}
_INTERVAL = 1 / 12
"""Seconds between layouts while nothing happens but the passing of time."""
_SETTLING = 3
"""Layouts that imgui may need to follow one change."""


class Gui:
    def __init__(self, window: Window) -> None:
        self._window = window
        imgui.create_context()
        self._io = imgui.get_io()
        self._io.set_ini_filename(None)
        self._io.config_error_recovery_enable_assert = False
        self._io.config_error_recovery_enable_tooltip = False
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: window.clipboard()
        platform.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard(text)
        theme.load_fonts()
        imgui.backends.opengl3_init("#version 330")
        self.scale = 0.0
        self.popup_open = False
        self._elapsed, self._owed = 0.0, 0
        self._subject: object = None

    @property
    def has_keyboard(self) -> bool:
        return self._io.want_text_input or self.popup_open

    def feed(self, event: Event) -> None:
        match event:
            case Move((x, y)):
                self._io.add_mouse_pos_event(x, y)
            case Button(button, down):
                self._io.add_mouse_button_event(_BUTTONS[button], down)
            case Wheel(notches):
                self._io.add_mouse_wheel_event(0, notches)
            case Text(character) if self.has_keyboard:
                self._io.add_input_characters_utf8(character)
            case Key():
                self._feed_key(event)

    def stir(self) -> None:
        """Says that something has happened to which the next frames should answer."""
        self._owed = _SETTLING

    def is_due(self, seconds: float, subject: object) -> bool:
        """Whether this frame needs a new layout, as it does when `subject` changes. Python is slow at it."""
        self._elapsed += seconds
        if (subject := (subject, self._window.pixels, self._window.scale)) != self._subject:
            self._subject = subject
            self.stir()
        return self._owed > 0 or self._elapsed > _INTERVAL or imgui.is_any_item_active()

    def begin(self) -> None:
        (width, height), pixels = self._window.size, self._window.pixels
        if self.scale != self._window.scale:
            self.scale = self._window.scale
            theme.apply(self.scale)
        self._io.display_size = imgui.ImVec2(width, height)
        self._io.display_framebuffer_scale = imgui.ImVec2(pixels[0] / width, pixels[1] / height)
        self._io.delta_time, self._elapsed, self._owed = max(self._elapsed, 1e-4), 0, max(self._owed - 1, 0)
        pictures.lent.clear()
        imgui.backends.opengl3_new_frame()
        imgui.new_frame()

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Closes whatever windows and tables an exception leaves open."""
        before = imgui.internal.ErrorRecoveryState()
        imgui.internal.error_recovery_store_state(before)
        try:
            yield
        except Exception:
            imgui.internal.error_recovery_try_to_recover_state(before)
            raise

    def end(self) -> None:
        if imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
        self.popup_open = imgui.is_popup_open("", imgui.PopupFlags_.any_popup.value)
        imgui.render()

    def paint(self, target: moderngl.Framebuffer) -> None:
        """Draws the latest layout."""
        target.use()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())

    def _feed_key(self, event: Key) -> None:
        if modifier := _MODIFIERS.get(event.name.removeprefix("left_").removeprefix("right_")):
            self._io.add_key_event(modifier, event.down)
        elif key := _KEYS.get(event.name):
            self._io.add_key_event(key, event.down and self.has_keyboard)
        elif event.ctrl and event.down and self.has_keyboard and (key := _CHORDS.get(event.name)):
            self._io.add_key_event(key, True)
            self._io.add_key_event(key, False)
