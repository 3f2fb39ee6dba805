"""Gives the window random input over every preset, renderer and back end, and reports its memory and speed.

python tests/app/soak.py [--seconds 600] [--presets garden,valley] [--display :9] [the arguments of voxca]

It ends by saying what it reached, and fails if it missed any.
Given arguments for voxca, it first times the window while that world grows.
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import psutil
from desktop import App, OutOfTime, virtual_screen
from PIL import Image, ImageDraw, ImageOps

import voxca
from voxca.render.registry import PATH, RENDERERS

BACKENDS = ("gl", "opencl", "cpu")
LAP = 0.6
"""The share of the time in which every preset should be visited. The rest is for compiles that overrun."""
GRACE = 15
"""Seconds past its time for which it may still wait for the window."""
TRACING = 3
"""Seconds for which it waits for a traced sample. None comes while the turntable is on, say."""
MOST_FAILURES = 8
TILE, COLUMNS, ROWS = (640, 360), 3, 4
"""Of a sheet of screenshots."""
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


def traces(app):
    """Pauses the world, since until then `raymarch` stands in for `path`. Gives whether a sample came."""
    app.key("space")
    until = time.monotonic() + TRACING
    now = app.wait(lambda now: now.samples or (time.monotonic() > until and not now.notice))
    app.key("space")
    return now.samples > 0


def visit(app, preset, backend):
    """Opens a preset on a back end and runs it. Then it yields each renderer's name, while that draws."""
    dismiss(app)
    app.click("Preset")
    app.enter(preset)
    dismiss(app)
    assert app.now.name == preset, f"{preset} did not open: {app.now.messages}"
    app.click("Engine")
    app.click(backend)
    dismiss(app)
    start = app.key(*["space"] * app.now.paused, "Escape").generation
    now = app.wait(lambda now: now.generation > start or now.paused)
    assert (now.backend, now.paused) == (backend, False), f"{preset} did not run on {backend}: {now.messages}"
    drawn = set()
    for _ in now.renderers:
        drawn.add(renderer := app.key("Tab").renderer)
        yield renderer
    assert drawn == set(now.renderers), f"only {drawn} drew {preset}: {app.now.messages}"


def tour(names, rng):
    """Pairs of a preset and a back end, without end. Each lap has every preset.

    The families take turns, and each goes round the back ends, so that a short run meets most of both.
    """
    families = defaultdict(list)
    for name in rng.sample(names, len(names)):
        families[tomllib.loads(voxca.sources.preset_path(name).read_text())["family"]].append(name)
    for lap in itertools.count():
        for index, row in enumerate(itertools.zip_longest(*families.values())):
            yield from ((name, BACKENDS[(index + lap) % len(BACKENDS)]) for name in row if name)


def summary(times):
    """Of rows from `App.frame_times`."""
    if not len(times):
        return "no frames"
    whole, own = times[:, 0], times[:, 0] - times[:, 1]
    return (
        f"{len(times)} frames; median {np.median(whole):.1f} ms, {np.median(own):.1f} before the swap; "
        f"95% {np.percentile(whole, 95):.1f}; longest {whole.max():.0f}"
    )


