"""The panel docked at the left: a fixed head, a tab for each topic, and a drawer of plots."""

from collections.abc import Callable

from imgui_bundle import imgui

from voxca.app.session.playback import PACES
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import engine_menu, theme, widgets
from voxca.app.ui.plots import Plots
from voxca.app.ui.preset_menu import PresetMenu
from voxca.app.ui.tabs import files, film, land, paint, view, world
from voxca.app.ui.tabs.rule import RuleTab
from voxca.app.ui.tabs.tree import TreeTab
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
        self._rule = RuleTab(state)
        self._plots = Plots(state)
        self._tree = TreeTab(state)
        self._tab = "World"
        self._first_tab = ""

    @property
    def shows_brush(self) -> bool:
        return self._state.panel_shown and self._tab == "World"

    def draw(self, width: float) -> None:
        imgui.set_next_window_pos(imgui.ImVec2(0, 0))
        imgui.set_next_window_size(imgui.ImVec2(width, imgui.get_io().display_size.y))
        imgui.begin("panel", None, _DOCKED)
        self._title()
        if (status := self._state.session.status) is not None:
            self._toolbar(status)
            engine_menu.draw(self._state, status)
            self._presets.draw()
            self._transport()
            self._tabs(status)
            if self._has_plots:
                self._plots.draw(status)
        imgui.end()

    @property
    def _has_plots(self) -> bool:
        """The other tabs need the room."""
        return self._tab == "World"

    def _title(self) -> None:
        imgui.push_font(None, theme.FONT_SIZE * 1.5)
        imgui.text_colored(theme.colour(theme.ACCENT), "voxca")
        imgui.pop_font()

    def _toolbar(self, status: WorldStatus) -> None:
        state, session, width = self._state, self._state.session, em(2.1)
        tools = (
            (Icon.OPEN, "Open a file (Ctrl+O), or drop one on the window", True, state.files.ask_to_open),
            (Icon.SAVE, "Save (Ctrl+S)", True, state.files.save),
            (Icon.UNDO, "Undo (Ctrl+Z)", status.undos > 0, session.undo),
            (Icon.REDO, "Redo (Ctrl+Y)", status.redos > 0, session.redo),
            (f"{Icon.GEAR}###Engine", "Back end and dispatch", True, engine_menu.show),
            (Icon.HELP, "The keys (F1)", True, lambda: state.toggle("help_shown")),
        )
        pitch = width + imgui.get_style().item_spacing.x
        right = imgui.get_window_width() - imgui.get_style().window_padding.x
        for index, (icon, hint, enabled, command) in enumerate(tools):
            imgui.same_line(right - width - pitch * (len(tools) - 1 - index))
            if button(icon, hint, width, enabled):
                command()

    def _transport(self) -> None:
        session, playback = self._state.session, self._state.session.playback
        for label, hint, command in (
            (Icon.RESET, "Reset (R)", session.reset),
            (
                f"{Icon.PLAY if playback.paused else Icon.PAUSE}###pause",
                "Pause or run (Space)",
                playback.toggle_pause,
            ),
            (Icon.STEP, "One step (.)", playback.step_once),
        ):
            if button(label, hint, em(2.4), lit=playback.paused and command == playback.toggle_pause):
                command()
            imgui.same_line()
        imgui.set_next_item_width(-1)
        form = "%.1f steps a second" if playback.pace < 10 else "%.0f steps a second"
        hint = "The pace (- and =). Ctrl+click a slider to type a value."
        playback.pace = widgets.bare_slider("##Pace", playback.pace, PACES, form, hint, True) or playback.pace
        imgui.spacing()

    def _tabs(self, status: WorldStatus) -> None:
        state = self._state

        def first() -> None:
            world.draw(state.session, status)
            paint.draw(state, status)

        tabs: dict[str, Callable[[], None]] = {
            "World": first,
            "Rule": self._rule.draw,
            "View": lambda: view.draw(state.viewer, state.session, status),
            "Film": lambda: film.draw(state),
            "Files": lambda: files.draw(state, status),
        }
        if status.is_tree:
            tabs = {"Tree": lambda: self._tree.draw(status)} | tabs
        if status.is_landscape:
            tabs = {"Land": lambda: land.draw(state, status)} | tabs
        first_tab = next(iter(tabs))
        if self._tab not in tabs or first_tab not in (self._first_tab, "World"):
            self._tab = first_tab
        self._tab, self._first_tab = widgets.tab_bar(list(tabs), self._tab), first_tab
        if imgui.begin_child(self._tab, imgui.ImVec2(0, -self._plots.height(status) * self._has_plots)):
            tabs[self._tab]()
        imgui.end_child()
