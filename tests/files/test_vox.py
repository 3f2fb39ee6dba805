import itertools
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxca
from tests.files import shapes
from tests.files.worlds import COLOURS, damage, model, opened, refusal, scatter
from voxca.formats import vox_reader


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def table(**pairs):
    words = (word.encode() for pair in pairs.items() for word in pair)
    return ints(len(pairs)) + b"".join(ints(len(word)) + word for word in words)


def chunk(name, body, children=b""):
    return name + ints(len(body), len(children)) + body + children


def vox(*chunks, version=150):
    return b"VOX " + ints(version) + chunk(b"MAIN", b"", b"".join(chunks))


def shape(size, voxels):
    return chunk(b"SIZE", ints(*size)) + chunk(b"XYZI", ints(len(voxels)) + np.uint8(voxels).tobytes())


def transform(node, child, layer=0, attributes=None, **frame):
    return chunk(b"nTRN", ints(node) + table(**attributes or {}) + ints(child, -1, layer, 1) + table(**frame))


def group(node, *children):
    return chunk(b"nGRP", ints(node) + table() + ints(len(children), *children))


def instance(node, number=0):
    return chunk(b"nSHP", ints(node) + table() + ints(1, number) + table())


def in_file_axes(points):
    """A set of (x, y, z, colour) with z up, moved to the origin."""
    points = np.array(list(points))
    points[:, :3] -= points[:, :3].min(axis=0)
    return set(map(tuple, points.tolist()))


def voxels_of(types):
    return in_file_axes((x, -z, y, types[z, y, x]) for z, y, x in np.argwhere(types).tolist())


SIZE = (3, 4, 5)
ELBOW = [(0, 0, 0, 1), (2, 0, 0, 2), (0, 3, 0, 3), (0, 0, 4, 4)]
SCENE = vox(
    shape(SIZE, ELBOW),
    chunk(b"ODD!", b"skip", chunk(b"SIZE", b"")),
    transform(0, 1),
    group(1, 2, 4),
    transform(2, 3, _t="-9 2 30", _r="105"),
    instance(3),
    transform(4, 3),
    version=200,
)


def test_z_up_becomes_y_up_by_a_rotation():
    types = opened("elbow.vox", vox(shape(SIZE, ELBOW))).types()
    origin, x, y, z = (np.argwhere(types == colour)[0][::-1] for colour in (1, 2, 3, 4))
    assert (z - origin).tolist() == [0, 4, 0]
    assert np.cross(x - origin, y - origin) @ (z - origin) > 0


def test_colour_i_is_entry_i_minus_one_whatever_the_display_order():
    palette = chunk(b"RGBA", b"".join(bytes([i, 0, 9, 255]) for i in range(256)))
    world = opened("a.vox", vox(shape(SIZE, ELBOW), palette, chunk(b"IMAP", bytes(range(256))[::-1])))
    assert [look.colour for look in world.palette[1:]] == ["#000009", "#010009", "#020009", "#030009"]


def test_the_default_palette():
    known = {
        1: "ffffff",
        2: "ffffcc",
        7: "ffccff",
        215: "000033",
        216: "ee0000",
        236: "0000ee",
        255: "111111",
    }
    world = opened("a.vox", vox(shape((1, 1, 1), [(0, 0, 0, 255)])))
    assert {colour: world.palette[colour].colour[1:] for colour in known} == known
    assert [tool.name for tool in world.simulation.tools] == ["colour 255", "erase"]


@st.composite
def moves(draw):
    columns = draw(st.permutations(range(3)))
    signs = draw(st.integers(0, 7))
    rotation = np.eye(3)[columns] * [[-1 if signs >> row & 1 else 1] for row in range(3)]
    shift = draw(st.tuples(*[st.integers(-20, 20)] * 3))
    frame = {"_r": str(columns[0] | columns[1] << 2 | signs << 4), "_t": " ".join(map(str, shift))}
    return rotation, shift, frame


@given(moves(), moves())
def test_nested_and_repeated_models_land_where_the_formula_says(outer, inner):
    nodes = [transform(0, 1), group(1, 2, 6), transform(2, 3, **outer[2]), group(3, 4)]
    nodes += [transform(4, 5, **inner[2]), instance(5), transform(6, 5, _t="70 0 0")]
    centred = np.array(ELBOW)[:, :3] + 0.5 - np.array(SIZE) // 2
    moved = (centred @ inner[0].T + inner[1]) @ outer[0].T + outer[1]
    places = np.floor([*moved, *np.add(centred, (70, 0, 0))]).astype(int)
    types = vox_reader.read(vox(shape(SIZE, ELBOW), *nodes)).fields["types"].unpack()
    assert voxels_of(types) == in_file_axes(np.c_[places, [1, 2, 3, 4] * 2])


