"""A landscape in the window: planting, pointing at trees, building, and a rule that grows with them."""

import numpy as np
import pytest

import voxca
from tests.app.test_trees import POLE
from voxca.app.input.events import Move
from voxca.app.tools import toolbox
from voxca.automata.model.rule import ModelRule

SCENE = """
family = "landscape"
seeding = false
ageing = false
seasons = false
scene = { size = [48, 48, 48], ground = 4, relief = 0 }
"""
LAWN = (24, 3, 24)


@pytest.fixture
def garden(bench, tmp_path):
    (tmp_path / "lawn.toml").write_text(SCENE)
    (tmp_path / "pole.toml").write_text(POLE.replace(", chance = [0, 0.6]", ""))  # wood must be joined
    app = bench(tmp_path / "lawn.toml", None, "cpu")
    app.state.planter.ask_for_file()
    app.answer(tmp_path / "pole.toml")
    return app


def top_of(app, cell):
    x, y, z = cell
    return app.viewer.camera.project((x + 0.5, y + 1, z + 0.5), app.viewer.size)


def run(app, steps):
    app.session.do(lambda world: world.step(steps))
    app.settle()


def count(app, name):
    return np.count_nonzero(app.world.types() == app.world.type_names.index(name))


def test_a_click_plants_as_a_script_does_and_can_be_undone(garden, tmp_path):
    bare, rule = garden.world.types(), garden.world.rule
    garden.state.planter.set_dial("height", 20)
    garden.drag(top_of(garden, LAWN))
    run(garden, 40)
    expected = voxca.load(tmp_path / "lawn.toml", backend="cpu")
    expected.plant(tmp_path / "pole.toml", (24, 24), {"height": 20})
    expected.step(40)
    assert count(garden, "pole bark") > 100
    assert np.array_equal(garden.world.types(), expected.types())
    garden.until(lambda: garden.session.census.samples[-1] == (40, {"pole": 1}))
    garden.key("ctrl+z")
    assert garden.session.rule == rule and np.array_equal(garden.world.types(), bare)
    garden.key("ctrl+y")
    assert np.array_equal(garden.world.types(), expected.types())


def test_a_refused_planting_says_why_and_leaves_nothing_to_undo(garden):
    garden.session.do(lambda world: world.paint("water", (20, 4, 20), (28, 4, 28), shape="box"))
    garden.settle()
    garden.drag(top_of(garden, (24, 4, 24)))
    assert any("under water" in message for message in garden.messages)
    assert (garden.session.status.undos, garden.session.opened.unsaved) == (0, False)


def test_a_tree_is_named_under_the_cursor_and_exported_alone(garden, tmp_path):
    garden.state.planter.set_dial("height", 24)
    garden.drag(top_of(garden, LAWN))
    run(garden, 40)
    garden.send(Move(garden.pixel((24, 14, 24))))
    garden.settle()
    assert garden.state.pointer.tree == ("pole", (24, 4, 24), 40, True)
    garden.state.toolbox.take(toolbox.EXPORT.name)
    garden.drag(garden.pixel((24, 14, 24)))
    garden.answer(tmp_path / "alone.vox")
    assert np.count_nonzero(voxca.load("alone.vox", backend="cpu").types()) == count(garden, "pole bark")
    garden.drag(top_of(garden, (40, 3, 40)))
    assert garden.state.pointer.tree is garden.session.request is None
    assert "no tree" in garden.messages[-1]


def test_what_was_planted_or_placed_outlasts_other_changes_to_the_rule(garden, tmp_path):
    prop = voxca.World(ModelRule(colours=("#aa22cc",)), 4, backend="cpu")
    prop.set_types(np.ones((4, 4, 4), np.uint8))
    prop.save("prop.vox")
    loaded, stone = garden.session.rule, count(garden, "stone")
    garden.state.planter.plant((10, 4, 10))
    garden.session.set_rule(loaded.edited(wind=1))  # before the planting has had its turn
    garden.files.pick_up(tmp_path / "prop.vox")
    garden.settle()
    garden.drag(top_of(garden, LAWN))
    assert garden.world.rule.wind == 1
    garden.files.rule.revert()
    garden.settle()
    (tmp_path / "lawn.toml").write_text("dampness = 0.9\n" + SCENE)
    garden.until(lambda: garden.session.rule.dampness == 0.9, seconds_a_frame=0.3)
    drawn = garden.world.simulation.drawn()
    colours = [drawn.palette[look].colour for look in drawn.cells.unpack()[24, 4:8, 24]]
    assert (colours, count(garden, "stone")) == (["#aa22cc"] * 4, stone + 64)
    assert ([tree.species for tree in garden.world.trees()], garden.world.rule.wind) == (["pole"], 0)
    garden.key("r")
    garden.session.request.proceed()
    garden.settle()
    assert not garden.world.rule.species and not garden.session.opened.unsaved


def test_a_box_dragged_over_the_ground_is_a_wall(garden):
    garden.state.toolbox.take("metal")
    garden.brush.shape, garden.brush.height = "box", 9
    garden.drag(top_of(garden, (10, 3, 30)), top_of(garden, (30, 3, 30)))
    z, y, x = np.nonzero(garden.world.types() == garden.world.type_names.index("metal"))
    assert (x.min(), x.max(), y.min(), y.max()) == (10, 30, 4, 12)
    assert set(z) == {30}


def test_every_tool_is_in_a_group_and_the_digits_pick_from_the_open_one(garden):
    tools = garden.state.toolbox
    offered = {tool.name for group in tools.groups.values() for tool in group}
    assert offered >= {tool.name for tool in garden.session.status.tools}
    tools.open(toolbox.GROUND)
    garden.key("2")
    assert tools.tool.name == "lower"
    tools.open(toolbox.TREES)
    garden.key("x", "x")
    assert (tools.group, tools.tool) == (toolbox.TREES, toolbox.PLANT)
