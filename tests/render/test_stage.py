import gc

import moderngl
import numpy as np
import pytest

import voxca
from tests.render.scenes import PALETTE, floating_slab, scattered, view_of
from voxca.compute import context
from voxca.compute.backends import open_device
from voxca.compute.scope import Scope
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.tools import Stroke
from voxca.render import stage as stage_module
from voxca.render.camera import Camera, MapCamera
from voxca.render.passes import pacing
from voxca.render.passes.pacing import BUDGET, Pacing
from voxca.render.renderers.raymarch import Raymarch
from voxca.render.settings import Cutaway, Settings
from voxca.render.stage import Stage

SIZE = (120, 90)
WHOLE = (0, 0, *SIZE)
CAMERA = Camera.looking_at((20.5, 60, 70), (20.5, 22, 20.5))
MIDDLE = (60, 45)


def shown(window):
    return np.frombuffer(window.read(), np.uint8).reshape(90, 120, 3)[::-1].astype(int)


@pytest.fixture
def passes(monkeypatch):
    """The resolution of each picture that is marched, on a renderer that always seems slow."""
    drawn, draw = [], Raymarch.draw
    monkeypatch.setattr(Raymarch, "draw", lambda *given: (drawn.append(given[2].size), draw(*given)))
    monkeypatch.setattr(pacing.Pacing, "_seconds", lambda *_: 3 * BUDGET)
    return drawn


def test_a_window_shows_the_same_as_a_picture_and_only_in_its_viewport(stage, window):
    stage.update(view_of(floating_slab()), Settings())
    window.clear()
    stage.draw(CAMERA, Settings(), window, (30, 10, 80, 60))
    assert context.current().fbo is window
    assert window.viewport == WHOLE
    picture = shown(window)
    assert np.array_equal(picture[20:80, 30:110], stage.picture(CAMERA, Settings(), (80, 60)))
    picture[20:80, 30:110] = 0
    assert not picture.any()


def test_a_slow_picture_is_coarse_while_moving_then_sharp_and_then_left_alone(
    stage, window, passes, monkeypatch
):
    view = view_of(floating_slab())
    monkeypatch.setattr(stage_module, "SETTLE", 1e6)
    for moving in (True, True, False):
        stage.update(view, Settings())
        stage.draw(CAMERA, Settings(), window, WHOLE, moving)
    assert passes == [(60, 45)]
    monkeypatch.setattr(stage_module, "SETTLE", 0)
    for highlight in (None, None, Stroke("any", (3, 3, 3), (3, 3, 3))):
        stage.update(view, Settings())
        stage.draw(CAMERA, Settings(highlight=highlight), window, WHOLE)
    assert passes == [(60, 45), SIZE]
    view.types.write(0 * floating_slab())
    stage.update(view, Settings())
    stage.draw(CAMERA, Settings(), window, WHOLE)
    assert len(passes) == 3


def test_a_quick_picture_gathers_samples_at_rest(stage, window, passes, monkeypatch):
    monkeypatch.setattr(pacing.Pacing, "_seconds", lambda *_: 0)
    stage.update(view_of(floating_slab()), Settings())
    for _ in range(40):
        stage.draw(CAMERA, Settings(), window, WHOLE)
    assert len(passes) == stage_module.RESTING_SAMPLES
    assert np.array_equal(shown(window), stage.picture(CAMERA, Settings(), SIZE, len(passes)))


def test_pacing_follows_the_cost_and_ignores_one_stall():
    paced, size = Pacing(hardware=True), (1200, 600)
    for seconds in (0.002, 0.002, 3.0):
        paced.record(size, seconds)
    assert paced.moving_resolution(size) == size
    for _ in range(3):
        paced.record((600, 300), 2 * BUDGET)
    assert paced.moving_resolution(size) == (400, 200)


def test_picking_finds_cells_the_ground_and_the_sky(stage):
    view = view_of(floating_slab())
    stage.update(view, Settings())
    top = stage.pick(CAMERA, MIDDLE, SIZE)
    assert (top.cell, top.beside, top.ground) == ((20, 21, 20), (20, 22, 20), False)
    floor = stage.pick(CAMERA, CAMERA.project((5.5, 0, 9.5), SIZE), SIZE)
    assert (floor.beside, floor.ground) == ((5, 0, 9), True)
    assert stage.pick(Camera((0, 50, 0), pitch=-40), MIDDLE, SIZE) is None
    stage.update(view, Settings(cutaway=Cutaway("y")))
    assert stage.pick(CAMERA, MIDDLE, SIZE).ground


