import pytest

from voxca.compute import context
from voxca.render.gl.scope import GlScope
from voxca.render.stage import Stage


@pytest.fixture
def stage():
    stage = Stage()
    yield stage
    stage.release()
    assert context.current().error == "GL_NO_ERROR"


@pytest.fixture
def window():
    with GlScope(context.current()) as scope:
        yield scope.framebuffer(scope.texture((120, 90), 4, "f1"))
