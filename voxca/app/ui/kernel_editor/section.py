"""The growth family's part of the panel's Rule tab."""

from imgui_bundle import imgui

from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.kernel_editor import heat_grids
from voxca.app.ui.kernel_editor.mutants import Mutants
from voxca.app.ui.kernel_editor.selection import Selection
from voxca.automata.growth.kernels import AXES
from voxca.automata.growth.taps import LUCK_LEVELS, MAX_OFFSET, MAX_WEIGHT, luck_level


class KernelEditor:
    def __init__(self, state: State) -> None:
        self._session = state.session
        self._selection = Selection(state.session)
        self._mutants = Mutants(state)
        self._margin = 0
        self._visible = True
        """Of the next channel to be added."""

    def draw(self) -> None:
        self._mutants.draw()
        self._selection.follow_rule()
        self._pair()
        self._new_channel()
        heat_grids.kernel_slices(self._selection, self._margin)
        self._tap()
        self._channel()
        widgets.heading("Every pair")
        heat_grids.pair_matrix(self._selection)

    def _pair(self) -> None:
        selection, rule = self._selection, self._selection.rule
        names = rule.channel_names
        if rule.separable and (axis := widgets.segments("Pass", AXES, AXES[selection.pass_index])):
            selection.pass_index = "xyz".index(axis)
        if name := widgets.combo("Writes", names, names[selection.write], "The channel that is summed."):
            selection.choose_pair(names.index(name), selection.read)
        if name := widgets.combo("Reads", names, names[selection.read], "The channel that the taps read."):
            selection.choose_pair(selection.write, names.index(name))

    def _new_channel(self) -> None:
        selection, width = self._selection, widgets.em(4.4)
        hint = "A name for a channel to add. It starts empty, with no taps."
        name = widgets.entry("New channel", "", hint, width + imgui.get_style().item_spacing.x)
        imgui.same_line()
        hint = "A visible channel is a type of cell. A hidden one only carries a signal."
        if widgets.button("visible" if self._visible else "hidden", hint, width):
            self._visible = not self._visible
        if name:
            selection.add_channel(name.strip(), self._visible)

    def _channel(self) -> None:
        selection, rule = self._selection, self._selection.rule
        bias = _drag("Bias", rule.sums[-1].bias[selection.write], "Where the written channel's sum starts.")
        if bias is not None:
            selection.set_bias(bias)
        if widgets.checkbox("Symmetry", selection.symmetric, "An edit applies to all four headings."):
            selection.symmetric = not selection.symmetric
        imgui.same_line()
        written = rule.channel_names[selection.write]
        watched = self._session.display.overlay == written
        if widgets.checkbox(f"Heat map of {written}###watch", watched, "Shows this channel in the world."):
            self._session.set_overlay(None if watched else written)

    def _tap(self) -> None:
        selection, tap = self._selection, self._selection.tap
        here = selection.kernel().get(selection.offset, [])
        options = [f"{number}: {heat_grids.describe(each)}" for number, each in enumerate(here, 1)]
        shown = options[here.index(tap)] if tap in here else "no tap"
        label = " ".join(f"{step:+}" for step in selection.offset)
        if option := widgets.combo(
            f"At {label}", options, shown, "The taps that read the cell at this x, y, z."
        ):
            selection.tap = here[options.index(option)]
        if (weight := _drag("Weight", tap.weight if tap else 0, "Double-click to type one.")) is not None:
            selection.set_weight(weight)
        with widgets.disabled(tap is None):
            low, high = (tap.low / LUCK_LEVELS, tap.high / LUCK_LEVELS) if tap else (0, 1)
            name = widgets.row("Chance", "The tap counts where the luck of the cell read lies between these.")
            changed, low, high = imgui.drag_float_range2(name, low, high, 0.004, 0, 1, flags=_CLAMPED)
            if changed:
                selection.set_window(luck_level(low), luck_level(high))
        clicked = widgets.buttons(("Add tap", "Remove", "Wider", "Narrower"), 4)
        if clicked == 0:
            selection.add_tap()
        elif clicked == 1:
            selection.remove_tap()
        elif clicked is not None:
            self._margin = min(self._margin + 1, MAX_OFFSET) if clicked == 2 else max(self._margin - 1, 0)


_CLAMPED = imgui.SliderFlags_.always_clamp.value


def _drag(label: str, value: float, hint: str) -> float | None:
    speed = heat_grids.drag_speed(value)
    changed, value = imgui.drag_float(
        widgets.row(label, hint), value, speed, -MAX_WEIGHT, MAX_WEIGHT, "%.4g", _CLAMPED
    )
    return value if changed else None
