"""What a picture is told of the ground along the world's edge."""

from tests.landscape.woods import LAWN, garden
from voxca.core.look import rgb


def outskirts(world):
    return world.simulation.view(flat=False).outskirts


def test_the_outskirts_follow_the_earth_and_not_a_wall():
    world = garden((64, 48, 48))
    lawn = outskirts(world)
    assert (lawn.heights == LAWN).all() and len(lawn.heights) == 2 * (64 + 48)
    world.paint("stone", (10, LAWN, 0), (30, 30, 2), shape="box")
    assert (outskirts(world).heights == LAWN).all()
    world.paint("raise", (63, LAWN, 24), radius=20)
    assert outskirts(world).heights[64 + 24] == LAWN + 2


def test_the_outskirts_are_kept_while_nothing_changes_and_whiten_under_snow():
    world = garden((64, 48, 48))
    green = outskirts(world)
    world.step(8)
    assert outskirts(world) is green
    world.paint("snow cover", (0, LAWN, 0), (63, LAWN, 47), shape="box")
    assert (outskirts(world).heights == LAWN + 1).all()
    assert min(rgb(outskirts(world).colour)) > 200 > max(rgb(green.colour))
