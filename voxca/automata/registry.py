"""Finds a family's classes by name. Nothing is imported until it is needed."""

import pkgutil
from typing import TYPE_CHECKING, Any

from voxca.core.errors import suggestion
from voxca.core.rule import Rule, RuleError

if TYPE_CHECKING:
    from voxca.automata.simulation import Simulation

FAMILIES = {
    "growth": ("GrowthRule", "Growth"),
    "sandbox": ("SandboxRule", "Sandbox"),
    "landscape": ("LandscapeRule", "Landscape"),
    "life": ("LifeRule", "Life"),
    "creeper": ("CreeperRule", "Creeper"),
    "river": ("RiverRule", "River"),
    "model": ("ModelRule", "Model"),
    "ball": ("BallRule", "Ball"),
}
"""For each package, the class in its `rule` module and the class in its `simulation` module."""


def parse_rule(data: dict[str, Any]) -> Rule:
    """Validates plain data as a rule of the family that it names."""
    family = data.get("family", "growth")
    if not isinstance(family, str) or family not in FAMILIES:
        raise RuleError(("family",), f"unknown family '{family}'; {suggestion(family, FAMILIES)}")
    rule_type: type[Rule] = pkgutil.resolve_name(f"voxca.automata.{family}.rule:{FAMILIES[family][0]}")
    return rule_type.parse(data)


def simulation_type(rule: Rule) -> "type[Simulation]":
    return pkgutil.resolve_name(f"voxca.automata.{rule.family}.simulation:{FAMILIES[rule.family][1]}")
