"""The panel's tab for the rule: the settings that it offers, and its family's own section."""

import pkgutil
from typing import Protocol

from imgui_bundle import imgui

from voxca.app.session import Session
from voxca.app.ui import widgets
from voxca.app.ui.settings import setting

SECTIONS = {"growth": "voxca.app.editor.section:Editor"}
"""For a family with an editor of its own, the class of that `Section`."""


class Section(Protocol):
    def __init__(self, session: Session) -> None: ...
    def draw(self) -> None: ...
    def release(self) -> None: ...


class RuleTab:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._family = ""
        self._section: Section | None = None

    def draw(self) -> None:
        session, rule = self._session, self._session.rule
        if rule.family != self._family:
            self.release()
            self._family = rule.family
            if rule.family in SECTIONS:
                self._section = pkgutil.resolve_name(SECTIONS[rule.family])(session)
        if rule.description:
            widgets.note(rule.description)
        self._commands()
        for key in rule.settings:
            if (value := setting(rule, key)) is not None:
                with session.messages.catching():
                    session.set_rule(rule.edited(**{key: value}))
        if self._section is not None:
            self._section.draw()

    def release(self) -> None:
        if self._section is not None:
            self._section.release()
        self._section, self._family = None, ""

    def _commands(self) -> None:
        session, width = self._session, widgets.share(3)
        if widgets.button("Regrow", "Starts again from the rule's own scene, and keeps its edits.", width):
            session.regrow()
        imgui.same_line()
        edited = session.rule != session.loaded_rule
        if widgets.button("Revert", "Goes back to the rule as its file has it.", width, edited):
            session.revert_rule()
        imgui.same_line()
        if widgets.button(
            "Save rule", "Writes a rule file, which then reloads when it changes on disk.", width
        ):
            session.save_rule_as()
