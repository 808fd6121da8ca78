"""Cascaded shadow maps: the scene's depth as the sun sees it, finely nearby and coarsely afar.

A cascade keeps its size and its axes whichever way the camera turns, and moves only by whole
texels. So the edge of a shadow stays still, instead of crawling.
"""

import moderngl
import numpy as np

from hairpin.app.render.quality import Quality
from hairpin.app.render.shaders import SHADOW_UNIT
from hairpin.content.scenery.mesh import unit
from hairpin.util.arrays import Floats

HALF_DEPTH = 700.0  # m towards the sun, and away, from a cascade's centre
_LEAD = 0.7  # how far ahead of the camera a cascade is centred, as a share of its radius


class Shadows:
    """The cascades, side by side in one texture. Call `point_at` before the rest."""

    def __init__(self, ctx: moderngl.Context, quality: Quality) -> None:
        self.radii, self.texels = np.array(quality.shadow_radii), quality.shadow_texels
        self._map = ctx.depth_texture((self.texels * len(self.radii), self.texels))
        self._map.compare_func = "<="
        self._map.filter = (moderngl.LINEAR, moderngl.LINEAR)
        self._map.repeat_x = self._map.repeat_y = False
        self._target = ctx.framebuffer(depth_attachment=self._map)
        self.axes = np.eye(3)
        self._leads = _LEAD * self.radii[:, None]
        self._texel = 2 / self.texels * self.radii[:, None]
        self._scales = 1 / np.array([(radius, radius, -HALF_DEPTH) for radius in self.radii])
        self.matrices = np.zeros((len(self.radii), 4, 4))

    def point_at(self, sun: Floats) -> None:
        """`sun` is the direction towards the light."""
        across = unit(np.cross((0.0, 0.0, 1.0), sun))
        self.axes = np.array([across, np.cross(sun, across), sun])
        self.matrices[:, :3, :3], self.matrices[:, 3, 3] = self._scales[..., None] * self.axes, 1.0

    def aim(self, eye: Floats, forward: Floats, focus: float) -> Floats:
        """Set `matrices`, from camera-relative positions to each cascade's map.

        Returns each one's centre along `axes`, from the camera. None is nearer than `focus`.
        """
        here = self.axes @ eye
        wanted = here + np.maximum(self._leads, focus) * (self.axes @ forward)
        centres: Floats = np.rint(wanted / self._texel) * self._texel - here
        self.matrices[:, :3, 3] = -self._scales * centres
        return centres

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
