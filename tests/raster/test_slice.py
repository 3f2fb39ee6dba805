import numpy as np
import pytest

from tests.raster.scenes import PALETTE, view_of, volume_of
from voxca.core.grid import Box
from voxca.core.look import Look, Marker, rgb
from voxca.render.camera import Camera, MapCamera
from voxca.render.settings import Settings

COLOURS = np.array([rgb(look.colour) for look in PALETTE])


def picture(stage, view, camera=None, size=None, **options):
    """By default, a pixel for each cell."""
    width, height, _ = view.types.size
    settings = Settings("slice", **options)
    stage.update(view, settings)
    camera = camera or MapCamera((width / 2, height / 2), 1, view.plane)
    return stage.picture(camera, settings, size or (width, height)).astype(int)


def scattered(*shape):
    return np.random.default_rng(0).integers(0, 4, shape, np.uint8)


@pytest.mark.parametrize(("plane", "rows"), [("xy", -1), ("xz", 1)])
def test_cells_are_crisp_and_the_right_way_up(stage, plane, rows):
    types = scattered(1, 13, 21)
    found = picture(stage, view_of(types, plane=plane), MapCamera((10.5, 6.5), 5, plane), (105, 65))
    assert np.array_equal(found, COLOURS[types[0, ::rows]].repeat(5, 0).repeat(5, 1))


def test_panning_shows_the_cell_that_the_camera_names(stage):
    types, size = scattered(1, 300, 3840), (96, 48)
    view = view_of(types)
    for centre in ((6, 3), (1000, 130), (1030, 130), (3834, 297)):
        camera = MapCamera(centre, 8)
        cells = [[camera.cell((x + 0.5, y + 0.5), size) for x in range(96)] for y in range(48)]
        x, y, _ = np.moveaxis(cells, 2, 0)
        assert abs(picture(stage, view, camera, size) - COLOURS[types[0, y, x]]).max() <= 1


@pytest.mark.parametrize("zoom", [0.8, 0.55, 0.3, 0.13])
def test_zoomed_out_a_thin_line_keeps_its_brightness_as_the_view_moves(stage, zoom):
    types = np.zeros((1, 400, 400), np.uint8)
    types[:, :, 203] = 1
    view = view_of(types)
    for shift in np.linspace(0, 1 / zoom, 5):
        row = picture(stage, view, MapCamera((200 + shift, 200), zoom), (20, 4))[2, :, 0]
        assert (row - 0x10).sum() == pytest.approx((0xFF - 0x10) * zoom, abs=3)


def test_a_world_with_depth_shows_its_middle_layer(stage):
    types = scattered(5, 8, 8)
    assert np.array_equal(picture(stage, view_of(types)), COLOURS[types[2, ::-1]])


def test_edits_and_new_palettes_show(stage):
    view = view_of(scattered(1, 8, 8))
    picture(stage, view)
    view.types.write(np.ones((1, 8, 8), np.uint8))
    assert (picture(stage, view) == COLOURS[1]).all()
    assert (picture(stage, type(view)(view.types, PALETTE[::-1])) == COLOURS[2]).all()


def test_shade_blends_towards_the_shaded_colour(stage):
    shade = np.arange(256, dtype=np.uint8).reshape(1, 1, 256)
    view = view_of(
        np.ones_like(shade), (PALETTE[0], Look("#ff0000", "#0000ff", "plain")), shade=volume_of(shade)
    )
    assert np.array_equal(picture(stage, view)[0, :, 2], range(256))


def test_textures_vary_in_their_own_ways(stage):
    def likeness_of_neighbours(texture):
        view = view_of(np.ones((1, 64, 64), np.uint8), (PALETTE[0], Look("#808080", None, texture, 0.3)))
        tones = picture(stage, view)[..., 1]
        assert tones.std() > 5 and tones.mean() == pytest.approx(128, abs=15)
        return np.corrcoef(tones[:, 1:].ravel(), tones[:, :-1].ravel())[0, 1]

    assert abs(likeness_of_neighbours("grain")) < 0.1
    assert likeness_of_neighbours("noise") > 0.5 and likeness_of_neighbours("cells") > 0.4


def test_fire_glows_evenly_onto_what_is_near(stage):
    types = np.zeros((1, 100, 100), np.uint8)
    types[0, 46:54, 46:54] = 1
    red = picture(stage, view_of(types, (PALETTE[0], Look("#ff8000", texture="plain", glow=1))))[..., 0]
    assert red[50, 55] > red[50, 60] + 10 > red[50, 90] + 20 == 0x10 + 20
    assert abs(red - red[::-1, ::-1]).max() <= 1 and abs(red - red.T).max() <= 1


def test_a_hill_is_lit_from_the_top_left(stage):
    z, x = np.ogrid[-20:21, -20:21]
    hill = np.maximum(54 - 3 * np.hypot(x, z), 0).astype(np.uint8)[None]
    green = picture(stage, view_of(np.full_like(hill, 2), plane="xz", heights=volume_of(hill)))[..., 1]
    assert green[10:16, 10:16].mean() > green[0, 0] + 15 > green[25:31, 25:31].mean() + 30


def test_only_cells_are_opaque_on_a_transparent_background(stage):
    types = scattered(1, 8, 8)
    alpha = picture(stage, view_of(types), size=(12, 12), transparent=True)[..., 3]
    assert np.array_equal(alpha, 255 * np.pad(types[0, ::-1] != 0, 2))


def test_a_view_far_outside_the_world_is_blank(stage):
    found = picture(stage, view_of(scattered(1, 8, 8)), MapCamera((-5000, 9000), 3), (16, 16))
    assert (found == found[0, 0]).all()


@pytest.mark.parametrize(
    ("marker", "area"),
    [
        (Marker((20, 5, 12), 6, "#ff0000"), np.pi * 36),
        (Marker((20, 5, 12), 6, "#ff0000", "square"), 144),
        (Marker((20, 5, 12), 6, "#ff0000", "ring"), np.pi * 12 * 1.8 / 4),
        (Marker((14, 5, 4), 1, "#ff0000", "line", (26, 5, 20)), 40),
    ],
)
def test_markers_lie_where_they_say_on_a_map(stage, marker, area):
    view = view_of(np.zeros((1, 40, 40), np.uint8), plane="xz", markers=(marker,))
    cover = (picture(stage, view, MapCamera((20, 20), 4, "xz"), (160, 160))[..., 0] - 0x10) / (0xFF - 0x10)
    assert cover.sum() / 16 == pytest.approx(area, rel=0.05)
    assert np.average(np.indices(cover.shape) + 0.5, (1, 2), cover) / 4 == pytest.approx((12, 20), abs=0.1)


def test_markers_lie_over_a_3d_picture_but_not_behind_the_camera(stage):
    camera = Camera.framing(Box((0, 0, 0), (20, 20, 20)), 1)
    behind = tuple(camera.position - 30 * camera.forward)
    markers = (Marker((15, 12, 4), 2, "#ff00ff"), Marker(behind, 9, "#ff00ff"))
    stage.update(view_of(np.full((20, 20, 20), 2, np.uint8), markers=markers), Settings())
    shown = (stage.picture(camera, Settings(), (100, 100)) == (255, 0, 255)).all(axis=2)
    assert np.argwhere(shown).mean(axis=0)[::-1] + 0.5 == pytest.approx(
        camera.project((15, 12, 4), (100, 100)), abs=0.5
    )
