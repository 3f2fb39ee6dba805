"""Runs the voxca command, and after each frame writes what the window holds to a JSON file.

python probe.py REPORT [the arguments of voxca]

The time of each frame, less that of its report, goes to a .csv file beside it.
"""

import functools
import json
import os
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path

from imgui_bundle import imgui

from voxca import cli
from voxca.app.application import Application
from voxca.app.input.window import Window
from voxca.app.ui.gui import Gui
from voxca.compute import gl
from voxca.core import activity

CONTROLS = (
    "button",
    "invisible_button",
    "image_button",
    "selectable",
    "checkbox",
    "begin_combo",
    "collapsing_header",
    "color_edit3",
)
CONTROLS += ("input_text", "input_text_with_hint", "slider_int", "slider_float")
MAX_STORAGE_BLOCK_SIZE = 0x90DE
STALL = 1.0
"""Seconds. A longer frame is logged, with what was compiled in it."""
places, compiled = {}, []


def locating(draw):
    """Notes where a control was drawn, by its label, so that a test can click it."""

    @functools.wraps(draw)
    def located(label, *arguments, **options):
        result = draw(label, *arguments, **options)
        if imgui.is_item_visible():
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            canvas = imgui.get_window_draw_list()  # a control may be scrolled partly out of sight
            near, far = canvas.get_clip_rect_min(), canvas.get_clip_rect_max()
            name = label.rpartition("#")[2].rpartition("  ")[2]
            box = (max(low.x, near.x), max(low.y, near.y), min(high.x, far.x), min(high.y, far.y))
            if box[0] < box[2] and box[1] < box[3]:
                places[name] = box
        return result

    return located


def describe(application):
    state = application.state
    session, viewer, status = state.session, state.viewer, state.session.status
    notice = activity.now_compiling() or session.jobs.label
    if status is None:
        return {"open": False, "notice": notice}
    census = session.census.samples
    return {
        "open": True,
        "notice": notice,
        "settled": session.idle and not application.window.events,
        "busy": bool(application.window.events or session.jobs.label or session.jobs.backlog),
        "name": session.opened.origin.name,
        "unsaved": session.opened.unsaved,
        **{name: getattr(status, name) for name in ("generation", "size", "seed", "backend", "dispatch")},
        **{name: getattr(status, name) for name in ("undos", "redos")},
        "overlay": session.display.overlay,
        "settings": {key: getattr(status.rule, key) for key in status.rule.settings},
        "totals": census[-1][1] if census else {},
        "paused": session.playback.paused,
        "pace": session.playback.pace,
        "renderer": viewer.renderer,
        "renderers": viewer.renderers,
        "samples": viewer.stage.samples,
        "family": status.rule.family,
        "mature": status.generation >= status.rule.scene.steps,
        "dials": {name: dial.value for name, dial in status.rule.dials.items()},
        "view": asdict(viewer.settings),
        "camera": asdict(viewer.navigator.camera),
        "map": asdict(viewer.navigator.map),
        "speed": viewer.navigator.speed,
        "tool": state.brush.tool and state.brush.tool.name,
        "hovered": state.pointer.tree,
        "summary": status.summary,
        "radius": state.brush.radius,
        "target": state.brush.target,
        "frames_recorded": state.files.recorder.frames,
        "recording": state.files.recorder.output is not None,
        "messages": [message.text for message in session.messages.shown()],
        "dialog": application.gui.popup_open,
        "typing": imgui.get_io().want_text_input,
        "help": state.help_shown,
        "window": application.window.size,
        "frame_ms": state.frame_times.typical,
        "threads": threading.active_count(),
        "controls": places,
    }


def main():
    report, frame, present = Path(sys.argv.pop(1)), Application.frame, Window.present
    frames, presenting = 0, 0.0

    def timed_present(window):
        nonlocal presenting
        began = time.perf_counter()
        present(window)
        presenting = time.perf_counter() - began

    def reported(application, seconds):
        nonlocal frames
        compiled.clear()
        began = time.perf_counter()
        frame(application, seconds)
        spent, frames = time.perf_counter() - began, frames + 1
        if spent > STALL and application.state.session.status:
            session = application.state.session
            world = session.opened.world
            print(
                f"stall: {spent:.1f} s, {world} on {world.backend}, compiling {sorted(set(compiled))}",
                flush=True,
            )
        with report.with_suffix(".csv").open("a") as times:
            print(f"{spent * 1000:.3f},{presenting * 1000:.3f}", file=times)
        report.with_suffix(".part").write_text(json.dumps({"frame": frames} | describe(application)))
        report.with_suffix(".part").replace(report)

    if os.getenv("PROBE_FAKE_MEMORY"):  # llvmpipe crashes on the real queries, so ask it another large number
        gl.DEDICATED_MEMORY = gl.TOTAL_MEMORY = gl.FREE_DEDICATED_MEMORY = MAX_STORAGE_BLOCK_SIZE
    activity.begin = lambda what, begin=activity.begin: compiled.append(what) or begin(what)
    Gui.begin = lambda gui, begin=Gui.begin: places.clear() or begin(gui)
    Application.frame, Window.present = reported, timed_present
    for name in () if os.getenv("PROBE_NO_CONTROLS") else CONTROLS:  # locating them slows the panel
        setattr(imgui, name, locating(getattr(imgui, name)))
    sys.exit(cli.main())


if __name__ == "__main__":
    main()
