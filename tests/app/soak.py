"""Gives the window random input over every preset, renderer and back end, and reports its memory and speed.

python tests/app/soak.py [--seconds 600] [--presets garden,valley] [--display :9] [the arguments of voxca]

Given arguments for voxca, it first times the window while that world grows.
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
from desktop import App, virtual_screen
from PIL import Image

import voxca

BACKENDS = ("gl", "opencl", "cpu")
KEYS = [
    *"wasdqefrntbhk1234567890",
    *("space", "period", "Tab", "Tab", "shift+Tab", "Escape", "bracketleft", "bracketright"),
    *("minus", "equal", "F1", "F11", "F12", "ctrl+z", "ctrl+y"),
]
DIALOG_KEYS = ["F9", "Return", "ctrl+s", "ctrl+o", "ctrl+shift+s"]
TEXTS = ("7", "48", "33x17x5", "64x40", "1", "0", "99999", "-1", "B36/S23", "4/4/5/M", "nonsense", "")
FILE_NAMES = (
    "a",
    "a.voxca",
    "a.vox",
    "a.toml",
    "a.txt",
    "a.png",
    "a.gif",
    "a.ply",
    "a.rle",
    "a.glb",
    "none/a.npy",
)


def answer_file_dialog(app, rng):
    """Only by typing a name, so that every file stays in the run's own folder."""
    app.click("Name")
    app.key("ctrl+a")
    if app.enter(rng.choice(FILE_NAMES)).dialog:
        app.key("Return")
    if "Name" in app.now.controls:
        app.key("Escape")


def act(app, rng):
    now = app.settle()

    def point():
        return rng.randrange(now.window[0]), rng.randrange(now.window[1])

    kind = rng.choices(("key", "control", "drag", "wheel", "resize", "preset"), (6, 6, 4, 1, 1, 2))[0]
    if "Name" in now.controls:
        answer_file_dialog(app, rng)
    elif now.typing and not now.dialog:
        app.enter(rng.choice(TEXTS))
    elif "Discard" in now.controls:
        app.click(rng.choice(("Discard", "Discard", "Save", "Cancel")))
    elif not now.controls and rng.random() < 0.3:
        app.key("h")
    elif kind == "key":
        app.key(*rng.choices(KEYS, k=rng.randint(0, 4)), rng.choice(KEYS + DIALOG_KEYS))
    elif kind == "drag":
        app.drag(rng.choice((1, 1, 2, 3)), *(point() for _ in range(rng.randint(1, 6))))
    elif kind == "wheel":
        app.send("mousemove", *point(), "click", "--repeat", 3, "--delay", 1, rng.choice((4, 5)))
    elif kind == "resize":
        app.send("windowsize", app.window, rng.randint(480, 1400), rng.randint(320, 900))
    elif now.controls:
        app.click(
            "Preset" if kind == "preset" and "Preset" in now.controls else rng.choice(list(now.controls))
        )
        if "Find" in app.now.controls:
            app.click(rng.choice([name for name in app.now.controls if name in voxca.presets()] or ["Find"]))


def dismiss(app):
    """Gets rid of whatever dialog, menu or recording is in the way, and shows the panel."""
    for _ in range(12):
        now = app.settle()
        if "Discard" in now.controls:
            app.click("Discard")
        elif now.dialog or now.typing or now.help:
            app.key("Escape")
        elif now.recording:
            app.key("F9")
        elif "Preset" not in now.controls:
            app.key("h")
        else:
            return
    raise AssertionError(f"the window is stuck at {app.now}")


def visit(app, preset, backend):
    """Opens a preset on a back end, runs it, and shows it with each renderer. Gives those that drew."""
    dismiss(app)
    app.click("Preset")
    app.enter(preset)
    dismiss(app)
    assert app.now.name == preset, f"{preset} did not open: {app.now.messages}"
    app.click("Engine")
    app.click(backend)
    dismiss(app)
    app.key(*["space"] * app.now.paused, "Escape")
    return {app.key("Tab").renderer for _ in app.now.renderers}


