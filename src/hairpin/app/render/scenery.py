"""`Scenery`: the static geometry on the graphics card, in batches sorted by culling chunk."""

from functools import lru_cache, partial

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.culling import Chunks, Runs, spans
from hairpin.app.render.instancing import vertex_array
from hairpin.app.render.quality import Quality, is_software
from hairpin.app.render.uniforms import to_ticks
from hairpin.content.ground import Ground
from hairpin.content.level import Level
from hairpin.content.scenery import textures
from hairpin.content.scenery.faces import Faces
from hairpin.content.scenery.layout import landscape_of
from hairpin.content.scenery.mesh import unit
from hairpin.content.scenery.road_surface import plain
from hairpin.content.scenery.terrain import TreeGroup, plant
from hairpin.core.ground.surface import SURFACES
from hairpin.util.arrays import Floats

_CORNER = {"ticks": "3i4", "normal": "3f2", "look": "1i2", "finish": "4f1", "place": "4f4"}
_RECORD = np.dtype(
    [
        ("ticks", "i4", 3),
        ("normal", "f2", 3),
        ("look", "i2"),
        ("finish", "u1", 4),
        ("place", "f4", 4),
    ]
)
_TREE_CORNER = {"corner": "3f4", "normal": "3f4", "colour": "4f4"}
_TREE_BYTES = 16
_SPARE_TRIANGLES = 2000  # hidden ones that cost less than another call to draw
_SUN_BEARING = 2.35  # rad from the way that the grid faces: over a driver's shoulder
_SUN_SLOPE = 0.72
_CHUNKED_MARGIN = 400.0  # m round the track
_PLAIN_DROP = 0.5  # m from a bare mesh's lowest point to the grass that is drawn round it


class FaceBatch:
    """Fixed triangles. It has a program for each kind of pass: the view's, and the sun's."""

    def __init__(self, programs: list[moderngl.Program], faces: Faces, chunks: Chunks) -> None:
        ctx, mesh = programs[0].ctx, faces.mesh
        order, starts = chunks.add(mesh.corners.min(axis=1), mesh.corners.max(axis=1))
        rows = np.empty((len(mesh), 3), _RECORD)
        rows["ticks"], rows["normal"] = to_ticks(mesh.corners), mesh.normals
        rows["look"], rows["place"] = faces.looks[:, None], faces.places
        rows["finish"] = np.rint(255 * np.column_stack([mesh.colours, mesh.gloss]))[:, None]
        self._spans = lru_cache(8)(partial(spans, starts=starts, spare=_SPARE_TRIANGLES))
        self._buffer = ctx.buffer(rows.take(order, axis=0).tobytes())
        self._arrays = [vertex_array(one, (self._buffer, _CORNER, "")) for one in programs]

    def draw(self, runs: Runs, depth_only: bool = False) -> None:
        array = self._arrays[depth_only]
        for first, end in self._spans(runs):
            array.render(moderngl.TRIANGLES, 3 * (end - first), 3 * first)

    def release(self) -> None:
        for array in self._arrays:
            array.release()
        self._buffer.release()


