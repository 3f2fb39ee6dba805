"""Mutate: thumbnails of nearby rules, of which a click adopts one."""

import moderngl
import numpy as np
from imgui_bundle import imgui

from voxca.app.editor.nursery import LITTER, Nursery
from voxca.app.session import Session
from voxca.app.ui import painter, widgets
from voxca.automata.growth.rule import GrowthRule
from voxca.compute import context
from voxca.core.rule import Rule
from voxca.render.stage import Stage
from voxca.render.still import still

_COLUMNS = 3
_PIXELS = (192, 192)


class Mutants:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._nursery: Nursery | None = None
        self._stage: Stage | None = None
        self._offers: list[tuple[Rule, moderngl.Texture]] = []
        self._origin = session.opened.origin

    def draw(self) -> None:
        if self._session.opened.origin is not self._origin:
            self.release()
            self._origin = self._session.opened.origin
        if widgets.button(
            "Mutate", "Grows nearby rules that neither die nor fill the grid.", widgets.share(1)
        ):
            self._start()
        if (nursery := self._nursery) is None:
            return
        busy = nursery.busy
        with self._session.messages.catching():
            self._photograph(nursery)
        self._thumbnails()
        if busy or nursery.grown:
            widgets.note(f"Growing: {len(self._offers)} of {LITTER} found in {nursery.tried} tries")
        elif self._offers:
            widgets.note("Click one to adopt its rule and regrow.")
        else:
            widgets.note(str(nursery.error or "Every nearby rule died, filled the grid or looked the same."))

    def release(self) -> None:
        if self._nursery is not None:
            self._nursery.stop()
        if self._stage is not None:
            self._stage.release()
        for _, texture in self._offers:
            texture.release()
        self._nursery, self._stage, self._offers = None, None, []

    def _start(self) -> None:
        rule, facts = self._session.rule, self._session.facts
        assert isinstance(rule, GrowthRule) and facts is not None
        self.release()
        self._nursery = Nursery(rule, facts.size, facts.seed, np.random.default_rng())

    def _photograph(self, nursery: Nursery) -> None:
        """One a frame at most, since only this thread may draw."""
        if nursery.grown:
            world = nursery.grown.popleft()
            self._stage = self._stage or Stage()
            picture = still(self._stage, world.simulation, _PIXELS, "raymarch")
            self._offers.append((world.rule, painter.upload(context.current(), picture)))

    def _thumbnails(self) -> None:
        side = widgets.share(_COLUMNS) - 4
        imgui.push_style_var(imgui.StyleVar_.frame_padding.value, imgui.ImVec2(2, 2))
        for number, (rule, texture) in enumerate(self._offers):
            if number % _COLUMNS:
                imgui.same_line()
            if imgui.image_button(f"mutant {number}", painter.texture_ref(texture), (side, side)):
                self._session.set_rule(rule)
                self._session.regrow()
        imgui.pop_style_var()
