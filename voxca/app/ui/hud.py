"""What lies over the picture and takes no input: the readout, progress, messages and the list of keys."""

import math

from imgui_bundle import imgui

from voxca.app.files.screen_recorder import FPS
from voxca.app.input.keys import BINDINGS
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import theme, widgets
from voxca.app.ui.widgets import em
from voxca.core import activity
from voxca.render.registry import PATH

_FLOATING = (
    imgui.WindowFlags_.no_decoration.value
    | imgui.WindowFlags_.no_inputs.value
    | imgui.WindowFlags_.always_auto_resize.value
    | imgui.WindowFlags_.no_focus_on_appearing.value
)
_LEVEL_COLOURS = {"info": theme.TEXT, "warning": theme.WARNING, "error": theme.ERROR}


def draw(state: State, left: float) -> None:
    """`left` is the picture's left edge."""
    screen, margin, session = imgui.get_io().display_size, em(0.6), state.session
    middle, room = (left + screen.x) / 2, max(screen.x - left - 4 * margin, em(4))
    top = margin
    if session.status is not None:
        top = _plate(_readout(state, session.status), left + margin, top, room, align=0) + margin
    for text, colour, busy in _notices(state):
        y = top if session.status else screen.y / 2
        top = _plate(text, middle, y, room, colour, busy=busy) + margin / 2
    bottom = screen.y - margin
    for message in reversed(session.messages.shown()):
        height = imgui.calc_text_size(message.text, wrap_width=room).y + em(0.7)
        _plate(message.text, middle, bottom - height, room, _LEVEL_COLOURS[message.level])
        bottom -= height + margin / 2
    if (tree := state.pointer.tree) and not state.brush.dragging:
        cursor = imgui.get_mouse_pos()
        text = f"{'dead ' * (not tree.alive)}{tree.species}, {tree.age:,} generations old"
        _plate(text, cursor.x, cursor.y + em(1.4), room, align=(cursor.x - left) / (screen.x - left))
    if state.help_shown:
        _keys(state.key_labels, imgui.ImVec2(middle if room > em(40) else screen.x / 2, screen.y / 2))


def _readout(state: State, status: WorldStatus) -> str:
    session = state.session
    parts = [
        f"generation {status.generation:,}" + " (paused)" * session.playback.paused,
        f"step {session.playback.step_times.typical:.2f} ms",
        f"frame {state.frame_times.typical:.1f} ms",
        status.backend + " (auto)" * (session.backend == "auto"),
        state.viewer.renderer + f", {state.viewer.stage.samples} samples" * (state.viewer.renderer == PATH),
        status.summary,
    ]
    return "   ·   ".join(filter(None, parts))


def _notices(state: State) -> list[tuple[str, str, bool]]:
    """Lasting conditions: the text, its colour, and whether it has a spinner."""
    notices, recorder, stamp = [], state.files.recorder, state.brush.stamp
    if compiling := activity.now_compiling():
        notices.append((f"Compiling {compiling} for its first use.", theme.TEXT, True))
    elif (share := state.files.photographer.progress) is not None:
        notices.append((f"Drawing the picture: {share:.0%}. Esc cancels.", theme.TEXT, True))
    elif state.session.jobs.label or state.session.jobs.overdue:
        notices.append((state.session.jobs.label or "Working", theme.TEXT, True))
    elif state.session.awaited and state.session.status and state.session.status.backend == "gl":
        notices.append(("Growing slowly on gl while code for the cpu compiles.", theme.TEXT, True))
    if recorder.output:
        notices.append(
            (
                f"Recording {recorder.output.path.name}, {recorder.frames / FPS:.1f} s. F9 stops.",
                theme.ERROR,
                False,
            )
        )
    if stamp:
        made = f"as {stamp.type}" if stamp.type else "in its own colours"
        text = f"Click to stamp {stamp.name} {made}. A swatch changes the type, and Esc cancels."
        notices.append((text, theme.ACCENT, False))
    if state.viewer.focusing:
        notices.append(("Click what should be sharp. Esc cancels.", theme.ACCENT, False))
    if declined := state.viewer.stage.message:
        notices.append((declined, theme.WARNING, False))
    return notices


def _plate(
    text: str,
    x: float,
    y: float,
    room: float,
    colour: str = theme.TEXT,
    *,
    align: float = 0.5,
    busy: bool = False,
) -> float:
    """Text on a dark plate, with `align` of its width to the left of x. Returns its lower edge."""
    canvas, size = imgui.get_background_draw_list(), imgui.calc_text_size(text, wrap_width=room)
    pad_x, pad_y, indent = em(0.6), em(0.35), em(1.5) * busy
    width, height = size.x + 2 * pad_x + indent, size.y + 2 * pad_y
    x, y = round(x - align * width), round(y)
    canvas.add_rect_filled((x, y), (x + width, y + height), theme.packed(theme.WELL, 0.82), em(0.35))
    place = (round(x + pad_x + indent), round(y + pad_y))
    canvas.add_text(imgui.get_font(), em(), place, theme.packed(colour), text, wrap_width=room)
    if busy:
        angle = imgui.get_time() * 6 % math.tau
        canvas.path_arc_to((x + pad_x + em(0.5), y + height / 2), em(0.42), angle, angle + 4.5)
        canvas.path_stroke(theme.packed(theme.ACCENT), thickness=em(0.14))
    return y + height


def _keys(labels: dict[str, str], centre: imgui.ImVec2) -> None:
    imgui.set_next_window_pos(centre, pivot=imgui.ImVec2(0.5, 0.5))
    imgui.set_next_window_bg_alpha(0.96)
    imgui.begin("keys", None, _FLOATING)
    groups = list(BINDINGS.items())
    if imgui.begin_table("groups", 2, imgui.TableFlags_.sizing_fixed_fit.value):
        for column in (groups[:2], groups[2:]):
            imgui.table_next_column()
            for title, bindings in column:
                widgets.heading(title)
                for binding in bindings:
                    imgui.text(" ".join(labels.get(word, word) for word in binding.keys.split(" ")))
                    imgui.same_line(em(7))
                    imgui.text_disabled(f"{binding.meaning}    ")
        imgui.end_table()
    imgui.end()
