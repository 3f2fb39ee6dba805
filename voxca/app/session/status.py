"""What the UI knows of the world. It is taken between steps, so it can be read during one."""

from dataclasses import dataclass

from voxca.app.session.document import Document
from voxca.app.session.origins import Origin
from voxca.compute.view import Plane
from voxca.core.grid import Box, Size
from voxca.core.look import Palette
from voxca.core.rule import Rule
from voxca.core.tools import Action, Tool


def is_tree(rule: Rule) -> bool:
    return rule.family == "growth" and bool(rule.dials)


@dataclass(frozen=True)
class WorldStatus:
    lineage: object
    """Tells worlds apart, as `Document.lineage` does."""
    origin: Origin
    rule: Rule
    size: Size
    seed: int
    generation: int
    backend: str
    device: str
    dispatch: str
    dispatches: tuple[str, ...]
    type_names: tuple[str, ...]
    materials: tuple[str, ...]
    palette: Palette
    tools: tuple[Tool, ...]
    actions: tuple[Action, ...]
    overlays: tuple[str, ...]
    summary: str
    flat: bool
    plane: Plane
    subject: Box
    undos: int
    redos: int
    undo_bytes: int

    @property
    def is_tree(self) -> bool:
        return is_tree(self.rule)

    @property
    def is_landscape(self) -> bool:
        return self.rule.family == "landscape"

    @classmethod
    def of(cls, document: Document) -> "WorldStatus":
        simulation, history = document.world.simulation, document.history
        return cls(
            lineage=document.lineage,
            origin=document.origin,
            rule=simulation.rule,
            size=simulation.size,
            seed=simulation.seed,
            generation=simulation.generation,
            backend=simulation.device.name,
            device=simulation.device.description,
            dispatch=simulation.dispatch,
            dispatches=simulation.dispatches,
            type_names=simulation.type_names,
            materials=simulation.materials,
            palette=simulation.palette,
            tools=simulation.tools,
            actions=simulation.actions,
            overlays=simulation.overlays,
            summary=simulation.status(),
            flat=simulation.flat,
            plane=simulation.plane,
            subject=simulation.subject(),
            undos=len(history.past),
            redos=len(history.future),
            undo_bytes=history.nbytes,
        )
