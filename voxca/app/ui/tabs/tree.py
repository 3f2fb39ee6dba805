"""The panel's tab for directing a tree: its species, dials, colours and seed."""

import time
from collections.abc import Iterator

from imgui_bundle import imgui

from voxca import gallery
from voxca.app.session.playback import grow_in_spells
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import pictures, widgets
from voxca.app.ui.tabs import settings
from voxca.app.ui.tabs.world import seed_row
from voxca.app.ui.widgets import em
from voxca.app.view.thumbnails import Album
from voxca.automata.growth.rule import GrowthRule
from voxca.core.rule import MAX_SEED
from voxca.world import World

_SEEDS, _COLUMNS = 8, 4
_SETTLED = 0.5
"""Seconds for which the rule must hold still before other seeds are grown."""
_SPELL = 0.006
"""Seconds of growing other seeds between chances to stop."""


class TreeTab:
    def __init__(self, state: State) -> None:
        self._state, self._grower = state, state.grower
        self._seeds = _SeedGrid(state)
        self._species = ""
        """The one that the strip has been scrolled to."""

    def draw(self, status: WorldStatus) -> None:
        rule = self._state.session.rule
        assert isinstance(rule, GrowthRule)
        self._strip()
        usual = {name: dial.default for name, dial in rule.dials.items()}
        if turned := settings.dials(rule.dials, self._grower.turned, usual):
            self._grower.set_dial(*turned)
        self._colours(rule)
        self._commands()
        with self._state.session.messages.catching():
            if (seed := seed_row(status.seed)) is not None:
                self._grower.set_seed(seed)
        if (seed := self._seeds.draw(rule, status)) is not None:
            self._grower.set_seed(seed)

    def _strip(self) -> None:
        name, side = self._state.session.opened.origin.name, int(widgets.share(_COLUMNS) * 0.9)
        height = side + imgui.get_style().scrollbar_size + em(pictures.CAPTION_HEIGHT)
        if imgui.begin_child("species", (0, height), 0, imgui.WindowFlags_.horizontal_scrollbar.value):
            trees = gallery.by_kind()[gallery.TREES]
            names = [each.name for each in trees]
            if name != self._species and name in names:
                pitch = side + imgui.get_style().item_spacing.x
                left = names.index(name) * pitch
                imgui.set_scroll_x(min(max(imgui.get_scroll_x(), left - 3 * pitch), max(left - pitch / 2, 0)))
            self._species = name
            if imgui.is_window_hovered() and (wheel := imgui.get_io().mouse_wheel):
                imgui.set_scroll_x(imgui.get_scroll_x() - wheel * side)
            tiles = [pictures.preset_tile(each, name) for each in trees]
            if (clicked := pictures.grid(tiles, len(tiles), side)) is not None:
                self._grower.set_species(tiles[clicked].name)
        imgui.end_child()

    def _colours(self, rule: GrowthRule) -> None:
        widgets.row("Colours")
        for name, look in list(zip(rule.channel_names, rule.palette, strict=False))[1:]:
            if colour := widgets.colour_chip(name, look.colour):
                self._state.session.set_rule(rule.with_colour(name, colour))
            imgui.same_line()
        imgui.new_line()

    def _commands(self) -> None:
        files = self._state.files
        commands = {
            "Replay": (self._grower.replay, "Grows this tree again from its seedling."),
            "Inside": (
                self._grower.ask_for_shape,
                "Fills a model, or a silhouette in a .png.",
            ),
            "Save rule": (files.rule.ask_to_save, "A rule file with these dials and colours."),
            "Export": (lambda: files.ask_to_export(".glb"), "A mesh, or a voxel model."),
        }
        actions, hints = zip(*commands.values(), strict=True)
        if (clicked := widgets.buttons(list(commands), len(commands), hints)) is not None:
            actions[clicked]()


class _SeedGrid:
    """The same rule under the seeds next to the present one."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._album, self._earlier = Album(growing=False), Album(growing=False)
        self._wanted: tuple[GrowthRule, range] | None = None
        self._due: float | None = None

    def draw(self, rule: GrowthRule, status: WorldStatus) -> int | None:
        """Returns a seed that was clicked."""
        first = min(max(status.seed - 1, 0) // _SEEDS * _SEEDS + 1, MAX_SEED - _SEEDS + 1)
        seeds = range(first, first + _SEEDS)
        if self._wanted != (rule, seeds) or self._album.interrupted:
            self._earlier = self._album if self._album.pictures else self._earlier
            self._album.growing, self._album = False, Album(growing=False)
            self._wanted, self._due = (rule, seeds), time.monotonic() + _SETTLED
        settled = self._due is not None and time.monotonic() > self._due and not imgui.is_any_item_active()
        session = self._state.session
        if settled and not session.awaited and (status.generation > 0 or session.playback.paused):
            worlds = _grown(rule, seeds, status.backend, status.dispatch)
            self._album, self._due = self._state.thumbnails.start(worlds), None
        fresh, stale = (
            {each.seed: each.texture for each in a.pictures} for a in (self._album, self._earlier)
        )
        tiles = [
            pictures.Tile(
                f"seed {seed}",
                fresh.get(seed) or stale.get(seed),
                hint=f"Seed {seed}",
                chosen=seed == status.seed,
                faded=seed not in fresh,
            )
            for seed in seeds
        ]
        clicked = pictures.grid(tiles, _COLUMNS)
        return None if clicked is None else seeds[clicked]


def _grown(rule: GrowthRule, seeds: range, backend: str, dispatch: str) -> Iterator[World | None]:
    for seed in seeds:
        world = World(rule, None, seed, backend, dispatch)
        yield None
        yield from grow_in_spells(world, _SPELL)
        yield world
