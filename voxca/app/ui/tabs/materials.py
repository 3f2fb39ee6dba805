"""The sandbox's part of the Rule tab: an editor for one material at a time."""

from typing import Any

from imgui_bundle import imgui

from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.app.ui.tabs.settings import setting
from voxca.automata.sandbox.rule import Material, SandboxRule

_GROUPS = {
    "Look": ("texture", "roughness", "transparency", "translucency", "emission"),
    "Matter": ("phase", "density", "viscosity", "lifetime", "remains", "falls"),
    "Fire": ("flammability", "flash_point", "burn_time", "residue", "residue_chance", "explodes", "ignites"),
    "Heat": ("temperature", "conductivity", "heated", "cooled"),
}
_DENSITIES = (0.1, 20_000.0)


class MaterialEditor:
    """It edits the material that the brush holds."""

    def __init__(self, state: State) -> None:
        self._state = state

    def draw(self) -> None:
        rule, brush = self._state.session.rule, self._state.brush
        assert isinstance(rule, SandboxRule)
        tools = {tool.name for group in brush.toolbox.groups.values() for tool in group}
        names = [name for name in rule.type_names if name in tools]
        if not names:
            return
        name = brush.tool.name if brush.tool and brush.tool.name in names else names[0]
        widgets.heading("Materials")
        if other := widgets.combo("Material", names, name, "A right-click on a control resets it."):
            brush.toolbox.take(other)
        widgets.row("Colour")
        if colour := widgets.colour_chip(name, rule.materials[name].colour):
            self._change(rule, name, colour=colour)
        for title, keys in _GROUPS.items():
            imgui.set_next_item_open(title == "Matter", imgui.Cond_.once.value)
            if imgui.tree_node_ex(title, imgui.TreeNodeFlags_.no_tree_push_on_open.value):
                for key in keys:
                    self._key(rule, name, key)

    def _key(self, rule: SandboxRule, name: str, key: str) -> None:
        material = rule.materials[name]
        if key in ("heated", "cooled"):
            if (change := getattr(material, key)) is None:
                return
            imgui.push_id(key)
            to = setting(change, "to", f"To {change.into}")
            imgui.pop_id()
            value: Any = None if to is None else {"to": to, "into": change.into}
        elif key in ("remains", "residue"):
            hint = Material.model_fields[key].description or "What is left at the end of its lifetime"
            value = widgets.combo(key.capitalize(), list(rule.materials), getattr(material, key), hint)
        elif key == "density":
            value = widgets.slider("Density", rule.density(name), _DENSITIES, "%.1f kg/m³", logarithmic=True)
        else:
            value = setting(material, key)
        loaded = getattr(self._state.session.opened.ties.loaded_rule, "materials", {}).get(name)
        if imgui.is_item_clicked(1) and loaded is not None:
            self._change(rule, name, **{key: loaded.model_dump(mode="json")[key]})
        elif value is not None:
            self._change(rule, name, **{key: value})

    def _change(self, rule: SandboxRule, name: str, **changes: Any) -> None:
        with self._state.session.messages.catching():
            self._state.session.set_rule(rule.with_material(name, **changes))
