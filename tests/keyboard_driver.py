"""A person at a keyboard, simulated: each key is fully on or off, and comes 200 ms late.

The keys go in as SDL's events, through the `Inputs` that the game uses. The driver shares no code
with the computer drivers, so it can be a yardstick for them.
"""

import math
from collections import deque

import numpy as np

from hairpin.app.platform.input.inputs import Inputs
from hairpin.app.platform.sdl import sdl2
from hairpin.app.settings import Settings
from hairpin.overlay.world_frames import WorldFrames

FPS = 30  # a slow machine's, which is the harder case
LATE = 0.2  # s from seeing to pressing
GLANCE = 2 / FPS  # s between decisions, and so the shortest tap
_GRAVITY = 9.81
_WIND_ON, _UNWIND = 0.3, 0.13  # s: a rough feel for how the wheel follows a key


class Keyboard:
    """Sends `Inputs` the events of keys, which go by SDL's names: "Up", "W", "Space"."""

    def __init__(self, inputs):
        self.inputs, self.down = inputs, set()

    def hold(self, *keys):
        """Have just these keys down."""
        for key in sorted(self.down ^ set(keys)):
            event = sdl2.SDL_Event(type=sdl2.SDL_KEYDOWN if key in keys else sdl2.SDL_KEYUP)
            event.key.keysym.scancode = sdl2.SDL_GetScancodeFromName(key.encode())
            assert event.key.keysym.scancode, f"SDL has no key called {key!r}"
            self.inputs.handle(event)
        self.down = set(keys)


class KeyboardDriver:
    """Knows the track, and aims down its middle. `daring` is the share of the grip that it uses."""

    def __init__(self, track, car, daring=0.75):
        self._track, self._car = track, car
        self._grip = car.spec.tyres.lateral_friction * _GRAVITY
        self._along = np.arange(0, track.length, 1.0)
        self._speeds = self._plan(daring * self._grip)
        self._on_their_way = deque([()] * round(LATE / GLANCE))
        self._distance, self._wheel = None, 0.0

    def keys(self):
        """Call it every `GLANCE` seconds. It returns what was decided `LATE` seconds ago."""
        car = self._car
        self._distance = self._track.locate(car.position, self._distance).distance
        steer = self._steer(car.speed)
        self._on_their_way.append(self._pedal(car.speed, steer) + self._tap(steer))
        return self._on_their_way.popleft()

    def _plan(self, grip):
        """v² = a / κ in a corner, and v² = u² + 2as on the way to one."""
        squares = grip / np.maximum(np.abs(self._track.curvature(self._along)), 1e-4)
        if self._track.closed:
            squares = np.tile(squares, 2)
        gained = 2 * 0.75 * grip * np.arange(len(squares))
        return np.sqrt(np.minimum.accumulate((squares + gained)[::-1])[::-1] - gained)

    def _pedal(self, speed, steer):
        here = max(int(self._distance), 0)
        wanted = self._speeds[here : here + int(2 * LATE * speed) + 1].min(initial=100.0)
        if speed > wanted + 1.5:
            return ("Down",)
        running_wide = abs(steer) > 0.7 and speed > 8
        return ("Up",) if speed < wanted and not running_wide else ()

    def _steer(self, speed):
        """How far to turn the wheel, from -1 to 1, for the arc that reaches a point ahead."""
        car, speed = self._car, max(speed, 3.0)
        vx, vy, _ = car.velocity
        course = math.atan2(vy, vx) if car.speed > 3 else car.heading
        turn = car.yaw_rate * LATE  # where it will be by the time that the key is down
        x = car.position[0] + speed * LATE * math.cos(course + turn / 2)
        y = car.position[1] + speed * LATE * math.sin(course + turn / 2)
        aim_x, aim_y, _ = self._track.point(self._distance + 5 + (LATE + 0.75) * speed)
        bearing = math.atan2(aim_y - y, aim_x - x) - course - turn
        curvature = 2 * math.sin(bearing) / math.hypot(aim_x - x, aim_y - y)
        return curvature / min(1.3 * self._grip / speed**2, 0.15)

    def _tap(self, wanted):
        """The key, or none, that will leave the wheel nearest to where it is wanted."""
        outcomes = {
            key: self._felt(way) for key, way in (((), 0), (("Left",), 1), (("Right",), -1))
        }
        key = min(outcomes, key=lambda key: abs(outcomes[key] - wanted))
        self._wheel = outcomes[key]
        return key

    def _felt(self, way):
        if way and way * self._wheel >= 0:
            return way * min(abs(self._wheel) + GLANCE / _WIND_ON, 1.0)
        return math.copysign(max(abs(self._wheel) - GLANCE / _UNWIND, 0.0), self._wheel)


def slide_of(car):
    """The angle between where it points and where it goes, once it is going."""
    vx, vy, _ = car.velocity
    return abs(math.remainder(math.atan2(vy, vx) - car.heading, math.tau)) if car.speed > 3 else 0.0


def drive_by_keyboard(race, car, daring=0.75, limit=300.0):
    """Run a race, which may have rivals in it, until that car finishes or `limit` seconds pass.

    Return its widest slide, in radians.
    """
    inputs, index = Inputs(Settings()), race.cars.index(car)
    keyboard, driver = Keyboard(inputs), KeyboardDriver(race.track, car, daring)
    frames, widest, finished = WorldFrames(race.world, [car]), 0.0, False
    while race.time < limit and not finished:
        keyboard.hold(*driver.keys())
        for _ in range(round(GLANCE * FPS)):
            inputs.begin_frame()
            car.control(**inputs.controls(0, frames.frame(), 0, 1 / FPS)._asdict())
            events = race.advance(1 / FPS)
            finished |= any(event.kind == "finish" and event.car == index for event in events)
        widest = max(widest, slide_of(car))
    inputs.close()
    return widest
