import pytest

from voxca.compute import context
from voxca.render.programs import release_framebuffer
from voxca.render.stage import Stage


@pytest.fixture
def stage():
    stage = Stage()
    yield stage
    stage.release()
    assert context.current().error == "GL_NO_ERROR"


@pytest.fixture
def window():
    framebuffer = context.current().simple_framebuffer((120, 90))
    yield framebuffer
    release_framebuffer(framebuffer)
