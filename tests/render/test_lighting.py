import numpy as np
import pytest

from tests.render.scenes import PALETTE, floating_slab, scattered, view_of
from voxca.core.grid import Box
from voxca.core.look import Look
from voxca.render.camera import Camera
from voxca.render.settings import Cutaway, Settings

SIZE = (120, 120)
ABOVE = Camera((20, 160, 20), pitch=90)


def drawn(stage, shown, camera=ABOVE, samples=1, **options):
    settings = Settings(**options)
    stage.update(shown, settings)
    return stage.picture(camera, settings, SIZE, samples).astype(int)


def at(picture, point, camera=ABOVE):
    x, y = camera.project(point, SIZE)
    return picture[int(y), int(x)]


@pytest.mark.parametrize(("azimuth", "shadow"), [(0, (20, 0, -1)), (90, (-1, 0, 20)), (-90, (41, 0, 20))])
def test_the_shadow_falls_away_from_the_sun(stage, azimuth, shadow):
    view, sun = view_of(floating_slab()), {"sun_azimuth": azimuth, "sun_elevation": 45}
    darkened = (drawn(stage, view, shadows=False, **sun) - drawn(stage, view, **sun)).sum(axis=2) > 30
    y, x = np.argwhere(darkened).mean(axis=0) + 0.5
    assert np.allclose((x, y), ABOVE.project(shadow, SIZE), atol=1)
    pixels_a_cell = SIZE[1] / (2 * ABOVE.slope * 160)
    assert darkened.sum() == pytest.approx(10 * 12 * pixels_a_cell**2, rel=0.15)


def test_what_is_cut_away_leaves_no_trace(stage):
    cut = drawn(stage, view_of(floating_slab()), cutaway=Cutaway("y", 0.1))
    assert abs(cut - drawn(stage, view_of(0 * floating_slab()))).max() <= 1


def test_creases_are_darker_than_open_faces(stage):
    cells = np.zeros((40, 4, 40), np.uint8)
    cells[:, 0] = cells[:, :, :20] = 1
    camera = Camera((22, 14, 20), pitch=90)
    picture = drawn(stage, view_of(cells), camera, sun_azimuth=90)
    assert at(picture, (20.1, 1, 20), camera).sum() < 0.93 * at(picture, (26, 1, 20), camera).sum()


def test_the_ground_under_a_roof_sees_less_sky(stage):
    cells = np.zeros((64, 32, 128), np.uint8)
    cells[8:56, 12:28, 8:56] = 1
    camera = Camera((64, 8, 110), pitch=8, fov=70)
    picture = drawn(stage, view_of(cells), camera, sun_elevation=-10)
    assert at(picture, (32, 0, 32), camera).sum() < 0.8 * at(picture, (96, 0, 32), camera).sum()


def test_the_sky_is_blue_and_the_ground_is_green(stage):
    picture = drawn(stage, view_of(floating_slab()), Camera((20, 10, 100), yaw=90, fov=90))
    assert picture[:10].mean(axis=(0, 1)).argmax() == 2
    assert picture[-10:].mean(axis=(0, 1)).argmax() == 1


def test_shade_blends_a_look_towards_its_shaded_colour(stage):
    shade = np.zeros((40, 30, 40))
    shade[:, :, 20:] = 255
    palette = (PALETTE[0], Look("#ff0000", "#0000ff"))
    picture = drawn(stage, view_of(floating_slab(), palette=palette, shade=shade))
    assert (at(picture, (17, 22, 20)).argmax(), at(picture, (23, 22, 20)).argmax()) == (0, 2)


def test_a_glowing_look_needs_no_sun(stage):
    def top(glow, elevation):
        view = view_of(floating_slab(), palette=(PALETTE[0], Look("#ff8020", glow=glow)))
        return at(drawn(stage, view, sun_elevation=elevation, haze=0), (20, 22, 20)).sum()

    assert abs(top(1, 60) - top(1, -20)) <= 3
    assert top(0, -20) < 0.8 * top(0, 60)


