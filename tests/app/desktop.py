"""A virtual screen, and voxca running on it under real key and mouse events."""

import json
import math
import os
import subprocess
import sys
import time
from collections import deque
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from PIL import ImageGrab

PATIENCE = 240
"""Seconds after which a wait fails. A cold compile on a busy machine takes a good part of it."""


@contextmanager
def virtual_screen(size="1400x900"):
    """Gives the value for DISPLAY."""
    reader, writer = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writer),
        "-screen",
        "0",
        f"{size}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        try:
            with os.fdopen(reader) as pipe:
                yield f":{int(pipe.readline())}"
        finally:
            server.terminate()


class OutOfTime(Exception):
    """A wait has run past `App.end`."""


class App:
    """Use it in a `with` block. The window is at the screen's corner, so both have the same coordinates."""

    patience, end = PATIENCE, math.inf

    def __init__(self, display, folder, *arguments, **environment):
        self.folder, self._display = folder, display
        self.latest_input = deque(maxlen=60)
        self._report, self._log = folder / "report.json", folder / "log.txt"
        self._report.unlink(missing_ok=True)
        self._report.with_suffix(".csv").write_text("")
        self._environment = os.environ | environment | {"DISPLAY": display, "XDG_STATE_HOME": str(folder)}
        self._environment.pop("WAYLAND_DISPLAY", None)
        command = [sys.executable, Path(__file__).with_name("probe.py"), self._report, *arguments]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=self._environment, stdout=log, stderr=log
            )

    def __enter__(self):
        try:
            self.wait(lambda now: now.open)
            self.window = self.xdotool("search", "--name", "^voxca$").strip()
            self.xdotool("windowmove", self.window, 0, 0, "windowfocus", self.window, "mousemove", 1390, 890)
            self.settle()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self._log.read_text()

    @property
    def now(self):
        """The report of the latest frame."""
        if not self._report.exists():
            return SimpleNamespace(open=False, frame=0, notice="")
        return SimpleNamespace(**json.loads(self._report.read_text()))

    def frame_times(self):
        """A row for each frame so far: its milliseconds, and those of them spent in swapping buffers."""
        rows = self._report.with_suffix(".csv").read_text().split("\n")[:-1]
        return np.array([row.split(",") for row in rows], float).reshape(-1, 2)

    def wait(self, condition):
        began = time.monotonic()
        while not condition(now := self.now):
            assert self.process.poll() is None, f"voxca ended:\n{self.log}"
            waited = time.monotonic() - began
            assert waited < self.patience, f"gave up waiting, at {now}\n{self.log}"
            if time.monotonic() > self.end:
                raise OutOfTime(f"time ran out {waited:.1f} s into a wait; the window said: {now.notice!r}")
            time.sleep(0.03)
        return now

    def settle(self):
        """Waits until all input so far has had its effect."""
        for _ in range(2):
            frame = self.now.frame
            self.wait(lambda now, frame=frame: now.frame > frame + 1 and not now.busy)
        return self.wait(lambda now: now.settled or not now.paused)

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        self.latest_input.append(" ".join(command))
        return subprocess.run(
            command, env=self._environment, check=True, capture_output=True, text=True
        ).stdout

    def send(self, *words):
        self.xdotool(*words)
        return self.settle()

    def key(self, *keys):
        return self.send("key", *keys)

    def enter(self, text):
        self.send("type", "--", text)
        return self.key("Return")

    def click(self, control, across=0.5):
        """Clicks the control with this label, `across` of the way from its left edge."""
        left, top, right, bottom = self.wait(lambda now: control in now.controls).controls[control]
        return self.send(
            "mousemove", round(left + (right - left) * across), round((top + bottom) / 2), "click", 1
        )

    def drag(self, button, first, *others):
        moves = [word for point in others for word in ("mousemove", *point)]
        return self.send("mousemove", *first, "mousedown", button, *moves, "mouseup", button)

    def screen(self):
        """uint8 [height, width, 3] of the window."""
        return np.asarray(ImageGrab.grab((0, 0, *self.now.window), xdisplay=self._display).convert("RGB"))
