"""Reading a scene file, and what its rule holds."""

import numpy as np
import pytest
from PIL import Image

import voxca
from tests.landscape.grounds import drawn, heights, rule_of
from voxca import sources
from voxca.automata.landscape.embedded import HIGHEST
from voxca.automata.landscape.terrain import opening, props
from voxca.automata.model.rule import ModelRule
from voxca.automata.registry import parse_rule
from voxca.automata.sandbox import looks, table
from voxca.core.errors import VoxcaError, VoxcaWarning
from voxca.formats import height_map

HEAD = 'family = "landscape"\n'
SCENE = "[scene]\nsize = [40, 48, 24]\nground = 4\n"
RAMP = np.add.outer(np.arange(24) * 2, np.arange(40) * 4)


def read(folder, text):
    (folder / "scene.toml").write_text(HEAD + text)
    return sources.read(folder / "scene.toml")


def model(types, colours):
    world = voxca.World(ModelRule.parse({"colours": colours}), types.shape[::-1], backend="cpu")
    world.set_types(types)
    return world


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "my bush.toml").write_text(sources.preset_path("bush").read_text())
    Image.fromarray(RAMP.astype(np.uint8)).save(tmp_path / "ramp.png")
    wall = np.ones((1, 3, 5), np.uint8)
    wall[:, :, 0] = 2
    model(wall, ["#ff0000", "#0000ff"]).save(tmp_path / "wall.vox")
    return tmp_path


def test_a_save_and_a_written_rule_need_no_other_file(folder, tmp_path_factory):
    rule = read(
        folder,
        'species = [{ source = "parts\\\\my bush.toml", dials = { height = 24 } }, "Maple"]\n'
        + SCENE
        + 'relief = 9\nheight_map = "ramp.png"\nprops = [{ source = "wall.vox", at = [0.5, 0.5] }]',
    )
    assert [each.name for each in rule.species] == ["my bush", "maple"]
    assert rule.species[0].rule == sources.read_preset("bush").with_dials({"height": 24})
    assert rule.species[1].deciduous
    world, elsewhere = voxca.World(rule, backend="cpu"), tmp_path_factory.mktemp("elsewhere")
    for name in ("land.voxca", "land.toml"):
        world.save(elsewhere / name)
    for name in ("parts/my bush.toml", "ramp.png", "wall.vox"):
        (folder / name).unlink()
    for name in ("land.voxca", "land.toml"):
        again = voxca.load(elsewhere / name, backend="cpu")
        assert again.rule == rule
        assert np.array_equal(again.types(), world.types())


def test_a_stored_rule_never_reads_a_file(folder):
    with pytest.raises(VoxcaError, match=r"species\[1\].rule: this value is missing"):
        rule_of(species=[{"source": str(folder / "parts" / "my bush.toml"), "name": "bush"}])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[species]]\nsource = "gone.toml"', r"line 3, species\[1\].source: .*gone.toml: No such file"),
        ('[[species]]\nsource = "mapel"', "unknown preset 'mapel'; did you mean 'maple'"),
        ('[[species]]\nsource = "sandbox"', "is not a tree"),
        ('[[species]]\nsource = "scene.toml"', "a landscape, not a tree"),
        ('[[species]]\nsource = "a\\u0000.toml"', "give the name of its file"),
        ("[[species]]\nlife = 4", "give the name of its file"),
        ('[[species]]\nsource = "bush"\ndials = { hieght = 30 }', "did you mean 'height'"),
        ('[[species]]\nsource = "bush"\nmoisture = [1, 0]', "line 4, .*swap the two"),
        ('[[species]]\nsource = "bush"\nlihgt = 1', "did you mean 'light'"),
        ('species = ["bush", "bush"]', r"species\[2\].name: 'bush' is taken"),
        ("species = [" + 17 * '"bush",' + "]", "list 16 at most"),
        ('[scene]\nplantings = [{ species = "oak", at = [0.5, 0.5] }]', r"list it under \[\[species"),
        ('species = ["bush"]\n[scene]\nplantings = [{ species = "bush", at = [60, 0] }]', r"at\[1\]: input"),
        ('[scene]\nheight_map = "gone.png"', "line 3, scene.height_map.source: .*No such file"),
        ('[scene]\nheight_map = "wall.vox"', "not a picture that can be read"),
        ('[scene]\nheight_map = "cut.png"', "not a picture that can be read"),
        ('[scene]\nheight_map = "blank.png"', "all one shade"),
        ('[scene]\nheight_map = { size = [2, 2], cells = "AAAA" }', "its cells are damaged"),
        ('[scene]\nprops = [{ source = "ramp.png", at = [0, 0] }]', "name a .vox file"),
        ('[scene]\nprops = ["wall.vox"]', r"props\[1\].at: this value is missing"),
        ("[scene]\nrelief = 200", "line 3, scene.relief: this reaches 208 cells"),
        ("collapse = true", "collapse"),
        ('species = "bush"', "species: input should be a list, not 'bush'"),
        ("[scene]\nstream = true", "scene.stream: input should be a table"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(folder, text, message):
    Image.new("L", (4, 4)).save(folder / "blank.png")
    (folder / "cut.png").write_bytes((folder / "ramp.png").read_bytes()[:45])
    with pytest.raises(VoxcaError, match=message) as error:
        read(folder, text)
    assert "scene.toml" in str(error.value)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", RAMP.astype(np.uint8)),
        ("deep.png", (20_000 + 9 * RAMP).astype(np.uint16)),
        ("colour.png", np.dstack(3 * [RAMP.astype(np.uint8)])),
        ("metres.tif", (RAMP * 2.5 - 100).astype(np.float32)),
        ("large.png", np.add.outer(np.linspace(0, 4600, 300), np.linspace(0, 15600, 170)).astype(np.uint16)),
        ("tiny.png", np.array([[0, 156], [46, 202]], np.uint8)),
    ],
)
def test_a_height_map_in_any_form_gives_its_heights(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name)
    rule = read(tmp_path, f'{SCENE}relief = 30\nheight_map = "{name}"')
    assert np.abs(heights(drawn(rule)) - (4 + 30 * RAMP / RAMP.max())).max() < 0.52


