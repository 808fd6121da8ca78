"""Five ways to film a car. Each turns the car's state into a `Shot`; `Camera` does the rest."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from hairpin.content.cars.spec import CarSpec
from hairpin.content.level import Level
from hairpin.core.math.rotations import rotate
from hairpin.util.arrays import Floats

UP = np.array([0.0, 0.0, 1.0])
_FAST = 60.0  # m/s, at which a camera has done all that it does for speed
_POST_SPACING = 80.0  # m


class Subject(NamedTuple):
    """The car being filmed."""

    spec: CarSpec
    position: Floats
    orientation: Floats
    velocity: Floats

    @property
    def nose(self) -> tuple[float, float, float]:
        x, y, z, w = self.orientation.tolist()
        return 1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)

    @property
    def heading(self) -> float:
        x, y, _ = self.nose
        return math.atan2(y, x)

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity.tolist())

    @property
    def course(self) -> float:
        """The heading when slow or reversing, and nearly the direction of travel when fast.

        A camera that looks this way sees a sliding car from its side, and doesn't spin with it.
        """
        heading, (x, y, _) = self.heading, self.velocity.tolist()
        pull = max(0.0, 1 - 6.0 / max(math.hypot(x, y), 1e-9)) / 8.0  # nothing below 6 m/s
        return math.atan2(math.sin(heading) + pull * y, math.cos(heading) + pull * x)


class Shot(NamedTuple):
    eye: Floats
    target: Floats
    fov_deg: float
    up: Floats = UP
    near: float = 0.3
    clearance: float = 0.5  # m that the eye keeps above the ground


class Handle:
    """What the user has done with the mouse."""

    def __init__(self) -> None:
        self.turn, self.tilt, self.distance = 0.0, 0.0, 1.0


class Rig(Protocol):
    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        """`dt` is the time since the last shot, or None at a cut."""


class Lag:
    """A value that trails its goal: dy/dt = (goal - y) / seconds.

    This is the exact solution for a goal that moves steadily from one frame to the next, so the
    frame rate makes no difference. With `wraps`, the value is an angle.
    """

    def __init__(self, seconds: float, *, wraps: bool = False) -> None:
        self._seconds, self._wraps = seconds, wraps
        self._goal = self._behind = 0.0

    def follow(self, goal: float, dt: float | None) -> float:
        moved = math.remainder(goal - self._goal, math.tau) if self._wraps else goal - self._goal
        if dt is None:
            self._behind = 0.0
        elif dt > 0:
            periods = dt / self._seconds
            self._behind = (
                self._behind * math.exp(-periods) - moved * math.expm1(-periods) / periods
            )
        self._goal = goal
        return goal - self._behind


class Chase:
    """Behind and above. It swings late into a turn, and drops back and widens with speed."""

    def __init__(self) -> None:
        self._course, self._slope, self._pace = Lag(0.16, wraps=True), Lag(0.35), Lag(0.6)
        self._height = Lag(0.1)

    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        body = car.spec.body
        course = self._course.follow(car.course, dt)
        slope = self._slope.follow(0.8 * math.asin(min(max(car.nose[2], -0.5), 0.5)), dt)
        pace = self._pace.follow(min(car.speed / _FAST, 1.0), dt)
        height = float(car.position[2])
        bounce = self._height.follow(height, dt) - height
        roof = body.height - body.centre_above_floor
        x, y, _ = car.position.tolist()
        pivot = x, y, height + roof + min(max(bounce, -0.4), 0.4)
        reach = (1.9 + 0.85 * body.length + 0.6 * body.height + 0.5 * pace) * handle.distance
        eye = _gone(pivot, -reach, course, slope - 0.22)
        return Shot(eye, _gone(pivot, 0.25 * reach, course, slope), 52 + 10 * pace)


class Bonnet:
    """Fixed to the body, just above it, so that it pitches and rolls with the car."""

    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        body, axles = car.spec.body, car.spec.axles
        middle = (axles[0].position + axles[-1].position) / 2
        place = (middle + 0.1 * body.length, 0, body.height - body.centre_above_floor + 0.12)
        eye = car.position + rotate(car.orientation, np.array(place))
        up = rotate(car.orientation, UP)
        return Shot(eye, eye + car.nose - 0.09 * up, 60, up, near=0.1, clearance=0.2)


class Orbit:
    """Close by, at an angle to the car that the user drags. It is the one for studying tyres."""

    def __init__(self) -> None:
        self._heading = Lag(0.5, wraps=True)

    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        body = car.spec.body
        heading = self._heading.follow(car.heading, dt)
        reach = (2.2 + 1.25 * body.length + 0.6 * body.height) * handle.distance
        sight = _towards(heading - 0.85 + handle.turn, -0.5 - handle.tilt)
        return Shot(car.position - reach * sight, car.position, 45, clearance=0.3)


class Trackside:
    """On the nearest of a row of posts, zooming to keep the car the same size."""

    def __init__(self, track: Level | None) -> None:
        self._posts = None if track is None else _posts_round(track)
        self._post = np.zeros(3)

    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        gap = math.dist(self._post, car.position)
        if self._posts is not None:
            gaps = np.linalg.norm(
                (self._posts - car.position) * (1, 1, 4), axis=1
            )  # not by a bridge
            nearest = self._posts[gaps.argmin()]
            # A new post must be clearly nearer, or a car half way between would flick between them.
            if dt is None or math.dist(nearest, car.position) < 0.8 * gap:
                self._post = nearest
        elif dt is None or gap > 0.7 * _POST_SPACING:
            ahead = _towards(car.course + 0.3, 0.12)
            self._post = car.position + 0.4 * _POST_SPACING * ahead
        framed = (4.0 + 1.6 * car.spec.body.length) * handle.distance
        fov = 2 * math.atan2(framed / 2, math.dist(self._post, car.position))
        return Shot(self._post, car.position, min(max(math.degrees(fov), 2), 70), near=1.0)


class TopDown:
    """Straight down, with the way ahead at the top, rising with speed."""

    def __init__(self) -> None:
        self._course, self._pace = Lag(0.45, wraps=True), Lag(1.0)

    def shoot(self, car: Subject, handle: Handle, dt: float | None) -> Shot:
        ahead = _towards(self._course.follow(car.course, dt), 0.0)
        pace = self._pace.follow(min(car.speed / _FAST, 1.0), dt)
        height = (14 + 4 * car.spec.body.length + 45 * pace) * handle.distance
        target = car.position + ahead * height * 0.2 * pace
        return Shot(target + UP * (height + car.spec.body.height), target, 35, ahead, near=1.0)


def _towards(heading: float, elevation: float) -> Floats:
    return _gone((0.0, 0.0, 0.0), 1.0, heading, elevation)


def _gone(start: Iterable[float], reach: float, heading: float, elevation: float) -> Floats:
    (x, y, z), level = start, reach * math.cos(elevation)
    up = reach * math.sin(elevation)
    return np.array([x + level * math.cos(heading), y + level * math.sin(heading), z + up])


def _posts_round(track: Level) -> Floats:
    """High up on the outside of each bend, near enough to the road that no tree is in the way."""
    count = max(round(track.length / _POST_SPACING), 3)
    distance = (np.arange(count) + 0.4) * track.length / count
    left, right = track.widths(distance)
    offset = np.where(track.curvature(distance) > 0, -right - 4, left + 4)
    return np.asarray(track.point(distance, offset) + UP * 4.0)
