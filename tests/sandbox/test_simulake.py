import contextlib
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxca
from tests.sandbox.scenes import rule_of
from voxca.formats import simulake

RULE = rule_of()
ROWS = [[(9, 0), (7, 0), (5, 1), (5, 0.25), (6, 0)], [(2, 0.5), (3, 1), (4, 0), (8, 0), (1, 0)]]
"""(type, mass), bottom row first."""


def packed(width, height, cells):
    return struct.pack("<3I", width, height, len(cells[0])) + np.array(cells, "<f4").tobytes()


BY_ROWS = packed(5, 2, [cell for row in ROWS for cell in row])
BY_COLUMNS = packed(5, 2, [(*ROWS[y][x], 0, 0) for x in (4, 3, 2, 1, 0) for y in (1, 0)])


@pytest.mark.parametrize("data", [BY_ROWS, BY_COLUMNS], ids=["stride 2", "stride 4"])
def test_both_layouts_open_upright(data, tmp_path):
    (tmp_path / "grid.dat").write_bytes(data)
    world = voxca.load(tmp_path / "grid.dat", backend="cpu")
    assert np.array(world.type_names)[world.types()[0]].tolist() == [
        ["stone", "sand", "water", "air", "oil"],
        ["smoke", "fire", "greek_fire", "jet_fuel", "air"],
    ]
    assert world.totals()["water"] == 1.25
    assert world.fields()["age"][0, 1, :2].tolist() == [4, 0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "too few"),
        (BY_ROWS[:-3], "the file has 89"),
        (b"some other program's data", "not a Simulake grid"),
        (struct.pack("<3I", 30000, 30000, 2), "takes 7,200,000,012 bytes"),
        (struct.pack("<3I", 2**31, 0, 2), "a side is"),
        (packed(1, 1, [(2.5, 0)]), "type 2.5"),
        (packed(1, 1, [(5, np.nan)]), "mass of nan"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(voxca.VoxcaError, match=cause):
        simulake.read(data, RULE)


@given(st.integers(0, len(BY_ROWS)), st.binary(max_size=8))
def test_a_damaged_file_opens_or_is_refused(at, junk):
    with contextlib.suppress(voxca.VoxcaError):
        snapshot = simulake.read(BY_ROWS[:at] + junk + BY_ROWS[at + len(junk) :], RULE)
        assert np.prod(snapshot.size) in (5, 10)


@given(st.lists(st.tuples(st.integers(1, 9), st.floats(0, 2, width=32)), min_size=1, max_size=40))
def test_water_keeps_its_mass(cells):
    water = simulake.read(packed(len(cells), 1, cells), RULE).fields["water"].unpack()
    assert water.ravel() / 2048 == pytest.approx([mass * (kind == 5) for kind, mass in cells], abs=1e-3)
