"""How a press, a drag and a release of the button become strokes of the tool in hand."""

import dataclasses
import itertools
import time
from dataclasses import dataclass

import numpy as np

from voxca.app.session.session import Session
from voxca.app.tools.planter import Planter
from voxca.app.tools.pointer import Pointer
from voxca.app.tools.toolbox import ERASER, PLANT, Toolbox
from voxca.app.view.viewer import Viewer
from voxca.core.grid import Array, Point, Size
from voxca.core.look import blend
from voxca.core.tools import Shape, Stroke, Tool
from voxca.render.camera import Pixel
from voxca.world import World

MOST_RADIUS = 64
_MOST_WAITING = 6
_BROAD, _BROAD_RADIUS = ("raise", "lower", "rain"), 28
"""A landscape's tools that cover a patch of ground, and have a radius of their own."""
_BROAD_INTERVAL = 0.15
"""Seconds between their strokes, since each adds to the last."""
_BROAD_SCALES = (0.85, 0.95, 0.75, 0.9, 0.8, 1)
"""Of the radius, stroke after stroke. With one radius, the steps of a hill would stack into cliffs."""
_USUAL_DROP = 0.25
"""Of the world's height."""


@dataclass
class Stamp:
    """A model that is waiting for a click."""

    name: str
    model: World
    extent: Size
    type: str | None
    """None keeps its colours."""


@dataclass
class _Drag:
    tool: Tool
    shape: Shape
    start: Point
    end: Point
    painted: Point
    """How far a brush has got."""
    normal: Array
    """In 3D a drag stays in a plane through its start, or it would climb its own paint towards the camera."""
    level: bool
    anchor: Array
    """The point of that plane that was under the cursor, less the middle of the start cell."""


