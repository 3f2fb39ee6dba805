"""What life, the creeper, the river and the ball share: boxes, masks, reliefs and honest memory checks."""

import contextlib
import tracemalloc

import numpy as np
import pytest

import voxca
from voxca.compute.backends import open_device
from voxca.compute.cpu import Cpu
from voxca.core.grid import Box
from voxca.core.mask import Mask

SIZE = (45, 37, 34)


@contextlib.contextmanager
def peak_memory():
    peak = []
    tracemalloc.start()
    try:
        yield peak
        peak.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("preset", ["life-445", "creeper", "river", "ball"])
def test_the_types_of_a_box_are_that_part_of_the_whole(preset, backend):
    world = voxca.load(preset, SIZE, backend=backend)
    world.step(3)
    whole = world.types()
    for box in (Box((3, 1, 15), (40, 20, 18)), Box((44, 36, 33), SIZE), Box((0, 0, 0), SIZE)):
        assert np.array_equal(world.simulation.types(box), whole[box.slices])


@pytest.mark.parametrize("preset", ["life-445", "ball"])
def test_a_mask_changes_its_own_cells_alone(preset, backend):
    world = voxca.load(preset, SIZE, backend=backend)
    world.step(3)
    expected, points = world.types(), np.random.default_rng(0).integers(0, SIZE, (5000, 3))
    for type_index, part in enumerate((points[::2], points[1::2])):
        world.simulation.paint(Mask.of_points(SIZE, part), type_index)
        expected[*part.T[::-1]] = type_index
    assert np.array_equal(world.types(), expected)
    assert np.array_equal(world.simulation.view(False).types.read() > 0, expected > 0)


def test_a_mask_on_a_river_changes_its_own_columns_alone(backend):
    world = voxca.load("river", SIZE, backend=backend)
    before = world.fields()
    z, _, x = np.argwhere(before["cells"] == world.type_names.index("water"))[40]
    pillar = np.array([(x, y, z) for y in range(30)])
    world.simulation.paint(Mask.of_points(SIZE, pillar), world.type_names.index("bank"))
    assert world.types()[z, :, x].tolist() == [1] * 30 + [0] * 7
    after = world.fields()
    assert not after["u"][z, 0, x : x + 2].any() and not after["v"][z : z + 2, 0, x].any()
    for name in ("cells", "terrain"):
        assert np.argwhere(after[name] != before[name]).tolist() == [[z, 0, x]]


@pytest.mark.parametrize("size", [SIZE, (20, 300, 9)])
def test_a_rivers_relief_follows_its_map_and_marks_only_what_changed(backend, size):
    world = voxca.load("river", size, backend=backend)
    relief = world.simulation.view(False).types
    for tool in ("dye", "bank", "dig", "source"):
        before, version = relief.read(), relief.version
        world.paint(tool, (8, 0, size[2] // 2), radius=4)
        world.step(2)
        solid, flat, types = world.simulation.view(False), world.simulation.view(True), world.types()
        assert np.array_equal(relief.read() > 0, types > 0)
        tops = np.count_nonzero(types, axis=1, keepdims=True) - 1
        for raised, drawn in ((solid.types, flat.types), (solid.shade, flat.shade)):
            assert np.array_equal(np.take_along_axis(raised.read(), tops, 1)[:, 0], drawn.read()[0])
        changed = np.unique(np.argwhere(relief.read() != before) // 16, axis=0)
        assert np.array_equal(np.argwhere(relief.changed_since(version)), changed)


@pytest.mark.parametrize(
    ("preset", "size"),
    [
        ("life", (2400, 2400)),
        ("life-clouds", 176),
        ("creeper", (1200, 1200)),
        ("river", (400, 400)),
        ("ball", 200),
    ],
)
def test_the_memory_that_is_checked_covers_a_run_a_save_and_a_load(preset, size, tmp_path, monkeypatch):
    def use(size):
        world = voxca.load(preset, size, backend="cpu")
        world.step(2)
        world.simulation.view(world.simulation.flat)
        world.totals()
        world.save(tmp_path / "saved.voxca")
        world.close()
        del world
        voxca.load(tmp_path / "saved.voxca", backend="cpu").close()

    use(40)  # compiles and imports
    checked = []
    monkeypatch.setattr(Cpu, "require", lambda self, nbytes, what: checked.append(nbytes))
    with peak_memory() as peak:
        use(size)
    assert max(checked) / 1.5 <= peak[0] <= 1.5 * max(checked)


@pytest.mark.parametrize(
    ("preset", "size", "tool"),
    [("life-445", 384, "alive"), ("creeper", (4000, 4000), "wall"), ("river", (1000, 1000), "stir")],
)
def test_a_thin_stroke_across_a_large_world_takes_little_memory(preset, size, tool):
    rule = voxca.sources.read_preset(preset)
    simulation = voxca.automata.registry.simulation_type(rule)
    full = (size,) * 3 if isinstance(size, int) else (size[0], 64, size[1])
    voxca.load(preset, 20, backend="cpu").paint(tool, (0, 0, 0))
    blank = simulation(rule, full, 1, open_device("cpu"))  # with no opening scene, which would take a while
    with peak_memory() as peak:
        blank.apply(voxca.core.tools.Stroke(tool, (0, 0, 0), full, 1, "line"))
    assert peak[0] < 12e6
