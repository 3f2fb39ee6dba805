"""The `World` that scripts, the command line and the window all use."""

import math
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from voxca import sources
from voxca.automata.growth.directing import directed
from voxca.automata.registry import simulation_type
from voxca.automata.simulation import Simulation
from voxca.compute.backends import fall_back, open_device
from voxca.compute.device import Device
from voxca.core import arguments
from voxca.core.bricks import Bricks
from voxca.core.errors import DriverError, VoxcaError
from voxca.core.grid import Array, Box, Point, Size, size_text
from voxca.core.look import Palette
from voxca.core.rule import MAX_SEED, MAX_SIDE, Dial, Rule
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Shape, Stroke
from voxca.formats import disk

if TYPE_CHECKING:
    from voxca.automata.landscape.simulation import Landscape
    from voxca.automata.landscape.tree import TreeRecord
    from voxca.render.stage import Stage


def load(
    source: str | os.PathLike[str],
    size: int | tuple[int, ...] | None = None,
    seed: int | None = None,
    backend: str = "auto",
    dispatch: str = "auto",
    dials: Mapping[str, float] | None = None,
    inside: "str | os.PathLike[str] | World | ArrayLike | None" = None,
) -> "World":
    """Opens a preset, a file or a life rule string. Left out, `size` and `seed` come from the source."""
    origin = origin_of(source, dials, inside)
    open_device(backend)  # a missing back end is no fault of the file
    with sources.blamed(source):
        return World(origin, size, seed, backend, dispatch)


def origin_of(
    source: str | os.PathLike[str], dials: Mapping[str, float] | None, inside: Any = None
) -> Rule | Snapshot:
    """What `load` makes a world from."""
    origin = sources.read(source)
    if inside is None:
        return directed(origin, dials)
    (origin if isinstance(origin, Rule) else origin.rule).with_dials(dials or {})  # before the height is used
    return directed(origin, dials, shape_of(inside, (dials or {}).get("height")))


def shape_of(inside: Any, height: float | None) -> Array:
    """Booleans [z, y, x], from a silhouette, an array, or the solid cells of a world or a source."""
    if isinstance(inside, World):
        return inside.types() > 0
    if not isinstance(inside, str | os.PathLike):
        if not isinstance(inside, np.ndarray) or inside.ndim != 3 or inside.dtype.kind not in "biuf":
            raise VoxcaError("inside takes a model, a .png, or a NumPy array of booleans [z, y, x]")
        return inside != 0
    if Path(inside).suffix.lower() == ".png":
        from voxca.formats import silhouette

        with disk.named(inside):
            return silhouette.read(Path(inside), height)
    with closing(load(inside, backend="cpu")) as model:
        return model.types() > 0


