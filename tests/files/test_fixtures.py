"""Version 1 saves that every release must open. Never replace one: add another."""

import json
from pathlib import Path

import numpy as np
import pytest

import voxca
from voxca.automata.registry import FAMILIES

FIXTURES = Path(__file__).parent / "fixtures"
UNCHANGED = [family for family in FAMILIES if family != "sandbox"]


def kept_in(old, new):
    """Whether `new` says all that `old` does. A later release may add keys."""
    if isinstance(old, dict):
        return all(key in new and kept_in(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(kept_in, old, new))
    return old == new


@pytest.fixture(autouse=True)
def no_presets(monkeypatch, folder):
    for module in ("voxca.sources", "voxca.formats.registry"):
        monkeypatch.setattr(f"{module}.data_folder", lambda _: folder)


@pytest.mark.parametrize("family", UNCHANGED)
def test_a_version_1_file_opens_whole(family):
    world = voxca.load(FIXTURES / f"{family}.voxca", backend="gl")
    world.save("again.voxca")
    with np.load(FIXTURES / f"{family}.voxca") as old, np.load("again.voxca") as new:
        header = json.loads(old["voxca.json"])
        assert (header.pop("version"), header["rule"]["family"]) == (1, family)
        assert kept_in(header, json.loads(new["voxca.json"]))
    stored = voxca.sources.read(FIXTURES / f"{family}.voxca").fields
    for name, field in world.fields().items():
        assert np.array_equal(field, stored[name].unpack()), name


@pytest.mark.parametrize("family", UNCHANGED)
def test_a_version_1_file_resumes_as_it_did(family):
    world = voxca.load(FIXTURES / f"{family}.voxca", backend="gl")
    world.step(10)
    found = world.fields() | {"type volume": world.types()}
    with np.load(FIXTURES / f"{family}-10-steps-on.npz") as recorded:
        for name, field in recorded.items():
            tolerance = 1e-3 if field.dtype.kind == "f" else 0
            np.testing.assert_allclose(found[name], field, rtol=0, atol=tolerance, err_msg=name)


def test_a_sandbox_from_before_momentum_opens_with_all_its_matter():
    """Its motion from there differs. A cell that held both water and oil gives one to a neighbour."""
    world = voxca.load(FIXTURES / "sandbox.voxca", backend="gl")
    world.save("again.voxca")
    with np.load(FIXTURES / "sandbox.voxca") as old, np.load("again.voxca") as new:
        assert kept_in(json.loads(old["voxca.json"])["rule"], json.loads(new["voxca.json"])["rule"])
    stored = {
        name: field.unpack() for name, field in voxca.sources.read(FIXTURES / "sandbox.voxca").fields.items()
    }
    found = world.fields()
    for name in ("material", "burning", "age", "amount"):
        assert np.array_equal(found[name], stored[name]), name
    for name in ("water", "oil"):
        assert found[name].sum() == stored[name].sum() > 0
    world.step(10)
    with np.load(FIXTURES / "sandbox-10-steps-on.npz") as recorded:
        for name in ("stone", "sand"):
            kind = world.type_names.index(name)
            assert world.totals()[name] == np.count_nonzero(recorded["type volume"] == kind)


def test_a_sandbox_with_momentum_and_heat_opens_whole_and_resumes_as_it_did():
    world = voxca.load(FIXTURES / "sandbox-heat.voxca", backend="gl")
    stored = voxca.sources.read(FIXTURES / "sandbox-heat.voxca").fields
    for name, field in world.fields().items():
        assert field.any() and np.array_equal(field, stored[name].unpack()), name
    assert world.escaped()["steam"] > 0
    world.step(10)
    with np.load(FIXTURES / "sandbox-heat-10-steps-on.npz") as recorded:
        for name, field in world.fields().items():
            assert np.array_equal(field, recorded[name]), name


@pytest.mark.parametrize("name", ["sandbox-heat", "landscape"])
def test_a_save_without_stagnation_opens_whole(name):
    path = FIXTURES / f"{name}-without-stagnation.voxca"
    found, stored = voxca.load(path, backend="gl").fields(), voxca.sources.read(path).fields
    assert not found.pop("stagnation").any()
    for key, field in found.items():
        assert np.array_equal(field, stored[key].unpack()), key
