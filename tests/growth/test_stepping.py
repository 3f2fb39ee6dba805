import numpy as np
import pytest

import voxca
from tests.growth import reference
from tests.growth.reference import make_rule, random_rule, set_state, state_of
from voxca.automata.growth.rule import GrowthRule

RULES = {
    "classic-sized": lambda: random_rule(1, 4, 24, 2),
    "far-reaching": lambda: random_rule(2, 16, 48, 10),
    "separable": lambda: random_rule(3, 3, 18, 6, separable=True),
}
HERE = (0, 0, 0)


def follow(world, state, generations):
    """Steps the world beside the reference, and returns the last state."""
    for _ in range(generations):
        state = reference.step(state, world.rule, world.seed)
        world.step()
        assert np.array_equal(state_of(world), state)
        assert np.array_equal(world.types(), state[: len(world.type_names)].argmax(0))
    return state


@pytest.mark.parametrize("name", RULES)
def test_random_rules_match_the_reference(make_world, name):
    rule = RULES[name]()
    rng = np.random.default_rng(5)
    for size, dense in (((37, 21, 18), True), ((50, 35, 33), False), ((2, 1, 3), True)):
        world = make_world(rule, size, 2**32 - 3)
        state = rng.integers(0, 256, (len(rule.channel_names), *size[::-1]), np.uint8)
        if not dense:
            state[:, 5:], state[:, :, 5:], state[..., 5:] = 0, 0, 0
        set_state(world, state)
        assert follow(world, state, 4).any() or size == (2, 1, 3)


def test_products_and_sums_are_rounded_one_by_one(make_world):
    # Large terms that cancel leave only their rounding errors, which a fused multiply-add would change.
    taps = [(1, 0, HERE, 700000.1), (1, 1, HERE, -699999.9), (0, 0, HERE, 1), (0, 1, HERE, 0)]
    world = make_world(make_rule(2, taps), (256, 1, 1))
    values = np.arange(256, dtype=np.uint8)
    set_state(world, np.tile(values, (2, 1, 1, 1)))
    rounded = follow(world, state_of(world), 1)[1].ravel()
    fused = (np.float32(700000.1) * values).astype(float) + float(np.float32(-699999.9)) * values
    assert not np.array_equal(rounded, fused.clip(0, 255).astype(np.uint8))


def test_a_tie_goes_to_the_earlier_type(make_world):
    world = make_world(RULES["classic-sized"](), (16, 16, 5))
    state = np.random.default_rng(0).choice(np.array([0, 1, 127, 128, 129, 255], np.uint8), (4, 5, 16, 16))
    set_state(world, state)
    assert np.array_equal(world.types(), state.argmax(0))


def mover(air=0):
    """Channel 1 runs diagonally and leaves nothing behind. Air stays as it is."""
    return make_rule(2, [(0, 0, HERE, 1), (1, 1, (-3, -1, 2), 1)], background={"air": air})


@pytest.mark.parametrize("air", [0, 250])
def test_sleep_and_paging_change_nothing(make_world, air):
    world = make_world(mover(air), (100, 40, 70))
    state = np.zeros((2, 70, 40, 100), np.uint8)
    state[0], state[1, 69, 0, 0] = air, 255
    set_state(world, state)
    follow(world, state, 18)
    assert 0 < world.simulation.awake <= 12
    world.step(30)
    assert world.simulation.awake == 0
    assert world.generation == 48
    assert world.totals() == {"air": 280000, "c1": 0}


def test_memory_follows_what_is_there(make_world):
    world = make_world(make_rule(2, [(1, 1, (-10, 0, 0), 1)]), (2000, 64, 64))
    world.paint("c1", (5, 30, 30))
    world.step(199)
    assert world.types()[30, 30, 1995] == 1
    assert world.memory < 6e6  # a byte for each cell would be 8e6


def test_a_bias_wakes_empty_space(make_world):
    world = make_world(make_rule(2, [(0, 0, HERE, 1), (1, 1, (-3, -1, 2), 1)], bias={1: 3.5}), (40, 33, 50))
    assert follow(world, state_of(world), 3)[1].max() > 3


def test_an_edited_rule_takes_effect_on_a_sleeping_world(make_world):
    world = make_world(make_rule(2, [(1, 1, HERE, 1)]), (50, 40, 35))
    world.paint("c1", (15, 15, 31), radius=2)
    world.step(5)
    assert world.simulation.awake == 0
    world.set_rule(mover())
    assert follow(world, state_of(world), 4)[1].any()


