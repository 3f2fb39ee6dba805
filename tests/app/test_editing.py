import numpy as np
import pytest
from scipy import ndimage

import voxca
from voxca.app.input.events import Button, Move
from voxca.app.session.history import History, Step
from voxca.compute.gl import GlBuffer, GlVolume
from voxca.core.bricks import Bricks
from voxca.core.snapshot import Snapshot


def same(fields, others):
    return fields.keys() == others.keys() and all(
        np.array_equal(fields[name], others[name]) for name in fields
    )


@pytest.fixture
def oak(bench):
    return bench("oak", size=32, dispatch="per-type")


def test_a_fast_stroke_has_no_gaps_and_is_one_step_of_undo(bench):
    app = bench(empty=True)
    corners = [(3 + 2 * index, 4 + 20 * (index % 2), 0) for index in range(16)]
    app.drag(*map(app.pixel, corners))
    cells = app.world.types()[0]
    assert cells[4, 3] and cells[24, 33]
    assert ndimage.label(cells, np.ones((3, 3)))[1] == 1
    app.key("ctrl+z")
    assert not app.world.types().any()
    app.key("ctrl+y")
    assert np.array_equal(app.world.types()[0], cells)


def test_a_box_is_previewed_until_the_button_is_released(bench):
    app = bench(empty=True)
    app.key("b", "b")
    app.send(Move(app.pixel((5, 6, 0))), Button("left", True), Move(app.pixel((11, 9, 0))))
    preview = app.brush.preview
    assert (preview.shape, preview.start, preview.end) == ("box", (5, 6, 0), (11, 9, 0))
    assert not app.world.types().any()
    app.send(Button("left", False))
    assert app.world.types()[0, 6:10, 5:12].all() and np.count_nonzero(app.world.types()) == 28


def test_escape_cancels_a_line(bench):
    app = bench(empty=True)
    app.key("b")
    app.send(Move((40, 40)), Button("left", True), Move((90, 70)))
    app.key("escape")
    app.send(Button("left", False))
    assert not app.world.types().any() and not app.session.opened.unsaved


def test_undo_restores_hidden_channels_and_the_generation(oak):
    oak.key(*["period"] * 6)
    before = oak.world.fields()
    assert len(before) > len(oak.world.type_names)
    oak.key("5")
    assert oak.brush.tool.name == "plant"
    oak.drag(oak.pixel((24, -0.5, 25)))
    assert {name for name, field in oak.world.fields().items() if field[25, 0, 24]} - {"air"}
    oak.key("period", "period", "ctrl+z")
    assert same(oak.world.fields(), before) and oak.world.generation == 6


def test_a_brush_builds_on_a_face_and_the_eraser_takes_the_cell_itself(bench):
    app = bench("life-445", size=16, empty=True)
    app.session.do(lambda world: world.paint("alive", (6, 0, 6), (10, 4, 10), shape="box"))
    top = app.pixel((8, 4.5, 8))
    app.send(Move(top))
    app.frame()
    assert app.brush.target == (8, 5, 8)
    app.key("3")
    assert app.brush.target == (8, 4, 8)
    app.send(Move((80, 0)))
    assert app.brush.target is None


def test_a_held_brush_does_not_climb_towards_the_camera(bench):
    app = bench("life-445", size=16, empty=True)
    app.send(Move(app.pixel((8, -0.5, 8))), Button("left", True))
    for _ in range(10):
        app.frame(0.1)
    assert np.argwhere(app.world.types()).tolist() == [[8, 0, 8]]


def test_undo_covers_an_action_that_changes_the_size(bench):
    app = bench("sandbox", size=(40, 24))
    before = app.world.fields()
    app.session.act("rotate left")
    app.settle()
    assert app.world.size == (24, 40, 1)
    app.key("ctrl+z")
    assert same(app.world.fields(), before)


