"""Game-ready meshes."""

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from scipy import ndimage

import voxca
from tests.files.shapes import BARK, LOOKS, PALE_LEAF, STONE, gltf, one_mesh, parts, save, tree
from tests.files.worlds import listing, model, scatter
from voxca.automata.registry import parse_rule
from voxca.core.bricks import Bricks
from voxca.core.look import rgb
from voxca.formats.searches import without_hollows


@pytest.fixture(scope="module")
def oak():
    world = voxca.load("oak", backend="cpu")
    world.step(world.rule.scene.steps)
    return world


def sampled(part, share):
    """The cell behind a point of each triangle, and the texel at that point."""
    points = np.einsum("tcx,c->tx", part.triangles, share)
    u, v = np.einsum("tcx,c->xt", part.visual.uv[part.faces], share)
    material = part.visual.material
    texture = np.array(getattr(material, "image", None) or material.baseColorTexture)
    texels = texture[((1 - v) * len(texture)).astype(int), (u * texture.shape[1]).astype(int)]
    return points - part.face_normals / 2, texels


@pytest.mark.parametrize("name", ["a.glb", "a.ply", "a.obj"])
def test_the_pivot_is_at_the_foot_of_the_trunk(name):
    cells = np.pad(tree(), [(30, 0), (7, 0), (50, 3)])
    cells[31, 7:77, 60] = PALE_LEAF  # hangs to the ground
    assert one_mesh(save(cells, name, asset=True, scale=0.25)).bounds.tolist() == [
        [-0.5, 0, -0.75],
        [2, 18.75, 1],
    ]


def test_a_slab_of_several_colours_is_twelve_triangles():
    model(scatter((16, 1, 16), share=1)).save("a.glb", asset=True)
    assert len(one_mesh("a.glb").faces) == 12


@pytest.mark.parametrize("name", ["a.glb", "a.obj"])
def test_the_texture_gives_each_cell_its_own_colour(name):
    cells = np.random.default_rng(0).choice(
        np.uint8([BARK, PALE_LEAF, 3, STONE]), (9, 70, 5), p=[0.8, 0.1, 0.05, 0.05]
    )
    found = parts(save(cells, name, asset=True))
    assert {"a_wood", "a_leaf", "a_stone"} <= found.keys()
    floor = np.argwhere(np.isin(cells[:, 0], (BARK, STONE))).mean(axis=0)
    foot = np.round(2 * floor + 1)[[1, 0, 0]] / 2 * (1, 0, 1)
    colours = np.array([rgb(look.colour) for _, look in LOOKS])
    for part in found.values():
        points, texels = sampled(part, [0.501, 0.252, 0.247])
        clear_of_edges = (abs((points + foot) % 1 - 0.5) < 0.46).all(axis=1)
        x, y, z = np.floor(points + foot).astype(int)[clear_of_edges].T
        assert len(x) > 10
        assert np.array_equal(texels[clear_of_edges, :3], colours[cells[z, y, x]])


@settings(max_examples=40)
@given(st.integers(0, 99), st.sampled_from([0.6, 0.7, 0.8]), st.booleans(), st.booleans())
def test_hollows_are_those_that_scipy_fills(seed, density, cavern, window):
    cells = (np.random.default_rng(seed).random((48, 48, 48)) < density).astype(np.uint8)
    if cavern:
        cells[14:34, 14:34, 14:34] = 1
        cells[15:33, 15:33, 15:33] = 0  # round a whole empty brick
        cells[20, 20, :15] = 2 if window else 1
    cells = np.pad(cells, [(0, 16), (16, 0), (0, 0)])
    filled = without_hollows(Bricks.pack(cells), np.arange(256) == 2).unpack()
    assert np.array_equal(filled == 1, ndimage.binary_fill_holes(cells == 1))


def test_the_oak_has_at_most_60_percent_of_its_faces_and_two_materials(oak):
    oak.save("plain.glb")
    oak.save("asset.glb", asset=True)
    found = parts("asset.glb")
    assert found.keys() == {"asset_wood", "asset_leaf"}
    assert sum(len(p.faces) for p in found.values()) <= 0.6 * sum(
        len(p.faces) for p in parts("plain.glb").values()
    )


def outline(name, axes):
    """Drawn by Pillow, at four pixels a cell."""
    picture = Image.new("1", (800, 800))
    draw = ImageDraw.Draw(picture)
    for part in parts(name).values():
        facing = part.triangles[part.face_normals[:, 3 - sum(axes)] > 0][..., axes] * 4 + 400
        for low, high in zip(facing.min(axis=1).tolist(), (facing.max(axis=1) - 1).tolist(), strict=True):
            draw.rectangle([*low, *high], 1)
    return np.array(picture)


