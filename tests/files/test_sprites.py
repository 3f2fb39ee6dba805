import numpy as np
import pytest
from PIL import Image

import voxca
from tests.files.worlds import listing, model
from voxca import cli


def sprites(name, side):
    """[row, column, y, x, RGBA]."""
    sheet = np.array(Image.open(name))
    return sheet.reshape(-1, side, sheet.shape[1] // side, side, 4).transpose(0, 2, 1, 3, 4)


def test_directions_turn_about_the_foot_at_one_scale_under_one_sun():
    types = np.zeros((40, 30, 50), np.uint8)
    types[5:7, :20, 9:11] = 1
    types[5:7, 18:20, 11:19] = 2  # an arm towards +x
    model(types).save("a.png", directions=4, pitch=0, size=(64, 64))
    (views,) = sprites("a.png", 64)
    solid = views[..., 3] > 127
    assert not (solid[:, [0, -1]].any() or solid[:, :, [0, -1]].any())
    assert solid.any(axis=2).sum(axis=1).tolist() == [62] * 4
    assert all(np.flatnonzero(each[40]).tolist() == list(range(29, 35)) for each in solid)
    # The arm points right, away, left and towards us, and is no wider when it is nearer.
    ends = [np.flatnonzero(each[4])[[0, -1]].tolist() for each in solid]
    assert ends == [[29, 59], [29, 34], [4, 34], [29, 34]]
    assert np.ptp(views[:, 50, 32, 0].astype(int)) < 25


def test_stages_grow_from_one_spot_and_leave_the_world_grown():
    world, twin = (voxca.load("bush", backend="cpu") for _ in range(2))
    world.save("a.png", stages=3, directions=2, steps=world.rule.scene.steps, size=(48, 48), pitch=0)
    solid = sprites("a.png", 48)[..., 3] > 0
    assert solid.shape[:2] == (3, 2)
    assert (np.diff(solid.sum(axis=(2, 3)), axis=0) > 0).all()
    assert len({np.flatnonzero(each.any(axis=1))[-1] for each in solid.reshape(6, 48, 48)}) == 1
    twin.grow()
    assert world.generation == twin.generation and np.array_equal(world.types(), twin.types())


def test_the_command_line_has_sprites_of_256_pixels():
    model(np.ones((2, 2, 2), np.uint8)).save("a.vox")
    assert (
        cli.main(["run", "a.vox", "--directions", "2", "--samples", "1", "--backend", "cpu", "-o", "a.png"])
        == 0
    )
    assert sprites("a.png", 256).shape[:2] == (1, 2)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.gif", {"directions": 4}, "one .png"),
        ("a.glb", {"directions": 4}, "one .png"),
        ("a.png", {"directions": 0}, "from 1 to 64"),
        ("a.png", {"stages": 4}, "as many steps"),
        ("a.png", {"directions": 4, "target": (0, 0, 0)}, "its own camera"),
        ("a.png", {"directions": 64, "size": (999, 9)}, "smaller sprites"),
    ],
)
def test_an_impossible_sheet_is_refused(name, options, message):
    with pytest.raises(voxca.VoxcaError, match=message):
        model(np.ones((2, 2, 2), np.uint8)).save(name, **options)
    assert not listing()
