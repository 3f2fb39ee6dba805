"""No ray may go on for ever. One that does hangs a real GPU, while llvmpipe ends its loop in silence."""

import re

import numpy as np
import pytest

from tests.render.scenes import MATTER, view_of, yard
from voxca.compute import context
from voxca.render.camera import Camera
from voxca.render.gl import pixels
from voxca.render.gl.scope import GlScope
from voxca.render.settings import Settings

MOST_TURNS, BINDING = 20_000, 7
COUNTING = f"""
layout(std430, binding = {BINDING}) buffer Endless {{ uint endless; }};
int turns_taken = 0;
bool may_turn() {{
    if (++turns_taken == {MOST_TURNS}) atomicAdd(endless, 1u);
    return turns_taken < {MOST_TURNS};
}}
"""


@pytest.fixture
def endless(monkeypatch):
    """Cuts short the loops of every pixel pass. Gives a function that counts the pixels that needed it."""
    plain = pixels.shader_source

    def counting(*arguments, **options):
        version, text = plain(*arguments, **options).split("\n", 1)
        return version + COUNTING + re.sub(r"\b(while \(|for \([^;]*;)", r"\1 may_turn() && ", text)

    def run(self, *arguments, run=pixels.PixelPass.run):
        count.bind_to_storage_buffer(BINDING)
        run(self, *arguments)

    monkeypatch.setattr(pixels, "shader_source", counting)
    monkeypatch.setattr(pixels.PixelPass, "run", run)
    pixels.pixel_pass.cache_clear()
    with GlScope(context.current()) as scope:
        count = scope.own(context.current().buffer(bytes(4)))
        yield lambda: int(np.frombuffer(count.read(), np.uint32)[0])
    pixels.pixel_pass.cache_clear()


def at_the_horizon(random):
    """A path that meets the ground there aims back at the fire."""
    for height in (430, 1000, 5000) * 3:
        yield Camera((32, height, 900), yaw=random.uniform(0, 360), pitch=0.0007, fov=0.0002)


def from_afar(random):
    middle = (32, 20, 20)
    for away in 10 ** np.linspace(3, 9, 25):
        yield Camera.looking_at(
            tuple(middle + away * random.uniform((-1, 0, -1), 1)), middle, fov=4000 / away
        )


@pytest.mark.parametrize(
    ("renderer", "cameras"), [("path", at_the_horizon), ("path", from_afar), ("raymarch", from_afar)]
)
def test_rays_end_however_far_from_the_gas_they_start(stage, endless, renderer, cameras):
    cells, shade = yard()
    settings, random = Settings(renderer), np.random.default_rng(1)
    stage.update(view_of(cells, palette=MATTER, shade=shade), settings)
    for camera in cameras(random):
        stage.radiance(camera, settings, (24, 24), samples=2)
    assert endless() == 0