class World:
    """An automaton's state on one back end. Sizes and points are (x, y, z); arrays are [z, y, x]."""

    def __init__(
        self,
        origin: Rule | Snapshot,
        size: int | tuple[int, ...] | None = None,
        seed: int | None = None,
        backend: str = "auto",
        dispatch: str = "auto",
    ) -> None:
        arguments.instance(origin, Rule | Snapshot, "use voxca.load; World takes a rule or a snapshot")
        rule, given = (origin, origin.scene) if isinstance(origin, Rule) else (origin.rule, origin)
        overhead = simulation_type(rule).plane == "xz"
        if size is not None and isinstance(origin, Snapshot) and "widens" in origin.extras:
            origin = replace(origin, extras=origin.extras | {"widens": False})  # a size that is named is kept
        size = given.size if size is None else arguments.full_size(size, rule.scene.size, overhead)
        seed = given.seed if seed is None else arguments.whole_number(seed, "the seed", MAX_SEED)
        snapshot = None if isinstance(origin, Rule) else sources.resized(replace(origin, seed=seed), size)
        device = open_device(backend)
        self._automatic = backend == "auto"
        """Whether a driver's refusal moves the world to the next back end."""
        self._simulation = _build(rule, size, seed, device, self._automatic, dispatch, snapshot)
        self._stage: Stage | None = None
        self._closed = self._has_stepped = False
        self._untouched: Rule | Snapshot | None = snapshot or rule
        """What the world was made from, until anything may have changed it."""

    def __reduce__(self) -> tuple:
        backend = "auto" if self._automatic else self.backend
        return World, (self.snapshot(), None, None, backend, self._simulation.dispatch)

    def __repr__(self) -> str:
        return f"<voxca {self.rule.family} world, {size_text(self.size)}, generation {self.generation}>"

    def _repr_png_(self) -> bytes | None:
        """The world's picture in a notebook."""
        from voxca.formats.exports import preview

        return preview(self)

    @property
    def simulation(self) -> Simulation:
        """The family's own object, ready for use. For voxca's own layers: its interface may change."""
        if self._closed:
            raise VoxcaError("this world has been closed; load another")
        self._simulation.device.activate()
        self._untouched = None
        return self._simulation

    @property
    def rule(self) -> Rule:
        return self._simulation.rule

    @property
    def generation(self) -> int:
        return self._simulation.generation

    @property
    def size(self) -> Size:
        return self._simulation.size

    @property
    def seed(self) -> int:
        return self._simulation.seed

    @property
    def backend(self) -> str:
        return self._simulation.device.name

    @property
    def type_names(self) -> tuple[str, ...]:
        return self._simulation.type_names

    @property
    def materials(self) -> tuple[str, ...]:
        """For each of `type_names`, what it is made of: "air", "wood", "leaf", "stone"..."""
        return self._simulation.materials

    @property
    def dials(self) -> dict[str, Dial]:
        return self.rule.dials

    @property
    def palette(self) -> Palette:
        return self._simulation.palette

    def subject(self) -> Box:
        """What a camera should frame, including what is yet to grow."""
        return self.simulation.subject()

    def step(self, count: int = 1) -> None:
        """Advances `count` generations, and returns when they are done."""
        count = arguments.whole_number(count, "the number of steps", 2**31 - 1)
        start = self._way_back() if count else None
        while True:
            try:
                self.simulation.step(count)
                self._simulation.device.finish()
                break
            except DriverError as refusal:
                if start is None:
                    raise
                self._rebuild(start, fall_back(self._simulation.device, refusal))
        self._has_stepped |= count > 0

    def grow(self) -> None:
        """Steps until the scene is mature."""
        self.step(max(self.rule.scene.steps - self.generation, 0))

    @property
    def memory(self) -> int:
        """The bytes that it holds on its device, with what is drawn."""
        return self._simulation.scope.nbytes + (self._stage.nbytes if self._stage else 0)

    def bounds(self) -> Box | None:
        """The low and high corners of the solid cells, or None if there are none."""
        return self.simulation.type_bricks().bounds()

    def types(self, box: tuple[Point, Point] | None = None) -> Array:
        """Each cell's index into `type_names`: all of them, or those in a box (low, high)."""
        if box is None:
            disk.require_memory(math.prod(self.size), "with no box, an array of all the types")
            return self.simulation.types()
        return self.simulation.types(_box_within(box, self.size))

    def set_types(self, types: ArrayLike) -> None:
        """Makes every cell a full cell of its type."""
        array = arguments.array_of(types, "the type array", self.size[::-1], np.uint8)
        if array.max() >= len(self.type_names):
            raise VoxcaError(
                f"type {array.max()} does not exist; this world has 0 to {len(self.type_names) - 1}"
            )
        self.simulation.set_types(array)

    def fields(self) -> dict[str, Array]:
        """A copy of every array of the state, by name."""
        arrays = self._simulation.layout().values()
        nbytes = sum(math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in arrays)
        disk.require_memory(nbytes, "a copy of all the fields")
        return self.simulation.fields()

    def set_fields(self, fields: Mapping[str, ArrayLike]) -> None:
        """Replaces the fields that are named, and keeps the others."""
        layout = self._simulation.layout()
        for name in arguments.instance(fields, Mapping, "fields are a dict of arrays by name"):
            arguments.choice(name, "field", layout)
        arrays = {
            name: arguments.array_of(array, f"field '{name}'", *layout[name])
            for name, array in fields.items()
        }
        self.simulation.set_fields(arrays if len(arrays) == len(layout) else self.fields() | arrays)

    def totals(self) -> dict[str, float]:
        """The cells of each type; for a liquid its exact mass, in full cells."""
        return self.simulation.totals()

    def escaped(self) -> dict[str, float]:
        """The cells of each gas that have left a sandbox through an open sky."""
        return self.simulation.escaped()

    def paint(
        self,
        tool: str,
        start: Point,
        end: Point | None = None,
        radius: float = 0,
        shape: Shape = "brush",
        replace: bool = True,
    ) -> None:
        """Uses one of the world's tools, such as a type's brush or `erase`, at a point or along a line.

        With `replace=False`, a sandbox's brushes fill only what is empty.
        """
        tools = {each.name: each for each in self._simulation.tools}
        arguments.choice(shape, "shape", tools[arguments.choice(tool, "tool", tools)].shapes)
        radius = arguments.number(radius, "the radius", 0, MAX_SIDE)
        ends = arguments.point(start), arguments.point(start if end is None else end)
        arguments.instance(replace, int | np.bool_, "replace is True or False")
        self.simulation.apply(Stroke(tool, *ends, radius, shape, bool(replace)))

    def stamp(
        self, source: "str | os.PathLike[str] | World", type: str | None = None, at: Point | None = None
    ) -> None:
        """Fills a model's cells with one type. The middle of its base goes to `at`, or to mid-floor.

        In a landscape, a model with no type keeps its colours, as stone.
        """
        is_land = self.rule.family == "landscape"
        if type is not None or not is_land:
            arguments.choice(type, "type", self.type_names)
        model = (source if isinstance(source, World) else load(source, backend="cpu")).simulation
        if at is None and (self._simulation.plane == "xz" or is_land):  # the floor is buried
            x, z = self.size[0] // 2, self.size[2] // 2
            column = self.types(((x, 0, z), (x + 1, self.size[1], z + 1))).ravel()
            at = (x, int(np.append(column, 0).argmin()), z)
        place = None if at is None else arguments.point(at)
        if type is None and place is not None:
            drawn = model.drawn()
            self._landscape("stamp").place(
                replace(drawn, cells=sources.placed(drawn.cells, place, self.size))
            )
        elif type is not None:
            mask = sources.stencil(model.type_bricks(), place, self.size)
            self.simulation.paint(mask, self.type_names.index(type))

    def plant(
        self, source: str | os.PathLike[str], at: tuple[int, ...], dials: Mapping[str, float] | None = None
    ) -> None:
        """Plants a tree in a landscape: on the top surface at (x, z), or on the first at or under (x, y, z).

        The source is one of the landscape's species, a preset or a rule file.
        """
        from voxca.automata.growth.rule import GrowthRule
        from voxca.automata.landscape.species import name_for

        land, rule = self._landscape("plant"), None
        flat = isinstance(at, tuple | list | np.ndarray) and len(at) == 2
        place = arguments.point((at[0], 0, at[1]))[::2] if flat else arguments.point(at)
        if not isinstance(source, str) or land.rule.species_named(source) is None:
            origin = sources.read(source)
            found = origin if isinstance(origin, Rule) else origin.rule
            if not isinstance(found, GrowthRule):
                raise VoxcaError(f"{source} is a {found.family} world, not a tree; plant one such as maple")
            source, rule = name_for(os.fspath(source)).lower(), found
        land.plant(source, rule, place, {} if dials is None else dials)

    def trees(self) -> "list[TreeRecord]":
        """A record for each tree of a landscape, living or dead: its species, foot, age and `alive`."""
        return self._landscape("trees").trees()

    def _landscape(self, method: str) -> "Landscape":
        if self.rule.family != "landscape":
            raise VoxcaError(f"{method} needs a landscape, not a {self.rule.family} world; load garden")
        return cast("Landscape", self.simulation)

    def act(self, action: str) -> None:
        """Does one of the world's actions, such as the sandbox's `rotate left`."""
        arguments.choice(action, "action", (each.name for each in self._simulation.actions))
        if (result := self.simulation.act(action)) is not None:
            self.restore(result)

    def snapshot(self) -> Snapshot:
        """The whole state, for `restore`."""
        return self.simulation.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Becomes the world of a snapshot, whatever its rule and size."""
        arguments.instance(snapshot, Snapshot, "voxca.load opens a file; restore takes a world's snapshot()")
        if (snapshot.rule, snapshot.size, snapshot.seed) == (self.rule, self.size, self.seed):
            self.simulation.restore(snapshot)
        else:
            self._rebuild(snapshot, self._simulation.device)

    def set_backend(self, backend: str) -> None:
        """Moves the state to another back end."""
        device = open_device(backend)
        self._automatic = backend == "auto"
        if device is not self._simulation.device:
            self._rebuild(self.snapshot(), device)

    def set_rule(self, rule: Rule) -> None:
        """Goes on under another rule of the same family. Fields carry over by name, and new ones are zero."""
        arguments.instance(rule, Rule, "set_rule takes a rule, such as voxca.load('oak').rule")
        if rule.family != self.rule.family:
            raise VoxcaError(f"a {self.rule.family} world cannot take a {rule.family} rule; load it instead")
        if not self.simulation.adopt(rule):
            self._rebuild(replace(self.snapshot(), rule=rule), self._simulation.device, carry_over=True)

    def to_sandbox(self) -> "World":
        """A new sandbox world in which this one's trees are wood and leaf, in their own colours."""
        from voxca.automata.sandbox.convert import from_drawn
        from voxca.automata.sandbox.rule import SandboxRule

        rule = sources.read_preset("sandbox-3d")
        if isinstance(self.rule, SandboxRule):  # such as a landscape's, whose ground must stay as it is
            rule = rule.edited(materials=self.rule.materials, reactions=self.rule.reactions)
        return World(
            from_drawn(self.simulation.drawn(), self.materials, rule, self.seed), backend=self.backend
        )

    def render(
        self, size: tuple[int, int] = (640, 360), renderer: str | None = None, **options: Any
    ) -> Array:
        """A picture, uint8 [height, width, 3], top row first. docs/python.md lists the options."""
        from voxca.render.still import still

        simulation = self.simulation
        return still(self._shown_on(), simulation, size, renderer, **options)

    def save(self, path: str | os.PathLike[str], **options: Any) -> None:
        """Writes the world in the format that the suffix names. A picture takes the options of `render`."""
        from voxca.recording import write

        write(arguments.path(path), self, **options)

    def close(self) -> None:
        """Frees the device's memory now, rather than when the world is collected."""
        if not self._closed:
            self.simulation.release()
            if self._stage is not None:
                self._stage.release()
            self._stage, self._closed = None, True

    def _shown_on(self) -> "Stage":
        from voxca.render.stage import Stage

        if self._stage is None:
            self._stage = Stage()
        return self._stage

    def _way_back(self) -> Rule | Snapshot | None:
        """The state to start again from, if the first step compiles a kernel that the driver refuses."""
        if self._automatic and not self._has_stepped and self.backend != "cpu":
            with suppress(VoxcaError, MemoryError):  # a world too large to copy may still step
                return self._untouched or self.snapshot()
        return None

    def _rebuild(self, start: Rule | Snapshot, device: Device, carry_over: bool = False) -> None:
        """The old state is released only once the new one stands, so a failure loses nothing."""
        old = self._simulation
        rule, snapshot = (start, None) if isinstance(start, Rule) else (start.rule, start)
        size, seed = (snapshot or old).size, (snapshot or old).seed
        dispatch = old.dispatch if rule.family == old.rule.family else "auto"
        new = _build(rule, size, seed, device, self._automatic, dispatch, snapshot, carry_over)
        self.simulation.release()
        self._simulation = new


