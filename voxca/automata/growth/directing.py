"""What a user may ask of a tree as it is loaded."""

import warnings
from collections.abc import Mapping

from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.core.grid import Array
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot


def directed(
    origin: Rule | Snapshot, dials: Mapping[str, float] | None, shape: Array | None = None
) -> Rule | Snapshot:
    """A source with some dials turned, or inside a shape. A saved tree then starts again from its seed."""
    before = origin if isinstance(origin, Rule) else origin.rule
    rule = before if dials is None else before.with_dials(dials)
    if shape is not None:
        rule = _inside(rule, shape, dials or {})
    if isinstance(origin, Rule):
        return rule
    if rule == before:
        return origin
    warnings.warn(
        "with a new dial or shape, the saved tree starts again from its seed", VoxcaWarning, stacklevel=3
    )
    return rule.edited(scene=rule.plain()["scene"] | {"seed": origin.seed})


def _inside(rule: Rule, shape: Array, dials: Mapping[str, float]) -> Rule:
    from voxca.automata.growth.moulding import moulded
    from voxca.automata.growth.rule import GrowthRule

    if not isinstance(rule, GrowthRule):
        raise VoxcaError(f"a {rule.family} world cannot grow inside a shape; choose a tree, such as maple")
    return moulded(rule, shape, dials)