def test_painting_and_drawing_a_sandbox_on_gl_never_read_the_world_back(bench, monkeypatch):
    app, read_into, fetched = bench("sandbox", size=(128, 96)), GlBuffer.read_into, [0]
    before = app.world.fields()
    with monkeypatch.context() as patch:
        patch.delattr(GlVolume, "read")
        patch.setattr(
            GlBuffer, "read_into", lambda *given: fetched.append(given[1].nbytes) or read_into(*given)
        )
        app.key("3")
        app.drag((60, 30), (100, 40))
        app.key("period", "ctrl+z", "ctrl+y", "ctrl+z")
        app.viewer.picture(fine=False)
    bricks = 8 * 6  # only tables of a word or two for each are read
    assert max(fetched) <= 8 * bricks and sum(fetched) < 128 * 96 / 2 and not app.messages
    assert same(app.world.fields(), before)


def test_x_swaps_to_the_eraser_and_back(bench):
    app = bench()
    app.key("2", "x")
    assert app.brush.tool.name == "erase"
    app.key("x")
    assert app.brush.tool.name == "soup"


def test_a_drag_of_a_setting_is_one_step_of_undo_in_order_with_painting(bench, monkeypatch):
    monkeypatch.setattr("voxca.app.session.session._ONE_DRAG", 1000)
    app = bench(empty=True)
    loaded = app.session.rule
    app.drag(app.pixel((5, 5, 0)))
    for ages in (5, 6, 7):
        app.session.set_rule(loaded.edited(ages=ages))
        assert app.session.rule.ages == ages
        app.settle()
    assert app.world.rule.ages == 7
    app.key("ctrl+z")
    assert app.world.rule == loaded and app.world.types().any()
    app.key("ctrl+z")
    assert not app.world.types().any()


def test_a_model_is_stamped_where_it_is_previewed(bench, tmp_path):
    app = bench("life-445", size=16, empty=True)
    model = voxca.load("life-445", size=8, backend="gl")
    model.set_types(np.pad(np.ones((3, 2, 5), np.uint8), ((1, 4), (2, 4), (0, 3))))
    model.save(tmp_path / "block.vox")
    app.files.ask_to_stamp()
    app.answer(tmp_path / "block.vox")
    app.send(Move(app.pixel((8, -0.5, 9))))
    box = app.brush.preview.bounds(app.world.size)
    app.send(Button("left", True), Button("left", False))
    assert box.size == (5, 2, 3)
    assert (app.world.types()[box.slices] == 1).all() and np.count_nonzero(app.world.types()) == 30


def test_history_keeps_to_its_cap_and_releases_what_it_drops():
    released = []

    class Kept(Snapshot):
        def release(self):
            released.append(self.generation)

    def kept(generation, side=16):
        noise = np.random.default_rng(generation).integers(0, 255, (side,) * 3, np.uint8)
        return Step(Kept(None, (side,) * 3, 1, generation, {"cells": Bricks.pack(noise)}), None, 0)

    history, entered = History(cap=13_000), []
    for generation in range(5):
        assert history.record(kept(generation))
    assert released == [0, 1] and history.nbytes <= 13_000
    assert history.undo_or_redo(True, lambda _: kept(9), lambda step: entered.append(step.state.generation))
    assert entered == [4]
    assert not history.record(kept(10, side=32))
    assert sorted(released) == [0, 1, 2, 3, 4, 9, 10]


def test_a_sandbox_brush_fills_only_empty_cells_unless_told_to_replace(bench):
    app = bench("sandbox", (40, 30), backend="cpu", empty=True)
    app.session.edit(lambda world: world.paint("stone", (20, 0, 0), (21, 29, 0), shape="box"))
    app.state.toolbox.take("water")
    app.brush.radius = 3
    app.drag(app.pixel((20, 15, 0)))
    assert app.world.totals()["stone"] == 60 and app.world.totals()["water"] > 10
    app.brush.replace = True
    app.drag(app.pixel((20, 15, 0)))
    assert app.world.totals()["stone"] < 50


def test_in_3d_sand_is_poured_from_the_air_and_stone_is_laid_on_the_ground(bench):
    app = bench("sandbox-3d", 32, backend="cpu", empty=True)
    for name, cell, height in (("sand", (10, 0, 16), 8), ("stone", (22, 0, 16), 0)):
        app.state.toolbox.take(name)
        app.drag(app.pixel(cell))
        _, heights, _ = np.nonzero(app.world.types() == app.world.type_names.index(name))
        assert heights.tolist() == [height]
