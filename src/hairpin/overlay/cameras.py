"""`Camera`, which follows a car from frame to frame, and its five modes."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from hairpin.api.cars.car import Car
from hairpin.content.cars.spec import CarSpec
from hairpin.content.ground import Ground
from hairpin.content.level import Level, as_level
from hairpin.core.ground.ray_cast import find_ground_heights
from hairpin.core.math.rotations import rotate
from hairpin.jit.binding import direct
from hairpin.overlay.frame import Frame
from hairpin.overlay.view import View, axes_towards, screen_size
from hairpin.util import checks
from hairpin.util.arrays import Floats
from hairpin.util.errors import InputError, brief, suggest

UP = np.array([0.0, 0.0, 1.0])
_FAST = 60.0  # m/s: above it, speed changes a camera no further
_POST_SPACING = 80.0  # m


class Subject(NamedTuple):
    """The car that the camera follows."""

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


class CameraPose(NamedTuple):
    eye: Floats
    target: Floats
    fov_deg: float
    up: Floats = UP
    near: float = 0.3
    clearance: float = 0.5  # m that the eye keeps above the ground


class MouseOffset:
    """How far the user has turned and tilted the camera, in rad, and scaled its distance."""

    def __init__(self) -> None:
        self.turn, self.tilt, self.distance = 0.0, 0.0, 1.0


class CameraMode(Protocol):
    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        """`dt` is the seconds since the last pose, or None at a cut."""


class LowPass:
    """A first-order low-pass filter: dy/dt = (goal - y) / seconds.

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
        self._course, self._slope, self._pace = (
            LowPass(0.16, wraps=True),
            LowPass(0.35),
            LowPass(0.6),
        )
        self._height = LowPass(0.1)

    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        body = car.spec.body
        course = self._course.follow(car.course, dt)
        slope = self._slope.follow(0.8 * math.asin(min(max(car.nose[2], -0.5), 0.5)), dt)
        pace = self._pace.follow(min(car.speed / _FAST, 1.0), dt)
        height = float(car.position[2])
        bounce = self._height.follow(height, dt) - height
        roof = body.height - body.centre_above_floor
        x, y, _ = car.position.tolist()
        pivot = x, y, height + roof + min(max(bounce, -0.4), 0.4)
        reach = (1.9 + 0.85 * body.length + 0.6 * body.height + 0.5 * pace) * mouse.distance
        eye = _offset(pivot, -reach, course, slope - 0.22)
        return CameraPose(eye, _offset(pivot, 0.25 * reach, course, slope), 52 + 10 * pace)


class Bonnet:
    """Fixed to the body, just above it, so that it pitches and rolls with the car."""

    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        body, axles = car.spec.body, car.spec.axles
        middle = (axles[0].position + axles[-1].position) / 2
        place = (middle + 0.1 * body.length, 0, body.height - body.centre_above_floor + 0.12)
        eye = car.position + rotate(car.orientation, np.array(place))
        up = rotate(car.orientation, UP)
        return CameraPose(eye, eye + car.nose - 0.09 * up, 60, up, near=0.1, clearance=0.2)


class Orbit:
    """Close by, at an angle to the car that the user drags. It is the one for studying tyres."""

    def __init__(self) -> None:
        self._heading = LowPass(0.5, wraps=True)

    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        body = car.spec.body
        heading = self._heading.follow(car.heading, dt)
        reach = (2.2 + 1.25 * body.length + 0.6 * body.height) * mouse.distance
        sight = _towards(heading - 0.85 + mouse.turn, -0.5 - mouse.tilt)
        return CameraPose(car.position - reach * sight, car.position, 45, clearance=0.3)


class Trackside:
    """On the nearest of a row of posts, zooming to keep the car the same size."""

    def __init__(self, track: Level | None) -> None:
        self._posts = None if track is None else _place_posts(track)
        self._post = np.zeros(3)

    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        gap = math.dist(self._post, car.position)
        if self._posts is not None:
            # Height counts fourfold, so that a post on a bridge overhead is not chosen.
            gaps = np.linalg.norm((self._posts - car.position) * (1, 1, 4), axis=1)
            nearest = self._posts[gaps.argmin()]
            # A new post must be clearly nearer, or a car half way between would flick between them.
            if dt is None or math.dist(nearest, car.position) < 0.8 * gap:
                self._post = nearest
        elif dt is None or gap > 0.7 * _POST_SPACING:
            ahead = _towards(car.course + 0.3, 0.12)
            self._post = car.position + 0.4 * _POST_SPACING * ahead
        framed = (4.0 + 1.6 * car.spec.body.length) * mouse.distance
        fov = 2 * math.atan2(framed / 2, math.dist(self._post, car.position))
        return CameraPose(self._post, car.position, min(max(math.degrees(fov), 2), 70), near=1.0)


class TopDown:
    """Straight down, with the way ahead at the top, rising with speed."""

    def __init__(self) -> None:
        self._course, self._pace = LowPass(0.45, wraps=True), LowPass(1.0)

    def pose(self, car: Subject, mouse: MouseOffset, dt: float | None) -> CameraPose:
        ahead = _towards(self._course.follow(car.course, dt), 0.0)
        pace = self._pace.follow(min(car.speed / _FAST, 1.0), dt)
        height = (14 + 4 * car.spec.body.length + 45 * pace) * mouse.distance
        target = car.position + ahead * height * 0.2 * pace
        return CameraPose(
            target + UP * (height + car.spec.body.height), target, 35, ahead, near=1.0
        )


def _towards(heading: float, elevation: float) -> Floats:
    return _offset((0.0, 0.0, 0.0), 1.0, heading, elevation)


