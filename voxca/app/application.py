"""The frame loop: routes input, lets time pass, and draws the picture and the panel."""

import time

from voxca.app.input.controls import Controls
from voxca.app.input.events import Button, Event, Key, Move, Position, Wheel
from voxca.app.input.window import Window
from voxca.app.session.runner import Runner
from voxca.app.state import State
from voxca.app.ui import dialogs, hud, theme
from voxca.app.ui.gui import Gui
from voxca.app.ui.panel import Panel

_FRAME = 1 / 144
"""The shortest frame, for displays that do not hold a swap back."""
_RESTING_FRAME = 1 / 8
_SPINNER_FRAME, _OPENING_FRAME = 1 / 15, 1 / 3
"""Between frames that only show progress: the processor is better spent on the work."""
_POLL = 0.01
_FULL_RATE_FOR = 1.5
"""Seconds after the last change for which frames keep their full rate."""
_BUDGETS = (0.012, 0.05)
"""Stepping may take as long as drawing does, within these seconds."""
_KEYS_WHILE_TYPING = ("f1", "f9", "f11", "f12")


class Application:
    def __init__(self, window: Window, state: State) -> None:
        self.window, self.state = window, state
        self.controls = Controls(state)
        self.gui = Gui(window)
        self.panel = Panel(state)
        self.dialogs = dialogs.Dialogs(state)
        self.interrupted = False
        """Set by Ctrl+C."""
        self._cursor: Position = (0.0, 0.0)
        self._gui_buttons: set[str] = set()
        self._drawing_seconds = 0.0

    def run(self) -> None:
        session = self.state.session
        opened = began = last_change = time.perf_counter()
        while not self.state.quitting:
            began, before = time.perf_counter(), began
            self.window.poll()
            handled = bool(self.window.events) or self.controls.active
            if handled or self.state.animated:
                last_change = began
            self.frame(began - before)
            if session.failure is not None:
                raise session.failure
            if self.interrupted:
                raise KeyboardInterrupt
            spent = time.perf_counter() - began
            self.state.frame_times.add(spent)
            if began - last_change < _FULL_RATE_FOR and session.status is not None and not self.window.hidden:
                if not (handled or self.window.events or self.state.animated):
                    # The same picture again would only take the processor from a slow step.
                    self._wait_for(session.jobs.runner, min(2 * spent, _RESTING_FRAME))
                self._rest(began + _FRAME)
            elif session.jobs.label or session.jobs.overdue:
                opening = session.status is None and began - opened < _FULL_RATE_FOR
                pause = _OPENING_FRAME if opening else min(max(_SPINNER_FRAME, 3 * spent), _OPENING_FRAME)
                self._wait_for(session.jobs.runner, pause)
            else:
                self._rest(began + _RESTING_FRAME)

    def _rest(self, until: float) -> None:
        """Ends early if there is input."""
        for runner in (self.state.session.jobs.runner, self.state.thumbnails.runner):
            self._wait_for(runner, until - time.perf_counter())
        self.window.wait(until - time.perf_counter())

    def _wait_for(self, runner: Runner, seconds: float) -> None:
        """Ends early if there is input, or its worker stops."""
        until = time.perf_counter() + seconds
        while runner.on_worker and not self.window.events and (left := until - time.perf_counter()) > 0:
            runner.wait(min(left, _POLL))
            self.window.poll()

    def frame(self, seconds: float) -> None:
        state, catching = self.state, self.state.session.messages.catching
        self.window.set_fullscreen(state.fullscreen)
        if not self.window.hidden:
            width, height = self.window.pixels
            state.viewer.resize((max(width - round(self._panel_width * self._density), 1), height))
        self._route_events()
        with catching():
            self.controls.tick(seconds, self._over_picture())
        with catching():
            state.tick(seconds, min(max(self._drawing_seconds, _BUDGETS[0]), _BUDGETS[1]))
        if self.window.hidden:
            return
        began = time.perf_counter()
        self._draw(seconds)
        self.window.present()
        self._drawing_seconds = time.perf_counter() - began

    @property
    def _panel_width(self) -> float:
        """In window units."""
        return round(theme.PANEL_WIDTH * self.window.scale) * self.state.panel_shown

    @property
    def _density(self) -> float:
        """Pixels to a window unit."""
        return self.window.pixels[0] / max(self.window.size[0], 1)

    def _over_picture(self) -> bool:
        covered = self.gui.popup_open or self.state.session.request or self._gui_buttons
        return self._cursor[0] >= self._panel_width and not covered

    def _route_events(self) -> None:
        moved = False
        while self.window.events:
            if moved and isinstance(self.window.events[0], Button) and not self._over_picture():
                return  # some controls take a click only where the cursor was a frame before
            event = self.window.events.popleft()
            moved |= isinstance(event, Move)
            for_gui = self._for_gui(event)
            if not (self.controls.active and isinstance(event, Move)):
                self.gui.stir()
            if (
                for_gui
                or not isinstance(event, Button | Wheel)
                or (isinstance(event, Button) and not event.down)
            ):
                self.gui.feed(event)
            if isinstance(event, Move):
                self._cursor = x, y = event.position
                event = Move(((x - self._panel_width) * self._density, y * self._density))
            if not for_gui:
                with self.state.session.messages.catching():
                    self.controls.handle(event)
            # What follows may belong to a text box or a dialog that this event opens or closes.
            if isinstance(event, Key) and event.down and (event.ctrl or event.name in ("enter", "escape")):
                return
            if (isinstance(event, Button) and for_gui) or (
                self.state.session.request and not self.gui.popup_open
            ):
                return

    def _for_gui(self, event: Event) -> bool:
        match event:
            case Key(name=name, down=True) if self.gui.has_keyboard and name not in _KEYS_WHILE_TYPING:
                self.controls.release_keys()
                return True
            case Button(button, True):
                # The first click on the picture only ends the typing.
                if self._over_picture() and not self.gui.has_keyboard:
                    return False
                self._gui_buttons.add(button)
                return True
            case Button(button, False) if button in self._gui_buttons:
                self._gui_buttons.discard(button)
                return True
            case Wheel():
                return not self._over_picture()
        return False

    def _draw(self, seconds: float) -> None:
        state, screen, catching = self.state, self.window.ctx.screen, self.state.session.messages.catching
        screen.use()
        screen.viewport = screen.scissor = (0, 0, *self.window.pixels)
        red, green, blue, alpha = theme.colour(theme.PANEL)
        screen.clear(color=(red, green, blue, alpha))
        with catching():
            left = self.window.pixels[0] - state.viewer.size[0]
            brush = state.brush
            editing = bool(brush.dragging or brush.stamp or (brush.target and self.panel.shows_brush))
            editing &= not (state.session.status and state.session.status.is_landscape)  # its land shows them
            state.viewer.draw(
                screen, left, highlight=brush.preview, highlight_colour=brush.preview_colour, bounds=editing
            )
        session, status = state.session, state.session.status
        if self.gui.is_due(seconds, (session.request, session.jobs.label, status and status.lineage)):
            self._lay_out()
        self.gui.paint(screen)

    def _lay_out(self) -> None:
        state, catching = self.state, self.state.session.messages.catching
        self.gui.begin()
        state.session.census.watched = False  # until a plot asks for it
        if state.panel_shown:
            with catching(), self.gui.recovering():
                self.panel.draw(self._panel_width)
        if state.help_shown:
            state.key_labels = self.window.key_labels()
        with catching(), self.gui.recovering():
            hud.draw(state, self._panel_width)
        with catching(), self.gui.recovering():
            self.dialogs.draw()
        self.gui.end()
