"""The kernel editor and Mutate, in a real window."""

import tomllib

from tests.app.desktop import App, virtual_screen

POLE = """
seedling = { tip = 200 }
scene = { size = [24, 40, 24], steps = 40, pace = 200 }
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
"""


def saved_rule(app, name):
    app.click("Save rule")
    app.enter(name)
    return tomllib.loads((app.folder / name).read_text())


def test_dragging_a_weight_and_adopting_a_mutant(tmp_path):
    (tmp_path / "pole.toml").write_text(POLE)
    with virtual_screen() as display, App(display, tmp_path, "pole.toml", "--backend", "cpu") as app:
        app.xdotool("windowsize", app.window, 600, 880)
        app.wait(lambda now: now.generation > 40)
        before = app.key("space").generation
        app.click("Rule")
        left, top, right, bottom = app.now.controls["tap (1, 0, 0)"]
        x, y = round((left + right) / 2), round((top + bottom) / 2)
        app.send("mousemove", x, y, "mousedown", 1)
        app.send("mousemove", x + 60, y)
        assert app.send("mouseup", 1).generation == before and app.now.unsaved
        taps = saved_rule(app, "dragged.toml")["kernels"][2]["taps"]
        assert sorted({tap["weight"] for tap in taps}) == [0.5, 0.8]

        app.click("Mutate")
        app.click("mutant 0")
        app.wait(lambda now: now.generation == 0)
        assert saved_rule(app, "mutant.toml") != tomllib.loads((tmp_path / "dragged.toml").read_text())
        assert "Traceback" not in app.log
