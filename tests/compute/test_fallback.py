"""`auto` goes on to the next back end when a driver refuses a world."""

import numpy as np
import pytest

import voxca
from voxca.compute import backends
from voxca.compute.device import DeviceKernel
from voxca.core.errors import DriverError
from voxca.diagnosis import findings


@pytest.fixture
def hardware(monkeypatch):
    """Passes both software drivers off as GPUs. Gives a set of those that are to refuse every kernel."""
    refusing, launch = set(), DeviceKernel.__call__

    def refuse(kernel, *arguments, **named):
        if (name := type(kernel).__module__.rpartition(".")[2]) in refusing:
            raise DriverError(f"{name} said no")
        launch(kernel, *arguments, **named)

    monkeypatch.setattr(DeviceKernel, "__call__", refuse)
    monkeypatch.setattr(backends, "_first_suitable", lambda *names: backends.open_device(names[0]))
    return refusing


def glider(backend, painted):
    world = voxca.load("life", size=(24, 20), seed=3, backend=backend)
    if painted:
        world.paint("erase", (9, 9, 0), radius=5)
    return world


@pytest.mark.parametrize("painted", [False, True])
@pytest.mark.parametrize(("refusing", "last"), [({"gl"}, "opencl"), ({"gl", "opencl"}, "cpu")])
def test_a_refused_first_step_loses_nothing(hardware, refusing, last, painted):
    world, expected = glider("auto", painted), glider("cpu", painted)
    assert world.backend == "gl"
    hardware |= refusing
    with pytest.warns(voxca.VoxcaWarning, match="said no") as caught:
        world.step(5)
    expected.step(5)
    assert str(caught[0].message) == "using opencl, since gl said no"
    assert (world.backend, world.generation) == (last, 5)
    assert np.array_equal(world.types(), expected.types())


def test_only_auto_moves_on(hardware, monkeypatch):
    world = glider("gl", painted=False)
    hardware.add("gl")
    with pytest.raises(voxca.VoxcaError, match="gl said no"):
        world.step()
    monkeypatch.setattr(backends.open_device("gl"), "max_buffers", 0)
    with pytest.warns(voxca.VoxcaWarning, match="using opencl"):
        world = voxca.load("ball", size=16)
        world.step()
    assert world.backend == "opencl"


def test_info_says_why_auto_passes_a_back_end_over():
    for name in ("gl", "opencl"):
        passed = not backends.open_device(name).hardware and not backends.open_device("gl").hardware
        assert (f"{name} has only a software driver" in dict(findings())["auto"]) == passed
