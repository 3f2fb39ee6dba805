"""The panel's tab for opening, saving and exporting."""

from collections.abc import Sequence

from imgui_bundle import imgui

from voxca.app.files.exporting import Exporting
from voxca.app.session.history import UNDO_BYTES
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.theme import Icon
from voxca.core.errors import in_bytes
from voxca.formats.registry import WRITERS


def draw(state: State, status: WorldStatus) -> None:
    files = state.files
    commands = {f"{Icon.OPEN}  Open": files.ask_to_open, f"{Icon.SAVE}  Save as": files.ask_to_export}
    if status.tools:
        commands[f"{Icon.STAMP}  Stamp"] = files.ask_to_stamp
    hints: Sequence[str] = (
        "Ctrl+O, or drop a file on the window",
        "Ctrl+Shift+S",
        "Places a .vox model in this world.",
    )
    if (clicked := widgets.buttons(list(commands), len(commands), hints)) is not None:
        list(commands.values())[clicked]()

    widgets.heading("Export")
    writable = files.exporting.suffixes(status)
    suffixes = [each for each in writable if WRITERS[each].kind == "data" and each != ".voxca"]
    hints = [WRITERS[each].description for each in suffixes]
    if (clicked := widgets.buttons(suffixes, 4, hints)) is not None:
        files.ask_to_export(suffixes[clicked])
    _export_options(files.exporting)

    imgui.spacing()
    widgets.note(f"Undo holds {in_bytes(status.undo_bytes)} of at most {in_bytes(UNDO_BYTES)}.")


def _export_options(options: Exporting) -> None:
    hint = "Cropped, with the pivot at the foot and faces merged. Off, it keeps its place in the world."
    options.asset ^= widgets.checkbox("Game-ready", options.asset, hint)
    imgui.same_line()
    with widgets.disabled(not options.asset):
        options.sway ^= widgets.checkbox("Sway", options.sway, "A weight for each vertex, for wind.")
    imgui.same_line()
    options.teardown ^= widgets.checkbox("Teardown", options.teardown, "A .vox takes its colour numbers.")
    scale = widgets.slider(
        "Scale", options.scale, (0.01, 10), "%.2f m a cell", "Of a mesh.", logarithmic=True
    )
    options.scale = scale or options.scale
    with widgets.disabled(not options.asset):
        lods = widgets.slider(
            "Detail",
            options.lods,
            (1, 6),
            "%.0f level" + "s" * (options.lods > 1),
            "Coarser copies of a mesh.",
        )
        options.lods = round(lods or options.lods)
