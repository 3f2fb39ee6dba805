import gc
import itertools
import threading

import moderngl
import numpy as np
import pytest

import voxca
from voxca.app.input.events import Close, Drop, Key
from voxca.app.session.origins import read_origin
from voxca.app.session.playback import step_within
from voxca.app.session.requests import Question
from voxca.compute import context
from voxca.render.stage import Stage
from voxca.world import World

LIFE = 'version = 1\nfamily = "life"\nrule = "{}"\n'


def test_the_world_keeps_its_pace_at_any_frame_rate(bench):
    app = bench()
    app.session.playback.pace = 16
    app.key("space", "period")
    assert app.session.playback.paused and app.world.generation == 1
    for frames in (4, 64):
        start = app.world.generation
        app.key("space")
        for _ in range(frames):
            app.frame(1 / frames)
            app.settle()
        app.key("space")
        assert app.world.generation - start == 16


def test_a_pace_that_cannot_be_kept_takes_one_step_a_frame(bench):
    world = bench().world
    step_within(world, 1000, budget=0)
    assert world.generation == 1


def test_a_slow_step_holds_up_neither_the_camera_nor_an_edit_of_the_rule(bench, monkeypatch):
    app = bench(backend="cpu")
    entered, finish, step = threading.Event(), threading.Event(), World.step

    def slow_step(world, count):
        entered.set()
        finish.wait()
        step(world, count)

    monkeypatch.setattr(World, "step", slow_step)
    try:
        app.session.playback.step_once()
        app.until(entered.is_set)
        camera = app.viewer.camera
        app.controls.handle(Key("d", "d"))
        app.session.set_rule(app.session.rule.edited(rule="B36/S23"))
        app.frame(0.01)
        assert app.viewer.camera != camera and app.session.rule.rule == "B36/S23"
        assert app.session.status.generation == 0
    finally:
        finish.set()
    app.settle()
    assert app.session.status.generation == 1 and app.world.rule.rule == "B36/S23"


def test_a_change_of_back_end_keeps_the_state_and_the_history(bench):
    app, reference = bench(), voxca.load("life", size=(40, 30), backend="gl")
    opening = reference.types()
    app.drag(app.pixel((9, 9, 0)))
    reference.paint("alive", (9, 9, 0))
    for backend in ("opencl", "cpu", "gl", "cpu"):
        app.session.set_backend(backend)
        app.key("period")
        reference.step()
        assert app.world.backend == backend and np.array_equal(app.world.types(), reference.types())
    app.key("ctrl+z")
    assert np.array_equal(app.world.types(), opening)


@pytest.mark.parametrize(
    ("backend", "size"), [("gl", (30000, 30000, 30000)), ("cpu", (31, 2, 2)), ("gl", (0,))]
)
def test_a_size_that_does_not_fit_is_refused_with_the_world_intact(bench, monkeypatch, backend, size):
    app, update = bench(backend=backend), Stage.update

    def update_unless_too_wide(stage, view, settings):
        if view.types.size[0] == 31:
            raise voxca.VoxcaError("this world can be stepped, but not drawn")
        update(stage, view, settings)

    monkeypatch.setattr(Stage, "update", update_unless_too_wide)
    app.key("period")
    world, picture = app.world, app.viewer.picture(fine=False)
    app.session.reset(size=size)
    app.settle()
    assert len(app.messages) == 1 and "fault" not in app.messages[0]
    assert app.world is world and world.generation == 1
    assert np.array_equal(app.viewer.picture(fine=False), picture)


def test_a_bad_file_leaves_the_world_and_its_edits(bench, tmp_path):
    app = bench()
    app.drag((80, 60))
    world = app.world
    (tmp_path / "bad.voxca").write_text("not a zip")
    app.send(Drop(str(tmp_path / "bad.voxca")))
    assert "bad.voxca" in app.messages[0]
    assert app.world is world and app.session.request is None


def test_a_stroke_aimed_at_one_world_never_lands_on_the_next(bench):
    app = bench()
    opening = app.world.types()
    app.session.reset()
    app.drag((20, 20), (140, 100))
    assert np.array_equal(app.world.types(), opening) and not app.session.opened.unsaved


def test_an_edit_of_one_worlds_rule_never_lands_on_the_next(bench):
    app = bench()
    app.session.begin(brain := read_origin("life-brain"), (40, 30))
    app.session.set_rule(app.session.rule.edited(rule="B36/S23"))
    app.until(lambda: app.session.status.origin is brain)
    assert app.session.rule == brain.rule
    app.settle()
    assert app.world.rule == brain.rule and not app.messages


def test_a_failing_step_pauses_with_a_message(bench, monkeypatch):
    app = bench()
    monkeypatch.setattr(World, "step", lambda *_: 1 / 0)
    app.key("space")
    app.until(lambda: app.session.playback.paused, 0.1)
    assert "ZeroDivisionError" in app.messages[0]


@pytest.mark.parametrize("event", [Close(), Drop("B36/S23"), Key("r", "r")])
def test_edits_are_discarded_only_when_the_user_agrees(bench, event):
    app = bench()
    app.drag((80, 60))
    world = app.world
    app.send(event)
    assert isinstance(app.session.request, Question)
    assert app.world is world and not app.state.quitting
    app.session.request.proceed()
    app.settle()
    assert app.state.quitting or (app.world is not world and not app.session.opened.unsaved)


