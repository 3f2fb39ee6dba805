"""Runs the voxca command, and after each frame writes what the window holds to a JSON file.

python probe.py REPORT [the arguments of voxca]
"""

import functools
import json
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from imgui_bundle import imgui

from voxca import cli
from voxca.app.application import Application

CONTROLS = (
    "button",
    "invisible_button",
    "image_button",
    "selectable",
    "checkbox",
    "begin_combo",
    "collapsing_header",
)
CONTROLS += ("input_text", "input_text_with_hint", "slider_int", "slider_float")
places = {}


def locating(draw):
    """Notes where a control was drawn, by its label, so that a test can click it."""

    @functools.wraps(draw)
    def located(label, *arguments, **options):
        result = draw(label, *arguments, **options)
        if imgui.is_item_visible():
            low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            name = label.rpartition("#")[2].rpartition("  ")[2]
            places[name] = (low.x, low.y, high.x, high.y)
        return result

    return located


def describe(application):
    state = application.state
    session, viewer, facts = state.session, state.viewer, state.session.facts
    if facts is None:
        return {"open": False}
    census = session.census.samples
    return {
        "open": True,
        "settled": session.idle and not application.window.events,
        "busy": bool(application.window.events or session.label or session.backlog),
        "name": session.opened.origin.name,
        "unsaved": session.opened.unsaved,
        **{name: getattr(facts, name) for name in ("generation", "size", "seed", "backend", "dispatch")},
        **{name: getattr(facts, name) for name in ("overlay", "undos", "redos")},
        "settings": {key: getattr(facts.rule, key) for key in facts.rule.settings},
        "totals": census[-1][1] if census else {},
        "paused": session.paused,
        "pace": session.pacer.pace,
        "renderer": viewer.renderer,
        "view": asdict(viewer.settings),
        "camera": asdict(viewer.navigator.camera),
        "map": asdict(viewer.navigator.map),
        "speed": viewer.navigator.speed,
        "tool": state.brush.tool and state.brush.tool.name,
        "radius": state.brush.radius,
        "target": state.brush.target,
        "frames_recorded": state.files.film.frames,
        "recording": state.files.film.output is not None,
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
    report, frame, frames = Path(sys.argv.pop(1)), Application.frame, 0

    def reported(application, seconds):
        nonlocal frames
        places.clear()
        frame(application, seconds)
        frames += 1
        report.with_suffix(".part").write_text(json.dumps({"frame": frames} | describe(application)))
        report.with_suffix(".part").replace(report)

    Application.frame = reported
    for name in CONTROLS:
        setattr(imgui, name, locating(getattr(imgui, name)))
    sys.exit(cli.main())


if __name__ == "__main__":
    main()
