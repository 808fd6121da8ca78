"""What a car in a race is told of the others: rays that meet them, and the nearest few."""

import numpy as np

from hairpin.api.drivers.range_finder import surroundings_of
from hairpin.core.drivers.range_finders.cast import cast_at_cars
from hairpin.core.math import portable
from hairpin.gym.arena import Arena
from hairpin.gym.senses import BOUND
from hairpin.util.arrays import Bools, Floats

_OF_RIVAL = "seen", "forward", "left", "forward_speed", "sideways_speed"
_SIGHT = 100.0  # m along the track, so that a car across the infield or under a bridge is no rival
_DISTANCE, _SPEED = 20.0, 10.0  # m and m/s that read as 1


def rival_names(rays: int, rivals: int) -> list[str]:
    nearest = [f"rival_{n}_{name}" for n in range(rivals) for name in _OF_RIVAL]
    return [f"car_ray_{n}" for n in range(rays)] + nearest


def sense_rivals(arena: Arena, racing: Bools, rivals: int) -> Floats:
    """A row for each car. Only those that are `racing` are seen."""
    (_, fan, reach), places = arena.sensors, arena.episodes["place"].copy()
    ranges = np.empty((len(places), len(fan)))
    around = surroundings_of(arena.world, arena.options.track)
    cast_at_cars(around, np.arange(len(places)), places, fan, reach, ranges)
    return np.hstack([ranges / reach, _nearest(arena, places, racing, rivals)])


def _nearest(arena: Arena, places: Floats, racing: Bools, rivals: int) -> Floats:
    fleet, track, count = arena.world.fleet, arena.options.track, len(places)
    apart = np.abs(places - places[:, None])
    apart = np.minimum(apart, track.length - apart) if track.closed else apart
    seen = racing & (apart < _SIGHT) & ~np.eye(count, dtype=bool)
    heading = fleet.heading[:, None]
    cos, sin = portable.cos(heading), portable.sin(heading)

    def relative(vectors: Floats) -> tuple[Floats, Floats]:
        """Each car's less the observer's, ahead of the observer and to its left."""
        x, y = (part - part[:, None] for part in vectors.T[:2])
        return x * cos + y * sin, y * cos - x * sin

    where, moving = relative(fleet.position / _DISTANCE), relative(fleet.velocity / _SPEED)
    senses = np.stack([seen, *where, *moving], axis=2)
    order = np.argsort(np.where(seen, portable.hypot(*where), np.inf), axis=1, kind="stable")[
        :, :rivals
    ]
    rows = np.zeros((count, rivals, len(_OF_RIVAL)))
    rows[:, :count] = np.take_along_axis(senses * seen[..., None], order[..., None], axis=1)
    return np.clip(rows, -BOUND, BOUND).reshape(count, -1)
