"""Trees answer to their world. Each figure is held over several seeds."""

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.landscape.woods import LAWN, TOUCHING, garden, hanging, leaves_of, made_of, owners

SEEDS = (1, 2, 3)
SMALL = {"height": 32}
TREES = [name for name in voxca.presets() if "height" in voxca.sources.read(name).dials]


def block(world, material, low, high):
    world.paint(material, low, high, shape="box")


@pytest.mark.parametrize("name", TREES)
def test_every_species_grows_on_a_lawn_much_as_it_does_alone(name):
    dials = {"height": max(voxca.sources.read(name).dials["height"].low, 36)}
    alone, world = voxca.load(name, backend="cpu", dials=dials), garden((112, 80, 112))
    world.plant(name, (56, 56), dials)
    alone.grow()
    world.step(2 * alone.generation + 4)
    assert world.trees() == [(name, (56, LAWN, 56), world.generation, True)]
    assert world.bounds().high[1] - LAWN == pytest.approx(alone.bounds().high[1], rel=0.25)
    assert world.totals()[f"{name} bark"] > 0
    assert 0.4 < made_of(world, "leaf").sum() / made_of(alone, "leaf").sum() < 2.5  # its luck is not the same
    assert ndimage.label(made_of(world, "wood"), TOUCHING)[1] == 1
    assert hanging(world) == 0


def test_a_classic_rule_with_no_steering_grows_too():
    world = garden((48, 112, 48))
    world.plant("cypress", (24, 24))
    world.step(300)
    assert world.totals()["cypress leaf"] > 5000


@pytest.mark.parametrize("seed", SEEDS)
def test_none_grows_into_stone_water_or_another_tree(seed):
    world = garden((80, 56, 80), seed)
    block(world, "stone", (46, LAWN, 10), (48, 50, 70))
    block(world, "glass", (20, 20, 30), (34, 36, 50))
    block(world, "water", (21, 21, 31), (33, 35, 49))
    world.plant("maple", (40, 28), SMALL)
    world.step(200)
    before, first = world.types(), owners(world)
    world.plant("cherry", (40, 42), {"height": 40})
    world.step(48)
    kept = (before != 0) & ((first == 0) | made_of(world, "wood"))
    assert np.array_equal(world.types()[kept], before[kept])
    assert set(np.unique(owners(world)[first != 0])) <= {0, 1}
    assert world.totals()["cherry bark"] > 100


@pytest.mark.parametrize("ledge", ["from a cliff", "on its own"])
@pytest.mark.parametrize("seed", SEEDS)
def test_an_oak_grows_out_and_round_a_ledge(seed, ledge):
    leaves = []
    for shaded in (False, True):
        world = garden((160, 112, 144), seed)
        if shaded and ledge == "from a cliff":
            block(world, "stone", (43, 51, 46), (80, 59, 98))
            block(world, "stone", (43, LAWN, 46), (53, 51, 98))
        elif shaded:
            block(world, "stone", (50, 40, 52), (90, 43, 92))
        world.plant("oak", (70, LAWN, 72))
        world.step(600)
        leaves.append(leaves_of(world, (70, LAWN, 72)))
    assert world.trees()[0].alive
    assert len(leaves[1]) >= 0.6 * len(leaves[0])
    assert np.count_nonzero(leaves[1][:, 1] > 52) > 0.1 * len(leaves[1])


@pytest.mark.parametrize("name", ["maple", "oak"])
def test_two_crowns_side_by_side_part(name):
    apart = []
    for seed in SEEDS:
        world = garden((128, 72, 96), seed)
        for x in (56, 72):
            world.plant(name, (x, 48), {"height": 44})
        world.step(600)
        left, right = (leaves_of(world, (x, LAWN, 48))[:, 0].mean() for x in (56, 72))
        apart.append(right - left)
    assert min(apart) > 0
    assert np.mean(apart) > 4


