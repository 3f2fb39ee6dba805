"""Water, glass, gas, emitters and leaves in real time."""

import numpy as np
import pytest

from tests.render import scenes
from tests.render.scenes import (
    CHALK,
    CRYSTAL,
    FLAME,
    GLASS,
    LAMP,
    LEAF,
    MATTER,
    SMOKE,
    SURFACE,
    WATER,
    view_of,
)
from voxca.compute.backends import open_device
from voxca.compute.scope import Scope
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.look import Look
from voxca.render.camera import Camera
from voxca.render.scene import brickmap, drawn_world
from voxca.render.settings import Settings
from voxca.render.stage import Stage

SIZE = (64, 64)
ABOVE = Camera((24, 100, 24), pitch=90, span=48)


@pytest.fixture
def cells():
    cells = np.zeros((48, 40, 48), np.uint8)
    cells[:, 0] = CHALK
    return cells


def light(stage, cells, camera=ABOVE, shade=0, palette=MATTER, **options):
    settings = Settings(haze=0, **options)
    stage.update(view_of(cells, palette=palette, shade=np.broadcast_to(shade, cells.shape)), settings)
    return stage.radiance(camera, settings, SIZE)


def at(picture, point, camera=ABOVE):
    x, y = camera.project(point, SIZE)
    return picture[int(y), int(x)]


def test_water_shows_its_bed_and_tints_it_more_with_depth(stage, cells):
    cells[:, 1:3, :16], cells[:, 1:12, 32:] = WATER, WATER
    picture = light(stage, cells, sun_elevation=90)
    dry, shallow, deep = (at(picture, (x, 1, 24)) for x in (24, 8, 40))
    assert 0.7 * dry[0] > shallow[0] > 0.3 * dry[0] > 3 * deep[0]
    assert deep[2] / deep[0] > 2 * shallow[2] / shallow[0] > 2.5 * dry[2] / dry[0]


def test_water_reflects_a_tree_and_more_at_a_slant(stage, cells):
    def redness(height):
        camera = Camera.looking_at((24, 8 + height, 44), (24, 8, 24))
        picture = light(stage, cells, camera, palette=(*MATTER, Look("#ff0000", glow=1)), sun_elevation=-30)
        return picture[30:34, 28:36, 0].mean()

    cells[:, 1:8] = WATER
    bare = redness(3)
    cells[:4, 8:] = len(MATTER)
    assert redness(3) > 3 * redness(10) > 6 * bare


@pytest.mark.parametrize("level", [40, 128, 230])
def test_a_part_filled_cell_has_its_level(stage, cells, level):
    cells[:, 1:4], cells[:, 4] = WATER, SURFACE
    light(stage, cells, shade=level)
    assert stage.depth(ABOVE, Settings(), SIZE) == pytest.approx(100 - 4 - level / 255, abs=1e-3)


@pytest.mark.parametrize(("level", "shows"), [(16, False), (128, True)])
def test_only_a_high_step_in_a_liquid_shows_its_side(stage, cells, level, shows):
    cells[:, 1:4], cells[:24, 4] = WATER, SURFACE
    camera = Camera.looking_at((24, 5.5, 27), (24, 4, 24), fov=20)
    upright = light(stage, cells, camera, level, view="normals")[..., 2] > 0.9
    assert upright.any() == shows


def test_glass_bends_a_ray_by_snells_law(stage, cells):
    """Through a slab 12 thick at 45 degrees, a ray lands 12 (1 - tan r) cells short."""
    cells[23:25, 0] = LAMP
    camera = Camera.orbiting((24, 1, 24), 60, 0, 45)
    camera = Camera(camera.position, 0, 45, span=16)
    cells[:, 4:16] = CRYSTAL
    rows = light(stage, cells, camera, backdrop="white")[:, 32, 0] > 6
    short = 12 * (1 - np.tan(np.arcsin(np.sin(np.pi / 4) / 1.5)))
    assert np.flatnonzero(rows).mean() + 0.5 == pytest.approx(
        camera.project((24, 1, 24 - short), SIZE)[1], abs=1
    )


def test_coloured_glass_and_leaves_cast_coloured_shadows(stage, cells):
    cells[4:12, 20, 4:12], cells[20:28, 20, 4:12], cells[36:44, 20, 4:12] = GLASS, LEAF, CHALK
    picture = light(stage, cells, sun_azimuth=-90, sun_elevation=45, backdrop="studio")
    red, green, full = (at(picture, (27, 1, z)) for z in (8, 24, 40))
    assert (red - full).argmax() == 0 and (green - full).argmax() == 1
    assert at(picture, (27, 1, 16)).sum() > red.sum() > green.sum() > full.sum() + 0.1


