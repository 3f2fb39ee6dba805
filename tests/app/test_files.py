import numpy as np
import pytest
from PIL import Image

import voxca
from tests.app.bench import PICTURE
from voxca.app.files import autosave
from voxca.app.input.events import Drop
from voxca.formats import registry


def test_a_save_brings_back_the_world_and_the_camera(bench, tmp_path):
    app = bench("life-445", size=16)
    app.key("period")
    app.drag((80, 60), (95, 70), button="middle")
    camera, cells = app.viewer.camera, app.world.types()
    app.key("ctrl+s")
    app.answer(tmp_path / "kept.voxca")
    other = bench()
    other.send(Drop(str(tmp_path / "kept.voxca")))
    assert other.viewer.camera == camera and np.array_equal(other.world.types(), cells)
    other.key("period", "ctrl+s")
    assert other.session.request is None and registry.read(tmp_path / "kept.voxca").generation == 2


def test_a_damaged_camera_does_not_keep_a_world_shut(bench, tmp_path):
    app = bench()
    notes = app.viewer.viewpoint().notes()
    notes["viewpoint"]["map_zoom"] = 0
    registry.write_snapshot(tmp_path / "odd.voxca", app.world.snapshot(), notes)
    assert bench(tmp_path / "odd.voxca").viewer.camera == app.viewer.camera


def test_a_failed_save_keeps_the_edits_unsaved_and_does_not_quit(bench, tmp_path):
    app = bench()
    app.drag((80, 60))
    app.key("ctrl+q")
    app.files.save(app.session.request.proceed)
    app.answer(tmp_path / "missing" / "kept.voxca")
    assert "kept.voxca" in app.messages[0]
    assert app.session.opened.unsaved and not app.state.quitting


@pytest.mark.parametrize("suffix", [".vox", ".rle"])
def test_an_export_opens_with_the_same_cells(bench, tmp_path, suffix):
    app = bench()
    app.key("ctrl+shift+s")
    app.answer(tmp_path / f"out{suffix}")
    exported = voxca.load(tmp_path / f"out{suffix}", backend="gl")
    assert np.count_nonzero(exported.types()) == np.count_nonzero(app.world.types()) > 0


def test_a_saved_rule_is_the_one_to_revert_to(bench, tmp_path):
    app = bench()
    app.session.set_rule(edited := app.session.rule.edited(rule="B36/S23"))
    app.files.rule.ask_to_save()
    app.answer(tmp_path / "mine.toml")
    assert registry.read(tmp_path / "mine.toml") == edited == app.session.opened.ties.loaded_rule
    assert not app.session.opened.unsaved


def test_screenshots_never_replace_each_other(bench, tmp_path):
    app = bench()
    app.key("f12", "f12")
    first, second = (np.asarray(Image.open(path)) for path in tmp_path.glob("voxca-life-*.png"))
    assert first.shape == (*PICTURE[::-1], 3) and first.std() > 5 and np.array_equal(first, second)


def test_a_turntable_recording_ends_after_one_turn(bench, tmp_path):
    app = bench("life-445", size=16)
    start, app.viewer.navigator.turn_seconds = app.viewer.camera, 0.2
    app.session.playback.pace = 60
    app.key("t", "space", "f9")
    app.answer(tmp_path / "turn.gif")
    app.until(lambda: app.messages)
    app.settle()
    assert Image.open(tmp_path / "turn.gif").n_frames == 6 and app.world.generation == 12
    assert app.viewer.camera.position == pytest.approx(start.position)


def test_a_recording_can_be_a_file_for_each_frame(bench, tmp_path):
    app, reference = bench(), voxca.load("life", size=(40, 30), backend="gl")
    app.session.playback.pace = 30
    app.key("space", "f9")
    app.answer(tmp_path / "run.npy")
    app.until(lambda: app.files.recorder.frames > 3)
    app.key("f9")
    for number in range(3):
        assert np.array_equal(np.load(tmp_path / f"run_{number:04d}.npy"), reference.types())
        reference.step()


def test_edits_are_autosaved_until_they_are_saved(bench, tmp_path):
    app = bench()
    path = app.state.autosave.path
    app.drag((80, 60))
    app.until(path.exists, 1.0)
    assert np.array_equal(voxca.load(path, backend="gl").types(), app.world.types())
    assert autosave.latest_abandoned() is None  # its window is still running
    app.key("ctrl+s")
    app.answer(tmp_path / "kept.voxca")
    app.until(lambda: not path.exists())


def test_work_is_recovered_unless_the_user_chose_to_discard_it(bench):
    app = bench()
    app.drag((80, 60), (20, 20))
    cells = app.world.types()
    app.close()
    left = app.state.autosave.path.rename(autosave.folder() / "1-0.voxca")

    later = bench("life-445", size=16)
    assert later.state.autosave.offer == left
    later.state.autosave.recover()
    later.settle()
    assert np.array_equal(later.world.types(), cells) and later.session.opened.unsaved
    later.key("ctrl+q")
    later.session.request.proceed()
    later.close()
    assert not list(autosave.folder().iterdir())


@pytest.mark.parametrize(
    ("source", "size", "selective"),
    [("life", (20, 20), {".rle"}), ("3D5..7/6", 8, {".rle3"}), ("bush", 16, set())],
)
def test_only_formats_that_hold_the_world_are_offered(bench, source, size, selective):
    app = bench(source, size, backend="cpu")
    app.files.ask_to_export()
    assert {".rle", ".rle3", ".txt"} & set(app.session.request.suffixes) == selective


def test_a_model_is_exported_as_an_asset_unless_that_is_turned_off(bench, tmp_path):
    app = bench("life-445", 16, backend="cpu", empty=True)
    app.session.edit(lambda world: world.paint(world.type_names[1], (8, 8, 8), (9, 10, 8), shape="box"))
    for asset, size in ((True, (2, 3, 1)), (False, (16, 16, 16))):
        app.files.exporting.asset = asset
        app.files.export(tmp_path / "box.vox")
        app.settle()
        assert voxca.load(tmp_path / "box.vox", backend="cpu").size == size
