"""What a user may ask of a tree as it is loaded."""

import warnings
from collections.abc import Mapping

from voxca.core.errors import VoxcaWarning
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot


def directed(origin: Rule | Snapshot, dials: Mapping[str, float] | None) -> Rule | Snapshot:
    """A source with some dials turned. A saved tree starts again from its seed."""
    if dials is None:
        return origin
    if isinstance(origin, Rule):
        return origin.with_dials(dials)
    rule = origin.rule.with_dials(dials)
    if rule == origin.rule:
        return origin
    warnings.warn("with a dial turned, the saved tree starts again from its seed", VoxcaWarning, stacklevel=3)
    return rule.edited(scene=rule.plain()["scene"] | {"seed": origin.seed})
