"""Patterns that were made for Golly's endless plane. The populations are those that bgolly 3.3 gives."""

import gzip
import warnings

import numpy as np
import pytest

import voxca
from voxca.automata.life import surroundings
from voxca.automata.life.board import Board

GLIDER = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
R_PENTOMINO = "x = 3, y = 3, rule = B3/S23\nb2o$2o$bo!\n"

pytestmark = pytest.mark.filterwarnings("error::voxca.VoxcaWarning")


@pytest.fixture
def load(tmp_path):
    def load(text, backend="cpu", **options):
        (tmp_path / "pattern.rle").write_text(text)
        return voxca.load(tmp_path / "pattern.rle", backend=backend, **options)

    return load


def alive_after(world, steps):
    world.step(steps)
    return world.totals()["alive"]


def test_the_r_pentomino_keeps_its_gliders(load):
    assert alive_after(load(R_PENTOMINO), 1000) == 156


def test_the_world_widens_before_the_pattern_meets_an_edge(load, backend):
    world = load(GLIDER, backend)
    assert alive_after(world, 200) == 5
    assert np.array_equal(world.simulation.view(True).types.read() > 0, world.types() > 0)


@pytest.mark.parametrize("suffix", [".voxca", ".rle"])
def test_it_widens_alike_however_it_is_batched_or_saved(load, tmp_path, suffix):
    whole, parts = load(R_PENTOMINO), load(R_PENTOMINO)
    whole.step(700)
    for count in (1, 150, 7, 0, 209, 31, 302):
        parts.step(count)
        parts.save(tmp_path / f"saved{suffix}")
        parts = voxca.load(tmp_path / f"saved{suffix}", backend="cpu")
    assert parts.size == whole.size > (200, 200, 1)
    assert np.array_equal(parts.types(), whole.types())


def test_it_widens_round_what_is_painted_at_an_edge(load):
    world = load("x = 2, y = 2\n2o$2o!")
    world.step(3)
    world.paint("alive", (0, 39, 0), (0, 41, 0))
    assert alive_after(world, 1) == 4 + 3
    assert world.size[0] > world.size[1] == 98


def test_a_tube_widens_only_along_its_length(load):
    world = load(GLIDER.replace("S23", "S23:T0,10"))
    assert alive_after(world, 400) == 5
    assert world.size[1] == 10


@pytest.mark.parametrize("side", [41, 99])
def test_a_named_size_is_kept_and_the_first_touch_is_reported(load, backend, side):
    world = load(GLIDER, backend, size=(side, side))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        while not (world.types()[0, 0].any() or world.types()[0, :, -1].any() or world.generation > 300):
            world.step()
        assert not caught
        touch = world.generation
        world.step(100)
    assert world.size == (side, side, 1)
    assert [str(each.message).split()[:3] for each in caught] == [["at", "generation", str(touch)]]


def test_the_limit_of_size_is_reported(load, monkeypatch):
    monkeypatch.setattr(surroundings, "MAX_CELLS", 200 * 200)
    with pytest.warns(voxca.VoxcaWarning, match="edge of its 195x195 world"):
        load(GLIDER).step(500)


def test_running_out_of_memory_loses_nothing(load, monkeypatch):
    world = load(GLIDER)
    monkeypatch.setattr(Board, "nbytes", lambda size, device: 10**18)
    assert alive_after(world, 180) == 5
    with pytest.warns(voxca.VoxcaWarning, match="edge of its 99x99 world"):
        world.step(20)


@pytest.mark.parametrize(
    ("rule", "cells", "populations"),
    [
        ("B0124/S025", "o", [0, 0, 0, 0, 0, 0]),
        ("B0123478/S34678", "b2o$2o$bo", [6, 8, 8, 8, 7, 8]),
        ("B013568/S01", "3o", [5, 0, 0, 0, 0, 0]),
    ],
)
def test_empty_space_stays_dark_under_b0(load, rule, cells, populations):
    world = load(f"x = 0, y = 0, rule = {rule}\n{cells}!")
    assert [alive_after(world, 1) for _ in populations] == populations


def test_a_b0_world_that_flashes_still_does_after_a_save(tmp_path):
    world = voxca.load("B0124/S025", (20, 20), backend="cpu")
    world.save(tmp_path / "a.rle")
    assert alive_after(voxca.load(tmp_path / "a.rle", backend="cpu"), 3) == alive_after(world, 3)


def test_life_history_runs_as_life(load):
    assert alive_after(load("x = 3, y = 1, rule = LifeHistory\n3A!"), 5) == 3
    with pytest.warns(voxca.VoxcaWarning, match="marks"):
        assert load("x = 5, y = 1, rule = LifeHistory\nBACED!").totals()["alive"] == 3


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("B3/S2-i34q", "isotropic"),
        ("B2cek3i_S12cei", "isotropic"),
        ("R5,C0,M1,S34..58,B34..45,NM:T400,400", "Larger than Life"),
        ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAA", "MAP"),
        ("W110", "Wolfram"),
        ("WireWorld", "rule table"),
    ],
)
def test_other_kinds_of_rule_are_named(load, rule, kind):
    with pytest.raises(voxca.VoxcaError, match=f"{kind}.* does not support"):
        load(f"x = 2, y = 2, rule = {rule}\n2o$2o!")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GLIDER.replace("!", ""), "no closing '!'"),
        (GLIDER.replace("x = 3, y = 3", "x = 2, y = 1"), "reaches 3x3"),
    ],
)
def test_a_careless_file_opens_whole_with_a_warning(load, text, cause):
    with pytest.warns(voxca.VoxcaWarning, match=f"pattern.rle: .*{cause}"):
        world = load(text)
    assert np.array_equal(world.types(), load(GLIDER).types())


def test_a_compressed_pattern(tmp_path):
    packed = gzip.compress(b"x = 3, y = 1\r\n3o!")
    for name, content in (("a.rle.gz", packed), ("cut.rle.gz", packed[:-12]), ("a.vox.gz", packed)):
        (tmp_path / name).write_bytes(content)
    assert alive_after(voxca.load(tmp_path / "a.rle.gz", backend="cpu"), 1) == 3
    for name, cause in (("cut.rle.gz", "not a whole gzip"), ("a.vox.gz", "unpack it")):
        with pytest.raises(voxca.VoxcaError, match=cause):
            voxca.load(tmp_path / name, backend="cpu")


def test_a_3d_world_too_large_for_golly_is_written_with_a_warning(tmp_path):
    voxca.load("3D4/5", (100, 2, 2), backend="cpu").save(tmp_path / "a.rle3")
    with pytest.warns(voxca.VoxcaWarning, match="up to 100 a side"):
        voxca.load("3D4/5", (101, 2, 2), backend="cpu").save(tmp_path / "a.rle3")
