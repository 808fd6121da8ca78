"""`Scenery`: all that stands still."""

import moderngl
import numpy as np

from hairpin.app.render import shaders
from hairpin.app.render.mesh import Mesh, unit
from hairpin.app.render.models import Model
from hairpin.app.render.quality import Quality
from hairpin.base.arrays import Floats
from hairpin.ground.ground import Ground
from hairpin.overlay.view import View
from hairpin.track.track import Track


class Scenery:
    def __init__(self, ctx: moderngl.Context, track: Track | Ground, quality: Quality) -> None:
        self.sun = unit(np.array([-0.5, -0.6, 0.62]))
        ground = track.ground if isinstance(track, Track) else track
        green = np.array([one.name == "grass" for one in ground.surfaces])[ground.triangle_surfaces]
        colours = np.where(green[:, None], (0.3, 0.45, 0.2), 0.3)
        mesh = Mesh.flat(ground.vertices[ground.triangles], colours)
        lit = shaders.load(ctx, "model", "model")
        self._ground = Model(lit, lit, mesh)
        self._ground.place((0, 0, 0))
        self._sky = ctx.vertex_array(shaders.load(ctx, "screen", "sky"), [])

    def draw(self, view: View) -> None:
        self._ground.upload(view.position)
        self._ground.draw()
        self._sky.render(moderngl.TRIANGLES, 3)

    def draw_depth(self, matrix: Floats, eye: Floats) -> None:
        """The ground casts no shadow."""

    def release(self) -> None:
        self._ground.release()
        self._sky.release()
