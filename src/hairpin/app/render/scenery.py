"""`Scenery`: the static geometry on the graphics card, in batches sorted by culling chunk."""

import math
from functools import lru_cache, partial

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.air import Halos, Snow
from hairpin.app.render.culling import Chunks, Runs, spans
from hairpin.app.render.instancing import vertex_array
from hairpin.app.render.quality import Quality, is_software
from hairpin.app.render.uniforms import to_ticks
from hairpin.content.ground import Ground
from hairpin.content.level import Level
from hairpin.content.scenery import textures
from hairpin.content.scenery.faces import BLOCK, STREET, Faces, Instances
from hairpin.content.scenery.lamps import Lamps
from hairpin.content.scenery.landscape import Landscape, landscape_of
from hairpin.content.scenery.road_surface import plain
from hairpin.content.themes import THEMES, Land, Look, Theme
from hairpin.core.ground.surface import SURFACES
from hairpin.overlay.view import View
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
_DAY, _NIGHT, _DEPTH = range(3)  # the kinds of pass: a view with lamps off or on, and the sun's
_CHUNKED_MARGIN = 400.0  # m round the track
_PLAIN_DROP = 0.5  # m from a bare mesh's lowest point to the grass that is drawn round it


class FaceBatch:
    """Fixed triangles. It has a program for each kind of pass."""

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

    def draw(self, runs: Runs, kind: int) -> None:
        array = self._arrays[kind]
        for first, end in self._spans(runs):
            array.render(moderngl.TRIANGLES, 3 * (end - first), 3 * first)

    def release(self) -> None:
        for array in self._arrays:
            array.release()
        self._buffer.release()


class TreeBatch:
    """Instances of one tree or rock. Each is four integers: its position, and its height in mm."""

    def __init__(self, programs: list[moderngl.Program], group: Instances, chunks: Chunks) -> None:
        ctx, (shape, positions, heights, _) = programs[0].ctx, group
        size = heights[:, None] * (group.reach, group.reach, 1.1)
        order, starts = chunks.add(positions - size, positions + size)
        trees = np.column_stack([to_ticks(positions), 1000 * heights]).astype("i4")
        colours = np.repeat(np.column_stack([shape.colours, shape.paint])[:, None], 3, axis=1)
        self._shape = ctx.buffer(np.dstack([shape.corners, shape.normals, colours]).astype("f4"))
        self._trees, self._corner_count = ctx.buffer(trees[order].tobytes()), 3 * len(shape)
        self._arrays = [vertex_array(one, (self._shape, _TREE_CORNER, "")) for one in programs]
        spare = 3 * _SPARE_TRIANGLES // self._corner_count
        self._spans = lru_cache(8)(partial(spans, starts=starts, spare=spare))

    def draw(self, runs: Runs, kind: int) -> None:
        array = self._arrays[kind]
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
    """Made for one theme, with or without hoardings. It serves for any time of day."""

    def __init__(self, ctx: moderngl.Context, level: Level, quality: Quality, look: Look) -> None:
        self._ctx, self.theme = ctx, THEMES[look.theme or level.theme]
        self._faces = _programs(ctx, "scenery", _defines(self.theme))
        self._ground = _programs(ctx, "scenery", [*_defines(self.theme), "IS_GROUND"])
        self._trees = _programs(ctx, "tree", [])
        skies = (shaders.load(ctx, "screen", "sky", defines) for defines in (["LAMPS_OFF"], []))
        self._skies = [ctx.vertex_array(program, []) for program in skies]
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
        self.lamps = Lamps.of([])
        if len(level.ground.mesh_triangles):
            self._add_landscape(level, landscape_of(level, look), quality)
        else:
            self._plains.append(_Plain(self._ground, level.ground, 0.0, self.theme.land))
        texels = self.lamps.texels
        self._lamp_map = ctx.texture(texels.shape[1::-1], 2, texels.astype("f2"), dtype="f2")
        self._lamp_map.repeat_x = self._lamp_map.repeat_y = False
        self._halos = Halos(ctx, self.lamps.bulbs) if len(self.lamps.bulbs) else None
        flakes = int(self.theme.air.snowflakes * math.sqrt(quality.tree_share))
        self._snow = Snow(ctx, flakes, quality.most_rows) if flakes else None

    def bind(self) -> None:
        """Bind its textures. Every shader that is lit reads the light map."""
        self._noise.use(shaders.NOISE_UNIT)
        self._signs.use(shaders.SIGNS_UNIT)
        self._lamp_map.use(shaders.LAMP_UNIT)

    def draw(self, runs: Runs, eye: Floats, lamps_on: bool) -> None:
        """Draw likely occluders first, so that the depth test rejects more pixels."""
        kind = _NIGHT if lamps_on else _DAY
        for batch in (*self._standing, *self._lying):
            batch.draw(runs, kind)
        for one in self._plains:
            one.draw(eye, kind)
        self._skies[kind].render(moderngl.TRIANGLES, 3)
        self._ctx.enable(moderngl.BLEND)
        self._ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self._ctx.fbo.depth_mask = False
        for paint in self._paint:
            paint.draw(runs, kind)
        self._ctx.fbo.depth_mask = True

    def draw_air(self, view: View, lamps_on: bool) -> None:
        """Draw the lamps' halos and the falling snow, after all else and with blending on."""
        if self._halos and lamps_on:
            self._halos.draw()
        if self._snow and not view.orthographic:
            self._snow.draw(view)

    def draw_depth(self, runs: Runs) -> None:
        for batch in self._standing:
            batch.draw(runs, _DEPTH)

    def release(self) -> None:
        batches = (*self._standing, *self._lying, *self._paint, *self._plains)
        programs = (
            *self._faces,
            *self._ground,
            *self._trees,
            *(sky.program for sky in self._skies),
        )
        maps = (self._noise, self._signs, self._lamp_map)
        for held in (*batches, *self._skies, *programs, *maps, self._halos, self._snow):
            if held is not None:
                held.release()

    def _add_landscape(self, level: Level, landscape: Landscape, quality: Quality) -> None:
        chunks, self.lamps = self.chunks, landscape.lamps
        if len(landscape.ground.mesh):
            self._lying.append(FaceBatch(self._ground, landscape.ground, chunks))
        if len(landscape.buildings.mesh):
            self._standing.append(FaceBatch(self._faces, landscape.buildings, chunks))
        if len(landscape.paint.mesh):
            self._paint.append(FaceBatch(self._faces, landscape.paint, chunks))
        for group in (one.thinned(quality.tree_share) for one in landscape.plants):
            if len(group.heights):
                self._standing.append(TreeBatch(self._trees, group, chunks))
        if not level.has_route:
            floor = level.ground.mesh_vertices[:, 2].min() - _PLAIN_DROP
            grass = Ground.flat(SURFACES["grass"])
            self._plains.append(_Plain(self._ground, grass, floor, self.theme.land))


