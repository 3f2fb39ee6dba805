"""Editing one tap or bias changes that and nothing else."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import voxca
from voxca.automata.growth.taps import Tap
from voxca.formats.toml_rule import parse
from voxca.formats.toml_writer import dump
from voxca.sources import read_preset

RULES = {name: read_preset(name) for name in ("oak", "pine", "birch", "palm", "maze", "cypress", "poplar")}
OAK = RULES["oak"]
SAP, EAST = OAK.channel_names.index("sap"), OAK.channel_names.index("limb_east")


def difference(before, after, index=0):
    """The taps that went, and those that came."""
    old, new = (Counter(counting(rule, index)) for rule in (before, after))
    return sorted((old - new).elements()), sorted((new - old).elements())


def counting(rule, index):
    """Without the taps that do nothing until a dial is turned."""
    return [tap for tap in rule.sums[index].taps if (tap.weight or tap.gate) and tap.low < tap.high]


@st.composite
def taps(draw):
    rule = RULES[draw(st.sampled_from(list(RULES)))]
    index = draw(st.integers(0, len(rule.sums) - 1))
    return rule, index, draw(st.sampled_from(counting(rule, index)))


@settings(max_examples=50)
@given(taps(), st.sampled_from([{"weight": 0.123}, {"low": 3, "high": 77}]))
def test_one_tap_changes_alone(chosen, change):
    rule, index, old = chosen
    new = old._replace(**change)
    edited = rule.with_tap(index, old, new, symmetric=False)
    assert difference(rule, edited, index) == ([old], [new])
    assert difference(rule, rule.with_tap(index, old, None, symmetric=False), index) == ([old], [])
    assert sum(kernel not in edited.kernels for kernel in rule.kernels) <= 2
    assert parse(dump(edited)).passes == edited.passes


@settings(max_examples=50)
@given(taps())
def test_a_symmetric_drag_changes_only_turned_copies(chosen):
    rule, index, old = chosen
    new = old._replace(weight=0.123)
    edited = rule.with_tap(index, old, new, symmetric=True)
    went, came = difference(rule, edited, index)
    assert new in came
    assert {(tap.offset[1], tap.offset[0] ** 2 + tap.offset[2] ** 2) for tap in went + came} == {
        (old.offset[1], old.offset[0] ** 2 + old.offset[2] ** 2)
    }
    assert {tap.weight for tap in came} == {0.123}
    assert {tap._replace(weight=0.123) for tap in went} <= set(came)


def test_a_symmetric_window_keeps_its_shift():
    old = next(tap for tap in OAK.passes[0].taps if tap[:3] == (EAST + 1, EAST + 1, (1, 0, 0)))
    edited = OAK.with_tap(0, old, old._replace(low=70, high=80), symmetric=True)
    _, came = difference(OAK, edited)
    assert [(tap.write - EAST, tap.low) for tap in came] == [(0, 6), (1, 70), (2, 134), (3, 198)]
    assert len(edited.kernels) == len(OAK.kernels)


def test_a_new_symmetric_tap_is_four_and_goes_as_one():
    new = Tap(SAP, EAST, (3, 1, 0), 0.5)
    edited = OAK.with_tap(0, None, new, symmetric=True)
    turned = [(3, 1, 0), (0, 1, 3), (-3, 1, 0), (0, 1, -3)]
    assert difference(OAK, edited) == ([], [Tap(SAP, EAST + n, at, 0.5) for n, at in enumerate(turned)])
    assert edited.with_tap(0, new, None, symmetric=True) == OAK


def test_a_bias_changes_for_one_heading_or_all():
    usual = OAK.passes[0].bias[EAST]
    assert OAK.with_bias(EAST + 1, -9, symmetric=False).passes[0].bias[EAST : EAST + 4] == (
        usual,
        -9,
        usual,
        usual,
    )
    edited = OAK.with_bias(EAST + 1, -9, symmetric=True)
    assert edited.passes[0].bias[EAST : EAST + 4] == (-9,) * 4
    assert edited.with_bias(EAST, usual, symmetric=True) == OAK


@pytest.mark.parametrize("tap", [Tap(SAP, SAP, (11, 0, 0), 1), Tap(SAP, SAP, (2, 0, 0), float("inf"))])
def test_an_edit_out_of_bounds_is_refused(tap):
    with pytest.raises(voxca.VoxcaError, match="cannot make that edit"):
        OAK.with_tap(0, None, tap)