@pytest.mark.parametrize("texture", ["grain", "noise", "cells"])
def test_roughness_varies_a_texture(stage, texture):
    def spread(look):
        view = view_of(np.ones((40, 2, 40)), palette=(PALETTE[0], look))
        return drawn(stage, view)[45:75, 45:75, 1].std()

    assert spread(Look("#808080", texture="plain", roughness=0.3)) < 1
    assert spread(Look("#808080", texture=texture, roughness=0)) < 1
    assert spread(Look("#808080", texture=texture, roughness=0.3)) > 5


def test_samples_smooth_the_edges_of_a_transparent_picture(stage):
    view, camera = view_of(floating_slab()), Camera((20, 70, 20), yaw=20, pitch=90)
    hard, soft = (drawn(stage, view, camera, samples, transparent=True) for samples in (1, 16))
    assert np.unique(hard[..., 3]).tolist() == [0, 255]
    assert len(np.unique(soft[..., 3])) > 8
    assert soft[..., 3].sum() == pytest.approx(hard[..., 3].sum(), rel=0.02)
    edge = (soft[..., 3] > 60) & (soft[..., 3] < 200)
    assert np.allclose(soft[edge][:, :3], soft[60, 60, :3], atol=8)  # no dark fringe


def test_the_brickmap_changes_the_cost_and_not_the_picture(stage):
    view, camera = view_of(scattered((75, 53, 37))), Camera.framing(Box((0, 0, 0), (75, 53, 37)), 1)
    differing = abs(drawn(stage, view, camera) - drawn(stage, view, camera, brickmap=False)).max(axis=2) > 1
    assert differing.sum() <= 5
    cheap, dear = (
        drawn(stage, view, camera, view="cost", brickmap=on)[..., :2].sum() for on in (True, False)
    )
    assert cheap < 0.7 * dear


def test_nearer_is_brighter_in_the_view_of_depth(stage):
    cells = floating_slab()
    cells[15:25, :2, 30:] = 1
    picture = drawn(stage, view_of(cells), view="depth")
    assert at(picture, (20, 22, 20))[0] > at(picture, (35, 2, 20))[0] + 50


def test_the_sky_reddens_towards_a_low_sun_and_darkens_at_night(stage):
    def sky(elevation):
        picture = drawn(
            stage, view, Camera((20, 10, -50), pitch=-8, fov=12), sun_azimuth=165, sun_elevation=elevation
        )
        return picture.mean(axis=(0, 1))

    view = view_of(floating_slab())
    noon, dusk, night = sky(70), sky(1), sky(-30)
    assert (noon.argmax(), dusk.argmax(), night.argmax()) == (2, 0, 2)
    assert night.sum() < 0.35 * noon.sum()


def test_haze_pales_the_distance_and_exposure_brightens_everything(stage):
    view, camera = view_of(floating_slab()), Camera((20, 30, -10), pitch=10, fov=20)
    clear, hazy = drawn(stage, view, camera, haze=0), drawn(stage, view, camera, haze=3)
    assert (hazy - clear)[12, :, 2].mean() > 3 * (hazy - clear)[-1, :, 2].mean() > 0
    assert (drawn(stage, view, camera, haze=0, exposure=1) > clear + 5).all()


@pytest.mark.parametrize("backdrop", ["sky", "studio"])
def test_the_ground_has_no_seam_at_the_edge_of_the_world(stage, backdrop):
    small, large = (drawn(stage, view_of(np.zeros((n, 9, n))), backdrop=backdrop, haze=0) for n in (40, 300))
    assert np.array_equal(small, large)


def test_the_studio_has_no_horizon(stage):
    assert np.ptp(drawn(stage, view_of(floating_slab()), Camera((20, 10, -200)), backdrop="studio")) <= 8


def test_the_bounds_are_outlined_on_request(stage):
    view, camera = view_of(floating_slab()), Camera.framing(Box((-4, -4, -4), (44, 34, 44)), 1)
    outlined = abs(drawn(stage, view, camera, bounds=True) - drawn(stage, view, camera)).max(axis=2) > 5
    assert all(at(outlined, point, camera) for point in ((20, 0, 40), (40, 10, 40), (0, 30, 20)))
    assert outlined.mean() < 0.12