def test_hidden_nodes_and_layers_are_left_out():
    nodes = [transform(0, 1), group(1, 2, 3, 4), transform(2, 5), instance(5)]
    nodes += [transform(3, 5, attributes={"_hidden": "1"}, _t="9 0 0"), transform(4, 5, layer=7, _t="0 9 0")]
    layer = chunk(b"LAYR", ints(7) + table(_hidden="1") + ints(-1))
    assert voxels_of(opened("a.vox", vox(shape(SIZE, ELBOW), *nodes, layer)).types()) == set(ELBOW)


def plainly_read(data):
    """The voxels and palette of a file with one level of translated tiles, by the published layout."""
    assert struct.unpack_from("<4si4sii", data) == (b"VOX ", 150, b"MAIN", 0, len(data) - 20)
    at, chunks = 20, {}
    while at < len(data):
        name, length, _ = struct.unpack_from("<4sii", data, at)
        chunks.setdefault(name, []).append(data[at + 12 : at + 12 + length])
        at += 12 + length
    voxels = []
    for size, cells, node in zip(chunks[b"SIZE"], chunks[b"XYZI"], chunks[b"nTRN"][1:], strict=True):
        size = np.frombuffer(size, "<i4")
        assert size.max() <= 256
        shift = np.array(node.partition(b"_t")[2][4:].split(), int) - size // 2
        voxels += (np.frombuffer(cells[4:], np.uint8).reshape(-1, 4) + np.r_[shift, 0]).tolist()
    return voxels, chunks[b"RGBA"][0]


@pytest.mark.parametrize("size", [(1, 1, 1), (5, 8, 3), (256, 2, 3), (257, 3, 2), (3, 601, 259)])
def test_a_written_world_reads_back_the_same_here_and_by_the_published_layout(size):
    types = scatter(size, share=min(50 / np.prod(size), 1))
    model(types).save("a.vox")
    assert np.array_equal(voxca.load("a.vox", backend="cpu").types(), types)
    voxels, palette = plainly_read(Path("a.vox").read_bytes())
    assert in_file_axes(voxels) == voxels_of(types)
    assert min(z for _, _, z, _ in voxels) == np.argwhere(types)[:, 1].min()
    assert [f"#{palette[4 * i : 4 * i + 3].hex()}" for i in range(3)] == list(COLOURS)


def test_an_empty_world_keeps_its_size():
    model(np.zeros((2, 3, 600), np.uint8)).save("a.vox")
    assert voxca.load("a.vox", backend="cpu").size == (600, 3, 2)


