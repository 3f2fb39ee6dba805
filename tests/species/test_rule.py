"""Reading growth rules: the shorthand, the errors, and the round trips."""

import json

import numpy as np
import pytest

import voxca
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import Tap
from voxca.formats.toml_rule import parse
from voxca.formats.toml_writer import dump
from voxca.sources import read_preset

CHANNELS = """channels = [
    { name = "air" },
    { name = "tip", headed = true, bias = -2 },
    { name = "bark", colour = "#604832" },
    { name = "sap", hidden = true },
]
"""
BARK, EAST, SOUTH, WEST, NORTH, SAP = range(1, 7)


def kernel(taps, write="sap", read="sap", more=""):
    return f'{CHANNELS}[[kernels]]\nwrite = "{write}"\nread = "{read}"\n{more}\ntaps = [\n{taps},\n]\n'


def taps_of(text):
    return parse(text).passes[0].taps


def test_visible_channels_come_first_and_a_headed_one_is_four():
    rule = parse(CHANNELS)
    assert rule.channel_names == ("air", "bark", "tip_east", "tip_south", "tip_west", "tip_north", "sap")
    assert rule.type_names == ("air", "bark")
    assert rule.passes[0].bias == (0, 0, -2, -2, -2, -2, 0)
    assert rule.brush("air") == (255, 0, 0, 0, 0, 0, 0)
    assert rule.seedling == rule.brush("bark") == (0, 255, 0, 0, 0, 0, 0)


def test_to_is_the_opposite_of_from():
    expected = (Tap(SAP, SAP, (-1, -2, 3), 0.5),)
    assert taps_of(kernel("{ to = [1, 2, -3], weight = 0.5 }")) == expected
    assert taps_of(kernel("{ from = [-1, -2, 3], weight = 0.5 }")) == expected


def test_a_quarter_turn_moves_offset_heading_and_window():
    text = kernel("{ from = [2, 1, 0], chance = [0.5, 0.875], shift = 0.25 }", "tip", "tip", 'turn = "right"')
    assert set(taps_of(text)) == {
        Tap(SOUTH, EAST, (2, 1, 0), 1, 128, 224),
        Tap(WEST, SOUTH, (0, 1, 2), 1, 192, 256),
        Tap(WEST, SOUTH, (0, 1, 2), 1, 0, 32),
        Tap(NORTH, WEST, (-2, 1, 0), 1, 0, 96),
        Tap(EAST, NORTH, (0, 1, -2), 1, 64, 160),
    }


def test_around_counts_a_cell_once():
    taps = taps_of(kernel("{ to = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]], around = true }"))
    assert taps == tuple(tap for tap in taps_of(kernel("{ ball = [1, 1, 1] }")) if any(tap.offset))


def test_pick_gives_every_luck_exactly_one_offset():
    taps = taps_of(kernel("{ to = [[1, 0, 0], [0, 1, 0], [0, 0, 1]], pick = true }"))
    assert all(sum(tap.low <= luck < tap.high for tap in taps) == 1 for luck in range(256))
    assert {tap.high - tap.low for tap in taps} == {85, 86}


def test_a_ball_is_the_cells_within_its_radii():
    taps = taps_of(kernel("{ from = [0, 3, 0], ball = [2.5, 0, 2.5] }"))
    disc = {(x, 3, z) for x in range(-3, 4) for z in range(-3, 4) if x * x + z * z <= 6.25}
    assert sorted(tap.offset for tap in taps) == sorted(disc)


