"""What renderers and exporters see of a landscape: the matter's picture, toned, or a heat map."""

import numpy as np

from voxca.automata.growth.toning import TonedVolume, Toning
from voxca.automata.landscape.clock import TENDING
from voxca.automata.landscape.drawing import looks
from voxca.automata.landscape.drawing.edge import Edge
from voxca.automata.landscape.drawing.heat_maps import RAMPS, HeatMap
from voxca.automata.landscape.matter.land import Land
from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.sandbox.simulation import Sandbox
from voxca.compute.scope import Scope
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn


class Picture:
    def __init__(self, scope: Scope, matter: Sandbox, seed: int) -> None:
        self._scope, self._matter, self._seed = scope, matter, seed
        self._toned, self._heat = TonedVolume(scope, seed), HeatMap(scope)
        self._tonings: dict[int | None, Toning] = {}
        self._rule: LandscapeRule | None = None
        self._edits = 0
        self._edge = Edge(matter.size)

    def edited(self) -> None:
        self._edits += 1

    def toning(self, rule: LandscapeRule, generation: int) -> Toning:
        if rule is not self._rule:
            self._rule, self._tonings = rule, {}
        if (step := looks.colour_step(rule, generation)) not in self._tonings:
            self._tonings[step] = looks.toning(rule, step)
        return self._tonings[step]

    def view(self, rule: LandscapeRule, generation: int, land: Land, flat: bool, overlay: str | None) -> View:
        if overlay in RAMPS:
            return self._heat.view(land, overlay, rule.dampness, generation, self._edits)
        self._heat.hide()
        view = self._matter.view(flat, overlay)
        if overlay is not None:
            return view
        assert isinstance(view.types, PagedVolume)
        toning = self.toning(rule, generation)
        outskirts = self._edge.outskirts(rule, land, toning.palette, (generation // TENDING, self._edits))
        return View(self._toned.of(view.types, toning), toning.palette, view.shade, outskirts=outskirts)

    def drawn(self, rule: LandscapeRule, generation: int, kinds: Bricks) -> Drawn:
        """Some cells of the matter's kinds, in a grid of any size, in their tones."""
        toning, types = self.toning(rule, generation), np.zeros(256, int)
        types[: len(rule.kinds)] = [rule.type_names.index(name) for name in rule.kinds]
        with self._scope.temporary() as scope:
            volume = PagedVolume(scope, kinds.size)
            volume.load(kinds)
            cells = TonedVolume(scope, self._seed).of(volume, toning).stored()
        return Drawn(cells, toning.palette, tuple(types[list(toning.types)].tolist()))
