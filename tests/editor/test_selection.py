from types import SimpleNamespace

import numpy as np
import pytest

import voxca
from tests.growth.reference import make_rule
from voxca import breeding
from voxca.app.session.messages import Messages
from voxca.app.ui.kernel_editor.selection import Selection
from voxca.automata.growth.mutation import mutated
from voxca.automata.growth.taps import Tap
from voxca.sources import read_preset


@pytest.fixture
def selection():
    session = SimpleNamespace(rule=make_rule(3, [(1, 2, (1, 0, 0), 0.5, (0.25, 0.5))]), messages=Messages())
    session.set_rule = lambda rule: setattr(session, "rule", rule)
    selection = Selection(session)
    selection.follow_rule()
    return selection


def weights(selection):
    return {offset: [tap.weight for tap in taps] for offset, taps in selection.kernel().items()}


def test_a_drag_through_zero_keeps_the_window(selection):
    selection.symmetric = False
    for weight in (0.1, 0, -0.2):
        selection.set_weight(weight)
        selection.follow_rule()
    assert selection.rule.passes[0].taps == (Tap(1, 2, (1, 0, 0), -0.2, 64, 128),)


def test_a_symmetric_edit_reaches_all_four_headings(selection):
    selection.choose_offset((2, 1, 0))
    selection.set_weight(3)
    turned = {(2, 1, 0): [3], (0, 1, 2): [3], (-2, 1, 0): [3], (0, 1, -2): [3]}
    assert weights(selection) == turned | {(1, 0, 0): [0.5]}
    selection.remove_tap()
    assert weights(selection) == {(1, 0, 0): [0.5]}


def test_a_new_channel_is_chosen_and_takes_taps(selection):
    selection.add_channel("petal", visible=True)
    selection.follow_rule()
    selection.add_tap()
    names = selection.rule.channel_names
    assert "petal" in selection.rule.type_names and (names.index("petal"), 1) in selection.pairs()
    selection.add_channel("petal", visible=False)
    assert selection.rule.channel_names == names


def test_windows_and_biases_are_set(selection):
    selection.symmetric = False
    selection.set_window(0, 200)
    selection.set_bias(-7.5)
    (only,) = selection.rule.passes
    assert (only.taps[0].low, only.taps[0].high, only.bias) == (0, 200, (0, -7.5, 0))


def test_mutation_keeps_disjoint_windows_disjoint():
    rule = make_rule(2, [(1, 1, (x, -1, 0), 1, (x / 4, x / 4 + 0.25)) for x in range(4)])
    mutants = [mutated(rule, np.random.default_rng(seed)) for seed in range(20)]
    for mutant in mutants:
        assert [luck for tap in mutant.passes[0].taps for luck in range(tap.low, tap.high)] == list(
            range(256)
        )
    assert any(mutant.passes[0].taps[0].high != 64 for mutant in mutants)


def test_mutate_offers_rules_that_live_fit_the_grid_and_come_to_rest():
    rule = read_preset("bush")
    size = rule.scene.size
    offers = list(filter(None, breeding.mutants(rule, size, 1, np.random.default_rng(0))))
    assert len(offers) == breeding.OFFERS
    for offer in offers:
        world = voxca.World(offer.rule, size, 1, "cpu")
        world.step(10 * rule.scene.steps)
        assert offer.rule != rule and 20 <= np.count_nonzero(world.types()) <= np.prod(size) / 4
        assert np.array_equal(world.types(), offer.types())


def test_mutate_never_offers_a_rule_that_goes_on_swelling():
    creeping = [(1, 1, (0, 0, 0), 1), (1, 1, (0, -1, 0), 0.02), (1, 1, (1, 0, 0), 0.02)]
    rule = make_rule(2, creeping).edited(seedling={"c1": 255}, scene={"steps": 10})
    assert not any(breeding.mutants(rule, (16, 32, 16), 1, np.random.default_rng(0)))
