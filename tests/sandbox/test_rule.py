import numpy as np
import pytest

import voxca
from tests.sandbox.scenes import NAMES, SAND, empty, rule_of, world_of
from voxca.automata.sandbox import rule as rule_module

PRESETS = (
    "sandbox",
    "sandbox-3d",
    "hourglass",
    "u-tube",
    "oil-fire",
    "flooded-caves",
    "volcano",
    "fountain",
    "kitchen",
)
GRIT = '[materials.grit]\nphase = "powder"\ncolour = "#ffffff"\n'


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("size", [(1, 1, 1), (3, 50, 2), (101, 61, 1), (25, 21, 17)])
def test_presets_load_at_any_size_and_something_happens(name, size):
    world = voxca.load(name, size=size, backend="cpu")
    before = world.types()
    world.step(20)
    assert world.type_names[:13] == NAMES[:13] and {*NAMES} <= {*world.type_names}
    assert size[0] < 100 or not np.array_equal(world.types(), before)


def test_a_rule_changes_single_keys_and_then_stands_alone(monkeypatch):
    rule = rule_of('[materials.sand]\ncolour = "#112233"')
    assert (rule.materials["sand"].colour, rule.materials["sand"].phase) == ("#112233", "powder")
    monkeypatch.delattr(rule_module, "_standard")
    assert rule.parse(rule.plain()) == rule


def test_a_rules_own_materials_keep_their_numbers_and_owe_nothing_to_standard_ones_of_that_name():
    rule = rule_of(GRIT.replace("grit", "salt") + GRIT)
    assert rule.type_names[:15] == (*NAMES[:13], "salt", "grit") and rule.materials["salt"].density is None
    assert not any("salt" in reaction.between for reaction in rule.reactions.values())
    edited = rule.with_material("lava", viscosity=0.9, temperature=None).materials["lava"]
    assert (edited.viscosity, edited.temperature, edited.density) == (0.9, None, 2400)


def test_cells_keep_their_material_when_the_table_changes(backend):
    types = empty(3, 1)
    types[0, 0] = SAND, 13, 14
    world = world_of(types, backend, GRIT.replace("grit", "dust") + GRIT)
    world.set_rule(rule_of(GRIT))
    assert [world.type_names[kind] for kind in world.types().ravel()] == ["sand", "air", "grit"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[reactions.x]\nbetween = ["watr", "air"]\ninto = ["air", "air"]', "line 3.*did you mean 'water'"),
        ('[materials.grit]\nphase = "powder"', "grit.colour.*missing"),
        ("[materials.sand]\ndensty = 3", "did you mean 'density'"),
        ('[materials.water]\nphase = "gas"', "always a liquid"),
        ("[materials.oil]\ndensity = 2000", "between air and water"),
        (GRIT.replace("grit", "erase"), "cannot have this name"),
        ('[scene]\nshapes = [{material = "snad"}]', "did you mean 'sand'"),
        ('[materials.ice]\nheated = {to = 5, into = "watr"}', "heated.into.*did you mean 'water'"),
        ('tones = [{material = "water", colour = "#112233"}]', "only a solid or a powder"),
        ('sky = "opne"', "sky.*'closed' or 'open'"),
        ("materials = 3", "materials"),
    ],
)
def test_mistakes_name_their_cause(text, message):
    with pytest.raises(voxca.VoxcaError, match=message):
        rule_of(text)
