"""Cascaded shadow maps: the scene's depth as the sun sees it, finely nearby and coarsely afar.

A cascade keeps its size and its axes whichever way the camera turns, and moves only by whole
texels. So the edge of a shadow stays still, instead of crawling.
"""

import moderngl
import numpy as np

from hairpin.app.render.mesh import unit
from hairpin.app.render.quality import Quality
from hairpin.app.render.shaders import SHADOW_UNIT
from hairpin.base.arrays import Floats

HALF_DEPTH = 700.0  # m towards the sun, and away, from a cascade's centre
_LEAD = 0.7  # how far ahead of the camera a cascade is centred, as a share of its radius


class Shadows:
    """The cascades, side by side in one texture. `sun` points at the sun."""

    def __init__(self, ctx: moderngl.Context, quality: Quality, sun: Floats) -> None:
        self.radii, self.texels = np.array(quality.shadow_radii), quality.shadow_texels
        self._map = ctx.depth_texture((self.texels * len(self.radii), self.texels))
        self._map.compare_func = "<="
        self._map.filter = (moderngl.LINEAR, moderngl.LINEAR)
        self._map.repeat_x = self._map.repeat_y = False
        self._target = ctx.framebuffer(depth_attachment=self._map)
        across = unit(np.cross((0.0, 0.0, 1.0), sun))
        self.axes = np.array([across, np.cross(sun, across), sun])

    def centres(self, eye: Floats, forward: Floats, focus: float) -> Floats:
        """Each cascade's centre along `axes`, from the camera. None is nearer than `focus`."""
        ahead = np.maximum(_LEAD * self.radii, focus)[:, None] * forward
        texel = (2 / self.texels * self.radii)[:, None]
        snapped: Floats = np.rint((eye + ahead) @ self.axes.T / texel) * texel
        return np.asarray(snapped - self.axes @ eye)

    def projections(self, centres: Floats) -> Floats:
        """For each cascade, the matrix from camera-relative positions to its map."""
        scales = np.empty_like(centres)
        scales[:, :2], scales[:, 2] = 1 / self.radii[:, None], -1 / HALF_DEPTH
        matrices = np.zeros((len(centres), 4, 4))
        matrices[:, :3, :3] = scales[..., None] * self.axes
        matrices[:, :3, 3], matrices[:, 3, 3] = -scales * centres, 1.0
        return matrices

    def begin(self) -> None:
        self._target.use()
        self._target.viewport = (0, 0, self._map.width, self._map.height)
        self._target.clear()

    def select(self, cascade: int) -> None:
        self._target.viewport = (cascade * self.texels, 0, self.texels, self.texels)

    def finish(self) -> None:
        self._map.use(SHADOW_UNIT)

    def release(self) -> None:
        self._target.release()
        self._map.release()
