"""`TyreEffects`: lays marks and raises clouds, as each tyre slides and the ground allows."""

from collections.abc import Sequence

import numpy as np

from hairpin.app.render.effects.grounds import LONGEST_LIFE, Responses
from hairpin.app.render.effects.trail import Trail
from hairpin.app.render.renderer import Renderer
from hairpin.content.cars.spec import CarSpec
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats

MOST_MARKS, MOST_PUFFS = 16_384, 3072
_MARK_LIFE = 180.0  # s
_MARK_LENGTH = 0.3  # m, at least
_PUFF_RATE = 70.0  # each second, from a tyre in a full slide
_FULL_SLIDE = 7.0  # m/s of rubber over the ground
_FULL_SPRAY = 25.0  # m/s
_LONGEST_FRAME = 0.5  # s: a longer gap is a seek, and nothing is known of what it held
_UP = np.array([0.0, 0.0, 1.0])


class TyreEffects:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        mark = {"stretch": 3, "start_edge": 3, "end_edge": 3, "colour": 3, "opacities": 2}
        puff = {"velocity": 3, "colour": 4, "size_life_weight": 3}
        self.marks = Trail(renderer.ctx, "mark", mark, MOST_MARKS, _MARK_LIFE)
        self.puffs = Trail(renderer.ctx, "puff", puff, MOST_PUFFS, LONGEST_LIFE)
        for trail in (self.marks, self.puffs):
            renderer.add_layer(trail)
        self._random = np.random.default_rng(0)
        self._ground = Responses(["tarmac"])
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
            self._meet(frame)
        if dt < 0 or dt > _LONGEST_FRAME:
            self._drawing[:] = False
        elif dt > 0:
            self._work_ground(frame, dt)

    def release(self) -> None:
        for trail in (self.marks, self.puffs):
            self._renderer.remove_layer(trail)
            trail.release()

    def _meet(self, frame: Frame) -> None:
        self._specs, self._ground = frame.specs, Responses(frame.surfaces)
        widths = np.array([spec.wheels.width for spec in frame.specs])
        self._half_widths = widths[frame.wheels.car] / 2
        if (count := len(self._half_widths)) != len(self._drawing):
            self._ends, self._edges = np.zeros((2, count, 3))
            self._opacities, self._drawing = np.zeros(count), np.zeros(count, bool)

    def _work_ground(self, frame: Frame, dt: float) -> None:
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
        self.puffs.add(places, drift[rows] + scatter, colours, sizes, lives, grit.astype(float))


def _share(values: Floats) -> Floats:
    return np.minimum(np.maximum(values, 0.0), 1.0)


def _dots(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", a, b)[:, None])


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(_dots(vectors, vectors)[:, 0])
