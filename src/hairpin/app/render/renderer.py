"""`Renderer`: draws a track, and whatever has been added to it, from any `View`."""

from typing import Protocol

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.culling import Runs
from hairpin.app.render.instancing import InstancedModel, Instances
from hairpin.app.render.quality import find_quality
from hairpin.app.render.scenery import Scenery
from hairpin.app.render.shadows import Shadows
from hairpin.app.render.textured.model import LevelModel, TexturedModel
from hairpin.app.render.textured.resources import Resources
from hairpin.app.render.uniforms import SceneUniforms
from hairpin.content.ground import Ground
from hairpin.content.level import Level, as_level
from hairpin.content.model import Model
from hairpin.content.scenery.daylight import daylight
from hairpin.content.scenery.mesh import Mesh
from hairpin.content.themes import Look
from hairpin.overlay.view import View
from hairpin.util.arrays import Floats

_MOST_BUFFERS = 3  # a split screen's halves may differ by a pixel


class RenderTarget:
    """The framebuffer that a view is drawn in, before it is copied to the screen."""

    def __init__(self, ctx: moderngl.Context, size: tuple[int, int], samples: int) -> None:
        self._ctx = ctx
        self._picture = ctx.texture(size, 4)
        self._picture.repeat_x = self._picture.repeat_y = False
        self._plain = ctx.framebuffer(self._picture)
        colour = ctx.renderbuffer(size, 4, samples=samples) if samples else self._picture
        depth = ctx.depth_renderbuffer(size, samples=samples)
        self.framebuffer = ctx.framebuffer(colour, depth)
        self._has_samples = samples > 0
        self._held = (self.framebuffer, self._plain, depth, colour, self._picture)

    def begin(self) -> None:
        self.framebuffer.use()
        self.framebuffer.depth_mask = True
        self.framebuffer.clear()

    def finish(self) -> moderngl.Texture:
        """The picture, with each pixel's samples blended."""
        if self._has_samples:
            self._ctx.copy_framebuffer(self._plain, self.framebuffer)
        return self._picture

    def release(self) -> None:
        for held in self._held:
            held.release()


class Layer(Protocol):
    """Something with a shader of its own, such as smoke."""

    def draw(self, view: View) -> None:
        """Called after all that is solid. Blending is on, and depth is tested but not written."""


