"""`Senses`: what a driver that is a plain function is told."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hairpin.api.cars.car import Car
from hairpin.api.drivers.range_finder import MAX_REACH, measure, surroundings_of
from hairpin.content.level import Level
from hairpin.core.math import portable
from hairpin.util import checks
from hairpin.util.arrays import Floats


class RoadAhead(NamedTuple):
    """The road at some distances ahead. Each field has the shape in which they were given."""

    forward: Any
    """Metres ahead of the car, along its heading."""
    left: Any
    """Metres to the car's left."""
    left_width: Any
    """Metres from the centre line to the left edge."""
    right_width: Any
    """Metres from the centre line to the right edge."""
    curvature: Any
    """Of the centre line, in 1/m: positive in a left turn."""
    banking: Any
    """In radians: positive raises the left edge."""
    rise: Any
    """Metres above the road under the car."""
    friction: Any
    """Of the surface, where dry tarmac is 1."""


class NearbyCar(NamedTuple):
    """Another car, as this one sees it."""

    car: Car
    """The other car."""
    forward: float
    """Metres ahead of this car, from centre of mass to centre of mass."""
    left: float
    """Metres to this car's left, likewise."""
    forward_speed: float
    """Its velocity less this car's, in m/s along this car's heading."""
    left_speed: float
    """The same, to this car's left."""
    lead: float
    """Metres by which it is further along the road; negative if it is behind."""
    offset: float
    """Metres to the left of the centre line."""


@dataclass(frozen=True)
class Senses:
    """A car and its place on the track. The car's own readings, such as `speed`, are here too."""

    car: Car
    """The car to drive."""
    track: Level
    """What it is racing on."""
    time: float
    """Seconds since the start."""
    lap_distance: float
    """Metres from the start line."""
    offset: float
    """Metres to the left of the centre line."""

    @property
    def heading_error(self) -> float:
        """The angle by which the car points to the left of the road's direction."""
        return math.remainder(self.car.heading - self.track.heading(self.lap_distance), math.tau)

    def rays(
        self,
        angles: ArrayLike,
        *,
        to: Literal["edges", "walls", "cars", "obstacles"] = "edges",
        reach: float = 200.0,
    ) -> Floats:
        """Range-finders: metres from the car's centre, at each angle to the left of its heading.

        A ray that meets nothing gives `reach`. "obstacles" are walls and cars together. Rays to
        the road's "edges" are all 0 while the car's centre is off the road.
        """
        world = self.car.world
        viewer = np.flatnonzero(world.state.storage.slots == self.car.slots).astype(np.int64)
        place = np.array([self.lap_distance], np.float64)
        around = surroundings_of(world, self.track)
        ranges: Floats = measure(around, viewer, place, angles, reach, to)[0]
        return ranges

    def ahead(self, metres: ArrayLike) -> Floats:
        """The centre line that far ahead, as the car sees it: metres forward, and to the left."""
        points = self.track.point(self.lap_distance + checks.numbers("metres", metres))
        return self._turned(points - self.car.position)

    def road_ahead(self, metres: ArrayLike, offset: ArrayLike = 0.0) -> RoadAhead:
        """All about the road that far ahead, `offset` to the left of its centre line."""
        track, distance = self.track, self.lap_distance + checks.numbers("metres", metres)
        points = track.point(distance, offset)
        distance = np.broadcast_to(distance, points.shape[:-1])
        forward, left = np.moveaxis(self._turned(points - self.car.position), -1, 0)
        left_width, right_width = track.widths(distance)
        return RoadAhead(
            forward,
            left,
            left_width,
            right_width,
            track.curvature(distance),
            track.banking(distance),
            points[..., 2] - track.point(self.lap_distance, self.offset)[2],
            track.friction(distance, offset),
        )

    def nearby_cars(self, reach: float = 100.0) -> list[NearbyCar]:
        """The cars that this one could hit, within `reach` metres along the road, nearest first."""
        reach, car, track = checks.number("reach", reach, 0, MAX_REACH), self.car, self.track
        fleet = car.world.fleet
        gaps = portable.norm(fleet.position - car.position, axis=1)
        # Side by side, cars are further apart than they are along the road.
        near = (gaps < 2 * reach + np.add(*track.widths(self.lap_distance))) & (fleet.ids != car.id)
        near &= fleet.collide & (fleet.group == car.group) & car.collide
        if not near.any():
            return []
        others = fleet[near]
        found = track.locate(others.position)
        leads = found.distance - self.lap_distance
        if track.closed:
            leads -= track.length * np.round(leads / track.length)
        seen = self._turned(others.position - car.position)
        moving = self._turned(others.velocity - car.velocity)
        rows = np.column_stack([seen, moving, leads, found.offset]).tolist()
        cars = [NearbyCar(other, *row) for other, row in zip(others, rows, strict=True)]
        return [cars[n] for n in np.argsort(gaps[near], kind="stable") if abs(leads[n]) <= reach]

    def _turned(self, vectors: Floats) -> Floats:
        """From the world's x and y to the car's forward and left."""
        x, y, heading = vectors[..., 0], vectors[..., 1], self.car.heading
        cos, sin = portable.cos(heading), portable.sin(heading)
        return np.stack([x * cos + y * sin, y * cos - x * sin], axis=-1)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "car":
            raise AttributeError(name)
        return getattr(self.car, name)


# It returns what `car.control` takes, by name, or None to leave the controls as they are.
DriverFunction: TypeAlias = Callable[[Senses], Mapping[str, Any] | None]