class Pictures:
    """Saves screenshots in a folder, if there is one."""

    def __init__(self, folder):
        self.folder, self.count, self.sheet = folder, 0, None
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def whole(self, app, name):
        if self.folder:
            Image.fromarray(app.screen()).save(self.folder / f"{name}.jpg", quality=90)

    def small(self, app, caption):
        """Adds one to the latest sheet."""
        if not self.folder:
            return
        number, place = divmod(self.count, COLUMNS * ROWS)
        if place == 0:
            self.sheet = Image.new("RGB", (TILE[0] * COLUMNS, TILE[1] * ROWS))
        tile = ImageOps.pad(Image.fromarray(app.screen()), TILE)
        ImageDraw.Draw(tile).text((180, TILE[1] - 24), caption, font_size=16, stroke_width=2, stroke_fill=0)
        self.sheet.paste(tile, (place % COLUMNS * TILE[0], place // COLUMNS * TILE[1]))
        self.sheet.save(self.folder / f"sheet-{number + 1}.jpg", quality=85)
        self.count += 1


def watch_growth(display, folder, arguments, pictures):
    """Times the window while it grows a world, and then while it circles it."""
    with App(display, folder, *arguments, PROBE_NO_CONTROLS="1") as app:
        app.send("windowsize", app.window, *app.xdotool("getdisplaygeometry").split())
        first = len(app.frame_times())
        now = app.wait(lambda now: now.mature)
        print(f"{now.name} on {now.backend}, {now.dispatch} dispatch, {now.renderer}, {now.window} window")
        print(f"growing:  {summary(app.frame_times()[first:])}")
        pictures.whole(app, "grown")
        app.key("t")
        first = len(app.frame_times())
        time.sleep(3)
        print(f"circling: {summary(app.frame_times()[first:])}", flush=True)
        assert "Traceback" not in app.log, app.log


class Soak:
    """Visits each preset in turn, with random input in between. After a failure it starts a new window."""

    def __init__(self, options, pictures):
        self.options, self.pictures, self.rng = options, pictures, random.Random(options.seed)
        self.stops = enumerate(tour(options.presets, self.rng))
        self.seen, self.times = defaultdict(set), []
        self.failures = self.actions = self.traced = 0
        self.began = time.monotonic()

    @property
    def spent(self):
        return time.monotonic() - self.began

    def run(self, display, folder):
        while self.spent < self.options.seconds and self.failures < MOST_FAILURES:
            app = App(display, folder, "life", "--backend", "gl")
            app.end = self.began + self.options.seconds + GRACE
            try:
                with app:
                    while self.spent < self.options.seconds:
                        self.stop_at(app, *next(self.stops))
            except OutOfTime as error:
                print(error)
            except (AssertionError, subprocess.CalledProcessError) as error:
                self.failures += 1
                print(f"FAILED: {str(error)[:1500]}\n{app.log[-5000:]}")
                print("The input that led to it:", *app.latest_input, sep="\n  ", flush=True)
            self.times.append(app.frame_times())
            print(*(line for line in app.log.splitlines(True) if line.startswith("stall")), sep="", end="")

    def stop_at(self, app, number, stop):
        (preset, backend), count = stop, len(self.options.presets)
        began = self.spent
        for index, renderer in enumerate(visit(app, preset, backend)):
            if renderer != PATH or traces(app):
                self.seen["renderers"].add(renderer)
                self.traced += renderer == PATH
            if number < count and index == number % len(app.now.renderers):
                self.pictures.small(app, f"{preset}, {backend}, {renderer}")
        now, megabytes = app.now, psutil.Process(app.process.pid).memory_info().rss / 1e6
        self.seen["presets"].add(preset)
        self.seen["back ends"].add(backend)
        self.seen[now.family].add(backend)
        visited = f"{preset} on {backend} in {self.spent - began:.1f} s"
        print(f"{self.spent:4.0f} s {megabytes:5.0f} MB  {visited}", *now.messages, flush=True)
        for done in itertools.count():
            if done > 2 and self.spent > (number + 1) * self.options.seconds * LAP / count:
                break
            act(app, self.rng)
            self.actions += 1
        assert "Traceback" not in app.log, f"a fault after {preset}"

    def report(self):
        """Gives whether it reached everything, with no failure."""
        print(f"{self.spent:.0f} s, {self.actions} random actions, {self.failures} failures")
        print(f"{self.traced} visits gave a path-traced sample")
        print(summary(np.concatenate(self.times)))
        wanted = {"presets": self.options.presets, "renderers": RENDERERS, "back ends": BACKENDS}
        missed = []
        for kind, names in wanted.items():
            reached = self.seen.pop(kind, set())
            missed += [name for name in names if name not in reached]
            print(f"{kind}: {len(reached)} of {len(names)}")
        print("; ".join(f"{family} on {', '.join(sorted(found))}" for family, found in self.seen.items()))
        print(f"MISSED: {', '.join(missed)}" if missed else "It reached every preset, renderer and back end.")
        return not (missed or self.failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--presets", type=lambda text: text.split(","), default=voxca.presets())
    parser.add_argument("--display", help="One that is already running, with no window manager.")
    parser.add_argument("--pictures", type=Path, help="A folder for screenshots: one of each preset.")
    parser.add_argument("--patience", type=float, default=App.patience, help="Seconds that count as a hang.")
    options, arguments = parser.parse_known_args()
    App.patience, pictures = options.patience, Pictures(options.pictures)
    screen = nullcontext(options.display) if options.display else virtual_screen()
    with screen as display, tempfile.TemporaryDirectory() as folder:
        if arguments:
            watch_growth(display, Path(folder), arguments, pictures)
        if options.seconds > 0:
            soak = Soak(options, pictures)
            soak.run(display, Path(folder))
            sys.exit(not soak.report())


if __name__ == "__main__":
    main()
