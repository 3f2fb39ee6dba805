"""The chosen tool, and how a press, a drag and a release of the button become strokes."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from voxca.app.session.session import Session
from voxca.app.view.viewer import Viewer
from voxca.core.grid import Array, Point, Size
from voxca.core.look import blend
from voxca.core.tools import Shape, Stroke, Tool
from voxca.render.camera import Pixel
from voxca.world import World

MOST_RADIUS = 64
_MOST_WAITING = 6
_ERASER = "erase"
_USUAL_DROP = 0.25
"""Of the world's height."""


@dataclass
class Stamp:
    """A model that is waiting for a click."""

    name: str
    model: World
    extent: Size
    type: str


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
    anchor: Array
    """The point of that plane that was under the cursor, less the middle of the start cell."""


class Brush:
    def __init__(self, session: Session, viewer: Viewer) -> None:
        self._session, self._viewer = session, viewer
        self._tool_name = self._before_eraser = ""
        self._shape: Shape = "brush"
        self._radii: dict[Size, int] = {}
        """The one that the user chose, by the size of world that it was chosen for."""
        self._drag: _Drag | None = None
        self._drop: float = _USUAL_DROP
        self.replace = False
        """Whether a tool that can fill only empty cells paints over the others too."""
        self.stamp: Stamp | None = None
        self.target: Point | None = None
        """The cell that a click would act on."""

    @property
    def tools(self) -> tuple[Tool, ...]:
        return self._session.status.tools if self._session.status else ()

    @property
    def tool(self) -> Tool | None:
        return next((each for each in self.tools if each.name == self._tool_name), None) or next(
            iter(self.tools), None
        )

    @property
    def shape(self) -> Shape:
        shapes = self.tool.shapes if self.tool else ("brush",)
        return self._shape if self._shape in shapes else shapes[0]

    @shape.setter
    def shape(self, shape: Shape) -> None:
        self._shape = shape

    @property
    def radius(self) -> int:
        status = self._session.status
        return self._radii.get(status.size, min(max(status.size) // 64, 24)) if status else 0

    @radius.setter
    def radius(self, radius: int) -> None:
        if self._session.status and radius != self.radius:
            self._radii = {self._session.status.size: min(max(radius, 0), MOST_RADIUS)}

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
        if index < len(self.tools):
            self._tool_name = self.tools[index].name
            if self.stamp and self._session.status and self._tool_name in self._session.status.type_names:
                self.stamp.type = self._tool_name

    def choose_eraser(self) -> None:
        """Picks the eraser or, if it is in hand, the tool before it."""
        if self._tool_name == _ERASER:
            self._tool_name = self._before_eraser
        elif any(tool.name == _ERASER for tool in self.tools):
            self._tool_name, self._before_eraser = _ERASER, self._tool_name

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
        start = drag.start if drag and drag.shape in ("line", "box") else target
        stroke = self._stroke(tool, start, target, self.shape)
        return stroke if tool.drags else dataclasses.replace(stroke, radius=2)

    @property
    def preview_colour(self) -> str:
        """The tool's colour, lightened so that it shows against what it paints."""
        tool = self.tool
        if tool is None or self.stamp:
            return "#ffffff"
        return "#ff6a5c" if tool.name == _ERASER else blend(tool.colour, "#ffffff", 0.5)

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
        elif tool is not None:
            level = status.plane == "xz" or self.drop or (target[1] == 0 and self.shape != "line")
            normal = np.array((0.0, 1.0, 0.0)) if level else self._viewer.navigator.camera.forward
            if status.size[2] == 1 and status.plane == "xy":
                normal = np.array((0.0, 0.0, 1.0))
            if tool.drags and self.shape != "fill":
                self._drag = _Drag(tool, self.shape, target, target, target, normal, np.zeros(3))
                if not self._viewer.flat and (under := self._crossing(pixel, self._drag)) is not None:
                    self._drag.anchor = under - target - 0.5
            if self._drag is None or self.shape == "brush":
                self._session.paint(self._stroke(tool, target, target, self.shape))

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
        ):
            self._catch_up(drag)

    def release(self) -> None:
        drag, self._drag = self._drag, None
        if drag is not None and drag.shape != "brush":
            self._session.paint(self._stroke(drag.tool, drag.start, drag.end, drag.shape))
        elif drag is not None and drag.end != drag.painted:
            self._catch_up(drag)

    def _catch_up(self, drag: _Drag) -> None:
        self._session.paint(self._stroke(drag.tool, drag.painted, drag.end, "brush"), extend=True)
        drag.painted = drag.end

    def _stroke(self, tool: Tool, start: Point, end: Point, shape: Shape) -> Stroke:
        if (drop := self.drop) and (status := self._session.status):
            top = status.size[1] - 1 - self.radius
            start, end = ((x, max(min(y + drop, top), y), z) for x, y, z in (start, end))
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