@pytest.mark.parametrize(("name", "seed"), [("maple", 1), ("maple", 2), ("oak", 3), ("oak", 4)])
def test_a_tree_in_a_crowd_is_taller_for_its_width_and_barer_below(name, seed):
    ring = [(56 + 18 * x, 56 + 18 * z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]
    shapes = []
    for others in ([], ring):
        world = garden((112, 80, 112), seed)
        for place in [(56, 56), *others]:
            world.plant(name, place, {"height": 44})
        world.step(500)
        x, y, z = leaves_of(world, (56, LAWN, 56)).T
        shapes.append((y.max() / np.hypot(x.std(), z.std()), np.count_nonzero(y < 26)))
    (open_shape, open_low), (crowded_shape, crowded_low) = shapes
    assert crowded_shape > 1.15 * open_shape
    assert crowded_low < 0.5 * open_low


@pytest.mark.parametrize("seed", SEEDS)
def test_a_seedling_in_deep_shade_dies(seed):
    world = garden((128, 64, 64), seed)
    block(world, "stone", (0, LAWN, 0), (63, 52, 63))
    block(world, "erase", (2, LAWN, 2), (61, 50, 61))
    world.plant("maple", (32, LAWN, 32), SMALL)
    world.plant("maple", (100, 32), SMALL)
    world.step(100)
    assert [tree.alive for tree in world.trees()] == [False, True]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_crowded_stand_thins_itself_and_lives_on(seed):
    world = garden((96, 56, 96), seed)
    for x, z in np.ndindex(6, 6):
        world.plant("maple", (30 + 7 * x, 30 + 7 * z), SMALL)
    world.step(3000)
    assert 8 <= sum(tree.alive for tree in world.trees()) <= 28
    assert hanging(world) == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_long_flood_kills_and_a_short_one_does_not(seed):
    alive = []
    for generations in (500, 1600):
        world = garden((48, 48, 48), seed)
        world.plant("cherry", (24, 24), {"height": 24})
        world.step(150)
        world.paint("water", (0, LAWN, 0), (47, LAWN + 2, 47), shape="box", replace=False)
        world.step(generations)
        alive.append(world.trees()[0].alive)
    assert alive == [True, False]


@pytest.mark.parametrize("tool", ["axe", "erase", "undermine"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_felled_tree_comes_down_and_does_not_hang_from_its_neighbour(seed, tool):
    world = garden((128, 64, 128), seed)
    for x in (64, 78):
        world.plant("scots-pine", (x, 64), {"height": 44})
    world.step(250)
    neighbour = owners(world) == 2
    standing = np.count_nonzero(made_of(world, "wood") & ~neighbour)
    if tool == "axe":
        world.paint("axe", (64, LAWN + 1, 64))
    else:
        y = LAWN + 3 if tool == "erase" else LAWN - 3
        block(world, "erase", (56, y, 52), (71, y + 2, 76))
    world.step(300)
    assert [tree.species for tree in world.trees() if tree.alive] == ["scots-pine"]
    fallen = np.argwhere(made_of(world, "wood") & ~neighbour)
    assert len(fallen) > 0.4 * standing
    assert np.percentile(fallen[:, 1], 95) < LAWN + 15
    assert hanging(world) == 0


def test_a_limb_that_is_cut_off_falls_and_the_tree_lives():
    world = garden((96, 72, 96))
    world.plant("live-oak", (48, 48), {"height": 44})
    world.step(250)
    block(world, "erase", (58, LAWN, 0), (59, 71, 95))
    world.step(200)
    beyond = np.argwhere(made_of(world, "wood")[:, :, 62:])
    assert world.trees()[0].alive
    assert np.median(beyond[:, 1]) < LAWN + 6
    assert hanging(world) == 0


def test_painted_wood_falls_once_nothing_holds_it():
    world = garden((48, 48, 48))
    block(world, "stone", (20, LAWN, 20), (21, 30, 21))
    block(world, "wood", (18, 31, 18), (30, 31, 23))
    world.step(100)
    assert np.argwhere(made_of(world, "wood"))[:, 1].min() == 31
    block(world, "erase", (20, 28, 20), (21, 30, 21))
    world.step(200)
    assert np.median(np.argwhere(made_of(world, "wood"))[:, 1]) <= LAWN + 1
