import pytest

import voxca

PATHS = [("cpu", "auto"), ("gl", "fused"), ("gl", "per-type"), ("opencl", "fused"), ("opencl", "per-type")]


@pytest.fixture(params=PATHS, ids="-".join)
def make_world(request):
    """Makes worlds on each back end and dispatch."""
    backend, dispatch = request.param
    return lambda rule, size, seed=1: voxca.World(rule, size, seed, backend, dispatch)
