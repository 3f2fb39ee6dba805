"""The Tree tab, the kernel editor and Mutate, in a real window."""

import tomllib

from tests.app.desktop import App, virtual_screen
from tests.app.test_trees import POLE


def saved_rule(app, name):
    app.click("Save rule")
    app.enter(name)
    return tomllib.loads((app.folder / name).read_text())


def test_turning_a_dial_dragging_a_weight_and_adopting_a_mutant(tmp_path):
    (tmp_path / "pole.toml").write_text(POLE)
    with virtual_screen() as display, App(display, tmp_path, "pole.toml", "--backend", "cpu") as app:
        app.xdotool("windowsize", app.window, 600, 880)
        app.key("space")
        app.click("Height", across=0.99)
        app.wait(lambda now: now.dials == {"height": 24} and now.mature)
        app.click("seed 3")
        before = app.wait(lambda now: now.seed == 3 and now.mature).generation
        app.click("Rule")
        left, top, right, bottom = app.now.controls["tap (1, 0, 0)"]
        x, y = round((left + right) / 2), round((top + bottom) / 2)
        app.send("mousemove", x, y, "mousedown", 1)
        app.send("mousemove", x + 60, y)
        assert app.send("mouseup", 1).generation == before and app.now.unsaved
        taps = saved_rule(app, "dragged.toml")["kernels"][2]["taps"]
        assert sorted({tap["weight"] for tap in taps}) == [0.5, 0.8]

        app.click("New channel")
        app.enter("petal")
        assert saved_rule(app, "petal.toml")["channels"][-1]["name"] == "petal"

        app.click("Mutate")
        app.click("mutant 0")
        app.wait(lambda now: now.generation == 0)
        assert saved_rule(app, "mutant.toml") != tomllib.loads((tmp_path / "petal.toml").read_text())
        assert "Traceback" not in app.log
