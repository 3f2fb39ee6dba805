"""Dials, seeds and species, as the Tree tab changes them."""

import threading

import numpy as np
import pytest
from PIL import Image

import voxca
from voxca.app.session.rehearsal import Rehearsal
from voxca.app.session.requests import Question
from voxca.compute.backends import open_device

POLE = """
# A pole for beans.
seedling = { tip = "10 * height" }
scene = { size = [16, "height + 8", 16], steps = "height + 4" }
channels = [
    { name = "air" },
    { name = "bark", colour = "#6b4c33" },
    { name = "tip", hidden = true, bias = -10 },
]
kernels = [
    { write = "tip", read = "tip", taps = [{ to = [0, 1, 0] }] },
    { write = "bark", read = "bark", taps = [{}] },
    { write = "bark", read = "tip", taps = [{ ball = [2, 0, 2], weight = 0.5, chance = [0, 0.6] }] },
]

[dials]
height = { value = 8, low = 2, high = 24 }
"""


@pytest.fixture
def pole(bench, tmp_path):
    def open_pole(backend="cpu"):
        (tmp_path / "pole.toml").write_text(POLE)
        app = bench(tmp_path / "pole.toml", None, backend, "per-type")
        return app, app.state.grower

    return open_pole


def mature(rule, seed=1):
    world = voxca.World(rule, seed=seed, backend="cpu")
    world.step(rule.scene.steps)
    return world.types()


def test_a_drag_of_a_dial_shows_the_mature_tree_and_is_one_step_of_undo(pole, backend, monkeypatch):
    monkeypatch.setattr("voxca.app.session.session._ONE_DRAG", 1e6)
    monkeypatch.setattr("voxca.app.session.grower._SPELL", -1)
    app, grower = pole(backend)
    before, rule = app.world, app.world.rule
    grower.set_dial("height", 12)
    app.frame()
    assert backend != "gl" or app.world is before  # a frame is drawn between spells of growth
    for height in (14, 16, 20):
        grower.set_dial("height", height)
    app.settle()
    tall = mature(rule.with_dials({"height": 20}))
    assert np.array_equal(app.world.types(), tall) and app.session.status.undos == 1
    app.key("ctrl+z")
    assert (app.world.rule, app.world.generation, app.session.opened.unsaved) == (rule, 0, False)
    app.key("ctrl+y")
    assert np.array_equal(app.world.types(), tall) and not app.messages


def test_a_new_seed_asks_nothing_and_undo_brings_back_the_painting(pole):
    app, grower = pole()
    app.session.edit(lambda world: world.paint("bark", (2, 2, 2), radius=1))
    app.settle()
    painted = app.world.types()
    grower.set_seed(5)
    app.settle()
    assert np.array_equal(app.world.types(), mature(app.world.rule, 5)) and not app.session.opened.unsaved
    grower.replay()
    app.settle()
    assert (app.world.generation, app.world.seed, app.session.playback.paused) == (0, 5, False)
    app.key("ctrl+z")
    assert np.array_equal(app.world.types(), painted) and app.session.opened.unsaved


def test_a_change_of_species_asks_only_about_deeper_edits_and_can_be_undone(pole):
    app, grower = pole()
    grower.set_dial("height", 12)
    app.settle()
    grower.set_species("bush")
    app.settle()
    assert app.session.opened.origin.name == "bush" and app.world.generation == app.world.rule.scene.steps
    app.key("ctrl+z")
    assert app.session.opened.origin.name == "pole.toml" and app.world.rule.dials["height"].value == 12
    app.session.set_rule(app.session.rule.with_channel("sap", hidden=True))
    app.settle()
    grower.set_species("bush")
    app.settle()
    assert isinstance(app.session.request, Question)


def test_a_saved_rule_has_its_dials_its_colours_and_its_comments(pole, tmp_path):
    app, grower = pole()
    grower.set_dial("height", 12)
    app.frame()
    app.session.set_rule(app.session.rule.with_colour("bark", "#102030"))
    app.files.rule.save(tmp_path / "mine.toml")
    app.settle()
    saved = voxca.load(tmp_path / "mine.toml", backend="cpu")
    assert (saved.rule.dials["height"].value, saved.palette[1].colour) == (12, "#102030")
    assert "# A pole for beans." in (tmp_path / "mine.toml").read_text() and not app.session.opened.unsaved


def test_a_tree_grows_inside_a_chosen_shape_until_that_is_undone(bench, tmp_path):
    figure = np.zeros((30, 20, 4), np.uint8)
    figure[:20], figure[:, 8:12] = 255, 255
    Image.fromarray(figure).save(tmp_path / "figure.png")
    app = bench("poplar", None, "cpu")
    free = app.world.rule
    app.state.grower.ask_for_shape()
    app.answer(tmp_path / "figure.png")
    expected = voxca.load("poplar", backend="cpu", inside=tmp_path / "figure.png")
    expected.grow()
    assert np.array_equal(app.world.types(), expected.types())
    app.key("ctrl+z")
    assert app.world.rule == free


@pytest.fixture
def compiled(monkeypatch):
    """A first run with no GPU. Its compile does not end until this event is set."""
    compiled, done = threading.Event(), Rehearsal.done.fget
    monkeypatch.setattr("voxca.app.session.session.is_compiled", lambda _: False)
    monkeypatch.setattr(Rehearsal, "done", property(lambda self: compiled.is_set() and done(self)))
    monkeypatch.setattr(
        "voxca.app.session.session.open_device", lambda name: open_device(name.replace("auto", "cpu"))
    )
    monkeypatch.setattr("voxca.world.open_device", lambda name: open_device(name.replace("auto", "cpu")))
    return compiled


def test_gl_stands_in_while_the_code_for_the_cpu_is_compiled(pole, compiled):
    app, _ = pole("auto")
    app.key("period", "period")
    assert (app.world.backend, app.world.generation) == ("gl", 2)
    process = app.session.awaited._process
    compiled.set()
    app.until(lambda: app.session.status.backend == "cpu")
    assert process.exitcode == 0
    app.key(*["period"] * 10)
    assert np.array_equal(app.world.types(), mature(app.world.rule))
    assert app.session.backend == "auto"


def test_a_tree_stays_on_gl_if_compiled_code_cannot_be_stored(pole, compiled, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    with monkeypatch.context() as for_the_child:
        for_the_child.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
        for_the_child.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
        app, _ = pole("auto")
    app.session.awaited._process.join()
    compiled.set()
    app.until(lambda: app.session.awaited is None)
    app.key(*["period"] * 12)
    assert app.world.backend == "gl"
    assert any("NUMBA_CACHE_DIR" in message for message in app.messages)
    assert np.array_equal(app.world.types(), mature(app.world.rule))


def test_a_mature_tree_grows_afresh_when_its_file_changes(pole, tmp_path):
    app, _ = pole()
    app.key(*["period"] * 12)
    before = app.world.types()
    (tmp_path / "pole.toml").write_text(POLE.replace("ball = [2, 0, 2]", "ball = [4.5, 0, 4.5]"))
    app.until(lambda: app.messages, seconds_a_frame=0.3)
    app.settle()
    assert np.array_equal(app.world.types(), mature(voxca.load("pole.toml", backend="cpu").rule))
    assert np.count_nonzero(app.world.types()) > np.count_nonzero(before)
