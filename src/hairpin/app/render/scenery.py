"""`Scenery`: all that stands still."""

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.batches import FaceBatch, TreeBatch
from hairpin.app.render.chunks import Chunks, Runs
from hairpin.app.render.landscape import noise, signs, surfaces
from hairpin.app.render.landscape.trees import plant
from hairpin.app.render.landscape.whole import landscape_of
from hairpin.app.render.mesh import unit
from hairpin.app.render.quality import Quality, is_software
from hairpin.app.render.scene_block import to_ticks
from hairpin.content.ground import Ground
from hairpin.content.level import Level
from hairpin.core.ground.surface import SURFACES
from hairpin.util.arrays import Floats

_SUN_BEARING = 2.35  # rad from the way that the grid faces: over a driver's shoulder
_SUN_SLOPE = 0.72
_CHUNKED_MARGIN = 400.0  # m round the track
_PLAIN_DROP = 0.5  # m from a bare mesh's lowest point to the grass that is drawn round it


class Scenery:
    def __init__(self, ctx: moderngl.Context, level: Level, quality: Quality) -> None:
        bearing = _SUN_BEARING + (level.heading(0.0) if level.has_route else 0.0)
        self.sun = unit(np.array([np.cos(bearing), np.sin(bearing), _SUN_SLOPE]))
        self._ctx = ctx
        self._faces = [shaders.load(ctx, "scenery", one) for one in ("scenery", "depth")]
        self._trees = [shaders.load(ctx, "tree", one) for one in ("tree", "depth")]
        self._sky = ctx.vertex_array(shaders.load(ctx, "screen", "sky"), [])
        self._noise = ctx.texture((noise.SIZE, noise.SIZE), 4, noise.texels())
        self._signs = ctx.texture_array((*signs.SIZE, signs.COUNT), 3, signs.texels())
        self._signs.repeat_y = False
        for texture in (self._noise, self._signs):
            texture.build_mipmaps()
            # Mesa's software driver can take minutes over one frame with anisotropic filtering.
            texture.anisotropy = 1.0 if is_software(ctx) else quality.anisotropy

        self._standing: list[FaceBatch | TreeBatch] = []  # these cast shadows
        self._lying: list[FaceBatch] = []
        self._paint: list[FaceBatch] = []
        self._plains: list[_Plain] = []
        points = level.ground.vertices
        points = points if len(points) else np.zeros((1, 3))
        low, high = points.min(axis=0), points.max(axis=0)
        self._chunks = Chunks(low - _CHUNKED_MARGIN, high + _CHUNKED_MARGIN)
        if len(level.ground.mesh_triangles):
            self._add_landscape(level, quality)
        else:
            self._plains.append(_Plain(self._faces[0], level.ground, 0.0))

    def cull(self, matrices: Floats, eye: Floats) -> list[Runs]:
        """What to draw for each of these camera-relative matrices."""
        return self._chunks.runs(matrices, eye)

    def draw(self, runs: Runs, eye: Floats) -> None:
        """What is likeliest to hide the rest goes first."""
        self._noise.use(shaders.NOISE_UNIT)
        self._signs.use(shaders.SIGNS_UNIT)
        for batch in (*self._standing, *self._lying):
            batch.draw(runs)
        for plain in self._plains:
            plain.draw(eye)
        self._sky.render(moderngl.TRIANGLES, 3)
        self._ctx.enable(moderngl.BLEND)
        self._ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self._ctx.fbo.depth_mask = False
        for paint in self._paint:
            paint.draw(runs)
        self._ctx.fbo.depth_mask = True

    def draw_depth(self, runs: Runs) -> None:
        for batch in self._standing:
            batch.draw(runs, depth_only=True)

    def release(self) -> None:
        batches = (*self._standing, *self._lying, *self._paint, *self._plains)
        programs = (*self._faces, *self._trees, self._sky.program)
        for held in (*batches, self._sky, *programs, self._noise, self._signs):
            held.release()

    def _add_landscape(self, level: Level, quality: Quality) -> None:
        chunks, landscape = self._chunks, landscape_of(level)
        self._lying.append(FaceBatch(self._faces, landscape.ground, chunks))
        if level.has_route:
            self._standing.append(FaceBatch(self._faces, landscape.buildings, chunks))
            self._paint.append(FaceBatch(self._faces, landscape.paint, chunks))
        if landscape.land:
            for grove in plant(landscape.land, landscape.plots, quality.tree_share):
                self._standing.append(TreeBatch(self._trees, grove, chunks))
        else:
            floor = level.ground.mesh_vertices[:, 2].min() - _PLAIN_DROP
            self._plains.append(_Plain(self._faces[0], Ground.flat(SURFACES["grass"]), floor))


class _Plain:
    """An endless plane, raised to `height`: a wide disc that follows the camera."""

    def __init__(self, program: moderngl.Program, plane: Ground, height: float) -> None:
        self._program, self._height, self._slope = program, height, float(plane.height((1, 0)))
        disc = surfaces.plain(plane.surfaces[0], self._slope)
        self._batch = FaceBatch([program], disc, Chunks(np.zeros(3), np.zeros(3)))

    def draw(self, eye: Floats) -> None:
        x, y = np.rint(eye[:2] / 16) * 16
        self._program["shift"] = to_ticks((x, y, self._height + self._slope * x)).tolist()
        self._batch.draw(((0, -1),))
        self._program["shift"] = (0, 0, 0)

    def release(self) -> None:
        self._batch.release()
