"""The panel's tab for shaping a landscape: its tools in groups, and what each group needs."""

from pathlib import Path

from voxca import gallery
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.tools import toolbox
from voxca.app.tools.planter import Source
from voxca.app.ui import pictures, widgets
from voxca.app.ui.tabs import paint, settings, view
from voxca.app.ui.theme import Icon

_ICONS = {
    toolbox.TREES: Icon.TREE,
    toolbox.GROUND: Icon.MOUNTAIN,
    toolbox.BUILD: Icon.BRICKS,
    toolbox.POUR: Icon.DROP,
    toolbox.WEATHER: Icon.STORM,
}
_ADVICE = {
    toolbox.GROUND: "For a pond, lower the ground, then take pond and click the hollow.",
    toolbox.BUILD: "For a wall, drag a box over the ground.",
    toolbox.POUR: "A tap gives water for ever, and a drain takes it away.",
}
_WEATHER = ("rain", "lightning", "wind", "wind_direction", "dampness")
_LIFE = ("seeding", "ageing", "seasons")
_COLUMNS = 6


def draw(state: State, status: WorldStatus) -> None:
    tools, session = state.toolbox, state.session
    if group := widgets.icon_tabs(_ICONS, tools.group):
        tools.open(group)
        state.brush.cancel()
    paint.swatches(state.brush)
    if tools.group == toolbox.TREES:
        _species(state)
    else:
        paint.brush_controls(state.brush, status)
    if tools.group in _ADVICE:
        widgets.note(_ADVICE[tools.group])
    if tools.group == toolbox.BUILD:
        hint = "A .vox model, which the next click places in its own colours."
        if widgets.button(f"{Icon.STAMP}  Place a model", hint, -1):
            state.files.ask_to_stamp()
    if tools.group == toolbox.WEATHER:
        widgets.heading("Everywhere")
        settings.of_rule(session, _WEATHER)
        settings.of_rule(session, _LIFE, in_a_row=True)
        view.heat_map(session, status)


def _species(state: State) -> None:
    planter = state.planter
    chosen, offered = planter.source, planter.offered
    tiles = [_tile(source, source == chosen) for source in offered]
    tiles.append(pictures.Tile("species file", None, hint="A species from a rule file", initials=Icon.OPEN))
    if (clicked := pictures.grid(tiles, _COLUMNS)) is not None:
        state.toolbox.take(toolbox.PLANT.name)
        planter.choose(offered[clicked]) if clicked < len(offered) else planter.ask_for_file()
    widgets.heading(Path(chosen).name)
    dials = planter.dials
    if turned := settings.dials(dials, planter.turned, {name: dial.value for name, dial in dials.items()}):
        planter.set_dial(*turned)


def _tile(source: Source, chosen: bool) -> pictures.Tile:
    preset = next((each for each in gallery.by_kind()[gallery.TREES] if each.name == source), None)
    if preset is None:
        return pictures.Tile(
            str(source), None, hint=str(source), chosen=chosen, initials=Path(source).stem[:5]
        )
    hint = f"{preset.name}\n{preset.description}"
    return pictures.preset_tile(preset, "")._replace(caption="", hint=hint, chosen=chosen)
