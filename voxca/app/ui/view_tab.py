"""The panel's tab for how the world is drawn."""

from dataclasses import replace

from imgui_bundle import imgui

from voxca.app.facts import Facts
from voxca.app.navigator import SPEEDS, Navigator
from voxca.app.session import Session
from voxca.app.ui import widgets
from voxca.app.viewer import Viewer
from voxca.render.settings import AXES, VIEWS, Cutaway

_NO_OVERLAY = "none"


def draw(viewer: Viewer, session: Session, facts: Facts) -> None:
    if renderer := widgets.combo("Renderer", viewer.renderers, viewer.renderer, "Tab steps through them."):
        viewer.choose(renderer)
    if facts.overlays:
        options, hint = [_NO_OVERLAY, *facts.overlays], "Shows a field of the state in place of the types."
        if overlay := widgets.combo("Heat map", options, facts.overlay or _NO_OVERLAY, hint):
            session.set_overlay(overlay)
    if not viewer.flat:
        _drawing(viewer)
        _cutaway(viewer)
        _sun(viewer)
        _camera(viewer.navigator)
    if widgets.button("Frame the world", "F", -1):
        viewer.frame()


def _drawing(viewer: Viewer) -> None:
    settings = viewer.settings
    hint = "Cost is the number of steps that each ray takes."
    if view := widgets.segments("Show", VIEWS, settings.view, hint):
        viewer.change(view=view)
    for index, (name, hint) in enumerate(
        (
            ("shadows", "Traces a ray to the sun from each pixel."),
            ("brickmap", "Lets rays skip empty space. Off, they step through every cell."),
            ("greedy", "The mesh renderer merges neighbouring faces."),
        )
    ):
        if index:
            imgui.same_line(widgets.em(7.2 * index))
        with widgets.disabled(name == "greedy" and viewer.renderer != "mesh"):
            if widgets.checkbox(name.capitalize(), getattr(settings, name), hint):
                viewer.change(**{name: not getattr(settings, name)})


def _cutaway(viewer: Viewer) -> None:
    cutaway = viewer.settings.cutaway
    hint = "Hides all that lies past a plane, to show the inside."
    if axis := widgets.segments("Cutaway", ["off", *AXES], cutaway.axis if cutaway else "off", hint):
        turned = None if axis == "off" else replace(cutaway or Cutaway(), axis=AXES[AXES.index(axis)])
        viewer.change(cutaway=turned)
    elif cutaway is not None:
        flip = widgets.em(3)
        name = widgets.row("Plane", spare=flip + imgui.get_style().item_spacing.x)
        moved, at = imgui.slider_float(name, cutaway.at, 0, 1, "%.3f", imgui.SliderFlags_.always_clamp.value)
        imgui.same_line()
        flipped = widgets.button("Flip", "Hides the other side.", flip, lit=cutaway.flipped)
        if moved or flipped:
            viewer.change(cutaway=replace(cutaway, at=at, flipped=cutaway.flipped != flipped))


def _sun(viewer: Viewer) -> None:
    widgets.heading("Sun")
    for label, name, bounds in (
        ("Direction", "sun_azimuth", (-180, 180)),
        ("Height", "sun_elevation", (2, 90)),
    ):
        if (angle := widgets.slider(label, getattr(viewer.settings, name), bounds, "%.0f°")) is not None:
            viewer.change(**{name: angle})


def _camera(navigator: Navigator) -> None:
    widgets.heading("Camera")
    speed = widgets.slider(
        "Speed", navigator.speed, SPEEDS, "%.0f cells a second", "The wheel", logarithmic=True
    )
    navigator.speed = speed or navigator.speed
    turntable(navigator)


def turntable(navigator: Navigator) -> None:
    if widgets.checkbox(
        "Turntable", navigator.turntable, "Circles the world (T). A recording ends after one turn."
    ):
        navigator.toggle_turntable()
    imgui.same_line(widgets.em(6.2))
    imgui.set_next_item_width(-1)
    flags = imgui.SliderFlags_.always_clamp.value
    _, navigator.turn_seconds = imgui.slider_float(
        "##Turn", navigator.turn_seconds, 1, 60, "%.0f s a turn", flags
    )
