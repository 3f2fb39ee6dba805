"""What `mesh` does between two pictures: remeshing, off the drawing thread, and fading."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.raster.scenes import BARK, FLESH, view_of, volume_of
from voxca.compute import context
from voxca.render.camera import Camera
from voxca.render.gl.scope import GlScope
from voxca.render.mesher import mesh_volume
from voxca.render.renderers import mesh
from voxca.render.renderers.remeshing import Remesher
from voxca.render.settings import Settings

SETTINGS = Settings("mesh", shadows=False)
CAMERA = Camera((8, 8, 60))


def block(kind):
    """With air before it, since the world's own sides are drawn from the volume."""
    return np.pad(np.full((12, 16, 16), kind, np.uint8), [(0, 4), (0, 0), (0, 0)])


def feed(remesher, types):
    volume = volume_of(types)
    bricks = np.arange(np.prod(volume.bricks))
    return remesher.remesh(bricks, volume.read_bricks(bricks))


def test_only_the_chunks_that_an_edit_reaches_are_meshed():
    types, remesher = np.ones((20, 130, 130), np.uint8), Remesher((130, 130, 20), greedy=False)
    assert len(feed(remesher, types)) == 9
    assert not feed(remesher, types)
    types[5, 70, 62] = 0
    assert feed(remesher, types).keys() == {(0, 64, 0)}
    types[5, 70, 63] = 0
    assert feed(remesher, types).keys() == {(0, 64, 0), (64, 64, 0)}


@given(st.lists(st.tuples(*[st.sampled_from([0, 15, 16, 63, 64, 65])] * 3, st.integers(0, 2)), max_size=6))
def test_edits_give_the_mesh_of_a_fresh_start(edits):
    types, remesher = np.ones((66, 66, 66), np.uint8), Remesher((66, 66, 66), greedy=False)
    chunks = feed(remesher, types)
    for z, y, x, kind in edits:
        types[z, y, x] = kind
        chunks |= feed(remesher, types)
    assert all(np.array_equal(chunks[origin], quads) for origin, quads in mesh_volume(types))


@pytest.fixture
def window(stage):
    """Draws a frame as the window does, and returns how many pixels are red and how many are blue."""
    scope = GlScope(context.current())
    framebuffer = scope.framebuffer(scope.texture((64, 64), 4, "f1"))

    def frame(view):
        stage.update(view, SETTINGS)
        stage.draw(CAMERA, SETTINGS, framebuffer, (0, 0, 64, 64))
        middle = np.frombuffer(framebuffer.read(), np.uint8).reshape(64, 64, 3)[22:42, 22:42]
        return (middle[..., 0] > 2.0 * middle[..., 1]).sum(), (middle[..., 2] > 2.0 * middle[..., 1]).sum()

    yield frame
    scope.release()


def test_the_old_mesh_is_drawn_until_the_new_one_fades_in(stage, window, monkeypatch):
    view = view_of(block(FLESH))
    stage.update(view, SETTINGS)
    stage.picture(CAMERA, SETTINGS, (64, 64))

    remesh, go, now, threads = Remesher.remesh, threading.Event(), [1e9], []

    def held_back(*arguments):
        threads.append(threading.current_thread())
        go.wait(60)
        return remesh(*arguments)

    monkeypatch.setattr(Remesher, "remesh", held_back)
    monkeypatch.setattr(mesh, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    view.types.write(block(BARK))
    assert window(view) == window(view) == (400, 0)

    go.set()
    stage._renderer._job.result()
    assert threads != [threading.current_thread()]
    assert window(view) == (400, 0)
    now[0] += mesh.FADE / 4
    red, blue = window(view)
    assert red + blue == 400 and blue == pytest.approx(100, abs=15)
    now[0] += mesh.FADE
    assert window(view) == (0, 400)
    assert not stage._renderer.busy


def test_the_world_shows_while_its_first_mesh_is_made(stage, window, monkeypatch):
    remesh, go = Remesher.remesh, threading.Event()
    monkeypatch.setattr(Remesher, "remesh", lambda *arguments: go.wait(60) and remesh(*arguments))
    shown = window(view_of(block(FLESH)))
    go.set()
    assert shown == (400, 0)


def test_a_world_larger_than_a_batch_arrives_in_full(stage, window, monkeypatch):
    monkeypatch.setattr(mesh, "_BATCH", 2)
    stage.update(view_of(np.full((40, 40, 40), FLESH, np.uint8)), SETTINGS)
    depth = stage.depth(Camera((20, 20, 90)), SETTINGS, (32, 32))
    assert (depth > 49.9).all() and (depth < 57).all()
