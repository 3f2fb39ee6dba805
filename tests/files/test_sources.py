import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import voxca
from tests.files.worlds import model, opened, refusal, scatter
from voxca import sources
from voxca.formats import registry


def test_a_preset_wins_over_a_folder_of_its_name():
    Path("life").mkdir()
    assert sources.read("life") == sources.read("Life") == sources.read(Path("life"))


@pytest.mark.parametrize("text", ["B36/S23", "4/4/5/M", "3D4,7/5,8"])
def test_a_life_rule_string_is_a_source(text):
    assert sources.read(text).rule == text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("lief", "unknown preset 'lief'; did you mean 'life'"),
        ("life.toml", "did you mean the preset 'life'"),
        ("mytre.vox", "no such file; did you mean 'mytree.vox'"),
        ("2024/tree.vox", "no such file; check the name"),
        ("B9/S23", "not a life rule"),
        ("picture.png", "opens only"),
        ("x" * 999 + ".vox", "no such file"),
        (None, "a source is"),
    ],
    ids=range(8),
)
def test_a_wrong_source_says_what_to_do(source, message):
    Path("mytree.vox").touch()
    Path("picture.png").touch()
    with pytest.raises(voxca.VoxcaError, match=message):
        sources.read(source)


@pytest.mark.parametrize("suffix", registry.READERS)
def test_empty_and_mislabelled_files_are_refused(suffix):
    assert "empty" in refusal(f"a{suffix}", b"")
    for other in {".vox", ".voxca", ".npy", ".toml"} - {suffix}:
        model(scatter((4, 4, 4))).save(f"other{other}")
        refusal(f"a{suffix}", Path(f"other{other}").read_bytes())


@pytest.mark.parametrize("suffix", [".toml", ".rle"])
def test_text_files_open_with_crlf_a_bom_capitals_and_any_alphabet(suffix):
    voxca.load("life", (20, 12), backend="cpu").save(f"clean{suffix}")
    text = "\N{BYTE ORDER MARK}#C õun 木\n" + Path(f"clean{suffix}").read_text()
    world = opened(f"Õun 木{suffix.upper()}", text.replace("\n", "\r\n").encode())
    clean = voxca.load(f"clean{suffix}", backend="cpu")
    assert world.rule == clean.rule
    assert np.array_equal(world.types(), clean.types())


def test_a_stored_model_is_padded_or_clipped_about_the_middle_of_its_floor():
    types = scatter((6, 5, 4))
    model(types).save("a.voxca")
    padded = voxca.load("a.voxca", (10, 20, 18), backend="cpu").types()
    assert np.array_equal(padded, np.pad(types, [(7, 7), (0, 15), (2, 2)]))
    with pytest.warns(voxca.VoxcaWarning, match="a.voxca: .* clipped to 2x3x4"):
        assert np.array_equal(voxca.load("a.voxca", (2, 3, 4), backend="cpu").types(), types[:, :3, 2:4])


def test_a_stored_pattern_stays_in_the_centre():
    world = opened("a.rle", b"x = 1, y = 1\no!", size=(9, 7))
    assert np.argwhere(world.types()).tolist() == [[0, 3, 4]]


def test_a_stored_map_keeps_its_size():
    voxca.load("creeper", (16, 16), backend="gl").save("a.voxca")
    with pytest.raises(voxca.VoxcaError, match=r"a\.voxca: a stored creeper world keeps its size"):
        voxca.load("a.voxca", (20, 20), backend="gl")


def test_a_vast_world_is_resized_stamped_and_saved_at_the_cost_of_what_it_holds():
    types = scatter((20, 30, 20))
    model(types).save("a.voxca")
    tracemalloc.start()
    vast = voxca.load("a.voxca", (1000, 100, 1000), backend="cpu")
    vast.save("a.npy")
    small = model(np.zeros_like(types))
    small.stamp(vast, "colour 1")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6
    assert np.array_equal(small.types(), types > 0)
    stored = np.load("a.npy", mmap_mode="r")
    assert np.array_equal(stored[490:510, :30, 490:510], types) and np.count_nonzero(
        stored
    ) == np.count_nonzero(types)
    Path("a.npy").unlink()
