"""The pond tool, against a flood worked out by SciPy."""

import numpy as np
import pytest
from scipy import ndimage

import voxca


@pytest.fixture
def lawn(tmp_path):
    (tmp_path / "lawn.toml").write_text(
        'family = "landscape"\nscene = { size = [48, 32, 40], ground = 10, relief = 0 }'
    )
    return voxca.load(tmp_path / "lawn.toml", backend="cpu")


def test_a_pond_fills_its_own_hollow_to_under_the_lowest_way_out(lawn):
    lawn.paint("erase", (10, 2, 10), (25, 9, 20), shape="box")
    lawn.paint("erase", (26, 5, 15), (30, 9, 30), shape="box")
    lawn.paint("erase", (0, 8, 12), (9, 9, 12), shape="box")  # the way out, over ground whose top is at 7
    lawn.paint("erase", (36, 2, 4), (44, 9, 10), shape="box")
    pieces, _ = ndimage.label(lawn.types()[:, :7] == 0)
    lawn.paint("pond", (12, 1, 12))
    water = lawn.types() == lawn.type_names.index("water")
    assert np.array_equal(water[:, :7], pieces == pieces[12, 2, 12]) and not water[:, 7:].any()
    assert lawn.totals()["water"] == water.sum()


def test_level_ground_holds_no_pond(lawn):
    with pytest.raises(voxca.VoxcaError, match="lower the ground"):
        lawn.paint("pond", (20, 9, 20))
    assert not lawn.totals()["water"]


def test_a_pond_with_gentle_banks_keeps_its_water(lawn):
    for radius in (18, 14, 10):
        lawn.paint("lower", (24, 9, 20), radius=radius)
    lawn.paint("pond", (24, 5, 20))
    water = lawn.totals()["water"]
    lawn.step(400)
    assert lawn.totals()["water"] == water > 500
