"""Skid marks, smoke, dust and spray, from each tyre's slip and the surface under it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hairpin.app.render.particles import LONGEST_FRAME, QuadBuffer, particle_buffer
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.spec import CarSpec
from hairpin.content.particles import Shape
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats

MOST_MARKS, MOST_PUFFS = 16_384, 3072
_MARK_LIFE = 180.0  # s
_MARK_LENGTH = 0.3  # m, at least
_PUFF_RATE = 70.0  # each second, from a tyre in a full slide
_FULL_SLIDE = 7.0  # m/s of rubber over the ground
_FULL_SPRAY = 25.0  # m/s
# A particle's shape, drag, gravity, first size and glow, as in `content/particles.py`.
_PUFF, _STONE = (Shape.CLOUD, 2.2, -1.6, 0.1, 0.0), (Shape.STONE, 0.05, 9.8, 1.0, 0.0)
_UP = np.array([0.0, 0.0, 1.0])


class SurfaceEffect(NamedTuple):
    mark: tuple[float, float, float, float]  # sRGB, and its opacity in a full slide
    cloud: tuple[float, float, float, float]
    life: float  # s, of a puff of the cloud
    loose: float  # how much of the cloud is raised just by rolling fast
    grit: float  # the share of what is thrown up that is stones or clods, in the mark's colour


_DRY = SurfaceEffect((0.04, 0.04, 0.045, 0.62), (0.93, 0.93, 0.95, 0.4), 2.4, 0.0, 0.0)
_EFFECTS = {
    "wet": SurfaceEffect((0.1, 0.11, 0.13, 0.2), (0.85, 0.9, 0.95, 0.24), 0.8, 0.9, 0.0),
    "gravel": SurfaceEffect((0.36, 0.31, 0.24, 0.55), (0.9, 0.85, 0.74, 0.62), 2.6, 0.55, 0.3),
    "dirt": SurfaceEffect((0.25, 0.17, 0.1, 0.55), (0.78, 0.66, 0.5, 0.62), 2.6, 0.55, 0.3),
    "grass": SurfaceEffect((0.22, 0.21, 0.09, 0.6), (0.55, 0.54, 0.34, 0.16), 1.0, 0.2, 0.6),
    "sand": SurfaceEffect((0.58, 0.48, 0.3, 0.55), (0.96, 0.9, 0.74, 0.6), 1.8, 0.7, 0.2),
    "snow": SurfaceEffect((0.62, 0.68, 0.78, 0.55), (0.98, 0.99, 1.0, 0.6), 1.4, 0.6, 0.2),
    "ice": SurfaceEffect((0.95, 0.98, 1.0, 0.35), (0.95, 0.98, 1.0, 0.08), 0.6, 0.0, 0.0),
}
LONGEST_LIFE = max(effect.life for effect in (_DRY, *_EFFECTS.values()))


class SurfaceEffects:
    """A row for each surface. A user's own is matched by name: "deep_sand" is sand."""

    def __init__(self, surfaces: Sequence[str]) -> None:
        self.surfaces = surfaces
        rows = [
            next((found for kind, found in _EFFECTS.items() if kind in _words(name)), _DRY)
            for name in surfaces
        ]
        columns: list[Floats] = [np.array(column) for column in zip(*rows, strict=True)]
        self.mark, self.cloud, self.life, self.loose, self.grit = columns


def _words(name: str) -> list[str]:
    return name.lower().replace("_", " ").replace("-", " ").split()


