import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voxca
from tests.files.worlds import damage, refusal
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import Tap
from voxca.formats import classic, registry


def numbers(lines, side, seed=0):
    random = np.random.default_rng(seed)
    return np.round(random.normal(size=(lines, side)), 3) * (random.random((lines, side)) < 0.3) + 0.0


def text(rows, separator=" ", spell=str):
    return "".join(separator.join(spell(value) for value in row) + "\n" for row in np.asarray(rows).tolist())


def read(data, name="rule.txt"):
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return registry.read(name)


def with_comma(value):
    return str(value).replace(".", ",")


ROWS = numbers(144, 3)
CLEAN = "# air <- air\n" + text(ROWS)


def test_a_cube_runs_by_write_read_z_y_x():
    rows = np.zeros((400, 5))
    rows[((2 * 4 + 1) * 5 + 3) * 5 + 0, 4] = 0.5
    (only,) = read(text(rows)).passes
    assert only.taps == (Tap(write=2, read=1, offset=(2, -2, 1), weight=0.5),)


def test_48_lines_are_the_x_y_and_z_taps_of_each_pair():
    rows = np.zeros((48, 3))
    rows[3 * 7 : 3 * 8] = [(1, 0, 0), (0, 0, 2), (3, 0, 0)]
    expected = [((-1, 0, 0), 1), ((0, 1, 0), 2), ((0, 0, -1), 3)]
    assert [each.taps for each in read(text(rows)).passes] == [(Tap(1, 3, *tap),) for tap in expected]


SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\N{BYTE ORDER MARK}" + text(ROWS),
    "no last newline": CLEAN.rstrip(),
    "tabs": text(ROWS, "\t"),
    "spaces": text(ROWS, "   ").replace("\n", "  \n\n  "),
    "exponents": text(ROWS, spell=lambda value: f"{value:+.4E}"),
    "trailing comments": CLEAN.replace("\n", " # õun, 3; 木\n"),
    "latin-1 comment": "# õun\n".encode("latin-1") + CLEAN.encode(),
    "commas": '"# air, air",,\n,,\n' + text(ROWS, ","),
    "commas and spaces": text(ROWS, ", "),
    "commas, padded": text(ROWS, ",").replace("\n", ",,\n"),
    "semicolons": ";;\n" + text(ROWS, ";"),
    "decimal commas and semicolons": text(ROWS, ";", with_comma),
    "decimal commas and tabs": text(ROWS, "\t", with_comma),
    "decimal commas and spaces": text(ROWS, " ", with_comma),
    "quoted decimal commas": text(ROWS, ",", lambda value: f'"{with_comma(value)}"'),
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(spelling):
    assert read(SPELLINGS[spelling], "Jõulupuu 木.TXT") == read(CLEAN)


def test_a_malformed_number_warns_with_its_line_and_the_value_taken():
    lines = text(np.zeros((48, 3))).splitlines()
    lines[6] = "0 0.5.0001 0"
    with pytest.warns(voxca.VoxcaWarning, match=r"^rule.txt: line 7: '0.5.0001' .* as 0.5$"):
        assert read("\n".join(lines)).passes[0].taps == (Tap(0, 2, (0, 0, 0), 0.5),)


@pytest.mark.parametrize(
    ("number", "line", "cause"),
    [
        (5, "0 oak 0", "line 5: 'oak' is not a number"),
        (5, "0 nan 0", "line 5: 'nan' is not a number"),
        (5, "0 1e99 0", "line 5: 1e99 is too large"),
        (2, "0 0", "line 2 has 2 numbers where the others have 3"),
        (9, "0 0 0 0", "line 9 has 4 numbers"),
        (9, "", "143 lines of 3 numbers"),
    ],
)
def test_a_fault_names_its_line(number, line, cause):
    lines = CLEAN.splitlines()
    lines[number - 1] = line
    assert cause in refusal("rule.txt", "\n".join(lines).encode())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"# nothing\n", "no numbers"),
        (text(np.zeros((48, 23))).encode(), "at most 21 wide"),
        (b"0\n" * 10**4, "too many"),
        (b"0 " * 10**6, "too long"),
        (b" " * 5 * 2**20, "at most 4 MB"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
    ids=range(6),
)
def test_what_is_no_kernel_file_is_refused(data, cause):
    assert cause in refusal("rule.txt", data)


@given(st.sampled_from([(16, 1), (64, 2), (144, 3), (48, 3), (48, 7)]), st.integers(0, 999))
def test_a_written_rule_has_the_same_taps(shape, seed):
    rule = classic.read(text(numbers(*shape, seed) / 7))
    assert classic.read(classic.write(rule)).passes == rule.passes


def test_a_written_file_is_plain_numbers():
    written = classic.write(classic.read(CLEAN))
    assert np.array_equal(np.loadtxt(written.splitlines()), ROWS)


@given(damage(CLEAN.encode()))
def test_damage_is_read_or_refused(data):
    with suppress(voxca.VoxcaError), warnings.catch_warnings(action="ignore"):
        assert isinstance(classic.read(data.decode(errors="replace")), GrowthRule)


@pytest.mark.parametrize(("preset", "cause"), [("oak", "hidden channels"), ("life", "a life rule")])
def test_a_rule_that_does_not_fit_is_refused(preset, cause):
    with pytest.raises(voxca.VoxcaError, match=f"cannot hold {cause}.*toml"):
        classic.write(voxca.sources.read(preset))


def test_a_bias_or_a_window_is_never_dropped():
    rule = classic.read(CLEAN)
    with pytest.raises(voxca.VoxcaError, match="a bias"):
        classic.write(rule.with_bias(1, 2.0))
    with pytest.raises(voxca.VoxcaError, match="chance windows"):
        classic.write(rule.with_tap(0, None, Tap(1, 1, (3, 0, 0), 1.0, 0, 128)))
