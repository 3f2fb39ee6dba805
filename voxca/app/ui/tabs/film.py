"""The panel's tab for pictures, videos and the camera's flight."""

from imgui_bundle import imgui

from voxca.app.files.photographer import Photographer
from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.theme import Icon
from voxca.app.ui.widgets import em
from voxca.app.view.navigator import Navigator
from voxca.core.grid import size_text
from voxca.render.camera_path import CameraPath
from voxca.render.passes import denoising
from voxca.render.registry import PATH

_RESOLUTIONS = {"as the window": None} | {
    size_text(size): size for size in ((480, 270), (640, 360), (1280, 720), (1920, 1080), (3840, 2160))
}
_GAPS = (0.5, 20.0)
"""Seconds between keyframes."""


def draw(state: State) -> None:
    files, photographer = state.files, state.files.photographer
    chosen = next(name for name, size in _RESOLUTIONS.items() if size == photographer.resolution)
    if name := widgets.combo("Resolution", list(_RESOLUTIONS), chosen):
        photographer.resolution = _RESOLUTIONS[name]
    if not state.viewer.flat:
        _picture_options(photographer, state.viewer.renderer == PATH)
        _turntable(state.viewer.navigator)
    width, recording = widgets.share(2), files.recorder.output is not None
    if widgets.button(f"{Icon.CAMERA}  Picture", "F12 saves one in the current folder at once.", width):
        files.ask_to_export(".png")
    imgui.same_line()
    label = f"{Icon.STOP}  Stop" if recording else f"{Icon.VIDEO}  Record"
    if widgets.button(label, "A video, or a file for each frame (F9).", width, lit=recording):
        files.toggle_recording()
    if not state.viewer.flat:
        _flight(state)


def _picture_options(photographer: Photographer, traced: bool) -> None:
    if traced:
        hint = "For a saved picture. More give less noise."
        samples = widgets.slider("Samples", photographer.samples, (4, 4096), "%.0f", hint, logarithmic=True)
        photographer.samples = round(samples or photographer.samples)
        with widgets.disabled(not denoising.available()):
            hint = "It needs the extra: pip install 'voxca[denoise]'"
            photographer.denoise ^= widgets.checkbox("Denoise", photographer.denoise, hint)
        imgui.same_line(em(6.2))
    hint = "For a .png only."
    photographer.transparent ^= widgets.checkbox("Transparent background", photographer.transparent, hint)


def _turntable(navigator: Navigator) -> None:
    hint = "Circles the world (T). A recording ends after one turn."
    navigator.turntable ^= widgets.checkbox("Turntable", navigator.turntable, hint)
    imgui.same_line(em(6.2))
    imgui.set_next_item_width(-1)
    seconds = widgets.bare_slider("##Turn", navigator.turn_seconds, (1, 60), "%.0f s a turn")
    navigator.turn_seconds = seconds or navigator.turn_seconds


def _flight(state: State) -> None:
    viewer, files, flight = state.viewer, state.files, state.viewer.flight
    widgets.heading("Camera path")
    if not flight.path.key:
        widgets.note("Fly to a view and mark it. The camera then glides through the views that you marked.")
    for index in range(len(flight.path.key)):
        if (edited := _keyframe(state, flight.path, index)) is not None:
            viewer.set_path(edited)
            break
    width, can_fly = widgets.share(3), len(flight.path.key) > 1
    if widgets.button("Mark view", "A keyframe of the camera, the sun and the focus (K).", width):
        viewer.mark()
    imgui.same_line()
    if widgets.button(f"{Icon.PLAY}  Preview", "Esc stops it.", width, can_fly, lit=flight.playing):
        (flight.stop if flight.playing else flight.play)()
    imgui.same_line()
    if widgets.button(f"{Icon.VIDEO}  Fly", "Records the flight as the world runs.", width, can_fly):
        files.ask_to_record(flying=True)
    width = widgets.share(2)
    if widgets.button("Open path", "From a .toml or a .voxca file.", width):
        files.ask_to_open_path()
    imgui.same_line()
    if widgets.button("Save path", "For voxca run --camera. A .voxca file keeps it too.", width, can_fly):
        files.ask_to_save_path()


def _keyframe(state: State, path: CameraPath, index: int) -> CameraPath | None:
    """A keyframe's row. Returns the path if it was edited."""
    keys, edited = path.key, None
    if widgets.button(f"View {index + 1}", "Goes there.", em(5.8)):
        state.viewer.go_to(keys[index].time - keys[0].time)
    imgui.same_line(em(6.2))
    room = imgui.get_content_region_avail().x - em(2.1) - imgui.get_style().item_spacing.x
    if index:
        imgui.set_next_item_width(room)
        gap = keys[index].time - keys[index - 1].time
        if wanted := widgets.bare_slider(f"##gap {index}", gap, _GAPS, "%.1f s later", logarithmic=True):
            later = (each.model_copy(update={"time": each.time + wanted - gap}) for each in keys[index:])
            edited = CameraPath(key=(*keys[:index], *later))
    else:
        imgui.dummy((room, 0))
    imgui.same_line()
    return (
        path.without_key(index) if widgets.button(f"{Icon.REMOVE}##remove {index}", "", em(2.1)) else edited
    )
