"""Pruning, growing inside a shape, and grids that are too small."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import voxca
from tests.species.standards import SPECIES, made_of, mature
from voxca.cli import main
from voxca.world import World

Z, Y, X = np.ogrid[:24, :36, :40]
RING = np.hypot(np.hypot(X - 20, Y - 18) - 12, Z - 12) < 5
"""It does not reach the floor."""
TWO_POSTS = (np.hypot(abs(X - 20) - 10, Z - 12) < 6) & (Y < 30)


@pytest.mark.parametrize("name", SPECIES)
def test_a_pruned_tree_loses_the_piece_and_sprouts_again(name):
    world = mature(name, 4, height=40)
    before, wood = made_of(world, "leaf"), made_of(world, "wood")
    x, (width, height, depth) = world.size[0] // 2 + 1 + 2 * (name != "poplar"), world.size
    low = {"baobab": 26, "redwood": 16}.get(name, 7)
    world.paint("erase", (x, low, 0), (x, height, depth), shape="box")
    labels, _ = ndimage.label(wood & ~((np.arange(width) == x) & (np.arange(height) >= low)[:, None]))
    assert np.array_equal(made_of(world, "wood"), labels == labels[:, 0].max())
    assert ndimage.label(world.types())[1] == 1
    lost, stump = before & (world.types() == 0), made_of(world, "wood")
    assert lost.sum() > before.sum() / 10

    world.step(6)
    sprouts = made_of(world, "wood") & ~stump
    assert sprouts.any() and abs(np.nonzero(sprouts)[2] - x).max() <= 10
    world.step(world.rule.scene.steps)
    assert world.simulation.awake == 0
    assert ndimage.label(made_of(world, "wood"))[1] == ndimage.label(world.types())[1] == 1
    outline, again = before.any(axis=0), (world.types() > 0).any(axis=0)
    assert (outline & again).sum() > 0.85 * outline.sum()


def test_a_felled_tree_leaves_nothing_in_the_air_even_while_it_grows():
    for generation in (14, 25, 200):
        world = voxca.load("maple", backend="cpu", dials={"height": 40, "season": 1})
        world.step(generation)
        world.paint("erase", (0, 5, 0), (99, 5, 99), shape="box")
        assert world.bounds()[1][1] == 5
        world.step(200)
        assert world.bounds()[1][1] > 20 and ndimage.label(world.types())[1] == 1


@pytest.mark.parametrize("name", SPECIES)
def test_a_cut_just_behind_a_growing_tip_leaves_no_twig_in_the_air(name):
    rng = np.random.default_rng(SPECIES.index(name))
    for seed in range(3):
        world = voxca.load(name, seed=seed, backend="cpu", dials={"height": 24, "foliage": 0, "gnarl": 1})
        world.step(int(rng.integers(10, 16)))
        youngest = np.argwhere(world.fields()["pith"])
        world.paint("erase", tuple(rng.choice(youngest)[::-1].tolist()))
        world.step(40)
        assert ndimage.label(made_of(world, "wood"))[1] == 1


def test_painted_cells_last_and_stay_when_another_piece_is_cut():
    world = mature("redwood", height=24)
    world.paint("bark", (1, 20, 1))
    world.paint("leaf", (1, 24, 1))
    world.paint("erase", (0, 12, 0), (99, 12, 99), shape="box")
    world.step(100)
    assert [world.type_names[kind] for kind in world.types()[1, [20, 24], 1]] == ["bark", "leaf"]


def coverage(world, shape):
    return made_of(world, "leaf").any(axis=0).sum() / shape.any(axis=0).sum()


@pytest.mark.parametrize("name", [*SPECIES, "oak", "pine"])
def test_a_tree_fills_a_shape_and_stays_within_it(name):
    for shape, pieces in ((RING, 1), (TWO_POSTS, 2)):
        world = voxca.load(name, seed=6, backend="cpu", inside=shape)
        while world.generation < world.rule.scene.steps:
            world.step(25)
            assert not world.types()[~shape].any()
        assert coverage(world, shape) >= 0.8
        assert world.simulation.awake == 0
        assert name not in SPECIES or ndimage.label(world.types())[1] == pieces


@pytest.mark.parametrize("name", SPECIES)
def test_a_shape_one_or_two_cells_thick_is_covered_too(name):
    lollipop = (np.hypot(X - 20, Y - 23) < 12) | ((abs(X - 20) < 2) & (Y < 20))
    for shape in (lollipop, np.ones((2, 48, 8), bool)):
        world = voxca.load(name, seed=3, backend="cpu", inside=shape)
        world.grow()
        assert coverage(world, shape) >= 0.8 and ndimage.label(world.types())[1] == 1


def test_the_shape_survives_a_save_a_dial_and_the_eraser(tmp_path):
    world = voxca.load("maple", backend="cpu", inside=RING)
    world.step(20)
    world.save(tmp_path / "ring.voxca")
    world.save(tmp_path / "ring.toml")
    world.grow()
    for name in ("ring.voxca", "ring.toml"):
        again = voxca.load(tmp_path / name, backend="cpu")
        again.grow()
        assert np.array_equal(again.types(), world.types())
    world.paint("erase", (20, 34, 12), radius=9)
    leaning = World(world.rule.with_dials({"lean": 1}), backend="cpu")
    for each in (world, leaning):
        each.step(300)
        assert not each.types()[~RING].any() and coverage(each, RING) >= 0.8


@pytest.mark.parametrize(
    ("mode", "ground", "ink"),
    [
        ("L", 255, 0),
        ("1", 0, 1),
        ("RGB", "ivory", "orange"),
        ("RGBA", (0, 0, 0, 0), "black"),
        ("I;16", 900, 60000),
    ],
)
def test_a_silhouette_is_read_however_it_is_drawn(mode, ground, ink, tmp_path):
    picture, upright = Image.new(mode, (50, 40), ground), np.zeros((24, 30), bool)
    ImageDraw.Draw(picture).rectangle((10, 6, 19, 29), ink)
    ImageDraw.Draw(picture).rectangle((10, 20, 39, 29), ink)
    upright[:, :10] = upright[:10] = True
    picture.save(tmp_path / "L.png")
    world = voxca.load("poplar", backend="cpu", inside=tmp_path / "L.png")
    assert np.array_equal(world.rule.scene.mould.unpacked().any(axis=0), upright)
    assert voxca.load("poplar", backend="cpu", inside=tmp_path / "L.png", dials={"height": 48}).size[:2] == (
        60,
        48,
    )


def test_inside_a_model_on_the_command_line(tmp_path):
    painted = voxca.load("oak", TWO_POSTS.shape[::-1], backend="cpu")
    painted.set_types(TWO_POSTS)
    painted.save(tmp_path / "posts.vox")
    words = [
        "run",
        "cherry",
        "--backend",
        "cpu",
        "--inside",
        tmp_path / "posts.vox",
        "-o",
        tmp_path / "t.npy",
    ]
    assert main(list(map(str, words))) == 0
    shape, types = voxca.load(tmp_path / "posts.vox", backend="cpu").types() > 0, np.load(tmp_path / "t.npy")
    assert not types[~shape].any() and np.count_nonzero(types) > shape.sum() / 2


@pytest.mark.parametrize(
    ("source", "inside", "message"),
    [
        ("maple", np.zeros((3, 3, 3), bool), "the shape is empty"),
        ("maple", np.ones((3, 3), bool), r"booleans \[z, y, x\]"),
        ("maple", np.ones((1, 1, 600), bool), "keep each side within 512"),
        ("maple", "missing.png", "missing.png: "),
        ("maple", "cut.png", "cut.png: this is not a picture that can be read"),
        ("maple", "blank.png", "blank.png: the picture is blank"),
        ("maple", "text.png", "text.png: this is not a picture"),
        ("maze", RING, "only a tree"),
        ("life", RING, "a life world cannot"),
    ],
    ids=range(9),
)
def test_a_bad_shape_is_named(source, inside, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (8, 8)).save("blank.png")
    Image.linear_gradient("L").save("cut.png")
    Path("cut.png").write_bytes(Path("cut.png").read_bytes()[:100])
    (tmp_path / "text.png").write_text("a cat")
    with pytest.raises(voxca.VoxcaError, match=message):
        voxca.load(source, backend="cpu", inside=inside)


def test_a_grid_that_cuts_off_the_crown_is_warned_of_with_a_size_that_fits(capsys):
    assert main(["run", "oak", "--size", "64", "--backend", "cpu"]) == 0
    assert capsys.readouterr().err.count("a 64x64x64 grid cuts this tree off; use a size of 160x112x160") == 1
    with warnings.catch_warnings(action="error"):
        voxca.load("oak", (130, 90, 130), backend="cpu").grow()
