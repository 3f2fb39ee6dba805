"""The path tracer against cases whose light is known. benchmarks/rendering also compares it with Mitsuba."""

import numpy as np
import pytest

from tests.render.scenes import CHALK, CRYSTAL, FLAME, GREY, LAMP, MATTER, STEAM, view_of, yard
from voxca import VoxcaError
from voxca.core.look import rgb
from voxca.render import stage as stage_module
from voxca.render.camera import Camera
from voxca.render.passes import denoising, pacing
from voxca.render.renderers.path import PathTracer
from voxca.render.scene.looks import linear
from voxca.render.settings import Settings

SIZE = (24, 24)
OUTSIDE = Camera.looking_at((30, 26, 34), (8, 8, 8), fov=18)
YARD = Camera.looking_at((40, 26, 74), (31, 12, 20))


def traced(stage, cells, camera, samples, **options):
    settings = Settings("path", **{"backdrop": "white"} | options)
    stage.update(view_of(cells, palette=MATTER), settings)
    return stage.radiance(camera, settings, SIZE, samples)


@pytest.mark.parametrize("kinds", [[CHALK], [CHALK, CRYSTAL], [CHALK, STEAM]])
def test_in_a_white_furnace_white_things_vanish(stage, kinds):
    cells = (
        np.random.default_rng(0).choice([0, 0, 0, *kinds], (4, 4, 4)).repeat(4, 0).repeat(4, 1).repeat(4, 2)
    )
    assert traced(stage, cells, OUTSIDE, 8, bounces=0).mean() < 0.85
    assert traced(stage, cells, OUTSIDE, 16, bounces=64).mean() == pytest.approx(1, abs=0.01)


def test_a_convex_body_gives_back_its_albedo(stage):
    picture = traced(stage, np.full((16, 16, 16), GREY), OUTSIDE, 2)
    assert picture[8:16, 8:16] == pytest.approx(0.5029, rel=2e-3)


@pytest.mark.parametrize("height", [2, 12])
def test_a_lamp_lights_a_floor_by_its_form_factor(stage, height):
    """Close by, paths find the lamp themselves. Further off it is sampled directly."""
    cells, camera = np.zeros((24, 20, 24), np.uint8), Camera((12, 1.5, 12), pitch=90, span=0.05)
    cells[:, 0], cells[9:15, 1 + height, 9:15] = CHALK, LAMP
    ratio = 3 / np.hypot(3, height)
    share = 4 / np.pi * ratio * np.arctan(ratio)
    expected = share * 12 * linear(np.divide(rgb(MATTER[LAMP].colour), 255)) + 1 - share
    assert traced(stage, cells, camera, 16, bounces=0).mean(axis=(0, 1)) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("source", [LAMP, FLAME])
def test_real_time_firelight_is_near_the_traced_light(stage, source):
    cells, camera = np.zeros((48, 20, 48), np.uint8), Camera((34, 4, 24), pitch=90, span=4)
    cells[:, 0], cells[22:26, 6:10, 22:26] = CHALK, source
    truth = traced(stage, cells, camera, 16, backdrop="sky", sun_elevation=-30)[..., 0].mean()
    settings = Settings(sun_elevation=-30)
    stage.update(view_of(cells, palette=MATTER), settings)
    assert 0.6 < stage.radiance(camera, settings, SIZE)[..., 0].mean() / truth < 1.6


@pytest.mark.parametrize("renderer", ["path", "raymarch"])
def test_only_what_is_in_focus_is_sharp(stage, renderer):
    def partly_covered(focus):
        settings = Settings(renderer, transparent=True, aperture=20, focus=focus)
        stage.update(view, settings)
        alpha = stage.picture(camera, settings, SIZE, 32)[..., 3]
        return ((alpha > 20) & (alpha < 235)).sum()

    view, camera = view_of(np.full((1, 8, 8), GREY), palette=MATTER), Camera((4, 4, 31))
    assert partly_covered(None) == partly_covered(30) < partly_covered(60) / 3
    assert stage.focus_at(camera, (14, 10), SIZE) == pytest.approx(30)


@pytest.mark.parametrize("palette", [MATTER, MATTER[:1] + MATTER[1:2] * 12], ids=["bloom", "plain"])
def test_in_a_window_it_refines_at_rest_a_strip_at_a_time(stage, window, monkeypatch, palette):
    launches, draw = [], PathTracer.draw
    monkeypatch.setattr(PathTracer, "draw", lambda *given: (launches.append(given[1].rows), draw(*given)))
    monkeypatch.setattr(pacing.Strips, "next", lambda _, first, size: range(first, min(first + 32, size[1])))
    monkeypatch.setattr(stage_module, "STRIP_SECONDS", 1e-3)
    monkeypatch.setattr(stage_module, "RESTING_PATH_SAMPLES", 2)
    settings = Settings("path")
    stage.update(view_of(yard()[0], palette=palette), settings)
    stage.draw(YARD, settings, window, (0, 0, 120, 90))
    assert not launches
    for _ in range(9):
        stage.draw(YARD, settings, window, (0, 0, 120, 90))
    assert launches == [range(32), range(32, 64), range(64, 90)] * 2
    shown = np.frombuffer(window.read(), np.uint8).reshape(90, 120, 3)[::-1]
    assert np.array_equal(shown, stage.picture(YARD, settings, (120, 90), 2))


def test_strips_shrink_on_a_slow_renderer_and_grow_on_a_quick_one():
    strips = pacing.Strips()
    strips.record(1920 * 16, 1.0)
    assert len(strips.next(0, (1920, 1080))) == 8
    for _ in range(50):
        strips.record(1920 * 16, 1e-5)
    assert strips.next(32, (1920, 1080)) == range(32, 1080)


def test_the_denoiser_brings_a_few_samples_nearer_to_many(stage, monkeypatch):
    settings, size = Settings("path", sun_elevation=-20), (48, 32)
    stage.update(view_of(yard()[0], palette=MATTER), settings)
    many, few, cleaned = (
        stage.picture(YARD, settings, size, samples, denoise).astype(float)
        for samples, denoise in ((96, False), (4, False), (4, True))
    )
    assert np.square(cleaned - many).mean() < 0.8 * np.square(few - many).mean()
    monkeypatch.setattr(denoising, "available", lambda: False)
    with pytest.raises(VoxcaError, match=r"voxca\[denoise\]"):
        stage.picture(YARD, settings, size, 1, denoise=True)
