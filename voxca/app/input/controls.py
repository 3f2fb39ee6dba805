"""Turns the events that the panel does not take into commands."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from voxca.app.input.events import Button, Close, Drop, Event, Key, MouseButton, Move, Wheel
from voxca.app.input.keys import CHORDS, FLIGHT
from voxca.app.state import State
from voxca.app.tools.toolbox import EXPORT
from voxca.compute import compiler
from voxca.render.camera import Pixel

_HASTE = 4.0
_LONGEST_MOVE = 0.5
"""Seconds. A frame that takes longer is a stall, and must not throw the camera away."""
_POUR_INTERVAL = 1 / 60
_AIM_INTERVAL = 0.08
"""Seconds between looks at what moves under a still cursor. Each waits for the GPU."""


class Controls:
    """Positions are pixels of the picture."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._cursor: Pixel = (0.0, 0.0)
        self._held: set[str] = set()
        self._tapped: set[str] = set()
        """Keys pressed since the last frame, which count even if they are already up again."""
        self.buttons: set[MouseButton] = set()
        self._since_pour = 0.0
        self._aimed: tuple[Pixel | None, float] = (None, 0.0)
        """Where, and when."""

    @property
    def active(self) -> bool:
        return bool(self.buttons or self._held & FLIGHT.keys())

    def handle(self, event: Event) -> None:
        match event:
            case Close():
                self._state.quit()
            case Move(pixel):
                self._move(pixel)
            case _ if self._state.session.status is None:
                pass
            case Key():
                self._key(event)
            case Button(button, down):
                self._button(button, down)
            case Wheel(notches):
                self._wheel(notches)
            case Drop(path):
                self._state.session.open(Path(path))

    def release_keys(self) -> None:
        """For when the panel takes the keyboard."""
        self._held.clear()
        self._tapped.clear()

    def tick(self, seconds: float, over_picture: bool) -> None:
        """Acts on what is held down."""
        viewer, brush = self._state.viewer, self._state.brush
        if pressed := (self._held | self._tapped) & FLIGHT.keys():
            right, up, forward = np.sum([FLIGHT[place] for place in pressed], axis=0).tolist()
            span = min(seconds, _LONGEST_MOVE) * (_HASTE if self._holding("shift") else 1)
            if viewer.flat:
                viewer.navigator.glide(right, forward, up, span)
            else:
                viewer.navigator.fly(right, up, forward, span)
        self._tapped.clear()
        self._since_pour += seconds
        if not brush.dragging:
            aiming = over_picture and not viewer.focusing and not self.buttons - {"left"}
            self._aim(self._cursor if aiming else None)
        elif self._since_pour >= _POUR_INTERVAL and not self._state.session.jobs.backlog:
            self._since_pour = 0.0
            brush.move(self._cursor, hold=True)

    def _aim(self, pixel: Pixel | None) -> None:
        now = time.monotonic()
        if pixel != self._aimed[0] or not self._state.viewer.moving or now > self._aimed[1] + _AIM_INTERVAL:
            self._aimed = pixel, now
            with compiler.not_waiting(), suppress(compiler.StillCompiling):
                self._state.brush.aim(pixel)
                self._state.pointer.aim(pixel)

    def _holding(self, modifier: str) -> bool:
        return bool(self._held & {f"left_{modifier}", f"right_{modifier}"})

    def _key(self, key: Key) -> None:
        if not key.down:
            self._held.discard(key.place)
            return
        if not (key.ctrl and key.place in FLIGHT):
            self._held.add(key.place)
            self._tapped.add(key.place)
        chord = "ctrl+" * key.ctrl + "shift+" * key.shift + key.name
        if chord not in CHORDS:
            chord = chord.replace("shift+", "")
        binding = CHORDS.get(chord)
        if binding and (binding.repeats or not key.repeat) and (key.ctrl or key.place not in FLIGHT):
            if key.ctrl:
                self._state.brush.release()  # a stroke must not run on across an undo or a save
            binding.commands[chord](self._state)

    def _button(self, button: MouseButton, down: bool) -> None:
        (self.buttons.add if down else self.buttons.discard)(button)
        if button == "left" and down and self._state.viewer.focusing:
            self._state.viewer.focus_on(self._cursor)
        elif button == "left" and down and self._state.brush.tool == EXPORT and not self._state.brush.stamp:
            if pick := self._state.viewer.pick(self._cursor):
                self._state.files.ask_to_export_tree(pick.cell)
        elif button == "left" and down:
            self._since_pour = -0.15  # a click acts once
            self._state.brush.press(self._cursor)
        elif button == "left":
            self._state.brush.release()

    def _move(self, pixel: Pixel) -> None:
        viewer = self._state.viewer
        dx, dy = pixel[0] - self._cursor[0], pixel[1] - self._cursor[1]
        self._cursor = pixel
        if viewer.flat and self.buttons - {"left"}:
            viewer.navigator.pan(dx, dy)
        elif "right" in self.buttons:
            viewer.navigator.look(dx / viewer.size[1], dy / viewer.size[1])
        elif "middle" in self.buttons:
            viewer.navigator.orbit(dx / viewer.size[1], dy / viewer.size[1])
        self._state.brush.move(pixel)

    def _wheel(self, notches: float) -> None:
        viewer, ctrl = self._state.viewer, self._holding("control") or self._holding("super")
        if viewer.flat != ctrl:
            self._state.brush.resize(notches)
        elif viewer.flat:
            viewer.navigator.zoom(1.25**notches, self._cursor)
        elif not ("right" in self.buttons or self._held & FLIGHT.keys()):
            viewer.navigator.dolly(notches)
        else:
            viewer.navigator.change_speed(notches)
            self._state.session.messages.post(f"{viewer.navigator.speed:.0f} cells a second", topic="speed")
