"""Gives the window random input, resizing included, and reports its memory.

python tests/app/soak.py [--minutes 10] [--seed 1] [the arguments of voxca]
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil
from desktop import App, virtual_screen

import voxca

KEYS = [
    *"wasdqefrntbh1234567890",
    *("space", "period", "Tab", "Tab", "shift+Tab", "Escape", "bracketleft", "bracketright"),
    *("minus", "equal", "F1", "F11", "F12", "ctrl+z", "ctrl+y"),
]
DIALOG_KEYS = ["F9", "Return", "ctrl+s", "ctrl+o", "ctrl+shift+s"]
TEXTS = ("7", "48", "33x17x5", "64x40", "1", "0", "99999", "-1", "B36/S23", "4/4/5/M", "nonsense", "")
FILE_NAMES = ("a", "a.voxca", "a.vox", "a.toml", "a.txt", "a.png", "a.gif", "a.ply", "a.rle", "none/a.npy")


def answer_file_dialog(app, dice):
    """Only by typing a name, so that every file stays in the run's own folder."""
    app.click("Name")
    app.key("ctrl+a")
    if app.enter(dice.choice(FILE_NAMES)).dialog:
        app.key("Return")
    if "Name" in app.now.controls:
        app.key("Escape")


def act(app, dice):
    now = app.settle()

    def point():
        return dice.randrange(now.window[0]), dice.randrange(now.window[1])

    kind = dice.choices(("key", "control", "drag", "wheel", "resize", "preset"), (6, 6, 4, 1, 1, 2))[0]
    if "Name" in now.controls:
        answer_file_dialog(app, dice)
    elif now.typing and not now.dialog:
        app.enter(dice.choice(TEXTS))
    elif "Discard" in now.controls:
        app.click(dice.choice(("Discard", "Discard", "Save", "Cancel")))
    elif not now.controls and dice.random() < 0.3:
        app.key("h")
    elif kind == "key":
        app.key(*dice.choices(KEYS, k=dice.randint(0, 4)), dice.choice(KEYS + DIALOG_KEYS))
    elif kind == "drag":
        app.drag(dice.choice((1, 1, 2, 3)), *(point() for _ in range(dice.randint(1, 6))))
    elif kind == "wheel":
        app.send("mousemove", *point(), "click", "--repeat", 3, "--delay", 1, dice.choice((4, 5)))
    elif kind == "resize":
        app.send("windowsize", app.window, dice.randint(480, 1400), dice.randint(320, 900))
    elif now.controls:
        app.click(
            "Preset" if kind == "preset" and "Preset" in now.controls else dice.choice(list(now.controls))
        )
        if "Find" in app.now.controls:
            app.click(dice.choice([name for name in app.now.controls if name in voxca.presets()] or ["Find"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options, arguments = parser.parse_known_args()
    dice = random.Random(options.seed)
    with (
        virtual_screen() as display,
        tempfile.TemporaryDirectory() as folder,
        App(display, Path(folder), *arguments) as app,
    ):

        def report(when):
            megabytes, now = psutil.Process(app.process.pid).memory_info().rss / 1e6, app.now
            print(
                f"{when:>16}  {megabytes:6.0f} MB  {now.threads} threads  {now.name} on {now.backend}",
                flush=True,
            )

        began, reported, actions = time.monotonic(), 0, 0
        report("start")
        while (seconds := time.monotonic() - began) < options.minutes * 60:
            act(app, dice)
            actions += 1
            if seconds > reported + 30:
                reported = seconds
                report(f"{seconds:.0f} s")
        report(f"{actions} actions")
        if "Traceback" in app.log:
            sys.exit(app.log)


if __name__ == "__main__":
    main()
