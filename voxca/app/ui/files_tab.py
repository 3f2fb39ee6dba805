"""The panel's tab for saving, exporting and recording."""

from imgui_bundle import imgui

from voxca.app.facts import Facts
from voxca.app.history import UNDO_BYTES
from voxca.app.state import State
from voxca.app.ui import view_tab, widgets
from voxca.app.ui.theme import Icon
from voxca.core.errors import in_bytes
from voxca.core.grid import size_text
from voxca.formats.registry import WRITERS

_RESOLUTIONS = {"as the window": None} | {
    size_text(size): size for size in ((480, 270), (640, 360), (1280, 720), (1920, 1080), (3840, 2160))
}


def draw(state: State, facts: Facts) -> None:
    files = state.files
    commands = {f"{Icon.OPEN}  Open": files.ask_to_open, f"{Icon.SAVE}  Save as": files.ask_to_export}
    if facts.tools:
        commands[f"{Icon.STAMP}  Stamp"] = files.ask_to_stamp
    hints = ("Ctrl+O, or drop a file on the window", "Ctrl+Shift+S", "Places a .vox model in this world.")
    if (clicked := widgets.buttons(list(commands), len(commands), hints)) is not None:
        list(commands.values())[clicked]()

    widgets.heading("Export")
    suffixes = [suffix for suffix, writer in WRITERS.items() if writer.kind == "data" and suffix != ".voxca"]
    if (
        clicked := widgets.buttons(suffixes, 4, [WRITERS[each].description for each in suffixes])
    ) is not None:
        files.ask_to_export(suffixes[clicked])

    widgets.heading("Pictures and video")
    chosen = next(name for name, size in _RESOLUTIONS.items() if size == files.resolution)
    if name := widgets.combo("Resolution", list(_RESOLUTIONS), chosen):
        files.resolution = _RESOLUTIONS[name]
    if not state.viewer.flat:
        view_tab.turntable(state.viewer.navigator)
        files.transparent ^= widgets.checkbox("Transparent background", files.transparent, "For a .png only.")
    width = widgets.share(2)
    if widgets.button(
        f"{Icon.CAMERA}  Picture", "F12 saves one in the current folder without asking.", width
    ):
        files.ask_to_export(".png")
    imgui.same_line()
    label = f"{Icon.STOP}  Stop" if files.film.output else f"{Icon.VIDEO}  Record"
    if widgets.button(label, "A video, or a file for each frame (F9).", width, lit=bool(files.film.output)):
        files.toggle_recording()
    imgui.spacing()
    widgets.note(f"Undo holds {in_bytes(facts.undo_bytes)} of at most {in_bytes(UNDO_BYTES)}.")
