"""Worlds and errors in other processes, and on other systems' terminals."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import voxca

FORKING = """
import multiprocessing, voxca

def evolved(backend):
    try:
        world = voxca.load("life", size=(512, 512), backend=backend)
        world.step(3)
        return str(world.totals()["alive"])
    except voxca.VoxcaError as error:
        return str(error)

print(*map(evolved, ["cpu", "gl", "opencl"]), sep="\\n")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(evolved, ["cpu", "gl", "opencl"]).get(40), sep="\\n")
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_a_forked_worker_steps_on_cpu_and_is_told_to_spawn_for_the_others():
    lines = subprocess.check_output([sys.executable, "-c", FORKING], text=True).splitlines()
    assert len(set(lines[:4])) == 1 and float(lines[0]) > 0
    assert ["spawn" in line for line in lines[4:]] == [True, True]


def test_a_world_pickles_through_its_snapshot(backend):
    world = voxca.load("life", size=(24, 20), backend=backend)
    world.step(3)
    copy = pickle.loads(pickle.dumps(world))
    for each in (world, copy):
        each.step(2)
    assert (copy.backend, copy.generation) == (backend, 5)
    assert np.array_equal(copy.types(), world.types())


def test_an_error_in_a_rule_pickles_whole():
    with pytest.raises(voxca.VoxcaError) as caught:
        voxca.load("life", size=8, backend="cpu").rule.edited(edges="round")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy), copy.path) == (caught.type, str(caught.value), ("edges",))


def test_a_message_cannot_steer_the_terminal():
    assert str(voxca.VoxcaError("key '\x1b[31mé\n  red'")) == "key '\\x1b[31mé red'"


def test_a_path_outside_the_terminals_code_page_is_written_and_named(tmp_path):
    command = [sys.executable, "-m", "voxca", "run", "life", "--size=8", "--steps=0", "--backend=cpu"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = subprocess.check_output([*command, "-o", tmp_path / "Ω.npy"], env=environment)
    assert b"\\u03a9.npy" in said and (tmp_path / "Ω.npy").exists()
