"""The panel's tab for the rule: the settings that it offers, and its family's own section."""

import pkgutil
from typing import Protocol

from voxca.app.session import Session
from voxca.app.ui import widgets
from voxca.app.ui.settings import setting

SECTIONS: dict[str, str] = {}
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
        session = self._session
        commands = (session.regrow, session.revert_rule, session.save_rule_as)
        hints = (
            "Starts again from the rule's own scene, and keeps the edits to the rule.",
            "Goes back to the rule as its file has it.",
            "Writes a rule file, which then reloads whenever it changes on disk.",
        )
        if (clicked := widgets.buttons(("Regrow", "Revert", "Save rule"), 3, hints)) is not None:
            commands[clicked]()
