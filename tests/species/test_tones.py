"""Tones follow their documented score, on every back end, and reach the exports."""

import numpy as np
import pytest

import voxca
from tests.growth.reference import smooth_noise
from tests.species.standards import made_of, mature
from voxca.automata.growth.toning import COVER
from voxca.core.look import rgb


def drawn_colours(world):
    drawn = world.simulation.drawn()
    return np.array([rgb(look.colour) for look in drawn.palette])[drawn.cells.unpack()]


def scores(world, tones):
    """In floats, so they may differ from the kernels' integers in the last place."""
    depth, height, width = world.size[::-1]
    solid = np.pad(world.types() > 0, 8).astype(int)
    cover = sum(solid[8 + z :, 8 + y :, 8 + x :][:depth, :height, :width] for x, y, z in COVER)
    z, y, x = np.mgrid[:depth, :height, :width]
    places = (
        along * round(4096 / side)
        for along, side in zip((x - width // 2, y, z - depth // 2), tones.size, strict=True)
    )
    noise, top = smooth_noise(*places, 1, world.seed)[0], world.rule.scene.extent[1]
    by_height = np.minimum(y, top) / top - 0.5
    return 0.5 + tones.depth * (4.5 - cover) / 17 + tones.patch * noise / 160 + tones.height * by_height


@pytest.mark.parametrize("backend", ["cpu", "gl", "opencl"])
def test_tones_follow_the_score_through_growth_and_edits(backend):
    world = voxca.load("maple", None, 9, backend, "per-type", {"height": 24})
    for _ in range(3):
        world.step(14)
        world.simulation.view(False)
    world.paint("leaf", (0, 16, 0), (99, 16, 20), shape="box")  # it shades the bricks below
    shown, tones = drawn_colours(world), world.rule.channels[3].tones
    level = scores(world, tones) * len(tones.colours)
    sure = made_of(world, "leaf") & (abs(level - level.round()) > 0.05)
    expected = np.array([rgb(colour) for colour in tones.colours])[level.clip(0, 3).astype(int)]
    assert np.array_equal(shown[sure], expected[sure]) and len(np.unique(shown[sure], axis=0)) == 4
    assert np.array_equal(shown, drawn_colours(voxca.World(world.snapshot(), backend="cpu")))


def test_tones_reach_an_export_and_follow_a_new_colour(tmp_path):
    world = mature("cherry", height=20)
    for rule in (world.rule, world.rule.with_colour("leaf", "#2040c0")):
        world.set_rule(rule)
        world.save(tmp_path / "tree.vox")
        model = voxca.load(tmp_path / "tree.vox", backend="cpu")
        colours = {model.palette[kind].colour for kind in np.unique(model.types())}
        assert colours >= set(rule.channels[3].tones.colours)