@pytest.mark.parametrize("stride", [2, 4, 8])
def test_smoke_dims_what_is_behind_it_by_its_thickness(stage, cells, stride, monkeypatch):
    monkeypatch.setattr(brickmap, "_gas_stride", lambda *_: stride)
    black = tuple(
        Look("#000000", transparency=0.9, form="gas") if n == SMOKE else look for n, look in enumerate(MATTER)
    )
    cells[:, 0] = 0
    cells[:, 16:24] = SMOKE
    picture = light(stage, cells, palette=black, backdrop="white")
    assert picture[16:48, 16:48].mean() == pytest.approx(0.9**8, rel=0.06)
    assert np.isinf(stage.depth(ABOVE, Settings(), SIZE)).all()


def test_a_flame_has_no_edges_and_shows_through_smoke(stage, cells):
    cells[20:28, 8:16, 20:28] = FLAME
    bare = light(stage, cells, sun_elevation=-30)[32, :, 0]
    assert ((bare > 0.1 * bare.max()) & (bare < 0.9 * bare.max())).sum() >= 4
    cells[:, 20:23] = SMOKE
    assert 0.2 * bare[32] < light(stage, cells, sun_elevation=-30)[32, 32, 0] < 0.6 * bare[32]


@pytest.mark.parametrize("source", [LAMP, FLAME])
def test_an_emitter_lights_what_is_near_and_casts_shadows(stage, cells, source):
    dark = light(stage, cells, sun_elevation=-30)
    cells[22:26, 3:7, 22:26], cells[14:34, :12, 30] = source, CHALK
    added = light(stage, cells, sun_elevation=-30) - dark
    near, far, behind = (at(added, (x, 1, 24))[0] for x in (14, 2, 34))
    assert near > 3 * far > 0 and near > 3 * behind and near > dark[32, 32, 0]


def test_a_lamp_blooms_and_its_edge_is_averaged_before_it_is_cut_off(stage, cells):
    cells[:] = 0
    cells[20:28, 20, 20:28] = LAMP
    camera, settings = Camera((24.375, 100, 24), pitch=90, span=48), Settings(sun_elevation=-30)
    radiance = light(stage, cells, camera, sun_elevation=-30)
    assert radiance.max() > 10
    row = stage.picture(camera, settings, SIZE, 16)[32, :, 0].astype(int)
    assert row[26] > 240  # the lamp covers five sixths of this pixel, and a fraction of it is still white
    assert row[23] > row[16] + 10 > row[0] + 10


@pytest.mark.parametrize("renderer", ["mesh", "boxes", "lattice"])
def test_every_renderer_draws_the_same_matter(stage, renderer):
    cells, shade = scenes.yard()
    camera = Camera.looking_at((40, 26, 74), (31, 12, 20))
    expected, found = (light(stage, cells, camera, shade, renderer=each) for each in ("raymarch", renderer))
    assert (abs(found - expected).max(axis=2) > 0.02).mean() < 0.01


@pytest.mark.parametrize("builder", ["shaders", "numpy"])
def test_gas_and_light_follow_edits_of_the_types_and_of_the_shade_alone(stage, builder, monkeypatch):
    cells, shade = scenes.yard()
    camera, settings, fresh = (
        Camera.looking_at((40, 26, 74), (31, 12, 20)),
        Settings(sun_elevation=-20),
        Stage(),
    )
    with Scope(open_device("gl" if builder == "shaders" else "cpu"), "a test") as scope:
        view = View(PagedVolume(scope, (64, 40, 40)), MATTER, PagedVolume(scope, (64, 40, 40)))
        bricks = np.arange(np.prod(view.types.bricks))
        edits = [(view.types, cells), (view.shade, shade), (view.types, cells * (cells < LAMP))]
        for volume, array in edits:
            volume.write_bricks(bricks, view_of(array).types.read_bricks(bricks))
            with monkeypatch.context() as patch:
                patch.setattr(drawn_world, "has_compute", lambda _: builder == "shaders")
                stage.update(view, settings)
            expected = light(fresh, view.types.read(), camera, view.shade.read(), sun_elevation=-20)
            found = stage.radiance(camera, Settings(sun_elevation=-20, haze=0), SIZE)
            np.testing.assert_allclose(found, expected, rtol=0.03, atol=0.003)
    fresh.release()
