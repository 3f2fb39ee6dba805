"""The growth rule, as plainly as NumPy can say it: whole arrays, no bricks, no sleep."""

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.compute.hashing import hash_pair


def luck(shape, seed, shift=(0, 0, 0)):
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    x, z = (x + shift[0]) % 32768, (z + shift[2]) % 32768
    return hash_pair(hash_pair(seed, z), y * 8192 + x // 4) >> (8 * (x % 4)) & 255


def smooth_noise(x, y, z, frequency, seed):
    """Three components from -128 to 127: a hash at each lattice point, blended along x, then y, then z."""
    fine = [along * frequency + 2**27 for along in (x, y, z)]
    (i, j, k), (u, v, w) = [each >> 12 for each in fine], [each >> 4 & 255 for each in fine]

    def corner(a, b, c):
        bits = hash_pair(hash_pair(hash_pair(seed, k + c), j + b), i + a)
        return np.stack([bits & 255, bits >> 8 & 255, bits >> 16 & 255])

    def blend(low, high, share):
        return (low * (256 - share) + high * share) >> 8

    planes = [blend(*(blend(corner(0, b, c), corner(1, b, c), u) for b in (0, 1)), v) for c in (0, 1)]
    return blend(*planes, w) - 128


def slides(state, tip, pull, seed):
    """For each cell, where a tip there slides: 0 nowhere, then +x, -x, +y, -y, +z and -z."""
    _, depth, height, width = state.shape
    z, y, x = np.mgrid[:depth, :height, :width]
    x, z = x - width // 2, z - depth // 2
    noise = smooth_noise(x, y, z, pull.frequency, seed)
    wall = np.pad(state[pull.obstacle].astype(int), 1)
    falls = [(np.roll(wall, 1, axis) - np.roll(wall, -1, axis))[1:-1, 1:-1, 1:-1] for axis in (2, 1, 0)]
    gnarl = pull.gnarl, pull.gnarl_y, pull.gnarl_z
    px, py, pz = (pull[a] + (gnarl[a] * noise[a] >> 6) + (pull.push * falls[a] >> 6) for a in range(3))
    total = abs(px) + abs(py) + abs(pz)
    level = state[tip].astype(int) * pull.stride if pull.stride else x * 53 + y * 159 + z * 29
    level = (level + hash_pair(seed, 0)) & 255
    draw = level * np.maximum(total, 256) >> 8
    chosen = [draw < abs(px), draw < abs(px) + abs(py), draw < total]
    return np.select(chosen, [1 + (px < 0), 3 + (py < 0), 5 + (pz < 0)], 0)


def step(state, rule, seed):
    """One generation of a uint8 state [channel, z, y, x]."""
    lucks = luck(state.shape[1:], seed, rule.luck_shift(state.shape[:0:-1]))
    for each in rule.passes:
        state = one_pass(state, each, lucks, seed)
    return state


def one_pass(state, each, lucks, seed):
    _, depth, height, width = state.shape
    slid = {tip: slides(state, tip, pull, seed) for tip, pull in enumerate(each.pulls or ())}
    sums, largest = np.empty(state.shape, np.float32), np.zeros(state.shape, np.float32)
    sums[:] = np.array(each.bias)[:, None, None, None]
    for tap in sorted(each.taps, key=lambda tap: (tap.read, tap.offset[2], tap.offset[1], tap.offset[0])):
        value = state[tap.read]
        tested = slid[tap.read] if each.pulls else lucks
        counts = (tap.low <= tested) & (tested < tap.high)
        term = np.float32(tap.weight) * value.astype(np.float32)
        if gate := tap.gate:
            beat = (value.astype(int) * gate.stride + gate.phase) % 256
            counts &= (gate.least <= value) & (value <= gate.most) & (beat < gate.span)
            term += np.float32(gate.add)
        x, y, z = (10 + offset for offset in tap.offset)
        term = np.pad(term * counts, 10)[z : z + depth, y : y + height, x : x + width]
        if tap.competes:
            largest[tap.write] = np.maximum(largest[tap.write], term)
        else:
            sums[tap.write] += term
    return (sums + largest).clip(0, 255).astype(np.uint8)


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