@pytest.mark.parametrize("marker", [np.nan, -9999, -32768, -3.4e38])
def test_a_gap_in_a_file_of_elevations_is_low_ground_and_flattens_nothing(tmp_path, marker):
    Image.fromarray(np.array([[marker, -20, 0, 40]], np.float32)).save(tmp_path / "gaps.tif")
    assert np.rint(height_map.read(tmp_path / "gaps.tif") / HIGHEST * 3).tolist() == [[0, 0, 1, 3]]


@pytest.mark.parametrize(("turn", "blue"), [(0, (18, 12)), (90, (20, 10)), (180, (22, 12)), (270, (20, 14))])
def test_a_prop_stands_on_level_ground_in_its_own_colours(folder, turn, blue):
    rule = read(folder, f'{SCENE}props = [{{ source = "wall.vox", at = [0.5, 0.5], turn = {turn} }}]')
    kinds = opening.draw(rule, rule.scene.size, 1).unpack()
    colours = np.array([look.colour for look in looks.palette(rule.matter)])[kinds]
    z, y, x = np.nonzero(colours == "#0000ff")
    assert {*zip(x, z, strict=True)} == {blue}
    assert np.count_nonzero(colours == "#ff0000") == 12
    wall = np.isin(colours, ["#ff0000", "#0000ff"])
    assert set(np.array(rule.kinds)[kinds[wall]]) == {"stone"}
    assert set(np.array(rule.kinds)[kinds[:, y.min() - 1][wall[:, y.min()]]]) == {"grass"}


def test_trees_with_no_species_are_said(tmp_path):
    with pytest.warns(VoxcaWarning, match="no species to plant"):
        read(tmp_path, "[scene]\ntrees = 40")


def test_a_prop_that_is_cut_off_is_said(folder):
    rule = read(folder, SCENE + 'props = [{ source = "wall.vox", at = [0, 0.5], y = 40 }]')
    with pytest.warns(VoxcaWarning, match="part of it is outside"):
        assert np.count_nonzero(drawn(rule)[:, 40:] == "stone") == 9


def test_colours_are_reused_and_past_the_room_merged():
    greys = ["#" + 3 * f"{level:02x}" for level in range(1, 256)]
    stamp = model(np.arange(256, dtype=np.uint8).reshape(1, 16, 16), greys).simulation.drawn()
    with pytest.warns(VoxcaWarning, match="merged with the nearest"):
        rule, kinds = props.stamped(rule_of(), stamp)
    palette = looks.palette(rule.matter)
    assert len(palette) <= 156
    assert max(abs(int(palette[kinds[level]].colour[1:3], 16) - level) for level in range(1, 256)) <= 2

    stamp = model(np.array([[[1, 2]]], np.uint8), ["#ff0000", "#00ff00"]).simulation.drawn()
    rule, _ = props.stamped(rule_of(), stamp)
    assert props.stamped(rule, stamp)[0] is rule


def test_a_species_is_made_of_its_materials_and_shares_their_reactions():
    rot = {"between": ["wood", "salt"], "into": ["wood", "air"]}
    bush = sources.read_preset("bush")
    rule = rule_of(reactions={"rot": rot}).with_species("bush", bush)
    kinds = rule.species_kinds(0)
    assert [rule.type_materials[kind] for kind in kinds] == list(bush.type_materials)
    assert rule.matter.kinds == rule.kinds
    assert rule.matter.materials["bush leaf"].colour == bush.palette[bush.type_names.index("leaf")].colour
    assert rule.matter.reactions["rot: bush bark, salt"].into == ("bush bark", "air")
    assert parse_rule(rule.plain()) == rule


def test_the_ground_and_the_trees_are_inert():
    rule = sources.read_preset("valley")
    solids = {"stone", "soil", "grass", "mud", "gravel", "char", "wood", "leaf", "burnt grass", "snow cover"}
    made_of = dict(zip(rule.type_names, rule.type_materials, strict=True))
    inert = table.build(rule.matter).inert
    assert all(inert[kind] for kind, name in enumerate(rule.kinds) if {name, made_of[name]} & solids)


def test_grass_keeps_its_tones_unless_it_is_given_a_colour():
    assert len(rule_of(tones=[{"material": "stone", "colour": "#102030"}]).tones) == 6
    assert rule_of(materials={"grass": {"colour": "#102030"}}).tones == ()
