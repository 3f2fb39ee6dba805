"""Rule strings, presets, tools, and changing the rule of a running world."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxca
from voxca.automata.life import notation
from voxca.automata.life.rule import from_notation, looks_like_notation

PRESETS = [name for name in voxca.presets() if name.startswith("life")]


@pytest.mark.parametrize(
    "spellings",
    [
        ("B3/S23", "b3/s23", " B3S23 ", "S23/B3", "B3 / S32", "B3/S23/2"),
        ("B2/S/C3", "B2/S/3", "b2/s/g3"),
        ("5-7/6/2/M", "5,6,7/6/2/m", "5\N{EN DASH}7 / 6 / 2 / Moore", "3D5..7/6", "3d5, 6, 7/6", "3D5-7/6M"),
        ("0-6/1,3/2/N", "0-6/1,3/2/VN", "3D0..6/1,3F", "3D0..6/1,3v"),
        ("/4/2/M", "3D/4"),
    ],
)
def test_spellings_of_one_rule(spellings):
    assert all(map(looks_like_notation, spellings))
    assert len({notation.parse(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("B9/S23", "birth count 9 is more than a cell's 8 neighbours"),
        ("B3/X23", "like B3/S23"),
        ("4/4/5", "four parts"),
        ("4/4/5/Q", "unknown neighbourhood 'Q'"),
        ("4/4/1/M", "from 2 to 256"),
        ("4/4/many/M", "from 2 to 256"),
        ("27/4/5/M", "survival count 27"),
        ("4/7/5/N", "6 neighbours"),
        ("9-4/4/5/M", "backwards"),
        ("1 2/4/5/M", "survival has '1 2'"),
        ("3D4,7", "like 3D4,7/5,8"),
        ("3D4/13H", "12 neighbours"),
        ("3D4/5Z", "unknown neighbourhood 'Z'"),
    ],
)
def test_a_bad_string_says_what_is_wrong(text, cause):
    with pytest.raises(voxca.VoxcaError, match=cause):
        voxca.load(text, backend="cpu")


@pytest.mark.parametrize("text", ["oak", "sandbox-3d", "birch", "3d/tree.vox", "2026/a.RLE3", "/tmp/x"])
def test_presets_and_paths_are_not_rule_strings(text):
    assert not looks_like_notation(text)


@settings(max_examples=300)
@given(st.text("BS3D0129/,-. MNVHC²", max_size=12))
def test_any_string_gives_a_rule_or_a_message(text):
    with contextlib.suppress(voxca.VoxcaError):
        assert from_notation(text).counting.states >= 2


@pytest.mark.parametrize(
    "source", [*PRESETS, "B3/S23", "B2/S", "4/4/5/M", "13-26/13-14,17-19/2/M", "4-7/6-8/10/M", "3D4,7/5,8"]
)
def test_a_start_is_still_lively_when_its_scene_is_ready(source):
    world = voxca.load(source, seed=7, backend="cpu")
    world.step(world.rule.scene.steps)
    before = world.types()
    world.step()
    assert 500 < np.count_nonzero(before) < 0.7 * before.size
    assert not np.array_equal(world.types(), before)


@pytest.mark.parametrize("size", [(1, 1, 1), (7, 2, 5)])
def test_presets_load_at_any_size(size):
    for name in PRESETS:
        world = voxca.load(name, size, backend="cpu")
        world.step(2)
        assert world.types().shape == size[::-1]


def test_a_running_world_survives_a_change_of_states_and_dimension(backend):
    world = voxca.load("4/4/5/M", (21, 9, 6), backend=backend)
    world.step(2)
    types = world.types()
    assert types.max() == 3
    for text, ages, states in (("4/4/200/M", 127, 200), ("4/4/3/M", 5, 3), ("B3/S23", 2, 2)):
        world.set_rule(world.rule.edited(rule=text, ages=ages))
        types[types >= states] = 0
        assert np.array_equal(world.types(), types)
        assert len(world.type_names) == len(world.simulation.palette) == states
    world.step()
    assert world.generation == 3
    world.act("new soup")
    assert world.size[2] == 1
    assert world.types().any()


def test_a_snapshot_resumes_on_another_back_end(backend):
    world = voxca.load("life-coral", 30, backend="cpu")
    world.step(5)
    copy = voxca.World(world.snapshot(), backend=backend)
    for each in (world, copy):
        each.step(5)
    assert world.fields()["age"].max() > 5
    assert all(np.array_equal(field, copy.fields()[name]) for name, field in world.fields().items())


def test_tools(backend):
    world = voxca.load("4/4/5/M", (23, 9, 18), backend=backend)
    world.act("clear")
    world.paint("alive", (3, 2, 1), (40, 5, 16), shape="box")
    world.paint("erase", (5, 3, -4), (5, 3, 30))
    world.paint("alive", (-9, -9, -9), radius=2)
    expected = np.zeros((18, 9, 23))
    expected[1:17, 2:6, 3:] = 1
    expected[:, 3, 5] = 0
    assert np.array_equal(world.types(), expected)
    world.paint("soup", (0, 7, 0), (22, 8, 17), shape="box")
    assert 0.1 < world.types()[:, 7:].mean() < 0.2


def test_a_state_that_the_rule_lacks_is_refused():
    world = voxca.load("life", (4, 4), backend="cpu")
    with pytest.raises(voxca.VoxcaError, match="below 2"):
        world.set_fields({"state": np.full((1, 4, 4), 2)})