class TyreEffects:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        mark = {"stretch": 3, "start_edge": 3, "end_edge": 3, "colour": 3, "opacities": 2}
        self.marks = QuadBuffer(renderer.ctx, "mark", mark, MOST_MARKS, _MARK_LIFE)
        self.puffs = particle_buffer(renderer.ctx, MOST_PUFFS, LONGEST_LIFE)
        renderer.layers += [self.marks, self.puffs]
        self._random = np.random.default_rng(0)
        self._ground = SurfaceEffects(["tarmac"])
        self._specs: Sequence[CarSpec] = ()
        self._half_widths = np.zeros(0)
        # Where each tyre's mark has got to: the place, half its width there, and its opacity.
        self._ends, self._edges, self._opacities = np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0)
        self._drawing = np.zeros(0, bool)

    def show(self, frame: Frame, dt: float) -> None:
        """`dt` is the time since the last frame, and is negative in a rewind."""
        self.marks.go_to(frame.time)
        self.puffs.go_to(frame.time)
        if frame.specs is not self._specs or frame.surfaces is not self._ground.surfaces:
            self._update_cars(frame)
        if dt < 0 or dt > LONGEST_FRAME:
            self._drawing[:] = False
        elif dt > 0:
            self._emit(frame, dt)

    def release(self) -> None:
        for buffer in (self.marks, self.puffs):
            self._renderer.layers.remove(buffer)
            buffer.release()

    def _update_cars(self, frame: Frame) -> None:
        self._specs, self._ground = frame.specs, SurfaceEffects(frame.surfaces)
        widths = np.array([spec.wheels.width for spec in frame.specs])
        self._half_widths = widths[frame.wheels.car] / 2
        if (count := len(self._half_widths)) != len(self._drawing):
            self._ends, self._edges = np.zeros((2, count, 3))
            self._opacities, self._drawing = np.zeros(count), np.zeros(count, bool)

    def _emit(self, frame: Frame, dt: float) -> None:
        wheels = frame.wheels
        loose = self._ground.loose[wheels.surface] * (wheels.load > 0)
        # A tyre at the peak of its grip leaves nothing; at twice that slip, it leaves all it can.
        past_peak = _share(-2.5 * wheels.grip_margin - 0.25)
        if not (past_peak.any() or loose.any()):
            self._drawing[:] = False
            return
        velocity = frame.velocity[wheels.car]
        tread = wheels.spin * wheels.radius
        rubbing = velocity - wheels.forward * tread[:, None]
        slide = past_peak * _share(_lengths(rubbing) / _FULL_SLIDE)
        speed = _lengths(velocity)
        self._lay_marks(frame, np.maximum(np.sqrt(slide), 0.5 * loose), speed * dt)
        strength = np.maximum(slide, loose * _share(speed / _FULL_SPRAY - 0.1))
        self._raise_puffs(frame, strength, 0.35 * velocity + 0.2 * rubbing * slide[:, None], dt)

    def _lay_marks(self, frame: Frame, strength: Floats, travel: Floats) -> None:
        wheels, marking = frame.wheels, strength > 0.05
        stretch = wheels.contact_point - self._ends
        length = _lengths(stretch)
        joined = self._drawing & marking & (length < 2 * (travel + _MARK_LENGTH))  # not if reset
        rows = np.flatnonzero(joined & (length > _MARK_LENGTH))
        if len(rows):
            stretch = stretch[rows]
            ahead, left = wheels.forward[rows], wheels.left[rows]
            across = ahead * _dots(left, stretch) - left * _dots(ahead, stretch)
            edges = across * (self._half_widths[rows] / length[rows])[:, None]
            colours = self._ground.mark[wheels.surface[rows]]
            before, after = self._opacities[rows], colours[:, 3] * strength[rows]
            starts = np.where(before[:, None] > 0, self._edges[rows], edges)
            self.marks.add(self._ends[rows], stretch, starts, edges, colours[:, :3], before, after)
            self._ends[rows] += stretch
            self._edges[rows], self._opacities[rows] = edges, after
        np.copyto(self._ends, wheels.contact_point, where=~joined[:, None])
        self._opacities *= joined
        self._drawing = marking

    def _raise_puffs(self, frame: Frame, strength: Floats, drift: Floats, dt: float) -> None:
        wheels, ground = frame.wheels, self._ground
        counts = strength * (_PUFF_RATE * dt) + self._random.random(len(strength))
        rows = np.repeat(np.arange(len(strength)), counts.astype(np.int64))
        if not len(rows):
            return
        chance, surface = self._random.random((len(rows), 6)), wheels.surface[rows]
        radius, grit = wheels.radius[rows], chance[:, 3] < ground.grit[surface]
        since = frame.velocity[wheels.car[rows]] * (dt * chance[:, 4:5])  # spread along its path
        places = wheels.contact_point[rows] - since + _UP * 0.4 * radius[:, None]
        scatter = (chance[:, :3] - (0.5, 0.5, 0.0)) * (2.4, 2.4, 0.9) * (1 + 2 * grit[:, None])
        colours = np.where(grit[:, None], ground.mark[surface], ground.cloud[surface])
        colours[:, 3] = np.where(grit, 1.0, colours[:, 3] * (0.4 + 0.6 * strength[rows]))
        vigour = 0.6 + 0.4 * chance[:, 5]
        sizes = np.where(grit, 0.1, 5.5) * radius * vigour
        lives = np.where(grit, 0.8, ground.life[surface]) * vigour
        kinds = np.where(grit[:, None], _STONE, _PUFF)
        self.puffs.add(places, drift[rows] + scatter, colours, colours[:, :3], sizes, lives, kinds)


def _share(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, 0.0), 1.0)


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b)[:, None])


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(_dots(vectors, vectors)[:, 0])
