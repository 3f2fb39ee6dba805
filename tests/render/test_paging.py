"""Paged volumes are drawn as dense ones are, in memory that follows what they hold."""

import numpy as np
import pytest

from tests.render.scenes import PALETTE, scattered, view_of
from voxca.compute import context
from voxca.compute.backends import BACKENDS, open_device
from voxca.compute.scope import Scope
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.grid import Box
from voxca.core.look import Look
from voxca.render.camera import Camera, MapCamera
from voxca.render.scene.transfer import write_blocks
from voxca.render.settings import Settings
from voxca.render.stage import Stage

SIZE = (64, 48)
SHADED = (PALETTE[0], Look("#c03020", "#20c030"), Look("#2040c0", "#c0c020"))


@pytest.fixture(params=list(BACKENDS) if context.current().version_code >= 430 else ["cpu"])
def scope(request):
    with Scope(open_device(request.param), "a test") as scope:
        yield scope


def drawn(stage, view, camera, renderer="raymarch"):
    stage.update(view, Settings(renderer))
    return stage.picture(camera, Settings(renderer), SIZE)


@pytest.mark.parametrize(("size", "renderer"), [((139, 101, 90), "raymarch"), ((150, 70, 1), "slice")])
def test_a_paged_world_looks_like_a_dense_one_as_it_fills_and_empties(stage, scope, size, renderer):
    box, random, reference = Box((0, 0, 0), size), np.random.default_rng(0), Stage()
    camera = MapCamera.framing(box, SIZE) if renderer == "slice" else Camera.framing(box, 4 / 3)
    view = View(PagedVolume(scope, size), SHADED, PagedVolume(scope, size))
    full = scattered(size)
    full[:40, :35, :50] = 1  # uniform bricks
    shade = np.where(full != 0, random.integers(0, 256, full.shape), 0).astype(np.uint8)
    order = random.permutation(np.prod(view.types.bricks))
    for bricks, source in ((order[:9], full), (order[9:], full), (order[20:], 0 * full), (order[::2], full)):
        for volume, array in ((view.types, source), (view.shade, shade)):
            blocks = view_of(array).types.read_bricks(bricks)
            volume.write_bricks(bricks, np.pad(blocks, [(0, 0), (0, 16 - blocks.shape[1]), (0, 0), (0, 0)]))
            volume.shrink()
        cells = view.types.read()
        expected = drawn(reference, view_of(cells, palette=SHADED, shade=shade), camera, renderer)
        assert np.array_equal(drawn(stage, view, camera, renderer), expected)
        assert stage.occupied() == reference.occupied()
    reference.release()


@pytest.mark.parametrize("renderer", ["raymarch", "mesh", "boxes", "lattice"])
def test_a_side_may_pass_the_limit_of_a_texture(stage, scope, renderer):
    volume = PagedVolume(scope, (20000, 64, 512))
    cube = np.zeros((1, 16, 16, 16), np.uint8)
    cube[0, 2:9, 3:8, 4:12] = 1
    volume.write_bricks(np.array([np.ravel_multi_index((20, 2, 1240), volume.bricks[::-1])]), cube)
    camera = Camera((19848.5, 37.5, 360))
    stage.update(View(volume, PALETTE), Settings(renderer))
    assert stage.occupied() == ((19844, 35, 322), (19852, 40, 329))
    assert stage.depth(camera, Settings(renderer), SIZE).min() == pytest.approx(31, abs=0.02)
    assert stage.pick(camera, (32, 24), SIZE) == ((19848, 37, 328), (0, 0, 1))
    assert 0 < stage.nbytes < 20000 * 64 * 512 / 100


def test_neighbouring_blocks_are_written_together_and_clipped():
    class Recorder:
        size, texels, calls = (10, 4, 3), np.zeros((3, 4, 10), int), 0

        def write(self, texels, box):
            x, y, z, w, h, d = box
            self.texels[z : z + d, y : y + h, x : x + w] = texels
            self.calls += 1

    texture, blocks = Recorder(), np.arange(1, 4)[:, None, None, None] * np.ones((4, 4, 4), int)
    write_blocks(texture, np.array([(2, 0, 0), (0, 0, 0), (1, 0, 0)]), blocks)
    assert texture.calls == 1
    assert (texture.texels == [2] * 4 + [3] * 4 + [1] * 2).all()
