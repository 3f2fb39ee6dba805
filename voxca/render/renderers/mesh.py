"""The `mesh` renderer: the faces that show, meshed on a worker thread while the last mesh is drawn."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

import moderngl
import numpy as np

from voxca.compute.view import View
from voxca.core.grid import Array, Point, ceil_div
from voxca.render.camera import Camera, Vector
from voxca.render.faces import CHUNK, QUAD
from voxca.render.gl.pixels import Pixels
from voxca.render.gl.programs import assign, raster_program
from voxca.render.gl.scope import GlScope
from voxca.render.passes.frame import Frame
from voxca.render.passes.lighting import light
from voxca.render.renderers.backlog import Backlog
from voxca.render.renderers.base import Rasteriser
from voxca.render.renderers.remeshing import Remesher
from voxca.render.scene.drawn_world import DrawnWorld
from voxca.render.settings import Settings

FADE = 0.1
"""Seconds over which a chunk's new mesh replaces its old one."""
_BATCH = 4096
"""The most bricks fetched in a frame."""
_ROW = 256
"""Quads in a row of a chunk's texture."""
_OVERLAP = 0.006
"""Of merged quads, in pixels."""


class _Chunk(GlScope):
    """A chunk's quads in a texture, from which the vertex shader makes their corners."""

    def __init__(self, ctx: moderngl.Context, origin: Point, quads: Array) -> None:
        super().__init__(ctx)
        self._origin = origin
        self._starts = np.searchsorted(quads["face"], range(7)).tolist()
        rows = np.zeros((ceil_div(len(quads), _ROW), _ROW), QUAD)
        rows.view(np.uint64).flat[: len(quads)] = quads.view(np.uint64)
        self._texture = self.texture(rows.shape[::-1], 2, "u4", rows.view(np.uint32))

    def draw(self, triangles: moderngl.VertexArray, eye: Vector, share: tuple[float, float]) -> None:
        """Leaves out the directions in which every face is turned away."""
        assign(triangles.program, {"quads": self._texture, "origin": self._origin, "share": share})
        for axis, low in enumerate(self._origin):
            first = self._starts[2 * axis + (eye[axis] >= low + CHUNK)]
            last = self._starts[2 * axis + 1 + (eye[axis] > low)]
            if last > first:
                triangles.render(vertices=6 * (last - first), first=6 * first)


class MeshRenderer(Rasteriser):
    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx)
        self._worker = ThreadPoolExecutor(1, "mesher")
        self._job: Future[dict[Point, Array]] | None = None
        self._source: tuple[Backlog, Remesher] | None = None
        self._chunks: dict[Point, _Chunk] = {}
        self._fading: dict[Point, _Chunk | None] = {}
        """What each chunk that is fading in had before."""
        self._obsolete: set[Point] = set()
        """Chunks of an earlier volume, which the next mesh removes if it does not replace them."""
        self._fade_start = 0.0
        self._has_faded_in = False

    def update(self, view: View, world: DrawnWorld, settings: Settings) -> None:
        source = self._source
        if source is None or source[0].volume is not view.types or source[1].greedy != settings.greedy:
            source = self._source = Backlog(view.types), Remesher(view.types.size, settings.greedy)
            self._job, self._obsolete = None, set(self._chunks)
        source[0].update(world)
        self._start_job()

    @property
    def busy(self) -> bool:
        return bool(
            self._job or self._fading or self._obsolete or (self._source and len(self._source[0].stale))
        )

    def wait(self) -> None:
        while self.busy:
            self._start_job()
            self._end_fade()
            self._take_job()

    def draw(self, frame: Frame, target: Pixels) -> None:
        """Rays stand in for the first mesh, which may have to wait for the mesher to compile."""
        super().draw(frame, target)
        if self.busy and not self._has_faded_in:
            light(frame, target)

    def rasterise(self, frame: Frame) -> None:
        assert isinstance(frame.camera, Camera)
        fade = self._advance()
        defines = frame.world.defines | {"ROW": _ROW, "GREEDY": frame.settings.greedy}
        program = raster_program(self.ctx, "raster/mesh.vert", "raster/mesh.frag", **defines)
        overlap = _OVERLAP * 4 * frame.camera.slope / frame.resolution[1]
        assign(program, frame.uniforms | {"overlap": overlap})
        self.ctx.enable(moderngl.CULL_FACE)
        triangles = self.ctx.vertex_array(program, [])
        for origin in _in_view(frame, list(self._chunks.keys() | self._fading.keys())):
            split = fade if origin in self._fading else 1.0
            for chunk, share in (
                (self._chunks.get(origin), (0, split)),
                (self._fading.get(origin), (split, 1)),
            ):
                if chunk is not None:
                    chunk.draw(triangles, frame.uniforms["eye"], share)
        triangles.release()
        self.ctx.disable(moderngl.CULL_FACE)

    def release(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        super().release()

    def _start_job(self) -> None:
        if self._job is None and self._source is not None and len(self._source[0].stale):
            backlog, remesher = self._source
            self._job = self._worker.submit(remesher.remesh, *backlog.take(_BATCH))

    def _advance(self) -> float:
        """Starts the next fade if the last is over and a mesh is ready. Returns how far it has gone."""
        if time.perf_counter() - self._fade_start >= FADE:
            self._end_fade()
        if not self._fading and (self._job is None or self._job.done()):
            self._take_job()
        return min((time.perf_counter() - self._fade_start) / FADE, 1.0)

    def _take_job(self) -> None:
        job, self._job = self._job, None
        meshes = dict.fromkeys(self._obsolete, np.zeros(0, QUAD)) | (job.result() if job else {})
        self._obsolete = set()
        for origin, quads in meshes.items():
            self._fading[origin] = self._chunks.pop(origin, None)
            if len(quads):
                self._chunks[origin] = self.own(_Chunk(self.ctx, origin, quads))
        if meshes:
            self._fade_start = time.perf_counter()

    def _end_fade(self) -> None:
        self._has_faded_in |= bool(self._fading)
        self.free(*self._fading.values())
        self._fading = {}


def _in_view(frame: Frame, origins: list[Point]) -> list[Point]:
    """The chunks that may show, nearest first."""
    offsets = np.reshape(origins, (-1, 3)) + CHUNK / 2 - frame.uniforms["eye"]
    across, up, ahead = np.reshape(frame.uniforms["inverse_lens"], (3, 3)).T
    inwards = np.array([ahead + across, ahead - across, ahead + up, ahead - up])
    shows = (offsets @ inwards.T + CHUNK / 2 * abs(inwards).sum(axis=1) >= 0).all(axis=1)
    return [origins[index] for index in np.argsort((offsets**2).sum(axis=1)) if shows[index]]
