"""`Camera`: follows a car from frame to frame, and gives the `View` to draw it from."""

import math

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.content.ground import Ground
from hairpin.content.level import Level, as_level
from hairpin.core.ground.ray_cast import find_decks
from hairpin.jit.direct import direct
from hairpin.overlay import rigs
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View, axes_towards, screen_size
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest

CAMERAS = ("chase", "bonnet", "orbit", "trackside", "top-down")
_LONGEST_GAP = 0.5  # s between frames: any more is a seek
_SIGHT_LINE = 0.5, 0.75, 1.0  # where it is kept off the ground, from target to eye
_find_decks = direct(find_decks)


class Camera:
    """One of `CAMERAS`. Given the track or the ground, it never goes under it.

    It moves by the world's own time, so it pauses and slows with the game. It cuts, with no swoop,
    when time or the car jumps.
    """

    def __init__(self, name: str = "chase", scene: Level | Ground | None = None) -> None:
        if not isinstance(scene, Level | Ground | None):
            raise InputError(f"scene must be a Track, a Ground or None, not {brief(scene)}")
        level = scene and as_level(scene, "a camera")
        self._ground = level.ground if level else None
        made: tuple[rigs.Rig, ...] = (
            rigs.Chase(),
            rigs.Bonnet(),
            rigs.Orbit(),
            rigs.Trackside(level if level and level.has_route else None),
            rigs.TopDown(),
        )
        self._rigs = dict(zip(CAMERAS, made, strict=True))
        self._handles = {one: rigs.Handle() for one in CAMERAS}
        self._last: tuple[float, int, rigs.Subject] | None = None
        self.name = name

    @property
    def name(self) -> str:
        """Which camera is in use. It can be set."""
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        if name not in CAMERAS:
            raise InputError(f"there is no camera {brief(name)}: {suggest(name, CAMERAS)}")
        if name != getattr(self, "_name", None):
            self.cut()
        self._name = name

    def next(self) -> str:
        """Change to the next camera, and return its name."""
        self.name = CAMERAS[(CAMERAS.index(self._name) + 1) % len(CAMERAS)]
        return self._name

    def cut(self) -> None:
        """Take the next view afresh, with no memory of the last."""
        self._last = None

    def drag(self, right: float, down: float) -> None:
        """Swing the orbit camera, as a mouse does by these shares of the screen's height."""
        right, down = checks.number("right", right), checks.number("down", down)
        handle = self._handles[self._name]
        handle.turn -= 4 * right
        handle.tilt = min(max(handle.tilt + 3 * down, -0.5), 1.05)

    def zoom(self, clicks: float) -> None:
        """Move in by so many clicks of a mouse wheel, or out if negative."""
        handle = self._handles[self._name]
        distance = handle.distance * 0.88 ** checks.number("clicks", clicks, -1000, 1000)
        handle.distance = min(max(distance, 0.45), 8.0)

    def view(self, subject: Car | Frame, size: tuple[int, int], car: int = 0) -> View:
        """The view of a car, or of that `car` of a frame, for a screen of `size` pixels."""
        size, (time, car, filmed) = screen_size(size), _look_at(subject, car)
        dt = self._time_since_last(time, car, filmed)
        self._last = time, car, filmed
        shot = self._rigs[self._name].shoot(filmed, self._handles[self._name], dt)
        eye = self._above_ground(shot, filmed)
        axes = axes_towards(shot.target - (shot.eye if self._name == "bonnet" else eye), shot.up)
        return View(eye, axes, size, _fitted(math.radians(shot.fov_deg), size), near=shot.near)

    def _time_since_last(self, time: float, car: int, now: rigs.Subject) -> float | None:
        """None if this frame does not follow on from the last. Time may run backwards."""
        if self._last is None:
            return None
        then, last_car, before = self._last
        dt = time - then
        expected = (before.position + (before.velocity + now.velocity) * (0.5 * dt)).tolist()
        turned = 2 * math.acos(min(abs(float(before.orientation @ now.orientation)), 1.0))
        jumped = (
            math.dist(expected, now.position.tolist()) > 0.5 + 20 * abs(dt)
            or turned > 0.3 + 12 * abs(dt)  # rad: no car spins at 12 rad/s
        )
        return None if jumped or car != last_car or abs(dt) > _LONGEST_GAP else abs(dt)

    def _above_ground(self, shot: rigs.Shot, car: rigs.Subject) -> Floats:
        """The eye, raised until it and its line of sight are clear."""
        if self._ground is None:
            return shot.eye
        shares = _SIGHT_LINE[-1:] if self._name == "trackside" else _SIGHT_LINE
        (x, y, z), (a, b, c) = shot.eye.tolist(), shot.target.tolist()
        line = [(a + (x - a) * part, b + (y - b) * part, c + (z - c) * part) for part in shares]
        deck = float(car.position[2])  # the car's, not one above it
        points = np.array([(east, north, min(up, deck)) for east, north, up in line], np.float64)
        heights = np.empty(len(line))
        # `Ground.height` would take longer over its checks than the rest of the camera does.
        _find_decks(self._ground.arrays, points, heights, np.empty(len(line), np.int64))
        lift = 0.0
        for point, height, share in zip(line, heights.tolist(), shares, strict=True):
            lift = max(lift, (height - point[2]) / share + shot.clearance)  # NaN changes nothing
        return np.array([x, y, z + lift]) if lift else shot.eye


def _look_at(subject: Car | Frame, car: int) -> tuple[float, int, rigs.Subject]:
    if isinstance(subject, Car):
        world, (position, orientation, _) = subject.world, subject.pose
        filmed = rigs.Subject(subject.spec, position, orientation, subject.velocity)
        return world.time - world.state.clock.pose_lag * world.dt, subject.id, filmed
    if not isinstance(subject, Frame):
        raise InputError(f"a camera films a Car, not {brief(subject)}")
    car = checks.whole("car", car, 0, len(subject.specs) - 1)
    readings = subject.position, subject.orientation, subject.velocity
    return subject.time, car, rigs.Subject(subject.specs[car], *(r[car].copy() for r in readings))


def _fitted(fov: float, size: tuple[int, int]) -> float:
    """Narrow a very wide screen's view and widen a tall one's, as a split screen needs."""
    aspect = size[0] / size[1]
    return 2 * math.atan(math.tan(fov / 2) * math.sqrt(min(max(aspect, 1.3), 2.0) / aspect))
