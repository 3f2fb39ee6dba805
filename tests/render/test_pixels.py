import numpy as np
import pytest

from voxca.compute import context
from voxca.render.gl.pixels import Image, pixel_pass
from voxca.render.gl.scope import GlScope


@pytest.mark.parametrize("tile", [(8, 4), (16, 8), (32, 32)])
def test_a_pass_fills_just_its_rows_whatever_its_tile(tile):
    ctx, size = context.current(), (75, 50)
    colours = np.random.default_rng(0).integers(1, 256, (50, 75, 4), np.uint8)
    with GlScope(ctx) as scope:
        source, target = scope.texture(size, 4, "f1", colours), scope.own(Image(ctx, size))
        target.colour.write(np.zeros_like(colours))
        copy = {"image": source, "base": source, "share": 0, "size": size}
        pixel_pass(ctx, "post/blur.glsl", tile).run(target, copy, range(5, 44))
        found = np.frombuffer(target.colour.read(), np.uint8).reshape(colours.shape)
    colours[:5] = colours[44:] = 0
    assert abs(found.astype(int) - colours).max() <= 1
