"""The app with no window or panel, on a clock that the test turns."""

import time

from tests.app.desktop import PATIENCE
from voxca.app.input.controls import Controls
from voxca.app.input.events import Button, Key, Move
from voxca.app.session.origins import read_origin
from voxca.app.state import State

PICTURE = (160, 120)


class Bench:
    def __init__(self, source="life", size=(40, 30), backend="gl", dispatch="auto", empty=False):
        self.state = state = State(backend, dispatch)
        self.session, self.viewer, self.brush, self.files = (
            state.session,
            state.viewer,
            state.brush,
            state.files,
        )
        self.controls = Controls(state)
        self._closed = False
        self.viewer.resize(PICTURE)
        self.session.playback.paused = True
        self.session.begin(read_origin(source), size)
        self.settle()
        if empty:
            self.session.do(lambda world: world.set_types(world.types() * 0))
            self.settle()

    @property
    def world(self):
        return self.session.opened.world

    @property
    def messages(self):
        return [message.text for message in self.session.messages.shown()]

    def frame(self, seconds=0.0):
        self.controls.tick(seconds, over_picture=True)
        self.state.tick(seconds, budget=PATIENCE)
        if self.session.failure is not None:
            raise self.session.failure

    def until(self, condition, seconds_a_frame=0.0):
        deadline = time.monotonic() + PATIENCE
        while self.frame(seconds_a_frame) or not condition():
            assert time.monotonic() < deadline, self.messages
            time.sleep(0.002)

    def settle(self):
        self.until(lambda: self.session.idle and not self.state.grower.turned)

    def send(self, *events):
        for event in events:
            self.controls.handle(event)
        self.settle()

    def key(self, *chords):
        for chord in chords:
            name, modifiers = chord.rpartition("+")[2], {"ctrl": "ctrl+" in chord, "shift": "shift+" in chord}
            self.send(Key(name, name, **modifiers), Key(name, name, down=False))

    def pixel(self, cell):
        """Where the middle of a cell is in the picture."""
        return self.viewer.camera.project(tuple(part + 0.5 for part in cell), PICTURE)

    def drag(self, first, *others, button="left"):
        """From pixel to pixel."""
        self.send(Move(first), Button(button, True), *map(Move, others), Button(button, False))

    def answer(self, path):
        """Gives the file dialog a name."""
        request, self.session.request = self.session.request, None
        request.accept(path)
        self.settle()

    def close(self):
        if not self._closed:
            self._closed = True
            self.state.close()
