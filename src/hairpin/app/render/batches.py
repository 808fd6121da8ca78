"""Scenery on the graphics card, sorted by chunk. Places are in ticks: see `glsl/scene.glsl`."""

from functools import lru_cache, partial

import moderngl
import numpy as np

from hairpin.app.render.chunks import Chunks, Runs, spans
from hairpin.app.render.landscape.faces import Faces
from hairpin.app.render.landscape.trees import Grove
from hairpin.app.render.models import layout
from hairpin.app.render.scene_block import to_ticks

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
        self._arrays = [
            ctx.vertex_array(program, [layout(program, self._buffer, _CORNER)])
            for program in programs
        ]

    def draw(self, runs: Runs, depth_only: bool = False) -> None:
        array = self._arrays[depth_only]
        for first, end in self._spans(runs):
            array.render(moderngl.TRIANGLES, 3 * (end - first), 3 * first)

    def release(self) -> None:
        for array in self._arrays:
            array.release()
        self._buffer.release()


class TreeBatch:
    """One shape at many places. A tree is four whole numbers: its place, and height in mm."""

    def __init__(self, programs: list[moderngl.Program], grove: Grove, chunks: Chunks) -> None:
        ctx, (shape, positions, heights) = programs[0].ctx, grove
        size = heights[:, None]
        order, starts = chunks.add(positions - 0.6 * size, positions + size)
        trees = np.column_stack([to_ticks(positions), 1000 * heights]).astype("i4")
        colours = np.repeat(np.column_stack([shape.colours, shape.paint])[:, None], 3, axis=1)
        self._shape = ctx.buffer(np.dstack([shape.corners, shape.normals, colours]).astype("f4"))
        self._trees, self._corner_count = ctx.buffer(trees[order].tobytes()), 3 * len(shape)
        self._arrays = [
            ctx.vertex_array(program, [layout(program, self._shape, _TREE_CORNER)])
            for program in programs
        ]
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