class Renderer:
    """`quality` is "low", "medium" or "high". A bare `Ground` may stand in for the track."""

    def __init__(
        self,
        ctx: moderngl.Context,
        track: Level | Ground,
        quality: str = "high",
        look: Look | None = None,
    ) -> None:
        self._level = as_level(track, "a renderer")
        self.ctx, self._quality = ctx, find_quality(quality)
        self._models: list[Instances] = []
        self.layers: list[Layer] = []  # drawn in this order
        self._buffers: dict[tuple[int, int], RenderTarget] = {}
        self._lit = shaders.load(ctx, "model", "model")
        self._depth = shaders.load(ctx, "model", "depth")
        self._resources: Resources | None = None
        self._level_model: LevelModel | None = None
        if (model := self._level.model) and model.parts:
            self._level_model = LevelModel(self._shared(), model)
        self._copy = ctx.vertex_array(shaders.load(ctx, "screen", "copy"), [])
        self._shadows = Shadows(ctx, self._quality)
        self._uniforms = SceneUniforms(ctx, self._shadows, self._quality.headlamps)
        self._look = look or Look()
        self._scenery = Scenery(ctx, self._level, self._quality, self._look)
        self._set_light()

    def set_look(self, look: Look) -> None:
        """Another time of day costs next to nothing. Any other change makes the scenery again."""
        before, self._look = self._look, look
        if look == before:
            return
        own = self._level.theme
        if (look.theme or own, look.hoardings) != (before.theme or own, before.hoardings):
            self._scenery.release()
            self._scenery = Scenery(self.ctx, self._level, self._quality, look)
        self._set_light()

    def set_headlamps(self, rows: Floats) -> None:
        """A row for each car: its nose, its direction and its length. They shine only at night."""
        self._uniforms.headlamps = rows

    def add_model(self, mesh: Mesh) -> InstancedModel:
        """It is hidden until it is placed."""
        self._models.append(model := InstancedModel(self._lit, self._depth, mesh))
        return model

    def add_textured(
        self, model: Model, is_car: bool = False, repainted: Floats | None = None
    ) -> TexturedModel:
        """As `add_model`, for a model from a file."""
        self._models.append(made := TexturedModel(self._shared(), model, is_car, repainted))
        return made

    def remove_model(self, model: Instances) -> None:
        self._models.remove(model)
        model.release()

    def draw(
        self,
        view: View,
        target: moderngl.Framebuffer,
        corner: tuple[int, int] = (0, 0),
        *,
        time: float | None = None,
        focus: float = 0.0,
    ) -> None:
        """Fill `view.size` pixels of `target`, from `corner`, which is counted from the top left.

        `time` is the race's, for the start lights and the snow.
        Shadows are finest `focus` metres ahead.
        """
        shown = [model for model in self._models if len(model)]
        if self._level_model:  # last, since the cars hide some of it
            shown.append(self._level_model)
        for model in shown:
            model.upload(view.position)
        solid = [model for model in shown if not model.is_translucent]
        self._uniforms.aim(view, focus, time)
        seen, *lit = self._scenery.chunks.runs(self._uniforms.matrices, view.position)
        self._cast_shadows(solid, lit, view)

        buffer = self._buffer_for(view.size)
        buffer.begin()
        self._use_pass(0, view)
        self._scenery.bind()
        for model in solid:
            model.draw()
        self._scenery.draw(seen, view.position, self.daylight.lamps > 0)
        self._draw_blended(buffer, solid)
        self._draw_translucent(buffer, [model for model in shown if model.is_translucent])
        for layer in self.layers:
            self._blend()
            layer.draw(view)
        self._blend()
        self._scenery.draw_air(view, self.daylight.lamps > 0)
        buffer.framebuffer.depth_mask = True
        self._show(buffer.finish(), target, corner, view.size)

    def release(self) -> None:
        """Free all that it holds on the graphics card, its models included."""
        parts = (self._scenery, self._shadows, self._uniforms, self._copy.program, self._copy)
        for held in (*self._models, *self._buffers.values(), self._lit, self._depth, *parts):
            held.release()  # type: ignore[attr-defined]
        if self._level_model:
            self._level_model.release()
        if self._resources:
            self._resources.release()
        self._models, self.layers, self._buffers = [], [], {}
        self._level_model = self._resources = None

    def _set_light(self) -> None:
        level, air = self._level, self._scenery.theme.air
        _, hours = self._look.settle(level.theme, level.time_of_day)
        self.daylight = daylight(air, hours, level.heading(0.0) if level.has_route else 0.0)
        self._uniforms.light(self.daylight, air, self._scenery.lamps)

    def _shared(self) -> Resources:
        """They are made on first use, since most races have no textured model."""
        self._resources = self._resources or Resources(self.ctx, self._quality)
        return self._resources

    def _use_pass(self, index: int, view: View) -> None:
        self._uniforms.use_pass(index)
        if model := self._level_model:
            model.runs = model.chunks.runs(self._uniforms.matrices, view.position)[index]

    def _cast_shadows(self, models: list[Instances], cascades: list[Runs], view: View) -> None:
        self.ctx.enable_only(moderngl.DEPTH_TEST)
        self.ctx.depth_func = "<="
        self._shadows.begin()
        for cascade, runs in enumerate(cascades):
            self._shadows.select(cascade)
            self._use_pass(1 + cascade, view)
            for model in models:
                model.draw(depth_only=True)
            self._scenery.draw_depth(runs)
        self._shadows.finish()

    def _draw_blended(self, buffer: RenderTarget, models: list[Instances]) -> None:
        """Glass and the like: the level's first, and then each model's, from far to near."""
        self._blend()
        buffer.framebuffer.depth_mask = False
        blended = [model for model in models if model.has_blending]
        for model in sorted(blended, key=lambda one: (one is not self._level_model, -one.distance)):
            model.draw_blended()
        buffer.framebuffer.depth_mask = True

    def _draw_translucent(self, buffer: RenderTarget, models: list[Instances]) -> None:
        """A depth pass goes first, so that only a ghost's nearest surface shows."""
        self._blend()
        self.ctx.blend_func = moderngl.ZERO, moderngl.ONE
        for model in models:
            model.draw()
        buffer.framebuffer.depth_mask = False
        self._blend()
        for model in models:
            model.draw()
            model.draw_blended()

    def _blend(self) -> None:
        self.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        self.ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA

    def _buffer_for(self, size: tuple[int, int]) -> RenderTarget:
        if size not in self._buffers:
            if len(self._buffers) == _MOST_BUFFERS:
                self._buffers.pop(next(iter(self._buffers))).release()
            shrink = min(1.0, self._quality.most_rows / size[1])
            width, height = np.maximum(np.rint(shrink * np.array(size)), 1).astype(int).tolist()
            samples = min(self._quality.samples, self.ctx.max_samples)
            self._buffers[size] = RenderTarget(self.ctx, (width, height), samples)
        return self._buffers[size]

    def _show(
        self,
        picture: moderngl.Texture,
        target: moderngl.Framebuffer,
        corner: tuple[int, int],
        size: tuple[int, int],
    ) -> None:
        self.ctx.enable_only(moderngl.NOTHING)
        target.use()
        whole = target.viewport
        target.viewport = (corner[0], target.height - corner[1] - size[1], *size)
        picture.use(0)
        self._copy.render(moderngl.TRIANGLES, 3)
        target.viewport = whole
