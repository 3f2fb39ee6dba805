"""A landscape's tools: a brush for each material, and some of its own."""

from dataclasses import replace

import numpy as np

from voxca.automata.landscape.matter.cells import OWNER_AT
from voxca.automata.landscape.tools import earthworks, ponds
from voxca.automata.landscape.trees import damage
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.weather import timing
from voxca.automata.sandbox.codes import FALLEN
from voxca.core.tools import Stroke, Tool

_OWN = (
    Tool("raise", "#8fb85a", "Raises the ground", aim="inside"),
    Tool("lower", "#6b4c33", "Lowers the ground", aim="inside"),
    Tool("pond", "#3f8fc0", "Fills a hollow with water", aim="inside", drags=False),
    Tool("axe", "#c8ccd4", "Fells a tree", aim="inside", drags=False),
    *timing.TOOLS,
)


def with_own(brushes: tuple[Tool, ...]) -> tuple[Tool, ...]:
    kept = (tool for tool in brushes if tool.name != "bolt")  # only lightning makes that
    return (*(replace(tool, pours=True) if tool.name == "soil" else tool for tool in kept), *_OWN)


def use(forest: Forest, weather: timing.Weather, stroke: Stroke) -> bool:
    """Returns False for a stroke that is left to the sandbox."""
    land = forest.land
    if stroke.tool == "axe":
        _chop(forest, stroke)
    elif stroke.tool in ("rain", "lightning"):
        weather.apply(stroke)
    elif stroke.tool in ("raise", "lower"):
        earthworks.reshape(land, stroke, forest.kind("soil"), stroke.tool == "raise")
    elif stroke.tool == "pond":
        ponds.fill(land, stroke.end, forest.kind("water"), forest.kind("mud"))
    elif stroke.tool == "soil" and stroke.shape != "fill":  # it is solid as ground, and loose as a tool
        points = stroke.mask(land.size).points()
        land.put(points if stroke.replace else points[land.is_free(points)], forest.kind("soil") | FALLEN)
    else:
        return False
    return True


def _chop(forest: Forest, stroke: Stroke) -> None:
    """Fells the standing tree that has a cell under the axe or, failing that, every one in reach."""
    numbers = forest.land.owners_at(np.array([stroke.end]))
    if not numbers.any():
        reach = replace(stroke, radius=max(stroke.radius, 1)).mask(forest.land.size)
        numbers = np.unique(forest.land.cubes(reach.bricks)[reach.cells] >> OWNER_AT)
    for tree in [forest.trees.get(number) for number in numbers.tolist()]:
        if tree and (tree.alive or tree.stage == "snag"):
            damage.fell(forest, tree)