def _programs(ctx: moderngl.Context, name: str, defines: list[str]) -> list[moderngl.Program]:
    """One for each kind of pass."""
    kinds = (name, [*defines, "LAMPS_OFF"]), (name, defines), ("depth", defines)
    return [shaders.load(ctx, name, fragment, lines) for fragment, lines in kinds]


def _defines(theme: Theme) -> list[str]:
    """What `glsl/land.glsl` is compiled with."""
    land = theme.land
    colours = {"LAWN": land.lawn, "LAND": land.colour, "PATCH": land.patches, "ROCK": land.rock}
    town = ["IS_TOWN", f"BLOCK {BLOCK}", f"STREET {STREET}"] if theme.is_town else []
    named = [f"{name}_COLOUR vec3{colour}" for name, colour in colours.items()]
    return [land.pattern.upper(), *named, *town]


class _Plain:
    """An endless plane, raised to `height`: a wide disc that follows the camera."""

    def __init__(
        self, programs: list[moderngl.Program], plane: Ground, height: float, land: Land
    ) -> None:
        self._programs, self._height, self._slope = programs, height, float(plane.height((1, 0)))
        disc = plain(plane.surfaces[0], self._slope, land)
        self._batch = FaceBatch(programs, disc, Chunks(np.zeros(3), np.zeros(3)))

    def draw(self, eye: Floats, kind: int) -> None:
        program, (x, y) = self._programs[kind], np.rint(eye[:2] / 16) * 16
        program["shift"] = to_ticks((x, y, self._height + self._slope * x)).tolist()
        self._batch.draw(((0, -1),), kind)
        program["shift"] = (0, 0, 0)

    def release(self) -> None:
        self._batch.release()
