import hashlib

import numpy as np

from voxca.core.noise import fractal, perlin


def test_the_bits_never_change():
    digest = hashlib.sha256(fractal((37, 53), 16, seed=7).tobytes()).hexdigest()
    assert digest == "e90a11f799d22361913ce3d91e3f703adb3101380b9835f553140d4d098396f8"


def test_noise_is_bounded_smooth_and_centred():
    noise = perlin((300, 500), 20, seed=1)
    assert 0.7 < np.abs(noise).max() <= 1
    assert abs(noise.mean()) < 0.02
    for axis in (0, 1):
        assert np.abs(np.diff(noise, 2, axis)).max() < 0.05


def test_seeds_are_unrelated():
    first, second = (perlin((200, 200), 8, seed).ravel() for seed in (1, 2))
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.1
