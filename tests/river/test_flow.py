"""The physics, against known answers. test_backends.py holds the other back ends to this one."""

import numpy as np
import pytest

from tests.river.worlds import assert_banks_are_tight, divergence, flow_from, maps, pool, river, set_maps
from voxca.automata.river.cells import CellKind

# Ghia, Ghia and Shin (1982), Re = 100: u on the vertical centre line, by height above the floor.
GHIA = {
    0.1016: -0.06434,
    0.2813: -0.15662,
    0.4531: -0.21090,
    0.5: -0.20581,
    0.6172: -0.13641,
    0.7344: 0.00332,
    0.8516: 0.23151,
    0.9531: 0.68717,
}


@pytest.mark.parametrize("tolerance", [1e-3, 1e-5])
def test_projection_cuts_divergence_to_the_tolerance(backend, tolerance):
    world = river(size=(97, 61), backend=backend, tolerance=tolerance)
    u, v = np.random.default_rng(0).normal(0, 0.5, (2, 61, 97))
    set_maps(world, u=u, v=v)
    water = maps(world)["cells"] == CellKind.WATER
    assert np.abs(divergence(maps(world))[water]).max() > 1
    for _ in range(3):
        world.step()
        assert np.abs(divergence(maps(world))[water]).max() <= tolerance + 1e-6


def test_nothing_crosses_a_diagonal_bank_one_cell_thick(backend):
    world = pool((41, 41), backend, foam=0)
    z, x = np.indices((41, 41))
    set_maps(world, cells=np.where(x == z, CellKind.BANK, CellKind.WATER))
    u, v = np.random.default_rng(1).normal(0, 6, (2, 41, 41))
    set_maps(world, dye=(x > z) * 1.0, foam=(x > z) * 1.0, u=u, v=v)
    for _ in range(4):
        world.paint("stir", (20, 0, 20), radius=12)
        world.step(5)
        fields = maps(world)
        assert_banks_are_tight(fields)
        assert not fields["dye"][x < z].any() and not fields["foam"][x < z].any()
        assert fields["dye"][x > z].min() > 0.999


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_flow_out_equals_flow_in(seed):
    world = river(size=(160, 100), seed=seed)
    for _ in range(8):
        world.step(25)
        fields = maps(world)
        assert flow_from(fields, CellKind.SOURCE) > 5
        assert -flow_from(fields, CellKind.SINK) == pytest.approx(
            flow_from(fields, CellKind.SOURCE), rel=0.002
        )


def test_flow_out_equals_flow_in_through_a_gap_of_one_cell():
    world = river(size=(256, 160), tolerance=0.01)
    cells = maps(world)["cells"]
    cells[np.delete(np.flatnonzero(cells[:, 20] == CellKind.WATER), 10), 20] = CellKind.BANK
    set_maps(world, cells=cells)
    world.step(10)
    for _ in range(30):
        world.step()
        fields = maps(world)
        assert flow_from(fields, CellKind.SOURCE) > 0.5
        assert -flow_from(fields, CellKind.SINK) == pytest.approx(
            flow_from(fields, CellKind.SOURCE), rel=0.01
        )


def test_a_steeper_bed_is_faster_and_water_never_runs_uphill():
    flows = []
    for steepness in (-1, 0, 0.5, 1, 2):
        world = river(scene={"run_up": 0})
        set_maps(world, terrain=maps(world)["terrain"] * steepness)
        world.step()  # in which the sources and sinks take their new pressure
        world.act("still the water")
        world.step(250)
        flows.append(flow_from(maps(world), CellKind.SOURCE))
    assert flows[0] < -1 and abs(flows[1]) < 0.01
    assert flows[2] > 1 and flows[3] > 1.2 * flows[2] and flows[4] > 1.2 * flows[3]


@pytest.mark.parametrize(("inlet", "viscosity"), [("source", 0.2), ("source", 1.0), ("spring", 0.2)])
def test_a_channel_has_the_parabolic_profile(inlet, viscosity):
    scene = {"islands": [], "width": 0.8, "run_up": 0, "edges": {"left": inlet}}
    world = river("channel", (100, 20), scene=scene, viscosity=viscosity, drag=0, gravity=1)
    world.step(1000)
    fields = maps(world)
    speed = fields["u"][fields["cells"][:, 60] == CellKind.WATER, 60]
    across = (np.arange(16) + 0.5) / 16
    parabola = 6 * across * (1 - across) * speed.mean()
    assert np.abs(speed - parabola).max() < 0.01 * parabola.max()
    assert speed.max() / speed.mean() == pytest.approx(1.5, rel=0.02)
    # Poiseuille's law ties the speed to the fall in pressure and the viscosity.
    gradient = (fields["pressure"][10, 40] - fields["pressure"][10, 80]) / 40
    assert speed.mean() == pytest.approx(gradient * 16**2 / (12 * viscosity), rel=0.02)


