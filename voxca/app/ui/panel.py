"""The panel docked at the left: a fixed head, a tab for each topic, and a drawer of plots."""

from imgui_bundle import imgui

from voxca.app.facts import Facts
from voxca.app.keys import PACES
from voxca.app.state import State
from voxca.app.ui import files_tab, paint_tab, theme, view_tab, widgets, world_tab
from voxca.app.ui.plots import Plots
from voxca.app.ui.preset_menu import PresetMenu
from voxca.app.ui.rule_tab import RuleTab
from voxca.app.ui.theme import Icon
from voxca.app.ui.widgets import button, em

_DOCKED = (
    imgui.WindowFlags_.no_decoration.value
    | imgui.WindowFlags_.no_move.value
    | imgui.WindowFlags_.no_background.value  # the screen is cleared to it, which software GL does quicker
    | imgui.WindowFlags_.no_scroll_with_mouse.value
    | imgui.WindowFlags_.no_bring_to_front_on_focus.value
)


class Panel:
    def __init__(self, state: State) -> None:
        self._state = state
        self._presets = PresetMenu(state.session)
        self._rule = RuleTab(state.session)
        self._plots = Plots(state)
        self._tab = "World"

    def draw(self, width: float) -> None:
        imgui.set_next_window_pos(imgui.ImVec2(0, 0))
        imgui.set_next_window_size(imgui.ImVec2(width, imgui.get_io().display_size.y))
        imgui.begin("panel", None, _DOCKED)
        self._title()
        if (facts := self._state.session.facts) is not None:
            self._toolbar(facts)
            self._presets.draw()
            self._transport()
            self._tabs(facts)
            self._plots.draw(facts)
        imgui.end()

    def release(self) -> None:
        self._rule.release()

    def _title(self) -> None:
        imgui.push_font(None, theme.FONT_SIZE * 1.5)
        imgui.text_colored(theme.colour(theme.ACCENT), "voxca")
        imgui.pop_font()

    def _toolbar(self, facts: Facts) -> None:
        state, session, width = self._state, self._state.session, em(2.1)
        tools = (
            (Icon.OPEN, "Open a file (Ctrl+O), or drop one on the window", True, state.files.ask_to_open),
            (Icon.SAVE, "Save (Ctrl+S)", True, state.files.save),
            (Icon.UNDO, "Undo (Ctrl+Z)", facts.undos > 0, session.undo),
            (Icon.REDO, "Redo (Ctrl+Y)", facts.redos > 0, session.redo),
            (Icon.HELP, "The keys (F1)", True, lambda: state.toggle("help_shown")),
        )
        pitch = width + imgui.get_style().item_spacing.x
        right = imgui.get_window_width() - imgui.get_style().window_padding.x
        for index, (icon, hint, enabled, command) in enumerate(tools):
            imgui.same_line(right - width - pitch * (len(tools) - 1 - index))
            if button(icon, hint, width, enabled):
                command()

    def _transport(self) -> None:
        session = self._state.session
        for label, hint, command in (
            (Icon.RESET, "Reset (R)", session.reset),
            (
                f"{Icon.PLAY if session.paused else Icon.PAUSE}###pause",
                "Pause or run (Space)",
                session.toggle_pause,
            ),
            (Icon.STEP, "One step (.)", session.step_once),
        ):
            if button(label, hint, em(2.4), lit=session.paused and command == session.toggle_pause):
                command()
            imgui.same_line()
        imgui.set_next_item_width(-1)
        flags = imgui.SliderFlags_.logarithmic.value | imgui.SliderFlags_.always_clamp.value
        form = "%.1f steps a second" if session.pacer.pace < 10 else "%.0f steps a second"
        _, session.pacer.pace = imgui.slider_float("##Pace", session.pacer.pace, *PACES, form, flags)
        widgets.tip("The pace (- and =). Ctrl+click a slider to type a value.")
        imgui.spacing()

    def _tabs(self, facts: Facts) -> None:
        state = self._state

        def first() -> None:
            world_tab.draw(state.session, facts)
            paint_tab.draw(state, facts)

        tabs = {
            "World": first,
            "Rule": self._rule.draw,
            "View": lambda: view_tab.draw(state.viewer, state.session, facts),
            "Files": lambda: files_tab.draw(state, facts),
        }
        self._tab = widgets.tab_bar(list(tabs), self._tab)
        self._plots.crowded = self._tab == "Rule"
        if imgui.begin_child(self._tab, imgui.ImVec2(0, -self._plots.height(facts))):
            tabs[self._tab]()
        imgui.end_child()
