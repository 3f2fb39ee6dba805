"""A landscape through each export, read back by independent readers."""

import pickle
from collections import Counter

import numpy as np
import pytest
import trimesh
from PIL import Image

import voxca
from tests.files.test_schem import read as read_schematic

SCENE = """
family = "landscape"
seeding = false
seasons = false
species = [{ source = "cherry", dials = { height = 20 } }, { source = "scots-pine", dials = { height = 24 } }]

[scene]
size = [80, 56, 48]
steps = 160
ground = 6
relief = 0
plantings = [{ species = "cherry", at = [0.25, 0.5] }, { species = "scots-pine", at = [0.75, 0.5] }]
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "orchard.toml"
    path.write_text(SCENE)
    return path


@pytest.fixture(scope="module")
def land(scene):
    """Two trees and a pool."""
    land = voxca.load(scene, backend="cpu")
    land.paint("water", (36, 3, 2), (43, 5, 9), shape="box")
    land.grow()
    return land


def made_of(world, material):
    return np.array(world.materials)[world.types()] == material


def test_a_schematic_has_the_ground_the_water_and_the_blocks_of_each_species(land, tmp_path):
    land.save(tmp_path / "a.schem")
    names = np.array(land.type_names)[land.types(land.bounds())]
    blocks = np.char.partition(read_schematic(tmp_path / "a.schem")[1], "[")[..., 0]
    expected = {
        "air": "air",
        "stone": "stone",
        "soil": "dirt",
        "grass": "grass_block",
        "water": "water",
        "cherry bark": "cherry_log",
        "cherry leaf": "cherry_leaves",
        "scots-pine bark": "spruce_log",
        "scots-pine leaf": "spruce_leaves",
    }
    for name, block in expected.items():
        assert set(blocks[names == name]) == {f"minecraft:{block}"}, name


def test_a_vox_has_every_cell_in_the_colour_that_it_is_drawn_in(land, tmp_path):
    land.save(tmp_path / "a.vox")
    model, drawn = voxca.load(tmp_path / "a.vox", backend="cpu"), land.simulation.drawn()
    solid = land.types() > 0
    assert np.array_equal(model.types() > 0, solid)
    found, expected = (
        np.array([look.colour for look in palette])[cells[solid]]
        for palette, cells in ((model.palette, model.types()), (drawn.palette, drawn.cells.unpack()))
    )
    assert np.array_equal(found, expected)
    assert len(set(found[made_of(land, "leaf")[solid]])) > 2  # tones, and not one colour for each species


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply"])
def test_a_mesh_encloses_what_is_opaque(land, tmp_path, suffix):
    land.save(tmp_path / f"a{suffix}")
    mesh = trimesh.load(tmp_path / f"a{suffix}", force="mesh", process=False)
    assert mesh.bounds.tolist() == [list(corner) for corner in land.bounds()]
    solid, water = land.types() > 0, made_of(land, "water")

    def faces(cells):
        return sum(np.count_nonzero(np.diff(np.pad(cells, 1), axis=axis)) for axis in range(3))

    surface = np.count_nonzero(water[:, :-1] & ~solid[:, 1:])
    assert surface > 0
    assert mesh.area == pytest.approx(faces(solid & ~water) + surface)


def test_in_an_asset_the_trees_sway_and_the_ground_does_not(land, tmp_path):
    land.save(tmp_path / "a.glb", sway=True, lods=2)
    parts = {
        part.visual.material.name: part.visual for part in trimesh.load(tmp_path / "a.glb").geometry.values()
    }
    assert parts["a_water"].material.alphaMode == "BLEND"
    sway = {name: parts[f"a_{name}"].vertex_attributes["color"][:, 3] for name in ("grass", "wood", "leaf")}
    assert (sway["grass"].max(), sway["wood"].min(), sway["leaf"].max()) == (0, 0, 255)
    coarse = trimesh.load(tmp_path / "a_LOD1.glb").geometry.values()
    assert {f"a_LOD1_{name}" for name in (*sway, "water")} <= {part.visual.material.name for part in coarse}


def test_as_a_sandbox_it_keeps_its_ground_which_stays_put(land):
    expected = Counter()
    for material, total in zip(land.materials, land.totals().values(), strict=True):
        expected[material] += total
    sandbox = land.to_sandbox()
    assert +Counter(sandbox.totals()) == +expected
    sandbox.step(40)
    for material in ("grass", "soil", "wood"):
        assert np.array_equal(made_of(sandbox, material), made_of(land, material))


def test_a_pickled_landscape_goes_on_growing(scene):
    land = voxca.load(scene, backend="cpu")
    land.step(20)
    copy, young = pickle.loads(pickle.dumps(land)), land.types()
    land.step(30)
    copy.step(30)
    assert np.array_equal(copy.types(), land.types())
    assert not np.array_equal(land.types(), young)


def test_stages_show_the_trees_grow_and_leave_the_world_as_it_was(scene, tmp_path):
    land, twin = (voxca.load(scene, backend="cpu") for _ in range(2))
    land.save(tmp_path / "a.png", stages=3, steps=60, size=(48, 48), pitch=0, samples=1)
    covered = [
        np.count_nonzero(each) for each in np.hsplit(np.array(Image.open(tmp_path / "a.png"))[..., 3], 3)
    ]
    assert covered[0] < covered[1] < covered[2]
    land.step(20)
    twin.step(80)
    assert np.array_equal(land.types(), twin.types())


def test_a_batch_is_made_again_from_its_manifest_alone(tmp_path):
    (scene := tmp_path / "orchard.toml").write_text(SCENE)
    (made,) = voxca.batch(scene, tmp_path / "pack/{source}.vox", steps=20, backend="cpu")
    first = made.files[0].read_bytes()
    scene.unlink()
    made.files[0].unlink()
    voxca.batch(tmp_path / "pack/manifest.json", backend="cpu")
    assert made.files[0].read_bytes() == first
