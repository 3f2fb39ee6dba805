"""Mutate: thumbnails of nearby rules, of which a click adopts one."""

import numpy as np

from voxca import breeding
from voxca.app.session.origins import Origin
from voxca.app.state import State
from voxca.app.ui import pictures, widgets
from voxca.app.view.thumbnails import Album
from voxca.automata.growth.rule import GrowthRule


class Mutants:
    def __init__(self, state: State) -> None:
        self._state = state
        self._album: Album | None = None
        self._origin: Origin | None = None

    def draw(self) -> None:
        session = self._state.session
        if widgets.button("Mutate", "Grows nearby rules that live, fit the grid and come to rest.", -1):
            rule, status = session.rule, session.status
            assert isinstance(rule, GrowthRule) and status is not None
            search = breeding.mutants(rule, status.size, status.seed, np.random.default_rng())
            self._album, self._origin = self._state.thumbnails.start(search), session.opened.origin
        if (album := self._album) is None or session.opened.origin is not self._origin:
            return
        tiles = [pictures.Tile(f"mutant {index}", each.texture) for index, each in enumerate(album.pictures)]
        if (clicked := pictures.grid(tiles, 3)) is not None:
            session.set_rule(album.pictures[clicked].rule)
            session.regrow()
        if album.growing:
            widgets.note(f"Growing: {len(tiles)} of {breeding.OFFERS} found")
        elif tiles:
            widgets.note("Click one to adopt its rule and regrow.")
        else:
            widgets.note("Every nearby rule died, never stopped or looked the same.")
