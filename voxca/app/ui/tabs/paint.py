"""The panel's section for editing the world: swatches, the brush, and actions."""

from imgui_bundle import imgui

from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.tools.brush import MOST_RADIUS, Brush
from voxca.app.ui import theme, widgets
from voxca.app.ui.widgets import em
from voxca.core.tools import Tool

_COLUMNS = 3


def draw(state: State, status: WorldStatus) -> None:
    session = state.session
    if status.tools and not status.is_landscape:
        widgets.heading("Paint")
        swatches(state.brush)
        brush_controls(state.brush, status)
    has_trees = status.rule.family == "growth" and bool({"wood", "leaf"} & set(status.materials))
    if status.actions or has_trees:
        widgets.heading("The whole world")
    names = [action.name for action in status.actions]
    clicked = widgets.buttons(
        [name.capitalize() for name in names], 2, [each.hint for each in status.actions]
    )
    if clicked is not None:
        session.act(names[clicked])
    hint = "The trees become wood and leaf, to be set alight, flooded or buried."
    if has_trees and widgets.button("Turn into a sandbox", hint, -1):
        session.to_sandbox(state.viewer.notes())


def swatches(brush: Brush) -> None:
    width = widgets.share(_COLUMNS)
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing.value, em(0.2))
    held = brush.tool
    for index, tool in enumerate(brush.toolbox.shown):
        if index % _COLUMNS:
            imgui.same_line()
        key = f" ({(index + 1) % 10})" if index < 10 else ""
        if widgets.button(f"##{tool.name}", f"{tool.hint or tool.name}{key}", width, lit=tool is held):
            brush.choose(index)
        _swatch_face(tool)
    imgui.pop_style_var()
    imgui.spacing()


def _swatch_face(tool: Tool) -> None:
    low, high, canvas = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_window_draw_list()
    side, inset = high.y - low.y, em(0.3)
    chip = (low.x + inset, low.y + inset), (low.x + side - inset, high.y - inset)
    canvas.add_rect_filled(*chip, theme.packed(tool.colour), em(0.2))
    canvas.add_rect(*chip, theme.packed("#ffffff", 0.25), em(0.2))
    canvas.push_clip_rect(low, high, True)
    text_top = low.y + imgui.get_style().frame_padding.y
    canvas.add_text((low.x + side, text_top), theme.packed(theme.TEXT), tool.name.replace("_", " "))
    canvas.pop_clip_rect()


def brush_controls(brush: Brush, status: WorldStatus) -> None:
    tool = brush.tool
    assert tool is not None
    hint = "B steps through them. Drag out a line or a box; Esc cancels it."
    hint += " Fill repaints all the like cells that join the one you click." * ("fill" in tool.shapes)
    if len(tool.shapes) > 1 and (shape := widgets.segments("Shape", tool.shapes, brush.shape, hint)):
        brush.shape = tool.shapes[tool.shapes.index(shape)]
    if not tool.drags:
        widgets.note(tool.hint)
    elif brush.shape in ("brush", "line"):
        radius = widgets.slider("Radius", brush.radius, (0, MOST_RADIUS), "%.0f", "[ and ]")
        brush.radius = brush.radius if radius is None else round(radius)
    if brush.builds_up:
        hint = "Of a box that is dragged over the ground. The eraser digs as deep."
        brush.height = round(
            widgets.slider("Height", brush.height, (1, 64), "%.0f cells", hint) or brush.height
        )
    if brush.can_pour:
        hint = "How far above the cursor the material is let go."
        drop = widgets.slider("Pour from", brush.drop, (0, status.size[1]), "%.0f cells up", hint)
        brush.drop = brush.drop if drop is None else round(drop)
    if tool.can_fill and brush.shape != "fill":
        hint = "Paints over what is there. Otherwise only empty cells are filled."
        brush.replace ^= widgets.checkbox("Replace", brush.replace, hint)