@pytest.mark.parametrize("plane", ["xy", "xz"])
@pytest.mark.parametrize("shape", ["brush", "box"])
def test_the_highlight_on_a_map_covers_the_cells_of_its_stroke(stage, plane, shape):
    view = view_of(np.zeros((1, 30, 40)))
    view = type(view)(view.types, view.palette, plane=plane)
    overhead, camera = plane == "xz", MapCamera((20, 15), 3, plane)
    ends = ((4, 0, 6), (30, 0, 21)) if overhead else ((4, 6, 0), (30, 21, 0))
    stroke = Stroke("any", *ends, 2, shape)
    stage.update(view, Settings("slice"))
    plain, lit = (stage.picture(camera, Settings("slice", highlight=each), SIZE) for each in (None, stroke))
    expected = np.zeros((30, 1, 40) if overhead else (1, 30, 40), bool)
    box, mask = stroke.cells(expected.shape[::-1])
    expected[box.slices] = mask
    covered = (plain != lit).any(axis=2)[1::3, 1::3]
    assert np.array_equal(covered[:: camera.downwards], expected.squeeze())


def test_the_highlight_in_3d_covers_what_its_cells_would(stage):
    stroke, cells = Stroke("any", (10, 5, 30), (28, 9, 33), 3), np.zeros((40, 30, 40), np.uint8)
    stage.update(view_of(cells), Settings())
    plain, lit = (stage.picture(CAMERA, Settings(highlight=each), SIZE) for each in (None, stroke))
    box, mask = stroke.cells((40, 30, 40))
    cells[box.slices] = mask
    stage.update(view_of(cells), Settings())
    solid = np.isfinite(stage.depth(CAMERA, Settings(), SIZE))
    assert solid.sum() > 100
    assert ((plain != lit).any(axis=2) != solid).sum() <= 2


@pytest.mark.parametrize("size", [(70, 50, 45), (150, 70, 1)])
def test_a_running_world_looks_like_a_fresh_one(backend, size):
    running, fresh = (voxca.load("ball", size, backend=name) for name in (backend, "gl"))
    first = running.render(SIZE, "raymarch")
    for _ in range(3):
        running.step(4)
        picture = running.render(SIZE, "raymarch")
    fresh.step(12)
    assert np.array_equal(picture, fresh.render(SIZE, "raymarch"))
    assert not np.array_equal(picture, first)


def test_a_stage_releases_all_that_it_made(window):
    def use():
        stage = Stage()
        for size in ((20, 20, 20), (40, 30, 1), (33, 5, 9)):
            cells = scattered(size)
            stage.update(view_of(cells, shade=cells), Settings())
            stage.draw(CAMERA, Settings(), window, WHOLE)
            stage.picture(CAMERA, Settings(), size[:2], samples=2)
            stage.pick(CAMERA, MIDDLE, SIZE)
        stage.release()

    def live():
        kinds = (
            moderngl.Texture,
            moderngl.Texture3D,
            moderngl.Buffer,
            moderngl.Framebuffer,
            moderngl.Renderbuffer,
        )
        objects = [each for each in gc.get_objects() if type(each) in kinds]
        handles = [each.mglo for each in objects] + list(window.ctx.objects)
        return sum(not isinstance(handle, moderngl.InvalidObject) for handle in handles)

    use()
    gc.collect()
    context.current()
    before = live()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(context, "current", lambda: window.ctx)  # so that nothing dropped is freed for it
        use()
        assert live() == before


def test_a_far_wood_shimmers_less_in_a_moving_picture(stage, window, monkeypatch):
    def flicker(moving):
        frames = []
        for step in range(14):
            camera = Camera.orbiting((150, 0, 150), 330, 0.02 * step, 50, fov=25)
            stage.draw(camera, Settings(), window, WHOLE, moving)
            frames.append(shown(window))
        return np.square(np.diff(frames[7:], axis=0)).mean()

    monkeypatch.setattr(pacing.Pacing, "_seconds", lambda *_: 0)
    stage.update(view_of(np.random.default_rng(0).choice([0] * 8 + [1, 2], (300, 8, 300))), Settings())
    assert flicker(moving=True) < 0.5 * flicker(moving=False)


def test_the_last_picture_stays_while_a_world_has_outgrown_the_atlas_that_was_shown(stage, window):
    with Scope(open_device("gl"), "a test") as scope:
        view = View(PagedVolume(scope, (40, 30, 40)), PALETTE)
        stage.update(view, Settings())
        stage.draw(CAMERA, Settings(), window, WHOLE)
        before = shown(window)
        view.types.write(floating_slab())
        stage.draw(Camera(), Settings(), window, WHOLE)
        assert np.array_equal(shown(window), before)
        assert stage.pick(CAMERA, MIDDLE, SIZE) is None
        stage.update(view, Settings())
        assert stage.pick(CAMERA, MIDDLE, SIZE).cell == (20, 21, 20)
