"""The panel's tab for the rule: the settings that it offers, and its family's own section."""

import pkgutil
from typing import Protocol

from imgui_bundle import imgui

from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.tabs import settings

SECTIONS = {
    "growth": "voxca.app.ui.kernel_editor.section:KernelEditor",
    "sandbox": "voxca.app.ui.tabs.materials:MaterialEditor",
    "landscape": "voxca.app.ui.tabs.materials:MaterialEditor",
}
"""For a family with an editor of its own, the class of that `Section`."""


class Section(Protocol):
    def __init__(self, state: State) -> None: ...
    def draw(self) -> None: ...


class RuleTab:
    def __init__(self, state: State) -> None:
        self._state = state
        self._sections: dict[str, Section] = {}

    def draw(self) -> None:
        session, rule = self._state.session, self._state.session.rule
        if rule.description:
            widgets.note(rule.description)
        self._commands()
        settings.of_rule(session, rule.settings)
        if rule.family in SECTIONS:
            if rule.family not in self._sections:
                self._sections[rule.family] = pkgutil.resolve_name(SECTIONS[rule.family])(self._state)
            self._sections[rule.family].draw()

    def _commands(self) -> None:
        file, width = self._state.files.rule, widgets.share(3)
        label = "Regrow" if self._state.session.rule.family == "growth" else "Restart"
        if widgets.button(label, "Starts again from the rule's own scene, and keeps its edits.", width):
            self._state.session.regrow()
        imgui.same_line()
        if widgets.button("Revert", "Goes back to the rule as its file has it.", width, file.edited):
            file.revert()
        imgui.same_line()
        hint = "Writes a rule file, which then reloads when it changes on disk."
        if widgets.button("Save rule", hint, width):
            file.ask_to_save()
