"""What cars show by themselves: headlamps, sparks in a drift, and flames in a boost."""

from collections.abc import Iterator

import numpy as np

from hairpin.content.particles import BOOST_FLAME, DRIFT_SPARKS, Emitter, Spawned, spawn
from hairpin.core.math.rotations import rotate
from hairpin.overlay.frame import Frame
from hairpin.util.arrays import Floats

_STAGE_COLOURS = ((0.25, 0.65, 1.0), (1.0, 0.55, 0.1), (0.85, 0.3, 1.0))  # of a drift's charge
_EXHAUST_SPEED = 5.0  # m/s
_USUAL_WIDTH = 1.7  # m: a car this wide has particles of the usual size
_AHEAD = np.array([1.0, 0.0, 0.0])


def headlamps(frame: Frame) -> Floats:
    """A row for each car that is present: its nose, its direction and its length."""
    cars = np.flatnonzero(frame.present)
    lengths = np.array([frame.specs[car].body.length for car in cars.tolist()])[:, None]
    ahead = rotate(frame.orientation[cars], _AHEAD)
    return np.hstack([frame.position[cars] + ahead * lengths / 2, ahead, lengths])


def car_particles(frame: Frame, dt: float, random: np.random.Generator) -> Iterator[Spawned]:
    """The particles of the last `dt` seconds. A replay that lacks the readings has none."""
    none = np.zeros(len(frame.specs))
    charge, boost = getattr(frame, "drift_charge", none), getattr(frame, "boost", none)
    for car in np.flatnonzero(frame.present & ((charge >= 1) | (boost > 0))).tolist():
        spec, velocity = frame.specs[car], frame.velocity[car]
        scale = (spec.body.width / _USUAL_WIDTH) ** 0.5
        if charge[car] >= 1:
            rear = np.arange(frame.wheels_of(car).stop)[-2:]
            tyres = frame.wheels.contact_point[rear[frame.wheels.load[rear] > 0]]
            colour = _STAGE_COLOURS[min(int(charge[car]), len(_STAGE_COLOURS)) - 1]
            if len(places := _stream(DRIFT_SPARKS, tyres, 0.2 * velocity, dt, random)):
                yield spawn(DRIFT_SPARKS, places, 0.8 * velocity, random, colour, scale)
        if boost[car] > 0:
            height = spec.ride_height + 0.2 * spec.body.height - spec.centre_height
            middle = (spec.axles[0].position + spec.axles[-1].position) / 2
            tail, aside = middle - spec.body.length / 2, 0.18 * spec.body.width
            pipes = np.array([(tail, aside, height), (tail, -aside, height)])
            pipes = frame.position[car] + rotate(frame.orientation[car], pipes)
            jet = _EXHAUST_SPEED * scale * rotate(frame.orientation[car], _AHEAD)
            if len(places := _stream(BOOST_FLAME, pipes, jet, dt, random)):
                yield spawn(BOOST_FLAME, places, velocity - jet, random, None, scale)


def _stream(
    emitter: Emitter, sources: Floats, lag: Floats, dt: float, random: np.random.Generator
) -> Floats:
    """Where the particles of the last `dt` have got to, falling behind their sources at `lag`."""
    if not len(sources):
        return sources
    count = int(emitter.number * dt + random.random())
    ages = min(dt, emitter.life) * random.random((count, 1))
    return np.asarray(random.choice(sources, count) - lag * ages)