def summary(times):
    """Of rows from `App.frame_times`."""
    if not len(times):
        return "no frames"
    whole, own = times[:, 0], times[:, 0] - times[:, 1]
    return (
        f"{len(times)} frames; median {np.median(whole):.1f} ms, {np.median(own):.1f} before the swap; "
        f"95% {np.percentile(whole, 95):.1f}; longest {whole.max():.0f}"
    )


def watch_growth(display, folder, arguments, picture):
    """Times the window while it grows a world, and then while it circles it."""
    with App(display, folder, *arguments, PROBE_NO_CONTROLS="1") as app:
        app.send("windowsize", app.window, *app.xdotool("getdisplaygeometry").split())
        first = len(app.frame_times())
        now = app.wait(lambda now: now.mature)
        print(f"{now.name} on {now.backend}, {now.dispatch} dispatch, {now.renderer}, {now.window} window")
        print(f"growing:  {summary(app.frame_times()[first:])}")
        picture(app, "grown")
        app.key("t")
        first = len(app.frame_times())
        time.sleep(3)
        print(f"circling: {summary(app.frame_times()[first:])}", flush=True)
        assert "Traceback" not in app.log, app.log


def soak(display, folder, options, picture):
    """Visits each preset in turn, with random input in between. After a failure it starts a new window."""
    rng, names, began = random.Random(options.seed), options.presets, time.monotonic()
    names = rng.sample(names, len(names))  # so that a short run meets most families
    tour = [(name, BACKENDS[(index + lap) % 3]) for lap in range(3) for index, name in enumerate(names)]
    stay, stops = options.seconds / (len(names) + 2), enumerate(itertools.cycle(tour), 1)
    seen, failures, actions, times = defaultdict(set), 0, 0, []
    while time.monotonic() - began < options.seconds and failures < 5:
        app = App(display, folder, "life", "--backend", "gl")
        try:
            with app:
                while time.monotonic() - began < options.seconds:
                    number, (preset, backend) = next(stops)
                    seen["renderers"] |= visit(app, preset, backend)
                    now, megabytes = app.now, psutil.Process(app.process.pid).memory_info().rss / 1e6
                    seen["presets"].add(now.name)
                    seen["back ends"].add(f"{now.family} on {now.backend}")
                    print(f"{time.monotonic() - began:4.0f} s {megabytes:5.0f} MB  {now.name} on", end=" ")
                    print(now.backend, *now.messages, flush=True)
                    if number % max(len(names) // 3, 3) == 2:
                        picture(app, preset)
                    for count in itertools.count():
                        if count > 2 and time.monotonic() - began > number * stay:
                            break
                        act(app, rng)
                        actions += 1
                assert "Traceback" not in app.log
        except (AssertionError, subprocess.CalledProcessError) as error:
            failures += 1
            print(f"FAILED: {str(error)[:1500]}\n{app.log[-5000:]}", flush=True)
        times.append(app.frame_times())
        for line in app.log.splitlines():
            if line.startswith("stall"):
                print(line)
    print(f"{actions} random actions, {failures} failures; {summary(np.concatenate(times))}")
    missed = sorted(set(names) - seen.pop("presets", set()))
    print(f"presets: {len(names) - len(missed)} of {len(names)}", *missed and ["missed:", *missed])
    for kind, found in seen.items():
        print(f"{kind}: {', '.join(sorted(found))}")
    return failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--presets", type=lambda text: text.split(","), default=voxca.presets())
    parser.add_argument("--display", help="One that is already running, with no window manager.")
    parser.add_argument("--pictures", type=Path, help="A folder for up to four screenshots.")
    parser.add_argument("--patience", type=float, default=App.patience, help="Seconds that count as a hang.")
    options, arguments = parser.parse_known_args()
    App.patience, shots = options.patience, itertools.count(1)

    def picture(app, name):
        if options.pictures and (number := next(shots)) <= 4:
            Image.fromarray(app.screen()).save(options.pictures / f"{number}-{name}.jpg", quality=85)

    screen = nullcontext(options.display) if options.display else virtual_screen()
    with screen as display, tempfile.TemporaryDirectory() as folder:
        if arguments:
            watch_growth(display, Path(folder), arguments, picture)
        sys.exit(options.seconds > 0 and soak(display, Path(folder), options, picture) > 0)


if __name__ == "__main__":
    main()
