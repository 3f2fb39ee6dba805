import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import voxca
from voxca.automata.life.rule import from_notation
from voxca.formats import rle

GLIDER = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
BAYS = "3D version=1 size=20 pos=8,7,6 gen=5\n# Bays\nx=3 y=3 z=2 rule=3D5..7/6\nbo$2bo$3o/bo$2bo$3o!\n"


def opened(text):
    return voxca.World(rle.read(text), backend="cpu")


def test_a_2d_pattern_is_upright_with_room_round_it():
    world = opened(GLIDER)
    start = world.types()
    _, y, x = np.argwhere(start).min(axis=0)
    assert start[0, y : y + 3, x : x + 3].tolist() == [[1, 1, 1], [0, 0, 1], [0, 1, 0]]
    world.step(120)
    assert np.array_equal(world.types(), np.roll(start, (-30, 30), (1, 2)))


def test_a_3d_pattern_keeps_its_grid_place_and_generation():
    world = opened(BAYS)
    start = world.types()
    assert (world.size, world.generation) == ((20, 20, 20), 5)
    assert np.argwhere(start)[0].tolist() == [6, 7, 9]
    world.step(4)
    assert np.array_equal(world.types(), np.roll(start, (1, 1), (1, 2)))


@pytest.mark.parametrize(
    "text",
    [
        GLIDER.replace("\n", "\r\n"),
        GLIDER.replace("\n", "\r"),
        "\n#C café \u2028 x = 9!\n  X=3,Y=3,Rule=b3/s23  \n\nbo $ 2\nbo$\n# note\n3o!\nwords after the end",
        "x = 3, y = 3\nbob$bbo$ooo!",
        "x = 3, y = 3, rule = 23/3  # old style\n.A$2.A$3A!",
        "x = 0, y = 0, rule = Life\nbo$2bo$3o!",
        "bo$2bo$3o!",
    ],
)
def test_other_spellings_give_the_same_world(text):
    world, clean = opened(text), opened(GLIDER)
    assert world.rule.counting == clean.rule.counting
    assert np.array_equal(world.types(), clean.types())


def test_a_count_may_span_lines():
    assert opened("x = 12, y = 1\n1\n2\no!").totals()["alive"] == 12


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("<html>Not found!</html>", "no header"),
        ("x = 99999999, y = 99999999\no!", "limit"),
        ("x = 30000, y = 30000\no!", "limit"),
        ("x = 1, y = 1, rule = B3/S23:T30000,30000\no!", "limit"),
        (BAYS.replace("size=20", "size=5000"), "limit"),
        ("x = 0, y = 0\n999999999o!", "limit"),
        ("x = 3, y = 3\n999999999o!", "limit"),
        ("x = 3, y = 3\n" + "$" * 10**6 + "!", "limit"),
        ("x = 3, y = 3\n" + "9" * 5000 + "o!", "run count"),
        ("x = 3, y = 3\no/o!", "another layer"),
        ("x = 3, y = 3\no$2k!", "row 2 .* '2k'"),
        ("x = 3, y = 3\nC!", "only 2 states"),
        ("x = three, y = 3\no!", "x is 'three'"),
        ("x = -3, y = 3\no!", "0 or more"),
        ("x = 1, y = 1, rule = B3/S23:K9,9\no!", "torus"),
        ("x = 1, y = 1, rule = B3/X23\no!", "not a life rule"),
        ("x = 1, y = 1, rule = LifeHistory\nF!", "boundary cells"),
        (BAYS.replace("pos=8", "pos=18"), "does not fit"),
        (BAYS.replace("version=1", "version=2"), "upgrade"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(voxca.VoxcaError, match=cause):
        rle.read(text)


def test_written_text():
    assert rle.write(rle.read(BAYS), True) == BAYS.replace("# Bays\n", "").replace("5..7", "5,6,7")
    assert rle.write(rle.read(GLIDER), False).endswith("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n")


@pytest.mark.parametrize(
    ("rule", "size", "three_d", "cause"),
    [
        ("4/4/5/M", (4, 4, 4), True, "dying states"),
        ("B3/S23", (4, 4, 4), False, "layers"),
        ("B3/S23", (4, 4), True, "use .rle$"),
        ("3D4/5", (4, 4, 4), False, "use .rle3"),
    ],
)
def test_what_the_formats_cannot_hold_is_refused(rule, size, three_d, cause):
    with pytest.raises(voxca.VoxcaError, match=cause):
        rle.write(voxca.World(from_notation(rule), size, backend="cpu").snapshot(), three_d)


@settings(max_examples=80)
@given(st.data(), st.sampled_from(["B3/S23", "B2/S/C200H", "3D3/3H", "4/4-6/2/N"]))
def test_round_trip(data, text):
    rule = from_notation(text).edited(edges=data.draw(st.sampled_from(["torus", "dead", "alive"])))
    flat, states = rule.counting.flat, rule.counting.states
    shape = data.draw(st.tuples(st.integers(1, 1 if flat else 6), st.integers(1, 14), st.integers(1, 30)))
    world = voxca.World(rule, shape[::-1], backend="cpu")
    world.set_types(data.draw(arrays(np.uint8, shape, elements=st.integers(0, states - 1))))
    world.step(data.draw(st.integers(0, 1)))
    written = rle.write(world.snapshot(), not flat)
    copy = opened(written)
    assert max(map(len, written.splitlines())) <= 70
    assert np.array_equal(copy.types(), world.types())
    assert (copy.generation, copy.rule.counting, copy.rule.edges) == (
        world.generation,
        rule.counting,
        rule.edges,
    )


@pytest.mark.filterwarnings("ignore::voxca.VoxcaWarning")
@settings(max_examples=300)
@given(
    st.sampled_from([GLIDER, BAYS]),
    st.integers(0, 90),
    st.integers(0, 9),
    st.text("09bo$/!,=-:T#\n x²", max_size=3),
)
def test_damage_gives_a_world_or_a_message(text, at, cut, junk):
    with contextlib.suppress(voxca.VoxcaError):
        snapshot = rle.read(text[:at] + junk + text[at + cut :])
        assert snapshot.fields["state"].shape == snapshot.size[::-1]