ONE = shape(SIZE, ELBOW)
FULL = shape((40, 40, 40), [(*cell, 1) for cell in itertools.product(range(40), repeat=3)])
FAULTS = {
    "not a MagicaVoxel file": b"\x89PNG" + bytes(100),
    "version 300": vox(ONE, version=300),
    "claims 4000000 bytes": vox(chunk(b"SIZE", ints(*SIZE)), chunk(b"XYZI", ints(10**6))),
    "claims -12 bytes": vox(b"SIZE" + ints(-12, 0)),
    "more than 256": vox(shape((10**9, 10**9, 10**9), ELBOW)),
    "outside its model": vox(shape((2, 2, 2), ELBOW)),
    "no visible model": vox(),
    "cannot be unpacked": vox(chunk(b"TDCZ", ints(*SIZE) + b"rubbish")),
    "its size needs": vox(chunk(b"TDCZ", ints(*SIZE) + zlib.compress(bytes(10**7)))),
    "where a number": vox(ONE, chunk(b"MATL", ints(1) + table(_type="_emit", _emit="much"))),
    "cycle": vox(ONE, transform(0, 1), group(1, 0)),
    "no node 9": vox(ONE, transform(0, 9)),
    "model 4": vox(ONE, transform(0, 1), instance(1, 4)),
    "rotation": vox(ONE, transform(0, 1, _r="0"), instance(1)),
    "position": vox(ONE, transform(0, 1, _t="1 2"), instance(1)),
    "nodes": vox(ONE, *(group(node, node + 1, node + 1) for node in range(60)), instance(60)),
    "levels": vox(ONE, *(transform(node, node + 1) for node in range(5000)), instance(5000)),
    "add up to": vox(FULL, group(0, *[1] * 9000), instance(1)),
    "a side": vox(ONE, group(0, 1, 2), transform(1, 2, _t="2000000000 0 0"), instance(2)),
    "of memory": vox(ONE, group(0, 1, 2), transform(1, 2, _t="30000 30000 30000"), instance(2)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(cause):
    assert cause in refusal("bad.vox", FAULTS[cause])


def test_every_truncation_is_refused():
    for length in range(len(SCENE)):
        with pytest.raises(voxca.VoxcaError):
            vox_reader.read(SCENE[:length])


@pytest.mark.filterwarnings("ignore::voxca.VoxcaWarning")
@settings(max_examples=300)
@given(damage(SCENE))
def test_damage_is_read_or_refused(data):
    with suppress(voxca.VoxcaError):
        snapshot = vox_reader.read(data)
        assert snapshot.fields["types"].shape == snapshot.size[::-1]


def test_teardowns_compressed_models_run_along_x_first():
    cells = np.zeros(SIZE[::-1], np.uint8)
    for x, y, z, colour in ELBOW:
        cells[z, y, x] = colour
    data = vox(chunk(b"SIZE", ints(*SIZE)), chunk(b"TDCZ", ints(*SIZE) + zlib.compress(cells.tobytes())))
    assert voxels_of(opened("a.vox", data).types()) == set(ELBOW)


@pytest.mark.parametrize(
    "chunks",
    [
        [chunk(b"PACK", ints(2)), ONE, FULL],
        [ONE, FULL, transform(0, 1), chunk(b"nSHP", ints(1, 0, 2, 0) + table() + ints(1) + table(_f="1"))],
        [ONE, chunk(b"nTRN", ints(0, 0, 1, -1, 0, 2) + table() + table(_f="1", _t="9 0 0")), instance(1)],
    ],
    ids=["no scene", "shapes", "moves"],
)
def test_an_animation_opens_at_its_first_frame_with_a_warning(chunks):
    with pytest.warns(voxca.VoxcaWarning, match="a.vox: .* only its first frame"):
        assert voxels_of(opened("a.vox", vox(*chunks)).types()) == set(ELBOW)


def material(colour, **settings):
    return chunk(b"MATL", ints(colour) + table(**settings))


def test_glow_and_glass_are_kept_through_every_save():
    lamp, glass = (
        material(1, _type="_emit", _emit="0.75", _flux="2"),
        material(2, _type="_glass", _trans="0.9"),
    )
    unused = material(3, _type="_diffuse", _emit="1", _trans="1")
    older = material(4, _type="_glass", _weight="0.5")
    world = opened("a.vox", vox(ONE, lamp, glass, unused, older))
    for name in ("b.vox", "b.voxca", "b.toml"):
        world.save(name)
        palette = voxca.load(name, backend="cpu").palette
        assert [(look.emission, look.transparency) for look in palette[1:]] == [
            (3, 0),
            (0, 0.9),
            (0, 0),
            (0, 0.5),
        ]


def test_a_material_that_no_look_can_hold_is_said():
    with pytest.warns(voxca.VoxcaWarning, match="metal"):
        opened("a.vox", vox(ONE, material(1, _type="_metal")))


def test_an_asset_is_cropped_and_stands_on_the_origin():
    voxels, _ = plainly_read(Path(shapes.save(np.pad(shapes.tree(), 40), "a.vox", asset=True)).read_bytes())
    assert {(x, y) for x, y, z, _ in voxels if z == 0} == {(-1, -1), (-1, 0), (0, -1), (0, 0)}
    assert voxca.load("a.vox", backend="cpu").size == (10, 75, 7)


@pytest.mark.parametrize(("teardown", "numbers"), [(False, [1, 2, 7, 3, 4]), (True, [57, 9, 10, 1, 41])])
def test_each_tone_has_a_number_by_type_or_by_teardowns_materials(teardown, numbers):
    voxels, palette = plainly_read(
        Path(shapes.save(np.uint8([[range(1, 6)]]), "a.vox", teardown=teardown)).read_bytes()
    )
    assert [colour for *_, colour in sorted(voxels)] == numbers
    assert [f"#{palette[4 * n - 4 : 4 * n - 1].hex()}" for n in numbers] == [
        look.colour for _, look in shapes.LOOKS[1:6]
    ]