class TreeBatch:
    """Instances of one tree. Each is four integers: its position, and its height in mm."""

    def __init__(self, programs: list[moderngl.Program], group: TreeGroup, chunks: Chunks) -> None:
        ctx, (shape, positions, heights) = programs[0].ctx, group
        size = heights[:, None]
        order, starts = chunks.add(positions - 0.6 * size, positions + size)
        trees = np.column_stack([to_ticks(positions), 1000 * heights]).astype("i4")
        colours = np.repeat(np.column_stack([shape.colours, shape.paint])[:, None], 3, axis=1)
        self._shape = ctx.buffer(np.dstack([shape.corners, shape.normals, colours]).astype("f4"))
        self._trees, self._corner_count = ctx.buffer(trees[order].tobytes()), 3 * len(shape)
        self._arrays = [vertex_array(one, (self._shape, _TREE_CORNER, "")) for one in programs]
        spare = 3 * _SPARE_TRIANGLES // self._corner_count
        self._spans = lru_cache(8)(partial(spans, starts=starts, spare=spare))

    def draw(self, runs: Runs, depth_only: bool = False) -> None:
        array = self._arrays[depth_only]
        for first, end in self._spans(runs):
            # OpenGL 3.3 always starts at the first instance, so the attribute moves instead.
            offset = _TREE_BYTES * first
            array.bind(0, "i", self._trees, "4i4", offset=offset, stride=_TREE_BYTES, divisor=1)
            array.render(moderngl.TRIANGLES, self._corner_count, 0, end - first)

    def release(self) -> None:
        for array in self._arrays:
            array.release()
        self._shape.release()
        self._trees.release()


class Scenery:
    def __init__(self, ctx: moderngl.Context, level: Level, quality: Quality) -> None:
        bearing = _SUN_BEARING + (level.heading(0.0) if level.has_route else 0.0)
        self.sun = unit(np.array([np.cos(bearing), np.sin(bearing), _SUN_SLOPE]))
        self._ctx = ctx
        self._faces = [shaders.load(ctx, "scenery", one) for one in ("scenery", "depth")]
        self._trees = [shaders.load(ctx, "tree", one) for one in ("tree", "depth")]
        self._sky = ctx.vertex_array(shaders.load(ctx, "screen", "sky"), [])
        self._noise = ctx.texture((textures.NOISE_SIZE,) * 2, 4, textures.noise_texels())
        signs = *textures.SIGN_SIZE, textures.SIGN_COUNT
        self._signs = ctx.texture_array(signs, 3, textures.sign_texels())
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
        self.chunks = Chunks(low - _CHUNKED_MARGIN, high + _CHUNKED_MARGIN)
        if len(level.ground.mesh_triangles):
            self._add_landscape(level, quality)
        else:
            self._plains.append(_Plain(self._faces[0], level.ground, 0.0))

    def draw(self, runs: Runs, eye: Floats) -> None:
        """Draw likely occluders first, so that the depth test rejects more pixels."""
        self._noise.use(shaders.NOISE_UNIT)
        self._signs.use(shaders.SIGNS_UNIT)
        for batch in (*self._standing, *self._lying):
            batch.draw(runs)
        for one in self._plains:
            one.draw(eye)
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
        chunks, landscape = self.chunks, landscape_of(level)
        self._lying.append(FaceBatch(self._faces, landscape.ground, chunks))
        if level.has_route:
            self._standing.append(FaceBatch(self._faces, landscape.buildings, chunks))
            self._paint.append(FaceBatch(self._faces, landscape.paint, chunks))
        if landscape.terrain:
            for group in plant(landscape.terrain, landscape.plots, quality.tree_share):
                self._standing.append(TreeBatch(self._trees, group, chunks))
        else:
            floor = level.ground.mesh_vertices[:, 2].min() - _PLAIN_DROP
            self._plains.append(_Plain(self._faces[0], Ground.flat(SURFACES["grass"]), floor))


class _Plain:
    """An endless plane, raised to `height`: a wide disc that follows the camera."""

    def __init__(self, program: moderngl.Program, plane: Ground, height: float) -> None:
        self._program, self._height, self._slope = program, height, float(plane.height((1, 0)))
        disc = plain(plane.surfaces[0], self._slope)
        self._batch = FaceBatch([program], disc, Chunks(np.zeros(3), np.zeros(3)))

    def draw(self, eye: Floats) -> None:
        x, y = np.rint(eye[:2] / 16) * 16
        self._program["shift"] = to_ticks((x, y, self._height + self._slope * x)).tolist()
        self._batch.draw(((0, -1),))
        self._program["shift"] = (0, 0, 0)

    def release(self) -> None:
        self._batch.release()
