"""Whatever a script passes, it gets a result or a one-line VoxcaError."""

import inspect

import numpy as np
import pytest

import voxca

JUNK = [None, "3", "oak", b"x", -1, 2.5, float("nan"), [], [1, 2], ("a", "b", "c"), [[1], [2, 3]], {}, {1: 2}]
JUNK += [object(), np.zeros((2, 2))]
PICTURE = "samples yaw pitch zoom distance target position fov frame sun cutaway view renderer size"
RECORDING = "every frames steps fps turntable"


def life():
    return voxca.load("life-445", size=8, backend="cpu")


def calls(world):
    """Each function with good arguments, and the keywords that it takes besides those that it names."""
    yield voxca.load, {"source": "life", "size": 8, "backend": "cpu"}, ""
    yield voxca.World, {"origin": world.rule, "size": 8, "backend": "cpu"}, ""
    yield world.step, {}, ""
    yield world.types, {}, ""
    yield world.set_types, {"types": world.types()}, ""
    yield world.set_fields, {"fields": world.fields()}, ""
    yield world.paint, {"tool": "erase", "start": (1, 1, 1)}, ""
    yield world.stamp, {"source": life(), "type": world.type_names[1]}, ""
    yield world.act, {"action": "clear"}, ""
    yield world.restore, {"snapshot": world.snapshot()}, ""
    yield world.set_backend, {"backend": "cpu"}, ""
    yield world.set_rule, {"rule": world.rule}, ""
    yield world.render, {"size": (8, 8)}, PICTURE
    yield world.save, {"path": "a.npy"}, RECORDING
    yield world.save, {"path": "a.png", "size": (8, 8), "samples": 1}, "directions stages"
    yield voxca.batch, {"sources": "life-445", "out": "{seed}.npy", "sheet": "not a picture"}, "resolution"
    yield world.save, {"path": "a.vox"}, "asset scale lods sway teardown"
    yield world.save, {"path": "a.gif", "size": (8, 8), "steps": 1}, RECORDING + " size"


@pytest.mark.filterwarnings("ignore::voxca.VoxcaWarning")
def test_no_wrong_argument_raises_anything_raw(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    raw, refused = [], 0
    for function, good, more in calls(life()):
        named = [name for name in inspect.signature(function).parameters if name != "options"]
        for name in dict.fromkeys([*named, *more.split()]):
            for junk in JUNK:
                try:
                    function(**good | {name: junk})
                except voxca.VoxcaError as error:
                    refused += 1
                    assert str(error).isprintable()
                except Exception as error:
                    raw.append(f"{function.__name__}({name}={junk!r:.20}): {error!r:.80}")
    assert not raw, "\n".join(raw)
    assert refused > 500
