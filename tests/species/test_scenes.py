"""The presets that are more than one still tree."""

import numpy as np
from scipy import ndimage

import voxca
from tests.species.standards import cells, grown, is_at_rest
from voxca.world import World


def test_autumn_leaves_turn_and_then_fall():
    world = grown("autumn", steps=120)
    summer = world.totals()
    assert summer["leaf"] > 2000
    assert summer["leaf"] > 10 * (summer["gold"] + summer["red"])
    world.step(world.rule.scene.steps - world.generation)
    assert world.materials == ("air", "wood", "leaf", "wood", "leaf", "leaf")
    assert world.totals()["gold"] > summer["leaf"] / 4
    assert cells(world, "red")[:, 1:15].any()
    world.step(750)
    turned = cells(world, "gold", "red")
    assert world.totals()["leaf"] == 0
    assert turned[:, 1:].sum() < summer["leaf"] / 2
    assert turned[:, 0].sum() > 300
    assert not turned[:, 1:15].any()
    assert is_at_rest(world)


def test_a_forest_has_dozens_of_trees_of_two_kinds():
    world = grown("forest", steps=200)
    assert ndimage.label(cells(world, "flesh", "bark")[:, 0])[1] >= 48
    assert min(world.totals()["leaf"], world.totals()["needle"]) > 10_000


def test_a_forest_follows_its_seed_and_its_area():
    rule = voxca.load("forest", size=1, backend="cpu").rule

    def sites(side, seed):
        return [tuple(cell) for cells, _ in rule.seedlings((side, 96, side), seed) for cell in cells.tolist()]

    assert sites(256, 1) == sites(256, 1) != sites(256, 2)
    assert 15 < len(sites(1024, 1)) / len(sites(256, 1)) < 25
    assert len(set(sites(1024, 1))) == len(sites(1024, 1))


def test_a_canopy_stunts_the_tree_beneath_it():
    def leaves(canopy):
        world = grown("forest", steps=0, size=(64, 96, 64))
        world.set_types(np.zeros(world.size[::-1], np.uint8))
        if canopy:
            needle = np.zeros(world.size[::-1], np.uint8)
            needle[:, 62:66] = 255
            world.set_fields({"needle": needle})
        world.step(100)
        world.paint("plant", (32, 0, 32))
        world.step(200)
        return world.totals()["leaf"]

    assert leaves(canopy=True) < 0.7 * leaves(canopy=False)


def test_the_cypress_is_a_classic_rule(tmp_path):
    world = grown("cypress", steps=150)
    world.save(tmp_path / "cypress.txt")
    again = grown(tmp_path / "cypress.txt", steps=150, size=world.size)
    assert np.array_equal(again.types(), world.types())
    assert world.totals()["leaf"] > 2000
    assert not cells(world, "leaf", "bark")[:, -1].any()


def test_the_maze_is_separable_and_leaves_paths():
    rule = voxca.load("maze", size=1, backend="cpu").rule
    assert len(rule.passes) == 3
    for seed in range(3):
        world = World(rule, seed=seed, backend="cpu")
        world.step(1000)
        assert 0.35 < cells(world, "leaf")[:, 2].mean() < 0.7
        assert is_at_rest(world)