def test_painting_between_steps_matches_the_reference(make_world):
    world = make_world(RULES["classic-sized"](), (40, 36, 20))
    for point in ((0, 0, 0), (39, 17, 16), (15, 40, 10)):
        world.paint("c2", point, (20, 20, 10), radius=1)
        follow(world, state_of(world), 2)
    assert world.totals() == dict(
        zip(world.type_names, np.bincount(world.types().ravel(), minlength=4), strict=True)
    )


def test_a_heat_map_follows_a_hidden_channel(make_world):
    world = make_world(RULES["far-reaching"](), (40, 20, 36))
    world.paint("c3", (20, 10, 18), radius=4)
    for channel in ("c9", "c9", "c3"):
        world.step(2)
        assert np.array_equal(world.simulation.view(False, channel).types.read(), world.fields()[channel])
    assert any(field.any() for field in world.fields().values())


def test_batching_and_changing_back_end_keep_the_bytes():
    rule = RULES["classic-sized"]()
    whole, moved = (voxca.World(rule, (33, 40, 19), 7, "cpu") for _ in range(2))
    for world in (whole, moved):
        world.paint("c1", (16, 16, 9), radius=5)
    whole.step(9)
    for backend, count in (("gl", 2), ("opencl", 4), ("cpu", 3)):
        moved.set_backend(backend)
        moved.step(count)
    assert moved.generation == 9
    assert state_of(whole).any()
    assert np.array_equal(state_of(moved), state_of(whole))


def test_restore_returns_to_an_earlier_state(make_world):
    world = make_world(mover(), (64, 48, 64))
    world.paint("c1", (2, 2, 60), radius=2)
    earlier, types = world.snapshot(), world.types()
    world.step(14)
    later = state_of(world)
    world.restore(earlier)
    assert np.array_equal(world.types(), types)
    world.step(14)
    assert np.array_equal(state_of(world), later)


@pytest.mark.parametrize("air", [0, 250])
def test_any_mix_of_edits_and_steps_matches_the_reference(backend, air):
    rng, size = np.random.default_rng(air), (150, 33, 50)
    rules = [
        mover(air),
        make_rule(2, [(0, 0, HERE, 1), (1, 1, (9, 0, -1), 0.9, (0, 0.8))], background={"air": air}),
    ]
    world = voxca.World(rules[0], size, 3, backend)
    kept = world.snapshot()
    for _ in range(14):
        world.paint("c1", rng.integers(size), radius=rng.integers(4))
        match rng.integers(4):
            case 0:
                world.set_rule(rules[rng.integers(2)])
            case 1:
                world.simulation.dispatch = str(rng.choice(["fused", "per-type"]))
            case 2:
                kept, earlier = world.snapshot(), kept
                world.restore(earlier)
        follow(world, state_of(world), rng.integers(1, 7))


@pytest.mark.parametrize("seed", range(6))
def test_fading_taps_of_max_channels_follow_the_reference(seed):
    """The CPU works these out in bytes, and skips a sum that only takes away."""
    rng = np.random.default_rng(seed)
    adds = [0, -1, -3.5, -0.0004, -1e-6, -7.00001, -40.9, 0.5, 2, -300]
    rows = [{"name": "air"}] + [
        {"name": f"c{n}", "colour": "#808080", "keep": "max", "bias": float(rng.choice([0, -1, -2.5, 3]))}
        for n in range(1, 5)
    ]

    def kernel(**tap):
        write, read = rng.integers(1, 5, 2)
        tap |= {"to": rng.integers(-3, 4, 3).tolist(), "when": sorted(rng.integers(1, 400, 2).tolist())}
        tap |= {"chance": sorted(rng.random(2).tolist())} if rng.random() < 0.4 else {}
        return {"write": f"c{write}", "read": f"c{read}", "taps": [tap]}

    kernels = [kernel(add=float(rng.choice(adds))) for _ in range(40)]
    kernels += [kernel(weight=weight) for weight in (0.7, -1, -1, -0.3)]
    rule = GrowthRule.parse({"channels": rows, "kernels": kernels, "luck": "seedling"})
    world = voxca.World(rule, (37, 20, 19), seed, "cpu")
    density = rng.choice([0.002, 0.05, 1], (5, 19, 1, 1))
    state = rng.integers(0, 256, (5, 19, 20, 37), np.uint8) * (rng.random((5, 19, 20, 37)) < density)
    set_state(world, state)
    for _ in range(3):
        world.step()
        state = reference.step(state, rule, seed)
        assert np.array_equal(state_of(world), state)
