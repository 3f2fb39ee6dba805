"""The panel's tab for how the world is drawn."""

from dataclasses import replace

from imgui_bundle import imgui

from voxca.app.session.session import Session
from voxca.app.session.status import WorldStatus
from voxca.app.ui import widgets
from voxca.app.view.navigator import SPEEDS
from voxca.app.view.viewer import Viewer
from voxca.render.registry import PATH
from voxca.render.settings import AXES, BACKDROPS, Cutaway, Settings

_NO_OVERLAY = "none"


def draw(viewer: Viewer, session: Session, status: WorldStatus) -> None:
    if renderer := widgets.combo(
        "Renderer",
        viewer.renderers,
        viewer.renderer,
        "Tab steps through them. Path refines while nothing moves.",
    ):
        viewer.choose(renderer)
    if status.overlays:
        heat_map(session, status)
    if not viewer.flat:
        _cutaway(viewer)
        _light(viewer)
        _camera(viewer)
    if widgets.button("Frame the world", "F", -1):
        viewer.frame()


def heat_map(session: Session, status: WorldStatus) -> None:
    options, hint = [_NO_OVERLAY, *status.overlays], "Shows a field of the state in place of the types."
    shown = session.display.overlay if session.display.overlay in options else _NO_OVERLAY
    if overlay := widgets.combo("Heat map", options, shown, hint):
        session.set_overlay(None if overlay == _NO_OVERLAY else overlay)


def _cutaway(viewer: Viewer) -> None:
    cutaway = viewer.settings.cutaway
    hint = "Hides all that lies past a plane, to show the inside."
    if axis := widgets.segments("Cutaway", ["off", *AXES], cutaway.axis if cutaway else "off", hint):
        turned = None if axis == "off" else replace(cutaway or Cutaway(), axis=AXES[AXES.index(axis)])
        viewer.change(cutaway=turned)
    elif cutaway is not None:
        flip = widgets.em(3)
        name = widgets.row("Plane", spare=flip + imgui.get_style().item_spacing.x)
        at = widgets.bare_slider(name, cutaway.at, (0, 1), "%.3f")
        imgui.same_line()
        flipped = widgets.button("Flip", "Hides the other side.", flip, lit=cutaway.flipped)
        if at is not None:
            viewer.change(cutaway=replace(cutaway, at=at))
        elif flipped:
            viewer.change(cutaway=replace(cutaway, flipped=not cutaway.flipped))


def _light(viewer: Viewer) -> None:
    widgets.heading("Light")
    if backdrop := widgets.segments("Backdrop", BACKDROPS, viewer.settings.backdrop):
        viewer.change(backdrop=backdrop)
    _setting(viewer, "Sun", "sun_azimuth", (-180, 180), "%.0f° round")
    _setting(viewer, "Height", "sun_elevation", (-20, 90), "%.0f° up", "Below the horizon it is night.")
    _setting(viewer, "Exposure", "exposure", (-4, 4), "%+.1f stops")
    _setting(viewer, "Haze", "haze", (0, 8), "%.1f")
    if viewer.renderer == PATH:
        if (bounces := widgets.slider("Bounces", viewer.settings.bounces, (0, 12), "%.0f")) is not None:
            viewer.change(bounces=round(bounces))
    elif widgets.checkbox("Shadows", viewer.settings.shadows):
        viewer.change(shadows=not viewer.settings.shadows)


def _camera(viewer: Viewer) -> None:
    navigator = viewer.navigator
    widgets.heading("Camera")
    if fov := widgets.slider("Lens", navigator.camera.fov, (10, 110), "%.0f°", "From top to bottom."):
        navigator.camera = replace(navigator.camera, fov=fov)
    _setting(viewer, "Blur", "aperture", (0, 10), "%.1f", "Depth of field. It shows once the camera rests.")
    if viewer.settings.aperture:
        focus = viewer.settings.focus
        widgets.row("Focus")
        labels = ("Middle", f"{focus:.0f} cells###Click" if focus else "Click")
        hints = ("Whatever is in the middle of the picture.", "The next click on the picture sets the focus.")
        clicked = widgets.buttons(labels, 2, hints, lit=labels[bool(focus or viewer.focusing)])
        if clicked is not None:
            viewer.focusing = clicked == 1
            viewer.change(focus=focus if viewer.focusing else None)
    hint = "The wheel, while you look or fly."
    speed = widgets.slider("Speed", navigator.speed, SPEEDS, "%.0f cells a second", hint, logarithmic=True)
    navigator.speed = speed or navigator.speed


def _setting(
    viewer: Viewer, label: str, name: str, bounds: tuple[float, float], form: str, hint: str = ""
) -> None:
    value = widgets.slider(label, getattr(viewer.settings, name), bounds, form, hint)
    value = getattr(Settings, name) if imgui.is_item_clicked(1) else value
    if value is not None:
        viewer.change(**{name: value})
