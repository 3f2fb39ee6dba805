"""The growth rule, as plainly as NumPy can say it: whole arrays, no bricks, no sleep."""

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.compute.hashing import hash_pair


def luck(shape, seed):
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    return hash_pair(hash_pair(seed, z), y * 8192 + x // 4) >> (8 * (x % 4)) & 255


def step(state, rule, seed):
    """One generation of a uint8 state [channel, z, y, x]."""
    _, depth, height, width = state.shape
    lucks = np.pad(luck(state.shape[1:], seed), 10)
    for each in rule.passes:
        padded = np.pad(state, [(0, 0), (10, 10), (10, 10), (10, 10)]).astype(np.float32)
        sums = np.empty(state.shape, np.float32)
        sums[:] = np.array(each.bias)[:, None, None, None]
        for tap in sorted(each.taps, key=lambda tap: (tap.read, tap.offset[2], tap.offset[1], tap.offset[0])):
            x, y, z = (10 + offset for offset in tap.offset)
            there = np.s_[z : z + depth, y : y + height, x : x + width]
            lucky = (tap.low <= lucks[there]) & (lucks[there] < tap.high)
            sums[tap.write] += np.float32(tap.weight) * padded[tap.read][there] * lucky
        state = sums.clip(0, 255).astype(np.uint8)
    return state


def make_rule(channels, taps, visible=None, bias=(), **keys):
    """Channels are c0, c1, ...; a tap is (write, read, offset, weight[, window[, pass]])."""
    kernels = []
    for write, read, offset, weight, *rest in taps:
        tap = {"from": offset, "weight": weight} | ({"chance": rest[0]} if rest and rest[0] else {})
        axis = {"pass": rest[1]} if len(rest) > 1 else {}
        kernels.append({"write": name(write), "read": name(read), "taps": [tap], **axis})
    rows = [
        {"name": name(c), "bias": dict(bias).get(c, 0)}
        | ({"colour": "#808080"} if c < (visible or channels) else {"hidden": True})
        for c in range(channels)
    ]
    return GrowthRule.parse({"channels": rows, "kernels": kernels, **keys})


def name(channel):
    return f"c{channel}" if channel else "air"


def random_rule(seed, channels, count, reach, separable=False):
    rng = np.random.default_rng(seed)
    passes = [(None, axis) for axis in "xyz"] if separable else [()]
    taps = [(c, c, (0, 0, 0), 0.5, *extra) for c in range(channels) for extra in passes]
    for number in range(count):
        offset = rng.integers(-reach, reach + 1, 3)
        window = sorted(rng.random(2).tolist()) if rng.random() < 0.3 else None
        extra = (window, "xyz"[number % 3]) if separable else (window,)
        if separable:
            offset *= np.arange(3) == number % 3
        weight = float(rng.normal(0.5 * channels / count * (3 if separable else 1), 0.3))
        taps.append((*rng.integers(channels, size=2).tolist(), offset.tolist(), weight, *extra))
    bias = {channel: float(rng.uniform(-5, 0.9)) for channel in range(channels)}
    return make_rule(channels, taps, min(channels, 5), bias, separable=separable)


def state_of(world):
    return np.stack(list(world.fields().values()))


def set_state(world, state):
    world.set_fields(dict(zip(world.rule.channel_names, state, strict=True)))
