"""What drivers refuse, and what the weakest of them demand."""

import gc
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import voxca
from voxca.compute import context, gl
from voxca.compute.backends import open_device
from voxca.core.errors import DriverError

COUNTER = """
#pragma group GROUP
#pragma buffer int total
#pragma scalar int amount
void run(PARAMS) {
    total[0] += (ivec2(amount, 1) * ivec2(1)).x;
}
"""


def counter(gpu, text=COUNTER, group=1):
    return gpu.kernel("test.c", {"test.c": text}, GROUP=group)


@pytest.mark.parametrize(
    ("text", "group", "cause"),
    [
        (COUNTER.replace("+=", "+= mistake +"), 1, "build test.c .*mistake"),
        (
            COUNTER.replace("void run(", "void absent();\nvoid run(").replace(
                "total[0]", "absent(); total[0]"
            ),
            1,
            "build test.c",
        ),
        (COUNTER, 1 << 20, "(build|run) test.c"),
    ],
    ids=["compile", "link", "launch"],
)
def test_a_refused_kernel_is_one_line_and_the_device_goes_on(gpu, text, group, cause):
    total = gpu.buffer(4)
    with pytest.raises(DriverError, match=rf"^the {gpu.name} driver could not {cause}.*another back end$"):
        counter(gpu, text, group)(1, total=total, amount=1)
    counter(gpu)(1, total=total, amount=5)
    assert total.read(np.int32, 1) == 5


def test_a_kernel_with_too_many_buffers_is_refused_before_it_is_built(gpu, monkeypatch):
    assert gpu.max_buffers >= 8
    monkeypatch.setattr(gpu, "max_buffers", 8)
    counter(gpu, "#pragma readonly int a b c d e f g" + COUNTER)
    with pytest.raises(DriverError, match=r"binds 9 buffers.* allows 8"):
        counter(gpu, "#pragma readonly int a b c d e f g\n#pragma volume cells" + COUNTER)


def test_writes_and_clears_keep_their_place_among_queued_kernels(gpu):
    total, add = gpu.buffer(4), counter(gpu)
    for amount in range(1, 30):
        add(1, total=total, amount=1000)
        total.clear() if amount % 2 else total.write(np.zeros(1, np.int32))
        add(1, total=total, amount=amount)
        assert total.read(np.int32, 1) == amount


@pytest.mark.parametrize(
    ("dedicated", "total", "free", "host", "expected"),
    [(8000, 8000, 37, 5000, 37), (512, 7512, 37, 9000, 7037), (512, 7512, 37, 2000, 2037)],
    ids=["discrete", "integrated", "integrated on a busy host"],
)
def test_gl_counts_the_memory_that_it_shares(monkeypatch, dedicated, total, free, host, expected):
    device = open_device("gl")
    answers = {gl.DEDICATED_MEMORY: dedicated, gl.TOTAL_MEMORY: total, gl.FREE_DEDICATED_MEMORY: free}
    monkeypatch.setattr(context, "integer", lambda query: answers[query] << 10)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=host << 20))
    monkeypatch.setattr(device, "hardware", True)
    monkeypatch.setattr(device, "ctx", SimpleNamespace(extensions={"GL_NVX_gpu_memory_info"}))
    assert device.memory() == expected << 20


def test_opencl_counts_what_it_holds(monkeypatch):
    device = open_device("opencl")
    monkeypatch.setattr(device, "hardware", True)
    monkeypatch.setattr(device, "shares_host_memory", False)
    gc.collect()
    before = device.memory()
    released, dropped = device.buffer(1 << 20), device.buffer(1 << 16)
    assert device.memory() == before - (1 << 20) - (1 << 16)
    released.release()
    del dropped
    assert device.memory() == before


def test_opencl_worlds_on_threads_match_one_at_a_time():
    def evolved(seed):
        world = voxca.load("life-445", size=16, seed=seed, backend="opencl")
        for _ in range(40):
            world.step()
        return world.types()

    expected, interval = [evolved(seed) for seed in range(8)], sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert np.array_equal(list(pool.map(evolved, range(8))), expected)
    finally:
        sys.setswitchinterval(interval)


def test_the_opencl_prelude_is_strict_opencl_c():
    clang = next(filter(None, map(shutil.which, ["clang", *(f"clang-{n}" for n in range(14, 30))])))
    command = [clang, "-x", "cl", "-cl-std=CL1.2", "-pedantic-errors", "-fsyntax-only", "-"]
    text = counter(open_device("opencl"))._text()
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
