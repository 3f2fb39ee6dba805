"""The species and the dials with which a click plants a tree in a landscape."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

from voxca import gallery, sources
from voxca.app.session.requests import FileRequest
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.core.errors import VoxcaError
from voxca.core.grid import Point
from voxca.core.rule import Dial, Rule

if TYPE_CHECKING:
    from voxca.automata.landscape.rule import LandscapeRule

Source = str | Path
"""One of the landscape's species, a preset, or a rule file."""
_FIRST = "maple"
_PLAIN_HEIGHT = 24
"""Cells, for a species that has no dial for it."""


class Planter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._chosen: Source | None = None
        self._rules: dict[Source, Rule] = {}
        """Of the presets and files that have been read."""
        self._turned: dict[Source, dict[str, float]] = {}

    @property
    def offered(self) -> list[Source]:
        """The tree presets, the files that have been chosen, and the landscape's other species."""
        presets = [each.name for each in gallery.by_kind()[gallery.TREES]]
        files = [each for each in self._rules if isinstance(each, Path)]
        names = {*presets, *(each.stem.lower() for each in files)}
        # "maple 2" is a maple in other colours.
        own = [each.name for each in self._land.species if re.sub(r" \d+$", "", each.name) not in names]
        return [*presets, *files, *own]

    @property
    def source(self) -> Source:
        chosen, land = self._chosen, self._land
        if chosen is not None and (chosen in self._rules or land.species_named(str(chosen))):
            return chosen
        return land.species[0].name if land.species and land.species[0].share else _FIRST

    @property
    def rule(self) -> Rule:
        """The landscape's own species of that name comes first, as it does in `World.plant`."""
        source = self.source
        if isinstance(source, str) and (species := self._land.species_named(source)):
            return species.rule
        if source not in self._rules:
            self._rules[source] = sources.read_preset(str(source))
        return self._rules[source]

    @property
    def dials(self) -> dict[str, Dial]:
        """While the seasons turn, they set the `season` dial themselves."""
        seasons = self._land.seasons
        return {name: dial for name, dial in self.rule.dials.items() if name != "season" or not seasons}

    @property
    def turned(self) -> Mapping[str, float]:
        dials, turned = self.dials, self._turned.get(self.source, {})
        return {n: min(max(value, dials[n].low), dials[n].high) for n, value in turned.items() if n in dials}

    @property
    def height(self) -> int:
        dial = self.dials.get("height")
        return round(self.turned.get("height", dial.value)) if dial else _PLAIN_HEIGHT

    def set_dial(self, name: str, value: float) -> None:
        self._turned.setdefault(self.source, {})[name] = value

    def choose(self, source: Source) -> None:
        """A file is read again, since it may have been edited."""

        def stages() -> Stages:
            yield Thread.WORKER
            start = sources.read(source)
            rule = start if isinstance(start, Rule) else start.rule
            if rule.family != "growth":
                raise VoxcaError(f"{source} is a {rule.family} world; choose a tree's rule file")
            yield Thread.UI
            self._rules[source], self._chosen = rule, source

        if isinstance(source, str) and (source in self._rules or self._land.species_named(source)):
            self._chosen = source
        else:
            self._session.submit(stages(), f"Reading {Path(source).name}")

    def ask_for_file(self) -> None:
        self._session.request = FileRequest("Choose a species", (".toml", ".txt", ".voxca"), self.choose)

    def plant(self, at: Point) -> None:
        source, dials = self.source, self.turned
        self._session.edit(lambda world: world.plant(source, at, dials))
        if self._session.playback.paused:
            self._session.messages.post("The world is paused. Space lets the tree grow.")

    @property
    def _land(self) -> "LandscapeRule":
        return cast("LandscapeRule", self._session.rule)
