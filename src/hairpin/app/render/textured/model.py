"""`TexturedModel` and `LevelModel`: a `Model` on the graphics card."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import moderngl
import numpy as np

from hairpin.app.render.culling import Chunks, Runs, spans
from hairpin.app.render.instancing import Attributes, Instances, vertex_array
from hairpin.app.render.textured.batches import ATTRIBUTES, Batch, batches_of
from hairpin.app.render.textured.resources import Resources
from hairpin.content.model import Model
from hairpin.util.arrays import Floats

# Foliage is often exported as blended. So where a blended material is nearly opaque it is drawn
# with what is solid, and hides what is behind it in whatever order its triangles come.
_NEARLY_OPAQUE = 0.97
_SHADING_OPACITY = 0.5  # a blended surface casts a shadow where it is more opaque than this
_ANY_OPACITY = 0.0, 2.0
_SPARE_TRIANGLES = 2000  # hidden ones that cost less than another call to draw
_NO_BOX = 0.0, 0.0, 0.0
_Spans = Sequence[Sequence[int]]  # of triangles, each from a first to an end


class _Buffers:
    """One batch on the card."""

    def __init__(self, resources: Resources, batch: Batch, instances: Attributes) -> None:
        self._resources, self.state = resources, batch.state
        self._ctx = ctx = resources.lit.ctx
        self._buffers = ctx.buffer(batch.vertices.tobytes()), ctx.buffer(batch.triangles.tobytes())
        vertices = self._buffers[0], ATTRIBUTES, ""
        self._arrays = [
            vertex_array(program, vertices, instances, indices=self._buffers[1])
            for program in (resources.lit, resources.depth)
        ]
        self._textures = [resources.hold(one) for one in self.state[:2]]
        texture = self.state.texture or self.state.emissive_texture
        self._mirrors = (
            tuple(float(wrap == "mirror") for wrap in texture.wrap) if texture else (0, 0)
        )
        self.whole: _Spans = ((0, len(batch.triangles)),)
        self.most_opacity = float(batch.vertices["colour"][:, 3].max())

    def draw(
        self, depth_only: bool, shown: _Spans, copies: int, kept: tuple[float, float], culled: str
    ) -> None:
        """Only pixels whose opacity is in the range `kept`. `culled` is "front", "back" or ""."""
        if not shown or self.most_opacity < kept[0]:
            return
        array = self._arrays[depth_only]
        self._resources.set(array.program, "kept", kept)
        self._resources.set(array.program, "mirrors", self._mirrors)
        self._textures[0].use(0)
        self._textures[1].use(1)
        if culled:
            self._ctx.enable(moderngl.CULL_FACE)
            self._ctx.cull_face = culled
        for first, end in shown:
            array.render(moderngl.TRIANGLES, 3 * (end - first), 3 * first, copies)
        if culled:
            self._ctx.disable(moderngl.CULL_FACE)

    def release(self) -> None:
        for array in self._arrays:
            array.release()
        for buffer in self._buffers:
            buffer.release()
        self._resources.let_go(self.state.texture)
        self._resources.let_go(self.state.emissive_texture)


class TexturedModel(Instances):
    """Make one with `Renderer.add_textured`.

    On a car, an instance's colour tints only the paint, or else replaces the colour `repainted`.
    A car is also hidden from a camera that is inside it, as the bonnet's may be in a tall model.
    """

    def __init__(
        self,
        resources: Resources,
        model: Model,
        is_car: bool = False,
        repainted: Floats | None = None,
    ) -> None:
        super().__init__(resources.lit.ctx)
        self._resources = resources
        self._batches = [
            _Buffers(resources, one, self.attributes) for one in self._cut(model, is_car)
        ]
        self._blended = [one for one in self._batches if one.state.alpha_mode == "blend"]
        self._repainted = (0, 0, 0, 0) if repainted is None else (*repainted.tolist(), 1)
        self._box = [tuple(row) for row in model.bounds.tolist()] if is_car else [_NO_BOX] * 2
        self.has_blending = bool(self._blended)
        self._is_mirrored = False  # a negative scale turns an instance's faces inside out

    def upload(self, eye: Floats) -> None:
        self._is_mirrored = bool(self._rows[:, 7:10].min() < 0)
        super().upload(eye)

    def draw(self, depth_only: bool = False) -> None:
        if not depth_only:
            self._set_uniforms()
        for batch in self._batches:
            state, kept = batch.state, _ANY_OPACITY
            if state.alpha_mode == "mask":
                kept = max(state.alpha_cutoff, 1e-6), 2.0
            elif state.alpha_mode == "blend":
                kept = _SHADING_OPACITY if depth_only else _NEARLY_OPAQUE, 2.0
            if state.casts_shadow or not depth_only:
                both = depth_only or state.double_sided or self._is_mirrored
                batch.draw(depth_only, self._shown(batch), len(self), kept, "" if both else "back")

    def draw_blended(self) -> None:
        """The far side goes first, so that a glass box shows its back through its front."""
        self._set_uniforms()
        for batch in self._blended:
            both = batch.state.double_sided or self._is_mirrored
            for culled in ("front", "back") if both else ("back",):
                batch.draw(False, self._shown(batch), len(self), (0.0, _NEARLY_OPAQUE), culled)

    def release(self) -> None:
        for batch in self._batches:
            batch.release()
        super().release()

    def _cut(self, model: Model, is_car: bool) -> list[Batch]:
        return list(batches_of(model, np.zeros(3), is_car))

    def _shown(self, batch: _Buffers) -> _Spans:
        return batch.whole

    def _set_uniforms(self) -> None:
        resources = self._resources
        resources.set(resources.lit, "repainted", self._repainted)
        resources.set(resources.lit, "box_low", self._box[0])
        resources.set(resources.lit, "box_high", self._box[1])


class LevelModel(TexturedModel):
    """A model that stands still. Its triangles are sorted by chunk, and only `runs` are drawn."""

    def __init__(self, resources: Resources, model: Model) -> None:
        self._middle = model.bounds.mean(axis=0)  # 32-bit vertices are measured from here
        self.chunks = Chunks(*model.bounds)
        self.runs: Runs = ()
        self._starts: list[list[int]] = []
        super().__init__(resources, model)
        self._spans: dict[_Buffers, Callable[[Runs], _Spans]] = {
            batch: lru_cache(8)(partial(spans, starts=starts, spare=_SPARE_TRIANGLES))
            for batch, starts in zip(self._batches, self._starts, strict=True)
        }
        self.place(self._middle)

    def _cut(self, model: Model, is_car: bool) -> list[Batch]:
        batches = []
        for batch in batches_of(model, self._middle, is_car):
            corners = batch.vertices["corner"][batch.triangles]
            low, high = corners.min(axis=1) + self._middle, corners.max(axis=1) + self._middle
            order, starts = self.chunks.add(low, high)
            self._starts.append(starts)
            batches.append(batch._replace(triangles=batch.triangles[order]))
        return batches

    def _shown(self, batch: _Buffers) -> _Spans:
        return self._spans[batch](self.runs)