def test_the_bias_of_a_separable_rule_is_in_its_last_pass():
    rule = parse("separable = true\n" + kernel("{ from = [0, 2, 0] }", more='pass = "y"'))
    assert [len(each.taps) for each in rule.passes] == [0, 1, 0]
    assert [each.bias[EAST] for each in rule.passes] == [0, 0, -2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (kernel("{}", read="sapp"), r"line 9, kernels\[1\].read: unknown channel 'sapp'; did you mean 'sap'"),
        (kernel("{ wieght = 1 }"), "line 12, .*did you mean 'weight'"),
        (kernel("{ form = [0, 1, 0] }"), "line 12, .*did you mean 'from'"),
        (kernel("{ to = [0, 11, 0] }"), "line 12, .*within 10"),
        (kernel("{ to = [0, 9, 0], ball = [0, 2, 0] }"), "line 12, .*within 10"),
        (kernel("{ to = [0, 1] }"), "line 12, .*three whole numbers"),
        (kernel("{ to = [0, 0.5, 0] }"), "line 12, .*integer"),
        (kernel("{ to = [0, 1, 0], from = [0, 1, 0] }"), "line 12, .*not both"),
        (kernel("{ weight = nan }"), "line 12, .*finite"),
        (kernel("{ weight = 1e30 }"), "line 12, .*less than"),
        (kernel("{ chance = [0.6, 0.2] }"), "line 12, .*low edge first"),
        (kernel("{ chance = [0, 50] }"), "line 12, .*less than or equal to 1"),
        (kernel("{ shift = 0.25 }"), "line 12, .*around = true"),
        (kernel("{}", more='turn = "left"'), "line 10, .*no heading"),
        (kernel("{}", more='pass = "x"'), "line 10, .*separable = true"),
        ("separable = true\n" + kernel("{}"), 'pass = "x"'),
        ("separable = true\n" + kernel("{ to = [1, 1, 0] }", more='pass = "x"'), "off the x axis"),
        (kernel(",\n".join(["{ ball = [10, 10, 10], around = true }"] * 50)), "passes 148,176 taps"),
        ("seedling = { tips = 9 }\n" + CHANNELS, "line 1, .*did you mean 'tip'"),
        ("seedling = { tip = 256 }\n" + CHANNELS, "line 1, .*255"),
        (CHANNELS.replace('"sap"', '"tip_west"'), "line 5, .*already a channel 'tip_west'"),
        (CHANNELS.replace('"sap"', '"a b"'), "line 5, .*not a name"),
        (CHANNELS.replace(", hidden = true", ""), "line 5, .*needs a colour"),
        (CHANNELS.replace("-2", "[1, 2]"), "line 3, .*one number, or four"),
        (CHANNELS.replace('"#604832"', '"#604832", brush = { sap = 9 }'), "line 4, .*paints air"),
        (
            CHANNELS[:-2] + "".join(f'{{ name = "{n}", headed = true }},' for n in "abcdefg") + "]",
            "35 channels",
        ),
        ("channels = []", "air, first"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(voxca.VoxcaError, match=message):
        parse(text)


@pytest.mark.parametrize("name", voxca.presets())
def test_every_preset_survives_toml_and_json(name):
    rule = read_preset(name)
    assert parse(dump(rule)) == rule
    assert type(rule).parse(json.loads(json.dumps(rule.plain()))) == rule


def test_awkward_text_survives_toml():
    rule = parse(CHANNELS.replace("sap", "sève")).edited(description='a "b"\\\n\x7f ☘', seedling={"sève": 1})
    assert parse(dump(rule)) == rule


@pytest.mark.parametrize("shapes", [[(3, 3, 3)], [(1, 1, 5), (1, 5, 1), (5, 1, 1)]])
def test_classic_weights_survive_to_the_last_bit(shapes):
    random = np.random.default_rng(5)
    arrays = [(random.normal(size=(4, 4, *shape)) ** 7).clip(-9, 9).astype(np.float32) for shape in shapes]
    rule = parse(dump(GrowthRule.classic(arrays)))
    for array, each in zip(arrays, rule.passes, strict=True):
        rebuilt = np.zeros_like(array)
        for tap in each.taps:
            z, y, x = np.array(tap.offset[::-1]) + np.array(array.shape[2:]) // 2
            rebuilt[tap.write, tap.read, z, y, x] = tap.weight
        assert np.array_equal(rebuilt, array)


def test_a_copy_does_not_keep_stale_taps():
    rule = parse(kernel("{}"))
    assert rule.passes[0].taps
    assert not rule.model_copy(update={"kernels": ()}).passes[0].taps
