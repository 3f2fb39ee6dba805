"""What the trees with dials promise, for any seed and any setting."""

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.growth import reference
from tests.species.standards import SPECIES, ends_of, is_at_rest, made_of, mature
from voxca.sources import read_preset

DECIDUOUS = ["maple", "cherry", "poplar", "acacia", "baobab"]
RELEASED = ["oak", "pine", "birch", "willow", "palm", "bush", "autumn", "cypress"]


def random_dials(name, rng):
    """Half of them at an end of their range."""
    dials = read_preset(name).dials.items()
    return {key: rng.choice([d.low, d.high, d.value, rng.uniform(d.low, d.high)]) for key, d in dials}


def clear_of_the_grid(world):
    low, high = world.bounds()
    return min(low[0], low[2], *np.subtract(world.size, high)) > 0


def check_is_whole(world):
    types = world.types(world.bounds())
    wood = made_of(world, "wood", types)
    assert wood[:, 0].any() and world.bounds()[0][1] == 0
    assert ndimage.label(wood)[1] == 1
    assert ndimage.label(types)[1] == 1


@pytest.mark.parametrize("name", SPECIES)
def test_any_setting_gives_a_whole_tree_of_the_height_asked_for(name):
    rng = np.random.default_rng(SPECIES.index(name))
    for height in (16, 16, 17, 19, 23, 30, 45):
        dials = random_dials(name, rng) | {"height": height}
        world = mature(name, int(rng.integers(2**32)), **dials)
        assert abs(world.bounds()[1][1] / height - 1) <= 0.15, dials
        assert clear_of_the_grid(world), dials
        check_is_whole(world)
        world.step()
        assert world.simulation.awake == 0, dials


@pytest.mark.parametrize("name", SPECIES)
def test_the_tallest_is_whole_and_has_more_branches(name):
    slim = {"spread": 0.5, "girth": 0.5, "foliage": 0}  # the cheapest to grow
    small, tall = (mature(name, height=height, **slim) for height in (24, 240))
    assert abs(tall.bounds()[1][1] / 240 - 1) <= 0.15
    assert clear_of_the_grid(tall)
    check_is_whole(tall)
    assert ends_of(tall) > 4 * ends_of(small)


@pytest.mark.parametrize("name", SPECIES)
def test_every_generation_is_a_young_tree_in_leaf(name):
    world = voxca.load(name, backend="cpu", dials={"height": 32})
    while world.generation < world.rule.scene.steps:
        totals = list(zip(world.materials, world.totals().values(), strict=True))
        leaf, wood = (sum(n for material, n in totals if material == each) for each in ("leaf", "wood"))
        assert leaf > wood / 3, world.generation
        if world.generation % 7 == 3:
            check_is_whole(world)
        world.step()


def shape_of(name, **dials):
    world = mature(name, **dials)
    z, y, x = np.nonzero(world.types())
    wood, leaf = made_of(world, "wood")[:, 4].sum(), made_of(world, "leaf").sum()
    offset = x.mean() - world.size[0] // 2
    return {
        "width": x.std() + z.std(),
        "bole": wood,
        "leaf": leaf,
        "x": offset,
        "y": y.mean(),
    }


@pytest.mark.parametrize("name", SPECIES)
def test_each_dial_does_what_it_says(name):
    def more(dial, measure, low, high):
        less, more = (shape_of(name, height=36, **{dial: value})[measure] for value in (low, high))
        return more - less if measure in "xy" else more / less

    assert more("spread", "width", 0.5, 1.5) > 1.3
    assert more("girth", "bole", 0.5, 2) > 4
    assert more("foliage", "leaf", 0.3, 2) > 2
    assert more("lean", "x", -1, 1) > 5
    assert more("droop", "y", 0, 1) < 0
    assert shape_of(name, height=36, gnarl=0) != shape_of(name, height=36, gnarl=1)
    assert ("season" in read_preset(name).dials) == (name in DECIDUOUS)