def _offset(start: Iterable[float], reach: float, heading: float, elevation: float) -> Floats:
    (x, y, z), level = start, reach * math.cos(elevation)
    up = reach * math.sin(elevation)
    return np.array([x + level * math.cos(heading), y + level * math.sin(heading), z + up])


def _place_posts(track: Level) -> Floats:
    """High up on the outside of each bend, near enough to the road that no tree is in the way."""
    count = max(round(track.length / _POST_SPACING), 3)
    distance = (np.arange(count) + 0.4) * track.length / count
    left, right = track.widths(distance)
    offset = np.where(track.curvature(distance) > 0, -right - 4, left + 4)
    return np.asarray(track.point(distance, offset) + UP * 4.0)


CAMERAS = ("chase", "bonnet", "orbit", "trackside", "top-down")
_LONGEST_GAP = 0.5  # s between frames: after a longer gap the camera cuts
_SIGHT_LINE = 0.5, 0.75, 1.0  # shares of the way from target to eye that must clear the ground
_find_ground_heights = direct(find_ground_heights)


class Camera:
    """Follows a car, and gives the `View` to draw. With a `scene`, it stays above the ground.

    It moves by the world's own time, so it pauses and slows with the game. It cuts, with no swoop,
    when time or the car jumps.
    """

    def __init__(self, name: str = "chase", scene: Level | Ground | None = None) -> None:
        if not isinstance(scene, Level | Ground | None):
            raise InputError(f"scene must be a Track, a Ground or None, not {brief(scene)}")
        level = scene and as_level(scene, "a camera")
        self._ground = level.ground if level else None
        made: tuple[CameraMode, ...] = (
            Chase(),
            Bonnet(),
            Orbit(),
            Trackside(level if level and level.has_route else None),
            TopDown(),
        )
        self._modes = dict(zip(CAMERAS, made, strict=True))
        self._mouse_offsets = {one: MouseOffset() for one in CAMERAS}
        self._last: tuple[float, int, Subject] | None = None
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
        """Jump to the next view, with no smoothing from the last."""
        self._last = None

    def drag(self, right: float, down: float) -> None:
        """Swing the orbit camera, as a mouse does by these shares of the screen's height."""
        right, down = checks.number("right", right), checks.number("down", down)
        mouse = self._mouse_offsets[self._name]
        mouse.turn -= 4 * right
        mouse.tilt = min(max(mouse.tilt + 3 * down, -0.5), 1.05)

    def zoom(self, clicks: float) -> None:
        """Move in by so many clicks of a mouse wheel, or out if negative."""
        mouse = self._mouse_offsets[self._name]
        distance = mouse.distance * 0.88 ** checks.number("clicks", clicks, -1000, 1000)
        mouse.distance = min(max(distance, 0.45), 8.0)

    def view(self, subject: Car | Frame, size: tuple[int, int], car: int = 0) -> View:
        """The view of a car, or of that `car` of a frame, for a screen of `size` pixels."""
        size, (time, car, followed) = screen_size(size), _look_at(subject, car)
        dt = self._time_since_last(time, car, followed)
        self._last = time, car, followed
        pose = self._modes[self._name].pose(followed, self._mouse_offsets[self._name], dt)
        eye = self._above_ground(pose, followed)
        axes = axes_towards(pose.target - (pose.eye if self._name == "bonnet" else eye), pose.up)
        return View(eye, axes, size, _fit_fov(math.radians(pose.fov_deg), size), near=pose.near)

    def _time_since_last(self, time: float, car: int, now: Subject) -> float | None:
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

    def _above_ground(self, pose: CameraPose, car: Subject) -> Floats:
        """The eye, raised until it and its line of sight clear the ground."""
        if self._ground is None:
            return pose.eye
        shares = _SIGHT_LINE[-1:] if self._name == "trackside" else _SIGHT_LINE
        (x, y, z), (a, b, c) = pose.eye.tolist(), pose.target.tolist()
        line = [(a + (x - a) * part, b + (y - b) * part, c + (z - c) * part) for part in shares]
        deck = float(car.position[2])  # the car's, not one above it
        points = np.array([(east, north, min(up, deck)) for east, north, up in line], np.float64)
        heights = np.empty(len(line))
        # `Ground.height` would take longer over its checks than the rest of the camera does.
        _find_ground_heights(self._ground.arrays, points, heights, np.empty(len(line), np.int64))
        lift = 0.0
        for point, height, share in zip(line, heights.tolist(), shares, strict=True):
            lift = max(lift, (height - point[2]) / share + pose.clearance)  # NaN changes nothing
        return np.array([x, y, z + lift]) if lift else pose.eye


def _look_at(subject: Car | Frame, car: int) -> tuple[float, int, Subject]:
    if isinstance(subject, Car):
        world, (position, orientation, _) = subject.world, subject.pose
        followed = Subject(subject.spec, position, orientation, subject.velocity)
        return world.time - world.state.clock.pose_lag * world.dt, subject.id, followed
    if not isinstance(subject, Frame):
        raise InputError(f"a camera films a Car, not {brief(subject)}")
    car = checks.whole("car", car, 0, len(subject.specs) - 1)
    readings = subject.position, subject.orientation, subject.velocity
    return subject.time, car, Subject(subject.specs[car], *(r[car].copy() for r in readings))


def _fit_fov(fov: float, size: tuple[int, int]) -> float:
    """Narrow a very wide screen's view and widen a tall one's, as a split screen needs."""
    aspect = size[0] / size[1]
    return 2 * math.atan(math.tan(fov / 2) * math.sqrt(min(max(aspect, 1.3), 2.0) / aspect))
