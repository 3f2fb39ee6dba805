"""The tools that the window offers for the open world, in groups, and the one that is in hand."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from voxca.app.session.session import Session
from voxca.app.session.status import WorldStatus
from voxca.core.tools import Tool

if TYPE_CHECKING:
    from voxca.automata.sandbox.rule import SandboxRule

ERASER = "erase"
PLANT = Tool("plant tree", "#8fcf6b", "Click any surface to plant the chosen species", drags=False)
EXPORT = Tool("export tree", "#6db3f2", "Click a tree to save it alone", aim="inside", drags=False)

TREES, GROUND, BUILD, POUR, WEATHER = "Trees", "Ground", "Build", "Pour", "Weather"
_NAMED = {
    TREES: (PLANT.name, "axe", EXPORT.name),
    GROUND: ("raise", "lower", "pond", "grass", "soil", "sand", "gravel", "mud", "stone", ERASER),
    BUILD: ("stone", ERASER),
    POUR: ("water", "sand", "soil", "tap", "drain"),
    WEATHER: ("fire", "lightning", "rain"),
}
"""What each group of a landscape starts with. The other materials follow under Build or Pour."""

Groups = dict[str, tuple[Tool, ...]]


class Toolbox:
    """Only a landscape has more than one group."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sorted: tuple[WorldStatus | None, Groups] = (None, {"": ()})
        self._name = self._before_eraser = self._group = ""
        self._last_used: dict[str, str] = {}
        """By group."""

    @property
    def groups(self) -> Groups:
        status, (before, groups) = self._session.status, self._sorted
        if status is not None and status is not before:
            if before is None or status.rule is not before.rule:
                groups = _for_landscape(status) if status.is_landscape else {"": _tools_of(status)}
            if before is not None and status.is_landscape and not before.is_landscape:
                self._name = self._group = ""
            self._sorted = status, groups
        return groups

    @property
    def group(self) -> str:
        groups = self.groups
        return self._group if self._group in groups else next(iter(groups))

    @property
    def shown(self) -> tuple[Tool, ...]:
        """Those of the open group, which the digits pick from."""
        return self.groups[self.group]

    @property
    def tool(self) -> Tool | None:
        shown = self.shown
        return next((each for each in shown if each.name == self._name), shown[0] if shown else None)

    def open(self, group: str) -> None:
        self._group, self._name = group, self._last_used.get(group, "")

    def take(self, name: str) -> None:
        """From the open group, or else from the first that has it."""
        for group in (self.group, *self.groups):
            if any(tool.name == name for tool in self.groups[group]):
                self._group, self._name, self._last_used[group] = group, name, name
                return

    def toggle_eraser(self) -> None:
        """Takes the eraser or, if it is in hand, the tool before it."""
        held = self.tool.name if self.tool else ""
        if held == ERASER:
            self.take(self._before_eraser or self.shown[0].name)
        else:
            self._before_eraser = held
            self.take(ERASER)


def _tools_of(status: WorldStatus) -> tuple[Tool, ...]:
    """Fire and other gases are let go at the cursor: from above, they would rise away from it."""
    rule = status.rule
    materials = cast("SandboxRule", rule).materials if rule.family in ("sandbox", "landscape") else {}
    gases = {name for name, each in materials.items() if each.phase == "gas"}
    return tuple(replace(tool, pours=False) if tool.name in gases else tool for tool in status.tools)


def _for_landscape(status: WorldStatus) -> Groups:
    """A species' own wood and leaves are left out, and so is the flood fill, which would fill the sky."""
    tools = {
        tool.name: replace(tool, shapes=tuple(shape for shape in tool.shapes if shape != "fill"))
        for tool in (*_tools_of(status), PLANT, EXPORT)
    }
    groups = {group: [tools[name] for name in names if name in tools] for group, names in _NAMED.items()}
    named = {name for names in _NAMED.values() for name in names}
    for name, material in cast("SandboxRule", status.rule).materials.items():
        if name in tools and name not in named:
            groups[BUILD if material.phase == "solid" else POUR].append(tools[name])
    return {group: tuple(members) for group, members in groups.items()}