@pytest.mark.parametrize("name", DECIDUOUS)
def test_the_seasons_change_the_leaves_and_never_the_wood(name):
    spring, summer, autumn, winter = (mature(name, height=24, season=s) for s in (0, 0.4, 0.75, 1))
    assert all(np.array_equal(made_of(summer, "wood"), made_of(w, "wood")) for w in (spring, autumn, winter))
    assert made_of(autumn, "leaf").any() and not made_of(winter, "leaf").any()
    leaf = summer.type_names.index("leaf")
    (r, g, _), (red, green, _) = (bytes.fromhex(w.palette[leaf].colour[1:]) for w in (summer, autumn))
    assert g > r and red > green and spring.palette[leaf] != summer.palette[leaf]


@pytest.mark.parametrize("name", SPECIES)
def test_no_dial_changes_which_taps_there_are(name):
    """The fused kernel is compiled for those, so a dial never waits for it."""

    def structure(rule):
        return [(*tap[:3], tap.gate is None, tap.competes) for tap in rule.sums[0].taps]

    rule, rng = read_preset(name), np.random.default_rng(5)
    for _ in range(4):
        assert structure(rule.with_dials(random_dials(name, rng))) == structure(rule)


@pytest.mark.parametrize("name", ["maple", "poplar", "oak"])
def test_dials_turned_one_by_one_give_the_rule_that_its_file_would(name):
    rule = read_preset(name)
    for dial, value in random_dials(name, np.random.default_rng(2)).items():
        rule = rule.with_dials({dial: value})
        assert rule.passes == type(rule).parse(rule.plain()).passes


@pytest.mark.parametrize("name", SPECIES)
def test_seeds_differ_in_where_the_crown_begins(name):
    def crown_base(seed):
        world = mature(name, seed, height=40, foliage=0, girth=0.5)
        wood = made_of(world, "wood", world.types(world.bounds()))
        return next(y for y in range(4, 40) if ndimage.label(wood[:, y])[1] > 1)

    assert np.ptp([crown_base(seed) for seed in range(6)]) >= 3


@pytest.mark.parametrize(
    ("name", "dials"), [("cherry", {"height": 24}), ("pine", {"height": 60, "lean": 0.5})]
)
def test_a_dialled_tree_is_the_same_in_a_larger_grid(name, dials):
    own = mature(name, 3, **dials)
    larger = voxca.load(name, tuple(side + 37 for side in own.size), 3, "cpu", dials=dials)
    larger.grow()
    assert np.array_equal(own.types(own.bounds()), larger.types(larger.bounds()))


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_tree_takes_dials(name):
    height = read_preset(name).dials["height"]
    assert height.low <= 0.6 * height.value and height.high >= 1.4 * height.value
    for wanted in (height.low, height.high):
        world = mature(name, height=wanted)
        assert abs(world.bounds()[1][1] / wanted - 1) <= 0.15
        assert clear_of_the_grid(world)
    plain, small = shape_of(name, height=height.low), {"height": height.low}
    assert shape_of(name, lean=1, **small)["x"] > plain["x"] + 1
    assert shape_of(name, droop=1, **small)["y"] < plain["y"]
    assert shape_of(name, gnarl=1, **small) != plain
    steered = mature(name, lean=-1, gnarl=1, droop=1, **small)
    assert clear_of_the_grid(steered)
    assert (
        name == "cypress" or ndimage.label(made_of(steered, "wood"))[1] == 1
    )  # its leaves outweigh thin wood


def test_a_species_follows_the_reference_on_every_back_end():
    dials = {"height": 16, "lean": 0.3}
    world = voxca.load("maple", (17, 18, 19), 2, "cpu", dials=dials)
    state = reference.state_of(world)
    for _ in range(12):
        state = reference.step(state, world.rule, 2)
    world.step(12)
    assert np.array_equal(reference.state_of(world), state)
    expected = mature("maple", 2, **dials)
    for backend in ("gl", "opencl"):
        world = voxca.load("maple", None, 2, backend, "per-type", dials)
        world.grow()
        assert np.array_equal(reference.state_of(world), reference.state_of(expected))
        assert is_at_rest(world)
