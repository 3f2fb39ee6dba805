import pytest

from tests.released.cells import SEEDS, digests, pinned


@pytest.mark.parametrize("preset", pinned())
def test_a_released_preset_gives_its_released_cells(preset):
    assert [digests(preset, seed) for seed in SEEDS] == pinned()[preset]


@pytest.mark.parametrize("backend", ["gl", "opencl"])
@pytest.mark.parametrize(
    ("preset", "dispatch"), [("oak", "fused"), ("bush", "per-type"), ("life-445", "auto")]
)
def test_a_gpu_grows_the_released_cells_to_maturity(preset, backend, dispatch):
    assert digests(preset, SEEDS[1], backend, dispatch) == pinned()[preset][1]
