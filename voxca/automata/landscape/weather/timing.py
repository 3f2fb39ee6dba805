"""When it rains and lightning strikes: by the rule's settings, by its scene, and by two tools."""

from voxca.automata.landscape import draws
from voxca.automata.landscape.clock import TENDING
from voxca.automata.landscape.scene import ACRE, cell_at
from voxca.automata.landscape.trees.forest import Forest
from voxca.automata.landscape.weather import lightning
from voxca.automata.landscape.weather.rain import Rain, Shower
from voxca.core.tools import Stroke, Tool

TOOLS = (
    Tool("rain", "#9db8d6", "A shower, which puts fire out", aim="inside"),
    Tool("lightning", "#f4f0a8", "Strikes the tallest thing near", aim="inside", drags=False),
)


class Weather:
    def __init__(self, forest: Forest, showers: list[Shower]) -> None:
        self._forest, self.rain = forest, Rain(forest, showers)

    def act(self) -> None:
        """At each tending."""
        forest, size = self._forest, self._forest.land.size
        rule, now = forest.rule, forest.generation
        self.rain.fall()
        for strike in rule.scene.strikes:
            if now - TENDING < max(strike.generation, 1) <= now:
                lightning.strike(forest, *cell_at(strike.at, size))
        mean = rule.lightning * TENDING / 10_000 * size[0] * size[2] / ACRE
        for number in range(draws.rounded(mean, forest.draw(draws.WEATHER, now))):
            x, z = (forest.draw(draws.WEATHER, now, number, axis) % size[axis] for axis in (0, 2))
            lightning.strike(forest, x, z)

    def apply(self, stroke: Stroke) -> None:
        """One of TOOLS."""
        if stroke.tool == "rain":
            self.rain.shower(stroke)
        else:
            lightning.strike(self._forest, stroke.end[0], stroke.end[2])