def test_levels_of_detail_are_lighter_and_keep_the_outline(oak):
    oak.save("a.glb", lods=3)
    names = ["a.glb", "a_LOD1.glb", "a_LOD2.glb"]
    assert listing() == names
    counts = np.array([sum(len(part.faces) for part in parts(name).values()) for name in names])
    assert (counts[1:] <= 0.3 * counts[:-1]).all()
    for axes in ([0, 1], [2, 1], [0, 2]):
        full, *lower = (outline(name, axes) for name in names)
        assert min((full & each).sum() / (full | each).sum() for each in lower) > 0.88


def test_a_thin_trunk_stays_whole_at_every_level():
    z, y, x = np.ogrid[-20:21, -60:21, -20:21]
    cells = (x * x + y * y + z * z < 400) * np.uint8(PALE_LEAF)
    cells[20, :60, 20] = BARK
    save(cells, "a.glb", lods=3)
    rows = outline("a_LOD2.glb", [0, 1])[:, 400]
    assert rows[400:700].all()


def test_a_shape_too_simple_for_its_levels_says_so():
    with pytest.warns(voxca.VoxcaWarning, match="more than 1 level"):
        save(np.full((8, 8, 8), STONE, np.uint8), "a.glb", lods=2)
    assert listing() == ["a.glb"]


def test_sway_rises_along_the_wood_and_leaves_the_ground_still():
    cells = np.zeros((3, 30, 21), np.uint8)
    cells[:, :2] = STONE
    cells[1, 2:, 0] = cells[1, -1] = BARK
    cells[1, 2:-1, -1] = PALE_LEAF  # hangs down to the ground, and is still the tip
    document, rows = gltf(save(cells, "a.glb", sway=True))
    weights = {}
    for each in document["meshes"][0]["primitives"]:
        colours = rows(each["attributes"]["COLOR_0"])
        assert (colours[:, :3] == 255).all()
        weights[document["materials"][each["material"]]["name"]] = (
            rows(each["attributes"]["POSITION"])[:, 1],
            colours[:, 3],
        )
    assert not weights["a_stone"][1].any()
    heights, wood = weights["a_wood"]
    assert set(wood[heights == 2]) == {0} and wood[heights > 2].min() > 60
    heights, leaf = weights["a_leaf"]
    assert set(leaf[heights == 2]) == {255} and leaf.min() >= wood.max() - 4
    ply = trimesh.load(save(cells, "a.ply", sway=True), process=False).metadata["_ply_raw"]["vertex"]["data"]
    assert (ply["sway"].min(), ply["sway"].max()) == (0, 1)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.obj", {"sway": True}, "'sway' is an option of .glb, .ply files only"),
        ("a.glb", {"teardown": True}, "option of .vox files"),
        ("a.npy", {"asset": True}, "'asset' is an option of"),
        ("a.glb", {"aset": True}, "did you mean 'asset'"),
        ("a.glb", {"scale": 0}, "scale cannot be 0"),
        ("a.glb", {"asset": False, "lods": 2}, "options of an asset"),
    ],
)
def test_a_wrong_option_is_refused(name, options, message):
    with pytest.raises(voxca.VoxcaError, match=message):
        save(tree(), name, **options)
    assert not listing()


def test_no_file_of_a_set_is_replaced_if_one_fails(folder):
    (folder / "a.obj").write_text("earlier")
    (folder / "a_colours.png").mkdir()
    with pytest.raises(voxca.VoxcaError):
        save(tree(), "a.obj", asset=True)
    assert ((folder / "a.obj").read_text(), listing()) == ("earlier", ["a.obj", "a_colours.png"])


@pytest.mark.parametrize("texture", ["grain", "noise", "cells"])
def test_the_texture_has_the_pattern_that_is_drawn(texture):
    channels = [{"name": "air"}, {"name": "bark", "colour": "#907050", "texture": texture, "roughness": 0.4}]
    world = voxca.World(parse_rule({"channels": channels, "seedling": {}, "kernels": []}), 32, backend="cpu")
    world.paint("bark", (3, 5, 9), (26, 28, 9), shape="box")
    world.save("a.obj", asset=True)
    camera = {"orthographic": True, "yaw": 0, "pitch": 0, "transparent": True}
    picture = world.render((200, 200), view="albedo", **camera)
    rows, columns = (np.flatnonzero(picture[..., 3].any(axis=axis)) for axis in (1, 0))
    middles = (np.arange(24) + 0.5) / 24
    drawn = picture[np.ix_(*(each[(middles * len(each)).astype(int)] for each in (rows, columns)))][::-1]

    (part,) = parts("a.obj").values()
    corners = part.faces[part.face_normals[:, 2] > 0][0]
    to_uv = np.linalg.solve(np.c_[part.vertices[corners, :2], np.ones(3)], part.visual.uv[corners])
    y, x = np.mgrid[:24, -12:12] + 0.5
    u, v = np.moveaxis(np.stack([x, y, np.ones_like(x)], axis=-1) @ to_uv, -1, 0)
    image = np.array(part.visual.material.image)
    stored = image[((1 - v) * len(image)).astype(int), (u * image.shape[1]).astype(int)]
    assert stored.std(axis=(0, 1)).min() > 5
    assert abs(stored.astype(int) - drawn[..., :3]).max() <= 1
