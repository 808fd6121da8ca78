"""`AutoPark`: stops a car whose player has gone, so that it is no danger to the rest."""

import math

from hairpin.api.race.race import Race
from hairpin.core.math import portable

_CONTROL_HZ = 20
_LOOK_AHEAD, _LEAST_LOOK = 0.5, 6.0  # s, m
_BRAKING = 0.55  # of the pedal, on tarmac: it leaves the tyres grip to steer with
_CRAWL = 3.0  # m/s


class AutoPark:
    """Brakes along the road. At a crawl the car stops colliding, so that nobody hits it."""

    def __init__(self, race: Race, index: int) -> None:
        self._race, self._index, self._car = race, index, race.cars[index]
        self._every = max(round(race.world.hz / _CONTROL_HZ), 1)
        self._next_update = 0
        self._made_ghost = False

    def stop_car(self, tick: int) -> None:
        if not self._is_due(tick):
            return
        car = self._car
        if car.speed > _CRAWL:
            frictions = [wheel.friction for wheel in car.wheels if wheel.on_ground]
            brake = _BRAKING * min([1.0, *frictions])
            car.control(throttle=0.0, brake=brake, handbrake=0.0, clutch=1.0)
            car.control(steer_angle=self.steer_along_road())
            return
        car.control(throttle=0.0, brake=1.0, handbrake=1.0, clutch=1.0, steer=0.0)
        if self._race.time > 0 and car.collide:
            car.collide, self._made_ghost = False, True

    def hand_back(self, tick: int) -> None:
        """Make the car solid again, as soon as it isn't inside another."""
        if self._made_ghost and self._is_due(tick) and self._is_clear():
            self._car.collide, self._made_ghost = True, False

    def _is_due(self, tick: int) -> bool:
        if tick < self._next_update:
            return False
        self._next_update = tick + self._every
        return True

    def steer_along_road(self) -> float:
        """Pure pursuit: the arc through a point ahead has curvature 2·sin(bearing)/distance."""
        car, track = self._car, self._race.track
        timed = self._race.timed_cars[self._index]
        reach = max(_LOOK_AHEAD * car.speed, _LEAST_LOOK)
        ahead = float(timed["place"]) + reach
        left, right = track.widths(ahead)
        margin = car.spec.body.width
        offset = min(max(float(timed["offset"]), margin - right), left - margin)
        x, y, _ = track.point(ahead, offset) - car.position
        bearing = portable.atan2(y, x) - car.heading
        curvature = 2 * portable.sin(bearing) / portable.hypot(x, y)
        return float(portable.atan(curvature * car.spec.wheelbase))

    def _is_clear(self) -> bool:
        cars = self._race.cars
        reach = portable.norm([(car.spec.body.length, car.spec.body.width) for car in cars])
        gaps = portable.norm(self._race.world.fleet.position - self._car.position)
        gaps[self._index] = math.inf
        return bool((gaps > (reach + reach[self._index]) / 2).all())
