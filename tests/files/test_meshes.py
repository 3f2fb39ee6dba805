"""Meshes of a whole world, which keep its origin and a face for each face of a cell."""

import tracemalloc

import numpy as np
import pytest
import trimesh

from tests.files.shapes import BARK, GLASS, LAMP, LEAF, PALE_LEAF, gltf, one_mesh, parts, save, tree
from tests.files.worlds import listing
from voxca import VoxcaError
from voxca.core.bricks import Bricks

NAMES = ["a.glb", "a.ply", "a.obj"]


@pytest.mark.parametrize("name", NAMES)
def test_upright_closed_and_facing_outward(name):
    mesh = one_mesh(save(tree(), name))
    assert mesh.bounds.tolist() == [[1, 0, 1], [11, 75, 8]]
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(np.count_nonzero(tree()))
    assert mesh.center_mass == pytest.approx(np.argwhere(tree()).mean(axis=0)[::-1] + 0.5)


@pytest.mark.parametrize("name", NAMES)
def test_scattered_cells_enclose_their_volume_at_any_scale(name):
    cells = np.random.default_rng(3).integers(0, 4, (7, 5, 67), np.uint8)
    assert one_mesh(save(cells, name, scale=0.5)).volume == pytest.approx(np.count_nonzero(cells) / 8)


@pytest.mark.parametrize("asset", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_every_vertex_has_the_normal_of_its_face(name, asset):
    for part in trimesh.load_scene(save(tree(), name, asset=asset), process=False).geometry.values():
        assert np.array_equal(part.vertex_normals[part.faces], part.face_normals[:, None].repeat(3, axis=1))
    if name == "a.glb":
        assert all("NORMAL" in each["attributes"] for each in gltf(name)[0]["meshes"][0]["primitives"])


def test_ply_colours_are_srgb():
    mesh = trimesh.load(save(tree(), "a.ply"), process=False)
    colours, heights = mesh.visual.face_colors[:, :3], mesh.triangles_center[:, 1]
    assert (colours[heights < 70] == (0x80, 0x40, 0x20)).all()
    assert (colours[heights >= 70] == (0x90, 0xE0, 0x60)).all()


def test_each_tone_has_a_named_material():
    cells = np.array([[[BARK, PALE_LEAF, LEAF]]], np.uint8)
    found = {name: part.visual.material for name, part in parts(save(cells, "a.glb")).items()}
    assert found.keys() == {"bark", "leaf", "leaf (2)"}
    assert found["bark"].baseColorFactor.tolist() == [55, 13, 4, 255]
    assert found["bark"].metallicFactor == 0 and found["bark"].emissiveFactor is None
    assert found["leaf (2)"].emissiveFactor[1] == pytest.approx(0.527 / 2, abs=1e-3)
    assert parts(save(cells, "a b.obj"))["bark"].visual.material.diffuse.tolist() == [128, 64, 32, 255]


@pytest.mark.parametrize("asset", [False, True])
def test_a_lamp_shows_through_the_glass_round_it(asset):
    save(np.pad([[[LAMP]]], 2, constant_values=GLASS).astype(np.uint8), "a.glb", asset=asset)
    assert sorted(part.area for part in parts("a.glb").values()) == [6, 6 * 25]
    glass, lamp = gltf("a.glb")[0]["materials"]
    assert (glass["alphaMode"], glass["pbrMetallicRoughness"]["baseColorFactor"][3]) == ("BLEND", 0.25)
    assert lamp["extensions"]["KHR_materials_emissive_strength"] == {"emissiveStrength": 4}


@pytest.mark.parametrize("asset", [False, True])
@pytest.mark.parametrize("name", [*NAMES, "a.schem"])
def test_an_empty_world_is_refused(name, asset):
    with pytest.raises(VoxcaError, match="empty"):
        save(np.zeros((4, 4, 4), np.uint8), name, asset=asset)
    assert not listing()


@pytest.mark.parametrize(
    ("name", "asset"), [("a.glb", False), ("a.glb", True), ("a.vox", False), ("a.schem", True)]
)
def test_a_tree_in_a_vast_world_costs_what_the_tree_does(name, asset):
    vast = Bricks.pack(tree()).moved((1000, 0, 2000), (4096, 1024, 4096))
    save(tree(), name, asset=asset)  # compiles
    tracemalloc.start()
    save(vast, name, asset=asset)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    if name == "a.glb":
        assert one_mesh(name).volume == pytest.approx(np.count_nonzero(tree()))