def _build(
    rule: Rule,
    size: Size,
    seed: int,
    device: Device,
    automatic: bool,
    dispatch: str,
    snapshot: Snapshot | None,
    carry_over: bool = False,
) -> Simulation:
    family = simulation_type(rule)
    arguments.choice(dispatch, f"{rule.family} dispatch", ["auto", *family.dispatches])
    while True:
        try:
            with ExitStack() as on_failure:
                device.activate()
                simulation = family(rule, size, seed, device)
                on_failure.callback(simulation.release)
                simulation.dispatch = dispatch
                if snapshot is None:
                    simulation.start()
                else:
                    simulation.restore(_carried_over(snapshot, simulation) if carry_over else snapshot)
                on_failure.pop_all()
                return simulation
        except DriverError as refusal:
            if not automatic:
                raise
            device = fall_back(device, refusal)


def _box_within(given: Any, size: Size) -> Box:
    if not isinstance(given, tuple | list | np.ndarray) or len(given) != 2:
        raise VoxcaError(f"a box is its low and high corners, each (x, y, z), not {given!r:.40}")
    box = Box(*map(arguments.point, given))
    if not all(0 <= low <= high <= side for low, high, side in zip(*box, size, strict=True)):
        raise VoxcaError(
            f"the box from {box.low} to {box.high} is not within this {size_text(size)} world; "
            "give its low corner first, and keep both inside"
        )
    return box


def _carried_over(snapshot: Snapshot, simulation: Simulation) -> Snapshot:
    layout = simulation.layout()
    return replace(snapshot, fields={n: snapshot.fields.get(n) or Bricks.zeros(*layout[n]) for n in layout})
