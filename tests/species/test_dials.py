"""Dials, the expressions that use them, and rule files that keep their comments."""

import copy
import math
import pickle
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxca
from voxca.automata.growth.mutation import mutated
from voxca.automata.growth.taps import Tap
from voxca.cli import main
from voxca.core import expressions
from voxca.formats.toml_rule import parse
from voxca.formats.toml_writer import dump

POLE = """\
# A pole as tall as its dial.
seedling = { tip = "height" }
channels = [
    { name = "air", brush = {} },
    # The bark darkens with age.
    { name = "bark", colour = "curve(age, 0, #c8c8c8, 1, #000000)", bias = "0 * age" },
    { name = "gold", colour = "#e0a020", material = "leaf", tones = { colours = ["#705010", "#e0a020"] } },
    { name = "tip", hidden = true, bias = -1 },  # counts down
]
kernels = [
    # The tip climbs.
    { write = "tip", read = "tip", taps = [{ to = [0, 1, 0], weight = "age ^ 0" }] },
    # It leaves bark.
    { write = "bark", read = "tip", taps = [{ weight = "255 / (2 - age)" }] },
    { write = "bark", read = "bark", taps = [{ weight = 1 }] },
]

[dials]
height = { value = 10, low = 2, high = 40, description = "In cells" }  # try 30
age = { value = 0, low = 0, high = 2 }

[formulas]
room = "height + 2"

[scene]
size = [3, "room", 3]
steps = "room"
"""
COMMENTS = ["# A pole", "# The bark darkens", "# counts down", "# The tip climbs", "# It leaves", "# try 30"]


@pytest.fixture
def pole(tmp_path):
    (tmp_path / "pole.toml").write_text(POLE)
    return tmp_path / "pole.toml"


def arithmetic():
    """Pairs of an expression and its value, built side by side."""
    numbers = st.integers(1, 9).map(lambda n: (str(n), n)) | st.just(("x", 1.5))
    ways = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b}

    def joined(sign, a, b):
        return (f"({a[0]} {sign} {b[0]})", ways[sign](a[1], b[1]))

    return st.recursive(
        numbers, lambda parts: st.builds(joined, st.sampled_from("+-*"), parts, parts), max_leaves=8
    )