def test_the_cavity_matches_the_published_table():
    side, lid = 48, 0.5
    world = river("cavity", (side + 2, side + 2), slider_speed=lid, viscosity=lid * side / 100)
    world.step(2000)
    speed = maps(world)["u"][-2:0:-1, 1 + side // 2] / lid
    found = np.interp(list(GHIA), (np.arange(side) + 0.5) / side, speed)
    assert np.abs(found - list(GHIA.values())).max() < 0.015


def test_eddies_form_behind_an_island_and_leave_it():
    world = river("channel", (160, 64), viscosity=0.01)
    world.step(600)
    sway = []
    for _ in range(60):
        world.step(5)
        sway.append(maps(world)["v"][32, 50])
    assert min(sway) < -0.2 and max(sway) > 0.2
    assert np.count_nonzero(np.diff(np.sign(sway))) >= 6


def test_dye_travels_with_the_water():
    scene = {"islands": [], "edges": {"left": "spring"}}
    world = river("channel", (120, 40), scene=scene, spring_rate=0.5, viscosity=0, dye=0)
    world.step(5)
    world.paint("dye", (20, 0, 20), radius=4)
    before = maps(world)["dye"].sum()
    world.step(100)
    dye = maps(world)["dye"]
    assert np.average(np.arange(120), weights=dye.sum(axis=0)) == pytest.approx(20 + 100 * 0.5, abs=0.5)
    assert dye.sum() == pytest.approx(before, rel=0.1)


def test_springs_give_only_what_can_leave():
    world = pool((40, 20), spring_rate=0.1)
    world.paint("spring", (2, 0, 2), (5, 0, 6), shape="box")
    world.step(3)
    assert np.abs(maps(world)["u"]).max() < 1e-6
    world.paint("drain", (30, 0, 10), (31, 0, 11), shape="box")
    world.step(3)
    assert flow_from(maps(world), CellKind.SPRING) == pytest.approx(4 * 0.1, rel=0.02)
    world.paint("sink", (38, 0, 2), radius=1)
    world.step(3)
    assert flow_from(maps(world), CellKind.SPRING) == pytest.approx(20 * 0.1, rel=0.02)


def test_a_dam_stops_the_river_until_it_is_dug_away():
    world = river()
    world.step(50)
    cells = world.fields()["cells"]
    world.paint("bank", (20, 0, 0), (20, 0, 59))
    assert_banks_are_tight(maps(world))
    world.step(5)
    assert abs(flow_from(maps(world), CellKind.SOURCE)) < 0.02
    wet = np.flatnonzero(cells[:, 0, 20] == CellKind.WATER)
    world.paint("dig", (20, 0, wet[0]), (20, 0, wet[-1]))
    world.step(100)
    assert flow_from(maps(world), CellKind.SOURCE) > 3


def test_it_stays_finite_for_10000_steps_while_banks_are_painted():
    world, random = river(size=(49, 33)), np.random.default_rng(5)
    tools = ["bank"] * 4 + ["dig"] * 5 + [tool.name for tool in world.simulation.tools]
    moving = 0
    for _ in range(400):
        start = random.integers(-3, (52, 1, 36))
        end = start + random.integers(-12, 13, 3)
        world.paint(random.choice(tools), tuple(start), tuple(end), radius=random.integers(0, 4))
        world.step(25)
        fields = maps(world)
        assert all(np.isfinite(array).all() for array in fields.values())
        assert np.abs(divergence(fields)[fields["cells"] == CellKind.WATER]).max() < 1.1e-3
        assert_banks_are_tight(fields)
        moving += np.abs(fields["u"]).max() > 0.1
    assert world.generation == 10000 and moving > 300
    assert np.abs(fields["u"]).max() < 30


def test_the_most_violent_settings_stay_finite():
    world = river(gravity=100, viscosity=0, drag=0, spring_rate=2, slider_speed=-2, scene={"fall": 0.6})
    world.paint("spring", (10, 0, 30), radius=9)
    world.paint("slider", (50, 0, 20), (70, 0, 20), radius=1)
    world.step(400)
    world.restore(world.snapshot())  # which refuses values that are out of range
    assert 2 < np.abs(maps(world)["u"]).max() < 100
