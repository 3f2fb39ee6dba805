import pytest
from hypothesis import settings

from voxca.compute.backends import BACKENDS, open_device

settings.register_profile("voxca", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("voxca")


@pytest.fixture(params=list(BACKENDS))
def backend(request):
    """Each back end's name. A missing one fails; it never skips."""
    return request.param


@pytest.fixture(params=["gl", "opencl"])
def gpu(request):
    device = open_device(request.param)
    device.activate()
    return device
