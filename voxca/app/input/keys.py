"""What each key does. F1 lists this table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # the window opens while the rest is still being imported
    from voxca.app.state import State


class Binding(NamedTuple):
    keys: str
    meaning: str
    commands: dict[str, Callable[["State"], object]] = {}  # noqa: RUF012
    """By chord, such as `ctrl+z`. It is empty for the mouse, and for keys that act while they are held."""
    repeats: bool = False


def _pick(index: int) -> Callable[["State"], None]:
    return lambda state: state.brush.choose(index)


def _scale_pace(factor: float) -> Callable[["State"], None]:
    return lambda state: state.session.playback.scale_pace(factor)


FLIGHT = {"a": (-1, 0, 0), "d": (1, 0, 0), "q": (0, -1, 0), "e": (0, 1, 0), "s": (0, 0, -1), "w": (0, 0, 1)}
"""Right, up and forward, for the key in each place."""

BINDINGS = {
    "Move": [
        Binding("W A S D", "Fly; on a map, pan"),
        Binding("Q  E", "Down and up; on a map, zoom"),
        Binding("Shift", "Move faster"),
        Binding("Right drag", "Look round; on a map, pan"),
        Binding("Middle drag", "Orbit; on a map, pan"),
        Binding("Wheel", "In and out; on a map, brush size"),
        Binding("Wheel, moving", "Flying speed"),
        Binding("Ctrl+Wheel", "Brush size; on a map, zoom"),
        Binding("F", "Frame the world", {"f": lambda s: s.viewer.frame()}),
        Binding("T", "Turntable", {"t": lambda s: s.viewer.navigator.toggle_turntable()}),
        Binding("K", "Mark a view of the camera path", {"k": lambda s: s.viewer.mark()}),
    ],
    "Run": [
        Binding("Space", "Pause", {"space": lambda s: s.session.playback.toggle_pause()}),
        Binding(".", "One step", {"period": lambda s: s.session.playback.step_once()}, repeats=True),
        Binding("R", "Reset", {"r": lambda s: s.session.reset()}),
        Binding("N", "Reset with a new seed", {"n": lambda s: s.session.reseed()}),
        Binding(
            "-  =",
            "Slower and faster",
            {"minus": _scale_pace(1 / 1.5), "equal": _scale_pace(1.5)},
            repeats=True,
        ),
        Binding(
            "Tab",
            "Next renderer",
            {"tab": lambda s: s.viewer.choose_next(), "shift+tab": lambda s: s.viewer.choose_next(-1)},
        ),
    ],
    "Edit": [
        Binding("Left click", "Paint"),
        Binding(
            "1 to 9, 0", "Pick a type or tool", {str((index + 1) % 10): _pick(index) for index in range(10)}
        ),
        Binding(
            "[  ]",
            "Brush size",
            {"left_bracket": lambda s: s.brush.resize(-1), "right_bracket": lambda s: s.brush.resize(1)},
            repeats=True,
        ),
        Binding("X", "The eraser, and back", {"x": lambda s: s.toolbox.toggle_eraser()}),
        Binding("B", "Next shape", {"b": lambda s: s.brush.next_shape()}),
        Binding("Ctrl+Z", "Undo", {"ctrl+z": lambda s: s.session.undo()}, repeats=True),
        Binding(
            "Ctrl+Y",
            "Redo",
            dict.fromkeys(("ctrl+y", "ctrl+shift+z"), lambda s: s.session.redo()),
            repeats=True,
        ),
        Binding("Esc", "Cancel, and clear messages", {"escape": lambda s: s.escape()}),
    ],
    "Files and window": [
        Binding("Ctrl+O", "Open", {"ctrl+o": lambda s: s.files.ask_to_open()}),
        Binding("Ctrl+S", "Save", {"ctrl+s": lambda s: s.files.save()}),
        Binding("Ctrl+Shift+S", "Save as, or export", {"ctrl+shift+s": lambda s: s.files.ask_to_export()}),
        Binding("F9", "Start or stop recording", {"f9": lambda s: s.files.toggle_recording()}),
        Binding("F12", "Screenshot", {"f12": lambda s: s.files.photographer.screenshot()}),
        Binding("H", "Hide the panel", {"h": lambda s: s.toggle("panel_shown")}),
        Binding("F11", "Full screen", {"f11": lambda s: s.toggle("fullscreen")}),
        Binding("F1", "This list", {"f1": lambda s: s.toggle("help_shown")}),
        Binding("Ctrl+Q", "Quit", {"ctrl+q": lambda s: s.quit()}),
    ],
}

CHORDS = {chord: binding for group in BINDINGS.values() for binding in group for chord in binding.commands}