@settings(max_examples=60)
@given(arithmetic())
def test_an_expression_is_ordinary_arithmetic(pair):
    assert math.isclose(expressions.number(pair[0], {"x": 1.5}), pair[1], rel_tol=1e-8, abs_tol=1e-8)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2 ^ 2 + 2 * 3 ^ 2", 14),
        ("min(3, 1, 2) + max(abs(-4), round(2.6)) / 8", 1.5),
        ("curve(-1, 0, 5, 2, 9) + curve(0.5, 0, 5, 2, 9) + curve(3, 0, 5, 2, 9)", 20),
    ],
)
def test_powers_and_functions(text, value):
    assert expressions.number(text, {}) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 +", "is not an expression"),
        ("", "is not an expression"),
        ("1,5", "full stop"),
        ("3 # 4", "is not an expression"),
        ("hieght", "unknown dial 'hieght'; did you mean 'height'"),
        ("1 / (height - 10)", "divides by zero"),
        ("0 ^ -1", "divides by zero"),
        ("(-1) ^ 0.5", "root of a negative"),
        ("9 ^ 9 ^ 9", "enormous"),
        ("1e999", "enormous"),
        ("1" + "0" * 299, "enormous"),
        ("height * 1e6", "gives 1e\\+07, which should be less"),
        ("(" * 140 + "1" + ")" * 139, "is not an expression"),
        ("1+" * 5000 + "1", "300 characters"),
        ("height.real", "is not an expression"),
        ("len(height)", "is not an expression"),
        ("curve(1, 2)", "write curve"),
        ("#ff0000 * 2", "only through curve"),
        ("#ff0000", "is a colour"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_expression_gets_one_line_that_names_it(text, cause):
    with pytest.raises(
        voxca.VoxcaError, match=rf"^line 12, kernels\[1\].taps\[1\].weight: .*{cause}"
    ) as error:
        parse(POLE.replace("age ^ 0", text))
    assert "\n" not in str(error.value) and len(str(error.value)) < 250


def test_the_tree_its_size_and_its_colour_follow_the_dials(pole):
    world = voxca.load(pole, backend="cpu", dials={"height": np.int64(31), "age": 0.5})
    world.grow()
    assert (world.size, world.generation, world.totals()["bark"]) == ((3, 33, 3), 33, 31)
    assert world.palette[1].colour == "#646464"
    assert world.materials == ("air", "wood", "leaf")
    dial = world.dials["height"]
    assert (dial.value, dial.low, dial.high, dial.description) == (31, 2, 40, "In cells")
    world.grow()
    assert world.generation == 33


@pytest.mark.parametrize(
    ("dials", "message"),
    [
        ({"hight": 3}, "unknown dial 'hight'; did you mean 'height'"),
        ({"height": 41}, "dial 'height' cannot be 41; choose from 2 to 40"),
        ({"height": math.nan}, "dial 'height' cannot be nan"),
        ({"height": "tall"}, "dial 'height' cannot be 'tall'"),
        ({"age": 2}, r"weight: '255 / \(2 - age\)' divides by zero"),
        ([("height", 3)], "dials are a dict"),
    ],
)
def test_a_bad_dial_is_named(pole, dials, message):
    with pytest.raises(voxca.VoxcaError, match=message):
        voxca.load(pole, backend="cpu", dials=dials)


def test_set_on_the_command_line(pole, capsys):
    assert main(["run", str(pole), "--backend", "cpu", "--set", "Height = 17", "--set", "age=1"]) == 0
    assert "17 bark" in capsys.readouterr().out
    for source, setting in [(pole, "height"), (pole, "age=0,5"), (pole, "height=99"), ("life", "height=9")]:
        assert main(["run", str(source), "--backend", "cpu", "--set", setting]) == 2
        assert capsys.readouterr().err.count("\n") == 1


def test_dials_survive_a_save_and_a_saved_tree_can_be_redialled(pole, tmp_path):
    world = voxca.load(pole, seed=5, backend="cpu", dials={"height": 20})
    world.grow()
    for name in ("saved.voxca", "saved.toml"):
        world.save(tmp_path / name)
        assert voxca.load(tmp_path / name, backend="cpu").rule.plain() == world.rule.plain()
    assert pickle.loads(pickle.dumps(world.rule)).plain() == copy.deepcopy(world.rule).plain()
    with pytest.warns(voxca.VoxcaWarning, match="starts again"):
        again = voxca.load(tmp_path / "saved.voxca", backend="cpu", dials={"height": 30})
    again.grow()
    assert (again.seed, again.totals()["bark"]) == (5, 30)


def test_an_edited_rule_keeps_its_comments_and_its_other_expressions():
    rule = parse(POLE)
    assert dump(rule) == POLE
    bark, tip = rule.channel_names.index("bark"), rule.channel_names.index("tip")
    keeps = Tap(bark, bark, (0, 0, 0), 1.0)
    edited = (
        rule.with_dials({"height": 25})
        .with_colour("gold", "#2060c0")
        .with_tap(0, keeps, keeps._replace(weight=2.0))
        .with_tap(0, None, Tap(tip, bark, (1, 0, 0), -0.5))
        .with_bias(tip, -2)
        .with_channel("sap", hidden=True)
    )
    for each in (edited, mutated(edited, np.random.default_rng(1))):
        text = dump(each)
        assert parse(text).plain() == each.plain()
        assert all(comment in text for comment in COMMENTS)
    data = tomllib.loads(dump(edited))
    assert data["channels"][2]["tones"]["colours"] == ["#103060", "#2060c0"]
    assert (data["channels"][1]["bias"], data["kernels"][0]["taps"][0]["weight"]) == ("0 * age", "age ^ 0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'channels = [{ name = "air" }]\n\n[[kernels]]\n',
            r"line 3, kernels\[1\].write: this value is missing",
        ),
        ('"\\u001b[31mRED" = 1', r"\\x1b\[31mRED'?: unknown key"),
        (POLE.replace("value = 10", "value = 50"), "dials.height: 50 is not from 2 to 40"),
        (POLE.replace("age = {", '"old age" = {'), "dials.old age: this is not a name"),
        (POLE.replace("room =", "age ="), "formulas.age: there is already a dial"),
        (POLE.replace("height + 2", "room + 2"), "formulas.room: unknown dial 'room'"),
    ],
    ids=range(6),
)
def test_a_malformed_file_gets_a_printable_line(text, message):
    with pytest.raises(voxca.VoxcaError, match=message) as error:
        parse(text)
    assert str(error.value).isprintable()


def test_the_first_files_with_dials_tones_steering_and_a_mould_open_whole():
    """Never replace these fixtures: add others."""
    stem = Path(__file__).parents[1] / "files" / "fixtures" / "growth-directed"
    saved, regrown = (voxca.load(stem.with_suffix(suffix), backend="cpu") for suffix in (".voxca", ".toml"))
    assert saved.rule.plain() == regrown.rule.plain()
    assert (saved.generation, saved.dials["lean"].value, saved.dials["lean"].default) == (12, 0.4, 0)
    with np.load(f"{stem}-grown.npz") as recorded:
        for world in (saved, regrown):
            world.grow()
            assert np.array_equal(world.types(), recorded["types"])
            assert np.array_equal(world.simulation.drawn().cells.unpack(), recorded["looks"])