def test_a_reset_keeps_the_edited_rule_and_the_camera(bench):
    app = bench()
    opening = app.world.types()
    app.session.set_rule(app.session.rule.edited(rule="B36/S23"))
    app.drag((80, 60), (70, 60), button="right")
    camera = app.viewer.camera
    app.key("period", "r")
    assert np.array_equal(app.world.types(), opening) and app.viewer.camera == camera
    assert app.world.rule.rule == "B36/S23" and app.session.opened.unsaved
    app.files.rule.revert()
    app.settle()
    assert app.world.rule.rule == "B3/S23" and not app.session.opened.unsaved


def test_a_rule_file_reloads_and_a_broken_one_leaves_the_old_rule_running(bench, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(LIFE.format("B3/S23"))
    app = bench(path)
    app.key("period")
    path.write_text(LIFE.format("B36/S23"))
    app.until(lambda: app.session.rule.rule == "B36/S23", 0.3)
    assert app.world.generation == 1 and not app.session.opened.unsaved
    path.write_text(LIFE.format("B3/S2x3?"))
    app.until(lambda: "line 3" in app.messages[-1], 0.3)
    assert "mine.toml" in app.messages[-1] and app.world.rule.rule == "B36/S23"


def test_a_tree_turns_into_a_sandbox(bench):
    app = bench("oak", size=32, dispatch="per-type")
    app.session.playback.steps_asked = 12
    app.settle()
    tree = app.world.types() > 0
    app.session.to_sandbox()
    app.settle()
    assert tree.any() and np.array_equal(app.world.types() > 0, tree)
    assert "fire" in [tool.name for tool in app.state.toolbox.shown]


def test_the_population_is_counted_only_when_watched_and_not_every_frame(bench, monkeypatch):
    app, counts = bench(), []
    monkeypatch.setattr("voxca.app.session.meters.Census._INTERVAL", 1000)
    monkeypatch.setattr(World, "totals", lambda world: counts.append(world.generation) or {})
    app.key("period", "period")
    assert counts == []
    app.session.census.watched = True
    app.key(*["period"] * 5)
    assert counts == [3]


def live_gl_objects():
    gc.collect()
    context.current()
    kinds = (
        moderngl.Buffer,
        moderngl.Texture,
        moderngl.Texture3D,
        moderngl.Framebuffer,
        moderngl.Renderbuffer,
    )
    kinds += (moderngl.VertexArray, moderngl.Program, moderngl.ComputeShader)
    objects = [each for each in gc.get_objects() if type(each) in kinds]
    return sum(not isinstance(each.mglo, moderngl.InvalidObject) for each in objects)


def test_a_hundred_switches_leak_nothing(bench, tmp_path):
    (tmp_path / "solid.toml").write_text(LIFE.format("4/4/5/M") + "scene.size = [16, 16, 16]\n")
    (tmp_path / "flat.toml").write_text(LIFE.format("B3/S23") + "scene.size = [40, 30, 1]\n")
    app = bench()

    def tour():
        for source, backend in itertools.product(("solid.toml", "flat.toml"), ("opencl", "cpu", "gl")):
            app.session.open(source)
            app.settle()
            app.session.set_backend(backend)
            for _ in range(4):
                app.key("tab", "period")
                app.viewer.picture((16, 12), fine=False)
        worlds = sum(type(each) is World for each in gc.get_objects())
        return live_gl_objects(), threading.active_count(), worlds

    tour()
    first = tour()
    tour()
    assert all(now <= before for now, before in zip(tour(), first, strict=True)) and not app.messages


def test_undoing_the_only_edit_leaves_nothing_to_save(bench, tmp_path):
    app = bench()
    app.drag((80, 60))
    app.key("ctrl+z")
    assert not app.session.opened.unsaved
    app.key("ctrl+y")
    assert app.session.opened.unsaved
    app.files.export(tmp_path / "a.voxca")
    app.key("ctrl+z")
    assert app.session.opened.unsaved
    app.key("ctrl+y")
    assert not app.session.opened.unsaved


def test_an_edit_of_the_rule_can_be_undone_after_regrowing(bench):
    app = bench()
    app.session.set_rule(app.session.rule.edited(rule="B36/S23"))
    app.session.regrow()
    app.key("ctrl+z")
    assert app.world.rule.rule == "B3/S23" and not app.session.opened.unsaved


def test_a_heat_map_outlasts_a_reset_and_a_change_of_back_end(bench):
    app = bench("bush", size=24, backend="cpu")
    app.session.playback.steps_asked = 10
    app.settle()
    plain = app.viewer.picture(fine=False)
    app.session.set_overlay(app.session.status.overlays[1])
    app.settle()
    heat = app.viewer.picture(fine=False)
    app.session.reset()
    app.session.playback.steps_asked = 10
    app.settle()
    app.session.set_backend("opencl")
    app.settle()
    assert np.array_equal(app.viewer.picture(fine=False), heat) and not np.array_equal(heat, plain)


def test_a_golly_pattern_still_widens_its_world_after_a_reset(bench, tmp_path):
    (tmp_path / "glider.rle").write_text("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n")
    app = bench(tmp_path / "glider.rle", None, "cpu")
    opening = app.world.size
    for _ in range(2):
        app.session.playback.steps_asked = 300
        app.settle()
        assert app.world.totals()["alive"] == 5 and app.world.size > opening
        app.key("r")
        assert app.world.size == opening
