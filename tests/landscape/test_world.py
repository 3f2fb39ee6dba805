"""A landscape as a `World`: the same bytes everywhere, saves, edits and mistakes."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import voxca
from tests.landscape.woods import LAWN, differences, garden, made_of, owners, state
from voxca import VoxcaError

LIVELY = {"source": "cherry", "dials": {"height": 16}, "life": 500, "seeds": 8, "slowness": 2, "variety": 0.2}


def story(backend):
    """A small world in which everything happens soon. It yields the generations between its edits."""
    world = garden((52, 36, 44), 5, backend, [LIVELY], seeding=True, ageing=True, seasons=True, year=300)
    yield world
    world.plant("cherry", (14, 14))
    world.plant("maple", (34, 26), {"height": 22})
    yield 22
    world.paint("erase", (34, LAWN + 9, 26), radius=2)
    world.paint("water", (44, LAWN + 2, 8), radius=2)
    yield 75
    world.paint("axe", (34, LAWN, 26))
    world.paint("raise", (8, LAWN, 36), radius=5)
    yield 30
    world.paint("fire", (14, LAWN + 9, 14), radius=2, replace=False)
    yield 40


def told(backend, between=None):
    edits = story(backend)
    world = next(edits)
    for generations in edits:
        (between or voxca.World.step)(world, generations)
    return world


@pytest.fixture(scope="module")
def reference():
    world = told("cpu")
    first = state(world)
    world.step(1200)
    return first, state(world)


@pytest.mark.parametrize("backend", ["gl", "opencl"])
def test_every_back_end_gives_the_same_bytes(backend, reference):
    assert differences(state(told(backend)), reference[0]) == []


@pytest.mark.parametrize("pieces", [(1,), (3, 7, 33)])
def test_batching_drawing_and_saving_change_nothing(pieces, reference, tmp_path):
    def step(world, generations):
        end = world.generation + generations
        for count in pieces * generations:
            world.step(min(count, end - world.generation))
            if world.generation == end:
                break
            if len(pieces) > 1:
                world.save(tmp_path / "land.voxca")
                world.restore(voxca.sources.read(tmp_path / "land.voxca"))
            elif world.generation % 50 == 0:
                world.simulation.view(False, ("light", "moisture", None)[world.generation % 3])

    world = told("cpu", step)
    assert differences(state(world), reference[0]) == []
    pieces = tuple(9 * count for count in pieces)
    step(world, 1200)
    assert differences(state(world), reference[1]) == []


def test_a_save_holds_its_species_and_props(tmp_path, monkeypatch):
    rule = tmp_path / "my tree.toml"
    voxca.load("maple", backend="cpu").save(rule)
    prop = voxca.load("cherry", backend="cpu", dials={"height": 16})
    prop.grow()
    prop.save(tmp_path / "prop.vox")
    world = garden((64, 48, 64))
    world.plant(rule, (20, 20), {"height": np.float32(24)})
    world.stamp(tmp_path / "prop.vox", at=(46, LAWN, 46))
    world.step(20)
    world.save(tmp_path / "land.voxca")
    rule.unlink()
    (tmp_path / "prop.vox").unlink()
    again = voxca.load(tmp_path / "land.voxca", backend="cpu")
    for each in (world, again):
        each.step(100)
    assert differences(state(world), state(again)) == []
    assert again.totals()["my tree leaf"] > 500


def test_a_prop_keeps_its_colours_as_stone():
    prop, world = voxca.load("cherry", backend="cpu", dials={"height": 16}), garden((48, 40, 48))
    prop.grow()
    stone = world.totals()["stone"]
    world.stamp(prop)
    wanted, found = (
        sorted(drawn.palette[look].colour for look in drawn.cells.unpack()[:, floor:].ravel() if look)
        for drawn, floor in ((prop.simulation.drawn(), 0), (world.simulation.drawn(), LAWN))
    )
    assert found == wanted
    assert world.totals()["stone"] == stone + len(wanted)


def test_a_refused_snapshot_leaves_the_world_as_it_was():
    world = garden((32, 24, 32))
    world.plant("maple", (16, 16), {"height": 16})
    old = world.snapshot()
    world.paint("stone", (9, 12, 9), radius=2)
    before = state(world)
    with pytest.raises(VoxcaError, match="damaged"):
        world.restore(replace(old, extras=old.extras | {"forest": {}}))
    with pytest.raises(VoxcaError, match="do not match"):
        world.restore(replace(old, fields=dict(old.fields) | {"nurseries/0": old.fields["tree"]}))
    assert differences(state(world), before) == []


def test_undo_goes_back_past_a_new_species():
    world = garden((48, 40, 48))
    before, wanted = world.snapshot(), state(world)
    world.plant("maple", (24, 24), {"height": 20})
    world.step(40)
    world.restore(before)
    assert (world.trees(), differences(state(world), wanted)) == ([], [])


def test_a_checkpoint_that_stays_on_the_device_holds_the_whole_world():
    world = garden((32, 32, 32), backend="gl")
    world.plant("maple", (16, 16), {"height": 16})
    world.step(8)
    kept, wanted = world.simulation.checkpoint(), state(world)
    world.paint("stone", (16, 12, 16), radius=6)
    world.restore(kept)
    assert differences(state(world), wanted) == []
    assert differences(state(voxca.World(kept, backend="cpu")), wanted) == []
    kept.release()


def test_a_species_added_after_a_prop_leaves_every_cell_as_it_was():
    prop, world = voxca.load("maple", backend="cpu", dials={"height": 16}), garden((96, 40, 48))
    prop.grow()
    world.plant("cherry", (20, 24), {"height": 20})
    world.stamp(prop, at=(48, LAWN, 24))
    world.step(30)
    names = np.array(world.type_names)[world.types()]
    world.plant("poplar", (80, 24), {"height": 20})
    assert np.count_nonzero(np.array(world.type_names)[world.types()] != names) == 1
    world.step(150)
    assert [tree.alive for tree in world.trees()] == [True, True]


def test_dials_that_change_a_colour_start_a_species_of_their_own():
    world = garden((96, 40, 48))
    for x, season in ((16, 0.4), (48, 0.75), (80, 0.4)):
        world.plant("maple", (x, 24), {"height": 16, "season": season})
    assert [tree.species for tree in world.trees()] == ["maple", "maple 2", "maple"]
    green, red = (
        world.palette[world.type_names.index(f"{name} leaf")].colour for name in ("maple", "maple 2")
    )
    assert green[1:3] < green[3:5]
    assert red[1:3] > red[3:5]


def test_a_tree_is_planted_on_whatever_surface_is_there():
    world = garden((48, 64, 48))
    world.paint("stone", (10, 30, 10), (30, 31, 30), shape="box")
    world.plant("maple", (20, 20), {"height": 16})
    world.plant("maple", (12, 29, 12), {"height": 16})
    assert [tree.foot for tree in world.trees()] == [(20, 32, 20), (12, LAWN, 12)]


def test_one_tree_can_be_named_and_taken_alone():
    world = garden((64, 48, 48))
    world.plant("maple", (24, 24), {"height": 28})
    world.plant("cherry", (38, 24), {"height": 28})
    world.step(150)
    assert world.simulation.tree_at((38, LAWN, 24)) == ("cherry", (38, LAWN, 24), 150, True)
    assert world.simulation.tree_at((2, LAWN, 2)) is None
    alone = voxca.World(world.simulation.tree_alone((38, LAWN, 24)), backend="cpu")
    assert np.count_nonzero(made_of(alone, "leaf")) == world.totals()["cherry leaf"]
    assert np.count_nonzero(alone.types()) == np.count_nonzero(owners(world) == 2)


def test_the_ground_is_raised_and_lowered_under_its_grass():
    world = garden((64, 32, 32))
    for _ in range(3):
        world.paint("raise", (16, LAWN, 16), radius=8)
        world.paint("lower", (48, LAWN, 16), radius=8)
    heights = np.count_nonzero(world.types(), axis=1)
    assert heights[16, 16] >= LAWN + 3
    assert heights[16, 48] <= LAWN - 3
    assert heights[16, 32] == LAWN
    assert world.type_names[world.types()[16, heights[16, 16] - 1, 16]] == "grass"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("maple", (500, 5)), "outside"),
        (("maple", (5, -1, 5)), "outside"),
        (("maple", (6, 6)), "under water"),
        (("maple", (24, 24)), "no room"),
        (("mapel", (30, 30)), "maple"),
        (("gone.toml", (30, 30)), "no such file"),
        (("life", (30, 30)), "not a tree"),
        (("maple", (30, 30), {"height": 1000}), "height"),
        (("oak", (30, 30), {"hieght": 50}), "height"),
        (("maple", (30, 30), 5), "dials"),
        (("maple", "middle"), "point"),
    ],
)
def test_a_wrong_planting_gets_one_line_and_loses_nothing(arguments, words):
    world = garden((40, 24, 40))
    world.paint("water", (4, LAWN - 2, 4), (8, LAWN - 1, 8), shape="box")
    world.plant("cherry", (24, 24), {"height": 16})
    before, rule = state(world), world.rule
    with pytest.raises(VoxcaError, match=words) as caught:
        world.plant(*arguments)
    assert "\n" not in str(caught.value)
    assert (world.rule, differences(state(world), before)) == (rule, [])


def test_a_scene_that_plants_under_water_is_refused_but_opens_with_another_seed(tmp_path):
    path = tmp_path / "flood.toml"
    path.write_text(
        'version = 1\nfamily = "landscape"\nspecies = ["maple"]\n[scene]\nsize = [32, 32, 32]\n'
        'relief = 0\nwater_level = 20\nplantings = [{ species = "maple", at = [0.5, 0.5] }]'
    )
    with pytest.raises(VoxcaError, match=r"flood.toml.*plantings\[1\].*under water"):
        voxca.load(path, backend="cpu")
    with pytest.warns(voxca.VoxcaWarning, match="planting 1 is left out"):
        assert voxca.load(path, seed=2, backend="cpu").trees() == []


def test_only_a_landscape_has_trees():
    with pytest.raises(VoxcaError, match="needs a landscape"):
        voxca.load("oak", backend="cpu").plant("oak", (5, 5))
    with pytest.raises(VoxcaError, match="needs depth"):
        voxca.load("garden", size=(64, 64, 1), backend="cpu")


@pytest.mark.parametrize(
    "damage",
    [
        lambda forest: forest["trees"][0].update(species="elm"),
        lambda forest: forest["trees"][0].update(box=[[0, 0, 0], [9999, 9, 9]]),
        lambda forest: forest["trees"][0].update(stage="falling"),
        lambda forest: forest["trees"][0].update(foot="here"),
        lambda forest: forest["trees"][0].update(foot=[16, 120, 16]),
        lambda forest: forest["nurseries"][0].update(trees=[7]),
        lambda forest: forest["nurseries"][0].update(dials={"height": 200}),
        lambda forest: forest.update(nurseries=[]),
        lambda forest: forest.clear(),
    ],
)
def test_a_damaged_table_of_trees_is_refused(damage, tmp_path):
    world = garden((32, 24, 32))
    world.plant("maple", (16, 16), {"height": 16})
    world.save(tmp_path / "whole.voxca")
    with (
        zipfile.ZipFile(tmp_path / "whole.voxca") as whole,
        zipfile.ZipFile(tmp_path / "bad.voxca", "w") as bad,
    ):
        header = json.loads(whole.read("voxca.json"))
        damage(header["extras"]["forest"])
        for name in whole.namelist():
            bad.writestr(name, json.dumps(header) if name == "voxca.json" else whole.read(name))
    with pytest.raises(VoxcaError, match="stored"):
        voxca.load(tmp_path / "bad.voxca", backend="cpu")
