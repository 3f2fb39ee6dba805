"""The river as a user meets it: presets, tools, types and views."""

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.river.worlds import assert_banks_are_tight, flow_from, maps, pool, river, set_maps
from voxca import VoxcaError
from voxca.automata.river import scene
from voxca.automata.river.cells import CellKind
from voxca.sources import read_preset


@pytest.mark.parametrize("size", [(512, 320), (256, 256), (300, 100)])
def test_every_seed_gives_its_own_winding_channel_with_an_island(size):
    rule, seen = read_preset("river"), set()
    for seed in (0, 1, 2, 3, 77, 4096, 2**32 - 1):
        cells, terrain = scene.lay_out(rule.scene, *size, seed)
        seen.add(cells.tobytes())
        water, _ = ndimage.label(cells != CellKind.BANK)
        assert len(set(water[cells == CellKind.SOURCE]) | set(water[cells == CellKind.SINK])) == 1
        assert terrain[cells == CellKind.SOURCE].min() > terrain[cells == CellKind.SINK].max()
        land, _ = ndimage.label(cells == CellKind.BANK)
        islands = np.delete(np.bincount(land.ravel()), [0, land[0, 0], land[-1, 0]])
        breadth = np.count_nonzero(cells == CellKind.SOURCE)
        assert islands.max() > 0.2 * breadth**2
        assert np.ptp(np.nonzero(water)[0]) > 3 * breadth
    assert len(seen) == 7


@pytest.mark.parametrize("preset", ["river", "channel", "cavity"])
@pytest.mark.parametrize("size", [(1, 1, 1), (2, 3, 1), (1, 2, 37), (33, 1, 17), (700, 300, 2)])
def test_presets_run_at_any_size(preset, size):
    world = voxca.load(preset, size=size, backend="cpu")
    world.step(10)
    assert all(np.isfinite(array).all() for array in world.fields().values())
    assert world.types().shape == size[::-1]
    for _ in range(2):
        assert list(world.totals().values()) == np.bincount(world.types().ravel(), minlength=8).tolist()
        world.paint("dig", (0, 0, 0), radius=4)
    assert np.array_equal(world.simulation.view(flat=False).types.read() > 0, world.types() > 0)


@pytest.mark.parametrize("size", [(1, 1, 1), (3, 5, 2)])
def test_tiny_worlds_run_on_a_gpu(gpu, size):
    worlds = [voxca.load("cavity", size=size, backend=name) for name in ("cpu", gpu.name)]
    for world in worlds:
        world.paint("dig", (0, 0, 0), radius=9)
        world.paint("stir", (1, 0, 1), radius=9)
        world.step(2)
    assert np.allclose(maps(worlds[0])["u"], maps(worlds[1])["u"], atol=1e-3)


def test_types_are_a_relief_topped_by_each_cell_and_survive_a_round_trip():
    world = river()
    types, before = world.types(), world.fields()
    top = types.shape[1] - 1 - np.argmax(types[:, ::-1] > 0, axis=1)
    assert np.array_equal(np.take_along_axis(types, top[:, None], 1), before["cells"])
    assert (
        top[before["cells"][:, 0] == CellKind.SOURCE].min()
        > top[before["cells"][:, 0] == CellKind.SINK].max()
    )
    world.set_types(types)
    assert all(np.array_equal(array, before[name]) for name, array in world.fields().items())

    other = river(seed=2).types()
    with pytest.warns(voxca.VoxcaWarning, match="only the type and height"):
        world.set_types(other)
    assert np.array_equal(world.types() > 0, other > 0)
    assert_banks_are_tight(maps(world))


def test_a_painted_source_spills_and_a_painted_sink_swallows():
    world = pool((40, 20))
    level = maps(world)["terrain"]
    for _ in range(2):
        world.paint("source", (6, 9, 10), radius=2)
        world.paint("sink", (33, 0, 10), radius=2)
    assert np.ptp(maps(world)["terrain"]) == pytest.approx(0.24)
    world.step(30)
    assert flow_from(maps(world), CellKind.SOURCE) > 3 and flow_from(maps(world), CellKind.SINK) < -3
    world.paint("dig", (0, 0, 10), (39, 0, 10), radius=4)
    assert np.allclose(maps(world)["terrain"], level)


def test_stirring_pushes_along_the_stroke_and_whirls_when_held():
    world = pool((40, 40))
    world.paint("stir", (20, 0, 25), (20, 0, 15), radius=3)
    world.step(2)
    assert maps(world)["v"][20, 20] < -0.2
    world.act("still the water")
    assert not maps(world)["v"].any()
    for _ in range(5):
        world.paint("stir", (20, 0, 20), radius=6)
    world.step(2)
    u = maps(world)["u"]
    assert u[16, 20] < -0.2 and u[24, 20] > 0.2


def test_strokes_outside_the_map_change_nothing():
    world = river()
    before = world.fields()
    for tool in world.simulation.tools:
        world.paint(tool.name, (-20, 0, -20), (300, 0, -20), radius=5)
    assert all(np.array_equal(array, before[name]) for name, array in world.fields().items())


def test_the_view_follows_steps_and_edits_and_otherwise_rests():
    world = river()
    simulation = world.simulation
    view = simulation.view(flat=True)
    assert (view.plane, view.types.size, view.heights.size) == ("xz", (96, 60, 1), (96, 60, 1))
    water, version = maps(world)["cells"] == CellKind.WATER, view.types.version
    assert simulation.view(flat=True).types.version == version and not view.shade.read()[0][water].any()
    world.paint("dye", (0, 0, 0), radius=200)
    assert (simulation.view(flat=True).shade.read()[0][water] == 255).all()
    world.act("clear the dye")
    world.step(20)
    looks = simulation.view(flat=True).types.read()
    assert view.shade.read()[0][water].any() and looks.max() < len(view.palette) <= 256
    world.paint("dig", (48, 0, 2), radius=6)
    assert simulation.view(flat=True).types.read()[0, 2, 48] != looks[0, 2, 48]


def test_a_setting_takes_effect_without_a_reset():
    world = river()
    world.step(100)
    simulation, before = world.simulation, flow_from(maps(world), CellKind.SOURCE)
    world.set_rule(world.rule.edited(gravity=0))
    world.step(200)
    assert world.simulation is simulation and flow_from(maps(world), CellKind.SOURCE) < 0.5 * before


@pytest.mark.parametrize(("name", "value"), [("cells", 0), ("cells", 8), ("dye", 1.5), ("u", 1e20)])
def test_values_out_of_range_are_refused_and_nothing_changes(name, value):
    world = river()
    before = maps(world)
    with pytest.raises(VoxcaError, match=f"field '{name}' must hold values from"):
        set_maps(world, **{"v": before["v"] + 1, name: np.full((60, 96), value)})
    assert np.array_equal(maps(world)["v"], before["v"])


def test_a_river_too_large_for_memory_is_refused(backend):
    with pytest.raises(VoxcaError, match="smaller size"):
        voxca.load("river", size=(32768, 32768), backend=backend)