class Brush:
    def __init__(
        self, session: Session, viewer: Viewer, toolbox: Toolbox, planter: Planter, pointer: Pointer
    ) -> None:
        self._session, self._viewer, self.toolbox = session, viewer, toolbox
        self._planter, self._pointer = planter, pointer
        self._shape: Shape = "brush"
        self._radii: dict[tuple[int, bool], int] = {}
        """The user's choice, by the world's longest side, and by whether the tool is a broad one."""
        self._painted_at = 0.0
        self._scales = itertools.cycle(_BROAD_SCALES)
        self.height = 12
        self._drag: _Drag | None = None
        self._drop: float = _USUAL_DROP
        self.replace = False
        """Whether a tool that can fill only empty cells paints over the others too."""
        self.stamp: Stamp | None = None
        self.target: Point | None = None
        """The cell that a click would act on."""

    @property
    def tool(self) -> Tool | None:
        return self.toolbox.tool

    @property
    def shape(self) -> Shape:
        shapes = self.tool.shapes if self.tool else ("brush",)
        return self._shape if self._shape in shapes else shapes[0]

    @shape.setter
    def shape(self, shape: Shape) -> None:
        self._shape = shape

    @property
    def radius(self) -> int:
        if (status := self._session.status) is None:
            return 0
        usual = _BROAD_RADIUS if self._broad else min(max(status.size) // 64, 24)
        return self._radii.get((max(status.size), self._broad), usual)

    @radius.setter
    def radius(self, radius: int) -> None:
        if self._session.status and radius != self.radius:
            self._radii[max(self._session.status.size), self._broad] = min(max(radius, 0), MOST_RADIUS)

    @property
    def _broad(self) -> bool:
        return self._on_land and self.tool is not None and self.tool.name in _BROAD

    @property
    def _on_land(self) -> bool:
        return self._session.status is not None and self._session.status.is_landscape

    @property
    def builds_up(self) -> bool:
        """Whether a box that is dragged over a level surface is `height` cells tall, or deep."""
        return self._on_land and self.shape == "box"

    @property
    def can_pour(self) -> bool:
        """On a flat world the cursor can point at the air, so there is no need."""
        return bool(self.tool and self.tool.pours) and self.shape == "brush" and not self._viewer.flat

    @property
    def drop(self) -> int:
        """How many cells above the target it pours from."""
        status = self._session.status
        return round(self._drop * status.size[1]) if status and self.can_pour else 0

    @drop.setter
    def drop(self, cells: int) -> None:
        if status := self._session.status:
            self._drop = cells / status.size[1]

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    def choose(self, index: int) -> None:
        """Takes a tool of the open group."""
        if index < len(shown := self.toolbox.shown):
            self.toolbox.take(name := shown[index].name)
            if self.stamp and self._session.status and name in self._session.status.type_names:
                self.stamp.type = name

    def resize(self, notches: float) -> None:
        self.radius += int(np.sign(notches)) * max(round(abs(notches) * self.radius / 6), 1)

    def next_shape(self) -> None:
        if self.tool:
            shapes = self.tool.shapes
            self.shape = shapes[(shapes.index(self.shape) + 1) % len(shapes)]

    def cancel(self) -> None:
        self._drag = self.stamp = None

    @property
    def preview(self) -> Stroke | None:
        """What to highlight."""
        tool, target, drag = self.tool, self.target, self._drag
        if target is None:
            return None
        if self.stamp:
            low = target - np.array(self.stamp.extent) // 2 * (1, 0, 1)
            return Stroke("stamp", _point(low), _point(low + self.stamp.extent - 1), 0, "box")
        if tool is None:
            return None
        if tool == PLANT:
            x, y, z = target
            y = self._pointer.tree.foot[1] if self._pointer.tree else y  # a seed falls through a crown
            return Stroke(tool.name, (x, y, z), (x, y + self._planter.height, z), 1, "line")
        start = drag.start if drag and drag.shape in ("line", "box") else target
        stroke = self._stroke(tool, start, target, self.shape)
        return stroke if tool.drags else dataclasses.replace(stroke, radius=2)

    @property
    def preview_colour(self) -> str:
        """The tool's colour, lightened so that it shows against what it paints."""
        tool = self.tool
        if tool is None or self.stamp:
            return "#ffffff"
        return "#ff6a5c" if tool.name == ERASER else blend(tool.colour, "#ffffff", 0.5)

    def aim(self, pixel: Pixel | None) -> None:
        """Finds the target under the cursor, which is None when it is not over the picture."""
        if pixel is None or not (self.tool or self.stamp):
            self.target = None
        elif self._drag and not self._viewer.flat:
            self.target = self._in_plane(pixel, self._drag)
        else:
            self.target = self._picked(pixel)

    def press(self, pixel: Pixel) -> None:
        self.aim(pixel)
        tool, status, target = self.tool, self._session.status, self.target
        if status is None or target is None:
            return
        if stamp := self.stamp:
            self._session.edit(lambda world: world.stamp(stamp.model, stamp.type, target), "Stamping")
            self.stamp = None
        elif tool == PLANT:
            self._planter.plant(target)
        elif tool is not None:
            pick = self._viewer.pick(pixel)
            on_ground = pick is not None and pick.normal == (0, 1, 0) if self._on_land else target[1] == 0
            level = (
                status.plane == "xz" or bool(self.drop) or self._broad or (on_ground and self.shape != "line")
            )
            normal = np.array((0.0, 1.0, 0.0)) if level else self._viewer.navigator.camera.forward
            if status.size[2] == 1 and status.plane == "xy":
                normal = np.array((0.0, 0.0, 1.0))
            if tool.drags and self.shape != "fill":
                self._drag = _Drag(tool, self.shape, target, target, target, normal, level, np.zeros(3))
                if not self._viewer.flat and (under := self._crossing(pixel, self._drag)) is not None:
                    self._drag.anchor = under - target - 0.5
            if self._drag is None or self.shape == "brush":
                self._session.paint(self._stroke(tool, target, target, self.shape))
                self._painted_at = time.monotonic()

    def move(self, pixel: Pixel, hold: bool = False) -> None:
        """Follows a drag. With `hold` the brush acts even where it is, so that sand goes on pouring."""
        if (drag := self._drag) is None:
            return
        self.aim(pixel)
        drag.end = self.target or drag.end
        # A world that lags behind the mouse gets fewer, longer strokes.
        if (
            drag.shape == "brush"
            and (hold or drag.end != drag.painted)
            and self._session.jobs.backlog < _MOST_WAITING
            and not (self._broad and time.monotonic() < self._painted_at + _BROAD_INTERVAL)
        ):
            self._catch_up(drag)

    def release(self) -> None:
        if (drag := self._drag) is not None and drag.shape != "brush":
            self._session.paint(self._stroke(drag.tool, drag.start, drag.end, drag.shape))
        elif drag is not None and drag.end != drag.painted:
            self._catch_up(drag)
        self._drag = None

    def _catch_up(self, drag: _Drag) -> None:
        stroke = self._stroke(drag.tool, drag.painted, drag.end, "brush")
        if self._broad:
            stroke = dataclasses.replace(stroke, radius=stroke.radius * next(self._scales))
        self._session.paint(stroke, extend=True)
        drag.painted, self._painted_at = drag.end, time.monotonic()

    def _stroke(self, tool: Tool, start: Point, end: Point, shape: Shape) -> Stroke:
        if (drop := self.drop) and (status := self._session.status):
            top = status.size[1] - 1 - self.radius
            start, end = ((x, max(min(y + drop, top), y), z) for x, y, z in (start, end))
        if self.builds_up and self._drag and self._drag.level:
            end = end[0], start[1] + (self.height - 1) * (-1 if tool.aim == "inside" else 1), end[2]
        return Stroke(tool.name, start, end, self.radius, shape, self.replace or not tool.can_fill)

    def _picked(self, pixel: Pixel) -> Point | None:
        pick, status = self._viewer.pick(pixel), self._session.status
        if pick is None or status is None:
            return None
        aim = "beside" if self.stamp or self.tool is None else self.tool.aim
        x, y, z = pick.cell if aim == "inside" and not pick.ground else pick.beside
        if aim == "ground" and not self._viewer.flat:
            y = 0
        if not (self._viewer.flat or pick.ground):  # beside a face of the world itself there is no cell
            return _point(np.clip((x, y, z), 0, np.subtract(status.size, 1)))
        margin = 2**16 if self._drag else self.radius if self._viewer.flat and not self.stamp else 0
        inside = all(-margin <= p < side + margin for p, side in zip((x, y, z), status.size, strict=True))
        return (x, y, z) if inside else None

    def _in_plane(self, pixel: Pixel, drag: _Drag) -> Point | None:
        under, status = self._crossing(pixel, drag), self._session.status
        if under is None or status is None:
            return None
        return _point(np.clip(under - drag.anchor, 0, np.subtract(status.size, 1)))

    def _crossing(self, pixel: Pixel, drag: _Drag) -> Array | None:
        camera = self._viewer.navigator.camera
        ray = camera.ray(pixel, self._viewer.size)
        gap, slope = (np.add(drag.start, 0.5) - camera.position) @ drag.normal, ray @ drag.normal
        return camera.position + ray * gap / slope if gap * slope > 0 else None


def _point(array: Array) -> Point:
    x, y, z = np.floor(array).astype(int).tolist()
    return x, y, z
