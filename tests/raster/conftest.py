import pytest

from voxca.render.stage import Stage


@pytest.fixture
def stage():
    stage = Stage()
    yield stage
    stage.release()
