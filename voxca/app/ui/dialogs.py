"""The modal dialogs: a file's name, unsaved edits, and recovery after a crash."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from voxca.app.session.requests import FileRequest, Question
from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.browser import Browser
from voxca.app.ui.widgets import em

_MODAL = imgui.WindowFlags_.no_resize.value | imgui.WindowFlags_.no_move.value


class Dialogs:
    def __init__(self, state: State) -> None:
        self._state = state
        self._browser: Browser | None = None
        self._folder = Path.cwd()
        self._shown: object = None

    def draw(self) -> None:
        session = self._state.session
        subject = session.request or (session.status and self._state.autosave.offer)
        body: Callable[[], bool] | None
        match subject:
            case FileRequest():
                title, height, body = subject.title, em(32), partial(self._file, subject)
            case Question():
                title, height, body = "Unsaved edits", 0.0, partial(self._question, subject)
            case Path():
                title, height, body = "Recover your work?", 0.0, self._recovery
            case _:
                title, height, body = "", 0.0, None
        name, screen = f"{title}###dialog", imgui.get_io().display_size
        if subject is not self._shown and body is not None:
            imgui.open_popup(name)
        self._shown = subject
        size = imgui.ImVec2(min(em(42 if height else 28), screen.x - em()), min(height, screen.y - em()))
        imgui.set_next_window_size(size)
        imgui.set_next_window_pos(imgui.ImVec2(screen.x / 2, screen.y / 2), pivot=imgui.ImVec2(0.5, 0.5))
        if imgui.begin_popup_modal(name, None, _MODAL)[0]:
            if body is None or body():
                imgui.close_current_popup()
                self._shown = None
            imgui.end_popup()

    def _file(self, request: FileRequest) -> bool:
        """Like the other bodies, it returns whether the user has answered."""
        if self._browser is None or self._browser.request is not request:
            self._browser = Browser(request, self._folder)
        browser, session = self._browser, self._state.session
        browser.draw()
        if browser.chosen is None and not browser.cancelled:
            return False
        session.request = self._browser = None
        if browser.chosen is not None:
            self._folder = browser.chosen.parent
            with session.messages.catching():
                request.accept(browser.chosen)
        return True

    def _question(self, question: Question) -> bool:
        session = self._state.session
        imgui.text_wrapped(f"Save your edits to {session.opened.origin.name} before you {question.doing}?")
        save = partial(self._state.files.save, question.proceed)
        answer = _answer({"Save": save, "Discard": question.proceed, "Cancel": lambda: None})
        if answer is not None:
            session.request = None
            answer()
        return answer is not None

    def _recovery(self) -> bool:
        autosave = self._state.autosave
        when = time.strftime("%H:%M on %d %B", time.localtime(autosave.offer_time))
        imgui.text_wrapped(f"voxca was stopped with edits that had not been saved. It kept a copy at {when}.")
        answer = _answer(
            {"Recover": autosave.recover, "Discard": autosave.discard_offer, "Later": autosave.put_off}
        )
        if answer is not None:
            answer()
        return answer is not None


def _answer(choices: dict[str, Callable[[], None]]) -> Callable[[], None] | None:
    """A row of buttons. Enter presses the first, and Esc the last."""
    imgui.spacing()
    labels = list(choices)
    clicked = widgets.buttons(labels, len(labels), lit=labels[0])
    if not imgui.is_window_appearing():
        for key, index in ((imgui.Key.enter, 0), (imgui.Key.escape, -1)):
            clicked = index if imgui.is_key_pressed(key, repeat=False) else clicked
    return None if clicked is None else choices[labels[clicked]]
