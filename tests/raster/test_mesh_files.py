"""What is written is read back by trimesh, which shares no code with the writers."""

import io

import numpy as np
import pytest
import trimesh

from voxca import VoxcaError
from voxca.core.look import Look
from voxca.formats.mesh import write_glb, write_ply

PALETTE = (Look("#000000"), Look("#804020"), Look("#123456"), Look("#20c040", glow=0.5))
WRITERS = {"glb": write_glb, "ply": write_ply}


def read_back(suffix, types, *extras):
    file = io.BytesIO()
    WRITERS[suffix](file, types, PALETTE, *extras)
    return trimesh.load(io.BytesIO(file.getvalue()), file_type=suffix, process=False)


def one_mesh(suffix, types):
    loaded = read_back(suffix, types)
    mesh = loaded.to_mesh() if suffix == "glb" else loaded
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


@pytest.fixture
def tree():
    """A trunk that crosses a chunk's border, under a crown that is off centre."""
    types = np.zeros((9, 80, 12), np.uint8)
    types[3:5, :70, 2:4] = 1
    types[1:8, 70:75, 1:11] = 3
    return types


@pytest.mark.parametrize("suffix", WRITERS)
def test_upright_closed_and_facing_outward(suffix, tree):
    mesh = one_mesh(suffix, tree)
    assert mesh.bounds.tolist() == [[1, 0, 1], [11, 75, 8]]
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(np.count_nonzero(tree))
    assert mesh.center_mass == pytest.approx(np.argwhere(tree).mean(axis=0)[::-1] + 0.5)


@pytest.mark.parametrize("suffix", WRITERS)
def test_scattered_cells_enclose_their_volume(suffix):
    types = np.random.default_rng(3).integers(0, 4, (7, 5, 67), np.uint8)
    assert one_mesh(suffix, types).volume == pytest.approx(np.count_nonzero(types))


def test_ply_colours_are_srgb(tree):
    mesh = read_back("ply", tree)
    colours, heights = mesh.visual.face_colors[:, :3], mesh.triangles_center[:, 1]
    assert (colours[heights < 70] == (0x80, 0x40, 0x20)).all()
    assert (colours[heights >= 70] == (0x20, 0xC0, 0x40)).all()


def test_glb_materials_are_named_and_linear(tree):
    scene = read_back("glb", tree, ("air", "bark", "unused", "leaf"))
    parts = {part.visual.material.name: part for part in scene.geometry.values()}
    assert parts.keys() == {"bark", "leaf"}
    assert parts["leaf"].bounds[0, 1] == 70
    bark = parts["bark"].visual.material
    assert bark.baseColorFactor.tolist() == [55, 13, 4, 255]
    assert bark.metallicFactor == 0 and not bark.emissiveFactor.any()
    assert parts["leaf"].visual.material.emissiveFactor[1] == pytest.approx(0.527 / 2, abs=1e-3)


@pytest.mark.parametrize("suffix", WRITERS)
def test_an_empty_world_is_refused(suffix):
    with pytest.raises(VoxcaError, match="empty"):
        read_back(suffix, np.zeros((4, 4, 4), np.uint8))
