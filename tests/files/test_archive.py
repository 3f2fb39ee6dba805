import io
import json
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import voxca
from tests.files.worlds import damage, model, opened, refusal, scatter
from voxca.core.bricks import Bricks
from voxca.core.snapshot import Snapshot
from voxca.formats import archive, registry

TYPES = scatter((20, 3, 18))
in_one_folder = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])


def saved(snapshot):
    file = io.BytesIO()
    archive.write(file, snapshot)
    return file.getvalue()


GOOD = saved(model(TYPES).snapshot())


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def altered(members=None, method=zipfile.ZIP_DEFLATED, **header):
    """The good file with header keys or whole members replaced. A member given as None is dropped."""
    with zipfile.ZipFile(io.BytesIO(GOOD)) as good:
        contents = {name: good.read(name) for name in good.namelist()}
    contents["voxca.json"] = json.dumps(json.loads(contents["voxca.json"]) | header)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as changed:
        for name, data in (contents | (members or {})).items():
            if data is not None:
                changed.writestr(name, data)
    return file.getvalue()


def test_numpy_and_json_alone_can_read_it():
    with np.load(io.BytesIO(GOOD)) as members:
        header = json.loads(members["voxca.json"])
        assert (header["version"], header["size"], header["rule"]["family"]) == (1, [20, 3, 18], "model")
        assert members["types.index"][0] == 0
        assert np.array_equal(members["types.data"][0], TYPES[:16, :, :16])


def test_equal_worlds_give_equal_files():
    assert saved(opened("a.voxca", GOOD).snapshot()) == GOOD


@in_one_folder
@given(st.tuples(*[st.integers(1, 35)] * 3), st.sampled_from(["u1", "i2", "u4", "f4"]), st.floats(0, 0.01))
def test_any_field_comes_back_bit_for_bit(size, dtype, share):
    field = scatter(size, share=share).astype(dtype) * 3 + 1
    snapshot = Snapshot(model(TYPES).rule, size, 7, 2**40, {"õ/x": Bricks.pack(field)}, {"units": [[1, 0.1]]})
    Path("a.voxca").write_bytes(saved(snapshot))
    back = registry.read("a.voxca")
    assert back.fields["õ/x"].unpack().tobytes() == field.tobytes()
    assert (back.rule, back.size, back.seed, back.generation) == (snapshot.rule, size, 7, 2**40)
    assert back.extras == snapshot.extras


def test_a_vast_empty_world_is_never_made_dense():
    size = (4096, 4096, 4096)
    vast = Snapshot(model(TYPES).rule, size, 1, 0, {"types": Bricks.zeros(size, np.uint8)})
    registry.write_snapshot("a.voxca", vast)
    assert Path("a.voxca").stat().st_size < 50_000
    assert registry.read("a.voxca").size == size


def test_a_worker_thread_saves_a_snapshot_with_notes():
    notes = {"camera": {"position": [1.5, 2, 3]}}
    with ThreadPoolExecutor() as pool:
        pool.submit(registry.write_snapshot, "a.VOXCA", model(TYPES, "gl").snapshot(), notes).result()
    assert registry.read_notes("a.VOXCA") == notes
    assert registry.read_notes("a.vox") == {}
    assert np.array_equal(voxca.load("a.VOXCA", backend="cpu").types(), TYPES)


HUGE = {"types": {"shape": [30000] * 3, "dtype": "uint8", "stored": 4}}
FAULTS = {
    "newer voxca": lambda: altered(version=2, size="anything"),
    "not a zip": lambda: b"VOX " + bytes(99),
    "'voxca.json' is missing": lambda: altered({"voxca.json": None}),
    "'types.data.npy' is missing": lambda: altered({"types.data.npy": None}),
    "Expecting": lambda: altered({"voxca.json": "{"}),
    "recursion": lambda: altered({"voxca.json": "[" * 10**5}),
    "header key 'seed'": lambda: altered(seed=-1),
    "header inflates": lambda: altered({"voxca.json": b" " * 2**26}),
    "not deflated": lambda: altered(method=zipfile.ZIP_BZIP2),
    "unknown family": lambda: altered(rule={"family": "os.system"}),
    "does not fit a 30000x30000x30000": lambda: altered(size=[30000] * 3),
    "where a 30000x30000x30000 world needs": lambda: altered(size=[30000] * 3, fields=HUGE),
    "holds 100.0 MB": lambda: altered({"types.data.npy": bytes(10**8)}),
    "do not match the rule": lambda: altered(fields={}),
    "does not match the header": lambda: altered({"types.fill.npy": npy(np.array([None] * 4))}),
    "out of order": lambda: altered({"types.index.npy": npy(np.int32([0, 1, 2, 99]))}),
    "type 9 does not exist": lambda: altered({"types.data.npy": npy(np.full((4, 16, 3, 16), 9, np.uint8))}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_cause(cause):
    assert cause in refusal("bad.voxca", FAULTS[cause]())


def test_a_member_that_lies_about_its_length_is_not_inflated():
    data = bytearray(altered({"types.data.npy": npy(np.zeros((4, 16, 3, 16), np.uint8)) + bytes(10**8)}))
    length = data.rindex(b"types.data.npy") - 22  # in the zip's directory
    data[length : length + 4] = (128 + 4 * 16 * 3 * 16).to_bytes(4, "little")
    assert "CRC" in refusal("bad.voxca", bytes(data))


@in_one_folder
@given(st.one_of(damage(GOOD), st.integers(0, len(GOOD) - 1).map(lambda length: GOOD[:length])))
def test_damage_is_refused_or_changes_nothing(data):
    with suppress(voxca.VoxcaError):
        assert np.array_equal(opened("a.voxca", data).types(), TYPES)


def test_writing_takes_little_memory_and_reading_little_beyond_the_world(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)  # each holds a piece
    cells = np.zeros((12_000, 16, 16, 16), np.uint8)
    cells[:, 0, 0, 1] = 1
    types = replace(
        Bricks.zeros((2048,) * 3, np.uint8), index=np.arange(len(cells), dtype=np.int32), data=cells
    )
    snapshot = Snapshot(model(TYPES).rule, (2048,) * 3, 1, 0, {"types": types})
    tracemalloc.start()
    registry.write_snapshot("a.voxca", snapshot)
    assert tracemalloc.get_traced_memory()[1] < 0.2 * cells.nbytes
    found = registry.read("a.voxca").fields["types"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.4 * cells.nbytes
    assert np.array_equal(found.data, cells)
